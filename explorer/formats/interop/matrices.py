"""Graphs from the matrices of numpy, scipy and torch."""

from typing import Any

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph


def from_adjacency(matrix: Any, names: tuple[str, ...] | None = None) -> Graph:
    """The entry in row i and column j is the weight of an edge from i to j. A symmetric matrix is undirected."""
    from scipy.sparse import csr_array, triu

    if matrix.dtype.kind not in "biuf":
        raise ExplorerError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
    adjacency = csr_array(matrix.astype(np.float64))
    adjacency.sum_duplicates()
    adjacency.eliminate_zeros()
    if not np.isfinite(adjacency.data).all():
        raise ExplorerError("the adjacency matrix holds NaN or infinity; write 0 where there is no edge")
    directed = (adjacency != adjacency.T).nnz > 0
    entries = adjacency.tocoo() if directed else triu(adjacency, format="coo")
    edge_data = {}
    if (entries.data != 1).any():
        edge_data["weight"] = Column.of_numbers(entries.data)
    return Graph(names or numbered_names(matrix.shape[0]), entries.row, entries.col, directed, edge_data=edge_data)


def from_array(array: Any) -> Graph:
    """A square matrix is an adjacency matrix. Other shapes are refused, since they could mean several things."""
    shape = tuple(array.shape)
    if len(shape) != 2 or shape[0] != shape[1]:
        size = " × ".join(map(str, shape))
        raise ExplorerError(
            f"an adjacency matrix must be square, not {size}; for pairs of nodes, use explorer.Graph.from_edges"
        )
    if hasattr(array, "detach"):
        array = array.detach().cpu().to_dense().double().numpy()
    return from_adjacency(array)
