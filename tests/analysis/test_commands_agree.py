"""On random small graphs with every kind of input, explain, ladder, compare and audit give one answer."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from explorer import from_networkx
from explorer.analysis.audit.ceilings import audit
from explorer.analysis.comparison import compare_pairs
from explorer.analysis.explain import explain
from explorer.analysis.hierarchy import ABOVE, BELOW, BETWEEN, EQUAL, Hierarchy
from explorer.analysis.ladder import compare_models
from explorer.analysis.pairs import GraphPair, NodePair
from explorer.analysis.run import Run
from explorer.analysis.targets import find_target
from explorer.graph import Column
from explorer.graph.parts import part, side_by_side
from explorer.models import find_model
from tests.analysis.random_inputs import EDGES, FEATURES, random_collection
from tests.sample_graphs import run_of

MODELS = ("wl", "gin", "sum", "mean", "max", "gcn", "rgcn", "hgt", "idgnn", "de")
CASES = 150


def only_given(graph, settings):
    """Without the attributes that the settings leave out, which would make nearly every cause `ignored`."""
    nodes = {choice.partition(":")[0] for choice in settings["features"]}
    edges = {*settings.get("edge_feature", ()), settings.get("edge_weight")}
    return replace(
        graph,
        node_data={name: column for name, column in graph.node_data.items() if name in nodes},
        edge_data={name: column for name, column in graph.edge_data.items() if name in edges},
    )


def case(seed, layers=(0, 1, 1, 2, "stable"), untidy=False):
    """Two graphs, and two nodes or the graphs themselves. Where it can, it picks two that collide or nearly do."""
    random = np.random.default_rng(seed)

    def pick(choices):
        return list(choices)[random.integers(len(choices))]

    edges = pick([*EDGES, "plain", "weights"])
    settings = {"features": pick([*FEATURES.values(), ()]), **EDGES[edges], "model": MODELS[seed % len(MODELS)]}
    settings |= {"layers": pick(layers), "readout": pick(["sum", "mean", "max"]), "width": 96, "dtype": "float64"}
    collection = random_collection(seed, 40, edges, untidy=untidy)
    if random.random() < 0.75:
        collection = only_given(collection, settings)
    whole, of_graphs = run_of(collection, **settings), random.random() < 0.5
    layer = min(whole.depth, pick([1, 1, 2]))
    classes = whole.graph_classes(layer) if of_graphs else whole.ideal(layer)
    owners = np.arange(40) if of_graphs else collection.parts
    alike = np.argwhere((classes[:, None] == classes) & (owners[:, None] < owners))
    first, second = pick(alike) if len(alike) else (0, len(classes) - 1)
    graph = side_by_side(part(collection, int(owners[first])), part(collection, int(owners[second])))
    if of_graphs:
        return run_of(graph, **settings), GraphPair(0, 1)
    offsets = collection.part_starts[owners[[first, second]]]
    nodes = int(first - offsets[0]), int(second - offsets[1] + graph.part_starts[1])
    return run_of(graph, **settings), NodePair(*nodes)


def untidy_case(seed):
    return case(seed, untidy=True)


def regular_case(seed):
    """Two regular graphs of one degree, which 1-WL separates only by their weights, if at all."""
    random = np.random.default_rng(seed)
    graphs = [from_networkx(nx.random_regular_graph(2 + seed % 2, 8, seed=seed + side)) for side in (0, 100)]
    graph = side_by_side(*graphs)
    weights = random.choice([1.0, 1.0, 1.0, 1.0, 2.0], graph.edge_count) if seed % 3 == 0 else np.ones(graph.edge_count)
    graph = replace(graph, edge_data={"weight": Column.of_numbers(weights)})
    settings = {"edge_weight": "weight", "readout": ("sum", "mean", "max")[seed // 2 % 3], "dtype": "float64"}
    run = run_of(graph, MODELS[seed % len(MODELS)], **settings, layers=2, width=96)
    return run, GraphPair(0, 1) if seed % 4 < 2 else NodePair(0, 8)


def as_networkx(run, nodes, marked=None):
    structure, graph = run.structure, nx.MultiDiGraph()
    graph.add_nodes_from((node, {"given": (structure.colours[node], node == marked)}) for node in nodes)
    for arc, (u, v) in enumerate(zip(structure.senders.tolist(), structure.receivers.tolist(), strict=True)):
        if u in graph:
            graph.add_edge(u, v, given=tuple(a[arc] for a in (structure.kinds, structure.weights) if a is not None))
    return graph


def symmetric_by_networkx(run, subject):
    if isinstance(subject, GraphPair):
        sides = [as_networkx(run, np.flatnonzero(run.graph.parts == side).tolist()) for side in (0, 1)]
    else:
        sides = [as_networkx(run, range(run.graph.node_count), node) for node in (subject.first, subject.second)]
    arcs_match = nx.isomorphism.categorical_multiedge_match("given", None)
    return nx.is_isomorphic(*sides, node_match=lambda a, b: a == b, edge_match=arcs_match)


def apart_by_plain_wl(run, subject):
    """1-WL on (kind, weight, colour) triples, written out."""
    graph = as_networkx(run, range(run.graph.node_count))
    colours = {node: str(given[0]) for node, given in graph.nodes(data="given")}
    for _ in graph:
        heard = {v: sorted((given, colours[u]) for u, _, given in graph.in_edges(v, data="given")) for v in graph}
        names = {}
        colours = {v: names.setdefault(repr((colours[v], heard[v])), len(names)) for v in graph}
    if isinstance(subject, NodePair):
        return colours[subject.first] != colours[subject.second]
    first, second = (sorted(colours[v] for v in graph if run.graph.parts[v] == side) for side in (0, 1))
    return first != second


@pytest.mark.parametrize(
    ("make", "seed"),
    [
        *((case, seed) for seed in range(CASES)),
        *((regular_case, seed) for seed in range(30)),
        # GCN refuses weighted degrees that are not positive.
        *((untidy_case, seed) for seed in range(60) if MODELS[seed % len(MODELS)] != "gcn"),
    ],
)
def test_every_cause_is_true_and_every_remedy_works(make, seed):
    run, subject = make(seed)
    found = explain(run, subject, run.depth)
    if found.verdict == "exact":
        assert found.collide == (not subject.separated(run, run.depth)), found.text
    assert found.cause not in ("weights", "rounding", "undecided"), found.text
    if found.cause in ("symmetric", "beyond-wl"):
        assert symmetric_by_networkx(run, subject) == (found.cause == "symmetric")
        assert not apart_by_plain_wl(run, subject)
    if found.cause == "aggregator":
        assert apart_by_plain_wl(run, subject)
    isomorphic = found.cause == "symmetric" and isinstance(subject, GraphPair)
    assert (found.remedy is not None) == (found.collide and not isomorphic), found.text
    if found.remedy is not None:
        mended = Run(run.graph, run.settings.changed(**found.remedy.changes))
        assert found.remedy.layer <= mended.depth and not subject.collides(mended, found.remedy.layer), found.text


@pytest.mark.parametrize("seed", range(0, 3 * CASES, 7))
def test_ladder_compare_and_audit_agree_with_explain(seed):
    run, subject = case(seed, layers=(0, 1, 2))
    found = explain(run, subject, run.depth)
    rung = next(rung for rung in compare_models(run, subject, 60) if rung.model == run.model.name)
    assert rung.verdict == found.verdict
    assert rung.separates == (not found.collide) or (found.verdict == "bound" and rung.separates)
    if isinstance(subject, GraphPair):
        assert compare_pairs(run).results == [rung.separates]
        graph = replace(run.graph, graph_data={"answer": Column.of_text("ab")})
    else:
        answers = [{subject.first: "a", subject.second: "b"}.get(node) for node in range(run.graph.node_count)]
        graph = replace(run.graph, node_data={**run.graph.node_data, "answer": Column.of_text(answers)})
    assert audit(graph, run.settings, find_target(graph, "answer")).last.ceiling == (1 if rung.separates else 0.5)


@pytest.mark.parametrize("seed", range(1000, 1020))
def test_given_enough_layers_each_tier_bounds_those_before_it(seed):
    run, subject = case(seed, layers=("stable",))
    run = run.varied(readout="sum")
    rungs = {rung.model: rung.separates for rung in compare_models(run, subject, 60)}
    tiers = [BELOW, EQUAL, BETWEEN, ABOVE]
    order = Hierarchy(run, subject.level)
    verdicts = [[rungs[name] for name in rungs if order.tier(find_model(name)) == tier] for tier in tiers]
    for place, verdict in enumerate(verdicts):
        if any(verdict):
            assert all(separates for later in verdicts[place + 1 :] for separates in later), rungs
    assert len(set(verdicts[1])) == 1 and rungs["3wl"] <= rungs["4wl"] <= rungs["exact"]
    if isinstance(subject, GraphPair):
        for name in MODELS:
            assert compare_pairs(run.varied(model=name)).results == [rungs[name]], name
