"""Knowledge graphs whose triples are split into train, valid and test files."""

import re
from collections.abc import Mapping

import numpy as np

from explorer.formats.source import Source
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns

SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(train|valid|val|dev|validation|test)\.(?:txt|tsv|csv|nt|ttl)(?:\.gz)?", re.IGNORECASE
)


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
