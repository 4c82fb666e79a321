"""Attribute values as files hold them, to columns and back."""

import json
import numbers
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.errors import ExplorerError
from explorer.graph import Column
from explorer.graph.numbers import is_number, parse_numbers
from explorer.graph.parts import collection_names as collection_names
from explorer.prose import listed


def numbers_if_possible(column: Column) -> Column:
    """A text column as numbers, if that is what all of its entries are. A point is taken to mark decimals."""
    numbers = parse_numbers(column.levels or ())
    if numbers is None:
        return column
    return column.with_level_values(numbers)


def vectors_if_possible(column: Column, *, commas_part: bool = False) -> Column:
    """A text column as vectors, if its entries are lists of numbers of one length, such as "0.1, 0.2" or "[1 0]".

    "1,5" and "1,200" are single numbers, unless `commas_part` says that the format has no commas within numbers.
    """
    levels = column.levels or ()
    if not levels or not all("," in text or text.startswith("[") for text in levels):
        return column
    if not commas_part and all(map(is_number, levels)):
        return column
    lists = [re.split(r"\s*,\s*|\s+", text.strip("[]() ")) for text in levels]
    if len({len(entries) for entries in lists}) > 1:
        return column
    values = parse_numbers([entry for entries in lists for entry in entries])
    if values is None:
        return column
    vectors = values.reshape(len(levels), -1)
    if column.missing.any():
        vectors = np.vstack([vectors, np.full(vectors.shape[1], np.nan)])  # MISSING, as an index, is the last row.
    return Column(vectors[column.values, 0] if vectors.shape[1] == 1 else vectors[column.values])


def as_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def _is_plain_number(value: Any) -> bool:
    if isinstance(value, int):
        return not isinstance(value, bool) and abs(value) < 2**63
    return isinstance(value, float | numbers.Real)


def _is_vector(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(x is None or _is_plain_number(x) for x in value)


def column_of(values: Sequence[Any]) -> Column:
    """Python values as numbers, as vectors of one length, or else as text. None is missing."""
    present = [value for value in values if value is not None]
    if present and all(map(_is_plain_number, present)):
        return Column.of_numbers([np.nan if value is None else value for value in values])
    if present and all(map(_is_vector, present)) and len(set(map(len, present))) == 1:
        blank = [None] * len(present[0])
        rows = [[np.nan if x is None else x for x in value or blank] for value in values]
        return Column.of_numbers(np.array(rows))
    return Column.of_text(None if value is None else as_text(value) for value in values)


def python_values(column: Column) -> list[Any]:
    """The inverse of `column_of`."""
    if column.levels is not None:
        return np.array([*column.levels, None], dtype=object)[column.values].tolist()
    values = column.values.astype(object)
    values[np.isnan(column.values)] = None
    if values.ndim == 1:
        return values.tolist()
    return [None if all(entry is None for entry in row) else row for row in values.tolist()]


def value_text(value: Any, separator: str = " ") -> str:
    """A value of `python_values` as text at full precision; `separator` parts a vector's entries."""
    if isinstance(value, list):
        return separator.join("nan" if number is None else repr(number) for number in value)
    return "" if value is None else str(value)


def unused_name(name: str, taken: Any) -> str:
    while name in taken:
        name += "_"
    return name


def numbered_names(count: int, first: int = 0) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def attribute_dictionaries(data: Mapping[str, Column], count: int) -> list[dict[str, Any]]:
    """For each item, the attributes that it has."""
    columns = {name: python_values(column) for name, column in data.items()}
    return [
        {name: values[item] for name, values in columns.items() if values[item] is not None} for item in range(count)
    ]


def node_name(text: str, count: int, line: int) -> str:
    """For formats that number their nodes from 1."""
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= count):
        raise ExplorerError(f"line {line}: expected a node's number from 1 to {count:,}, not {text[:40]!r}")
    return str(int(text))


def listed_names(names: Sequence[str]) -> str:
    """A few names for a note. One that would be invisible, or lose its spaces, is quoted."""
    shown = [name if name and name == name.strip() else f"“{name}”" for name in names[:4]]
    shown = ["one with an empty name" if name == "“”" else name for name in shown]
    return listed([*shown, *names[4:]], 4)
