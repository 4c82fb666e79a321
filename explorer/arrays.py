"""Array types, and the integer-array routines that several layers share."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def frozen(values: Any, dtype: Any = None) -> Array:
    """A read-only view, so that documents can share it."""
    view = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def distinct_values(values: Array) -> Array:
    """`np.unique` for integers. Its hash table is many times slower than this sort on long arrays."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _has_few_values(column: Array) -> bool:
    """Judged from a sample of a long column. Looking each entry up among a few values is faster than a sort."""
    return len(column) > 4096 and len(distinct_values(column[:: len(column) // 1024])) < 256


def _looked_up(column: Array) -> Array:
    """The rank of each entry among the distinct values: from a table where they span a short range."""
    if column.dtype == np.int64:
        least = int(column.min())
        if int(column.max()) - least < len(column):
            shifted = column - least
            ranks = np.cumsum(np.bincount(shifted) > 0) - 1
            return ranks.take(shifted)
    return np.searchsorted(distinct_values(column), column)


def _packed(columns: tuple[Array, ...]) -> Array | None:
    """Long columns of small codes as the digits of one number, which sorts as their rows do, only much faster."""
    if len(columns[0]) <= 4096 or any(column.dtype != np.int64 or column.min() < 0 for column in columns):
        return None
    bases = [int(column.max()) + 1 for column in columns]
    if math.prod(bases) >= 2**63:
        return None
    packed = np.zeros(len(columns[0]), dtype=np.int64)
    for column, base in zip(columns, bases, strict=True):
        packed *= base
        packed += column
    return packed


def number_rows(*columns: Array) -> Array:
    """Number the distinct rows of integer columns from 0, in sorted order."""
    packed = _packed(columns) if len(columns) > 1 else None
    if packed is not None:
        columns = (packed,)
    if len(columns) == 1 and _has_few_values(columns[0]):
        return _looked_up(columns[0])
    order = np.argsort(columns[0]) if len(columns) == 1 else np.lexsort(columns[::-1])
    starts = np.zeros(len(order), dtype=bool)
    for column in columns:
        ordered = column[order]
        starts[1:] |= ordered[1:] != ordered[:-1]
    numbers = np.empty(len(order), dtype=np.int64)
    numbers[order] = np.cumsum(starts)
    return numbers


def class_count(classes: Array) -> int:
    return int(classes.max()) + 1 if len(classes) else 0


def first_members(classes: Array) -> Array:
    """The lowest index in each class, for classes numbered from 0 without gaps."""
    first = np.full(class_count(classes), len(classes), dtype=np.int64)
    np.minimum.at(first, classes, np.arange(len(classes)))
    return first


def by_first_appearance(classes: Array) -> Array:
    """The same partition, numbered in the order in which its classes first appear."""
    is_first = np.zeros(len(classes), dtype=bool)
    first = first_members(classes)
    is_first[first] = True
    return (np.cumsum(is_first) - 1)[first][classes]


def members_by_class(classes: Array) -> list[Array]:
    order = np.argsort(classes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(classes))[:-1]) if len(classes) else []


def is_range(numbers: Array) -> bool:
    """Whether there are some, and each is one more than the last, so that a slice can stand for them."""
    return len(numbers) > 0 and numbers[-1] - numbers[0] == len(numbers) - 1 and bool((np.diff(numbers) == 1).all())


def concatenated_ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    before = np.cumsum(lengths) - lengths
    ranges = np.arange(int(lengths.sum()))
    ranges += np.repeat(starts - before, lengths)
    return ranges
