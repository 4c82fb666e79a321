"""Adjacency matrices and adjacency lists."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import equal_but_for_rounding
from explorer.formats.tables.advice import AS_EDGES, AS_LISTS, AS_NODES, Suggestion, UnclearTable, other_separators
from explorer.formats.tables.cells import EMPTY, SPACE
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.header_detection import TOP_ROWS, Table, flat_cells
from explorer.formats.tables.rows import Rows
from explorer.formats.tables.table_warnings import decimal_point_warning
from explorer.formats.unused_options import note_unused
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.numbers import is_number, parse_numbers

_NOT_SQUARE = "this is not a square matrix of numbers, with the same names along the top and the side"
_WITH_TOTALS = Suggestion("--format matrix reads them as a node", {"format": "matrix"})


@dataclass(frozen=True, eq=False)
class Matrix:
    entries: Array
    names: tuple[str, ...] | None = None
    #: Whether the names stand in a row above the entries.
    has_header: bool = False


def _name_key(name: str) -> str | float:
    """A spreadsheet may save 1 along the top as 1.0 down the side."""
    number = parse_numbers([name])
    return name if number is None else number[0].item()


def _named_on_two_sides(rows: Rows) -> Matrix | None:
    """A matrix with the same names along the top and down the side, in any order."""
    top = rows.cells(0)
    below = rows[1:]
    size = len(below)
    corner = top[0] if len(top) > size else ""
    if len(top) not in (size, size + 1) or not 1 < below.width <= size + 1 or is_number(corner):
        return None
    side = below.texts(below.at(0))
    column_names = top[-size:]
    if column_names == [f"V{name}" for name in side]:  # R's names for unnamed columns
        column_names = side
    column_of = {_name_key(name): column for column, name in enumerate(column_names, 1)}
    if not all(side) or len(column_of) < size or set(column_of) != set(map(_name_key, side)):
        return None
    entries = below.numbers(below.block([column_of[_name_key(name)] for name in side]))
    if entries is not None:
        return Matrix(entries, tuple(side), has_header=True)
    if not corner and len(top) > max(size, 3):
        with_words = (row for row in range(size) if any(cell and not is_number(cell) for cell in below.cells(row)[1:]))
        raise ExplorerError(f"line {below.lines[next(with_words, 0)]}: an entry of the adjacency matrix is no number")
    return None


def _named_along_top(rows: Rows, header: bool | None) -> Matrix | None:
    top = rows.cells(0)
    below = rows[1:]
    if not all(top) or not len(set(top)) == len(top) == len(below) == below.width:
        return None
    numbers_columns = len(top) > 3 and top == list(numbered_names(len(top)))
    if not header and all(map(is_number, top)) and not numbers_columns:
        return None
    entries = below.numbers(below.block(range(len(top))))
    return None if entries is None else Matrix(entries, tuple(top), has_header=True)


def _unnamed(rows: Rows) -> Matrix | None:
    if (rows.widths != len(rows)).any():
        return None
    entries = rows.numbers(rows.block(range(len(rows))))
    return None if entries is None else Matrix(entries)


def _named_down_side(rows: Rows) -> Matrix | None:
    if (rows.widths != len(rows) + 1).any() or len(rows) <= 3:
        return None
    side = rows.texts(rows.at(0))
    entries = rows.numbers(rows.block(range(1, rows.width)))
    if entries is None or len(set(side)) < len(side) or not all(side):
        return None
    return Matrix(entries, tuple(side))


def _matrix_in(rows: Rows, header: bool | None) -> Matrix | None:
    """The matrix, if these rows are exactly a square one."""
    return _named_on_two_sides(rows) or _named_along_top(rows, header) or _unnamed(rows) or _named_down_side(rows)


def _is_plainly_matrix(rows: Rows, matrix: Matrix) -> bool:
    """A few rows of an edge list are square too."""
    size = len(matrix.entries)
    if matrix.has_header and not rows.cells(0)[0]:
        return True
    if matrix.names is not None and rows.width > size and not any(map(is_number, matrix.names)):
        return size > 2 or (size == 2 and len(rows) == 3)
    if size <= 2:
        return False
    return size > 5 or bool(np.isin(matrix.entries, (0, 1)).all()) or not matrix.entries.diagonal().any()


def _name_fault(name: str) -> str:
    return f"“{name}” is not along the top" if name else "the row has no name"


def _without_extra_rows(table: Table) -> Rows:
    """Of a matrix with an empty corner, the rows that are named along its top. Others may hold units, not numbers."""
    rows = table.body
    corner, *top = rows.cells(0)
    if corner or len(top) < 2 or not len(top) + 1 <= len(rows) <= len(top) + 3:
        return rows
    names = set(map(_name_key, top))
    side = rows.texts(rows.at(0))
    extra = [row for row in range(1, len(rows)) if _name_key(side[row]) not in names]
    if len(top) > 2 and len(rows) == len(top) + 1 and len(extra) == 1 and (len(top) > 3 or not side[extra[0]]):
        raise ExplorerError(f"line {rows.lines[extra[0]]}: {_name_fault(side[extra[0]])}, so {_NOT_SQUARE}")
    # The index that pandas writes beside a list of edges runs on past the numbers of its columns.
    if len(rows) - len(extra) != len(top) + 1 or any(is_number(side[row]) for row in extra):
        return rows
    for row in extra:
        if any(map(is_number, rows.cells(row))):
            raise ExplorerError(f"line {rows.lines[row]}: {_name_fault(side[row])}, so {_NOT_SQUARE}")
        table.notes.append(f"Skipped line {rows.lines[row]}, which is no row of the matrix.")
    return rows[np.delete(np.arange(len(rows)), extra)]


def _has_names_on_two_sides(rows: Rows) -> bool:
    """Whether it is a matrix but for a row of totals or the like."""
    names = set(rows.cells(0)) - {""}
    if len(rows) > 2 * rows.width or len(names) < 3 or any(map(is_number, names)):
        return False
    left = set(rows.texts(rows[1:].at(0)))
    right = set(rows.texts(rows[1:].at(rows.width - 1)))
    names_run_down = len(names - left) <= 1 or len(names - right) <= 1
    ends_in_numbers = sum(map(is_number, rows.cells(len(rows) - 1))) >= len(names) - 1
    return names_run_down and ends_in_numbers


def _ends_in_totals(entries: Array) -> bool:
    """Whether the last row and column are the sums of the others, as in a pivot table."""
    if len(entries) < 3 or not entries[-1, -1] > 1:
        return False
    return all(np.allclose(np.nansum(side[:-1], 0), np.nan_to_num(side[-1])) for side in (entries, entries.T))


def matrix_graph(table: Table, options: ReadOptions) -> Graph | None:
    """The graph, if the table is an adjacency matrix. Row i, column j is the edge from i to j."""
    asked = options.format == "matrix"
    table.body = _without_extra_rows(table)
    rows = table.body
    for top in range(max(0, len(rows) - rows.width - 1), min(len(rows), TOP_ROWS)):
        # Only prose may stand above it: the last rows of any numeric edge list are square.
        if top and sum(map(is_number, rows.cells(top - 1))) * 2 >= rows.widths[top - 1]:
            break
        matrix = _matrix_in(rows[top:], options.header)
        if matrix is None or not (asked or _is_plainly_matrix(rows[top:], matrix)):
            continue
        if not asked and _ends_in_totals(matrix.entries):
            cause = "the last row and column of the matrix are the totals of the others, so remove them"
            raise UnclearTable(cause, [_WITH_TOTALS])
        table.start_at(top, header=False)
        graph = _graph_of(matrix, options).noted(*table.notes)
        if warning := decimal_point_warning(_entry_texts(table.body, matrix), rows.separator):
            graph = graph.noted(warning)
        if options.header != matrix.has_header:
            graph = note_unused(graph, options, ["header"], "this adjacency matrix")
        if not asked:
            graph = graph.noted("Read as an adjacency matrix; --format edges reads each row as an edge.")
        return graph
    if asked:
        raise ExplorerError(_NOT_SQUARE)
    if len(rows) > 2 and rows.width > 3 and _has_names_on_two_sides(rows):
        raise UnclearTable(_NOT_SQUARE, [AS_EDGES])
    return None


def _entry_texts(rows: Rows, matrix: Matrix) -> list[str]:
    """The entries of the first few rows, as the file spells them."""
    size = len(matrix.entries)
    rows = rows[-size:][:20]
    return rows.texts(rows.block(range(max(rows.width - size, 0), max(rows.width, 1))).ravel())


def refuse_binary_table(table: Table) -> None:
    """Many rows of nothing but 0 and 1 are a matrix that is not square, and no edges between two nodes so named."""
    rows = table.body
    if len(rows) < 3 or rows.width < 3 or (table.header and named_ends(table.header)):
        return
    entries = set(rows.texts(rows[:1000].block(range(1, min(rows.width, 20))).ravel()))
    first_cells = set(rows.texts(rows[:1000].at(0)))
    is_binary = entries <= {"", "0", "1", "0.0", "1.0"}
    if is_binary and (rows.width > 3 or first_cells <= entries):
        raise UnclearTable(
            "it looks like a matrix of 0 and 1, but is not square with the same names along the top and the side",
            [AS_NODES, AS_EDGES],
        )


def _graph_of(matrix: Matrix, options: ReadOptions) -> Graph:
    entries = np.where(np.isnan(matrix.entries), 0, matrix.entries)
    directed = bool(options.directed) or not equal_but_for_rounding(entries, entries.T)
    sources, targets = np.nonzero(entries if directed else np.triu(entries))
    weights = entries[sources, targets]
    data = {"weight": Column(weights)} if (weights != 1).any() else {}
    graph = Graph(matrix.names or numbered_names(len(entries)), sources, targets, directed, edge_data=data)
    if not directed and (entries != entries.T).any():
        return graph.noted("The matrix is symmetric but for rounding; --directed keeps both halves.")
    return graph


def is_adjacency_list(rows: Rows) -> bool:
    """Whether rows of uneven length are each a node and its neighbours, and not edges that lack some attributes."""
    if rows.width < 3 or (rows.widths == rows.width).all():
        return False
    later_cells, _ = flat_cells(rows, first=2)
    later_cells = later_cells[later_cells != EMPTY]
    later_texts = rows.texts(later_cells[:1000])
    names_are_numbers = all(map(is_number, rows.texts(rows[:100].at(0))))
    could_be_node_numbers = names_are_numbers and all(map(str.isdigit, later_texts))
    if all(map(is_number, later_texts)) and not could_be_node_numbers:
        return False

    each_node_starts_one_row = rows.pool_mask(rows.at(0)).sum() == len(rows)
    lengths = np.unique(rows.widths)
    later_is_node = rows.pool_mask(rows.block([0, 1]))[later_cells]
    if each_node_starts_one_row:
        if len(lengths) > 2 or (later_is_node.all() and not names_are_numbers):
            return True
    elif lengths[0] == 1 or (rows.separator != SPACE and not later_is_node.any()):
        return False
    odd = np.flatnonzero(rows.widths != rows.widths[0])[0]
    raise UnclearTable(
        f"line {rows.lines[odd]} has {rows.widths[odd]} cells and line {rows.lines[0]} has {rows.widths[0]}",
        [AS_EDGES, AS_LISTS, *(other_separators(rows.cells(odd)) if rows.separator == SPACE else ())],
    )


def adjacency_list_graph(table: Table) -> Graph:
    rows = table.body
    gaps = rows.at(0) == EMPTY
    if gaps.any():
        raise ExplorerError(f"line {rows.lines[gaps][0]}: the first cell, which names the node, is empty")
    codes, row_of = flat_cells(rows)
    is_filled = codes != EMPTY
    codes = codes[is_filled]
    row_of = row_of[is_filled]
    limits.check_size(edges=len(codes) - len(rows))
    nodes = rows.text_column(codes)
    is_first = np.diff(row_of, prepend=-1) > 0
    node_of_row = nodes.values[is_first]
    sources = node_of_row[row_of[~is_first]]
    return Graph(nodes.levels or (), sources, nodes.values[~is_first], notes=tuple(table.notes))
