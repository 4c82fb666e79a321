"""The groups that collide although their labels differ, and which of them are true duplicates."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from explorer import progress
from explorer.analysis.audit.duplicates import duplicate_classes, symmetry_test
from explorer.analysis.audit.limits import class_costs, most_right
from explorer.analysis.audit.samples import is_worth_sampling, sample_of, take_graphs
from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.analysis.unused_data import unused_data
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import ExplorerError
from explorer.graph.molecules import is_molecular
from explorer.models.settings import STABLE
from explorer.refinement.budget import Budget
from explorer.refinement.molecule_collisions import MoleculeCollision, why_molecules_collide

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
#: RDKit is asked about so many of the costliest conflicts.
_MAX_WITH_CHEMISTRY = 300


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
    #: The same two as `class_costs` measures them: in regression, as squared error.
    cost: float
    unavoidable_cost: float | None
    #: How the pair is related, if they are molecules and are.
    chemistry: MoleculeCollision | None = None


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


def _with_chemistry(run: Run, target: Target, conflicts: list[Conflict]) -> list[Conflict]:
    asked = conflicts[:_MAX_WITH_CHEMISTRY]
    numbers = np.sort(target.items[[member for conflict in asked for member in conflict.pair]])
    molecules = take_graphs(run.graph, numbers)
    found: list[Conflict] = []
    for conflict in asked:
        progress.report("Comparing the molecules", len(found) / len(asked))
        first, second = np.searchsorted(numbers, target.items[list(conflict.pair)]).tolist()
        found.append(replace(conflict, chemistry=why_molecules_collide(molecules, run.settings, first, second)))
    return found + conflicts[len(asked) :]


def _conflict(target: Target, members: Array, finer: list[tuple[str, Array]], duplicates: Array | None) -> Conflict:
    """`duplicates` has a class for each member, or is None if undecided."""
    values = target.values[members]
    answers = target.answers[members]
    together = np.zeros_like(members)
    trials = [(cause, partition[members]) for cause, partition in finer]
    unavoidable = None
    unavoidable_cost = None
    if duplicates is None:
        trials.append(("undecided", answers))
    else:
        trials += [("beyond-wl", duplicates), ("symmetric", answers)]
        unavoidable = len(members) - int(most_right(duplicates, answers).sum())
        unavoidable_cost = float(class_costs(target, duplicates, values).sum())
    # In regression the pair should lie far apart: the least value comes first, and then the greatest.
    order = np.roll(np.argsort(-values), 1) if target.is_regression else np.arange(len(members))
    cause, first, second = _first_cause(answers[order], [(cause, classes[order]) for cause, classes in trials])
    return Conflict(
        members=members,
        pair=(int(members[order[first]]), int(members[order[second]])),
        cause=cause,
        errors=len(members) - int(most_right(together, answers).sum()),
        unavoidable=unavoidable,
        cost=float(class_costs(target, together, values).sum()),
        unavoidable_cost=unavoidable_cost,
    )


def find_conflicts(run: Run, target: Target, classes: Array, seconds: float) -> list[Conflict]:
    """The costliest first. `seconds` is the time budget of the symmetry search, for all groups together."""
    is_mixed = np.bincount(classes) > most_right(classes, target.answers)
    in_conflict = np.flatnonzero(is_mixed[classes])
    if not len(in_conflict):
        return []
    if len(in_conflict) == len(classes) or not is_worth_sampling(run, target):
        return _conflicts(run, target, classes, in_conflict, seconds)
    graphs, sample = sample_of(run.graph, target, in_conflict)
    sample_run = Run(graphs, run.settings.changed(layers=run.depth))
    found = _conflicts(sample_run, sample, number_rows(classes[in_conflict]), np.arange(len(in_conflict)), seconds)
    places = in_conflict.tolist()
    return [
        replace(each, members=in_conflict[each.members], pair=(places[each.pair[0]], places[each.pair[1]]))
        for each in found
    ]


def _conflicts(run: Run, target: Target, classes: Array, in_conflict: Array, seconds: float) -> list[Conflict]:
    costs = class_costs(target, classes, target.values)
    groups = [in_conflict[places] for places in members_by_class(number_rows(classes[in_conflict]))]
    groups.sort(key=lambda members: (-costs[classes[members[0]]], members[0]))
    finer = list(_finer_partitions(run, target, run.depth))
    are_symmetric = symmetry_test(run, target, Budget(seconds), in_conflict)
    conflicts = []
    for number, members in enumerate(groups):
        progress.report("Looking for duplicates", number / len(groups))
        conflicts.append(_conflict(target, members, finer, duplicate_classes(members, finer[-1][1], are_symmetric)))
    if target.level == "graph" and is_molecular(run.graph):
        return _with_chemistry(run, target, conflicts)
    return conflicts
