"""One attribute of every node, edge or graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array, by_first_appearance, distinct_values, frozen, number_rows
from explorer.graph.numbers import parse_numbers, unclear_point

MISSING = -1
_ODD_FACTOR = 0x9E3779B97F4A7C15


def _rows_surely_differ(values: Array) -> bool:
    """Real-valued vectors nearly always differ in their first few entries, which spares comparing the rest."""
    keys = np.zeros(len(values), dtype=np.uint64)
    for entries in np.nan_to_num(values[:, :4].astype(np.float64).T + 0.0, copy=False):
        keys = (keys ^ keys >> np.uint64(32)) * np.uint64(_ODD_FACTOR) + entries.view(np.uint64)
    return len(distinct_values(keys)) == len(keys)


@dataclass(frozen=True, eq=False)
class Column:
    """Text or numbers, one entry per item.

    Text is stored as `values` that index `levels`, with -1 where it is missing. Numbers have no levels: they are
    int64, or float64 with NaN where missing, and a vector per item is a 2-D array.
    """

    values: Array
    levels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", frozen(self.values))

    @classmethod
    def of_text(cls, texts: Iterable[str | None]) -> Column:
        codes: dict[str, int] = {}
        values = [MISSING if text is None else codes.setdefault(text, len(codes)) for text in texts]
        return cls(np.array(values, dtype=np.int64), tuple(codes))

    @classmethod
    def of_numbers(cls, numbers: Sequence[float] | Array) -> Column:
        values = np.asarray(numbers)
        return cls(values.astype(np.int64 if values.dtype.kind in "iub" else np.float64))

    @classmethod
    def blank(cls, length: int) -> Column:
        return cls(np.full(length, MISSING, dtype=np.int64), ())

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        return self.levels is not None

    @property
    def missing(self) -> Array:
        """A mask of the items without a value. A vector is missing if any of its entries is."""
        if self.is_text:
            return self.values == MISSING
        is_nan = np.isnan(self.values)
        return is_nan if is_nan.ndim == 1 else np.asarray(is_nan.any(axis=1))

    def text(self, index: int) -> str | None:
        """One entry as text, or None where it is missing."""
        value = self.values[index]
        if self.levels is not None:
            return None if value == MISSING else self.levels[value]
        if np.isnan(value).all():
            return None
        # Adding 0 turns -0.0 into 0.0.
        return " ".join(repr(number + 0).removesuffix(".0") for number in np.ravel(value).tolist())

    def texts(self) -> list[str | None]:
        return [self.text(index) for index in range(len(self))]

    def categories(self) -> Array:
        """A number from 0 for each distinct entry. Missing is one entry, and -0.0 equals 0.0."""
        if not len(self):
            return np.zeros(0, dtype=np.int64)
        values = self.values
        if values.ndim == 2 and _rows_surely_differ(values):
            return np.arange(len(values))
        if values.dtype.kind == "f":
            # Floats are compared by their bits, once every NaN and both zeros have the same bits.
            values = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float64).view(np.int64)
        if values.ndim == 2:
            seen: dict[bytes, int] = {}
            return np.array([seen.setdefault(row.tobytes(), len(seen)) for row in values], dtype=np.int64)
        return by_first_appearance(number_rows(values))

    def as_text(self) -> Column:
        return self if self.is_text else Column.of_text(self.texts())

    def as_numbers(self) -> Column:
        """A text column as numbers, if all its entries spell numbers in only one way. Otherwise the column itself."""
        if self.levels is None or unclear_point(self.levels):
            return self
        numbers = parse_numbers(self.levels)
        return self if numbers is None else self.with_level_values(numbers)

    def with_level_values(self, numbers: Array) -> Column:
        """A numeric column in which `numbers[k]` takes the place of the text `levels[k]`."""
        if self.missing.any():
            numbers = np.append(numbers, np.nan)  # MISSING, as an index, is the last entry.
        return Column(numbers[self.values])

    def take(self, indices: Array) -> Column:
        return Column(self.values[indices], self.levels)

    def with_text(self, indices: Sequence[int] | Array, text: str | None) -> Column:
        """A text column in which the given entries are `text`."""
        column = self.as_text()
        levels = column.levels or ()
        if text is not None and text not in levels:
            levels += (text,)
        values = column.values.copy()
        values[np.asarray(indices, dtype=np.int64)] = MISSING if text is None else levels.index(text)
        return Column(values, levels)


def join_columns(columns: Sequence[Column | None], lengths: Sequence[int]) -> Column | None:
    """Columns end to end; None stands for so many missing entries. Numbers that meet text become text."""
    present = [column for column in columns if column is not None]
    if not present:
        return None
    shapes = {column.values.shape[1:] for column in present}
    if len(shapes) == 1 and not any(column.is_text for column in present):
        shape = shapes.pop()
        blocks = [
            np.full((length, *shape), np.nan) if column is None else column.values
            for column, length in zip(columns, lengths, strict=True)
            if column is not None or length
        ]
        return Column(np.concatenate(blocks))
    codes: dict[str, int] = {}
    blocks = []
    for column, length in zip(columns, lengths, strict=True):
        text = Column.blank(length) if column is None else column.as_text()
        renumbered = [codes.setdefault(level, len(codes)) for level in text.levels or ()]
        blocks.append(np.array([*renumbered, MISSING], dtype=np.int64)[text.values])
    return Column(np.concatenate(blocks), tuple(codes))
