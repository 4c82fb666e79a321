"""GraphML, with yEd's labels, positions and groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from explorer.errors import ExplorerError
from explorer.formats.graph_builder import GraphBuilder, as_collection
from explorer.formats.graph_files.xml_files import (
    escaped,
    required,
    type_of,
    typed_value,
    xml_document,
    xml_events,
    xml_value,
)
from explorer.formats.options import ReadOptions
from explorer.formats.reserved_attributes import ROLES_KEY, roles_as_attributes
from explorer.formats.source import Source
from explorer.formats.values import python_values
from explorer.graph import Column, Graph


@dataclass(frozen=True)
class _Key:
    """The declaration of an attribute."""

    name: str
    kind: str = "string"
    domain: str = "all"
    default: str | None = None


def _key(element: Element) -> _Key:
    name = element.get("attr.name", element.get("id", ""))
    # GraphML has no vectors, so ours are strings with their type in the description.
    described = element.findtext("desc", "")
    kind = described if described in ("listlong", "listdouble") else element.get("attr.type", "string").lower()
    return _Key(name, kind, element.get("for", "all"), element.findtext("default") or None)


def _yed_label(data: Element) -> str | None:
    for item in data.iter():
        if item.tag in ("NodeLabel", "EdgeLabel", "Label.Text") and item.text and item.text.strip():
            return item.text.strip()
    return None


def _values(element: Element, keys: Mapping[str, _Key], defaults: list[_Key], builder: GraphBuilder) -> dict[str, Any]:
    values = {
        key.name: typed_value(key.default or "", key.kind, key.name, builder)
        for key in defaults
        if key.domain in (element.tag, "all")
    }
    for data in element:
        if data.tag != "data":
            continue
        if len(data):
            label = _yed_label(data)
            if label is not None:
                values.setdefault("label", label)
        else:
            key = keys.get(data.get("key", "")) or _Key(data.get("key", ""))
            values[key.name] = typed_value(data.text or "", key.kind, key.name, builder)
    return values


def _yed_centre(node: Element) -> tuple[float, float] | None:
    drawings = [child for child in node if child.tag == "data" and len(child)]
    for data in drawings:
        for box in data.iter():
            if box.tag not in ("Geometry", "RectD"):
                continue
            sides = {name.lower(): value for name, value in box.items()}
            try:
                x, y, width, height = (float(sides.get(side, 0)) for side in ("x", "y", "width", "height"))
            except ValueError:
                return None
            return x + width / 2, y + height / 2
    return None


def _has_arrowhead(edge: Element) -> bool:
    """yEd calls every graph directed, even one drawn with plain lines."""
    style = next(edge.iter("Arrows"), None)
    return style is None or (style.get("source"), style.get("target")) != ("none", "none")


def read_graphml(source: Source, options: ReadOptions) -> Graph:
    keys: dict[str, _Key] = {}
    defaults: list[_Key] = []
    graphs = []
    graph_values = []
    builder = GraphBuilder()
    drawn_as_stated = False  # whether any edge is undirected, or has an arrowhead
    # The default direction of each <graph> that is open, the innermost last.
    directions: list[bool] = []
    for event, element in xml_events(source, "graphml"):
        tag = element.tag
        if event == "start":
            if tag == "graph":
                directions.append(element.get("edgedefault", "").lower() == "directed")
                if len(directions) == 1:
                    builder = GraphBuilder(directions[0])
                else:
                    builder.note("Nested graphs are flattened: a group is a node, with no edges to its members.")
        elif tag == "key":
            keys[element.get("id", "")] = _key(element)
            defaults = [key for key in keys.values() if key.default is not None]
        elif tag in ("node", "edge") and not directions:
            raise ExplorerError(f"one <{tag}> lies outside every <graph>")
        elif tag == "node":
            builder.node(required(element, "id"), _values(element, keys, defaults, builder), _yed_centre(element))
        elif tag == "edge":
            directed = element.get("directed", str(directions[-1])).lower() in ("true", "1")
            drawn_as_stated = drawn_as_stated or not directed or _has_arrowhead(element)
            ends = required(element, "source"), required(element, "target")
            builder.edge(*ends, _values(element, keys, defaults, builder), directed)
        elif tag == "hyperedge":
            raise ExplorerError("it has hyperedges, which a graph cannot hold; make each a node joined to its members")
        elif tag == "graph":
            directions.pop()
            if not directions:
                graph_values.append(_values(element, keys, [], builder))
                graphs.append(builder.graph(options, roles=graph_values[-1].get(ROLES_KEY)))
    graph = as_collection(graphs, graph_values)
    if graph.edge_count and not drawn_as_stated and options.directed is None:
        return graph.noted("The file says directed, but draws no arrowheads; --undirected drops the direction.")
    return graph


def _keys(domain: str, data: Mapping[str, Column]) -> Iterator[str]:
    for number, (name, column) in enumerate(data.items()):
        start = f'  <key id="{domain[0]}{number}" for="{domain}" attr.name="{escaped(name)}"'
        kind = type_of(column)
        if kind.startswith("list"):
            yield f'{start} attr.type="string"><desc>{kind}</desc></key>'
        else:
            yield f'{start} attr.type="{kind}"/>'


def _data(prefix: str, data: Mapping[str, Column], count: int) -> Iterator[str]:
    columns = [python_values(column) for column in data.values()]
    for item in range(count):
        yield "".join(
            f'<data key="{prefix}{number}">{xml_value(values[item])}</data>'
            for number, values in enumerate(columns)
            if values[item] is not None
        )


def _lines(graph: Graph, roles: str) -> Iterator[str]:
    names = [escaped(name) for name in graph.names]
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield f'  <key id="roles" for="graph" attr.name="{ROLES_KEY}" attr.type="string"/>'
    yield from _keys("node", graph.node_data)
    yield from _keys("edge", graph.edge_data)
    yield f'  <graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    yield f'    <data key="roles">{escaped(roles)}</data>'
    for name, data in zip(names, _data("n", graph.node_data, graph.node_count), strict=True):
        yield f'    <node id="{name}">{data}</node>'
    edges = zip(
        graph.sources.tolist(), graph.targets.tolist(), _data("e", graph.edge_data, graph.edge_count), strict=True
    )
    for number, (source, target, data) in enumerate(edges):
        yield f'    <edge id="e{number}" source="{names[source]}" target="{names[target]}">{data}</edge>'
    yield "  </graph>\n</graphml>"


def write_graphml(graph: Graph, notes: list[str]) -> Iterator[str]:
    return xml_document(_lines(*roles_as_attributes(graph)))
