"""The partitions of the nodes, round after round."""

import hashlib
import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from explorer import progress
from explorer.arrays import Array, by_first_appearance, class_count, first_members, frozen, number_rows

#: Models that can merge classes need not settle, so the search for a repeat ends here.
MAX_ROUNDS = 500
_REMEMBERED = 12

#: "growth": classes only split, and the first round without a split ends it. "repeat": classes may merge, and it ends
#: when a partition comes again. "told": classes only split, and the rule returns None at the end.
Ending = Literal["growth", "repeat", "told"]


def carry_numbers(before: Array, classes: Array) -> Array:
    """Renumber `classes` so that the largest part of each class in `before` keeps its number: colours keep still."""
    count = class_count(classes)
    nodes = len(classes)
    first = first_members(classes)
    heritage = before[first]
    rank = np.bincount(classes, minlength=count) * (nodes + 1) + (nodes - first)
    best = np.zeros(class_count(before), dtype=np.int64)
    np.maximum.at(best, heritage, rank)
    keeps = (rank == best[heritage]) & (heritage < count)
    free = np.ones(count, dtype=bool)
    free[heritage[keeps]] = False
    is_new = np.zeros(nodes, dtype=bool)
    is_new[first[~keeps]] = True
    heritage[classes[is_new]] = np.flatnonzero(free)
    return heritage[classes]


class Refinement:
    """The ideal partition at every round, computed as far as it is asked for.

    Only the changes of each round are stored, so thousands of rounds fit in linear memory. `first_rule` takes the place
    of `rule` in round 1. It may merge classes whatever the `ending`, and it proves nothing about later rounds.
    """

    def __init__(
        self,
        start: Array,
        rule: Callable[[Array], Array | None],
        ending: Ending = "growth",
        first_rule: Callable[[Array], Array] | None = None,
    ) -> None:
        self._rule = rule
        self._first_rule = first_rule
        self._ending = ending
        self._start = frozen(start)
        self._latest = np.array(start, dtype=np.int64)
        self._changes: list[tuple[Array, Array]] = []
        self._counts = [class_count(start)]
        self._seen: dict[bytes, int] = {}
        self._recent: dict[int, Array] = {}
        #: The first round whose partition comes again `period` rounds later; None while that is not known.
        self.stable_at: int | None = None
        self.period = 1
        if ending == "repeat" and first_rule is None:
            self._repeats(start, 0)

    @property
    def only_splits(self) -> bool:
        if self._ending == "repeat":
            return False
        return self._first_rule is None or class_count(number_rows(self._start, self.ideal(1))) == self.count(1)

    def _repeats(self, classes: Array, round_number: int) -> bool:
        digest = hashlib.blake2b(by_first_appearance(classes).tobytes()).digest()
        earlier = self._seen.setdefault(digest, round_number)
        if earlier != round_number:
            self.stable_at = earlier
            self.period = round_number - earlier
        return earlier != round_number

    def _record(self, nodes: Array, numbers: Array, count: int) -> None:
        self._changes.append((nodes, numbers))
        self._latest[nodes] = numbers
        self._counts.append(count)

    def _record_partition(self, classes: Array) -> None:
        classes = carry_numbers(self._latest, classes)
        changed = np.flatnonzero(classes != self._latest)
        self._record(changed, classes[changed], class_count(classes))

    def _advance(self) -> None:
        done = len(self._changes)
        classes = self._rule(self._latest)
        if classes is None or (self._ending == "growth" and class_count(classes) == self._counts[-1]):
            self.stable_at = done
        elif self._ending != "repeat" or not self._repeats(classes, done + 1):
            self._record_partition(classes)

    def _stored_round(self, layer: int) -> int:
        while self.stable_at is None and len(self._changes) < layer:
            progress.report("Refining colours")
            if self._first_rule is not None and not self._changes:
                self._record_partition(self._first_rule(self._latest))
                if self._ending == "repeat":
                    self._repeats(self._latest, 1)
                continue
            self._advance()
            first_round_changed_nothing = self.stable_at == 1 and not len(self._changes[0][0])
            if self._first_rule is not None and first_round_changed_nothing and self.period == 1:
                self.stable_at = 0
        if self.stable_at is None or layer <= self.stable_at:
            return layer
        return self.stable_at + (layer - self.stable_at) % self.period

    def settle(self) -> int:
        """The round from which the partition repeats, or `MAX_ROUNDS` if it has not by then."""
        self._stored_round(MAX_ROUNDS if self._ending == "repeat" else 2**62)
        return MAX_ROUNDS if self.stable_at is None else self.stable_at

    def count(self, layer: int) -> int:
        return self._counts[self._stored_round(layer)]

    def ideal(self, layer: int) -> Array:
        """A class number from 0 for each node."""
        wanted = self._stored_round(layer)
        if wanted not in self._recent:
            base = max((known for known in self._recent if known < wanted), default=0)
            classes = np.array(self._recent.get(base, self._start))
            for nodes, numbers in self._changes[base:wanted]:
                classes[nodes] = numbers
            if len(self._recent) >= _REMEMBERED:
                del self._recent[next(iter(self._recent))]
            self._recent[wanted] = frozen(classes)
        return self._recent[wanted]

    def stable(self) -> Array:
        return self.ideal(self.settle())

    def until_stable(self, since: int = 0) -> Iterator[int]:
        """The rounds of a refinement that only splits, each computed no sooner than it is asked for."""
        for layer in itertools.count(since):
            self._stored_round(layer)
            yield layer
            if self.stable_at is not None and layer >= self.stable_at:
                return

    def first_round(self, holds: Callable[[Array], bool], since: int = 0) -> int | None:
        """The first round from `since` on whose partition separates something, looking on to stability."""
        if since == 0 and self._first_rule is not None:
            return 0 if holds(self.ideal(0)) else self.first_round(holds, since=1)
        rounds = range(since, max(self.settle(), since) + self.period)
        if self._ending == "repeat":
            return next((layer for layer in rounds if holds(self.ideal(layer))), None)
        found = bisect_left(rounds, True, key=lambda layer: holds(self.ideal(layer)))
        return rounds[found] if found < len(rounds) else None

    @cached_property
    def finest(self) -> Array:
        """The partition that separates two nodes when any layer after the input does."""
        if self._ending != "repeat":
            return self.stable()
        joint = self.ideal(1)
        for layer in range(2, self.settle() + self.period + 1):
            joint = number_rows(joint, self.ideal(layer))
        return joint
