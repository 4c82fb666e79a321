"""Telling the user what a format leaves out."""

from collections.abc import Collection, Sequence

import numpy as np

from explorer.graph import Graph
from explorer.prose import counted, listed


def note_losses(graph: Graph, kind: str, notes: list[str], holds: Collection[str], also: Sequence[str] = ()) -> None:
    """`holds` names what the format keeps, out of "isolated", "parts" and "edge data"."""
    degrees = np.bincount(np.concatenate([graph.sources, graph.targets]), minlength=graph.node_count)
    isolated = int((degrees == 0).sum())
    keeps_edges = "edge data" in holds
    lost = {
        counted(isolated, "isolated node"): isolated and "isolated" not in holds,
        "the division into graphs": graph.graph_count > 1 and "parts" not in holds,
        f"node attributes ({listed(list(graph.node_data), 4)})": graph.node_data,
        f"edge attributes ({listed(list(graph.edge_data), 4)})": graph.edge_data and not keeps_edges,
        "graph labels": graph.graph_data,
        "node types": graph.node_types is not None,
        "relations": graph.relations is not None and not keeps_edges,
        "positions": graph.positions is not None,
    }
    if names := [*also, *(what for what, is_lost in lost.items() if is_lost)]:
        notes.append(f"Left out, as {kind} cannot hold them: {listed(names, 20)}. GraphML holds everything.")
