"""GAT, the graph attention network."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import number_rows
from explorer.models.builtin.pooling import mean_rule
from explorer.models.builtin.virtual_node import WithVirtualNode
from explorer.models.declarations import (
    BELOW_WL,
    Family,
    Pooling,
)
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.refinement.fingerprints import Rule
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


_SLOPE = 0.2


class GAT(WithVirtualNode):
    """Graph attention with one head: h′_v = σ(W Σ α_vu h_u), over the node and its neighbours.

    The α_vu are a softmax of learned scores. They sum to one, so the layer keeps the proportions of the colours and
    loses their counts.

    Options:
        virtual_node: add a node that sums the whole graph, and that every node hears.

    On constant input it confuses the centre of a star with a leaf:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "gat").explain(0, 1).cause
    'aggregator'

    Veličković, Cucurull, Casanova, Romero, Liò and Bengio, Graph Attention Networks (2018).
    """

    name = "gat"
    title = "GAT"
    summary = "Averages the node and its neighbours with learned attention. Like a mean, it cannot count."
    family = Family.MESSAGE_PASSING
    rank = 15
    bounds = BELOW_WL
    replaces_loops = True

    def equation(self, settings: Settings) -> str:
        return (
            r"h_v' = \sigma(W \sum_{u \in N(v) \cup \{v\}} \alpha_{vu} h_u),\quad "
            r"\alpha_{vu} = \mathrm{softmax}_u\, \mathrm{LeakyReLU}(a_1 \cdot W h_v + a_2 \cdot W h_u)"
        )

    def pooling(self, settings: Settings) -> Pooling:
        return "attention"

    def blind_spot(self, settings: Settings) -> str:
        return "attention sums to one, so it keeps the proportions of the colours and loses their counts"

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        if structure.weights is not None and (structure.has_numbers or (structure.weights <= 0).any()):
            return "weighted messages can vanish or cancel, and attention then shows nothing of their senders"
        return None

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        if structure.weights is None:
            return mean_rule(structure, keeps_own=True)
        # Weights scale the messages but not the softmax, so the plain proportions count as well.
        weighted, plain = mean_rule(structure, True), mean_rule(replace(structure, weights=None), True)
        return lambda colours: number_rows(weighted(colours), plain(colours))

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        draw.linear("linear", draw.inputs, draw.outputs, gain=2.0)
        draw.normal("receiver", draw.outputs, spread=0.5 / np.sqrt(draw.outputs))
        draw.normal("sender", draw.outputs, spread=0.5 / np.sqrt(draw.outputs))
        draw.arc_kinds(structure.kind_names, draw.inputs)
        self.declare_virtual_node(draw, settings)

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        from torch.nn.functional import leaky_relu

        messages = neighbours.send(layer, h)
        weight = layer["linear.weight"]
        of_receiver = (neighbours.own(h) @ (layer["receiver"] @ weight)).index_select(0, neighbours.receivers)
        of_sender = (messages.table @ (layer["sender"] @ weight)).index_select(0, messages.rows)
        return neighbours.softmax(leaky_relu(of_receiver + of_sender, _SLOPE)[:, None])[:, 0]

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return neighbours.sum(neighbours.send(layer, h), self.coefficients(layer, h, neighbours))

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        return layer.linear("linear", aggregate)


MODELS = (GAT(),)
