"""Parquet tables as CSV text, so that they give the same graph as any other table."""

import io
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import limits


def _plain_column(column: Any) -> Any:
    """In a type that CSV can hold. A list becomes text in brackets, which is read back as a vector."""
    import pyarrow
    from pyarrow import compute, types

    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if types.is_nested(column.type) or types.is_binary(column.type) or types.is_large_binary(column.type):
        return pyarrow.array([None if value is None else str(value) for value in column.to_pylist()], pyarrow.string())
    if types.is_floating(column.type):
        column = column.cast(pyarrow.float64()) if types.is_float16(column.type) else column
        return compute.if_else(compute.is_nan(column), None, column)
    return column


def parquet_as_csv(data: bytes) -> str:
    try:
        import pyarrow
        from pyarrow import csv, parquet
    except ImportError as error:
        raise ExplorerError("reading Parquet needs pyarrow: pip install pyarrow") from error

    text = io.BytesIO()
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        sizes = file.metadata
        limits.check_count(sizes.num_rows * sizes.num_columns, limits.MAX_CELLS, "cells")
        unpacked = sum(sizes.row_group(group).total_byte_size for group in range(sizes.num_row_groups))
        limits.check_count(unpacked, limits.MAX_UNPACKED_BYTES, "bytes")
        # pandas stores an index without a name as a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        for number, batch in enumerate(file.iter_batches(batch_size=4096, columns=names)):
            plain = pyarrow.table(list(map(_plain_column, batch.columns)), names=batch.schema.names)
            csv.write_csv(plain, text, csv.WriteOptions(include_header=number == 0))
            limits.check_count(text.tell(), limits.MAX_UNPACKED_BYTES, "bytes")
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise ExplorerError(f"the Parquet file is damaged or cut off ({error})") from error
    return text.getvalue().decode(errors="replace")
