"""Adjacency matrices and adjacency lists."""

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.tables.cells import EMPTY
from explorer.formats.tables.column_names import named_ends
from explorer.formats.tables.header_detection import TOP, Table, flat_cells
from explorer.formats.tables.rows import Rows
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.numbers import is_number, parse_numbers


def _likeness(name: str) -> str | float:
    """A spreadsheet may save 1 along the top as 1.0 down the side."""
    number = parse_numbers([name])
    return name if number is None else number[0].item()


def _named_matrix(rows: Rows) -> tuple[tuple[str, ...], Array] | None:
    """A matrix with the same names along the top and down the side, in any order."""
    size, top, below = len(rows) - 1, rows.cells(0), rows[1:]
    corner = top[0] if len(top) > size else ""
    if len(top) not in (size, size + 1) or not 1 < below.width <= size + 1 or is_number(corner):
        return None
    side = below.texts(below.at(0))
    if top[-size:] == [f"V{name}" for name in side]:  # R's names for unnamed columns
        top = top[:-size] + side
    position = {_likeness(name): number for number, name in enumerate(top[-size:], 1)}
    if not all(side) or len(position) < size or set(position) != set(map(_likeness, side)):
        return None
    entries = below.numbers(below.block([position[_likeness(name)] for name in side]))
    if entries is None and not corner and len(top) > max(size, 3):
        row = next((r for r in range(size) if not all(is_number(c) or not c for c in below.cells(r)[1:])), 0)
        raise ExplorerError(f"line {below.lines[row]}: an entry of the adjacency matrix is no number")
    return None if entries is None else (tuple(side), entries)


def _matrix_at(rows: Rows) -> tuple[tuple[str, ...] | None, Array] | None:
    """The names, if there are any, and the entries, if these rows are exactly a square matrix."""
    if named := _named_matrix(rows):
        return named
    top, below = rows.cells(0), rows[1:]
    headed = len(set(top)) == len(top) == len(below) == below.width
    is_heading = not all(map(is_number, top)) or (len(top) > 3 and top == list(numbered_names(len(top))))
    if headed and is_heading and all(top) and (entries := below.numbers(below.block(range(len(top))))) is not None:
        return tuple(top), entries
    if (rows.widths == len(rows)).all() and (entries := rows.numbers(rows.block(range(len(rows))))) is not None:
        return None, entries
    if (rows.widths == len(rows) + 1).all() and len(rows) > 3:
        side, entries = rows.texts(rows.at(0)), rows.numbers(rows.block(range(1, rows.width)))
        if entries is not None and len(set(side)) == len(side) and all(side):
            return tuple(side), entries
    return None


def _is_plainly_matrix(rows: Rows, names: tuple[str, ...] | None, entries: Array) -> bool:
    """A few rows of an edge list are square too."""
    if names is not None and len(rows) > len(names) and not rows.cells(0)[0]:
        return True
    if names is not None and rows.width > len(names) and not any(map(is_number, names)):
        return len(names) > 2 or (len(names) == 2 and len(rows) == 3)
    if len(entries) <= 2:
        return False
    return len(entries) > 5 or bool(np.isin(entries, (0, 1)).all()) or not entries.diagonal().any()


def _has_names_on_two_sides(rows: Rows) -> bool:
    """Whether it is a matrix but for a row of totals or the like."""
    names = set(rows.cells(0)) - {""}
    if len(rows) > 2 * rows.width or len(names) < 3 or any(map(is_number, names)):
        return False
    sides = (set(rows.texts(rows[1:].at(column))) for column in (0, rows.width - 1))
    return (
        any(len(names - side) <= 1 for side in sides)
        and sum(map(is_number, rows.cells(len(rows) - 1))) >= len(names) - 1
    )


def _ends_in_totals(entries: Array) -> bool:
    """Whether the last row and column are the sums of the others, as in a pivot table."""
    if len(entries) < 3 or not entries[-1, -1] > 1:
        return False
    return all(np.allclose(np.nansum(side[:-1], 0), np.nan_to_num(side[-1])) for side in (entries, entries.T))


