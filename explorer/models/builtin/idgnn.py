"""ID-GNN, the identity-aware graph neural network."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Array
from explorer.models.base import LinkReading
from explorer.models.builtin.rooted import Rooted
from explorer.models.declarations import (
    BETWEEN_WL_AND_3WL,
    Family,
)
from explorer.models.model_run import ModelRun
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import PRIMES, Rule
from explorer.refinement.linear import LinearPooling, projected_inputs
from explorer.refinement.rooted import check_arcs, refine_whole_copies
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


class IDGNN(Rooted):
    """Message passing in each node's ego network, with that node marked as the root.

    The root sends its messages through weights of its own, and only its output is kept. Its ideal class is its 1-WL
    colour in the marked copy. With k layers it counts closed walks of up to k steps.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "idgnn", layers=2).separated
    False
    >>> compare(skip_links(8, 2), skip_links(8, 3), "idgnn", layers=3).separated
    True

    You, Gomes-Selman, Ying and Leskovec, Identity-aware Graph Neural Networks (2021).
    """

    name = "idgnn"
    title = "ID-GNN"
    summary = "Marks each node in turn in its own ego network, so it notices walks that return: it can count cycles."
    family = Family.BEYOND_WL
    rank = 31
    bounds = BETWEEN_WL_AND_3WL
    marks_root = True
    views = ("ego", "ties")

    def equation(self, settings: Settings) -> str:
        return (
            r"h_u' = \sigma(W_0 h_u + \sum_{s \in N(u)} \mathrm{MSG}_{[s = v]}(h_s)),"
            r"\quad z_v = h_v \ \mathrm{in\ the\ ego\ network\ of}\ v"
        )

    def radius(self, structure: Structure, rounds: int) -> int:
        """The mark must travel out and back."""
        return rounds // 2 if structure.two_way else rounds

    def labels(self, settings: Settings, hops: Array) -> Array:
        return (hops == 0).astype(np.int64)

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling:
        return LinearPooling.summed(structure)

    def marked_first_rule(self, structure: Structure, copies: Arcs, origins: Array, marks: Array) -> Rule | None:
        """Layer 1 adds up the rows [x ‖ mark·x]."""
        if not structure.has_dependent_inputs:
            return None
        pooling = LinearPooling.summed(copies)
        plain, marked = (projected_inputs(structure, entrywise=pooling.entrywise, copy=half) for half in (0, 1))
        return partial(pooling.of_rows, (plain[:, origins] + marked[:, origins] * (marks > 0)) % PRIMES)

    def read_links(self, run: ModelRun, links: Array) -> LinkReading:
        """Mark the source, and read both ends."""
        sources, which = np.unique(links[:, 0], return_inverse=True)
        count = run.graph.node_count
        check_arcs(len(sources) * count)
        marks = (sources[:, None] == np.arange(count)).astype(np.int64)
        refinement = refine_whole_copies(run.prepared, marks, partial(self.marked_first_rule, run.prepared))
        return LinkReading(refinement, links + which[:, None] * count)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        draw.linear("own", draw.inputs, draw.outputs, bias=False)
        draw.linear("neighbours", 2 * draw.inputs, draw.outputs, gain=2.0)
        draw.arc_kinds(structure.kind_names, 2 * draw.inputs)

    def rooted_forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods, labels: Array) -> Tensor:
        """Everyone sends [h ‖ 0] and the root [h ‖ h], so one matrix holds both MSG₀ and MSG₁."""
        import torch

        sent = torch.cat([h, h * layer.network.tensor(labels[:, None])], dim=1)
        heard = layer.linear("neighbours", neighbours.sum(neighbours.send(layer, sent)))
        return layer.activate(layer.linear("own", neighbours.own(h)) + heard)


MODELS = (IDGNN(),)
