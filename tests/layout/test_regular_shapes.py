import networkx as nx
import numpy as np
import pytest

from explorer.graph import Graph
from explorer.layout import automatic_layout


def laid_out(graph, seed):
    """As if read from a file that lists the edges in any order."""
    edges = list(nx.convert_node_labels_to_integers(graph).edges)
    np.random.default_rng(seed).shuffle(edges)
    points = automatic_layout(Graph.from_edges(edges)) @ np.array([1, 1j])
    points -= points.mean()
    return points / np.abs(points).max()


def is_same_shape(points, others):
    return np.abs(points[:, None] - others).min(axis=1).max() < 0.01


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("graph", "turns"),
    [
        *((nx.cycle_graph(count), count) for count in (3, 4, 5, 6, 7, 20)),
        (nx.complete_graph(7), 7),
        (nx.complete_bipartite_graph(3, 3), 6),
        (nx.petersen_graph(), 5),
        (nx.cubical_graph(), 4),
        (nx.star_graph(5), 5),
    ],
)
def test_a_regular_shape_is_drawn_regular_and_upright(graph, turns, seed):
    points = laid_out(graph, seed)
    assert is_same_shape(points, points * np.exp(2j * np.pi / turns))
    assert is_same_shape(points, -points.conj())


def test_a_hexagon_has_a_corner_at_the_top():
    assert np.abs(laid_out(nx.cycle_graph(6), 0) + 1j).min() < 0.01
