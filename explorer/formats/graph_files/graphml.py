"""GraphML, with yEd's labels, positions and groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from explorer.errors import ExplorerError
from explorer.formats.graph_files.xml_files import document, escaped, events, required, type_of, typed, xml_value
from explorer.formats.options import ReadOptions
from explorer.formats.records import Records, collected
from explorer.formats.reserved_attributes import ROLES_KEY, flattened
from explorer.formats.source import Source
from explorer.formats.values import python_values
from explorer.graph import Column, Graph


@dataclass(frozen=True)
class _Key:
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


def _values(element: Element, keys: Mapping[str, _Key], defaults: list[_Key], records: Records) -> dict[str, Any]:
    values = {
        key.name: typed(key.default or "", key.kind, key.name, records)
        for key in defaults
        if key.domain in (element.tag, "all")
    }
    for data in element:
        if data.tag != "data":
            continue
        if len(data):
            labels = (item.text for item in data.iter() if item.tag in ("NodeLabel", "EdgeLabel", "Label.Text"))
            if label := next((text.strip() for text in labels if text and text.strip()), None):
                values.setdefault("label", label)
        else:
            key = keys.get(data.get("key", "")) or _Key(data.get("key", ""))
            values[key.name] = typed(data.text or "", key.kind, key.name, records)
    return values


def _yed_centre(node: Element) -> tuple[Any, Any] | None:
    for data in node:
        for box in data.iter() if data.tag == "data" and len(data) else ():
            if box.tag in ("Geometry", "RectD"):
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
    graphs, facts, records = [], [], Records()
    arrows: set[bool] = set()
    directions: list[bool] = []
    for event, element in events(source, "graphml"):
        tag = element.tag
        if event == "start":
            if tag == "graph":
                directions.append(element.get("edgedefault", "").lower() == "directed")
                if len(directions) == 1:
                    records = Records(directions[0])
                else:
                    records.note("Nested graphs are flattened: a group is a node, with no edges to its members.")
        elif tag == "key":
            keys[element.get("id", "")] = _key(element)
            defaults = [key for key in keys.values() if key.default is not None]
        elif tag in ("node", "edge") and not directions:
            raise ExplorerError(f"one <{tag}> lies outside every <graph>")
        elif tag == "node":
            records.node(required(element, "id"), _values(element, keys, defaults, records), _yed_centre(element))
        elif tag == "edge":
            directed = element.get("directed", str(directions[-1])).lower() in ("true", "1")
            arrows.add(not directed or _has_arrowhead(element))
            ends = required(element, "source"), required(element, "target")
            records.edge(*ends, _values(element, keys, defaults, records), directed)
        elif tag == "hyperedge":
            raise ExplorerError("it has hyperedges, which a graph cannot hold; make each a node joined to its members")
        elif tag == "graph":
            directions.pop()
            if not directions:
                facts.append(_values(element, keys, [], records))
                graphs.append(records.graph(options, roles=facts[-1].get(ROLES_KEY)))
    graph = collected(graphs, facts)
    if arrows == {False} and options.directed is None:
        return graph.noted("The file says directed, but draws no arrowheads; --undirected drops the direction.")
    return graph


def _keys(domain: str, data: Mapping[str, Column]) -> Iterator[str]:
    for number, (name, column) in enumerate(data.items()):
        start, kind = f'  <key id="{domain[0]}{number}" for="{domain}" attr.name="{escaped(name)}"', type_of(column)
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
    return document(_lines(*flattened(graph)))
