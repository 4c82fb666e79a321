"""Graphviz's DOT language."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder, as_collection, y_flipped
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, line_at
from explorer.graph import Graph

_TOKEN = re.compile(
    r"""(?:\s++|(?://|\#)[^\n]*+|/\*.*?\*/)*+
    (?: (?P<mark>->|--|[][{}=;,:+]) | "(?P<quoted>(?:[^"\\]++|\\.)*+)" | (?P<html><)
      | (?P<word>-?(?:\.[0-9]++|[0-9]++\.?[0-9]*+)(?:[eE][+-]?[0-9]++)?(?![\w.])
               | [\w\x80-\U0010ffff]++)
      | (?P<other>.) | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_ANGLES = re.compile("[<>]")
_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
#: Two kinds of token, as messages name them.
_ID = "a name"
_END = "the end of the file"


class _Token(NamedTuple):
    #: A mark, a keyword, `_ID` or `_END`.
    kind: str
    text: str
    at: int


def _html_end(text: str, start: int) -> int:
    """The place after the > that closes the < at `start`."""
    depth = 0
    for angle in _ANGLES.finditer(text, start):
        depth += 1 if angle[0] == "<" else -1
        if depth == 0:
            return angle.end()
    raise ExplorerError(f"line {line_at(text, start)}: this < is never closed")


def _unescaped(quoted: str) -> str:
    """DOT removes a backslash only before a quotation mark, or with the line feed that follows it."""
    return re.sub(r'\\\n|\\(")|(\\\\)', r"\1\2", quoted) if "\\" in quoted else quoted


def _tokens(text: str) -> Iterator[_Token]:
    """Each token, and then the end for ever."""
    at = 0
    while True:
        found = _TOKEN.match(text, at)
        if found is None or found.lastgroup is None:
            break
        kind = found.lastgroup
        word = found[kind]
        start = found.start(kind)
        at = found.end()
        if kind == "html":
            at = _html_end(text, start)
            yield _Token(_ID, text[start + 1 : at - 1], start)
        elif kind == "quoted":
            yield _Token(_ID, _unescaped(word), start)
        elif kind == "word":
            yield _Token(word.lower() if word.lower() in _KEYWORDS else _ID, word, start)
        else:
            yield _Token(word, word, start)
    yield from itertools.repeat(_Token(_END, "", len(text.rstrip())))


@dataclass
class _Scope:
    """A graph or subgraph: the defaults that hold in it, and the nodes that it mentions."""

    node: dict[str, str] = field(default_factory=dict)
    edge: dict[str, str] = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    depth: int = 0


class _Parser:
    """Recursive descent over DOT's grammar, with one token of look-ahead."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokens(text)
        self._next = next(self._tokens)

    def graphs(self, options: ReadOptions) -> Iterator[Graph]:
        while self._next.kind != _END:
            self._strict = self._accept("strict")
            self._builder = GraphBuilder(self._take("graph", "digraph").kind == "digraph")
            self._subgraphs: dict[str, _Scope] = {}
            self._pairs: dict[tuple[str, str], int] = {}
            if self._next.kind == _ID:
                self._name()
            self._block(_Scope())
            self._accept(";")
            self._builder.fill_edges("weight", "1")
            if self._builder.directed and set(self._builder.edge_values.get("dir", {}).values()) - {"forward"}:
                self._builder.note("Edges run as -> says, whatever arrows dir draws; --undirected drops direction.")
            graph = self._builder.graph(options, untyped=True)
            yield y_flipped(graph) if self._builder.positions else graph

    def _take(self, *kinds: str) -> _Token:
        token = self._next
        if token.kind not in kinds:
            found = _END if token.kind == _END else repr(token.text[:40])
            raise ExplorerError(f"line {line_at(self._text, token.at)}: expected {' or '.join(kinds)}, not {found}")
        self._next = next(self._tokens)
        return token

    def _accept(self, *kinds: str) -> bool:
        """Take the next token if it is of one of these kinds."""
        if self._next.kind not in kinds:
            return False
        self._take(*kinds)
        return True

    def _name(self) -> str:
        pieces = [self._take(_ID).text]
        while self._accept("+"):
            pieces.append(self._take(_ID).text)
        return "".join(pieces)

    def _attributes(self) -> dict[str, str]:
        values = {}
        while self._accept("["):
            while not self._accept("]"):
                key = self._name()
                values[key] = self._name() if self._accept("=") else "true"
                self._accept(",", ";")
        return values

    def _block(self, scope: _Scope) -> None:
        limits.check_nesting(scope.depth)
        self._take("{")
        while not self._accept("}"):
            if self._accept("node"):
                scope.node.update(self._attributes())
            elif self._accept("edge"):
                scope.edge.update(self._attributes())
            elif self._accept("graph"):
                self._attributes()  # They style the drawing, and are passed over.
            elif not self._accept(";"):
                self._statement(scope)

    def _statement(self, scope: _Scope) -> None:
        first = None if self._next.kind in ("subgraph", "{") else self._name()
        if first is not None and self._accept("="):
            self._name()  # an attribute of the graph, such as rankdir=LR
            return
        groups = [self._group(scope, first)]
        while self._next.kind in ("->", "--"):
            self._take("->" if self._builder.directed else "--")
            groups.append(self._group(scope, None))
        values = self._attributes()
        if len(groups) == 1 and first is not None:
            for name in groups[0]:
                self._describe(name, values)
        for sources, targets in itertools.pairwise(groups):
            limits.check_claim(self._text, edges=self._builder.edge_count + len(sources) * len(targets))
            for source, target in itertools.product(sources, targets):
                self._join(source, target, scope.edge | values)

    def _group(self, scope: _Scope, first: str | None) -> list[str]:
        """One end of an edge: a subgraph or a list of nodes, whose `first` name may have been read already."""
        if first is None and self._next.kind in ("subgraph", "{"):
            return self._subgraph(scope)
        names = [self._node(scope, self._name() if first is None else first)]
        while self._accept(","):
            names.append(self._node(scope, self._name()))
        return names

    def _subgraph(self, scope: _Scope) -> list[str]:
        inner = _Scope()
        if self._accept("subgraph") and self._next.kind == _ID:
            inner = self._subgraphs.setdefault(self._name(), inner)
        inner.node = scope.node | inner.node
        inner.edge = scope.edge | inner.edge
        inner.depth = scope.depth + 1
        if self._next.kind == "{":
            self._block(inner)
        scope.members |= inner.members
        return list(inner.members)

    def _node(self, scope: _Scope, name: str) -> str:
        while self._accept(":"):  # a port
            self._name()
        if name not in self._builder.index:
            self._describe(name, scope.node)
        scope.members[name] = None
        return name

    def _describe(self, name: str, values: dict[str, str]) -> None:
        place = values.get("pos", "").rstrip("!").split(",")
        kept = {key: value for key, value in values.items() if key != "pos" and value != "\\N"}
        self._builder.describe(name, kept, (place[0], place[1]) if len(place) > 1 else None)

    def _join(self, source: str, target: str, values: dict[str, str]) -> None:
        values.pop("pos", None)  # the control points of its curve
        if self._strict:  # A repeated edge then adds its attributes to the first.
            pair = (source, target) if self._builder.directed or source <= target else (target, source)
            if pair in self._pairs:
                self._builder.describe_edge(self._pairs[pair], values)
                return
            self._pairs[pair] = self._builder.edge_count
        self._builder.edge(source, target, values)


def read_dot(source: Source, options: ReadOptions) -> Graph:
    return as_collection(list(_Parser(source.text).graphs(options)))
