"""Reading an edge list, and the command line from 100,000 nodes to a million."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import explorer
from explorer.graph import generators
from tests.benchmarks import Benchmark, Result, Unavailable, race


def write_random_edges(path, nodes):
    graph = generators.random_graph(nodes, 5 * nodes, seed=0)
    with path.open("w") as file:
        file.writelines(map("{} {}\n".format, graph.sources.tolist(), graph.targets.tolist()))
    return path


def reading():
    import networkx as nx

    with tempfile.TemporaryDirectory() as folder:
        path = write_random_edges(Path(folder, "edges.txt"), 100_000)
        times, (ours, theirs) = race(lambda: explorer.load(path), lambda: nx.read_edgelist(path))
    assert set(ours.names) == set(theirs) and ours.edge_count == theirs.number_of_edges()
    assert all(theirs.has_edge(ours.names[u], ours.names[v]) for u, v in zip(ours.sources, ours.targets, strict=True))
    return Result(*times)


def measured_command(*arguments):
    """The JSON that the command prints, its seconds and its peak megabytes."""
    if not hasattr(os, "wait4"):
        raise Unavailable("peak memory is read with wait4, which this system lacks")
    command = [sys.executable, "-m", "explorer", *map(str, arguments), "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    assert status == 0
    return json.loads(printed), seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _analyze(path):
    found, seconds, megabytes = measured_command("analyze", path, "--device", "cpu")
    assert len(set(found["actual"])) <= len(set(found["ideal"])) == found["classes"][3] > 0.99 * len(found["nodes"])
    return seconds, megabytes


def scaling():
    with tempfile.TemporaryDirectory() as folder:
        small = _analyze(write_random_edges(Path(folder, "small.txt"), 100_000))
        large = _analyze(write_random_edges(Path(folder, "large.txt"), 1_000_000))
    return Result(large[0], small[0], {"peak_megabytes": large[1], "peer_peak_megabytes": small[1]})


BENCHMARKS = (
    Benchmark("read", "networkx", 3, reading),
    Benchmark("million", "a tenth of the size", 1 / 13, scaling),
)
