"""The whole of BREC under each reference. It raises unless every count is the known one and no shuffle is separated."""

import time

import explorer
from explorer.graph.parts import part, shuffled
from tests.benchmarks import Benchmark, Result, Unavailable

CATEGORIES = ("basic", "regular", "strongly_regular", "extension", "cfi", "4_vertex_condition", "distance_regular")
TABLE = {
    "spd": (16, 14, 0, 41, 12, 0, 0),
    "gsn,pattern_size=3": (52, 48, 0, 5, 0, 0, 0),
    "gsn": (60, 49, 50, 84, 0, 0, 0),
    "subgraph,sharing=none": (60, 50, 0, 100, 41, 0, 0),
    "subgraph,sharing=all": (60, 50, 0, 100, 50, 0, 0),
    "subgraph": (60, 50, 0, 100, 57, 0, 0),
    "3wl": (60, 50, 0, 100, 60, 0, 0),
}
_ALLOWED_SECONDS = 60.0


def whole_table():
    from tests.conftest import DATA

    folder = DATA / "expressiveness" / "brec"
    if not folder.is_dir():
        raise Unavailable("BREC is absent; set GNN_EXPLORER_DATA to the folder of the public data sets")
    seconds = {}
    for model, expected in TABLE.items():
        start = time.process_time()
        found = explorer.score(folder, [model]).scores[model]
        seconds[f"{model} processor_seconds"] = round(time.process_time() - start, 1)
        assert found == dict(zip(CATEGORIES, expected, strict=True)), (model, found)
    collections = [explorer.load(folder / f"{name}.g6") for name in CATEGORIES]
    graphs = [part(collection, number) for collection in collections for number in range(collection.graph_count)]
    with_shuffles = [each for graph in graphs for each in (graph, shuffled(graph))]
    assert set(explorer.score({"shuffles": with_shuffles}, list(TABLE)).totals.values()) == {0}
    return Result(max(seconds.values()), _ALLOWED_SECONDS, seconds)


BENCHMARKS = (Benchmark("brec", "a minute for the slowest row", 1, whole_table),)
