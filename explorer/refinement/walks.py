"""Closed walks: the diagonals of the powers of the adjacency matrix, and the short cycles that they reveal."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from explorer import progress
from explorer.arrays import Array, distinct_values, number_rows
from explorer.errors import LimitError
from explorer.refinement.arcs import Arcs
from explorer.refinement.features import Feature

MAX_PRODUCTS = 2_000_000_000
MAX_ENTRIES = 40_000_000
#: Counts are compared modulo these, which is exact below 2⁸⁸. Sums of a million products of residues fit in 64 bits.
_PRIMES = (4194301, 4194287, 4194277, 4194271)


def adjacency(arcs: Arcs, values: Array | None = None) -> Any:
    """The sparse matrix whose entry [v, u] counts the arcs from u to v, or adds up their `values`."""
    from scipy.sparse import csr_array

    values = np.ones(len(arcs.senders), dtype=np.int64) if values is None else values
    return csr_array((values, (arcs.receivers, arcs.senders)), shape=(arcs.node_count, arcs.node_count))


def _diagonals(matrix: Any, length: int, prime: int | None = None) -> Iterator[Array]:
    """Of the powers 1 to `length`. That of power a + b needs only powers a and b, which stay sparse for longer."""
    sizes = np.diff(matrix.indptr)
    shorter = None
    longer = matrix
    for power in range(1, length + 1):
        progress.report("Counting closed walks", power / length)
        if power % 2 and shorter is not None:
            products = int(sizes[longer.indices].sum())
            if products * ((length - power) // 2 + 1) > MAX_PRODUCTS or min(products, len(sizes) ** 2) > MAX_ENTRIES:
                raise LimitError(
                    f"closed walks of length {length:,} here are past the limit of {MAX_PRODUCTS:,} multiplications "
                    f"or {MAX_ENTRIES:,} matrix entries; use shorter walks"
                )
            longer = longer @ matrix
            if prime is not None:
                longer.data %= np.uint64(prime)
        elif not power % 2:
            shorter = longer.T.tocsr()
        diagonal = matrix.diagonal() if shorter is None else longer.multiply(shorter).sum(axis=1)
        yield diagonal if prime is None else diagonal % np.uint64(prime)


def _classes(arcs: Arcs, length: int, normalised: bool) -> Array:
    classes = np.zeros(arcs.node_count, dtype=np.int64)
    degrees, which = np.unique(arcs.degrees[arcs.receivers], return_inverse=True)
    # Where every count is below the first primes' product, the others would add nothing.
    bits = length * np.log2(max(int(arcs.degrees.max(initial=0)), 2))
    for prime in _PRIMES if normalised else _PRIMES[: int(bits // 21) + 1]:
        factors = [pow(degree, -1, prime) if normalised else 1 for degree in degrees.tolist()]
        matrix = adjacency(arcs, np.array(factors, dtype=np.uint64)[which])
        matrix.data %= np.uint64(prime)
        classes = number_rows(classes, *_diagonals(matrix, length, prime))
    return classes


def _columns(matrix: Any, length: int) -> Array:
    return np.array(list(_diagonals(matrix, length))).reshape(length, matrix.shape[0]).T


def closed_walk_feature(arcs: Arcs, length: int) -> Feature:
    """w₁ to w_K. Torch sees log(1 + w_k) / k, as the counts themselves grow exponentially."""
    classes = _classes(arcs, length, normalised=False)
    scale = max(int(arcs.degrees.max(initial=0)), 1)
    lengths = np.arange(1, length + 1)
    with np.errstate(divide="ignore"):
        logarithms = np.log(_columns(adjacency(arcs) / scale, length)) + lengths * np.log(scale)
    return Feature("closed walks", classes, np.logaddexp(0, logarithms) / lengths)


def return_feature(arcs: Arcs, length: int) -> Feature:
    """The chance that a random walk is back after 1 to K steps: the diagonals of (D⁻¹A)^k."""
    classes = _classes(arcs, length, normalised=True)
    return Feature("return chances", classes, _columns(adjacency(arcs, 1 / arcs.degrees[arcs.receivers]), length))


class Walks:
    """The walks from one node to another, counted in unbounded integers."""

    def __init__(self, arcs: Arcs, start: int, end: int, longest: int) -> None:
        self._arcs = arcs
        self._start = start
        #: For each number of steps, how many walks lead from each node to the end.
        self._home = [(np.arange(arcs.node_count) == end).astype(np.int64).astype(object)]
        for steps in range(longest):
            progress.report("Counting walks", steps / longest)
            into = arcs.into(np.flatnonzero(self._home[-1]))
            self._home.append(np.zeros(arcs.node_count, dtype=object))
            np.add.at(self._home[-1], arcs.senders[into], self._home[-2][arcs.receivers[into]])

    def count(self, length: int) -> int:
        return int(self._home[length][self._start])

    def walk(self, length: int, number: int) -> list[int]:
        """The arcs of one of the walks, which are numbered from 0."""
        arcs = self._arcs
        node = self._start
        taken = []
        for left in reversed(range(length)):
            for arc in np.flatnonzero(arcs.senders == node).tolist():
                onward = self._home[left][arcs.receivers[arc]]
                if number < onward:
                    taken.append(arc)
                    node = arcs.receivers[arc]
                    break
                number -= onward
        return taken

    def arcs_used(self, length: int) -> Array:
        arcs = self._arcs
        here = np.arange(arcs.node_count) == self._start
        used = np.zeros(len(self._arcs.senders), dtype=bool)
        for left in reversed(range(length)):
            step = here[arcs.senders] & (self._home[left] > 0)[arcs.receivers]
            here = np.bincount(arcs.receivers[step], minlength=arcs.node_count) > 0
            used = used | step
        return np.flatnonzero(used)


class ClosedWalks(Walks):
    def __init__(self, arcs: Arcs, node: int, longest: int) -> None:
        super().__init__(arcs, node, node, longest)


def simple_arcs(arcs: Arcs) -> Arcs:
    """The simple undirected graph underneath: no loops, repeats or directions."""
    count = max(arcs.node_count, 1)
    proper = arcs.senders != arcs.receivers
    senders, receivers = arcs.senders[proper], arcs.receivers[proper]
    keys = distinct_values(np.append(senders * count + receivers, receivers * count + senders))
    return Arcs(arcs.node_count, keys % count, keys // count)


def cycle_counts(simple: Arcs, nodes: Array) -> Array:
    """How many 3-, 4- and 5-cycles pass through each of `nodes`: closed walks, less those that repeat a node."""
    matrix = adjacency(simple)
    degrees = simple.degrees
    one = matrix[nodes]
    two = one @ matrix
    near = distinct_values(one.indices)
    around = np.zeros(simple.node_count, dtype=np.int64)
    around[near] = (matrix[near] @ matrix).multiply(matrix[near]).sum(axis=1)
    common = two.multiply(one)
    own = degrees[nodes]
    w3 = common.sum(axis=1)
    w4 = two.multiply(two).sum(axis=1)
    w5 = (two @ matrix).multiply(two).sum(axis=1)
    squares = w4 - own**2 - one @ (degrees - 1)
    pentagons = w5 - (2 * own - 5) * w3 - one @ around - 2 * (common @ degrees)
    return np.column_stack([w3, squares, pentagons]) // 2
