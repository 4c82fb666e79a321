import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QToolTip

from explorer.lessons import find_lesson
from explorer.lessons.marking import mark
from explorer.ui import file_dialogs
from explorer.ui.panels import lessons as lessons_menu
from tests.ui.gestures import LEFT, answer_dialog, click_tile, drag, press, spot


@pytest.fixture
def editor(window, settle):
    click_tile(window, "Teach")
    settle()
    yield window.panel("lesson-editor")
    window.panel("lesson-editor").files.start_anew()


def add_step(editor, settle, title, kind=None):
    QTest.mouseClick(editor.add, LEFT)
    QTest.keyClicks(editor.form.title, title)
    if kind is not None:
        index = editor.form.kind.findText(kind)
        editor.form.kind.setCurrentIndex(index)
        editor.form.kind.activated.emit(index)
    settle()
    settle()


def test_a_teacher_sets_an_exercise_and_marks_a_students_answers(window, editor, settle, tmp_path, monkeypatch):
    session, card = window.session, window.panel("lesson")
    session.select(())
    session.set_layer(1)
    add_step(editor, settle, "Pair", "Predict: Do these two collide?")
    assert "Select two nodes" in editor.refusal.text()
    session.select([0, 3])
    settle()
    settle()
    assert editor.form.answer.text() == "Answer: Yes, they collide"
    session.select([0, 1])
    add_step(editor, settle, "Twins", "Build: Make these two differ")
    assert editor.form.answer.text() == "Answer: for example, join 1 and 3"
    add_step(editor, settle, "Look <b>here")
    QTest.mouseClick(editor.up, LEFT)
    QTest.mouseClick(editor.up, LEFT)
    QTest.mouseClick(editor.reveals, LEFT, pos=QPoint(8, 8))
    QTest.mouseClick(editor.preview, LEFT)
    settle()
    assert "&lt;b&gt;here" in card.title.text() and not editor.isVisible()
    QTest.mouseClick(card.close_button, LEFT)
    handed_out, handed_in = tmp_path / "week.gnnl", tmp_path / "ada.gnna"
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_, **__: handed_out)
    QTest.mouseClick(editor.save, LEFT)
    settle()
    assert [step.title for step in find_lesson(handed_out).steps] == ["Look <b>here", "Pair", "Twins"]

    window.documents.open([handed_out])
    settle()
    QTest.mouseClick(card.next, LEFT)
    settle()
    assert not card.solve.isVisible()
    right, wrong = card.choices
    QTest.mouseClick(wrong, LEFT)
    settle()
    assert wrong.sentence.startswith("✗") and not right.hasFocus()
    model = window.top_bar.model_bar.model
    QApplication.sendEvent(model, QHelpEvent(QEvent.Type.ToolTip, QPoint(4, 4), QPoint(4, 4)))
    assert model.toolTip() and not QToolTip.isVisible()
    QTest.mouseClick(right, LEFT)
    settle()
    QTest.mouseClick(card.next, LEFT)
    settle()
    assert not window.tool_strip.isVisible()
    drag(window.stage.canvases[0], "2", "4")
    settle()
    canvas = window.stage.canvases[0]
    assert all(canvas.rect().contains(spot(canvas, name)) for name in "12345")
    monkeypatch.setattr(lessons_menu, "ask_text", lambda *_: "Ada")
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: handed_in)
    assert card.hand_in.isVisible()
    answer_dialog(lambda box: QTest.keyClick(box, Qt.Key.Key_Return))
    QTest.mouseClick(card.next, LEFT)
    assert card.lesson is None
    [sheet] = mark(find_lesson(handed_out), [handed_in])
    assert (sheet.student, sheet.marks) == ("Ada", ("retried", "right"))


def test_a_step_changes_only_when_the_teacher_updates_it(window, editor, settle):
    window.session.set_layer(1)
    add_step(editor, settle, "Count", "Predict: How many classes?")
    assert editor.form.answer.text() == "Answer: 3" and not editor.update_step.isVisible()
    window.session.set_layer(2)
    assert editor.step.snapshot.state["layer"] == 1
    QTest.mouseClick(editor.update_step, LEFT)
    settle()
    settle()
    assert editor.form.answer.text() == "Answer: 4" and "2 layers" in editor.form.wording.toPlainText()


def test_a_refused_question_is_marked_until_it_is_mended(window, editor, settle):
    window.session.set_layer(1)
    window.session.select([0, 3])
    add_step(editor, settle, "Twins", "Build: Make these two collide")
    assert editor.refusal.isVisible() and "already collide at layer 1" in editor.refusal.text()
    assert "⚠" in editor.steps.item(0).text()
    window.session.set_layer(2)
    QTest.mouseClick(editor.update_step, LEFT)
    settle()
    settle()
    assert not editor.refusal.isVisible() and "⚠" not in editor.steps.item(0).text()


def test_ctrl_s_saves_the_lesson_and_a_slide_may_show_the_graph_alone(window, editor, settle, tmp_path, monkeypatch):
    add_step(editor, settle, "Slide")
    QTest.mouseClick(editor.form.graph_alone, LEFT, pos=QPoint(8, 8))
    assert "not saved" in editor.heading.text()
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_, **__: tmp_path / "week.gnnl")
    press(window, "Ctrl+S")
    settle()
    assert find_lesson(tmp_path / "week.gnnl").steps[0].graph_alone and "not saved" not in editor.heading.text()
    press(window, "F5")
    settle()
    assert window.session.layout.lesson_is_strip and not window.session.layout.shows_view
    assert window.session.request().presenting
    assert "Page Down" in window.banner.notice.text
    press(window, "Esc")
    assert window.session.layout.shows_view and window.banner.notice is None


def test_closing_the_window_asks_about_an_unsaved_lesson(window, editor, settle, monkeypatch):
    add_step(editor, settle, "Slide")
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not window.close() and window.isVisible()


def test_slides_are_presented_from_the_first_and_end_in_the_editor(window, editor, settle):
    card = window.panel("lesson")
    for layer in (0, 2):
        window.session.set_layer(layer)
        add_step(editor, settle, f"Layer {layer}")
    press(window, "F5")
    settle()
    assert window.session.layout.presenting and (card.index, window.session.layer) == (0, 0)
    for _ in range(2):
        press(window, "Right")
        settle()
    assert (card.index, window.session.layer) == (1, 2)
    press(window, "Esc")
    assert editor.isVisible() and card.lesson is None


def test_steps_are_picked_removed_and_exported(window, editor, settle, tmp_path, monkeypatch):
    window.session.set_layer(1)
    add_step(editor, settle, "Own", "My own question and choices")
    for field, text in ((editor.form.wording, "Who?"), (editor.form.right, "Xu"), (editor.form.wrong, "Kipf")):
        QTest.keyClicks(field, text)
    window.session.set_layer(3)
    add_step(editor, settle, "Slide")
    QTest.mouseClick(editor.steps.viewport(), LEFT, pos=editor.steps.visualItemRect(editor.steps.item(0)).center())
    settle()
    assert (editor.index, window.session.layer, editor.form.right.text()) == (0, 1, "Xu")

    commands = dict(editor.files.commands())
    for title, expected in (("Export its answer key…", "Answer: Xu"), ("Export as a web page…", "Kipf")):
        monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: tmp_path / "out.html")
        commands[title]()
        settle()
        assert expected in (tmp_path / "out.html").read_text(encoding="utf-8")
    QTest.mouseClick(editor.remove, LEFT)
    assert [step.keys["title"] for step in editor.draft.steps] == ["Slide"] and window.session.layer == 3
