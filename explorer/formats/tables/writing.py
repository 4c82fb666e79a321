"""Writing tables that a spreadsheet opens safely, and edge lists that networkx reads."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from explorer.files import PathLike
from explorer.formats.export_warnings import edge_list_warnings
from explorer.formats.source import suffix_of
from explorer.formats.tables.column_names import RELATION_NAMES, normalised
from explorer.formats.tables.rows import cleaned_cell
from explorer.formats.values import attribute_dictionaries, python_values, unused_name, value_text
from explorer.formats.writing import write_text
from explorer.graph import Column, Graph
from explorer.prose import listed

_NUMBER = re.compile(r"[+-]?([0-9]++\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
#: Text that a spreadsheet would run, or that would lose an apostrophe of its own when it is read back.
_NEEDS_APOSTROPHE = re.compile(r"'*[=+@-]")
_NEEDS_QUOTES = re.compile(r'["\n\r\t,;|]|^(#|%|//|```|sep=|\s)|\s$')
_SPACE = " "


def _cell(value: Any, separator: str) -> str:
    if not isinstance(value, str):
        return value_text(value.item() if isinstance(value, np.generic) else value)
    if _NEEDS_APOSTROPHE.match(value) and not _NUMBER.fullmatch(value):
        value = "'" + value
    if separator in value or _NEEDS_QUOTES.search(value):
        return '"' + value.replace('"', '""') + '"'
    return value


def _line(row: Iterable[Any], separator: str) -> str:
    return separator.join([_cell(value, separator) for value in row]) + "\n"


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV, or TSV if the name ends so. Numbers keep full precision, and no text can run as a formula."""
    separator = "\t" if suffix_of(path) == ".tsv" else ","
    write_text(path, (_line(row, separator) for row in itertools.chain([header], rows)))


def _edge_columns(graph: Graph, states_direction: bool) -> dict[str, Column]:
    """The columns after the source and the target."""
    columns = {}
    if graph.relations is not None:
        columns["relation"] = graph.relations
    if states_direction:  # in Gephi's column
        direction = "Directed" if graph.directed else "Undirected"
        columns["type"] = Column(np.zeros(graph.edge_count, dtype=np.int64), (direction,))
    for name, column in graph.edge_data.items():
        title = f"{name} attribute" if normalised(name) in RELATION_NAMES else name
        columns[unused_name(title, {"source", "target", *columns})] = column
    return columns


def _has_unusual_direction(graph: Graph) -> bool:
    """Unless a table says otherwise, edges are undirected and triples directed."""
    return graph.directed != (graph.relations is not None)


def _note_table_losses(graph: Graph, notes: list[str]) -> None:
    lost = []
    retyped = [
        name
        for name, column in graph.edge_data.items()
        if column.values.ndim == 2 or column.as_numbers().is_text != column.is_text
    ]
    if retyped:
        lost.append(f"the types of {listed(retyped, 4)}")
    if any(not name or name != cleaned_cell(name) for name in graph.names):
        lost.append("empty names, and spaces around names")
    notes += edge_list_warnings(graph, lost)


def _edge_lines(graph: Graph, columns: dict[str, Column], separator: str) -> Iterator[str]:
    empty = '""' if separator == _SPACE else ""
    names = np.array([_cell(name, separator) or empty for name in graph.names], dtype=object)
    cells = [names[graph.sources].tolist(), names[graph.targets].tolist()]
    for column in columns.values():
        cells.append([_cell(value, separator) or empty for value in python_values(column)])
    for row in zip(*cells, strict=True):
        yield separator.join(row) + "\n"


def _write_edge_table(graph: Graph, notes: list[str], separator: str) -> Iterator[str]:
    _note_table_losses(graph, notes)
    columns = _edge_columns(graph, _has_unusual_direction(graph))
    yield _line(["source", "target", *columns], separator)
    yield from _edge_lines(graph, columns, separator)


def write_csv(graph: Graph, notes: list[str]) -> Iterator[str]:
    return _write_edge_table(graph, notes, ",")


def write_tsv(graph: Graph, notes: list[str]) -> Iterator[str]:
    return _write_edge_table(graph, notes, "\t")


def _direction_comment(graph: Graph) -> str:
    return f"# directed: {str(graph.directed).lower()}\n"


def _names_networkx_misreads(graph: Graph) -> list[str]:
    return [name for name in graph.names if not name or "#" in name or _cell(name, _SPACE) != name]


def write_edge_list(graph: Graph, notes: list[str]) -> Iterator[str]:
    """Columns between spaces. The direction and the header are comments, as networkx and SNAP expect."""
    _note_table_losses(graph, notes)
    if misread := _names_networkx_misreads(graph):
        notes.append(f"networkx cannot read a name such as “{misread[0]}” from an edge list; it can from GraphML.")
    columns = _edge_columns(graph, states_direction=False)
    if _has_unusual_direction(graph):
        yield _direction_comment(graph)
    yield "# " + _line(["source", "target", *columns], _SPACE)
    yield from _edge_lines(graph, columns, _SPACE)


def _literal(value: Any) -> str:
    """A Python literal that survives networkx's reader, which cuts lines at # and rejoins them at spaces."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    return repr(value).replace("#", r"\x23").replace("  ", r" \x20")


def write_networkx_edge_list(graph: Graph, notes: list[str]) -> Iterator[str]:
    """For `read_weighted_edgelist` if the edges have only weights, and otherwise for `read_edgelist`."""
    columns = _edge_columns(graph, states_direction=False)
    weights = columns.get("weight")
    are_numbers = weights is not None and not weights.is_text and weights.values.ndim == 1
    has_only_weights = weights is not None and are_numbers and len(columns) == 1 and not weights.missing.any()
    if not columns or not graph.edge_count or has_only_weights or _names_networkx_misreads(graph):
        yield from write_edge_list(graph, notes)
        return
    notes += edge_list_warnings(graph)
    yield _direction_comment(graph)
    attributes = attribute_dictionaries(columns, graph.edge_count)
    for source, target, values in zip(graph.sources.tolist(), graph.targets.tolist(), attributes, strict=True):
        yield f"{graph.names[source]} {graph.names[target]} {_literal(values)}\n"
