"""One large connected graph, with edges at least about 1 long. A point is a complex number."""

from typing import Any

import numpy as np
from scipy import fft
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from explorer import progress
from explorer.arrays import Array

_PIVOTS = 20
#: The repulsion at which the leaves of a hub settle about 0.6 apart.
_CHARGE = 0.1
#: A weak spring to the centre, without which loose branches take up most of the picture.
_GRAVITY = 0.04
_MOMENTUM = 0.85


def _pivot_scaling(adjacency: Any) -> Array:
    """Brandes and Pich (2006): classical scaling on the distances to pivots that are far from each other."""
    rows = [shortest_path(adjacency, unweighted=True, indices=0)]
    nearest = rows[0]
    for number in range(1, _PIVOTS):
        progress.report("Laying out", 0.2 * number / _PIVOTS)
        rows.append(shortest_path(adjacency, unweighted=True, indices=int(nearest.argmax())))
        nearest = np.minimum(nearest, rows[-1])
    squares = np.array(rows).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, axes = np.linalg.eigh(squares.T @ squares)
    return (squares @ axes[:, -2:] / np.maximum(values[-2:], 1e-9) ** 0.25) @ np.array([1j, 1])


def _room(points: Array) -> float:
    """The distance to the nearest node that nine nodes in ten exceed."""
    # Many copies of one point would make the search quadratic.
    if len(np.unique(points.round(3))) < 0.9 * len(points):
        return 0.0
    plane = np.column_stack([points.real, points.imag])
    return float(np.quantile(KDTree(plane).query(plane[:: 1 + len(plane) // 2000], 2)[0][:, 1], 0.1))


class _Repulsion:
    """The push of all nodes on each, falling as 1/distance: masses go onto a grid, and one FFT convolves it."""

    def __init__(self, masses: Array, cells: int) -> None:
        self._masses = masses
        self._cells = cells
        steps = fft.fftfreq(2 * cells, 1 / (2 * cells))
        offsets = steps[:, None] + 1j * steps
        self._kernel = fft.fft2(offsets / np.maximum(np.abs(offsets) ** 2, 1)).astype(np.complex64)

    def __call__(self, points: Array) -> tuple[Array, float]:
        """The pushes, and the width of a cell."""
        cells = self._cells
        width = float(max(np.ptp(points.real), np.ptp(points.imag))) / (cells - 2)
        x, column = np.modf((points.real - points.real.min()) / width)
        y, row = np.modf((points.imag - points.imag.min()) / width)
        # Each mass is shared bilinearly among the four corners of its cell.
        corners = (column * cells + row).astype(np.int64) + np.array([[0], [1], [cells], [cells + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        grid = np.bincount(corners.ravel(), (shares * self._masses).ravel(), cells**2).reshape(cells, cells)
        field = fft.ifft2(fft.fft2(grid.astype(np.float32), (2 * cells, 2 * cells)) * self._kernel)[:cells, :cells]
        return (field.ravel().take(corners) * shares).sum(axis=0) / width, width


def _settle(adjacency: Any, points: Array, random: np.random.Generator) -> Array:
    """The forces of ForceAtlas2 (Jacomy et al., 2014): edges are springs, and nodes repel by their degrees."""
    count = len(points)
    degrees = adjacency.sum(axis=1).astype(np.float32)
    # Hubs get more room than leaves, but not in proportion, or a dense graph would spread to dust.
    masses = np.sqrt(degrees)
    springs = adjacency.astype(np.complex64)
    rounds = int(np.clip(2e7 / (count + adjacency.nnz / 10), 40, 300))
    if count < 1000:
        cells = 64
    elif count < 20_000:
        cells = 128
    else:
        cells = 256
    coarse = _Repulsion(masses, cells // 2)
    fine = _Repulsion(masses, cells)
    points = points / points.std() + random.normal(0, 0.05, (count, 2)) @ np.array([1, 1j])
    points = (points * np.sqrt(_CHARGE * masses.sum())).astype(np.complex64)
    velocity = np.zeros_like(points)
    for number in range(rounds):
        progress.report("Laying out", 0.2 + 0.7 * number / rounds)
        repulsion = coarse if number < 0.7 * rounds else fine
        push, cell = repulsion(points)
        cooling = min(1, 4 * (1 - number / rounds))
        force = springs @ points / degrees - (1 + _GRAVITY) * points + _CHARGE * push
        velocity = _MOMENTUM * cooling * velocity + 0.5 * force
        points += velocity
    # Within one cell nothing repels, so twins have met. This parts them for the last pass to work on.
    return points + random.normal(0, min(0.15 * cell, 1), (count, 2)) @ np.array([1, 1j])


def lay_out(adjacency: Any) -> Array:
    points = _pivot_scaling(adjacency)
    ends = adjacency.nonzero()
    points /= max(np.abs(points[ends[0]] - points[ends[1]]).mean(), 1e-9)
    # Scaling alone draws a mesh truly. It stacks nodes that are equally far from all pivots, such as a hub's leaves.
    room = _room(points)
    return points * max(1, 0.5 / room) if room > 0.1 else _settle(adjacency, points, np.random.default_rng(0))
