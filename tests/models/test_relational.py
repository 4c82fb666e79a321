from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import torch

from explorer.analysis.explain import explain
from explorer.analysis.pairs import NodePair
from explorer.analysis.run import Run
from explorer.arrays import by_first_appearance
from explorer.graph import Column, Graph
from explorer.library import all_examples
from explorer.models import Settings, find_model
from explorer.models.settings import TrainedWeights

RELATIONS, TYPES = ("a", "b", "c"), ("s", "t")


def typed_graph(seed, nodes=30, edges=60):
    random = np.random.default_rng(seed)
    return Graph(
        tuple(map(str, range(nodes))),
        *random.integers(nodes, size=(2, edges)),
        directed=True,
        relations=Column(np.arange(edges) % 3, RELATIONS),
        node_types=Column(np.arange(nodes) % 2, TYPES),
    )


def run_of(graph, **changes):
    return Run(graph, Settings(dtype="float64", width=8, layers=2, device="cpu").changed(**changes))


def second_layer(run):
    """Its weights, its input and its output."""
    return run.network.layer(2), torch.tensor(run.embedding(1)), run.embedding(2)


def edge_index(graph, which=slice(None)):
    return torch.tensor(np.stack([graph.sources[which], graph.targets[which]]))


@pytest.mark.parametrize("within", ["mean", "sum", "max"])
@pytest.mark.parametrize("decomposition", ["full", "block", "basis"])
def test_rgcn_matches_pyg(decomposition, within):
    from torch_geometric.nn import RGCNConv

    graph = typed_graph(0)
    run = run_of(graph, model="rgcn", within=within, decomposition=decomposition)
    layer, h, ours = second_layer(run)
    shape = {"full": {}, "block": {"num_blocks": 4}, "basis": {"num_bases": 2}}[decomposition]
    conv = RGCNConv(8, 8, 3, aggr=within, **shape).double()
    conv.weight.data = layer["bases" if decomposition == "basis" else "relations"].reshape(conv.weight.shape)
    conv.root.data, conv.bias.data = layer["own.weight"].T, layer["own.bias"]
    if decomposition == "basis":
        conv.comp.data = layer["mixture"]
    theirs = torch.nn.functional.gelu(conv(h, edge_index(graph), torch.tensor(graph.relations.values)))
    assert np.allclose(ours, theirs.detach(), atol=1e-12)
    counts = run.model.parameter_counts(run.settings, 3, 8, 8)
    assert counts[decomposition] == sum(weight.numel() for weight in conv.parameters())


@pytest.mark.parametrize("across", ["sum", "mean", "max", "concat"])
def test_the_design_space_matches_heteroconv(across):
    from torch_geometric.nn import HeteroConv, SAGEConv

    graph = typed_graph(1, edges=120)
    layer, h, ours = second_layer(run_of(graph, model="rgcn", across=across, per_type_after=True))
    convs = {("n", name, "n"): SAGEConv(8, 8, root_weight=False, bias=False).double() for name in RELATIONS}
    for conv, matrix in zip(convs.values(), layer["relations"], strict=True):
        conv.lin_l.weight.data = matrix[0].T
    edges = {key: edge_index(graph, graph.relations.values == number) for number, key in enumerate(convs)}
    heard = HeteroConv(convs, aggr=across.replace("concat", "cat"))({"n": h}, edges)["n"]
    if across == "concat":
        heard = heard @ layer["concat"].reshape(24, 8)
    hidden, types = torch.nn.functional.gelu(heard + layer.linear("own", h)), torch.tensor(graph.node_types.values)
    after = torch.einsum("ni,nio->no", hidden, layer["after.weight"][types, 0]) + layer["after.bias"][types]
    assert np.allclose(ours, torch.nn.functional.gelu(after).detach(), atol=1e-12)


