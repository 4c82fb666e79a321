"""When float embeddings count as equal."""

import numpy as np

from explorer import progress
from explorer.arrays import Array, first_members
from explorer.refinement.arcs import Arcs

#: A difference within this many tolerances is a near miss.
NEAR_MISS = 100
_BATCH = 1 << 16


def relative_distance(first: Array, second: Array) -> Array:
    """The largest difference between two rows, as a share of the larger row's largest entry."""
    first, second = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    scale = np.maximum(np.abs(first).max(axis=-1), np.abs(second).max(axis=-1))
    return np.abs(first - second).max(axis=-1) / np.where(scale > 0, scale, 1)


def coinciding(rows: Array, tolerance: float) -> Array:
    """A class for each row: the connected components of "within `tolerance` of each other".

    Rows are sorted along a direction that stretches no distance, so only rows close in that order are compared.
    """
    count = len(rows)
    if count < 2:
        return np.zeros(count, dtype=np.int64)
    direction = np.random.default_rng(0).normal(size=rows.shape[1])
    direction /= np.abs(direction).sum()
    along = np.concatenate([rows[start : start + _BATCH] @ direction for start in range(0, count, _BATCH)])
    order = np.argsort(along)
    along = along[order]
    scale = np.maximum(rows.max(axis=1), -rows.min(axis=1))[order].astype(np.float64)
    reach = np.searchsorted(along, along + scale * (tolerance / (1 - tolerance) + 1e-14), side="right")
    classes = np.arange(count)
    run_end = np.arange(1, count + 1)
    left, right = np.arange(count), np.arange(1, count + 1)
    while len(left := left[(near := right < reach[left])]):
        progress.report("Comparing embeddings")
        right = right[near]
        open_pairs = np.flatnonzero(classes[left] != classes[right])
        close = np.zeros(len(left), dtype=bool)
        for start in range(0, len(open_pairs), _BATCH):
            batch = open_pairs[start : start + _BATCH]
            close[batch] = relative_distance(rows[order[left[batch]]], rows[order[right[batch]]]) <= tolerance
        if close.any():
            leaders = first_members(classes)[classes]
            joined = Arcs(count, np.append(left[close], leaders), np.append(right[close], np.arange(count)))
            classes = joined.components()
            ends = np.append(np.flatnonzero(np.diff(classes)) + 1, count)
            run_end = np.repeat(ends, np.diff(ends, prepend=0))
        # Skipping a run of one's own class keeps a large cluster from costing its size squared.
        right = np.where(classes[left] == classes[right], run_end[right], right + 1)
    result = np.empty(count, dtype=np.int64)
    result[order] = classes
    return result
