"""TUDataset: a folder with a file of edges, one that assigns nodes to graphs, and files of labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import folded
from explorer.formats.source import Source, naming
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.parts import subgraph

TU_FILE = re.compile(
    r"(.+?)_(a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt(?:\.gz)?", re.IGNORECASE
)


def _tu_rows(file: Source) -> Rows:
    return split_rows(file.text.replace(",", " ") if file.data.strip() else "", "space")


def _tu_data(files: Mapping[str, Source], kind: str, count: int) -> dict[str, Column]:
    data = {}
    for ending, name in (("labels", "label"), ("attributes", "attributes")):
        if (file := files.get(f"{kind}_{ending}")) is None:
            continue
        with naming(file.name):
            rows = _tu_rows(file)
            if len(rows) != count:
                raise ExplorerError(f"it has {len(rows):,} lines for {count:,} {kind}s")
            if ending == "attributes":
                values = rows.number_table(rows.width)
                data[name] = Column(values[:, 0] if rows.width == 1 else values)
            elif rows.width == 1:
                data[name] = rows.text_column(rows.at(0))
            else:
                data[name] = Column.of_text(",".join(rows.cells(row)) for row in range(count))
    return data


def read_tu(members: Sequence[Source], options: ReadOptions) -> Graph:
    files = {match[2].lower(): file for file in members if (match := TU_FILE.fullmatch(file.name))}
    for needed in ("A", "graph_indicator"):
        if needed.lower() not in files:
            raise ExplorerError(f"the TU data set has no file whose name ends in _{needed}.txt")
    with naming(files["graph_indicator"].name):
        owners = _tu_rows(files["graph_indicator"]).number_table(1, whole=True)[:, 0]
        if not len(owners):
            raise ExplorerError("it is empty")
    ids, parts, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    with naming(files["a"].name):
        rows = _tu_rows(files["a"])
        ends = rows.number_table(2, whole=True) - 1
        if (outside := ((ends < 0) | (ends >= len(owners))).any(axis=1)).any():
            raise ExplorerError(f"line {rows.lines[outside][0]}: nodes are numbered from 1 to {len(owners):,}")
        if (across := parts[ends[:, 0]] != parts[ends[:, 1]]).any():
            raise ExplorerError(f"line {rows.lines[across][0]}: the edge joins two different graphs")
    node_data = _tu_data(files, "node", len(owners))
    graph = Graph(
        numbered_names(len(owners), 1),
        ends[:, 0].copy(),
        ends[:, 1].copy(),
        node_data=node_data,
        edge_data=_tu_data(files, "edge", len(ends)),
        default_features=("label",) if "label" in node_data else (),
    )
    if (np.diff(parts) < 0).any():
        graph = subgraph(graph, np.argsort(parts, kind="stable"))
    graph = replace(graph, part_starts=np.cumsum([0, *sizes]), graph_data=_tu_data(files, "graph", len(ids)))
    return folded(graph, options)
