"""The output of a model that has no ideal partition, and which of its rows differ by more than noise."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer import progress
from explorer.arrays import Array, by_first_appearance, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models.custom.steps import sketch_directions
from explorer.models.settings import READOUTS

#: Renumbered copies that are run: a few, and more once the numbering is seen to matter.
COPIES = 2
MORE_COPIES = 7
#: A difference counts only if it is this many times what renumbering alone does to the two rows.
_MARGIN = 4


def _hashed(rows: Array) -> Array:
    """One 64-bit number for each row of floats: far quicker to sort than the rows."""
    mixed = np.zeros(len(rows), dtype=np.uint64)
    for column in np.ascontiguousarray(rows.T + 0.0).view(np.uint64):
        mixed = (mixed ^ column ^ (column >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def overlapping(rows: Array, radii: Array) -> Array:
    """A class for each row: the connected components of "no entry differs by more than the sum of their radii"."""
    if not len(rows):
        return np.zeros(0, dtype=np.int64)
    # Rows in one grid cell, no wider than their radii, overlap. One stands for all, so large classes cost little.
    cells = 2.0 ** np.floor(np.log2(np.maximum(radii, np.finfo(np.float64).tiny)))[:, None]
    keys = np.hstack([cells, np.floor(rows / cells + 0.37)])
    cell_of = number_rows(_hashed(keys))
    first = first_members(cell_of)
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
    return by_first_appearance(np.unique(classes, return_inverse=True)[1][np.argsort(order)][cell_of])


def pooled_rows(graph: Graph, rows: Array, readout: str) -> Array:
    """The nodes' rows pooled into one for each graph; zeros for a graph without nodes."""
    sizes = np.bincount(graph.parts, minlength=graph.graph_count)
    pooled = np.zeros((graph.graph_count, rows.shape[1]))
    if graph.node_count:
        reduce = np.maximum if readout == "max" else np.add
        pooled[sizes > 0] = reduce.reduceat(rows, (np.cumsum(sizes) - sizes)[sizes > 0], dtype=np.float64)
    return pooled / np.maximum(sizes, 1)[:, None] if readout == "mean" else pooled


def _largest_entries(rows: Array) -> Array:
    return np.maximum(rows.max(axis=1), -rows.min(axis=1))


class _Copy(NamedTuple):
    """What is kept of the output on one numbering."""

    #: How far each row is from that of the first numbering.
    changes: Array
    #: A sketch of the nodes' rows under "node", and the graphs' rows under each readout.
    rows: dict[str, Array]


class Measured:
    """`renumbered(seed)` runs the model on a shuffled copy and puts the rows back in order. A table has none.

    `level` says whether the rows are those of nodes or of graphs, and `noise` is the rounding error of each.
    """

    def __init__(
        self,
        graph: Graph,
        rows: Array,
        tolerance: float,
        renumbered: Callable[[int], Array] | None = None,
        level: str = "node",
        noise: Array | None = None,
    ) -> None:
        self.graph = graph
        self.rows = rows
        self.tolerance = tolerance
        self.level = level
        self._noise = np.zeros(len(rows)) if noise is None else noise
        self._renumbered = renumbered
        #: Whether the copies that were run so far gave another output.
        self.seen_to_vary = False

    def _pooled(self, rows: Array, readout: str) -> Array:
        return rows if self.level == "graph" else pooled_rows(self.graph, rows, readout)

    def _copy(self, rows: Array) -> _Copy:
        kept = {readout: self._pooled(rows, readout) for readout in READOUTS}
        kept["node"] = rows @ sketch_directions(rows.shape[1])
        return _Copy(_largest_entries(rows - self.rows), kept)

    def _changes(self, copies: list[_Copy]) -> Array:
        scale = _largest_entries(self.rows).max(initial=0) or 1
        changes = np.max([copy.changes for copy in copies], axis=0)
        return np.where(changes > 2 * self._noise, changes / scale, 0)

    @cached_property
    def _copies(self) -> list[_Copy]:
        copies = [self._copy(self.rows)]
        if self._renumbered is not None:
            copies += [self._copy(self._renumbered(seed)) for seed in range(COPIES)]
            self.seen_to_vary = bool((self._changes(copies) > self.tolerance).any())
            if self.seen_to_vary:
                copies += [self._copy(self._renumbered(seed)) for seed in range(COPIES, MORE_COPIES)]
        return copies

    @property
    def copies_run(self) -> int:
        return len(self._copies) - 1

    @cached_property
    def changes(self) -> Array:
        """How far renumbering moved each row, as a share of the output's largest entry."""
        return self._changes(self._copies)

    @property
    def numbering_matters(self) -> bool:
        return bool(self.copies_run) and self.seen_to_vary

    def _rounding(self, view: str) -> Array:
        # Sizes are taken before pooling: a sum that cancels is no more exact than its terms.
        errors = _largest_entries(self.rows) * (self.tolerance / 2) + self._noise
        if view != "node":
            return self._pooled(errors[:, None], view)[:, 0]
        return errors

    def _variation(self, view: str) -> Array:
        return np.ptp([copy.rows[view] for copy in self._copies], axis=0).max(axis=1)

    def _classes(self, view: str) -> Array:
        mean = np.mean([copy.rows[view] for copy in self._copies], axis=0)
        return overlapping(mean, self._rounding(view) + _MARGIN * self._variation(view))

    @cached_property
    def node_classes(self) -> Array:
        if self.level == "graph":
            raise ExplorerError("the model gives a row for each graph, so its output cannot tell nodes apart")
        return self._classes("node")

    def graph_classes(self, readout: str) -> Array:
        return self._classes(readout)

    def is_within_noise(self, first: int, second: int, view: str) -> bool:
        """Whether renumbering moves two items as much as they differ. `view` is "node" or a readout."""
        if not self.numbering_matters or (view == "node" and self.level == "graph"):
            return False
        pair = [first, second]
        classes = self.node_classes if view == "node" else self.graph_classes(view)
        moves = self._variation(view)[pair] > 2 * self._rounding(view)[pair]
        return bool(classes[first] == classes[second] and moves.any())
