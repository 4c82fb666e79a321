"""The verdict on two nodes, two links or two graphs, in plain sentences."""

from dataclasses import dataclass, replace

from explorer.analysis.cause_wording import Reason, layers_in_words, reason_for, with_fact
from explorer.analysis.causes import find_cause
from explorer.analysis.coincidence import NEAR_MISS
from explorer.analysis.custom.explanation import WITHIN_NOISE, Diagnosis, diagnose
from explorer.analysis.facts import seen_by_model
from explorer.analysis.pairs import GraphPair, Subject
from explorer.analysis.remedies import Remedy, find_remedy
from explorer.analysis.run import Run
from explorer.analysis.witness import Witness, witness_between
from explorer.models import Cause
from explorer.models.declarations import Verdict
from explorer.prose import listed, short_number
from explorer.refinement.budget import DEFAULT_SECONDS, Budget
from explorer.refinement.molecule_collisions import spelling_note

NOT_COMPARABLE = (
    "Its output rests on choices made for each graph, such as anchors or signs, so even two copies of one graph "
    "would differ."
)


@dataclass(frozen=True)
class Explanation:
    #: None where the two are not comparable under this model, or where the weights are still to decide.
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
    #: The numbers of the nodes that the reason speaks of, such as the neighbour that only one of the two has.
    evidence: tuple[int, ...] = ()
    #: For the cause `collapse`: the module's path or the function's name, and the index of that step in the trace.
    where: str | None = None
    step: int | None = None
    #: For two graphs: the smallest pattern of which they hold different numbers, if a small one does.
    witness: Witness | None = None
    #: For two graphs that collide: what the model misses, or that no small pattern shows it.
    missed: str = ""

    @property
    def text(self) -> str:
        remedy = [f"Remedy: {self.remedy.label}."] if self.remedy else []
        return " ".join(filter(None, [self.headline, self.reason, self.missed, *remedy, *self.notes]))


def _differing_inputs(run: Run, subject: Subject) -> str:
    """Some models add features of their own, which differ where the user's input does not."""
    added = [feature.name for feature in run.prepared.features[len(run.structure.features) :]]
    if added and not subject.ideally_apart(run.wl_limit, 0):
        return f"{run.label} adds {listed(added)} to the input, and so they differ from the start"
    return "Their inputs already differ"


def _difference(run: Run, subject: Subject, first_differ: int | None) -> Reason:
    if first_differ is None:
        if run.model.has_ideal:
            return Reason("")
        return Reason("1-WL never separates them: this output exceeds it, or depends on the numbering.")
    if not run.model.has_ideal:
        start = f"1-WL first separates them at round {first_differ}"
    elif first_differ == 0:
        start = _differing_inputs(run, subject)
    elif run.verdict_on(subject.level) == "bound":
        start = f"They cannot differ before layer {first_differ}"
    else:
        start = f"They first differ at layer {first_differ}"
    return with_fact(start, seen_by_model(run, subject, first_differ))


def _how_far_apart(run: Run, distance: float | None) -> str:
    tolerance = run.settings.tolerance
    if distance is None:
        return ""
    if distance <= NEAR_MISS * tolerance:
        return f"A near miss: their distance is {distance:.2g}, and the tolerance {tolerance:g}."
    return f"Their embeddings differ by up to {short_number(100 * distance, 3)}% of their largest entry."


def _headline(run: Run, subject: Subject, outcome: str, layer: int) -> str:
    if not run.model.has_ideal and (layer >= run.depth or not run.runs_user_code):
        return f"{subject.names(run)} {outcome}."
    when = f"after {layers_in_words(layer)}" if layer else "before any layer"
    if outcome == "collide" and layer > 1 and run.model.has_ideal and not subject.ideally_apart(run, layer - 1):
        when = f"through {layers_in_words(layer)}"  # "after" would suggest that they differed earlier
    return f"{subject.names(run)} {outcome} {when}."


def _first_differ(run: Run, subject: Subject, cause: Cause | None) -> int | None:
    if run.verdict == "statistical":
        return 0 if subject.separated(run, 0) else subject.needed_depth(run)
    if run.model.costly and cause in (Cause.IGNORED, Cause.SYMMETRIC, Cause.BEYOND_WL, Cause.UNDECIDED):
        return 0 if subject.separated(run, 0) else None
    first = subject.first_apart(run if run.model.has_ideal else run.wl_limit)
    deeper = cause == Cause.DEPTH and (first is None or first > run.depth)
    return subject.needed_depth(run) if deeper else first


def _not_comparable(run: Run, subject: Subject) -> Explanation:
    headline = f"{subject.names(run)} are not comparable under {run.label}."
    reason = WITHIN_NOISE if run.runs_user_code else NOT_COMPARABLE
    return Explanation(None, None, None, headline, reason, verdict=run.verdict_on(subject.level))


