"""Graphs from PyTorch Geometric objects."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import folded
from explorer.formats.records import y_flipped
from explorer.formats.values import collection_names, numbered_names
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns
from explorer.graph.parts import union


def _array(tensor: Any) -> Array:
    tensor = tensor.detach().cpu()
    tensor = tensor.to_dense() if "sparse" in str(tensor.layout) else tensor
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()


def _tensors(store: Any, count: int, *, of_edges: bool) -> dict[str, Column]:
    """The store's tensors that have a row for each node, or for each edge."""
    data = {}
    for key, value in store.items():
        if key in ("edge_index", "batch", "ptr", "adj_t") or key.startswith("edge_") != of_edges:
            continue
        if hasattr(value, "detach") and value.dim() and len(value) == count and value.numel():
            rows = _array(value).reshape(count, -1)
            data[key] = Column.of_numbers(rows[:, 0] if rows.shape[1] == 1 else rows)
    return data


def _as_labels(column: Column) -> Column:
    return Column.of_text(column.texts()) if column.values.dtype.kind == "i" else column


def _edge_index(store: Any, sources: int, targets: int) -> Array:
    if "edge_index" not in store:
        if "adj_t" in store:
            raise ExplorerError("the data has adj_t but no edge_index; convert it with to_edge_index")
        return np.zeros((2, 0), dtype=np.int64)
    ends = _array(store.edge_index).astype(np.int64)
    if ends.ndim != 2 or len(ends) != 2 or (ends < 0).any() or (ends >= [[sources], [targets]]).any():
        raise ExplorerError("edge_index must have two rows of node numbers, each below the number of nodes")
    return ends


def _with_pyg_roles(graph: Graph) -> Graph:
    """y is the label, x the input, edge_type the relation, and a 2-D pos the drawing."""
    nodes, edges = dict(graph.node_data), dict(graph.edge_data)
    if "y" in nodes:
        nodes["label"] = _as_labels(nodes.pop("y"))
    if "edge_weight" in edges:
        edges["weight"] = edges.pop("edge_weight")
    if "edge_type" in edges:
        graph = replace(graph, relations=Column.of_text(edges.pop("edge_type").texts()))
    if "node_type" in nodes:
        graph = replace(graph, node_types=Column.of_text(nodes.pop("node_type").texts()))
    if "pos" in nodes and nodes["pos"].values.shape[1:] == (2,) and np.isfinite(nodes["pos"].values).all():
        graph = y_flipped(replace(graph, positions=nodes["pos"].values.astype(np.float64)))
    return replace(graph, node_data=nodes, edge_data=edges, default_features=("x",) if "x" in nodes else ())


def _from_homogeneous(data: Any) -> Graph:
    count = data.num_nodes or 0
    starts = _array(data.ptr).astype(np.int64) if "ptr" in data else None
    ends = _edge_index(data, count, count)
    nodes = _tensors(data, count, of_edges=False)
    graph_count = 1 if starts is None else len(starts) - 1
    labels = _tensors(data, graph_count, of_edges=False).get("y")
    if labels is None and hasattr(data.y, "item") and not data.y.dim():
        labels = Column.of_numbers([data.y.item()])
    if labels is not None:
        nodes.pop("y", None)
    graph = Graph(
        numbered_names(count) if starts is None else collection_names(np.diff(starts).tolist()),
        ends[0],
        ends[1],
        directed=True,
        node_data=nodes,
        edge_data=_tensors(data, ends.shape[1], of_edges=True),
        part_starts=starts,
        graph_data={} if labels is None else {"label": _as_labels(labels)},
    )
    return _with_pyg_roles(graph)


def _joined(tables: list[dict[str, Column]], counts: list[int]) -> dict[str, Column]:
    """Types have features of different widths, so the narrower are padded with zeros."""
    joined = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        columns = [table.get(name) for table in tables]
        blocks = [None if column is None else column.values.reshape(len(column), -1) for column in columns]
        width = max(block.shape[1] for block in blocks if block is not None)
        if width > 1:
            columns = [None if b is None else Column(np.pad(b, ((0, 0), (0, width - b.shape[1])))) for b in blocks]
        joined[name] = join_columns(columns, counts)
    return {name: column for name, column in joined.items() if column is not None}


def _from_heterogeneous(data: Any) -> Graph:
    counts = {kind: data[kind].num_nodes or 0 for kind in data.node_types}
    if unknown := [kind for s, _, t in data.edge_types for kind in (s, t) if kind not in counts]:
        raise ExplorerError(f"the node type {unknown[0]!r} has no nodes; set its x or num_nodes")
    first = dict(zip(counts, np.cumsum([0, *counts.values()]).tolist(), strict=False))
    blocks = [
        _edge_index(data[s, r, t], counts[s], counts[t]) + np.array([[first[s]], [first[t]]])
        for s, r, t in data.edge_types
    ]
    sizes = [block.shape[1] for block in blocks]
    ends = np.concatenate([np.zeros((2, 0), dtype=np.int64), *blocks], axis=1)
    edge_tables = [_tensors(data[kind], size, of_edges=True) for kind, size in zip(data.edge_types, sizes, strict=True)]
    relations = Column.of_text(relation for _, relation, _ in data.edge_types)
    graph = Graph(
        tuple(f"{kind}:{number}" for kind, count in counts.items() for number in range(count)),
        ends[0],
        ends[1],
        directed=True,
        node_data=_joined([_tensors(data[k], n, of_edges=False) for k, n in counts.items()], list(counts.values())),
        edge_data=_joined(edge_tables, sizes),
        node_types=Column(np.repeat(np.arange(len(counts)), list(counts.values())), tuple(counts)),
        relations=relations.take(np.repeat(np.arange(len(sizes)), np.array(sizes, dtype=np.int64))),
    )
    return _with_pyg_roles(graph)


def from_pyg(data: Any) -> Graph:
    """Data, HeteroData, a Batch, or a data set or list of them. Undirected if every edge is listed both ways."""
    if hasattr(data, "metadata") and hasattr(data, "edge_types"):
        is_batch = hasattr(data, "to_data_list")
        return (
            union([_from_heterogeneous(item) for item in data.to_data_list()])
            if is_batch
            else _from_heterogeneous(data)
        )
    if hasattr(data, "edge_stores"):
        graph = _from_homogeneous(data)
    elif hasattr(data, "__len__") and len(data) and all(hasattr(item, "edge_stores") for item in data):
        graph = union(
            [_from_heterogeneous(item) if hasattr(item, "metadata") else _from_homogeneous(item) for item in data]
        )
    else:
        raise ExplorerError(f"expected PyTorch Geometric data, not {type(data).__name__}")
    once = folded(graph, ReadOptions())
    return graph if once is graph else replace(once, directed=False)
