"""A graph from arrays under the names that benchmarks give them: in .npz and .pt files, and in OGB's folders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.datasets.sparse_arrays import Entries, dense_entries, take_sparse
from explorer.formats.options import ReadOptions
from explorer.formats.parallel_edges import with_direction_from_edges
from explorer.graph import Column, Graph
from explorer.graph.molecules import ATOM_FEATURES, ATOM_VALUES, BOND_VALUES, are_ogb_codes, features_from_codes
from explorer.graph.parts import collection_names
from explorer.graph.splits import mask_stage, splits_from_masks, stage_named
from explorer.prose import counted, listed

Arrays = dict[str, Array]

_EDGE_ROWS = ("edges", "edge", "edge_list", "edgelist", "links")
_END_PAIRS = (("src", "dst"), ("source", "target"), ("sources", "targets"), ("senders", "receivers"), ("row", "col"))
_ADJACENCY = ("adj", "adj_matrix", "adjacency", "adjacency_matrix", "a")
_FEATURES = ("node_features", "node_feature", "node_feat", "x", "features", "feature", "feat", "attr", "attr_matrix")
_EDGE_FEATURES = ("edge_attr", "edge_feat", "edge_features")
_NODE_LABELS = ("node_labels", "node_label")
_GRAPH_LABELS = ("graph_labels", "graph_label")
_LABELS = ("y", "labels", "label", "target", "targets")
_INDEX_NAME = re.compile(r"(?:idx|index|indices)_(\w+)|(\w+?)_(?:idx|index|indices|ids?|nodes)|(\w+)")
#: A graph's vector of labels is so many targets at most. MoleculeNet's widest, ToxCast, has 617.
_MAX_TARGETS = 1000
_NODE_COUNTS = ("num_node_list", "num_nodes_list")
_EDGE_COUNTS = ("num_edge_list", "num_edges_list")


def _take(arrays: Arrays, names: Sequence[str]) -> Array | None:
    """Remove and return the first array that has one of the names."""
    return next((arrays.pop(name) for name in names if name in arrays), None)


def whole_numbers(array: Array, what: str) -> Array:
    if array.dtype.kind not in "iuf" or not ((array >= 0) & (array < 2**53) & (array == np.round(array))).all():
        raise ExplorerError(f"{what} must be whole numbers from 0")
    return array.astype(np.int64)


def _take_edges(arrays: Arrays) -> Entries:
    for prefix in (*_ADJACENCY, ""):
        matrix = take_sparse(arrays, prefix)
        if matrix is not None:
            return matrix
    for name in ("edge_index", *_EDGE_ROWS):
        if name in arrays:
            ends = arrays.pop(name)
            if ends.ndim != 2 or 2 not in ends.shape:
                raise ExplorerError(f"{name} must have two rows or two columns, not the shape {ends.shape}")
            has_row_per_edge = ends.shape[1] == 2 and (name != "edge_index" or len(ends) != 2)
            sources, targets = whole_numbers(ends.T if has_row_per_edge else ends, f"the nodes in {name}")
            return Entries(sources, targets)
    for first, second in _END_PAIRS:
        if first in arrays and second in arrays:
            sources, targets = (whole_numbers(arrays.pop(name), f"the nodes in {name}") for name in (first, second))
            if sources.ndim != 1 or sources.shape != targets.shape:
                raise ExplorerError(f"{first} and {second} must be lists of one length")
            return Entries(sources, targets)
    dense = _take(arrays, _ADJACENCY)
    if dense is not None:
        return dense_entries(dense)
    held = f"it holds {listed(list(arrays), 10)}" if arrays else "it holds no array"
    raise ExplorerError(f"it has no edges under a name such as edge_index, edges or adj; {held}")


def _column(array: Array) -> Column:
    rows = array.reshape(len(array), int(np.prod(array.shape[1:])))
    if rows.dtype.kind in "US":
        texts = np.char.decode(rows, errors="replace") if rows.dtype.kind == "S" else rows
        return Column.of_text(" ".join(row) for row in texts.tolist())
    return Column.of_numbers(rows[:, 0] if rows.shape[1] == 1 else rows)


def _label_columns(labels: Array, class_names: Array | None) -> dict[str, Column]:
    """One column for each target. Rows with a single 1 among zeros are one class each."""
    column = _column(labels)
    values = column.values
    if values.ndim == 2 and np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
        values = values.argmax(axis=1)
        column = Column(values)
    if values.ndim == 2:
        limits.check_count(values.shape[1], _MAX_TARGETS, "targets")
        return {f"label_{number}": Column(own.copy()) for number, own in enumerate(values.T)}
    if column.is_text or values.dtype.kind != "i" or values.min(initial=0) < -1:
        return {"label": column}
    names = () if class_names is None or class_names.ndim != 1 else tuple(map(str, class_names.tolist()))
    if len(set(names)) == len(names) > values.max(initial=0):
        return {"label": Column(values, names)}
    # Beside classes from 0, -1 marks an item without a label. Beside 1 alone, it is the other class.
    if (values == -1).any() and (values == 0).any() and values.max() > 1:
        return {"label": Column(np.where(values < 0, np.nan, values))}
    return {"label": column}


def _mask(array: Array, name: str, count: int) -> Array | None:
    """A row for each item and a column for each split, from masks or from the items' numbers."""
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        return None
    if count in array.shape and np.isin(array, (0, 1)).all():
        return array.T if array.ndim == 2 and array.shape[0] != count else array
    if array.dtype.kind == "b" or "mask" in name:
        return None
    numbers = np.atleast_2d(whole_numbers(array, f"the items in {name}"))
    if numbers.max(initial=0) >= count:
        raise ExplorerError(f"{name} names the item {numbers.max():,}, and there are {count:,}, numbered from 0")
    limits.check_count(count * len(numbers), limits.MAX_VALUES, "values")
    mask = np.zeros((count, len(numbers)), dtype=bool)
    mask[numbers, np.arange(len(numbers))[:, None]] = True
    return mask


