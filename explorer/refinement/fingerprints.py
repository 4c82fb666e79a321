"""Signatures of multisets, as sums of random numbers.

Equal signatures always get equal fingerprints, so an error can only merge. The random numbers are fixed, so every run
on every machine gives the same result.

Counts are summed modulo 2⁶⁴, twice over. Taking the numbers as random, a round with n nodes, a arcs and largest degree
Δ makes a false merge with probability below (n² + 2naΔ) / 2¹²⁸. Proportions and weights are summed as exact fractions
modulo four 31-bit primes, which gives n² / 2¹²⁴. With ten million nodes and as many edges, both are below 1e-15.
"""

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, distinct_values, number_rows
from explorer.refinement.arcs import Arcs

#: Two 64-bit numbers per item, as a 2 × n array.
Fingerprints = Array
#: Takes the colours of one round to the classes of the next, numbered from 0 without gaps.
Rule = Callable[[Array], Array]

#: Fractions are summed exactly, as residues modulo these primes. A product of two residues fits in 64 bits.
PRIMES = np.array([[2147483647], [2147483629], [2147483587], [2147483579]], dtype=np.uint64)
GOLDEN = 0x9E3779B97F4A7C15
LANE_STEP = 0xD1B54A32D192ED03
#: The shifts and factors of the SplitMix64 finaliser.
MIXING = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
_ARCS_IN_CACHE = 1 << 15


def scramble(keys: Array, salt: int = 0, lanes: int = 2) -> Array:
    """`lanes` random-looking 64-bit numbers for each integer."""
    if keys.ndim == 1 and len(keys) > 4096 and keys.min() >= 0 and (span := class_count(keys)) < len(keys) // 2:
        return scramble(np.arange(span), salt, lanes).take(keys, axis=1)
    starts = np.arange(salt * 8 + 1, salt * 8 + 1 + lanes, dtype=np.uint64)[:, None] * np.uint64(LANE_STEP)
    mixed = keys.astype(np.uint64) * np.uint64(GOLDEN) + starts
    for shift, factor in MIXING:
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed


def add_up(owners: Array, terms: Iterable[Array], count: int, lanes: int = 2) -> Array:
    totals = np.zeros((lanes, count), dtype=np.uint64)
    for total, lane in zip(totals, terms, strict=True):
        np.add.at(total, owners, lane)
    return totals


def multisets(owners: Array, keys: Array, count: int) -> Fingerprints:
    """For each of `count` owners, the multiset of its keys."""
    return add_up(owners, scramble(keys), count)


def sets(owners: Array, keys: Array, count: int) -> Fingerprints:
    """For each owner, the set of its keys."""
    span = max(class_count(keys), 1)
    distinct = distinct_values(owners * span + keys)
    return multisets(distinct // span, distinct % span, count)


def residues(values: Iterable[Fraction]) -> Array:
    """Exact fractions as a 4 × n array of residues."""
    listed = list(values)
    denominators = {value.denominator for value in listed}
    table = []
    for prime in PRIMES[:, 0].tolist():
        progress.report("Refining colours")
        inverses = {denominator: pow(denominator, -1, prime) for denominator in denominators}
        table.append([value.numerator * inverses[value.denominator] % prime for value in listed])
    return np.array(table, dtype=np.uint64).reshape(len(PRIMES), len(listed))


def decimal(value: float) -> Fraction:
    """A number as it is written, so that weights 0.1 + 0.2 equal 0.3."""
    return Fraction(Decimal(repr(float(value))))


def residues_of(values: Array, convert: Callable[[float], Fraction] = decimal) -> Array:
    distinct, which = np.unique(values, return_inverse=True)
    return residues(convert(value) for value in distinct.tolist())[:, which]


def reduced(numbers: Array) -> Array:
    """`numbers % PRIMES`, in place. numpy divides by one scalar several times as fast as it takes remainders."""
    for lane, prime in zip(numbers, PRIMES[:, 0].tolist(), strict=True):
        lane -= lane // prime * prime
    return numbers


def random_residues(keys: Array, salt: int = 0) -> Array:
    return reduced(scramble(keys, salt, len(PRIMES)))


def times(first: Array, second: Array) -> Array:
    return reduced(first * second)


def reciprocals(counts: Array) -> Array:
    """Residues of 1/count, and of 0 where the count is 0."""
    return residues_of(counts, lambda count: Fraction(1, int(count)) if count else Fraction(0))


def weighted_sums(owners: Array, keys: Array, coefficients: Array, count: int) -> Fingerprints:
    """For each owner, the total coefficient (given as residues) of each key."""
    terms = times(random_residues(keys), coefficients)
    totals = add_up(owners, terms, count, len(PRIMES)) % PRIMES
    return totals[:2] << np.uint64(32) | totals[2:]


def distributions(owners: Array, keys: Array, count: int) -> Fingerprints:
    """For each owner, the exact proportions of its keys."""
    return weighted_sums(owners, keys, reciprocals(np.bincount(owners, minlength=count))[:, owners], count)


def message_keys(arcs: Arcs, colours: Array, chosen: Array | slice = slice(None)) -> Array:
    """What each arc delivers: its sender's colour, joined with its own kind."""
    sent = colours[arcs.senders[chosen]]
    return sent if arcs.kinds is None else sent * class_count(arcs.kinds) + arcs.kinds[chosen]


def arc_factors(arcs: Arcs) -> Array:
    """The residues of the arcs' weights."""
    shape = (len(PRIMES), len(arcs.senders))
    return np.ones(shape, dtype=np.uint64) if arcs.weights is None else residues_of(arcs.weights)


def neighbour_multisets(arcs: Arcs, colours: Array) -> Fingerprints:
    if arcs.kinds is not None:
        return multisets(arcs.receivers, message_keys(arcs, colours), arcs.node_count)
    # Scrambling once per node, not once per arc, saves most of a round.
    totals = np.zeros((2, arcs.node_count), dtype=np.uint64)
    for total, lane in zip(totals, scramble(colours), strict=True):
        for start in range(0, len(arcs.senders), _ARCS_IN_CACHE):
            block = slice(start, start + _ARCS_IN_CACHE)
            np.add.at(total, arcs.receivers[block], lane.take(arcs.senders[block]))
    return totals


def classes_of(prints: Fingerprints, own: Array | None = None) -> Array:
    """Number the distinct fingerprints or, given `own`, the distinct pairs (own colour, fingerprint)."""
    if own is not None:
        prints = prints + scramble(own, salt=1)
    classes = number_rows(prints[0])
    second = np.zeros(class_count(classes), dtype=np.uint64)
    second[classes] = prints[1]
    # One sort decides nearly always; the second half of the fingerprint checks it.
    return classes if np.array_equal(second[classes], prints[1]) else number_rows(prints[0], prints[1])
