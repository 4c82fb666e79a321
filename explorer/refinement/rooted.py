"""Refinement with one node marked at a time, as ID-GNN and distance encoding need it.

A mark at v matters only where it can spread and still get back to v in the rounds that are left. So each root gets a
copy of just that ball, and beyond it reads the one unmarked graph that all roots share.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer import progress
from explorer.arrays import Array, distinct_values, number_rows
from explorer.errors import LimitError
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure
from explorer.refinement.wl import WLRefinement

MAX_ARCS = 30_000_000
#: The limit for rounds past those that were asked for, which only say whether more layers would help.
MAX_ARCS_AHEAD = 2_000_000
#: Below this, copying whole components at once is cheaper than widening the balls step by step.
_FEW_ARCS = 400_000
_BATCH_ARCS = 2_000_000
_SAMPLED_ROOTS = 256
_FEWEST_SAMPLED_ROOTS = 12

#: Takes the arcs of marked copies, the graph's node behind each of their nodes, and each one's mark. It gives the rule
#: of round 1, or None where that is 1-WL's.
MarkedFirstRule = Callable[[Arcs, Array, Array], Rule | None]


def check_arcs(count: int, most: int = MAX_ARCS, advice: str = "use a smaller graph") -> None:
    if count > most:
        raise LimitError(f"the marked copies of this graph are past the limit of {most:,} arcs; {advice}")


@dataclass(frozen=True, eq=False)
class Copies:
    """The unmarked graph's nodes, then the roots, then the other copied nodes by their distance to their root."""

    structure: Structure
    roots: Array
    #: The graph's node behind each node here.
    origins: Array
    #: The distance to the root; -1 in the unmarked graph.
    hops: Array
    #: For how many rounds the roots' states are right.
    rounds: float

    @property
    def root_rows(self) -> Array:
        return np.flatnonzero(self.hops == 0)


def _shells(arcs: Structure, level: Array, radius: float) -> Iterator[Array]:
    """For each distance from 0, the sorted keys (root's place × n + node) of the nodes so far from a root."""
    count = arcs.node_count
    seen = level[:0]
    while len(level):
        yield level
        radius -= 1
        if radius < 0:
            return
        nodes = level % count
        reached = np.repeat(level - nodes, arcs.degrees[nodes]) + arcs.senders[arcs.into(nodes)]
        known = np.concatenate([seen, level])
        # Where arcs run both ways, a step cannot lead back by more than one level.
        seen = level if arcs.two_way else known
        level = np.setdiff1d(distinct_values(reached), known, assume_unique=True)


def _refuse_early(arcs: Structure, roots: Array, rounds: float, radius: float, most: int) -> None:
    """Refuse at once where a random sample of the roots leaves no doubt that all of them are past the limit."""
    count = arcs.node_count
    costs: list[int] = []
    for root in np.random.default_rng(0).choice(roots, _SAMPLED_ROOTS, replace=False):
        progress.report("Marking each node in turn", 0)
        shells = enumerate(_shells(arcs, np.array([root]), radius))
        costs.append(sum(_copied_arcs(arcs, level % count, hops < rounds) for hops, level in shells))
        if len(costs) >= _FEWEST_SAMPLED_ROOTS:
            surely = np.mean(costs) - 5 * np.std(costs) / math.sqrt(len(costs))
            # The fewer the roots, the wider the margin, as the sample may have missed all the cheap ones.
            check_arcs(
                int(surely * len(roots) / (1 + _FEWEST_SAMPLED_ROOTS * 2 / len(costs))), most, "use fewer layers"
            )


def _copied_arcs(arcs: Structure, nodes: Array, are_listening: bool) -> int:
    return int(arcs.degrees[nodes].sum()) if are_listening else len(nodes)


