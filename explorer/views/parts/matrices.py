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
_LARGEST_CELL = 44.0
#: A longer name does not head a column. Rows and columns then get letters.
_WIDEST_HEADING = 28.0
_WIDEST_NAME = 72.0
_SIGN = 18.0
#: The height of a matrix's title and its columns' headings.
_HEAD = 2 * LINE


def entry_text(value: float) -> str:
    if value == round(value) and abs(value) < 1e5:
        return short_number(value, 5)
    if abs(value) < 10:
        return f"{value:.3f}".replace("-", "−")
    if abs(value) < 1000:
        return f"{value:.1f}".replace("-", "−")
    return short_number(value, 3)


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

    @property
    def _gutter(self) -> float:
        widest = min(max(text_width(name, SMALL) for name in self.names), _WIDEST_NAME)
        return widest + GAP + (16 if self._has_letters else 0)

    def _least_cell_width(self, matrix: Matrix) -> float:
        texts = {*map(entry_text, np.unique(matrix.values).tolist()), *self._headings(matrix)}
        return max(_SMALLEST_CELL, max(text_width(text, SMALL) for text in texts) + 5)

    def cell_size(self, width: float, height: float) -> float:
        """The side of the largest cells that fit, or 0. Cells with long numbers are wider."""
        lines = [[(self._least_cell_width(each), each.values.shape[1]) for each in line] for line in self.lines]
        tallest = ((height + GAP) / len(lines) - _HEAD - GAP) / len(self.names)
        room = width - self._gutter
        for size in np.arange(min(tallest, _LARGEST_CELL), _SMALLEST_CELL - 0.01, -0.5).tolist():
            widths = [sum(max(least, size) * count + _SIGN for least, count in line) - _SIGN for line in lines]
            if max(widths) <= room:
                return size
        return 0.0

    def _draw_matrix(self, page: Page, matrix: Matrix, left: float, size: float) -> float:
        """Returns its right end."""
        theme = page.theme
        rows, columns = matrix.values.shape
        width = max(self._least_cell_width(matrix), size)
        type_size = min(SMALL * width / self._least_cell_width(matrix), max(SMALL, 0.42 * size))
        top = page.y + _HEAD
        page.text(left + columns * width / 2, page.y + LINE / 2, matrix.title, CELL, anchor="middle", bold=True)
        for column, heading in enumerate(self._headings(matrix)):
            page.text(left + (column + 0.5) * width, top - LINE / 2, heading, SMALL, theme.muted, "middle")
        for (row, column), value in np.ndenumerate(matrix.values):
            area = (left + column * width, top + row * size, width, size)
            fill = theme.panel if value else theme.background
            if matrix.is_marked[row, column]:
                fill = int(mixed(theme.background, theme.accent, 0.32))
            page.box(area, fill, theme.rule)
            ink = theme.ink if value else theme.muted
            page.text(area[0] + width / 2, area[1] + size / 2, entry_text(value), type_size, ink, "middle")
            page.hotspots.append(matrix.hotspot(area, row, column))
        page.box((left, top, columns * width, rows * size), 0, theme.edge)
        return page.reach(left + columns * width)

    def draw(self, page: Page, size: float) -> None:
        size = max(size, _SMALLEST_CELL)
        height = len(self.names) * size
        for number, line in enumerate(self.lines):
            if number:
                page.y += GAP
            x = page.margin + self._gutter
            for row, name in enumerate(self.names):
                y = page.y + _HEAD + (row + 0.5) * size
                page.text(x - GAP, y, fitted(name, SMALL, _WIDEST_NAME), SMALL, page.theme.muted, "end")
                if self._has_letters:
                    page.text(page.margin, y, ascii_lowercase[row], SMALL)
            for place, matrix in enumerate(line):
                if place:
                    page.text(x + _SIGN / 2, page.y + _HEAD + height / 2, matrix.sign, 15, anchor="middle")
                    x += _SIGN
                x = self._draw_matrix(page, matrix, x, size)
            page.y += _HEAD + height
