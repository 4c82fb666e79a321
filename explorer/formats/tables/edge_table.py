"""Tables with a row for each edge or triple."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph_builder import with_direction
from explorer.formats.options import ReadOptions
from explorer.formats.tables.advice import AS_LISTS, UnclearTable, other_separators
from explorer.formats.tables.cells import EMPTY
from explorer.formats.tables.column_names import NODE_NAMES, find_column, name_two_kinds, named_ends, normalised
from explorer.formats.tables.edge_columns import EdgeColumns, edge_columns, shared_names
from explorer.formats.tables.header_detection import CALLED_DIRECTED, Table
from explorer.formats.tables.node_table import joined_with_nodes, nodes_graph, with_isolated_nodes
from explorer.formats.tables.rows import Rows
from explorer.formats.tables.table_warnings import point_warnings, with_warnings
from explorer.formats.values import listed_names, numbered_names
from explorer.graph import Column, Graph
from explorer.prose import counted, listed

_TOTALS = ("total", "totals", "grandtotal", "sum")


def interactions_graph(table: Table) -> Graph | None:
    """Cytoscape's table of edges, which states their ends only in names such as "A (pp) B"."""
    header = [cell.lower() for cell in table.body.cells(0)]
    rows = table.body[1:]
    if not {"name", "interaction"} <= set(header) or named_ends(header) or not len(rows):
        return None
    edge_names = rows.texts(rows.at(header.index("name")))
    relations = rows.texts(rows.at(header.index("interaction")))
    ends = [name.split(f" ({relation}) ") for name, relation in zip(edge_names, relations, strict=True)]
    if any(len(pair) != 2 for pair in ends):
        return None
    table.start_at(0, header=True)
    nodes = Column.of_text(name for pair in ends for name in pair)
    return Graph(
        nodes.levels or (),
        nodes.values[0::2].copy(),
        nodes.values[1::2].copy(),
        edge_data={name: rows.column(at) for at, name in enumerate(table.names) if name.lower() != "interaction"},
        relations=Column.of_text(relations),
        notes=("The ends of each edge were read from its name, as Cytoscape writes it.",),
    )


def _name_row_numbers(table: Table) -> None:
    """R leaves its row numbers out of the header."""
    rows = table.body
    if not table.header or not len(rows) or (rows.widths != len(table.header) + 1).any():
        return
    first_cells = tuple(rows.texts(rows[:100].at(0)))
    if first_cells == numbered_names(len(first_cells), 1):
        table.header = ["", *table.header]


def _check_widths(table: Table) -> None:
    if not table.header:
        return
    rows = table.body
    too_long = rows.widths > len(table.header)
    if too_long.any() and not too_long.all():
        row = int(np.argmax(too_long))
        raise ExplorerError(
            f"line {rows.lines[row]}: {rows.widths[row]} cells under a header of {len(table.header)}; "
            "quote a name that holds the separator"
        )


def _refuse_first(table: Table, rows: Rows, missing_end: str) -> None:
    """Advice must leave a header whole, and must not turn a column of attributes into nodes."""
    if not len(rows):
        return
    suggestions = other_separators(rows.cells(0)) if table.header is None else []
    if missing_end == "target" and len(table.header or ()) <= 2:
        suggestions.append(AS_LISTS)
    raise UnclearTable(f"line {rows.lines[0]}: the edge has no {missing_end}", suggestions)


def _lone_sources(table: Table, lone: Rows, column: int, edges: Rows) -> list[str]:
    """The nodes on rows without a target, which is how Gephi and spreadsheets list an isolated node."""
    names = lone.texts(lone.at(column))
    if table.header is None and len(lone) >= len(edges):
        _refuse_first(table, lone, "target")
    # A cell with a separator that no other name holds is an edge that was parted differently.
    known = "".join(edges.texts(np.flatnonzero(edges.pool_mask(edges.at(column)))))
    separators = "\t;,|" if table.header else "\t;,| "
    signs = [sign for sign in separators if sign not in known]
    if edges.separator is not None:
        _refuse_first(table, lone[np.array([any(sign in name for sign in signs) for name in names])], "target")
    if normalised(names[-1]) in _TOTALS and lone.lines[-1] == table.body.lines[-1]:
        table.notes.append(f"Skipped line {lone.lines[-1]}, the table's total.")
        names.pop()
    if names:
        table.notes.append(
            f"Found no target on {counted(len(names), 'row')}, first line {lone.lines[0]}; "
            f"such a row is read as a node alone: {listed_names(names)}."
        )
    return names


