"""N-Triples and Turtle. A triple between two resources is an edge; one with a literal is an attribute."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source
from explorer.graph import Graph
from explorer.prose import counted

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_NUMERIC = re.compile(r"http://www\.w3\.org/2001/XMLSchema#(\w*[iI]nteger|int|long|short|decimal|double|float)")
#: Resolves relative names such as <#me> where the file states no base, and is taken off them again.
_BASE = "relative://file/"
_LONGEST_PREFIX = 2000
#: The marks around a quoted triple, outside of names, comments and strings.
_QUOTING = re.compile(r"""(<<|>>)|<[^<>\s]*+>|\\.|#[^\n]*|("{3}|'{3}|"|')(?:\\.|(?!\2).)*+\2?""", re.DOTALL)


class _Names:
    """Resources as the file spells them, with its prefixes. Anonymous nodes are numbered in order."""

    def __init__(self, text: str) -> None:
        self._labels = {label.rstrip(".") for label in re.findall(r"_:([\w.-]+)", text)}
        self._anonymous: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._taken: set[str] = set()

    def blank(self, label: str) -> str:
        if label in self._labels:
            return f"_:{label}"
        return self._anonymous.setdefault(label, f"[{len(self._anonymous) + 1}]")

    def iri(self, iri: str, parser: Any) -> str:
        if iri not in self._spellings:
            name = _shortened(iri, parser.prefixes)
            # A prefix may be redefined, and two resources must never share a name.
            self._spellings[iri] = f"<{iri}>" if name in self._taken else name
            self._taken.add(name)
        return self._spellings[iri]


def _shortened(iri: str, prefixes: Mapping[str, str]) -> str:
    fitting = [prefix for prefix, start in prefixes.items() if iri.startswith(start) and iri != start]
    if not fitting:
        return iri.removeprefix(_BASE) or "<>"
    prefix = max(fitting, key=lambda prefix: len(prefixes[prefix]))
    limits.check_count(len(prefixes[prefix]), _LONGEST_PREFIX, "characters in a prefix")
    return f"{prefix}:{iri[len(prefixes[prefix]) :]}"


def _literal(term: Any) -> Any:
    try:
        return float(term.value) if _NUMERIC.fullmatch(term.datatype.value) else term.value
    except ValueError:
        return term.value


def _triples(text: str) -> Iterator[tuple[str, str, Any, str]]:
    """Subject, predicate, object, and which of "literal", "type" and "edge" the triple is."""
    import pyoxigraph as rdf

    names = _Names(text)
    # N-Triples is a subset of Turtle.
    parser = rdf.parse(text, rdf.RdfFormat.TURTLE, base_iri=_BASE)

    def name(term: Any) -> str:
        if isinstance(term, rdf.Triple):
            raise ExplorerError("it has triples about triples, which a graph cannot hold")
        return names.blank(term.value) if isinstance(term, rdf.BlankNode) else names.iri(term.value, parser)

    try:
        for quad in parser:
            subject, predicate = name(quad.subject), name(quad.predicate)
            if isinstance(quad.object, rdf.Literal):
                yield subject, predicate, _literal(quad.object), "literal"
            elif quad.predicate.value == _TYPE:
                yield subject, predicate, name(quad.object), "type"
            else:
                yield subject, predicate, name(quad.object), "edge"
    except SyntaxError as error:
        cause = error.msg.partition(": ")[2] or error.msg
        raise ExplorerError(f"line {error.lineno}: this is not Turtle or N-Triples ({cause[:200]})") from error


def _check_nesting(text: str) -> None:
    """The parser recurses on triples within triples, and would crash."""
    if "<<" not in text:
        return
    depth = 0
    for mark, _ in _QUOTING.findall(text):
        if mark == "<<":
            depth += 1
            limits.check_nesting(depth)
        elif mark == ">>":
            depth = max(0, depth - 1)


def read_rdf(source: Source, options: ReadOptions) -> Graph:
    _check_nesting(source.text)
    builder = GraphBuilder(directed=True)
    literal_count = 0
    described: dict[str, dict[str, set[Any]]] = {}
    for subject, predicate, end, kind in _triples(source.text):
        values = described.setdefault(subject, {})
        if kind == "literal":
            literal_count += 1
            values.setdefault(predicate, set()).add(end)
            continue
        described.setdefault(end, {})
        builder.edge(subject, end, {"relation": predicate})
        if kind == "type":
            values.setdefault("node_type", set()).add(end)
    if not described:
        raise ExplorerError("it holds no triple")
    for node, values in described.items():
        builder.node(node, {name: _joined(found) for name, found in values.items()})
    if literal_count:
        builder.note(f"Read {counted(literal_count, 'triple')} with a literal object as node attributes, not as edges.")
    return builder.graph(options)


def _joined(values: set[Any]) -> Any:
    return next(iter(values)) if len(values) == 1 else " | ".join(sorted(map(str, values)))
