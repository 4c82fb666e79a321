import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.graph.generators import grid
from explorer.workspace.document import Document, Drawing
from tests.sample_graphs import drawn
from tests.ui.gestures import LEFT, PLAIN, RIGHT, SHIFT, between, click, drag, edges, press, spot, type_into_dialog

FIVE = ["1-2", "1-5", "2-5", "3-4", "4-5"]


@pytest.fixture
def canvas(window):
    return window.stage.canvases[0]


def selected(window):
    return [window.session.document.name(node) for node in window.session.selection]


def colour_at(canvas, name):
    """Beside the middle, where the name is written."""
    return canvas.grab().toImage().pixel(spot(canvas, name) + QPoint(int(0.7 * canvas.radius), 0))


def test_drawing_the_five_node_graph_with_the_mouse_gives_its_three_verdicts(window, canvas, settle):
    press(window, "Ctrl+N", "N")
    for place in ((150, 60), (150, 200), (600, 130), (450, 130), (300, 130)):
        click(canvas, place)
    press(window, "E")
    for edge in FIVE:
        drag(canvas, *edge.split("-"))
    assert edges(canvas.graph) == FIVE
    press(window, "V", "Home", "Right")
    for other, cause, first_differ in (("5", None, 1), ("4", "depth", 2), ("2", "symmetric", None)):
        click(canvas, "1")
        click(canvas, other, SHIFT)
        settle()
        found = window.panel("why").verdict.explanation
        assert (found.cause, found.first_differ) == (cause, first_differ)
        assert window.panel("why").headline.text().startswith(f"1 and {other} ")


def test_nodes_are_painted_in_the_colours_of_the_current_layer(window, canvas, settle):
    press(window, "Esc")
    settle()
    assert colour_at(canvas, "1") == colour_at(canvas, "4") != colour_at(canvas, "5")
    kept = colour_at(canvas, "1")
    press(window, "Right")
    settle()
    assert kept == colour_at(canvas, "1") == colour_at(canvas, "2") != colour_at(canvas, "4")


def test_graph_b_is_painted_in_its_own_classes_from_the_palette_that_it_shares_with_a(window, settle):
    """After one round a node's class is its degree, and the two graphs list their degrees in different orders."""
    graphs = drawn("0-1 1-2 2-3 3-4"), drawn("0-1 0-2 0-3 3-4")
    document = Document(tuple(map(Drawing.of, graphs))).with_settings(model="wl", layers=1)
    window.session.open(document, "Open")
    settle()
    painted = set()
    for canvas, degrees in zip(window.stage.canvases, ([1, 2, 2, 2, 1], [3, 1, 1, 2, 1]), strict=True):
        painted |= {(degree, colour_at(canvas, str(node))) for node, degree in enumerate(degrees)}
    assert len(painted) == len({colour for _, colour in painted}) == 3


def test_the_edge_tool_also_works_by_two_clicks_and_makes_nodes_and_loops(window, canvas):
    press(window, "E")
    click(canvas, "1")
    click(canvas, "3")
    drag(canvas, "3", (700, 220))
    drag(canvas, "2", (20, 240), "2")
    drag(canvas, "2", "1")
    assert edges(canvas.graph) == sorted([*FIVE, "1-3", "3-6", "2-2"])


def test_a_drag_moves_the_selection_and_reruns_no_analysis(window, canvas, settle, qtbot):
    settle()
    graph, before = canvas.graph, canvas.positions
    with qtbot.assertNotEmitted(window.session.analysis_changed):
        drag(canvas, "1", (spot(canvas, "1") + QPoint(40, 0)).toTuple())
    moved = np.flatnonzero((canvas.positions != before).any(axis=1))
    assert canvas.graph is graph
    assert [graph.names[node] for node in moved] == ["1", "4"]


def test_a_rubber_band_selects_and_delete_removes(window, canvas):
    drag(canvas, (2, 2), (spot(canvas, "2") + QPoint(30, 25)).toTuple())
    assert selected(window) == ["1", "2"]
    press(window, "Del")
    assert edges(canvas.graph) == ["3-4", "4-5"]
    click(canvas, between(canvas, "4", "5"))
    press(window, "Del")
    assert (edges(canvas.graph), canvas.graph.node_count) == (["3-4"], 3)


def test_a_sweep_of_the_eraser_is_one_undo_step(window, canvas):
    press(window, "X")
    drag(canvas, between(canvas, "1", "2"), "3")
    assert edges(canvas.graph) == ["1-5", "2-5", "4-5"]
    press(window, "Ctrl+Z")
    assert edges(canvas.graph) == FIVE
    press(window, "Ctrl+Shift+Z")
    assert canvas.graph.node_count == 4


def test_paint_becomes_input_even_after_constant_was_chosen(window, canvas, settle):
    window.session.change_settings(features=())
    press(window, "P", "2")
    click(canvas, "1")
    press(window, "V", "Home")
    click(canvas, "1")
    click(canvas, "2", SHIFT)
    settle()
    assert canvas.graph.node_data["colour"].text(0) == "green"
    assert window.panel("why").verdict.explanation.first_differ == 0


