"""The layout of one connected graph, with edges about 1 long."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from explorer import progress
from explorer.arrays import Array

#: Up to this size all distances are fitted (stress majorisation); past it, those to a few pivots.
_ALL_PAIRS_NODES = 300
_PIVOTS = 30


def _pivot_mds(adjacency: Any) -> Array:
    """Brandes and Pich (2006): classical scaling on the distances to pivots that are far from each other."""
    count = adjacency.shape[0]
    rows = [shortest_path(adjacency, unweighted=True, indices=0)]
    nearest = rows[0]
    for number in range(1, min(_PIVOTS, count)):
        progress.report("Laying out", 0.5 * number / _PIVOTS)
        rows.append(shortest_path(adjacency, unweighted=True, indices=int(nearest.argmax())))
        nearest = np.minimum(nearest, rows[-1])
    squares = np.array(rows).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, axes = np.linalg.eigh(squares.T @ squares)
    return squares @ axes[:, :-3:-1] / np.maximum(values[:-3:-1], 1e-9) ** 0.25


def _majorise(distances: Array, positions: Array) -> tuple[float, Array]:
    """The stress of the result, and the result."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    solve = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    points, stress = positions[:, 0] + 1j * positions[:, 1], np.inf
    for _ in range(150):
        lengths = np.abs(points[:, None] - points)
        pull = weights * distances / np.maximum(lengths, 1e-9)
        previous, stress = stress, float((weights * (lengths - distances) ** 2).sum())
        points = solve @ (pull.sum(axis=1) * points - pull @ points)
        if previous - stress < 2e-5 * stress:
            break
    return stress, np.column_stack([points.real, points.imag])


def _spread(positions: Array) -> Array:
    """Give every node room: halve the nodes again and again, and give each half an area in proportion to its size.

    Scaling stacks nodes that are equally far from all pivots, such as the leaves of a hub. This keeps their order.
    """
    count = len(positions)
    low, high = np.zeros((count, 2)), np.ones((count, 2))
    cell = np.zeros(count, dtype=np.int64)
    ranks = np.argsort(np.argsort(positions, axis=0), axis=0)
    for level in range(int(np.ceil(np.log2(count)))):
        axis = level % 2
        order = np.argsort(cell * count + ranks[:, axis])
        sizes = np.bincount(cell)
        place = np.empty(count, dtype=np.int64)
        place[order] = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        half = sizes[cell] // 2
        cut = low[:, axis] + (high[:, axis] - low[:, axis]) * half / sizes[cell]
        upper = place >= half
        low[upper, axis], high[~upper, axis] = cut[upper], cut[~upper]
        cell = 2 * cell + upper
    x, y = (low + high - 1).T
    return np.column_stack([x * np.sqrt(1 - y**2 / 2), y * np.sqrt(1 - x**2 / 2)]) * np.sqrt(count) * 0.45


def _part_close_nodes(positions: Array, gap: float, rounds: int) -> Array:
    for _ in range(rounds):
        progress.report("Laying out")
        first, second = KDTree(positions).query_pairs(gap, output_type="ndarray").T
        if not len(first):
            break
        apart = positions[first] - positions[second]
        lengths = np.maximum(np.hypot(*apart.T), 1e-9)[:, None]
        push = apart / lengths * (1.05 * gap - lengths) * 0.4
        np.add.at(positions, first, push)
        np.subtract.at(positions, second, push)
    return positions


def lay_out(adjacency: Any) -> Array:
    count = adjacency.shape[0]
    random = np.random.default_rng(0)
    positions = _pivot_mds(adjacency)
    positions += random.normal(0, 1e-3 * positions.std(), positions.shape)
    if count <= _ALL_PAIRS_NODES:
        distances = shortest_path(adjacency, unweighted=True)
        starts = [positions, *(random.normal(size=(count, 2)) for _ in range(2 * (count <= 12)))]
        positions = min((_majorise(distances, start) for start in starts), key=lambda result: result[0])[1]
        positions = _part_close_nodes(positions, 0.5, 40)
        positions -= positions.mean(axis=0)
        return positions @ np.linalg.eigh(positions.T @ positions)[1][:, ::-1]
    # Pulling nodes towards their neighbours and spreading them again, in turns, draws communities together.
    degrees = adjacency.sum(axis=1)[:, None]
    rounds = 30 if count < 10_000 else 6
    for number in range(rounds):
        progress.report("Laying out", 0.5 + 0.5 * number / rounds)
        positions = _spread(positions)
        for _ in range(3):
            positions = 0.4 * positions + 0.6 * (adjacency @ positions) / degrees
    positions = 0.6 * _spread(positions) + 0.6 * positions
    return _part_close_nodes(positions + random.normal(0, 0.02, positions.shape), 0.4, 6)
