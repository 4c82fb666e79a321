"""Putting drawings side by side, and parting nodes that touch. A point is a complex number."""

import numpy as np
from scipy.spatial import KDTree

from explorer import progress
from explorer.arrays import Array

#: The least distance between two nodes, in edge lengths.
GAP = 0.5
_ASPECT = 2.2
#: So many components can be told apart without wider gaps.
_FEW = 8
#: Around each graph of a collection, with room for its number above it.
_CELL_MARGIN = 2 + 3.4j
_COLLECTION_ASPECT = 1.65


def _in_rows(sizes: list[complex], row_width: float) -> list[complex]:
    corners = []
    x = y = row_height = 0.0
    for size in sizes:
        if x and x + size.real / 2 > row_width:
            x = 0.0
            y = y + row_height
            row_height = 0.0
        corners.append(complex(x, y))
        x = x + size.real
        row_height = max(row_height, size.imag)
    return corners


def pack(sizes: Array) -> Array:
    """The top left corner of each box, given their sizes, largest first. Small ones stand beside a giant."""
    areas = sizes.real * sizes.imag
    if len(sizes) > 1 and areas[0] > areas[1:].sum() and sizes[0].real < _ASPECT * sizes[0].imag:
        # At the giant's scale, a gap of one edge would not show.
        gap = min(sizes[0].imag / 30, np.sqrt(areas[0] / len(sizes)) / 5) if len(sizes) > _FEW else 0.0
        small = sizes[1:] + gap * (1 + 1j)
        area = (small.real * small.imag).sum()
        width = max(small.real.max(), 1.2 * area / sizes[0].imag, np.sqrt(area) / 2)
        return np.append(0, np.array(_in_rows(small.tolist(), width)) + sizes[0].real + gap)
    return np.array(_in_rows(sizes.tolist(), max(sizes.real.max(), np.sqrt(areas.sum() * _ASPECT))))


def _cornered(points: Array, groups: Array) -> tuple[Array, Array]:
    """Each point from the top left corner of its group, and the size of each group with a gap of one edge."""
    coordinates = np.column_stack([points.real, points.imag])
    low = np.full((groups.max() + 1, 2), np.inf)
    np.minimum.at(low, groups, coordinates)
    coordinates -= low[groups]
    extents = np.zeros_like(low)
    np.maximum.at(extents, groups, coordinates)
    return coordinates @ [1, 1j], (extents + 1) @ [1, 1j]


def by_graph(points: Array, components: Array, graphs: Array) -> Array:
    """The graphs of a collection in rows, in the order of their numbers, each with its components together."""
    points, sizes = _cornered(points, components)
    graph_of = np.empty(len(sizes), dtype=np.int64)
    graph_of[components] = graphs
    order = np.lexsort((-sizes.real * sizes.imag, graph_of))
    corners = np.zeros(len(sizes), dtype=complex)
    for own in np.split(order, np.flatnonzero(np.diff(graph_of[order])) + 1):
        if len(own) > 1:
            corners[own] = pack(sizes[own])
    points, cells = _cornered(points + corners[components], graphs)
    cells = cells + _CELL_MARGIN
    width = max(cells.real.max(), np.sqrt((cells.real * cells.imag).sum() * _COLLECTION_ASPECT) * 1.1)
    return points + np.array(_in_rows(cells.tolist(), width))[graphs]


def part_close_nodes(points: Array) -> Array:
    rounds = int(np.clip(1e6 / len(points), 4, 60))
    for number in range(rounds):
        progress.report("Laying out", 0.9 + 0.1 * number / rounds)
        tree = KDTree(np.column_stack([points.real, points.imag]), balanced_tree=False)
        first, second = tree.query_pairs(GAP, output_type="ndarray").T
        if not len(first):
            break
        # The tiny turn gives a direction to two nodes at one place.
        apart = points[first] - points[second] + 1e-6 * np.exp(1j * (first + 2 * second))
        push = 0.4 * apart * (1.1 * GAP / np.abs(apart) - 1)
        np.add.at(points, first, push)
        np.subtract.at(points, second, push)
    return points
