"""Graphs on which depth hurts: one that over-smooths, and one that over-squashes."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from explorer.graph import Graph
from explorer.graph.generators import ring
from explorer.layout import EDGE_LENGTH
from explorer.library import Example
from explorer.library.worked import described_graph

_CLIQUE = 5


def _painted_house() -> tuple[Graph, ...]:
    places = [(0, 0.7), (1, 0), (1, 1.4), (2.3, 0), (2.3, 1.4), (3.6, 0), (3.6, 1.4)]
    description = {
        "title": "A house with a porch",
        "edges": "a-b a-c b-c b-d c-e d-e d-f e-f e-g f-g",
        "at": dict(zip("abcdefg", places, strict=True)),
        "paint": {"orange": "a b c", "sky": "d e f g"},
    }
    return (described_graph(description),)


def _barbell() -> tuple[Graph, ...]:
    """Two cliques, a to e and f to j, with the one edge e-f between them."""
    left, right = "abcde", "fghij"
    edges = [*combinations(left, 2), (left[-1], right[0]), *combinations(right, 2)]
    # Turned so that the first corner of the pentagon points to the left, at the bridge.
    pentagon = ring(_CLIQUE)[:, ::-1] * 1.4 + [2 * EDGE_LENGTH, 0]
    positions = np.vstack([pentagon[::-1] * [-1, 1], pentagon])
    return (replace(Graph.from_edges(edges, left + right, title="Barbell"), positions=positions),)


EXAMPLES = (
    Example(
        "smoothing",
        "Over-smoothing",
        "Worked examples",
        "Layer after layer, GCN blends two colours into one, until only the degrees are left.",
        _painted_house,
        {"model": "gcn", "init": "textbook", "layers": 60},
        rank=1,
        tab="trace",
    ),
    Example(
        "barbell",
        "Over-squashing",
        "Worked examples",
        "All that one clique hears of the other must pass through a single edge.",
        _barbell,
        {"model": "gcn", "init": "textbook", "layers": 3},
        select=("a",),
        rank=1,
        tab="influence",
    ),
)
