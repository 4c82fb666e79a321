"""Tables with a row for each edge or triple."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.records import with_direction
from explorer.formats.tables.cells import EMPTY
from explorer.formats.tables.column_names import (
    RELATION_NAMES,
    TRIPLE_LETTERS,
    find_column,
    name_two_kinds,
    named_ends,
    plain,
)
from explorer.formats.tables.header_detection import CALLED_DIRECTED, Table
from explorer.formats.tables.rows import Rows
from explorer.formats.tables.table_warnings import with_doubts
from explorer.graph import Column, Graph
from explorer.graph.numbers import is_missing, is_number
from explorer.prose import listed


@dataclass(frozen=True)
class EdgeColumns:
    source: int = 0
    target: int = 1
    relation: int | None = None


def _is_numeric(rows: Rows, column: int) -> bool:
    texts = [text for text in rows.texts(rows[:1000].at(column)) if not is_missing(text)]
    # A stray word among weights does not make them names.
    return sum(map(is_number, texts)) >= len(texts) * (0.75 if column == 2 else 1)


def _shared(rows: Rows, first: int, second: int) -> int:
    return int((rows.holds(rows.at(first)) & rows.holds(rows.at(second))).sum())


def _guess_columns(table: Table, triples: bool) -> EdgeColumns:
    """The ends of an edge are the two columns that hold the same kind of name."""
    rows = table.body
    if table.width < 3:
        return EdgeColumns()
    if [plain(cell) for cell in table.header or ()] in TRIPLE_LETTERS:
        return EdgeColumns(0, 2, 1)
    if table.header and not table.header[0]:  # the index that pandas and R write
        guess = _guess_columns(Table(rows.without_first_column(), table.header[1:]), triples)
        return EdgeColumns(guess.source + 1, guess.target + 1, guess.relation and guess.relation + 1)
    numeric = [_is_numeric(rows, column) for column in range(3)]
    if triples:
        last = not all(numeric) and _shared(rows, 0, 1) > 2 * _shared(rows, 0, 2)
        return EdgeColumns(0, 1, 2) if last else EdgeColumns(0, 2, 1)
    if numeric[2] and numeric[0] == numeric[1]:
        return EdgeColumns()
    to_second, to_third = _shared(rows, 0, 1), _shared(rows, 0, 2)
    if (numeric[0] or not to_second + to_third) and not numeric[1] and not numeric[2] and _shared(rows, 1, 2):
        return EdgeColumns(1, 2)
    if numeric[1] and not numeric[0] and not numeric[2] and to_third:
        return EdgeColumns(0, 2)
    if (numeric[0] and numeric[2]) or to_third > to_second:
        return EdgeColumns(0, 2, 1)
    if to_second > to_third or numeric[1] or numeric[2]:
        return EdgeColumns(0, 1, 2 if table.header is None and table.width == 3 and not numeric[2] else None)
    first, second, third = (rows.holds(rows.at(column)).sum() for column in range(3))
    if table.width == 3 and 2 * second <= min(first, third):
        return EdgeColumns(0, 2, 1)
    raise ExplorerError(
        "cannot tell which columns are the ends of an edge; "
        "use --source 1 --target 2, or --source 1 --relation 2 --target 3 for triples"
    )


def _starts_apart(rows: Rows) -> bool:
    """Whether the first column may be a time or a serial number, before the two ends."""
    return not _shared(rows, 0, 1) and _shared(rows, 1, 2) > 0


def is_edge_index(rows: Rows) -> bool:
    """Two long rows of whole numbers: the sources, and under them the targets."""
    if len(rows) != 2 or rows.width < 4 or (rows.widths != rows.width).any():
        return False
    cells = rows.cells(0), rows.cells(1)
    return all(map(str.isdecimal, cells[0] + cells[1])) and len(set(cells[0]) & set(cells[1])) > 1


def interactions_graph(table: Table) -> Graph | None:
    """Cytoscape's table of edges, which states their ends only in names such as "A (pp) B"."""
    header, rows = [cell.lower() for cell in table.body.cells(0)], table.body[1:]
    if not {"name", "interaction"} <= set(header) or named_ends(header) or not len(rows):
        return None
    named, kinds = (rows.texts(rows.at(header.index(title))) for title in ("name", "interaction"))
    ends = [name.split(f" ({kind}) ") for name, kind in zip(named, kinds, strict=True)]
    if any(len(pair) != 2 for pair in ends):
        return None
    table.start_at(0, header=True)
    nodes = Column.of_text(name for pair in ends for name in pair)
    return Graph(
        nodes.levels or (),
        nodes.values[0::2].copy(),
        nodes.values[1::2].copy(),
        edge_data={name: rows.column(n) for n, name in enumerate(table.names) if name.lower() != "interaction"},
        relations=Column.of_text(kinds),
        notes=("The ends of each edge were read from its name, as Cytoscape writes it.",),
    )


def _in_two_modes(graph: Graph, titles: tuple[str, str]) -> Graph:
    """Sources and targets as different nodes, named and typed after their columns."""
    used, ends = np.unique(np.concatenate([graph.sources, graph.targets + graph.node_count]), return_inverse=True)
    sides, numbers = np.divmod(used, max(graph.node_count, 1))
    names = (f"{titles[side]}:{graph.names[node]}" for side, node in zip(sides.tolist(), numbers.tolist(), strict=True))
    sources, targets = np.split(ends, 2)
    return replace(graph, names=tuple(names), sources=sources, targets=targets, node_types=Column(sides, titles))


