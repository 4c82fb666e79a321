"""The search of small graphs against igraph, and 4-WL on orbits against 4-WL on every triple."""

import igraph
import networkx as nx
import numpy as np
import pytest
import torch

from explorer.graph import Graph
from explorer.graph.parts import shuffled
from explorer.refinement import search_tree, tuples
from explorer.refinement.arcs import Arcs
from explorer.refinement.coloured import Coloured, maps_onto
from explorer.refinement.symmetry import Budget, isomorphism
from tests.sample_graphs import run_of, same_partition


def graph_of(network):
    return Graph.from_edges(nx.convert_node_labels_to_integers(network).edges(), directed=network.is_directed())


def coloured(graph):
    return Coloured.of(run_of(graph, "exact").structure)


def as_igraph(graph):
    return igraph.Graph(graph.node_count, zip(graph.sources, graph.targets, strict=True), directed=graph.directed)


def random_lift(seed, directed):
    """Copies of a small graph, rewired among one another: 1-WL sees no more than the small graph."""
    random = np.random.default_rng(seed)
    lift = nx.MultiDiGraph() if directed else nx.MultiGraph()
    for u, v in nx.complete_graph(4).edges:
        shift = random.integers(3)
        lift.add_edges_from(((u, copy), (v, (copy + shift) % 3)) for copy in range(3))
    return graph_of(lift)


@pytest.mark.parametrize("directed", [False, True])
def test_isomorphism_agrees_with_bliss(directed):
    graphs = [shuffled(random_lift(seed, directed), seed) for seed in range(14)]
    verdicts = set()
    for first in graphs:
        for second in graphs:
            mapping = search_tree.isomorphism(coloured(first), coloured(second))
            assert (mapping is not None) == as_igraph(first).isomorphic_bliss(as_igraph(second))
            assert mapping is None or maps_onto(mapping, coloured(first), coloured(second))
            verdicts.add(mapping is None)
    assert verdicts == {False, True}


SYMMETRIC = [
    graph_of(nx.hypercube_graph(5)),
    graph_of(nx.paley_graph(29).to_undirected()),
    graph_of(nx.paley_graph(31)),
    graph_of(nx.balanced_tree(3, 3)),
    graph_of(nx.random_regular_graph(3, 26, seed=0)),
    graph_of(nx.disjoint_union_all([nx.cycle_graph(size) for size in (6, 6, 3, 3, 12)])),
]


@pytest.mark.parametrize("graph", SYMMETRIC)
def test_automorphisms_generate_the_orbits_that_bliss_finds(graph):
    def orbits(permutations):
        nodes = np.tile(np.arange(graph.node_count), len(permutations))
        return Arcs(graph.node_count, nodes, np.ravel(permutations).astype(np.int64)).components()

    ours = search_tree.automorphisms(coloured(graph))
    assert all(maps_onto(mapping, coloured(graph), coloured(graph)) for mapping in ours)
    assert same_partition(orbits(ours), orbits(as_igraph(graph).automorphism_group()))


def test_a_search_that_gives_up_is_finished_by_the_general_one(monkeypatch):
    monkeypatch.setattr(search_tree, "_MAX_STEPS", 1)
    graph = SYMMETRIC[0]
    first, second = coloured(graph), coloured(shuffled(graph))
    with pytest.raises(search_tree.TooManySteps):
        search_tree.isomorphism(first, second)
    assert maps_onto(isomorphism(first, second, Budget()), first, second)


@pytest.mark.parametrize("graph", SYMMETRIC)
def test_triples_get_the_same_hashes_with_and_without_symmetries(graph):
    source = tuples.Tuples(run_of(shuffled(graph), "4wl").structure, 3, torch.device("cpu"))
    plain, symmetric = source.stack(np.array([0])), source._cheapest_stack(np.array([0]))
    assert isinstance(symmetric, tuples.SymmetricStack)
    for _ in range(3):
        plain, symmetric = plain.advanced(), symmetric.advanced()
        assert plain.histograms().tolist() == symmetric.histograms().tolist()
        assert plain.class_counts().tolist() == symmetric.class_counts().tolist()
