"""Tables whose columns share the page's width, and whose rows spread over its room."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array
from explorer.scene.items import Action, Group, Item, Rect
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, LINE, NAME_LINE, ROUNDING, ROW, SMALL, Page

BELOW_TABLE = 4.0
_GUTTER = 12.0
_WIDEST_GUTTER = 70.0
_PADDING = 4.0
_SYMBOL = 24.0
#: A name is never cut to less than this.
_NAME_WIDTH = 30.0
_SHORT_NAME = 64.0
_SHARE_FOR_NAMES = 0.8
_LOOSEST_ROW = 48.0
#: The height of a row in which a name takes two lines, and the least to which the others shrink for it.
WRAPPED_ROW = 2 * NAME_LINE + 3
_TIGHTEST_ROW = 19.0


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: Shorter wordings, of which the first that fits is written.
    shorter: Sequence[str] = ()
    colour: int | None = None
    bold: bool = False
    #: A legend's symbol, to stand before the text.
    symbol: Item | None = None
    #: Whether the text is the user's, of any length, and may be wrapped or cut.
    is_name: bool = False

    def _width(self, text: str) -> float:
        return text_width(text, CELL, self.bold) + (0 if self.symbol is None else _SYMBOL)

    @property
    def most(self) -> float:
        return self._width(self.text)

    @property
    def uncut(self) -> float:
        """The width of the shortest wording."""
        return min(map(self._width, (self.text, *self.shorter)))

    @property
    def least(self) -> float:
        return min(self.uncut, self._width("") + _NAME_WIDTH) if self.is_name else self.uncut

    def wording(self, width: float) -> str:
        wordings = (self.text, *self.shorter)
        return next((text for text in wordings if self._width(text) <= width + 0.01), wordings[-1])


class Drawn(NamedTuple):
    """A cell that holds a small picture. `draw` is given the page and the cell's area."""

    draw: Callable[[Page, Rect], object]
    least: float
    most: float


Cells = Sequence[str | Cell | Drawn]


class Row(NamedTuple):
    cells: Cells
    #: What the mouse does over the row, as for a Hotspot.
    nodes: Sequence[int] | Array = ()
    hint: str = ""
    action: Action | None = None
    tint: int = 0


def row_height(page: Page, rows: float) -> float:
    """The height at which that many rows, under a header, fill the page's room."""
    if page.compact:
        return ROW
    return float(np.clip((page.room - LINE - BELOW_TABLE) / max(rows, 1), ROW, _LOOSEST_ROW))


def _name_width(cell: Cell | Drawn) -> float:
    return cell.uncut if isinstance(cell, Cell) and cell.is_name else 0.0


def _columns(page: Page, header: Sequence[str], rows: list[list[Cell | Drawn]]) -> tuple[Array, Array]:
    """The left edge and the width of each column."""
    count = len(rows[0]) if rows else len(header)
    titles = [text_width(title, SMALL) for title in header] or [0.0] * count
    least = np.max([titles, *([cell.least for cell in row] for row in rows)], axis=0)
    most = np.max([titles, *([cell.most for cell in row] for row in rows)], axis=0)
    room = page.inner_width - 2 * _PADDING
    # Gutters narrow before a short name is cut.
    comfortable = np.clip(_SHORT_NAME, least, most).sum()
    names = np.max([[0.0] * count, *([_name_width(cell) for cell in row] for row in rows)], axis=0)
    whole = np.maximum(names, least).sum()
    if whole + _GUTTER / 2 * (count - 1) <= room:  # and before any name is, if that spares them all
        comfortable = max(comfortable, whole)
    gutters = np.clip(room - comfortable, _GUTTER / 2 * (count - 1), _GUTTER * (count - 1))
    widths = least.copy()
    spare = room - least.sum() - gutters
    # A cut name says less than a shorter list of numbers, so names go first.
    wanted = np.maximum(names - widths, 0)
    if wanted.any() and spare > 0:
        widths += wanted if wanted.sum() <= spare + 0.01 else wanted * _SHARE_FOR_NAMES * spare / wanted.sum()
        spare = room - widths.sum() - gutters
    # Columns that want little more are served first, so that one greedy column does not crowd out all the others.
    for served, column in enumerate(np.argsort(most - widths)):
        extra = np.clip(spare / (count - served), 0, most[column] - widths[column])
        widths[column] += extra
        spare -= extra
    widest_gutter = _WIDEST_GUTTER if page.compact else 2 * _WIDEST_GUTTER
    gutter = np.clip((room - widths.sum()) / max(count - 1, 1), _GUTTER / 2, widest_gutter)
    return page.margin + _PADDING + np.cumsum(widths + gutter) - widths - gutter, widths


