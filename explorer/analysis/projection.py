"""Embeddings in two dimensions, and each one's nearest neighbours."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Array

#: The axes are fitted to at most this many rows, evenly spread.
MAX_FITTED = 4000
_BATCH = 1 << 14


class Projection(NamedTuple):
    points: Array
    #: The share of the variance that each of the two axes keeps.
    shares: Array


def compressed(rows: Array) -> Array:
    """Each row's length r becomes log(1 + r / median), so that a few hubs do not push all else into one dot."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    scale = np.median(lengths) or 1.0
    return rows * np.log1p(lengths / scale) / np.where(lengths > 0, lengths, 1)


def principal_plane(rows: Array) -> Projection:
    """The first two principal components. Each axis has its largest entry positive, so that pictures never flip."""
    fitted = rows[:: -(-len(rows) // MAX_FITTED)]
    centre = fitted.mean(axis=0)
    _, spreads, axes = np.linalg.svd(fitted - centre, full_matrices=False)
    count = int((spreads[:2] > 1e-9 * spreads[0]).sum())  # a direction of pure float noise is no axis
    axes = axes[:count] * np.sign(axes[np.arange(count), np.abs(axes[:count]).argmax(axis=1)])[:, None]
    points, shares = np.zeros((len(rows), 2)), np.zeros(2)
    points[:, :count] = (rows - centre) @ axes.T
    shares[:count] = spreads[:count] ** 2 / (spreads**2).sum()
    return Projection(points, shares)


def distances_from(rows: Array, row: int) -> Array:
    """Euclidean distances to every row, in float64."""
    origin = rows[row].astype(np.float64)
    return np.concatenate(
        [np.linalg.norm(rows[start : start + _BATCH] - origin, axis=1) for start in range(0, len(rows), _BATCH)]
    )
