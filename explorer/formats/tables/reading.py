"""Reading a table of any kind: edges, triples, nodes, a matrix or adjacency lists."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from explorer.errors import ExplorerError
from explorer.formats.molecules.smiles import is_molecule_table, molecule_table, smi_rows
from explorer.formats.options import ReadOptions
from explorer.formats.preamble import lines_before, skipped_note
from explorer.formats.source import Source, naming
from explorer.formats.tables.adjacency import adjacency_list_graph, is_adjacency_list, matrix_graph, refuse_binary_table
from explorer.formats.tables.advice import UnclearTable, with_tried_advice
from explorer.formats.tables.cells import SPACE
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.edge_index import edge_index_rows
from explorer.formats.tables.edge_table import edges_graph, interactions_graph
from explorer.formats.tables.header_detection import CALLED_DIRECTED, TOP_ROWS, Table, find_header, without_comments
from explorer.formats.tables.node_table import is_node_table, nodes_graph, with_node_table
from explorer.formats.tables.notations import notation_graph, number_grid
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.tables.spreadsheet import Workbook
from explorer.formats.unused_options import COLUMN_OPTIONS, note_unused, with_table_options
from explorer.graph import Graph
from explorer.graph.numbers import is_number
from explorer.prose import listed

#: The first line of an edge list that this package writes.
_DIRECTION_COMMENT = re.compile(r"# directed: (true|false)\n")
#: The first line of an array as Python prints it.
_GRID_START = r"(\w+\s*=\s*)?([\w.]+\()?\["
#: Cuts the file into rows, with the separator of the options.
RowSplitter = Callable[[ReadOptions], Rows]


def text_rows(text: str, options: ReadOptions) -> Rows:
    if options.format == "smiles":
        rows = smi_rows(text) if options.separator is None else None
        return split_rows(text, options.separator) if rows is None else rows
    return split_rows(number_grid(text) or text, options.separator)


def node_rows(source: Source) -> Rows:
    """The rows of a table with a line for each node. Of a workbook, the sheet that is named so."""
    if not source.is_workbook:
        return text_rows(source.text, ReadOptions())
    book = Workbook(source)
    return book.rows(book.choose(book.node_sheet()))


def with_nodes_from(graph: Graph, source: Source) -> Graph:
    """The graph with the attributes in a table of nodes."""
    graph = with_node_table(graph, without_comments(node_rows(source)), source.name)
    return graph.noted(*(f"{source.name}: {note}" for note in source.notes))


def with_stated_direction(text: str, options: ReadOptions) -> ReadOptions:
    stated = _DIRECTION_COMMENT.match(text)
    if stated is None or options.directed is not None:
        return options
    return replace(options, directed=stated[1] == "true")


def _chooses_columns(options: ReadOptions) -> bool:
    return any(column is not None for column in (options.source, options.target, options.relation))


def _is_title_above_numbers(cells: list[str]) -> bool:
    starts_with_word = bool(cells[0]) and not is_number(cells[0])
    lists_neighbours = len(cells) > 1 and all(map(is_number, cells[1:]))
    return starts_with_word and not lists_neighbours and named_ends(cells) is None


def _adjacency_lists(table: Table, options: ReadOptions) -> Graph:
    """Any words may be a node and its neighbours, so a title is told only from numbered nodes."""
    rows = table.body
    title = 0
    while title < min(len(rows) - 2, TOP_ROWS) and _is_title_above_numbers(rows.cells(title)):
        title += 1
    if not all(map(is_number, rows.texts(rows[title + 1 : 1000].at(0)))):
        title = 0
    if options.header:
        table.start_at(max(title - 1, 0), header=True)
    else:
        table.start_at(title, header=options.header is None and named_ends(rows.cells(title)) is not None)
    return adjacency_list_graph(table)


def _without_header_row(table: Table, options: ReadOptions) -> tuple[str, Graph] | None:
    """The kind and the graph, if the table is a matrix or an edge_index."""
    matrix = matrix_graph(table, options)
    if matrix is not None:
        return "matrix", note_unused(matrix, options, COLUMN_OPTIONS, "an adjacency matrix")
    edges = edge_index_rows(table.body, options.header)
    if edges is None:
        return None
    table.body = edges
    table.notes.append("Read as an edge_index, with an edge in each column; --format edges reads each row as one.")
    return "edges", edges_graph(table, options)


def interpret(table: Table, options: ReadOptions) -> tuple[str, Graph]:
    """What kind of table it is, and its graph. The table is left with its header found, for a preview."""
    if not len(table.body):
        if table.header is None:
            raise ExplorerError("it is empty, or holds only comments")
        return "edges", edges_graph(table, options)
    molecules = molecule_table(table, options)
    if molecules is not None:
        return "smiles", molecules
    kind = options.format
    if kind is None and _chooses_columns(options):
        kind = "edges"
    is_headed = table.header is not None or named_ends(table.body.cells(0)) is not None
    if kind == "matrix" or (kind is None and not is_headed):
        found = _without_header_row(table, options)
        if found is not None:
            return found
    if kind is None and options.header is not False:
        interactions = interactions_graph(table)
        if interactions is not None:
            return "edges", note_unused(interactions, options, ["two_mode"], "Cytoscape's table of interactions")
    if kind == "adjlist":
        return "adjlist", note_unused(_adjacency_lists(table, options), options, COLUMN_OPTIONS, "adjacency lists")

    with_title = replace(table, notes=list(table.notes))
    find_header(table, options, of_nodes=kind == "nodes")
    if kind == "nodes" or (kind is None and is_node_table(table)):
        graph = nodes_graph(table).noted(
            "This is a table of nodes; to join it to a file of edges, name it after --nodes."
        )
        return "nodes", note_unused(graph, options, COLUMN_OPTIONS, "a table of nodes")
    if kind is None and table.header is None and is_adjacency_list(table.body):
        # A short first list looks like a title, unless it is prose.
        starts_with_prose = with_title.body.separator == SPACE or SPACE in "".join(with_title.body.cells(0))
        graph = adjacency_list_graph(table if starts_with_prose else with_title)
        graph = graph.noted(
            "Read as a node and its neighbours on each line; --format edges reads each line as one edge."
        )
        return "adjlist", note_unused(graph, options, COLUMN_OPTIONS, "adjacency lists")
    if kind is None:
        refuse_binary_table(table)
    return "edges", edges_graph(table, options)


def interpret_with_advice(table: Table, split: RowSplitter, options: ReadOptions) -> tuple[str, Graph]:
    def read(changed: ReadOptions) -> Graph:
        return interpret(without_comments(split(changed)), changed)[1]

    try:
        return interpret(table, options)
    except UnclearTable as error:
        raise with_tried_advice(error, options, read) from error


def _read_rows(split: RowSplitter, options: ReadOptions) -> Graph:
    return interpret_with_advice(without_comments(split(options)), split, options)[1]


def sheet_splitter(book: Workbook, sheet: str) -> RowSplitter:
    def split(options: ReadOptions) -> Rows:
        return book.rows(sheet)

    return split


def with_node_sheet(graph: Graph, book: Workbook, sheet: str, options: ReadOptions) -> Graph:
    nodes = book.node_sheet()
    if nodes is None or nodes == sheet or options.nodes is not None:
        return graph
    with naming(f"sheet {nodes}"):
        return with_node_table(graph, without_comments(book.rows(nodes)), f"the sheet {nodes}")


def read_table(source: Source, options: ReadOptions) -> Graph:
    if not source.is_workbook:
        return read_text_table(source.text, options)
    book = Workbook(source)
    sheet = book.choose(options.sheet)
    graph = with_node_sheet(_read_rows(sheet_splitter(book, sheet), options), book, sheet, options)
    others = [name for name in book.names if name not in (sheet, book.node_sheet())]
    if others and options.sheet is None:
        graph = graph.noted(f"Read the sheet {sheet}, not {listed(others, 4)}; --sheet chooses another.")
    return note_unused(graph, options, ["separator", "encoding"], "a workbook")


def _in_notation(text: str, options: ReadOptions) -> Graph | None:
    table_options = (options.separator, options.header, options.source, options.target)
    asks_for_table = any(option is not None for option in table_options) or options.format not in (None, "edges")
    if asks_for_table or number_grid(text) is not None:
        return None
    return notation_graph(text, options)


def read_text_table(text: str, options: ReadOptions) -> Graph:
    *title, content = text.split("\n", lines_before(text[:10_000], _GRID_START))
    if any(map(str.strip, title)) and number_grid(content) is not None:
        return read_text_table(content, options).noted(skipped_note([line for line in title if line.strip()], "array"))
    options = with_stated_direction(text, options)
    graph = _in_notation(text, options)
    if graph is not None:
        graph = with_table_options(graph, options, "edges in this notation")
    else:
        graph = note_unused(_read_rows(partial(text_rows, text), options), options, ["sheet"], "a text file")
    if options.directed is None:
        return graph
    notes = tuple(note for note in graph.notes if note != CALLED_DIRECTED)
    return replace(graph, directed=options.directed, notes=notes)


def holds_molecules(source: Source, options: ReadOptions) -> bool:
    if options.format == "smiles":
        return True
    try:
        if source.is_workbook:
            book = Workbook(source)
            rows = book.rows(book.choose(options.sheet))
        else:
            rows = text_rows(_whole_lines_at_top(source.text), options)
    except ExplorerError:
        return False  # The table's own reader names the problem.
    return is_molecule_table(without_comments(rows), options)


def _whole_lines_at_top(text: str) -> str:
    return text[:100_000].rpartition("\n")[0] or text


def is_notation(source: Source, options: ReadOptions) -> bool:
    if source.is_workbook or number_grid(source.text) is not None:
        return False
    return _in_notation(_whole_lines_at_top(source.text), options) is not None
