"""Some graphs as they go into one call of the model: which node and which arc stands in each row."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Array, concatenated_ranges
from explorer.refinement.structure import Structure


@dataclass(frozen=True, eq=False)
class GraphBatch:
    #: The numbers of the graphs, and of the structure's nodes and arcs. Both come graph by graph.
    graphs: Array
    nodes: Array
    arcs: Array
    #: As in PyTorch Geometric: each row's graph within the call, and the rows at the ends of each arc.
    batch: Array
    edge_index: Array

    @classmethod
    def of(cls, structure: Structure, graphs: Array) -> GraphBatch:
        parts = structure.graph.parts
        starts = np.searchsorted(parts, graphs)
        sizes = np.searchsorted(parts, graphs, side="right") - starts
        nodes = concatenated_ranges(starts, sizes)
        batch = np.repeat(np.arange(len(graphs)), sizes)
        arcs = structure.into(nodes)
        arc_batch = np.repeat(batch, structure.degrees[nodes])
        arcs = arcs[np.lexsort([arcs, arc_batch])]
        shift = (starts - (np.cumsum(sizes) - sizes))[arc_batch]
        edge_index = np.array([structure.senders[arcs], structure.receivers[arcs]]) - shift
        return cls(np.asarray(graphs), nodes, arcs, batch, edge_index)

    def shuffled(self, random: np.random.Generator) -> GraphBatch:
        """The same graphs, with the nodes and arcs of each in another order."""
        order = np.lexsort([random.random(len(self.nodes)), self.batch])
        arc_order = np.lexsort([random.random(len(self.arcs)), self.batch[self.edge_index[1]]])
        edge_index = np.argsort(order)[self.edge_index[:, arc_order]]
        return replace(self, nodes=self.nodes[order], arcs=self.arcs[arc_order], edge_index=edge_index)

    def thinned(self) -> GraphBatch:
        """The same nodes without the edges of every third one."""
        kept = (self.edge_index % 3 > 0).all(axis=0)
        return replace(self, arcs=self.arcs[kept], edge_index=self.edge_index[:, kept])

    def beside(self, other: GraphBatch) -> GraphBatch:
        return GraphBatch(
            np.concatenate([self.graphs, other.graphs]),
            np.concatenate([self.nodes, other.nodes]),
            np.concatenate([self.arcs, other.arcs]),
            np.concatenate([self.batch, other.batch + len(self.graphs)]),
            np.hstack([self.edge_index, other.edge_index + len(self.nodes)]),
        )

    def as_one_graph(self) -> GraphBatch:
        return replace(self, graphs=self.graphs[:1], batch=np.zeros_like(self.batch))

    def apart(self) -> list[GraphBatch]:
        """Each graph on its own."""
        numbers = np.arange(len(self.graphs) + 1)
        node_starts = np.searchsorted(self.batch, numbers)
        arc_starts = np.searchsorted(self.batch[self.edge_index[1]], numbers)
        single = []
        for number in range(len(self.graphs)):
            nodes = self.nodes[node_starts[number] : node_starts[number + 1]]
            arcs = slice(arc_starts[number], arc_starts[number + 1])
            edge_index = self.edge_index[:, arcs] - node_starts[number]
            graphs = self.graphs[number : number + 1]
            single.append(GraphBatch(graphs, nodes, self.arcs[arcs], np.zeros_like(nodes), edge_index))
        return single
