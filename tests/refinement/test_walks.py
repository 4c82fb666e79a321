"""Closed walks, cycle counts and spectra."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx
from explorer.graph.generators import complete
from explorer.graph.parts import union
from explorer.refinement.spectra import Spectrum, cycles_from_spectrum
from explorer.refinement.walks import ClosedWalks, adjacency, closed_walk_feature, cycle_counts, simple_arcs
from tests.sample_graphs import drawn, run_of, same_partition, untidy


def test_cycle_counts_equal_those_of_networkx_on_all_graphs_of_up_to_six_nodes_and_some_of_seven():
    networks = nx.graph_atlas_g()[1:209] + nx.graph_atlas_g()[209::20]
    graph = union([from_networkx(network) for network in networks])
    counts = cycle_counts(run_of(graph).structure, np.arange(graph.node_count))
    for number, network in enumerate(networks):
        cycles = list(nx.simple_cycles(network, length_bound=5))
        through, totals = Counter((node, len(c)) for c in cycles for node in c), Counter(map(len, cycles))
        assert counts[graph.parts == number].tolist() == [[through[node, k] for k in (3, 4, 5)] for node in network]
        from_spectrum = cycles_from_spectrum(Spectrum.of(nx.to_numpy_array(network)))
        assert from_spectrum == (network.number_of_edges(), totals[3], totals[4], totals[5])


def test_counts_are_exact_at_any_size():
    assert ClosedWalks(run_of(complete(10)).structure, 0, 100).count(100) == (9**100 + 9) // 10


def test_counts_that_floats_cannot_tell_apart_get_different_classes():
    """At the end of a long tail, one more node changes only the last digit of the hub's longest count."""
    lollipops = [from_networkx(nx.lollipop_graph(12, tail)) for tail in (11, 12)]
    structure, hubs = run_of(union(lollipops)).structure, [11, 23 + 11]
    first, second = (ClosedWalks(structure, hub, 24).count(24) for hub in hubs)
    assert second == first + 1 and float(first) == float(second)
    assert same_partition(closed_walk_feature(structure, 23).classes[hubs], "aa")
    assert same_partition(closed_walk_feature(structure, 24).classes[hubs], "ab")


@pytest.mark.parametrize("seed", range(6))
def test_the_numbered_walks_are_all_the_closed_walks(seed):
    structure = run_of(untidy(seed, 6)).structure
    for node, expected in enumerate(np.linalg.matrix_power(adjacency(structure).toarray(), 4).diagonal()):
        walks = ClosedWalks(structure, node, 4)
        listed = [walks.walk(4, number) for number in range(walks.count(4))]
        assert len(set(map(tuple, listed))) == expected
        assert all([node, *structure.receivers[arcs]] == [*structure.senders[arcs], node] for arcs in listed)
        assert set(walks.arcs_used(4)) == {arc for arcs in listed for arc in arcs}


def test_cycles_ignore_loops_repeats_and_directions():
    structure = run_of(drawn("a-a a-b b-a b-c a-c", directed=True)).structure
    assert cycle_counts(simple_arcs(structure), np.arange(3)).tolist() == [[1, 0, 0]] * 3


def test_a_constant_input_reaches_as_many_eigenspaces_as_its_walk_counts_have_dimensions():
    for network in [nx.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (1, 5)]), *nx.graph_atlas_g()[1:209:3]]:
        matrix = nx.to_numpy_array(network)
        spectrum = Spectrum.of(matrix)
        walks = np.column_stack([np.linalg.matrix_power(matrix, k).sum(axis=1) for k in range(len(matrix))])
        reaches = [spectrum.reach(space) for space in spectrum.spaces]
        assert np.count_nonzero(reaches) == np.linalg.matrix_rank(walks) and sum(reaches) == pytest.approx(1)
