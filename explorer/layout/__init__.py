"""Automatic layout: each component on its own, then all packed in rows. Inside, a point is a complex number."""

from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.layout.molecules import molecule_layout
from explorer.layout.rings import on_rings
from explorer.layout.stress import MAX_ROUNDS, fit_distances

#: The length of a typical edge, in the canvas's units.
EDGE_LENGTH = 80.0
#: Up to this size all distances in a component are fitted; past it, forces take over.
_ALL_PAIRS_NODES = 300
#: Pairs of nodes times rounds, for all small components together: a few seconds.
_FITTING_WORK = 1.5e8
_PAIRS_AT_ONCE = 100_000
#: A drawing that is stretched by less than this share has no long axis.
_ROUNDNESS = 0.03
#: So many components of one size are searched for a symmetry. More would be too small to show it.
_MAX_ON_RINGS = 8


def _upright(points: Array) -> Array:
    """Centred drawings, turned so that the long axis lies level. A round one stands with a corner at the top.

    With four corners, or a multiple of four, it stands on a side.
    """
    elongation = (points**2).sum(axis=1, keepdims=True)
    level = points * np.exp(-0.5j * np.angle(elongation))
    distances = np.abs(points)
    is_round = np.abs(elongation) < _ROUNDNESS * (distances**2).sum(axis=1, keepdims=True)
    is_corner = distances > (1 - _ROUNDNESS) * distances.max(axis=1, keepdims=True)
    first_corner = np.take_along_axis(points, is_corner.argmax(axis=1, keepdims=True), axis=1)
    corners = is_corner.sum(axis=1, keepdims=True)
    wanted = -np.pi / 2 - np.where(corners % 4 == 0, np.pi / corners, 0)
    return np.where(is_round, points * np.exp(1j * (wanted - np.angle(first_corner))), level)


def _draw_components(adjacency: Any, size: int, rounds: int) -> Array:
    """Points (components × nodes) for components of one size, which follow each other in `adjacency`."""
    from explorer.layout.forces import lay_out

    count = adjacency.shape[0] // size
    if size <= 2:
        return np.tile(np.arange(size, dtype=complex), (count, 1))
    if size > _ALL_PAIRS_NODES:
        points = lay_out(adjacency)[None]
    else:
        rows, columns = adjacency.nonzero()
        matrices = np.zeros((count, size, size), dtype=bool)
        matrices[rows // size, rows % size, columns % size] = True
        points = fit_distances(matrices, rounds)
        for number, matrix in enumerate(matrices[:_MAX_ON_RINGS]):
            regular = on_rings(matrix)
            if regular is not None:
                points[number] = regular
    return _upright(points - points.mean(axis=1, keepdims=True))


def _component_layout(graph: Graph) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    from explorer.layout.packing import pack, part_close_nodes

    count = graph.node_count
    if not count:
        return np.zeros((0, 2))
    as_molecules = molecule_layout(graph)
    if as_molecules is not None:
        return as_molecules * EDGE_LENGTH
    ends = np.append(graph.sources, graph.targets), np.append(graph.targets, graph.sources)
    adjacency = coo_array(((ends[0] != ends[1]), ends), shape=(count, count)).tocsr().astype(np.float64)
    adjacency.eliminate_zeros()
    component = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(component)
    # Nodes are reordered so that each component is a block, the largest first.
    order = np.lexsort((component, -sizes[component]))
    adjacency = adjacency[order][:, order]
    sizes = np.sort(sizes)[::-1]
    rounds = int(np.clip(_FITTING_WORK / (1 + (sizes[sizes <= _ALL_PAIRS_NODES] ** 2).sum()), 5, MAX_ROUNDS))

    drawings = []
    boxes = []
    done = 0
    distinct_sizes, counts = np.unique(sizes, return_counts=True)
    for size, alike in zip(distinct_sizes[::-1].tolist(), counts[::-1].tolist(), strict=True):
        at_once = max(1, _PAIRS_AT_ONCE // size**2) if size <= _ALL_PAIRS_NODES else 1
        for start in range(0, alike, at_once):
            nodes = slice(done, done + size * min(at_once, alike - start))
            done = nodes.stop
            points = _draw_components(adjacency[nodes, nodes], size, rounds)
            points -= (points.real.min(axis=1) + 1j * points.imag.min(axis=1))[:, None]
            drawings.append(points.ravel())
            boxes.append(points.real.max(axis=1) + 1j * points.imag.max(axis=1) + (1 + 1j))
    points = part_close_nodes(np.concatenate(drawings) + np.repeat(pack(np.concatenate(boxes)), sizes))
    positions = np.empty((count, 2))
    positions[order] = np.column_stack([points.real, points.imag]) * EDGE_LENGTH
    return positions


def automatic_layout(graph: Graph) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    from explorer.layout.packing import by_graph

    positions = _component_layout(graph)
    if graph.graph_count <= 2 or not graph.node_count:
        return positions
    edges = np.ones(graph.edge_count, dtype=bool), (graph.sources, graph.targets)
    components = connected_components(coo_array(edges, shape=(graph.node_count,) * 2), directed=False)[1]
    graphs = np.unique(graph.parts, return_inverse=True)[1]  # an empty graph takes no room
    points = by_graph(positions @ [1, 1j] / EDGE_LENGTH, components, graphs)
    return np.column_stack([points.real, points.imag]) * EDGE_LENGTH


def _side_by_side(collection: Graph, positions: Array) -> Array:
    """Each graph of a collection has coordinates of its own, so their drawings would lie on top of each other."""
    from explorer.layout.packing import by_graph

    points = positions @ [1, 1j]
    lengths = np.abs(points[collection.sources] - points[collection.targets])
    edge_length = np.median(lengths[lengths > 0]) if lengths.any() else np.ptp(positions, axis=0).max() or 1.0
    graphs = np.unique(collection.parts, return_inverse=True)[1]
    points = by_graph(points / edge_length, graphs, graphs)
    return np.column_stack([points.real, points.imag]) * EDGE_LENGTH


def initial_positions(graph: Graph) -> Array:
    """The graph's own drawing if it has a usable one, or else an automatic one."""
    own = graph.positions
    if own is not None and np.isfinite(own).all() and (len(own) < 2 or np.ptp(own, axis=0).any()):
        return _side_by_side(graph, own) if graph.graph_count > 2 else np.array(own, dtype=np.float64)
    return automatic_layout(graph)
