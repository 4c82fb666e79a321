"""The verdict on two nodes or two graphs, in plain sentences."""

from dataclasses import dataclass

from explorer.analysis.causes import find_cause, helpful_data
from explorer.analysis.coincidence import NEAR_MISS
from explorer.analysis.remedies import Remedy, find_remedy
from explorer.analysis.run import Run
from explorer.analysis.subjects import Subject
from explorer.refinement.symmetry import DEFAULT_SECONDS, Budget


@dataclass(frozen=True)
class Explanation:
    collide: bool
    #: One of `CAUSES`; None if they differ.
    cause: str | None
    #: The first layer whose ideal partition separates them, looking on to stability.
    first_differ: int | None
    headline: str
    reason: str
    #: The relative distance of their embeddings; None for a test without weights.
    distance: float | None = None
    remedy: Remedy | None = None
    notes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        remedy = [f"Remedy: {self.remedy.label}."] if self.remedy else []
        return " ".join([self.headline, self.reason, *remedy, *self.notes])


def _forced_reason(run: Run, subject: Subject, layer: int, cause: str) -> str:
    name = run.label
    if cause == "depth":
        apart = subject.first_apart(run, since=1) or 0
        if apart > layer:
            return f"Too few layers: {name} first tells them apart at layer {apart}."
        return f"{name} tells them apart at layer {apart}, then merges them again."
    if cause == "ignored":
        words = (helpful_data(run, subject) or ("more of the data",))[0]
        return f"They differ in what {name} is not given. Using {words} would separate them."
    if cause == "aggregator":
        apart = subject.first_apart(run.wl, since=1) or 0
        return f"1-WL separates them at round {apart}, but {name} never does: {run.model.blind_spot(run.settings)}."
    return {
        "readout": f"Their colour counts differ, but {run.settings.readout} readout loses that.",
        "anchors": "Every anchor set is equally far from both.",
        "symmetric": f"{subject.symmetry}. No model that ignores numbering can tell them apart, "
        "and often none needs to.",
        "beyond-wl": f"They are not symmetric, yet neither {name} nor 1-WL separates them at any depth.",
        "undecided": "1-WL never separates them. The search for a symmetry ran out of time, so it is undecided whether "
        "a stronger model could.",
    }[cause]


def _reason(run: Run, subject: Subject, layer: int, cause: str, distance: float | None) -> str:
    settings = run.settings
    accidental = {
        "rounding": f"Rounding hides it: these weights separate them in float64, but not in {settings.dtype}.",
        "input": "Their inputs differ, but the numbers add up alike, whatever the weights: as 1 + 3 equals 2 + 2.",
        "weights": f"{run.label} can separate them at this depth, but these particular weights do not.",
    }
    if cause not in accidental:
        return _forced_reason(run, subject, layer, cause)
    gap = f" Their distance is {distance:.2g}, and the tolerance {settings.tolerance:g}." if distance else ""
    return accidental[cause] + gap


def _difference(run: Run, first_differ: int | None, distance: float | None) -> str:
    sentences = []
    if first_differ is not None:
        sentences.append(
            f"They first differ at layer {first_differ}" + (", in their input." if not first_differ else ".")
        )
    if distance is not None and distance <= NEAR_MISS * run.settings.tolerance:
        sentences.append(
            f"A near miss: their distance is {distance:.2g}, and the tolerance {run.settings.tolerance:g}."
        )
    elif distance is not None:
        sentences.append(f"Their embeddings are {distance:.2g} apart, relative to the largest entry.")
    return " ".join(sentences)


def explain(run: Run, subject: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> Explanation:
    """`seconds` is the time budget of the symmetry search."""
    first_differ = subject.first_apart(run)
    distance = subject.distance(run, layer) if run.model.has_weights else None
    names, notes = subject.names(run), tuple(run.notes)
    if not subject.collides(run, layer):
        reason = _difference(run, first_differ, distance)
        return Explanation(
            False, None, first_differ, f"{names} differ at layer {layer}.", reason, distance, None, notes
        )
    cause = find_cause(run, subject, layer, Budget(seconds))
    reason = _reason(run, subject, layer, cause, distance)
    remedy = None if cause == "undecided" else find_remedy(run, subject, layer, cause)
    return Explanation(True, cause, first_differ, f"{names} collide at layer {layer}.", reason, distance, remedy, notes)
