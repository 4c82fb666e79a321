"""Exact counts of cycles and cliques, cut vertices and cut edges. Direction, loops and repeated edges are ignored."""

from collections.abc import Callable, Iterator

import numpy as np

from explorer import progress
from explorer.arrays import Array, concatenated_ranges, distinct_values
from explorer.errors import LimitError
from explorer.graph import Graph

#: The most paths that one count may try.
MAX_STEPS = 200_000_000
_STEPS_AT_ONCE = 500_000


class SimpleGraph:
    """The simple undirected graph, as each node's sorted neighbours."""

    def __init__(self, graph: Graph) -> None:
        self.node_count = graph.node_count
        senders = np.concatenate([graph.sources, graph.targets])
        receivers = np.concatenate([graph.targets, graph.sources])
        self._keys = distinct_values((senders * self.node_count + receivers)[senders != receivers])
        self.senders, self.receivers = np.divmod(self._keys, max(self.node_count, 1))
        self.degrees = np.bincount(self.senders, minlength=self.node_count)
        self.starts = np.cumsum(self.degrees) - self.degrees

    def arcs(self) -> list[tuple[int, int]]:
        return list(zip(self.senders.tolist(), self.receivers.tolist(), strict=True))

    def are_joined(self, first: Array, second: Array) -> Array:
        keys = first * self.node_count + second
        return self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys


def _paths(neighbours: SimpleGraph, size: int, may_extend: Callable[[Array, Array], Array]) -> Iterator[Array]:
    """Batches of paths of `size` nodes, a row for each. `may_extend` takes paths, and a next node for each."""
    waiting = [np.arange(neighbours.node_count)[:, None]]
    steps = 0
    while waiting:
        paths = waiting.pop()
        if paths.shape[1] == size:
            yield paths
            continue
        degrees = neighbours.degrees[paths[:, -1]]
        if degrees.sum() > _STEPS_AT_ONCE and len(paths) > 1:
            waiting += np.array_split(paths, 2)
            continue
        steps += int(degrees.sum())
        if steps > MAX_STEPS:
            raise LimitError(f"this graph is too dense to count patterns of {size} nodes in {MAX_STEPS:,} steps")
        progress.report(f"Counting patterns of {size} nodes")
        following = neighbours.receivers[concatenated_ranges(neighbours.starts[paths[:, -1]], degrees)]
        paths = np.repeat(paths, degrees, axis=0)
        kept = may_extend(paths, following)
        if kept.any():
            waiting.append(np.column_stack([paths[kept], following[kept]]))


def cycle_counts(graph: Graph, size: int) -> Array:
    """For each node, how many simple cycles of `size` nodes pass through it. A cycle may have chords."""
    neighbours = SimpleGraph(graph)

    # Each cycle is met once: from its lowest node, towards the lower of that node's two neighbours on it.
    def may_extend(paths: Array, following: Array) -> Array:
        is_new = (following > paths[:, 0]) & (paths != following[:, None]).all(axis=1)
        if paths.shape[1] < size - 1:
            return is_new
        return is_new & (following > paths[:, 1]) & neighbours.are_joined(paths[:, 0], following)

    return _memberships(_paths(neighbours, size, may_extend), graph.node_count)


def clique_counts(graph: Graph, size: int) -> Array:
    """For each node, how many complete subgraphs of `size` nodes hold it."""
    neighbours = SimpleGraph(graph)
    # Each clique is met once, in order of degree, so that few paths pass through a hub.
    rank = np.argsort(np.argsort(neighbours.degrees, kind="stable"))

    def may_extend(paths: Array, following: Array) -> Array:
        kept = rank[following] > rank[paths[:, -1]]
        for earlier in paths.T[:-1]:
            kept[kept] = neighbours.are_joined(earlier[kept], following[kept])
        return kept

    return _memberships(_paths(neighbours, size, may_extend), graph.node_count)


def _memberships(batches: Iterator[Array], node_count: int) -> Array:
    counts = np.zeros(node_count, dtype=np.int64)
    for batch in batches:
        np.add.at(counts, batch.ravel(), 1)
    return counts


def triangle_counts(graph: Graph) -> Array:
    return clique_counts(graph, 3)


def clustering(graph: Graph) -> Array:
    """For each node, the share of the pairs of its neighbours that are joined; 0 with fewer than two neighbours."""
    degrees = SimpleGraph(graph).degrees
    return 2 * triangle_counts(graph) / np.maximum(degrees * (degrees - 1), 1)


def cut_vertices(graph: Graph) -> Array:
    """A mask of the nodes whose removal splits their component."""
    import networkx as nx

    mask = np.zeros(graph.node_count, dtype=bool)
    mask[list(nx.articulation_points(nx.Graph(SimpleGraph(graph).arcs())))] = True
    return mask


def cut_edge_counts(graph: Graph) -> Array:
    """For each node, how many of its edges would split their component if they were removed."""
    import networkx as nx

    # A cut edge is a block of its own. nx.bridges takes quadratic time on a collection of many graphs.
    blocks = nx.biconnected_components(nx.Graph(SimpleGraph(graph).arcs()))
    ends = [node for block in blocks if len(block) == 2 for node in block]
    return np.bincount(np.array(ends, dtype=np.int64), minlength=graph.node_count)
