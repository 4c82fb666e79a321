"""Which node or edge lies under the pointer."""

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.scene.drawing import DETAILED_EDGES, edge_curves, points_along

#: A click may miss an edge by so many pixels.
_EDGE_SLACK = 6
_POINTS_PER_CURVE = 9


def nearest_within(positions: Array, place: Array, reach: float) -> int | None:
    """The row of `positions` that is nearest to `place`, if it is within `reach`."""
    if not len(positions):
        return None
    squares = (positions[:, 0] - place[0]) ** 2 + (positions[:, 1] - place[1]) ** 2
    nearest = int(np.argmin(squares))
    return nearest if squares[nearest] <= reach**2 else None


def _distances_to_curves(curves: Array, point: Array) -> Array:
    corners = points_along(curves, _POINTS_PER_CURVE)
    along = np.diff(corners, axis=1)
    towards = point - corners[:, :-1]
    share = ((along * towards).sum(axis=2) / np.maximum((along**2).sum(axis=2), 1e-9)).clip(0, 1)
    return np.linalg.norm(towards - share[..., None] * along, axis=2).min(axis=1)


def edge_near(
    graph: Graph, points: Array, radius: float, edges: Array, lit_edges: Array | None, point: Array
) -> int | None:
    """One of `edges`, where they are few enough to be told apart. A lit edge goes before a faded one."""
    if lit_edges is not None and len(edges) > DETAILED_EDGES:
        edges = np.intersect1d(edges, lit_edges)
    if not 0 < len(edges) <= DETAILED_EDGES:
        return None
    distances = _distances_to_curves(edge_curves(graph, points, radius, edges), point)
    is_near = distances <= _EDGE_SLACK
    if lit_edges is not None and np.isin(edges[is_near], lit_edges).any():
        is_near &= np.isin(edges, lit_edges)
    return int(edges[is_near][np.argmin(distances[is_near])]) if is_near.any() else None