def matrix_graph(table: Table, options: ReadOptions) -> Graph | None:
    """The graph, if the table is an adjacency matrix. Row i, column j is the edge from i to j."""
    asked = options.format == "matrix"
    rows = table.body
    for top in range(max(0, len(rows) - rows.width - 1), min(len(rows), TOP)):
        # Only prose may stand above it: the last rows of any numeric edge list are square.
        if top and sum(map(is_number, rows.cells(top - 1))) * 2 >= rows.widths[top - 1]:
            break
        found = _matrix_at(rows[top:])
        if found and (asked or _is_plainly_matrix(rows[top:], *found)):
            if not asked and _ends_in_totals(found[1]):
                raise ExplorerError(
                    "the last row and column of the matrix are the totals of the others; "
                    "remove them, or use --format matrix if they are a node"
                )
            table.start_at(top, header=False)
            hint = [] if asked else ["Read as an adjacency matrix; --format edges reads each row as an edge."]
            return _from_entries(*found, options).noted(*table.notes, *hint)
    if asked or (len(rows) > 2 and rows.width > 3 and _has_names_on_two_sides(rows)):
        raise ExplorerError(
            "this is not a square matrix of numbers, with the same names along the top and the side"
            + "; for a list of edges, use --format edges" * (not asked)
        )
    return None


def refuse_flags(table: Table) -> None:
    """Many rows of nothing but 0 and 1 are a matrix that is not square, and no edges between two nodes so named."""
    rows = table.body
    if len(rows) < 3 or rows.width < 3 or (table.header and named_ends(table.header)):
        return
    flags = set(rows.texts(rows[:1000].block(range(1, min(rows.width, 20))).ravel()))
    if flags - {""} <= {"0", "1", "0.0", "1.0"} and (rows.width > 3 or set(rows.texts(rows[:1000].at(0))) <= flags):
        raise ExplorerError(
            "it looks like a matrix of 0 and 1, but is not square with the same names along the top and the side; "
            "use --format nodes if each row is a node, or --format edges if each is an edge"
        )


def _from_entries(names: tuple[str, ...] | None, entries: Array, options: ReadOptions) -> Graph:
    entries = np.where(np.isnan(entries), 0, entries)
    directed = bool(options.directed or (entries != entries.T).any())
    sources, targets = np.nonzero(entries if directed else np.triu(entries))
    weights = entries[sources, targets]
    data = {"weight": Column(weights)} if (weights != 1).any() else {}
    return Graph(names or numbered_names(len(entries)), sources, targets, directed, edge_data=data)


def is_adjacency_list(rows: Rows) -> bool:
    """Whether rows of uneven length are each a node and its neighbours, and not edges that lack some attributes."""
    if rows.width < 3 or (rows.widths == rows.width).all():
        return False
    each_once = rows.holds(rows.at(0)).sum() == len(rows)
    lengths = np.unique(rows.widths)
    ends = rows.holds(rows.block([0, 1]))
    extra, _ = flat_cells(rows, 2)
    extra = extra[extra != EMPTY]
    names_are_numbers = all(map(is_number, rows.texts(rows[:100].at(0))))
    extras = rows.texts(extra[:1000])
    if all(map(is_number, extras)) and not (names_are_numbers and all(map(str.isdigit, extras))):
        return False
    if each_once and (len(lengths) > 2 or (ends[extra].all() and not names_are_numbers)):
        return True
    if not each_once and (lengths[0] == 1 or (rows.separator != " " and not ends[extra].any())):
        return False
    odd = np.flatnonzero(rows.widths != rows.widths[0])[0]
    raise ExplorerError(
        f"line {rows.lines[odd]} has {rows.widths[odd]} cells and line {rows.lines[0]} has {rows.widths[0]}; "
        "use --format edges if the first two are an edge, --format adjlist if each line is a node and its neighbours, "
        "or another --separator"
    )


def adjacency_list_graph(table: Table) -> Graph:
    rows = table.body
    if (gaps := rows.at(0) == EMPTY).any():
        raise ExplorerError(f"line {rows.lines[gaps][0]}: the first cell, which names the node, is empty")
    codes, row_of = flat_cells(rows)
    codes, row_of = codes[codes != EMPTY], row_of[codes != EMPTY]
    limits.check_size(edges=len(codes) - len(rows))
    nodes = rows.text_column(codes)
    is_first = np.diff(row_of, prepend=-1) > 0
    sources = nodes.values[is_first][row_of[~is_first]]
    return Graph(nodes.levels or (), sources, nodes.values[~is_first], notes=tuple(table.notes))
