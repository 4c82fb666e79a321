"""Every group of nodes that collide, each with its most curable cause."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.causes import additions, find_cause
from explorer.analysis.pairs import NodePair
from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, members_by_class, number_rows
from explorer.errors import ExplorerError, LimitError, UndecidedError
from explorer.models import Cause
from explorer.refinement.symmetry import Budget


@dataclass(frozen=True)
class Collision:
    nodes: Array
    #: Two of the nodes that show the cause. Other pairs in the group may have a cause further down the list.
    witness: NodePair
    cause: Cause


def colliding_groups(classes: Array) -> list[Array]:
    """The classes of more than one node, largest first."""
    crowded = np.flatnonzero(np.bincount(classes)[classes] > 1)
    groups = [crowded[members] for members in members_by_class(number_rows(classes[crowded]))]
    return sorted(groups, key=lambda nodes: (-len(nodes), nodes[0]))


def _finer_partitions(run: Run, layer: int) -> Iterator[Array]:
    yield run.ideal(layer)
    if run.verdict != "statistical":
        with suppress(LimitError):
            yield run.refinement.finest
    for _, changes in additions(run):
        try:
            yield run.varied(**changes).refinement.finest
        except ExplorerError:
            continue
    yield run.wl_limit.refinement.finest


def _stranger(run: Run, nodes: Array, budget: Budget) -> int:
    """A node that is not known to be symmetric to the first, if there is one."""
    for node in nodes[1:].tolist():
        try:
            if not run.orbits.joins(int(nodes[0]), node, budget):
                return node
        except UndecidedError:
            return node
    return int(nodes[1])


def witness_of(run: Run, layer: int, nodes: Array, seconds: float = 3.0) -> NodePair:
    """That of one group, without the work for all the others."""
    for finer in _finer_partitions(run, layer):
        strays = nodes[finer[nodes] != finer[nodes[0]]]
        if len(strays):
            return NodePair(int(nodes[0]), int(strays[0]))
    return NodePair(int(nodes[0]), _stranger(run, nodes, Budget(seconds)))


def find_collisions(run: Run, layer: int, seconds: float = 3.0) -> list[Collision]:
    """`seconds` is the time budget of the symmetry search, for all groups together."""
    return run.remembered(("collisions", layer, seconds), lambda: with_causes(run, layer, run.actual(layer), seconds))


def with_causes(run: Run, layer: int, classes: Array, seconds: float = 3.0) -> list[Collision]:
    """The groups of the actual `classes`; or of the ideal ones, whose causes need no weights."""
    groups = colliding_groups(classes)
    if not groups:
        return []
    leaders = first_members(classes)
    partner = np.full(len(leaders), -1)
    for finer in _finer_partitions(run, layer):
        strays = np.flatnonzero((finer != finer[leaders[classes]]) & (partner[classes] < 0))
        split, first = np.unique(classes[strays], return_index=True)
        partner[split] = strays[first]
    budget = Budget(seconds)
    found = []
    for number, nodes in enumerate(groups):
        progress.report("Finding causes", number / len(groups))
        other = int(partner[classes[nodes[0]]])
        witness = NodePair(int(nodes[0]), other if other >= 0 else _stranger(run, nodes, budget))
        found.append(Collision(nodes, witness, find_cause(run, witness, layer, budget)))
    return found
