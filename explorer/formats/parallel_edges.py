"""Edges that a file or a library lists more than once."""

from dataclasses import replace

import numpy as np

from explorer.formats.options import ReadOptions
from explorer.graph import Graph
from explorer.graph.parts import merge_parallel, take_edges


def has_repeats(graph: Graph) -> bool:
    """Whether several edges, of any relations, join one pair."""
    return merge_parallel(replace(graph, relations=None, edge_data={})).edge_count < graph.edge_count


def folded(graph: Graph, options: ReadOptions) -> Graph:
    """An undirected graph that is listed in both directions, with each edge once."""
    if options.directed:
        return replace(graph, directed=True)
    size = graph.node_count
    there, back = graph.sources * size + graph.targets, graph.targets * size + graph.sources
    by_there, by_back = np.argsort(there, kind="stable"), np.argsort(back, kind="stable")
    columns = [graph.relations, *graph.edge_data.values()]
    values = [column.categories() for column in columns if column is not None]
    if np.array_equal(there[by_there], back[by_back]) and all(np.array_equal(v[by_there], v[by_back]) for v in values):
        return take_edges(graph, graph.sources <= graph.targets)
    return graph
