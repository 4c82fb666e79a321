"""Sparse matrices stored as several arrays, as scipy's `save_npz` and the benchmarks that follow it do."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits


@dataclass(frozen=True)
class Entries:
    """The entries of a matrix that are not 0. A plain list of edges has no values and no shape."""

    rows: Array
    columns: Array
    values: Array | None = None
    shape: tuple[int, int] | None = None

    def dense(self) -> Array:
        assert self.shape is not None
        limits.check_count(self.shape[0] * self.shape[1], limits.MAX_CELLS, "feature values")
        matrix = np.zeros(self.shape)
        matrix[self.rows, self.columns] = self.values
        return matrix


def _check_values(values: Array) -> None:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ExplorerError("a matrix must hold finite numbers, with 0 where there is no edge")


def dense_entries(matrix: Array) -> Entries:
    if matrix.ndim != 2:
        raise ExplorerError(f"an adjacency matrix must be square, not of the shape {matrix.shape}")
    _check_values(matrix)
    rows, columns = np.nonzero(matrix)
    return Entries(rows, columns, matrix[rows, columns], (len(matrix), matrix.shape[1]))


def take_sparse(arrays: dict[str, Array], prefix: str) -> Entries | None:
    """Remove the arrays of a CSR, CSC or COO matrix, such as adj_data, adj_indices, adj_indptr and adj_shape."""
    from scipy import sparse

    start = f"{prefix}_" if prefix else ""
    names = [name for name in ("data", "shape", "indices", "indptr", "row", "col", "coords") if start + name in arrays]
    layouts = ({"shape", "indices", "indptr"}, {"shape", "row", "col"}, {"shape", "coords"})
    if not any(needed.issubset(names) for needed in layouts):
        return None
    parts = {name: arrays.pop(start + name) for name in names}
    arrays.pop(f"{start}_is_array", None)
    layout = "".join(np.ravel(arrays.pop(f"{start}format", "csr")).astype(str).tolist())
    if layout not in ("csr", "csc", "coo"):
        raise ExplorerError(f"a sparse matrix in the layout {layout[:10]!r} is not read; save it as CSR")
    try:
        height, width = map(int, parts["shape"].tolist())
        limits.check_size(max(height, width))
        if "indptr" in parts and "indices" in parts:
            values = parts.get("data", np.ones(len(parts["indices"])))
            _check_values(values)
            build = sparse.csc_array if layout == "csc" else sparse.csr_array
            matrix = build((values.astype(np.float64), parts["indices"], parts["indptr"]), shape=(height, width))
            matrix.check_format(full_check=True)
            if (np.diff(matrix.indptr) < 0).any():
                raise ValueError("its rows overlap")
        else:
            rows, columns = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
            values = parts.get("data", np.ones(len(rows)))
            _check_values(values)
            matrix = sparse.coo_array((values.astype(np.float64), (rows, columns)), shape=(height, width))
    except ExplorerError:
        raise
    except (ValueError, TypeError, OverflowError) as error:
        raise ExplorerError(f"the sparse matrix {prefix} is damaged ({error})".replace("  ", " ")) from error
    entries = matrix.tocoo()
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return Entries(entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data, (height, width))
