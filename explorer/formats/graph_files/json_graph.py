"""Graphs in JSON: networkx's layouts, d3, Cytoscape, graphology, vis.js, Graphviz and JSON Graph Format."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import folded, has_parallel_edges
from explorer.formats.records import Records, collected, y_flipped
from explorer.formats.reserved_attributes import ROLES_KEY, flattened
from explorer.formats.source import Source
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.notations import number_grid
from explorer.formats.tables.reading import read_text_table
from explorer.formats.values import as_text, dictionaries, numbered_names
from explorer.graph import Graph

Item = dict[str, Any]

_ID_KEYS = ("id", "key", "name", "label")
_WRAPPERS = ("data", "attributes", "metadata")


def _parsed(text: str) -> Any:
    marks = np.frombuffer(re.sub(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]+', "", text).encode(), np.uint8)
    steps = np.where((marks == ord("[")) | (marks == ord("{")), np.int8(1), np.int8(-1))
    limits.check_nesting(int(np.cumsum(steps, dtype=np.int32).max(initial=0)))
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


def _unwrapped(item: Item) -> Item:
    """Some tools keep an item's attributes one level down."""
    inner = next((key for key in _WRAPPERS if isinstance(item.get(key), dict)), None)
    if inner is None:
        return dict(item)
    outer = ("id", "key", "label", "source", "target", "relation", "position", "directed", "undirected")
    is_cytoscape = "id" not in item and "source" not in item
    return item[inner] | {k: v for k, v in item.items() if k in outer or not (is_cytoscape or k == inner)}


def _nodes(listed: Any) -> list[Item]:
    if isinstance(listed, dict):
        return [(_unwrapped(item) if isinstance(item, dict) else {}) | {"id": name} for name, item in listed.items()]
    if not isinstance(listed, list):
        raise ExplorerError('"nodes" must be a list')
    return [_unwrapped(item) if isinstance(item, dict) else {"id": item} for item in listed]


def _edges(listed: Any) -> Iterator[tuple[Any, Any, Item]]:
    if not isinstance(listed, list | dict):
        raise ExplorerError("the edges must be a list")
    for number, item in enumerate(listed.values() if isinstance(listed, dict) else listed, 1):
        ends: list[Any] = [None]
        if isinstance(item, list) and len(item) in (2, 3):
            ends, extra = item[:2], item[2] if len(item) == 3 else {}
            values = extra if isinstance(extra, dict) else {"relation" if isinstance(extra, str) else "weight": extra}
        elif isinstance(item, dict):
            keys = list(values := _unwrapped(item))
            if "source" in values and "target" in values:
                ends = [values.pop("source"), values.pop("target")]
            elif columns := named_ends(keys):
                ends = [values.pop(keys[column]) for column in columns]
        # After a simulation d3 has put the node itself in place of its id.
        ends = [
            next((e[k] for k in ("id", "index", "name") if k in e), None) if isinstance(e, dict) else e for e in ends
        ]
        if None in ends:
            raise ExplorerError(f"edge {number} has no source and target")
        yield ends[0], ends[1], values


def _identify(nodes: list[Item], ends: list[Any], records: Records) -> tuple[list[str], list[str]]:
    """The names of the nodes and of the edges' ends, which refer either to ids or to places in the list."""
    spellings = {key.lower(): key for key in nodes[0]} if nodes else {}
    keys = [spellings[k] for k in _ID_KEYS if k in spellings and all(n.get(spellings[k]) is not None for n in nodes)]
    wanted = [_name(end) for end in ends]
    matching = (key for key in keys if {_name(node[key]) for node in nodes}.issuperset(wanted))
    key = next(matching, None)
    are_places = key is None and bool(nodes) and all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    key = key or next(iter(keys), None)
    if key is None and nodes and not are_places:
        raise ExplorerError("some nodes have no id, and the edges do not refer to places in the list of nodes")
    names = [_name(node[key]) for node in nodes] if key else []
    if key and len(set(names)) < len({(_name(node[key]), isinstance(node[key], str)) for node in nodes}):
        raise ExplorerError('two nodes have ids that differ only as 1 does from "1"; rename one')
    if key is None or (len(set(names)) < len(names) and (are_places or not ends)):
        names = list(numbered_names(len(nodes)))
    else:
        for node in nodes:
            del node[key]
    if are_places and key and key.lower() == "id":
        records.note("The edges do not all name ids of nodes, so they were read as places in the list of nodes.")
    return names, [names[end] for end in ends] if are_places else wanted


def _pop_position(node: Item) -> tuple[Any, Any] | None:
    if isinstance(place := node.get("position"), dict) and "x" in place and "y" in place:
        del node["position"]
        return place["x"], place["y"]
    return None


def _graph(nodes: list[Item], edges: list[tuple[Any, Any, Item]], top: Item, options: ReadOptions) -> Graph:
    about = {k: v for key in ("options", "graph") if isinstance(top.get(key), dict) for k, v in top[key].items()} | top
    records = Records(str(about.get("directed")).lower() in ("true", "1") or about.get("type") in ("directed", "mixed"))
    roles = about.get(ROLES_KEY)
    names, ends = _identify(nodes, [end for edge in edges for end in edge[:2]], records)
    for name, node in zip(names, nodes, strict=True):
        records.node(name, node, _pop_position(node))
    for source, target, (_, _, values) in zip(ends[0::2], ends[1::2], edges, strict=True):
        directed = None
        if isinstance(values.get("undirected"), bool):
            directed = not values.pop("undirected")
        elif isinstance(values.get("directed"), bool):
            directed = values.pop("directed")
        records.edge(source, target, {k: v for k, v in values.items() if k not in ("id", "key")}, directed)
    return records.graph(options, roles=roles)


