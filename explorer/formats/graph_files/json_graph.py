"""Graphs in JSON: networkx's layouts, d3, Cytoscape, graphology, vis.js, Graphviz and JSON Graph Format."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder, as_collection, y_flipped
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import has_parallel_edges, merge_reverse_edges
from explorer.formats.reserved_attributes import ROLES_KEY, roles_as_attributes
from explorer.formats.source import Source
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.notations import number_grid
from explorer.formats.tables.reading import read_text_table
from explorer.formats.values import as_text, attribute_dictionaries, numbered_names
from explorer.graph import Graph

Item = dict[str, Any]
#: The source and the target as the file gives them, and the attributes.
Edge = tuple[Any, Any, Item]

_ID_KEYS = ("id", "key", "name", "label")
_WRAPPERS = ("data", "attributes", "metadata")
_OUTER_KEYS = ("id", "key", "label", "source", "target", "relation", "position", "directed", "undirected")


def _nesting_depth(text: str) -> int:
    strings_and_other_text = r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]+'
    brackets = np.frombuffer(re.sub(strings_and_other_text, "", text).encode(), np.uint8)
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return int(np.cumsum(steps, dtype=np.int32).max(initial=0))


def _parsed(text: str) -> Any:
    limits.check_nesting(_nesting_depth(text))
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ExplorerError(f"line {error.lineno}: the JSON is damaged or cut off ({error.msg})") from error
    except ValueError as error:
        raise ExplorerError("a number in it has too many digits") from error


def _name(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else as_text(value)


def _lowered(item: Item) -> Item:
    return {key.lower(): value for key, value in item.items()}


def _merged(item: Item, keys: Iterable[str]) -> Item:
    """The entries of those of the item's values that are dictionaries."""
    merged: Item = {}
    for key in keys:
        if isinstance(item.get(key), dict):
            merged.update(item[key])
    return merged


def _unwrapped(item: Item) -> Item:
    """Some tools keep an item's attributes one level down."""
    wrapper = next((key for key in _WRAPPERS if isinstance(item.get(key), dict)), None)
    if wrapper is None:
        return dict(item)
    # Beside its data, Cytoscape stores the state of its window, such as "selected".
    is_cytoscape = "id" not in item and "source" not in item
    unwrapped = dict(item[wrapper])
    for key, value in item.items():
        if key in _OUTER_KEYS or (key != wrapper and not is_cytoscape):
            unwrapped[key] = value
    return unwrapped


def _nodes(listed: Any) -> list[Item]:
    if isinstance(listed, list):
        return [_unwrapped(item) if isinstance(item, dict) else {"id": item} for item in listed]
    if not isinstance(listed, dict):
        raise ExplorerError('"nodes" must be a list')
    nodes = []
    for name, item in listed.items():
        attributes = _unwrapped(item) if isinstance(item, dict) else {}
        nodes.append({**attributes, "id": name})
    return nodes


def _edge_from_list(item: list[Any]) -> Edge:
    """A pair, perhaps followed by its attributes, its relation or its weight."""
    if len(item) == 2:
        return item[0], item[1], {}
    source, target, third = item
    if isinstance(third, dict):
        return source, target, third
    return source, target, {"relation" if isinstance(third, str) else "weight": third}


def _edge_from_dictionary(item: Item) -> Edge:
    values = _unwrapped(item)
    if "source" in values and "target" in values:
        return values.pop("source"), values.pop("target"), values
    keys = list(values)
    columns = named_ends(keys)
    if columns is None:
        return None, None, values
    return values.pop(keys[columns[0]]), values.pop(keys[columns[1]]), values


def _end_id(end: Any) -> Any:
    """After a simulation, d3 has put the node itself in place of its id."""
    if not isinstance(end, dict):
        return end
    return next((end[key] for key in ("id", "index", "name") if key in end), None)


def _edges(listed: Any) -> Iterator[Edge]:
    if isinstance(listed, dict):
        listed = list(listed.values())
    if not isinstance(listed, list):
        raise ExplorerError("the edges must be a list")
    for number, item in enumerate(listed, 1):
        edge: Edge = (None, None, {})
        if isinstance(item, list) and len(item) in (2, 3):
            edge = _edge_from_list(item)
        elif isinstance(item, dict):
            edge = _edge_from_dictionary(item)
        source, target = _end_id(edge[0]), _end_id(edge[1])
        if source is None or target is None:
            raise ExplorerError(f"edge {number} has no source and target")
        yield source, target, edge[2]


def _id_keys(nodes: list[Item]) -> list[str]:
    """The keys that could name the nodes, because every node has them, in order of preference."""
    spellings = {key.lower(): key for key in nodes[0]} if nodes else {}
    keys = [spellings[key] for key in _ID_KEYS if key in spellings]
    return [key for key in keys if all(node.get(key) is not None for node in nodes)]


