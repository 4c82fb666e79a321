"""Each cue of a drawing has one meaning."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.models import Cause
from explorer.scene import colouring
from explorer.scene.colouring import quiet_colour
from explorer.scene.drawing import Look, node_items
from explorer.scene.emphasis import emphasised
from explorer.scene.items import Marks, Texts
from explorer.scene.lettering import text_width
from explorer.scene.palette import DISTINCT_COLOURS, LIGHT, PALETTE, ClassStyles, hex_code
from explorer.scene.size import Size
from tests.sample_graphs import drawn, run_of, same_partition

QUIET = quiet_colour(LIGHT)


def test_a_painted_node_keeps_its_paint_as_a_ring_and_no_other_input_takes_that_hue():
    paints = Column.of_text(["orange", "orange", "orange", None, "green"])
    run = run_of(replace(drawn("0-1 1-2 2-3 3-4"), node_data={"colour": paints}, default_features=("colour",)))
    styles = ClassStyles.of(run.structure)
    colours = colouring.by_class(run.ideal(2), styles, LIGHT, colouring.input_classes(run.structure))
    assert colours.rings.tolist() == [PALETTE[name] for name in ("orange", "orange", "orange", "sky", "green")]
    assert len(set(colours.fills.tolist())) == 5
    assert colours.fills.tolist()[3:] == [PALETTE["sky"], PALETTE["green"]]


def test_past_a_dozen_classes_only_what_collides_or_is_chosen_has_a_colour():
    classes = np.array([*range(20), 3, 15])
    fills = colouring.by_class(classes, ClassStyles(), LIGHT, chosen=[7]).fills
    assert np.flatnonzero(fills != QUIET).tolist() == [3, 7, 15, 20, 21]
    assert (fills[[3, 7, 15]] == ClassStyles().fills(np.array([3, 7, 15]))).all()
    assert QUIET not in colouring.by_class(np.arange(12), ClassStyles(), LIGHT).fills


def test_a_crowd_of_colliding_classes_shares_one_colour():
    colours = colouring.by_class(np.array([*range(100), *range(60)]), ClassStyles(), LIGHT)
    assert set(colours.fills.tolist()) == {LIGHT.bad, QUIET}
    assert [swatch.label for swatch in colours.legend] == ["collides: 120 nodes", "collides with nothing: 40 nodes"]


def test_classes_differ_in_colour_and_never_in_shape():
    classes = np.arange(DISTINCT_COLOURS)
    assert len(set(ClassStyles().fills(classes).tolist())) == DISTINCT_COLOURS
    graph = Graph.from_edges([], nodes=classes)
    items = node_items(graph, np.column_stack([40.0 * classes, classes]), 10, Look(LIGHT, classes))
    assert not any(np.any(item.shapes) for item in items if isinstance(item, Marks))


def test_an_attribute_gives_each_category_a_colour_and_leaves_the_missing_quiet():
    split = Column.of_text(["train", "test", None, "train"])
    graph = Graph.from_edges([], nodes=range(4), node_data={"Split": split})
    colours = colouring.by_attribute(graph, "split", LIGHT)
    assert same_partition(colours.fills, [0, 1, 2, 0]) and colours.fills[2] == QUIET
    assert [swatch.label for swatch in colours.legend] == ["test (1)", "train (2)", "no value (1)"]
    with pytest.raises(ExplorerError, match="cause and Split"):
        colouring.by_attribute(graph, "age", LIGHT)


def test_many_numbers_run_along_a_scale():
    graph = Graph.from_edges([], nodes=range(21), node_data={"age": Column.of_numbers([*range(20), np.nan])})
    fills = colouring.by_attribute(graph, "age", LIGHT).fills
    assert fills[[0, 19, 20]].tolist() == [PALETTE["yellow"], PALETTE["indigo"], QUIET]


def test_an_attribute_without_any_value_is_all_quiet():
    graph = Graph.from_edges([], nodes=range(2), node_data={"note": Column.blank(2)})
    assert colouring.by_attribute(graph, "note", LIGHT).fills.tolist() == [QUIET, QUIET]


def test_causes_and_class_sizes_colour_a_path():
    run = run_of(drawn("0-1 1-2 2-3 3-4"), "wl", layers=1)
    symmetric, depth = map(colouring.cause_colour, (Cause.SYMMETRIC, Cause.DEPTH))
    fills = colouring.by_cause(colouring.cause_numbers(run, 1), LIGHT).fills
    assert fills.tolist() == [symmetric, depth, depth, depth, symmetric]
    sizes = colouring.by_class_size(np.array([0, 1, 1, 2, 2, 2]), LIGHT)
    assert [swatch.label for swatch in sizes.legend] == [
        "class of 2 nodes (2)",
        "3 to 4 (3)",
        "collides with nothing (1)",
    ]


def test_in_a_hairball_a_node_or_a_relation_quiets_the_rest():
    graph = Graph.from_edges(nx.complete_graph(20).edges)
    graph = replace(graph, relations=Column.of_text("odd" if node % 2 else "even" for node in graph.targets))
    look = Look(LIGHT, np.zeros(20, dtype=int))

    def lit_edges(selected, relation):
        edges = emphasised(look, graph, np.array(selected, dtype=int), relation).overlay.lit_edges
        return set(zip(graph.sources[edges].tolist(), graph.targets[edges].tolist(), strict=True))

    assert lit_edges([0], None) == {(0, node) for node in range(1, 20)}
    assert lit_edges([0], "odd") == {(0, node) for node in range(1, 20, 2)}
    assert len(lit_edges([], "odd")) == 100


@pytest.mark.parametrize("seed", range(6))
def test_names_and_badges_neither_overlap_nor_leave_the_drawing(seed):
    random = np.random.default_rng(seed)
    graph = Graph.from_edges([], nodes=[f"{'name' * random.integers(1, 4)} {node}" for node in range(60)])
    items = node_items(graph, random.uniform(8, 392, (60, 2)), 8, Look(LIGHT, np.arange(60)), bounds=(0, 0, 400, 400))
    texts = [item for item in items if isinstance(item, Texts)]
    centres = np.vstack([item.points for item in texts])
    halves = np.array([[text_width(text, item.size), item.size] for item in texts for text in item.strings]) / 2
    overlaps = (np.abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2)
    assert len(centres) > 40 and overlaps.sum() == len(centres)
    assert (centres - halves >= 0).all() and (centres + halves <= 400).all()


def test_a_figure_takes_a_colouring_and_class_labels():
    club = nx.karate_club_graph()
    svg = explorer.figure(club, model="wl", colour_by="club").svg
    assert "Officer (17)" in svg and svg.count(f'fill="{hex_code(PALETTE["orange"])}"') == 17 + 1
    assert ">c0<" not in explorer.figure(nx.path_graph(3), model="wl").svg
    assert ">c0<" in explorer.figure(nx.path_graph(3), model="wl", class_labels=True).svg


def test_a_slide_is_16_to_9():
    size = Size.parse("Slide")
    assert size.width * 9 == size.height * 16 and size.large_type
