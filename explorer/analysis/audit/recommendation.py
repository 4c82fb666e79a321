"""The cheapest change of settings that lifts a ceiling. Each is run before it is offered."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from explorer import progress
from explorer.analysis.run import Run
from explorer.analysis.targets import Target, are_classes
from explorer.analysis.unused_data import Changes, unused_data
from explorer.arrays import class_count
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
    ceiling: float


def _is_category(column: Column) -> bool:
    """Few values, each shared: names and serial numbers would lift any ceiling and teach nothing."""
    return are_classes(column) and 1 < class_count(column.categories()) <= min(MAX_CODES, len(column) // 2)


def _more_input(run: Run, target: Target) -> Iterator[tuple[str, Changes]]:
    graph = run.graph
    settings = run.settings
    for words, changes in unused_data(run):
        yield f"Use {words}", changes
    for name, column in graph.edge_data.items():
        if settings.edge_feature is None and name != settings.edge_weight and _is_category(column):
            yield f"Use the edge attribute {name!r}", {"edge_feature": name}
    choices = graph.default_features if settings.features is None else settings.features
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
        if has_avoidable_errors and model.beyond_wl and model.verdict == "exact" and model is not run.model:
            yield f"Switch to {model.title}", {"model": model.name, "init": "seeded", **relations}


def recommend(run: Run, target: Target, has_avoidable_errors: bool) -> Recommendation | None:
    """In order of cost: more layers, a sum as the readout or the aggregator, more of the data, a stronger model.

    Without `has_avoidable_errors`, only duplicates are left, and so only more of the data can help.
    """
    now = target.ceiling(target.classes(run, run.depth))
    if now == 1:
        return None
    for label, changes in _candidates(run, target, has_avoidable_errors):
        progress.report(f"Trying a change: {label or 'more layers'}")
        if target.leaks_through(run, changes):
            continue
        try:
            trial = run.varied(**changes)
            for layers in range(run.depth, run.depth + _DEEPER + 1):
                ceiling = target.ceiling(target.classes(trial, layers))
                if ceiling > now:
                    if layers > run.depth:
                        label = f"{label}, {counted(layers, 'layer')}" if label else f"Use {counted(layers, 'layer')}"
                    return Recommendation(label, {**changes, "layers": layers}, ceiling)
        except ExplorerError:
            continue  # past a limit, so no advice here
    return None
