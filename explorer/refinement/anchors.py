"""Anchor sets: drawing them, writing them down, and each node's way to each."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import progress
from explorer.arrays import Array, distinct_values
from explorer.errors import LimitError
from explorer.graph import Graph
from explorer.refinement.arcs import Arcs
from explorer.refinement.structure import Structure
from explorer.refinement.walks import adjacency

MAX_ENTRIES = 60_000_000
#: Sets are searched a few at a time, so that the work stays in the processor's cache.
_SLOTS_AT_ONCE = 100_000
_ARCS_AT_ONCE = 5_000_000
_SAMPLED_SETS = 4


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise LimitError(
            f"P-GNN needs some {count:,} pairs of a node and an anchor here, past the limit of {MAX_ENTRIES:,}; "
            "use fewer sets (a smaller c) and only the nearest anchors"
        )


def sets_text(sets: Sequence[Sequence[str]]) -> str:
    """Such as "2; 3; 1,2". A backslash protects a comma, semicolon or space that is part of a name."""
    return "; ".join(",".join(re.sub(r"([,;\\\s])", r"\\\1", name) for name in names) for names in sets)


def parse_sets(text: str) -> list[list[str]]:
    sets: list[list[str]] = [[]]
    for token in re.findall(r";|(?:\\.|[^,;\s])(?:\s*(?:\\.|[^,;\s]))*", text, flags=re.DOTALL):
        if token == ";":
            sets.append([])
        else:
            sets[-1].append(re.sub(r"\\(.)", r"\1", token, flags=re.DOTALL))
    return [list(dict.fromkeys(names)) for names in sets if names]


def named_sets(graph: Graph, text: str) -> tuple[list[Array], list[str]]:
    """The sets that `text` names, and the names that the graph lacks."""
    sets = parse_sets(text)
    found = [[graph.index(name) for name in names if graph.has_node(name)] for names in sets]
    missing = dict.fromkeys(name for names in sets for name in names if not graph.has_node(name))
    return [np.sort(nodes) for nodes in found if nodes], list(missing)


def sampled_sets(graph: Graph, seed: int, copies: float) -> list[Array]:
    """Bourgain's sets: c·log₂n at each scale i, holding each node with chance 2⁻ⁱ, and some of every graph.

    The finest scale, whose sets are small enough to read, comes first. The draw follows the names,
    so renumbering the nodes moves the sets with them.
    """
    sizes = np.bincount(graph.parts, minlength=1)
    scales = max(1, int(math.log2(max(sizes.max(), 1))))
    repeats = math.ceil(copies * scales)
    _check_entries(scales * repeats * graph.node_count)
    by_name = np.array(sorted(range(graph.node_count), key=graph.names.__getitem__), dtype=np.int64)
    parts = graph.parts[by_name]
    random = np.random.default_rng([seed, graph.node_count])
    sets = []
    for scale in range(1, scales + 1):
        chances = np.maximum(0.5**scale, 1 / sizes[parts])
        for _ in range(repeats):
            chosen = random.random(len(parts)) < chances
            while True:
                lacks_anchor = (np.bincount(parts.compress(chosen), minlength=len(sizes)) == 0) & (sizes > 0)
                if not lacks_anchor.any():
                    break
                again = np.flatnonzero(lacks_anchor[parts])
                chosen[again] = random.random(len(again)) < chances[again]
            sets.append(np.sort(by_name.compress(chosen)))
    return sets[::-1]


@dataclass(frozen=True, eq=False)
class Reach:
    """The anchors that each node hears from each set, ordered by set and then node. Every such pair has an entry."""

    #: Set × n + node.
    slots: Array
    #: Where nothing is in reach, the node itself.
    anchors: Array
    #: -1 where nothing is in reach.
    distances: Array

    def closeness(self, entries: Array | slice) -> Array:
        """s = 1/(d + 1), and 0 out of reach."""
        distances = self.distances[entries]
        return np.where(distances < 0, 0, 1 / np.maximum(distances + 1, 1))

    def of_sets(self, first: int, last: int, node_count: int) -> slice:
        """The entries of the sets from `first` up to `last`."""
        return slice(*np.searchsorted(self.slots, [first * node_count, last * node_count]))


def _nearest(outward: Arcs, sets: list[Array], cutoff: float) -> list[Array]:
    """A breadth-first search from all sets at once that keeps every tied anchor."""
    count = outward.node_count
    anchors = np.concatenate(sets)
    slots = np.repeat(np.arange(len(sets)) * count, [len(nodes) for nodes in sets]) + anchors
    reached = np.zeros(len(sets) * count, dtype=bool)
    total = 0
    found: list[tuple[Array, Array, Array]] = []
    while len(slots) and len(found) <= cutoff:
        progress.report("Measuring distances to the anchors")
        total += len(slots)
        _check_entries(total)
        reached[slots] = True
        found.append((slots, anchors, np.full(len(slots), len(found))))
        degrees = outward.degrees[slots % count]
        onward = []
        for some in np.array_split(np.arange(len(slots)), 1 + degrees.sum() // _ARCS_AT_ONCE):
            nodes = slots[some] % count
            ahead = np.repeat(slots[some] - nodes, degrees[some]) + outward.senders_into(nodes)
            onward.append(distinct_values((ahead * count + np.repeat(anchors[some], degrees[some]))[~reached[ahead]]))
        slots, anchors = np.divmod(distinct_values(np.concatenate(onward)), count)
    far = np.flatnonzero(~reached)
    return [np.concatenate(column) for column in zip(*found, (far, far % count, np.full(len(far), -1)), strict=True)]


def toggled(sets: Sequence[Sequence[str]], number: int, name: str) -> str:
    """The text of the sets with a name added to set `number`, or taken out of it. Past the last set, it starts one."""
    edited = [list(names) for names in (*sets, ())]
    chosen = edited[min(number, len(sets))]
    if name in chosen:
        chosen.remove(name)
    else:
        chosen.append(name)
    return sets_text([names for names in edited if names])


def distances_to(arcs: Arcs, nodes: Array) -> Array:
    """How many steps a message from each node needs to reach each of `nodes` (nodes × n); -1 where it never does."""
    from scipy.sparse.csgraph import shortest_path

    found = shortest_path(adjacency(arcs), unweighted=True, indices=nodes)
    return np.where(np.isinf(found), -1, found).astype(np.int64)


def _every(outward: Arcs, sets: list[Array], cutoff: float) -> list[Array]:
    count = outward.node_count
    anchors = np.concatenate(sets)
    distinct, which = np.unique(anchors, return_inverse=True)
    distances = distances_to(outward, distinct)[which].ravel()
    distances[distances > cutoff] = -1
    starts = np.repeat(np.arange(len(sets)) * count, [len(nodes) for nodes in sets])
    slots = (starts[:, None] + np.arange(count)).ravel()
    return [slots, np.where(distances < 0, slots % count, np.repeat(anchors, count)), distances]


def _expected_entries(outward: Arcs, sets: list[Array], cutoff: float) -> int:
    """Tied anchors multiply the entries. A few of the sets show by how much, so that a refusal comes early."""
    slots = len(sets) * outward.node_count
    if not MAX_ENTRIES // 20 < slots <= MAX_ENTRIES or len(sets) < 2 * _SAMPLED_SETS:
        return slots
    stride = len(sets) // _SAMPLED_SETS
    sample = sets[stride // 2 :: stride]
    entries = sum(len(_nearest(outward, [nodes], cutoff)[0]) for nodes in sample)
    return entries * len(sets) // len(sample)


def find_reach(arcs: Arcs, sets: list[Array], cutoff: float, nearest: bool) -> Reach:
    """Distances are the steps of a message from the anchor to the node."""
    if not arcs.node_count:
        return Reach(*[np.zeros(0, dtype=np.int64)] * 3)
    count = arcs.node_count
    outward = Arcs(count, arcs.receivers, arcs.senders)
    _check_entries(_expected_entries(outward, sets, cutoff) if nearest else count * sum(map(len, sets)))
    search = _nearest if nearest else _every
    step = max(1, _SLOTS_AT_ONCE // count)
    batches = []
    total = 0
    for first in range(0, len(sets), step):
        with progress.step("Measuring distances to the anchors", first / len(sets)):
            slots, anchors, distances = search(outward, sets[first : first + step], cutoff)
        total += len(slots)
        _check_entries(total)
        order = np.argsort(slots, kind="stable")
        batches.append(
            (first * count + slots[order], anchors.astype(np.int32)[order], distances.astype(np.int32)[order])
        )
    return Reach(*(np.concatenate(column) for column in zip(*batches, strict=True)))


@dataclass(frozen=True, eq=False)
class Anchored(Structure):
    """A structure with its anchor sets."""

    sets: tuple[Array, ...] = ()
    cutoff: float = math.inf
    nearest: bool = True

    @cached_property
    def reach(self) -> Reach:
        return find_reach(self, list(self.sets), self.cutoff, self.nearest)
