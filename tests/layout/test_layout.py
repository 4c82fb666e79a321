from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import KDTree

from explorer import from_networkx, progress
from explorer.errors import Cancelled
from explorer.graph import generators
from explorer.graph.parts import union
from explorer.layout import EDGE_LENGTH, automatic_layout, initial_positions
from tests.sample_graphs import drawn, untidy


def edge_lengths(graph, positions):
    return np.hypot(*(positions[graph.sources] - positions[graph.targets]).T) / EDGE_LENGTH


GRAPHS = {
    "two nodes": drawn("", "ab"),
    "loops": drawn("a-a b-b b-c"),
    "untidy": untidy(3, 40),
    "complete": generators.complete(40),
    "twins": from_networkx(nx.complete_bipartite_graph(3, 60)),
    "large complete": generators.complete(310),
    "large star": generators.star(1500),
    "large tree": generators.tree(3, 6),
    "large path": generators.path(400),
    "many pieces": generators.random_graph(3000, 1700, 0),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_no_two_nodes_are_stacked(name):
    positions = automatic_layout(GRAPHS[name])
    assert positions.shape == (GRAPHS[name].node_count, 2)
    assert KDTree(positions).query(positions, 2)[0][:, 1].min() > 0.35 * EDGE_LENGTH


@pytest.mark.parametrize("nodes", ["", "a"])
def test_fewer_than_two_nodes(nodes):
    assert automatic_layout(drawn("", nodes)).tolist() == [[0, 0]] * len(nodes)


@pytest.mark.parametrize("nodes", [3, 4, 6, 20])
def test_a_cycle_is_a_regular_polygon(nodes):
    positions = automatic_layout(generators.cycle(nodes))
    radii = np.hypot(*(positions - positions.mean(axis=0)).T)
    assert np.ptp(radii) < 0.03 * radii.mean()


@pytest.mark.parametrize("side", [5, 30])
def test_a_grid_keeps_even_edges_and_does_not_fold(side):
    grid = generators.grid(side, side)
    positions = automatic_layout(grid)
    lengths = edge_lengths(grid, positions)
    assert 0.6 < lengths.min() < lengths.max() < 1.6
    points = (positions @ [1, 1j]).reshape(side, side)
    turns = np.angle(np.diff(points, axis=0)[:, :-1] / np.diff(points, axis=1)[:-1])
    assert len(np.unique(np.sign(turns))) == 1


def test_communities_of_a_large_graph_stand_apart():
    positions = automatic_layout(from_networkx(nx.planted_partition_graph(4, 100, 0.1, 0.002, seed=0)))
    nearest = KDTree(positions).query(positions, 2)[1][:, 1]
    assert np.mean(nearest // 100 == np.arange(400) // 100) > 0.95


@pytest.mark.parametrize("largest", [8, 200])
def test_components_do_not_overlap(largest):
    graph = union([generators.cycle(nodes) for nodes in (3, largest, 5, 8, 5, 3, 7)])
    positions = automatic_layout(graph)
    boxes = [(p.min(axis=0), p.max(axis=0)) for p in np.split(positions, graph.part_starts[1:-1])]
    for number, (low, high) in enumerate(boxes):
        assert all((high < other_low).any() or (other_high < low).any() for other_low, other_high in boxes[:number])


def test_a_layout_repeats_and_reports_its_progress():
    graph, fractions = generators.tree(2, 8), []
    with progress.listening(lambda activity, fraction: fractions.append(fraction)):
        positions = automatic_layout(graph)
    assert np.array_equal(positions, automatic_layout(graph))
    assert len(fractions) > 50 and fractions == sorted(fractions) and 0 <= fractions[0] < fractions[-1] <= 1


def test_a_layout_can_be_cancelled():
    def cancel(activity, fraction):
        raise Cancelled

    with progress.listening(cancel), pytest.raises(Cancelled):
        automatic_layout(generators.cycle(5))


def test_a_files_own_drawing_is_kept_unless_it_is_useless():
    graph = generators.cycle(5)
    assert np.array_equal(initial_positions(graph), graph.positions)
    for useless in (np.zeros((5, 2)), np.full((5, 2), np.nan)):
        assert np.array_equal(initial_positions(replace(graph, positions=useless)), automatic_layout(graph))
