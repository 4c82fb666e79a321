"""Why two graphs are not isomorphic: the smallest pattern of which they hold different numbers."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.prose import counted
from explorer.refinement import patterns
from explorer.refinement.patterns import Pattern

MAX_WITNESS_SIZE = 7
#: For each graph and size. A verdict must not wait long for its witness.
_MAX_STEPS = 6_000_000
#: Of each graph, so many copies are considered for lighting.
_MAX_COPIES_LIT = 2000


@dataclass(frozen=True)
class Witness:
    pattern: Pattern
    #: Its induced copies in each graph.
    counts: tuple[int, int]

    def sentence(self, names: tuple[str, str]) -> str:
        first, second = sorted(zip(self.counts, names, strict=True), key=lambda entry: -entry[0])
        fewer = f"{second[0]:,}" if second[0] else "none"
        more = counted(first[0], self.pattern.name)
        if self.pattern.name[0].isdigit():  # "8 4-cliques" is hard to read
            more = f"{counted(first[0], 'clique')} of {self.pattern.size} nodes"
        return f"{first[1]} has {more}, {second[1]} has {fewer}."


class WitnessSearch(NamedTuple):
    witness: Witness | None
    #: Without a witness, the counts of all connected patterns of up to so many nodes agree.
    complete_to: int


def _census(graph: Graph, size: int) -> Counter[int]:
    """The number of induced copies of each connected pattern, by its code."""
    by_numbering: Counter[int] = Counter()
    for _, codes in patterns.connected_sets(graph, size):
        distinct, counts = np.unique(codes, return_counts=True)
        by_numbering.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
    canonical = patterns.canonical_codes(np.array(list(by_numbering), dtype=np.int64), size)
    census: Counter[int] = Counter()
    for code, count in zip(canonical.tolist(), by_numbering.values(), strict=True):
        census[code] += count
    return census


def _plainness(witness: Witness) -> tuple[bool, bool, bool, int]:
    """Among patterns of one size, a clique or a cycle is the easiest to see, and then one that a graph lacks."""
    pattern = witness.pattern
    return pattern.is_clique, pattern.is_cycle, 0 in witness.counts, -pattern.code


def find_witness(first: Graph, second: Graph) -> WitnessSearch:
    """Labels, direction, loops and repeated edges are ignored."""
    for size in range(1, MAX_WITNESS_SIZE + 1):
        is_affordable = size == 1 or all(patterns.estimated_steps(each, size) <= _MAX_STEPS for each in (first, second))
        if not is_affordable:
            return WitnessSearch(None, size - 1)
        in_first = _census(first, size)
        in_second = _census(second, size)
        differing = [
            Witness(Pattern(size, code), (in_first[code], in_second[code]))
            for code in in_first | in_second
            if in_first[code] != in_second[code]
        ]
        if differing:
            return WitnessSearch(max(differing, key=_plainness), size - 1)
    return WitnessSearch(None, MAX_WITNESS_SIZE)


def witness_between(collection: Graph, first: int, second: int) -> WitnessSearch:
    return find_witness(part(collection, first), part(collection, second))


def lit_copies(graph: Graph, witness: Witness) -> Array:
    """A row of nodes for each copy to light in two graphs side by side: as many in each as share no node."""
    if witness.pattern.size < 3 or max(witness.counts) > 100 * _MAX_COPIES_LIT:
        return np.zeros((0, witness.pattern.size), dtype=np.int64)
    rows = np.vstack(list(patterns.copies(graph, witness.pattern)))
    is_taken = np.zeros(graph.node_count, dtype=bool)
    chosen = []
    for number in np.unique(graph.parts[rows[:, 0]]):
        for row in rows[graph.parts[rows[:, 0]] == number][:_MAX_COPIES_LIT]:
            # Copies that overlap can be made out only where there are few.
            if sum(witness.counts) <= 4 or not is_taken[row].any():
                is_taken[row] = True
                chosen.append(row)
    return np.array(chosen)
