"""A view uses its room: it is not mostly blank, does not scroll where it could fit, and cuts no name needlessly."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from explorer.analysis.run import Run
from explorer.errors import LimitError
from explorer.graph import Column, Graph, generators
from explorer.models import Settings
from explorer.prose import short_number
from explorer.scene.chart import Chart
from explorer.scene.items import Boxes, Marks
from explorer.scene.page import Page
from explorer.scene.palette import LIGHT
from explorer.scene.panes import Pane, panes
from explorer.training import Plan, train
from explorer.training.predictions import node_outputs
from explorer.views import find_view
from explorer.views.parts.controls import abridged_note
from tests.reading_scenes import (
    FIVE,
    action_of,
    blank_share,
    context_for,
    items_of,
    layout_faults,
    scene_of,
    text_boxes,
    words,
)
from tests.views.test_layout import context_of

#: The view's room in windows of 1280 × 720 and 1920 × 1080.
COLUMN, TALL_COLUMN = (470, 500), (710, 890)
UNDER_THE_FORM = (470, 264)
BELOW = (890, 257)
MOSTLY_BLANK = 0.3
VIEWS = ["step", "hand", "matrix", "deepsets", "aggregators", "trees", "embeddings", "histogram", "trace", "influence"]


@pytest.mark.parametrize("graph", ["five", "knowledge"])
@pytest.mark.parametrize("view", VIEWS)
def test_no_view_is_mostly_blank_or_scrolls(view, graph):
    context = context_of(view, graph)
    for size in (COLUMN, TALL_COLUMN):
        for layer, selection in ((3, ()), (3, (0, 3)), (1, (2,)), (0, ()), (0, (2,))):
            scene = find_view(view).scene(replace(context, size=size, layer=layer, selection=selection))
            assert blank_share(scene, size) <= MOSTLY_BLANK, (size, layer, selection)
            assert scene.height <= size[1] + 8, (size, layer, selection)


@pytest.mark.parametrize("view", [*VIEWS, "graph"])
def test_below_the_graph_a_view_needs_no_scrolling(view):
    scene = find_view(view).scene(replace(context_of(view, "five"), size=BELOW, selection=(0, 3)))
    assert scene.height <= BELOW[1] + 8 and scene.width <= BELOW[0] + 1


def test_the_measure_finds_a_blank_band_even_inside_a_frame():
    page = Page(200, LIGHT)
    page.box((0, 0, 200, 400), LIGHT.panel)
    page.text(5, 96, "above", 10)
    page.text(5, 304, "below", 10)
    assert blank_share(page.scene(), (200, 400)) == pytest.approx(0.5)


@pytest.mark.parametrize(("height", "compact", "type_size"), [(400, False, 17.55), (46, False, 13), (400, True, 13)])
def test_a_pane_grows_into_spare_room_except_on_paper(height, compact, type_size):
    page = Page(600, LIGHT, height=height, compact=compact)
    panes(page, Pane(lambda pane: pane.paragraph("A short line"), 200))
    assert [size for _, size, _ in text_boxes(page.scene())] == [pytest.approx(type_size)]


def test_a_view_with_nothing_to_show_offers_a_next_step_on_screen_only():
    context = context_for(generators.random_graph(41, 60, 0), size=TALL_COLUMN)
    scene = find_view("hand").scene(context)
    assert action_of(scene, "Open the start page").command == "browse"
    assert scene.height == pytest.approx(TALL_COLUMN[1]) and not layout_faults(scene)
    figure = find_view("hand").scene(replace(context, figure=True))
    assert figure.height < 80 and not any(spot.action for spot in figure.hotspots)


@pytest.mark.parametrize("view", ["step", "matrix", "deepsets", "trees", "embeddings", "influence"])
@pytest.mark.parametrize("selection", [(), (0, 3)])
def test_long_names_are_whole_where_there_is_room(view, selection):
    scene = find_view(view).scene(replace(context_of(view, "knowledge"), size=TALL_COLUMN, selection=selection))
    assert "molecular_" in words(scene)
    assert [text for text, _, _ in text_boxes(scene) if "…" in text and "_" in text] == []


def test_on_paper_the_frames_of_an_exercise_hug_a_flat_graph():
    flat = np.array([[0.0, 0], [0, 1], [1, 0.5], [2, 0.5], [3, 0.5]])
    context = replace(context_for(FIVE, size=(600, 500)), layout=lambda: flat, figure=True)
    assert find_view("hand").scene(context).height < 240


def test_past_a_limit_the_window_gets_a_way_on_and_a_figure_an_error():
    context = context_for(generators.random_graph(400, 600, 0), size=COLUMN, model="4wl")
    scene = find_view("step").scene(context)
    assert "Past a limit" in words(scene) and action_of(scene, "Plain message").settings["model"] == "gin"
    with pytest.raises(LimitError):
        find_view("step").scene(replace(context, figure=True))


def test_large_whole_numbers_have_no_exponent():
    assert [short_number(value, 3) for value in (1547, -40_000.2, 0.12345, 2e9)] == ["1547", "−40000", "0.123", "2e+09"]


def test_a_low_chart_has_two_ticks_for_a_scale():
    page = Page(300, LIGHT)
    Chart(page, (0, 0, 300, 90), [10, 12], [0, 4], "x", "y", whole_x=True, whole_y=True)
    assert len([word for word in words(page.scene()).split() if word in "01234"]) >= 2


@cache
def trained_on_nodes(target):
    graph = generators.random_graph(80, 160, 0)
    labels = np.random.default_rng(0).choice(["Neural_Networks", "Rule_Learning", "Theory"], 80)
    graph = replace(graph, node_data={"topic": Column.of_text(labels.tolist())})
    settings = train(graph, Settings(width=8), Plan("node", target, epochs=3))
    return replace(context_for(graph), run=Run(graph, settings))


@pytest.mark.parametrize("view", ["training", "errors"])
@pytest.mark.parametrize("target", ["topic", "clustering"])
@pytest.mark.parametrize("size", [UNDER_THE_FORM, (710, 740), BELOW])
def test_the_results_of_training_fit_under_the_form(view, target, size):
    scene = find_view(view).scene(replace(trained_on_nodes(target), size=size))
    assert scene.height <= size[1] + 8 and scene.width <= size[0] + 1
    assert blank_share(scene, size) <= MOSTLY_BLANK and not layout_faults(scene, ["Neural_Networks", "Rule_Learning"])


@pytest.mark.parametrize("graph", ["five", "citations"])
def test_under_the_form_embeddings_show_the_projection_or_the_numbers(graph):
    context = replace(context_of("embeddings", graph), size=UNDER_THE_FORM)
    projection = find_view("embeddings").scene(context)
    numbers = find_view("embeddings").scene(replace(context, options=action_of(projection, "In a small").options))
    assert "Projection" in words(projection) and "Vectors" in words(numbers)
    assert max(projection.height, numbers.height) <= UNDER_THE_FORM[1] + 8


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("Of the 9 test edges: 3 are reversed. So it goes.", "Of the 9 test edges: 3 are reversed. More"),
        (
            "3 of the 9 test nodes have a twin in training: the same label.",
            "3 of the 9 test nodes have a twin in training. More",
        ),
    ],
)
def test_an_abridged_note_is_still_a_statement(note, shown):
    page = Page(470, LIGHT)
    abridged_note(page, note)
    assert words(page.scene()) == shown and page.hotspots[-1].hint == note


def test_the_confusion_matrix_is_that_of_scikit_learn():
    context = replace(trained_on_nodes("topic"), size=TALL_COLUMN, options={"nodes": "all"})
    topics = context.graph.node_data["topic"]
    names = list(topics.levels)
    expected = confusion_matrix(topics.values, node_outputs(context.run).argmax(axis=1))
    shown = np.zeros_like(expected)
    for spot in find_view("errors").scene(context).hotspots:
        if "taken for" in spot.hint:
            label, guess = spot.hint.partition(" of ")[2].split(", taken for ")
            shown[names.index(label), names.index(guess)] = len(spot.nodes)
    assert shown.tolist() == expected.tolist()


def test_step_shows_how_the_classes_split_but_not_the_layers_to_come():
    scene = scene_of("step", FIVE, layer=1, size=TALL_COLUMN, model="wl")
    boxes = [spot.nodes for spot in scene.hotspots if spot.nodes and spot.action is None]
    assert sorted(boxes) == [(0, 1, 2, 3, 4), (0, 1, 3), (2,), (4,)]
    assert action_of(scene, "Go to layer 2").layer == 2


def test_a_large_graph_has_its_nodes_counted_by_the_size_of_their_class():
    star_and_path = Graph.from_edges([*(("hub", str(leaf)) for leaf in range(400)), "ab", "bc", "cd"])
    hints = [
        spot.hint for spot in scene_of("aggregators", star_and_path, size=COLUMN).hotspots if "largest" in spot.hint
    ]
    assert [hint.partition(" (")[0] for hint in hints[:4]] == ["1 node", "4 nodes", "0 nodes", "400 nodes"]


def test_the_layers_of_a_small_histogram_share_their_scale():
    scene = scene_of("histogram", FIVE, size=COLUMN, layers=1)
    heights = sorted(item.rects[0, 3] for item in items_of(scene, Boxes) if item.fill and item.stroke == LIGHT.edge)
    assert np.array(heights) / heights[0] == pytest.approx([1, 1, 3, 5])


def test_a_selected_node_can_be_found_in_a_crowd():
    context = replace(context_of("graph", "citations"), size=COLUMN, selection=(7,))
    rings = [item for item in items_of(find_view("graph").scene(context), Marks) if item.stroke == LIGHT.accent]
    assert max(ring.radius for ring in rings) >= 9
