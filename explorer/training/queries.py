"""Link-prediction queries: given a head and a relation, rank the tails, and the other way round."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array, class_count, concatenated_ranges
from explorer.graph import Graph
from explorer.training.splits import edge_relations


@dataclass(frozen=True)
class Queries:
    #: The node that each query gives.
    anchors: Array
    relations: Array
    #: Whether the anchor is the tail, so that the head is asked for. Never so in an undirected graph.
    backward: Array
    answers: Array

    @classmethod
    def of(cls, graph: Graph, edges: Array) -> "Queries":
        """Each edge asks for its tail; then each asks for its head."""
        heads = graph.sources[edges]
        tails = graph.targets[edges]
        backward = np.repeat([False, graph.directed], len(edges))
        return cls(np.append(heads, tails), np.tile(edge_relations(graph)[edges], 2), backward, np.append(tails, heads))

    def __len__(self) -> int:
        return len(self.anchors)

    def take(self, which: Array | slice) -> "Queries":
        return Queries(self.anchors[which], self.relations[which], self.backward[which], self.answers[which])


class KnownEdges:
    """The answers that some edges give, which are therefore no wrong answers to any query."""

    def __init__(self, graph: Graph, edges: Array) -> None:
        self._node_count = graph.node_count
        self._relation_count = class_count(edge_relations(graph))
        known = Queries.of(graph, edges)
        keys = self._keys(known)
        order = np.argsort(keys)
        self._sorted_keys = keys[order]
        self._answers = known.answers[order]
        self._loop_keys = keys[known.answers == known.anchors]

    def _keys(self, queries: Queries) -> Array:
        return (queries.anchors * self._relation_count + queries.relations) * 2 + queries.backward

    def has_loop(self, queries: Queries) -> Array:
        """Whether each query's own node is a known answer to it."""
        return np.isin(self._keys(queries), self._loop_keys)

    def wrong(self, queries: Queries, candidates: Array | None = None) -> Array:
        """Queries × candidates (by default all nodes): whether that answer is not a known one.

        This is the standard filter of Bordes et al. (2013). The query's own node stays a candidate.
        """
        candidates = np.arange(self._node_count) if candidates is None else candidates
        column = np.full(self._node_count, len(candidates))
        column[candidates] = np.arange(len(candidates))
        keys = self._keys(queries)
        rows = np.arange(len(queries))
        starts = np.searchsorted(self._sorted_keys, keys)
        lengths = np.searchsorted(self._sorted_keys, keys, "right") - starts
        wrong = np.ones((len(queries), len(candidates) + 1), dtype=bool)
        wrong[np.repeat(rows, lengths), column[self._answers[concatenated_ranges(starts, lengths)]]] = False
        return wrong[:, :-1]
