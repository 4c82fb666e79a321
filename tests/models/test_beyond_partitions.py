"""The ideal partitions of the models past 1-WL, against their definitions written out plainly."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx
from explorer.analysis.pairs import GraphPair, NodePair, link_classes, with_reversed
from explorer.graph.generators import path, regular
from explorer.graph.parts import shuffled, side_by_side, union
from explorer.refinement import rooted
from tests.sample_graphs import drawn, numbered_in_order, refines, run_of, same_partition, untidy

#: Untidy graphs have few ties, so regular ones, which have many, stand beside them.
GRAPHS = [*(untidy(seed, 9) for seed in range(8)), regular(12, 3, 0), regular(10, 4, 1)]
ROUNDS = 5


def arcs_of(graph):
    ends = list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    return ends if graph.directed else ends + [(v, u) for u, v in ends if u != v]


def labels_of(graph):
    return graph.node_data["x"].texts() if "x" in graph.node_data else [""] * graph.node_count


def distances(graph):
    """[u][v] is how many steps a message takes from u to v."""
    network = nx.DiGraph(arcs_of(graph))
    network.add_nodes_from(range(graph.node_count))
    return dict(nx.all_pairs_shortest_path_length(network))


def wl(graph, added, names):
    """The colours of each round, from labels with something added. `names` is the shared dictionary."""
    arcs = arcs_of(graph)
    rounds = [[names.setdefault(start, len(names)) for start in zip(labels_of(graph), added, strict=True)]]
    for _ in range(ROUNDS):
        old = rounds[-1]
        signatures = [(own, tuple(sorted(old[u] for u, w in arcs if w == v))) for v, own in enumerate(old)]
        rounds.append([names.setdefault(signature, len(names)) for signature in signatures])
    return rounds


def assert_rounds(run, rounds):
    for layer, classes in enumerate(rounds):
        assert same_partition(run.ideal(layer), classes), layer


@pytest.mark.parametrize("few_arcs", [rooted._FEW_ARCS, 0], ids=["whole copies", "balls"])
@pytest.mark.parametrize(("model", "options"), [("idgnn", {}), ("de", {}), ("de", {"cap": 2})])
def test_each_root_gets_the_colour_that_it_has_in_its_own_marked_copy(model, options, few_arcs, monkeypatch):
    monkeypatch.setattr(rooted, "_FEW_ARCS", few_arcs)
    cap = 1 if model == "idgnn" else options.get("cap", 99)
    for graph in GRAPHS:
        names, hops, every = {}, distances(graph), range(graph.node_count)
        copies = [wl(graph, [min(hops[u].get(root, 99), cap) for u in every], names) for root in every]
        expected = [[copies[root][layer][root] for root in every] for layer in range(ROUNDS + 1)]
        assert_rounds(run_of(graph, model, layers=ROUNDS, **options), expected)
        first = next((layer for layer, classes in enumerate(expected) if classes[0] != classes[1]), None)
        assert NodePair(0, 1).first_apart(run_of(graph, model, **options)) == first


def test_a_target_set_labels_each_node_with_its_multiset_of_distances():
    for graph in GRAPHS:
        hops = distances(graph)
        added = [tuple(sorted(hops[u].get(target, -1) for target in (0, 1))) for u in range(graph.node_count)]
        assert_rounds(run_of(graph, "de", targets="0,1"), wl(graph, added, {}))


@pytest.mark.parametrize("normalised", [False, True])
def test_id_gnn_fast_refines_from_the_diagonals_of_the_powers(normalised):
    for graph in GRAPHS:
        matrix = np.zeros((graph.node_count,) * 2, dtype=object)
        for u, v in arcs_of(graph):
            matrix[v, u] += 1
        if normalised:
            np.fill_diagonal(matrix, 1)
            matrix = matrix * np.array([[Fraction(1, total)] for total in matrix.sum(axis=1)])
        added = zip(*(np.linalg.matrix_power(matrix, k).diagonal() for k in range(1, 5)), strict=True)
        assert_rounds(run_of(graph, "idgnn-fast", walks=4, normalised=normalised), wl(graph, list(added), {}))


@pytest.mark.parametrize("members", ["nearest", "all"])
@pytest.mark.parametrize("cutoff", [0, 1])
def test_p_gnn_hears_the_distance_and_colour_of_its_anchors(members, cutoff):
    for graph in GRAPHS:
        run = run_of(graph, "pgnn", members=members, cutoff=cutoff, copies=0.5)
        hops, states = distances(graph), labels_of(graph)

        def heard(v, anchors, states=None, hops=hops):
            ways = [(hops[u].get(v, np.inf), states[u]) for u in anchors.tolist()]
            ways = [(np.inf, None) if d > (cutoff or 99) else (d, state) for d, state in ways]
            ways = [way for way in ways if members == "all" or way[0] == min(d for d, _ in ways)]
            return frozenset((way, Fraction(count, len(ways))) for way, count in Counter(ways).items())

        for layer in (1, 2, 3):
            rows = [(own, [heard(v, anchors, states) for anchors in run.prepared.sets]) for v, own in enumerate(states)]
            assert same_partition(run.ideal(layer), [(own, *row) for own, row in rows])
            states = numbered_in_order([(own, frozenset(Counter(row).items())) for own, row in rows])


def test_p_gnn_moves_with_its_anchors_when_the_nodes_are_renumbered():
    for graph in [*GRAPHS[:4], drawn("0-1 1-2 2-3 3-4", x="abbbc")]:
        for anchors in ("", "0,4; 1"):
            run, other = (run_of(g, "pgnn", anchors=anchors, dtype="float64") for g in (graph, shuffled(graph)))
            order = [graph.index(name) for name in other.graph.names]
            assert np.allclose(run.embedding(2)[order], other.embedding(2), atol=1e-12)


def folklore(graph, length):
    """Each round's colours of the tuples of one graph's nodes, with one dictionary for all graphs."""
    arcs, labels = Counter(arcs_of(graph)), labels_of(graph)
    members = [np.flatnonzero(graph.parts == part).tolist() for part in range(graph.graph_count)]
    tuples = [nodes for own in members for nodes in product(own, repeat=length)]
    signatures = [tuple((u == v, arcs[u, v], labels[u]) for u, v in permutations(nodes, 2)) for nodes in tuples]
    while True:
        yield (colours := dict(zip(tuples, numbered_in_order(signatures), strict=True)))
        signatures = [
            (
                colours[nodes],
                *sorted(
                    tuple(colours[(*nodes[:i], w, *nodes[i + 1 :])] for i in range(length))
                    for w in members[graph.parts[nodes[0]]]
                ),
            )
            for nodes in tuples
        ]


@pytest.mark.parametrize(("model", "length"), [("3wl", 2), ("4wl", 3)])
def test_the_folklore_tests_colour_pairs_as_their_definition_does(model, length):
    cycles = side_by_side(drawn("0-1 1-2 2-3 3-4 4-5 5-0"), drawn("0-1 1-2 2-0 3-4 4-5 5-3"))
    for graph in [*(replace(graph, relations=None) for graph in GRAPHS[:6]), path(9), cycles]:
        run = run_of(graph, model)
        pairs = np.argwhere(graph.parts[:, None] == graph.parts)
        history = run.model.read_links(run, pairs).refinement
        for layer, colours in zip(range(4), folklore(graph, length), strict=False):
            assert same_partition(history.ideal(layer), [colours[(u, *[v] * (length - 1))] for u, v in pairs.tolist()])
            diagonal = [colours[(v,) * length] for v in range(graph.node_count)]
            assert not layer or same_partition(run.ideal(layer), diagonal)


def read_links(graph, model, links):
    run = run_of(graph, model)
    reading = run.model.read_links(run, with_reversed(run, np.array(links)))
    return link_classes(reading, reading.refinement.stable())


def test_links_share_an_exact_class_just_when_an_automorphism_joins_them():
    for network in nx.graph_atlas_g()[60:200:20]:
        graph, links = from_networkx(network), list(permutations(network, 2))
        symmetries = list(nx.isomorphism.GraphMatcher(network, network).isomorphisms_iter())
        orbits = [min(tuple(sorted((image[u], image[v]))) for image in symmetries) for u, v in links]
        assert same_partition(read_links(graph, "exact", links), orbits)
        assert all(refines(orbits, read_links(graph, model, links)) for model in ("idgnn", "de", "3wl", "4wl"))


def test_the_order_that_the_ladder_claims_holds():
    graph = union([*(regular(10, degree, seed) for degree in (3, 4) for seed in range(6)), path(5)])
    middle = [run_of(graph, model, layers="stable") for model in ("idgnn", "idgnn-fast", "de", "gps")]
    low, *top = (run_of(graph, model).refinement.stable() for model in ("wl", "3wl", "4wl", "exact"))
    assert all(refines(run.refinement.stable(), low) and refines(top[0], run.refinement.stable()) for run in middle)
    assert refines(top[1], top[0]) and refines(top[2], top[1])


def test_attention_alone_never_refines_its_input_within_a_graph():
    graph = drawn("0-1 1-2 2-3 3-4", x="aabaa")
    run = run_of(graph, "gps", positional="none", local=False)
    assert same_partition(run.ideal(3), "aabaa") and same_partition(run.actual(3), "aabaa")
    assert same_partition(run.varied(local=True).ideal(3), "abcba")


def test_laplacian_eigenvectors_split_an_orbit_and_projectors_do_not():
    run = run_of(path(3), "gps", positional="laplacian", dimensions=1)
    assert same_partition(run.actual(1), "abc") and "sign" in run.notes[0]
    assert same_partition(run.varied(positional="projectors").actual(1), "aba")
    assert not GraphPair(0, 1).comparable(run)
    square = run_of(drawn("0-1 1-2 2-3 3-0"), "gps", positional="laplacian", dimensions=1)
    assert "basis" in square.notes[1] and "cut" in square.notes[1] and "cut" not in square.varied(dimensions=2).notes[1]


def test_random_features_find_a_triangle_and_no_difference_between_copies():
    hexagon, triangles = drawn("0-1 1-2 2-3 3-4 4-5 5-0"), drawn("0-1 1-2 2-0 3-4 4-5 5-3")
    for other, apart in ((triangles, True), (shuffled(hexagon), False)):
        run = run_of(side_by_side(hexagon, other), "random", width=16, draws=4000)
        assert GraphPair(0, 1).separated(run, 3) == apart and "statistical" in run.notes[0]
    assert run_of(hexagon, "random", draws=1).actual_count(1) == 6
