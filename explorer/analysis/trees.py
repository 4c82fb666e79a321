"""Computation trees: their sizes, where two first differ, and a folded form that is small at any depth."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from explorer import progress
from explorer.analysis.messages import bundles
from explorer.analysis.run import Run
from explorer.arrays import Array, number_rows
from explorer.refinement.arcs import Arcs
from explorer.refinement.history import Refinement
from explorer.refinement.wl import WLRefinement

#: Sizes below this are exact.
EXACT_SIZE = 2.0**53
#: Counting stops here.
HUGE_SIZE = 1e290
MAX_LEVELS = 24


@dataclass
class Branch:
    """One drawn node of a tree. It stands for an identical subtree under each of `nodes`; the first is drawn."""

    nodes: Array
    #: How many levels its subtree has below it, which is also the layer of the state that it sends up.
    height: int
    #: The arc to its parent; -1 at the root.
    arc: int = -1
    children: list[Branch] = field(default_factory=list)
    #: The children that there was no room for.
    omitted: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    #: It has children, and none is drawn.
    closed: bool = False
    #: It lies on the way to the first difference.
    marked: bool = False

    @property
    def node(self) -> int:
        return int(self.nodes[0])

    def walk(self) -> Iterator[Branch]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def leaves(self) -> int:
        """How many places it takes across the page."""
        places = sum(child.leaves for child in self.children)
        if len(self.omitted):
            places += 1
        return max(1, places)

    @property
    def is_whole(self) -> bool:
        return not any(branch.closed or len(branch.omitted) for branch in self.walk())


@dataclass(frozen=True)
class Difference:
    """Two trees agree above `depth`. `paths` are arcs from each root to `nodes`, whose children differ.

    At depth 0 the roots' own inputs differ. Paths end after `MAX_LEVELS`, at nodes whose subtrees differ.
    """

    depth: int
    paths: tuple[list[int], list[int]]
    nodes: tuple[int, int]


class Trees:
    """Two nodes share a class of `shapes` at round k exactly when their labelled trees of depth k are isomorphic."""

    def __init__(self, arcs: Arcs, colours: Array, shapes: Refinement | None = None) -> None:
        self.arcs = arcs
        # A tree keeps every weight, where 1-WL keeps only their totals.
        labels = [values for values in (arcs.kinds, arcs.weights) if values is not None]
        self._labels = number_rows(*labels) if labels else None
        self.shapes = shapes or WLRefinement(Arcs(arcs.node_count, arcs.senders, arcs.receivers, self._labels), colours)

    def sizes(self, roots: Sequence[int], depth: int) -> list[float]:
        """How many nodes each tree has: exact below `EXACT_SIZE`, and at most `HUGE_SIZE`."""
        arcs = self.arcs
        sizes = np.ones(self.arcs.node_count)
        for level in range(depth):
            progress.report("Counting the trees", level / depth)
            before = sizes[list(roots)]
            sizes = np.minimum(1 + np.bincount(arcs.receivers, sizes[arcs.senders], arcs.node_count), HUGE_SIZE)
            if (sizes[list(roots)] == before).all():
                break
        return sizes[list(roots)].tolist()

    def _children(self, node: int, height: int) -> dict[int, tuple[int, int]]:
        """For each arc into `node`, its label and the class of the subtree of that height under it."""
        into = self.arcs.into(np.array([node]))
        labels = np.zeros_like(into) if self._labels is None else self._labels[into]
        keys = zip(labels.tolist(), self.shapes.ideal(height)[self.arcs.senders[into]].tolist(), strict=True)
        return dict(zip(into.tolist(), keys, strict=True))

    def _unmatched(self, first: int, second: int, height: int) -> tuple[int, int]:
        """An arc into each node whose subtree of `height` the other lacks, the two being alike one level less deep."""
        own, other = (self._children(node, height) for node in (first, second))
        own_above, other_above = (self._children(node, height - 1) for node in (first, second))
        surplus = Counter(own.values())
        surplus.subtract(other.values())
        arc = next(arc for arc, key in own.items() if surplus[key] > 0)
        return arc, next(
            twin for twin, key in other.items() if surplus[key] < 0 and other_above[twin] == own_above[arc]
        )

    def difference(self, first: int, second: int) -> Difference | None:
        """The shallowest place at which the two trees differ, at whatever depth; None if they never do."""
        depth = self.shapes.first_round(lambda classes: classes[first] != classes[second])
        if depth is None:
            return None
        paths: tuple[list[int], list[int]] = ([], [])
        for height in range(depth - 1, 0, -1)[:MAX_LEVELS]:
            progress.report("Comparing the trees")
            arcs = self._unmatched(first, second, height)
            for path, arc in zip(paths, arcs, strict=True):
                path.append(arc)
            first, second = self.arcs.senders[list(arcs)].tolist()
        return Difference(depth, paths, (first, second))

    def grow(
        self,
        root: int,
        depth: int,
        room: int,
        path: Sequence[int] | None = None,
        colours: Callable[[int], Array] | None = None,
        fold: bool = False,
    ) -> Branch:
        """A tree of about `room` leaves: in full if that fits, or else folded, or else folded and cut short.

        `path` is opened first, and marked. Subtrees fold only where `colours` of their height agree as well.
        """
        for folded, widest in ((fold, room), (True, room), (True, max(3, room // 4))):
            tree = _Growth(self, depth, room, path, colours, folded, widest).tree(root)
            if tree.is_whole:
                break
        return tree


@dataclass
class _Growth:
    trees: Trees
    depth: int
    room: int
    path: Sequence[int] | None
    colours: Callable[[int], Array] | None
    folded: bool
    #: The most places that the children of one node below the root may take.
    widest: int

    def _open(self, branch: Branch, most: int, first: int | None = None) -> None:
        arcs = self.trees.arcs
        height = branch.height - 1
        partitions = [self.trees.shapes.ideal(height), *([self.colours(height)] if self.colours else [])]
        groups = bundles(arcs, branch.node, *partitions)
        if not self.folded and sum(map(len, groups)) <= most:
            groups = [arc for group in groups for arc in group[:, None]]
        elif len(groups) > most or not self.folded:
            if most < 2 or not self.folded:
                return
            groups.sort(key=lambda group: first not in group)
            groups, branch.omitted = groups[: most - 1], arcs.senders[np.concatenate(groups[most - 1 :])]
        for group in groups:
            group = group[np.argsort(group != first, kind="stable")]
            branch.children.append(self._branch(arcs.senders[group], height, int(group[0]), bool(group[0] == first)))
        branch.closed = False
        self.room -= branch.leaves - 1

    def _branch(self, nodes: Array, height: int, arc: int, marked: bool) -> Branch:
        return Branch(nodes, height, arc, closed=bool(height and self.trees.arcs.degrees[nodes[0]]), marked=marked)

    def _may_open(self, branch: Branch) -> bool:
        return branch.closed and self.depth - branch.height < MAX_LEVELS

    def _share(self, branch: Branch) -> int:
        """How many places its children may take. The root gets more."""
        if branch.arc >= 0:
            return min(self.room, self.widest)
        return self.room if self.depth == 1 else min(self.room, 2 * self.widest)

    def tree(self, root: int) -> Branch:
        tree = branch = self._branch(np.array([root]), self.depth, -1, self.path is not None)
        for arc in () if self.path is None else (*self.path, None):
            if self._may_open(branch):
                self._open(branch, max(2, self._share(branch)), arc)
            branch = next((child for child in branch.children if child.marked), branch)
        waiting = deque([tree])
        while waiting:
            branch = waiting.popleft()
            if self._may_open(branch):
                self._open(branch, max(1, self._share(branch)))
            waiting += branch.children
        return tree


def trees_of(run: Run) -> Trees:
    """Trees over what the model is given. Features that it adds label them; loops that it adds are left out."""

    def made() -> Trees:
        given = run.structure
        colours = run.prepared.colours
        plain = given.weights is None and np.array_equal(colours, given.colours)
        return Trees(given, colours, run.wl.refinement if plain else None)

    return run.remembered("trees", made)
