"""The graph that a search for symmetries works on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Array, members_by_class, number_rows
from explorer.refinement.arcs import Arcs
from explorer.refinement.structure import Structure


@dataclass(frozen=True, eq=False)
class Coloured:
    """A graph as the search sees it: every arc has a twin the other way, and its kind holds all else about it."""

    senders: Array
    receivers: Array
    kinds: Array
    colours: Array

    @classmethod
    def of(cls, structure: Structure) -> Coloured:
        senders = structure.senders
        receivers = structure.receivers
        weights = None if structure.weights is None else (structure.weights + 0.0).view(np.int64)
        aspects = [aspect for aspect in (structure.kinds, weights) if aspect is not None]
        kinds = number_rows(*aspects) if aspects else np.zeros_like(senders)
        if not structure.two_way:
            senders, receivers = np.append(senders, receivers), np.append(receivers, senders)
            kinds = np.append(2 * kinds, 2 * kinds + 1)
        return cls(senders, receivers, kinds, structure.colours)

    def __len__(self) -> int:
        return len(self.colours)

    @property
    def arcs(self) -> Arcs:
        return Arcs(len(self), self.senders, self.receivers, self.kinds if self.kinds.any() else None)

    def marked(self, node: int) -> Coloured:
        colours = self.colours * 2
        colours[node] += 1
        return replace(self, colours=colours)

    def pieces(self, piece_of: Array) -> list[tuple[Array, Coloured]]:
        """The nodes and the graph of each piece. No arc may join two pieces."""
        groups = members_by_class(piece_of)
        local = np.zeros(len(self), dtype=np.int64)
        for nodes in groups:
            local[nodes] = np.arange(len(nodes))
        arc_piece = piece_of[self.senders]
        cuts = np.cumsum(np.bincount(arc_piece, minlength=len(groups)))[:-1]
        arc_groups = np.split(np.argsort(arc_piece, kind="stable"), cuts)
        return [
            (nodes, Coloured(local[self.senders[a]], local[self.receivers[a]], self.kinds[a], self.colours[nodes]))
            for nodes, a in zip(groups, arc_groups, strict=False)
        ]

    def only(self, nodes: Array) -> Coloured:
        local = np.full(len(self), -1)
        local[nodes] = np.arange(len(nodes))
        kept = (local[self.senders] >= 0) & (local[self.receivers] >= 0)
        return Coloured(local[self.senders[kept]], local[self.receivers[kept]], self.kinds[kept], self.colours[nodes])

    def movable(self) -> Array:
        """Under stable colours, a node alone in its class is fixed, and its arcs say nothing more."""
        return np.flatnonzero(np.bincount(self.colours)[self.colours] > 1)


def maps_onto(mapping: Array, first: Coloured, second: Coloured) -> bool:
    """Whether the mapping carries the arcs of `first` exactly onto those of `second`."""

    def listing(senders: Array, receivers: Array, kinds: Array) -> Array:
        return np.sort((kinds * len(first) + senders) * len(first) + receivers)

    moved = listing(mapping[first.senders], mapping[first.receivers], first.kinds)
    return np.array_equal(moved, listing(second.senders, second.receivers, second.kinds))
