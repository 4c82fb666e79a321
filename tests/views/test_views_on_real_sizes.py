"""The views of particular models fill their room, and say something where a graph is too large to list."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from explorer.analysis.hierarchy import Hierarchy
from explorer.graph import Graph, generators
from explorer.scene.items import Lines
from explorer.views import all_views
from tests import own_models
from tests.reading_scenes import FIVE, action_of, blank_share, items_of, line_with, lines, scene_of, words
from tests.sample_graphs import run_of
from tests.views.test_layout import GRAPHS, STEPS, context_of

VIEWS = [
    *("ladder", "spectrum", "ties", "relations", "attention", "ego", "walks", "distances", "by-distance"),
    *("copies", "patterns", "pairs", "random", "symmetry", "transformer", "anchors"),
]
COLUMN = (470, 490)
TALL = (710, 880)
UNDER_THE_FORM = (470, 300)


def as_graph(network):
    return Graph.from_edges(network.edges, nodes=range(len(network)))


@pytest.mark.parametrize("graph", ["five", "pair", "knowledge"])
@pytest.mark.parametrize("view", VIEWS)
def test_it_fills_the_column_without_scrolling(view, graph):
    context = replace(context_of(view, graph), options=STEPS.get(view, [{}])[0])
    last = context.graph.node_count - 1
    for size in (COLUMN, TALL):
        for selection in ((last,), (last, last - 3)):
            scene = all_views()[view].scene(replace(context, size=size, selection=selection))
            assert scene.height <= size[1] + 8, (size, selection)
            assert blank_share(scene, size) <= 0.35, (size, selection)


@pytest.mark.parametrize("options", STEPS["links"], ids=lambda options: options["step"])
@pytest.mark.parametrize("graph", ["five", "knowledge"])
def test_each_step_of_link_prediction_fits_under_the_training_form(graph, options):
    context = replace(context_of("links", graph), size=UNDER_THE_FORM, options=options)
    assert all_views()["links"].scene(context).height <= UNDER_THE_FORM[1] + 8


def test_the_split_says_what_each_edge_does_in_each_stage():
    scene = scene_of("links", GRAPHS["citations"], size=COLUMN)
    assert line_with(scene, "supervision")[2:] == ["predicted", "messages", "messages"]
    assert line_with(scene, "hidden")[2:] == ["hidden", "predicted", "messages"]


def test_counts_too_long_for_a_row_get_a_column():
    scene = scene_of("walks", as_graph(nx.complete_graph(60)), "0", size=COLUMN)
    assert scene.width == COLUMN[0]
    assert line_with(scene, "w₅")[1] == f"{(59**5 - 59) // 60:,}"


def test_in_a_dense_graph_only_the_traced_walk_is_lit():
    overlay = scene_of("walks", as_graph(nx.complete_graph(30)), "0", options={"steps": 3}).overlay
    assert len(overlay.lit) == len(overlay.lit_edges) == 3


def test_a_large_ego_network_has_its_tree_in_numbers():
    network = nx.barabasi_albert_graph(150, 3, seed=1)
    scene = scene_of("ego", as_graph(network), "0", model="idgnn", size=COLUMN)
    walks = np.linalg.matrix_power(nx.to_numpy_array(network, dtype=int), 3)[0]
    third_ring = len(nx.descendants_at_distance(network, 0, 3))
    assert ["3", str(third_ring), f"{walks.sum():,}", f"{walks[0]:,}"] in lines(scene)


def test_many_eigenvalues_are_counted_in_bars():
    scene = scene_of("spectrum", GRAPHS["citations"], size=COLUMN)
    assert sum(int(spot.hint.split()[0]) for spot in scene.hotspots if " from " in spot.hint) == 320


def test_many_classes_at_a_distance_are_counted_and_not_listed():
    network = nx.barabasi_albert_graph(150, 2, seed=1)
    scene = scene_of("by-distance", as_graph(network), "0", model="spd", size=TALL)
    assert f"{len(nx.descendants_at_distance(network, 0, 2))} in " in words(scene)


def test_nodes_that_already_differ_lead_back_to_the_round_that_parts_them():
    assert action_of(scene_of("by-distance", FIVE, "14", model="spd", layers=3), "The first round").layer == 1


def test_a_copy_lists_only_the_colours_that_several_nodes_have():
    network = nx.path_graph(30)
    network.add_edges_from([(29, 30), (29, 31)])
    scene = scene_of("copies", as_graph(network), "0", model="subgraph", layers=30, size=COLUMN)
    assert line_with(scene, "a colour each")[1] == "30 nodes" and "30 and 31" in words(scene)


def test_a_large_matrix_of_pairs_shows_the_selected_and_the_colliding_nodes():
    network = nx.barabasi_albert_graph(70, 3, seed=1)
    network.add_edges_from([(5, 70), (5, 71)])
    scene = scene_of("pairs", as_graph(network), ["40", "41"], model="3wl", size=COLUMN)
    shown = {node for spot in scene.hotspots for node in spot.nodes}
    assert {40, 41, 70, 71} <= shown and f"{len(shown)} of 72 nodes" in words(scene)


def test_no_pattern_that_can_be_drawn_without_a_crossing_has_one():
    sketches = items_of(scene_of("patterns", FIVE, model="gsn", size=COLUMN), Lines)
    square = next(sketch for sketch in sketches if len(sketch.points) == 4)
    assert np.ptp(np.linalg.norm(square.points[:, :2] - square.points[:, 2:], axis=1)) < 1e-6


def test_each_of_two_nodes_shows_its_own_largest_relations():
    graph = GRAPHS["knowledge"]
    scene = scene_of("relations", graph, graph.names[-2:], model="rgcn", width=8, size=COLUMN)
    for node in (28, 29):
        assert f"1/{np.bincount(graph.relations.values[graph.targets == node]).max()} × Σh" in words(scene)


def test_equal_shares_of_attention_make_one_row():
    scene = scene_of("attention", as_graph(nx.star_graph(40)), "0", model="hgt", width=8, size=COLUMN)
    assert line_with(scene, "40 nodes")[1] == "0.0250 each"


def test_the_transformers_attention_by_distance_adds_up():
    scene = scene_of("transformer", as_graph(nx.path_graph(9)), "4", model="gps", layers=1, size=COLUMN)
    rows = [line_with(scene, title) for title in ("itself", "its neighbours", "two steps away", "farther")]
    assert [row[1] for row in rows] == ["1", "2", "2", "4"]
    assert sum(float(row[2].rstrip("%")) for row in rows) == pytest.approx(100, abs=0.3)


def test_a_link_without_ties_leads_to_one_that_has_some():
    network = nx.barabasi_albert_graph(120, 3, seed=1)
    network.add_edges_from([(5, 120), (5, 121)])
    scene = scene_of("ties", as_graph(network), "01", size=COLUMN)
    assert [spot.action.select for spot in scene.hotspots if spot.action] == [(0, 120)]


@pytest.mark.parametrize(("view", "model", "buttons"), [("random", "random", 2), ("spectrum", "gps", 1)])
def test_past_a_limit_a_view_says_so_and_offers_only_what_helps(view, model, buttons):
    scene = scene_of(view, generators.path(5001), model=model, size=COLUMN)
    assert "Past a limit" in words(scene) and "5,001" in words(scene)
    assert sum(spot.action is not None for spot in scene.hotspots) == buttons


def test_the_outputs_in_the_table_of_anchors_are_the_models_own():
    settings = {"model": "pgnn", "anchors": "2; 3", "layers": 2}
    scene = scene_of("anchors", FIVE, "1", size=COLUMN, **settings)
    shown = [float(line_with(scene, name)[-1].replace("−", "-")) for name in ("1: {2}", "2: {3}")]
    assert shown == pytest.approx(run_of(FIVE, **settings).embedding(2)[0], abs=1e-3)


def test_ones_own_model_stands_in_the_ladder_where_it_is_measured():
    def tops(name):
        scene = scene_of("ladder", FIVE, model=f"{own_models.FILE}:{name}", size=COLUMN)
        assert "measured on 13 pairs" in words(scene) and "Below 1-WL" not in words(scene)
        return {
            spot.action.tab or spot.action.settings.get("model"): spot.rect[1] for spot in scene.hotspots if spot.action
        }

    counting = tops("Triangles")
    assert counting["wl"] > counting["checkup"] > counting["3wl"]
    summing = tops("Sum")
    assert summing["checkup"] == summing["wl"]


def test_below_the_graph_the_ladder_lists_its_tiers_without_scrolling():
    scene = scene_of("ladder", FIVE, "14", width=8, size=(890, 257))
    assert scene.height <= 257 + 8 and line_with(scene, "Equal to 1-WL")[1:3] == ["✓", "1-WL"]


def test_measured_bounds_never_order_two_other_models():
    hierarchy = Hierarchy(run_of(FIVE, f"{own_models.FILE}:Sum"), "graph")
    hierarchy.place(f"{own_models.FILE}:Sum", ["wl", "gsn"], ["3wl"])
    assert (("gsn",), ("4wl",)) in hierarchy.covers()
