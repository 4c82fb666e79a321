"""P-GNN, the position-aware graph neural network."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, concatenated_ranges, first_members, number_rows
from explorer.graph import Graph
from explorer.models.declarations import (
    RESEEDS,
    Cause,
    Failure,
    Family,
    Suggestion,
)
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.roles import ExactNetwork
from explorer.models.runtime.network import Layer, Network, States
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import Settings
from explorer.prose import listed, shortened
from explorer.refinement import fingerprints
from explorer.refinement.anchors import Anchored, named_sets, sampled_sets, sets_text
from explorer.refinement.fingerprints import PRIMES
from explorer.refinement.history import Refinement
from explorer.refinement.linear import projected_inputs
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

#: So many pairs of a node and a set keep their messages in the processor's cache.
_SLOTS_AT_ONCE = 4096


def anchored(structure: Structure) -> Anchored:
    assert isinstance(structure, Anchored), "P-GNN needs its prepared structure"
    return structure


def _as_key(residues: Array) -> Array:
    """Four residues as one negative number, which no key of a distance and a state is."""
    halves = residues[:2] << np.uint64(32) | residues[2:]
    mixed = fingerprints.scramble(halves[0].view(np.int64), lanes=1)[0] + halves[1]
    return (mixed | np.uint64(2**63)).view(np.int64)


class _Positions:
    """The rule for z, which holds the classes of h between rounds. Both only split."""

    def __init__(self, structure: Anchored) -> None:
        self._structure = structure
        self._states = structure.colours
        self._settled = False
        self._is_first_round = True

    def _heard(self, entries: Array, nodes: Array, inputs: Array | None) -> Array:
        """A key for the distance and the state of each entry's anchor. `inputs` are rows that may be all zeros."""
        reach = self._structure.reach
        anchors = reach.anchors[entries]
        steps = reach.distances[entries].astype(np.int64) + 1
        heard = steps * class_count(self._states) + np.where(steps == 0, 0, self._states[anchors])
        if inputs is not None:
            # A node whose input is all zeros hears only the product s·x of an anchor's closeness and input.
            is_zero = np.count_nonzero(inputs[:, nodes], axis=0) == 0
            products = fingerprints.times(inputs[:, anchors[is_zero]], fingerprints.reciprocals(steps[is_zero]))
            heard[is_zero] = _as_key(products)
        return heard

    def _signatures(self, inputs: Array | None) -> tuple[Array, Array]:
        """The residues of what each node hears: from the sets in their order, and from all of them pooled."""
        count = self._structure.node_count
        reach = self._structure.reach
        set_count = len(self._structure.sets)
        could_split = np.bincount(self._states)[self._states] > 1
        set_factors = fingerprints.random_residues(np.arange(set_count), salt=5)
        in_order = np.zeros((len(PRIMES), count), dtype=np.uint64)
        pooled = np.zeros_like(in_order)
        for number in range(set_count):
            progress.report("Refining positions", number / set_count)
            span = reach.of_sets(number, number + 1, count)
            listeners = reach.slots[span] - number * count
            kept = np.flatnonzero(could_split[listeners])
            nodes = listeners[kept]
            keys = fingerprints.random_residues(self._heard(span.start + kept, nodes, inputs))
            sums = fingerprints.reduced(fingerprints.add_up(nodes, keys, count, len(PRIMES)))
            means = fingerprints.times(sums, self._reciprocals.take(np.bincount(nodes, minlength=count), axis=1))
            pooled += means
            in_order += fingerprints.times(means, set_factors[:, number, None])
        return in_order, pooled

    @cached_property
    def _reciprocals(self) -> Array:
        """Of each number of anchors that a node may hear from a set."""
        structure = self._structure
        count = structure.node_count
        spans = (structure.reach.of_sets(number, number + 1, count) for number in range(len(structure.sets)))
        most = max(np.bincount(structure.reach.slots[span] % count).max() for span in spans)
        return fingerprints.reciprocals(np.arange(most + 1))

    def __call__(self, before: Array) -> Array | None:
        count = self._structure.node_count
        states = self._states
        if self._settled or not count:
            return None
        may_hide_distances = self._is_first_round and self._structure.has_numbers
        self._is_first_round = False
        signatures = self._signatures(projected_inputs(self._structure) if may_hide_distances else None)
        in_order, pooled = (number_rows(states, *fingerprints.reduced(residues)) for residues in signatures)
        self._states = pooled
        self._settled = class_count(pooled) == class_count(states) and not may_hide_distances
        return None if self._settled and class_count(in_order) == class_count(before) else in_order


