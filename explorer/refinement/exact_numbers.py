"""A numeric attribute in exact arithmetic: its numbers as they are written, modulo four primes."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, first_members
from explorer.refinement import fingerprints
from explorer.refinement.fingerprints import PRIMES, times

#: Every decimal of so many digits survives float64.
_DIGITS = 15
#: The powers of ten that float64 holds exactly.
_TENS = np.array([float(10**power) for power in range(23)])
_MAX_DECIMALS = len(_TENS) - 1
_MANTISSA_BITS = 53
_MAX_BINARY_PLACES = 1130
_ENTRIES_AT_ONCE = 1 << 13


@cache
def _scales() -> Array:
    """The residues of the powers of ten, falling, and then of the powers of two, rising."""
    powers = [(10, -k) for k in range(-_MAX_DECIMALS, _MAX_DECIMALS + 1)]
    powers += [(2, k) for k in range(-_MAX_BINARY_PLACES, _MAX_BINARY_PLACES + 1)]
    return np.array([[pow(base, k, prime) for base, k in powers] for prime in PRIMES[:, 0].tolist()], dtype=np.uint64)


def written_residues(values: Array) -> Array:
    """Finite floats as residues (4 × n): the decimal of up to 15 digits that gives each, or else its binary value."""
    magnitudes = np.floor(np.log10(np.abs(values), out=np.zeros_like(values), where=values != 0)).astype(np.int64)
    decimals = np.clip(_DIGITS - 1 - magnitudes, -_MAX_DECIMALS, _MAX_DECIMALS)
    up, down = _TENS[np.maximum(decimals, 0)], _TENS[np.maximum(-decimals, 0)]
    digits = np.rint(values * up / down)
    with np.errstate(over="ignore"):
        is_decimal = (np.abs(digits) <= 10**_DIGITS) & (digits / up * down == values)
    mantissas, exponents = np.frexp(values)
    whole = np.where(is_decimal, digits, mantissas * 2.0**_MANTISSA_BITS).astype(np.int64)
    first_binary = 2 * _MAX_DECIMALS + 1 + _MAX_BINARY_PLACES - _MANTISSA_BITS
    scales = _scales().take(np.where(is_decimal, _MAX_DECIMALS + decimals, first_binary + exponents), axis=1)
    return times(fingerprints.reduced(whole[None].repeat(len(PRIMES), axis=0)).view(np.uint64), scales)


class ExactNumbers:
    """The input rows of a numeric feature, up to a factor on each column. Nothing is computed until it is asked for.

    `values` has a row for each node, with NaN where a number is missing, and equal rows share one of `classes`. The
    columns that `centred` marks have their mean taken off.
    """

    def __init__(self, values: Array, classes: Array, centred: Array) -> None:
        self._values = values
        self._classes = classes
        self._centred = centred
        self._projections: dict[tuple[int, bool], Array] = {}

    def _blocks(self) -> Iterator[tuple[int, Array]]:
        """One row for each class, a block at a time, with the first class of the block."""
        members = first_members(self._classes)
        step = max(1, _ENTRIES_AT_ONCE // max(1, len(self._centred)))
        for start in range(0, len(members), step):
            progress.report("Adding up the input exactly", start / len(members))
            yield start, self._values[members[start : start + step]].astype(np.float64)

    @cached_property
    def _means(self) -> Array:
        sizes = np.bincount(self._classes).astype(np.uint64)
        totals = np.zeros((len(PRIMES), len(self._centred)), dtype=np.uint64)
        for start, block in self._blocks():
            rows, columns = np.nonzero(np.nan_to_num(block))
            terms = times(written_residues(block[rows, columns]), sizes[start + rows])
            totals = (totals + fingerprints.add_up(columns, terms, totals.shape[1], len(PRIMES))) % PRIMES
        known = np.count_nonzero(~np.isnan(self._values), axis=0)
        return times(totals, fingerprints.residues(Fraction(1, max(count, 1)) for count in known.tolist()))

    def _entries(self, block: Array) -> tuple[Array, Array, Array]:
        """The rows, columns and residues of the entries that may not be zero."""
        rows, columns = np.nonzero((block != 0) | self._centred)
        values = block[rows, columns]
        missing = np.isnan(values)
        residues = written_residues(np.nan_to_num(values))
        if missing.any():
            residues[:, missing] = self._means[:, columns[missing]]
        if self._centred.any():
            residues = (residues + PRIMES - (self._means * self._centred)[:, columns]) % PRIMES
        return rows, columns, residues

    def projected(self, salt: int, entrywise: bool) -> Array:
        """Four residues for each class. See `linear.projected_inputs`."""
        if (salt, entrywise) not in self._projections:
            self._projections[salt, entrywise] = self._project(salt, entrywise)
        return self._projections[salt, entrywise]

    def _project(self, salt: int, entrywise: bool) -> Array:
        # The last direction is that of the input which marks a node with a missing number.
        directions = fingerprints.random_residues(np.arange(len(self._centred) + 1), salt)
        result = np.zeros((len(PRIMES), class_count(self._classes)), dtype=np.uint64)
        for start, block in self._blocks():
            rows, columns, residues = self._entries(block)
            if entrywise:
                value_keys = (residues[0] << np.uint64(32) | residues[1]).view(np.int64)
                residues = fingerprints.random_residues(value_keys, salt=4) * residues.any(axis=0)
            totals = fingerprints.add_up(
                rows, times(residues, directions.take(columns, axis=1)), len(block), len(PRIMES)
            )
            result[:, start : start + len(block)] = totals + directions[:, -1:] * np.isnan(block).any(axis=1)
        return result % PRIMES