def _with_node_rows(graph: Graph, table: Table, rows: Rows) -> Graph:
    """Rows with neither end are nodes if they have an id, as in Neo4j's export of a whole database."""
    key = find_column(table.header or [], NODE_NAMES)
    if key is None or not rows.at(key).all():
        count = counted(len(rows), "row")
        return graph.noted(f"Skipped {count} with neither a source nor a target, first line {rows.lines[0]}.")
    graph = graph.noted(f"Read {counted(len(rows), 'row')} with neither a source nor a target as nodes.")
    return joined_with_nodes(graph, nodes_graph(Table(rows, table.header), key), "the table")


def _edge_attributes(table: Table, rows: Rows, columns: EdgeColumns) -> dict[str, Column]:
    data = {}
    for at, name in enumerate(table.names):
        if at in (columns.source, columns.target, columns.relation) or not rows.at(at).any():
            continue
        column = rows.column(at)
        is_weight = table.header is None and at == 2 and not column.is_text
        data["weight" if is_weight else name] = column
    return data


def _pop_direction(data: dict[str, Column]) -> Array | None:
    """Gephi's Type column, as a flag for each edge. An empty cell takes the first direction stated."""
    for name, column in data.items():
        levels = [level.lower() for level in column.levels or ()]
        if normalised(name) == "type" and levels and set(levels) <= {"directed", "undirected"}:
            del data[name]
            is_directed = np.array([level == "directed" for level in levels])
            return is_directed[np.maximum(column.values, 0)]
    return None


def _in_two_modes(graph: Graph, titles: tuple[str, str]) -> Graph:
    """Sources and targets as different nodes, named and typed after their columns."""
    is_target = np.zeros(graph.node_count, dtype=bool)
    is_target[graph.targets] = True
    is_source = ~is_target  # A node without edges stands in the column of sources.
    is_source[graph.sources] = True
    source_names = [f"{titles[0]}:{graph.names[node]}" for node in np.flatnonzero(is_source).tolist()]
    target_names = [f"{titles[1]}:{graph.names[node]}" for node in np.flatnonzero(is_target).tolist()]
    return replace(
        graph,
        names=(*source_names, *target_names),
        sources=np.cumsum(is_source)[graph.sources] - 1,
        targets=np.cumsum(is_target)[graph.targets] - 1 + len(source_names),
        node_types=Column(np.repeat([0, 1], [len(source_names), len(target_names)]), titles),
    )


def _with_modes(graph: Graph, table: Table, columns: EdgeColumns, options: ReadOptions) -> Graph:
    titles = ("source", "target")
    if table.header:
        titles = (table.names[columns.source], table.names[columns.target])
    is_two_mode = table.is_two_mode if options.two_mode is None else options.two_mode
    if is_two_mode:
        return _in_two_modes(graph, titles).noted(f"Nodes are named like {titles[0]}:1 and {titles[1]}:1.")
    if (
        options.two_mode is None
        and name_two_kinds(*titles)
        and shared_names(table.body, columns.source, columns.target)
    ):
        return graph.noted(f"A name under both {listed(titles)} is read as one node; --two-mode keeps them apart.")
    return graph


def edges_graph(table: Table, options: ReadOptions) -> Graph:
    _name_row_numbers(table)
    columns = edge_columns(table, options)
    _check_widths(table)
    if table.header and max(columns.source, columns.target) >= table.width:
        raise UnclearTable("an edge needs two columns, and the table has one", other_separators(table.header))
    limits.check_size(edges=len(table.body))
    limits.check_count(len(table.body) * table.width, limits.MAX_CELLS, "cells")
    rows = table.body.with_plain_integers([columns.source, columns.target])
    has_source = rows.at(columns.source) != EMPTY
    has_target = rows.at(columns.target) != EMPTY
    is_edge = has_source & has_target
    edges = rows if is_edge.all() else rows[is_edge]
    _refuse_first(table, rows[has_target & ~has_source], "source")

    ends = edges.text_column(edges.block([columns.source, columns.target]))
    data = _edge_attributes(table, edges, columns)
    arcs = _pop_direction(data)
    graph = Graph(
        ends.levels or (),
        ends.values[:, 0].copy(),
        ends.values[:, 1].copy(),
        directed=columns.relation is not None,
        edge_data=data,
        relations=None if columns.relation is None else edges.text_column(edges.at(columns.relation)),
    )
    if (has_source & ~has_target).any():
        graph = with_isolated_nodes(graph, _lone_sources(table, rows[has_source & ~has_target], columns.source, edges))
    graph = _with_modes(graph, table, columns, options)
    if arcs is not None:
        graph = with_direction(graph, arcs, options)
    graph = with_warnings(graph).noted(*point_warnings(table, skipped=(columns.source, columns.target)))
    if not (has_source | has_target).all():
        graph = _with_node_rows(graph, table, rows[~has_source & ~has_target])
    if not len(rows):
        graph = graph.noted("The table has a header but no rows.")
    direction_is_settled = graph.directed or options.directed is not None
    return graph.noted(*(note for note in table.notes if note != CALLED_DIRECTED or not direction_is_settled))
