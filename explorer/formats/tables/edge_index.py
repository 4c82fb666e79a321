"""Tables with an edge in each column, as PyTorch Geometric's edge_index is saved."""

from explorer.formats.tables.rows import Rows
from explorer.formats.values import numbered_names
from explorer.graph.numbers import parse_numbers

#: A row this long is no single edge with its attributes.
_LONG_ROW = 12


def _node_numbers(cells: list[str]) -> set[float] | None:
    numbers = parse_numbers(cells)
    if numbers is None or not ((numbers >= 0) & (numbers == numbers.round())).all():
        return None
    return set(numbers.tolist())


def _without_pandas_labels(rows: Rows, header: bool | None) -> Rows:
    """pandas numbers the columns along the top, and the rows down the side."""
    top = rows.cells(0)
    if top == ["", *numbered_names(len(top) - 1)]:
        return rows[1:].without_first_column()
    if header or (header is None and len(rows) == 3 and top == list(numbered_names(len(top)))):
        return rows[1:]
    return rows


def edge_index_rows(rows: Rows, header: bool | None) -> Rows | None:
    """A row for each edge, if the table is a row of sources, one of targets, and perhaps one of weights."""
    if len(rows) > 4:
        return None
    rows = _without_pandas_labels(rows, header)
    if len(rows) not in (2, 3) or rows.width < 4 or (rows.widths != rows.width).any():
        return None
    sources = _node_numbers(rows.cells(0))
    targets = _node_numbers(rows.cells(1))
    if sources is None or targets is None:
        return None
    is_long = rows.width >= _LONG_ROW and len(sources | targets) > 2
    if is_long or (len(rows) == 2 and len(sources & targets) > 1):
        return rows.transposed()
    return None
