"""Automatic layout: each component on its own, then packed in rows."""

import numpy as np

from explorer import progress
from explorer.arrays import Array, members_by_class
from explorer.graph import Graph

#: The length of a typical edge, in the canvas's units.
EDGE_LENGTH = 80.0


def automatic_layout(graph: Graph) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    from explorer.layout.component import lay_out

    count = graph.node_count
    positions = np.zeros((count, 2))
    if not count:
        return positions
    ends = np.append(graph.sources, graph.targets), np.append(graph.targets, graph.sources)
    adjacency = coo_array((np.ones(len(ends[0])), ends), shape=(count, count)).tocsr()
    adjacency.data[:] = 1
    components = sorted(members_by_class(connected_components(adjacency, directed=False)[1]), key=len, reverse=True)
    for number, nodes in enumerate(components):
        progress.report("Laying out", number / len(components))
        drawing = lay_out(adjacency[nodes][:, nodes]) if len(nodes) > 2 else np.array([[0, 0], [1.0, 0]])[: len(nodes)]
        positions[nodes] = drawing - drawing.min(axis=0)
    _pack(positions, components)
    return positions * EDGE_LENGTH


def _pack(positions: Array, components: list[Array]) -> None:
    sizes = np.array([positions[nodes].max(axis=0) + 1 for nodes in components])
    row_width = max(sizes[:, 0].max(), np.sqrt(sizes.prod(axis=1).sum() * 2.2))
    x = y = row_height = 0.0
    for nodes, (width, height) in zip(components, sizes.tolist(), strict=True):
        if x and x + width / 2 > row_width:
            x, y, row_height = 0.0, y + row_height, 0.0
        positions[nodes] += (x, y)
        x, row_height = x + width, max(row_height, height)


def initial_positions(graph: Graph) -> Array:
    """The graph's own drawing if it has a usable one, or else an automatic one."""
    own = graph.positions
    if own is not None and np.isfinite(own).all() and (len(own) < 2 or np.ptp(own, axis=0).any()):
        return np.array(own, dtype=np.float64)
    return automatic_layout(graph)
