"""Makes a hairball readable: a chosen node or relation keeps its strength, and the rest goes quiet."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.scene.drawing import Look

#: In a drawing with more edges than this, and so many to a node, no single edge can be followed.
_HAIRBALL_EDGES, _HAIRBALL_EDGES_PER_NODE = 150, 5


def is_hairball(graph: Graph) -> bool:
    return graph.edge_count > max(_HAIRBALL_EDGES, _HAIRBALL_EDGES_PER_NODE * graph.node_count)


def edges_at(graph: Graph, nodes: Array) -> Array:
    """For each edge, whether it has an end among the nodes."""
    return np.isin(graph.sources, nodes) | np.isin(graph.targets, nodes)


def emphasised(look: Look, graph: Graph, selected: Array, relation: str | None = None) -> Look:
    """Only the edges of `relation` stay lit and, in a hairball, only those at the selected nodes."""
    levels = () if graph.relations is None else graph.relations.levels or ()
    follows_nodes = len(selected) > 0 and is_hairball(graph)
    if relation not in levels and not follows_nodes:
        return look
    is_lit = np.ones(graph.edge_count, dtype=bool)
    if graph.relations is not None and relation in levels:
        is_lit = graph.relations.values == levels.index(relation)
    elif look.overlay.lit_edges is not None:
        return look  # the open view has chosen edges of its own
    if follows_nodes:
        is_lit &= edges_at(graph, selected)
    lit = np.unique(np.concatenate([selected, graph.sources[is_lit], graph.targets[is_lit]]))
    # A view may trace every edge within reach of a node, which here would bury what was chosen.
    highlights = tuple(replace(mark, edges=mark.edges[:0]) for mark in look.overlay.highlights)
    return replace(
        look, overlay=replace(look.overlay, lit=lit, highlights=highlights, lit_edges=np.flatnonzero(is_lit))
    )
