"""Files of `torch.save` that hold only tensors, lists and dictionaries, and so load without running code."""

import io
import pickle
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.datasets.named_arrays import graph_from_arrays
from explorer.formats.datasets.numpy_files import graph_from_array
from explorer.formats.format_detection import PICKLE_REFUSAL
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source
from explorer.formats.unused_options import with_table_options
from explorer.graph import Graph
from explorer.prose import listed


def _load(source: Source) -> Any:
    import torch

    if source.is_zip:
        source.members()  # checks what it unpacks to
    try:
        with warnings.catch_warnings(action="ignore"), torch.sparse.check_sparse_tensor_invariants():
            return torch.load(io.BytesIO(source.data), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise ExplorerError(f"it holds more than tensors, and {PICKLE_REFUSAL}") from error
    except Exception as error:  # torch passes on whatever a damaged file provokes
        raise ExplorerError(f"torch.save did not write it, or it is cut off; {PICKLE_REFUSAL}") from error


def _as_array(value: Any) -> Array | None:
    if hasattr(value, "detach"):
        limits.check_count(value.numel(), limits.MAX_CELLS, "numbers in a tensor")
        try:
            tensor = value.detach().to_dense()
            value = (tensor.double() if tensor.is_floating_point() else tensor).numpy()
        except (TypeError, RuntimeError):
            return None
    elif isinstance(value, list | tuple) and not all(isinstance(item, str | int | float) for item in value):
        return None
    array = np.asarray(value)
    return array if array.dtype.kind in "biufU" else None


def _is_sparse_matrix(value: Any) -> bool:
    return "sparse" in str(getattr(value, "layout", "")) and value.dim() == 2


def _arrays(values: Mapping[Any, Any], left_out: list[str]) -> dict[str, Array]:
    arrays = {}
    for name, value in values.items():
        if _is_sparse_matrix(value):
            entries = value.detach().to_sparse_coo().coalesce()
            arrays[f"{name}_coords"] = entries.indices().numpy()
            arrays[f"{name}_data"] = entries.values().double().numpy()
            arrays[f"{name}_shape"] = np.array(entries.shape)
        elif value is not None:
            array = _as_array(value)
            if array is not None:
                arrays[str(name)] = array
            elif str(name) not in left_out:
                left_out.append(str(name))
    return arrays


def _node_count(arrays: Mapping[str, Array]) -> int:
    if "x" in arrays:
        return len(arrays["x"])
    return int(arrays["num_nodes"]) if "num_nodes" in arrays else int(arrays["edge_index"].max(initial=-1)) + 1


def _from_list(graphs: list[dict[str, Array]]) -> dict[str, Array]:
    """Graphs as `Data.to_dict` gives them, end to end."""
    sizes = [_node_count(graph) for graph in graphs]
    joined = {"num_node_list": np.array(sizes), "num_edge_list": np.array([g["edge_index"].shape[1] for g in graphs])}
    for name in graphs[0]:
        values = [np.atleast_1d(graph[name]) for graph in graphs]
        if name == "y" and [len(value) for value in values] != sizes:
            values = [value.reshape(1, -1) for value in values]
        if name != "num_nodes":
            joined[name] = np.concatenate(values, axis=1 if name == "edge_index" else 0)
    return joined


def _from_slices(data: Mapping[str, Any], slices: Mapping[str, Any], left_out: list[str]) -> dict[str, Array]:
    """A collated data set: the graphs' tensors end to end, and where each graph's part starts."""
    arrays = _arrays(data, left_out)
    starts = _arrays(slices, left_out)
    arrays["num_edge_list"] = np.diff(starts["edge_index"])
    arrays["num_node_list"] = np.diff(starts["x"]) if "x" in starts else arrays.pop("_num_nodes")
    arrays.pop("_num_nodes", None)
    return arrays


def _named_arrays(content: Any, left_out: list[str]) -> dict[str, Array]:
    if isinstance(content, Mapping):
        return _arrays(content, left_out)
    if _is_sparse_matrix(content):
        return _arrays({"adj": content}, left_out)
    if isinstance(content, list | tuple) and content and isinstance(content[0], Mapping):
        try:
            if isinstance(content, tuple) and len(content) == 2:
                if content[1] is None:
                    return _arrays(content[0], left_out)
                if content[1]["edge_index"].dim() == 1:
                    return _from_slices(content[0], content[1], left_out)
            return _from_list([_arrays(graph, left_out) for graph in content])
        except ExplorerError:
            raise
        except (LookupError, ValueError, TypeError, AttributeError) as error:
            raise ExplorerError("its graphs must each have an edge_index, and the same other tensors") from error
    raise ExplorerError("it must hold a tensor, a dictionary of tensors such as edge_index and x, or a list of those")


def read_torch(source: Source, options: ReadOptions) -> Graph:
    content = _load(source)
    if hasattr(content, "detach") and not _is_sparse_matrix(content):
        array = _as_array(content)
        if array is not None:
            return graph_from_array(array, options)
    left_out: list[str] = []
    graph = graph_from_arrays(_named_arrays(content, left_out), options)
    if left_out:
        graph = graph.noted(f"Left out {listed(left_out)}: an attribute must be a tensor or a plain list.")
    return with_table_options(graph, options, "a file of tensors", ["encoding"])
