"""Pajek's networks (.net) and projects (.paj)."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder, as_collection
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, numbered_lines
from explorer.formats.values import node_name, numbered_names
from explorer.graph import Graph
from explorer.graph.numbers import is_number

_WORD = re.compile(r'"((?:\\"(?=[^"]*+")|[^"])*+)"|(\S+)')
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
#: The drawing parameters that become attributes.
_KEPT = {"l": "label", "c": "color", "ic": "color"}
#: The other drawing parameters have at most three letters.
_DRAWING = ("x_fact", "y_fact", "s_size", "lphi", "font")
_PER_NODE = ("partition", "vector", "permutation", "cluster", "hierarchy")


@dataclass
class _Section:
    kind: str
    line: int
    #: What follows the keyword.
    words: list[str]
    rows: list[tuple[int, str]] = field(default_factory=list)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in numbered_lines(text):
        if line.startswith("*"):
            keyword, *words = _words(line[1:].replace(":", " :", 1)) or [""]
            sections.append(_Section(keyword.lower(), number, words))
        elif not line.startswith(("%", "#")):
            if not sections:
                raise ExplorerError(f"line {number}: expected *Vertices")
            sections[-1].rows.append((number, line))
    return sections


def _parameters(words: list[str]) -> dict[str, Any]:
    """The label and colour among the drawing parameters, and the attributes that networkx writes in their place."""
    pairs = list(itertools.dropwhile(lambda word: is_number(word) or word.lower() in _SHAPES, words))
    values = {_KEPT[key]: value for key, value in itertools.pairwise(pairs) if key in _KEPT}
    named = zip(pairs[0::2], pairs[1::2], strict=False)
    for key, value in named:
        if len(key) > 3 and key.isidentifier() and key not in _DRAWING:
            values[key] = value
    return values


def _counts(vertices: _Section) -> tuple[int, int]:
    """The number of nodes, and how many are of the first mode; 0 in a network of one mode."""
    counts = [int(word) for word in vertices.words[:2] if re.fullmatch(r"[0-9]{1,30}", word)]
    if not counts or counts[-1] > counts[0]:
        raise ExplorerError(f"line {vertices.line}: *Vertices must be followed by their number")
    return counts[0], counts[1] if len(counts) > 1 else 0


class _Network:
    def __init__(self, vertices: _Section) -> None:
        #: In a two-mode network, the nodes up to `first_mode` are of one type and the rest of another.
        self.count, self.first_mode = _counts(vertices)
        self.builder = GraphBuilder(names=numbered_names(self.count, 1))
        if self.first_mode:
            for place in range(self.count):
                self.builder.describe(str(place + 1), {"node_type": "first" if place < self.first_mode else "second"})
        for number, line in vertices.rows:
            node, *words = _words(line)
            values = {"label": words[0].replace('\\"', '"'), **_parameters(words[1:])} if words else {}
            has_place = len(words) > 2 and is_number(words[1]) and is_number(words[2])
            position = (words[1], words[2]) if has_place else None
            self.builder.describe(node_name(node, self.count, number), values, position)

    def add_edges(self, section: _Section) -> None:
        directed = not section.kind.startswith("edges")
        common = {}
        if section.words and section.words[0].startswith(":"):  # such as: *Arcs :2 "likes"
            common["relation"] = section.words[-1].lstrip(":")
        edges = self._matrix(section) if section.kind == "matrix" else self._listed(section)
        for source, target, values in edges:
            self.builder.edge(source, target, common | values, directed)

    def _listed(self, section: _Section) -> Iterator[tuple[str, str, dict[str, Any]]]:
        for number, line in section.rows:
            words = _words(line)
            values = {}
            if words[0].endswith(":") and len(words) > 1:
                values["relation"] = words.pop(0)[:-1]
            source, *targets = words
            rest = []
            if not section.kind.endswith("list"):  # One target is followed by the weight and the style.
                rest = targets[1:]
                targets = targets[:1] or [""]
            if rest and is_number(rest[0]):
                values["weight"] = rest[0]
            for target in targets:
                start = node_name(source.lstrip("-"), self.count, number)
                end = node_name(target.lstrip("-"), self.count, number)
                yield start, end, values | _parameters(rest)

    def _matrix(self, section: _Section) -> Iterator[tuple[str, str, dict[str, Any]]]:
        rows = self.first_mode or self.count
        columns = self.count - self.first_mode
        cells = [(number, cell) for number, line in section.rows for cell in line.split()]
        if len(cells) != rows * columns:
            raise ExplorerError(
                f"line {section.line}: the matrix has {len(cells):,} entries, not {rows:,} × {columns:,}"
            )
        for place, (number, cell) in enumerate(cells):
            if not is_number(cell):
                raise ExplorerError(f"line {number}: {cell[:40]!r} is no number")
            if float(cell.replace(",", ".")):
                yield str(place // columns + 1), str(self.first_mode + place % columns + 1), {"weight": cell}

    def add_attribute(self, heading: _Section, values: _Section) -> None:
        name = " ".join(heading.words) or heading.kind
        if heading.kind not in ("partition", "vector") or len(values.rows) != self.count:
            self.builder.note(f"Skipped the {heading.kind} on line {heading.line}: it is not a value for each node.")
            return
        for node, (_, value) in enumerate(values.rows, 1):
            self.builder.describe(str(node), {name: value})

    def graph(self, options: ReadOptions) -> Graph:
        self.builder.fill_edges("weight", "1")
        self.builder.drop_repeated_names("label")
        return self.builder.graph(options, untyped=True)


def read_pajek(source: Source, options: ReadOptions) -> Graph:
    networks: list[_Network] = []
    heading = None
    sections = _sections(source.text)
    # After a heading such as *Partition, *Vertices lists values and starts no network.
    starts = [*sections[:1], *(this for above, this in itertools.pairwise(sections) if above.kind not in _PER_NODE)]
    limits.check_claim(source.text, nodes=sum(_counts(section)[0] for section in starts if section.kind == "vertices"))
    for section in sections:
        if section.kind == "vertices" and heading:
            if networks:
                networks[-1].add_attribute(heading, section)
        elif section.kind == "vertices":
            networks.append(_Network(section))
        elif section.kind in ("arcs", "edges", "arcslist", "edgeslist", "matrix") and networks:
            networks[-1].add_edges(section)
        elif section.kind not in ("network", *_PER_NODE):
            expected = "*Arcs, *Edges, *Arcslist, *Edgeslist or *Matrix" if networks else "*Vertices"
            raise ExplorerError(f"line {section.line}: expected {expected}, not *{section.kind[:40]}")
        heading = section if section.kind in _PER_NODE else None
    return as_collection([network.graph(options) for network in networks])
