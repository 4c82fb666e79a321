import pytest
from PySide6.QtTest import QTest

from explorer.lessons import all_lessons, playing
from explorer.ui.panels.lesson_progress import all_progress
from explorer.ui.scene_view import SceneView
from explorer.views.base import PAST_A_LIMIT
from explorer.workspace import editing
from tests.reading_scenes import words
from tests.ui.gestures import LEFT, click_tile, drag, edges, press
from tests.ui.looks import faults_in_text, graph_share


@pytest.fixture
def card(window):
    return window.panel("lesson")


def right_button(card):
    right = playing.right_choice(card.step.prediction, playing.stage(card.step).document)
    return next(choice for choice in card.choices if choice.sentence == right)


def giveaways(window):
    parts = {"verdict": window.panel("why"), "timeline": window.timeline, "colours": window.stage_frame.colour_menu}
    actions = (
        "forward",
        "last-layer",
        "play",
        "view-ladder",
        "workspace-Compare",
        "export-figure",
        "find-counterexample",
    )
    shown = [name for name, part in parts.items() if part.isVisible()]
    return shown + [name for name in actions if window.actions_by_name[name].isEnabled()]


def failures_in_views(window):
    """An error shows as a message, and a limit that was passed as a card in the scene."""
    views = [view for view in window.findChildren(SceneView) if view.isVisible()]
    failed = [view.message for view in views if view.message.property("role") == "bad"]
    scenes = [words(view.scene) for view in views if view.scene is not None]
    messages = [message.text() for message in failed if message.isVisible()]
    return messages + [text for text in scenes if PAST_A_LIMIT in text]


def click_in_list(window, name):
    number = list(all_lessons()).index(name) + 1
    click_tile(window, f"{number}. {all_lessons()[name].title}")


@pytest.mark.parametrize("name", all_lessons())
def test_every_step_shows_and_every_solution_is_accepted(window, card, settle, name):
    card.start_lesson(name)
    for number, step in enumerate(all_lessons()[name].steps):
        if number:
            QTest.mouseClick(card.next, LEFT)
        settle()
        assert (card.lesson.name, card.index) == (name, number)
        assert faults_in_text(window) == [], step.title
        if step.question:
            assert giveaways(window) == [], step.title
        if step.prediction is not None:
            QTest.mouseClick(right_button(card), LEFT)
            settle()
            assert card.outcome.plain.startswith("✓ Right")
        elif step.task is not None:
            QTest.mouseClick(card.solve, LEFT)
            settle()
            assert card.outcome.plain.startswith("**Here is") and not card.asking, step.title
            assert step.task.by_hand or playing.unmet(step.task.goals, window.session.document) is None, step.title
        assert faults_in_text(window) == [], step.title
        assert graph_share(window) >= 0.45, step.title
        assert not card.formula.lines or card.formula.type_size >= 11, step.title
        assert failures_in_views(window) == [], step.title
    has_shown_an_answer = any(step.task for step in all_lessons()[name].steps)
    assert all_progress()[name].finished is not has_shown_an_answer


def test_an_open_question_hides_its_answer(window, card, settle):
    click_in_list(window, "colours")
    settle()
    press(window, "PgDown")
    settle()
    assert card.asking and window.session.layer == 0 and not window.panel("why").isVisible()

    QTest.mouseClick(card.choices[0], LEFT)
    settle()
    assert card.outcome.plain == "Not quite. Try again." and "Count the neighbours" in card.explanation.plain
    press(window, "Right", "End", "]", "Ctrl+Z", "Ctrl+2")
    settle()
    assert window.session.layer == 0 and giveaways(window) == [] and not window.tabs.isVisible()
    assert not card.choices[0].isEnabled()

    QTest.mouseClick(card.choices[1], LEFT)
    settle()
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


def test_a_tick_is_earned_by_answering_and_not_by_paging(window, card, settle):
    click_in_list(window, "colours")
    settle()
    for _ in range(5):
        press(window, "PgDown")
        settle()
    assert card.index == 5 and not all_progress()["colours"].finished
    assert card.score.plain == "0 of 5 questions answered."

    QTest.mouseClick(card.unanswered, LEFT)
    for _ in range(3):
        settle()
        QTest.mouseClick(right_button(card), LEFT)
        settle()
        QTest.mouseClick(card.next, LEFT)
    settle()
    drag(window.stage.canvases[0], "2", "4")
    settle()
    QTest.mouseClick(card.next, LEFT)
    settle()
    assert not all_progress()["colours"].finished
    drag(window.stage.canvases[0], "1")
    settle()
    assert all_progress()["colours"].finished


def test_practice_starts_from_the_start_page_and_never_ends(window, card, settle):
    click_tile(window, "Practise")
    settle()
    assert card.lesson.name == "practice-1" and giveaways(window) == []
    for _ in card.lesson.steps:
        QTest.mouseClick(card.next, LEFT)
        settle()
    assert (card.lesson.name, card.index) == ("practice-2", 0)


def test_a_clicker_presents_a_lesson(window, card, settle):
    click_in_list(window, "colours")
    settle()
    press(window, "F5", "Right")
    settle()
    assert window.session.layout.presenting and card.index == 1 and card.asking and window.model_bar.isVisible()
    press(window, "PgDown")
    settle()
    assert card.index == 1 and card.outcome.plain.startswith("**The answer is “No")
    for key in ("B", "."):
        press(window, key)
        assert window.grab().toImage().pixelColor(400, 20).name() == "#000000"
        press(window, "PgDown")
        assert window.grab().toImage().pixelColor(400, 20).name() != "#000000" and card.index == 1
    press(window, "Left")
    settle()
    press(window, "Esc")
    assert card.index == 0 and not window.session.layout.presenting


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
