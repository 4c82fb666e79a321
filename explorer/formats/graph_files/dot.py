"""Graphviz's DOT language."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.records import Records, collected, y_flipped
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
_ID, _END = "a name", "the end of the file"


class _Token(NamedTuple):
    #: A mark, a keyword, `_ID` or `_END`.
    kind: str
    text: str
    at: int


def _tokens(text: str) -> Iterator[_Token]:
    at = 0
    while (found := _TOKEN.match(text, at)) and (kind := found.lastgroup):
        word, start, at = found[kind], found.start(kind), found.end()
        if kind == "html":
            depth = 0
            for angle in _ANGLES.finditer(text, start):
                if not (depth := depth + (1 if angle[0] == "<" else -1)):
                    break
            else:
                raise ExplorerError(f"line {line_at(text, start)}: this < is never closed")
            at = angle.end()
            yield _Token(_ID, text[start + 1 : at - 1], start)
        elif kind == "quoted":
            yield _Token(_ID, re.sub(r'\\\n|\\(")|(\\\\)', r"\1\2", word) if "\\" in word else word, start)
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
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _tokens(text)
        self._next = next(self._tokens)

    def graphs(self, options: ReadOptions) -> Iterator[Graph]:
        while self._next.kind != _END:
            self._strict = self._accept("strict")
            self._records = Records(self._take("graph", "digraph").kind == "digraph")
            self._subgraphs: dict[str, _Scope] = {}
            self._pairs: dict[tuple[str, str], int] = {}
            if self._next.kind == _ID:
                self._name()
            self._block(_Scope())
            self._accept(";")
            self._records.fill_edges("weight", "1")
            if self._records.directed and set(self._records.edge_values.get("dir", {}).values()) - {"forward"}:
                self._records.note("Edges run as -> says, whatever arrows dir draws; --undirected drops direction.")
            graph = self._records.graph(options, untyped=True)
            yield y_flipped(graph) if self._records.positions else graph

    def _take(self, *kinds: str) -> _Token:
        token = self._next
        if token.kind not in kinds:
            found = _END if token.kind == _END else repr(token.text[:40])
            raise ExplorerError(f"line {line_at(self._text, token.at)}: expected {' or '.join(kinds)}, not {found}")
        self._next = next(self._tokens)
        return token

    def _accept(self, *kinds: str) -> bool:
        return self._next.kind in kinds and bool(self._take(*kinds))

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
            kind = self._next.kind
            if self._accept("graph", "node", "edge"):
                {"node": scope.node, "edge": scope.edge}.get(kind, {}).update(self._attributes())
            elif not self._accept(";"):
                self._statement(scope)

    def _statement(self, scope: _Scope) -> None:
        first = None if self._next.kind in ("subgraph", "{") else self._name()
        if first is not None and self._accept("="):
            self._name()
            return
        groups = [self._group(scope, first)]
        while self._next.kind in ("->", "--"):
            self._take("->" if self._records.directed else "--")
            groups.append(self._group(scope, None))
        values = self._attributes()
        if len(groups) == 1 and first is not None:
            for name in groups[0]:
                self._describe(name, values)
        for sources, targets in itertools.pairwise(groups):
            limits.check_claim(self._text, edges=self._records.edge_count + len(sources) * len(targets))
            for source, target in itertools.product(sources, targets):
                self._join(source, target, scope.edge | values)

    def _group(self, scope: _Scope, name: str | None) -> list[str]:
        """A subgraph or a list of nodes, of which `name` may have been read already."""
        if name is None and self._next.kind in ("subgraph", "{"):
            inner = _Scope()
            if self._accept("subgraph") and self._next.kind == _ID:
                inner = self._subgraphs.setdefault(self._name(), inner)
            inner.node, inner.edge, inner.depth = scope.node | inner.node, scope.edge | inner.edge, scope.depth + 1
            if self._next.kind == "{":
                self._block(inner)
            scope.members |= inner.members
            return list(inner.members)
        names: list[str] = []
        while not names or self._accept(","):
            names.append(self._name() if names or name is None else name)
            while self._accept(":"):  # a port
                self._name()
            if names[-1] not in self._records.index:
                self._describe(names[-1], scope.node)
            scope.members[names[-1]] = None
        return names

    def _describe(self, name: str, values: dict[str, str]) -> None:
        place = values.get("pos", "").rstrip("!").split(",")
        kept = {key: value for key, value in values.items() if key != "pos" and value != "\\N"}
        self._records.describe(name, kept, (place[0], place[1]) if len(place) > 1 else None)

    def _join(self, source: str, target: str, values: dict[str, str]) -> None:
        values.pop("pos", None)  # the control points of its curve
        number = count = self._records.edge_count
        if self._strict:
            pair = (source, target) if self._records.directed or source <= target else (target, source)
            number = self._pairs.setdefault(pair, count)
        if number == count:
            self._records.edge(source, target, values)
        else:
            self._records.describe_edge(number, values)


def read_dot(source: Source, options: ReadOptions) -> Graph:
    return collected(list(_Parser(source.text).graphs(options)))
