"""The layers and encodings past 1-WL against PyTorch Geometric and networkx, with copied weights, in float64."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch.nn.functional import gelu, linear
from torch_geometric import nn as pyg
from torch_geometric import transforms, utils

from explorer import from_networkx
from explorer.graph.parts import union
from tests.sample_graphs import run_of

NETWORK = nx.connected_watts_strogatz_graph(14, 3, 0.4, seed=1)
NETWORK.add_edges_from([(0, 2), (1, 2), (0, 1), (5, 9)])


def run_on(model, graph=None, **settings):
    return run_of(graph or from_networkx(NETWORK), model, dtype="float64", width=8, **settings)


def arcs(network):
    return utils.from_networkx(network).edge_index


def graph_conv(layer):
    conv = pyg.GraphConv(1, 1)
    conv.lin_rel.weight.data, conv.lin_rel.bias.data = layer["neighbours.weight"], layer["neighbours.bias"]
    conv.lin_root.weight.data = layer["own.weight"]
    return conv


def agree(ours, theirs):
    return np.allclose(ours, theirs.detach().numpy(), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_id_gnn_is_graph_conv_on_each_ego_network(layers):
    run = run_on("idgnn", layers=layers)
    for root in NETWORK:
        ego = nx.ego_graph(NETWORK, root, layers)
        mark, edges = torch.tensor([[float(node == root)] for node in ego]).double(), arcs(ego)
        h = torch.ones_like(mark)
        for number in range(1, layers + 1):
            h = gelu(graph_conv(run.network.layer(number))((torch.cat([h, mark * h], dim=1), h), edges))
        assert agree(run.embedding(layers)[root], h[list(ego).index(root)])


def encoded_sum(run, x):
    h = torch.tensor(x)
    for layer in map(run.network.layer, range(1, run.depth + 1)):
        sent = gelu(linear(h, layer["encode.weight"], layer["encode.bias"])) if layer.number == 1 else h
        h = gelu(graph_conv(layer)((sent, h), arcs(NETWORK)))
    return h


def test_id_gnn_fast_is_graph_conv_on_the_closed_walks():
    run, matrix = run_on("idgnn-fast"), nx.to_numpy_array(NETWORK)
    walks = [np.log1p(np.linalg.matrix_power(matrix, k).diagonal()) / k for k in (1, 2, 3)]
    assert agree(run.embedding(3), encoded_sum(run, np.column_stack(walks)))


def test_the_normalised_variant_takes_powers_of_the_matrix_of_gcn():
    edges, weights = pyg.conv.gcn_conv.gcn_norm(arcs(NETWORK), dtype=torch.float64)
    matrix = utils.to_dense_adj(edges, edge_attr=weights)[0]
    expected = torch.stack([matrix.matrix_power(k).diagonal() for k in range(1, 11)], dim=1)
    assert agree(run_on("idgnn-fast", normalised=True, walks=10).prepared.features[-1].numbers, expected)


def test_distance_encoding_is_graph_conv_on_each_targets_distances():
    run = run_on("de")
    for target in NETWORK:
        hops = np.array([nx.shortest_path_length(NETWORK, target, node) for node in NETWORK])
        x = np.column_stack([np.ones(14), np.eye(9)[np.minimum(hops + 1, 8)], np.sin(hops)])
        assert agree(run.embedding(3)[target], encoded_sum(run, x)[target])
    fixed = run_on("de", targets="13")
    assert agree(fixed.embedding(3), encoded_sum(fixed, x[:, 1:]))


def test_the_random_walk_encoding():
    expected = transforms.AddRandomWalkPE(6)(utils.from_networkx(NETWORK)).random_walk_pe
    assert np.allclose(run_on("gps", dimensions=6).prepared.features[-1].numbers, expected, atol=1e-6)


def test_the_laplacian_encoding_up_to_sign():
    encode = transforms.AddLaplacianEigenvectorPE(4, is_undirected=True)
    expected = encode(utils.from_networkx(NETWORK)).laplacian_eigenvector_pe.numpy()
    vectors, squares = (
        run_on("gps", positional=name, dimensions=4).prepared.features[-1].numbers
        for name in ("laplacian", "projectors")
    )
    assert np.allclose(vectors @ vectors.T, expected @ expected.T, atol=1e-5)
    assert np.allclose(squares, expected**2, atol=1e-5)


@pytest.mark.parametrize("local", [True, False])
def test_the_transformer_is_gps_conv(local):
    networks = [NETWORK, nx.path_graph(5)]
    graph = union([from_networkx(network) for network in networks])
    run = run_on("gps", graph, local=local, layers=2)
    h = torch.tensor(run.prepared.input_rows(np.arange(19)))
    h = gelu(linear(h, run.network.layer(1)["encode.weight"], run.network.layer(1)["encode.bias"]))
    for layer in map(run.network.layer, (1, 2)):
        conv = pyg.GPSConv(8, graph_conv(layer) if local else None, act="gelu", norm=None).double()
        conv.attn.in_proj_weight.data = torch.cat([layer[f"{name}.weight"] for name in ("query", "key", "value")])
        conv.attn.in_proj_bias.data = torch.cat([layer[f"{name}.bias"] for name in ("query", "key", "value")])
        for name, part in (("out", conv.attn.out_proj), ("mlp.0", conv.mlp[0]), ("mlp.1", conv.mlp[3])):
            part.weight.data, part.bias.data = layer[f"{name}.weight"], layer[f"{name}.bias"]
        h = conv(h, arcs(nx.disjoint_union_all(networks)), torch.tensor(graph.parts))
    assert agree(run.embedding(2), h)


def test_p_gnn_follows_its_equation():
    """PyG has no P-GNN, so this is the layer node by node."""
    run, hops = run_on("pgnn", layers=2, cutoff=3), dict(nx.all_pairs_shortest_path_length(NETWORK))
    h = torch.ones(14, 1, dtype=torch.float64)

    def message(layer, h, v, anchors):
        nearest = [u for u in anchors if hops[v][u] == min(hops[v][other] for other in anchors)]
        s = 1 / (hops[v][nearest[0]] + 1) if hops[v][nearest[0]] <= 3 else 0
        own, both = linear(h[v], layer["own.weight"], layer["own.bias"]), [layer["near.weight"], layer["anchor.weight"]]
        return torch.stack([gelu(own + torch.cat(both, 1) @ (s * torch.cat([h[v], h[u]]))) for u in nearest]).mean(0)

    for layer in map(run.network.layer, (1, 2)):
        rows = [torch.stack([message(layer, h, v, s.tolist()) for s in run.prepared.sets]) for v in NETWORK]
        h = torch.stack(rows).mean(dim=1)
        assert agree(run.embedding(layer.number), (torch.stack(rows) @ layer["w"]).tanh())
