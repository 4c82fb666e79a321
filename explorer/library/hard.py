"""Pairs of graphs that are not isomorphic, and that defeat one test or another."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from explorer.graph import Graph
from explorer.graph.cfi import cfi_pair
from explorer.graph.generators import complete, cycle, numbered, ring, skip_links, star
from explorer.layout import EDGE_LENGTH
from explorer.library import Example
from explorer.library.molecules import saturated_hydrocarbon


def _from_rule(count: int, adjacent: Callable[[int, int], object], title: str, positions: np.ndarray | None) -> Graph:
    sources, targets = zip(*(pair for pair in combinations(range(count), 2) if adjacent(*pair)), strict=True)
    return numbered(count, sources, targets, title, positions)


def _molecule(edges: str, title: str, places: list[tuple[float, float]]) -> Graph:
    pairs = (edge.split("-") for edge in edges.split())
    positions = np.array(places) * EDGE_LENGTH
    return saturated_hydrocarbon(Graph.from_edges(pairs, range(len(places)), title=title, positions=positions))


def decalin() -> tuple[Graph, Graph]:
    hexagon = [(0.87, -1.0), (1.73, -0.5), (1.73, 0.5), (0.87, 1.0)]
    pentagon = [(1.09, -0.81), (2.04, -0.5), (2.04, 0.5), (1.09, 0.81)]
    return (
        _molecule(
            "0-1 0-2 2-3 3-4 4-5 5-1 0-6 6-7 7-8 8-9 9-1",
            "Decalin",
            [(0, -0.5), (0, 0.5), *((-x, y) for x, y in hexagon), *hexagon],
        ),
        _molecule(
            "0-1 0-2 2-3 3-4 4-5 5-0 1-6 6-7 7-8 8-9 9-1",
            "Bicyclopentyl",
            [(-0.5, 0), (0.5, 0), *((-x, y) for x, y in pentagon), *pentagon],
        ),
    )


def cones() -> tuple[Graph, Graph]:
    """A hub joined to a hexagon, and to two triangles."""
    places = np.vstack([ring(6) * 1.5, [0, 0]])
    return (
        _from_rule(7, lambda u, v: v == 6 or v - u in (1, 5), "Cone over a hexagon", places),
        _from_rule(7, lambda u, v: v == 6 or u // 3 == v // 3, "Cone over two triangles", places),
    )


def star_and_square() -> tuple[Graph, Graph]:
    square = cycle(4)
    return star(4), numbered(5, square.sources, square.targets, "Square and a node", np.vstack([ring(4) * 1.3, [0, 0]]))


def cube_and_hoffman() -> tuple[Graph, Graph]:
    """Hoffman's graph is the 4-cube after Godsil-McKay switching on the neighbours of one node."""
    switched = (1, 2, 4, 8)

    def in_cube(u: int, v: int) -> bool:
        return (u ^ v).bit_count() == 1

    def in_hoffman(u: int, v: int) -> bool:
        is_switched = any(a in switched and b.bit_count() == 2 for a, b in ((u, v), (v, u)))
        return not in_cube(u, v) if is_switched else in_cube(u, v)

    levels = np.array([node.bit_count() for node in range(16)])
    across = [(levels[:node] == level).sum() - ((levels == level).sum() - 1) / 2 for node, level in enumerate(levels)]
    places = np.column_stack([levels * 1.3, np.array(across) * 0.8]) * EDGE_LENGTH
    return _from_rule(16, in_cube, "4-cube", places), _from_rule(16, in_hoffman, "Hoffman", places)


def shrikhande_and_rook() -> tuple[Graph, Graph]:
    """Node 4a + b is the pair (a, b) modulo 4."""
    steps = {(1, 0), (3, 0), (0, 1), (0, 3), (1, 1), (3, 3)}
    return (
        _from_rule(16, lambda u, v: ((u // 4 - v // 4) % 4, (u - v) % 4) in steps, "Shrikhande", ring(16)),
        _from_rule(16, lambda u, v: u // 4 == v // 4 or u % 4 == v % 4, "Rook 4 × 4", ring(16)),
    )


def _prism_and_bipartite() -> tuple[Graph, Graph]:
    return (
        _from_rule(6, lambda u, v: v - u in (2, 3, 4), "Prism", ring(6)),
        _from_rule(6, lambda u, v: (v - u) % 2, "K(3, 3)", ring(6)),
    )


def _cfi(nodes: int) -> tuple[Graph, Graph]:
    return cfi_pair(replace(complete(nodes), title=f"K{nodes}"))


EXAMPLES = tuple(
    Example(name, title, "Hard pairs", summary, build)
    for name, title, build, summary in (
        ("decalin", "Decalin and bicyclopentyl", decalin, "Two real molecules with the same 1-WL colours."),
        ("prism", "Prism and K(3, 3)", _prism_and_bipartite, "Both are 3-regular, and only one has triangles."),
        (
            "skip-links-8",
            "Skip links on 8 nodes",
            lambda: (skip_links(8, 2), skip_links(8, 3)),
            "Both are 4-regular; one has eight triangles and the other none.",
        ),
        (
            "skip-links-11",
            "Skip links on 11 nodes",
            lambda: (skip_links(11, 2), skip_links(11, 3)),
            "Closed walks of three steps tell them apart.",
        ),
        (
            "skip-links-41",
            "Skip links on 41 nodes",
            lambda: (skip_links(41, 9), skip_links(41, 12)),
            "Two of the ten graphs of the CSL benchmark. Only long closed walks differ.",
        ),
        ("cones", "Two cones", cones, "ID-GNN never separates the two hubs, and ID-GNN-Fast does."),
        (
            "cospectral",
            "Star and square",
            star_and_square,
            "The smallest graphs with equal eigenvalues, although their degrees differ.",
        ),
        ("hoffman", "4-cube and Hoffman", cube_and_hoffman, "Equal closed walks defeat ID-GNN-Fast, but not ID-GNN."),
        (
            "shrikhande",
            "Shrikhande and rook",
            shrikhande_and_rook,
            "Strongly regular with equal parameters: even 3-WL fails.",
        ),
        ("cfi-k4", "CFI pair over K4", lambda: _cfi(4), "One twisted edge, which 3-WL misses and 4-WL finds."),
        ("cfi-k5", "CFI pair over K5", lambda: _cfi(5), "One twisted edge, which even 4-WL misses."),
    )
)
