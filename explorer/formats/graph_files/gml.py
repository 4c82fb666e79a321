"""GML: nested lists of keys and values, as yEd, Cytoscape, igraph and networkx write them."""

import html
import re
from collections.abc import Iterator
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder, as_collection
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, line_at
from explorer.graph import Graph

Pairs = list[tuple[str, Any]]

_SKIPPED = r"(?:\s++|#[^\n]*+)*+"
#: The next ] or the next key with its value, which may be the [ that opens a list.
_STEP = re.compile(rf'{_SKIPPED}(?:(\])|([^\s\[\]"#]++){_SKIPPED}(\[|"[^"]*+"|[^\s\[\]"]++)|\Z)')
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#x[0-9a-fA-F]{1,6}|\w+);")
_STYLE = ("graphics", "labelgraphics", "edgeanchor")


class _Bare(str):
    """A value without quotes: a number, unless it is an id."""


def _unquoted(value: str) -> str:
    if not value.startswith('"'):
        return _Bare(value)
    return _ENTITY.sub(lambda found: html.unescape(found[0]), value[1:-1])


def _lists(text: str) -> Iterator[tuple[str, Pairs, int]]:
    """Each node and edge of a graph as it ends, and then the rest of that graph, with its place in the text."""
    # Each list that is still open: its key, its pairs so far, and where it starts.
    stack: list[tuple[str, Pairs, int]] = [("", [], 0)]
    at = 0
    while True:
        step = _STEP.match(text, at)
        if step is None or step.lastindex is None:
            break
        closing, key, value = step.groups()
        at = step.end()
        if closing:
            if len(stack) == 1:
                raise ExplorerError(f"line {line_at(text, at)}: this ] closes nothing")
            key, pairs, start = stack.pop()
            path = [name.lower() for name, _, _ in stack[1:3]] + [key.lower()]
            if path in (["graph"], ["graph", "node"], ["graph", "edge"]):
                yield path[-1], pairs, start
            else:
                stack[-1][1].append((key, pairs))
        elif not (key[0].isalpha() or key[0] == "_"):
            raise ExplorerError(f"line {line_at(text, step.start(2))}: expected a key, not {key[:40]!r}")
        elif value == "[":
            stack.append((key, [], at))
            limits.check_nesting(len(stack) - 1)
        else:
            stack[-1][1].append((key, _unquoted(value)))
    if step is None or len(stack) > 1:
        line = line_at(text, len(text) - len(text[at:].lstrip()))
        raise ExplorerError(f"line {line}: the GML is damaged or cut off (expected a key and its value, or ])")


def _value(value: Any) -> Any:
    if isinstance(value, list):
        return _attributes(value)
    if not isinstance(value, _Bare):
        return value
    try:
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    except ValueError:
        return str(value)


def _attributes(pairs: Pairs, skipped: tuple[str, ...] = ()) -> dict[str, Any]:
    """A key that repeats holds a list."""
    found: dict[str, list[Any]] = {}
    for key, value in pairs:
        if key.lower() not in skipped and value != "_networkx_list_start":
            found.setdefault(key, []).append(_value(value))
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def _get(pairs: Any, wanted: str) -> Any:
    if not isinstance(pairs, list):
        return None
    return next((value for key, value in pairs if key.lower() == wanted), None)


def read_gml(source: Source, options: ReadOptions) -> Graph:
    graphs = []
    graph_values = []
    builder = GraphBuilder()
    for kind, pairs, start in _lists(source.text):
        if kind == "graph":
            builder.directed = str(_get(pairs, "directed")).lower() in ("1", "true")
            builder.drop_repeated_names("label")
            graphs.append(builder.graph(options))
            graph_values.append(_attributes(pairs, ("directed", "multigraph", "hierarchic", "id")))
            builder = GraphBuilder()
            continue
        keys = ("id",) if kind == "node" else ("source", "target")
        ids = [_get(pairs, key) for key in keys]
        if not all(isinstance(found, str) for found in ids):
            raise ExplorerError(f"line {line_at(source.text, start)}: the {kind} has no {' or no '.join(keys)}")
        values = _attributes(pairs, (*keys, "id", *_STYLE))
        if kind == "edge":
            stated = values.pop("directed", None)  # Gephi states it for each edge.
            builder.edge(str(ids[0]), str(ids[1]), values, None if stated is None else stated == 1)
        else:
            graphics = _get(pairs, "graphics")
            place = _get(graphics, "center") or graphics
            position = (_get(place, "x"), _get(place, "y")) if _get(place, "x") else None
            builder.node(str(ids[0]), values, position)
    return as_collection(graphs, graph_values)
