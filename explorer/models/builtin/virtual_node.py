"""The virtual node, an option of the plain message-passing networks (Gilmer et al., 2017)."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.models.declarations import Bounds, Case
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Ending, Refinement
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

VIRTUAL_NODE = Option("virtual_node", "Virtual node", False, "Add a node that sums its whole graph and tells all.")


class WithVirtualNode(MessagePassingNetwork):
    """With the option, a layer's output m_v becomes σ(m_v + W₂ asinh Σ σ(W₁h_u)), summed over the whole graph.

    The signature gains the graph's histogram of colours. asinh loses nothing, and keeps a large graph's sum in range.
    A subclass calls `declare_virtual_node` last, so that its other weights are the same with and without it.
    """

    options: ClassVar[tuple[Option, ...]] = (VIRTUAL_NODE,)

    def has_virtual_node(self, settings: Settings) -> bool:
        return bool(self.option(settings, VIRTUAL_NODE.name))

    def label(self, settings: Settings) -> str:
        label = super().label(settings)
        return f"{label} with a virtual node" if self.has_virtual_node(settings) else label

    def notes(self, run: ModelRun) -> list[str]:
        if not self.has_virtual_node(run.settings):
            return []
        return [
            "After the messages that the equation and the views show, each node also hears the virtual node. "
            "It tells apart nodes of different graphs, but no two graphs that 1-WL confuses."
        ]

    def bounds_in(self, case: Case) -> Bounds:
        if not self.has_virtual_node(case.settings):
            return super().bounds_in(case)
        bounds = super().bounds_in(replace(case, settings=case.settings.changed(virtual_node=False)))
        if bounds.upper and case.level != "graph" and case.structure.graph.graph_count > 1:
            return replace(bounds, upper=("3wl",))
        return bounds

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        if not self.has_virtual_node(settings):
            return super().refine(structure, settings)
        graph = structure.graph

        def with_histograms(rule: Rule) -> Rule:
            def joined(colours: Array) -> Array:
                return number_rows(rule(colours), pooled_classes(graph, colours, "sum")[graph.parts])

            return joined

        first_rule = self.first_rule(structure, settings)
        if first_rule is not None:
            first_rule = with_histograms(first_rule)
        ending: Ending = "growth" if self.only_splits(structure, settings) else "repeat"
        return Refinement(structure.colours, with_histograms(self.rule(structure, settings)), ending, first_rule)

    def declare_virtual_node(self, draw: WeightInit, settings: Settings) -> None:
        if self.has_virtual_node(settings):
            draw.linear("virtual.0", draw.inputs, draw.outputs)
            draw.linear("virtual.1", draw.outputs, draw.outputs, bias=False, gain=0.3)

    def local_forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        """The layer without the virtual node."""
        return super().forward(layer, h, neighbours)

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        from torch.nn.functional import embedding_bag

        local = self.local_forward(layer, h, neighbours)
        network = layer.network
        if not self.has_virtual_node(network.settings) or not len(local):
            return local
        graph = neighbours.structure.graph
        starts = network.indices(np.searchsorted(graph.parts, np.arange(graph.graph_count)))
        sent = layer.activate(layer.linear("virtual.0", h))
        sums = embedding_bag(network.indices(neighbours.row_of), sent, starts, mode="sum")
        told = layer.linear("virtual.1", sums.asinh())
        return layer.activate(local + told.index_select(0, network.indices(graph.parts[neighbours.nodes])))
