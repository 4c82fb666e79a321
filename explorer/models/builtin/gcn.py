"""GCN, and its exact signature."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from explorer import progress
from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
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
from explorer.refinement import fingerprints
from explorer.refinement.linear import LinearPooling
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

#: Factoring by these is exact for degrees below 10⁹; past that, the partition can only be too fine.
_PRIMES = [n for n in range(2, 1000) if all(n % factor for factor in range(2, math.isqrt(n) + 1))]


def _square_and_rest(number: int) -> tuple[int, int]:
    """a and b with number = a²b and b squarefree."""
    progress.report("Refining colours")
    root = 1
    rest = 1
    for factor in [prime for prime in _PRIMES if number % prime == 0]:
        while number % (factor * factor) == 0:
            number = number // (factor * factor)
            root = root * factor
        if number % factor == 0:
            number = number // factor
            rest = rest * factor
    if math.isqrt(number) ** 2 == number:
        return root * math.isqrt(number), rest
    return root, rest * number


def _exact_degrees(structure: Structure) -> tuple[list[Fraction], Array]:
    """The distinct degrees, loop included, and which of them each node has."""
    if structure.weights is None:
        distinct, which = np.unique(structure.degrees, return_inverse=True)
        return [Fraction(degree) for degree in distinct.tolist()], which
    distinct, which = np.unique(structure.weights, return_inverse=True)
    weights = [fingerprints.decimal(weight) for weight in distinct.tolist()]
    unit = math.lcm(*{weight.denominator for weight in weights})
    whole = np.array([weight.numerator * (unit // weight.denominator) for weight in weights], dtype=object)
    degrees = np.zeros(structure.node_count, dtype=object)
    np.add.at(degrees, structure.receivers, whole[which])
    if min(degrees, default=1) <= 0:
        raise ExplorerError("GCN divides by the square root of each weighted degree, and one of them is not positive")
    numbers = {degree: number for number, degree in enumerate(dict.fromkeys(degrees))}
    which = np.array([numbers[degree] for degree in degrees], dtype=np.int64)
    return [Fraction(degree, unit) for degree in numbers], which


class GCN(WithVirtualNode):
    """The graph convolution: h′_v = σ(W Σ h_u / √(d_u d_v)), over the node and its neighbours.

    Degrees count the added loop. As it reads its neighbours' degrees, k layers are bounded by k + 1 rounds of 1-WL.

    Options:
        virtual_node: add a node that sums the whole graph, and that every node hears.

    One layer tells the second node of a path from the third, where 1-WL needs two rounds:

    >>> from explorer import analyze
    >>> from explorer.graph.generators import path
    >>> analyze(path(5), "gcn").explain(1, 2).first_differ
    1

    Kipf and Welling, Semi-Supervised Classification with Graph Convolutional Networks (2017).
    """

    name = "gcn"
    title = "GCN (Kipf)"
    summary = "Weights each message by the degrees of both its ends, so it sees a step further than a mean."
    family = Family.MESSAGE_PASSING
    rank = 14
    bounds = BELOW_WL
    replaces_loops = True

    def equation(self, settings: Settings) -> str:
        return r"h_v' = \sigma(W \sum_{u \in N(v) \cup \{v\}} h_u \,/ \sqrt{(d_u+1)(d_v+1)}\,)"

    def pooling(self, settings: Settings) -> Pooling:
        return "normalised"

    def blind_spot(self, settings: Settings) -> str:
        return "dividing by the degrees can cancel the counts, and the node is pooled with its neighbours"

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        return False

    def rule(self, structure: Structure, settings: Settings) -> LinearPooling:
        """Each coefficient is a fraction over √b, b squarefree. Such roots are independent, so b joins the key."""
        degrees, which = _exact_degrees(structure)
        factored = [_square_and_rest(degree.numerator * degree.denominator) for degree in degrees]
        rational = fingerprints.residues(
            Fraction(d.denominator, a) for d, (a, _) in zip(degrees, factored, strict=True)
        )
        rests = np.array([rest for _, rest in factored], dtype=object)
        sender, receiver = which[structure.senders], which[structure.receivers]
        pairs = number_rows(sender * len(degrees) + receiver)
        first = first_members(pairs)
        b, d = rests[sender[first]], rests[receiver[first]]
        common = np.gcd(b, d)
        radicals: dict[int, int] = {}
        radical = np.array([radicals.setdefault(r, len(radicals)) for r in b * d // common**2], dtype=np.int64)[pairs]
        factors = fingerprints.times(rational[:, sender[first]], rational[:, receiver[first]])
        factors = fingerprints.times(factors, fingerprints.reciprocals(common))[:, pairs]
        factors = fingerprints.times(factors, fingerprints.arc_factors(structure))
        return LinearPooling(structure, factors, keeps_own=False, groups=radical)

    def input_pooling(self, structure: Structure, settings: Settings) -> LinearPooling:
        return self.rule(structure, settings)

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None:
        draw.linear("linear", draw.inputs, draw.outputs, gain=2.0)
        draw.arc_kinds(structure.kind_names, draw.inputs)
        self.declare_virtual_node(draw, settings)

    def coefficients(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        arcs = neighbours.structure
        degrees = np.bincount(arcs.receivers, arcs.weights, arcs.node_count)
        return neighbours.per_arc(1 / np.sqrt(degrees[arcs.senders] * degrees[arcs.receivers]))

    def aggregate(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor:
        return neighbours.sum(neighbours.send(layer, h), self.coefficients(layer, h, neighbours))

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        return layer.linear("linear", aggregate)


MODELS = (GCN(),)
