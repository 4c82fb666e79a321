"""GEXF 1.1 to 1.3, Gephi's format."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from explorer.errors import ExplorerError
from explorer.formats.graph_builder import GraphBuilder, y_flipped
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

_ROLES_START = f"{ROLES_KEY} "


@dataclass
class _Declared:
    """The attributes of nodes, or of edges."""

    #: Title and type, by id.
    kinds: dict[str, tuple[str, str]] = field(default_factory=dict)
    titles: set[str] = field(default_factory=set)
    defaults: dict[str, Any] = field(default_factory=dict)

    def add(self, attribute: Element, builder: GraphBuilder) -> None:
        key = required(attribute, "id")
        title = attribute.get("title", key)
        kind = attribute.get("type", "string").lower()
        self.kinds[key] = (title, kind)
        self.titles.add(title)
        if default := attribute.findtext("default"):
            self.defaults[title] = typed_value(default, kind, title, builder)

    def values(self, element: Element, builder: GraphBuilder) -> dict[str, Any]:
        values = dict(self.defaults)
        if "label" not in self.titles and element.get("label"):
            values["label"] = element.get("label")
        for item in element.iterfind("attvalues/attvalue"):
            key = item.get("for", item.get("id", ""))
            title, kind = self.kinds.get(key, (key, "string"))
            values[title] = typed_value(item.get("value", ""), kind, title, builder)
        return values


def _add_edge(element: Element, declared: _Declared, default_type: str, builder: GraphBuilder) -> None:
    values = declared.values(element, builder)
    if "weight" in element.attrib:
        values["weight"] = typed_value(element.attrib["weight"], "long", "weight", builder)
    if "kind" in element.attrib:
        values.setdefault("relation", element.get("kind"))
    source, target = required(element, "source"), required(element, "target")
    edge_type = element.get("type", default_type).lower()
    builder.edge(source, target, values, edge_type in ("directed", "mutual"))
    if edge_type == "mutual" and source != target:
        builder.edge(target, source, values, True)


def read_gexf(source: Source, options: ReadOptions) -> Graph:
    builder = GraphBuilder()
    nodes = _Declared()
    edges = _Declared()
    default_type = None
    roles = None
    open_nodes = 0  # More than one is open inside a group.
    for event, element in xml_events(source, "gexf"):
        tag = element.tag
        if event == "start":
            if tag == "node":
                open_nodes += 1
            elif tag == "graph":
                default_type = element.get("defaultedgetype", "undirected").lower()
                builder.directed = default_type in ("directed", "mutual")
                if element.get("mode") == "dynamic":
                    builder.note(
                        "The graph changes over time: all its nodes and edges are read, with their last values."
                    )
        elif tag == "keywords" and (element.text or "").startswith(_ROLES_START):
            roles = (element.text or "").removeprefix(_ROLES_START)
        elif tag == "attributes":
            declared = edges if element.get("class") == "edge" else nodes
            for attribute in element.iterfind("attribute"):
                declared.add(attribute, builder)
        elif tag == "node":
            open_nodes -= 1
            if open_nodes or "pid" in element.attrib:
                builder.note("The hierarchy is flattened: a group is a node, with no edges to its members.")
            place = element.find("position")
            position = None if place is None else (place.get("x"), place.get("y"))
            builder.node(required(element, "id"), nodes.values(element, builder), position)
        elif tag == "edge":
            _add_edge(element, edges, default_type or "undirected", builder)
    if default_type is None:
        raise ExplorerError("it holds no graph")
    if "weight" not in edges.titles:
        builder.fill_edges("weight", 1)
    builder.drop_repeated_names("label")
    graph = builder.graph(options, roles=roles)
    return y_flipped(graph) if builder.positions else graph


def _declarations(owner: str, data: Mapping[str, Column]) -> Iterator[str]:
    yield f'    <attributes class="{owner}" mode="static">'
    for number, (name, column) in enumerate(data.items()):
        kind = "liststring" if column.values.ndim == 2 else type_of(column)  # the one list type of GEXF 1.2
        yield f'      <attribute id="{owner[0]}{number}" title="{escaped(name)}" type="{kind}"/>'
    yield "    </attributes>"


def _attvalues(prefix: str, data: Mapping[str, Column], count: int) -> Iterator[str]:
    columns = [python_values(column) for column in data.values()]
    for item in range(count):
        inner = "".join(
            f'<attvalue for="{prefix}{number}" value="{xml_value(values[item], "|")}"/>'
            for number, values in enumerate(columns)
            if values[item] is not None
        )
        yield f"<attvalues>{inner}</attvalues>" if inner else ""


def _pop_built_in(data: dict[str, Column], name: str, *, is_text: bool) -> list[Any] | None:
    """The attribute, if it fits the place that GEXF has for it."""
    column = data.get(name)
    if column is None or column.is_text != is_text or column.values.ndim == 2 or column.missing.any():
        return None
    return None if "" in (column.levels or ()) else python_values(data.pop(name))


def _lines(graph: Graph, roles: str) -> Iterator[str]:
    nodes, edges = dict(graph.node_data), dict(graph.edge_data)
    labels = _pop_built_in(nodes, "label", is_text=True)
    weights = _pop_built_in(edges, "weight", is_text=False)
    names = [escaped(name) for name in graph.names]
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">'
    yield f"  <meta><creator>GNN Explorer</creator><keywords>{_ROLES_START}{escaped(roles)}</keywords></meta>"
    yield f'  <graph mode="static" defaultedgetype="{"directed" if graph.directed else "undirected"}">'
    yield from _declarations("node", nodes)
    yield from _declarations("edge", edges)
    yield "    <nodes>"
    for number, inner in enumerate(_attvalues("n", nodes, graph.node_count)):
        if graph.positions is not None:
            x, y = graph.positions[number].tolist()
            inner += f'<viz:position x="{x}" y="{y}" z="0.0"/>'
        label = escaped(labels[number]) if labels else names[number]
        yield f'      <node id="{names[number]}" label="{label}">{inner}</node>'
    yield "    </nodes>\n    <edges>"
    rows = zip(graph.sources.tolist(), graph.targets.tolist(), _attvalues("e", edges, graph.edge_count), strict=True)
    for number, (source, target, inner) in enumerate(rows):
        weight = f' weight="{xml_value(weights[number])}"' if weights else ""
        yield f'      <edge id="{number}" source="{names[source]}" target="{names[target]}"{weight}>{inner}</edge>'
    yield "    </edges>\n  </graph>\n</gexf>"


def write_gexf(graph: Graph, notes: list[str]) -> Iterator[str]:
    return xml_document(_lines(*roles_as_attributes(y_flipped(graph), positions=False)))
