"""What the user's model is held against: 1-WL on just the inputs that it reads, for as many rounds as it has hops."""

from dataclasses import replace

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, number_rows
from explorer.graph import Column
from explorer.models.custom.steps import TraceStep
from explorer.refinement.features import Feature
from explorer.refinement.structure import Structure


def _classes_of_what_is_read(arrays: dict[str, Array], read: dict[str, set[int] | None]) -> list[Array]:
    found = []
    for name, values in arrays.items():
        if name in read and len(values):
            rows = values.reshape(len(values), -1)
            columns = sorted(column for column in read[name] or () if column < rows.shape[1])
            found.append(Column.of_numbers(rows[:, columns] if columns else rows).categories())
    return found


def _structure_that_is_read(run: Run) -> Structure:
    read = run.own.trace.read
    native = run.own.caller.feeder.native
    if not read:  # nothing could be seen of the call, as in a heterogeneous model
        return run.structure
    node_classes = _classes_of_what_is_read(native.nodes, read)
    features = (Feature("input", number_rows(*node_classes)),) if node_classes else ()
    arc_classes = _classes_of_what_is_read({k: v for k, v in native.arcs.items() if k != "edge_weight"}, read)
    kinds = number_rows(*arc_classes) if arc_classes else None
    kind_names = () if kinds is None else tuple(map(str, range(int(kinds.max()) + 1)))
    weights = native.arcs.get("edge_weight") if read.keys() & {"edge_weight", "adj"} else None
    if weights is not None:
        weights = weights.reshape(len(weights), -1)[:, 0].astype(np.float64) if len(weights) else None
    return replace(run.structure, features=features, kinds=kinds, kind_names=kind_names, weights=weights)


def baseline(run: Run) -> Run:
    """The 1-WL test, with a sum readout. A table of embeddings is taken to have read all of the run's input."""

    def build() -> Run:
        structure = _structure_that_is_read(run) if run.runs_user_code else run.structure
        return Run(run.graph, run.wl.settings.changed(readout="sum"), structure)

    return run.remembered("baseline", build)


def rounds_of(run: Run, step: TraceStep | None = None) -> int:
    """The hops behind a step, or the output. If a model reads the edges and no hop was seen, the settings decide."""
    if not run.runs_user_code:
        return run.rounds
    trace = run.own.trace
    step = step or trace.output
    ignores_edges = bool(trace.read) and not trace.read.keys() & {"edge_index", "adj"}
    if step is trace.output and not step.hops and not ignores_edges:
        return run.rounds
    return step.hops


def wl_bound(run: Run, step: TraceStep) -> int:
    """How many classes 1-WL has after as many rounds. A model that also uses degrees, as GCN does, may have more."""
    limit = baseline(run).wl_limit
    rounds = rounds_of(run, step)
    if step.level == "graph":
        return int(limit.graph_classes(rounds).max()) + 1
    return limit.refinement.count(rounds)
