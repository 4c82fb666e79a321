"""The search for isomorphisms of small graphs, where one matrix product refines all the choices of a node to mark.

Colours are hashes that do not depend on how the nodes are numbered, so a chance collision costs only time. A branch is
skipped only where its hashes differ, or where a checked automorphism maps it onto one that has failed.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import numpy as np

from explorer import progress
from explorer.arrays import Array
from explorer.refinement.coloured import Coloured, maps_onto
from explorer.refinement.fingerprints import GOLDEN, scramble

MAX_NODES = 256
_MAX_STEPS = 2000
#: 256 products of a 24-bit message and a 20-bit weight add up exactly in float64.
_MESSAGE_SHIFT = np.uint64(64 - 24)
_WEIGHT_RANGE = np.uint64(2**20)


class TooManySteps(Exception):
    """The search has grown past what this method is good for."""


def _mixed(colours: Array) -> Array:
    mixed = colours * np.uint64(GOLDEN)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(GOLDEN)
    return mixed


class _Tree:
    """One graph's matrix, and the automorphisms that have come to light."""

    def __init__(self, graph: Coloured) -> None:
        self.graph = graph
        self.automorphisms = np.zeros((0, len(graph)), dtype=np.int64)
        self.steps = 0
        weights = np.zeros((len(graph), len(graph)), dtype=np.uint64)
        np.add.at(weights, (graph.senders, graph.receivers), scramble(graph.kinds, lanes=1)[0])
        self._weights = (weights % _WEIGHT_RANGE).astype(np.float64)

    def root(self) -> _Branch:
        return _Branch(self, (), self.refined(scramble(self.graph.colours, lanes=1))[0])

    def refined(self, colourings: Array) -> Array:
        """1-WL on each row, until none splits any further."""
        splits = -1
        while True:
            heard = (colourings >> _MESSAGE_SHIFT).astype(np.float64) @ self._weights
            colourings = _mixed(colourings + heard.astype(np.int64).view(np.uint64))
            ordered = np.sort(colourings, axis=1)
            before = splits
            splits = int(np.count_nonzero(ordered[:, 1:] != ordered[:, :-1]))
            if splits <= before:
                return colourings


class _Branch:
    """The stable colours after some nodes have been marked, one after another."""

    def __init__(self, tree: _Tree, marked: tuple[int, ...], colours: Array) -> None:
        self.tree = tree
        self.marked = marked
        self.order = np.argsort(colours, kind="stable")
        self._colours = colours
        self._children: dict[int, _Branch] = {}

    @cached_property
    def cell(self) -> Array:
        """The nodes to mark next: the largest class, or none once every node has a colour of its own."""
        values, sizes = np.unique(self._colours, return_counts=True)
        if sizes.max() == 1:
            return np.zeros(0, dtype=np.int64)
        return np.flatnonzero(self._colours == values[sizes.argmax()])

    @cached_property
    def _marked_colourings(self) -> Array:
        colourings = np.tile(self._colours, (len(self.cell), 1))
        colourings[np.arange(len(self.cell)), self.cell] += np.uint64(GOLDEN)
        return self.tree.refined(colourings)

    @cached_property
    def histograms(self) -> Array:
        """For each node of the cell, a hash of the colours that marking it leads to."""
        return self._marked_colourings.sum(axis=1)

    @cached_property
    def rarest(self) -> int:
        """The place in the cell of a node that the fewest others could stand in for."""
        _, places, sizes = np.unique(self.histograms, return_index=True, return_counts=True)
        return int(places[sizes.argmin()])

    def child(self, place: int) -> _Branch:
        if place not in self._children:
            marked = (*self.marked, int(self.cell[place]))
            self._children[place] = _Branch(self.tree, marked, self._marked_colourings[place])
        return self._children[place]

    def orbits_of(self, places: list[int]) -> Array:
        """Which places of the cell the known automorphisms reach from these, while the marked nodes stay fixed."""
        marked = np.array(self.marked, dtype=np.int64)
        known = self.tree.automorphisms
        usable = known[(known[:, marked] == marked).all(axis=1)]
        reached = np.zeros(len(self.order), dtype=bool)
        reached[self.cell[places]] = True
        while True:
            new = reached[usable].any(axis=0) & ~reached
            if not new.any():
                return reached[self.cell]
            reached |= new

    def find_automorphism(self, place: int, image: int) -> None:
        found = _match(self.child(place), self.child(image))
        if found is not None:
            self.tree.automorphisms = np.vstack([self.tree.automorphisms, found])


def _match(first: _Branch, second: _Branch) -> Array | None:
    progress.report("Searching for symmetries")
    second.tree.steps += 1
    if second.tree.steps > _MAX_STEPS:
        raise TooManySteps
    graph = first.tree.graph
    other = second.tree.graph
    mapping = np.empty_like(first.order)
    mapping[first.order] = second.order
    if maps_onto(mapping, graph, other) and np.array_equal(graph.colours, other.colours[mapping]):
        return mapping
    if not len(first.cell) or not np.array_equal(np.sort(first.histograms), np.sort(second.histograms)):
        return None
    failed: list[int] = []
    ruled_out = np.zeros(len(second.cell), dtype=bool)
    for place in np.flatnonzero(second.histograms == first.histograms[first.rarest]).tolist():
        if failed and not ruled_out[place]:
            # A sibling that is symmetric to a failed one fails too; without this, CFI graphs take exponential time.
            second.find_automorphism(failed[0], place)
            ruled_out = second.orbits_of(failed)
        if ruled_out[place]:
            continue
        found = _match(first.child(first.rarest), second.child(place))
        if found is not None:
            return found
        failed.append(place)
        ruled_out = second.orbits_of(failed)
    return None


def isomorphism(first: Coloured, second: Coloured) -> Array | None:
    """For each node of `first` its image in `second`, which has as many, or None. It may raise `TooManySteps`."""
    return _match(_Tree(first).root(), _Tree(second).root())


def automorphisms(graph: Coloured) -> Array:
    """Permutations, one in each row, that generate the graph's symmetries; some of them, where the search is long."""
    tree = _Tree(graph)
    path = [tree.root()]
    while len(path[-1].cell):
        progress.report("Searching for symmetries")
        path.append(path[-1].child(path[-1].rarest))
    with suppress(TooManySteps):
        for branch in reversed(path[:-1]):
            for place in np.flatnonzero(branch.histograms == branch.histograms[branch.rarest]).tolist():
                if not branch.orbits_of([branch.rarest])[place]:
                    branch.find_automorphism(branch.rarest, place)
    return tree.automorphisms
