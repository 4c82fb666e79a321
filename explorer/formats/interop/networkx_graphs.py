"""Graphs to and from networkx."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import has_parallel_edges
from explorer.formats.records import Records, y_flipped
from explorer.formats.reserved_attributes import ROLES_KEY, flattened
from explorer.formats.values import dictionaries
from explorer.graph import Graph


def _plain(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value.tolist() if hasattr(value, "tolist") else value for key, value in values.items()}


def from_networkx(network: Any) -> Graph:
    """Nodes are named `str(node)`. A multigraph keeps its parallel edges, and `pos` becomes the drawing."""
    if not hasattr(network, "is_multigraph"):
        raise ExplorerError(f"expected a networkx graph, not {type(network).__name__}")
    records = Records(network.is_directed())
    for node, attributes in network.nodes(data=True):
        if str(node) in records.index:
            raise ExplorerError(f"two different nodes are both written {str(node)!r}; rename one")
        values = _plain(attributes)
        is_point = isinstance(values.get("pos"), list | tuple) and len(values["pos"]) == 2
        records.node(str(node), values, tuple(values.pop("pos")) if is_point else None)
    for source, target, attributes in network.edges(data=True):
        records.edge(str(source), str(target), _plain(attributes))
    graph = records.graph(ReadOptions(), roles=network.graph.get(ROLES_KEY))
    return replace(y_flipped(graph) if records.positions else graph, title=str(network.name))


def to_networkx(graph: Graph) -> Any:
    """A multigraph only if edges repeat. Types, relations and positions are node_type, relation, x and y."""
    import networkx as nx

    flat, roles = flattened(graph)
    ends = list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    kinds = (nx.MultiGraph, nx.MultiDiGraph) if has_parallel_edges(graph) else (nx.Graph, nx.DiGraph)
    network = kinds[graph.directed](name=graph.title, **{ROLES_KEY: roles})
    network.add_nodes_from(zip(graph.names, dictionaries(flat.node_data, graph.node_count), strict=True))
    for (source, target), values in zip(ends, dictionaries(flat.edge_data, graph.edge_count), strict=True):
        network.add_edges_from([(graph.names[source], graph.names[target], values)])
    return network