def _pop_names(nodes: list[Item], key: str | None, may_renumber: bool) -> list[str]:
    """The nodes' names, taken out of their attributes; or their numbers, if names are absent or may be passed over."""
    if key is None:
        return list(numbered_names(len(nodes)))
    names = [_name(node[key]) for node in nodes]
    typed_names = {(name, isinstance(node[key], str)) for name, node in zip(names, nodes, strict=True)}
    if len(set(names)) < len(typed_names):
        raise ExplorerError('two nodes have ids that differ only as 1 does from "1"; rename one')
    if may_renumber and len(set(names)) < len(names):
        return list(numbered_names(len(nodes)))
    for node in nodes:
        del node[key]
    return names


def _identify(nodes: list[Item], ends: list[Any], builder: GraphBuilder) -> tuple[list[str], list[str]]:
    """The names of the nodes and of the edges' ends, which refer either to ids or to places in the list."""
    keys = _id_keys(nodes)
    end_names = [_name(end) for end in ends]
    for key in keys:
        if {_name(node[key]) for node in nodes}.issuperset(end_names):
            return _pop_names(nodes, key, may_renumber=not ends), end_names

    best_key = keys[0] if keys else None
    ends_are_places = all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    if nodes and ends_are_places:
        if best_key is not None and best_key.lower() == "id":
            builder.note("The edges do not all name ids of nodes, so they were read as places in the list of nodes.")
        names = _pop_names(nodes, best_key, may_renumber=True)
        return names, [names[end] for end in ends]
    if nodes and best_key is None:
        raise ExplorerError("some nodes have no id, and the edges do not refer to places in the list of nodes")
    return _pop_names(nodes, best_key, may_renumber=False), end_names


def _pop_position(node: Item) -> tuple[Any, Any] | None:
    place = node.get("position")
    if isinstance(place, dict) and "x" in place and "y" in place:
        del node["position"]
        return place["x"], place["y"]
    return None


def _graph(nodes: list[Item], edges: list[Edge], top: Item, options: ReadOptions) -> Graph:
    about = _merged(top, ("options", "graph")) | top
    builder = GraphBuilder(
        str(about.get("directed")).lower() in ("true", "1") or about.get("type") in ("directed", "mixed")
    )
    roles = about.get(ROLES_KEY)
    names, ends = _identify(nodes, [end for edge in edges for end in edge[:2]], builder)
    for name, node in zip(names, nodes, strict=True):
        builder.node(name, node, _pop_position(node))
    for source, target, (_, _, values) in zip(ends[0::2], ends[1::2], edges, strict=True):
        directed = None
        if isinstance(values.get("undirected"), bool):
            directed = not values.pop("undirected")
        elif isinstance(values.get("directed"), bool):
            directed = values.pop("directed")
        builder.edge(source, target, {k: v for k, v in values.items() if k not in ("id", "key")}, directed)
    return builder.graph(options, roles=roles)


def _neighbours(name: Any, listed: Any) -> Iterable[Edge]:
    """The edges from one node to a list of neighbours, or to a dictionary from each to its attributes or weight."""
    if isinstance(listed, dict):
        return [
            (name, other, value if isinstance(value, dict) else {"weight": value}) for other, value in listed.items()
        ]
    if not isinstance(listed, list):
        raise ExplorerError(f"the neighbours of {_name(name)!r} must be a list")
    items: list[Any] = []
    for other in listed:
        if isinstance(other, dict):
            items.append({**other, "source": name, "target": other.get("id")})
        else:
            items.append([name, other])
    return _edges(items)


def _from_adjacency(nodes: list[Item], lists: Any, top: Item, options: ReadOptions) -> Graph:
    if not isinstance(lists, list) or len(lists) != len(nodes):
        raise ExplorerError('"adjacency" must hold a list of neighbours for each node')
    edges = [edge for node, listed in zip(nodes, lists, strict=True) for edge in _neighbours(node.get("id"), listed)]
    graph = _graph(nodes, edges, top, options)
    return graph if graph.directed else merge_reverse_edges(graph, options)


def _is_cytoscape_node(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("data"), dict) and "source" not in item["data"]


def _from_list(items: list[Any], top: Item, options: ReadOptions) -> Graph:
    """Edges, or Cytoscape's elements with nodes and edges mixed."""
    nodes = _nodes([item for item in items if _is_cytoscape_node(item)])
    edges = _edges([item for item in items if not _is_cytoscape_node(item)])
    return _graph(nodes, list(edges), top, options)


def _holds_graph(content: Any) -> bool:
    return isinstance(content, dict) and not {"nodes", "edges", "links", "elements"}.isdisjoint(_lowered(content))


def _graph_values(content: Item) -> Item:
    values = content | _merged(content, ("graph", "metadata"))
    return {key: value for key, value in values.items() if key not in ("directed", "multigraph")}


