"""Graphs from PyTorch Geometric objects. PyG itself is never imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats.graph_builder import y_flipped
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import merge_reverse_edges
from explorer.formats.values import collection_names, numbered_names
from explorer.graph import Column, Graph
from explorer.graph.column import join_columns
from explorer.graph.parts import union
from explorer.graph.tensors import OF_TYPE, TensorSpec
from explorer.prose import listed

#: Keys that describe the structure, and are no attributes.
_STRUCTURE = ("edge_index", "batch", "ptr", "adj_t", "num_nodes")


@dataclass
class _Attributes:
    """The values of a PyG object, sorted by what they describe."""

    nodes: dict[str, Column] = field(default_factory=dict)
    edges: dict[str, Column] = field(default_factory=dict)
    graphs: dict[str, Column] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    tensors: dict[str, TensorSpec] = field(default_factory=dict)


def _as_array(value: Any) -> Array | None:
    """A tensor, an array, a list or a single value as an array of numbers or text; None for anything else."""
    if hasattr(value, "detach"):
        tensor = value.detach().cpu()
        if "sparse" in str(tensor.layout):
            tensor = tensor.to_dense()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError):
        return None
    return array if array.dtype.kind in "biufU" else None


def _column(array: Array, count: int) -> Column:
    rows = array.reshape(count, -1)
    if rows.dtype.kind == "U":
        return Column.of_text(" ".join(row) for row in rows.tolist())
    return Column.of_numbers(rows[:, 0] if rows.shape[1] == 1 else rows)


def _as_labels(column: Column) -> Column:
    return Column.of_text(column.texts()) if column.values.dtype.kind == "i" else column


def _owner(key: str, array: Array, nodes: int | None, edges: int | None, graphs: int | None) -> str | None:
    """The field of `_Attributes` that the value belongs in, by its name and length."""
    length = len(array) if array.ndim else None
    if key.endswith("_index") and length == 2:
        return None
    if key.startswith("edge_"):
        return "edges" if length is not None and length == edges else None
    if key == "y" and (length or 1) == graphs:
        return "graphs"
    if length is not None:
        if length == edges and key != "y" and (length != nodes or key == "weight"):
            return "edges"
        if length == nodes:
            return "nodes"
    if graphs is not None and ((length or 1) == graphs or (key == "y" and array.size % graphs == 0)):
        return "graphs"
    return None


def _tensor_spec(key: str, array: Array, owner: str, count: int) -> TensorSpec:
    """How to make the tensor again from its attribute."""
    attribute = {"y": "label", "edge_weight": "weight"}.get(key, key)
    dtype = {"f": "float", "b": "bool"}.get(array.dtype.kind, "int64")
    shape = array.shape[1:] if array.shape[:1] == (count,) else (array.size // count,)
    return TensorSpec(owner.removesuffix("s"), (attribute,), dtype, shape if array.ndim else ())


def _sorted_values(
    values: Mapping[str, Any], nodes: int | None = None, edges: int | None = None, graphs: int | None = None
) -> _Attributes:
    """The counts say how many of each the values may describe."""
    found = _Attributes()
    counts = {"nodes": nodes, "edges": edges, "graphs": graphs}
    for key, value in values.items():
        if key in _STRUCTURE or value is None:
            continue
        array = _as_array(value)
        if array is not None and not array.size:
            continue
        owner = None if array is None else _owner(key, array, nodes, edges, graphs)
        if array is None or owner is None:
            found.skipped.append(key)
            continue
        if array.dtype.kind != "U":
            found.tensors[key] = _tensor_spec(key, array, owner, counts[owner] or 1)
        if key == "y":
            getattr(found, owner)["label"] = _as_labels(_column(array, counts[owner] or 1))
        else:
            getattr(found, owner).setdefault(key, _column(array, counts[owner] or 1))
    return found


def _edge_index(values: Mapping[str, Any], source_count: int, target_count: int) -> Array:
    if "edge_index" not in values:
        if "adj_t" in values:
            raise ExplorerError("the data has adj_t but no edge_index; convert it with to_edge_index")
        return np.zeros((2, 0), dtype=np.int64)
    ends = _as_array(values["edge_index"])
    if ends is None or ends.dtype.kind == "U" or ends.ndim != 2 or len(ends) != 2:
        raise ExplorerError("edge_index must have two rows of node numbers")
    if (ends < 0).any() or (ends >= [[source_count], [target_count]]).any():
        raise ExplorerError("edge_index must have two rows of node numbers, each below the number of nodes")
    return ends.astype(np.int64)


def _with_attributes(graph: Graph, found: _Attributes) -> Graph:
    """x is the input, edge_weight the weight, edge_type the relation, and a 2-D pos the drawing."""
    nodes = dict(found.nodes)
    edges = dict(found.edges)
    if "edge_weight" in edges and "weight" not in edges:
        edges["weight"] = edges.pop("edge_weight")
    if "edge_type" in edges:
        graph = replace(graph, relations=Column.of_text(edges.pop("edge_type").texts()))
    if "node_type" in nodes:
        graph = replace(graph, node_types=Column.of_text(nodes.pop("node_type").texts()))
    if "pos" in nodes and nodes["pos"].values.shape[1:] == (2,) and np.isfinite(nodes["pos"].values).all():
        graph = y_flipped(replace(graph, positions=nodes["pos"].values.astype(np.float64)))
    if found.skipped:
        skipped = listed(list(dict.fromkeys(found.skipped)))
        graph = graph.noted(f"Left out {skipped}: an attribute needs a value for each node, edge or graph.")
    features = ("x",) if "x" in nodes else ()
    graph = replace(graph, tensors=found.tensors)
    return replace(graph, node_data=nodes, edge_data=edges, graph_data=found.graphs, default_features=features)


def _concatenated(value: Any) -> Any:
    """A Batch joins its graphs' tensors, but leaves their numpy arrays in a list."""
    are_arrays = isinstance(value, list) and all(isinstance(item, np.ndarray) and item.ndim for item in value)
    if are_arrays and len({item.shape[1:] for item in value}) == 1:
        return np.concatenate(value)
    return value


