"""Seeded small graphs with every kind of input. Values are few, so that different sums often come out alike."""

from dataclasses import replace
from functools import cache

import numpy as np

from explorer.graph import Column, Graph
from explorer.graph.parts import union

FEATURES = {
    "constant": (),
    "one category": ("sex",),
    "two categories": ("sex", "role"),
    "standard number": ("size",),
    "raw number": ("size:raw",),
    "missing numbers": ("gappy",),
    "vector": ("vector",),
    "category and number": ("sex", "size:raw"),
}
EDGES = {
    "plain": {},
    "weights": {"edge_weight": "weight"},
    "both ways": {"direction": "both"},
    "relations": {"use_relations": True},
    "all": {"use_relations": True, "edge_feature": ("bond", "stereo"), "edge_weight": "weight"},
}


def random_graph(random, nodes, *, directed=False, relations=False):
    pairs = [(u, v) for u in range(nodes) for v in range(nodes) if u < v or (directed and u != v)]
    edges = int(random.integers(1, min(len(pairs), nodes + 1) + 1))
    sources, targets = np.array(pairs)[random.choice(len(pairs), edges, replace=False)].T

    def texts(count, *levels):
        return Column.of_text(random.choice(levels, count).tolist())

    return Graph(
        tuple(map(str, range(nodes))),
        sources,
        targets,
        directed=directed,
        node_data={
            "sex": texts(nodes, "f", "m"),
            "role": texts(nodes, "dev", "ops"),
            "size": Column.of_numbers(random.choice([0.0, 0.1, 0.2, 0.3], nodes)),
            "gappy": Column.of_numbers(random.choice([np.nan, -1.0, 0.0, 1.0], nodes)),
            "vector": Column.of_numbers(random.choice([0.0, 1.0], (nodes, 2))),
            "label": texts(nodes, "yes", "no"),
        },
        edge_data={
            "weight": Column.of_numbers(random.choice([0.5, 1.0, 1.5], edges)),
            "bond": texts(edges, "single", "single", "single", "double"),
            "stereo": texts(edges, "E", "E", "E", "Z"),
        },
        relations=texts(edges, "r", "r", "s") if relations else None,
    )


def _untidied(graph, random):
    """With loops, and weights that are zero or cancel."""
    targets = np.where(random.random(graph.edge_count) < 0.2, graph.sources, graph.targets)
    weights = Column.of_numbers(random.choice([-1.0, 0.0, 1.0, 1.0, 2.0], graph.edge_count))
    return replace(graph, targets=targets, edge_data={**graph.edge_data, "weight": weights})


@cache
def random_collection(seed, graphs, edges="plain", most_nodes=5, untidy=False):
    random = np.random.default_rng(seed)
    kind = {"directed": edges == "both ways" or seed % 3 == 1, "relations": edges in ("relations", "all")}
    graph = union([random_graph(random, int(random.integers(2, most_nodes + 1)), **kind) for _ in range(graphs)])
    return _untidied(graph, random) if untidy else graph
