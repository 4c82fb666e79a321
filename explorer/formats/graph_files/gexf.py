"""GEXF 1.1 to 1.3, Gephi's format."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from explorer.errors import ExplorerError
from explorer.formats.graph_files.xml_files import document, escaped, events, required, type_of, typed, xml_value
from explorer.formats.options import ReadOptions
from explorer.formats.records import Records, y_flipped
from explorer.formats.reserved_attributes import ROLES_KEY, flattened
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

    def add(self, attribute: Element, records: Records) -> None:
        key = required(attribute, "id")
        title, kind = self.kinds[key] = attribute.get("title", key), attribute.get("type", "string").lower()
        self.titles.add(title)
        if default := attribute.findtext("default"):
            self.defaults[title] = typed(default, kind, title, records)

    def values(self, element: Element, records: Records) -> dict[str, Any]:
        values = dict(self.defaults)
        if "label" not in self.titles and element.get("label"):
            values["label"] = element.get("label")
        for item in element.iterfind("attvalues/attvalue"):
            key = item.get("for", item.get("id", ""))
            title, kind = self.kinds.get(key, (key, "string"))
            values[title] = typed(item.get("value", ""), kind, title, records)
        return values


def _add_edge(element: Element, declared: _Declared, usual_type: str, records: Records) -> None:
    values = declared.values(element, records)
    if "weight" in element.attrib:
        values["weight"] = typed(element.attrib["weight"], "long", "weight", records)
    if "kind" in element.attrib:
        values.setdefault("relation", element.get("kind"))
    source, target = required(element, "source"), required(element, "target")
    edge_type = element.get("type", usual_type).lower()
    records.edge(source, target, values, edge_type in ("directed", "mutual"))
    if edge_type == "mutual" and source != target:
        records.edge(target, source, values, True)


def read_gexf(source: Source, options: ReadOptions) -> Graph:
    records, nodes, edges = Records(), _Declared(), _Declared()
    usual_type, roles, open_nodes = None, None, 0
    for event, element in events(source, "gexf"):
        tag = element.tag
        if event == "start":
            open_nodes += tag == "node"
            if tag == "graph":
                usual_type = element.get("defaultedgetype", "undirected").lower()
                records.directed = usual_type in ("directed", "mutual")
                if element.get("mode") == "dynamic":
                    records.note(
                        "The graph changes over time: all its nodes and edges are read, with their last values."
                    )
        elif tag == "keywords" and (element.text or "").startswith(_ROLES_START):
            roles = (element.text or "").removeprefix(_ROLES_START)
        elif tag == "attributes":
            for attribute in element.iterfind("attribute"):
                (edges if element.get("class") == "edge" else nodes).add(attribute, records)
        elif tag == "node":
            open_nodes -= 1
            if open_nodes or "pid" in element.attrib:
                records.note("The hierarchy is flattened: a group is a node, with no edges to its members.")
            place = element.find("position")
            position = None if place is None else (place.get("x"), place.get("y"))
            records.node(required(element, "id"), nodes.values(element, records), position)
        elif tag == "edge":
            _add_edge(element, edges, usual_type or "undirected", records)
    if usual_type is None:
        raise ExplorerError("it holds no graph")
    if "weight" not in edges.titles:
        records.fill_edges("weight", 1)
    records.drop_repeated_names("label")
    graph = records.graph(options, roles=roles)
    return y_flipped(graph) if records.positions else graph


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
        yield inner and f"<attvalues>{inner}</attvalues>"


def _pop_whole(data: dict[str, Column], name: str, *, is_text: bool) -> list[Any] | None:
    """The attribute, if it fits the place that GEXF has for it."""
    column = data.get(name)
    if column is None or column.is_text != is_text or column.values.ndim == 2 or column.missing.any():
        return None
    return None if "" in (column.levels or ()) else python_values(data.pop(name))


def _lines(graph: Graph, roles: str) -> Iterator[str]:
    nodes, edges = dict(graph.node_data), dict(graph.edge_data)
    labels, weights = _pop_whole(nodes, "label", is_text=True), _pop_whole(edges, "weight", is_text=False)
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
    return document(_lines(*flattened(y_flipped(graph), positions=False)))
