"""Delimited text as rows of cells, held in arrays so that millions of rows stay quick and small."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.arrays import Array, first_members
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.tables.cells import EMPTY, END, SPACE, chunks, coded_cells, new_pool
from explorer.formats.tables.column_names import named_ends
from explorer.formats.values import numbers_if_possible, vectors_if_possible
from explorer.graph import Column
from explorer.graph.numbers import is_number
from explorer.progress import report
from explorer.prose import counted

COMMENT_MARKS = ("#", "%", "//", "```")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACE, "whitespace": SPACE, "comma": ",", "semicolon": ";"}
#: Comments that follow an edge on its line.
_AFTER_NUMBERS = re.compile(r"^([ \t]*+[0-9]++[,; \t]++[0-9][0-9.,; \t-]*+)(?<= )#.*", re.MULTILINE)
_AFTER_WORDS = re.compile(r'^([^"#\n]++)(?<=[ \t])#[ \t].*', re.MULTILINE)
#: A name with the apostrophe that keeps a spreadsheet from running it as a formula.
_GUARDED = re.compile(r"'+[=+@-]")
#: A whole number as numpy's savetxt, R and spreadsheets write it: 3.000e+00.
_EXPONENT_NOTATION = re.compile(r"-?[0-9](\.[0-9]*)?[eE]\+(0[0-9]|1[0-4])")
#: Follows the last line. It is a row of its own unless a quotation is still open.
_END_OF_TEXT = "\0"
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, eq=False)
class Rows:
    """Row r holds the texts `pool[codes[starts[r] + c]]` for c below `widths[r]`. No row is empty or ends in a gap."""

    #: Every distinct text once. A cell's code is its text's index here, so equal cells have equal codes.
    pool: list[str]
    #: The cells of all rows, end to end.
    codes: Array
    starts: Array
    widths: Array
    #: Each row's line in the file, from 1.
    lines: Array
    #: Whether the row starts with an unquoted comment mark.
    has_comment_mark: Array
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, kept: slice | Array) -> Rows:
        return replace(
            self,
            starts=self.starts[kept],
            widths=self.widths[kept],
            lines=self.lines[kept],
            has_comment_mark=self.has_comment_mark[kept],
        )

    @cached_property
    def width(self) -> int:
        return int(self.widths.max(initial=0))

    def without_first_column(self) -> Rows:
        return replace(self, starts=self.starts + 1, widths=self.widths - 1)

    def transposed(self) -> Rows:
        """Each column as a row. The rows must be full."""
        count = self.width
        return replace(
            self,
            codes=self.block(range(count)).T.ravel(),
            starts=np.arange(count) * len(self),
            widths=np.full(count, len(self), dtype=np.int32),
            lines=np.full(count, self.lines[0]),
            has_comment_mark=np.zeros(count, dtype=bool),
        )

    def with_plain_integers(self, columns: Sequence[int]) -> Rows:
        """With 3.000e+00 as 3 in these columns of names, if they hold only numbers."""
        sample = "".join(self.pool).lower()
        if "e+0" not in sample and "e+1" not in sample:
            return self
        used = np.flatnonzero(self.pool_mask(self.block(columns))).tolist()
        if not all(is_number(self.pool[code]) for code in used):
            return self
        index = {text: code for code, text in enumerate(self.pool)}
        new_codes = np.arange(len(self.pool), dtype=self.codes.dtype)
        for code in used:
            text = self.pool[code]
            if _EXPONENT_NOTATION.fullmatch(text) and float(text).is_integer():
                new_codes[code] = index.setdefault(str(int(float(text))), len(index))
        codes = self.codes.copy()
        for column in columns:
            places = self.starts[self.widths > column] + column
            codes[places] = new_codes[self.codes[places]]
        return replace(self, pool=list(index), codes=codes)

    def spelled_as(self, names: Sequence[str]) -> Rows:
        """With each cell that is one of the names but for invisible differences spelled as that name."""
        taken = set(names)
        spellings = {cleaned: name for name in names if (cleaned := cleaned_cell(name)) and cleaned not in taken}
        if not spellings:
            return self
        return replace(self, pool=[spellings.get(text, text) for text in self.pool])

    def cells(self, row: int) -> list[str]:
        start = self.starts[row]
        return self.texts(self.codes[start : start + self.widths[row]])

    def texts(self, codes: Array) -> list[str]:
        return list(map(self.pool.__getitem__, codes.tolist()))

    def at(self, column: int) -> Array:
        """One column's codes; EMPTY where a row is too short."""
        return np.where(self.widths > column, self.codes.take(self.starts + column, mode="clip"), EMPTY)

    def block(self, columns: Sequence[int]) -> Array:
        """The codes of several columns, as a matrix."""
        limits.check_count(len(self) * len(columns), limits.MAX_CELLS, "cells")
        return np.stack([self.at(column) for column in columns], axis=1)

    def pool_mask(self, codes: Array) -> Array:
        """A mask over the pool of the texts among `codes`."""
        mask = np.zeros(len(self.pool), dtype=bool)
        mask[codes] = True
        mask[EMPTY] = False
        return mask

    def text_column(self, codes: Array) -> Column:
        """The codes as text, with its levels in the order of first appearance."""
        flat = codes.ravel()
        first = first_members(flat)
        first[:1] = len(flat)  # EMPTY is no level, so it counts as never appearing.
        used = flat[np.sort(first[first < len(flat)])]
        numbers = np.full(max(len(first), 1), -1, dtype=np.int64)
        numbers[used] = np.arange(len(used))
        return Column(numbers[codes], tuple(self.texts(used)))

    def column(self, column: int) -> Column:
        """One column as an attribute: numbers or vectors if its cells are, else text."""
        return vectors_if_possible(self.text_column(self.at(column)).as_numbers())

    def numbers(self, codes: Array) -> Array | None:
        """The codes as numbers of the same shape, or None if any is text."""
        column = numbers_if_possible(self.text_column(codes))
        return None if column.is_text else column.values

    def number_table(self, width: int, *, whole: bool = False) -> Array:
        """For formats that fix the layout: every row must be so many numbers."""
        codes = self.block(range(max(width, 1)))
        parse = _whole_number if whole else float
        values = np.zeros(len(self.pool), dtype=np.int64 if whole else np.float64)
        fits = np.zeros(len(self.pool), dtype=bool)
        for code in np.flatnonzero(self.pool_mask(codes)).tolist():
            with suppress(ValueError, OverflowError):
                values[code] = parse(self.pool[code])
                fits[code] = True
        wrong = (self.widths != width) | ~fits[codes].all(axis=1)
        if wrong.any():
            expected = counted(width, "whole number" if whole else "number")
            raise ExplorerError(f"line {self.lines[wrong][0]}: expected {expected}")
        return values[codes]


