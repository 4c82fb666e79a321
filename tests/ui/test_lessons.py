import pytest
from PySide6.QtTest import QTest

from explorer.lessons import all_lessons
from explorer.ui.panels.lesson_progress import all_progress
from explorer.ui.panels.lesson_recorder import RecordDialog
from explorer.ui.scene_view import SceneView
from explorer.workspace import editing
from tests.ui.gestures import LEFT, click_tile, drag, edges, press
from tests.ui.looks import faults_in_text, graph_share


@pytest.fixture
def card(window):
    return window.panel("lesson")


def click_in_list(window, name):
    number = list(all_lessons()).index(name) + 1
    click_tile(window, f"{number}. {all_lessons()[name].title}")


@pytest.mark.parametrize("name", all_lessons())
def test_every_step_shows_and_every_solution_is_accepted(window, card, settle, name):
    click_in_list(window, name)
    for number, step in enumerate(all_lessons()[name].steps):
        if number:
            QTest.mouseClick(card.next, LEFT)
        settle()
        assert (card.lesson.name, card.index) == (name, number)
        assert faults_in_text(window) == [], step.title
        if step.prediction is not None:
            QTest.mouseClick(card.choices[0], LEFT)
            settle()
            assert card.outcome.plain.startswith(("✓ Right", "Not quite"))
        elif step.task is not None:
            QTest.mouseClick(card.solve, LEFT)
            settle()
            assert card.outcome.plain.startswith("✓"), step.title
        assert faults_in_text(window) == [], step.title
        assert graph_share(window) >= 0.45, step.title
        assert not card.formula.lines or card.formula.type_size >= 11, step.title
        failed = [view for view in window.findChildren(SceneView) if view.message.property("role") == "bad"]
        assert not [view.message.text() for view in failed if view.message.isVisible()], step.title
    assert all_progress()[name].finished


def test_an_open_question_hides_its_answer(window, card, settle):
    click_in_list(window, "colours")
    settle()
    press(window, "PgDown")
    settle()
    assert card.asking and window.session.layer == 0 and not window.panel("why").isVisible()

    QTest.mouseClick(card.choices[0], LEFT)
    settle()
    assert card.outcome.plain.startswith("Not quite. The answer is “No")
    assert window.session.layer == 1 and window.panel("why").isVisible()


def test_the_learners_own_edge_is_judged_and_progress_is_kept(window, card, settle):
    click_in_list(window, "colours")
    settle()
    while card.step.task is None:
        QTest.mouseClick(card.next, LEFT)
        settle()
    canvas, reached = window.stage.canvases[0], card.index
    drag(canvas, "3", "5")
    settle()
    assert "still collide" in card.outcome.plain

    press(window, "Ctrl+Z")
    drag(canvas, "2", "4")
    settle()
    assert card.outcome.plain.startswith("✓")

    window.documents.may_discard = lambda: True
    QTest.mouseClick(card.close_button, LEFT)
    click_in_list(window, "colours")
    settle()
    assert card.index == reached and "2-4" not in edges(canvas.graph)


def test_tokens_are_dragged_into_bags_and_out(window, settle):
    window.trigger("bags")
    settle()
    lab = window.panel("bags")

    def move(token, target):
        drag(lab, *(lab.on_screen(point).toPoint().toTuple() for point in (token.centre, target)))
        settle()

    first = next(lab.tokens())
    for side in (0, 1, 1):
        move(first, lab.bag_centre(side))
    assert lab.bags == ((first.colour,), (first.colour, first.colour))
    move(list(lab.tokens())[-1], first.centre)
    assert lab.bags == ((first.colour,), (first.colour,))
    press(window, "Ctrl+Z")
    assert len(lab.bags[1]) == 2


def test_a_teacher_records_the_workspace_and_plays_it(window, card, settle, tmp_path):
    window.session.set_layer(2)
    selection = window.session.selection
    window.trigger("lesson-record")
    dialog = window.findChild(RecordDialog)
    dialog.file.setText(str(tmp_path / "mine"))
    QTest.keyClicks(dialog.title, "Look <b>here")
    QTest.mouseClick(dialog.buttons.buttons()[0], LEFT)
    settle()

    window.session.set_layer(0)
    card.start_lesson(str(tmp_path / "mine.toml"))
    settle()
    assert (window.session.layer, window.session.selection) == (2, selection)
    assert "&lt;b&gt;here" in card.title.text()


def test_the_timeline_counts_the_classes_that_the_canvas_shows(window, card, settle):
    click_in_list(window, "injective")
    settle()
    QTest.mouseClick(card.choices[1], LEFT)
    settle()
    assert window.session.colouring == "actual" and window.timeline.track.overview.counts[-1] == 1
    window.session.set_look(colouring="ideal")
    settle()
    assert window.timeline.track.overview.counts[-1] == 4


def test_a_drawing_made_while_a_step_is_set_up_is_not_replaced_unasked(window, card, settle):
    card.start_lesson("kernel")
    window.documents.may_discard = lambda: False
    window.session.edit(editing.join(window.session.document, [0, 2], None), "Add an edge")
    settle()
    assert card.lesson is None and "1-3" in edges(window.stage.canvases[0].graph)