def test_renaming_keeps_any_text_and_refuses_a_taken_name(window, canvas, settle):
    click(canvas, "1")
    type_into_dialog("<b>&=1")
    QTest.mouseDClick(canvas, LEFT, PLAIN, spot(canvas, "1"))
    settle()
    headline = window.panel("why").headline
    assert headline.text().startswith("<b>&=1 and")
    assert headline.textFormat() == Qt.TextFormat.PlainText
    type_into_dialog("2")
    press(window, "F2")
    assert "already named" in window.banner.text.text()
    assert canvas.graph.names[0] == "<b>&=1"


def test_copy_and_paste_into_the_second_graph_gives_an_isomorphic_pair(window, canvas, settle):
    press(window, "Ctrl+A", "Ctrl+C", "Ctrl+B", "Ctrl+V", "Esc")
    settle()
    assert edges(window.stage.canvases[1].graph) == FIVE
    assert window.panel("why").verdict.explanation.cause == "symmetric"


def test_an_edge_list_pastes_as_text_and_bad_text_changes_nothing(window, canvas, settle):
    press(window, "Ctrl+N")
    QGuiApplication.clipboard().setText("source;target\nann;bo\nbo;ann\nbo;cy\n")
    press(window, "Ctrl+V")
    settle()
    assert edges(canvas.graph) == ["ann-bo", "bo-cy"]
    assert "Merged 1" in window.banner.text.text()
    document = window.session.document
    QGuiApplication.clipboard().setText('a,b\n"never closed')
    press(window, "Ctrl+V")
    settle()
    assert window.banner.notice.is_error
    assert window.session.document is document


def test_types_relations_and_direction_are_drawn(window, canvas):
    press(window, "Ctrl+N", "Ctrl+D", "N")
    QTest.keyClicks(window.tool_strip.node_type, "paper")
    click(canvas, (100, 100))
    click(canvas, (300, 100))
    press(window, "E")
    for relation in ("cites", "extends"):
        window.tool_strip.relation.clearEditText()
        QTest.keyClicks(window.tool_strip.relation, relation)
        drag(canvas, "2", "1")
    assert edges(canvas.graph) == ["2-1", "2-1"]
    assert canvas.graph.relations.texts() == ["cites", "extends"]
    assert canvas.graph.node_types.texts() == ["paper", "paper"]


def test_a_triangle_is_drawn_from_the_keyboard_alone(window, canvas):
    press(window, "Ctrl+N", "A", "A", "A")
    window.session.set_hover(())
    press(window, "Down", "Return", "J")
    assert edges(canvas.graph) == ["1-2", "1-3", "2-3"]
    before = canvas.positions
    press(window, "Shift+Down")
    assert (canvas.positions - before)[:, 1].astype(bool).tolist() == [True, False, True]


def test_pan_zoom_and_fit(window, canvas):
    start, gap = spot(canvas, "1"), (spot(canvas, "3") - spot(canvas, "1")).x()
    drag(canvas, (20, 20), (50, 40), button=RIGHT)
    assert spot(canvas, "1") == start + QPoint(30, 20)
    about = canvas.point_of(0)
    turn = QWheelEvent(
        about, QPointF(), QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, turn)
    assert spot(canvas, "1") == about.toPoint()
    assert (spot(canvas, "3") - spot(canvas, "1")).x() > 1.3 * gap
    press(window, "F")
    assert spot(canvas, "1") == start


def test_undo_in_the_middle_of_a_drag_ends_the_drag(window, canvas):
    QTest.mouseDClick(canvas, LEFT, PLAIN, QPoint(30, 200))
    QTest.mouseRelease(canvas, LEFT, PLAIN, QPoint(30, 200))
    QTest.mousePress(canvas, LEFT, PLAIN, spot(canvas, "6"))
    QTest.mouseMove(canvas, QPoint(90, 200))
    press(window, "Ctrl+Z")
    QTest.mouseRelease(canvas, LEFT, PLAIN, QPoint(90, 200))
    assert canvas.graph.node_count == 5
    assert window.session.history.redo_label == "Add node"


def test_in_a_large_graph_a_node_is_found_by_name_and_focused_on(window, canvas, settle):
    document = Document((Drawing.of(grid(80, 80)),)).with_settings(model="wl", layers=2)
    window.session.open(document, "Open")
    settle()
    picture = canvas.grab().toImage()
    assert picture.pixel(spot(canvas, "3240")) == int(canvas.look.styles.fills(canvas.look.classes[3240]))
    type_into_dialog("3240")
    press(window, "Ctrl+F")
    assert selected(window) == ["3240"]
    assert canvas.radius >= 8
    press(window, "H")
    settle()
    assert len(canvas.shown_nodes()) == 13
    press(window, "Esc")
    assert len(canvas.shown_nodes()) == 6400