class _NodeTerms(NamedTuple):
    """W₀h, and W₁ applied to each half of its input, once for each node."""

    own: Tensor
    near: Tensor
    anchor: Tensor

    @classmethod
    def of(cls, layer: Layer, h: Tensor) -> _NodeTerms:
        return cls(layer.linear("own", h), layer.linear("near", h), layer.linear("anchor", h))


def _mean_messages(layer: Layer, terms: _NodeTerms, entries: Array | slice) -> Tensor:
    """M_j for each slot, given all the entries of those slots."""
    from torch.nn.functional import embedding_bag

    network = layer.network
    reach = anchored(network.structure).reach
    slots = reach.slots[entries]
    nodes = network.indices(slots % len(terms.own))
    pair = terms.near.index_select(0, nodes)
    pair += terms.anchor.index_select(0, network.indices(reach.anchors[entries]))
    messages = terms.own.index_select(0, nodes).addcmul_(pair, network.tensor(reach.closeness(entries)[:, None]))
    starts = network.indices(np.flatnonzero(np.diff(slots, prepend=-1)))
    return embedding_bag(network.indices(np.arange(len(slots))), layer.activate(messages), starts, mode="mean")


class PGNN(ExactNetwork):
    """The position-aware network: each node hears sets of anchors, and never its neighbours.

    An anchor's message is scaled by s = 1/(d + 1), where d is its distance. The output has one entry for each set,
    and its verdicts hold for those sets alone.

    Options:
        anchors: sets of node names, as in '2; 3; 1,2'. Without any, sets are drawn by the seed.
        copies: c, where c·log₂n sets are drawn at each scale.
        cutoff: anchors further away than this count as unreachable; 0 for none.
        members: hear the "nearest" anchors of each set, or "all".

    The ends of a path are symmetric. An anchor at one tells them apart, and one in the middle does not:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import path
    >>> analyze(path(5), "pgnn", anchors="0").explain(0, 4).collide
    False
    >>> analyze(path(5), "pgnn", anchors="2").explain(0, 4).cause
    'anchors'

    You, Ying and Leskovec, Position-aware Graph Neural Networks (2019).
    """

    name = "pgnn"
    title = "P-GNN"
    summary = "Places each node by its distances to random sets of anchors, so it can tell even symmetric nodes apart."
    family = Family.POSITION
    rank = 37
    verdict = "given the draw"
    inits = ("seeded",)
    anchor_blind_spot = (
        "Every anchor set is equally far from both, and P-GNN hears only its anchors, never the neighbours."
    )
    views = ("anchors",)
    options = (
        Option("anchors", "Anchor sets", "", "Node names, as in '2; 3; 1,2'. Without any, sets are drawn by the seed."),
        Option("copies", "Sets per scale (c)", 1.0, "Draw c·log₂n sets at each scale.", (), 0.01, 100),
        Option("cutoff", "Cut-off (q)", 0, "Anchors over q hops away count as unreachable; 0 for none.", (), 0, 1000),
        Option("members", "Heard of each set", "nearest", "The nearest anchors, or all.", ("nearest", "all")),
    )

    def equation(self, settings: Settings) -> str:
        over = r"u \in S_j" + (r"\ \mathrm{nearest}" if self.option(settings, "members") == "nearest" else "")
        return (
            rf"M_j = \mathrm{{mean}}_{{{over}}}\, \sigma(W_0 h_v + W_1\, s(v,u)\,(h_v \Vert h_u)),\quad "
            r"z_v[j] = \tanh(w \cdot M_j),\quad h_v' = \mathrm{mean}_j\, M_j"
        )

    def anchor_sets(self, graph: Graph, settings: Settings) -> list[Array]:
        placed = named_sets(graph, self.option(settings, "anchors"))[0]
        return placed or sampled_sets(graph, settings.seed, self.option(settings, "copies"))

    def notes(self, run: ModelRun) -> list[str]:
        placed, missing = named_sets(run.graph, self.option(run.settings, "anchors"))
        which = "these anchor sets" if placed else f"the anchor sets drawn with seed {run.settings.seed}"
        notes = [f"This verdict holds for {which}; others could give another."]
        if missing:
            notes.append(f"Left out of the anchor sets, as no node has the name: {listed(missing)}.")
        if run.structure.kinds is not None or run.structure.weights is not None:
            notes.append("P-GNN counts hops, so the kinds and weights of edges play no part.")
        return notes

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        names = structure.graph.names
        return {"anchor_sets": [[names[node] for node in nodes.tolist()] for nodes in anchored(structure).sets]}

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        if failure.cause != Cause.ANCHORS or failure.node is None:
            return
        settings = failure.run.settings
        if not self.option(settings, "anchors"):
            for seed in range(settings.seed + 1, settings.seed + 1 + RESEEDS):
                yield f"Redraw the sets with seed {seed}", {"seed": seed}
        sets = self.provenance(failure.run.prepared, settings)["anchor_sets"]
        yield f"Add the set {{{shortened(failure.node, 24)}}}", {"anchors": sets_text([*sets, [failure.node]])}

    def remedies(self, failure: Failure) -> Iterator[Suggestion]:
        """Only anchors can tell symmetric nodes apart, and nothing can tell isomorphic graphs apart."""
        if failure.cause == Cause.SYMMETRIC and failure.node is not None:
            switch = failure.switch_to(self.name)
            yield "Switch to P-GNN", switch
            label = f"Switch to P-GNN with the anchor {shortened(failure.node, 24)}"
            yield label, {**switch, "anchors": sets_text([[failure.node]])}

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        return Anchored(
            **{field.name: getattr(structure, field.name) for field in fields(Structure)},
            sets=tuple(self.anchor_sets(structure.graph, settings)),
            cutoff=self.option(settings, "cutoff") or math.inf,
            nearest=self.option(settings, "members") == "nearest",
        )

    def refine(self, structure: Structure, settings: Settings) -> Refinement:
        return Refinement(structure.colours, _Positions(anchored(structure)), "told")

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        draw.linear("own", draw.inputs, draw.outputs)
        draw.linear("near", draw.inputs, draw.outputs, bias=False, gain=2.0)
        draw.linear("anchor", draw.inputs, draw.outputs, bias=False, gain=2.0)
        draw.normal("w", draw.outputs, spread=0.5 / math.sqrt(draw.outputs))

    def set_messages(self, layer: Layer, h: Tensor, slots: Array) -> Tensor:
        """M_j for each of the slots (set × n + node)."""
        reach = anchored(layer.network.structure).reach
        starts = np.searchsorted(reach.slots, slots)
        lengths = np.searchsorted(reach.slots, slots, side="right") - starts
        return _mean_messages(layer, _NodeTerms.of(layer, h), concatenated_ranges(starts, lengths))

    def passes(self, network: Network, x: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """z and h′ of each layer."""
        import torch

        structure = anchored(network.structure)
        count = len(x)
        sets = len(structure.sets)
        step = max(1, _SLOTS_AT_ONCE // max(count, 1))
        for number in range(1, network.depth + 1):
            layer = network.layer(number)
            terms = _NodeTerms.of(layer, x)
            positions = []
            total = x.new_zeros(count, network.width)
            for first in range(0, sets, step):
                progress.report("Running P-GNN", first / sets)
                last = min(first + step, sets)
                slots = [*range(first * count, last * count, _SLOTS_AT_ONCE), last * count]
                spans = pairwise(np.searchsorted(structure.reach.slots, slots))
                blocks = [_mean_messages(layer, terms, slice(*span)) for span in spans]
                messages = torch.cat(blocks or [x.new_zeros(0)]).view(last - first, count, network.width)
                positions.append((messages @ layer["w"]).tanh().T)
                total += messages[0] if len(messages) == 1 else messages.sum(dim=0)  # a sum of one would copy it
            x = total / sets
            yield torch.cat(positions, dim=1), x

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        x = network.tensor(network.structure.input_rows(np.arange(network.structure.node_count)))
        for number, rows in enumerate([x, *(z for z, _ in self.passes(network, x))]):
            classes = refinement.ideal(number)
            yield States(rows.index_select(0, network.indices(first_members(classes))), classes)

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        """The position output z, with a column for each anchor set."""
        return [x, *(z for z, _ in self.passes(network, x))][-1]


MODELS = (PGNN(),)
