"""Plain pairs of graphs that show one model to be strictly stronger than another."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from explorer.graph import Graph
from explorer.graph.cfi import cfi_pair
from explorer.graph.generators import complete, cycle, numbered, path, ring, skip_links
from explorer.library import hard


class SeparatingPair(NamedTuple):
    #: As it reads within a sentence.
    title: str
    build: Callable[[], tuple[Graph, Graph]]


def _drawn(edges: str, title: str) -> Graph:
    sources, targets = zip(*(map(int, edge.split("-")) for edge in edges.split()), strict=True)
    count = max(*sources, *targets) + 1
    return numbered(count, sources, targets, title, ring(count))


def _skeletons() -> tuple[Graph, Graph]:
    first, second = (
        numbered(each.node_count, each.sources, each.targets, each.title, each.positions) for each in hard.decalin()
    )
    return first, second


def _cfi(edges: str, title: str) -> SeparatingPair:
    return SeparatingPair(f"the CFI pair over {title}", lambda: cfi_pair(_drawn(edges, title)))


#: The smallest first.
PAIRS = {
    "triangle": SeparatingPair("a path and a triangle", lambda: (path(3), cycle(3))),
    "square": SeparatingPair("a square and a 4-clique", lambda: (cycle(4), complete(4))),
    "path": SeparatingPair(
        "a path and a triangle with an edge", lambda: (path(5), _drawn("0-1 1-2 2-0 3-4", "Triangle and edge"))
    ),
    "hexagon": SeparatingPair(
        "a hexagon and two triangles", lambda: (cycle(6), _drawn("0-1 1-2 2-0 3-4 4-5 5-3", "Two triangles"))
    ),
    "cones": SeparatingPair("the two cones", hard.cones),
    "skip-links": SeparatingPair("skip links on 8 nodes", lambda: (skip_links(8, 2), skip_links(8, 3))),
    "decalin": SeparatingPair("decalin and bicyclopentyl", _skeletons),
    "hoffman": SeparatingPair("the 4-cube and Hoffman's graph", hard.cube_and_hoffman),
    "dumbbell": _cfi("0-1 1-2 2-0 2-3 3-4 4-5 5-3", "a dumbbell"),
    "shrikhande": SeparatingPair("Shrikhande's and the rook's graph", hard.shrikhande_and_rook),
    "eared-square": _cfi("0-1 0-5 1-2 1-5 2-3 2-4 3-4 4-5", "a square with two ears"),
    "four-triangles": _cfi("0-1 0-2 0-4 0-5 1-2 1-3 1-4 3-4 4-5", "four triangles"),
    "k5": SeparatingPair("the CFI pair over K5", lambda: cfi_pair(replace(complete(5), title="K5"))),
}

#: For a weaker and a stronger model with their default options, a pair that only the stronger separates.
STRICT_ARROWS = {
    **{(weaker, "wl"): "triangle" for weaker in ("mean", "max", "gat", "rgcn", "hgt")},
    ("gcn", "wl"): "square",
    **{("wl", stronger): "hexagon" for stronger in ("idgnn", "idgnn-fast", "gps", "spd", "gsn")},
    ("spd", "subgraph"): "cones",
    ("idgnn", "subgraph"): "dumbbell",
    ("spd", "3wl"): "cones",
    ("idgnn", "3wl"): "dumbbell",
    ("idgnn-fast", "3wl"): "hoffman",
    ("gps", "3wl"): "hoffman",
    ("subgraph", "3wl"): "four-triangles",
    ("gsn", "4wl"): "decalin",
    ("3wl", "4wl"): "shrikhande",
    ("4wl", "exact"): "k5",
}


@cache
def separating_pair(name: str) -> tuple[Graph, Graph]:
    return PAIRS[name].build()
