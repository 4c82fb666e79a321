"""Reading a table of any kind: edges, triples, nodes, a matrix or adjacency lists."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

from explorer.errors import ExplorerError, LimitError
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming
from explorer.formats.tables.adjacency import adjacency_list_graph, is_adjacency_list, matrix_graph, refuse_flags
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.edge_table import edge_columns, edges_graph, interactions_graph, is_edge_index
from explorer.formats.tables.header_detection import Table, find_header, without_comments
from explorer.formats.tables.node_table import is_node_table, nodes_graph, with_node_table
from explorer.formats.tables.notations import notation_graph, number_grid
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.tables.spreadsheet import Workbook
from explorer.graph import Graph
from explorer.prose import listed

TABLE_FORMATS = ("edges", "triples", "nodes", "matrix", "adjlist")
_ROWS_PREVIEWED = 30
SHEET_SUFFIXES = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class TablePreview:
    """How a table would be read. Columns are named as `ReadOptions` takes them."""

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


def table_rows(source: Source, options: ReadOptions) -> Rows:
    if source.suffix not in SHEET_SUFFIXES:
        return split_rows(number_grid(source.text) or source.text, options.separator)
    book = Workbook(source)
    return book.rows(book.choose(options.sheet))


def with_nodes_from(graph: Graph, source: Source) -> Graph:
    """The graph with the attributes in a table of nodes."""
    sheet = Workbook(source).node_sheet() if source.suffix in SHEET_SUFFIXES else None
    table = without_comments(table_rows(source, ReadOptions(sheet=sheet)))
    return with_node_table(graph, table, source.name).noted(*source.notes)


def _interpret(table: Table, options: ReadOptions) -> tuple[str, Graph]:
    if not len(table.body):
        raise ExplorerError("it is empty, or holds only comments")
    kind = options.format
    if kind is None and (options.source, options.target, options.relation) != (None, None, None):
        kind = "edges"
    headed = table.header or named_ends(table.body.cells(0))
    if (kind == "matrix" or (kind is None and not headed)) and (matrix := matrix_graph(table, options)):
        return "matrix", matrix
    if kind is None and not headed and is_edge_index(table.body):
        table.body = table.body.transposed()
        table.notes.append("Read as an edge_index, with an edge in each column; --format edges reads each row as one.")
        return "edges", edges_graph(table, options)
    if kind is None and (interactions := interactions_graph(table)):
        return "edges", interactions
    if kind == "adjlist":
        table.start_at(0, header=bool(options.header))
        return "adjlist", adjacency_list_graph(table)
    whole = replace(table, notes=list(table.notes))
    find_header(table, options, of_nodes=kind == "nodes")
    if kind == "nodes" or (kind is None and is_node_table(table)):
        graph = nodes_graph(table)
        return "nodes", graph.noted("This is a table of nodes; to join it to its edges, open those with --nodes.")
    if kind is None and table.header is None and is_adjacency_list(table.body):
        # A short first list looks like a title.
        lists = whole if not any(" " in cell for cell in whole.body.cells(0)) and whole.body.separator != " " else table
        note = "Read as a node and its neighbours on each line; --format edges reads each line as one edge."
        return "adjlist", adjacency_list_graph(lists).noted(note)
    if kind is None:
        refuse_flags(table)
    return "edges", edges_graph(table, options)


def _with_node_sheet(graph: Graph, book: Workbook, sheet: str, options: ReadOptions) -> Graph:
    if (nodes := book.node_sheet()) is None or nodes == sheet or options.nodes is not None:
        return graph
    with naming(f"sheet {nodes}"):
        return with_node_table(graph, without_comments(book.rows(nodes)), f"the sheet {nodes}")


def read_table(source: Source, options: ReadOptions) -> Graph:
    if source.suffix not in SHEET_SUFFIXES:
        return read_text_table(source.text, options)
    book = Workbook(source)
    sheet = book.choose(options.sheet)
    graph = _with_node_sheet(_interpret(without_comments(book.rows(sheet)), options)[1], book, sheet, options)
    if options.sheet is None and (others := [name for name in book.names if name not in (sheet, book.node_sheet())]):
        return graph.noted(f"Read the sheet {sheet}, not {listed(others, 4)}; --sheet chooses another.")
    return graph


def _in_notation(text: str, options: ReadOptions) -> Graph | None:
    settled = (options.separator, options.header, options.source, options.target, options.relation)
    return notation_graph(text, options) if settled == (None,) * 5 and options.format in (None, "edges") else None


def read_text_table(text: str, options: ReadOptions) -> Graph:
    text = number_grid(text) or text
    return _in_notation(text, options) or _interpret(without_comments(split_rows(text, options.separator)), options)[1]


def is_notation(source: Source, options: ReadOptions) -> bool:
    return (
        source.suffix not in SHEET_SUFFIXES
        and number_grid(source.text) is None
        and _in_notation(source.text[:100_000].rpartition("\n")[0] or source.text, options) is not None
    )


def preview(
    source: Source, options: ReadOptions, finish: Callable[[Graph], Graph] = lambda graph: graph
) -> TablePreview:
    book = Workbook(source) if source.suffix in SHEET_SUFFIXES else None
    sheet = book.choose(options.sheet) if book else None
    table, graph, kind, problem = Table(split_rows("")), Graph(), options.format or "edges", None
    chosen: list[int | None] = [None, None, None]
    try:
        table = without_comments(book.rows(sheet) if book and sheet else table_rows(source, options))
        kind, graph = _interpret(table, options)
        graph = finish(_with_node_sheet(graph, book, sheet, options) if book and sheet else graph)
    except LimitError:
        raise
    except ExplorerError as error:
        problem = str(error)
    if kind in ("edges", "triples"):
        with suppress(ExplorerError):
            columns = edge_columns(table, options)
            chosen = [None if c is None or c >= table.width else c for c in astuple(columns)]
    names, body = table.names, table.body
    rows = (body.cells(row) for row in range(min(len(body), _ROWS_PREVIEWED)))
    source_name, target_name, relation_name = (None if column is None else names[column] for column in chosen)
    return TablePreview(
        rows=tuple((*cells, *[""] * (len(names) - len(cells))) for cells in rows),
        columns=tuple(names),
        row_count=len(body),
        format=kind,
        header=table.header is not None,
        separator=None if book else body.separator,
        source=source_name,
        target=target_name,
        relation=relation_name,
        directed=graph.directed if options.directed is None else options.directed,
        two_mode=table.is_two_mode if options.two_mode is None else options.two_mode,
        sheet=sheet,
        sheets=book.names if book else (),
        notes=(*source.notes, *graph.notes),
        summary=graph.summary(),
        problem=problem,
    )
