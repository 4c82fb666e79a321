"""HGT, the heterogeneous graph transformer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from explorer.models.builtin.gat import GAT
from explorer.models.builtin.relation_weights import declare_per_type, relation_names, typed_arcs
from explorer.models.declarations import (
    BELOW_WL,
    Cause,
    Failure,
    Family,
    Pooling,
    Suggestion,
)
from explorer.models.options import Option
from explorer.models.roles import MessagePassingNetwork
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.refinement.fingerprints import Rule
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


class HGT(MessagePassingNetwork):
    """The heterogeneous graph transformer.

    Keys, queries and values have weights for each node type, and scores and messages for each relation. One softmax
    covers all incoming edges, so it keeps the joint proportions of relation and colour.

    Options:
        heads: the number of attention heads.

    Attention cannot count, so on constant input the centre of a star is like a leaf:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import star
    >>> analyze(star(3), "hgt").explain(0, 1).cause
    'aggregator'

    Hu, Dong, Wang and Sun, Heterogeneous Graph Transformer (2020).
    """

    name = "hgt"
    title = "HGT"
    summary = "Attends over all incoming edges, with weights for each node type and each relation."
    family = Family.RELATIONS
    rank = 21
    bounds = BELOW_WL
    reads_relations = True
    inits = ("seeded",)
    views = ("attention", "schema")
    options = (
        Option("heads", "Heads", 2, "Attention heads; fewer where they do not divide the width.", least=1, most=256),
    )

    def equation(self, settings: Settings) -> str:
        return (
            r"h_v' = \sigma(g\, A_{\tau(v)} \mathrm{GELU}(\sum_{(u,r)} \alpha_{vur}\, V_u W_r^{msg})"
            r" + (1-g)\, h_v),\quad "
            r"\alpha_{vur} = \mathrm{softmax}_{(u,r)}\, \mu_r K_u W_r^{att} \cdot Q_v / \sqrt{d}"
        )

    def pooling(self, settings: Settings) -> Pooling:
        return "attention"

    def blind_spot(self, settings: Settings) -> str:
        return (
            "attention sums to one over all relations, which keeps the proportions of what arrives and loses the counts"
        )

    def why_only_bound(self, structure: Structure, settings: Settings) -> str | None:
        """Its messages have a bias, so no input makes them vanish."""
        return GAT().why_only_bound(structure.with_independent_inputs(), settings)

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause == Cause.AGGREGATOR:
            yield "Switch to RGCN (sum)", {"model": "rgcn", "within": "sum"}

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        """The node's colour and the joint distribution of (relation, colour): that of any softmax with a skip."""
        return GAT().rule(structure, settings)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        relations = len(relation_names(structure))
        width = draw.outputs
        heads = math.gcd(self.option(settings, "heads"), width)
        if draw.layer == 1:  # the skip needs equal widths
            declare_per_type(draw, "input", structure, draw.inputs, width)
        for name in ("key", "query", "value", "out"):
            declare_per_type(draw, name, structure, width, width)
        draw.matrices("attention", relations, width, width, heads)
        draw.matrices("message", relations, width, width, heads, gain=3.0)
        draw.normal("prior", relations, heads, spread=0.1)
        draw.arrays["prior"] += 1
        draw.normal("skip", len(draw.arrays["out.bias"]), 1, spread=0.1)

    def _input(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return typed_arcs(neighbours).input_types.linear(layer, "input", h) if layer.number == 1 else h

    def _sent(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods, by_type: str, by_relation: str) -> Tensor:
        """Arcs × heads × head width."""
        typed = typed_arcs(neighbours)
        projected = typed.input_types.linear(layer, by_type, self._input(layer, h, neighbours))
        rows = projected.index_select(0, neighbours.senders)
        return typed.arc_relations.transform(rows, layer[by_relation]).unflatten(1, layer[by_relation].shape[1:3])

    def attention(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        """Arcs × heads."""
        typed = typed_arcs(neighbours)
        keys = self._sent(layer, h, neighbours, "key", "attention")
        queries = typed.output_types.linear(layer, "query", neighbours.own(self._input(layer, h, neighbours)))
        products = (keys * queries.index_select(0, neighbours.receivers).view(keys.shape)).sum(2)
        priors = layer["prior"].index_select(0, typed.arc_relations.groups)
        return neighbours.softmax(products * priors / math.sqrt(keys.shape[2]))

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return self.attention(layer, h, neighbours).mean(1)

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        weighted = (
            self._sent(layer, h, neighbours, "value", "message") * self.attention(layer, h, neighbours)[:, :, None]
        )
        return neighbours.sum(neighbours.each(weighted.flatten(1)))

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        from torch.nn.functional import gelu

        types = typed_arcs(neighbours).output_types
        heard = types.linear(layer, "out", gelu(self.aggregate(layer, h, neighbours)))
        gate = layer["skip"].sigmoid().index_select(0, types.groups)
        return layer.activate(gate * heard + (1 - gate) * neighbours.own(self._input(layer, h, neighbours)))


MODELS = (HGT(),)