def _write(page: Page, cell: Cell, area: Rect, to_the_right: bool) -> None:
    x, y, width, height = area
    middle = y + height / 2
    text = cell.wording(width)
    lines = 2 if height >= WRAPPED_ROW else 1
    if cell.symbol is not None:
        page.add(Group(x + 9, middle, [cell.symbol]))
        x += _SYMBOL
        width -= _SYMBOL
    if to_the_right:
        page.name(x + width, middle, text, CELL, width, lines, cell.colour, "end", cell.bold)
    else:
        page.name(x, middle, text, CELL, width, lines, cell.colour, bold=cell.bold)


def _row_heights(page: Page, rows: list[list[Cell | Drawn]], widths: Array, height: float, room: float) -> Array:
    """A row whose name is too long for one line grows, into the spare room or else at the cost of the others."""
    heights = np.full(len(rows), float(height))
    wraps = [any(_name_width(cell) > width + 0.01 for cell, width in zip(row, widths, strict=True)) for row in rows]
    if height >= WRAPPED_ROW or not any(wraps):
        return heights
    grown = np.where(wraps, WRAPPED_ROW, heights)
    lacking = grown.sum() - max(room, heights.sum())
    if page.compact or lacking <= 0:
        return grown
    others = len(rows) - sum(wraps)
    if lacking > others * (height - _TIGHTEST_ROW):
        return heights
    return np.where(wraps, WRAPPED_ROW, height - lacking / others)


def table(
    page: Page, header: Sequence[str], rows: Sequence[Row], align: str = "", height: float | None = None
) -> list[list[Rect]]:
    """Draw a table, and return the area of every cell.

    `align` has "l" or "r" for each column; by default all but the first are to the right. `height` is that of a row.
    """
    cells = [[Cell(cell) if isinstance(cell, str) else cell for cell in row.cells] for row in rows]
    lefts, widths = _columns(page, header, cells)
    align = align or "l".ljust(len(lefts), "r")
    height = height or row_height(page, len(rows))
    right = page.reach(max(float(lefts[-1] + widths[-1]) + _PADDING, page.width - page.margin))
    if header:
        for title, left, width, side in zip(header, lefts, widths, align, strict=True):
            x = left + width - text_width(title, SMALL) if side == "r" else left
            page.text(x, page.y + 8, title, SMALL, page.theme.muted)
            page.explain_terms(x, page.y + 8, title, SMALL)
        page.y += LINE
        page.line(page.margin, page.y - 1, right, page.y - 1)
    areas = []
    heights = _row_heights(page, cells, widths, height, page.room - BELOW_TABLE)
    for number, (row, height) in enumerate(zip(rows, heights.tolist(), strict=True)):
        band = (page.margin, page.y, right - page.margin, height)
        if row.tint:
            page.box(band, row.tint, rounding=ROUNDING)
        elif number < len(rows) - 1:
            page.line(page.margin, page.y + height, right, page.y + height, page.theme.panel)
        areas.append([(float(left), page.y, float(width), height) for left, width in zip(lefts, widths, strict=True)])
        drawn = page.column(0)
        for cell, area, side in zip(cells[number], areas[-1], align, strict=True):
            if isinstance(cell, Drawn):
                cell.draw(drawn, area)
            else:
                _write(drawn, cell, area, side == "r")
        page.add(*drawn.items)
        # The row answers the mouse in place of a cell that only has a hint, but not of one that can be clicked.
        page.hotspots += [spot for spot in drawn.hotspots if not (spot.action or spot.nodes)]
        if len(row.nodes) or row.hint or row.action:
            page.spot(band, row.nodes[:1000], row.hint, row.action)
        page.hotspots += [spot for spot in drawn.hotspots if spot.action or spot.nodes]
        page.y += height
    page.y += BELOW_TABLE
    return areas
