"""How the output of the user's model classes nodes and graphs, beside 1-WL."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from explorer.analysis.custom.baseline import baseline
from explorer.analysis.custom.collapse import item_classes, likely_reason, merging_step, pools
from explorer.analysis.custom.finding import (
    ALL_WEIGHTS,
    OTHER_SEEDS,
    THESE_WEIGHTS,
    Finding,
    Kind,
    named_items,
    other_seeds,
)
from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.models.custom.caller import NotFiniteError
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.execution import Execution
from explorer.models.custom.model import OwnModel
from explorer.models.custom.steps import TraceStep
from explorer.prose import counted
from explorer.refinement.readouts import pooled_classes

#: This many merged pairs are followed through the trace.
_PAIRS_TRACED = 50


def split_pairs(coarse: Array, fine: Array) -> Array:
    """A row for each class of `coarse` that `fine` splits: two of its items that `fine` separates."""
    leaders = first_members(coarse)[coarse]
    strays = np.flatnonzero(fine != fine[leaders])
    strays = np.sort(strays[np.unique(coarse[strays], return_index=True)[1]])
    return np.column_stack([leaders[strays], strays])


@dataclass(frozen=True)
class Gap:
    """The classes of one partition that another splits."""

    classes: int
    #: Two items that show it, if there are any.
    witness: tuple[int, int] | None

    @classmethod
    def between(cls, coarse: Array, fine: Array) -> Gap:
        pairs = split_pairs(number_rows(coarse), fine).tolist()
        return cls(len(pairs), (pairs[0][0], pairs[0][1]) if pairs else None)


@dataclass(frozen=True)
class WLComparison:
    """How the output classes the nodes, or the graphs of a collection, beside 1-WL."""

    level: str
    items: int
    classes: int
    wl_classes: int
    #: What the output merges and 1-WL separates in as many rounds.
    short: Gap
    #: What the output separates and 1-WL never does.
    beyond: Gap


def measured_output(run: Run) -> Measured:
    if not isinstance(run.model, OwnModel):
        raise ExplorerError(f"a check-up is for your own model, FILE.py:NAME or a table of embeddings, not {run.label}")
    return run.model.measured(run.prepared, run.settings)


def _last_step(own: Execution, level: str) -> TraceStep:
    return own.trace.last_node_step if level == "node" else own.trace.output


def _traced_classes(run: Run, own: Execution, level: str, tolerance: float | None = None) -> Array:
    return item_classes(run.graph, own.trace, _last_step(own, level), level, tolerance)


def _pair_plainly_collides(run: Run) -> bool:
    """As most hard pairs do, which then need neither a trace nor shuffled copies."""
    with suppress(NotFiniteError):  # the trace will name the step
        output = run.own.at_a_glance()
        if output.level == "graph":
            first, second = output.graph_classes(run.settings.readout)
        else:
            first, second = pooled_classes(run.graph, output.node_classes, "sum")
        return bool(first == second)
    return False


def certain_classes(run: Run, level: str) -> Array:
    """Items of different classes differ by more than rounding or renumbering can do.

    Graphs are compared by their multisets of rows where the model does not pool: a readout of ours could cancel.
    """
    is_pair = level == "graph" and run.graph.graph_count == 2 and run.graph.node_count > 0
    if is_pair and run.runs_user_code and _pair_plainly_collides(run):
        return np.zeros(2, dtype=np.int64)
    measured = measured_output(run)
    if level == "node" and measured.level == "graph":
        is_noisy = measured.numbering_matters
        return np.zeros(run.graph.node_count, dtype=np.int64) if is_noisy else _traced_classes(run, run.own, level)
    if level == "node":
        return measured.node_classes
    if measured.level == "graph" or measured.numbering_matters:
        return measured.graph_classes(run.settings.readout)
    return pooled_classes(run.graph, measured.node_classes, "sum")


def _finest_classes(run: Run, own: Execution, level: str) -> Array:
    """Items of one class are equal as far as the module's own precision can tell."""
    classes = _traced_classes(run, own, level, own.least_tolerance)
    if level == "node":  # a node that has no row is merged with nothing
        classes = np.where(own.covered_nodes, classes, -1 - np.arange(len(classes)))
    return number_rows(classes)


def _wl_classes(run: Run, level: str, rounds: int) -> Array:
    wl = baseline(run)
    return wl.ideal(rounds) if level == "node" else wl.graph_classes(rounds)