@pytest.mark.parametrize("heads", [1, 4])
def test_hgt_matches_pyg(heads):
    from torch_geometric.nn import HGTConv

    graph = typed_graph(2, edges=90)
    layer, h, ours = second_layer(run_of(graph, model="hgt", heads=heads))
    triples = np.column_stack([graph.sources % 2, graph.relations.values, graph.targets % 2])
    distinct = np.unique(triples, axis=0)
    keys = [(TYPES[source], RELATIONS[relation], TYPES[target]) for source, relation, target in distinct]
    conv = HGTConv(8, 8, (list(TYPES), keys), heads=heads).double()
    for number, name in enumerate(TYPES):
        parts = ("key", "query", "value")
        conv.kqv_lin.lins[name].weight.data = torch.cat([layer[f"{part}.weight"][number, 0].T for part in parts])
        conv.kqv_lin.lins[name].bias.data = torch.cat([layer[f"{part}.bias"][number] for part in parts])
        conv.out_lin.lins[name].weight.data = layer["out.weight"][number, 0].T
        conv.out_lin.lins[name].bias.data = layer["out.bias"][number]
        conv.skip[name].data = layer["skip"][number]
    for theirs, name in ((conv.k_rel, "attention"), (conv.v_rel, "message")):
        theirs.weight.data = layer[name][distinct[:, 1]].transpose(0, 1).flatten(0, 1)
    for key, relation in zip(keys, distinct[:, 1], strict=True):
        conv.p_rel["__".join(key)].data = layer["prior"][relation][None]
    edges = {key: edge_index(graph, (triples == row).all(axis=1)) // 2 for key, row in zip(keys, distinct, strict=True)}
    out = conv({"s": h[::2], "t": h[1::2]}, edges)
    for number, name in enumerate(TYPES):
        assert np.allclose(ours[number::2], torch.nn.functional.gelu(out[name]).detach(), atol=1e-12)


def signature(way, heard):
    """`heard` counts the pairs (relation, colour)."""
    by_relation = Counter(relation for relation, _ in heard.elements())
    value = {
        "sum": lambda key: heard[key],
        "max": lambda key: 1,
        "mean": lambda key: Fraction(heard[key], by_relation[key[0]]),
        "joint": lambda key: Fraction(heard[key], heard.total()),
    }[way]
    return frozenset((key, value(key)) for key in heard)


@pytest.mark.parametrize(
    ("way", "changes"),
    [
        ("mean", {"model": "rgcn"}),
        ("mean", {"model": "rgcn", "decomposition": "basis", "bases": 1, "across": "mean"}),
        ("mean", {"model": "rgcn", "across": "max"}),
        ("sum", {"model": "rgcn", "within": "sum", "decomposition": "block", "across": "concat"}),
        ("max", {"model": "rgcn", "within": "max", "per_type_before": True, "per_type_after": True}),
        ("joint", {"model": "hgt"}),
    ],
)
def test_the_ideal_partition_is_the_signature_and_seeded_weights_attain_it(way, changes):
    graph = typed_graph(3, nodes=300, edges=500)
    run = run_of(graph, width=32, **changes)
    colours = graph.node_types.values
    for layer in (1, 2):
        heard = [Counter() for _ in colours]
        for source, relation, target in zip(graph.sources, graph.relations.values, graph.targets, strict=True):
            heard[target][relation, colours[source]] += 1
        numbers = {}
        keys = [(colour, signature(way, counts)) for colour, counts in zip(colours, heard, strict=True)]
        colours = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        assert by_first_appearance(run.ideal(layer)).tolist() == colours.tolist()
        assert run.actual_count(layer) == len(numbers)
    plain = run.model.full_forward(run.network, run.network.tensor(run.prepared.input_rows(np.arange(300))))
    assert np.allclose(plain, run.embedding(2), atol=1e-12)


def test_rgcn_divides_by_the_count_within_each_relation():
    graph = Graph.from_edges(
        ["ph", "qh", "rh"],
        "hpqr",
        directed=True,
        relations=Column.of_text("aab"),
        node_data={"x": Column.of_numbers([0.0, 2, 4, 9])},
    )
    assert run_of(graph, model="rgcn", init="textbook", features="x").embedding(1)[0].tolist() == [12]


def test_parameter_counts_of_two_relations_at_width_32():
    counts = find_model("rgcn").parameter_counts(Settings(options={"bases": 1}), 2, 32, 32)
    assert counts == {"full": 3104, "block": 1568, "basis": 2082}


def test_why_says_when_relations_are_averaged_and_when_they_are_ignored():
    [papers] = all_examples()["relation-means"].build()
    pair = NodePair(papers.index("p1"), papers.index("p2"))
    averaged = explain(run_of(papers, model="rgcn", inverses=False), pair, 1)
    assert averaged.cause == "aggregator"
    assert "averages within each relation" in averaged.text
    assert not explain(run_of(papers, model="hgt"), pair, 1).collide

    two = Graph.from_edges(["ab", "cd"], relations=Column.of_text("xy"))
    ignored = explain(run_of(two, model="gin"), NodePair(0, 2), 1)
    assert ignored.cause == "ignored"
    assert "relations" in ignored.reason


def test_learned_inputs_replace_the_input_in_a_run():
    graph = Graph.from_edges(["ab", "bc", "ca"])
    weights = {name: values.numpy() for name, values in run_of(graph).network.weights.items()}
    trained = TrainedWeights({**weights, "inputs": np.array([[1.0], [2], [3]])})
    run = run_of(graph, trained=trained)
    assert run.class_counts() == [3, 3, 3]
    assert run.varied(trained=None).class_counts() == [1, 1, 1]
