"""Distance encoding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.models.base import LinkReading
from explorer.models.builtin.encoded import SUM_LAYER, EncodedSum
from explorer.models.builtin.rooted import Rooted
from explorer.models.declarations import (
    NO_BOUNDS,
    Bounds,
    Case,
    Cause,
    Failure,
    Family,
    Suggestion,
    Verdict,
)
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer, Network, States
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.prose import listed, shortened
from explorer.refinement.anchors import distances_to, named_sets, sets_text
from explorer.refinement.features import Feature
from explorer.refinement.history import Refinement
from explorer.refinement.rooted import check_arcs, refine_whole_copies
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

_CODE_WIDTH = 10


def distance_code(distances: Array) -> Array:
    """One-hot for "unreachable" and 0 to 7 or more, then sin d, which keeps any two multisets of distances apart."""
    one_hot = np.eye(_CODE_WIDTH - 1)[np.minimum(distances + 1, _CODE_WIDTH - 2)]
    return np.concatenate([one_hot, np.sin(distances)[..., None]], axis=-1)


class _EachNodeItsOwnTarget(EncodedSum):
    late_inputs = _CODE_WIDTH


class DistanceEncoding(Rooted):
    """Sum layers on an input that gains each node's distances to a set of targets.

    Without `targets`, each node is in turn the target, and only its own output is kept. With them, one labelling
    serves every node. For a link, the targets are its two ends.

    Options:
        targets: node names, as in 'a,b'.
        cap: distances above this count as this; 0 for no cap.

    Of these two 4-regular graphs, which 1-WL confuses, only the first has triangles:

    >>> from explorer import compare
    >>> from explorer.graph.generators import skip_links
    >>> compare(skip_links(8, 2), skip_links(8, 3), "de", layers=2).separated
    True

    Li, Wang, Wang and Leskovec, Distance Encoding (2020).
    """

    name = "de"
    title = "Distance encoding"
    summary = "Labels every node with its distance to a target node or set, then sums the neighbours as usual."
    family = Family.BEYOND_WL
    rank = 32
    bounds = Bounds(lower=("idgnn",), upper=("3wl",))
    anchor_blind_spot = "The targets are equally far from both."
    views = ("distances", "ties")
    options = (
        Option("targets", "Target set", "", "Node names, as in 'a,b'. Without any, each node is its own target."),
        Option("cap", "Distance cap", 0, "Distances above this count as this; 0 for no cap.", (), 0, 1000),
    )

    def equation(self, settings: Settings) -> str:
        return rf"x_u \leftarrow x_u \,\Vert\, \{{\!\!\{{\, d(u, t) : t \in S \,\}}\!\!\}},\quad {SUM_LAYER}"

    def verdict_for(self, settings: Settings) -> Verdict:
        return "given the draw" if self.option(settings, "targets").strip() else "exact"

    def bounds_in(self, case: Case) -> Bounds:
        if case.level == "link":
            return NO_BOUNDS  # it marks both ends, which can beat 3-WL
        bounds = super().bounds_in(case)
        structure = case.structure
        # In time, a mark tells every node its distance. ID-GNN's first sum may lose some of other inputs.
        if bounds.upper and structure.two_way and structure.weights is None and not structure.has_dependent_inputs:
            return Bounds(bounds.lower, ("idgnn", *bounds.upper))
        return bounds

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause == Cause.ANCHORS and failure.node is not None:
            yield f"Make {shortened(failure.node, 24)} the target", {"targets": sets_text([[failure.node]])}

    def targets(self, structure: Structure, settings: Settings) -> Array:
        sets = named_sets(structure.graph, self.option(settings, "targets"))[0]
        return np.unique(np.concatenate(sets)) if sets else np.zeros(0, dtype=np.int64)

    def _has_targets(self, structure: Structure, settings: Settings) -> bool:
        return bool(len(self.targets(structure, settings)))

    def notes(self, run: ModelRun) -> list[str]:
        missing = named_sets(run.graph, self.option(run.settings, "targets"))[1]
        return [f"Left out of the target set, as no node has the name: {listed(missing)}."] if missing else []

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        return {"targets": [structure.graph.names[node] for node in self.targets(structure, settings)]}

    def radius(self, structure: Structure, rounds: int) -> int:
        return rounds

    def labels(self, settings: Settings, hops: Array) -> Array:
        cap = self.option(settings, "cap")
        return np.minimum(hops, cap) if cap else hops

    def distances(self, structure: Structure, settings: Settings, targets: Array) -> Array:
        """Each node's capped distances to the targets, in rising order (targets × n); -1 is unreachable."""
        check_arcs(len(targets) * structure.node_count * _CODE_WIDTH)
        return np.sort(self.labels(settings, distances_to(structure, targets)), axis=0)

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        if not self._has_targets(structure, settings):
            return structure
        distances = self.distances(structure, settings, self.targets(structure, settings))
        return structure.with_feature(
            Feature("distances", number_rows(*distances), distance_code(distances).sum(axis=0))
        )

    def refine(self, structure: Structure, settings: Settings, roots: Array | None = None) -> Refinement:
        if self._has_targets(structure, settings):
            return EncodedSum().refine(structure, settings)
        return super().refine(structure, settings, roots)

    def read_links(self, run: ModelRun, links: Array) -> LinkReading:
        """Each link's two ends are the target set."""
        if self._has_targets(run.structure, run.settings):
            return super().read_links(run, links)
        count = run.graph.node_count
        ends, which = np.unique(np.sort(links, axis=1), axis=0, return_inverse=True)
        check_arcs(len(ends) * count)
        distances = np.hstack([self.distances(run.structure, run.settings, pair) for pair in ends])
        labels = number_rows(*distances).reshape(len(ends), count)
        return LinkReading(refine_whole_copies(run.structure, labels), links + which.reshape(-1, 1) * count)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        layers = EncodedSum() if self._has_targets(structure, settings) else _EachNodeItsOwnTarget()
        layers.declare(draw, structure, settings)

    def rooted_forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods, labels: Array) -> Tensor:
        import torch

        if layer.number == 1:
            h = torch.cat([h, layer.network.tensor(distance_code(labels))], dim=1)
        return EncodedSum().forward(layer, h, neighbours)

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        if self._has_targets(network.structure, network.settings):
            return EncodedSum().states(network, refinement)
        return super().states(network, refinement)

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        if self._has_targets(network.structure, network.settings):
            return EncodedSum().full_forward(network, x)
        return super().full_forward(network, x)


MODELS = (DistanceEncoding(),)
