"""Playing and scrubbing the layers, the colours of the canvas, and touchpad gestures."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.graph import Column, Graph
from explorer.scene.items import Overlay
from explorer.scene.motion.timing import SEND
from explorer.scene.palette import PALETTE
from explorer.ui.canvas.space_bar import SpaceBar
from explorer.workspace.document import Document, Drawing
from tests import custom_models
from tests.ui.gestures import LEFT, PLAIN, activate, between, click, drag, pick, press, spot

NO_BUTTON = Qt.MouseButton.NoButton


@pytest.fixture
def canvas(window):
    return window.stage.canvases[0]


@pytest.fixture
def player(window, monkeypatch):
    """Its clock stands still, and moves only by `advance`."""
    monkeypatch.setattr("explorer.ui.player.monotonic", lambda: 0.0)
    return window.timeline.player


def pixel(canvas, point):
    return canvas.grab().toImage().pixel(point)


def fill_of(canvas, name):
    return pixel(canvas, spot(canvas, name) + QPoint(int(0.55 * canvas.radius), 0))


def show(window, graph, **settings):
    window.session.open(Document((Drawing.of(graph),)).with_settings(model="wl", **settings), "Open")


def test_dragging_the_thumb_scrubs_through_send_pool_and_update(window, canvas, settle):
    session, track = window.session, window.timeline.track
    settle()
    before, message = fill_of(canvas, "4"), fill_of(canvas, "3")
    QTest.mousePress(track, LEFT, PLAIN, track.point_of(1).toPoint())
    QTest.mouseMove(track, track.point_of(1.18).toPoint())
    assert (session.layer, session.phase) == (2, pytest.approx(0.18, abs=0.01))
    assert pixel(canvas, QPoint(*between(canvas, "3", "4")) + QPoint(0, 6)) == message
    assert fill_of(canvas, "4") == before
    assert "hears the colours" in window.stage_frame.caption.text()
    QTest.mouseMove(track, track.point_of(1.7).toPoint())
    assert "sum keeps" in window.stage_frame.caption.text()
    QTest.mouseMove(track, track.point_of(2).toPoint())
    QTest.mouseRelease(track, LEFT, PLAIN, track.point_of(2).toPoint())
    assert (session.layer, session.phase, canvas.animation) == (2, 1, None)
    assert fill_of(canvas, "4") != before


def test_a_tap_of_space_plays_and_pauses_and_a_click_finishes_the_layer(window, canvas, player):
    session = window.session
    press(window, "Space")
    player.advance(1)
    assert session.layer == 2 and 0 < session.phase < 0.5
    press(window, "Space")
    assert not player.isActive() and session.phase < 0.5
    press(window, "Space")
    click(canvas, "5")
    assert (player.isActive(), session.layer, session.phase) == (False, 2, 1)


def test_one_layer_plays_on_request_and_its_answer_does_not_wait(window, player):
    session = window.session
    session.play_requested.emit(2)
    assert session.layer == 2 and session.phase < 0.1
    player.advance(60)
    assert (player.isActive(), session.layer, session.phase) == (False, 2, 1)


def test_with_motion_off_play_cuts_between_stills(window, player):
    session, moments = window.session, set()
    session.motion = False
    press(window, "Home", "Space")
    while player.isActive():
        moments.add((session.layer, session.phase))
        player.advance(0.2)
    assert moments == {(0, 1), (1, 1), (2, 1)} and session.layer == 3


def test_an_edit_in_the_middle_of_a_layer_ends_the_motion(window, canvas, player):
    press(window, "Space")
    player.advance(1)
    press(window, "Del")
    assert (player.isActive(), window.session.phase, canvas.animation) == (False, 1, None)


def test_space_and_drag_pans_and_does_not_play(window, canvas, player):
    activate(window)
    start, positions = spot(canvas, "1"), canvas.positions
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    drag(canvas, "1", (start + QPoint(30, 20)).toTuple())
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    assert spot(canvas, "1") == start + QPoint(30, 20)
    assert canvas.positions is positions and not player.isActive()


def test_two_fingers_pan_and_a_pinch_zooms(canvas):
    start, scale = canvas.point_of(0), canvas.camera.scale
    swipe = QWheelEvent(
        start, start, QPoint(25, -10), QPoint(50, -20), NO_BUTTON, PLAIN, Qt.ScrollPhase.ScrollUpdate, False
    )
    QApplication.sendEvent(canvas, swipe)
    about = start + QPointF(25, -10)
    assert (canvas.point_of(0), canvas.camera.scale) == (about, scale)
    device = QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, about, about, about, 0.5, QPointF())
    QApplication.sendEvent(canvas, pinch)
    assert canvas.point_of(0).toPoint() == about.toPoint() and canvas.camera.scale == pytest.approx(1.5 * scale)


def test_paint_stays_as_a_ring_while_the_class_changes(window, canvas, settle):
    paints = Column.of_text(["orange", "orange", "green", "green"])
    show(window, Graph.from_edges(nx.path_graph(4).edges, node_data={"colour": paints}, default_features=("colour",)))
    settle()
    rings = [pixel(canvas, spot(canvas, name) + QPoint(0, round(0.87 * canvas.radius))) for name in "01"]
    assert rings == [PALETTE["orange"], PALETTE["orange"]] and fill_of(canvas, "0") != fill_of(canvas, "1")
    assert "orange" in canvas.key.labels


def test_the_menu_colours_by_an_attribute_and_by_cause(window, canvas, settle):
    show(window, Graph.from_edges(nx.path_graph(5).edges, node_data={"split": Column.of_text("aabbb")}), layers=1)
    pick(window.stage_frame.colour_menu, "Colour: split")
    settle()
    assert fill_of(canvas, "0") == fill_of(canvas, "1") != fill_of(canvas, "4")
    assert canvas.key.labels == ["a (2)", "b (3)"]
    pick(window.stage_frame.colour_menu, "Colour: cause")
    settle()
    assert "symmetric (2)" in canvas.key.labels


def test_a_click_on_a_relation_in_the_key_quiets_the_others(window, canvas, settle):
    graph = Graph.from_edges(nx.path_graph(4).edges)
    show(window, replace(graph, relations=Column.of_text(["cites", "writes", "cites"])))
    settle()
    assert (canvas.camera.to_screen(canvas.positions)[:, 1] - canvas.radius > canvas.key.height).all()
    click(canvas, canvas.key.place_of("cites").toPoint().toTuple())
    assert canvas.look.overlay.lit_edges.tolist() == [0, 2]
    click(canvas, canvas.key.place_of("cites").toPoint().toTuple())
    assert canvas.look.overlay.lit_edges is None


def test_two_long_graphs_are_stacked_and_each_moves_its_own_messages(window, settle):
    drawings = tuple(Drawing.of(Graph.from_edges(nx.path_graph(count).edges)) for count in (9, 12))
    window.session.open(Document(drawings).with_settings(model="wl"), "Open")
    window.session.set_layer(1, 0.2)
    settle()
    first, second = window.stage.canvases
    assert first.geometry().bottom() < second.geometry().top()
    for canvas, edges in ((first, 8), (second, 11)):
        places = canvas.animation.places(0.2)
        assert len(places) == 2 * edges and np.allclose(places[:, 1], canvas.point_of(0).y(), atol=2)


def test_a_held_space_bar_is_no_tap_even_where_its_repeats_are_not_marked():
    space = SpaceBar()

    def is_tap(pressed_at, released_at):
        event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Space, PLAIN)
        event.setTimestamp(pressed_at)
        space.press(event)
        event.setTimestamp(released_at)
        return space.release(event)

    assert [is_tap(1000, 1660), is_tap(1660, 1700), is_tap(1700, 1740)] == [False, False, False]
    assert [is_tap(3000, 3090), is_tap(3120, 3200)] == [True, True]


@pytest.mark.parametrize("directed_side", [0, 1])
def test_beside_a_directed_graph_an_undirected_one_still_sends_both_ways(window, settle, directed_side):
    graphs = [Graph.from_edges([(0, 1), (1, 2)], directed=side == directed_side) for side in (0, 1)]
    window.session.open(Document(tuple(map(Drawing.of, graphs))).with_settings(model="wl"), "Open")
    window.session.set_layer(1, 0.2)
    settle()
    for side, canvas in enumerate(window.stage.canvases):
        points = canvas.camera.to_screen(canvas.positions)
        starts, ends = (
            np.linalg.norm(canvas.animation.places(phase)[:, None] - points, axis=2).argmin(axis=1).tolist()
            for phase in (0, SEND.end)
        )
        expected = [(0, 1), (1, 2)] if side == directed_side else [(0, 1), (1, 0), (1, 2), (2, 1)]
        assert sorted(zip(starts, ends, strict=True)) == expected


def test_the_colour_menu_names_a_painting_view_under_an_own_model(window, settle):
    session = window.session
    session.change_settings(model=f"{custom_models.FILE}:Sound")
    session.show_tab("trace")
    settle()
    session.set_overlay(Overlay(fills=np.full(5, 0xFF808080, dtype=np.uint32)))
    assert window.stage_frame.colour_menu.currentText() == "Colour: as in Trace"
