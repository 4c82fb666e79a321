"""How the rows of a model change along its steps: how many are distinct, how far they spread, and what is dead.

Over-smoothing is the steady fall of the spread towards 0 (Li, Han and Wu, 2018; Oono and Suzuki, 2020).
"""

import linecache
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.custom.baseline import wl_bound
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models.custom.steps import TraceStep
from explorer.models.custom.trace import Trace
from explorer.models.roles import MessagePassing
from explorer.refinement.history import carry_numbers


@dataclass(frozen=True)
class StepProfile:
    """One step that has a row for each node. The steps of a built-in model are its layers."""

    #: The layer's number or, in the user's own model, the step's place in its trace.
    index: int
    name: str
    #: The place on the timeline that it belongs to.
    layer: int
    width: int
    distinct: int
    #: The classes of 1-WL after as many rounds.
    wl_classes: int
    spread: float
    dead_share: float
    #: Whether it is the state that the timeline shows for its layer.
    ends_layer: bool = True
    #: False on a side branch, which feeds the states without being one, as degrees and gates do.
    on_main_line: bool = True
    #: Where the user's code takes this step, as "models.py, line 12", and the text of that line.
    source: str = ""
    code: str = ""


def spread(rows: Array) -> float:
    """‖H − mean row‖ / ‖H‖: 0 when all rows are equal, and 1 when they average to nothing.

    >>> spread(np.array([[1.0], [1.0]])), spread(np.array([[1.0], [-1.0]]))
    (0.0, 1.0)
    """
    largest = float(np.abs(rows).max(initial=0))
    if not largest:
        return 0.0
    scaled = rows.astype(np.float64) / largest  # or the squares of a deep sum would overflow
    return float(np.linalg.norm(scaled - scaled.mean(axis=0)) / np.linalg.norm(scaled))


def dead_share(rows: Array) -> float:
    """The share of the units, which are the columns, that are 0 for every node."""
    return float((~rows.any(axis=0)).mean())


def divides_by_degree(run: Run) -> bool:
    """Whether smoothing draws each row towards a multiple of √degree, as in GCN, and not towards one common row."""
    return isinstance(run.model, MessagePassing) and run.model.pooling(run.settings) == "normalised"


def layer_spread(run: Run, layer: int) -> float:
    rows = run.embedding(layer)
    if divides_by_degree(run):
        arcs = run.prepared
        rows = rows / np.sqrt(np.bincount(arcs.receivers, arcs.weights, arcs.node_count))[:, None]
    return spread(rows)


def _layer_profile(run: Run, layer: int) -> StepProfile:
    progress.report("Measuring the layers", layer / max(run.depth, 1))
    rows = run.embeddings(layer).rows
    return StepProfile(
        index=layer,
        name=f"layer {layer}" if layer else "the input",
        layer=layer,
        width=rows.shape[1],
        distinct=run.actual_count(layer),
        wl_classes=run.wl_limit.refinement.count(layer),
        spread=layer_spread(run, layer),
        dead_share=dead_share(rows),
    )


def _main_line(trace: Trace) -> set[int]:
    """The indices along one path from the input to the last states. At a fork it takes the deepest, widest parent."""
    step = trace.last_node_step
    indices = {0, step.index}
    while parents := [trace.steps[index] for index in step.parents if trace.steps[index].level == "node"]:
        step = max(parents, key=lambda parent: (parent.layer, parent.width, parent.index))
        indices.add(step.index)
    return indices


def _traced_profile(run: Run) -> list[StepProfile]:
    trace = run.own.trace
    main_line = _main_line(trace)
    layer_ends = {trace.node_step_at(layer).index: layer for layer in range(run.depth + 1)}

    def profile_of(step: TraceStep) -> StepProfile:
        progress.report("Measuring the steps", step.index / len(trace.steps))
        return StepProfile(
            index=step.index,
            name=step.name,
            layer=layer_ends.get(step.index, trace.position(step)),
            width=step.width,
            distinct=trace.distinct(step),
            wl_classes=wl_bound(run, step),
            spread=step.spread,
            dead_share=step.dead_share,
            ends_layer=step.index in layer_ends,
            on_main_line=step.index in main_line,
            source=step.place,
            code=linecache.getline(step.file, step.line).strip(),
        )

    for file in {step.file for step in trace.steps}:
        linecache.checkcache(file)
    return [profile_of(step) for step in trace.node_steps]


def step_classes(run: Run, step: StepProfile) -> Array:
    """Classes of the nodes whose rows coincide after that step."""
    if run.runs_user_code and not step.ends_layer:
        trace = run.own.trace
        return carry_numbers(run.ideal(step.layer), trace.classes(trace.steps[step.index]))  # as `actual` numbers them
    return run.actual(step.layer)


def profile(run: Run) -> list[StepProfile]:
    """Every step of the run's model, in order."""
    if run.runs_user_code:
        return run.remembered("profile", lambda: _traced_profile(run))
    return run.remembered("profile", lambda: [_layer_profile(run, layer) for layer in range(run.depth + 1)])
