"""The automatic layout of a large random graph, which has no structure to exploit."""

from explorer.graph import generators
from explorer.layout import EDGE_LENGTH, automatic_layout
from tests.benchmarks import Benchmark, Result, race


def scaling():
    from scipy.spatial import KDTree

    graphs = [generators.random_graph(nodes, 5 * nodes, seed=0) for nodes in (100_000, 10_000)]
    times, (positions, _) = race(*(lambda graph=graph: automatic_layout(graph) for graph in graphs), rounds=2)
    assert KDTree(positions).query(positions, 2)[0][:, 1].min() > 0.25 * EDGE_LENGTH
    return Result(*times)


BENCHMARKS = (Benchmark("layout", "a tenth of the size", 1 / 13, scaling),)
