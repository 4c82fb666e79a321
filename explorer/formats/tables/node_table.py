"""Tables with a row for each node: on their own, or as attributes for a graph."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.reserved_attributes import with_roles
from explorer.formats.tables.cells import EMPTY
from explorer.formats.tables.column_names import NODE_NAMES, find_column, named_ends
from explorer.formats.tables.header_detection import TOP_ROWS, Table, find_header, title_rows
from explorer.formats.tables.rows import Rows
from explorer.formats.tables.table_warnings import point_warnings, with_warnings
from explorer.formats.values import listed_names
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns
from explorer.prose import counted, listed

#: Without a header, a run of at least so many columns of numbers is one vector.
_VECTOR_WIDTH = 2
#: The names are looked for in so many columns.
_MAX_KEY_COLUMN = 50


def _named_key(table: Table) -> int | None:
    """The column whose heading says that it names the nodes. "id" is preferred to "name"."""
    for name in NODE_NAMES:
        column = find_column(table.header or [], [name])
        if column is not None:
            return column
    return None


def is_node_table(table: Table) -> bool:
    """Whether the header names a node and no edge, and no other column refers to those nodes."""
    rows = table.body
    key = _named_key(table)
    if key is None or named_ends(table.header or []):
        return False
    heads_ends = [cell.lower() for cell in table.header or ()][1:3] == ["u", "v"]
    if heads_ends and rows.pool_mask(rows.at(1))[rows.at(2)].mean() > 0.5:
        return False  # The ids are those of edges.
    names = rows.at(key)
    is_node = rows.pool_mask(names)
    if is_node.sum() < np.count_nonzero(names):
        return False  # Some name is on several rows.
    for column in range(min(table.width, 3)):
        codes = rows.at(column)
        names_other_nodes = is_node[codes].mean() > 0.5 and (codes != names).mean() > 0.5
        if names_other_nodes and rows.numbers(codes) is None:
            return False
    return True


def _unnamed_attributes(rows: Rows, columns: list[int]) -> dict[str, Column]:
    """Without a header, the last column is the label and any numbers before it are a vector, as in cora.content."""
    label = rows.text_column(rows.at(columns[-1]))
    last = rows.column(columns[-1])
    ends_in_fractions = last.values.dtype.kind == "f"
    if len(columns) == 1:
        return {"label": last if ends_in_fractions else label}
    vectors = rows.numbers(rows.block(columns[:-1])) if len(columns) > _VECTOR_WIDTH else None
    if vectors is None:
        return {f"column {column + 1}": rows.column(column) for column in columns}
    short = rows[rows.widths < rows.width]
    if len(short):
        raise ExplorerError(f"line {short.lines[0]}: {short.widths[0]} cells where others have {rows.width}")
    if ends_in_fractions:
        return {"features": Column(np.column_stack([vectors, last.values]))}
    return {"words": Column(vectors), "label": label}


def _attributes(table: Table, key: int) -> dict[str, Column]:
    rows = table.body
    columns = [column for column in range(table.width) if column != key]
    if not columns:
        return {}
    if table.header is None:
        return _unnamed_attributes(rows, columns)
    names = table.names
    return {names[column]: rows.column(column) for column in columns if rows.at(column).any()}


def nodes_graph(table: Table, key: int | None = None) -> Graph:
    """A graph with the table's nodes and no edges."""
    if key is None:
        key = _named_key(table) or 0
    rows = table.body.with_plain_integers([key])
    gaps = rows.at(key) == EMPTY
    if gaps.any():
        raise ExplorerError(f"line {rows.lines[gaps][0]}: the node has no name")
    seen: dict[int, int] = {}
    for row, code in enumerate(rows.at(key).tolist()):
        first = seen.setdefault(code, row)
        if first != row and rows.cells(first) != rows.cells(row):
            lines = f"lines {rows.lines[first]} and {rows.lines[row]}"
            raise ExplorerError(f"{lines} give different values for the node {rows.pool[code]!r}")
    rows = rows[np.array(list(seen.values()), dtype=np.int64)]
    table.body = rows
    graph = Graph(tuple(rows.texts(rows.at(key))), node_data=_attributes(table, key), notes=tuple(table.notes))
    return with_warnings(with_roles(graph, None)).noted(*point_warnings(table, skipped=[key]))


def _names_key(cells: list[str], key: int) -> bool:
    return find_column(cells[key : key + 1], NODE_NAMES) is not None


