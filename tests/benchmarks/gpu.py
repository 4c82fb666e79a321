"""The GPU against PyTorch Geometric on the same card, and against the CPU. None of this needs Qt."""

import os
from pathlib import Path

import numpy as np

import explorer
from explorer.analysis.coincidence import relative_distance
from explorer.analysis.comparison import compare_pairs
from explorer.errors import LimitError
from explorer.graph import generators
from explorer.graph.parts import part, side_by_side
from tests.benchmarks import Benchmark, Result, Unavailable, race
from tests.benchmarks.embedding import pyg_gin
from tests.benchmarks.refinement import edge_index
from tests.sample_graphs import run_of

DATA = Path(os.environ.get("GNN_EXPLORER_DATA", Path(__file__).parents[3] / "shared" / "data"))


def _gpu():
    import torch

    if not torch.cuda.is_available():
        raise Unavailable("there is no CUDA device")
    return "cuda"


def gin(device=None, nodes=1_000_000):
    """The forward pass alone, with the graph already on the device for both. The peer is PyG's faster path."""
    import torch

    device = device or _gpu()
    graph = generators.random_graph(nodes, 10 * nodes, seed=0)
    run = run_of(graph, device=device)
    ones = run.network.tensor(np.ones((nodes, 1)))
    ours = torch.inference_mode()(lambda: run.model.full_forward(run.network, ones))
    peers = [pyg_gin(run.network, edge_index(graph), csr) for csr in (False, True)]

    def finished(forward):
        # Reading one number waits for the device.
        return lambda: ((rows := forward()), rows[0, 0].item())[0]

    (time, *peer_times), (rows, *expected) = race(*map(finished, (ours, *peers)))
    assert all(relative_distance(rows.cpu().numpy(), other.cpu().numpy()).max() < 1e-3 for other in expected)
    [whole], _ = race(lambda: explorer.embed(graph, device=device), rounds=2)
    return Result(time, min(peer_times), {"embed_with_refinement_and_transfers_seconds": whole})


def wl(device=None, nodes=1_000_000):
    device = device or _gpu()
    graph = generators.random_graph(nodes, 10 * nodes, seed=0)
    times, answers = race(*(lambda d=d: explorer.refine(graph, "wl", 3, device=d).ideal(3) for d in (device, "cpu")))
    assert np.array_equal(*answers)
    return Result(*times)


def four_wl(device=None, folder=DATA / "expressiveness" / "brec"):
    """Every pair of BREC that is within the limits of 4wl."""
    device = device or _gpu()
    if not folder.is_dir():
        raise Unavailable("BREC is absent; set GNN_EXPLORER_DATA to the folder of the public data sets")
    files = [explorer.load(path) for path in sorted(folder.glob("*.g6"))]
    pairs = [side_by_side(part(f, n), part(f, n + 1)) for f in files for n in range(0, f.graph_count, 2)]

    def verdict(pair, device):
        try:
            return compare_pairs(run_of(pair, "4wl", layers="stable", device=device)).separated
        except LimitError:
            return None

    times, answers = race(*(lambda d=d: [verdict(pair, d) for pair in pairs] for d in (device, "cpu")), rounds=2)
    assert answers[0] == answers[1]
    return Result(*times, {"pairs_decided": len(pairs) - answers[0].count(None)})


BENCHMARKS = (
    Benchmark("gpu-gin", "PyG's best path", 1, gin),
    Benchmark("gpu-wl", "the CPU", 1, wl),
    Benchmark("gpu-4wl", "the CPU", 20, four_wl),
)
