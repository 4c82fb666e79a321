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
from explorer.formats.values import guessed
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
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, eq=False)
class Rows:
    """Row r holds the texts `pool[codes[starts[r] + c]]` for c below `widths[r]`. No row is empty or ends in a gap."""

    pool: list[str]
    codes: Array
    starts: Array
    widths: Array
    #: Each row's line in the file, from 1.
    lines: Array
    #: Whether the row starts with an unquoted comment mark.
    marked: Array
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, kept: slice | Array) -> Rows:
        return replace(
            self, starts=self.starts[kept], widths=self.widths[kept], lines=self.lines[kept], marked=self.marked[kept]
        )

    @cached_property
    def width(self) -> int:
        return int(self.widths.max(initial=0))

    def without_first_column(self) -> Rows:
        return replace(self, starts=self.starts + 1, widths=self.widths - 1)

    def transposed(self) -> Rows:
        """Each column as a row. The rows must be full."""
        count, codes = self.width, self.block(range(self.width)).T.ravel()
        widths, lines = np.full(count, len(self), dtype=np.int32), np.full(count, self.lines[0])
        return Rows(
            self.pool, codes, np.arange(count) * len(self), widths, lines, np.zeros(count, bool), self.separator
        )

    def with_plain_integers(self, columns: Sequence[int]) -> Rows:
        """With 3.000e+00 as 3 in these columns of names, if they hold only numbers."""
        sample = "".join(self.pool).lower()
        if "e+0" not in sample and "e+1" not in sample:
            return self
        used = np.flatnonzero(self.holds(self.block(columns))).tolist()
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
        limits.check_count(len(self) * len(columns), limits.MAX_CELLS, "cells")
        return np.stack([self.at(column) for column in columns], axis=1)

    def holds(self, codes: Array) -> Array:
        """A mask over the pool of the texts among `codes`."""
        mask = np.zeros(len(self.pool), dtype=bool)
        mask[codes] = True
        mask[EMPTY] = False
        return mask

    def text_column(self, codes: Array) -> Column:
        """The codes as text, with its levels in the order of first appearance."""
        flat = codes.ravel()
        first = first_members(flat)
        first[:1] = len(flat)
        used = flat[np.sort(first[first < len(flat)])]
        numbers = np.full(max(len(first), 1), -1, dtype=np.int64)
        numbers[used] = np.arange(len(used))
        return Column(numbers[codes], tuple(self.texts(used)))

    def column(self, column: int) -> Column:
        return self.text_column(self.at(column)).as_numbers()

    def numbers(self, codes: Array) -> Array | None:
        """The codes as numbers of the same shape, or None if any is text."""
        column = guessed(self.text_column(codes))
        return None if column.is_text else column.values

    def number_table(self, width: int, *, whole: bool = False) -> Array:
        """For formats that fix the layout: every row must be so many numbers."""
        codes = self.block(range(max(width, 1)))
        parse = _whole_number if whole else float
        values = np.zeros(len(self.pool), dtype=np.int64 if whole else np.float64)
        fits = np.zeros(len(self.pool), dtype=bool)
        for code in np.flatnonzero(self.holds(codes)).tolist():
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
        codes = np.array(list(map(merged.__getitem__, cleaned)), dtype=np.int32)[codes]
        pool = list(merged)
    ends = np.flatnonzero(codes == END)
    starts = np.concatenate([[0], ends[:-1] + 1])[: len(ends)]
    if (codes == EMPTY).any():
        last_filled = np.maximum.accumulate(np.where(codes > END, np.arange(len(codes), dtype=np.int32), -1))
        ends = last_filled[ends] + 1
    is_marked = np.fromiter(map(str.startswith, pool, itertools.repeat(COMMENT_MARKS)), bool, len(pool))
    lines = np.arange(1, len(starts) + 1, dtype=np.int32) if lines is None else lines
    rows = Rows(pool, codes, starts, (ends - starts).astype(np.int32), lines, is_marked[codes[starts]], separator)
    return rows if (rows.widths > 0).all() else rows[rows.widths > 0]


def rows_of(records: Iterable[tuple[int, Sequence[str]]], separator: str | None = None) -> Rows:
    """Rows from pairs of a line number and its cells."""
    pool, codes, lines = new_pool(), array("i"), array("i")
    for line, cells in records:
        if not line % 50_000:
            report("Reading")
        codes.extend(map(pool.__getitem__, cells))
        codes.append(END)
        lines.append(line)
    return _rows(list(pool), np.array(codes, dtype=np.int32), separator, np.array(lines))


def _split_quoted(text: str, separator: str) -> Rows:
    quoted_starts, done = [], 0

    def lines() -> Iterator[str]:
        for number, line in enumerate(itertools.chain.from_iterable(map(io.StringIO, chunks(text))), 1):
            if line.lstrip().startswith('"'):
                quoted_starts.append(number)
            if line.startswith(("# ", "% ")) and line.count('"') % 2 and reader.line_num == done:
                line = line.replace('"', "")
            if separator == SPACE and "\t" in line:
                line = re.sub(r'("[^"]*")|\t', lambda found: found[1] or SPACE, line)
            yield line.strip(SPACE) if separator == SPACE else line
        yield "\0"

    def records() -> Iterator[tuple[int, list[str]]]:
        nonlocal done
        try:
            for cells in reader:
                if cells == ["\0"]:
                    return
                if cells and cells[-1].endswith("\0"):
                    break
                yield done + 1, cells
                done = reader.line_num
        except csv.Error:
            pass  # Its one complaint here is of a cell over 128 kB, which is what an open quote makes.
        raise ExplorerError(f"line {done + 1}: a quotation mark is never closed")

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    rows = rows_of(records(), separator)
    return replace(rows, marked=rows.marked & ~np.isin(rows.lines, quoted_starts))


def split_rows(text: str, separator: str | None = None) -> Rows:
    if stated := re.match(r'"?sep=(.)"?[,;\t]*\n', text):  # Excel's hint
        text, separator = text[stated.end() - 1 :], separator or stated[1]
    if "#" in text:
        text = _AFTER_NUMBERS.sub(r"\1", text)
    separator = _SEPARATOR_NAMES.get(separator.lower(), separator) if separator else _guess_separator(text)
    if len(separator) != 1 or separator in '"\n\r\0':
        raise ExplorerError(f"--separator takes one character, tab, space, comma or semicolon, not {separator!r}")
    if separator == SPACE and "#" in text:
        text = _AFTER_WORDS.sub(r"\1", text)
    return _split_quoted(text, separator) if '"' in text else _rows(*coded_cells(text, separator), separator)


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
