"""Each layer against PyTorch Geometric's, with copied weights, in float64."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as pyg

from explorer.graph.parts import merge_parallel
from tests.sample_graphs import run_of, untidy

ACTIVATIONS = {"gelu": nn.GELU(), "relu": nn.ReLU(), "tanh": nn.Tanh()}


def copied(layer, name, into=None):
    weight = layer[f"{name}.weight"]
    into = nn.Linear(*weight.shape[::-1]) if into is None else into
    into.weight.data = weight
    if into.bias is not None:
        into.bias.data = layer[f"{name}.bias"]
    return into


def mlp(layer, name):
    activation = ACTIVATIONS[layer.network.settings.activation]
    return nn.Sequential(copied(layer, f"{name}.0"), activation, copied(layer, f"{name}.1"))


def gin(layer, h, arcs, weights):
    h = mlp(layer, "f")(h) if layer.option("form") == "general" else h
    # The constructor would draw the MLP afresh, so it is set afterwards.
    conv = pyg.GINConv(nn.Identity(), eps=layer.option("epsilon"))
    conv.nn = mlp(layer, "mlp")
    return conv(h, arcs)


def graph_conv(aggregator):
    def oracle(layer, h, arcs, weights):
        conv = pyg.GraphConv(h.shape[1], layer.network.width, aggr=aggregator)
        copied(layer, "neighbours", conv.lin_rel)
        copied(layer, "own", conv.lin_root)
        return conv(h, arcs, weights)

    return oracle


def sage(layer, h, arcs, weights):
    name, inside = layer.network.model.name, layer.option("node") == "inside"
    project = name == "max" and layer.option("project")
    conv = pyg.SAGEConv(h.shape[1], layer.network.width, aggr=name, root_weight=not inside, project=project)
    copied(layer, "neighbours", conv.lin_l)
    if project:
        copied(layer, "project", conv.lin)
    if inside:
        return conv(h, torch.cat([arcs, torch.arange(len(h)).repeat(2, 1)], dim=1))
    copied(layer, "own", conv.lin_r)
    return conv(h, arcs)


def gcn(layer, h, arcs, weights):
    conv = pyg.GCNConv(h.shape[1], layer.network.width)
    conv.lin.weight.data, conv.bias.data = layer["linear.weight"], layer["linear.bias"]
    return conv(h, arcs, weights)


def gat(layer, h, arcs, weights):
    conv = pyg.GATConv(h.shape[1], layer.network.width)
    conv.lin.weight.data, conv.bias.data = layer["linear.weight"], layer["linear.bias"]
    conv.att_src.data, conv.att_dst.data = layer["sender"][None, None], layer["receiver"][None, None]
    return conv(h, arcs)


def gine(layer, h, arcs, weights):
    conv = pyg.GINEConv(nn.Identity(), eps=layer.option("epsilon"))
    conv.nn = mlp(layer, "mlp")
    structure = layer.network.structure
    bonds = [structure.graph.edge_data["bond"].text(edge) for edge in edges_behind_arcs(structure.graph)]
    return conv(h, arcs, layer["kinds"][[structure.kind_names.index(bond) for bond in bonds]])


def edges_behind_arcs(graph):
    back = [] if graph.directed else np.flatnonzero(graph.sources != graph.targets).tolist()
    return [*range(graph.edge_count), *back]


def arcs_of(graph):
    back = edges_behind_arcs(graph)[graph.edge_count :]
    return torch.tensor(np.hstack([[graph.sources, graph.targets], [graph.targets[back], graph.sources[back]]]))


# PyG fixes ReLU inside GINEConv and inside SAGEConv's projection.
CASES = {
    "gin": (gin, {"model": "gin"}),
    "gin-0": (gin, {"model": "gin", "epsilon": 0, "activation": "tanh"}),
    "gin-trainable": (gin, {"model": "gin", "epsilon": 0.25, "train_epsilon": True}),
    "gin-general": (gin, {"model": "gin", "form": "general"}),
    "gine": (gine, {"model": "gin", "edge_feature": "bond", "activation": "relu"}),
    "sum": (graph_conv("add"), {"model": "sum"}),
    "sum-weighted": (graph_conv("add"), {"model": "sum", "edge_weight": "w"}),
    "mean": (sage, {"model": "mean"}),
    "mean-inside": (sage, {"model": "mean", "node": "inside"}),
    "mean-weighted": (graph_conv("mean"), {"model": "mean", "edge_weight": "w"}),
    "max": (sage, {"model": "max", "activation": "relu"}),
    "max-inside": (sage, {"model": "max", "node": "inside", "activation": "relu"}),
    "max-plain": (sage, {"model": "max", "project": False}),
    "max-plain-inside": (sage, {"model": "max", "project": False, "node": "inside"}),
    "max-weighted": (graph_conv("max"), {"model": "max", "project": False, "edge_weight": "w"}),
    "gcn": (gcn, {"model": "gcn"}),
    "gcn-weighted": (gcn, {"model": "gcn", "edge_weight": "w"}),
    "gat": (gat, {"model": "gat"}),
}


@pytest.mark.parametrize("case", CASES)
@torch.no_grad()
def test_every_layer_matches_pytorch_geometric(case):
    oracle, settings = CASES[case]
    for seed in range(6):
        # Of parallel weighted loops, GCNConv keeps an arbitrary one.
        graph = merge_parallel(untidy(seed, 30)) if case == "gcn-weighted" else untidy(seed, 30)
        run = run_of(graph, dtype="float64", width=8, seed=seed, **settings)
        weights = torch.tensor(graph.edge_data["w"].values[edges_behind_arcs(graph)])
        h = torch.tensor(run.embedding(0))
        for number in range(1, 4):
            h = oracle(run.network.layer(number), h, arcs_of(graph), weights if "edge_weight" in settings else None)
            h = ACTIVATIONS[run.settings.activation](h)
            np.testing.assert_allclose(run.embedding(number), h.numpy(), rtol=0, atol=1e-9)
