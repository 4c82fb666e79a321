"""What a newcomer does before reading anything: each hint must be true, and no click may edit by surprise."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from explorer.graph import Column
from explorer.graph.generators import cycle, path
from explorer.graph.parts import union
from explorer.scene.drawing import graph_frames, node_items
from explorer.scene.items import Texts
from explorer.scene.palette import relation_style
from explorer.ui import file_dialogs
from explorer.workspace.document import Document, Drawing
from tests.ui.gestures import LEFT, PLAIN, SHIFT, click, pick, press, spot


@pytest.fixture
def canvas(window):
    return window.stage.canvases[0]


def open_graphs(window, *graphs, **settings):
    window.session.open(Document(tuple(map(Drawing.of, graphs))).with_settings(**settings), "Open")


@pytest.mark.parametrize("key", "VNEPX")
def test_shift_click_selects_under_every_tool(window, canvas, key):
    window.session.select(())
    document = window.session.document
    press(window, key)
    click(canvas, "2", SHIFT)
    click(canvas, "3", SHIFT)
    assert window.session.selection == (1, 2) and window.session.document is document
    assert "Shift-click selects" in window.stage.toolbox.hint


def test_with_the_edge_tool_a_click_and_a_shift_click_compare_also_across_graphs(window, canvas):
    open_graphs(window, path(4), path(3))
    document = window.session.document
    press(window, "E")
    for other, selection in ((canvas, (0, 2)), (window.stage.canvases[1], (0, 6))):
        click(canvas, "0")
        assert "draws an edge from 0" in window.stage.toolbox.hint
        click(other, "2", SHIFT)
        assert window.session.selection == selection and window.session.document is document
        assert "draws an edge" not in window.stage.toolbox.hint


def test_double_clicks_with_the_edge_tool_add_nodes_and_no_edges(window, canvas):
    press(window, "Ctrl+N")
    assert window.stage.toolbox.tool == "edge"
    for place in ((200, 100), (400, 100), (300, 300)):
        click(canvas, place)
        QTest.mouseDClick(canvas, LEFT, PLAIN, spot(canvas, place))
        QTest.mouseRelease(canvas, LEFT, PLAIN, spot(canvas, place))
    assert (canvas.graph.node_count, canvas.graph.edge_count) == (3, 0)


def test_opening_a_graph_puts_the_tool_away(window):
    press(window, "P")
    open_graphs(window, cycle(4))
    assert window.stage.toolbox.tool == "select"


def test_edge_categories_that_the_model_is_given_show_on_both_canvases_and_in_the_input_menu(window, settle):
    kinds = ["x", "y", "y"], ["y", "x", "x"]
    graphs = [replace(path(4), edge_data={"kind": Column.of_text(texts)}) for texts in kinds]
    open_graphs(window, *graphs, model="wl", edge_feature="kind")
    settle()
    for canvas, texts in zip(window.stage.canvases, kinds, strict=True):
        assert canvas.look.edge_kinds.texts() == [f"edge kind {text}" for text in texts]
        assert canvas.key.labels[-2:] == ["edge kind x", "edge kind y"]
    canvas = window.stage.canvases[0]
    middle = (spot(canvas, "0") + spot(canvas, "1")) / 2
    image = canvas.grab().toImage()
    assert relation_style(0)[0] in [image.pixel(middle + QPoint(0, down)) for down in range(-2, 3)]
    assert window.model_bar.input.currentText() == "Input: constant + edge kind"
    pick(window.model_bar.input, "without edge attributes")
    settle()
    assert canvas.look.edge_kinds is None


def test_show_all_frames_and_numbers_the_graphs_in_order_and_leads_back(window, canvas, settle):
    collection = union([cycle(3), union([path(2), cycle(7)]), path(4), cycle(9), path(3)])
    window.session.change_settings(model="wl")
    window.session.show_graphs([3, 1], collection)
    settle()
    strip = window.collection_strip
    QTest.mouseClick(strip.everything, LEFT)
    settle()
    points = canvas.camera.to_screen(canvas.positions)
    frames, numbers = graph_frames(canvas.graph, points, 2, window.session.theme, (0, 0, 2000, 2000))
    assert list(numbers.strings) == list("01234")
    for number, (x, y, width, height) in enumerate(frames.rects):
        inside = ((points > (x, y)) & (points < (x + width, y + height))).all(axis=1)
        assert np.array_equal(inside, collection.parts == number)
    assert strip.everything.text() == "Back to 3 and 1"
    QTest.mouseClick(strip.everything, LEFT)
    settle()
    assert window.session.document.extras["picked"] == [3, 1]


def test_the_canvas_says_why_a_mean_leaves_one_class(window, settle):
    open_graphs(window, path(4), model="mean")
    settle()
    assert "the mean of equal values" in window.stage.director.caption
    window.session.change_settings(model="gin")
    settle()
    assert "One class" not in window.stage.director.caption


def test_the_colour_menu_names_the_view_that_paints_the_nodes(window, settle):
    window.session.change_settings(model="pgnn")
    window.session.show_tab("anchors")
    settle()
    assert window.stage_frame.colour_menu.currentText() == "Colour: as in Anchors"
    window.session.show_tab("trees")
    settle()
    assert window.stage_frame.colour_menu.currentText() == "Colour: ideal classes"


def test_autosave_shows_no_progress(window):
    press(window, "A")
    window.documents.autosave.save()
    [saving] = [job for job in window.session.jobs.active if job.activity == "Autosaving"]
    assert saving not in window.status._shown_jobs()


def test_the_file_dialog_draws_its_arrows_in_the_colour_of_text(window):
    dialog = file_dialogs._dialog(window, "Open", (), file_dialogs.QFileDialog.FileMode.AnyFile)
    assert dialog.findChild(QToolButton, "backButton").arrowType().name == "LeftArrow"


def test_a_selected_node_is_named_in_a_crowd(window, canvas, settle):
    open_graphs(window, cycle(150), model="wl")
    window.session.show_tab("histogram")
    window.session.select([70])
    settle()
    items = node_items(canvas.graph, canvas.camera.to_screen(canvas.positions), canvas.radius, canvas.look)
    assert [text for item in items if isinstance(item, Texts) for text in item.strings] == ["70"]
