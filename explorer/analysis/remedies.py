"""The change of settings that ends a collision. Each is run before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from explorer.analysis.causes import as_categories, helpful_data, precise
from explorer.analysis.deadline import within
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models import (
    Cause,
    Reference,
    all_models,
    reference_changes,
    reference_model,
)
from explorer.models.declarations import GENERIC_WEIGHTS, RESEEDS, Changes, Failure, Suggestion
from explorer.models.settings import STABLE
from explorer.prose import counted

#: A remedy that takes more processor time than this to try is not offered.
_TRIAL_SECONDS = 20.0


@dataclass(frozen=True)
class Remedy:
    label: str
    #: For `Settings.changed`. Without any, the model is deep enough, and only another layer must be looked at.
    changes: Changes
    #: The layer at which the two then differ.
    layer: int


def _other_weights(run: Run) -> Iterator[Suggestion]:
    settings = run.settings
    if settings.init != "seeded" or settings.trained is not None:
        yield "Use seeded weights", {"init": "seeded", "trained": None}
    for seed in range(settings.seed + 1, settings.seed + 1 + RESEEDS):
        yield f"Reseed to {seed}", {"seed": seed}
    if settings.activation != "gelu":
        yield "Use GELU", {"activation": "gelu"}
    if (wider := max(64, 4 * settings.width)) <= 1024:
        yield f"Widen to {wider}", {"width": wider}
    yield "Use wide GELU layers in float64", GENERIC_WEIGHTS


def _other_settings(run: Run, subject: Subject, cause: Cause) -> Iterator[Suggestion]:
    """The changes that may help under any model."""
    if cause == Cause.ROUNDING:
        yield "Use float64", precise(run)
    elif cause == Cause.INPUT:
        categories = as_categories(run)
        if categories is not None:
            yield "Treat the numbers as categories", categories
            yield "Use categories and seeded weights", {**GENERIC_WEIGHTS, **categories}
        yield "", {}
    elif cause == Cause.WEIGHTS:
        yield from _other_weights(run)
    elif cause == Cause.READOUT:
        yield "Use sum readout", {"readout": "sum"}
    elif cause == Cause.DEPTH:
        yield "", {}
    elif cause == Cause.IGNORED:
        for words, changes in helpful_data(run, subject):
            yield _label_of_more_data(run, words, changes), changes


def _label_of_more_data(run: Run, words: str, changes: Changes) -> str:
    label = f"Use {words}"
    if changes.get("model", run.model.name) != run.model.name:
        label += f" in {all_models()[changes['model']].title}"
    if changes.get("options"):
        label += " (general form)"
    if "readout" in changes:
        label += ", with sum readout"
    return label


def _edge_weights_as_categories(failure: Failure) -> Iterator[Suggestion]:
    settings = failure.run.settings
    if settings.edge_weight is None:
        return
    label = "Treat the edge weights as categories"
    categories = {
        "edge_weight": None,
        "edge_feature": (*settings.edge_choices(failure.run.graph), settings.edge_weight),
    }
    yield label, categories
    network = Reference.GENERAL_SUM_NETWORK
    switch = {**reference_changes(network), **failure.same_input}
    yield f"{label} in {reference_model(network).title}", {**categories, **switch}


def _switches(failure: Failure, *, has_weights: bool) -> Iterator[Suggestion]:
    """What the networks, or the tests, declare as remedies, cheapest first."""
    for model in all_models().values():
        if model.is_remedy and model.has_weights == has_weights:
            yield from model.remedies(failure)


def _candidates(run: Run, subject: Subject, cause: Cause) -> Iterator[Suggestion]:
    """The smallest change first: the model's own options, other settings, another network, a test without weights."""
    has_types = run.graph.relations is not None or run.graph.node_types is not None
    same_input = {"use_relations": True} if run.model.reads_relations and has_types else {}
    node = None
    if isinstance(subject, NodePair):
        node = run.graph.names[subject.first]
    elif isinstance(subject, LinkPair):
        node = run.graph.names[subject.first_end]
    failure = Failure(run, run.model.name, cause, node, same_input)
    yield from run.model.own_remedies(failure)
    if cause == Cause.WEIGHTS and run.verdict == "statistical":
        # What the error bands hide is left to the exact models past 1-WL.
        failure = replace(failure, cause=Cause.BEYOND_WL)
    yield from _other_settings(run, subject, failure.cause)
    yield from _switches(failure, has_weights=True)
    if cause == Cause.AGGREGATOR:
        yield from _edge_weights_as_categories(failure)
    elif run.verdict_on(subject.level) == "bound" and cause not in (Cause.SYMMETRIC, Cause.BEYOND_WL):
        # Under a bound, the remedies above may hold only in the ideal partition.
        in_aggregator = replace(failure, cause=Cause.AGGREGATOR)
        yield from run.model.own_remedies(in_aggregator)
        yield from _switches(in_aggregator, has_weights=True)
        yield from _edge_weights_as_categories(failure)
    yield from _switches(failure, has_weights=False)


def _with_any_readout(run: Run, subject: Subject, cause: Cause) -> Iterator[Suggestion]:
    """Each candidate as it is and then, where the readout may be in its way too, with a sum."""
    for label, changes in _candidates(run, subject, cause):
        yield label, changes
        if isinstance(subject, GraphPair) and changes.get("readout", run.settings.readout) != "sum":
            yield f"{label}, with sum readout" if label else "Use sum readout", {**changes, "readout": "sum"}


def _tried(run: Run, subject: Subject, layer: int, label: str, changes: Changes) -> Remedy | None:
    """The remedy with the depth it needs, and the precision or weights if those are in the way too."""
    trial = run.varied(**changes)
    unsettled = trial.settings.layers == STABLE and trial.model.input_follows_depth(trial.settings)
    if unsettled or not subject.separated(trial, layer):
        needed = subject.needed_depth(trial)
        if needed is None:
            return None
        layer = needed
    merges_again = layer < trial.depth and not subject.separated(trial, trial.depth)
    if unsettled or layer > trial.depth or merges_again:
        changes = {**changes, "layers": layer}
        label = f"{label}, {counted(layer, 'layer')}" if label else f"Use {counted(layer, 'layer')}"
    elif not label:
        label = f"Use {counted(trial.depth, 'layer')}" if changes else f"Look at {run.layer_name(layer)}"
    extras: list[Suggestion] = [
        ("", {}),
        (" in float64", precise(run)),
        (" with wide GELU layers", GENERIC_WEIGHTS),
    ]
    for words, extra in extras:
        if not subject.collides(run.varied(**{**changes, **extra}), layer):
            return Remedy(label + words, {**changes, **extra}, layer)
    return None


def find_remedy(run: Run, subject: Subject, layer: int, cause: Cause) -> Remedy | None:
    for label, changes in _with_any_readout(run, subject, cause):
        try:
            trial = run.varied(**changes)
            with within(_TRIAL_SECONDS, trial, runs_weights=trial.model.has_weights):
                if (remedy := _tried(run, subject, layer, label, changes)) is not None:
                    return remedy
        except ExplorerError:
            continue  # past a limit, so not a remedy here
    return None
