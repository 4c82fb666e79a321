"""Graphs from the data frames of pandas, polars and pyarrow, none of which is imported."""

import csv
import io
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.reading import finish
from explorer.formats.source import naming
from explorer.formats.tables.reading import read_text_table
from explorer.graph import Graph


def is_adjacency_frame(frame: Any) -> bool:
    """Whether a pandas frame has the same names along the top and down the side."""
    if not hasattr(type(frame), "iloc") or not hasattr(type(frame), "columns"):
        return False
    return list(frame.index) == list(frame.columns) and all(dtype.kind in "biuf" for dtype in frame.dtypes)


def _columns(frame: Any) -> dict[str, list[Any]]:
    """Each column's values, with None where one is missing."""
    if hasattr(type(frame), "to_pydict"):
        return dict(frame.to_pydict())
    if not hasattr(type(frame), "to_dict"):
        raise ExplorerError(f"a {type(frame).__name__} holds no rows yet; collect it first")
    if len(set(frame.columns)) < len(frame.columns):
        raise ExplorerError("two of its columns have the same name")
    if hasattr(type(frame), "notna"):
        frame = frame.astype(object).where(frame.notna(), None)
    return {str(name): frame[name].to_list() for name in frame.columns}


def _cell(value: Any) -> Any:
    """A column of whole numbers turns to floats beside a gap, and node 1.0 must still be node 1."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def from_data_frame(frame: Any, options: ReadOptions) -> Graph:
    """A row is an edge. The columns get their roles as those of a CSV file do, so both give the same graph."""
    with naming("the data frame"):
        columns = _columns(frame)
        if len(columns) < 2:
            raise ExplorerError("it needs two columns, the source and the target")
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))
        graph = read_text_table(text.getvalue(), replace(options, header=True, separator="comma"))
    return finish(graph, options)
