"""The groups that collide although their labels differ, and which of them are true duplicates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.analysis.targets import Target, most_right
from explorer.analysis.unused_data import unused_data
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import ExplorerError, UndecidedError
from explorer.models.settings import STABLE
from explorer.refinement.symmetry import Budget, Coloured, isomorphism

#: Each cause of a conflict, as it reads in a list.
VERDICTS = {
    "readout": "a sum readout separates them",
    "input": "their inputs differ, but add up alike",
    "depth": "another depth separates them",
    "ignored": "unused data separates them",
    "aggregator": "1-WL separates them",
    "beyond-wl": "a model beyond 1-WL separates them",
    "symmetric": "true duplicates",
    "undecided": "undecided: the symmetry search ran out of time",
}


@dataclass(frozen=True)
class Conflict:
    #: Places in `Target.items`.
    members: Array
    #: Two members with different labels that show the cause.
    pair: tuple[int, int]
    #: One of `VERDICTS`.
    cause: str
    #: How many members must be predicted wrongly.
    errors: int
    #: How many of those no model could put right on this input, as they are duplicates; None if undecided.
    unavoidable: int | None


def _finest(run: Run, target: Target) -> Array:
    run = run.varied(layers=STABLE) if run.model.input_follows_depth(run.settings) else run
    if target.level == "node":
        return target.of_items(run.refinement.finest)
    return target.classes(run, run.model.stable_depth(run))


def _finer_partitions(run: Run, target: Target, layer: int) -> Iterator[tuple[str, Array]]:
    """The last is that of stable 1-WL."""
    summed = run
    if target.level == "graph" and run.settings.readout != "sum":
        summed = run.varied(readout="sum")
        yield "readout", target.classes(summed, layer)
    if run.pools_dependent_inputs(layer):
        yield "input", target.classes(summed.with_independent_inputs, layer)
    if run.model.has_ideal:
        unused = [changes for _, changes in unused_data(run) if not target.leaks_through(run, changes)]
        for cause, changes in [("depth", {}), *(("ignored", changes) for changes in unused)]:
            with suppress(ExplorerError):  # past a limit, or data that this model cannot take
                yield cause, _finest(run.varied(**changes), target)
    yield "aggregator", _finest(run.wl_limit, target)


def _symmetry_test(run: Run, target: Target, budget: Budget) -> Callable[[int, int], bool]:
    numbers = target.items.tolist()
    if target.level == "node":
        return lambda first, second: run.orbits.joins(numbers[first], numbers[second], budget)
    pieces = [piece for _, piece in Coloured.of(run.structure).pieces(run.graph.parts)]
    sizes = np.bincount(run.graph.parts, minlength=run.graph.graph_count)[target.items]

    # Only graphs that 1-WL leaves together are asked about, so the two are of one size.
    def are_isomorphic(first: int, second: int) -> bool:
        if sizes[first] == 0:
            return True
        return isomorphism(pieces[numbers[first]], pieces[numbers[second]], budget) is not None

    return are_isomorphic


def _duplicate_classes(members: Array, cells: Array, are_symmetric: Callable[[int, int], bool]) -> Array | None:
    """Equal numbers for members that are symmetric, which only those of one 1-WL cell can be."""
    representatives: dict[int, list[int]] = {}
    found = []
    try:
        for member in members.tolist():
            known = representatives.setdefault(int(cells[member]), [])
            found.append(next((other for other in known if are_symmetric(other, member)), member))
            if found[-1] == member:
                known.append(member)
    except UndecidedError:
        return None
    return number_rows(np.array(found))


def _pair_apart(labels: Array, classes: Array) -> tuple[int, int] | None:
    """Two places that differ in both. If there are any, one is the first place or the first of another label."""
    for first in (0, int(np.argmax(labels != labels[0]))):
        others = np.flatnonzero((labels != labels[first]) & (classes != classes[first]))
        if len(others):
            return min(first, int(others[0])), max(first, int(others[0]))
    return None


def _first_cause(labels: Array, trials: list[tuple[str, Array]]) -> tuple[str, int, int]:
    """The first cause whose partition separates two members with different labels, and those two."""
    for cause, partition in trials:
        pair = _pair_apart(labels, partition)
        if pair is not None:
            return cause, *pair
    raise AssertionError("the last trial is the labels themselves, which differ")


def find_conflicts(run: Run, target: Target, layer: int, seconds: float) -> list[Conflict]:
    """The costliest first. `seconds` is the time budget of the symmetry search, for all groups together."""
    classes = target.classes(run, layer)
    errors = np.bincount(classes) - most_right(classes, target.labels)
    in_conflict = np.flatnonzero(errors[classes])
    if not len(in_conflict):
        return []
    groups = [in_conflict[places] for places in members_by_class(number_rows(classes[in_conflict]))]
    groups.sort(key=lambda members: (-errors[classes[members[0]]], members[0]))
    finer = list(_finer_partitions(run, target, layer))
    are_symmetric = _symmetry_test(run, target, Budget(seconds))
    conflicts = []
    for number, members in enumerate(groups):
        progress.report("Looking for duplicates", number / len(groups))
        labels = target.labels[members]
        duplicates = _duplicate_classes(members, finer[-1][1], are_symmetric)
        trials = [(cause, partition[members]) for cause, partition in finer]
        if duplicates is None:
            trials.append(("undecided", labels))
            unavoidable = None
        else:
            trials += [("beyond-wl", duplicates), ("symmetric", labels)]
            unavoidable = len(members) - int(most_right(duplicates, labels).sum())
        cause, first, second = _first_cause(labels, trials)
        pair = int(members[first]), int(members[second])
        conflicts.append(Conflict(members, pair, cause, int(errors[classes[members[0]]]), unavoidable))
    return conflicts
