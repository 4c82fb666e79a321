"""The change of settings that ends a collision. Each is run before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass

from explorer.analysis.causes import GENERIC_WEIGHTS, Changes, as_categories, helpful_data, precise
from explorer.analysis.run import Run
from explorer.analysis.subjects import Subject
from explorer.errors import ExplorerError
from explorer.models import all_models
from explorer.prose import counted

_RESEEDS = 3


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


def _candidates(run: Run, subject: Subject, cause: str) -> Iterator[tuple[str, Changes]]:
    typed = {"use_relations": True} if run.model.reads_relations and run.structure.kind_names else {}
    if cause == "rounding":
        yield "Use float64", precise(run)
    elif cause == "input":
        if run.model.name == "gin":
            yield "Use GIN's general form", {"form": "general"}
        yield "Treat the numbers as categories", as_categories(run) or {}
        yield "Use categories and seeded weights", {**GENERIC_WEIGHTS, **(as_categories(run) or {})}
    elif cause == "weights":
        yield from _other_weights(run)
    elif cause == "readout":
        yield "Use sum readout", {"readout": "sum"}
    elif cause == "depth":
        yield "", {}
    elif cause == "ignored" and (found := helpful_data(run, subject)) is not None:
        yield f"Use {found[0]}" + (" in GIN" if "model" in found[1] else ""), found[1]
    elif cause == "aggregator":
        label = "Set ε to ½" if run.model.name == "gin" else "Switch to GIN (sum)"
        yield label, {"model": "gin", "options": {}, **typed}
    else:
        # Only anchors can tell symmetric nodes apart; anything else that beats 1-WL is tried cheapest first.
        wanted = "exact" if cause == "beyond-wl" else "given the draw"
        for model in all_models().values():
            if model.beyond_wl and model.verdict == wanted and model is not run.model:
                yield f"Switch to {model.title}", {"model": model.name, "init": "seeded", **typed}


def _tried(run: Run, subject: Subject, layer: int, label: str, changes: Changes) -> Remedy | None:
    """The remedy with the depth it needs, and the precision or weights if those are in the way too."""
    trial = run.varied(**changes)
    if not subject.apart(trial, trial.ideal(layer)):
        needed = subject.first_apart(trial, since=1)
        if needed is None:
            return None
        layer = needed
        label = f"{label}, {counted(layer, 'layer')}" if label else f"Use {counted(layer, 'layer')}"
    # A depth that is the remedy is set exactly, unless the timeline holds that layer and a later one would do too.
    if layer > trial.depth or (layer < trial.depth and not subject.apart(trial, trial.ideal(trial.depth))):
        changes = {**changes, "layers": layer}
    extras: list[tuple[str, Changes]] = [
        ("", {}),
        (" in float64", precise(run)),
        (" with wide GELU layers", GENERIC_WEIGHTS),
    ]
    for words, extra in extras:
        if not subject.collides(run.varied(**{**changes, **extra}), layer):
            return Remedy(label + words, {**changes, **extra}, layer)
    return None


def find_remedy(run: Run, subject: Subject, layer: int, cause: str) -> Remedy | None:
    candidates = list(_candidates(run, subject, cause))
    if cause in ("depth", "aggregator"):
        candidates.append(("Switch to 1-WL", {"model": "wl"}))  # for depths that floats do not survive
    for label, changes in candidates:
        try:
            if (remedy := _tried(run, subject, layer, label, changes)) is not None:
                return remedy
        except ExplorerError:
            continue  # past a limit, so not a remedy here
    return None
