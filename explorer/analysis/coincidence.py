"""When float embeddings count as equal."""

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, concatenated_ranges
from explorer.refinement.arcs import Arcs

#: A difference within this many tolerances is a near miss.
NEAR_MISS = 100
_BATCH = 1 << 14
_PAIRS_AT_ONCE = 1 << 20
_MEASURES = 6


def relative_distance(first: Array, second: Array) -> Array:
    """The largest difference between two rows, as a share of the larger row's largest entry."""
    first, second = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    scale = np.maximum(np.abs(first).max(axis=-1), np.abs(second).max(axis=-1))
    return np.abs(first - second).max(axis=-1) / np.where(scale > 0, scale, 1)


def _reach(ordered: Array, margins: Array) -> Array:
    """For each of the sorted values, where those within its margin end."""
    return np.searchsorted(ordered, ordered + margins, side="right")


def _crowding(values: Array, margins: Array) -> int:
    """How many pairs lie within their margin."""
    order = np.argsort(values)
    return int((_reach(values[order], margins[order]) - np.arange(1, len(order) + 1)).sum())


def _measures(rows: Array, margins: Array) -> list[Array]:
    """A few numbers per row that stretch no distance, with the most telling first.

    A random direction parts one-hot rows, which any single column leaves tied. The best columns do far better on rows
    that are all alike, as deep layers make them.
    """
    direction = np.random.default_rng(0).normal(size=rows.shape[1])
    direction /= np.abs(direction).sum()
    along = np.concatenate([rows[start : start + _BATCH] @ direction for start in range(0, len(rows), _BATCH)])
    sample = slice(None, None, 1 + len(rows) // 2000)
    if _crowding(along[sample], margins[sample]) * sample.step < len(along[sample]):
        return [along]
    candidates = sorted([along, *rows.T], key=lambda values: _crowding(values[sample], margins[sample]))
    return [values.astype(np.float64) for values in candidates[:_MEASURES]]


def coinciding(rows: Array, tolerance: float) -> Array:
    """A class for each row: the connected components of "within `tolerance` of each other".

    Rows are sorted by one measure, so that only those close in that order are compared.
    """
    count = len(rows)
    if count < 2:
        return np.zeros(count, dtype=np.int64)
    scale = np.maximum(rows.max(axis=1), -rows.min(axis=1)).astype(np.float64)
    margins = scale * (tolerance / (1 - tolerance) + 1e-14)
    measures = _measures(rows, margins)
    order = np.argsort(measures[0])
    margins = margins[order]
    measures = [values[order] for values in measures]
    reach = _reach(measures[0], margins)

    def close_pairs(left: Array, right: Array) -> tuple[Array, Array]:
        for values in measures[1:]:
            near = np.abs(values[left] - values[right]) <= margins[left]
            left, right = left[near], right[near]
        close = np.zeros(len(left), dtype=bool)
        for start in range(0, len(left), _BATCH):
            batch = slice(start, start + _BATCH)
            close[batch] = relative_distance(rows[order[left[batch]]], rows[order[right[batch]]]) <= tolerance
        return left[close], right[close]

    classes, run_end = np.arange(count), np.arange(1, count + 1)
    # Each open row has been compared with all that follow it, up to its `next_row`.
    open_rows = np.arange(count)
    next_row = np.arange(1, count + 1)
    span = 1
    while True:
        unfinished = next_row < reach[open_rows]
        open_rows = open_rows[unfinished]
        if not len(open_rows):
            break
        progress.report("Comparing embeddings", 1 - len(open_rows) / count)
        next_row = next_row[unfinished]
        spans = np.minimum(reach[open_rows] - next_row, span)
        left = np.repeat(open_rows, spans)
        right = concatenated_ranges(next_row, spans)
        apart = classes[left] != classes[right]
        left, right = close_pairs(left[apart], right[apart])
        if len(left):
            classes = Arcs(class_count(classes), classes[left], classes[right]).components()[classes]
            ends = np.append(np.flatnonzero(np.diff(classes)) + 1, count)
            run_end = np.repeat(ends, np.diff(ends, prepend=0))
        # Skipping a run of one's own class keeps a large cluster from costing its size squared.
        last = next_row + spans - 1
        next_row = np.where(classes[open_rows] == classes[last], run_end[last], last + 1)
        span = min(2 * span, 1 + _PAIRS_AT_ONCE // len(open_rows))
    result = np.empty(count, dtype=np.int64)
    result[order] = classes
    return result
