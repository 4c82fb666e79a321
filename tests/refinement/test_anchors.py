"""Anchor sets, the ways to them, and their distortion."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx
from explorer.analysis.distortion import measure_stretch
from explorer.graph import Graph
from explorer.graph.generators import path
from explorer.graph.parts import side_by_side
from explorer.refinement.anchors import find_reach, named_sets, parse_sets, sampled_sets, sets_text, toggled
from tests.reading_scenes import HOSTILE
from tests.sample_graphs import run_of


def test_the_nearest_anchor_and_its_closeness():
    reach = find_reach(run_of(path(5)).structure, [np.array([3, 4])], np.inf, nearest=True)
    assert reach.anchors.tolist() == [3, 3, 3, 3, 4]
    assert reach.closeness(np.arange(5)).tolist() == [1 / 4, 1 / 3, 1 / 2, 1, 1]


def test_tied_anchors_are_all_heard_and_far_ones_are_not():
    structure, ends = run_of(path(5)).structure, [np.array([0, 4])]
    reach = find_reach(structure, ends, np.inf, nearest=True)
    assert reach.anchors[reach.slots == 2].tolist() == [0, 4]
    assert find_reach(structure, ends, 1, nearest=True).closeness(np.arange(5)).tolist() == [1, 0.5, 0, 0.5, 1]


def test_sampled_sets_halve_at_each_scale():
    sizes = np.array([len(nodes) for nodes in sampled_sets(path(1024), 0, 2)]).reshape(10, 20)[::-1]
    assert sizes.min() > 0 and sizes.mean(axis=1)[:6] == pytest.approx(1024 / 2 ** np.arange(1, 7), rel=0.15)


def test_every_graph_is_in_every_set_and_one_node_gets_one_set():
    assert [nodes.tolist() for nodes in sampled_sets(path(1), 0, 1)] == [[0]]
    both = side_by_side(path(40), path(2))
    assert all(set(both.parts[nodes]) == {0, 1} for nodes in sampled_sets(both, 0, 1))


def test_any_name_survives_being_written_in_a_set():
    sets = [list(HOSTILE), ["a,b", "c;d", " e ", "\\"]]
    assert parse_sets(sets_text(sets)) == sets
    assert parse_sets(" New York , b;; c,c;") == [["New York", "b"], ["c"]]
    found, missing = named_sets(Graph(("a", "b")), "b,x; y; a")
    assert [nodes.tolist() for nodes in found] == [[1], [0]] and missing == ["x", "y"]


def test_toggling_adds_removes_and_starts_a_set():
    sets = [["a"], ["b", "c"]]
    assert [toggled(sets, *click) for click in ((0, "b"), (0, "a"), (7, "a"))] == ["a,b; b,c", "b,c", "a; b,c; a"]


@pytest.mark.parametrize("seed", range(3))
def test_the_distortion_equals_that_from_the_distances_of_networkx(seed):
    network = nx.connected_watts_strogatz_graph(20, 4, 0.3, seed=seed)
    graph, hops = from_networkx(network), dict(nx.all_pairs_shortest_path_length(network))
    sets = sampled_sets(graph, seed, 1)
    places = np.array([[min(hops[v][u] for u in nodes.tolist()) for nodes in sets] for v in network]) / len(sets)
    ratios = [np.abs(places[u] - places[v]).sum() / hops[u][v] for u, v in combinations(network, 2)]
    stretch = measure_stretch(run_of(graph).structure, sets)
    assert stretch.distortion == pytest.approx(max(ratios) / min(ratios))
    assert (stretch.embedded <= stretch.true + 1e-12).all()


def test_an_anchor_at_the_end_of_a_path_keeps_its_distances_and_one_in_the_middle_folds_it():
    structure = run_of(path(5)).structure
    assert [measure_stretch(structure, [np.array([node])]).distortion for node in (0, 2)] == [1, np.inf]
