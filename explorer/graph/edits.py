"""Changes to one graph. Each returns a new graph that shares what did not change."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph.column import Column, join_columns
from explorer.graph.graph import COLOUR, Graph
from explorer.graph.parts import merge_parallel, subgraph, take_edges, union

Numbers = Sequence[int] | Array


def _text_column(text: str | None) -> Column | None:
    return Column.of_text([text]) if text else None


def _with_entries(column: Column | None, length: int, numbers: Numbers, text: str | None) -> Column | None:
    """The column with these entries set. None once no entry is left, so a graph without types stops being typed."""
    if column is None:
        column = Column.blank(length)
    column = column.with_text(numbers, text or None)
    return None if column.missing.all() else column


def _free_names(wanted: Sequence[str], taken: Collection[str]) -> tuple[str, ...]:
    """Each name that is empty or taken gives way to the lowest free number."""
    used = {*taken, *wanted}
    numbers = (name for name in map(str, count(1)) if name not in used)
    return tuple(name if name and name not in taken else next(numbers) for name in wanted)


def append(graph: Graph, other: Graph) -> Graph:
    """`other` as more nodes and edges of `graph`, whose direction it takes."""
    directed = graph.directed if graph.node_count else other.directed
    if other.directed != directed:
        other = set_directed(other, directed)
    other = replace(other, names=_free_names(other.names, set(graph.names)))
    whole = union([replace(graph, directed=directed), other], ["", ""])
    labels = graph.graph_data if graph.graph_count == 1 else {}
    if not graph.node_count and other.is_molecular and other.graph_count == 1:
        labels = other.graph_data  # Its SMILES holds its stereochemistry.
    return replace(whole, part_starts=None, graph_data=labels, positions=None, title=graph.title, notes=graph.notes)


def add_node(graph: Graph, node_type: str | None = None) -> Graph:
    """The new node gets the lowest free number as its name."""
    return append(graph, Graph(("",), directed=graph.directed, node_types=_text_column(node_type)))


def has_edge(graph: Graph, source: int, target: int, relation: str | None = None) -> bool:
    joins = (graph.sources == source) & (graph.targets == target)
    if not graph.directed:
        joins |= (graph.sources == target) & (graph.targets == source)
    relations = Column.blank(graph.edge_count) if graph.relations is None else graph.relations
    return any(relations.text(edge) == (relation or None) for edge in np.flatnonzero(joins).tolist())


def add_edge(graph: Graph, source: int, target: int, relation: str | None = None) -> Graph:
    """The same graph if that edge is there already."""
    if has_edge(graph, source, target, relation):
        return graph
    lengths = [graph.edge_count, 1]
    grown = {name: join_columns([column, None], lengths) for name, column in graph.edge_data.items()}
    if graph.parts[source] != graph.parts[target]:
        graph = replace(graph, part_starts=None, graph_data={})
    return replace(
        graph,
        sources=np.append(graph.sources, source),
        targets=np.append(graph.targets, target),
        edge_data={name: column for name, column in grown.items() if column is not None},
        relations=join_columns([graph.relations, _text_column(relation)], lengths),
    )


def remove_nodes(graph: Graph, nodes: Numbers) -> Graph:
    return subgraph(graph, np.delete(np.arange(graph.node_count), nodes))


def remove_edges(graph: Graph, edges: Numbers) -> Graph:
    return take_edges(graph, np.delete(np.arange(graph.edge_count), edges))


def rename(graph: Graph, node: int, name: str) -> Graph:
    name = name.strip()
    if name == graph.names[node]:
        return graph
    if not name:
        raise ExplorerError("a node needs a name")
    if graph.has_node(name):
        raise ExplorerError(f"another node is already named {name!r}")
    return replace(graph, names=(*graph.names[:node], name, *graph.names[node + 1 :]))


def paint(graph: Graph, nodes: Numbers, colour: str | None) -> Graph:
    """Paint is an input feature. None takes it off."""
    column = _with_entries(graph.node_data.get(COLOUR), graph.node_count, nodes, colour)
    data = {name: kept for name, kept in graph.node_data.items() if name != COLOUR}
    features = tuple(name for name in graph.default_features if name != COLOUR)
    if column is None:
        return replace(graph, node_data=data, default_features=features)
    return replace(graph, node_data={**data, COLOUR: column}, default_features=(COLOUR, *features))


def set_type(graph: Graph, nodes: Numbers, node_type: str | None) -> Graph:
    return replace(graph, node_types=_with_entries(graph.node_types, graph.node_count, nodes, node_type))


def set_relation(graph: Graph, edges: Numbers, relation: str | None) -> Graph:
    return replace(graph, relations=_with_entries(graph.relations, graph.edge_count, edges, relation))


def set_directed(graph: Graph, directed: bool) -> Graph:
    """Without direction, u→v and v→u become one edge."""
    return replace(graph, directed=True) if directed else merge_parallel(replace(graph, directed=False))


def reverse(graph: Graph, edges: Numbers) -> Graph:
    sources, targets = graph.sources.copy(), graph.targets.copy()
    chosen = np.asarray(edges, dtype=np.int64)
    sources[chosen] = graph.targets[chosen]
    targets[chosen] = graph.sources[chosen]
    return replace(graph, sources=sources, targets=targets)


def neighbourhood(graph: Graph, nodes: Numbers, hops: int) -> Array:
    """The nodes within so many edges of the given ones, whichever way the edges run."""
    reached = np.zeros(graph.node_count, dtype=bool)
    reached[np.asarray(nodes, dtype=np.int64)] = True
    for _ in range(hops):
        leaving = reached[graph.sources] != reached[graph.targets]
        if not leaving.any():
            break
        reached[graph.sources[leaving]] = True
        reached[graph.targets[leaving]] = True
    return np.flatnonzero(reached)
