"""Every dialog that a menu opens."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from explorer.ui import preferences
from explorer.ui.panels.generators import GeneratorDialog
from explorer.ui.panels.lesson_progress import all_progress
from explorer.ui.panels.own_model import _ask_about
from explorer.ui.parts import all_actions
from tests import custom_models
from tests.ui.gestures import activate, answer_dialog
from tests.ui.looks import faults_in_text

#: A title that ends in "…" promises a dialog. These have one without it, and this one opens a panel.
OTHER_DIALOGS = ("manual", "glossary", "about", "counting")
PANELS = ("train",)


def faults_of_dialog(window, settle, opening):
    """Opens it, modal or not, measures it once it is filled, and closes it."""
    found = []

    def measure():
        [dialog] = [each for each in window.findChildren(QDialog) if each.isVisible()]
        try:
            settle()
            found.append(faults_in_text(dialog))
            if dialog.width() > 1280 or dialog.height() > 680:
                found[0].append("too large")
        finally:
            dialog.done(0)

    timer = QTimer(singleShot=True, interval=0)
    timer.timeout.connect(measure)
    timer.start()
    opening()
    if timer.isActive():
        timer.stop()
        measure()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return found[0]


def test_no_text_is_cut_in_any_dialog_of_the_menus(window, settle, tmp_path):
    for name in ("a table of edges with a long name.csv", "molecules.graphml", "my_model.py"):
        (tmp_path / name).write_bytes(bytes(20_000))
    preferences.remember(folder=str(tmp_path))
    promised = [name for name, entry in all_actions().items() if entry.title.endswith("…") and name not in PANELS]
    faults = {}
    for selection in ((0, 1), (0,), None):
        if selection is None:
            window.panel("lesson").start_lesson("colours")
            settle()
        else:
            window.session.select(selection)
        for name in (*promised, *OTHER_DIALOGS):
            if name not in faults and window.actions_by_name[name].isEnabled():
                faults[name] = faults_of_dialog(window, settle, window.actions_by_name[name].trigger)
    faults["own model"] = faults_of_dialog(window, settle, lambda: _ask_about(window, Path(custom_models.FILE)))
    # The path of a folder may be of any length.
    assert [(name, fault) for name, found in faults.items() for fault in found if str(tmp_path) not in fault] == []
    # These need an audit, trained weights or a model of one's own, and open a dialog like one above.
    left = {name for name in promised if name not in faults and "audit" not in all_actions()[name].menu}
    assert left == {"export-state-dict", "own-model-arguments"}


def test_a_number_typed_into_a_generator_replaces_the_usual_one(window, settle):
    window.trigger("generate-cycle")
    dialog = activate(window.findChild(GeneratorDialog))
    QTest.keyClicks(dialog.focusWidget(), "9")
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    settle()
    assert window.session.document.node_count == 9


def test_enter_does_not_forget_the_progress(window, settle):
    window.panel("lesson").start_lesson("colours")
    settle()
    answer_dialog(lambda box: QTest.keyClick(box, Qt.Key.Key_Return))
    window.trigger("lesson-forget")
    assert "colours" in all_progress()