def _balls(arcs: Structure, roots: Array, rounds: float, radius: float, most: int) -> list[Array]:
    """The shells of all roots. They are found a batch of roots at a time, so that a refusal comes early."""
    if len(roots) >= 4 * _SAMPLED_ROOTS and len(roots) * len(arcs.senders) > most:
        _refuse_early(arcs, roots, rounds, radius, most)
    count = arcs.node_count
    levels = defaultdict[int, list[Array]](list)
    done = 0
    total = 0
    batch = max(8, _BATCH_ARCS // max(len(arcs.senders), 1))
    while done < len(roots):
        places = np.arange(done, min(done + batch, len(roots)))
        before = total
        for hops, level in enumerate(_shells(arcs, places * count + roots[places], radius)):
            progress.report("Marking each node in turn", done / len(roots))
            total += _copied_arcs(arcs, level % count, hops < rounds)
            check_arcs(total, most, "use fewer layers")
            levels[hops].append(level)
        done += batch
        if total - before < _BATCH_ARCS // 2:
            batch *= 2
    return [np.concatenate(parts) for parts in levels.values()]


def _rewired(structure: Structure, arcs: Array, count: int, senders: Array, receivers: Array) -> Structure:
    return replace(structure.take_arcs(arcs), node_count=count, senders=senders, receivers=receivers, features=())


def rooted_copies(structure: Structure, roots: Array, rounds: float, radius: float, most: int = MAX_ARCS) -> Copies:
    count = structure.node_count
    levels = _balls(structure, roots, rounds, radius, most)
    keys = np.concatenate([roots[:0], *levels])
    hops = np.repeat(np.arange(len(levels)), np.array([len(level) for level in levels], dtype=np.int64))
    listening = keys[hops < rounds]
    degrees = structure.degrees[listening % max(count, 1)]
    arcs = structure.into(listening % max(count, 1))
    wanted = np.repeat(listening - listening % max(count, 1), degrees) + structure.senders[arcs]
    order = np.argsort(keys)
    places = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    senders = np.where(keys[places] == wanted, count + places, structure.senders[arcs])
    copied = _rewired(
        structure,
        np.concatenate([np.arange(len(structure.senders)), arcs]),
        count + len(keys),
        np.concatenate([structure.senders, senders]),
        np.concatenate([structure.receivers, np.repeat(count + np.arange(len(listening)), degrees)]),
    )
    origins = np.concatenate([np.arange(count), keys % max(count, 1)])
    whole = len(levels) <= radius
    return Copies(copied, roots, origins, np.append(np.full(count, -1), hops), math.inf if whole else rounds)


def whole_copies(structure: Structure, copies: int) -> Structure:
    """The arcs so many times over. Copy i starts at node i × n."""
    count = structure.node_count
    arcs = np.arange(len(structure.senders))
    check_arcs(copies * len(arcs))
    shifts = np.repeat(np.arange(copies) * count, len(arcs))
    arcs = np.tile(arcs, copies)
    return _rewired(
        structure, arcs, copies * count, structure.senders[arcs] + shifts, structure.receivers[arcs] + shifts
    )


def refine_whole_copies(structure: Structure, labels: Array, first_rule: MarkedFirstRule | None = None) -> Refinement:
    """1-WL with one dictionary on a copy of the graph for each row of `labels`."""
    origins = np.tile(np.arange(structure.node_count), len(labels))
    return _refine_marked(structure, whole_copies(structure, len(labels)), origins, labels.ravel(), first_rule)


def _refine_marked(
    structure: Structure, copies: Arcs, origins: Array, marks: Array, first_rule: MarkedFirstRule | None
) -> Refinement:
    start = number_rows(structure.colours[origins], marks)
    return WLRefinement(copies, start, first_rule=first_rule(copies, origins, marks) if first_rule else None)


def _component_arcs(arcs: Arcs) -> Array:
    """For each node, the arcs of its component."""
    components = arcs.components()
    return np.bincount(components, arcs.degrees)[components]


class RootedRefinement(Refinement):
    """Each node's class is its colour in the copy where it is the root. It ends when no copy still splits.

    `radius` gives the ball that so many rounds need, and `labels` turns distances to the root into marks. In a large
    graph, a root that is alone in its class is followed no further. Only the nodes in `roots` are refined.
    """

    def __init__(
        self,
        structure: Structure,
        radius: Callable[[int], int],
        labels: Callable[[Array], Array],
        asked: float,
        roots: Array | None = None,
        first_rule: MarkedFirstRule | None = None,
    ) -> None:
        super().__init__(structure.colours, self._next_round, "told")
        self._marked_first_rule = first_rule
        self._structure = structure
        self._radius = radius
        self._labels = labels
        self._asked = asked
        self._roots = np.arange(structure.node_count) if roots is None else roots
        self._costs = _component_arcs(structure) if structure.node_count else np.zeros(0)
        self._round = 1
        self._marked: tuple[Copies, Refinement] | None = None
        self._refusal: LimitError | None = None

    def _widened(self, colours: Array) -> tuple[Copies, Refinement]:
        roots = self._roots
        rounds = max(3, 2 * self._round - 1)
        if self._costs[roots].sum() > _FEW_ARCS:
            roots = roots[np.bincount(colours[roots])[colours[roots]] > 1]
        if self._costs[roots].sum() <= _FEW_ARCS:
            copies = rooted_copies(self._structure, roots, math.inf, math.inf)
        elif self._round <= self._asked:
            rounds = int(min(rounds, self._asked))
            copies = rooted_copies(self._structure, roots, rounds, self._radius(rounds))
        else:
            copies = rooted_copies(self._structure, roots, rounds, self._radius(rounds), MAX_ARCS_AHEAD)
        marks = self._labels(copies.hops)
        return copies, _refine_marked(self._structure, copies.structure, copies.origins, marks, self._marked_first_rule)

    def _next_round(self, colours: Array) -> Array | None:
        if self._refusal is None and (self._marked is None or self._round > self._marked[0].rounds):
            try:
                self._marked = self._widened(colours)
            except LimitError as refusal:
                self._refusal = refusal
        if self._refusal is not None or self._marked is None:
            raise LimitError(str(self._refusal))
        copies, marked = self._marked
        seen = np.full(len(colours), -1)
        seen[copies.roots] = marked.ideal(self._round)[copies.root_rows]
        settled = marked.stable_at is not None and marked.stable_at < self._round
        if not len(copies.roots) or (settled and copies.rounds == math.inf):
            return None
        self._round += 1
        return number_rows(colours, seen)
