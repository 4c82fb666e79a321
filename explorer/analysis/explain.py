"""The verdict on two nodes or two graphs, in plain sentences."""

from dataclasses import dataclass

from explorer.analysis.causes import find_cause
from explorer.analysis.coincidence import NEAR_MISS
from explorer.analysis.pairs import LinkPair, Subject
from explorer.analysis.reasons import reason_for
from explorer.analysis.remedies import Remedy, find_remedy
from explorer.analysis.run import Run
from explorer.models import (
    Cause,
)
from explorer.models.declarations import Verdict
from explorer.refinement.budget import DEFAULT_SECONDS, Budget

NOT_COMPARABLE = (
    "Its output rests on choices made for each graph, such as anchors or signs, so even two copies of one graph "
    "would differ."
)


@dataclass(frozen=True)
class Explanation:
    #: None where the two are not comparable under this model.
    collide: bool | None
    #: The value of a `Cause`, as plain text that any serialiser takes; None if they differ.
    cause: str | None
    #: The first layer whose ideal partition separates them, looking on to stability.
    first_differ: int | None
    headline: str
    reason: str
    #: The relative distance of their embeddings; None for a test without weights.
    distance: float | None = None
    remedy: Remedy | None = None
    notes: tuple[str, ...] = ()
    #: Under "bound", `first_differ` is only the earliest layer at which they could differ.
    verdict: Verdict = "exact"

    @property
    def text(self) -> str:
        remedy = [f"Remedy: {self.remedy.label}."] if self.remedy else []
        return " ".join([self.headline, self.reason, *remedy, *self.notes])


def _difference(run: Run, subject: Subject, first_differ: int | None, distance: float | None) -> str:
    sentences = []
    if not run.model.has_ideal:
        sentences.append(
            "1-WL never separates them: this output exceeds it, or depends on the numbering."
            if first_differ is None
            else f"1-WL first separates them at round {first_differ}."
        )
    elif first_differ and run.verdict_on(subject.level) == "bound":
        sentences.append(f"They cannot differ before layer {first_differ}.")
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


def _first_differ(run: Run, subject: Subject, cause: Cause | None) -> int | None:
    if run.verdict == "statistical":
        return 0 if subject.separated(run, 0) else subject.needed_depth(run)
    if run.model.costly and cause in (Cause.IGNORED, Cause.SYMMETRIC, Cause.BEYOND_WL, Cause.UNDECIDED):
        return 0 if subject.separated(run, 0) else None
    first = subject.first_apart(run if run.model.has_ideal else run.wl_limit)
    deeper = cause == Cause.DEPTH and (first is None or first > run.depth)
    return subject.needed_depth(run) if deeper else first


def explain_links(run: Run, links: LinkPair, layer: int) -> Explanation:
    """The ideal verdict, without a cause or a remedy: the ladder says what would separate two links."""
    collide = links.collides(run, layer)
    first_differ = _first_differ(run, links, None)
    verdict = run.verdict_on(links.level)
    outcome = "differ"
    reason = f"They first differ at layer {first_differ}."
    if verdict == "bound":
        outcome = "may differ"
        reason = f"They cannot differ before layer {first_differ}."
    if first_differ is None:
        reason = f"{run.label} gives both one score at every layer."
    headline = f"{links.names(run)} {'collide' if collide else outcome} at layer {layer}."
    return Explanation(collide, None, first_differ, headline, reason, notes=tuple(run.notes), verdict=verdict)


def explain(run: Run, subject: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> Explanation:
    """`seconds` is the time budget of the symmetry search."""
    names = subject.names(run)
    notes = tuple(run.notes)
    verdict = run.verdict_on(subject.level)
    if not subject.comparable(run):
        headline = f"{names} are not comparable under {run.label}."
        return Explanation(None, None, None, headline, NOT_COMPARABLE, verdict=verdict)
    distance = subject.distance(run, layer) if run.model.has_weights else None
    where = f" at layer {layer}" if run.model.has_ideal else ""
    if not subject.collides(run, layer):
        first_differ = _first_differ(run, subject, None)
        reason = _difference(run, subject, first_differ, distance)
        return Explanation(False, None, first_differ, f"{names} differ{where}.", reason, distance, None, notes, verdict)
    cause = find_cause(run, subject, layer, Budget(seconds))
    reason = reason_for(run, subject, layer, cause, distance)
    if (why := run.why_only_bound(subject.level)) and why in reason:
        notes = tuple(note.replace(f": {why}", "") for note in notes)  # once is enough
    remedy = None if cause == Cause.UNDECIDED else find_remedy(run, subject, layer, cause)
    first_differ = _first_differ(run, subject, cause)
    headline = f"{names} collide{where}."
    return Explanation(True, cause.value, first_differ, headline, reason, distance, remedy, notes, verdict)
