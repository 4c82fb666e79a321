"""The Open Graph Benchmark's folders: tables of numbers in raw/, and lists of items in split/NAME/."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.datasets.named_arrays import graph_from_arrays, labels_graphs, take_splits, with_splits
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source, naming
from explorer.formats.tables.header_detection import TOP_ROWS, without_comments
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.unused_options import with_table_options
from explorer.formats.values import numbers_if_possible
from explorer.graph import Graph
from explorer.graph.numbers import is_missing, is_number
from explorer.graph.sources import identifies_graphs
from explorer.graph.splits import SPLIT, stage_named
from explorer.prose import listed

_RAW_TABLE = re.compile(r"edge|num-(node|edge)-list|(node|edge|graph)[-_]\w+")
_EMPTY_CELL = re.compile(r'^""$|(?<=,)(?=,|$)|^(?=,)', re.MULTILINE)


def _stem(file: Source) -> str:
    return file.name.lower().partition(".")[0]


def is_ogb_folder(files: Sequence[Source]) -> bool:
    return any(_stem(file) in ("num-node-list", "num-node-dict") for file in files)


def _rows(file: Source) -> Rows:
    """Without a title, or a last column that a spreadsheet left empty. An empty cell is a missing label."""
    text = file.text.replace("\t", ",")
    if ";" in text[-1000:]:
        text = text.replace(",", ".").replace(";", ",")
    if all(line.endswith(",") for line in text.split()):
        text = text.replace(",\n", "\n")
    if "label" in _stem(file):
        text = _EMPTY_CELL.sub("nan", text)
    table = without_comments(split_rows(text, ","))
    top = table.body[:TOP_ROWS]
    is_data = [all(is_number(cell) or is_missing(cell) for cell in top.cells(row)) for row in range(len(top))]
    if any(is_data):
        table.start_at(is_data.index(True), header=False)
    file.notes += table.notes
    return table.body


def _numbers(file: Source) -> Array:
    """A row for each line."""
    with naming(file.name):
        if not file.data.strip():
            return np.zeros((0, 2 if _stem(file) == "edge" else 1))
        rows = _rows(file)
        uneven = rows.widths != rows.width
        if uneven.any():
            raise ExplorerError(f"line {rows.lines[uneven][0]}: expected {rows.width} numbers")
        cells = rows.text_column(rows.block(range(rows.width)))
        values = numbers_if_possible(cells)
        if values.is_text:
            words = [text for text in cells.levels or () if not is_number(text) and not is_missing(text)]
            raise ExplorerError(f"it must hold only numbers, not {listed(words, 3) or 'these'}")
        return values.values


def _with_named_splits(graph: Graph, files: Sequence[Source]) -> Graph:
    by_folder: dict[str, list[Source]] = {}
    for file in files:
        if stage_named(_stem(file)) is not None:
            by_folder.setdefault(file.folder, []).append(file)
    count = graph.graph_count if labels_graphs(graph) else graph.node_count
    for folder, members in by_folder.items():
        if any(file.suffix != ".csv" for file in members):
            graph = graph.noted(f"The split {folder!r} is stored as pickles, and is not read.")
            continue
        with naming(f"split/{folder}"):
            splits, notes = take_splits({f"{_stem(file)}_idx": _numbers(file).ravel() for file in members}, count)
        if splits:
            name = SPLIT if len(by_folder) == 1 else f"{SPLIT}_{folder}"
            graph = with_splits(graph, {name: splits[SPLIT]}).noted(*notes)
    return graph


def _with_smiles(graph: Graph, files: Sequence[Source]) -> Graph:
    """mapping/mol.csv.gz has a row for each molecule, with its SMILES and its name."""
    mapping = next((file for file in files if _stem(file) == "mol" and file.suffix == ".csv"), None)
    if mapping is None or not graph.is_molecular:
        return graph
    with naming(mapping.name):
        rows = split_rows(mapping.text, ",")
    if len(rows) != graph.graph_count + 1:
        return graph.noted(f"{mapping.name} is not used, since it has no row for each molecule.")
    body = rows[1:]
    names = {name: body.column(at) for at, name in enumerate(rows.cells(0)) if identifies_graphs(name)}
    return replace(graph, graph_data={**graph.graph_data, **names})


def read_ogb(files: Sequence[Source], options: ReadOptions) -> Graph:
    if any(_stem(file) == "num-node-dict" for file in files):
        raise ExplorerError(
            "OGB's heterogeneous folders are not read; load it with PyTorch Geometric, and use explorer.from_pyg"
        )
    raw = [file for file in files if _RAW_TABLE.fullmatch(_stem(file)) and file.suffix == ".csv"]
    for needed in ("edge", "num-edge-list"):
        if needed not in map(_stem, raw):
            raise ExplorerError(f"OGB's folder has no file {needed}.csv.gz")
    arrays = {_stem(file): _numbers(file) for file in raw}
    graph = _with_smiles(graph_from_arrays(arrays, options, from_ogb=True), files)
    graph = graph.noted(*(f"{file.name}: {note}" for file in raw for note in file.notes))
    return with_table_options(_with_named_splits(graph, files), options, "an OGB data set", ["format"])
