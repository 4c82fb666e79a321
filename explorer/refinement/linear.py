"""The exact round of a layer that adds up what it hears.

Later layers add up states that are linearly independent, so counting colours describes them. The first layer adds up
the input rows themselves, and those can be dependent: 1 + 3 equals 2 + 2, and the one-hot rows (f, dev) + (m, ops)
equal (f, ops) + (m, dev). Its signature is the pooled row, held as a random projection modulo four primes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array, class_count
from explorer.refinement import fingerprints
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import PRIMES, Rule
from explorer.refinement.structure import Structure

_PROJECTION_SALT = 100


def projected_inputs(structure: Structure, *, entrywise: bool = False, copy: int = 0) -> Array:
    """Each node's input row as four residues (4 × n), so that sums of rows are equal when those of the residues are.

    With `entrywise`, each entry passes through a nonlinearity first, which makes its distinct values independent. A
    row of zeros projects to zero either way. Each `copy` is an independent projection.
    """
    total = np.zeros((len(PRIMES), structure.node_count), dtype=np.uint64)
    for number, feature in enumerate(structure.features):
        salt = _PROJECTION_SALT + copy * len(structure.features) + number
        if feature.exact is None:
            total += fingerprints.random_residues(feature.classes, salt)
        else:
            total += feature.exact.projected(salt, entrywise)[:, feature.classes]
    return total % PRIMES


@dataclass(frozen=True, eq=False)
class LinearPooling:
    """Each node adds up its arcs' messages, each times its factor. Called with colours, it is a `Rule`."""

    arcs: Arcs
    #: The residues of each arc's factor.
    factors: Array
    #: Whether the node's own state has weights of its own, so that it is never mistaken for a message.
    keeps_own: bool
    #: A number for each arc, where arcs with different numbers can never make up for one another.
    groups: Array | None = None
    #: Whether a kind of arc sends σ(h + e), as in GINE, and not W h with a matrix of its own, as in RGCN.
    activates_kinds: bool = True

    @classmethod
    def summed(cls, arcs: Arcs, *, activates_kinds: bool = True) -> LinearPooling:
        return cls(arcs, fingerprints.arc_factors(arcs), keeps_own=True, activates_kinds=activates_kinds)

    @property
    def entrywise(self) -> bool:
        return self.activates_kinds and self.arcs.kinds is not None

    def _classes(self, sent: Array, factors: Array, own: Array) -> Array:
        keys = fingerprints.message_keys(self.arcs, sent)
        if self.groups is not None:
            keys = keys * (self.groups.max(initial=0) + 1) + self.groups
        totals = fingerprints.weighted_sums(self.arcs.receivers, keys, factors, self.arcs.node_count)
        return fingerprints.classes_of(totals, own if self.keeps_own else None)

    def __call__(self, colours: Array) -> Array:
        return self._classes(colours, self.factors, colours)

    def of_rows(self, rows: Array, colours: Array) -> Array:
        """The classes after pooling rows that `projected_inputs` gave."""
        if self.entrywise:
            rows = (rows + np.uint64(1)) % PRIMES  # σ(0 + e) is not zero, so every message is counted too
        factors = fingerprints.times(self.factors, rows.take(self.arcs.senders, axis=1))
        return self._classes(np.zeros_like(colours), factors, colours)

    def first_rule(self, structure: Structure) -> Rule:
        def rule(colours: Array) -> Array:
            if self.keeps_own and class_count(colours) == len(colours):
                return colours
            return self.of_rows(projected_inputs(structure, entrywise=self.entrywise), colours)

        return rule


def pooled_input_classes(structure: Structure, readout: str) -> Array:
    """A class for each graph: equal where the sum, or the mean, of its input rows is."""
    graph = structure.graph
    rows = projected_inputs(structure)
    if readout == "mean":
        sizes = np.bincount(graph.parts, minlength=graph.graph_count)
        rows = fingerprints.times(rows, fingerprints.reciprocals(sizes)[:, graph.parts])
    totals = fingerprints.weighted_sums(graph.parts, np.zeros_like(graph.parts), rows, graph.graph_count)
    return fingerprints.classes_of(totals)
