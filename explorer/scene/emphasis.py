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


def emphasised(look: Look, graph: Graph, selected: Array, relation: str | None = None) -> Look:
    """Only the edges of `relation` stay lit and, in a hairball, only those at the selected nodes."""
    lit_edges = None
    if graph.relations is not None and relation in (graph.relations.levels or ()):
        lit_edges = graph.relations.values == (graph.relations.levels or ()).index(relation)
    if len(selected) and is_hairball(graph):
        is_selected = np.zeros(graph.node_count, dtype=bool)
        is_selected[selected] = True
        touching = is_selected[graph.sources] | is_selected[graph.targets]
        lit_edges = touching if lit_edges is None else lit_edges & touching
    if lit_edges is None:
        return look
    lit = np.unique(np.concatenate([selected, graph.sources[lit_edges], graph.targets[lit_edges]]))
    # A view may trace every edge that a node hears, which here would bury what was chosen.
    highlights = tuple(replace(mark, edges=mark.edges[:0]) for mark in look.overlay.highlights)
    return replace(look, overlay=replace(look.overlay, lit=lit, highlights=highlights), lit_edges=lit_edges)
