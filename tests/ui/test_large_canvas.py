"""The short cuts that keep a large graph quick, against the plain way."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtTest import QTest

from explorer.graph import generators
from explorer.scene.drawing import Look
from explorer.scene.items import Highlight, Lines, Overlay, Texts
from explorer.scene.palette import LIGHT
from explorer.ui.canvas.key import TITLE_JOINT, Key
from explorer.ui.canvas.layers import Frame, disc_owners, drawn_nodes
from explorer.workspace.document import Document, Drawing


@pytest.mark.parametrize("radius", [0.5, 1.6, 2, 3.2, 4, 8])
def test_stamped_discs_are_those_drawn_one_by_one(radius):
    random = np.random.default_rng(0)
    centres = random.integers(-12, 52, (60, 2))
    numbers = np.sort(random.choice(1000, 60, replace=False))
    rows, columns = np.mgrid[:30, :40]
    expected = np.full((30, 40), -1)
    for (x, y), number in zip(centres, numbers, strict=True):
        expected[np.hypot(columns - x, rows - y) <= radius] = number
    assert np.array_equal(disc_owners(centres.astype(float), numbers, radius, 40, 30), expected)


def over_a_crowd(**look):
    points = np.random.default_rng(0).uniform(50, 450, (5000, 2))
    frame = Frame(generators.path(5000), points, 1.6, QSize(500, 500), 1.0, np.zeros(5000, bool), (0, 0, 500, 500))
    image = frame.blank_image()
    return list(drawn_nodes(frame, Look(LIGHT, np.zeros(5000, dtype=np.int64), **look), image))


def test_a_selected_node_is_named_in_a_crowd(qapp):
    items = over_a_crowd(always_named=(4321,))
    assert [text for item in items if isinstance(item, Texts) for text in item.strings] == ["4321"]


def test_a_traced_path_lies_over_a_crowd(qapp):
    items = over_a_crowd(overlay=Overlay(highlights=(Highlight(LIGHT.bad, edges=np.array([7, 8, 9])),)))
    assert sum(len(item.points) for item in items if isinstance(item, Lines) and item.colour == LIGHT.bad) == 3


def test_a_long_title_breaks_between_its_parts_beside_the_menu():
    key = Key(LIGHT, 0, 380, menu_width=200)
    key.add_title(TITLE_JOINT.join(["B", "MUTAG #1", "the file's nodes 18 to 30"]), is_active=False)
    assert key.labels == [f"B{TITLE_JOINT}MUTAG #1", "the file's nodes 18 to 30"]


def pixels(canvas, rect):
    image = canvas.grab(rect).toImage()
    return np.frombuffer(image.constBits(), dtype=np.uint8).astype(int)


@pytest.fixture
def large_canvas(window, settle):
    places = 60.0 * np.column_stack(np.divmod(np.arange(80 * 80), 80))
    window.session.open(Document((Drawing(generators.grid(80, 80), places),)).with_settings(model="wl"), "Open")
    settle()
    return window.stage.canvases[0]


def test_a_node_of_a_large_graph_follows_the_mouse_and_leaves_no_trace(large_canvas, qtbot):
    canvas = large_canvas
    start = canvas.point_of(40 * 80 + 40).toPoint()
    aside, far = canvas.point_of(40 * 80).toPoint() - QPoint(0, 12), QRect(start + QPoint(60, 60), QSize(100, 100))
    around_aside = QRect(aside - QPoint(3, 3), QSize(6, 6))
    far_before, aside_before = pixels(canvas, far), pixels(canvas, around_aside)
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(canvas, start - QPoint(20, 0))
    qtbot.waitUntil(lambda: not canvas.busy)
    QTest.mouseMove(canvas, aside)
    assert not np.array_equal(pixels(canvas, around_aside), aside_before)
    QTest.mouseMove(canvas, start - QPoint(20, 0))
    assert np.array_equal(pixels(canvas, around_aside), aside_before)
    assert np.array_equal(pixels(canvas, far), far_before)
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=start - QPoint(20, 0))


def test_a_large_graph_moves_unchanged_while_it_is_panned(window, large_canvas, settle):
    canvas = large_canvas
    middle = QRect(250, 150, 300, 300)
    before = pixels(canvas, middle)
    start, shift = canvas.rect().center(), QPoint(37, -21)
    QTest.mousePress(canvas, Qt.MouseButton.MiddleButton, pos=start)
    QTest.mouseMove(canvas, start + shift)
    assert len(np.unique(before)) > 3
    assert np.array_equal(pixels(canvas, middle.translated(shift)), before)
    QTest.mouseRelease(canvas, Qt.MouseButton.MiddleButton, pos=start + shift)
    with_borders = QRect(100, 60, 600, 500)
    at_last_layer = pixels(canvas, with_borders)
    window.session.set_layer(0)
    settle()
    assert not np.array_equal(pixels(canvas, with_borders), at_last_layer)
