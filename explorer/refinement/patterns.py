"""Small connected patterns, and their induced copies in a graph. Labels, direction, loops and repeats are ignored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from explorer import progress
from explorer.arrays import Array, concatenated_ranges
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.graph.generators import numbered, ring
from explorer.refinement.substructures import SimpleGraph

MAX_SIZE = 8
MAX_STEPS = 200_000_000
_STEPS_AT_ONCE = 300_000
_CODES_AT_ONCE = 2_000_000
#: By the sorted degrees, which name one pattern each at these sizes.
_NAMES = {
    (0,): "node",
    (1, 1): "edge",
    (2, 2, 2): "triangle",
    (1, 2, 2, 3): "tailed triangle",
    (2, 2, 3, 3): "diamond",
}


def _bit(earlier: int, later: int) -> int:
    return later * (later - 1) // 2 + earlier


def _node_pairs(size: int) -> list[tuple[int, int]]:
    """In the order of their bits, which is that of graph6."""
    return [(earlier, later) for later in range(size) for earlier in range(later)]


@cache
def _bit_values(size: int) -> Array:
    """What each pair of nodes adds to the code under each renumbering (pairs × renumberings)."""
    orders = np.array(list(permutations(range(size))))
    ends = np.sort(orders[:, np.array(_node_pairs(size), dtype=np.int64).reshape(-1, 2)], axis=2)
    return (2.0 ** (ends[..., 1] * (ends[..., 1] - 1) // 2 + ends[..., 0])).T


def _renumbered(codes: Array, size: int) -> Array:
    values = _bit_values(size)
    return (codes[:, None] >> np.arange(len(values)) & 1) @ values


def canonical_codes(codes: Array, size: int) -> Array:
    """The least code of each pattern under any renumbering."""
    distinct, which = np.unique(codes, return_inverse=True)
    blocks = np.array_split(distinct, 1 + len(distinct) * _bit_values(size).shape[1] // _CODES_AT_ONCE)
    least = []
    for block in blocks:
        progress.report(f"Sorting patterns of {size} nodes")
        least.append(_renumbered(block, size).min(axis=1))
    return np.concatenate(least).astype(np.int64)[which]


class Pattern(NamedTuple):
    size: int
    #: A bit for each pair of nodes, set where they are joined; the least of all renumberings.
    code: int

    @classmethod
    def from_edges(cls, edges: Iterable[tuple[object, object]]) -> Pattern:
        pairs = [(first, second) for first, second in edges if first != second]
        numbers = {node: number for number, node in enumerate(dict.fromkeys(node for pair in pairs for node in pair))}
        if not 2 <= len(numbers) <= MAX_SIZE:
            raise ExplorerError(f"a pattern has from 2 to {MAX_SIZE} nodes, and this one has {len(numbers):,}")
        bits = {_bit(*sorted((numbers[first], numbers[second]))) for first, second in pairs}
        code = canonical_codes(np.array([sum(1 << bit for bit in bits)]), len(numbers))[0]
        pattern = cls(len(numbers), int(code))
        if not any(len(rows) for rows, _ in connected_sets(pattern.graph, pattern.size)):
            raise ExplorerError("a pattern must be connected")
        return pattern

    @property
    def edges(self) -> list[tuple[int, int]]:
        return [pair for bit, pair in enumerate(_node_pairs(self.size)) if self.code >> bit & 1]

    @property
    def graph(self) -> Graph:
        sources, targets = np.array(self.edges, dtype=np.int64).reshape(-1, 2).T
        return numbered(self.size, sources, targets, self.name, ring(self.size))

    @property
    def graph6(self) -> str:
        import networkx as nx

        graph = nx.empty_graph(self.size)
        graph.add_edges_from(self.edges)
        return str(nx.to_graph6_bytes(graph, header=False).decode().strip())

    @property
    def degrees(self) -> tuple[int, ...]:
        return tuple(sorted(sum(node in edge for edge in self.edges) for node in range(self.size)))

    @property
    def is_clique(self) -> bool:
        return self.degrees[0] == self.size - 1

    @property
    def is_cycle(self) -> bool:
        return set(self.degrees) == {2}

    @property
    def name(self) -> str:
        """A noun whose plural takes an s."""
        degrees = self.degrees
        if degrees in _NAMES:
            return _NAMES[degrees]
        if self.is_clique:
            return f"{self.size}-clique"
        if self.is_cycle:
            return f"chordless {self.size}-cycle"
        if degrees[-1] == 2:
            return f"induced {self.size}-node path"
        if degrees[-2] == 1:
            return f"induced {self.size - 1}-leaf star"
        return f"induced {self.size}-node, {len(self.edges)}-edge pattern"


def estimated_steps(graph: Graph, size: int) -> float:
    """About the most that listing the connected sets of this size can take, from the degrees alone."""
    from scipy.special import comb

    degrees = SimpleGraph(graph).degrees.astype(np.float64)
    count = graph.graph_count
    trees = np.bincount(graph.parts, degrees ** (size - 1), minlength=count) * 2.0 ** max(size - 4, 0)
    nodes = np.bincount(graph.parts, minlength=count)
    arcs = np.bincount(graph.parts, degrees, minlength=count)
    subsets = comb(nodes - 1, max(size - 2, 0)) * arcs
    return float(np.minimum(trees, subsets).sum())


def _extended(simple: SimpleGraph, rows: Array, codes: Array, place: int) -> tuple[Array, Array]:
    """Each set with one more node, whose first neighbour in the row stands at `place`.

    A row starts at its lowest node and goes on with the lowest that it can reach, so each set is met once.
    """
    size = rows.shape[1]
    degrees = simple.degrees[rows[:, place]]
    added = simple.receivers[concatenated_ranges(simple.starts[rows[:, place]], degrees)]
    floor = rows[:, [0, *range(place + 1, size)]].max(axis=1)
    origins = np.repeat(np.arange(len(rows)), degrees)
    kept = added > floor[origins]
    added = added[kept]
    origins = origins[kept]
    for earlier in range(place):
        members = rows[origins, earlier]
        kept = (members != added) & ~simple.are_joined(members, added)
        added = added[kept]
        origins = origins[kept]
    codes = codes[origins] | 1 << _bit(place, size)
    for later in range(place + 1, size):
        codes |= simple.are_joined(rows[origins, later], added).astype(np.int64) << _bit(later, size)
    return np.column_stack([rows[origins], added]), codes


def connected_sets(graph: Graph, size: int) -> Iterator[tuple[Array, Array]]:
    """Batches of the connected sets of `size` nodes: a row for each, and the code of the edges among that row."""
    if estimated_steps(graph, size) > MAX_STEPS:
        raise LimitError(
            f"counting patterns of {size} nodes is limited to {MAX_STEPS:,} steps, and these degrees are too high"
        )
    simple = SimpleGraph(graph)
    waiting = [(np.arange(graph.node_count)[:, None], np.zeros(graph.node_count, dtype=np.int64))]
    while waiting:
        rows, codes = waiting.pop()
        if not len(rows):
            continue
        if rows.shape[1] == size:
            yield rows, codes
        elif simple.degrees[rows].sum() > _STEPS_AT_ONCE and len(rows) > 1:
            waiting += zip(np.array_split(rows, 2), np.array_split(codes, 2), strict=True)
        else:
            progress.report(f"Counting patterns of {size} nodes")
            grown, grown_codes = zip(*(_extended(simple, rows, codes, at) for at in range(rows.shape[1])), strict=True)
            waiting.append((np.vstack(grown), np.concatenate(grown_codes)))


@cache
def _all_patterns(size: int) -> tuple[list[Pattern], Array]:
    """The connected patterns, the sparsest first, and for the code of any of them its place in that list."""
    canonical = canonical_codes(np.arange(2 ** _bit(0, size)), size)
    every = [Pattern(size, code) for code in np.unique(canonical).tolist()]
    connected = [pattern for pattern in every if next(connected_sets(pattern.graph, size), None) is not None]
    connected.sort(key=lambda pattern: (len(pattern.edges), pattern.degrees[::-1], pattern.code))
    places = np.zeros(len(canonical), dtype=np.int64)
    places[[pattern.code for pattern in connected]] = np.arange(len(connected))
    return connected, places[canonical]


def connected_patterns(size: int) -> list[Pattern]:
    """All of this size, which is at most 6."""
    return _all_patterns(size)[0]


def counts_at_nodes(graph: Graph, size: int) -> Array:
    """How many induced copies of each of `connected_patterns(size)` hold each node (nodes × patterns)."""
    patterns, places = _all_patterns(size)
    counts = np.zeros(graph.node_count * len(patterns), dtype=np.int64)
    for rows, codes in connected_sets(graph, size):
        np.add.at(counts, (rows * len(patterns) + places[codes][:, None]).ravel(), 1)
    return counts.reshape(graph.node_count, len(patterns))


def copies(graph: Graph, pattern: Pattern) -> Iterator[Array]:
    """Batches of the pattern's induced copies, as a row of nodes for each."""
    codes_of_pattern = np.unique(_renumbered(np.array([pattern.code]), pattern.size)).astype(np.int64)
    for rows, codes in connected_sets(graph, pattern.size):
        yield rows[np.isin(codes, codes_of_pattern)]


def pattern_counts(graph: Graph, pattern: Pattern) -> Array:
    """For each node, how many induced copies of the pattern hold it."""
    counts = np.zeros(graph.node_count, dtype=np.int64)
    for rows in copies(graph, pattern):
        np.add.at(counts, rows.ravel(), 1)
    return counts


def edges_within(graph: Graph, rows: Array) -> Array:
    """The numbers of the edges that join two nodes of one row."""
    keys = (rows[:, :, None] * graph.node_count + rows[:, None, :]).ravel()
    is_inside = np.isin(graph.sources * graph.node_count + graph.targets, keys)
    return np.flatnonzero(is_inside & (graph.sources != graph.targets))