def _whole_number(text: str) -> int:
    """3, 3.0 or 3.000e+00. Any other text is a ValueError."""
    if text.isdecimal():
        return int(text)
    number = float(text)
    if not number.is_integer():
        raise ValueError(text)
    return int(number)


def cleaned_cell(text: str) -> str:
    """Without the differences that nobody can see: spaces around a cell, no-break spaces, accents stored apart."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).replace("\xa0", SPACE).strip("\ufeff\u200b").strip()


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return text[1:] if _GUARDED.match(text) else text


def _cleaned(pool: list[str]) -> list[str]:
    joined = "".join(pool)
    pool = list(map(str.strip if joined.isascii() else cleaned_cell, pool))
    if "'" not in joined:
        return pool
    # A file that holds both '=a and =a did not guard its cells, and means two names.
    bare = {text for text in pool if not _GUARDED.match(text)}
    return [text if unguarded(text) in bare else unguarded(text) for text in pool]


def _rows(pool: list[str], codes: Array, separator: str | None, lines: Array | None = None) -> Rows:
    """Rows from a stream of codes in which END closes each row."""
    cleaned = _cleaned(pool)
    if cleaned != pool:
        merged = new_pool()
        new_codes = np.array([merged[text] for text in cleaned], dtype=np.int32)
        codes = new_codes[codes]
        pool = list(merged)
    ends = np.flatnonzero(codes == END)
    starts = np.concatenate([[0], ends[:-1] + 1])[: len(ends)]
    if (codes == EMPTY).any():
        # Each row ends after its last cell that is not empty.
        last_filled = np.maximum.accumulate(np.where(codes > END, np.arange(len(codes), dtype=np.int32), -1))
        ends = last_filled[ends] + 1
    if lines is None:
        lines = np.arange(1, len(starts) + 1, dtype=np.int32)
    widths = (ends - starts).astype(np.int32)
    rows = Rows(pool, codes, starts, widths, lines, start_with_comment_mark(pool)[codes[starts]], separator)
    return rows if (widths > 0).all() else rows[widths > 0]


def start_with_comment_mark(texts: list[str]) -> Array:
    return np.fromiter(map(str.startswith, texts, itertools.repeat(COMMENT_MARKS)), bool, len(texts))


def rows_of(records: Iterable[tuple[int, Sequence[str]]], separator: str | None = None) -> Rows:
    """Rows from pairs of a line number and its cells."""
    pool = new_pool()
    codes = array("i")
    lines = array("i")
    for line, cells in records:
        if line % 50_000 == 0:
            report("Reading")
        codes.extend(map(pool.__getitem__, cells))
        codes.append(END)
        lines.append(line)
    return _rows(list(pool), np.array(codes, dtype=np.int32), separator, np.array(lines))


class _QuotedText:
    """Text with quotation marks, which Python's csv module reads more slowly than `coded_cells` could."""

    def __init__(self, text: str, separator: str) -> None:
        self._text = text
        self._separator = separator
        self._reader = csv.reader(self._lines(), delimiter=separator, skipinitialspace=True)
        #: The last line of the last whole row. A row may span lines between quotes.
        self._last_line = 0
        #: The lines that start with a quotation mark, and so are no comments.
        self._quoted_lines: list[int] = []

    def _lines(self) -> Iterator[str]:
        lines = itertools.chain.from_iterable(map(io.StringIO, chunks(self._text)))
        for number, line in enumerate(lines, 1):
            if line.lstrip().startswith('"'):
                self._quoted_lines.append(number)
            starts_row = self._reader.line_num == self._last_line
            if starts_row and line.startswith(("# ", "% ")) and line.count('"') % 2:
                line = line.replace('"', "")  # A stray quote in a comment would swallow the rows below.
            if self._separator == SPACE:
                if "\t" in line:
                    line = re.sub(r'("[^"]*")|\t', lambda found: found[1] or SPACE, line)
                line = line.strip(SPACE)
            yield line
        yield _END_OF_TEXT

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        # The csv module's one complaint here is of a cell over 128 kB, which is what an open quote makes.
        with suppress(csv.Error):
            for cells in self._reader:
                if cells == [_END_OF_TEXT]:
                    return
                if cells and cells[-1].endswith(_END_OF_TEXT):
                    break
                yield self._last_line + 1, cells
                self._last_line = self._reader.line_num
        raise ExplorerError(f"line {self._last_line + 1}: a quotation mark is never closed")

    def rows(self) -> Rows:
        rows = rows_of(self._records(), self._separator)
        return replace(rows, has_comment_mark=rows.has_comment_mark & ~np.isin(rows.lines, self._quoted_lines))


