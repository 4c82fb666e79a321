from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from explorer.graph import Column, generators
from explorer.scene.items import Lines
from explorer.scene.palette import relation_style
from tests.reading_scenes import FIVE, action_of, graph_of, items_of, line_with, lines, scene_of, words


@pytest.mark.parametrize(("node", "size"), list(zip("12345", (8, 8, 4, 7, 10), strict=True)))
def test_a_small_tree_is_drawn_in_full(node, size):
    scene = scene_of("trees", FIVE, [node], layers=2)
    graph = nx.Graph(zip(FIVE.sources + 1, FIVE.targets + 1, strict=True))
    assert f"tree of {size} nodes" in words(scene)
    assert sorted(line_with(scene, "input")[1:]) == sorted(str(w) for u in graph[int(node)] for w in graph[u])


def test_the_first_differing_subtree_is_named_and_ringed_on_the_canvas():
    scene = scene_of("trees", FIVE, "14", layers=2)
    assert "first differ at depth 2: node 2 has 2 neighbours, and node 3 has 1." in words(scene)
    [mark] = scene.overlay.highlights
    assert [FIVE.names[node] for node in mark.nodes] == ["2", "3"]
    assert mark.edges.tolist() == [0, 3]


def test_equal_trees_offer_the_depth_at_which_they_differ():
    scene = scene_of("trees", FIVE, "14", layers=1)
    assert "the same tree to depth 1" in words(scene)
    assert action_of(scene, "Show where").settings == {"layers": 2}
    assert "the same tree at every depth" in words(scene_of("trees", FIVE, "12"))


def test_a_model_that_disagrees_with_the_trees_is_named():
    assert "still gives both one class" in words(scene_of("trees", FIVE, "15", model="mean"))
    assert "sees more than this tree" in words(scene_of("trees", FIVE, "14", model="gcn", layers=1))


def test_the_receptive_field_follows_the_arrows():
    graph = replace(generators.random_graph(40, 60, 1), directed=True)
    oracle = nx.DiGraph(zip(graph.targets.tolist(), graph.sources.tolist(), strict=True))
    root = int(np.bincount(graph.targets).argmax())
    lit = scene_of("trees", graph, [graph.names[root]], layers=2).overlay.lit
    assert set(lit.tolist()) == set(nx.ego_graph(oracle, root, 2))


def test_twenty_rounds_of_k4_fold_into_a_chain():
    graph = generators.complete(4)
    scene = scene_of("trees", graph, graph.names[:1], model="wl", layers=20)
    assert "tree of 5,230,176,601 nodes" in words(scene)
    assert lines(scene).count(["×3"]) == 20


def test_any_depth_stays_small_and_says_what_is_closed():
    scene = scene_of("trees", FIVE, "5", model="wl", layers=400)
    assert "about" in words(scene) and "a subtree that is not drawn" in words(scene)
    assert scene.width == 740 and len(scene.hotspots) < 500


def test_a_difference_below_what_is_drawn_says_so():
    graph = generators.path(80)
    text = words(scene_of("trees", graph, graph.names[35:37], model="wl", layers="stable"))
    assert "first differ at depth 36: that is below what is drawn" in text


def test_a_hub_folds():
    graph = generators.star(5000)
    assert "×5,000" in words(scene_of("trees", graph, graph.names[:1], layers=1))


def test_edges_carry_their_relations_and_weights():
    graph = graph_of(
        "a-v b-v",
        directed=True,
        relations=Column.of_text(["cites", "wrote"]),
        edge_data={"w": Column.of_numbers([0.25, 7])},
    )
    scene = scene_of("trees", graph, "v", model="wl", layers=1, edge_weight="w")
    assert line_with(scene, "0.25") == ["0.25", "7"]
    assert line_with(scene, "cites") == ["cites", "wrote"]
    assert {relation_style(0), relation_style(1)} <= {(item.colour, item.dash) for item in items_of(scene, Lines)}


def test_without_a_selection_each_class_has_a_tree():
    assert words(scene_of("trees", FIVE, layers=2)).count("tree of") == 4
    assert "Trees 5–8 of 10 are shown" in words(scene_of("trees", generators.path(20), layers=9, options={"page": 2}))
