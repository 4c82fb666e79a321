"""Benchmark data sets: TU folders, the GIN paper's text format, and knowledge graphs split into files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.graph6 import collection_names
from explorer.formats.options import ReadOptions
from explorer.formats.repeats import folded
from explorer.formats.rows import Rows, split_rows
from explorer.formats.source import Source, naming, numbered_lines
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns
from explorer.graph.parts import subgraph

TU_FILE = re.compile(
    r"(.+?)_(a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt(?:\.gz)?", re.IGNORECASE
)
SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(train|valid|val|dev|validation|test)\.(?:txt|tsv|csv|nt|ttl)(?:\.gz)?", re.IGNORECASE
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


def read_gin_text(source: Source, options: ReadOptions) -> Graph:
    """The number of graphs; then for each its size and label, and a line per node: label, degree, neighbours."""
    lines = numbered_lines(source.text)
    sizes, graph_labels, labels, degrees, attributes = [], [], [], [], []
    targets: list[int] = []
    number, start = 0, 0
    try:
        number, line = next(lines)
        for _ in range(int(line)):
            number, line = next(lines)
            count, label = line.split()
            limits.check_size(start + (size := int(count)), len(targets))
            for _ in range(size):
                number, line = next(lines)
                tag, degree, *rest = line.split()
                neighbours = [int(cell) for cell in rest[: int(degree)]]
                if len(neighbours) != int(degree) or not all(0 <= node < size for node in neighbours):
                    raise ExplorerError(f"line {number}: expected {degree} neighbours, numbered from 0 to {size - 1}")
                labels.append(tag)
                degrees.append(len(neighbours))
                targets += [start + node for node in neighbours]
                attributes.append([float(cell) for cell in rest[len(neighbours) :]])
                if len(attributes[-1]) != len(attributes[0]):
                    raise ExplorerError(f"line {number}: the node has another number of attributes than the first")
            sizes.append(len(labels) - start)
            graph_labels.append(label)
            start = len(labels)
    except StopIteration:
        raise ExplorerError(f"it is cut off after line {number}") from None
    except ExplorerError:
        raise
    except ValueError:
        raise ExplorerError(f"line {number}: this does not follow the GIN text format") from None
    if not sizes or (extra := next(lines, None)):
        raise ExplorerError(
            f"line {extra[0]}: more graphs than the first line states" if sizes and extra else "it holds no graph"
        )
    node_data = {"label": Column.of_text(labels)}
    if attributes and attributes[0]:
        node_data["attributes"] = Column(np.array(attributes))
    graph = Graph(
        collection_names(sizes),
        np.repeat(np.arange(len(labels)), np.array(degrees, dtype=np.int64)),
        np.array(targets, dtype=np.int64),
        node_data=node_data,
        part_starts=np.cumsum([0, *sizes]),
        graph_data={"label": Column.of_text(graph_labels)},
        default_features=("label",),
    )
    return folded(graph, options)


def split_name(file: Source) -> str | None:
    match = SPLIT_FILE.fullmatch(file.name)
    return match and (match[1].lower() if match[1].lower() in ("train", "test") else "valid")


def joined_splits(splits: Mapping[str, Graph]) -> Graph:
    """One graph whose edges say in `split` which file held them."""
    graphs = list(splits.values())
    counts = [graph.edge_count for graph in graphs]
    index: dict[str, int] = {}
    numbers = [np.array([index.setdefault(name, len(index)) for name in g.names], dtype=np.int64) for g in graphs]
    names = dict.fromkeys(name for graph in graphs for name in graph.edge_data)
    data = {name: join_columns([graph.edge_data.get(name) for graph in graphs], counts) for name in names}
    data["split"] = Column(np.repeat(np.arange(len(graphs)), counts), tuple(splits))
    return Graph(
        tuple(index),
        np.concatenate([number[graph.sources] for number, graph in zip(numbers, graphs, strict=True)]),
        np.concatenate([number[graph.targets] for number, graph in zip(numbers, graphs, strict=True)]),
        directed=any(graph.directed for graph in graphs),
        edge_data={name: column for name, column in data.items() if column is not None},
        relations=join_columns([graph.relations for graph in graphs], counts),
        notes=tuple(dict.fromkeys(note for graph in graphs for note in graph.notes)),
    )
