"""1-WL: three rounds on a large random graph, and many rounds on a path."""

import tracemalloc
from dataclasses import replace

import numpy as np

import explorer
from explorer.graph import generators
from tests.benchmarks import Benchmark, Result, race
from tests.sample_graphs import same_partition


def large_random_graph():
    return generators.random_graph(100_000, 500_000, seed=0)


def edge_index(graph):
    import torch

    return torch.tensor(np.hstack([[graph.sources, graph.targets], [graph.targets, graph.sources]]))


def _three_rounds_against(graph, peer):
    def refine():
        return explorer.refine(unused.pop(), "wl", 3, device="cpu").ideal(3)

    unused = [replace(graph) for _ in range(15)]  # a copy has nothing cached
    (ours, theirs), answers = race(refine, peer, rounds=len(unused))
    assert same_partition(*answers)
    return Result(ours, theirs)


def against_networkx():
    import networkx as nx

    graph = large_random_graph()
    theirs = nx.empty_graph(graph.node_count)
    theirs.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    converted = explorer.from_networkx(theirs)
    nx.set_node_attributes(theirs, "0", "x")

    def peer():
        hashes = nx.weisfeiler_lehman_subgraph_hashes(theirs, node_attr="x", iterations=3)
        return [hashes[node][-1] for node in theirs]

    return _three_rounds_against(converted, peer)


def against_pyg():
    import torch
    from torch_geometric.nn import WLConv

    graph = large_random_graph()
    arcs = edge_index(graph)

    def peer():
        colours = torch.zeros(graph.node_count, dtype=torch.long)
        for _ in range(3):
            colours = WLConv()(colours, arcs)
        return colours.tolist()

    return _three_rounds_against(graph, peer)


def long_path():
    def settle(graph):
        return lambda: explorer.refine(graph, "wl", "stable", device="cpu")

    paths = [generators.path(nodes) for nodes in (40_000, 4000)]
    times, answers = race(*map(settle, paths))
    peaks = []
    for graph, partitions in zip(paths, answers, strict=True):
        from_an_end = np.minimum(np.arange(graph.node_count), np.arange(graph.node_count)[::-1])
        for layer in (1, 1000, partitions.layers):
            assert same_partition(partitions.ideal(layer), np.minimum(from_an_end, layer))
        tracemalloc.start()
        settle(graph)()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    return Result(*times, {"peak_megabytes": peaks[0], "peer_peak_megabytes": peaks[1]})


BENCHMARKS = (
    Benchmark("wl", "networkx", 50, against_networkx),
    Benchmark("wl-pyg", "PyG's WLConv", 50, against_pyg),
    Benchmark("wl-path", "a path a tenth as long", 1 / 15, long_path),
)
