"""RGCN, the relational graph convolutional network."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.models.builtin.pooling import Max, why_max_is_bound
from explorer.models.builtin.relation_weights import arc_relations, declare_per_type, relation_names, typed_arcs
from explorer.models.declarations import (
    BELOW_WL,
    SUMMED_WEIGHTS,
    Cause,
    Failure,
    Family,
    Pooling,
    Suggestion,
)
from explorer.models.options import Option
from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.neighbourhoods import Messages, Neighbourhoods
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

DECOMPOSITIONS = ("full", "block", "basis")


def bundle_sizes(structure: Structure) -> Array:
    """For each arc, how many arcs of its relation reach its receiver: the c of 1/c."""
    bundles = number_rows(structure.receivers, arc_relations(structure))
    return np.bincount(bundles)[bundles]


class RGCN(MessagePassingNetwork):
    """The relational graph convolution: h′_v = σ(W₀h_v + Σ_r mean W_r h_u).

    The neighbours of each relation r are pooled apart. The options beyond the paper's span the design space of
    relational layers.

    Options:
        within: how the messages of one relation pool: "mean", "sum" or "max".
        across: how the relations combine: "sum", "mean", "max" or "concat".
        decomposition: "full" matrices, so many diagonal `blocks` ("block"), or mixtures of so many `bases` ("basis").
        per_type_before, per_type_after: add a layer with weights for each node type.

    The mean within a relation loses counts, and a sum keeps them:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "rgcn").explain(0, 1).remedy.label
    'Sum within each relation'

    Schlichtkrull, Kipf, Bloem, van den Berg, Titov and Welling, Modeling Relational Data with Graph Convolutional
    Networks (2018).
    """

    name = "rgcn"
    title = "RGCN"
    summary = "Pools the neighbours of each relation apart, and gives each relation a matrix of its own."
    family = Family.RELATIONS
    rank = 20
    bounds = BELOW_WL
    reads_relations = True
    pools_each_relation = True
    views = ("relations", "schema")
    options = (
        Option("within", "Within a relation", "mean", "How the messages of one relation pool.", ("mean", "sum", "max")),
        Option(
            "across", "Across relations", "sum", "How the relations' results combine.", ("sum", "mean", "max", "concat")
        ),
        Option(
            "decomposition",
            "Relation weights",
            "full",
            "Full matrices, diagonal blocks, or mixtures of shared bases.",
            DECOMPOSITIONS,
        ),
        Option(
            "blocks",
            "Blocks",
            4,
            "Diagonal blocks; a layer has fewer where they do not divide its widths.",
            least=1,
            most=4096,
        ),
        Option("bases", "Bases", 2, "How many matrices the relations share.", least=1, most=1000),
        Option(
            "per_type_before", "Per-type layer before", False, "Transform the input with weights for each node type."
        ),
        Option("per_type_after", "Per-type layer after", False, "End each layer with weights for each node type."),
    )
    preset_summaries: ClassVar = {
        "RGCN (sum)": "Sums the neighbours of each relation apart, and so keeps the counts that a mean loses.",
    }
    presets: ClassVar = {"RGCN": {}, "RGCN (sum)": {"within": "sum"}}

    def equation(self, settings: Settings) -> str:
        within = {
            "mean": r"\sum_{u \in N_r(v)} \frac{1}{c_{v,r}} W_r h_u",
            "sum": r"\sum_{u \in N_r(v)} W_r h_u",
            "max": r"W_r\, \mathrm{max}_{u \in N_r(v)}\, h_u",
        }[self.option(settings, "within")]
        across = {"sum": r"\sum_r", "mean": r"\mathrm{mean}_r", "max": r"\mathrm{max}_r", "concat": r"C\ \Vert_r"}
        update = rf"\sigma(W_0 h_v + {across[self.option(settings, 'across')]}\, {within})"
        return "h_v' = " + (rf"\sigma(W_{{\tau(v)}}\, {update})" if self.option(settings, "per_type_after") else update)

    def pooling(self, settings: Settings) -> Pooling:
        return self.option(settings, "within")

    def blind_spot(self, settings: Settings) -> str:
        if self.option(settings, "within") == "max":
            return "a maximum within each relation keeps which colours it brings and loses how many"
        if self.option(settings, "within") == "sum":
            return SUMMED_WEIGHTS
        return "it averages within each relation, which keeps the proportions of the colours and loses their counts"

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        if self.option(settings, "within") != "max":
            return None
        return why_max_is_bound(structure, projects=self.option(settings, "per_type_before"))

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause == Cause.AGGREGATOR:
            yield "Sum within each relation", {"model": self.name, "within": "sum"}

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        if self.option(settings, "within") == "sum":
            return refine_by_wl(structure, settings, self.first_rule(structure, settings))
        return super().refine(structure, settings)

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        """The node's colour, and a distribution or a set for each relation. Every way across relations keeps those."""
        if self.option(settings, "within") == "max":
            return Max().rule(structure, settings)
        return self._pooling(structure, settings)

    def _pooling(self, structure: Structure, settings: Settings) -> LinearPooling:
        factors = fingerprints.arc_factors(structure)
        if self.option(settings, "within") == "mean":
            factors = fingerprints.times(factors, fingerprints.reciprocals(bundle_sizes(structure)))
        return LinearPooling(structure, factors, keeps_own=True, activates_kinds=False)

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling | None:
        if self.option(settings, "within") == "max" or self.option(settings, "per_type_before"):
            return None
        return self._pooling(structure, settings)

    def block_count(self, settings: Settings, inputs: int, outputs: int) -> int:
        return math.gcd(self.option(settings, "blocks"), inputs, outputs)

    def parameter_counts(self, settings: Settings, relations: int, inputs: int, outputs: int) -> dict[str, int]:
        """The weights of a layer's relations, self term and bias under each decomposition."""
        matrix = inputs * outputs
        bases = self.option(settings, "bases")
        counts = (
            relations * matrix,
            relations * matrix // self.block_count(settings, inputs, outputs),
            bases * (matrix + relations),
        )
        return {name: count + matrix + outputs for name, count in zip(DECOMPOSITIONS, counts, strict=True)}

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        relations = len(relation_names(structure))
        inputs = draw.inputs
        outputs = draw.outputs
        if draw.layer == 1 and self.option(settings, "per_type_before"):
            declare_per_type(draw, "before", structure, inputs, outputs)
            inputs = outputs
        # Smaller matrices where many relations meet keep the states from growing layer by layer.
        gain = min(1.5, 3 / relations**0.5)
        decomposition = self.option(settings, "decomposition")
        if decomposition == "basis":
            bases = self.option(settings, "bases")
            draw.matrices("bases", bases, inputs, outputs, gain=gain)
            draw.normal("mixture", relations, bases, spread=bases**-0.5)
            if draw.textbook:
                draw.arrays["mixture"] += 1 / bases
        else:
            blocks = self.block_count(settings, inputs, outputs) if decomposition == "block" else 1
            draw.matrices("relations", relations, inputs, outputs, blocks, gain)
        if self.option(settings, "across") == "concat":
            draw.matrices("concat", relations, outputs, outputs)
        draw.linear("own", inputs, outputs)
        if self.option(settings, "per_type_after"):
            declare_per_type(draw, "after", structure, outputs, outputs)

    def matrices(self, layer: Layer) -> Tensor:
        """Each W_r, as relations × diagonal blocks × inputs × outputs."""
        if layer.option("decomposition") != "basis":
            return layer["relations"]
        return (layer["mixture"] @ layer["bases"].flatten(1)).unflatten(1, layer["bases"].shape[1:])

    def typed_input(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        if layer.number == 1 and layer.option("per_type_before"):
            return layer.activate(typed_arcs(neighbours).input_types.linear(layer, "before", h))
        return h

    def bundle_messages(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        """W_r times the pooled senders, for each relation that reaches each node."""
        typed = typed_arcs(neighbours)
        pool = getattr(typed.within, layer.option("within"))
        pooled = pool(Messages(self.typed_input(layer, h, neighbours), typed.within.senders))
        return typed.bundle_relations.transform(pooled, self.matrices(layer))

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor | None:
        return neighbours.per_arc(1 / bundle_sizes(neighbours.structure)) if layer.option("within") == "mean" else None

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        typed = typed_arcs(neighbours)
        across = layer.option("across")
        relations = len(relation_names(neighbours.structure))
        rows = self.bundle_messages(layer, h, neighbours)
        if across == "concat":  # a linear map of the concatenation is the sum of a map of each part
            rows = typed.bundle_relations.transform(rows, layer["concat"])
        messages = Messages(rows, typed.across.senders)
        if across != "max":
            return typed.across.sum(messages) / (relations if across == "mean" else 1)
        # A relation that does not arrive gives zero, which takes part in the maximum.
        largest = typed.across.max(messages)
        return largest.where(layer.network.indices(typed.across.degrees)[:, None] == relations, largest.clamp(min=0))

    def own_term(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return layer.linear("own", neighbours.own(self.typed_input(layer, h, neighbours)))

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        h = layer.activate(self.own_term(layer, h, neighbours) + self.aggregate(layer, h, neighbours))
        if layer.option("per_type_after"):
            h = layer.activate(typed_arcs(neighbours).output_types.linear(layer, "after", h))
        return h


MODELS = (RGCN(),)
