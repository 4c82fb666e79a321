"""The roles that a model has or lacks, and the two usual combinations of them.

A test such as 3-WL is only an `ExactRefinement`, and the user's own model only a `LayerTrace`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.models.base import Model
from explorer.models.declarations import BELOW_WL, NO_BOUNDS, Bounds, Case, Cause, Failure, Pooling, Suggestion
from explorer.models.model_run import ModelRun
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer, Network, States
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import STABLE, Settings
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Ending, Refinement
from explorer.refinement.linear import LinearPooling, pooled_input_classes
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


class ExactRefinement(Model):
    """It has an ideal partition, found without floats. Give `rule`, or `refine` as a whole."""

    has_ideal = True
    #: Whether the partition is computed with torch, which takes seconds to load.
    refines_with_torch: ClassVar[bool] = False

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        """One round: the function from each node's colour to its next one."""
        raise NotImplementedError

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        """Whether the signature holds the node's own colour, so that classes never merge."""
        return True

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling | None:
        """How layer 1 adds up the input rows; None where each passes a nonlinear map first."""
        return None

    def first_rule(self, structure: Structure, settings: Settings) -> Rule | None:
        """The rule of round 1, where different input rows could add up alike."""
        pooling = self.input_pooling(structure, settings) if structure.has_dependent_inputs else None
        return None if pooling is None else pooling.first_rule(structure)

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        ending: Ending = "growth" if self.only_splits(structure, settings) else "repeat"
        rule = self.rule(structure, settings)
        return Refinement(structure.colours, rule, ending, self.first_rule(structure, settings))

    def focused(self, run: ModelRun, nodes: Array) -> Refinement:
        """A refinement that need be right only about these nodes, where that is cheaper."""
        return run.refinement

    def blind_spot(self, settings: Settings) -> str:
        """Why it misses what 1-WL sees, as a clause."""
        return "it does not keep the count of each colour among the neighbours"

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        """A clause on why its ideal partition of this input may be finer than any weights reach; None if it is not."""
        return None

    def remedies(self, failure: Failure) -> Iterator[Suggestion]:
        is_stronger = self.beyond_wl and self.verdict == "exact"
        if failure.cause == Cause.BEYOND_WL and is_stronger and failure.model != self.name:
            yield f"Switch to {self.title}", failure.switch_to(self.name)

    def stable_depth(self, run: ModelRun) -> int:
        # Graphs whose input rows add up alike need one layer, even if it splits no class of nodes.
        least = 1 if run.graph.graph_count > 1 and run.pools_dependent_inputs(0) else 0
        return max(run.refinement.settle(), least)

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        if layer == 0 and run.settings.readout != "max" and run.pools_dependent_inputs(0):
            return pooled_input_classes(run.prepared, run.settings.readout)
        return pooled_classes(run.graph, run.refinement.ideal(layer), run.settings.readout)

    def final_graph_classes(self, run: ModelRun) -> Array:
        """A costly model need not reach the last layer once all graphs are apart.

        Where classes can merge again, `stable` has no last layer, and two graphs are apart if any depth parts them.
        """
        if run.settings.layers == STABLE and not self.only_splits(run.prepared, run.settings):
            layers = range(1, max(run.depth, 1) + run.refinement.period)
            return number_rows(*(self.graph_classes(run, layer) for layer in layers))
        if self.costly and run.settings.layers == STABLE:
            for layer in run.refinement.until_stable():
                classes = self.graph_classes(run, layer)
                if class_count(classes) == len(classes):
                    return classes
        return self.graph_classes(run, run.depth)


class LayerTrace(Model):
    """It has embeddings, layer by layer, and so an actual partition."""

    has_weights = True

    def trace(self, run: ModelRun) -> Iterator[States]:
        """The embeddings from layer 0 to the run's depth."""
        raise NotImplementedError

    def actual(self, run: ModelRun, layer: int) -> Array:
        """Classes of the nodes whose embeddings count as equal."""
        return run.coinciding(layer)


class TorchNetwork(Model):
    """Its weights are drawn from the seed, and can be trained. Give `declare`, and `forward` or `full_forward`."""

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        """Draw one layer's weights."""
        raise NotImplementedError

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        """One layer's output for the nodes of `neighbours`."""
        raise NotImplementedError

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        """The plain, differentiable pass over every node, as training needs it."""
        for number in range(1, network.depth + 1):
            x = self.forward(network.layer(number), x, network.whole_graph)
        return x


class MessagePassing(Model):
    """In each layer, a node hears just the arcs into it in the prepared structure, as the Step view shows it."""

    passes_messages = True
    #: Whether the messages of each relation are pooled apart, before the relations are combined.
    pools_each_relation: ClassVar[bool] = False

    def pooling(self, settings: Settings) -> Pooling:
        return "sum"

    def own_weight(self, structure: Structure, settings: Settings) -> float | None:
        """How many neighbours the node itself counts for, where it can be mistaken for them."""
        return None


class ExactNetwork(ExactRefinement, TorchNetwork, LayerTrace):
    """A torch network with an ideal partition, so that it need run only once for each ideal class."""

    def bounds_in(self, case: Case) -> Bounds:
        if not self.has_default_options(case.settings):
            return NO_BOUNDS
        graph = case.structure.graph
        has_types = graph.relations is not None or graph.node_types is not None
        if has_types and not (self.reads_relations or case.settings.use_relations):
            return replace(self.bounds, lower=())  # the tests are given more than it is
        return self.bounds

    def works_in_blocks(self, settings: Settings) -> bool:
        """Whether `forward` touches only the rows that its nodes hear, so that a block of nodes costs its share."""
        return False

    def trace(self, run: ModelRun) -> Iterator[States]:
        return self.states(run.network, run.refinement)

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        """The embeddings from layer 0 on, computed once per ideal class, so that no class can split."""
        before = refinement.ideal(0)
        h = network.tensor(network.structure.input_rows(first_members(before)))
        yield States(h, before)
        for number in range(1, network.depth + 1):
            classes = refinement.ideal(number)
            nodes = first_members(classes)
            if self.works_in_blocks(network.settings):
                h = network.forward_in_blocks(number, h, nodes, before)
            else:
                h = self.forward(network.layer(number), h, network.neighbourhoods(nodes, before))
            yield States(h, classes)
            before = classes


class MessagePassingNetwork(ExactNetwork, MessagePassing):
    """The usual graph neural network. Give `rule`, `declare`, `aggregate` and `update`."""

    #: Whether it gives each node exactly one loop, in place of the graph's own.
    replaces_loops: ClassVar[bool] = False

    def bounds_in(self, case: Case) -> Bounds:
        # 1-WL sees only the total weight of each colour, and a mean or a maximum may see more.
        if case.structure.weights is not None and self.bounds == BELOW_WL:
            return NO_BOUNDS
        # 1-WL takes a loop for one more neighbour.
        if self.replaces_loops and case.structure.graph.loop_count:
            return NO_BOUNDS
        return super().bounds_in(case)

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        return structure.with_one_loop_each() if self.replaces_loops else structure

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor | None:
        """The factor that the layer puts on each arc's message, if any."""
        return None

    def own_factor(self, layer: Layer) -> float | None:
        """The factor on the node's own state, where that is a term of the aggregate."""
        return None

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        """What each node hears, pooled into one row."""
        raise NotImplementedError

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        """The new state, before the activation."""
        raise NotImplementedError

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return layer.activate(self.update(layer, neighbours.own(h), self.aggregate(layer, h, neighbours)))
