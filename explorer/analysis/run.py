"""One model on one graph: its ideal and actual partitions and its embeddings, each computed when first asked for."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from explorer import progress
from explorer.analysis.coincidence import coinciding
from explorer.arrays import Array, class_count
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.graph.parts import subgraph
from explorer.models import (
    ExactRefinement,
    LayerTrace,
    Reference,
    Settings,
    TorchNetwork,
    find_model,
    reference_model,
)
from explorer.models.custom.execution import Execution
from explorer.models.custom.model import CodeModel
from explorer.models.declarations import Verdict
from explorer.models.roles import ExactNetwork, MessagePassingNetwork
from explorer.models.runtime.devices import choose_device, reporting_memory, require_memory
from explorer.models.runtime.network import Network, check_depth, layer_width, to_numpy, weight_count
from explorer.models.settings import STABLE
from explorer.prose import listed
from explorer.refinement.history import Refinement, carry_numbers
from explorer.refinement.structure import DIRECTIONS, Structure
from explorer.refinement.symmetry import Coloured, Orbits
from explorer.refinement.wl import WLRefinement

if TYPE_CHECKING:
    import torch

#: As many as finding one cause can ask for, or a list of collisions would compute them again for each group.
_VARIANTS_KEPT = 18
_RESULTS_KEPT = 8
_MANY_NODES = 10_000
Result = TypeVar("Result")
MAX_READOUT = "max readout keeps only the extremes, and loses the embeddings that lie between them"


class Embeddings(NamedTuple):
    """Node v has row `row_of[v]`."""

    rows: Array
    row_of: Array


class Refined(NamedTuple):
    """What runs can share when they differ only in their weights, precision or readout."""

    prepared: Structure
    refinement: Refinement


class Run:
    """`structure` takes the place of what the settings would choose from the graph, and `refined` of what follows."""

    def __init__(
        self, graph: Graph, settings: Settings, structure: Structure | None = None, refined: Refined | None = None
    ) -> None:
        self.graph = graph
        self.settings = settings
        self._given = structure
        self._refined = refined
        #: None while torch has not run.
        self.device_used: torch.device | None = None
        self.model = find_model(settings.model)
        self.model.check(settings)
        self._actual: dict[int, Array] = {}
        self._variants: list[Run] = []
        self._results: dict[Hashable, Any] = {}

    def varied(self, **changes: Any) -> Run:
        """The run with other settings. Recent ones are remembered, as every explanation asks for the same few."""
        settings = self.settings.changed(**changes)
        for run in (self, *self._variants):
            if run.settings == settings:
                return run
        same_input = settings.learned_inputs is self.settings.learned_inputs
        same_input &= settings.vocabulary == self.settings.vocabulary
        if same_input and set(changes) <= {"width", "activation", "dtype", "device", "readout", "trained"}:
            run = Run(self.graph, settings, self.structure, Refined(self.prepared, self.refinement))
        else:
            run = Run(self.graph, settings)
        self._variants = [*self._variants[-_VARIANTS_KEPT:], run]
        return run

    def of_graphs(self, first: int, count: int) -> Run:
        """The run on some consecutive graphs of a collection, with the input encoded as it is for all."""
        if count == self.graph.graph_count:
            return self
        starts = np.searchsorted(self.graph.parts, np.arange(first, first + count + 1))
        nodes = np.arange(starts[0], starts[-1])
        whole = self.structure
        run = Run(replace(subgraph(self.graph, nodes), part_starts=starts - starts[0]), self.settings)
        features = tuple(
            replace(f, classes=f.classes[nodes], numbers=None if f.numbers is None else f.numbers[nodes])
            for f in whole.features
        )
        return Run(run.graph, self.settings, replace(run.structure, features=features))

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """A costly result that belongs to this run. The last few are kept."""
        if key not in self._results:
            recent = list(self._results.items())[-_RESULTS_KEPT:]
            self._results = dict([*recent, (key, compute())])
        return self._results[key]

    @property
    def exact_model(self) -> ExactRefinement:
        """The model, where it must have an ideal partition."""
        if not isinstance(self.model, ExactRefinement):
            raise ExplorerError(f"{self.label} has no ideal partition")
        return self.model

    @property
    def torch_model(self) -> TorchNetwork:
        """The model, where it must be a network whose weights can be drawn and trained."""
        if not isinstance(self.model, TorchNetwork):
            raise ExplorerError(f"{self.label} has no weights to draw or train")
        return self.model

    @property
    def runs_user_code(self) -> bool:
        """Whether the model is the user's own torch module, and there is a node to run it on. Asking runs nothing."""
        return isinstance(self.model, CodeModel) and self.graph.node_count > 0

    @property
    def own(self) -> Execution:
        """The user's own module on this input, with its trace."""
        if not (isinstance(self.model, CodeModel) and self.runs_user_code):
            raise ExplorerError(f"{self.label} is not a torch module of your own, or has no node to run on")
        return self.model.execution(self.prepared, self.settings)

    @cached_property
    def verdict(self) -> Verdict:
        """What kind of verdicts the model gives on any input. `verdict_on` adds what this input changes."""
        return self.model.verdict_for(self.settings)

    def why_only_bound(self, level: str) -> str | None:
        """A clause on why nodes, links or graphs in different ideal classes may still collide for all weights."""
        if self.verdict != "exact" or not isinstance(self.model, ExactNetwork):
            return None
        reason = self.model.why_only_bound(self.structure, self.settings)
        if reason is None and level == "graph" and self.settings.readout == "max":
            return MAX_READOUT
        return reason

    def verdict_on(self, level: str) -> Verdict:
        return "bound" if self.why_only_bound(level) else self.verdict

    @cached_property
    def label(self) -> str:
        return self.model.label(self.settings)

    @cached_property
    def structure(self) -> Structure:
        """What the model is given."""
        return self.model.structure(self.graph, self.settings) if self._given is None else self._given

    @cached_property
    def prepared(self) -> Structure:
        """The same with what the model adds to it."""
        if self._refined is not None:
            return self._refined.prepared
        return self.model.prepare(self.structure, self.settings)

    @cached_property
    def refinement(self) -> Refinement:
        """The ideal partition at every layer. A model that has none is held against that of 1-WL."""
        if self._refined is not None:
            return self._refined.refinement
        if isinstance(self.model, ExactRefinement):
            return self.model.refine(self.prepared, self.settings)
        return WLRefinement(self.prepared, self.prepared.colours)

    def focused(self, nodes: Array) -> Refinement:
        """A refinement that need be right only about these nodes, where that is cheaper."""
        return self.model.focused(self, nodes) if isinstance(self.model, ExactRefinement) else self.refinement

    @cached_property
    def orbits(self) -> Orbits:
        return Orbits(Coloured.of(self.structure))

    @property
    def wl(self) -> Run:
        """1-WL on just what this model is given."""
        return self if self._wl_settings == self.settings else self._separate_wl

    @cached_property
    def _wl_settings(self) -> Settings:
        return self.settings.changed(model=reference_model(Reference.WL_TEST).name, layers=STABLE)

    @cached_property
    def _separate_wl(self) -> Run:
        return Run(self.graph, self._wl_settings, self.structure)

    @cached_property
    def wl_limit(self) -> Run:
        """The limit of all message passing on this input: 1-WL on (weight, colour) pairs, with colours counted."""
        if self.structure.weights is None and self.settings.readout == "sum":
            return self.wl
        return Run(self.graph, self.wl.settings.changed(readout="sum"), self.structure.with_weights_as_kinds())

    @cached_property
    def adds_up_input(self) -> bool:
        """Whether layer 1 adds up the input rows as they are."""
        if not isinstance(self.model, ExactRefinement):
            return False
        return self.model.input_pooling(self.prepared, self.settings) is not None

    def pools_dependent_inputs(self, layer: int) -> bool:
        """Whether input rows that could add up alike are pooled as they are: by layer 1, or a readout of layer 0."""
        if not (isinstance(self.model, ExactNetwork) and self.structure.has_dependent_inputs):
            return False
        return layer == 0 or self.adds_up_input

    @cached_property
    def with_independent_inputs(self) -> Run:
        """What the model could do if no two sums of input rows were alike. Only its ideal partition is of use."""
        return Run(self.graph, self.settings, self.structure.with_independent_inputs())

    @cached_property
    def rounds(self) -> int:
        """The number of layers that the settings ask for."""
        return self.model.stable_depth(self) if self.settings.layers == STABLE else int(self.settings.layers)

    @cached_property
    def depth(self) -> int:
        """The last place on the timeline, where the output stands. The user's own model must run for this."""
        return len(self.own.trace.layers) - 1 if self.runs_user_code else self.rounds

    @property
    def layer_count(self) -> int:
        """The number of message-passing layers. In the user's own model, more steps may follow them."""
        return len(self.own.trace.message_passing_layers) if self.runs_user_code else self.depth

    def layer_name(self, layer: int) -> str:
        if not self.runs_user_code or layer == 0:
            return f"layer {layer}"
        if layer > self.layer_count:
            return "the output"
        return f"layer {layer} ({self.own.trace.layers[layer].name})"

    @property
    def notes(self) -> list[str]:
        """What a reader of the verdicts must know about the input."""
        notes = [f"Not given to the model: {listed(self.structure.ignored)}."] if self.structure.ignored else []
        if self.graph.directed:
            notes.append(f"Messages run {DIRECTIONS['both' if self.settings.inverses else self.settings.direction]}.")
        if reason := self.why_only_bound("graph" if self.graph.graph_count > 1 else "node"):
            items = "graphs" if reason == MAX_READOUT else "nodes"
            notes.append(
                f"The verdict on {items} is only an upper bound: {reason}. What it merges is certain to collide; "
                "what it separates may collide too, whatever the weights."
            )
        return notes + self.model.notes(self)

    def stability(self) -> str:
        if self.verdict == "statistical":
            return "bounded by the orbits"
        if self.settings.layers != STABLE and self.model.input_follows_depth(self.settings):
            return "more layers add longer walks"
        try:
            settled = self.refinement.settle()
        except LimitError:
            return "too large to follow until stable"
        if self.refinement.stable_at is None:
            return f"no repeat within {settled} rounds"
        if self.refinement.period > 1:
            return f"repeats every {self.refinement.period} rounds from {settled}"
        return f"stable at {settled}"

    def ideal(self, layer: int) -> Array:
        return self.refinement.ideal(layer)

    def classes(self, layer: int, colouring: str) -> Array:
        """The "ideal" or the "actual" classes. A model without an ideal partition has only its own to show."""
        shows_actual = colouring == "actual" or not self.model.has_ideal
        return self.actual(layer) if shows_actual and self.graph.node_count else self.ideal(layer)

    def is_within_noise(self, first: int, second: int, level: str) -> bool:
        """Whether renumbering moves the own model's output for two nodes or graphs by as much as they differ."""
        if not self.runs_user_code or level == "link":
            return False
        return self.own.measured.is_within_noise(first, second, "node" if level == "node" else self.settings.readout)

    def class_counts(self) -> list[int]:
        return [self.refinement.count(layer) for layer in range(self.depth + 1)]

    def graph_classes(self, layer: int) -> Array:
        """The ideal class of each graph under the chosen readout."""
        return self.model.graph_classes(self, layer)

    @cached_property
    def network(self) -> Network:
        network = Network(self.torch_model, self.prepared, self.settings, self.depth)
        self.device_used = network.device
        return network

    def _require_memory(self, keep_all: bool) -> None:
        check_depth(self.depth)
        counts = self.class_counts()
        structure = self.prepared
        rows = 4 * max(counts)
        if keep_all:
            rows += sum(counts)
        if structure.kind_names:
            rows += 3 * len(structure.senders)
        numbers = rows * layer_width(self.settings, structure.input_width)
        if isinstance(self.model, TorchNetwork) and self.device_used is None:  # the weights are still to be drawn
            numbers += weight_count(self.model, structure, self.settings, self.depth, structure.input_width)
        require_memory(numbers * self.settings.bytes_per_number, "use a narrower model or fewer layers")

    def _forward(self, keep_all: bool) -> Iterator[Embeddings]:
        self._require_memory(keep_all)  # before torch loads, so that a refusal is quick
        import torch

        assert isinstance(self.model, LayerTrace)
        if isinstance(self.model, TorchNetwork):
            self.device_used = choose_device(self.settings.device, self.settings.dtype)
        with torch.no_grad(), reporting_memory():
            for layer, states in enumerate(self.model.trace(self)):
                progress.report(f"Running {self.label}", layer / max(self.depth, 1))
                if keep_all or layer == self.depth:
                    rows = to_numpy(states.rows)
                    if not np.isfinite(rows).all():
                        raise ExplorerError(
                            f"{self.label} overflows {self.settings.dtype} by layer {layer}; "
                            "use fewer layers, float64 or tanh"
                        )
                    yield Embeddings(rows, states.row_of)

    @cached_property
    def _all_layers(self) -> list[Embeddings]:
        return list(self._forward(keep_all=True))

    def embeddings(self, layer: int) -> Embeddings:
        """A model without weights has its class number as its one coordinate."""
        if not self.model.has_weights:
            return Embeddings(np.arange(self.refinement.count(layer), dtype=np.float64)[:, None], self.ideal(layer))
        if self.runs_user_code:
            rows = self.own.rows(self.own.trace.node_step_at(layer))
            return Embeddings(self._in_dtype(rows), np.arange(len(rows)))
        return self._all_layers[layer]

    def _in_dtype(self, rows: Array) -> Array:
        import torch

        rounded = to_numpy(torch.from_numpy(rows).to(getattr(torch, self.settings.dtype)))
        if not np.isfinite(rounded).all():
            raise ExplorerError(f"{self.label} overflows {self.settings.dtype}; use float64")
        return rounded

    @property
    def pools_by_itself(self) -> bool:
        """Whether the model's output has a row for each graph."""
        return self.runs_user_code and self.own.level == "graph"

    def output(self) -> Array:
        """A row for each node or, from a model that pools by itself, for each graph."""
        return self._in_dtype(self.own.output).copy() if self.pools_by_itself else self.final_embedding()

    def embedding(self, layer: int) -> Array:
        rows, row_of = self.embeddings(layer)
        return rows.take(row_of, axis=0)

    def _partition_saves_nothing(self) -> bool:
        """Where all input rows of a large graph differ, its exact classes cost more to find than the embeddings."""
        if not isinstance(self.model, MessagePassingNetwork) or self.settings.init == "constructive":
            return False
        if self.settings.layers == STABLE or self.graph.node_count < _MANY_NODES:
            return False
        return class_count(self.prepared.colours) == self.graph.node_count

    def final_embedding(self) -> Array:
        """The last layer, without holding the others in memory."""
        if not self.model.has_weights or self.runs_user_code:
            return self.embedding(self.depth)
        import torch

        if self._partition_saves_nothing():
            every_node = Refinement(np.arange(self.graph.node_count), lambda _: None, "told")
            plain = Run(self.graph, self.settings, self.structure, Refined(self.prepared, every_node))
            [(rows, _)] = plain._forward(keep_all=False)
            self.device_used = plain.device_used
            return rows
        [(rows, row_of)] = self._forward(keep_all=False)
        # numpy's large pages are the cheaper to touch, and torch copies on every core.
        result = np.empty((len(row_of), rows.shape[1]), dtype=rows.dtype)
        torch.index_select(torch.from_numpy(rows), 0, torch.tensor(row_of), out=torch.from_numpy(result))
        return result

    def actual(self, layer: int) -> Array:
        """Classes of nodes whose embeddings coincide. Where nothing merges, the numbers are the ideal ones."""
        if not isinstance(self.model, LayerTrace):
            return self.ideal(layer)
        if layer not in self._actual:
            self._actual[layer] = carry_numbers(self.ideal(layer), self.model.actual(self, layer))
        if self.runs_user_code:
            self.device_used = self.own.caller.feeder.device  # the CPU, where the code failed on a GPU
        return self._actual[layer]

    def coinciding(self, layer: int) -> Array:
        rows, row_of = self.embeddings(layer)
        return coinciding(rows, self.settings.tolerance)[row_of]

    def actual_count(self, layer: int) -> int:
        return class_count(self.actual(layer))

    def readout(self, layer: int, part: int) -> Array:
        """One graph's pooled embedding, summed in float64 class by class, so that node order cannot matter."""
        if layer >= self.depth and self.pools_by_itself:
            return self.own.output[part]
        rows, row_of = self.embeddings(layer)
        held, sizes = np.unique(row_of[self.graph.parts == part], return_counts=True)
        if not len(held):
            return np.zeros(rows.shape[1])
        if self.settings.readout == "max":
            return rows[held].max(axis=0)
        factors = sizes if self.settings.readout == "sum" else sizes / sizes.sum()
        return factors @ rows[held].astype(np.float64)
