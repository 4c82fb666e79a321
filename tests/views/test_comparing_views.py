"""Histogram and Aggregators."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest

from explorer.graph import Column, generators
from explorer.graph.parts import side_by_side, union
from explorer.scene.items import Marks
from explorer.views import find_view
from tests.reading_scenes import FIVE, context_for, graph_of, items_of, line_with, lines, scene_of, words

KERNEL_PAIR = side_by_side(graph_of("1-2 1-3 1-4 2-4 3-4 3-5 3-6"), graph_of("1-2 1-3 2-3 2-4 3-4 3-5 4-6"))


def verdicts(scene):
    return [word for line in lines(scene) for word in line if word in ("separates", "collides")]


def painted_star(colours):
    edges = " ".join(f"v-{leaf}" for leaf in range(len(colours)))
    return graph_of(edges, node_data={"x": Column.of_text("y" + colours)}, default_features=("x",))


def test_the_bars_are_the_counts_of_networkx_hashes():
    graph = nx.Graph(zip(KERNEL_PAIR.sources.tolist(), KERNEL_PAIR.targets.tolist(), strict=True))
    nx.set_node_attributes(graph, "x", "label")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="label", iterations=2)
    first, second = (Counter(hashes[node][1] for node in nodes) for nodes in (range(6), range(6, 12)))
    hints = [spot.hint for spot in scene_of("histogram", KERNEL_PAIR, layers=2).hotspots]
    shown = sorted(hint.split(": ")[1] for hint in hints if "in layer 2" in hint)
    assert shown == sorted(f"{first[colour]} against {second[colour]}" for colour in first | second)


def test_the_kernel_of_the_worked_example():
    text = words(scene_of("histogram", KERNEL_PAIR, model="wl", layers=2))
    assert "K(A, B) = 36 + 10 + 4 = 50; normalised, 50 / √(56 × 52) = 0.927" in text
    assert "first tells A and B apart in round 2" in text


def test_only_sum_readout_tells_a_triangle_from_a_square():
    scene = scene_of("histogram", side_by_side(generators.cycle(3), generators.cycle(4)))
    assert verdicts(scene) == ["separates", "collides", "collides"]


def test_a_max_readout_only_may_separate():
    scene = scene_of("histogram", side_by_side(generators.path(3), generators.cycle(4)))
    assert line_with(scene, "Max readout").count("separates") == 2 and "may separate" in words(scene)


@pytest.mark.parametrize(
    ("model", "finding"),
    [("gin", "does not prove them isomorphic"), ("3wl", "they are not isomorphic"), ("pgnn", "not comparable")],
)
def test_a_hexagon_against_two_triangles(model, finding):
    pair = side_by_side(generators.cycle(6), graph_of("1-2 2-3 3-1 4-5 5-6 6-4"))
    assert finding in words(scene_of("histogram", pair, model=model))


def test_in_a_collection_the_selection_picks_the_graphs():
    graphs = union([generators.cycle(3), generators.path(4), generators.cycle(5)])
    assert "K(2, 0) = 15;" in words(scene_of("histogram", graphs, graphs.names[-1:], layers=0))


def test_hidden_classes_and_rounds_are_announced():
    text = words(scene_of("histogram", generators.path(60), model="wl", layers=25, size=(1280, 400)))
    assert "14 of 26 classes" in text and "Rounds 20 to 25 of 25" in text


@pytest.mark.parametrize(
    ("other", "expected"),
    [("yybb", ["separates", "separates", "collides", "collides"]), ("yyb", ["separates"] * 3 + ["collides"])],
)
def test_each_aggregator_loses_what_the_theory_says(other, expected):
    pair = side_by_side(painted_star("yb"), painted_star(other))
    assert verdicts(scene_of("aggregators", pair, ["A:v", "B:v"], layers=1)) == expected


def test_each_aggregator_shows_what_it_keeps():
    kept = " ".join(line_with(scene_of("aggregators", painted_star("yyb"), "v", layers=1), "v:"))
    assert kept == "v: c0 c1 c1 v: 1× c0 2× c1 v: 1/3× c0 2/3× c1 v: c0 c1"


def test_the_class_counts_do_not_depend_on_the_chosen_model():
    scene = scene_of("aggregators", FIVE, model="mean", node="inside", layers=2)
    assert line_with(scene, "4 classes") == ["4 classes", "4 classes", "1 class", "1 class"]


def test_each_of_two_graphs_is_painted_in_its_own_classes():
    context = context_for(side_by_side(generators.path(4), generators.cycle(3)), layers=1)
    scene = find_view("graph").scene(replace(context, legend=False))
    first, second = (marks.fill.tolist() for marks in items_of(scene, Marks))
    end, middle = first[:2]
    assert end != middle
    assert (first, second) == ([end, middle, middle, end], [middle] * 3)
