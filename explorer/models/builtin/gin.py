"""GIN, the graph isomorphism network."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer.errors import ExplorerError
from explorer.models.builtin.constructive import constructive_weights, one_hot_input
from explorer.models.builtin.virtual_node import VIRTUAL_NODE, WithVirtualNode
from explorer.models.declarations import (
    EQUAL_TO_WL,
    GENERIC_WEIGHTS,
    Bounds,
    Case,
    Cause,
    Failure,
    Family,
    Reference,
    Suggestion,
)
from explorer.models.options import Option
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.runtime.wl_on_device import refine_by_wl
from explorer.models.settings import Settings
from explorer.refinement import fingerprints
from explorer.refinement.history import Refinement
from explorer.refinement.linear import LinearPooling
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


class GIN(WithVirtualNode):
    """The graph isomorphism network: h′_v = MLP((1 + ε) h_v + Σ h_u).

    On one-hot input the sum keeps the count of each colour, and a fractional ε keeps the node apart from its
    neighbours, so k layers reach k rounds of 1-WL.

    Options:
        epsilon: the node counts 1 + ε times.
        train_epsilon: make ε a weight.
        form: "general" applies an MLP before the sum too, which reaches 1-WL on numeric input as well.
        virtual_node: add a node that sums the whole graph, and that every node hears.

    Like 1-WL, it needs two layers to tell the second node of a path from the third:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import path
    >>> analyze(path(5), "gin").explain(1, 2).first_differ
    2

    Xu, Hu, Leskovec and Jegelka, How Powerful are Graph Neural Networks? (2019).
    """

    name = "gin"
    title = "GIN"
    summary = "Sums the neighbours, adds the node itself 1 + ε times, and applies an MLP. As strong as 1-WL."
    family = Family.MESSAGE_PASSING
    rank = 10
    bounds = EQUAL_TO_WL
    serves_as: ClassVar = {Reference.SUM_NETWORK: {}, Reference.GENERAL_SUM_NETWORK: {"form": "general"}}
    options = (
        Option("epsilon", "ε", 0.5, "The node counts 1 + ε times. A whole number can merge what 1-WL separates."),
        Option("train_epsilon", "Trainable ε", False, "Make ε a weight that starts at the value above."),
        Option("form", "Form", "short", "The general form applies an MLP before the sum too.", ("short", "general")),
        VIRTUAL_NODE,
    )
    preset_summaries: ClassVar = {
        "GIN-0": "GIN with ε = 0: the node counts as one more neighbour, which can merge what 1-WL separates.",
        "GIN (general form)": "Applies an MLP before the sum as well as after it. As strong as 1-WL.",
    }
    presets: ClassVar = {"GIN": {}, "GIN-0": {"epsilon": 0.0}, "GIN (general form)": {"form": "general"}}
    inits = ("seeded", "textbook", "constructive")

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if settings.init == "constructive" and not self.has_default_options(settings):
            raise ExplorerError("constructive weights are for GIN's short form with ε fixed at ½, and no virtual node")

    def equation(self, settings: Settings) -> str:
        if self.option(settings, "form") == "general":
            return (
                r"h_v' = \mathrm{MLP}_\Phi((1+\epsilon)\,\mathrm{MLP}_f(h_v) + \sum_{u \in N(v)} \mathrm{MLP}_f(h_u))"
            )
        return r"h_v' = \mathrm{MLP}((1+\epsilon)\,h_v + \sum_{u \in N(v)} h_u)"

    def blind_spot(self, settings: Settings) -> str:
        return f"with ε fixed at {self.option(settings, 'epsilon'):g}, a node's own term passes for neighbours"

    def bounds_in(self, case: Case) -> Bounds:
        bounds = super().bounds_in(case)
        structure = case.structure
        # Edge weights or dependent inputs can make up for the node's own term.
        if structure.kinds is None and (structure.weights is not None or structure.has_dependent_inputs):
            return replace(bounds, lower=())
        return bounds

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause == Cause.INPUT:
            yield "Use GIN's general form", {"form": "general"}

    def remedies(self, failure: Failure) -> Iterator[Suggestion]:
        short_form = {"model": self.name, "options": {}}
        general_form = {"model": self.name, "options": {"form": "general"}, **failure.same_input}
        if failure.cause == Cause.WEIGHTS:
            yield "Switch to GIN with ε = ½", {**GENERIC_WEIGHTS, **short_form}
        elif failure.cause == Cause.INPUT:
            yield "Switch to GIN (general form)", {**general_form, "init": "seeded"}
        elif failure.cause == Cause.AGGREGATOR:
            label = "Set ε to ½" if failure.model == self.name else "Switch to GIN (sum)"
            yield label, {**short_form, **failure.same_input}
            if failure.run.structure.has_dependent_inputs:
                yield "Switch to GIN (general form)", general_form

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        return one_hot_input(structure) if settings.init == "constructive" else structure

    def _keeps_own_apart(self, structure: Structure, settings: Settings) -> bool:
        """Whether no messages can pass for the node's own term, whatever the states are."""
        if self.option(settings, "train_epsilon"):
            return True
        return structure.kinds is not None and self.option(settings, "epsilon") != -1

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        """Whether the sum reveals the node's own colour, which makes the signature that of 1-WL."""
        has_fraction = not self.option(settings, "epsilon").is_integer()
        return self._keeps_own_apart(structure, settings) or (structure.weights is None and has_fraction)

    def own_weight(self, structure: Structure, settings: Settings) -> float | None:
        return None if self.only_splits(structure, settings) else 1 + self.option(settings, "epsilon")

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        if self.only_splits(structure, settings) and not self.has_virtual_node(settings):
            return refine_by_wl(structure, settings, self.first_rule(structure, settings))
        return super().refine(structure, settings)

    def rule(self, structure: Structure, settings: Settings) -> LinearPooling:
        """The count of each colour among the neighbours, plus 1 + ε at the node's own."""
        if self._keeps_own_apart(structure, settings):
            return LinearPooling.summed(structure)
        own = fingerprints.residues([1 + fingerprints.decimal(self.option(settings, "epsilon"))])
        factors = np.hstack([fingerprints.arc_factors(structure), np.repeat(own, structure.node_count, axis=1)])
        return LinearPooling(structure.with_loops(), factors, keeps_own=False)

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling | None:
        return self.rule(structure, settings) if self.option(settings, "form") == "short" else None

    def works_in_blocks(self, settings: Settings) -> bool:
        return self.option(settings, "form") == "short" and settings.init != "constructive"

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        if settings.init == "constructive":
            draw.arrays.update(constructive_weights(structure, draw.layer))
            return
        width = draw.inputs
        if self.option(settings, "form") == "general":
            draw.linear("f.0", width, draw.outputs)
            draw.linear("f.1", draw.outputs, draw.outputs)
            width = draw.outputs
        draw.linear("mlp.0", width, draw.outputs)
        draw.linear("mlp.1", draw.outputs, draw.outputs)
        draw.arc_kinds(structure.kind_names, width)
        if self.option(settings, "train_epsilon"):
            draw.arrays["epsilon"] = np.array([self.option(settings, "epsilon")])
        self.declare_virtual_node(draw, settings)

    def own_factor(self, layer: Layer) -> float:
        return 1 + float(layer["epsilon"] if layer.option("train_epsilon") else layer.option("epsilon"))

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        if layer.option("form") == "general":
            h = layer.linear("f.1", layer.activate(layer.linear("f.0", h)))
        heard = neighbours.sum(neighbours.send(layer, h))
        if layer.option("train_epsilon"):
            return heard + (1 + layer["epsilon"]) * neighbours.own(h)
        return heard.add(neighbours.own(h), alpha=1 + layer.option("epsilon"))

    def local_forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        from torch import relu

        activate = relu if layer.network.settings.init == "constructive" else layer.activate
        return activate(layer.linear("mlp.1", activate(layer.linear("mlp.0", self.aggregate(layer, h, neighbours)))))


MODELS = (GIN(),)
