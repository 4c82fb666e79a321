"""Folklore WL on pairs (3-WL) and triples (4-WL) of nodes, in torch on any device.

A tuple's colour is a 64-bit hash, and the multiset over w is a sum of products of random numbers. All arithmetic is
exact (whole numbers below 2⁵³ in float64, or int64 that wraps around), so neither the device nor the order of a sum
can change a result. Errors can only merge: two given signatures agree by chance with probability below 1e-11.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, distinct_values, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.refinement.coloured import Coloured
from explorer.refinement.fingerprints import scramble
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure
from explorer.refinement.triple_orbits import TripleOrbits

if TYPE_CHECKING:
    import torch
    from torch import Tensor

#: The largest graph, by the length of the tuples. For pairs, 2048 × 2²¹ × 2²¹ is just what float64 holds exactly.
MAX_NODES = {2: 2048, 3: 256}
MAX_TUPLES = 40_000_000
_BATCH_TUPLES = 4_000_000
#: From this many nodes on, a graph's symmetries save more work on its triples than it takes to find them.
SYMMETRIES_FROM = 24
#: Products held at once: what fits a processor's cache, or what keeps a GPU busy.
_BLOCK = {"cpu": 1 << 18, "cuda": 1 << 26}


def _signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _mixed(values: Tensor, salt: int) -> Tensor:
    """The SplitMix64 finaliser. Torch has no unsigned shift, hence the masks."""
    mixed = values + _signed(salt * 0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= (mixed >> shift) & ((1 << 64 - shift) - 1)
        mixed *= _signed(factor)
    return mixed


def _pair_round(colours: Tensor, salt: int) -> Tensor:
    bits = _mixed(colours, salt), _mixed(colours, salt + 1)
    for shift in (0, 21):
        left, right = (((lane >> shift) & (2**21 - 1)).double() for lane in bits)
        colours = _mixed(colours, salt + 2) + (left @ right).long()
    return colours


def _triple_round(colours: Tensor, salt: int) -> Tensor:
    """Σ_w f(w, v, x) · g(u, w, x) · h(u, v, w), in blocks."""
    graphs, size = colours.shape[:2]
    f = _mixed(colours, salt).permute(0, 2, 3, 1).contiguous()
    g = _mixed(colours, salt + 1).permute(0, 1, 3, 2).contiguous()
    h, result = _mixed(colours, salt + 2), _mixed(colours, salt + 3)
    room = max(1, _BLOCK[colours.device.type] // size**2)
    side = min(size, math.isqrt(room))
    blocks = [slice(start, start + side) for start in range(0, size, side)]
    step = room // side**2
    for first in range(0, graphs, step):
        some = slice(first, first + step)
        for u in blocks:
            progress.report("Refining triples of nodes", (first + u.start / size) / graphs)
            for v in blocks:
                products = f[some, None, v] * g[some, u, None]
                result[some, u, v] += products.mul_(h[some, u, v, None]).sum(-1)
    return result


@dataclass
class Stack:
    """The tuple colours of graphs of one size (graphs × n × n, or × n again). Equal hashes mean the same anywhere."""

    #: The nodes of each graph (graphs × n).
    nodes: Array
    colours: Tensor
    round: int = 0

    def advanced(self) -> Stack:
        progress.report("Refining tuples of nodes")
        refine = _pair_round if self.colours.dim() == 3 else _triple_round
        return Stack(self.nodes, refine(self.colours, 8 * (self.round + 1)), self.round + 1)

    def class_counts(self) -> Array:
        ordered = self.colours.flatten(1).sort(dim=1).values
        return 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(1).cpu().numpy()

    def histograms(self) -> Array:
        return _mixed(self.colours, 1).flatten(1).sum(1).cpu().numpy()


@dataclass
class SymmetricStack:
    """The same hashes as a `Stack` of triples, computed for just one pair (u, v) of each orbit. It runs on the CPU."""

    orbits: list[TripleOrbits]
    #: For each graph, the colours of (u, v, x), with a row for each of those pairs.
    tables: list[Tensor]
    round: int = 0

    def advanced(self) -> SymmetricStack:
        import torch

        salt = 8 * (self.round + 1)
        tables = []
        for orbits, table in zip(self.orbits, self.tables, strict=True):
            f, g, h, own = (_mixed(table, salt + lane).numpy() for lane in range(4))
            tables.append(torch.from_numpy(own + orbits.sums_of_products(f, g, h)))
        return SymmetricStack(self.orbits, tables, self.round + 1)

    def class_counts(self) -> Array:
        return np.array([len(distinct_values(table.numpy().ravel())) for table in self.tables])

    def histograms(self) -> Array:
        row_sums = [_mixed(table, 1).sum(1).numpy() for table in self.tables]
        return np.array([sums @ orbits.sizes for sums, orbits in zip(row_sums, self.orbits, strict=True)])


class Tuples:
    """Makes the starting colours: each pair's equality, arcs in both directions and two node labels."""

    def __init__(self, structure: Structure, length: int, device: torch.device) -> None:
        self.length = length
        self.device = device
        self.parts = structure.graph.parts
        self.sizes = np.bincount(self.parts, minlength=structure.graph.graph_count)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self._graph = Coloured.of(structure)

    def stack(self, parts: Array) -> Stack:
        import torch

        graph = self._graph
        size = int(self.sizes[parts[0]])
        nodes = self.starts[parts, None] + np.arange(size)
        place = np.full(len(self.sizes), -1)
        place[parts] = np.arange(len(parts))
        arcs = np.flatnonzero(place[self.parts[graph.senders]] >= 0)
        owners = self.parts[graph.senders[arcs]]
        ends = graph.senders[arcs] - self.starts[owners], graph.receivers[arcs] - self.starts[owners]
        rows, columns = scramble(graph.colours[nodes].ravel(), salt=2).reshape(2, *nodes.shape)
        pairs = rows[:, :, None] + columns[:, None, :] + np.eye(size, dtype=np.uint64)
        np.add.at(pairs, (place[owners], *ends), scramble(graph.kinds[arcs], salt=3)[0])
        colours = torch.from_numpy(pairs.view(np.int64)).to(self.device)
        if self.length == 3:
            uv, ux, vx = (_mixed(colours, salt) for salt in (2, 3, 4))
            colours = uv[:, :, :, None] + ux[:, :, None, :] + vx[:, None, :, :]
        return Stack(nodes, colours)

    def _cheapest_stack(self, parts: Array) -> Stack | SymmetricStack:
        stack = self.stack(parts)
        if self.length == 2 or self.device.type != "cpu" or stack.nodes.shape[1] < SYMMETRIES_FROM:
            return stack
        orbits = [TripleOrbits(self._graph.only(nodes)) for nodes in stack.nodes]
        tables = [colours[each.firsts, each.seconds] for colours, each in zip(stack.colours, orbits, strict=True)]
        return SymmetricStack(orbits, tables)

    def by_size(self, parts: Array) -> Iterator[Array]:
        parts = parts[self.sizes[parts] > 0]
        return (parts[members] for members in members_by_class(number_rows(self.sizes[parts])))

    def graph_classes(self, parts: Array, most_rounds: float = math.inf) -> Array:
        """Each graph's histogram one round after its own colours are stable, holding only a few graphs at a time."""
        prints = np.zeros(len(self.sizes), dtype=np.int64)
        for alike in self.by_size(parts):
            step = max(2, _BATCH_TUPLES // int(self.sizes[alike[0]]) ** self.length)
            for batch in np.split(alike, np.arange(step, len(alike), step)):
                stack = self._cheapest_stack(batch)
                counts = np.zeros(len(batch))
                growing = np.ones(len(batch), dtype=bool)
                while True:
                    prints[batch[growing]] = stack.histograms()[growing]
                    if len(np.unique(prints[batch])) == len(alike) or stack.round >= most_rounds:
                        break
                    before = counts
                    counts = stack.class_counts()
                    growing &= counts > before
                    if not growing.any():
                        break
                    stack = stack.advanced()
        return number_rows(self.sizes[parts], prints[parts])


def check_size(structure: Structure, length: int) -> None:
    largest = int(np.bincount(structure.graph.parts).max(initial=0))
    if largest > MAX_NODES[length]:
        raise LimitError(
            f"{length + 1}-WL is limited to graphs of {MAX_NODES[length]:,} nodes, and this one has {largest:,}"
        )


class TupleRefinement(Refinement):
    """All graphs in lockstep. Item i has the colour of (u, v) or (u, v, v), where `pairs[i]` is u and v.

    `guard` surrounds the work on the device.
    """

    def __init__(
        self, tuples: Tuples, pairs: Array, start: Array | None, guard: Callable[[], AbstractContextManager[None]]
    ) -> None:
        if (total := int((tuples.sizes**tuples.length).sum())) > MAX_TUPLES:
            raise LimitError(f"these graphs have {total:,} tuples of nodes, past the limit of {MAX_TUPLES:,}")
        self._tuples = tuples
        self._pairs = pairs
        self._guard = guard
        with guard():
            self._stacks = [tuples.stack(parts) for parts in tuples.by_size(np.arange(len(tuples.sizes)))]
            self._classes = self._count(self._stacks)
        super().__init__(number_rows(self._read()) if start is None else start, self._next_round, "told")

    @staticmethod
    def _count(stacks: list[Stack]) -> int:
        import torch

        return len(torch.cat([stack.colours.flatten() for stack in stacks]).unique()) if stacks else 0

    def _read(self) -> Array:
        tuples = self._tuples
        hashes = np.zeros(len(self._pairs), dtype=np.int64)
        parts = tuples.parts[self._pairs[:, 0]]
        u, v = (self._pairs - tuples.starts[parts, None]).T
        for stack in self._stacks:
            items = np.flatnonzero(tuples.sizes[parts] == stack.nodes.shape[1])
            places = np.searchsorted(stack.nodes[:, 0], tuples.starts[parts[items]])
            pairs = stack.colours if tuples.length == 2 else stack.colours.diagonal(dim1=2, dim2=3)
            hashes[items] = pairs.cpu().numpy()[places, u[items], v[items]]
        return hashes

    def _next_round(self, classes: Array) -> Array | None:
        with self._guard():
            stacks = [stack.advanced() for stack in self._stacks]
            count = self._count(stacks)
        grew = count > self._classes
        self._stacks = stacks
        self._classes = count
        # The starting classes need not show all that the tuples start with, such as loops.
        refined = number_rows(classes, self._read())
        return refined if grew or class_count(refined) > class_count(classes) else None
