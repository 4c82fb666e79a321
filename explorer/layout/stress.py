"""Small connected graphs, drawn so that distances match path lengths (Gansner, Koren and North, 2004).

Graphs of one size go through together, as a stack of matrices. A point is a complex number.
"""

import numpy as np

from explorer import progress
from explorer.arrays import Array

MAX_ROUNDS = 150
#: Symmetric graphs have poor local optima, so tiny ones get a few more starts, from random places.
_TINY_NODES = 12
_TINY_STARTS = 3


def _path_lengths(adjacency: Array) -> Array:
    """Floyd-Warshall, on all the graphs at once."""
    count = adjacency.shape[1]
    lengths = np.where(adjacency, 1, count).astype(np.int16)
    lengths[:, np.arange(count), np.arange(count)] = 0
    for via in range(count):
        np.minimum(lengths, lengths[:, :, via, None] + lengths[:, None, via], out=lengths)
    return lengths.astype(np.float64)


def _classical_scaling(distances: Array) -> Array:
    squares = distances**2
    squares -= squares.mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=2, keepdims=True)
    values, axes = np.linalg.eigh(-squares / 2)
    return (axes[:, :, -2:] * np.sqrt(values[:, None, -2:].clip(0))) @ np.array([1j, 1])


def _majorise(distances: Array, points: Array, rounds: int) -> tuple[Array, Array]:
    """The stress of each drawing, and the drawings."""
    count = distances.shape[1]
    pull = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = pull**2
    solve = np.linalg.inv(np.eye(count) * weights.sum(axis=2, keepdims=True) - weights + 1 / count)
    stress = np.full(len(points), np.inf)
    for _ in range(rounds):
        progress.report("Laying out")
        apart = points[:, :, None] - points[:, None]
        lengths = np.maximum(np.abs(apart), 1e-9)
        previous = stress
        stress = ((lengths * pull - 1) ** 2).sum(axis=(1, 2)) - count
        if (previous - stress < 2e-5 * stress + 1e-9).all():
            break
        push = np.einsum("gvu,gvu->gv", pull / lengths, apart)
        points = np.einsum("gvu,gu->gv", solve, push)
    return stress, points


def fit_distances(adjacency: Array, rounds: int) -> Array:
    """Points (graphs × nodes) for adjacency matrices (graphs × nodes × nodes), with edges about 1 long."""
    graphs, count = adjacency.shape[:2]
    distances = _path_lengths(adjacency)
    noise = np.random.default_rng(0).normal(size=(_TINY_STARTS, 1, count, 2)) @ np.array([1, 1j])
    starts = [_classical_scaling(distances) + 1e-3 * noise[0]]
    if count <= _TINY_NODES and rounds == MAX_ROUNDS:
        starts += [np.repeat(start, graphs, axis=0) for start in noise[1:]]
    stresses, drawings = zip(*(_majorise(distances, start, rounds) for start in starts), strict=True)
    best = np.array(drawings)[np.argmin(stresses, axis=0), np.arange(graphs)]
    # In a dense graph all paths are short, so its drawing has to grow until the nodes have room.
    return best * np.maximum(1, 0.35 * np.sqrt(count) / best.std(axis=1, keepdims=True))
