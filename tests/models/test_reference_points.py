"""SPD-WL, GSN, the subgraph tests and the virtual node, against their definitions written out with networkx."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.analysis.hierarchy import Hierarchy
from explorer.analysis.pairs import GraphPair
from explorer.errors import LimitError
from explorer.graph import generators
from explorer.graph.parts import shuffled, side_by_side, union
from explorer.library.small_graphs import all_graphs
from explorer.refinement.patterns import Pattern, connected_patterns, counts_at_nodes
from tests.sample_graphs import refines, run_of, same_partition

GRAPHS = [
    *(nx.gnm_random_graph(8, edges, seed) for seed, edges in enumerate((6, 8, 11))),
    *(nx.random_regular_graph(3, 8, seed) for seed in range(4)),
    nx.cycle_graph(6),
    nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3)),
]
NODES = [(graph, node) for graph in GRAPHS for node in sorted(graph)]
VARIANTS = [
    {"model": "spd", "distance": "resistance"},
    {"model": "gsn", "pattern_size": 3},
    {"model": "gsn", "pattern_size": 5},
    {"model": "subgraph", "sharing": "none"},
    {"model": "subgraph", "sharing": "all"},
    {"model": "gin", "virtual_node": True},
    {"model": "gcn", "virtual_node": True},
]


def ours(graph):
    sources, targets = np.array(graph.edges).T
    return generators.numbered(len(graph), sources, targets, "")


COLLECTION = union([ours(graph) for graph in GRAPHS])


def numbered(signatures):
    numbers = {}
    return {key: numbers.setdefault(signature, len(numbers)) for key, signature in signatures.items()}


def bag(items):
    return frozenset(Counter(items).items())


def assert_same(run, layer, colours):
    assert same_partition(run.ideal(layer), np.array([colours[key] for key in NODES]))


@pytest.mark.parametrize("distance", ["shortest", "resistance"])
def test_spd_hears_every_node_with_its_distance(distance):
    def measure(graph, u, v):
        if u == v or not nx.has_path(graph, u, v):
            return u == v or None
        if distance == "shortest":
            return 1 + nx.shortest_path_length(graph, u, v)
        return 1 + round(nx.resistance_distance(graph.subgraph(nx.node_connected_component(graph, u)), u, v), 8)

    distances = {(graph, v, u): measure(graph, u, v) for graph, v in NODES for u in graph}
    run = run_of(COLLECTION, "spd", distance=distance)
    colours = dict.fromkeys(NODES, 0)
    for layer in (1, 2, 3):
        colours = numbered({(g, v): bag((distances[g, v, u], colours[g, u]) for u in g) for g, v in NODES})
        assert_same(run, layer, colours)


@pytest.mark.parametrize("sharing", ["none", "all", "neighbours"])
def test_subgraph_refines_a_marked_copy_for_each_node(sharing):
    def signature(g, u, v):
        own = (chi[g, u, v], bag(chi[g, u, w] for w in g[v]))
        if sharing == "all":
            return own, bag(chi[g, x, v] for x in g), bag(bag(chi[g, x, w] for x in g) for w in g[v])
        return (own, bag(chi[g, w, v] for w in g[u])) if sharing == "neighbours" else own

    run = run_of(COLLECTION, "subgraph", sharing=sharing)
    chi = {(g, u, v): u == v for g, u in NODES for v in g}
    for layer in (1, 2, 3, 4):
        chi = numbered({key: signature(*key) for key in chi})
        assert_same(run, layer, numbered({(g, u): bag(chi[g, u, v] for v in g) for g, u in NODES}))


@pytest.mark.parametrize(("size", "count"), [(3, 2), (4, 6), (5, 21)])
def test_patterns_are_counted_as_brute_force_counts_them(size, count):
    patterns = connected_patterns(size)
    assert len(patterns) == count
    for graph in GRAPHS[:4]:
        expected = np.zeros((len(graph), count), dtype=int)
        for nodes in combinations(graph, size):
            induced = graph.subgraph(nodes)
            if nx.is_connected(induced):
                [place] = [at for at, each in enumerate(patterns) if nx.is_isomorphic(induced, nx.Graph(each.edges))]
                expected[list(nodes), place] += 1
        assert np.array_equal(counts_at_nodes(ours(graph), size), expected)


def test_a_pattern_is_the_same_however_it_is_drawn():
    assert Pattern.from_edges(["ab", "bc", "cd", "da"]) == Pattern.from_edges([(1, 3), (2, 4), (1, 4), (3, 2)])
    with pytest.raises(explorer.ExplorerError, match="connected"):
        Pattern.from_edges(["ab", "cd"])


def test_a_virtual_node_adds_the_histogram_of_its_graph():
    run = run_of(COLLECTION, "sum", virtual_node=True)
    colours = dict.fromkeys(NODES, 0)
    for layer in (1, 2, 3):
        heard = {(g, v): (bag(colours[g, u] for u in g[v]), bag(colours[g, u] for u in g)) for g, v in NODES}
        colours = numbered({key: (colours[key], heard[key]) for key in NODES})
        assert_same(run, layer, colours)


@pytest.mark.parametrize("model", ["gin", "sum", "mean", "max", "gcn", "gat"])
def test_weights_reach_the_partition_of_a_virtual_node(model):
    run = run_of(COLLECTION, model, virtual_node=True, dtype="float64")
    plain = run.model.full_forward(run.network, run.network.tensor(np.ones((len(NODES), 1))))
    assert np.allclose(plain.numpy(), run.final_embedding())
    assert same_partition(run.actual(3), run.ideal(3))
    cycles = side_by_side(generators.cycle(4), generators.cycle(5))
    found = explorer.explain(cycles, "A:0", "B:0", model=model, virtual_node=True)
    assert not found.collide and found.first_differ == 1


@pytest.mark.parametrize("options", VARIANTS, ids=str)
@pytest.mark.parametrize("level", ["node", "graph"])
def test_each_variant_keeps_its_declared_bounds(options, level):
    run = run_of(all_graphs(6), **options, layers="stable")

    def classes(name):
        other = run.varied(model=name)
        return other.model.final_graph_classes(other) if level == "graph" else other.refinement.finest

    arrows = [arrow for arrow in Hierarchy(run, level).arrows if run.model.name in arrow]
    assert arrows and all(refines(classes(stronger), classes(weaker)) for weaker, stronger in arrows)


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_no_variant_separates_a_graph_from_its_shuffle(options):
    graph = generators.regular(14, 3, seed=1)
    assert not GraphPair(0, 1).ever_apart(run_of(side_by_side(graph, shuffled(graph)), **options, layers="stable"))


@pytest.mark.parametrize(
    ("options", "graph"),
    [
        ({"model": "spd"}, generators.path(3001)),
        ({"model": "spd", "distance": "resistance"}, generators.path(401)),
        ({"model": "subgraph"}, generators.path(3001)),
        ({"model": "gsn"}, generators.star(2000)),
    ],
)
def test_a_graph_past_the_limit_is_refused(options, graph):
    with pytest.raises(LimitError, match="limited to"):
        run_of(graph, **options).ideal(1)
