"""Runs the user's model under the recorder, and keeps a few numbers of each row. Importing this loads torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from explorer import progress
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.caller import Caller
from explorer.models.custom.outputs import Output
from explorer.models.custom.recorder import Recorder, origin_of
from explorer.models.custom.steps import SKETCH_WIDTH, Operation, StepKey, TraceStep, sketch_directions
from explorer.models.custom.trace import Trace
from explorer.refinement.arcs import Arcs

#: A generous bound on the rounding of one step, as a share of the largest row that it reads in that graph.
ROUNDING = {"float64": 1e-13, "float32": 5e-7}
_MAX_NOISE_GAIN = 4
#: These lose no digits, however small their result.
_EXACT_SCALINGS = ("mul", "rmul", "imul", "div", "truediv", "idiv", "itruediv", "exp", "pow")
_OUTPUT: StepKey = ("output", 0, 0)
_INPUT: StepKey = ("x", 0, 1)


@dataclass
class _Summary:
    """What has been gathered of one step over the batches so far."""

    seen: Operation
    width: int
    #: A mask of the columns that have been zero in every row.
    dead_columns: Array
    batches: int = 0
    sketches: list[Array] = field(default_factory=list)
    sizes: list[Array] = field(default_factory=list)
    #: ‖H‖², and the part of it that lies in the mean rows, under each of the two scalings of the rows.
    energy: Array = field(default_factory=lambda: np.zeros(2))
    mean_energy: Array = field(default_factory=lambda: np.zeros(2))


class _Components:
    """The connected components of one batch, for the spread of its rows."""

    def __init__(self, batch: GraphBatch, by_degree: bool) -> None:
        arcs = Arcs(len(batch.nodes), batch.edge_index[0], batch.edge_index[1])
        components = arcs.components()
        scalings = [np.ones(len(components)), 1 / np.sqrt(arcs.degrees + 1)]
        self._scalings = np.array(scalings[::-1] if by_degree else scalings)
        sizes = np.bincount(components)
        factors = self._scalings / np.sqrt(sizes)[components]
        places = np.concatenate([components, components + len(sizes)]), np.tile(np.arange(len(components)), 2)
        self._pooling = csr_array((factors.ravel(), places))

    def energies(self, rows: Array, norms: Array) -> tuple[Array, Array]:
        """‖H‖² and ‖mean rows‖² under each scaling."""
        mean_rows = (self._pooling @ rows).reshape(2, -1)
        return np.square(self._scalings * norms).sum(axis=1), np.einsum("ij,ij->i", mean_rows, mean_rows)


class _Tracer:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._by_degree = caller.divides_by_degree
        self.summaries: dict[StepKey, _Summary] = {}
        self.read: dict[str, set[int] | None] = {}

    def run(self, batch: GraphBatch, module: torch.nn.Module | None, draw: int) -> Output:
        self._components = _Components(batch, self._by_degree)
        self._seen_in_call: list[StepKey] = []
        recorder = Recorder(self._summarise, len(batch.graphs))
        output = self._caller.call(batch, recorder.watching, module, draw)
        origin = origin_of(output.source)
        if origin.of_edges and output.level == "graph" and output.source.shape[:1] == (len(batch.arcs),):
            name = self._caller.source.name
            raise ExplorerError(f"{name}: its forward scores edges; name the encoder, which gives a row for each node")
        if _INPUT not in self._seen_in_call:
            x = torch.from_numpy(self._caller.feeder.native.nodes["x"][batch.nodes])
            self._summarise(Operation(_INPUT, "x", "input"), x.reshape(len(x), -1))
        # Where the output has lost its origin, as on a way through numpy, it follows the last step.
        last = self.summaries[self._seen_in_call[-1]].seen
        if not origin.parents and not origin.layer:
            origin = origin._replace(parents=frozenset([last.key]), layer=last.layer, hops=last.hops)
        seen = Operation(_OUTPUT, "output", "output", level=output.level, is_module=True, entry_layer=origin.layer)
        if origin.step in self.summaries and self.summaries[origin.step].seen.level == output.level:
            seen = seen._replace(same_as=origin.step if isinstance(output.source, Tensor) else None)
        self._summarise(seen._replace(parents=origin.parents, layer=origin.layer, hops=origin.hops), output.rows)
        for name, columns in recorder.read.items():
            known = self.read.get(name, set())
            self.read[name] = None if columns is None or known is None else known | columns
        return output

    def _summarise(self, seen: Operation, rows: Tensor) -> None:
        self._seen_in_call.append(seen.key)
        if seen.key not in self.summaries:
            self.summaries[seen.key] = _Summary(seen, rows.shape[1], np.ones(rows.shape[1], dtype=bool))
        summary = self.summaries[seen.key]
        if (summary.width, summary.seen.level, summary.seen.same_as) != (rows.shape[1], seen.level, seen.same_as):
            return
        summary.batches += 1
        if summary.seen.same_as is not None:
            return
        rows = rows.detach().to("cpu", torch.float64)
        norms = torch.linalg.vector_norm(rows, dim=1).numpy()
        if not np.isfinite(norms).all():  # a mask may hold infinities on purpose
            rows = rows.nan_to_num(0, 0, 0).clamp(-1e150, 1e150)
            norms = torch.linalg.vector_norm(rows, dim=1).numpy()
        # Unlike .numpy(), this leaves a reversible layer free to release the tensor's memory.
        values = np.from_dlpack(rows)
        summary.sketches.append((rows @ torch.from_numpy(sketch_directions(summary.width))).numpy())
        is_narrow = summary.width <= SKETCH_WIDTH
        summary.sizes.append(np.abs(values).max(axis=1) if is_narrow else norms / summary.width**0.5)
        if summary.dead_columns.any():
            summary.dead_columns &= (values == 0).all(axis=0)
        if seen.level == "node":
            energy, mean_energy = self._components.energies(values, norms)
            summary.energy += energy
            summary.mean_energy += mean_energy


class _Assembler:
    """Makes the steps from the summaries. Rows come batch after batch, and go to the places given."""

    def __init__(self, places: dict[str, Array], graph_of_node: Array, graph_count: int, rounding: float) -> None:
        self._places = places
        self._graph_of = {"node": graph_of_node, "graph": np.arange(graph_count)}
        self._rounding = rounding
        self.steps: list[TraceStep] = []
        #: For each step and graph, the size of the largest row and its rounding error.
        self._peaks: list[Array] = []
        self._noise: list[Array] = []

    def _in_order(self, blocks: list[Array], level: str) -> Array:
        ordered = np.zeros((len(self._graph_of[level]), *blocks[0].shape[1:]))
        ordered[self._places[level]] = np.concatenate(blocks)
        blocks.clear()
        return ordered

    def _rounding_error(self, seen: Operation, parents: tuple[int, ...], peaks: Array) -> Array:
        """A sum that cancels is no more exact than its terms, and what follows it inherits that error."""
        noise = np.zeros_like(peaks)
        for parent in parents:
            before = self._peaks[parent]
            gain = np.minimum(peaks / np.where(before > 0, before, np.inf), _MAX_NOISE_GAIN)
            noise = np.maximum(noise, self._noise[parent] * gain)
            if seen.operation not in _EXACT_SCALINGS:
                noise = np.maximum(noise, self._rounding * before)
        return noise

    def add(self, summary: _Summary, parents: tuple[int, ...]) -> None:
        seen = summary.seen
        if summary.seen.same_as is not None:
            self.steps.append(replace(self.steps[parents[0]], index=len(self.steps), seen=seen, parents=parents))
            self._peaks.append(self._peaks[parents[0]])
            self._noise.append(self._noise[parents[0]])
            return
        graph_of = self._graph_of[seen.level]
        sizes = self._in_order(summary.sizes, seen.level)
        peaks = np.zeros(len(self._graph_of["graph"]))
        np.maximum.at(peaks, graph_of, sizes)
        self._noise.append(self._rounding_error(seen, parents, peaks))
        self._peaks.append(peaks)
        off_the_mean = np.maximum(summary.energy - summary.mean_energy, 0)
        first, second = np.sqrt(off_the_mean / np.where(summary.energy > 0, summary.energy, 1)).tolist()
        dead_share = float(summary.dead_columns.mean())
        sketch = self._in_order(summary.sketches, seen.level)
        noise = self._noise[-1][graph_of]
        self.steps.append(
            TraceStep(len(self.steps), seen, parents, summary.width, (first, second), dead_share, sketch, sizes, noise)
        )


def _assembled(tracer: _Tracer, assembler: _Assembler, batch_count: int, tolerance: float) -> Trace:
    """A step that some batch lacks is left out, and its parents stand in for it."""
    stands_for: dict[StepKey, tuple[int, ...]] = {}
    kept: set[StepKey] = set()
    keys = [_INPUT, *(key for key in tracer.summaries if key not in (_INPUT, _OUTPUT)), _OUTPUT]
    for key in keys:
        summary = tracer.summaries[key]
        parents = tuple(sorted({index for parent in summary.seen.parents for index in stands_for.get(parent, ())}))
        is_unread = summary.seen.operation == "input" and key != _INPUT and summary.seen.name not in tracer.read
        is_whole = summary.batches == batch_count and (summary.seen.same_as is None or summary.seen.same_as in kept)
        stands_for[key] = parents
        if key == _OUTPUT and summary.seen.same_as is not None and is_whole:
            break
        if is_whole and not is_unread:
            kept.add(key)
            stands_for[key] = (len(assembler.steps),)
            assembler.add(summary, parents)
    output = stands_for[_OUTPUT]
    return Trace(assembler.steps, assembler.steps[output[-1] if output else 0], tolerance, tracer.read)


def trace_all(
    caller: Caller, batches: Sequence[GraphBatch], tolerance: float, module: torch.nn.Module | None
) -> tuple[Trace, Array]:
    """The trace and the output, with the rows in the order of the graph's nodes, or of its graphs.

    `module` serves all calls; without one, each has a fresh copy.
    """
    graph = caller.feeder.native.structure.graph
    tracer = _Tracer(caller)
    rows = OutputRows(caller)
    for number, batch in enumerate(batches):
        progress.report(f"Tracing {caller.source.name}", number / len(batches))
        rows.add(batch, tracer.run(batch, module, 0).rows)
    places = {
        "node": np.concatenate([batch.nodes for batch in batches]),
        "graph": np.concatenate([batch.graphs for batch in batches]),
    }
    assembler = _Assembler(places, graph.parts, graph.graph_count, ROUNDING[caller.dtype])
    return _assembled(tracer, assembler, len(batches), tolerance), rows.rows


def trace_one(
    caller: Caller, batch: GraphBatch, tolerance: float, module: torch.nn.Module | None = None, draw: int = 0
) -> Trace:
    """The trace of one call, with the rows in the order of the batch."""
    tracer = _Tracer(caller)
    tracer.run(batch, module, draw)
    places = {"node": np.arange(len(batch.nodes)), "graph": np.arange(len(batch.graphs))}
    return _assembled(tracer, _Assembler(places, batch.batch, len(batch.graphs), ROUNDING[caller.dtype]), 1, tolerance)


class OutputRows:
    """Gathers the rows of one step, batch by batch, in the order of the graph's nodes or graphs."""

    def __init__(self, caller: Caller, level: str | None = None) -> None:
        graph = caller.feeder.native.structure.graph
        self._name = caller.source.name
        self._of_nodes = (level or caller.level) == "node"
        self.rows = np.zeros((graph.node_count if self._of_nodes else graph.graph_count, 0))

    def add(self, batch: GraphBatch, rows: Tensor) -> None:
        if not self.rows.shape[1]:
            self.rows = np.zeros((len(self.rows), rows.shape[1]))
        if rows.shape[1] != self.rows.shape[1]:
            raise ExplorerError(f"{self._name}: the width of its output changes from graph to graph")
        self.rows[batch.nodes if self._of_nodes else batch.graphs] = rows.detach().cpu().double().numpy()


def rows_of_steps(caller: Caller, batches: Sequence[GraphBatch], steps: Sequence[TraceStep]) -> list[Array]:
    """Runs the model again, and keeps the whole rows of just these steps."""
    wanted = {step.seen.key: OutputRows(caller, step.level) for step in steps}
    for number, batch in enumerate(batches):
        progress.report(f"Running {caller.source.name}", number / len(batches))

        def keep(seen: Operation, rows: Tensor, batch: GraphBatch = batch) -> None:
            if seen.key in wanted:
                wanted[seen.key].add(batch, rows)

        caller.call(batch, Recorder(keep, len(batch.graphs)).watching)
    return [wanted[step.seen.key].rows for step in steps]


def first_not_finite(caller: Caller, batch: GraphBatch) -> Operation | None:
    """The first step with a NaN or an infinite number."""
    found: list[Operation] = []

    def look(seen: Operation, rows: Tensor) -> None:
        if not rows.isfinite().all():
            found.append(seen)

    try:
        caller.call(batch, Recorder(look, len(batch.graphs)).watching)
    except ExplorerError:
        return found[0] if found else None
    return None