def _graphviz_attributes(item: Item) -> Item:
    """Without the layout's own keys, and the default label, which stands for the name."""
    return {
        key: value
        for key, value in item.items()
        if not key.startswith("_") and key not in ("name", "pos") and value != "\\N"
    }


def _from_graphviz(top: Item, options: ReadOptions) -> Graph:
    """The output of `dot -Tjson`. Subgraphs come first among the objects, and an edge runs from tail to head."""
    builder = GraphBuilder(top.get("directed") is True)
    names = {}

    for node in _nodes(top.get("objects", []))[top["_subgraph_cnt"] :]:
        name = _name(node.get("name"))
        names[_name(node.get("_gvid"))] = name
        x, _, y = str(node.get("pos", "")).partition(",")
        builder.node(name, _graphviz_attributes(node), (x, y) if y else None)
    for head, tail, values in _edges(top.get("edges", [])):
        if not {_name(head), _name(tail)} <= names.keys():
            raise ExplorerError(f"no node has the number {_name(head)} or {_name(tail)}")
        builder.edge(names[_name(tail)], names[_name(head)], _graphviz_attributes(values))
    return y_flipped(builder.graph(options, untyped=True))


def _is_adjacency(content: Item) -> bool:
    """Whether the keys are nodes, and the values their neighbours."""
    if not all(isinstance(listed, list | dict) for listed in content.values()):
        return False
    return any(_name(other) in content for listed in content.values() for other in listed)


def _read(content: Any, options: ReadOptions) -> Graph:
    if isinstance(content, list) and content:
        if all(map(_holds_graph, content)):
            return as_collection([_read(item, options) for item in content], list(map(_graph_values, content)))
        return _from_list(content, {}, options)
    top = _lowered(content) if isinstance(content, dict) else {}
    if isinstance(top.get("_subgraph_cnt"), int):
        return _from_graphviz(top, options)
    elements = top.get("elements")
    if isinstance(elements, list):
        return _from_list(elements, top, options)
    if isinstance(elements, dict):
        top |= _lowered(elements)
    if "adjacency" in top and "nodes" in top:
        return _from_adjacency(_nodes(top["nodes"]), top["adjacency"], top, options)
    edge_lists = [top[key] for key in ("edges", "links") if top.get(key) is not None]
    if edge_lists:
        nodes = _nodes(top.get("nodes", top.get("vertices", [])))
        return _graph(nodes, [edge for listed in edge_lists for edge in _edges(listed)], top, options)
    if "nodes" in top:
        others = [key for key, value in top.items() if key != "nodes" and isinstance(value, list) and value]
        if others:
            raise ExplorerError(f'it has no "edges" or "links"; if "{others[0]}" holds the edges, rename it')
        return _graph(_nodes(top["nodes"]), [], top, options)
    for key in ("graph", "graphs", "data"):
        if _holds_graph(top.get(key)) or (key == "graphs" and key in top):
            return _read(top[key], options)
    if top and _is_adjacency(content):
        return _from_adjacency(_nodes(list(content)), list(content.values()), {}, options)
    raise ExplorerError('this JSON is no graph: expected "nodes" with "edges" or "links", or Cytoscape\'s "elements"')


def read_json(source: Source, options: ReadOptions) -> Graph:
    if number_grid(source.text) is not None:
        return read_text_table(source.text, ReadOptions(directed=options.directed))
    return _read(_parsed(source.text), options)


def _valid_json(item: Item) -> str:
    """JSON has no word for infinity, but Python and JavaScript read a number past the largest float as it."""
    text = json.dumps(item, ensure_ascii=False)
    if "Infinity" not in text:
        return text
    return re.sub(r'("(?:[^"\\]|\\.)*")|Infinity', lambda found: found[1] or "1e999", text)


def _listing(key: str, items: Iterable[Item]) -> Iterator[str]:
    yield f',\n "{key}": ['
    for number, item in enumerate(items):
        yield ("," if number else "") + "\n  " + _valid_json(item)
    yield "\n ]"


def write_json(graph: Graph, notes: list[str]) -> Iterator[str]:
    """networkx's node-link layout."""
    flat, roles = roles_as_attributes(graph, reserved=("id", "key", "source", "target"))
    names = graph.names
    top = {"directed": graph.directed, "multigraph": has_parallel_edges(graph), "graph": {ROLES_KEY: roles}}
    yield json.dumps(top).removesuffix("}")
    nodes = zip(names, attribute_dictionaries(flat.node_data, graph.node_count), strict=True)
    yield from _listing("nodes", ({"id": name, **values} for name, values in nodes))
    edges = zip(
        graph.sources.tolist(),
        graph.targets.tolist(),
        attribute_dictionaries(flat.edge_data, graph.edge_count),
        strict=True,
    )
    yield from _listing("edges", ({"source": names[u], "target": names[v], **values} for u, v, values in edges))
    yield "\n}\n"
