from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.ui.panels.why import WhyPanel
from tests.reading_scenes import words
from tests.ui.gestures import PATIENCE_MS


def click(window, settle, hint):
    view = window.tabs.page.scene_view
    spot = next(spot for spot in view.scene.hotspots if spot.action and spot.hint.startswith(hint))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.place_of(spot).center().toPoint())
    settle()


def open_from_step(window, settle, hint):
    window.session.select(())
    window.session.show_tab("step")
    settle()
    tabs = len(window.tabs.names)
    click(window, settle, hint)
    assert len(window.tabs.names) == tabs


def test_a_round_by_hand_with_a_slip_and_nothing_to_copy_from(window, settle):
    session = window.session
    layer = session.layer
    verdict = window.findChild(WhyPanel)
    open_from_step(window, settle, "Work out a round")
    assert not verdict.isVisible() and not window.timeline.isVisible()
    window.timeline.toggle_play()
    session.set_layer(1)
    assert session.layer == 0
    for hint in ("A colour that", "Paint with c1", "Paint with c1", "Paint with c1", "A colour that", "Look for"):
        click(window, settle, hint)
    assert "1 and 3 need two colours" in words(window.tabs.current_scene)
    session.select([2])
    settle()
    for hint in ("A colour that", "Look for"):
        click(window, settle, hint)
    assert "Right: round 1 has 3 colours" in words(window.tabs.current_scene)
    click(window, settle, "Go on from")
    assert "Round 2 of" in words(window.tabs.current_scene)
    click(window, settle, "Back to the Step")
    assert verdict.isVisible() and window.timeline.isVisible() and session.layer == layer


def test_an_entry_of_a_power_lights_its_walks(window, settle):
    open_from_step(window, settle, "The layer as A·H")
    click(window, settle, "Count the walks of 2")
    click(window, settle, "A²[1, 4]")
    assert window.session.overlay.lit.tolist() == [0, 3, 4]


def test_the_mlp_trains_by_itself(window, settle, qtbot):
    window.panel("lesson").start_lesson("deep-sets")
    settle()
    document = window.session.document
    window.panel("lesson").end_lesson()
    window.session.open(document, "Open", state={"layer": 1})
    open_from_step(window, settle, "Encode, add")
    window.session.set_view_options("deepsets", {"f": "mlp"})
    settle()
    click(window, lambda: None, "Let the MLP learn")
    qtbot.waitUntil(lambda: "have come apart" in words(window.tabs.current_scene), timeout=PATIENCE_MS)


def test_a_lessons_round_cannot_be_copied_from_step_and_is_ticked_when_right(window, settle):
    lesson = window.panel("lesson")
    lesson.start_lesson("wl")
    settle()
    while not (lesson.step.task and lesson.step.task.by_hand):
        lesson.go_on()
        settle()
    click(window, settle, "Back to the Step")
    assert window.session.tab == "hand" and window.session.layer == 0
    for hint in ("A colour", "A colour", "A colour", "Paint with c5", "Paint with c4", "A colour", "Look for"):
        assert lesson.asking
        click(window, settle, hint)
    assert not lesson.asking