def _separation(run: Run, subject: Subject, layer: int, distance: float | None, *, is_certain: bool) -> Explanation:
    first_differ = _first_differ(run, subject, None)
    reason = _difference(run, subject, first_differ)
    notes = tuple(run.notes)
    spelling = spelling_note(run.graph, subject.first, subject.second) if isinstance(subject, GraphPair) else None
    if spelling is not None:
        notes = (spelling, *notes)
    return Explanation(
        collide=False,
        cause=None,
        first_differ=first_differ,
        headline=_headline(run, subject, "differ" if is_certain else "may differ", layer),
        reason=f"{reason.text} {_how_far_apart(run, distance)}".strip(),
        distance=distance,
        notes=notes,
        verdict=run.verdict_on(subject.level),
        evidence=reason.nodes,
    )


def _collision(
    run: Run, subject: Subject, layer: int, cause: Cause, distance: float | None, remedy: Remedy | None
) -> Explanation:
    is_early_layer = cause == Cause.DEPTH and layer < run.depth
    is_deep_enough = remedy is not None and not remedy.changes
    reason = reason_for(run, subject, layer, cause, distance, confirmed=is_deep_enough)
    notes = tuple(run.notes)
    why_only_bound = run.why_only_bound(subject.level)
    if why_only_bound and why_only_bound in reason.text:
        notes = tuple(note.replace(f": {why_only_bound}", "") for note in notes)  # once is enough
    return Explanation(
        collide=True,
        cause=cause.value,
        first_differ=_first_differ(run, subject, cause),
        headline=_headline(run, subject, "look alike" if is_early_layer else "collide", layer),
        reason=reason.text,
        distance=distance,
        remedy=remedy,
        notes=notes,
        verdict=run.verdict_on(subject.level),
        evidence=reason.nodes,
    )


def _diagnosed(run: Run, subject: Subject, layer: int, diagnosis: Diagnosis, distance: float | None) -> Explanation:
    """A collision that the trace of the user's own model accounts for."""
    is_early_layer = diagnosis.cause == Cause.DEPTH and layer < run.depth
    return Explanation(
        collide=True,
        cause=diagnosis.cause.value,
        first_differ=_first_differ(run, subject, None),
        headline=_headline(run, subject, "look alike" if is_early_layer else "collide", layer),
        reason=diagnosis.reason,
        distance=distance,
        remedy=find_remedy(run, subject, layer, diagnosis.cause) if diagnosis.wants_usual_remedy else None,
        notes=tuple(run.notes),
        verdict=run.verdict_on(subject.level),
        evidence=diagnosis.evidence,
        where=diagnosis.where,
        step=diagnosis.step,
    )


def _with_witness(found: Explanation, run: Run, subject: Subject) -> Explanation:
    if not isinstance(subject, GraphPair) or found.cause == Cause.SYMMETRIC:
        return found
    if found.cause == Cause.IGNORED and not run.settings.hidden_relations:  # they differ only in attributes
        return found
    witness, complete_to = run.remembered(
        ("witness", subject), lambda: witness_between(run.graph, subject.first, subject.second)
    )
    missed = ""
    if found.collide and witness is not None:
        is_said = witness.pattern.size > 2 and witness.pattern.name in found.reason
        missed = "" if is_said else f"What it misses: {witness.sentence(subject.each_name(run))}"
    elif found.cause == Cause.BEYOND_WL:
        missed = (
            f"No small pattern shows the difference: labels aside, each connected pattern of up to {complete_to} nodes "
            "occurs equally often in both."
        )
    return replace(found, witness=witness, missed=missed)


def explain(run: Run, subject: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> Explanation:
    """`seconds` is the time budget of the symmetry search."""
    return _with_witness(_explain(run, subject, layer, seconds), run, subject)


def _explain(run: Run, subject: Subject, layer: int, seconds: float) -> Explanation:
    if not subject.comparable(run):
        return _not_comparable(run, subject)
    distance = subject.distance(run, layer) if run.model.has_weights else None
    if not subject.collides(run, layer):
        rests_on_a_bound = distance is None and run.verdict_on(subject.level) == "bound"
        return _separation(run, subject, layer, distance, is_certain=not rests_on_a_bound)
    if (diagnosis := diagnose(run, subject, layer)) is not None:
        return _diagnosed(run, subject, layer, diagnosis, distance)
    cause = find_cause(run, subject, layer, Budget(seconds))
    remedy = None if cause == Cause.UNDECIDED else find_remedy(run, subject, layer, cause)
    return _collision(run, subject, layer, cause, distance, remedy)


def explain_without_weights(run: Run, subject: Subject, layer: int, seconds: float = DEFAULT_SECONDS) -> Explanation:
    """As much as the ideal partition settles: a forced collision with its cause, or where the two may differ.

    It has no distance and no remedy, since those must be run. The model must have `decides_without_weights`.
    """
    if not subject.comparable(run):
        return _not_comparable(run, subject)
    if not subject.ideally_apart(run, layer):
        return _collision(run, subject, layer, find_cause(run, subject, layer, Budget(seconds)), None, None)
    if not run.model.has_weights:
        return _separation(run, subject, layer, None, is_certain=True)
    return replace(_separation(run, subject, layer, None, is_certain=False), collide=None)


def decides_without_weights(run: Run) -> bool:
    """Whether the model's ideal partition is its own, and can be found without running it."""
    return run.model.has_ideal and run.verdict != "statistical"
