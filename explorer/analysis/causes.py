"""The one cause of a collision: the first in `CAUSES` that holds."""

from collections.abc import Iterator
from contextlib import suppress

from explorer.analysis.custom.explanation import diagnose
from explorer.analysis.pairs import GraphPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.analysis.unused_data import Addition, Changes, unused_attributes, unused_chemistry, unused_data
from explorer.errors import ExplorerError, LimitError
from explorer.models import Cause, Reference, reference_changes
from explorer.models.declarations import GENERIC_WEIGHTS
from explorer.refinement.budget import Budget

#: Each cause, and how it reads in a list.
CAUSES: dict[str, str] = {
    Cause.COLLAPSE: "merged by a step of the model",
    Cause.ROUNDING: "lost to rounding",
    Cause.INPUT: "different inputs that pool alike",
    Cause.WEIGHTS: "these weights merge them",
    Cause.READOUT: "lost in the readout",
    Cause.DEPTH: "told apart at another layer",
    Cause.IGNORED: "told apart by unused data",
    Cause.ANCHORS: "equally far from the anchors",
    Cause.AGGREGATOR: "lost in the aggregator",
    Cause.SYMMETRIC: "symmetric",
    Cause.BEYOND_WL: "beyond 1-WL",
    Cause.UNDECIDED: "undecided",
}

#: A table may have thousands of columns; past these, they are only tried together.
_MAX_SINGLE_ATTRIBUTES = 20


def as_categories(run: Run) -> Changes | None:
    """The change that turns each numeric feature into categories; None if there is none."""
    features = [feature for feature in run.structure.features if feature.name in run.graph.node_data]
    if all(feature.numbers is None for feature in features):
        return None
    choices = run.settings.node_choices(run.graph)
    pairs = zip(choices, features, strict=False)
    return {"features": tuple(choice if f.numbers is None else f"{f.name}:category" for choice, f in pairs)}


def additions(run: Run, *, singly: bool = False) -> list[Addition]:
    """The unused data to try. Attributes go together, which shows whether any helps, and `singly` to show which."""
    attributes = run.remembered("unused attributes", lambda: unused_attributes(run))
    each = attributes[:-1][:_MAX_SINGLE_ATTRIBUTES] if singly else []
    return [*run.remembered("unused data", lambda: unused_data(run)), *each, *attributes[-1:]]


def _trials(run: Run, subject: Subject, singly: bool) -> Iterator[Addition]:
    unused = additions(run, singly=singly)
    if isinstance(subject, GraphPair):
        unused = [*unused_chemistry(run, subject.first, subject.second), *unused]
    if run.model.has_ideal:
        yield from unused
    if unused and not subject.ever_apart(run.wl_limit):
        kept: Changes = {"use_relations": run.model.reads_relations or run.settings.use_relations}
        if isinstance(subject, GraphPair) and run.settings.readout != "sum":
            kept["readout"] = "sum"
        for words, changes in unused:
            dependent = "features" in changes or run.structure.has_dependent_inputs
            network = Reference.GENERAL_SUM_NETWORK if dependent else Reference.SUM_NETWORK
            yield words, {**kept, **changes, **reference_changes(network)}


def helpful_data(run: Run, subject: Subject, *, singly: bool = True) -> Iterator[Addition]:
    """Unused data that separates them: under this model or, where 1-WL too fails without it, under a sum."""
    for words, changes in _trials(run, subject, singly):
        with suppress(ExplorerError):  # this model cannot take that data, such as GCN with negative weights
            if subject.ever_apart(run.varied(**changes)):
                yield words, changes


def precise(run: Run) -> Changes:
    return {"dtype": "float64", "device": "cpu"} if run.settings.device == "mps" else {"dtype": "float64"}


def _cause_of_a_bound(run: Run, subject: Subject, layer: int) -> Cause:
    """They differ in the ideal partition, but a maximum hides that from wide weights too."""
    if isinstance(subject, GraphPair) and run.settings.readout == "max":
        summed = run.varied(**GENERIC_WEIGHTS, readout="sum")
        if summed.verdict_on("graph") == "exact" or not subject.collides(summed, layer):
            return Cause.READOUT
    return Cause.INPUT if run.structure.has_dependent_inputs else Cause.AGGREGATOR


