"""Graphs to and from networkx."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.graph_builder import GraphBuilder, y_flipped
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import has_parallel_edges
from explorer.formats.reserved_attributes import ROLES_KEY, roles_as_attributes
from explorer.formats.values import attribute_dictionaries
from explorer.graph import Graph


def _python_attributes(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value.tolist() if hasattr(value, "tolist") else value for key, value in values.items()}


def from_networkx(network: Any) -> Graph:
    """A graph from networkx, with the attributes of its nodes and edges.

    Nodes are named `str(node)`. A multigraph keeps its parallel edges. The node attribute `pos` becomes the drawing,
    `node_type` the type, and the edge attribute `relation` the relation.

    Parameters
    ----------
    network
        A `Graph`, `DiGraph`, `MultiGraph` or `MultiDiGraph`.

    Examples
    --------
    >>> import networkx as nx
    >>> from_networkx(nx.petersen_graph())
    <Graph: 10 nodes, 15 edges>
    """
    if not hasattr(network, "is_multigraph"):
        raise ExplorerError(f"expected a networkx graph, not {type(network).__name__}")
    builder = GraphBuilder(network.is_directed())
    for node, attributes in network.nodes(data=True):
        if str(node) in builder.index:
            raise ExplorerError(f"two different nodes are both written {str(node)!r}; rename one")
        values = _python_attributes(attributes)
        is_point = isinstance(values.get("pos"), list | tuple) and len(values["pos"]) == 2
        position = tuple(values.pop("pos")) if is_point else None
        builder.node(str(node), values, position)
    for source, target, attributes in network.edges(data=True):
        builder.edge(str(source), str(target), _python_attributes(attributes))
    graph = builder.graph(ReadOptions(), roles=network.graph.get(ROLES_KEY))
    return replace(y_flipped(graph) if builder.positions else graph, title=str(network.name))


def to_networkx(graph: Graph) -> Any:
    """A multigraph only if edges repeat. Types, relations and positions are node_type, relation, x and y."""
    import networkx as nx

    flat, roles = roles_as_attributes(graph)
    ends = list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    if has_parallel_edges(graph):
        graph_class = nx.MultiDiGraph if graph.directed else nx.MultiGraph
    else:
        graph_class = nx.DiGraph if graph.directed else nx.Graph
    network = graph_class(name=graph.title, **{ROLES_KEY: roles})
    network.add_nodes_from(zip(graph.names, attribute_dictionaries(flat.node_data, graph.node_count), strict=True))
    for (source, target), values in zip(ends, attribute_dictionaries(flat.edge_data, graph.edge_count), strict=True):
        network.add_edges_from([(graph.names[source], graph.names[target], values)])
    return network