def _neighbours(name: Any, listed: Any) -> Iterable[tuple[Any, Any, Item]]:
    if isinstance(listed, dict):
        return ((name, other, v if isinstance(v, dict) else {"weight": v}) for other, v in listed.items())
    if not isinstance(listed, list):
        raise ExplorerError(f"the neighbours of {_name(name)!r} must be a list")
    return _edges([{**o, "source": name, "target": o.get("id")} if isinstance(o, dict) else [name, o] for o in listed])


def _from_adjacency(nodes: list[Item], lists: Any, top: Item, options: ReadOptions) -> Graph:
    if not isinstance(lists, list) or len(lists) != len(nodes):
        raise ExplorerError('"adjacency" must hold a list of neighbours for each node')
    edges = [edge for node, listed in zip(nodes, lists, strict=True) for edge in _neighbours(node.get("id"), listed)]
    graph = _graph(nodes, edges, top, options)
    return graph if graph.directed else folded(graph, options)


def _from_list(items: list[Any], top: Item, options: ReadOptions) -> Graph:
    """Edges, or Cytoscape's elements with nodes and edges mixed."""
    is_node = [isinstance(i, dict) and isinstance(i.get("data"), dict) and "source" not in i["data"] for i in items]
    nodes = _nodes([item for item, flag in zip(items, is_node, strict=True) if flag])
    edges = _edges([item for item, flag in zip(items, is_node, strict=True) if not flag])
    return _graph(nodes, list(edges), top, options)


def _holds_graph(content: Any) -> bool:
    return isinstance(content, dict) and not {"nodes", "edges", "links", "elements"}.isdisjoint(_lowered(content))


def _facts(content: Item) -> Item:
    inner = {
        k: v for key in ("graph", "metadata") if isinstance(content.get(key), dict) for k, v in content[key].items()
    }
    return {key: value for key, value in (content | inner).items() if key not in ("directed", "multigraph")}


def _from_graphviz(top: Item, options: ReadOptions) -> Graph:
    """The output of `dot -Tjson`. Subgraphs come first among the objects, and an edge runs from tail to head."""
    records, names = Records(top.get("directed") is True), {}

    def plain(item: Item) -> Item:
        return {k: v for k, v in item.items() if k[:1] != "_" and k not in ("name", "pos") and v != "\\N"}

    for node in _nodes(top.get("objects", []))[top["_subgraph_cnt"] :]:
        name = names[_name(node.get("_gvid"))] = _name(node.get("name"))
        x, _, y = str(node.get("pos", "")).partition(",")
        records.node(name, plain(node), (x, y) if y else None)
    for head, tail, values in _edges(top.get("edges", [])):
        if not {_name(head), _name(tail)} <= names.keys():
            raise ExplorerError(f"no node has the number {_name(head)} or {_name(tail)}")
        records.edge(names[_name(tail)], names[_name(head)], plain(values))
    return y_flipped(records.graph(options, untyped=True))


def _is_adjacency(content: Item) -> bool:
    """Whether the keys are nodes, and the values their neighbours."""
    if not all(isinstance(listed, list | dict) for listed in content.values()):
        return False
    return any(_name(other) in content for listed in content.values() for other in listed)


def _read(content: Any, options: ReadOptions) -> Graph:
    if isinstance(content, list) and content:
        if all(map(_holds_graph, content)):
            return collected([_read(item, options) for item in content], list(map(_facts, content)))
        return _from_list(content, {}, options)
    top = _lowered(content) if isinstance(content, dict) else {}
    if isinstance(top.get("_subgraph_cnt"), int):
        return _from_graphviz(top, options)
    if isinstance(elements := top.get("elements"), list):
        return _from_list(elements, top, options)
    top |= _lowered(elements) if isinstance(elements, dict) else {}
    if "adjacency" in top and "nodes" in top:
        return _from_adjacency(_nodes(top["nodes"]), top["adjacency"], top, options)
    if lists := [top[key] for key in ("edges", "links") if top.get(key) is not None]:
        nodes = _nodes(top.get("nodes", top.get("vertices", [])))
        return _graph(nodes, [edge for listed in lists for edge in _edges(listed)], top, options)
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
    flat, roles = flattened(graph, reserved=("id", "key", "source", "target"))
    names = graph.names
    yield json.dumps(
        {"directed": graph.directed, "multigraph": has_parallel_edges(graph), "graph": {ROLES_KEY: roles}}
    )[:-1]
    nodes = zip(names, dictionaries(flat.node_data, graph.node_count), strict=True)
    yield from _listing("nodes", ({"id": name, **values} for name, values in nodes))
    edges = zip(
        graph.sources.tolist(), graph.targets.tolist(), dictionaries(flat.edge_data, graph.edge_count), strict=True
    )
    yield from _listing("edges", ({"source": names[u], "target": names[v], **values} for u, v, values in edges))
    yield "\n}\n"
