"""A graph from any object that people keep graphs in. None of their libraries is imported."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.graph_builder import as_collection
from explorer.formats.interop.data_frames import from_data_frame, is_adjacency_frame
from explorer.formats.interop.matrices import from_adjacency, from_array
from explorer.formats.interop.networkx_graphs import from_networkx
from explorer.formats.interop.pyg import from_pyg
from explorer.formats.options import ReadOptions
from explorer.formats.reading import finish
from explorer.formats.unused_options import with_table_options
from explorer.graph import Graph
from explorer.graph.edge_pairs import as_python
from explorer.graph.parts import both_ways
from explorer.progress import report

_ACCEPTED = "a path, a networkx graph, PyTorch Geometric data, a data frame of edges, a matrix, or a list of graphs"


def _is_pyg(value: Any) -> bool:
    """Data, a data set or a loader, also of a class of the user's own."""
    modules = (parent.__module__ for parent in type(value).__mro__)
    return any(module.startswith(("torch_geometric.", "torch.utils.data.", "ogb.")) for module in modules)


def _is_frame(value: Any) -> bool:
    return hasattr(type(value), "columns")


def _graph_attributes(member: Any) -> dict[str, Any]:
    """What networkx holds about a whole graph, such as its label."""
    if not hasattr(member, "is_multigraph"):
        return {}
    return {str(key): as_python(value) for key, value in member.graph.items()}


def _from_list(members: list[Any]) -> Graph:
    """Graph i of the collection is member i of the list."""
    if not members:
        raise ExplorerError("the list holds no graph")
    if all(map(_is_pyg, members)):
        return from_pyg(members)
    if isinstance(members[0], list | tuple):
        raise ExplorerError("expected a list of graphs; for pairs of nodes, use explorer.Graph.from_edges")
    graphs = []
    for number, member in enumerate(members):
        report("Converting the graphs", number / len(members))
        try:
            graph = from_object(member, ReadOptions())
        except ExplorerError as error:
            raise ExplorerError(f"item {number} of the list: {error}") from error
        if graph.graph_count != 1:
            raise ExplorerError(f"item {number} of the list holds {graph.graph_count:,} graphs; each must be one")
        graphs.append(graph)
    collection = as_collection(graphs, [_graph_attributes(member) for member in members])
    return replace(collection, title="") if len(graphs) > 1 else collection


def _converted(value: Any) -> Graph:
    if isinstance(value, Graph):
        return value
    if _is_pyg(value):
        return from_pyg(value)
    if hasattr(value, "is_multigraph"):
        return from_networkx(value)
    if is_adjacency_frame(value):
        return from_adjacency(value.to_numpy(), tuple(map(str, value.columns)))
    if hasattr(value, "shape"):
        return from_array(value)
    if isinstance(value, list | tuple | Iterator):
        return _from_list(list(value))
    if isinstance(value, str) or hasattr(value, "__fspath__"):
        raise ExplorerError("a list holds graphs, not paths; read each with explorer.load")
    raise ExplorerError(f"expected {_ACCEPTED}, not {type(value).__name__}")


def from_object(value: Any, options: ReadOptions) -> Graph:
    """A data frame is read like a table's file. Other objects state their edges exactly, so repeated ones stay."""
    if _is_frame(value) and not is_adjacency_frame(value):
        return from_data_frame(value, options)
    graph = _converted(value)
    if replace(options, distinct_by=()) == ReadOptions():
        return graph
    graph = with_table_options(graph, options, "a graph in memory", ["format", "encoding"])
    if options.directed:
        graph = both_ways(graph)
    loses_direction = graph.directed and options.directed is False  # and so u→v and v→u become one edge
    return finish(graph, options if loses_direction else replace(options, keep_parallel=True))
