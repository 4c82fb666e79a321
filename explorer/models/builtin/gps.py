"""A graph transformer in the style of GraphGPS."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer import progress
from explorer.arrays import Array, number_rows
from explorer.errors import LimitError
from explorer.models.declarations import (
    BETWEEN_WL_AND_3WL,
    Family,
    Verdict,
)
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.roles import ExactNetwork
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.refinement.fingerprints import Rule
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.spectra import eigenvector_feature, laplacian_spectra, projector_feature
from explorer.refinement.structure import Structure
from explorer.refinement.walks import return_feature
from explorer.refinement.wl import wl_rule

if TYPE_CHECKING:
    from torch import Tensor

MAX_NODES = 20_000


class GPS(ExactNetwork):
    """A graph transformer: attention over all nodes of a graph, beside a sum over the neighbours.

    The input gains a positional encoding, from which any power beyond 1-WL comes. The layers have no normalisation.

    Options:
        positional: "random-walk", "laplacian", "projectors" or "none".
        dimensions: the longest walk, or the number of eigenvectors.
        local: run the sum layer beside the attention.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "gps").separated
    True
    >>> compare(skip_links(8, 2), skip_links(8, 3), "gps", positional="none").separated
    False

    Rampášek, Galkin, Dwivedi, Luu, Wolf and Beaini, Recipe for a General, Powerful, Scalable Graph Transformer
    (2022).
    """

    name = "gps"
    title = "Graph transformer"
    summary = "Every node attends to all others, beside a sum over its neighbours. Its power is in the encoding."
    family = Family.BEYOND_WL
    rank = 35
    bounds = BETWEEN_WL_AND_3WL
    inits = ("seeded",)
    views = ("transformer", "spectrum")
    options = (
        Option(
            "positional",
            "Encoding",
            "random-walk",
            "Return chances of random walks, Laplacian eigenvectors, or their sign-free projectors.",
            ("none", "random-walk", "laplacian", "projectors"),
        ),
        Option("dimensions", "Encoding size", 8, "The longest walk, or the number of eigenvectors.", (), 1, 256),
        Option("local", "Sum the neighbours too", True, "Run a sum layer beside the attention."),
    )
    preset_summaries: ClassVar = {
        "Transformer (no encoding)": "Every node attends to all others, and sums its neighbours. It has no positions.",
    }
    presets: ClassVar = {
        "Transformer (random walks)": {},
        "Transformer (Laplacian)": {"positional": "laplacian"},
        "Transformer (projectors)": {"positional": "projectors"},
        "Transformer (no encoding)": {"positional": "none"},
    }

    def equation(self, settings: Settings) -> str:
        local = r" + (h_v + W_0 h_v + W_1 \sum_{u \in N(v)} h_u)" if self.option(settings, "local") else ""
        attention = r"\sum_{u \in V} \mathrm{softmax}_u (q_v \cdot k_u / \sqrt{d})\, V h_u"
        return rf"g_v = (h_v + {attention}){local},\quad h_v' = g_v + \mathrm{{MLP}}(g_v)"

    def blind_spot(self, settings: Settings) -> str:
        return "attention alone never looks at the edges, so within a graph it adds nothing to its input"

    def verdict_for(self, settings: Settings) -> Verdict:
        return "given the draw" if self.option(settings, "positional") == "laplacian" else "exact"

    def notes(self, run: ModelRun) -> list[str]:
        if self.option(run.settings, "positional") != "laplacian":
            return []
        notes = ["The sign of each eigenvector is arbitrary, so a difference may say nothing about the graph."]
        last = self.option(run.settings, "dimensions")
        spectra = run.remembered("laplacian", lambda: laplacian_spectra(run.structure, run.graph.parts))
        repeated = [s for _, spectrum in spectra for s in spectrum.spaces if len(s) > 1 and s[0] <= last]
        if repeated:
            cut = any(space[-1] > last for space in repeated)
            notes.append(
                "An eigenvalue repeats, so the basis of its eigenspace is arbitrary too"
                + (f", and {last} eigenvectors cut through that space." if cut else ".")
            )
        return notes

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        parts = structure.graph.parts
        count = structure.node_count
        if (largest := int(np.bincount(parts).max(initial=0))) > MAX_NODES:
            raise LimitError(f"attention is limited to graphs of {MAX_NODES:,} nodes, and this one has {largest:,}")
        encoding, size = self.option(settings, "positional"), self.option(settings, "dimensions")
        if encoding == "none":
            return structure
        if encoding == "random-walk":
            return structure.with_feature(return_feature(structure, size))
        spectra = laplacian_spectra(structure, parts)
        if encoding == "laplacian":
            return structure.with_feature(eigenvector_feature(spectra, count, size, settings.seed))
        return structure.with_feature(projector_feature(spectra, count, size))

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        """The local layer's signature, and the proportions of the colours in the node's own graph."""
        graph = structure.graph
        local_rule = wl_rule(structure) if self.option(settings, "local") else None

        def rule(colours: Array) -> Array:
            local = colours if local_rule is None else local_rule(colours)
            return number_rows(local, pooled_classes(graph, colours, "mean")[graph.parts])

        return rule

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        width = draw.outputs
        if draw.layer == 1:
            draw.linear("encode", draw.inputs, width, gain=2.0)
        for name, gain in (("query", 0.5), ("key", 0.5), ("value", 1.0), ("out", 1.0)):
            draw.linear(name, width, width, gain=gain)
        if self.option(settings, "local"):
            draw.linear("own", width, width, bias=False, gain=0.5)
            draw.linear("neighbours", width, width)
            draw.arc_kinds(structure.kind_names, width)
        draw.linear("mlp.0", width, 2 * width)
        draw.linear("mlp.1", 2 * width, width)

    def _encoded(self, layer: Layer, h: Tensor) -> Tensor:
        return layer.activate(layer.linear("encode", h)) if layer.number == 1 else h

    def attention(self, layer: Layer, h: Tensor, row: int, rows: Array) -> Tensor:
        """The weight that row `row` of the layer's input gives to each of `rows`, those of its graph's nodes."""
        h = self._encoded(layer, h)
        scores = layer.linear("key", h[layer.network.indices(rows)]) @ layer.linear("query", h[row])
        return (scores / h.shape[1] ** 0.5).softmax(dim=0)

    def _attend(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        import torch
        from torch.nn.functional import scaled_dot_product_attention

        network = layer.network
        parts = neighbours.structure.graph.parts
        order = np.argsort(parts[neighbours.nodes], kind="stable")
        asking, counts = np.unique(parts[neighbours.nodes], return_counts=True)
        queries = layer.linear("query", neighbours.own(h)).index_select(0, network.indices(order))
        every = h.index_select(0, network.indices(neighbours.row_of))
        sizes = np.bincount(parts).tolist()
        keys, values = (layer.linear(name, every).split(sizes) for name in ("key", "value"))
        heard = [queries[:0]]
        for part, own in zip(asking.tolist(), queries.split(counts.tolist()), strict=True):
            progress.report("Attending")
            heads = (rows[None, None] for rows in (own, keys[part], values[part]))
            heard.append(scaled_dot_product_attention(*heads)[0, 0])
        return layer.linear("out", torch.cat(heard).index_select(0, network.indices(np.argsort(order))))

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        h = self._encoded(layer, h)
        own = neighbours.own(h)
        mixed = own + self._attend(layer, h, neighbours)
        if layer.option("local"):
            heard = neighbours.sum(neighbours.send(layer, h))
            mixed = mixed + own + layer.linear("own", own) + layer.linear("neighbours", heard)
        return mixed + layer.linear("mlp.1", layer.activate(layer.linear("mlp.0", mixed)))


MODELS = (GPS(),)