def take_splits(arrays: Arrays, count: int) -> tuple[dict[str, Column], list[str]]:
    """Remove the masks or index lists of `count` items, and return their splits and any notes."""
    masks = {}
    for name in list(arrays):
        words = _INDEX_NAME.fullmatch(name)
        stage = mask_stage(name) or (words and stage_named(words[words.lastindex or 0]))
        mask = _mask(arrays[name], name, count) if stage and count else None
        if stage and mask is not None:
            masks[stage] = mask.reshape(count, -1).astype(bool)
            del arrays[name]
    if len({mask.shape[1] for mask in masks.values()} - {1}) > 1:
        raise ExplorerError("its training, validation and test masks hold different numbers of splits")
    notes = []
    if masks:
        memberships = np.sum(np.broadcast_arrays(*masks.values()), axis=0)
        shared = int((memberships > 1).any(axis=1).sum())
        if shared:
            notes.append(f"In several sets of one split: {counted(shared, 'item')}, kept in the earliest set.")
    return splits_from_masks(masks), notes


def _node_count(arrays: Arrays, edges: Entries, sizes: Array | None) -> int:
    """What the file states, or else what its attributes or its edges need."""
    stated = _take(arrays, ("num_nodes", "n_nodes"))
    if sizes is not None:
        return sum(sizes.tolist())
    if edges.shape is not None:
        if edges.shape[0] != edges.shape[1]:
            raise ExplorerError(f"an adjacency matrix must be square, not {edges.shape[0]:,} × {edges.shape[1]:,}")
        return edges.shape[0]
    if stated is not None and stated.size == 1:
        return int(whole_numbers(stated, "num_nodes").item())
    needed = int(max(edges.rows.max(initial=-1), edges.columns.max(initial=-1))) + 1
    for name in (*_FEATURES, *_NODE_LABELS, *_LABELS):
        if name in arrays and arrays[name].ndim and (name not in _LABELS or len(arrays[name]) >= needed):
            return len(arrays[name])
    return needed


def _take_sizes(arrays: Arrays) -> Array | None:
    """The number of nodes in each graph of a collection."""
    sizes = _take(arrays, _NODE_COUNTS)
    starts = _take(arrays, ("ptr",))
    batch = _take(arrays, ("batch",))
    if sizes is not None:
        return whole_numbers(sizes.ravel(), "the numbers of nodes")
    if starts is not None:
        return whole_numbers(np.diff(whole_numbers(starts.ravel(), "ptr")), "the steps of ptr")
    if batch is None:
        return None
    batch = whole_numbers(batch.ravel(), "batch")
    whole_numbers(np.diff(batch), "the steps of batch")
    return np.unique(batch, return_counts=True)[1]


