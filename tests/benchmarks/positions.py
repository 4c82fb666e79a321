"""How P-GNN's time grows, and how soon work past a limit is refused."""

import math
import time

import networkx as nx
import pytest

import explorer
from explorer.errors import LimitError
from explorer.graph import Graph, generators
from tests.benchmarks import Benchmark, Result, race
from tests.benchmarks.refinement import large_random_graph

SMALL = 2000
LARGE = 20_000
#: n log² n grows 17 times from the one to the other; "near" allows half as much again.
_GROWTH = 1.5 * LARGE * math.log(LARGE) ** 2 / (SMALL * math.log(SMALL) ** 2)


def pgnn():
    graphs = [generators.random_graph(nodes, 5 * nodes, seed=0) for nodes in (LARGE, SMALL)]
    times, answers = race(*(lambda graph=graph: explorer.embed(graph, "pgnn", 3) for graph in graphs), rounds=3)
    assert [len(rows) for rows in answers] == [LARGE, SMALL]
    return Result(*times)


def refusals():
    """The slowest refusal among the models that are past a limit on these graphs."""
    large = large_random_graph()
    dense = generators.random_graph(7000, 100_000, seed=0)
    # So close to its limit that no sample of the nodes can tell, and all must be counted.
    borderline = Graph.from_edges(nx.barabasi_albert_graph(14_000, 3, seed=0).edges)
    cases = [(name, dense) for name in ("3wl", "4wl", "random", "spd", "subgraph")]
    cases += [("gps", large), ("pgnn", large), ("de", borderline), ("gsn", generators.complete(700))]
    explorer.embed(generators.path(300), "de", 3)  # loads the libraries
    more = {}
    for name, graph in cases:
        start = time.perf_counter()
        with pytest.raises(LimitError):
            explorer.embed(graph, name, 3)
        more[f"{name}_seconds"] = time.perf_counter() - start
    return Result(max(more.values()), 1.0, more)


BENCHMARKS = (
    Benchmark("pgnn", "a tenth of the size", 1 / _GROWTH, pgnn),
    Benchmark("refusals", "the aim", 1, refusals),
)