def _find_node_header(table: Table, key: int, is_node: Array) -> None:
    """`is_node` says which texts of the pool name a node of the graph."""
    rows = table.body
    key_is_node = is_node[rows[:TOP_ROWS].at(key)]
    top = title_rows(rows)
    if table.header is not None:
        table.start_at(top, header=False)
        return
    for row in range(len(key_is_node)):
        if key_is_node[row]:
            break
        if _names_key(rows.cells(row), key):
            table.start_at(row, header=True)
            return
    cells = rows.cells(top)
    if _names_key(cells, key):
        table.start_at(top, header=True)
    elif is_node[rows[top : top + 1].at(key)[0]] and find_column(cells, NODE_NAMES) is None:
        table.start_at(top, header=False)
    else:
        find_header(table, ReadOptions(), of_nodes=True)
        if table.header is None and not _first_row_recurs(table.body):
            table.start_at(0, header=True)


def _first_row_recurs(rows: Rows) -> bool:
    """With only words to go by, a first row that is no node and whose values never recur is the header."""
    for column in range(min(rows.width, _MAX_KEY_COLUMN)):
        codes = rows.at(column)
        if codes[0] != EMPTY and codes[0] in codes[1:]:
            return True
    return False


def find_key_column(table: Table, graph: Graph) -> int:
    """Settle the header of a table about `graph`, and find the column that names its nodes."""
    if not len(table.body):
        raise ExplorerError("the table is empty")
    table.body = table.body.with_plain_integers([0]).spelled_as(graph.names)
    rows = table.body
    is_node = np.array([graph.has_node(text) for text in rows.pool])
    columns = range(min(rows.width, _MAX_KEY_COLUMN))
    node_counts = [int((rows.pool_mask(rows.at(column)) & is_node).sum()) for column in columns]
    if not any(node_counts):
        example = f"; the graph's names look like {graph.names[0]!r}" if graph.names else ""
        raise ExplorerError(f"no row names a node of the graph{example}")
    key = int(np.argmax(node_counts))
    _find_node_header(table, key, is_node)
    named = _named_key(table)
    if named is not None and named in columns and node_counts[named] == node_counts[key]:
        return named
    return key


def with_node_table(graph: Graph, table: Table, title: str) -> Graph:
    return joined_with_nodes(graph, nodes_graph(table, find_key_column(table, graph)), title)


def with_isolated_nodes(graph: Graph, names: Sequence[str]) -> Graph:
    """With those of the names that are new as nodes without edges."""
    new = [name for name in dict.fromkeys(names) if not graph.has_node(name)]
    if not new:
        return graph
    return replace(
        graph,
        names=(*graph.names, *new),
        node_data={name: _padded(column, len(new)) for name, column in graph.node_data.items()},
        node_types=None if graph.node_types is None else _padded(graph.node_types, len(new)),
        positions=None,
    )


def joined_with_nodes(graph: Graph, nodes: Graph, title: str) -> Graph:
    """The graph with the attributes of `nodes`, by name. Nodes that are new to it join it without edges."""
    notes = [f"{title}: {note}" for note in nodes.notes]
    extra = [name for name in nodes.names if not graph.has_node(name)]
    if extra and graph.part_starts is None:
        notes.append(f"Added {counted(len(extra), 'node')} without edges from {title}: {listed_names(extra)}.")
        graph = with_isolated_nodes(graph, extra)
    elif extra:
        notes.append(f"Ignored {counted(len(extra), 'row')} of {title} that name no node: {listed_names(extra)}.")
    absent = [name for name in graph.names if not nodes.has_node(name)]
    if absent:
        notes.append(f"{title} has no row for {counted(len(absent), 'node')}: {listed_names(absent)}.")
    replaced = [name for name in nodes.node_data if name in graph.node_data]
    if replaced:
        notes.append(f"{title} replaces the graph's own {listed(replaced)}.")

    # A node without a row takes entry -1, which is a missing value added at the end.
    order = np.array([nodes.index(name) if nodes.has_node(name) else -1 for name in graph.names], dtype=np.int64)

    def aligned(column: Column) -> Column:
        return _padded(column, 1 if absent else 0).take(order)

    return replace(
        graph,
        node_data={**graph.node_data, **{name: aligned(column) for name, column in nodes.node_data.items()}},
        node_types=graph.node_types if nodes.node_types is None else aligned(nodes.node_types),
        positions=graph.positions if nodes.positions is None or absent else nodes.positions[order],
    ).noted(*notes)


def _padded(column: Column, count: int) -> Column:
    padded = join_columns([column, None], [len(column), count])
    assert padded is not None
    return padded
