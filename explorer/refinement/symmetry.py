"""True isomorphism and orbits, by individualising and refining within a time budget.

Every mapping that is returned has been checked arc by arc.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from explorer import progress
from explorer.arrays import Array, by_first_appearance, class_count, first_members, members_by_class, number_rows
from explorer.errors import UndecidedError
from explorer.refinement import search_tree
from explorer.refinement.budget import DEFAULT_SECONDS, Budget
from explorer.refinement.coloured import Coloured, maps_onto
from explorer.refinement.fingerprints import classes_of, multisets
from explorer.refinement.wl import stable_colours

__all__ = ["DEFAULT_SECONDS", "Budget", "Coloured", "Orbits", "isomorphism"]

_MAX_ARCS_AT_ONCE = 5_000_000


def _refine_together(*graphs: Coloured) -> list[Coloured]:
    starts = np.cumsum([0, *map(len, graphs)])
    shifts = np.repeat(starts[:-1], [len(graph.senders) for graph in graphs])
    joined = Coloured(
        np.concatenate([graph.senders for graph in graphs]) + shifts,
        np.concatenate([graph.receivers for graph in graphs]) + shifts,
        np.concatenate([graph.kinds for graph in graphs]),
        np.concatenate([graph.colours for graph in graphs]),
    )
    colours = np.split(stable_colours(joined.arcs, joined.colours), starts[1:-1])
    return [replace(graph, colours=own) for graph, own in zip(graphs, colours, strict=True)]


def _marked_classes(choices: list[tuple[Coloured, int]]) -> Array:
    """A class for each graph with a marked node, from one refinement of them all; isomorphic ones share it.

    That is far cheaper than a search for each. Where it would take too much memory, all get one class.
    """
    if sum(len(graph) + len(graph.senders) for graph, _ in choices) > _MAX_ARCS_AT_ONCE:
        return np.zeros(len(choices), dtype=np.int64)
    refined = _refine_together(*(graph.marked(node) for graph, node in choices))
    owners = np.repeat(np.arange(len(refined)), [len(graph) for graph in refined])
    return classes_of(multisets(owners, np.concatenate([graph.colours for graph in refined]), len(refined)))


def _match_pieces(first: Coloured, second: Coloured, components: Array) -> Array | None:
    """Independent pieces are matched one by one, which keeps the search shallow."""
    unmatched: dict[bytes, list[tuple[Array, Coloured]]] = {}
    for nodes, piece in second.pieces(second.arcs.components()):
        unmatched.setdefault(np.sort(piece.colours).tobytes(), []).append((nodes, piece))
    mapping = np.zeros(len(first), dtype=np.int64)
    for nodes, piece in first.pieces(components):
        candidates = unmatched.get(np.sort(piece.colours).tobytes(), [])
        for place in reversed(range(len(candidates))):
            found = np.zeros(1, dtype=np.int64) if len(piece) == 1 else _search(piece, candidates[place][1])
            if found is not None:
                mapping[nodes] = candidates.pop(place)[0][found]
                break
        else:
            return None
    return mapping


def _branch(first: Coloured, second: Coloured) -> Array | None:
    if len(first) == len(second) <= search_tree.MAX_NODES:
        # It gives up where a graph falls into many pieces, which the search below matches one by one.
        with suppress(search_tree.TooManySteps):
            return search_tree.isomorphism(first, second)
    cell = int(np.bincount(first.colours).argmax())
    nodes, images = (np.flatnonzero(graph.colours == cell).tolist() for graph in (first, second))
    pinned = first.marked(nodes[0])
    failed = second.marked(images[0])
    if (found := _search(pinned, failed)) is not None:
        return found
    classes = _marked_classes([(first, node) for node in nodes] + [(second, image) for image in images])
    own, others = np.split(classes, 2)
    if not np.array_equal(np.sort(own), np.sort(others)):
        return None
    for place in np.flatnonzero(others[1:] == own[0]).tolist():
        candidate = second.marked(images[place + 1])
        # A sibling that is symmetric to a failed one fails too; without this, CFI graphs take exponential time.
        if _search(failed, candidate) is None and (found := _search(pinned, candidate)) is not None:
            return found
    return None


def _search(first: Coloured, second: Coloured) -> Array | None:
    progress.report("Searching for symmetries")
    if len(first) != len(second) or len(first.senders) != len(second.senders):
        return None
    first, second = _refine_together(first, second)
    order, image = np.argsort(first.colours, kind="stable"), np.argsort(second.colours, kind="stable")
    if not np.array_equal(first.colours[order], second.colours[image]):
        return None
    mapping = np.empty_like(order)
    mapping[order] = image
    if maps_onto(mapping, first, second):
        return mapping
    nodes = first.movable()
    images = second.movable()
    rest = first.only(nodes)
    other = second.only(images)
    if not len(rest):
        return None
    components = rest.arcs.components()
    found = _match_pieces(rest, other, components) if components.any() else _branch(rest, other)
    if found is None:
        return None
    mapping[nodes] = images[found]
    return mapping if maps_onto(mapping, first, second) else None


def isomorphism(first: Coloured, second: Coloured, budget: Budget) -> Array | None:
    """For each node of `first` its image in `second`, or None if there is no isomorphism."""
    try:
        with budget.spending(max(len(first), len(second))):
            return _search(first, second)
    except RecursionError:
        raise UndecidedError("the symmetry search went too deep") from None


class Orbits:
    """The orbits of one graph, found as far as they are asked for."""

    def __init__(self, graph: Coloured) -> None:
        self._cells = stable_colours(graph.arcs, graph.colours)
        refined = replace(graph, colours=self._cells)
        self._movable = refined.movable()
        components = refined.only(self._movable).arcs.components()
        # Nodes of one cell that touch only fixed nodes can always be swapped, as the leaves of a star can.
        is_alone = np.bincount(components)[components] == 1
        twins, self._movable = self._movable[is_alone], self._movable[~is_alone]
        twin_cells = number_rows(self._cells[twins])
        parents = np.arange(len(graph))
        parents[twins] = twins[first_members(twin_cells)][twin_cells]
        self._parent: list[int] = parents.tolist()
        self._piece_of = np.full(len(graph), -1)
        self._piece_of[self._movable] = number_rows(components[~is_alone])
        self._pieces = refined.only(self._movable).pieces(self._piece_of[self._movable])

    def _root(self, node: int) -> int:
        while self._parent[node] != node:
            grandparent = self._parent[self._parent[node]]
            self._parent[node] = grandparent  # halving the path keeps later look-ups short
            node = grandparent
        return node

    def _place(self, node: int) -> tuple[Coloured, int]:
        """The node's piece, and its number there."""
        local, piece = self._pieces[self._piece_of[node]]
        return piece, int(np.searchsorted(self._movable[local], node))

    def _marked_piece(self, node: int) -> tuple[Array, Coloured]:
        piece, place = self._place(node)
        return self._movable[self._pieces[self._piece_of[node]][0]], piece.marked(place)

    def joins(self, u: int, v: int, budget: Budget) -> bool:
        """Whether an automorphism maps u to v."""
        if self._root(u) == self._root(v) or self._cells[u] != self._cells[v]:
            return self._root(u) == self._root(v)
        if self._piece_of[u] < 0 or self._piece_of[v] < 0:
            return False  # one stands alone with its loops, where the other has neighbours
        (nodes, first), (images, second) = self._marked_piece(u), self._marked_piece(v)
        found = isomorphism(first, second, budget)
        if found is not None:
            for node, image in zip(nodes.tolist(), images[found].tolist(), strict=True):
                self._parent[self._root(image)] = self._root(node)
        return found is not None

    def _cells_to_split(self, budget: Budget) -> Iterator[list[int]]:
        """The cells that are not one orbit, in parts that no automorphism mixes."""
        for cell in members_by_class(number_rows(self._cells[self._movable])):
            nodes = self._movable[cell]
            if not all(self.joins(int(nodes[0]), node, budget) for node in nodes[1:].tolist()):
                for part in members_by_class(_marked_classes([self._place(node) for node in nodes.tolist()])):
                    yield nodes[part].tolist()

    def partition(self, budget: Budget) -> Array:
        with budget.spending(len(self._movable)):
            for cell in self._cells_to_split(budget):
                leaders: list[int] = []
                for node in cell:
                    progress.report("Searching for symmetries")
                    known = any(self._root(leader) == self._root(node) for leader in leaders)
                    if not known and not any(self.joins(leader, node, budget) for leader in leaders):
                        leaders.append(node)
        roots = number_rows(np.array([self._root(node) for node in range(len(self._parent))], dtype=np.int64))
        return by_first_appearance(roots) if class_count(roots) else roots
