"""Telling the user what a format leaves out."""

from collections.abc import Sequence

import numpy as np

from explorer.graph import Graph
from explorer.prose import counted, listed


def _node_and_graph_data(graph: Graph) -> list[str]:
    """What the graph has that neither an edge list nor graph6 can hold."""
    lost = []
    if graph.node_data:
        lost.append(f"node attributes ({listed(list(graph.node_data), 4)})")
    if graph.graph_data:
        lost.append("graph labels")
    if graph.node_types is not None:
        lost.append("node types")
    if graph.positions is not None:
        lost.append("positions")
    return lost


def _note(lost: Sequence[str], format_name: str) -> list[str]:
    if not lost:
        return []
    return [f"Left out, as {format_name} cannot hold them: {listed(lost, 20)}. GraphML holds everything."]


def edge_list_warnings(graph: Graph, also_lost: Sequence[str] = ()) -> list[str]:
    """For a format that holds edges with their attributes, and nothing else."""
    lost = list(also_lost)
    degrees = np.bincount(np.concatenate([graph.sources, graph.targets]), minlength=graph.node_count)
    isolated = int((degrees == 0).sum())
    if isolated:
        lost.append(counted(isolated, "isolated node"))
    if graph.graph_count > 1:
        lost.append("the division into graphs")
    return _note([*lost, *_node_and_graph_data(graph)], "an edge list")


def structure_only_warnings(graph: Graph, format_name: str, also_lost: Sequence[str] = ()) -> list[str]:
    """For a format that holds the nodes and edges of each graph, and nothing else."""
    lost = list(also_lost)
    if graph.edge_data:
        lost.append(f"edge attributes ({listed(list(graph.edge_data), 4)})")
    if graph.relations is not None:
        lost.append("relations")
    return _note([*lost, *_node_and_graph_data(graph)], format_name)
