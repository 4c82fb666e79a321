"""A true sentence on how two nodes or two graphs differ, read off the first subtrees that do not match.

Each candidate is counted on the graph before it is stated, and kept only if the pooling could see it: a sum sees
counts, a mean proportions, and a maximum only what is present.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.analysis.traits import (
    UNPAINTED,
    Selection,
    Trait,
    all_neighbours,
    direction_prefix,
    input_trait,
    input_traits,
    neighbours_like,
    node_name,
    spelled,
)
from explorer.arrays import Array, distinct_values, number_rows
from explorer.refinement.history import Refinement

#: "A neighbour with a neighbour of degree 1" is as deep as a reader can follow.
_MAX_NESTING = 3
#: How many unmatched subtrees are tried at each level, and how many descriptions in all.
_MAX_SUBTREES = 4
_MAX_CANDIDATES = 60
_MAX_ALTERNATIVES = 8
_MAX_STEPS = 24


@dataclass(frozen=True)
class Fact:
    #: To follow a colon, without a full stop.
    clause: str
    #: The nodes that it speaks of, other than the two that are compared.
    nodes: tuple[int, ...] = ()
    #: A name keeps its spelling at the start of a sentence.
    starts_with_name: bool = True

    @property
    def sentence(self) -> str:
        start = self.clause[0] if self.starts_with_name else self.clause[0].upper()
        return f"{start}{self.clause[1:]}."


class Comparison:
    """`history` gives the classes of subtrees, and `pooling` is "sum", "mean" or "max"."""

    def __init__(self, run: Run, history: Refinement, pooling: str, *, adds_weights: bool = False) -> None:
        self._run = run
        self._arcs = run.structure
        self._history = history
        self._pooling = pooling
        self._weights = self._arcs.weights if adds_weights and pooling != "max" else None

    def nodes(self, first: int, second: int, depth: int) -> Fact | None:
        """`depth` is the first layer at which their classes differ."""
        if depth == 0:
            return self._inputs(first, second)
        if depth >= _MAX_NESTING:
            nearest = self._nearest(first, second, depth)
            if nearest is not None:
                return nearest
        names = node_name(self._run, first), node_name(self._run, second)
        into = self._into(first), self._into(second)
        candidates = self._candidates(first, second, depth)
        visible = (each for each in candidates if _is_visible(each.chosen, into, self._pooling, self._weights))
        selection = next(visible, None)
        if selection is None:
            return None
        if depth == 1 and selection.qualifier and not _is_one_sided(selection, into):
            # "Only 7 has an orange neighbour" says more than a count of the unpainted ones.
            others = islice(visible, _MAX_ALTERNATIVES)
            selection = next((each for each in others if _is_one_sided(each, into)), selection)
        fact = _counts_fact(selection, names, into, self._arcs.senders, self._pooling)
        states_numbers = depth > 1 or fact.starts_with_name
        if states_numbers and self._has_parallel_arcs:
            return Fact(f"{fact.clause}, counting a neighbour once for each edge", fact.nodes, fact.starts_with_name)
        return fact

    def graphs(self, first: int, second: int, names: tuple[str, str], depth: int, readout: str) -> Fact | None:
        parts = self._run.graph.parts
        members = np.flatnonzero(parts == first), np.flatnonzero(parts == second)
        nodes = np.arange(len(parts))
        everything = Selection("node", "", np.ones(len(parts), dtype=bool))
        if _is_visible(everything.chosen, members, readout):
            return _counts_fact(everything, names, members, nodes, readout)
        pairs = self._unmatched(members, nodes, depth)
        traits = (trait for one, other in pairs for trait in self._traits(one, other, depth))
        classes = [self._class_trait(node, depth) for pair in pairs for node in pair]
        for trait in (*islice(traits, _MAX_CANDIDATES), *classes):
            if _is_visible(trait.holds, members, readout):
                return _counts_fact(everything.narrowed(*trait), names, members, nodes, readout)
        return None

    @cached_property
    def _has_parallel_arcs(self) -> bool:
        pairs = self._arcs.senders.astype(np.int64) * self._arcs.node_count + self._arcs.receivers
        return len(distinct_values(pairs)) < len(pairs)

    def _into(self, node: int) -> Array:
        return self._arcs.into(np.array([node]))

    def _inputs(self, first: int, second: int) -> Fact | None:
        for feature in self._arcs.features:
            if feature.classes[first] != feature.classes[second]:
                names = node_name(self._run, first), node_name(self._run, second)
                own, other = (input_trait(self._run, feature, node).words for node in (first, second))
                if own.startswith("with the ") or other.startswith("with the "):  # too long to write out
                    return Fact(f"they differ in {feature.name}", starts_with_name=False)
                return Fact(f"{names[0]} {_predicate(own)} and {names[1]} {_predicate(other)}")
        return None

    def _unmatched(
        self, items: tuple[Array, Array], nodes: Array, height: int, labels: tuple[Array, ...] = ()
    ) -> list[tuple[int, int]]:
        """Pairs of an item (an arc or a node) from each side that the other side cannot match, those alike above first.

        `nodes` gives each item's node, whose subtree of `height` is compared, along with the item's `labels`.
        """
        both = np.concatenate(items)
        if not len(both):
            return []
        keys = number_rows(self._history.ideal(height)[nodes[both]], *(values[both] for values in labels)).tolist()
        sides = keys[: len(items[0])], keys[len(items[0]) :]
        examples = []
        for side in (0, 1):
            own, other = Counter(sides[side]), Counter(sides[1 - side])
            example_of = dict(zip(sides[side], items[side].tolist(), strict=True))
            # What the other side lacks altogether makes the plainest sentence.
            ranked = sorted(own, key=lambda key: (key in other, own[key] <= other[key]))
            examples.append([example_of[key] for key in ranked[:_MAX_SUBTREES]])
        above = self._history.ideal(max(height - 1, 0))
        pairs = list(product(examples[0] or examples[1], examples[1] or examples[0]))
        return sorted(pairs, key=lambda pair: above[nodes[pair[0]]] != above[nodes[pair[1]]])

    def _unmatched_arcs(self, first: int, second: int, height: int) -> list[tuple[int, int]]:
        labels = tuple(values for values in (self._arcs.kinds, self._arcs.weights) if values is not None)
        return self._unmatched((self._into(first), self._into(second)), self._arcs.senders, height, labels)

    def _class_trait(self, node: int, layer: int) -> Trait:
        classes = self._history.ideal(layer)
        return Trait(f"in the class of {node_name(self._run, node)} at layer {layer}", classes == classes[node])

    def _candidates(self, first: int, second: int, depth: int) -> Iterator[Selection]:
        """The last resort names a class by one of its nodes."""
        yield from islice(self._selections(first, second, depth), _MAX_CANDIDATES)
        for pair in self._unmatched_arcs(first, second, depth - 1):
            for arc in pair:
                trait = self._class_trait(int(self._arcs.senders[arc]), depth - 1)
                for selection in neighbours_like(self._run, arc):
                    yield selection.narrowed(trait.words, trait.holds[self._arcs.senders])

    def _selections(self, first: int, second: int, depth: int) -> Iterator[Selection]:
        """Kinds of neighbour that the two nodes may have in different numbers, the simplest first."""
        senders = self._arcs.senders
        pairs = self._unmatched_arcs(first, second, depth - 1)
        if depth == 1:
            yield all_neighbours(self._run)
            for arc in dict.fromkeys(arc for pair in pairs for arc in pair):
                yield from islice(neighbours_like(self._run, arc), 1, None)
        for one, other in pairs:
            progress.report("Comparing the trees")
            for trait in self._traits(int(senders[one]), int(senders[other]), depth - 1):
                arc = one if trait.holds[senders[one]] else other
                for selection in neighbours_like(self._run, arc):
                    yield selection.narrowed(trait.words, trait.holds[senders])

    def _traits(self, first: int, second: int, depth: int) -> Iterator[Trait]:
        """What one of the two nodes has and the other lacks, looking `depth` steps away."""
        if depth == 0:
            for traits in zip(input_traits(self._run, first), input_traits(self._run, second), strict=True):
                yield from traits
            return
        if depth >= _MAX_NESTING:
            return
        arcs = self._arcs
        for selection in islice(self._selections(first, second, depth), _MAX_CANDIDATES):
            counts = np.bincount(arcs.receivers[selection.chosen], minlength=arcs.node_count)
            fewer, more = sorted([int(counts[first]), int(counts[second])])
            if fewer == more:
                continue
            is_degree = selection.noun == all_neighbours(self._run).noun and not selection.qualifier
            if is_degree and self._pooling == "sum":
                for count in (fewer, more):
                    yield Trait(f"of {direction_prefix(self._run)}degree {count}", counts == count)
            elif fewer == 0:
                yield Trait(f"with {selection.any_one}", counts > 0)
                yield Trait(f"with {selection.counted(0)}", counts == 0)
            elif self._pooling == "sum":
                for count in (more, fewer):
                    yield Trait(f"with exactly {selection.counted(count)}", counts == count)

    def _nearest(self, first: int, second: int, depth: int) -> Fact | None:
        """Follow unmatched subtrees down to where they differ, and see if only one node has such a place that near."""
        steps = depth - 1
        if steps > _MAX_STEPS:
            return None
        ends = first, second
        for height in range(steps, 0, -1):
            pairs = self._unmatched_arcs(*ends, height)
            if not pairs:
                return None
            ends = int(self._arcs.senders[pairs[0][0]]), int(self._arcs.senders[pairs[0][1]])
        within = {node: self._arcs.hops_to(np.array([node]), steps) >= 0 for node in (first, second)}
        for trait in islice(self._traits(*ends, 1), _MAX_CANDIDATES):
            for near, far in ((first, second), (second, first)):
                found = np.flatnonzero(trait.holds & within[near])
                if len(found) and not (trait.holds & within[far]).any():
                    way = {"": "", "in-": " downstream", "out-": " upstream"}[direction_prefix(self._run)]
                    clause = f"only {node_name(self._run, near)} is within {spelled(steps)} steps{way} of a node"
                    return Fact(f"{clause} {trait.words}", tuple(found.tolist()), starts_with_name=False)
        return None


def _predicate(trait_words: str) -> str:
    return "is not painted" if trait_words == UNPAINTED else f"has {trait_words.removeprefix('with ')}"


def _is_one_sided(selection: Selection, items: tuple[Array, Array]) -> bool:
    return not all(selection.chosen[side].any() for side in items)


def _is_visible(chosen: Array, items: tuple[Array, Array], pooling: str, weights: Array | None = None) -> bool:
    """Whether the chosen items are more, a larger share, or only present on one side: whichever the pooling sees."""
    first, second = (int(chosen[side].sum()) for side in items)
    if weights is not None and pooling == "sum":
        totals = [weights[side][chosen[side]].sum() for side in items]
        if np.isclose(*totals):
            return False
    if (first == 0) != (second == 0):
        return True
    if pooling == "mean":
        return first * len(items[1]) != second * len(items[0])
    return pooling == "sum" and first != second


def _counts_fact(
    selection: Selection, names: tuple[str, str], items: tuple[Array, Array], nodes: Array, pooling: str
) -> Fact:
    chosen = [side[selection.chosen[side]] for side in items]
    first, second = len(chosen[0]), len(chosen[1])
    shown = tuple(np.unique(nodes[np.concatenate(chosen)]).tolist())
    if not selection.qualifier and first > 0 and second > 0:
        shown = ()  # a plain count singles out none of them
    if first == 0 or second == 0:
        return Fact(f"only {names[0] if first else names[1]} has {selection.any_one}", shown, starts_with_name=False)
    if pooling == "mean":
        own = f"{selection.counted(first)} out of {spelled(len(items[0]))}"
        return Fact(f"{names[0]} has {own} and {names[1]} has {spelled(second)} out of {spelled(len(items[1]))}", shown)
    return Fact(f"{names[0]} has {selection.counted(first)} and {names[1]} has {spelled(second)}", shown)
