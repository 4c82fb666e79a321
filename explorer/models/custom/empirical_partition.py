"""The output of a model that has no ideal partition, and which of its rows differ by more than noise."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from explorer import progress
from explorer.arrays import Array, by_first_appearance
from explorer.graph import Graph

#: Renumbered copies that are run: a few, and more once the numbering is seen to matter.
COPIES = 2
MORE_COPIES = 7
#: A difference counts only if it is this many times what renumbering alone does to the two rows.
_MARGIN = 4


def overlapping(rows: Array, radii: Array) -> Array:
    """A class for each row: the connected components of "no entry differs by more than the sum of their radii"."""
    if not len(rows):
        return np.zeros(0, dtype=np.int64)
    # Rows in one grid cell, no wider than their radii, overlap. One stands for all, so large classes cost little.
    cells = 2.0 ** np.floor(np.log2(np.maximum(radii, np.finfo(np.float64).tiny)))[:, None]
    keys = np.hstack([cells, np.floor(rows / cells + 0.37)])
    _, first, cell_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    direction = np.random.default_rng(0).normal(size=rows.shape[1])
    along = rows[first] @ (direction / np.abs(direction).sum())
    order = np.argsort(along - radii[first])
    rows = rows[first[order]]
    radii = radii[first[order]]
    along = along[order]
    reach = np.searchsorted(along - radii, along + radii, side="right")
    classes = np.arange(len(rows))
    for row in np.flatnonzero(reach > classes + 1).tolist():
        progress.report("Comparing outputs", row / len(rows))
        others = row + np.flatnonzero(classes[row : reach[row]] != classes[row])
        near = others[np.abs(rows[others] - rows[row]).max(axis=1) <= radii[others] + radii[row]]
        if len(near):
            classes[np.isin(classes, classes[near])] = classes[row]
    return by_first_appearance(np.unique(classes, return_inverse=True)[1][np.argsort(order)][cell_of.ravel()])


def pooled_rows(graph: Graph, rows: Array, readout: str) -> Array:
    """The nodes' rows pooled into one for each graph; zeros for a graph without nodes."""
    sizes = np.bincount(graph.parts, minlength=graph.graph_count)
    pooled = np.zeros((graph.graph_count, rows.shape[1]))
    if graph.node_count:
        reduce = np.maximum if readout == "max" else np.add
        pooled[sizes > 0] = reduce.reduceat(rows, (np.cumsum(sizes) - sizes)[sizes > 0], dtype=np.float64)
    return pooled / np.maximum(sizes, 1)[:, None] if readout == "mean" else pooled


class Measured:
    """`renumbered(seed)` runs the model on a shuffled copy and puts the rows back in order. A table has none."""

    def __init__(
        self, graph: Graph, rows: Array, tolerance: float, renumbered: Callable[[int], Array] | None = None
    ) -> None:
        self.graph = graph
        self.rows = rows
        self.tolerance = tolerance
        self._renumbered = renumbered
        #: Whether the copies that were run so far gave another output.
        self.seen_to_vary = False

    def _changes(self, copies: list[Array]) -> Array:
        scale = np.abs(self.rows).max(initial=0) or 1
        return np.max([np.abs(copy - self.rows).max(axis=1) for copy in copies], axis=0) / scale

    @cached_property
    def _copies(self) -> list[Array]:
        if self._renumbered is None:
            return [self.rows]
        copies = [self.rows, *map(self._renumbered, range(COPIES))]
        self.seen_to_vary = bool((self._changes(copies) > self.tolerance).any())
        if self.seen_to_vary:
            copies += map(self._renumbered, range(COPIES, MORE_COPIES))
        return copies

    @property
    def copies_run(self) -> int:
        return len(self._copies) - 1

    @cached_property
    def changes(self) -> Array:
        """How far renumbering moved each node's row, as a share of the output's largest entry."""
        return self._changes(self._copies)

    @property
    def numbering_matters(self) -> bool:
        return bool(self.copies_run) and self.seen_to_vary

    def _classes(self, pool: Callable[[Array], Array]) -> Array:
        runs = np.array([pool(copy) for copy in self._copies], dtype=np.float64)
        # Sizes are taken before pooling: a sum that cancels is no more exact than its terms.
        rounding = pool(np.abs(self.rows)).max(axis=1) * (self.tolerance / 2)
        return overlapping(runs.mean(axis=0), rounding + _MARGIN * np.ptp(runs, axis=0).max(axis=1))

    @cached_property
    def node_classes(self) -> Array:
        return self._classes(lambda rows: rows)

    def graph_classes(self, readout: str) -> Array:
        return self._classes(lambda rows: pooled_rows(self.graph, rows, readout))
