"""Matrix Market: the entry in row i and column j is an edge from i to j."""

import re

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.source import Source
from explorer.formats.tables.rows import Rows, split_rows
from explorer.formats.values import numbered_names
from explorer.graph import Column, Graph
from explorer.graph.parts import both_ways

_BANNER = re.compile(
    r"\s*%%?MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|(?:unsigned-)?integer|complex|pattern)"
    r"\s+(general|symmetric|skew-symmetric|hermitian)\b",
    re.IGNORECASE,
)


def _dense_places(height: int, width: int, symmetry: str) -> Array:
    """The array layout runs down each column, from the diagonal if the matrix is symmetric."""
    if symmetry == "general":
        columns, rows = np.indices((width, height)).reshape(2, -1)
    else:
        columns, rows = np.triu_indices(height, k=1 if symmetry == "skew-symmetric" else 0)
    return np.stack([rows, columns], axis=1)


def _dense_count(height: int, width: int, symmetry: str) -> int:
    if symmetry == "general":
        return height * width
    if symmetry == "skew-symmetric":
        return height * (height - 1) // 2
    return height * (height + 1) // 2


def _entries(rows: Rows, shape: list[int], symmetry: str, value_count: int) -> tuple[Array, Array]:
    """The place of each entry, from 0, and its values."""
    height, width, *stated = shape
    if stated:  # Only the coordinate layout states how many entries follow.
        count = stated[0]
        limits.check_size(edges=count)
    else:
        count = _dense_count(height, width, symmetry)
        limits.check_count(count, limits.MAX_CELLS, "cells")
    if len(rows) != count:
        raise ExplorerError(f"it states {count:,} entries but holds {len(rows):,}; it may be cut off")
    if not stated:
        values = rows.number_table(max(value_count, 1))
        filled = values.any(axis=1)
        return _dense_places(height, width, symmetry)[filled], values[filled]
    table = rows.number_table(2 + value_count)
    places = table[:, :2]
    outside = ((places < 1) | (places > [height, width]) | (places != places.round())).any(axis=1)
    if outside.any():
        raise ExplorerError(f"line {rows.lines[outside][0]}: the entry is outside the {height:,} × {width:,} matrix")
    return places.astype(np.int64) - 1, table[:, 2:]


def read_matrix_market(source: Source, options: ReadOptions) -> Graph:
    banner = _BANNER.match(source.text)
    if banner is None:
        raise ExplorerError("expected a banner such as %%MatrixMarket matrix coordinate real general")
    layout, kind, symmetry = (word.lower() for word in banner.groups())
    # A quotation mark in a comment must not open a quoted cell.
    rows = split_rows(source.text.replace('"', "'"), "space")
    rows = rows[~rows.has_comment_mark]
    if not len(rows):
        raise ExplorerError("it is cut off before the matrix's size")
    shape = rows[:1].number_table(3 if layout == "coordinate" else 2, whole=True)[0].tolist()
    height, width = shape[:2]
    if min(shape) < 0 or (height != width and symmetry != "general"):
        raise ExplorerError(f"line {rows.lines[0]}: a {symmetry} matrix cannot have this size")
    limits.check_claim(source.text, nodes=height if height == width else height + width)
    names = {"pattern": (), "complex": ("real", "imaginary")}.get(kind, ("weight",))
    places, values = _entries(rows[1:], shape, symmetry, len(names))
    data = {name: Column(values[:, number].copy()) for number, name in enumerate(names)}
    if height != width:
        sides = [f"r{row + 1}" for row in range(height)] + [f"c{column + 1}" for column in range(width)]
        note = "The matrix is not square, so its rows (r1, r2, …) and its columns (c1, c2, …) are different nodes."
        return Graph(tuple(sides), places[:, 0].copy(), places[:, 1] + height, edge_data=data, notes=(note,))
    graph = Graph(
        numbered_names(height, 1), places[:, 0].copy(), places[:, 1].copy(), symmetry == "general", edge_data=data
    )
    if symmetry in ("skew-symmetric", "hermitian"):
        graph = graph.noted(f"The matrix is {symmetry}; each edge has the value that the file stores for it.")
    return both_ways(graph) if options.directed else graph
