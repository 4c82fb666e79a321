"""Tables with a row for each node: on their own, or as attributes for a graph."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.reserved_attributes import with_roles
from explorer.formats.tables.cells import EMPTY
from explorer.formats.tables.column_names import NODE_NAMES, find_column, named_ends
from explorer.formats.tables.header_detection import TOP, Table, find_header, title_rows
from explorer.formats.tables.table_warnings import point_warnings, with_warnings
from explorer.formats.values import listed_names
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns
from explorer.prose import counted, listed

#: Without a header, a run of at least so many columns of numbers is one vector.
_VECTOR_WIDTH = 2


def _named_key(table: Table) -> int | None:
    columns = (find_column(table.header or [], [name]) for name in NODE_NAMES)
    return next((column for column in columns if column is not None), None)


def is_node_table(table: Table) -> bool:
    """Whether the header names a node and no edge, and no other column refers to those nodes."""
    key, rows = _named_key(table), table.body
    if key is None or named_ends(table.header or []):
        return False
    names = rows.at(key)
    known = rows.holds(names)
    if known.sum() < np.count_nonzero(names):
        return False
    others = [rows.at(column) for column in range(min(table.width, 3)) if column != key]
    columns = [codes for codes in others if known[codes].mean() > 0.5 and (codes != names).mean() > 0.5]
    return all(rows.numbers(codes) is not None for codes in columns)


def _attributes(table: Table, key: int) -> dict[str, Column]:
    rows = table.body
    others = [column for column in range(table.width) if column != key]
    if table.header is not None:
        names = table.names
        return {names[column]: rows.column(column) for column in others if rows.at(column).any()}
    if not others:
        return {}
    label = rows.text_column(rows.at(others[-1]))
    if len(others) == 1:
        return {"label": column if (column := rows.column(others[0])).values.dtype.kind == "f" else label}
    if len(others) > _VECTOR_WIDTH and (vectors := rows.numbers(rows.block(others[:-1]))) is not None:
        if (short := rows.widths < rows.width).any():
            raise ExplorerError(
                f"line {rows.lines[short][0]}: {rows.widths[short][0]} cells where others have {rows.width}"
            )
        last = rows.column(others[-1]).values
        if last.dtype.kind == "f":
            return {"features": Column(np.column_stack([vectors, last]))}
        return {"words": Column(vectors), "label": label}
    return {f"column {column + 1}": rows.column(column) for column in others}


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
    table.body = rows = rows[np.array(list(seen.values()), dtype=np.int64)]
    graph = Graph(tuple(rows.texts(rows.at(key))), node_data=_attributes(table, key), notes=tuple(table.notes))
    return with_warnings(with_roles(graph, None)).noted(*point_warnings(table, skipped=[key]))


def keyed_by(table: Table, graph: Graph) -> int:
    """Settle the header of a table about `graph`, and find the column that names its nodes."""
    if not len(table.body):
        raise ExplorerError("the table is empty")
    table.body = rows = table.body.with_plain_integers([0]).spelled_as(graph.names)
    is_node = np.array([graph.has_node(text) for text in rows.pool])
    found = [int((rows.holds(rows.at(column)) & is_node).sum()) for column in range(min(rows.width, 50))]
    if not max(found):
        example = f"; the graph's names look like {graph.names[0]!r}" if graph.names else ""
        raise ExplorerError(f"no row names a node of the graph{example}")
    key, top = int(np.argmax(found)), title_rows(rows)
    above = itertools.takewhile(lambda row: not is_node[rows[:TOP].at(key)[row]], range(min(len(rows), TOP)))
    top = next((row for row in above if find_column(rows.cells(row)[key : key + 1], NODE_NAMES) is not None), top)
    cells = rows.cells(top)
    if table.header is not None:
        table.start_at(top, header=False)
    elif find_column(cells[key : key + 1], NODE_NAMES) is not None:
        table.start_at(top, header=True)
    elif key < len(cells) and graph.has_node(cells[key]) and find_column(cells, NODE_NAMES) is None:
        table.start_at(top, header=False)
    else:
        find_header(table, ReadOptions(), of_nodes=True)
        # With only words to go by, a first row that is no node and whose values never recur is the header.
        below = table.body[1:]
        repeats = any(rows.holds(below.at(column))[table.body.at(column)[0]] for column in range(min(rows.width, 50)))
        if table.header is None and not repeats:
            table.start_at(0, header=True)
    named = _named_key(table)
    return named if named is not None and named < len(found) and found[named] == found[key] else key


def with_node_table(graph: Graph, table: Table, title: str) -> Graph:
    return joined_with_nodes(graph, nodes_graph(table, keyed_by(table, graph)), title)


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
