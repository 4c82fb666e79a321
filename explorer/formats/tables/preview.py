"""How a table would be read, for the user to correct."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from explorer.errors import ExplorerError, LimitError
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source
from explorer.formats.tables.edge_columns import edge_columns
from explorer.formats.tables.header_detection import Table, without_comments
from explorer.formats.tables.reading import (
    interpret_with_advice,
    sheet_splitter,
    text_rows,
    with_node_sheet,
    with_stated_direction,
)
from explorer.formats.tables.rows import split_rows
from explorer.formats.tables.spreadsheet import Workbook
from explorer.graph import Graph

_ROWS_PREVIEWED = 30


@dataclass(frozen=True)
class TablePreview:
    """Columns are named as `ReadOptions` takes them."""

    rows: tuple[tuple[str, ...], ...]
    columns: tuple[str, ...]
    row_count: int
    #: "edges", "nodes", "matrix" or "adjlist". Only edges have a source and a target.
    format: str
    header: bool
    #: None for a spreadsheet.
    separator: str | None
    source: str | None = None
    target: str | None = None
    relation: str | None = None
    directed: bool = False
    two_mode: bool = False
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: The size of the graph that results.
    summary: str = ""
    #: Why the table cannot be read with these options.
    problem: str | None = None


def _column_roles(table: Table, options: ReadOptions) -> dict[str, str]:
    """The name of the column that is the source, the target and the relation, where there is one."""
    with suppress(ExplorerError):
        columns = edge_columns(table, options)
        roles = {"source": columns.source, "target": columns.target, "relation": columns.relation}
        return {role: table.names[at] for role, at in roles.items() if at is not None and at < table.width}
    return {}


def _first_rows(table: Table) -> tuple[tuple[str, ...], ...]:
    rows = []
    for row in range(min(len(table.body), _ROWS_PREVIEWED)):
        cells = table.body.cells(row)
        rows.append((*cells, *[""] * (table.width - len(cells))))
    return tuple(rows)


def preview(source: Source, options: ReadOptions, finish: Callable[[Graph], Graph] | None = None) -> TablePreview:
    """`finish` applies the options that are the same for every format."""
    book = Workbook(source) if source.is_workbook else None
    sheet = ""
    if book is not None:
        sheet = book.choose(options.sheet)
        split = sheet_splitter(book, sheet)
    else:
        options = with_stated_direction(source.text, options)
        split = partial(text_rows, source.text)

    table = Table(split_rows(""))
    kind = options.format or "edges"
    graph = Graph()
    problem = None
    try:
        table = without_comments(split(options))
        kind, graph = interpret_with_advice(table, split, options)
        if book is not None:
            graph = with_node_sheet(graph, book, sheet, options)
        if finish is not None:
            graph = finish(graph)
    except LimitError:
        raise
    except ExplorerError as error:
        problem = str(error)

    roles = _column_roles(table, options) if kind in ("edges", "triples") else {}
    return TablePreview(
        rows=_first_rows(table),
        columns=tuple(table.names),
        row_count=len(table.body),
        format=kind,
        header=table.header is not None,
        separator=table.body.separator if book is None else None,
        source=roles.get("source"),
        target=roles.get("target"),
        relation=roles.get("relation"),
        directed=graph.directed if options.directed is None else options.directed,
        two_mode=table.is_two_mode if options.two_mode is None else options.two_mode,
        sheet=sheet or None,
        sheets=() if book is None else book.names,
        notes=(*source.notes, *graph.notes),
        summary=graph.summary(),
        problem=problem,
    )
