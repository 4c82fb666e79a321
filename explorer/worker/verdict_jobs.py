"""The verdict that the window shows for its selection."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.analysis.cause_wording import layers_in_words
from explorer.analysis.collisions import colliding_groups, witness_of
from explorer.analysis.explain import Explanation, decides_without_weights, explain, explain_without_weights
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject, chosen_subject
from explorer.analysis.run import Run
from explorer.analysis.traits import node_name
from explorer.analysis.witness import lit_copies
from explorer.arrays import Array
from explorer.models.runtime.devices import describe_device
from explorer.refinement.patterns import edges_within
from explorer.worker.queries import Request, run_of
from explorer.worker.server import is_torch_loaded

#: More rings than this point at nothing.
_MAX_LIT_NODES = 60


class Evidence(NamedTuple):
    """The nodes that a reason speaks of, and the edges by which the compared nodes hear them."""

    nodes: Array
    edges: Array


class Overview(NamedTuple):
    """The result on the whole graph, for when nothing is selected."""

    headline: str
    detail: str
    has_collisions: bool = False


@dataclass(frozen=True)
class Verdict:
    #: None where the selection names no pair.
    explanation: Explanation | None
    #: Says what to select, or how the pair was chosen.
    hint: str
    notes: tuple[str, ...] = ()
    device: str = "cpu"
    #: False while it holds only what needs no weights.
    is_final: bool = True
    evidence: Evidence | None = None
    overview: Overview | None = None


def _evidence(run: Run, subject: Subject, found: Explanation) -> Evidence | None:
    if found.collide and found.witness is not None:
        rows = lit_copies(run.graph, found.witness)
        return Evidence(np.zeros(0, dtype=np.int64), edges_within(run.graph, rows))
    if not 0 < len(found.evidence) <= _MAX_LIT_NODES:
        return None
    nodes = np.array(found.evidence)
    compared = [subject.first, subject.second] if isinstance(subject, NodePair) else []
    arcs = run.structure.into(np.array(compared, dtype=np.int64))
    return Evidence(nodes, run.structure.edges[arcs[np.isin(run.structure.senders[arcs], nodes)]])


def _pair_with_twin(run: Run, node: int, layer: int, classes: Array, *, is_final: bool) -> tuple[NodePair | None, str]:
    twins = np.flatnonzero(classes == classes[node])
    twins = twins[twins != node]
    name = node_name(run, node)
    if len(twins):
        hint = "Shift-click any node to compare."
        if len(twins) > 1 and is_final:
            hint = f"{name} collides with {len(twins):,} others. {hint}"
        return NodePair(node, int(twins[0])), hint
    verb = "collides" if is_final else "must collide"
    place = run.layer_name(layer)
    return None, f"No other node {verb} with {name} at {place}. Shift-click a second node to compare the two."


def _without_label(run: Run, label: str | None) -> Run:
    """What is being predicted must never be offered as an input that the model lacks."""
    if label not in run.graph.node_data or label in {feature.name for feature in run.structure.features}:
        return run

    def hidden() -> Run:
        node_data = {name: column for name, column in run.graph.node_data.items() if name != label}
        defaults = tuple(name for name in run.graph.default_features if name != label)
        return Run(replace(run.graph, node_data=node_data, default_features=defaults), run.settings)

    return run.remembered(("without", label), hidden)


def _subject(
    run: Run, layer: int, selection: tuple[int, ...], of_links: bool, *, is_final: bool
) -> tuple[Subject | None, str]:
    """Two links or the first two selected nodes, one node and its twin, or else the two graphs; and a hint."""
    if of_links and run.model.has_ideal:
        links = chosen_subject(run, selection)
        if isinstance(links, LinkPair):
            return links, ""
    if len(selection) > 2:
        return NodePair(*selection[:2]), f"These are the first two of {len(selection):,} selected nodes."
    if len(selection) == 2:
        return NodePair(*selection), ""
    if selection:
        classes = run.actual(layer) if is_final else run.ideal(layer)
        return _pair_with_twin(run, selection[0], layer, classes, is_final=is_final)
    if run.graph.graph_count == 2:
        return GraphPair(0, 1), ""
    return None, "Shift-click two nodes to see whether the model tells them apart, and why."


def _overview(run: Run, layer: int, *, is_final: bool) -> Overview:
    classes = run.actual(layer) if is_final else run.ideal(layer)
    sizes = np.bincount(classes)
    groups = sizes[sizes > 1]
    when = f"after {layers_in_words(layer)}" if layer else "before any layer"
    if run.runs_user_code:
        when = f"at {run.layer_name(layer)}"
    if not len(groups):
        if is_final:
            return Overview(f"No nodes collide {when}.", "The model tells every node from every other.")
        return Overview(f"No nodes must collide {when}.", "These weights may still merge some.")
    verb = "collide" if is_final else "must collide"
    detail = f"They fall into {len(groups):,} groups, each with one embedding."
    if len(groups) == 1:
        detail = "They all have the same embedding."
    return Overview(f"{groups.sum():,} of {len(classes):,} nodes {verb} {when}.", detail, has_collisions=True)


def colliding_pair(request: Request) -> tuple[int, int] | None:
    """Two nodes of the largest group that collides, which show the cause that the list of collisions gives it."""
    run, layer = run_of(request)
    waits_for_torch = not is_torch_loaded() and decides_without_weights(run)
    groups = colliding_groups(run.ideal(layer) if waits_for_torch else run.actual(layer))
    if not groups:
        return None
    pair = witness_of(run, layer, groups[0])
    return pair.first, pair.second


def _verdict(run: Run, layer: int, selection: tuple[int, ...], of_links: bool, *, is_final: bool) -> Verdict:
    subject, hint = _subject(run, layer, selection, of_links, is_final=is_final)
    found = None
    evidence = None
    if subject is not None:
        found = explain(run, subject, layer) if is_final else explain_without_weights(run, subject, layer)
        evidence = _evidence(run, subject, found)
    if is_final:
        run.actual(layer)  # a model that cannot run says so here, whatever is selected
    notes = tuple(run.notes) if found is None else found.notes
    device = "cpu" if run.device_used is None else describe_device(run.device_used)
    overview = _overview(run, layer, is_final=is_final) if subject is None and not selection else None
    return Verdict(found, hint, notes, device, is_final, evidence, overview)


def verdict(request: Request, of_links: bool, label: str | None, publish: Callable[[Verdict], None]) -> Verdict:
    """While torch has yet to load, what needs no weights is published first."""
    run, layer = run_of(request)
    if not run.graph.node_count:
        return Verdict(None, "Draw a graph, or press Browse to pick one.")
    run = _without_label(run, label)
    if not is_torch_loaded() and decides_without_weights(run):
        publish(_verdict(run, layer, request.selection, of_links, is_final=False))
    return _verdict(run, layer, request.selection, of_links, is_final=True)
