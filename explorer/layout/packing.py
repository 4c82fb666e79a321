"""Putting drawings side by side, and parting nodes that touch. A point is a complex number."""

import numpy as np
from scipy.spatial import KDTree

from explorer import progress
from explorer.arrays import Array

#: The least distance between two nodes, in edge lengths.
GAP = 0.5
_ASPECT = 2.2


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
        width = max(sizes[1:].real.max(), 1.2 * areas[1:].sum() / sizes[0].imag, np.sqrt(areas[1:].sum()) / 2)
        beside = _in_rows(sizes[1:].tolist(), width)
        return np.append(0, np.array(beside) + sizes[0].real)
    return np.array(_in_rows(sizes.tolist(), max(sizes.real.max(), np.sqrt(areas.sum() * _ASPECT))))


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
