"""What the models that add features share: a sum layer whose first step mixes the input's parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.runtime.wl_on_device import refine_by_wl
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

SUM_LAYER = r"h_v' = \sigma(W_0 h_v + W_1 \sum_{u \in N(v)} h_u)"


class EncodedSum(MessagePassingNetwork):
    """Layer 1 sends σ(Ex) rather than x: a plain sum would lose which label came with which added feature."""

    inits = ("seeded",)
    #: Inputs that the model adds while it runs, beyond those of its prepared structure.
    late_inputs = 0

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        return refine_by_wl(structure, settings)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        inputs = draw.inputs
        if draw.layer == 1:
            inputs += self.late_inputs
            draw.linear("encode", inputs, draw.outputs, gain=2.0)
        draw.linear("own", inputs, draw.outputs, bias=False)
        draw.linear("neighbours", draw.outputs, draw.outputs)
        draw.arc_kinds(structure.kind_names, draw.outputs)

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        if layer.number == 1:
            h = layer.activate(layer.linear("encode", h))
        return neighbours.sum(neighbours.send(layer, h))

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        return layer.linear("own", own) + layer.linear("neighbours", aggregate)
