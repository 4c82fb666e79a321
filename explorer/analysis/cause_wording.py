"""Each cause of a collision, in plain sentences about the two items at hand."""

from typing import NamedTuple

import numpy as np

from explorer.analysis.causes import helpful_data
from explorer.analysis.differences import Fact
from explorer.analysis.facts import in_common, missed_by_wl, seen_by_model, seen_by_wl
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject
from explorer.analysis.run import MAX_READOUT, Run
from explorer.analysis.traits import spelled
from explorer.errors import LimitError
from explorer.models import EQUAL_TO_WL, Cause, Reference
from explorer.models.declarations import SUMMED_WEIGHTS
from explorer.models.roles import MessagePassing
from explorer.prose import listed, short_number
from explorer.refinement.molecule_collisions import why_molecules_collide


class Reason(NamedTuple):
    text: str
    #: The nodes that it speaks of, other than those that are compared.
    nodes: tuple[int, ...] = ()


def with_fact(start: str, fact: Fact | None) -> Reason:
    """A sentence, with the fact after a colon if there is one."""
    if fact is None:
        return Reason(f"{start}.")
    return Reason(f"{start}: {fact.clause}.", fact.nodes)


def layers_in_words(count: int) -> str:
    return "one layer" if count == 1 else f"{spelled(count)} layers"


def why_one_class(run: Run) -> str:
    """Where the pooling makes nothing of a constant input: a sentence that says so."""
    structure = run.structure
    if not isinstance(run.model, MessagePassing) or structure.colours.any():
        return ""
    pooled = {"mean": "mean", "attention": "weighted mean", "max": "maximum"}.get(run.model.pooling(run.settings))
    if pooled is None:
        return ""
    return (
        f"One class: all inputs are equal, and the {pooled} of equal values is the same however many there are. "
        "Paint a node, or choose a model that sums."
    )


def _values_between(run: Run, pair: NodePair) -> str:
    """The numbers that only one of two nodes hears, where the input is one number and both hear the same extremes."""
    structure = run.prepared
    column = run.graph.node_data.get(structure.features[0].name) if len(structure.features) == 1 else None
    if column is None or column.is_text or column.values.ndim != 1 or structure.weights is not None:
        return ""
    first, second = (np.unique(column.values[structure.senders_into(np.array([v]))]) for v in (pair.first, pair.second))
    hidden = np.setxor1d(first, second)
    if not (len(first) and len(second) and len(hidden)) or (first[0], first[-1]) != (second[0], second[-1]):
        return ""
    verb = "lies" if len(hidden) == 1 else "lie"
    values = listed([short_number(value) for value in hidden.tolist()])
    return f" Here {values} {verb} between {short_number(first[0])} and {short_number(first[-1])}."


def _input(run: Run, subject: Subject, layer: int) -> str:
    bound = run.exact_model.why_only_bound(run.structure, run.settings)
    if bound is not None and layer > 0:
        example = _values_between(run, subject) if isinstance(subject, NodePair) and layer == 1 else ""
        return f"Their inputs differ, but {bound}.{example}"
    if run.structure.has_numbers:
        return "Their inputs differ, but the numbers add up alike, whatever the weights: as 1 + 3 equals 2 + 2."
    names = listed([repr(feature.name) for feature in run.structure.features])
    return (
        f"Their inputs differ, but they add up alike, whatever the weights: a sum counts the categories of {names} "
        "apart, and loses which occur together."
    )


def _readout(run: Run, subject: Subject, layer: int) -> str:
    if subject.ideally_apart(run, layer):
        return f"Their colours differ, but {MAX_READOUT}."
    summed = run.varied(readout="sum")
    if run.model.has_ideal and not subject.ideally_apart(summed, layer):
        where = f"at layer {subject.needed_depth(summed)}"
        return f"Their colour counts differ {where}, but {run.settings.readout} readout loses that."
    return f"Their colour counts differ, but {run.settings.readout} readout loses that."


def _is_wl(run: Run) -> bool:
    return Reference.WL_TEST in run.model.serves_as


def _aggregator(run: Run, subject: Subject, layer: int) -> str:
    if run.model.has_ideal and subject.ideally_apart(run, layer):
        return f"What they hear differs, but {run.why_only_bound(subject.level)}."
    test = "1-WL" if run.structure.weights is None else "1-WL on (weight, colour) pairs"
    separates = f"{test} separates them at round {subject.first_apart(run.wl_limit, since=1) or 0}"
    if not run.model.has_ideal:
        return f"{separates}, but the output of {run.label} does not."
    blind_spot = run.exact_model.blind_spot(run.settings)
    reaches_summed_wl = run.model.bounds == EQUAL_TO_WL or run.model.beyond_wl
    if reaches_summed_wl and not subject.ever_apart(run.wl.varied(readout="sum")):
        blind_spot = SUMMED_WEIGHTS
    name = "1-WL on summed weights" if _is_wl(run) else run.label
    return f"{separates}, but {name} never does: {blind_spot}."


def _among_other_components(run: Run, pair: NodePair) -> bool:
    """Whether the nodes lie in different graphs, one of which is not connected."""
    parts = run.graph.parts[[pair.first, pair.second]]
    return parts[0] != parts[1] and len(np.unique(run.structure.components()[np.isin(run.graph.parts, parts)])) > 2


