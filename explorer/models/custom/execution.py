"""The user's module on one input: its output, its trace and its states, each computed when first asked for."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from explorer import progress
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.caller import Caller, NotFiniteError, find_caller
from explorer.models.custom.construction import ModelSource, fresh_copy
from explorer.models.custom.differentiable import DifferentiableCall
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.outputs import Output
from explorer.models.custom.steps import TraceStep
from explorer.models.custom.trace import Trace
from explorer.models.runtime.devices import require_memory
from explorer.models.settings import Settings
from explorer.prose import listed
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch.nn import Module

#: Small graphs go in together up to about this many nodes, which a layer with dense matrices can still take.
_BATCH_NODES = 1000
_SAMPLED_GRAPHS = 8
_MAX_TRIAL_NODES = 2400
#: The states of all layers are kept while they are no more numbers than this.
_NUMBERS_KEPT = 20_000_000
#: The least tolerance in each precision that a module may compute in.
_LEAST_TOLERANCE = {"float64": 1e-12, "float32": 1e-5}


class Execution:
    """The graph must have a node."""

    def __init__(
        self, source: ModelSource, structure: Structure, settings: Settings, caller: Caller | None = None
    ) -> None:
        self.source = source
        self.structure = structure
        self._settings = settings
        graph = structure.graph
        self._sizes = np.bincount(graph.parts, minlength=graph.graph_count)
        self._graphs = np.flatnonzero(self._sizes)
        spaced = np.linspace(0, len(self._graphs) - 1, _SAMPLED_GRAPHS).astype(np.int64)
        #: A few graphs from all over the collection, the largest first, for trials.
        self.sample = sorted(
            (GraphBatch.of(structure, graph_number) for graph_number in self._graphs[np.unique(spaced), None]),
            key=lambda batch: (-len(batch.arcs), -len(batch.nodes)),
        )
        with self._naming_bad_numbers(self.sample[:1]):
            self.caller = caller or find_caller(source, structure, settings, self.sample[0])
            self.caller.draw_lazy_weights(self.sample[0])
        #: Differences below this may be rounding in the module's own computation.
        self.least_tolerance = _LEAST_TOLERANCE[self.caller.dtype]
        self.tolerance = max(settings.tolerance, self.least_tolerance)
        self._rows: dict[int, Array] = {}
        self._reseeded: dict[int, Execution] = {}
        self._measured: Measured | None = None
        self._is_traced = False

    @contextmanager
    def _naming_bad_numbers(self, batches: Sequence[GraphBatch]) -> Iterator[None]:
        try:
            yield
        except NotFiniteError as error:
            from explorer.models.custom.tracing import first_not_finite

            found = (first_not_finite(error.caller, batch) for batch in batches if error.caller is not None)
            step = next(filter(None, found), None)
            if step is None:
                raise
            place = f" ({Path(step.file).name}, line {step.line})" if step.line else ""
            raise ExplorerError(f"{error}, first at {step.name}{place}") from error

    @property
    def level(self) -> str:
        """Whether the output has a row for each "node" or each "graph"."""
        return str(self.caller.level)

    def _run(self, batches: Sequence[GraphBatch]) -> Array:
        from explorer.models.custom.tracing import OutputRows

        rows = OutputRows(self.caller)
        for number, batch in enumerate(batches):
            progress.report(f"Running {self.source.name}", number / len(batches))
            rows.add(batch, self.caller.call(batch, module=self._reusable).rows)
        return rows.rows

    @cached_property
    def _reusable(self) -> Module | None:
        """A copy that can serve every call on a collection, if a trial shows that calls leave nothing behind in it."""
        if len(self._graphs) <= _SAMPLED_GRAPHS:
            return None
        used = fresh_copy(self.caller.module)
        with suppress(ExplorerError):
            self.caller.call(self.sample[0], module=used)
            others = [self.sample[0].thinned(), self.sample[-1]]
            if all(self.caller.call(each, module=used).rows.equal(self.caller.call(each).rows) for each in others):
                return used
        return None

    @cached_property
    def can_batch(self) -> bool:
        """Whether a trial shows that graphs which go in together do not affect each other."""
        together = GraphBatch.of(self.structure, np.concatenate([batch.graphs for batch in self.sample]))
        if len(together.nodes) > _MAX_TRIAL_NODES:
            return False
        with suppress(ExplorerError):
            alone = [self.caller.call(batch, module=self._reusable).rows.cpu().numpy() for batch in self.sample]
            joint = self.caller.call(together).rows.cpu().numpy()
            if all(rows.shape[1] == joint.shape[1] for rows in alone):
                expected = np.vstack(alone).astype(np.float64)
                return bool(np.abs(expected - joint).max() <= self.least_tolerance * np.abs(expected).max())
        return False

    @cached_property
    def batches(self) -> list[GraphBatch]:
        groups = list(self._graphs[:, None])
        if len(self._graphs) > _SAMPLED_GRAPHS and self.can_batch:
            starts = (np.cumsum(self._sizes) - self._sizes)[self._graphs]
            groups = np.split(self._graphs, np.flatnonzero(np.diff(starts // _BATCH_NODES)) + 1)
        # The first call settles what each step reads, and a graph without edges would hide the message passing.
        return sorted((GraphBatch.of(self.structure, graphs) for graphs in groups), key=lambda batch: -len(batch.arcs))

    @cached_property
    def _traced(self) -> tuple[Trace, Array]:
        from explorer.models.custom.tracing import trace_all

        with self._naming_bad_numbers(self.batches):
            traced = trace_all(self.caller, self.batches, self.tolerance, self._reusable)
        self._is_traced = True
        return traced

    @property
    def trace(self) -> Trace:
        return self._traced[0]

    @property
    def output(self) -> Array:
        return self._traced[1]

    @property
    def measured(self) -> Measured:
        """The output, and what renumbering does to it."""

        def renumbered(seed: int) -> Array:
            random = np.random.default_rng(seed)
            return self._run([batch.shuffled(random) for batch in self.batches])

        if self._measured is None:
            noise = self.trace.output.noise
            self._measured = Measured(self.structure.graph, self.output, self.tolerance, renumbered, self.level, noise)
        return self._measured

    def at_a_glance(self) -> Measured:
        """The output of one plain pass. What it merges, `measured` merges too; what it separates may be noise."""
        rows = self.output if self._is_traced else self._run(self.batches)
        return Measured(self.structure.graph, rows, self.tolerance, level=self.level)

    def rows(self, step: TraceStep) -> Array:
        """The step's whole rows. The model runs again for them, as a trace keeps only a few numbers of each."""
        from explorer.models.custom.tracing import rows_of_steps

        trace = self.trace
        if step.sketch is trace.output.sketch:
            return self.output
        if step.index == 0 and (self.caller.feeder.transform is None or self.caller.feeder.style == "heterogeneous"):
            return self.caller.feeder.native.nodes["x"].reshape(len(step.sketch), -1).astype(np.float64)
        if step.index not in self._rows:
            steps = [step, *(layer for layer in trace.layers[1:-1] if layer is not step)]
            if sum(each.width * len(each.sketch) for each in steps) > _NUMBERS_KEPT:
                steps = [step]
            self._rows = {}
            require_memory(12 * step.width * len(step.sketch), "use fewer graphs")
            found = rows_of_steps(self.caller, self.batches, steps)
            self._rows = {each.index: rows for each, rows in zip(steps, found, strict=True)}
        return self._rows[step.index]

    def with_seed(self, seed: int) -> Execution:
        """The same architecture on the same input, with weights drawn from this seed."""
        if seed not in self._reseeded:
            self._reseeded[seed] = Execution(self.source, self.structure, self._settings, self.caller.with_seed(seed))
        return self._reseeded[seed]

    def trace_of(self, batch: GraphBatch, module: Module | None = None, draw: int = 0) -> Trace:
        """The trace of one call, as `Caller.call` makes it."""
        from explorer.models.custom.tracing import trace_one

        return trace_one(self.caller, batch, self.tolerance, module, draw)

    @property
    def message_passing_modules(self) -> list[Module]:
        return [layer for layer in self.caller.module.modules() if hasattr(layer, "propagate")]

    @property
    def divides_by_degree(self) -> bool:
        return self.caller.divides_by_degree

    @cached_property
    def _trial_output(self) -> Output:
        return self.caller.call(self.sample[0])

    @cached_property
    def covered_nodes(self) -> Array:
        """A mask of the nodes that the output has rows for: all, but under some heterogeneous models."""
        types = self.caller.feeder.native.node_types
        missing = self._trial_output.missing_types
        return ~np.isin(types.values, [number for number, name in enumerate(types.levels or ()) if name in missing])

    @property
    def notes(self) -> list[str]:
        """What was assumed in running it."""
        name = self.source.name
        output = self._trial_output
        notes = self.source.notes(self.caller.feeder.native.width)
        if self._measured is not None and self._measured.seen_to_vary:
            notes.append("Renumbering changes its output. Graphs that differ by no more than that count as equal.")
        if output.place:
            notes.append(f"{name} returns several things; {output.place} is taken as its output.")
        if output.missing_types:
            notes.append(f"{name} gives no rows for nodes of type {listed(output.missing_types)}; zeros stand there.")
        if self._is_traced and self.trace.coarsens:
            last = len(self.trace.message_passing_layers)
            notes.append(f"{name} drops or merges nodes after layer {last}, so any later layer stands for its output.")
        elif self.level == "graph":
            notes.append(f"{name} gives a row for each graph. Nodes are compared just before it pools them.")
        if self.caller.feeder.style in ("dense", "sparse", "padded") and self.caller.feeder.transform is None:
            notes.append(
                "Its adjacency matrix has no added loops and is not normalised. If your own code does that first, "
                "add --transform torch_geometric.transforms:GCNNorm, or a transform of yours."
            )
        return notes

    def differentiable(self, graphs: Sequence[int] | None = None, dtype: str = "float64") -> DifferentiableCall:
        """A copy of the module, to differentiate or train on these graphs; by default, on all."""
        caller = self.caller.in_precision(dtype)
        batch = GraphBatch.of(self.structure, self._graphs if graphs is None else np.asarray(graphs))
        module = copy.deepcopy(caller.module)
        return DifferentiableCall(caller, module, batch)
