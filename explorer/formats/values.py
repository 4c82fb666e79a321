"""Attribute values as files hold them, to columns and back."""

import itertools
import json
import numbers
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Column

# A leading zero marks a code such as 007, which is text.
_NUMBER = re.compile(r"[+-]?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)", re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?[0-9]+")
_DECIMAL_COMMA = re.compile(r"[+-]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?([eE][+-]?[0-9]+)?")
_THOUSANDS_COMMAS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_THOUSANDS_SPACES = re.compile(r"[+-]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?")
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"})


def is_number(text: str) -> bool:
    """Whether this looks like a number in any spelling, 007 and 1,5 included."""
    return bool(_NUMBER.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text) or _THOUSANDS_COMMAS.fullmatch(text))


def _respelled(texts: list[str]) -> list[str]:
    """Numbers without a region's marks. They stay as they are if, like 1,200 alone, they can be read in two ways."""
    texts = [unicodedata.normalize("NFKC", text).replace("−", "-") for text in texts]
    texts = [text.replace(" ", "") if _THOUSANDS_SPACES.fullmatch(text) else text for text in texts]
    with_point = all(_NUMBER.fullmatch(text) or _THOUSANDS_COMMAS.fullmatch(text) for text in texts)
    if with_point == all(map(_DECIMAL_COMMA.fullmatch, texts)) or not any("," in text for text in texts):
        return texts
    return [text.replace(",", "") if with_point else text.replace(".", "").replace(",", ".") for text in texts]


def parse_numbers(texts: Sequence[str]) -> Array | None:
    """The numbers that the texts spell, with NaN for the missing. None if any is no number."""
    is_present = [not is_missing(text) for text in texts]
    present = list(itertools.compress(texts, is_present))
    if not all(map(_NUMBER.fullmatch, present)):
        present = _respelled(present)
    if not present or not all(map(_NUMBER.fullmatch, present)):
        return None
    if all(map(_WHOLE.fullmatch, present)):
        # As floats, long identifiers would round to one another.
        if max(map(len, present)) > (18 if all(is_present) else 15):
            return None
        if all(is_present):
            return np.array(list(map(int, present)), dtype=np.int64)
    parsed = np.full(len(texts), np.nan)
    parsed[is_present] = list(map(float, present))
    return parsed


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def guessed(column: Column) -> Column:
    """A text column as numbers, if that is what all of its entries are."""
    if column.levels is None or (parsed := parse_numbers(column.levels)) is None:
        return column
    return Column((np.append(parsed, np.nan) if column.missing.any() else parsed)[column.values])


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


def spelled(value: Any, separator: str = " ") -> str:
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


def dictionaries(data: Mapping[str, Column], count: int) -> list[dict[str, Any]]:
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
