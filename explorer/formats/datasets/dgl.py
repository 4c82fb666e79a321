"""DGL's CSV folders: edges.csv, nodes.csv and, for a collection, graphs.csv."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import with_direction_from_edges
from explorer.formats.source import Source, naming
from explorer.formats.tables.column_names import normalised
from explorer.formats.tables.header_detection import TOP_ROWS, without_comments
from explorer.formats.tables.rows import split_rows
from explorer.formats.tables.table_warnings import number_notes
from explorer.formats.unused_options import with_table_options
from explorer.formats.values import vectors_if_possible
from explorer.graph import Column, Graph
from explorer.graph.parts import subgraph
from explorer.graph.splits import SPLIT, given_splits, mask_stage

_GRAPH_ID = "graphid"
#: The columns that identify a row of each file, as `normalised` spells them.
_KEYS = {"edges": ("srcid", "dstid"), "nodes": ("nodeid",), "graphs": (_GRAPH_ID,)}


@dataclass(frozen=True)
class _Table:
    file_name: str
    lines: list[int]
    ids: dict[str, list[str]]
    attributes: dict[str, Column]
    notes: list[str]

    @property
    def graph_ids(self) -> list[str]:
        return self.ids.get(_GRAPH_ID, [""] * len(self.lines))


def _by_role(files: Sequence[Source]) -> dict[str, Source]:
    return {file.name.lower().partition(".")[0]: file for file in files if file.suffix in (".csv", ".tsv")}


def _names_keys(file: Source, role: str) -> bool:
    lines = map(normalised, file.head.split("\n", TOP_ROWS)[:TOP_ROWS])
    return any(all(key in line for key in _KEYS[role]) for line in lines)


def is_dgl_folder(files: Sequence[Source]) -> bool:
    roles = _by_role(files)
    if any(file.name.lower() == "meta.yaml" and "etype" in file.head for file in files) and "edges" not in roles:
        raise ExplorerError(
            "DGL's heterogeneous folders are not read; join the edges in one table with a column named relation"
        )
    return all(role in roles and _names_keys(roles[role], role) for role in ("edges", "nodes"))


def _with_split(attributes: dict[str, Column]) -> dict[str, Column]:
    """The masks train_mask, val_mask and test_mask as one column."""
    split = given_splits(attributes).get(SPLIT)
    if split is None or SPLIT in attributes:
        return attributes
    return {**{name: column for name, column in attributes.items() if mask_stage(name) is None}, SPLIT: split}


def _table(file: Source, role: str, options: ReadOptions) -> _Table:
    with naming(file.name):
        table = without_comments(split_rows(file.text, options.separator))
        for row in range(min(len(table.body), TOP_ROWS)):
            if set(_KEYS[role]) <= set(map(normalised, table.body.cells(row))):
                table.start_at(row, header=True)
                break
        if not set(_KEYS[role]) <= set(map(normalised, table.header or [])):
            wanted = " and ".join(f"{key[:-2]}_id" for key in _KEYS[role])
            raise ExplorerError(f"its header must name {wanted}")
        rows = table.body
        too_wide = rows.widths > len(table.header or [])
        if too_wide.any():
            raise ExplorerError(f"line {rows.lines[too_wide][0]}: more cells than the header; put a vector in quotes")
    ids = {}
    attributes = {}
    for number, name in enumerate(table.names):
        if normalised(name) in (*_KEYS[role], _GRAPH_ID):
            ids[normalised(name)] = [text.removesuffix(".0") for text in rows.texts(rows.at(number))]
        elif rows.at(number).any() and (number > 0 or (table.header or [""])[0]):  # not pandas's index
            # DGL parts a vector's numbers with commas, so "1,0" is two numbers, unless a spreadsheet saved the file.
            column = vectors_if_possible(rows.text_column(rows.at(number)), commas_part=rows.separator == ",")
            attributes[name] = column.as_numbers()
    notes = [f"{file.name}: {note}" for note in (*file.notes, *table.notes, *number_notes(attributes))]
    return _Table(file.name, rows.lines.tolist(), ids, _with_split(attributes), notes)


def _numbered(table: _Table, keys: Sequence[object], what: str) -> dict[object, int]:
    numbers: dict[object, int] = {}
    for row, key in enumerate(keys):
        if numbers.setdefault(key, row) != row:
            raise ExplorerError(f"{table.file_name}: line {table.lines[row]}: the {what} is listed twice")
    return numbers


def _looked_up(table: _Table, keys: Sequence[object], numbers: dict[object, int], what: str) -> np.ndarray:
    found = np.array([numbers.get(key, -1) for key in keys], dtype=np.int64)
    if (found < 0).any():
        raise ExplorerError(f"{table.file_name}: line {table.lines[found.argmin()]}: {what}s.csv lacks this {what}")
    return found


def read_dgl(files: Sequence[Source], options: ReadOptions) -> Graph:
    tables = {role: _table(file, role, options) for role, file in _by_role(files).items() if role in _KEYS}
    nodes = tables["nodes"]
    edges = tables["edges"]
    graphs = tables.get("graphs")
    if graphs is None:
        graph_numbers: dict[object, int] = {key: number for number, key in enumerate(dict.fromkeys(nodes.graph_ids))}
    else:
        graph_numbers = _numbered(graphs, graphs.graph_ids, "graph")
    graph_of_node = _looked_up(nodes, nodes.graph_ids, graph_numbers, "graph")
    sizes = np.bincount(graph_of_node, minlength=len(graph_numbers))
    if graphs is not None and not sizes.all():
        raise ExplorerError(f"{graphs.file_name}: line {graphs.lines[sizes.argmin()]}: this graph has no nodes")
    node_numbers = _numbered(nodes, list(zip(nodes.graph_ids, nodes.ids["nodeid"], strict=True)), "node")
    sources, targets = (
        _looked_up(edges, list(zip(edges.graph_ids, edges.ids[end], strict=True)), node_numbers, "node")
        for end in _KEYS["edges"]
    )

    graph = Graph(
        tuple(nodes.ids["nodeid"]),
        sources,
        targets,
        node_data=nodes.attributes,
        edge_data=edges.attributes,
        default_features=("feat",) if "feat" in nodes.attributes else (),
        notes=tuple(note for table in tables.values() for note in table.notes),
    )
    graph_data = {} if graphs is None else dict(graphs.attributes)
    if len(graph_numbers) > 1:
        names = tuple(f"{number}:{name}" for number, name in zip(graph_of_node.tolist(), graph.names, strict=True))
        graph = subgraph(replace(graph, names=names), np.argsort(graph_of_node, kind="stable"))
        graph = replace(graph, part_starts=np.cumsum([0, *sizes]))
        graph_data["graph_id"] = Column.of_text(map(str, graph_numbers))
    graph = with_direction_from_edges(replace(graph, graph_data=graph_data), options)
    return with_table_options(graph, replace(options, separator=None), "a DGL data set", ["format"])
