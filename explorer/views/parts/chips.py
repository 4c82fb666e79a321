"""Small labelled boxes that stand for nodes or links, in rows that wrap."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.arrays import Array
from explorer.scene.items import Action
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, ROUNDING, Page

CHIP = 22.0
_PADDING = 7.0


class Chip(NamedTuple):
    label: str
    nodes: Sequence[int] | Array
    action: Action | None = None
    chosen: bool = False

    @property
    def width(self) -> float:
        return text_width(self.label, CELL) + 2 * _PADDING


def chips(page: Page, entries: Sequence[Chip], indent: float = 0) -> None:
    rows = page.column(page.inner_width - indent)
    theme = page.theme
    for chip, rect in zip(entries, rows.flow([min(chip.width, rows.width) for chip in entries], CHIP), strict=True):
        x, y, width, _ = rect
        rows.box(rect, theme.panel, theme.accent if chip.chosen else 0, ROUNDING)
        rows.text(x + _PADDING, y + CHIP / 2, fitted(chip.label, CELL, width - 2 * _PADDING), CELL)
        rows.spot(rect, chip.nodes, chip.label, chip.action)
    page.place(rows.scene(), page.margin + indent, page.y)
    page.y += rows.y
