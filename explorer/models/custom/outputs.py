"""Finds the rows in whatever `forward` returns: one for each node, or one for each graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.errors import ExplorerError
from explorer.models.custom.arguments import Inputs
from explorer.prose import counted, listed

if TYPE_CHECKING:
    from torch import Tensor

_LIKELY_KEYS = ("out", "output", "logits", "pred", "prediction", "embedding", "embeddings", "x")


class Output(NamedTuple):
    rows: Tensor
    #: "node" or "graph".
    level: str
    #: What `forward` returned, of which `rows` is a view; for a heterogeneous model, a tensor for each node type.
    source: Any
    #: Where it stood in a tuple or dict, such as "[0]"; "" for a bare tensor.
    place: str = ""
    #: The node types that a heterogeneous model gave no rows for.
    missing_types: tuple[str, ...] = ()


def node_rows(value: Any, inputs: Inputs) -> Tensor | None:
    """The value as a matrix with a row for each of the graphs' nodes, if it has that shape."""
    import torch

    if isinstance(value, Mapping) and inputs.rows_by_type:
        return _rows_of_types(value, inputs)
    if not isinstance(value, torch.Tensor) or value.layout != torch.strided or not value.numel():
        return None
    is_padded = value.dim() == 3 and value.shape[:2] == (1, inputs.row_count)
    if value.shape[:1] != (inputs.row_count,) and not is_padded:
        return None
    rows = value if value.dim() == 2 else value.reshape(inputs.row_count, -1)
    return rows if inputs.own_rows is None else rows[inputs.own_rows]


def _rows_of_types(tensors: Mapping[Any, Any], inputs: Inputs) -> Tensor | None:
    """One matrix for all node types. Narrow types are padded with zeros, and missing ones are all zeros."""
    import torch

    given = {name: tensor for name, tensor in tensors.items() if isinstance(tensor, torch.Tensor) and tensor.numel()}
    fits = [name in inputs.rows_by_type and given[name].shape[:1] == inputs.rows_by_type[name].shape for name in given]
    if not fits or not all(fits):
        return None
    blocks = {name: tensor.reshape(len(tensor), -1) for name, tensor in given.items()}
    width = max(block.shape[1] for block in blocks.values())
    rows = torch.zeros(inputs.row_count, width, device=next(iter(blocks.values())).device)
    for name, block in blocks.items():
        rows[inputs.rows_by_type[name], : block.shape[1]] = block.to(rows.dtype)
    return rows


def graph_rows(value: Any, graph_count: int) -> Tensor | None:
    """The same with a row for each graph. A single graph's row may have lost its first dimension."""
    import torch

    if not isinstance(value, torch.Tensor) or value.layout != torch.strided or not value.numel():
        return None
    if value.shape[:1] == (graph_count,) or (graph_count == 1 and value.dim() <= 1):
        return value.reshape(graph_count, -1)
    return None


def _members(value: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """The value and all that it holds, the likeliest output first."""
    yield place, value
    if hasattr(value, "to_dict") and hasattr(value, "num_nodes"):
        value = value.to_dict()
    if isinstance(value, Mapping):
        for key in sorted(value, key=lambda key: key not in _LIKELY_KEYS):
            yield from _members(value[key], f"{place}[{key!r}]")
    elif isinstance(value, tuple | list):
        for number, member in enumerate(value):
            yield from _members(member, f"{place}[{number}]")


def _of_one_type(value: Any, inputs: Inputs) -> Any:
    """A heterogeneous model often returns only the rows of the type that it classifies."""
    shape = getattr(value, "shape", ())[:1]
    names = [name for name, rows in inputs.rows_by_type.items() if rows.shape == shape]
    return {names[0]: value} if len(names) == 1 else value


def find_output(result: Any, inputs: Inputs, graph_count: int, level: str | None = None) -> Output:
    """`level` is that of earlier calls, which settles the matter for a graph of one node."""
    members = list(_members(result))
    # A loss that is returned beside the output is no row of the graph's.
    members.sort(key=lambda member: getattr(member[1], "ndim", 1) == 0)
    for place, member in members:
        value = _of_one_type(member, inputs)
        rows = node_rows(value, inputs) if level != "graph" else None
        if rows is not None:
            given = value if isinstance(value, Mapping) else inputs.rows_by_type
            missing = tuple(name for name in inputs.rows_by_type if given.get(name) is None)
            return Output(rows, "node", value, place, missing)
        rows = graph_rows(member, graph_count) if level != "node" else None
        if rows is not None:
            return Output(rows, "graph", member, place)
    shapes = [str(tuple(member.shape)) for _, member in members if hasattr(member, "shape")]
    got = f"the shape {listed(shapes)}" if shapes else type(result).__name__
    raise ExplorerError(
        f"its forward must return a row for each of {counted(inputs.row_count, 'node')} or of "
        f"{counted(graph_count, 'graph')}, not {got}"
    )