def _structure(arrays: Arrays) -> Graph:
    edges = _take_edges(arrays)
    sizes = _take_sizes(arrays)
    node_count = _node_count(arrays, edges, sizes)
    limits.check_size(node_count, len(edges.rows))
    listed_items = 2 * len(edges.rows) + sum(array.size for array in arrays.values())
    limits.check_count(node_count, limits.MAX_UNLISTED + listed_items, "nodes in so small a file")
    sizes = np.array([node_count]) if sizes is None else sizes
    starts = np.cumsum([0, *sizes.tolist()])
    ends = np.stack([edges.rows, edges.columns])
    edge_counts = _take(arrays, _EDGE_COUNTS)
    if edge_counts is not None:
        # Each graph numbers its own nodes from 0.
        edge_counts = whole_numbers(edge_counts.ravel(), "the numbers of edges")
        if len(edge_counts) != len(sizes) or sum(edge_counts.tolist()) != ends.shape[1]:
            raise ExplorerError(
                f"it lists {counted(ends.shape[1], 'edge')} and the nodes of {counted(len(sizes), 'graph')}, but "
                f"counts {counted(int(edge_counts.sum()), 'edge')} in {counted(len(edge_counts), 'graph')}"
            )
        outside = (ends >= np.repeat(sizes, edge_counts)).any(axis=0)
        if outside.any():
            raise ExplorerError(f"edge {int(outside.argmax()) + 1:,} names a node that its graph does not have")
        ends = ends + np.repeat(starts[:-1], edge_counts)
    if ends.max(initial=-1) >= node_count:
        raise ExplorerError(f"an edge names node {ends.max():,}, and there are {node_count:,}, numbered from 0")
    graph = Graph(collection_names(sizes.tolist()), ends[0], ends[1], part_starts=starts if len(sizes) > 1 else None)
    if (graph.parts[graph.sources] != graph.parts[graph.targets]).any():
        raise ExplorerError("an edge joins two different graphs")
    if edges.values is not None and (edges.values != 1).any():
        graph = replace(graph, edge_data={"weight": Column.of_numbers(edges.values)})
    return graph


def _take_fitting(arrays: Arrays, names: Sequence[str], count: int, item: str) -> Array | None:
    name = next((name for name in names if name in arrays), None)
    if name is None:
        return None
    array = np.atleast_1d(arrays.pop(name))
    if len(array) != count:
        raise ExplorerError(f"{name} has {counted(len(array), 'row')} for {counted(count, item)}")
    return array


def _with_features(graph: Graph, arrays: Arrays, from_ogb: bool) -> Graph:
    of_nodes = _take_fitting(arrays, _FEATURES, graph.node_count, "node")
    of_edges = _take_fitting(arrays, _EDGE_FEATURES, graph.edge_count, "edge")
    if from_ogb and of_nodes is not None and of_edges is not None:
        are_molecules = are_ogb_codes(of_nodes, ATOM_VALUES) and are_ogb_codes(of_edges, BOND_VALUES)
        if are_molecules:
            atoms = features_from_codes(of_nodes, ATOM_VALUES)
            bonds = features_from_codes(of_edges, BOND_VALUES)
            return replace(graph, node_data=atoms, edge_data=bonds, default_features=ATOM_FEATURES)
    if of_nodes is not None and of_nodes.size:
        graph = replace(graph, node_data={"features": _column(of_nodes)}, default_features=("features",))
    if of_edges is not None and of_edges.size:
        graph = replace(graph, edge_data={**graph.edge_data, "edge_features": _column(of_edges)})
    return graph


