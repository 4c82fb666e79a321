"""What ID-GNN and distance encoding share: the layers run once for each root, and only the root's output is kept."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Array, first_members
from explorer.models.model_run import ModelRun
from explorer.models.roles import ExactNetwork
from explorer.models.runtime.devices import require_memory
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.network import Layer, Network, States
from explorer.models.settings import STABLE, Settings
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import Rule
from explorer.refinement.history import Refinement
from explorer.refinement.rooted import Copies, RootedRefinement, rooted_copies
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

#: Training runs one network again and again.
_every_root: WeakKeyDictionary[Network, Copies] = WeakKeyDictionary()


class Rooted(ExactNetwork):
    inits = ("seeded",)
    costly = True

    def radius(self, structure: Structure, rounds: int) -> int:
        """How far from a root its copy must differ from the unmarked graph."""
        raise NotImplementedError

    def labels(self, settings: Settings, hops: Array) -> Array:
        """What each node is told, given its distance to the root."""
        raise NotImplementedError

    def rooted_forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods, labels: Array) -> Tensor:
        raise NotImplementedError

    def marked_first_rule(self, structure: Structure, copies: Arcs, origins: Array, marks: Array) -> Rule | None:
        """Round 1 on the marked copies, where it is not that of 1-WL."""
        return None

    def refine(self, structure: Structure, settings: Settings, roots: Array | None = None) -> Refinement:
        asked = math.inf if settings.layers == STABLE or roots is not None else int(settings.layers)
        radius, labels = partial(self.radius, structure), partial(self.labels, settings)
        return RootedRefinement(structure, radius, labels, asked, roots, partial(self.marked_first_rule, structure))

    def focused(self, run: ModelRun, nodes: Array) -> Refinement:
        if run.refinement.stable_at is not None:
            return run.refinement
        return run.remembered(("focused", *nodes.tolist()), lambda: self.refine(run.prepared, run.settings, nodes))

    def _copies(self, network: Network, roots: Array) -> Copies:
        copies = rooted_copies(network.structure, roots, network.depth, self.radius(network.structure, network.depth))
        rows = len(copies.origins)
        if copies.structure.kinds is not None:
            rows += len(copies.structure.senders)  # each arc has a message of its own
        require_memory(rows * (network.input_width + 3 * network.width) * 8, "use fewer layers or a narrower model")
        return copies

    def _root_states(self, network: Network, copies: Copies, x: Tensor) -> Iterator[Tensor]:
        h = x.index_select(0, network.indices(copies.origins))
        roots = network.indices(copies.root_rows)
        labels = self.labels(network.settings, copies.hops)
        yield h.index_select(0, roots)
        for number in range(1, network.depth + 1):
            # Nodes stand in order of distance, so those that can still reach their root come first.
            needed = np.flatnonzero(copies.hops <= network.depth - number)
            neighbours = Neighbourhoods(network, copies.structure, needed, np.arange(len(h)))
            h = self.rooted_forward(network.layer(number), h, neighbours, labels[: len(h)])
            yield h.index_select(0, roots)

    def states(self, network: Network, refinement: Refinement) -> Iterator[States]:
        roots = first_members(refinement.ideal(network.depth))
        x = network.tensor(network.structure.input_rows(np.arange(network.structure.node_count)))
        for number, h in enumerate(self._root_states(network, self._copies(network, roots), x)):
            classes = refinement.ideal(number)
            yield States(h.index_select(0, network.indices(first_members(classes[roots]))), classes)

    def full_forward(self, network: Network, x: Tensor) -> Tensor:
        if network not in _every_root:
            _every_root[network] = self._copies(network, np.arange(len(x)))
        return list(self._root_states(network, _every_root[network], x))[-1]
