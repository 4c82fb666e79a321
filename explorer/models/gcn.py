"""GCN: Kipf and Welling, Semi-Supervised Classification with Graph Convolutional Networks (2017)."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.models.base import Model
from explorer.models.neighbourhoods import Neighbourhoods
from explorer.models.network import Layer
from explorer.models.settings import Settings
from explorer.models.weights import Draw
from explorer.refinement import fingerprints
from explorer.refinement.fingerprints import Rule
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

#: Factoring stops here. That is exact for degrees below 10⁹; past it, the partition can only be too fine.
_LARGEST_FACTOR = 1000


def _square_and_rest(number: int) -> tuple[int, int]:
    """a and b with number = a²b and b squarefree."""
    root, rest = 1, 1
    for factor in range(2, min(_LARGEST_FACTOR, math.isqrt(number)) + 1):
        while number % (factor * factor) == 0:
            number, root = number // (factor * factor), root * factor
        if number % factor == 0:
            number, rest = number // factor, rest * factor
    return (root * math.isqrt(number), rest) if math.isqrt(number) ** 2 == number else (root, rest * number)


def _exact_degrees(structure: Structure) -> tuple[list[Fraction], Array]:
    """The distinct degrees, loop included, and which of them each node has."""
    if structure.weights is None:
        distinct, which = np.unique(structure.degrees, return_inverse=True)
        return [Fraction(degree) for degree in distinct.tolist()], which
    degrees = [Fraction(0)] * structure.node_count
    for node, weight in zip(structure.receivers.tolist(), structure.weights.tolist(), strict=True):
        degrees[node] += fingerprints.decimal(weight)
    if min(degrees, default=1) <= 0:
        raise ExplorerError("GCN divides by the square root of each weighted degree, and one of them is not positive")
    numbers = {degree: number for number, degree in enumerate(dict.fromkeys(degrees))}
    return list(numbers), np.array([numbers[degree] for degree in degrees], dtype=np.int64)


class GCN(Model):
    name = "gcn"
    title = "GCN (Kipf)"
    summary = "Weights each message by the degrees of both its ends, so it sees a step further than a mean."
    rank = 14

    def equation(self, settings: Settings) -> str:
        return r"h_v' = \sigma(W \sum_{u \in N(v) \cup \{v\}} h_u \,/ \sqrt{(d_u+1)(d_v+1)}\,)"

    def blind_spot(self, settings: Settings) -> str:
        return "dividing by the degrees can cancel the counts, and the node is pooled with its neighbours"

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        return structure.with_one_loop_each()

    def only_splits(self, structure: Structure, settings: Settings) -> bool:
        return False

    def rule(self, structure: Structure, settings: Settings) -> Rule:
        """Each coefficient is a fraction over √b, b squarefree. Such roots are independent, so b joins the key."""
        degrees, which = _exact_degrees(structure)
        factored = [(*_square_and_rest(d.numerator * d.denominator), d.denominator) for d in degrees]
        ends = which[structure.senders], which[structure.receivers]
        pairs = number_rows(*ends)
        radicals: dict[int, int] = {}
        radical_of, fractions = [], []
        for arc in first_members(pairs).tolist():
            (a, b, p), (c, d, q) = factored[ends[0][arc]], factored[ends[1][arc]]
            common = math.gcd(b, d)
            radical_of.append(radicals.setdefault(b * d // common**2, len(radicals)))
            fractions.append(Fraction(p * q, a * c * common))
        factors = fingerprints.times(fingerprints.residues(fractions)[:, pairs], fingerprints.arc_factors(structure))
        radical = np.array(radical_of, dtype=np.int64)[pairs]

        def rule(colours: Array) -> Array:
            keys = fingerprints.message_keys(structure, colours) * len(radicals) + radical
            totals = fingerprints.weighted_sums(structure.receivers, keys, factors, structure.node_count)
            return fingerprints.classes_of(totals)

        return rule

    def declare(self, draw: Draw, structure: Structure, settings: Settings) -> None:
        draw.linear("linear", draw.inputs, draw.outputs, gain=2.0)
        draw.arc_kinds(structure.kind_names, draw.inputs)

    def coefficients(self, layer: Layer, h: Tensor, hood: Neighbourhoods) -> Tensor:
        arcs = hood.structure
        degrees = np.bincount(arcs.receivers, arcs.weights, arcs.node_count)
        return hood.per_arc(1 / np.sqrt(degrees[arcs.senders] * degrees[arcs.receivers]))

    def aggregate(self, layer: Layer, h: Tensor, hood: Neighbourhoods) -> Tensor:
        return hood.sum(hood.send(layer, h), self.coefficients(layer, h, hood))

    def update(self, layer: Layer, own: Tensor, aggregate: Tensor) -> Tensor:
        return layer.linear("linear", aggregate)


MODELS = (GCN(),)