def _with_labels(graph: Graph, arrays: Arrays) -> Graph:
    class_names = _take(arrays, ("class_names",))
    of_nodes = _take_fitting(arrays, _NODE_LABELS, graph.node_count, "node")
    of_graphs = _take_fitting(arrays, _GRAPH_LABELS, graph.graph_count, "graph")
    name = next((name for name in _LABELS if name in arrays), None)
    if name is not None and of_nodes is None and of_graphs is None:
        if len(np.atleast_1d(arrays[name])) == graph.graph_count:
            of_graphs = np.atleast_1d(arrays.pop(name))
        else:
            of_nodes = _take_fitting(arrays, [name], graph.node_count, "node")
    if of_nodes is not None:
        graph = replace(graph, node_data={**graph.node_data, **_label_columns(of_nodes, class_names)})
    if of_graphs is not None:
        graph = replace(graph, graph_data=_label_columns(of_graphs, class_names))
    return graph


def _with_node_names(graph: Graph, arrays: Arrays) -> Graph:
    names = arrays.get("node_names")
    if names is None or names.shape != (graph.node_count,):
        return graph
    texts = tuple(map(str, _column(names).texts()))
    if len(set(texts)) < len(texts):
        return graph
    del arrays["node_names"]
    return replace(graph, names=texts)


def _with_other_arrays(graph: Graph, arrays: Arrays) -> Graph:
    """Any array with a row for each node, edge or graph is an attribute."""
    nodes = dict(graph.node_data)
    edges = dict(graph.edge_data)
    graphs = dict(graph.graph_data)
    left_out = []
    for name, array in arrays.items():
        length = len(array) if array.ndim and array.size else -1
        is_of_edges = name.startswith("edge") or name in ("weight", "weights")
        if length == graph.edge_count and (is_of_edges or length != graph.node_count):
            edges["weight" if name in ("edge_weight", "edge_weights", "weights") else name] = _column(array)
        elif length == graph.node_count:
            nodes[name] = _column(array)
        elif length == graph.graph_count:
            graphs[name] = _column(array)
        else:
            left_out.append(name)
    relation = next((name for name in ("edge_type", "edge_types", "edge_reltype") if name in edges), None)
    relations = None if relation is None else edges.pop(relation).as_text()
    node_types = nodes.pop("node_type").as_text() if "node_type" in nodes else None
    graph = replace(graph, node_data=nodes, edge_data=edges, graph_data=graphs)
    graph = replace(graph, relations=relations, node_types=node_types)
    if left_out:
        return graph.noted(f"Left out {listed(left_out)}: an attribute needs a value for each node, edge or graph.")
    return graph


def labels_graphs(graph: Graph) -> bool:
    """Whether the items of the data set's task, which its splits divide, are graphs and not nodes."""
    return graph.graph_count > 1 and not any(name.startswith("label") for name in graph.node_data)


def with_splits(graph: Graph, splits: Mapping[str, Column]) -> Graph:
    if labels_graphs(graph):
        return replace(graph, graph_data={**graph.graph_data, **splits})
    return replace(graph, node_data={**graph.node_data, **splits})


def graph_from_arrays(named: Mapping[str, Array], options: ReadOptions, *, from_ogb: bool = False) -> Graph:
    """The features become the attribute `features`, the labels `label`, and masks or index lists `split`."""
    arrays = {re.sub(r"\W", "_", name.lower()): array for name, array in named.items()}
    for prefix in _FEATURES:
        features = take_sparse(arrays, prefix)
        if features is not None:
            arrays[prefix] = features.dense()
    # Shchur et al. store some edges one way only, and make every graph undirected as they load it.
    is_shchur_layout = "adj_indptr" in arrays
    graph = _with_features(_structure(arrays), arrays, from_ogb)
    graph = _with_node_names(_with_labels(graph, arrays), arrays)
    splits, notes = take_splits(arrays, graph.graph_count if labels_graphs(graph) else graph.node_count)
    graph = _with_other_arrays(with_splits(graph, splits).noted(*notes), arrays)
    return with_direction_from_edges(graph, options, usually_undirected=is_shchur_layout)


def stacked_graphs(matrices: Array, options: ReadOptions) -> Graph:
    """A collection from adjacency matrices of one size."""
    count, size = matrices.shape[:2]
    graphs, rows, columns = np.nonzero(matrices)
    arrays = {
        "edge_index": np.stack([rows, columns]) + graphs * size,
        "num_node_list": np.full(count, size),
    }
    weights = matrices[graphs, rows, columns]
    if (weights != 1).any():
        arrays["weight"] = weights
    return graph_from_arrays(arrays, options)
