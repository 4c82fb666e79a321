"""Writing tables that a spreadsheet opens safely."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from explorer.files import PathLike
from explorer.formats.export_warnings import note_losses
from explorer.formats.source import suffix_of
from explorer.formats.tables.column_names import RELATION_NAMES, plain
from explorer.formats.tables.rows import GUARDED
from explorer.formats.values import guessed, python_values, spelled, unused_name
from explorer.formats.writing import write_text
from explorer.graph import Graph
from explorer.prose import listed

_NUMBER = re.compile(r"[+-]?([0-9]++\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'["\n\r\t,;|]|^(#|%|//|```|sep=|\s)|\s$')


def _cell(value: Any, separator: str) -> str:
    if not isinstance(value, str):
        return spelled(value.item() if isinstance(value, np.generic) else value)
    if value.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(value):
        value = "'" + value
    return '"' + value.replace('"', '""') + '"' if separator in value or _NEEDS_QUOTES.search(value) else value


def _lines(rows: Iterable[Sequence[Any]], separator: str) -> Iterator[str]:
    return (separator.join([_cell(value, separator) for value in row]) + "\n" for row in rows)


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV, or TSV if the name ends so. Numbers keep full precision, and no text can run as a formula."""
    write_text(path, _lines(itertools.chain([header], rows), "\t" if suffix_of(path) == ".tsv" else ","))


def _edge_lines(graph: Graph, notes: list[str], separator: str, comment: str = "") -> Iterator[str]:
    names = np.array([_cell(name, separator) for name in graph.names], dtype=object)
    columns = {"source": names[graph.sources].tolist(), "target": names[graph.targets].tolist()}

    def add(name: str, values: Iterable[Any]) -> None:
        columns[name] = [_cell(value, separator) or '""' * (separator == " ") for value in values]

    if graph.relations is not None:
        add("relation", python_values(graph.relations))
    # Gephi's column. Without it, edges are undirected and triples directed.
    if graph.directed != (graph.relations is not None):
        add("type", ["Directed" if graph.directed else "Undirected"] * graph.edge_count)
    for name, column in graph.edge_data.items():
        add(unused_name(f"{name} attribute" if plain(name) in RELATION_NAMES else name, columns), python_values(column))
    retyped = [name for name, c in graph.edge_data.items() if c.values.ndim == 2 or guessed(c).is_text != c.is_text]
    also = [f"the types of {listed(retyped, 4)}"] if retyped else []
    if any(name != name.strip() or not name or GUARDED.match(name) for name in graph.names):
        also.append("empty names, spaces around names, and an apostrophe before =, +, - or @")
    note_losses(graph, "an edge list", notes, holds={"edge data"}, also=also)
    yield comment * bool(graph.edge_count) + next(_lines([list(columns)], separator))
    yield from (separator.join(row) + "\n" for row in zip(*columns.values(), strict=True))


def write_csv(graph: Graph, notes: list[str]) -> Iterator[str]:
    return _edge_lines(graph, notes, ",")


def write_tsv(graph: Graph, notes: list[str]) -> Iterator[str]:
    return _edge_lines(graph, notes, "\t")


def write_edge_list(graph: Graph, notes: list[str]) -> Iterator[str]:
    """The header is a comment, as networkx and SNAP expect."""
    return _edge_lines(graph, notes, " ", comment="# ")
