"""TUDataset: a folder with a file of edges, one that assigns nodes to graphs, and files of labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import merge_reverse_edges
from explorer.formats.preamble import MAX_PREAMBLE_LINES, skipped_note
from explorer.formats.source import Source, naming
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.unused_options import with_table_options
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.numbers import is_missing, is_number
from explorer.graph.parts import subgraph

_TU_FILE = re.compile(
    r"(?P<set>.+?)_(?P<content>a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt(?:\.gz)?",
    re.IGNORECASE,
)


def tu_set_name(file_name: str) -> str | None:
    """The data set that a file belongs to: "MUTAG" for "MUTAG_A.txt"."""
    match = _TU_FILE.fullmatch(file_name)
    return match["set"] if match else None


def tu_set_names(files: Sequence[Source]) -> list[str]:
    """The data sets whose edges or graph indicator are among the files."""
    matches = (_TU_FILE.fullmatch(file.name) for file in files)
    return sorted({match["set"] for match in matches if match and match["content"].lower() in ("a", "graph_indicator")})


def _is_prose(cells: list[str], width: int) -> bool:
    """A line of about the usual width that ends in a number is damaged data, and must not be skipped."""
    if is_number(cells[0]) or is_missing(cells[0]):
        return False
    return cells[0].endswith(":") or len(cells) > width + 1 or not is_number(cells[-1])


def _rows(file: Source, expected: int | None = None) -> Rows:
    """The file's rows, without a preamble. Labels may be words, so the `expected` number of rows is left whole."""
    text = file.text if file.data.strip() else ""
    if ";" in text[-1000:]:  # A spreadsheet that parts cells with semicolons writes decimal commas.
        text = text.replace(",", ".").replace(";", " ")
    rows = split_rows(text.replace(",", " "), "space")
    if len(rows) == expected:
        return rows
    if len(rows) and rows.cells(len(rows) - 1) == ["```"]:
        rows = rows[:-1]
    preamble: list[str] = []
    for row in range(min(len(rows) - (expected or 1), MAX_PREAMBLE_LINES)):
        if not _is_prose(rows.cells(row), rows.widths[-1]):
            break
        preamble.append(" ".join(rows.cells(row)))
    if preamble:
        file.notes.append(skipped_note(preamble, "numbers"))
    return rows[len(preamble) :]


def _rows_for_each(file: Source, kind: str, count: int) -> Rows:
    rows = _rows(file, count)
    if len(rows) != count:
        raise ExplorerError(f"it has {len(rows):,} lines for {count:,} {kind}s")
    return rows


def _attributes(files: Mapping[str, Source], kind: str, count: int) -> dict[str, Column]:
    """The labels and attributes of each node, edge or graph, as `kind` says."""
    data = {}
    if file := files.get(f"{kind}_labels"):
        with naming(file.name):
            rows = _rows_for_each(file, kind, count)
        if rows.width == 1:
            rows = rows.with_plain_integers([0])
            data["label"] = rows.text_column(rows.at(0))
        else:
            data["label"] = Column.of_text(",".join(rows.cells(row)) for row in range(count))
    if file := files.get(f"{kind}_attributes"):
        with naming(file.name):
            rows = _rows_for_each(file, kind, count)
            values = rows.number_table(rows.width)
        data["attributes"] = Column(values[:, 0] if rows.width == 1 else values)
    return data


def _edge_ends(file: Source, graph_of_node: Array) -> Array:
    """A row for each edge, with its two nodes numbered from 0."""
    rows = _rows(file)
    ends = rows.number_table(2, whole=True) - 1
    outside = ((ends < 0) | (ends >= len(graph_of_node))).any(axis=1)
    if outside.any():
        raise ExplorerError(f"line {rows.lines[outside][0]}: nodes are numbered from 1 to {len(graph_of_node):,}")
    across = graph_of_node[ends[:, 0]] != graph_of_node[ends[:, 1]]
    if across.any():
        raise ExplorerError(f"line {rows.lines[across][0]}: the edge joins two different graphs")
    return ends


def read_tu(members: Sequence[Source], options: ReadOptions) -> Graph:
    files = {match["content"].lower(): file for file in members if (match := _TU_FILE.fullmatch(file.name))}
    for needed in ("A", "graph_indicator"):
        if needed.lower() not in files:
            raise ExplorerError(f"the TU data set has no file whose name ends in _{needed}.txt")
    with naming(files["graph_indicator"].name):
        indicator = _rows(files["graph_indicator"]).number_table(1, whole=True)[:, 0]
        if not len(indicator):
            raise ExplorerError("it is empty")
    _, graph_of_node, sizes = np.unique(indicator, return_inverse=True, return_counts=True)
    with naming(files["a"].name):
        ends = _edge_ends(files["a"], graph_of_node)

    node_data = _attributes(files, "node", len(indicator))
    graph = Graph(
        numbered_names(len(indicator), 1),
        ends[:, 0].copy(),
        ends[:, 1].copy(),
        node_data=node_data,
        edge_data=_attributes(files, "edge", len(ends)),
        default_features=("label",) if "label" in node_data else (),
    )
    if (np.diff(graph_of_node) < 0).any():
        graph = subgraph(graph, np.argsort(graph_of_node, kind="stable"))
    graph = replace(graph, part_starts=np.cumsum([0, *sizes]), graph_data=_attributes(files, "graph", len(sizes)))
    graph = graph.noted(*(f"{file.name}: {note}" for file in files.values() for note in file.notes))
    unused = [] if options.format == "tu" else ["format"]
    return with_table_options(merge_reverse_edges(graph, options), options, "a TU data set", unused)
