"""Small regular graphs that can be turned into themselves, drawn on one or two rings. A point is a complex number.

Fitted distances would put one node of a complete graph in the middle, and bend the Petersen graph out of shape.
"""

import math
from collections.abc import Iterator

import numpy as np

from explorer.arrays import Array

MAX_NODES = 16
_MAX_STEPS = 4000
_INNER_RADIUS = 0.5


def _turning_order(adjacency: Array, rings: int) -> Array | None:
    """The nodes as rings × places, such that moving all on by one place keeps every edge. None if none is found."""
    count = len(adjacency)
    size = count // rings
    joined = adjacency.tolist()
    steps = iter(range(_MAX_STEPS))

    # Nodes are chosen place by place, so node i of the order stands one place after node i - rings.
    def extended(order: list[int]) -> Iterator[list[int]]:
        if len(order) == count:
            yield order
            return
        if next(steps, None) is None:
            return
        position = len(order)
        for node in range(count):
            if node not in order and all(
                joined[node][order[other]] == joined[order[position - rings]][order[other - rings]]
                for other in range(rings, position)
            ):
                yield from extended([*order, node])

    for order in extended([0]):
        turned = np.roll(order, rings)
        if (adjacency[np.ix_(order, order)] == adjacency[np.ix_(turned, turned)]).all():
            return np.array(order).reshape(size, rings).T
    return None


def _drawings(order: Array) -> Iterator[Array]:
    """Every way to put those rings on circles: either ring outside, any stride, and the inner ring at any turn."""
    rings, size = order.shape
    for stride in range(1, size // 2 + 1):
        if math.gcd(stride, size) != 1:
            continue
        circle = np.exp(2j * np.pi * stride * np.arange(size) / size)
        for outer in range(rings):
            for half_places in range(2 * size):
                points = np.empty(order.size, dtype=complex)
                points[order] = _INNER_RADIUS * circle * np.exp(1j * np.pi * half_places / size)
                points[order[outer]] = circle
                yield points


def on_rings(adjacency: Array) -> Array | None:
    """Points for a connected graph, with the shortest edges that its rings allow; None if it has no such symmetry."""
    count = len(adjacency)
    if not 3 <= count <= MAX_NODES or np.ptp(adjacency.sum(axis=1)):
        return None
    order = _turning_order(adjacency, 1)
    if order is None and count % 2 == 0:
        order = _turning_order(adjacency, 2)
    if order is None:
        return None
    sources, targets = np.nonzero(adjacency)
    points = min(_drawings(order), key=lambda points: (np.abs(points[sources] - points[targets]) ** 2).sum().round(9))
    distances = np.abs(points[:, None] - points)
    return points / distances[distances > 0].min()
