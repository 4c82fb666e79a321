"""Multisets of classes, as table cells."""

from collections.abc import Sequence

import numpy as np

from explorer.arrays import Array
from explorer.scene.items import Rect
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, TOKEN, Page
from explorer.scene.table import Drawn

_GAP = 7.0


def multiset_cell(page: Page, members: Array) -> Drawn:
    """Each class with its count, as many as fit, and how many classes are left over."""
    classes, counts = np.unique(members, return_counts=True)
    entries = list(zip(classes[:12].tolist(), counts[:12].tolist(), strict=True))
    widths = [_draw_entry(page.column(0), 0, 0, *entry) for entry in entries]
    room_for_rest = text_width(f"+{len(classes):,}", CELL)

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        shown = _fitting(widths, len(classes), width, room_for_rest)
        for entry in entries[:shown]:
            x = _draw_entry(page, x, y + height / 2, *entry)
        if shown < len(classes):
            page.text(x, y + height / 2, f"+{len(classes) - shown:,}", CELL, page.theme.muted)

    most = sum(widths) if len(entries) == len(classes) else sum(widths) + room_for_rest
    return Drawn(draw, min(most, max(widths, default=0) + room_for_rest), most)


def _fitting(widths: Sequence[float], total: int, room: float, room_for_rest: float) -> int:
    if len(widths) == total and sum(widths) <= room + 0.01:
        return total
    return int(np.searchsorted(np.cumsum(widths), room - room_for_rest + 0.01))


def _draw_entry(page: Page, x: float, y: float, number: int, count: int) -> float:
    x = page.token(x, y, number, TOKEN)
    if count > 1:
        x = page.text(x + 2, y, f"×{count:,}", CELL)
    return x + _GAP