def _from_homogeneous(data: Any, y_owner: str | None = None) -> Graph:
    """`y_owner` is "nodes" or "graphs" where the rest of a collection has settled what y labels."""
    values = dict(data.items())
    node_count = data.num_nodes or 0
    names = numbered_names(node_count)
    starts = _as_array(values["ptr"]) if "ptr" in values else None
    if starts is not None:
        values = {key: _concatenated(value) for key, value in values.items()}
        names = collection_names(np.diff(starts).tolist())
    labels = _as_array(values.get("y"))
    if y_owner == "graphs" and labels is not None:
        values["y"] = labels.reshape(1, -1)
    ends = _edge_index(values, node_count, node_count)
    graph = Graph(names, ends[0], ends[1], directed=True, part_starts=starts)
    found = _sorted_values(values, node_count, graph.edge_count, graph.graph_count)
    if y_owner == "nodes" and labels is not None and "label" not in found.nodes and "label" in found.graphs:
        found.nodes["label"] = found.graphs.pop("label")  # of a graph with one node
    return _with_attributes(graph, found)


def _padded_to(column: Column | None, width: int) -> Column | None:
    if column is None or column.is_text or width == 1:
        return column
    rows = column.values.reshape(len(column), -1)
    return Column(np.pad(rows, ((0, 0), (0, width - rows.shape[1]))))


def _joined(tables: Sequence[Mapping[str, Column]], counts: Sequence[int]) -> dict[str, Column]:
    """Types have features of different widths, so the narrower are padded with zeros."""
    joined = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        width = max(table[name].values[0].size for table in tables if name in table)
        column = join_columns([_padded_to(table.get(name), width) for table in tables], counts)
        if column is not None:
            joined[name] = column
    return joined


