"""Sum, mean and max over the neighbours."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer.arrays import Array, class_count, number_rows
from explorer.models.builtin.virtual_node import VIRTUAL_NODE, WithVirtualNode
from explorer.models.declarations import (
    BELOW_WL,
    EQUAL_TO_WL,
    Family,
    Pooling,
    Reference,
)
from explorer.models.options import Option
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.runtime.wl_on_device import refine_by_wl
from explorer.models.settings import Settings
from explorer.refinement import fingerprints
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.linear import LinearPooling
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

_PLACE = Option(
    "node",
    "The node itself",
    "apart",
    "Keep the node apart from its neighbours, or pool it with them.",
    ("apart", "inside"),
)
_PROJECT = Option("project", "MLP before the max", True, "Transform each neighbour before pooling.")


class _Pooling(WithVirtualNode):
    """W₀h + W₁·pool(neighbours) with the node apart; W·pool(neighbours and node) with it inside."""

    def inside(self, settings: Settings) -> bool:
        return _PLACE in self.options and self.option(settings, "node") == "inside"

    def projects(self, settings: Settings) -> bool:
        return _PROJECT in self.options and self.option(settings, "project")

    def pooled(self, over: str, settings: Settings) -> str:
        raise NotImplementedError

    def equation(self, settings: Settings) -> str:
        if self.inside(settings):
            return r"h_v' = \sigma(W \cdot " + self.pooled(r"u \in N(v) \cup \{v\}", settings) + ")"
        return r"h_v' = \sigma(W_0 h_v + W_1 \cdot " + self.pooled(r"u \in N(v)", settings) + ")"

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        return structure.with_loops() if self.inside(settings) else structure

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        return not self.inside(settings)

    def works_in_blocks(self, settings: Settings) -> bool:
        return not self.projects(settings)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        width = draw.inputs
        if self.projects(settings):
            # Projected into as few numbers as the input has, one colour would often hide another.
            draw.linear("project", width, draw.outputs)
            width = draw.outputs
        draw.linear("neighbours", width, draw.outputs, gain=1.5)
        if not self.inside(settings):
            draw.linear("own", draw.inputs, draw.outputs, bias=False)
        draw.arc_kinds(structure.kind_names, width)
        self.declare_virtual_node(draw, settings)

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        pooled = layer.linear("neighbours", aggregate)
        return pooled if self.inside(layer.network.settings) else pooled + layer.linear("own", own)


class Sum(_Pooling):
    """The sum layer: h′_v = σ(W₀h_v + W₁ Σ h_u).

    The sum keeps the count of each colour, and W₀ keeps the node apart, so k layers reach k rounds of 1-WL.

    Options:
        virtual_node: add a node that sums the whole graph, and that every node hears.

    One layer tells the centre of a star from a leaf:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "sum").explain(0, 1).first_differ
    1

    Morris, Ritzert, Fey, Hamilton, Lenssen, Rattan and Grohe, Weisfeiler and Leman Go Neural (2019).
    """

    name = "sum"
    title = "Sum (GraphConv)"
    summary = "Sums the neighbours, with a separate weight for the node itself. As strong as 1-WL."
    family = Family.MESSAGE_PASSING
    rank = 11
    bounds = EQUAL_TO_WL

    def pooled(self, over: str, settings: Settings) -> str:
        return rf"\sum_{{{over}}} h_u"

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling:
        return LinearPooling.summed(structure)

    def rule(self, structure: Structure, settings: Settings) -> LinearPooling:
        return LinearPooling.summed(structure)

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        if self.has_virtual_node(settings):
            return super().refine(structure, settings)
        return refine_by_wl(structure, settings, self.first_rule(structure, settings))

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return neighbours.sum(neighbours.send(layer, h))


def mean_rule(structure: Structure, keeps_own: bool) -> LinearPooling:
    """The exact proportions of the colours that arrive."""
    shares = fingerprints.reciprocals(structure.degrees)[:, structure.receivers]
    return LinearPooling(structure, fingerprints.times(fingerprints.arc_factors(structure), shares), keeps_own)


class Mean(_Pooling):
    """The mean layer: h′_v = σ(W₀h_v + W₁ mean h_u).

    It keeps the proportions of the colours among the neighbours, and loses their counts.

    Options:
        node: "apart" as above, or "inside" to pool the node with its neighbours under one matrix.
        virtual_node: add a node that sums the whole graph, and that every node hears.

    On constant input it confuses the centre of a star with a leaf:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "mean").explain(0, 1).cause
    'aggregator'

    Hamilton, Ying and Leskovec, Inductive Representation Learning on Large Graphs (2017).
    """

    name = "mean"
    title = "Mean"
    summary = "Averages the neighbours, so it sees the proportions of their colours and not the counts."
    family = Family.MESSAGE_PASSING
    rank = 12
    bounds = BELOW_WL
    serves_as: ClassVar = {Reference.MEAN_NETWORK: {}}
    options = (_PLACE, VIRTUAL_NODE)
    preset_summaries: ClassVar = {
        "Mean (node inside)": "Averages the node together with its neighbours, so it sees only their proportions.",
    }
    presets: ClassVar = {"GCN (mean-pool)": {}, "Mean (node inside)": {"node": "inside"}}

    def pooled(self, over: str, settings: Settings) -> str:
        return rf"\mathrm{{mean}}_{{{over}}}\, h_u"

    def pooling(self, settings: Settings) -> Pooling:
        return "mean"

    def blind_spot(self, settings: Settings) -> str:
        return "a mean keeps the proportions of the colours and loses their counts"

    def rule(self, structure: Structure, settings: Settings) -> LinearPooling:
        return mean_rule(structure, keeps_own=not self.inside(settings))

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling:
        return self.rule(structure, settings)

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return neighbours.mean(neighbours.send(layer, h))


def _weighted_extremes(structure: Structure, keys: Array, weights: Array) -> Array:
    """Among messages of one colour, only the lightest and the heaviest can be the maximum."""
    groups = number_rows(structure.receivers, keys)
    ranks = np.unique(weights, return_inverse=True)[1]
    lightest = np.full(class_count(groups), len(ranks))
    heaviest = np.zeros(class_count(groups), dtype=np.int64)
    np.minimum.at(lightest, groups, ranks)
    np.maximum.at(heaviest, groups, ranks)
    return number_rows(keys, lightest[groups], heaviest[groups])


def why_max_is_bound(structure: Structure, projects: bool) -> str | None:
    """One-hot rows are the corners of their convex hull, so each can be the maximum. Other rows may lie inside it."""
    if structure.has_numbers:
        return "a maximum keeps only the extremes, and loses the numbers that lie between them"
    if structure.has_dependent_inputs and not projects:
        return "a maximum of each entry keeps which categories occur, and loses which occur together"
    if structure.weights is not None:
        return "a maximum keeps only the extremes, and loses the weighted messages that lie between them"
    return None


class Max(_Pooling):
    """GraphSAGE's pooling layer: h′_v = σ(W₀h_v + W₁ max σ(W h_u)).

    It keeps which colours occur among the neighbours, and loses how often.

    Options:
        node: "apart" as above, or "inside" to pool the node with its neighbours under one matrix.
        project: transform each neighbour before the maximum.
        virtual_node: add a node that sums the whole graph, and that every node hears.

    On constant input it confuses the centre of a star with a leaf:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "max").explain(0, 1).cause
    'aggregator'

    Hamilton, Ying and Leskovec, Inductive Representation Learning on Large Graphs (2017).
    """

    name = "max"
    title = "Max"
    summary = "Takes the largest entry among the neighbours, so it sees only which colours are present."
    family = Family.MESSAGE_PASSING
    rank = 13
    bounds = BELOW_WL
    serves_as: ClassVar = {Reference.MAX_NETWORK: {}}
    options = (_PLACE, _PROJECT, VIRTUAL_NODE)
    preset_summaries: ClassVar = {
        "Max (node inside)": "Takes the largest entry among the node and its neighbours together.",
    }
    presets: ClassVar = {"GraphSAGE (MLP + max-pool)": {}, "Max (node inside)": {"node": "inside"}}

    def pooled(self, over: str, settings: Settings) -> str:
        return rf"\mathrm{{max}}_{{{over}}}\, " + (r"\mathrm{MLP}(h_u)" if self.projects(settings) else "h_u")

    def pooling(self, settings: Settings) -> Pooling:
        return "max"

    def blind_spot(self, settings: Settings) -> str:
        return "a maximum keeps which colours are present and loses how many there are of each"

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        if structure.kinds is not None and not self.projects(settings) and not structure.has_numbers:
            return "a maximum over as few numbers as the input has lets one kind of edge hide another"
        return why_max_is_bound(structure, self.projects(settings))

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        def rule(colours: Array) -> Array:
            keys = fingerprints.message_keys(structure, colours)
            if structure.weights is not None:
                keys = _weighted_extremes(structure, keys, structure.weights)
            present = fingerprints.sets(structure.receivers, keys, structure.node_count)
            return fingerprints.classes_of(present, None if self.inside(settings) else colours)

        return rule

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        if layer.option("project"):
            h = layer.activate(layer.linear("project", h))
        return neighbours.max(neighbours.send(layer, h))


MODELS = (Sum(), Mean(), Max())
