"""The strongest tests on BREC's 400 pairs of graphs."""

import explorer
from explorer.analysis.comparison import compare_pairs
from explorer.graph.parts import part
from explorer.refinement import tuples
from tests.benchmarks import Benchmark, Result, Unavailable, race
from tests.benchmarks.gpu import DATA
from tests.sample_graphs import run_of


def _files():
    folder = DATA / "expressiveness" / "brec"
    if not folder.is_dir():
        raise Unavailable("BREC is absent; set GNN_EXPLORER_DATA to the folder of the public data sets")
    return [explorer.load(path) for path in sorted(folder.glob("*.g6"))]


def _verdicts(files, model):
    runs = [run_of(file, model, layers="stable", device="cpu") for file in files]
    return [separated for run in runs for separated in compare_pairs(run).results]


def exact():
    import igraph

    files = _files()
    graphs = [part(file, number) for file in files for number in range(file.graph_count)]
    theirs = [igraph.Graph(graph.node_count, zip(graph.sources, graph.targets, strict=True)) for graph in graphs]

    def bliss():
        return [not first.isomorphic_bliss(second) for first, second in zip(theirs[::2], theirs[1::2], strict=True)]

    times, answers = race(lambda: _verdicts(files, "exact"), bliss, rounds=3)
    assert answers[0] == answers[1]
    return Result(*times)


def four_wl():
    """The peer refines every triple, which takes minutes, so the race is on every tenth pair."""
    files = _files()
    runs = [run_of(file, "4wl", layers="stable", device="cpu") for file in files]

    def sample(symmetries_from):
        tuples.SYMMETRIES_FROM = symmetries_from
        pairs = [run.of_graphs(first, 2) for run in runs for first in range(10, run.graph.graph_count, 20)]
        return [compare_pairs(pair).separated for pair in pairs]

    usual = tuples.SYMMETRIES_FROM
    times, answers = race(lambda: sample(usual), lambda: sample(tuples.MAX_NODES[3] + 1), rounds=2)
    assert answers[0] == answers[1]
    tuples.SYMMETRIES_FROM = usual
    (seconds,), (verdicts,) = race(lambda: _verdicts(files, "4wl"), rounds=1)
    return Result(*times, {"all_pairs_seconds": seconds, "pairs_separated": sum(verdicts)})


BENCHMARKS = (
    Benchmark("exact", "igraph's BLISS", 1 / 20, exact),
    Benchmark("4wl", "every triple refined", 5, four_wl),
)
