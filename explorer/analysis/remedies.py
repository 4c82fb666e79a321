"""The change of settings that ends a collision. Each is run before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass

from explorer.analysis.causes import GENERAL_GIN, GENERIC_WEIGHTS, Changes, as_categories, helpful_data, precise
from explorer.analysis.deadline import within
from explorer.analysis.pairs import GraphPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models import all_models
from explorer.models.builtin.random_features import STABLE_LAYERS
from explorer.models.settings import STABLE
from explorer.prose import counted, shortened
from explorer.refinement.anchors import sets_text

_RESEEDS = 3
#: A remedy that takes more processor time than this to try is not offered.
_TRIAL_SECONDS = 20.0


@dataclass(frozen=True)
class Remedy:
    label: str
    #: For `Settings.changed`.
    changes: Changes
    #: The layer at which the two then differ.
    layer: int


def _other_weights(run: Run) -> Iterator[tuple[str, Changes]]:
    settings = run.settings
    if settings.init != "seeded" or settings.trained is not None:
        yield "Use seeded weights", {"init": "seeded", "trained": None}
    for seed in range(settings.seed + 1, settings.seed + 1 + _RESEEDS):
        yield f"Reseed to {seed}", {"seed": seed}
    if settings.activation != "gelu":
        yield "Use GELU", {"activation": "gelu"}
    if (wider := max(64, 4 * settings.width)) <= 1024:
        yield f"Widen to {wider}", {"width": wider}
    yield "Use wide GELU layers in float64", GENERIC_WEIGHTS
    yield "Switch to GIN with ε = ½", {**GENERIC_WEIGHTS, "model": "gin", "options": {}}


def _other_anchors(run: Run, subject: Subject) -> Iterator[tuple[str, Changes]]:
    name = run.graph.names[subject.first]
    sets = run.model.provenance(run.prepared, run.settings).get("anchor_sets")
    if sets is None:
        yield f"Make {shortened(name, 24)} the target", {"targets": sets_text([[name]])}
        return
    if not run.model.option(run.settings, "anchors"):
        for seed in range(run.settings.seed + 1, run.settings.seed + 1 + _RESEEDS):
            yield f"Redraw the sets with seed {seed}", {"seed": seed}
    yield f"Add the set {{{shortened(name, 24)}}}", {"anchors": sets_text([*sets, [name]])}


def _stronger_models(run: Run, subject: Subject, cause: str, typed: Changes) -> Iterator[tuple[str, Changes]]:
    """Cheapest first. Only anchors can tell symmetric nodes apart, and nothing can tell isomorphic graphs apart."""
    fresh = {"init": "seeded", "trained": None, **typed}
    if cause != "symmetric":
        for model in all_models().values():
            if model.beyond_wl and model.verdict == "exact" and model is not run.model:
                yield f"Switch to {model.title}", {"model": model.name, **fresh}
    elif isinstance(subject, NodePair):
        name = run.graph.names[subject.first]
        yield "Switch to P-GNN", {"model": "pgnn", **fresh}
        anchors = {"model": "pgnn", "anchors": sets_text([[name]]), **fresh}
        yield f"Switch to P-GNN with the anchor {shortened(name, 24)}", anchors


def _unpooled_input(run: Run, typed: Changes) -> Iterator[tuple[str, Changes]]:
    if run.model.name == "gin":
        yield "Use GIN's general form", {"form": "general"}
    if (categories := as_categories(run)) is not None:
        yield "Treat the numbers as categories", categories
        yield "Use categories and seeded weights", {**GENERIC_WEIGHTS, **categories}
    yield "", {}
    yield "Switch to GIN (general form)", {**GENERAL_GIN, "init": "seeded", **typed}


def _better_aggregators(run: Run, typed: Changes) -> Iterator[tuple[str, Changes]]:
    if run.model.name in ("rgcn", "hgt"):
        label = "Sum within each relation" if run.model.name == "rgcn" else "Switch to RGCN (sum)"
        yield label, {"model": "rgcn", "within": "sum"}
    yield "Set ε to ½" if run.model.name == "gin" else "Switch to GIN (sum)", {"model": "gin", "options": {}, **typed}
    if run.structure.has_dependent_inputs:
        yield "Switch to GIN (general form)", {**GENERAL_GIN, **typed}
    if (weight := run.settings.edge_weight) is not None:
        categories = {"edge_weight": None, "edge_feature": (*run.settings.edge_features, weight)}
        yield "Treat the edge weights as categories", categories
        yield "Treat the edge weights as categories in GIN", {**categories, **GENERAL_GIN, **typed}


def _candidates(run: Run, subject: Subject, cause: str) -> Iterator[tuple[str, Changes]]:
    has_types = run.graph.relations is not None or run.graph.node_types is not None
    typed = {"use_relations": True} if run.model.reads_relations and has_types else {}
    if cause == "rounding":
        yield "Use float64", precise(run)
    elif cause == "input":
        yield from _unpooled_input(run, typed)
    elif cause == "weights" and run.verdict == "statistical":
        if run.depth < STABLE_LAYERS:
            yield "", {"layers": STABLE_LAYERS}
        yield from _stronger_models(run, subject, cause, typed)
    elif cause == "weights":
        yield from _other_weights(run)
    elif cause == "readout":
        yield "Use sum readout", {"readout": "sum"}
    elif cause == "depth":
        yield "", {}
    elif cause == "ignored":
        for words, changes in helpful_data(run, subject):
            model = " in GIN" if changes.get("model", run.model.name) != run.model.name else ""
            form = " (general form)" if changes.get("options") else ""
            readout = ", with sum readout" if "readout" in changes else ""
            yield f"Use {words}{model}{form}{readout}", changes
    elif cause == "anchors":
        yield from _other_anchors(run, subject)
    elif cause != "aggregator":
        yield from _stronger_models(run, subject, cause, typed)
    # Under a bound, the remedies above may hold only in the ideal partition.
    if cause == "aggregator" or (run.verdict_on(subject.level) == "bound" and cause not in ("symmetric", "beyond-wl")):
        yield from _better_aggregators(run, typed)
    if cause in ("depth", "aggregator"):
        yield "Switch to 1-WL", {"model": "wl"}  # for depths that floats do not survive


def _with_any_readout(run: Run, subject: Subject, cause: str) -> Iterator[tuple[str, Changes]]:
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
        label = f"{label}, {counted(layer, 'layer')}" if label else f"Use {counted(layer, 'layer')}"
    # A depth that is the remedy is set exactly, unless the timeline holds that layer and a later one would do too.
    if unsettled or layer > trial.depth or (layer < trial.depth and not subject.separated(trial, trial.depth)):
        changes = {**changes, "layers": layer}
    extras: list[tuple[str, Changes]] = [
        ("", {}),
        (" in float64", precise(run)),
        (" with wide GELU layers", GENERIC_WEIGHTS),
    ]
    for words, extra in extras:
        if not subject.collides(run.varied(**{**changes, **extra}), layer):
            return Remedy((label or f"Use {counted(trial.depth, 'layer')}") + words, {**changes, **extra}, layer)
    return None


def find_remedy(run: Run, subject: Subject, layer: int, cause: str) -> Remedy | None:
    for label, changes in _with_any_readout(run, subject, cause):
        try:
            trial = run.varied(**changes)
            with within(_TRIAL_SECONDS, trial, runs_weights=trial.model.has_weights):
                if (remedy := _tried(run, subject, layer, label, changes)) is not None:
                    return remedy
        except ExplorerError:
            continue  # past a limit, so not a remedy here
    return None
