"""Tables with a number for each two nodes of a graph: distances, and the colours of subgraph GNNs.

Graphs of one size are stacked, as graphs × n × n. Colours are 64-bit hashes and multisets their sums, as in `tuples`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer import progress
from explorer.arrays import Array, class_count, distinct_values, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.refinement.fingerprints import PRIMES, scramble
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_NODES = 3000
MAX_NODES_FOR_RESISTANCE = 400
MAX_PAIRS = 20_000_000
#: Of nodes times arcs, which is the work of one round in all marked copies.
MAX_MESSAGES = 500_000_000
UNREACHABLE = -1


def check_size(structure: Structure, title: str, max_nodes: int = MAX_NODES) -> None:
    parts = structure.graph.parts
    sizes = np.bincount(parts)
    largest = int(sizes.max(initial=0))
    if largest > max_nodes:
        raise LimitError(f"{title} is limited to graphs of {max_nodes:,} nodes, and this one has {largest:,}")
    pairs = int((sizes**2).sum())
    if pairs > MAX_PAIRS:
        raise LimitError(f"{title} is limited to {MAX_PAIRS:,} pairs of nodes, and these graphs have {pairs:,}")
    if sizes[parts[structure.senders]].sum() > MAX_MESSAGES:
        raise LimitError(f"{title} is limited to {MAX_MESSAGES:,} nodes times arcs, and these graphs are too dense")


def hashed(values: Array, salt: int) -> Array:
    return scramble(values.ravel().view(np.int64), salt, lanes=1).reshape(values.shape)


class Stack(NamedTuple):
    """The graphs of one size."""

    #: Graphs × n.
    nodes: Array
    #: A row for each receiver and a column for each sender, in the order of `nodes.ravel()`. An entry hashes the arcs.
    arcs: csr_array

    def heard(self, values: Array) -> Array:
        """For each node, the sum of its neighbours' rows of `values` (graphs × n × anything)."""
        return (self.arcs @ values.reshape(self.nodes.size, -1)).reshape(values.shape)

    def adjacency(self) -> Array:
        """Whether an arc runs from the column's node to the row's (graphs × n × n)."""
        graphs, size = self.nodes.shape
        receivers, senders = self.arcs.nonzero()
        is_arc = np.zeros((graphs * size, size), dtype=bool)
        is_arc[receivers, senders % size] = True
        return is_arc.reshape(graphs, size, size)


def stacks_of(structure: Structure) -> list[Stack]:
    from scipy.sparse import csr_array

    kinds = structure.with_weights_as_kinds().kinds
    factors = hashed(np.zeros_like(structure.senders) if kinds is None else kinds.astype(np.int64), 1) | np.uint64(1)
    count = structure.node_count
    arcs = csr_array((factors, (structure.receivers, structure.senders)), shape=(count, count))
    sizes = np.bincount(structure.graph.parts)[structure.graph.parts]
    groups = members_by_class(number_rows(sizes))
    return [Stack(nodes.reshape(-1, sizes[nodes[0]]), arcs[nodes][:, nodes]) for nodes in groups]


def _per_node(stacks: list[Stack], values: list[Array]) -> Array:
    result = np.zeros(sum(stack.nodes.size for stack in stacks), dtype=np.uint64)
    for stack, own in zip(stacks, values, strict=True):
        result[stack.nodes] = own
    return result


# Distances


def shortest_distances(adjacency: Array) -> Array:
    """The fewest arcs from the column's node to the row's, for each graph of a stack."""
    from scipy.sparse.csgraph import shortest_path

    size = adjacency.shape[1]
    if size > 64:
        distances = np.zeros(adjacency.shape)
        for number, matrix in enumerate(adjacency):
            progress.report("Measuring distances", number / len(adjacency))
            distances[number] = shortest_path(matrix, method="D", unweighted=True)
    else:  # Floyd and Warshall's method takes many small graphs at once
        distances = np.where(np.eye(size, dtype=bool), 0, np.where(adjacency, 1.0, np.inf))
        for via in range(size):
            progress.report("Measuring distances", via / size)
            np.minimum(distances, distances[:, :, via, None] + distances[:, None, via, :], out=distances)
    return np.where(np.isfinite(distances), distances, UNREACHABLE).astype(np.int64)