def _symmetric(run: Run, subject: Subject, layer: int) -> str:
    if isinstance(subject, NodePair) and _among_other_components(run, subject):
        return (
            "They are symmetric: an isomorphism of their components maps one onto the other. Only a model that "
            "sees position, or the other components of each graph, could tell them apart."
        )
    given = " on this input" if run.structure.ignored else ""
    return f"{subject.symmetry}. No model that ignores numbering can tell them apart{given}."


def _beyond_wl(run: Run, subject: Subject, layer: int) -> str:
    if isinstance(subject, LinkPair) and not run.model.beyond_wl:
        return "They are not symmetric, but their ends look alike at any depth, and a link is scored from its ends."
    models = "1-WL does not separate" if _is_wl(run) else f"neither {run.label} nor 1-WL separates"
    kind = "isomorphic" if isinstance(subject, GraphPair) else "symmetric"
    depth = " at any depth" if run.model.has_ideal else ""
    return f"They are not {kind}, yet {models} them{depth}."


def _anchors(run: Run, subject: Subject, layer: int) -> str:
    return str(run.model.anchor_blind_spot)


def _undecided(run: Run, subject: Subject, layer: int) -> str:
    return (
        "The search ran out of time or past a size limit, so it is undecided whether they are symmetric or a stronger "
        "model could separate them."
    )


def _rounding(run: Run, subject: Subject, layer: int) -> str:
    return f"Rounding hides it: these weights separate them in float64, but not in {run.settings.dtype}."


def _weights(run: Run, subject: Subject, layer: int) -> str:
    if run.verdict == "statistical":
        return "They are not symmetric, but with these weights and draws their error bands overlap at every layer."
    return f"{run.label} can separate them at this depth, but these particular weights do not."


_REASONS = {
    Cause.ROUNDING: _rounding,
    Cause.INPUT: _input,
    Cause.WEIGHTS: _weights,
    Cause.READOUT: _readout,
    Cause.ANCHORS: _anchors,
    Cause.AGGREGATOR: _aggregator,
    Cause.SYMMETRIC: _symmetric,
    Cause.BEYOND_WL: _beyond_wl,
    Cause.UNDECIDED: _undecided,
}


def _depth(run: Run, subject: Subject, layer: int, *, confirmed: bool) -> Reason:
    apart = subject.needed_depth(run) or 0
    if apart > run.depth and run.model.input_follows_depth(run.settings):
        start = f"{run.label} counts walks as long as it is deep, and {layers_in_words(apart)} would tell them apart"
    elif apart <= layer:
        start = f"{run.label} merges them again after layer {apart} has told them apart"
    elif run.verdict_on(subject.level) == "bound":
        start = f"Layer {apart} is the first that may tell them apart"
    elif apart > run.depth:
        start = f"It takes {layers_in_words(apart)} to tell them apart"
    elif confirmed:
        start = f"Layer {apart} tells them apart"
    else:
        start = f"Layer {apart} can tell them apart"
    fact = seen_by_model(run, subject, apart)
    text, nodes = with_fact(start, fact)
    shared = in_common(run, subject, layer) if apart > layer else ""
    return Reason(f"{shared} {text}".lstrip(), nodes)


def _chemistry(run: Run, subject: Subject) -> str:
    """A sentence on how two molecules are related, or none."""
    if not isinstance(subject, GraphPair):
        return ""
    found = why_molecules_collide(run.graph, run.settings, subject.first, subject.second)
    return "" if found is None else found.text


def _ignored(run: Run, subject: Subject) -> Reason:
    words, changes = next(helpful_data(run, subject))
    chemistry = _chemistry(run, subject)
    if chemistry:
        return Reason(f"{chemistry} Using {words} would separate them.")
    # A difference that the given input shows as soon would not be about the unused data.
    shown_anyway = subject.first_apart(run.wl_limit)
    fact = seen_by_wl(run.varied(**changes), subject, None if shown_anyway is None else shown_anyway - 1)
    text, nodes = with_fact(f"They differ in what {run.label} is not given", fact)
    return Reason(f"{text} Using {words} would separate them.", nodes)


def _overlooked(run: Run, subject: Subject, cause: Cause) -> Fact | None:
    """The difference that the model fails to see."""
    try:
        if cause == Cause.BEYOND_WL:
            return missed_by_wl(run, subject)
        if cause == Cause.WEIGHTS and run.verdict != "statistical":
            depth = subject.first_apart(run)
            return None if depth is None else seen_by_model(run, subject, depth)
        if cause in (Cause.AGGREGATOR, Cause.READOUT):
            return seen_by_wl(run, subject)
    except LimitError:
        pass  # the cause stands without an example
    return None


def reason_for(
    run: Run, subject: Subject, layer: int, cause: Cause, distance: float | None, *, confirmed: bool = True
) -> Reason:
    """`confirmed` is whether these very weights were seen to separate them at another layer."""
    if cause == Cause.DEPTH:
        return _depth(run, subject, layer, confirmed=confirmed)
    if cause == Cause.IGNORED:
        return _ignored(run, subject)
    text = _REASONS[cause](run, subject, layer)
    if cause == Cause.SYMMETRIC:
        text = f"{_chemistry(run, subject)} {text}".lstrip()
    if distance and cause in (Cause.ROUNDING, Cause.WEIGHTS) and run.verdict != "statistical":
        text += f" Their distance is {distance:.2g}, and the tolerance {run.settings.tolerance:g}."
    fact = _overlooked(run, subject, cause)
    if fact is None:
        return Reason(text)
    return Reason(f"{fact.sentence} {text}", fact.nodes)
