"""The ideal partitions, against signatures written out in exact arithmetic."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from functools import cache

import networkx as nx
import numpy as np
import pytest

from explorer import ExplorerError, from_networkx
from explorer.analysis.coincidence import coinciding
from explorer.graph import Column
from tests.sample_graphs import drawn, numbered_in_order, refines, run_of, same_partition, untidy

LOOP = "self"


def inboxes(graph, direction="incoming", use_relations=False, edge_feature=None, edge_weight=None):
    """For each node, (sender, kind, weight) of every arc into it, read straight from the edges."""
    boxes = [[] for _ in graph.names]
    for edge, (u, v) in enumerate(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True)):
        kind = (
            use_relations and graph.relations.text(edge),
            edge_feature and graph.edge_data[edge_feature].text(edge),
        )
        weight = Fraction(graph.edge_data[edge_weight].text(edge)) if edge_weight else Fraction(1)
        mode = direction if graph.directed else "ignored"
        if mode != "outgoing":
            boxes[v].append((u, kind, weight))
        if mode in ("outgoing", "both") or (mode == "ignored" and u != v):
            boxes[u].append((v, (*kind, "back") if mode == "both" else kind, weight))
    return boxes


def totals(terms):
    found = defaultdict(int)
    for key, value in terms:
        found[key] += value
    return frozenset((key, value) for key, value in found.items() if value)


def counts(box, colours):
    return totals(((colours[u], kind), weight) for u, kind, weight in box)


def proportions(box, colours):
    return totals((key, total / len(box)) for key, total in counts(box, colours))


def extremes(box, colours):
    weights = defaultdict(list)
    for u, kind, weight in box:
        weights[colours[u], kind].append(weight)
    return frozenset((key, min(values), max(values)) for key, values in weights.items())


def normalised(v, boxes, colours):
    def decimal(fraction):
        return Decimal(fraction.numerator) / fraction.denominator

    def degree(node):
        return decimal(sum(weight for _, _, weight in boxes[node]))

    terms = (((colours[u], kind), decimal(w) / (degree(u) * degree(v)).sqrt()) for u, kind, w in boxes[v])
    return frozenset((key, round(total, 20)) for key, total in totals(terms))


def attended(v, boxes, colours):
    unweighted = [(u, kind, Fraction(1)) for u, kind, _ in boxes[v]]
    return colours[v], proportions(boxes[v], colours), proportions(unweighted, colours)


def apart(pool):
    return lambda v, boxes, colours: (colours[v], pool(boxes[v], colours))


def inside(pool):
    return lambda v, boxes, colours: pool(boxes[v], colours)


def added_loop(weight):
    return lambda v, box, kind, weighted: [*box, (v, kind, Fraction(weight))]


def one_loop(v, box, kind, weighted):
    loops = [weight for u, _, weight in box if u == v]
    return [*(arc for arc in box if arc[0] != v), (v, kind, sum(loops) if loops and weighted else Fraction(1))]


#: The settings, the signature, and the loops that the model adds.
SIGNATURES = {
    "wl": ({"model": "wl"}, apart(counts), None),
    "sum": ({"model": "sum"}, apart(counts), None),
    "gin": ({"model": "gin"}, inside(counts), added_loop("3/2")),
    "gin-0": ({"model": "gin", "epsilon": 0}, inside(counts), added_loop(1)),
    "gin-1": ({"model": "gin", "epsilon": 1}, inside(counts), added_loop(2)),
    "gin-minus-1": ({"model": "gin", "epsilon": -1}, inside(counts), added_loop(0)),
    "gin-trainable": ({"model": "gin", "epsilon": 0, "train_epsilon": True}, apart(counts), None),
    "mean": ({"model": "mean"}, apart(proportions), None),
    "mean-inside": ({"model": "mean", "node": "inside"}, inside(proportions), added_loop(1)),
    "max": ({"model": "max"}, apart(extremes), None),
    "max-inside": ({"model": "max", "node": "inside"}, inside(extremes), added_loop(1)),
    "gcn": ({"model": "gcn"}, normalised, one_loop),
    "gat": ({"model": "gat"}, attended, one_loop),
}
INPUTS = {
    "plain": {},
    "outgoing": {"direction": "outgoing"},
    "both-ways": {"direction": "both"},
    "undirected": {"direction": "ignored"},
    "relations": {"use_relations": True},
    "weights": {"edge_weight": "w"},
    "everything": {"use_relations": True, "edge_feature": "bond", "edge_weight": "w", "direction": "both"},
}


@pytest.mark.parametrize("given", INPUTS)
@pytest.mark.parametrize("name", SIGNATURES)
def test_ideal_partitions_equal_brute_force(name, given):
    settings, signature, add_loops = SIGNATURES[name]
    inputs = {**INPUTS[given], **({"use_relations": True} if name == "wl" else {})}
    for seed in range(14):
        graph = untidy(seed)
        run = run_of(graph, **settings, **inputs, features=("x",) * (seed % 3 > 0))
        boxes = inboxes(graph, **inputs)
        if add_loops:
            kind = LOOP if run.structure.kinds is not None else (False, None)
            boxes = [add_loops(v, box, kind, "edge_weight" in inputs) for v, box in enumerate(boxes)]
        colours = numbered_in_order(graph.node_data["x"].texts()) if seed % 3 else [0] * graph.node_count
        for layer in range(7):
            assert same_partition(run.ideal(layer), colours), (seed, layer)
            assert sorted(set(run.ideal(layer))) == list(range(run.refinement.count(layer)))
            colours = numbered_in_order([signature(v, boxes, colours) for v in range(graph.node_count)])


@cache
def small_connected_graphs():
    return from_networkx(nx.disjoint_union_all(g for g in nx.graph_atlas_g()[1:] if nx.is_connected(g)))


@pytest.mark.parametrize(("model", "expected"), [("wl", [1, 7, 408, 3360]), ("gcn", [1, 399, 3352, 4532])])
def test_class_counts_on_all_connected_graphs_up_to_seven_nodes(model, expected):
    assert run_of(small_connected_graphs(), model).class_counts() == expected


@pytest.mark.parametrize("model", ["gin", "sum", "gcn"])
def test_the_plain_float_pass_reaches_exactly_the_ideal_partition(model):
    run = run_of(small_connected_graphs(), model, dtype="float64", width=16)
    rows = run.model.full_forward(run.network, run.network.tensor(np.ones((run.graph.node_count, 1))))
    assert same_partition(coinciding(rows.numpy(), 1e-11), run.ideal(3))


@pytest.mark.parametrize("name", SIGNATURES)
def test_wl_bounds_every_message_passing_model(name):
    for seed in range(20):
        run = run_of(untidy(seed), **SIGNATURES[name][0])
        # GCN and GAT replace the loops, and GCN reads one hop further.
        bound = run_of(run.graph, "wl").refinement if name == "wl" else run.wl.refinement
        if name in ("gcn", "gat"):
            bound = run.wl.model.refine(run.prepared, run.settings)
        assert all(refines(bound.ideal(k + (name == "gcn")), run.ideal(k)) for k in range(5))


def test_gcn_separates_what_one_round_of_wl_does_not():
    path = drawn("0-1 1-2 2-3 3-4")
    assert run_of(path, "gcn", layers=1, init="textbook").embedding(1)[1:3, 0] == pytest.approx([1.0749, 1], abs=1e-4)
    assert run_of(path, "gcn").class_counts()[1] == 3


def test_gcn_merges_regular_graphs_of_any_degree():
    assert run_of(drawn("0-1 2-3 3-4 4-2"), "gcn").class_counts() == [1, 1, 1, 1]


def test_gcn_refuses_a_degree_that_is_not_positive():
    graph = drawn("0-1", edge_data={"w": Column.of_numbers([-1.0])})
    with pytest.raises(ExplorerError, match="not positive"):
        run_of(graph, "gcn", edge_weight="w").ideal(1)


@pytest.mark.parametrize(("place", "collides_with"), [("apart", "bb"), ("inside", "abb")])
def test_the_two_forms_of_mean_are_incomparable(place, collides_with):
    stars = drawn("b-1 bb-2 bb-3 abb-4 abb-5 abb-6", ["b", "bb", "abb"], x="aaabbbabb")
    classes = run_of(stars, "mean", node=place).ideal(1)
    assert [name for name in ("bb", "abb") if classes[stars.index(name)] == classes[0]] == [collides_with]


def test_gin_0_can_alternate_for_ever():
    run = run_of(drawn("0-1 1-2 2-3 3-0", x="abbb"), epsilon=0, layers="stable")
    assert run.stability() == "repeats every 2 rounds from 0"
    assert same_partition(run.ideal(1000), "abbb") and same_partition(run.ideal(1001), "bbab")
