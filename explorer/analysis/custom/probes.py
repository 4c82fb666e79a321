"""Trials that call the user's model twice in ways that should not matter, and find the first step that notices."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from explorer.analysis.custom.finding import Finding, Kind, named_items
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.construction import fresh_copy
from explorer.models.custom.steps import TraceStep
from explorer.models.custom.trace import Trace
from explorer.prose import counted

#: A change counts from this many times the tolerance, or the rounding error.
_MARGIN = 10
_TRIES = 3


class Change(NamedTuple):
    step: TraceStep
    #: The row of the batch that changed most; None where the rows are those of graphs.
    row: int | None


def _change(before: Trace, after: Trace, last: TraceStep, order: Array | None = None) -> Change | None:
    """The first step that changed, if `last` did. The first rows of `after`, or those in `order`, are compared."""
    counterparts = {step.seen.key: step for step in after.steps}

    def changes(step: TraceStep) -> Array:
        other = after.output if step is before.output else counterparts.get(step.seen.key)
        if other is None or other.level != step.level or other.width != step.width:
            return np.zeros(len(step.sketch))
        rows = order if order is not None and step.level == "node" else np.arange(len(step.sketch))
        moved = np.abs(step.sketch - other.sketch[rows]).max(axis=1)
        allowed = before.tolerance * step.sizes.max() + step.noise.max() + other.noise.max()
        return np.where(moved > _MARGIN * allowed, moved, 0)

    if not changes(last).any():
        return None
    first = next(step for step in before.ancestors(last) if changes(step).any())
    return Change(first, int(changes(last).argmax()) if last.level == "node" else None)


def _finding(run: Run, kind: Kind, topic: str, text: str, batch: GraphBatch, change: Change | None) -> Finding:
    """The witness is the graphs of the batch, and the node that changed most."""
    tone = "plain" if kind == Kind.GRAPH_CONTEXT else "bad"
    graphs = tuple(dict.fromkeys(batch.graphs.tolist()))
    if change is None:
        return Finding(tone, topic, text, kind=kind.value, graphs=graphs)
    nodes = () if change.row is None else (int(batch.nodes[change.row]),)
    index = next((step.index for step in run.own.trace.steps if step.seen.key == change.step.seen.key), None)
    text += f" The first step to show it is {change.step.described}."
    return Finding(tone, topic, text, nodes, kind.value, change.step.where, graphs, index)


def _partners(run: Run) -> list[GraphBatch]:
    """Graphs to run beside or after the first of the sample: two others, and itself with fewer edges."""
    first, *others = run.own.sample
    return [*others[-2:], first.thinned()]


def _partner_name(run: Run, partner: GraphBatch) -> str:
    if partner.graphs[0] == run.own.sample[0].graphs[0]:
        return "a copy with fewer edges"
    return named_items(run, "graph", (int(partner.graphs[0]),))


def _first_name(run: Run) -> str:
    if run.graph.graph_count == 1:
        return "the graph"
    return named_items(run, "graph", (int(run.own.sample[0].graphs[0]),))


def randomness(run: Run) -> Finding | None:
    own = run.own
    batch = own.sample[0]
    before = own.trace_of(batch)
    for draw in range(1, _TRIES + 1):
        if (change := _change(before, own.trace_of(batch, draw=draw), before.output)) is not None:
            text = "Two calls on one input give different outputs, although the model is in eval mode."
            if "dropout" in change.step.name.lower():
                text += " F.dropout stays on unless it is given training=self.training."
            return _finding(run, Kind.RANDOM, "Random", text, batch, change)
    return None


def _selects_top_nodes(run: Run) -> bool:
    return any(type(layer).__name__ == "SelectTopK" for layer in run.own.caller.module.modules())


def order_dependence(run: Run) -> Finding:
    own = run.own
    measured = own.measured
    if not measured.numbering_matters:
        copies = counted(measured.copies_run, "shuffled copy", "shuffled copies")
        return Finding("good", "Renumbering", f"It does not change the output, on {copies}.")
    item = int(measured.changes.argmax())
    graph = int(run.graph.parts[item]) if own.level == "node" else item
    batch = GraphBatch.of(own.structure, np.array([graph]))
    before = own.trace_of(batch)
    change = None
    for seed in range(_TRIES):
        shuffled = batch.shuffled(np.random.default_rng(seed))
        change = change or _change(before, own.trace_of(shuffled), before.output, np.argsort(shuffled.nodes))
    text = (
        f"Shuffling the nodes and edges changes the output by up to {measured.changes.max():.2g} of its largest "
        f"entry, at {named_items(run, own.level, (item,))}."
    )
    if _selects_top_nodes(run):
        text += " Top-k pooling breaks ties between nodes of equal score by their place in the call."
    return _finding(run, Kind.ORDER_DEPENDENT, "Renumbering", text, batch, change)


def statefulness(run: Run) -> Finding | None:
    own = run.own
    first = own.sample[0]
    failure = None
    for second in _partners(run):
        try:
            expected = own.trace_of(second)
        except ExplorerError:
            continue
        used = fresh_copy(own.caller.module)
        own.caller.call(first, module=used)
        start = f"After a call on {_first_name(run)}, it"
        advice = "It keeps something from call to call, as cached=True keeps the first graph's edges."
        try:
            change = _change(expected, own.trace_of(second, module=used), expected.output)
        except ExplorerError:
            text = f"{start} fails on {_partner_name(run, second)}, which a new copy can take. {advice}"
            failure = failure or _finding(run, Kind.STATEFUL, "Stateful", text, second.beside(first), None)
            continue
        if change is not None:
            text = f"{start} gives another output for {_partner_name(run, second)} than a new copy does. {advice}"
            return _finding(run, Kind.STATEFUL, "Stateful", text, second.beside(first), change)
    return failure


def batch_mixing(run: Run) -> Finding | None:
    own = run.own
    if _selects_top_nodes(run) and own.measured.numbering_matters:
        return Finding("plain", "Batches", "Not tested: another batch breaks the ties of top-k pooling differently.")
    first = own.sample[0]
    alone = own.trace_of(first)
    ran = False
    for second in _partners(run):
        with suppress(ExplorerError):
            together = first.beside(second)
            change = _change(alone, own.trace_of(together), alone.output)
            ran = True
            if change is not None:
                text = (
                    f"The output for {_first_name(run)} changes when {_partner_name(run, second)} is in the same "
                    "batch, so a step works across all rows of the call, as one over dim=0 or without `batch` does."
                )
                return _finding(run, Kind.BATCH_MIXING, "Batch mixing", text, together, change)
    return None if ran else Finding("plain", "Batches", "It takes one graph at a time, so batches were not tested.")


def graph_context(run: Run) -> Finding | None:
    own = run.own
    first = own.sample[0]
    alone = own.trace_of(first)
    for second in _partners(run):
        with suppress(ExplorerError):
            together = first.beside(second)
            change = _change(alone, own.trace_of(together.as_one_graph()), alone.last_node_step)
            if change is not None:
                text = (
                    "A node's state depends on parts of its graph that no path leads to, as with a virtual node, "
                    "a norm over the graph or global attention. Telling nodes apart by their graphs is not beyond 1-WL."
                )
                return _finding(run, Kind.GRAPH_CONTEXT, "Graph context", text, together, change)
    return None