def _accidental_cause(run: Run, subject: Subject, layer: int) -> Cause:
    if run.settings.dtype != "float64" and not subject.collides(run.varied(**precise(run)), layer):
        return Cause.ROUNDING
    if run.verdict_on(subject.level) == "bound" and subject.collides(run.varied(**GENERIC_WEIGHTS), layer):
        return _cause_of_a_bound(run, subject, layer)
    # Numbers such as thirds add up alike in floats, although not as they are written.
    categories = as_categories(run) if run.pools_dependent_inputs(layer) else None
    if categories is not None and subject.collides(run.varied(**GENERIC_WEIGHTS), layer):
        with suppress(LimitError):  # too many distinct numbers to try as categories
            if not subject.collides(run.varied(**GENERIC_WEIGHTS, **categories), layer):
                return Cause.INPUT
    return Cause.WEIGHTS


def _depth_helps(run: Run, subject: Subject, budget: Budget) -> bool:
    """Following a costly model to its end is the last resort: 1-WL bounds it from below, and symmetry from above."""
    if run.model.costly and run.verdict != "statistical" and isinstance(subject, NodePair):
        if subject.ever_apart(run.wl):
            return True
        one_graph = run.graph.parts[subject.first] == run.graph.parts[subject.second]
        if one_graph and run.verdict == "exact" and subject.symmetric(run, budget):
            return False
    return subject.ever_apart(run)


def _cause_in_the_model(run: Run, subject: Subject, layer: int, budget: Budget) -> Cause | None:
    if subject.ideally_apart(run, layer):
        if run.verdict == "statistical":
            return Cause.DEPTH if subject.ever_apart(run) else Cause.WEIGHTS
        return _accidental_cause(run, subject, layer)
    if run.verdict == "statistical" and layer == 0 and subject.ideally_apart(run, 1):
        # Its draws are only run to its own depth, so a failure there says nothing of its aggregator.
        return Cause.DEPTH if subject.ever_apart(run) else Cause.WEIGHTS
    summed = run.varied(readout="sum") if isinstance(subject, GraphPair) else run
    if summed is not run and subject.ideally_apart(summed, layer):
        return Cause.READOUT
    independent = summed.with_independent_inputs if run.pools_dependent_inputs(layer) else None
    if independent is not None and subject.ideally_apart(independent, layer):
        return Cause.INPUT
    if _depth_helps(run, subject, budget):
        return Cause.DEPTH
    if summed is not run and subject.ever_apart(summed):
        return Cause.READOUT
    # A model that keeps each node's own input gets back one layer later whatever its first sum lost.
    if independent is not None and not run.model.costly and subject.ever_apart(independent):
        return Cause.INPUT
    return None


def _measured_cause(run: Run, subject: Subject, layer: int) -> Cause | None:
    """Of a model without an ideal partition, only what can be tried out is known."""
    if run.runs_user_code:
        diagnosis = diagnose(run, subject, layer)
        return None if diagnosis is None else diagnosis.cause
    if run.settings.dtype != "float64" and not subject.collides(run.varied(**precise(run)), layer):
        return Cause.ROUNDING
    if isinstance(subject, GraphPair) and not subject.collides(run.varied(readout="sum"), layer):
        return Cause.READOUT
    return None


def find_cause(run: Run, subject: Subject, layer: int, budget: Budget) -> Cause:
    """Why the two collide at this layer, given that they do."""
    try:
        if run.model.has_ideal:
            cause = _cause_in_the_model(run, subject, layer, budget)
        else:
            cause = _measured_cause(run, subject, layer)
        if cause is not None:
            return cause
        if any(helpful_data(run, subject, singly=False)):
            return Cause.IGNORED
        if run.model.anchor_blind_spot and run.verdict == "given the draw":
            return Cause.ANCHORS
        if subject.ever_apart(run.wl_limit):
            return Cause.AGGREGATOR
        return Cause.SYMMETRIC if subject.symmetric(run, budget) else Cause.BEYOND_WL
    except LimitError:
        return Cause.UNDECIDED
