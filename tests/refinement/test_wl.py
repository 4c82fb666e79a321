import tracemalloc

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx, progress
from explorer.analysis.pairs import GraphPair
from explorer.errors import Cancelled
from explorer.graph import Column, generators
from explorer.graph.parts import side_by_side, union
from explorer.refinement.arcs import Arcs
from explorer.refinement.history import Refinement
from explorer.refinement.wl import WLRefinement, stable_colours, wl_rule
from tests.sample_graphs import drawn, run_of, same_partition


def first_difference(first, second, **settings):
    return GraphPair(0, 1).first_apart(run_of(side_by_side(first, second), "wl", **settings))


@pytest.mark.parametrize("seed", range(12))
def test_rounds_equal_the_hashes_of_networkx(seed):
    graph = nx.gnm_random_graph(60, 40 + 5 * seed, seed) if seed % 2 else nx.random_labeled_tree(60, seed=seed)
    nx.set_node_attributes(graph, {node: "ab"[node % 7 < seed % 3] for node in graph}, "x")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="x", iterations=5, include_initial_labels=True)
    run = run_of(from_networkx(graph), "wl", features=("x",))
    for layer in range(6):
        assert same_partition(run.ideal(layer), [hashes[node][layer] for node in graph])


def test_a_graph_large_enough_for_every_shortcut_equals_networkx():
    graph = nx.gnm_random_graph(9000, 20_000, seed=0)
    nx.set_node_attributes(graph, "a", "x")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="x", iterations=4)
    run = run_of(from_networkx(graph), "wl", features=())
    assert all(same_partition(run.ideal(k + 1), [hashes[node][k] for node in graph]) for k in range(4))


def long_threads(seed):
    """Paths of typed arcs with a few chords, which take many rounds."""
    random = np.random.default_rng(seed)
    nodes = 300
    kept = np.flatnonzero(random.random(nodes - 1) > 0.01)
    senders, receivers = np.hstack([[kept, kept + 1], random.integers(nodes, size=(2, seed % 4))])
    kinds = (random.random(len(senders)) < 0.01).astype(np.int64)
    if seed % 2:
        senders, receivers, kinds = np.append(senders, receivers), np.append(receivers, senders), np.tile(kinds, 2)
    return Arcs(nodes, senders, receivers, kinds if seed % 3 else None)


@pytest.mark.parametrize("seed", range(12))
def test_revisiting_only_changed_nodes_gives_the_same_rounds(seed):
    arcs = long_threads(seed)
    start = np.zeros(arcs.node_count, dtype=np.int64)
    quick, plain = WLRefinement(arcs, start), Refinement(start, wl_rule(arcs))
    assert quick.settle() == plain.settle() > 12
    for layer in np.random.default_rng(seed).permutation(plain.settle() + 2).tolist():
        assert same_partition(quick.ideal(layer), plain.ideal(layer))
        assert quick.count(layer) == plain.count(layer) == quick.ideal(layer).max() + 1
    assert same_partition(stable_colours(arcs, start), plain.stable())


def test_a_long_path_keeps_every_round_in_linear_memory():
    run = run_of(generators.path(4000), "wl")
    tracemalloc.start()
    rounds = run.refinement.settle()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rounds == 1999 and peak < 4000 * 1500
    steps = np.arange(4000)
    assert same_partition(run.ideal(700), np.minimum(np.minimum(steps, steps[::-1]), 700))


def test_the_largest_part_of_a_class_keeps_its_number():
    run = run_of(generators.path(30), "wl")
    assert [run.ideal(layer)[15] for layer in range(13)] == [0] * 13
    assert len({run.ideal(layer)[0] for layer in range(1, 16)}) == 1


def test_refinement_can_be_cancelled_and_resumed():
    def cancel(activity, fraction):
        raise Cancelled

    run = run_of(generators.path(9), "wl")
    with progress.listening(cancel), pytest.raises(Cancelled):
        run.refinement.settle()
    assert run.refinement.settle() == 4


def test_rounds_count_from_the_input():
    run = run_of(generators.path(5), "wl")
    assert run.class_counts() == [1, 2, 3, 3] and run.stability() == "stable at 2"


@pytest.mark.parametrize(("length", "expected"), [(6, 2), (9, 4)])
def test_it_does_not_stop_early(length, expected):
    shorter = union([generators.path(length - 3), generators.cycle(3)])
    assert first_difference(generators.path(length), shorter) == expected


@pytest.mark.parametrize(("direction", "expected"), [("incoming", 1), ("outgoing", None), ("both", 1)])
def test_direction_decides(direction, expected):
    pair = (drawn(edges, "0123", directed=True) for edges in ("0-2 1-2", "0-2 1-3"))
    assert first_difference(*pair, direction=direction) == expected


def test_zero_equals_minus_zero():
    assert first_difference(drawn("0-1", x=[0.0, 1.0]), drawn("0-1", x=[-0.0, 1.0])) is None


@pytest.mark.parametrize(("first", "second"), [(["1", "111"], ["11", "11"]), (["α", "a"], ["a", "a"])])
def test_labels_are_never_joined_into_one_text(first, second):
    assert first_difference(drawn("0-1", x=first), drawn("0-1", x=second)) == 0


def test_minus_one_and_minus_two_are_two_colours():
    assert run_of(drawn("", "01", x=[-1, -2]), "wl").class_counts()[0] == 2


def test_typed_parallel_arcs_are_told_apart():
    pair = (drawn("0-1 0-1", directed=True, relations=Column.of_text(kinds)) for kinds in ("xy", "xx"))
    assert first_difference(*pair) == 1


def test_two_graphs_share_one_palette():
    assert first_difference(drawn("0-1"), drawn("", "01")) == 1


def test_a_complete_graph_stays_one_colour():
    assert run_of(generators.complete(4), "wl", layers=20).class_counts() == [1] * 21


def test_weights_add_as_they_are_written():
    graph = drawn("1-u 2-u 3-v", "uv", directed=True, edge_data={"w": Column.of_numbers([0.1, 0.2, 0.3])})
    assert same_partition(run_of(graph, "wl", edge_weight="w").ideal(1), "aabbb")


def test_hops_follow_the_arcs():
    arcs = run_of(drawn("0-1 1-2 2-3 3-4", directed=True), "wl").structure
    assert arcs.hops_to(np.array([3]), 2).tolist() == [-1, 2, 1, 0, -1]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_few_flaws_in_a_regular_graph_spread_as_by_brute_force(directed, seed):
    flawed, random = nx.circulant_graph(300, [1, 2]), np.random.default_rng(seed)
    if directed:
        flawed = nx.DiGraph((node, (node + step) % 300) for node in range(300) for step in (1, 2))
    flawed.add_edges_from(random.choice(300, (2, 2), replace=False).tolist())
    colours = dict.fromkeys(flawed, 0)
    found = run_of(from_networkx(flawed), "wl")
    for layer in range(1, 7):
        heard = flawed.pred if directed else flawed.adj
        signatures = {v: (colours[v], *sorted(colours[u] for u in heard[v])) for v in flawed}
        colours = {v: sorted(set(signatures.values())).index(signatures[v]) for v in flawed}
        assert same_partition(found.ideal(layer), np.array(list(colours.values())))