def _resistances(adjacency: Array, invert: Callable[[Array], Array]) -> tuple[Array, Array]:
    """Between each two nodes, where every edge is a resistor of 1; and whether the two are connected at all."""
    identity = np.eye(adjacency.shape[1], dtype=np.int64)
    joined = (adjacency | adjacency.transpose(0, 2, 1)) & (identity == 0)
    connected = shortest_distances(joined) != UNREACHABLE
    # Adding a constant within each component makes the Laplacian invertible, and changes no resistance.
    inverse = invert(identity * joined.sum(axis=2, keepdims=True) - joined + connected)
    own = inverse.diagonal(axis1=1, axis2=2)
    return own[:, :, None] + own[:, None, :] - 2 * inverse, connected


def _inverse_modulo(matrices: Array, prime: int) -> Array:
    """Gauss-Jordan elimination in place. A positive definite matrix needs no search for pivots."""
    matrices = matrices % prime
    for step in range(matrices.shape[1]):
        progress.report("Measuring resistances", step / matrices.shape[1])
        reciprocals = np.array([pow(pivot, -1, prime) for pivot in matrices[:, step, step].tolist()])
        column = matrices[:, :, step].copy()
        matrices[:, :, step] = 0
        matrices[:, step, step] = 1
        row = matrices[:, step] * reciprocals[:, None] % prime
        matrices -= column[:, :, None] * row[:, None, :]
        matrices[:, step] = row
        matrices -= matrices // prime * prime
    return matrices


def resistance_keys(stacks: list[Stack]) -> list[Array]:
    """Whole numbers that are equal where the resistances are: their residues modulo two primes."""

    def residues(stack: Stack, prime: int) -> Array:
        values, connected = _resistances(stack.adjacency(), lambda matrices: _inverse_modulo(matrices, prime))
        return np.where(connected, values % prime, prime)

    lanes: list[list[Array]] = []
    for prime in PRIMES[:, 0].tolist():
        try:
            lanes.append([residues(stack, prime) for stack in stacks])
        except ValueError:  # this prime divides a pivot
            continue
        if len(lanes) == 2:
            return [first << 31 | second for first, second in zip(*lanes, strict=True)]
    raise LimitError("the resistances of this graph cannot be compared exactly")


def resistances(adjacency: Array) -> Array:
    """As floats, to show."""
    values, connected = _resistances(adjacency, np.linalg.inv)
    return np.where(connected, values, UNREACHABLE)


def distance_rule(stacks: list[Stack], distances: list[Array]) -> Callable[[Array], Array]:
    """The signature is a node's colour, and the multiset of (distance, colour) over all nodes of its graph."""
    keys = [hashed(table, 2) for table in distances]

    def rule(colours: Array) -> Array:
        sent = hashed(colours.astype(np.int64), 3)
        heard = [
            hashed(table + sent[stack.nodes][:, None, :], 4).sum(axis=2)
            for stack, table in zip(stacks, keys, strict=True)
        ]
        return number_rows(colours, _per_node(stacks, heard))

    return rule


# Marked copies


def first_copies(stack: Stack, colours: Array) -> Array:
    """Entry (g, v, u) is the colour of v in the copy of graph g in which u is marked."""
    is_marked = np.eye(stack.nodes.shape[1], dtype=np.int64)
    return hashed(2 * colours[stack.nodes][:, :, None].astype(np.int64) + is_marked, 5)


def next_copies(stack: Stack, copies: Array, sharing: str) -> Array:
    progress.report("Refining the marked copies")
    signature = hashed(copies, 6) + stack.heard(hashed(copies, 7))
    if sharing == "all":
        over_copies = hashed(copies, 8).sum(axis=2, keepdims=True)
        signature += hashed(over_copies, 9) + stack.heard(hashed(over_copies, 10))
    elif sharing == "neighbours":
        signature += stack.heard(hashed(copies, 11).transpose(0, 2, 1)).transpose(0, 2, 1)
    return signature


class CopyRefinement(Refinement):
    """A node's colour is the multiset of the colours in its own copy."""

    def __init__(self, structure: Structure, sharing: str) -> None:
        self._sharing = sharing
        self._stacks = stacks_of(structure)
        self._copies = [first_copies(stack, structure.colours) for stack in self._stacks]
        self._colour_count = self._count()
        super().__init__(structure.colours, self._next_round, "told")

    def _count(self) -> int:
        return len(distinct_values(np.concatenate([table.ravel() for table in self._copies]))) if self._copies else 0

    def _next_round(self, classes: Array) -> Array | None:
        before = self._colour_count
        self._copies = [
            next_copies(stack, table, self._sharing) for stack, table in zip(self._stacks, self._copies, strict=True)
        ]
        self._colour_count = self._count()
        pooled = _per_node(self._stacks, [hashed(table, 12).sum(axis=1) for table in self._copies])
        refined = number_rows(classes, pooled)
        return refined if self._colour_count > before or class_count(refined) > class_count(classes) else None
