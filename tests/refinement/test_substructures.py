from collections import Counter

import networkx as nx
import numpy as np
import pytest

from explorer.analysis.computed_labels import computed_label
from explorer.errors import LimitError
from explorer.formats import from_networkx
from explorer.graph import Graph
from explorer.graph.parts import union
from explorer.refinement import substructures


def memberships(network, groups):
    counts = Counter(node for group in groups for node in group)
    return [counts[node] for node in network]


@pytest.mark.parametrize("seed", range(4))
def test_counts_agree_with_networkx(seed, monkeypatch):
    monkeypatch.setattr(substructures, "_STEPS_AT_ONCE", 200)
    network = nx.gnm_random_graph(11, 12 + 7 * seed, seed)
    graph = from_networkx(network)
    for size in range(3, 7):
        cycles = [cycle for cycle in nx.simple_cycles(network, size) if len(cycle) == size]
        cliques = [clique for clique in nx.enumerate_all_cliques(network) if len(clique) == size]
        assert substructures.cycle_counts(graph, size).tolist() == memberships(network, cycles)
        assert substructures.clique_counts(graph, size).tolist() == memberships(network, cliques)
        both = union([graph, graph])
        assert computed_label(f"Cycle:{size}").values(both, "graph").tolist() == [len(cycles)] * 2
    assert substructures.clustering(graph).tolist() == pytest.approx(list(nx.clustering(network).values()))


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_vertex_is_one_whose_removal_adds_a_component(seed):
    network = nx.gnm_random_graph(12, 13, seed)
    components = nx.number_connected_components
    expected = [components(nx.restricted_view(network, [node], [])) > components(network) for node in network]
    assert substructures.cut_vertices(from_networkx(network)).tolist() == expected


def test_direction_loops_and_repeats_are_ignored():
    graph = Graph.from_edges(["ab", "ba", "bc", "ac", "aa"], nodes="abcd", directed=True)
    assert substructures.cycle_counts(graph, 3).tolist() == [1, 1, 1, 0]
    assert not np.any(substructures.clique_counts(Graph.from_edges([], nodes="ab"), 3))


def test_a_count_that_would_take_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(substructures, "MAX_STEPS", 1000)
    with pytest.raises(LimitError, match="too dense"):
        substructures.cycle_counts(from_networkx(nx.complete_graph(12)), 8)
