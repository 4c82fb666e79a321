import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from explorer.ui import file_dialogs, preferences
from explorer.ui.panels.figure_export import ExportDialog
from tests.ui.gestures import PATIENCE_MS

CONTROL, SHIFT, LEFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier, Qt.MouseButton.LeftButton


@pytest.fixture
def dialog(qtbot, window, settle):
    window.session.show_tab("trees")
    window.session.select([0, 3])
    window.session.set_layer(2)
    settle()
    qtbot.keyClick(window, Qt.Key.Key_E, CONTROL)
    shown = window.findChild(ExportDialog)
    qtbot.waitUntil(lambda: " cm" in shown.remarks.text(), timeout=PATIENCE_MS)
    return shown


@pytest.fixture
def save_to(qtbot, dialog, settle, monkeypatch):
    def save(path):
        monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: path)
        qtbot.mouseClick(dialog.save_button, LEFT)
        settle()
        return path

    return save


def pick(qtbot, choice, title):
    wanted = next(index for index in range(choice.count()) if choice.itemText(index).startswith(title))
    while choice.currentIndex() != wanted:
        qtbot.keyClick(choice, Qt.Key.Key_Down if choice.currentIndex() < wanted else Qt.Key.Key_Up)


def type_into(qtbot, editor, text):
    editor.selectAll()
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)


def test_the_preview_follows_the_choices(qtbot, dialog, settle):
    assert dialog.picture.pixmap().toImage().pixelColor(1, 1).name() == "#ffffff"
    pick(qtbot, dialog.form.editors["theme"], "Dark")
    pick(qtbot, dialog.form.usual_widths, "One column")
    type_into(qtbot, dialog.form.editors["height"], "6")
    settle()
    assert dialog.picture.pixmap().toImage().pixelColor(1, 1).lightness() < 50
    assert dialog.remarks.text().startswith("8.5 × 6.0 cm")


def test_the_canvas_and_the_view_save_as_one_figure(qtbot, dialog, save_to, tmp_path):
    pick(qtbot, dialog.subject, "Canvas and Trees")
    pick(qtbot, dialog.form.editors["suffix"], "SVG")
    text = save_to(tmp_path / "a.svg").read_text()
    assert "(a) Graph" in text and "The trees of 1 and 4" in text
    assert dialog.outcome.text().startswith("Wrote")
    assert preferences.recall("figure", {})["suffix"] == ".svg"


def test_the_canvas_keeps_the_open_view_s_overlay(save_to, tmp_path):
    assert "The receptive field of 1 and 4" in save_to(tmp_path / "a.svg").read_text()


def test_an_animation_is_previewed_and_saved(qtbot, window, dialog, settle, save_to, tmp_path):
    type_into(qtbot, dialog.form.editors["dpi"], "72")
    pick(qtbot, dialog.form.editors["suffix"], "GIF")
    settle()
    frames = window.session.layer + 1
    assert f"{frames} frames" in dialog.remarks.text() and not dialog.rounds.isEnabled()
    assert Image.open(save_to(tmp_path / "a.gif")).n_frames == frames


def test_an_animation_can_show_the_messages_moving(qtbot, window, dialog, settle, save_to, tmp_path):
    assert not dialog.motion.isVisible()
    type_into(qtbot, dialog.form.editors["dpi"], "36")
    pick(qtbot, dialog.form.editors["suffix"], "GIF")
    dialog.motion.click()
    assert Image.open(save_to(tmp_path / "a.gif")).n_frames > 10 * window.session.layer


def test_the_figure_is_coloured_as_the_canvas_is(window, dialog, save_to, tmp_path):
    window.session.set_look(colour_by="size", class_labels=True)
    figure = dialog.order().figure
    assert (figure.colour_by, figure.class_labels) == ("size", True)
    assert save_to(tmp_path / "a.svg").exists()


def test_a_slide_sets_its_shape_and_a_papers_width_takes_that_back(qtbot, dialog, settle):
    pick(qtbot, dialog.form.usual_widths, "Slide")
    settle()
    assert dialog.remarks.text().startswith("33.9 × 19.1 cm")
    pick(qtbot, dialog.form.usual_widths, "Two columns")
    assert (dialog.form.choices["height"], dialog.form.choices["font_size"]) == (0, 8)


def test_a_path_that_cannot_be_written_leaves_the_dialog_open_with_the_reason(dialog, save_to, tmp_path):
    save_to(tmp_path / "missing" / "a.pdf")
    assert "cannot write" in dialog.outcome.text() and dialog.isVisible()


def test_closing_at_once_still_copies(qtbot, window, dialog, settle):
    notices = []
    window.session.noticed.connect(notices.append)
    qtbot.mouseClick(dialog.copy_button, LEFT)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    settle()
    assert notices[-1].text.startswith("Copied")


def test_the_key_copies_what_was_clicked_last(qtbot, window, settle):
    preferences.remember(figure={"width": "damaged"})
    window.session.show_tab("step")
    settle()
    for widget, text in ((window.stage.canvases[0], b"ideal class"), (window.tabs.page.scene_view, b"aria-label")):
        widget.setFocus()
        qtbot.keyClick(widget, Qt.Key.Key_C, CONTROL | SHIFT)
        settle()
        assert QGuiApplication.clipboard().image().width() == round(14 / 2.54 * 300)
        assert text in QGuiApplication.clipboard().mimeData().data("image/svg+xml").data()


def test_a_web_page_holds_every_layer(qtbot, dialog, settle, save_to, tmp_path):
    pick(qtbot, dialog.subject, "Canvas and Trees")
    pick(qtbot, dialog.form.editors["suffix"], "Web page")
    settle()
    assert "3 pictures to step through" in dialog.remarks.text()
    assert save_to(tmp_path / "a.html").read_text(encoding="utf-8").count('<div class="frame"') == 3


def test_the_running_lesson_is_exported_as_a_web_page(window, settle, monkeypatch, tmp_path):
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: tmp_path / "a.html")
    export = window.actions_by_name["export-lesson-page"]
    assert not export.isEnabled()
    window.panel("lesson").start_lesson("wl")
    settle()
    export.trigger()
    settle()
    assert "<h2>A round by hand</h2>" in (tmp_path / "a.html").read_text(encoding="utf-8")
