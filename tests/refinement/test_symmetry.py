"""Orbits and isomorphism against igraph, networkx and brute force."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import igraph
import networkx as nx
import numpy as np
import pytest

from explorer import ExplorerError, from_networkx
from explorer.analysis.comparison import compare_all_pairs
from explorer.analysis.pairs import GraphPair
from explorer.errors import LimitError, UndecidedError
from explorer.graph.cfi import cfi_pair
from explorer.graph.generators import complete, cycle, grid, path, regular, star, tree
from explorer.graph.parts import shuffled, side_by_side, union
from explorer.library import all_examples
from explorer.refinement.symmetry import Budget
from tests.sample_graphs import drawn, run_of, same_partition, untidy

HARD = {name: example.build() for name, example in all_examples().items() if example.shelf == "Hard pairs"}


def edges_of(graph):
    return list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))


def oracle(graph):
    return igraph.Graph(graph.node_count, edges_of(graph))


def orbits_of(graph):
    return run_of(graph, "exact").orbits.partition(Budget(60))


def test_orbits_equal_those_of_igraph():
    graphs = [star(30), tree(3, 3), grid(4, 5), *(regular(12, 3, seed) for seed in range(6))]
    graphs += [from_networkx(nx.frucht_graph()), union([cycle(3), cycle(6), cycle(3)])]
    graphs += [side_by_side(*HARD[name]) for name in ("hoffman", "shrikhande", "cfi-k4", "cones")]
    for graph in graphs:
        moves = [pair for generator in oracle(graph).automorphism_group() for pair in enumerate(generator)]
        assert same_partition(orbits_of(graph), igraph.Graph(graph.node_count, moves).components().membership)


@pytest.mark.parametrize("seed", range(20))
def test_orbits_keep_colours_directions_relations_and_repeats(seed):
    graph = untidy(seed, 6)
    colours, relations = graph.node_data["x"].texts(), graph.relations.texts()

    def listing(image):
        ends = [(image[u], image[v]) for u, v in edges_of(graph)]
        arcs = Counter(zip((pair if graph.directed else frozenset(pair) for pair in ends), relations, strict=True))
        return arcs, [colours[node] for node in image]

    symmetries = [p for p in permutations(range(graph.node_count)) if listing(p) == listing(range(graph.node_count))]
    assert same_partition(orbits_of(graph), np.min(symmetries, axis=0))


@pytest.mark.parametrize("name", HARD)
def test_a_hard_pair_is_not_isomorphic_and_a_shuffled_copy_is_mapped_edge_by_edge(name):
    first, second = HARD[name]
    assert not oracle(first).isomorphic(oracle(second))
    run = run_of(side_by_side(first, second), "exact", layers="stable")
    assert GraphPair(0, 1).mapping(run, Budget(60)) is None
    assert GraphPair(0, 1).ever_apart(run.wl) == (name == "cospectral")
    copy = shuffled(second)
    image = GraphPair(0, 1).mapping(run_of(side_by_side(second, copy), "exact"), Budget(60)) - second.node_count
    assert {frozenset(image[[u, v]]) for u, v in edges_of(second)} == set(map(frozenset, edges_of(copy)))


def test_all_pairs_of_a_crowd_of_regular_graphs():
    graphs = [regular(8, 3, seed) for seed in range(14)]
    expected = sum(not oracle(first).isomorphic(oracle(second)) for first, second in combinations(graphs, 2))
    assert compare_all_pairs(run_of(union(graphs), "exact", layers="stable")).separated == expected < 91


def test_a_search_that_runs_out_of_time_is_undecided():
    with pytest.raises(UndecidedError, match="0 seconds"):
        run_of(cycle(5), "exact", search_seconds=0).ideal(1)


@pytest.mark.parametrize(
    ("base", "weakest"),
    [(path(4), "wl"), (cycle(4), "3wl"), (grid(2, 3), "3wl"), (complete(4), "4wl"), (complete(5), "exact")],
    ids=["path", "cycle", "ladder", "K4", "K5"],
)
def test_a_cfi_pair_takes_a_test_that_grows_with_the_treewidth_of_its_base(base, weakest):
    pair = side_by_side(*cfi_pair(base))
    runs = (run_of(pair, model, layers="stable") for model in ("wl", "3wl", "4wl", "exact"))
    assert next(run.model.name for run in runs if compare_all_pairs(run).separated) == weakest


@pytest.mark.parametrize("seed", range(8))
def test_any_base_with_an_edge_gives_two_graphs_that_are_not_isomorphic(seed):
    first, second = cfi_pair(replace(union([untidy(seed, 7), path(2)]), part_starts=None))
    assert first.node_count == second.node_count and not oracle(first).isomorphic(oracle(second))


def test_bases_that_give_no_cfi_pair_are_refused():
    with pytest.raises(ExplorerError, match="an edge"):
        cfi_pair(drawn("a-a", "b"))
    with pytest.raises(LimitError, match="20,000 nodes"):
        cfi_pair(star(100))
