"""Seeded graphs, and comparisons of partitions, for the engine's tests."""

from dataclasses import replace

import numpy as np

from explorer.analysis.run import Run
from explorer.graph import Column, Graph
from explorer.models import Settings


def run_of(graph, model="gin", **settings):
    return Run(graph, Settings().changed(model=model, **{"device": "cpu", **settings}))


def drawn(edges, nodes=(), *, x=None, **fields):
    """A graph from text such as "0-1 1-2", with `x` (texts or numbers) as its input."""
    graph = Graph.from_edges([edge.split("-") for edge in edges.split()], nodes, **fields)
    if x is None:
        return graph
    column = Column.of_text(x) if isinstance(x[0], str) else Column.of_numbers(np.array(x, dtype=float))
    return replace(graph, node_data={"x": column}, default_features=("x",))


def untidy(seed, most_nodes=14):
    """Directed on odd seeds, with loops, parallel edges, isolated nodes, colours, relations and weights."""
    random = np.random.default_rng(seed)
    nodes = int(random.integers(2, most_nodes))
    edges = int(random.integers(1, 2 * nodes))
    sources, targets = random.integers(nodes, size=(2, edges))
    return Graph(
        tuple(map(str, range(nodes + 1))),
        sources,
        targets,
        directed=bool(seed % 2),
        node_data={"x": Column.of_text(random.choice(["a", "a", "a", "b"], nodes + 1).tolist())},
        edge_data={
            "w": Column.of_numbers(random.choice([0.1, 0.2, 0.3, 1.0], edges)),
            "bond": Column.of_text(random.choice(["single", "double"], edges).tolist()),
        },
        relations=Column.of_text(random.choice(["r", "r", "s"], edges).tolist()),
        default_features=("x",),
    )


def numbered_in_order(labels):
    """Equal partitions give equal lists."""
    seen = {}
    return [seen.setdefault(label, len(seen)) for label in labels]


def same_partition(first, second):
    return numbered_in_order(first) == numbered_in_order(second)


def refines(finer, coarser):
    return len(set(zip(finer, coarser, strict=True))) == len(set(finer))
