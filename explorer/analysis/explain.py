"""The verdict on two nodes or two graphs, in plain sentences."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.causes import find_cause, helpful_data
from explorer.analysis.coincidence import NEAR_MISS
from explorer.analysis.remedies import Remedy, find_remedy
from explorer.analysis.run import Run
from explorer.analysis.subjects import GraphPair, LinkPair, NodePair, Subject
from explorer.refinement.symmetry import DEFAULT_SECONDS, Budget

NOT_COMPARABLE = (
    "Its output rests on choices made for each graph, such as anchors or signs, so even two copies of one graph "
    "would differ."
)


@dataclass(frozen=True)
class Explanation:
    #: None where the two are not comparable under this model.
    collide: bool | None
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


def _among_other_components(run: Run, pair: NodePair) -> bool:
    """Whether the nodes lie in different graphs, one of which is not connected."""
    parts = run.graph.parts[[pair.first, pair.second]]
    return parts[0] != parts[1] and len(np.unique(run.structure.components()[np.isin(run.graph.parts, parts)])) > 2


def _forced_reason(run: Run, subject: Subject, layer: int, cause: str) -> str:
    name = run.label
    if cause == "depth":
        apart = subject.needed_depth(run) or 0
        if apart > run.depth and run.model.input_follows_depth(run.settings):
            return f"Too few layers: {name} counts walks as long as it is deep, and tells them apart with {apart}."
        if apart > layer:
            return f"Too few layers: {name} first tells them apart at layer {apart}."
        return f"{name} tells them apart at layer {apart}, then merges them again."
    if cause == "ignored":
        words = (helpful_data(run, subject) or ("more of the data",))[0]
        return f"They differ in what {name} is not given. Using {words} would separate them."
    if cause == "aggregator":
        apart = subject.first_apart(run.wl, since=1) or 0
        if not run.model.has_ideal:
            return f"1-WL separates them at round {apart}, but the output of {name} does not."
        return f"1-WL separates them at round {apart}, but {name} never does: {run.model.blind_spot(run.settings)}."
    if cause == "symmetric":
        if isinstance(subject, NodePair) and _among_other_components(run, subject):
            return (
                "They are symmetric: an isomorphism of their components maps one onto the other. Only a model that "
                "sees position, or the other components of each graph, could tell them apart."
            )
        return f"{subject.symmetry}. No model that ignores numbering can tell them apart, and often none needs to."
    if cause == "beyond-wl":
        models = f"neither {name} nor 1-WL separates" if run.model.name != "wl" else "1-WL does not separate"
        kind = "isomorphic" if isinstance(subject, GraphPair) else "symmetric"
        return f"They are not {kind}, yet {models} them{' at any depth' * run.model.has_ideal}."
    return {
        "readout": f"Their colour counts differ, but {run.settings.readout} readout loses that.",
        "anchors": "The targets are equally far from both."
        if run.model.name == "de"
        else "Every anchor set is equally far from both.",
        "undecided": "The search ran out of time or past a size limit, so it is undecided whether they are symmetric "
        "or a stronger model could separate them.",
    }[cause]


def _reason(run: Run, subject: Subject, layer: int, cause: str, distance: float | None) -> str:
    settings = run.settings
    accidental = {
        "rounding": f"Rounding hides it: these weights separate them in float64, but not in {settings.dtype}.",
        "input": "Their inputs differ, but the numbers add up alike, whatever the weights: as 1 + 3 equals 2 + 2.",
        "weights": f"{run.label} can separate them at this depth, but these particular weights do not.",
    }
    if cause == "weights" and run.verdict == "statistical":
        return "They are not symmetric, but with these weights and draws their error bands overlap at every layer."
    if cause not in accidental:
        return _forced_reason(run, subject, layer, cause)
    gap = f" Their distance is {distance:.2g}, and the tolerance {settings.tolerance:g}." if distance else ""
    return accidental[cause] + gap


def _difference(run: Run, first_differ: int | None, distance: float | None) -> str:
    sentences = []
    if not run.model.has_ideal:
        sentences.append(
            "1-WL never separates them: this output exceeds it, or depends on the numbering."
            if first_differ is None
            else f"1-WL first separates them at round {first_differ}."
        )
    elif first_differ is not None:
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


def _first_differ(run: Run, subject: Subject, cause: str | None) -> int | None:
    if run.verdict == "statistical":
        return 0 if subject.separated(run, 0) else subject.needed_depth(run)
    if run.model.costly and cause in ("ignored", "symmetric", "beyond-wl", "undecided"):
        return 0 if subject.separated(run, 0) else None
    first = subject.first_apart(run)
    deeper = cause == "depth" and (first is None or first > run.depth)
    return subject.needed_depth(run) if deeper else first


def explain_links(run: Run, links: LinkPair, layer: int) -> Explanation:
    """The ideal verdict, without a cause or a remedy: the ladder says what would separate two links."""
    collide, first_differ = links.collides(run, layer), _first_differ(run, links, None)
    reason = f"They first differ at layer {first_differ}."
    if first_differ is None:
        reason = f"{run.label} gives both one score at every layer."
    headline = f"{links.names(run)} {'collide' if collide else 'differ'} at layer {layer}."
    return Explanation(collide, None, first_differ, headline, reason, notes=tuple(run.notes))


def explain(run: Run, subject: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> Explanation:
    """`seconds` is the time budget of the symmetry search."""
    names, notes = subject.names(run), tuple(run.notes)
    if not subject.comparable(run):
        return Explanation(None, None, None, f"{names} are not comparable under {run.label}.", NOT_COMPARABLE)
    distance = subject.distance(run, layer) if run.model.has_weights else None
    where = f" at layer {layer}" * run.model.has_ideal
    if not subject.collides(run, layer):
        first_differ = _first_differ(run, subject, None)
        reason = _difference(run, first_differ, distance)
        return Explanation(False, None, first_differ, f"{names} differ{where}.", reason, distance, None, notes)
    cause = find_cause(run, subject, layer, Budget(seconds))
    reason = _reason(run, subject, layer, cause, distance)
    remedy = None if cause == "undecided" else find_remedy(run, subject, layer, cause)
    first_differ = _first_differ(run, subject, cause)
    return Explanation(True, cause, first_differ, f"{names} collide{where}.", reason, distance, remedy, notes)
