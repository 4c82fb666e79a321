"""The cheapest change of settings that lifts a ceiling or lowers a floor. Each is run before it is offered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.audit.conflicts import Conflict
from explorer.analysis.audit.limits import best_score, is_better, rmse_floor
from explorer.analysis.audit.samples import is_worth_sampling, sample_of
from explorer.analysis.run import Run
from explorer.analysis.targets import Target, are_classes
from explorer.analysis.unused_data import Changes, unused_data
from explorer.arrays import Array, class_count, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Column
from explorer.models import Reference, all_models, reference_changes, reference_model
from explorer.prose import counted
from explorer.refinement.features import MAX_CODES, split_choice

#: How many layers more a change may need.
_DEEPER = 8


@dataclass(frozen=True)
class Recommendation:
    label: str
    #: For `Settings.changed`.
    changes: Changes
    #: None in regression.
    ceiling: float | None
    #: None where the labels are no numbers.
    rmse_floor: float | None


def _is_category(column: Column) -> bool:
    """Few values, each shared: names and serial numbers would lift any ceiling and teach nothing."""
    return are_classes(column) and 1 < class_count(column.categories()) <= min(MAX_CODES, len(column) // 2)


def _more_input(run: Run, target: Target) -> Iterator[tuple[str, Changes]]:
    graph = run.graph
    settings = run.settings
    for words, changes in unused_data(run):
        yield f"Use {words}", changes
    of_edges = settings.edge_choices(graph)
    for name, column in graph.edge_data.items():
        if name not in (*of_edges, settings.edge_weight) and _is_category(column):
            yield f"Use the edge attribute {name!r}", {"edge_feature": (*of_edges, name) if of_edges else name}
    choices = settings.node_choices(graph)
    used = {split_choice(graph, choice)[0] for choice in choices}
    for name, column in graph.node_data.items():
        if name in used:
            continue
        if column.values.ndim == 2:
            yield f"Add the node attribute {name!r}", {"features": (*choices, name)}
        elif _is_category(column):
            yield f"Add the node attribute {name!r}", {"features": (*choices, f"{name}:category")}


def _candidates(run: Run, target: Target, has_avoidable_errors: bool) -> Iterator[tuple[str, Changes]]:
    relations: Changes = {"use_relations": True} if run.model.reads_relations and run.structure.kind_names else {}
    if has_avoidable_errors:
        if run.model.has_ideal:
            yield "", {}
        pools_by_sum = target.level == "node" or run.settings.readout == "sum"
        if not pools_by_sum:
            yield "Use a sum readout", {"readout": "sum"}
        title = reference_model(Reference.SUM_NETWORK).title
        sum_network = {**reference_changes(Reference.SUM_NETWORK), **relations}
        yield f"Switch to {title} (sum)", sum_network
        if run.structure.has_dependent_inputs:
            title = reference_model(Reference.GENERAL_SUM_NETWORK).title
            sum_network = {**reference_changes(Reference.GENERAL_SUM_NETWORK), **relations}
            yield f"Switch to {title} with an MLP before the sum", sum_network
        if not pools_by_sum:
            yield f"Switch to {title} (sum) with a sum readout", {**sum_network, "readout": "sum"}
    if run.model.has_ideal:
        yield from _more_input(run, target)
    for model in all_models().values():
        is_stronger = model.is_remedy and model.beyond_wl and model.verdict == "exact"
        if has_avoidable_errors and is_stronger and model is not run.model:
            yield f"Switch to {model.title}", {"model": model.name, "init": "seeded", **relations}


def _first_better(run: Run, target: Target, changes: Changes, least: int, now: float) -> tuple[int, Array] | None:
    """The fewest layers, from `least`, at which the change beats the score `now`, and the classes there."""
    trial = Run(run.graph, run.settings.changed(**changes))
    for layers in range(least, least + _DEEPER + 1):
        classes = target.classes(trial, layers)
        if is_better(target, best_score(target, classes), now):
            return layers, classes
    return None


def recommend(run: Run, target: Target, classes: Array, conflicts: Sequence[Conflict]) -> Recommendation | None:
    """In order of cost: more layers, a sum as the readout or the aggregator, more of the data, a stronger model.

    Where only duplicates are left, only more of the data can help.
    """
    if not conflicts:
        return None
    depth = run.rounds
    # Each stage is a run, its target and the score to beat. A change must pass them all, and the last has all items.
    stages = [(run, target, best_score(target, classes))]
    if is_worth_sampling(run, target):
        places = np.sort(np.concatenate([conflict.members for conflict in conflicts]))
        graphs, sample = sample_of(run.graph, target, places)
        stages.insert(0, (Run(graphs, run.settings), sample, best_score(sample, number_rows(classes[places]))))
    has_avoidable_errors = any(conflict.unavoidable != conflict.errors for conflict in conflicts)
    for label, changes in _candidates(run, target, has_avoidable_errors):
        progress.report(f"Trying a change: {label or 'more layers'}")
        found = None
        try:
            for stage_run, stage_target, now in stages:
                found = _first_better(stage_run, stage_target, changes, depth, now)
                if found is None:
                    break
        except ExplorerError:
            continue  # past a limit, so no advice here
        if found is None or target.leaks_through(run, changes):
            continue
        layers, better = found
        if layers > depth:
            label = f"{label}, {counted(layers, 'layer')}" if label else f"Use {counted(layers, 'layer')}"
        ceiling = None if target.is_regression else best_score(target, better)
        floor = None if target.numbers is None else rmse_floor(better, target.numbers)
        return Recommendation(label, {**changes, "layers": layers}, ceiling, floor)
    return None
