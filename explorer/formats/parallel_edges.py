"""Edges that a file or a library lists more than once."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.formats.options import ReadOptions
from explorer.graph import Column, Graph
from explorer.graph.parts import merge_parallel, take_edges
from explorer.prose import counted

#: Two float32 results of one formula differ by about a tenth of this.
_RELATIVE_ROUNDING = 1e-6
#: As a share of the largest value: what is left of a float64 sum that should cancel.
_ABSOLUTE_ROUNDING = 1e-15


def has_parallel_edges(graph: Graph) -> bool:
    """Whether several edges, of any relations, join one pair."""
    return merge_parallel(replace(graph, relations=None, edge_data={})).edge_count < graph.edge_count


def equal_but_for_rounding(first: Array, second: Array) -> bool:
    """Whether two arrays of the same numbers in different orders agree. Whole numbers must agree exactly."""
    if np.array_equal(first, second, equal_nan=True):
        return True
    finite = first[np.isfinite(first)]
    if (finite == np.round(finite)).all():
        return False
    noise = _ABSOLUTE_ROUNDING * np.abs(finite).max()
    return np.allclose(first, second, rtol=_RELATIVE_ROUNDING, atol=noise, equal_nan=True)


def _agrees(column: Column, forward: Array, backward: Array) -> bool:
    return equal_but_for_rounding(column.values[forward], column.values[backward])


def merge_reverse_edges(graph: Graph, options: ReadOptions) -> Graph:
    """If every edge is listed in both directions with the same attributes, the graph with each edge once."""
    if options.directed:
        return replace(graph, directed=True)
    pairs = graph.sources * graph.node_count + graph.targets
    reversed_pairs = graph.targets * graph.node_count + graph.sources
    forward = np.argsort(pairs, kind="stable")
    backward = np.argsort(reversed_pairs, kind="stable")
    if not np.array_equal(pairs[forward], reversed_pairs[backward]):
        return graph
    columns = [column for column in (graph.relations, *graph.edge_data.values()) if column is not None]
    if not all(_agrees(column, forward, backward) for column in columns):
        return graph
    return take_edges(graph, graph.sources <= graph.targets)


def with_direction_from_edges(graph: Graph, options: ReadOptions, *, usually_undirected: bool = False) -> Graph:
    """For formats that do not say. An undirected graph is stored with every edge both ways, or with none."""
    each_once = merge_reverse_edges(graph, options)
    if each_once is not graph or options.directed is not None:
        return each_once
    proper = graph.sources != graph.targets
    pairs = (graph.sources * graph.node_count + graph.targets)[proper]
    reversed_pairs = (graph.targets * graph.node_count + graph.sources)[proper]
    one_way = int(np.count_nonzero(~np.isin(pairs, reversed_pairs)))
    if graph.relations is None and (usually_undirected or one_way == len(pairs)):
        if graph.is_molecular:
            return graph
        return graph.noted("Read as undirected; if each edge runs only the way it is listed, use --directed.")
    note = f"Read as directed, as {one_way:,} of its {counted(graph.edge_count, 'edge')} have no reverse"
    if not one_way:
        note = "Read as directed, as edges differ from their reverses"
    return replace(graph, directed=True).noted(f"{note}; --undirected drops the arrows.")