def _from_heterogeneous(data: Any) -> Graph:
    counts = {node_type: data[node_type].num_nodes or 0 for node_type in data.node_types}
    node_counts = list(counts.values())
    first_node = dict(zip(counts, np.cumsum([0, *node_counts]).tolist(), strict=False))
    of_nodes = [_sorted_values(data[node_type], nodes=count) for node_type, count in counts.items()]

    blocks = []
    of_edges = []
    for edge_type in data.edge_types:
        source_type, _, target_type = edge_type
        for node_type in (source_type, target_type):
            if node_type not in counts:
                raise ExplorerError(f"the node type {node_type!r} has no nodes; set its x or num_nodes")
        block = _edge_index(data[edge_type], counts[source_type], counts[target_type])
        blocks.append(block + np.array([[first_node[source_type]], [first_node[target_type]]]))
        of_edges.append(_sorted_values(data[edge_type], edges=block.shape[1]))
    edge_counts = [block.shape[1] for block in blocks]
    ends = np.concatenate([np.zeros((2, 0), dtype=np.int64), *blocks], axis=1)
    relations = Column.of_text(relation for _, relation, _ in data.edge_types)

    # The first store holds what belongs to no type, such as the graph's label.
    found = _sorted_values(data.stores[0], graphs=1)
    found.nodes = _joined([each.nodes for each in of_nodes], node_counts)
    found.edges = _joined([each.edges for each in of_edges], edge_counts)
    kinds = [*counts, *(relation for _, relation, _ in data.edge_types)]
    for kind, each in zip(kinds, (*of_nodes, *of_edges), strict=True):
        found.tensors.update({f"{name}{OF_TYPE}{kind}": spec for name, spec in each.tensors.items()})
    found.skipped += [key for each in (*of_nodes, *of_edges) for key in each.skipped]
    graph = Graph(
        tuple(f"{node_type}:{number}" for node_type, count in counts.items() for number in range(count)),
        ends[0],
        ends[1],
        directed=True,
        node_types=Column(np.repeat(np.arange(len(counts)), node_counts), tuple(counts)),
        relations=relations.take(np.repeat(np.arange(len(blocks)), np.array(edge_counts, dtype=np.int64))),
    )
    return _with_attributes(graph, found)


def _is_data(value: Any) -> bool:
    """An InMemoryDataset passes unknown attributes on to its data, so the class is asked."""
    return hasattr(type(value), "edge_stores")


def _is_heterogeneous(data: Any) -> bool:
    return hasattr(type(data), "metadata")


def _members(collection: Any) -> list[Any]:
    """The single graphs of a data set, a list or a DataLoader, with any batches taken apart."""
    if hasattr(collection, "dataset") and hasattr(collection, "batch_size"):
        collection = collection.dataset  # in its own order, though the loader may shuffle
    is_iterable = hasattr(collection, "__iter__") or hasattr(collection, "__getitem__")
    members: list[Any] = []
    for item in collection if is_iterable else ():
        if not _is_data(item):
            return []
        members += item.to_data_list() if hasattr(item, "to_data_list") else [item]
    return members


def _y_owner(members: Sequence[Any]) -> str:
    """A y of three numbers on every graph is that graph's, even where it has three nodes."""
    for data in members:
        labels = None if _is_heterogeneous(data) else _as_array(getattr(data, "y", None))
        if labels is not None and (labels.ndim == 0 or len(labels) != data.num_nodes):
            return "graphs"
    return "nodes" if any((data.num_nodes or 0) > 1 for data in members) else "graphs"


def _from_collection(collection: Any) -> Graph:
    members = _members(collection)
    if not members:
        raise ExplorerError(f"expected PyTorch Geometric data, not {type(collection).__name__}")
    y_owner = _y_owner(members)
    graphs = []
    for data in members:
        if _is_heterogeneous(data):
            graphs.append(_from_heterogeneous(data))
        else:
            graphs.append(_from_homogeneous(data, y_owner))
    return union(graphs)


def from_pyg(data: Any) -> Graph:
    """A graph, or a collection of graphs, from PyTorch Geometric.

    It is undirected if every edge is listed both ways with the same attributes. `x` is the input, `y` the attribute
    `label` of the nodes or the graphs, `edge_weight` the attribute `weight`, and `edge_type` the relation. Any other
    tensor, array or list with a value for each node, edge or graph is an attribute; a note names the rest. Your own
    model is given these tensors as they are.

    Parameters
    ----------
    data
        A `Data`, a `HeteroData` or a `Batch`; or a data set, a list or a `DataLoader` of them.

    Examples
    --------
    >>> import torch
    >>> from torch_geometric.data import Data
    >>> from_pyg(Data(edge_index=torch.tensor([[0, 1], [1, 0]]), num_nodes=3))
    <Graph: 3 nodes, 1 edge>
    """
    if not _is_data(data):
        graph = _from_collection(data)
    elif not _is_heterogeneous(data):
        graph = _from_homogeneous(data)
    elif hasattr(data, "to_data_list"):
        return _from_collection([data])
    else:
        return _from_heterogeneous(data)
    each_once = merge_reverse_edges(graph, ReadOptions())
    return graph if each_once is graph else replace(each_once, directed=False)
