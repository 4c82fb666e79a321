"""The arcs along which messages run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.arrays import Array, concatenated_ranges, distinct_values, frozen, is_range, number_rows

_FEW_NODES = 256


@dataclass(frozen=True, eq=False)
class Arcs:
    """Arc i carries a message from `senders[i]` to `receivers[i]`. An undirected edge is two arcs, a loop one."""

    node_count: int
    senders: Array
    receivers: Array
    #: A category per arc (relation, direction, edge feature), numbered from 0; None where all are alike.
    kinds: Array | None = None
    #: A factor on each message; None where all are 1.
    weights: Array | None = None

    @cached_property
    def degrees(self) -> Array:
        """How many messages each node receives."""
        return np.bincount(self.receivers, minlength=self.node_count)

    @cached_property
    def offsets(self) -> Array:
        return np.concatenate([[0], np.cumsum(self.degrees)])

    @cached_property
    def by_receiver(self) -> Array:
        """Arc numbers, ordered so that those into node v stand from `offsets[v]` to `offsets[v + 1]`."""
        # Sorting each receiver with its arc's number in the low bits is ten times as fast as a stable argsort.
        bits = len(self.receivers).bit_length()
        keys = np.left_shift(self.receivers, bits, dtype=np.int64)
        keys |= np.arange(len(keys))
        keys.sort()
        keys &= (1 << bits) - 1
        return keys

    @cached_property
    def _senders_by_receiver(self) -> Array:
        return self.senders.take(self.by_receiver)

    def into(self, nodes: Array) -> Array:
        """The numbers of the arcs into each of `nodes`, end to end."""
        return self.by_receiver.take(concatenated_ranges(self.offsets[nodes], self.degrees[nodes]))

    def senders_into(self, nodes: Array) -> Array:
        """The senders of those arcs, without a random look-up for each."""
        if is_range(nodes):
            return frozen(self._senders_by_receiver[self.offsets[nodes[0]] : self.offsets[nodes[-1] + 1]])
        return self._senders_by_receiver.take(concatenated_ranges(self.offsets[nodes], self.degrees[nodes]))

    def hops_to(self, nodes: Array, most: int) -> Array:
        """How many steps a message from each node needs to reach one of `nodes`; -1 where it is over `most`."""
        hops = np.full(self.node_count, -1, dtype=np.int64)
        frontier = np.asarray(nodes, dtype=np.int64)
        for distance in range(most + 1):
            if not len(frontier):
                break
            hops[frontier] = distance
            reached = distinct_values(self.senders_into(frontier))
            frontier = reached[hops[reached] < 0]
        return hops

    def _small_components(self) -> Array:
        """Each node takes the lowest number that it hears of. The first screen then need not wait for scipy."""
        lowest = np.arange(self.node_count)
        while True:
            before = lowest.copy()
            np.minimum.at(lowest, self.receivers, lowest[self.senders])
            np.minimum.at(lowest, self.senders, lowest[self.receivers])
            lowest = lowest[lowest]
            if np.array_equal(lowest, before):
                return number_rows(lowest)

    def components(self) -> Array:
        """The weakly connected component of each node, numbered in the order of their first nodes."""
        if self.node_count <= _FEW_NODES:
            return self._small_components()
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        shape = (self.node_count, self.node_count)
        matrix = coo_array((np.ones(len(self.senders), dtype=bool), (self.senders, self.receivers)), shape=shape)
        return connected_components(matrix, directed=False)[1].astype(np.int64)
