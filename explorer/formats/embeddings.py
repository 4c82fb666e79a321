"""Embeddings to and from files, every row with its node's name."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.formats.source import Source, naming, suffix_of, unix_lines
from explorer.formats.tables.column_names import NODE_NAMES, find_column
from explorer.formats.tables.header_detection import title_rows, without_comments
from explorer.formats.tables.reading import node_rows
from explorer.formats.tables.rows import unguarded
from explorer.formats.tables.writing import write_table
from explorer.formats.values import listed_names
from explorer.graph import Graph
from explorer.graph.numbers import is_number
from explorer.prose import counted, listed

EMBEDDING_SUFFIXES = (".csv", ".tsv", ".npz", ".pt")


def _json_value(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)


def write_embeddings(path: PathLike, names: Sequence[str], rows: Array, settings: Mapping[str, Any]) -> None:
    """A table holds only names and numbers. NPZ holds `settings` as JSON text, and PT as a dictionary."""
    suffix = suffix_of(path)
    rows = np.asarray(rows)
    settings_text = json.dumps(dict(settings), default=_json_value)
    if suffix in (".csv", ".tsv"):
        header = ["node", *(f"e{column}" for column in range(rows.shape[1]))]
        write_table(path, header, ([name, *row.tolist()] for name, row in zip(names, rows, strict=True)))
    elif suffix == ".npz":
        with replacing(path) as temporary, temporary.open("wb") as stream:
            np.savez(stream, nodes=np.array(list(names), dtype=str), embeddings=rows, settings=np.array(settings_text))
    elif suffix == ".pt":
        import torch

        with replacing(path) as temporary, temporary.open("wb") as stream:
            content = {
                "nodes": list(map(str, names)),
                "embeddings": torch.tensor(rows),
                "settings": json.loads(settings_text),
            }
            torch.save(content, stream)
    else:
        raise ExplorerError(f"{path}: embeddings are written as {listed(EMBEDDING_SUFFIXES)}")


def read_embeddings(path: PathLike, graph: Graph) -> Array:
    """A row of floats for each node, in the graph's order. Rows for other names are passed over."""
    with naming(path):
        source = Source.at(path)
        if source.suffix == ".pt":
            raise ExplorerError("a .pt file is a pickle and is not opened; save the embeddings as CSV or NPZ")
        if source.suffix == ".npz":
            names, rows = _from_npz(source)
        else:
            names, rows = _from_own_table(source, graph) or _from_table(source, graph)
        index: dict[str, int] = {}
        for row, name in enumerate(names):
            if index.setdefault(name, row) != row:
                raise ExplorerError(f"the node {name!r} has two rows")
        absent = [name for name in graph.names if name not in index]
        if absent:
            raise ExplorerError(f"there is no row for {counted(len(absent), 'node')}: {listed_names(absent)}")
        rows = rows[[index[name] for name in graph.names]]
        finite = np.isfinite(rows).all(axis=1)
        if not finite.all():
            raise ExplorerError(f"the row of {graph.names[int(np.argmin(finite))]!r} has a missing or infinite value")
        return rows if rows.dtype in (np.float32, np.float64) else rows.astype(np.float64)


def _from_npz(source: Source) -> tuple[list[str], Array]:
    members = {member.name: member for member in source.members()}
    if not {"nodes.npy", "embeddings.npy"} <= set(members):
        raise ExplorerError("it needs the arrays `nodes` and `embeddings`")
    contents = members["nodes.npy"].data, members["embeddings.npy"].data
    try:
        names, rows = (np.lib.format.read_array(io.BytesIO(data), allow_pickle=False) for data in contents)
    except (ValueError, MemoryError, OverflowError) as error:
        raise ExplorerError(f"its arrays must be plain text and numbers ({error})") from error
    if (
        names.ndim != 1
        or rows.ndim != 2
        or len(names) != len(rows)
        or rows.dtype.kind not in "fiub"
        or not rows.shape[1]
    ):
        raise ExplorerError("`embeddings` must hold one row of numbers for each entry of `nodes`")
    return [name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in names.tolist()], rows


def _from_own_table(source: Source, graph: Graph) -> tuple[list[str], Array] | None:
    """A table just as `write_embeddings` left it, whose names are exact even where they differ only invisibly."""
    if source.is_workbook or not source.text.startswith(("node,e0", "node\te0")):
        return None
    spellings = {unix_lines(name): name for name in graph.names}
    try:
        _, *records = csv.reader(io.StringIO(source.text), delimiter=source.text[len("node")])
        names = [spellings[unguarded(record[0])] for record in records]
        rows = np.array([record[1:] for record in records], dtype=np.float64)
    except (csv.Error, LookupError, ValueError):
        return None
    return (names, rows) if rows.size else None


def _from_table(source: Source, graph: Graph) -> tuple[list[str], Array]:
    table = without_comments(node_rows(source))
    rows = table.body
    if rows.width < 2:
        raise ExplorerError("expected a node's name and its numbers on each line")
    rows = rows[title_rows(rows) :].with_plain_integers([0]).spelled_as(graph.names)
    top = rows.cells(0)
    key = find_column(table.header or top, NODE_NAMES) or 0
    is_word2vec_header = rows.width > 2 and top == [str(len(rows) - 1), str(rows.width - 1)]
    is_node_row = key < len(top) and graph.has_node(top[key]) and all(map(is_number, top[:key] + top[key + 1 :]))
    if is_word2vec_header or not is_node_row:
        rows = rows[1:]
    first_column = 1 if key and not top[0] else 0  # after the index that pandas writes
    columns = [column for column in range(first_column, rows.width) if column != key]
    if not len(rows) or not columns:
        raise ExplorerError("it has no rows of numbers")
    numbers = rows.numbers(rows.block(columns))
    if numbers is None:
        with_words = (row for row in range(len(rows)) if rows.numbers(rows[row : row + 1].block(columns)) is None)
        raise ExplorerError(f"line {rows.lines[next(with_words, 0)]}: expected only numbers beside the node's name")
    return rows.texts(rows.at(key)), numbers
