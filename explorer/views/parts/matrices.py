"""Small matrices of numbers, each with a row for some of the graph's nodes, as large as the room allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import Hotspot, Rect
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, GAP, LINE, SMALL, Page
from explorer.scene.palette import mixed

MAX_ROWS = len(ascii_lowercase)
_SMALLEST_CELL = 18.0
_LARGEST_CELL = 64.0
#: Larger cells than this hold larger type.
_ROOMY_CELL = 30.0
#: In a tall room, cells may be this many times as high as they are wide.
_TALLEST_CELL = 1.6
#: A longer name does not head a column. Rows and columns then get letters.
_WIDEST_HEADING = 28.0
_LETTER = 16.0
#: The share of the width that the rows' names may take.
_NAMES_SHARE = 0.5
_SIGN = 18.0
#: The height of a matrix's title and its columns' headings.
_HEAD = 2 * LINE


def entry_text(value: float) -> str:
    if value == round(value) and abs(value) < 1e5:
        return short_number(value, 5)
    if abs(value) < 0.0005:
        return "0.000"
    if abs(value) < 10:
        return f"{value:.3f}".replace("-", "−")
    if abs(value) < 1000:
        return f"{value:.1f}".replace("-", "−")
    return short_number(value, 3)


def _type_scale(size: float) -> float:
    return float(np.clip(size / _ROOMY_CELL, 1, 1.4))


def _cell_width(least: float, size: float) -> float:
    return max(least * _type_scale(size), size)


@dataclass(frozen=True)
class Matrix:
    title: str
    values: Array
    #: The cells to shade.
    is_marked: Array
    #: What the mouse does over a cell, given its area, row and column.
    hotspot: Callable[[Rect, int, int], Hotspot]
    #: Those of its columns. Without any, the columns are the same nodes as the rows.
    headings: Sequence[str] = ()
    #: What stands between it and the matrix before, such as "=".
    sign: str = ""


class Arrangement(NamedTuple):
    """Matrices in lines, with the names of the rows at the left of each line."""

    lines: Sequence[Sequence[Matrix]]
    names: Sequence[str]

    @property
    def _has_letters(self) -> bool:
        return max(text_width(name, SMALL) for name in self.names) > _WIDEST_HEADING

    def _headings(self, matrix: Matrix) -> Sequence[str]:
        if matrix.headings:
            return matrix.headings
        return ascii_lowercase[: len(self.names)] if self._has_letters else self.names

    def _gutter(self, line: int, width: float) -> float:
        """Below the first line, letters alone stand for long names."""
        if line and self._has_letters:
            return _LETTER
        widest = min(max(text_width(name, SMALL) for name in self.names), _NAMES_SHARE * width)
        return widest + GAP + (_LETTER if self._has_letters else 0)

    def _least_cell_width(self, matrix: Matrix) -> float:
        texts = set(map(entry_text, np.unique(matrix.values).tolist()))
        widest_heading = max(text_width(heading, SMALL) for heading in self._headings(matrix))
        return max(_SMALLEST_CELL, widest_heading + 4, max(text_width(text, SMALL) for text in texts) + 8)

    def _line_widths(self, width: float) -> Callable[[float], list[float]]:
        """From the side of a cell to the width of each line, with its names."""
        lines = [[(self._least_cell_width(each), each.values.shape[1]) for each in line] for line in self.lines]
        gutters = [self._gutter(number, width) for number in range(len(lines))]

        def widths(size: float) -> list[float]:
            return [
                gutter + sum(_cell_width(least, size) * count + _SIGN for least, count in line) - _SIGN
                for gutter, line in zip(gutters, lines, strict=True)
            ]

        return widths

    def _row_height(self, height: float) -> float:
        return ((height + GAP) / len(self.lines) - _HEAD - GAP) / len(self.names)

    def cell_size(self, width: float, height: float) -> float:
        """The side of the largest cells that fit, or 0. Cells with long numbers are wider."""
        widths = self._line_widths(width)
        sizes = np.arange(min(self._row_height(height), _LARGEST_CELL), _SMALLEST_CELL - 0.01, -0.5).tolist()
        return next((size for size in sizes if max(widths(size)) <= width), 0.0)

    def _draw_matrix(self, page: Page, matrix: Matrix, left: float, size: float, tall: float) -> float:
        """Returns its right end."""
        theme = page.theme
        rows, columns = matrix.values.shape
        width = _cell_width(self._least_cell_width(matrix), size)
        type_size = SMALL * _type_scale(size)
        top = page.y + _HEAD
        page.text(left + columns * width / 2, page.y + LINE / 2, matrix.title, CELL, anchor="middle", bold=True)
        for column, heading in enumerate(self._headings(matrix)):
            page.text(left + (column + 0.5) * width, top - LINE / 2, heading, SMALL, theme.muted, "middle")
        for (row, column), value in np.ndenumerate(matrix.values):
            area = (left + column * width, top + row * tall, width, tall)
            fill = int(mixed(theme.panel, theme.ink, 0.025)) if value else theme.background
            if matrix.is_marked[row, column]:
                fill = int(mixed(theme.background, theme.accent, 0.32))
            page.box(area, fill, theme.rule)
            ink = theme.ink if value else theme.muted
            page.text(area[0] + width / 2, area[1] + tall / 2, entry_text(value), type_size, ink, "middle")
            page.hotspots.append(matrix.hotspot(area, row, column))
        page.box((left, top, columns * width, rows * tall), 0, theme.edge)
        return page.reach(left + columns * width)

    def _write_names(self, page: Page, left: float, gutter: float, tall: float) -> None:
        room = gutter - GAP - (_LETTER if self._has_letters else 0)
        for row, name in enumerate(self.names):
            y = page.y + _HEAD + (row + 0.5) * tall
            if self._has_letters:
                page.text(left + gutter - _LETTER + 2, y, ascii_lowercase[row], SMALL)
            if room > 0:
                page.text(left + room, y, fitted(name, SMALL, room), SMALL, page.theme.muted, "end")

    def draw(self, page: Page, size: float) -> None:
        """On screen each line is centred, and the rows spread over the page's room."""
        size = max(size, _SMALLEST_CELL)
        tall = size if page.compact else float(np.clip(self._row_height(page.room), size, _TALLEST_CELL * size))
        height = len(self.names) * tall
        widths = self._line_widths(page.inner_width)(size)
        for number, line in enumerate(self.lines):
            if number:
                page.y += GAP
            x = page.margin + max(page.inner_width - widths[number], 0) / 2
            gutter = self._gutter(number, page.inner_width)
            self._write_names(page, x, gutter, tall)
            x += gutter
            for place, matrix in enumerate(line):
                if place:
                    page.text(x + _SIGN / 2, page.y + _HEAD + height / 2, matrix.sign, 15, anchor="middle")
                    x += _SIGN
                x = self._draw_matrix(page, matrix, x, size, tall)
            page.y += _HEAD + height
