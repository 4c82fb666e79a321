"""Embeds pairs of nodes with the pair marked, as ID-GNN and distance encoding do in their verdicts on links.

ID-GNN marks one end and reads both. Distance encoding labels every node with its distances to the two ends. A
*reading* is one node's embedding under one mark, and is computed on a copy of the node's receptive field.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array, first_members, number_rows
from explorer.errors import LimitError
from explorer.models.builtin.distance import DistanceEncoding, distance_code
from explorer.models.builtin.encoded import EncodedSum
from explorer.models.builtin.rooted import Rooted
from explorer.models.runtime.devices import require_memory
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Network
from explorer.refinement.anchors import distances_to
from explorer.refinement.rooted import Copies, rooted_copies
from explorer.refinement.wl import WLRefinement
from explorer.training.splits import stratified_groups

if TYPE_CHECKING:
    from torch import Tensor

#: The copies of all pairs together hold at most this many arcs, since every epoch passes over them.
MAX_COPIED_ARCS = 2_000_000
_MIN_PAIRS = 50
_DISTANCES_AT_ONCE = 4_000_000


def marks_pairs(run: Run) -> bool:
    """Distance encoding with a fixed target set has one labelling for all pairs."""
    if isinstance(run.model, DistanceEncoding):
        return not len(run.model.targets(run.structure, run.settings))
    return isinstance(run.model, Rooted)


def _copy_numbers(copies: Copies) -> Array:
    """For each node, the number of the root whose copy holds it; -1 in the unmarked graph."""
    arcs = copies.structure
    numbers = np.full(len(copies.hops), -1)
    numbers[copies.root_rows] = np.arange(len(copies.roots))
    for hops in range(copies.hops.max()):
        inward = copies.hops[arcs.receivers] == hops
        numbers[arcs.senders[inward]] = numbers[arcs.receivers[inward]]
    return numbers


def _distances(run: Run, nodes: Array, targets: Array) -> Array:
    """From each of `nodes` to the target in the same place."""
    distinct, which = np.unique(targets, return_inverse=True)
    found = np.zeros(len(nodes), dtype=np.int64)
    batch = max(1, _DISTANCES_AT_ONCE // run.graph.node_count)
    for start in range(0, len(distinct), batch):
        progress.report("Measuring distances", start / len(distinct))
        inside = (which >= start) & (which < start + batch)
        table = distances_to(run.prepared, distinct[start : start + batch])
        found[inside] = table[which[inside] - start, nodes[inside]]
    return found


class MarkedPairs:
    """Each layer computes one row for each ideal class that the readings depend on."""

    def __init__(self, run: Run, pairs: Array) -> None:
        assert isinstance(run.model, Rooted)
        self._model = run.model
        self._by_distance = isinstance(run.model, DistanceEncoding)
        # From each end of each pair: the mark, then the node that is read, which is that end and then the other.
        links = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
        marks = np.sort(links, axis=1) if self._by_distance else links[:, :1]
        wanted = np.column_stack([np.repeat(marks, 2, axis=0), links.ravel()])
        readings, reading_of = np.unique(wanted, axis=0, return_inverse=True)
        copies = rooted_copies(run.prepared, readings[:, -1], run.depth, run.depth, MAX_COPIED_ARCS)
        labels = self._labels(run, copies, readings[_copy_numbers(copies), :-1])
        start = number_rows(run.prepared.colours[copies.origins], *labels)
        first_rule = run.model.marked_first_rule(run.prepared, copies.structure, copies.origins, labels[0])
        refinement = WLRefinement(copies.structure, start, first_rule=first_rule)

        # Going back from the readings, each layer needs the classes that send messages to the next one.
        read = copies.root_rows[reading_of.ravel()]
        needed = read
        self._nodes: list[Array] = []
        self._row_of: list[Array] = []
        for layer in range(run.depth, -1, -1):
            classes = refinement.ideal(layer)
            nodes = needed[first_members(number_rows(classes[needed]))]
            self._nodes.insert(0, nodes)
            self._row_of.insert(0, np.searchsorted(classes[nodes], classes))
            needed = np.concatenate([nodes, copies.structure.senders_into(nodes)])
        self._copies = copies
        self._node_labels = labels
        self._read_rows = self._row_of[-1][read]
        self._neighbourhoods: list[Neighbourhoods] = []
        #: For each pair, the ideal class of what is read from each of its two ends.
        self.classes = number_rows(*self._read_rows.reshape(-1, 2).T).reshape(-1, 2)
        rows = sum(len(nodes) for nodes in self._nodes)
        if run.prepared.kind_names:  # each arc then has a message of its own
            rows += len(copies.structure.senders)
        numbers = rows * run.settings.width + sum(len(nodes) for nodes in self._nodes[:2]) * run.prepared.input_width
        require_memory(32 * numbers, "train a narrower or shallower model")

    def _labels(self, run: Run, copies: Copies, marks: Array) -> Array:
        """What each node of the copies is told of its copy's mark, as a row for each marked node."""
        if not self._by_distance:
            return (copies.origins == marks.T).astype(np.int64)
        distances = _distances(run, np.tile(copies.origins, 2), marks.T.ravel()).reshape(2, -1)
        return np.sort(self._model.labels(run.settings, distances), axis=0)

    def embed(self, network: Network, x: Tensor) -> tuple[Tensor, Tensor]:
        """From each end, a row for each pair: that end's embedding, then the other's."""
        import torch

        if not self._neighbourhoods:
            self._neighbourhoods = [
                Neighbourhoods(network, self._copies.structure, nodes, row_of)
                for nodes, row_of in zip(self._nodes[1:], self._row_of, strict=False)
            ]
        h = x.index_select(0, network.indices(self._copies.origins[self._nodes[0]]))
        if self._by_distance:
            h = torch.cat([h, network.tensor(distance_code(self._node_labels[:, self._nodes[0]]).sum(axis=0))], dim=1)
        for number, neighbours in enumerate(self._neighbourhoods, 1):
            if self._by_distance:
                h = EncodedSum().forward(network.layer(number), h, neighbours)
            else:
                is_marked = self._node_labels[0, self._nodes[number - 1]]
                h = self._model.rooted_forward(network.layer(number), h, neighbours, is_marked)
        rows = h.index_select(0, network.indices(self._read_rows)).reshape(len(self.classes), 2, -1)
        return rows[:, 0], rows[:, 1]


def fitting_copies(run: Run, target: Target) -> tuple[Target, MarkedPairs]:
    """The target's pairs, halved until their copies fit, and those copies."""
    while True:
        try:
            return target, MarkedPairs(run, target.items)
        except LimitError:
            if len(target.items) < 2 * _MIN_PAIRS:
                raise
        kept = stratified_groups(target.labels, 2, run.settings.seed) == 0
        target = replace(target, items=target.items[kept], values=target.values[kept])
