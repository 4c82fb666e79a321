"""ID-GNN-Fast: counts of closed walks as input."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from explorer.models.builtin.encoded import SUM_LAYER, EncodedSum
from explorer.models.declarations import (
    BETWEEN_WL_AND_3WL,
    Family,
)
from explorer.models.options import Option
from explorer.models.settings import STABLE, Settings
from explorer.refinement.structure import Structure
from explorer.refinement.walks import closed_walk_feature, return_feature


class IDGNNFast(EncodedSum):
    """Sum layers on an input that gains the diagonals of A¹ to A^K.

    Those count each node's closed walks. Its ideal partition is 1-WL started from them.

    Options:
        walks: K, or 0 for as many as there are layers.
        normalised: take powers of GCN's matrix in place of A.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "idgnn-fast", walks=2).separated
    False
    >>> compare(skip_links(8, 2), skip_links(8, 3), "idgnn-fast", walks=3).separated
    True

    You, Gomes-Selman, Ying and Leskovec, Identity-aware Graph Neural Networks (2021).
    """

    name = "idgnn-fast"
    title = "ID-GNN-Fast"
    summary = "Gives each node its counts of closed walks as input, then sums the neighbours as usual."
    family = Family.BEYOND_WL
    rank = 30
    bounds = BETWEEN_WL_AND_3WL
    costly = True
    views = ("walks", "spectrum")
    options = (
        Option("walks", "Longest walk", 0, "The longest closed walk; 0 for as many as there are layers.", (), 0, 1000),
        Option("normalised", "Normalised", False, "Take powers of GCN's matrix, as GraphGym does, not raw counts."),
    )
    preset_summaries: ClassVar = {
        "ID-GNN-Fast (normalised)": "Gives each node its closed walks, weighted by degrees as in GCN, then sums.",
    }
    presets: ClassVar = {"ID-GNN-Fast": {}, "ID-GNN-Fast (normalised)": {"normalised": True}}

    def equation(self, settings: Settings) -> str:
        matrix = r"\hat{A}" if self.option(settings, "normalised") else "A"
        return rf"x_v \leftarrow x_v \,\Vert\, (({matrix}^k)_{{vv}})_{{k \leq K}},\quad {SUM_LAYER}"

    def input_follows_depth(self, settings: Settings) -> bool:
        return not self.option(settings, "walks")

    def walk_length(self, structure: Structure, settings: Settings) -> int:
        """For `stable`, long enough for any two components: with n nodes, each count follows from the last n."""
        if self.option(settings, "walks"):
            return self.option(settings, "walks")
        if settings.layers != STABLE:
            return int(settings.layers)
        return int(np.sort(np.bincount(structure.components()))[-2:].sum()) if structure.node_count else 0

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        length = self.walk_length(structure, settings)
        if self.option(settings, "normalised"):
            # GCN's D^−½AD^−½ is similar to D⁻¹A by a diagonal matrix, so their powers have the same diagonals.
            feature = return_feature(structure.with_one_loop_each(), length)
        else:
            feature = closed_walk_feature(structure, length)
        return structure.with_feature(feature) if length else structure


MODELS = (IDGNNFast(),)