def compare_with_wl(run: Run, level: str, rounds: int, *, has_graph_context: bool = False) -> WLComparison:
    """With `has_graph_context`, 1-WL may tell nodes apart by their graphs too."""
    if level == "node" and run.runs_user_code and run.own.trace.coarsens:
        raise ExplorerError("it drops or merges nodes on the way, so only its graphs are held against 1-WL.")
    limit = baseline(run).wl_limit
    stable = limit.graph_classes(limit.depth)
    if level == "node":
        graph_of_node = stable[run.graph.parts]
        stable = limit.refinement.stable()
        if has_graph_context:
            stable = number_rows(stable, graph_of_node)
    certain = certain_classes(run, level)
    seen = finest = certain
    if run.runs_user_code:
        seen = _traced_classes(run, run.own, level)
        finest = _finest_classes(run, run.own, level)
    wl = number_rows(_wl_classes(run, level, rounds))
    counted_items = np.ones(len(seen), dtype=bool)
    if level == "node" and run.runs_user_code:
        counted_items = run.own.covered_nodes
    return WLComparison(
        level,
        items=int(counted_items.sum()),
        classes=len(np.unique(seen[counted_items])),
        wl_classes=len(np.unique(wl[counted_items])),
        short=Gap.between(finest, wl),
        beyond=Gap.between(stable, certain),
    )


def _witnessed(
    run: Run, level: str, pair: tuple[int, int], kind: Kind, text: str, step: TraceStep | None, scope: str
) -> Finding:
    topics = {Kind.COLLAPSE: "Collapse", Kind.SHORT_OF_WL: "Short of 1-WL", Kind.BEYOND_WL: "Beyond 1-WL"}
    graphs = pair if level == "graph" else tuple(dict.fromkeys(run.graph.parts[list(pair)].tolist()))
    return Finding(
        tone="good" if kind == Kind.BEYOND_WL else "bad",
        topic=topics[kind],
        text=text,
        nodes=pair if level == "node" else (),
        kind=kind.value,
        where=None if step is None else step.where,
        graphs=graphs,
        step=None if step is None else step.index,
        scope=scope,
    )


def beyond_wl(run: Run, comparison: WLComparison) -> Iterator[Finding]:
    if (pair := comparison.beyond.witness) is not None:
        level = comparison.level
        classes = counted(comparison.beyond.classes, "class", "classes")
        text = f"It splits {classes} of {level}s that 1-WL never does, such as {named_items(run, level, pair)}."
        yield _witnessed(run, level, pair, Kind.BEYOND_WL, text, None, THESE_WEIGHTS)


def _merged_whatever_the_seed(run: Run, level: str, wl: Array) -> Array:
    classes = _finest_classes(run, run.own, level)
    for seed in other_seeds(run):
        classes = number_rows(classes, _finest_classes(run, run.own.with_seed(seed), level))
        if not len(split_pairs(classes, wl)):
            break
    return split_pairs(classes, wl)


def _merging_steps(run: Run, level: str, pairs: Array) -> list[TraceStep | None]:
    own = run.own

    @cache
    def classes_at(step: TraceStep) -> Array:
        return item_classes(run.graph, own.trace, step, level, own.least_tolerance)[pairs]

    def merging(number: int) -> TraceStep | None:
        return merging_step(own.trace, _last_step(own, level), lambda step: len(set(classes_at(step)[number])) > 1)

    return [merging(number) for number in range(len(pairs))]


def short_of_wl(run: Run, comparison: WLComparison, rounds: int) -> Iterator[Finding]:
    """What it merges and 1-WL does not: a collapse where a step other than a pooling does it."""
    level = comparison.level
    if comparison.short.witness is None:
        return

    def left_together(count: int, pair: tuple[int, int]) -> str:
        text = f"It merges {named_items(run, level, pair)}, which 1-WL separates within {counted(rounds, 'round')}"
        return f"{text}; in all, {count:,} of its classes hold such {level}s." if count > 1 else f"{text}."

    summary = left_together(comparison.short.classes, comparison.short.witness)
    if not run.runs_user_code:
        yield _witnessed(run, level, comparison.short.witness, Kind.SHORT_OF_WL, summary, None, THESE_WEIGHTS)
        return
    wl = _wl_classes(run, level, rounds)
    pairs = _merged_whatever_the_seed(run, level, wl)
    scope = ALL_WEIGHTS
    scope_text = f"{OTHER_SEEDS} other sets of weights merge them too."
    if not len(pairs):
        if not run.own.source.has_own_weights:
            yield Finding("plain", "This seed", f"{summary} Other seeds separate them, so the architecture can.")
            return
        pairs = split_pairs(_finest_classes(run, run.own, level), wl)
        scope = THESE_WEIGHTS
        scope_text = "This is about these weights: ones drawn afresh separate them."

    trace = run.own.trace
    steps = _merging_steps(run, level, pairs[:_PAIRS_TRACED])
    collapses = Counter(step for step in steps if step is not None and not pools(trace, step))
    step = collapses.most_common(1)[0][0] if collapses else steps[0]
    first, second = pairs[steps.index(step)].tolist()
    how = "They differ at no step."
    if step is not None:
        how = f"They differ until {step.described}. {likely_reason(trace, step)}"
    text = f"{left_together(len(pairs), (first, second))} {how} {scope_text}"
    yield _witnessed(run, level, (first, second), Kind.COLLAPSE if collapses else Kind.SHORT_OF_WL, text, step, scope)
