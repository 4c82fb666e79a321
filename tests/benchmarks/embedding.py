"""GIN with 3 layers of width 64, refinement included, against PyTorch Geometric's forward pass alone."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np

import explorer
from explorer.analysis.coincidence import relative_distance
from explorer.graph import Column, generators
from tests.benchmarks import Benchmark, Result, race
from tests.benchmarks.refinement import edge_index, large_random_graph
from tests.sample_graphs import run_of


def pyg_gin(network, arcs, csr, x=None):
    """The forward pass of PyG's GIN with the weights of `network`, on `x` or else constant input."""
    import torch
    from torch import nn
    from torch_geometric.nn import GINConv
    from torch_geometric.utils import to_torch_csr_tensor

    count = network.structure.node_count
    arcs = arcs.to(network.device)
    if csr:
        with warnings.catch_warnings(action="ignore"):
            arcs = to_torch_csr_tensor(arcs.flip(0), size=count)
    convs = []
    for layer in map(network.layer, range(1, network.depth + 1)):
        first, second = (nn.Linear(*layer[f"mlp.{n}.weight"].shape[::-1]) for n in (0, 1))
        convs.append(GINConv(nn.Sequential(first, nn.GELU(), second, nn.GELU()), eps=0.5).to(network.device))
        for number, linear in enumerate((first, second)):
            linear.weight.data, linear.bias.data = layer[f"mlp.{number}.weight"], layer[f"mlp.{number}.bias"]

    @torch.inference_mode()
    def forward():
        h = torch.ones(count, 1, device=network.device) if x is None else x
        for conv in convs:
            h = conv(h, arcs)
        return h

    return forward


def against_pyg(build_graph, csr=False):
    graph = build_graph()
    peer = pyg_gin(run_of(graph).network, edge_index(graph), csr)
    times, (ours, theirs) = race(lambda: explorer.embed(graph, "gin", 3, width=64, device="cpu"), peer, rounds=9)
    assert relative_distance(ours, theirs.numpy()).max() < 1e-4
    return Result(*times)


def with_real_features():
    """Each turn gets a graph of its own, so that nothing is cached."""
    import torch

    plain = large_random_graph()
    x = np.random.default_rng(0).standard_normal((plain.node_count, 64), dtype=np.float32)
    values = x.astype(np.float64)

    def graph():
        return replace(plain, node_data={"x": Column(values)})

    def embed():
        return explorer.embed(graph(), "gin", 3, width=64, features=["x"], device="cpu")

    network = run_of(graph(), width=64, features=("x",)).network
    times, (ours, theirs) = race(embed, pyg_gin(network, edge_index(plain), True, torch.from_numpy(x)), rounds=9)
    assert relative_distance(ours, theirs.numpy()).max() < 1e-4
    return Result(*times)


BENCHMARKS = (
    Benchmark("gin-features", "PyG on CSR", 1, with_real_features),
    Benchmark("gin", "PyG on edge_index", 3, partial(against_pyg, large_random_graph)),
    Benchmark("gin-csr", "PyG on CSR", 1, partial(against_pyg, large_random_graph, csr=True)),
    Benchmark("gin-grid", "PyG on edge_index", 10, partial(against_pyg, partial(generators.grid, 316, 316))),
)
