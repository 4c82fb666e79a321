"""Triples or molecules that are split into train, valid and test files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.formats.source import Source
from explorer.graph import Column, Graph
from explorer.graph.parts import concatenated, union

_SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(train|valid|val|dev|validation|test)(?:-0+-of-0*1)?\.(?:txt|tsv|csv|nt|ttl|smi|sdf|parquet)(?:\.gz)?",
    re.IGNORECASE,
)


def _split_of(file: Source) -> str | None:
    match = _SPLIT_FILE.fullmatch(file.name)
    if match is None:
        return None
    word = match[1].lower()
    return word if word in ("train", "test") else "valid"


def split_files(files: Sequence[Source]) -> dict[str, Source]:
    """The file of each split. Empty unless there is a training file, and no split has two."""
    found = {split: [file for file in files if _split_of(file) == split] for split in ("train", "valid", "test")}
    if not found["train"] or any(len(candidates) > 1 for candidates in found.values()):
        return {}
    return {split: candidates[0] for split, candidates in found.items() if candidates}


def _first_stated(column: Column, nodes: Array) -> Column:
    """For each node, the first value that any file gives it. Entry i of the column belongs to `nodes[i]`."""
    stated_first = np.argsort(column.missing, kind="stable")
    _, firsts = np.unique(nodes[stated_first], return_index=True)
    return column.take(stated_first[firsts])


def joined_collections(splits: Mapping[str, Graph]) -> Graph:
    """One collection whose graphs say in `split` which file held them."""
    noted = [replace(graph, notes=tuple(f"{split}: {note}" for note in graph.notes)) for split, graph in splits.items()]
    whole = concatenated(noted)
    split_of_graph = np.repeat(np.arange(len(splits)), [graph.graph_count for graph in noted])
    return replace(whole, graph_data={**whole.graph_data, "split": Column(split_of_graph, tuple(splits))})


def joined_splits(splits: Mapping[str, Graph]) -> Graph:
    """One graph whose edges say in `split` which file held them. Nodes of one name are one node."""
    directed = any(graph.directed for graph in splits.values())
    graphs = [replace(graph, directed=directed) for graph in splits.values()]
    apart = union(graphs, prefixes=[""] * len(graphs))
    index: dict[str, int] = {}
    nodes = np.array([index.setdefault(name, len(index)) for name in apart.names], dtype=np.int64)
    split_of_edge = np.repeat(np.arange(len(graphs)), [graph.edge_count for graph in graphs])
    return Graph(
        tuple(index),
        nodes[apart.sources],
        nodes[apart.targets],
        directed=apart.directed,
        node_data={name: _first_stated(column, nodes) for name, column in apart.node_data.items()},
        edge_data={**apart.edge_data, "split": Column(split_of_edge, tuple(splits))},
        node_types=None if apart.node_types is None else _first_stated(apart.node_types, nodes),
        relations=apart.relations,
        notes=apart.notes,
    )
