"""1-WL colour refinement: the signature (own colour, multiset of the neighbours' colours)."""

from collections import defaultdict

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, distinct_values, members_by_class, number_rows
from explorer.refinement import fingerprints
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.linear import LinearPooling

#: Most graphs settle within this many rounds; only then is the set-up of `_Frontier` worth its cost.
_WHOLE_ROUNDS = 8
_NEARLY_ALL = 0.9


def wl_rule(arcs: Arcs) -> Rule:
    """With edge weights, the multiset becomes the total weight of each colour."""
    if arcs.weights is None:
        return lambda colours: fingerprints.classes_of(fingerprints.neighbour_multisets(arcs, colours), colours)
    return LinearPooling.summed(arcs)


class _Frontier:
    """Rounds that revisit only the neighbours of nodes that have just changed class.

    The largest part of a class keeps its number, so a node changes class at most log₂ n times.
    """

    def __init__(self, arcs: Arcs, colours: Array) -> None:
        outward = Arcs(arcs.node_count, arcs.receivers, arcs.senders)
        kinds = np.zeros_like(arcs.senders) if arcs.kinds is None else arcs.kinds
        self._offsets = outward.offsets.tolist()
        self._receivers = arcs.receivers[outward.by_receiver].tolist()
        self._kinds = kinds[outward.by_receiver].tolist()
        self._colours = colours.tolist()
        self.members = [set(nodes.tolist()) for nodes in members_by_class(colours)]

    def split(self, changed: list[int]) -> tuple[list[int], list[int]]:
        heard: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for sender in changed:
            for arc in range(self._offsets[sender], self._offsets[sender + 1]):
                heard[self._receivers[arc]].append((self._colours[sender], self._kinds[arc]))
        touched: dict[int, dict[tuple[tuple[int, int], ...], set[int]]] = defaultdict(dict)
        for node, messages in heard.items():
            touched[self._colours[node]].setdefault(tuple(sorted(messages)), set()).add(node)
        nodes: list[int] = []
        for colour, groups in touched.items():
            untouched = self.members[colour]
            for group in groups.values():
                untouched -= group
            self.members[colour], *smaller = sorted([untouched, *groups.values()], key=len, reverse=True)
            for part in filter(None, smaller):
                for node in part:
                    self._colours[node] = len(self.members)
                self.members.append(part)
                nodes += part
        return nodes, [self._colours[node] for node in nodes]


def _round_without(arcs: Arcs, colours: Array, usual: int) -> Array:
    """A round that skips the messages of one class: a node's degree, less its other messages, counts those."""
    heard = np.flatnonzero((colours != usual).take(arcs.senders))
    receivers = arcs.receivers[heard]
    nodes = distinct_values(receivers)
    prints = fingerprints.multisets(np.searchsorted(nodes, receivers), colours[arcs.senders[heard]], len(nodes))
    keys = colours * class_count(arcs.degrees) + arcs.degrees
    keys[nodes] = -1 - fingerprints.classes_of(prints, keys[nodes])
    return number_rows(keys)


def _fast_rule(arcs: Arcs) -> Rule:
    """The partitions of `wl_rule`, without the work that the first and the late rounds do not need."""
    whole = wl_rule(arcs)

    def rule(colours: Array) -> Array:
        sizes = np.bincount(colours)
        if len(sizes) == 1 and arcs.kinds is None:
            return number_rows(arcs.degrees)
        if arcs.kinds is None and sizes.max(initial=0) > _NEARLY_ALL * len(colours):
            return _round_without(arcs, colours, int(sizes.argmax()))
        shares_class = (sizes > 1)[colours]
        if 2 * np.count_nonzero(shares_class) > len(colours):
            return whole(colours)
        # A node that is alone in its class cannot split, so what it hears does not matter.
        nodes, heard = np.flatnonzero(shares_class), np.flatnonzero(shares_class.take(arcs.receivers))
        keys = fingerprints.message_keys(arcs, colours, heard)
        prints = fingerprints.multisets(np.cumsum(shares_class)[arcs.receivers[heard]] - 1, keys, len(nodes))
        classes = np.cumsum(~shares_class) - 1
        classes[nodes] = len(colours) - len(nodes) + fingerprints.classes_of(prints, colours[nodes])
        return classes

    return rule if arcs.weights is None else whole


class WLRefinement(Refinement):
    """`rule` computes a whole round in place of numpy, such as on a GPU."""

    def __init__(self, arcs: Arcs, start: Array, rule: Rule | None = None, first_rule: Rule | None = None) -> None:
        super().__init__(start, rule or _fast_rule(arcs), first_rule=first_rule)
        self._arcs = arcs
        self._frontier: _Frontier | None = None

    def _advance(self) -> None:
        done = len(self._changes)
        if self._counts[-1] == self._arcs.node_count:
            self.stable_at = done
            return
        if self._frontier is None and done >= _WHOLE_ROUNDS and self._few_changed():
            self._frontier = _Frontier(self._arcs, self._latest)
        if self._frontier is None:
            super()._advance()
            return
        nodes, numbers = self._frontier.split(self._changes[-1][0].tolist())
        if nodes:
            self._record(np.array(nodes), np.array(numbers), len(self._frontier.members))
        else:
            self.stable_at = done

    def _few_changed(self) -> bool:
        return self._arcs.weights is None and len(self._changes[-1][0]) * 100 < self._arcs.node_count + 1000


def stable_colours(arcs: Arcs, colours: Array) -> Array:
    """Only the final partition, without the cost of a history. `colours` may have gaps."""
    rule = wl_rule(arcs)
    count = -1
    for _ in range(4 * _WHOLE_ROUNDS):
        progress.report("Refining colours")
        colours = rule(colours)
        before = count
        count = class_count(colours)
        if count == before:
            return colours
    return WLRefinement(arcs, colours).stable()
