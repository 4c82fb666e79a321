"""The pairs of names in whatever a caller holds its edges in: a list, an array, a tensor or a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from explorer.errors import ExplorerError


def as_python(values: Any) -> Any:
    """An array or a tensor as lists of Python's own values, whose text is not "tensor(0)". Anything else as it is."""
    return values.tolist() if hasattr(values, "tolist") else values


def _frame_pairs(frame: Any) -> Iterable[tuple[Any, Any]]:
    """For pandas, polars and pyarrow, none of which is imported."""
    columns = list(frame.column_names if hasattr(frame, "column_names") else frame.columns)
    if len(columns) < 2:
        raise ExplorerError("a data frame of edges needs two columns, the source and the target")
    by_name = {str(column).lower(): column for column in columns}
    ends = columns[:2]
    for source, target in (("source", "target"), ("from", "to"), ("src", "dst"), ("head", "tail")):
        if source in by_name and target in by_name:
            ends = [by_name[source], by_name[target]]
            break
    sources, targets = (frame[end].to_pylist() if hasattr(frame, "column_names") else list(frame[end]) for end in ends)
    for row, pair in enumerate(zip(sources, targets, strict=True)):
        if any(name is None or (not isinstance(name, str) and str(name) in ("nan", "<NA>")) for name in pair):
            raise ExplorerError(f"row {row} of the data frame has no source or no target")
        yield pair


def _array_rows(array: Any) -> Any:
    shape = tuple(array.shape)
    if not hasattr(array, "tolist") or (len(shape) == 2 and shape[0] == shape[1] > 3):
        raise ExplorerError("expected pairs of nodes, not an adjacency matrix; pass zip(*matrix.nonzero())")
    if len(shape) == 2 and shape[0] == 2 and shape[1] > 3:
        return zip(*array.tolist(), strict=True)  # an edge_index
    if shape == (2, 3):
        raise ExplorerError("a 2 × 3 array may be two weighted edges or three edges; pass a list of pairs")
    return array.tolist()


def edge_pairs(edges: Any) -> Iterator[tuple[Any, Any]]:
    if hasattr(edges, "columns"):
        yield from _frame_pairs(edges)
        return
    if hasattr(edges, "is_multigraph"):
        raise ExplorerError("expected pairs of nodes; for a networkx graph, use from_networkx")
    for edge in _array_rows(edges) if hasattr(edges, "shape") else edges:
        edge = as_python(edge)
        is_word = isinstance(edge, str) and len(edge) != 2
        if is_word or isinstance(edge, Mapping) or not hasattr(edge, "__getitem__") or len(edge) < 2:
            raise ExplorerError(f"each edge must be a pair of nodes, not {edge!r:.40}")
        yield as_python(edge[0]), as_python(edge[1])