def edge_columns(table: Table, options: ReadOptions) -> EdgeColumns:
    header = table.header or []
    source, target = (
        None if wanted is None else table.find(wanted, flag)
        for wanted, flag in ((options.source, "--source"), (options.target, "--target"))
    )
    refused = str(options.relation).lower() in ("none", "") and options.relation is not None
    relation = None if refused else find_column(header, RELATION_NAMES)
    if not refused and ":TYPE" in header:  # Neo4j's
        relation = header.index(":TYPE")
    if options.relation is not None and not refused:
        relation = table.find(options.relation, "--relation")
    chosen = [column for column in (source, target, relation) if column is not None]
    ends = named_ends(header)
    if ends is None and not chosen:
        guess = _guess_columns(table, options.format == "triples")
        if table.width > 2 and (guess != EdgeColumns() or table.header or table.width > 3 or _starts_apart(table.body)):
            names = table.names
            kind = "" if guess.relation is None or refused else f", with {names[guess.relation]} as the relation"
            table.notes.append(
                f"Edges run from {names[guess.source]} to {names[guess.target]}{kind}; "
                "--source, --target and --relation choose other columns."
            )
        return replace(guess, relation=None) if refused else guess
    free = (column for column in dict.fromkeys([*(ends or ()), *range(table.width + 3)]) if column not in chosen)
    source = next(free) if source is None else source
    target = next(free) if target is None else target
    if options.relation is None and relation in (source, target):
        relation = None
    if len({source, target, relation}) < 3:
        raise ExplorerError("--source, --target and --relation must be different columns")
    if relation is None and options.format == "triples" and table.width > 2 and not refused:
        relation = next(column for column in range(3) if column not in (source, target))
    return EdgeColumns(source, target, relation)


def _pop_direction(data: dict[str, Column]) -> Array | None:
    """Gephi's Type column, as a flag for each edge."""
    for name, column in data.items():
        levels = [level.lower() for level in column.levels or ()]
        if plain(name) == "type" and levels and set(levels) <= {"directed", "undirected"}:
            del data[name]
            return np.array([level == "directed" for level in levels] + [levels[0] == "directed"])[column.values]
    return None


def _check_filled(table: Table, columns: EdgeColumns) -> None:
    rows = table.body
    for role, column in (("source", columns.source), ("target", columns.target)):
        if (gaps := rows.at(column) == EMPTY).any():
            raise ExplorerError(
                f"line {rows.lines[gaps][0]}: the edge has no {role}; "
                "if the file is whole, set --separator, or --format adjlist for a node and its neighbours on each line"
            )
    if table.header and (long := rows.widths > len(table.header)).any() and not long.all():
        raise ExplorerError(
            f"line {rows.lines[long][0]}: {rows.widths[long][0]} cells under a header of {len(table.header)}; "
            "quote a name that holds the separator, or set --separator"
        )


def edges_graph(table: Table, options: ReadOptions) -> Graph:
    rows = table.body
    if rows.width == (len(table.header or ()) + 1) and table.header and (rows.widths == rows.width).all():
        first = rows.texts(rows[:100].at(0))
        if first == [str(number + 1) for number in range(len(first))]:  # R leaves its row numbers unnamed
            table.header = ["", *table.header]
    columns = edge_columns(table, options)
    _check_filled(table, columns)
    limits.check_size(edges=len(rows))
    limits.check_count(len(rows) * table.width, limits.MAX_CELLS, "cells")
    ends = rows.text_column(rows.block([columns.source, columns.target]))
    data = {
        name: rows.column(column)
        for column, name in enumerate(table.names)
        if column not in (columns.source, columns.target, columns.relation) and rows.at(column).any()
    }
    if table.header is None and "column 3" in data and not data["column 3"].is_text:
        data = {"weight" if name == "column 3" else name: column for name, column in data.items()}
    arcs = _pop_direction(data)
    graph = Graph(
        ends.levels or (),
        ends.values[:, 0].copy(),
        ends.values[:, 1].copy(),
        directed=columns.relation is not None,
        edge_data=data,
        relations=None if columns.relation is None else rows.text_column(rows.at(columns.relation)),
    )
    titles = (table.names[columns.source], table.names[columns.target]) if table.header else ("source", "target")
    if table.is_two_mode if options.two_mode is None else options.two_mode:
        graph = _in_two_modes(graph, titles).noted(f"Nodes are named like {titles[0]}:1 and {titles[1]}:1.")
    elif options.two_mode is None and name_two_kinds(*titles) and _shared(rows, columns.source, columns.target):
        graph = graph.noted(f"A name under both {listed(titles)} is read as one node; --two-mode keeps them apart.")
    graph = graph if arcs is None else with_direction(graph, arcs, options)
    graph = with_doubts(graph) if len(rows) else graph.noted("The table has a header but no rows.")
    settled = graph.directed or options.directed is not None
    return graph.noted(*(note for note in table.notes if note != CALLED_DIRECTED or not settled))