def split_rows(text: str, separator: str | None = None) -> Rows:
    """The separator is one character or its name. Without one, it is guessed."""
    excel_hint = re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text)
    if excel_hint:
        text = text[excel_hint.end() :]
        separator = separator or excel_hint[1]
    if "#" in text:
        text = _AFTER_NUMBERS.sub(r"\1", text)
    separator = _SEPARATOR_NAMES.get(separator.lower(), separator) if separator else _guess_separator(text)
    if len(separator) != 1 or separator in '"\n\r\0':
        raise ExplorerError(f"--separator takes one character, tab, space, comma or semicolon, not {separator!r}")
    if separator == SPACE and "#" in text:
        text = _AFTER_WORDS.sub(r"\1", text)
    if '"' in text:
        return _QuotedText(text, separator).rows()
    pool, codes = coded_cells(text, separator)
    return _rows(pool, codes, separator)


def _sample_lines(text: str) -> list[str]:
    """Lines from the top that are no comments, with the signs between quotes masked."""

    def masked(quoted: re.Match[str]) -> str:
        return re.sub(r"\W", "_", quoted[1])

    found = itertools.islice(re.finditer(r"\S[^\n]{0,20000}", text), 2000)
    lines = [re.sub(r'"([^"]*)"', masked, match[0].rstrip(SPACE)) for match in found]
    content = [line for line in lines if not line.startswith(COMMENT_MARKS)]
    return (content or lines)[:200]


def _commas_mark_decimals(lines: list[str], separator: str | None) -> bool:
    """Whether, cut at this separator (None for spaces), the lines have commas only in numbers, as in "a b 0,5"."""
    rows = [line.split(separator) for line in lines if "," in line]
    # A title may hold commas too.
    rows = list(itertools.dropwhile(lambda cells: not any(map(is_number, cells)), rows))
    if not rows or not all(is_number(cell.strip()) for cells in rows for cell in cells if "," in cell):
        return False
    if len({len(cells) for cells in rows}) > 1:
        return False
    follow_two_names = all(len(cells) > 2 and "," not in cells[0] + cells[1] for cells in rows)
    is_matrix = len(rows[0]) > 3 or len({line.count(",") for line in lines}) > 1
    return follow_two_names or (is_matrix and all(len(cells) > 1 and all(map(is_number, cells[1:])) for cells in rows))


def _guess_separator(text: str) -> str:
    lines = _sample_lines(text)
    for line, separator in itertools.product(lines[:20], _SEPARATORS):
        if named_ends(line.split(separator)):
            return separator
    counts = {separator: sum(separator in line for line in lines) for separator in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    splittable = sum(len(line.split()) > 1 or best in line for line in lines)
    if not counts[best] or 2 * counts[best] < splittable:
        return SPACE
    if best == "," and _commas_mark_decimals(lines, "|"):
        return "|"
    if best == "," and _commas_mark_decimals(lines, None):
        return SPACE
    # Typed by hand: tabs on some lines and spaces on others, or several tabs to line columns up.
    tabs_are_uneven = len({line.rstrip().count("\t") for line in lines}) > 1
    words_are_even = len({len(line.split()) for line in lines}) == 1
    if best == "\t" and tabs_are_uneven and words_are_even:
        return SPACE
    return best
