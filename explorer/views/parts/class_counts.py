"""For the views of what a node hears: whom to show, and multisets of classes as table cells."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.comparison import histograms
from explorer.arrays import Array
from explorer.scene.items import Rect
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, TOKEN, Page
from explorer.scene.table import Drawn
from explorer.views.base import Context
from explorer.views.parts.focus import focus

_GAP = 7.0


def telling_nodes(context: Context, layer: int) -> list[int]:
    """The selected nodes or, of two graphs, a node of each whose class is commoner there than in the other."""
    if context.selection or context.graph.graph_count != 2:
        return focus(context)
    first, second = histograms(context.run, layer)
    surplus = (first - second)[context.run.ideal(layer)] * (1 - 2 * context.graph.parts)
    own_nodes = [np.flatnonzero(context.graph.parts == number) for number in (0, 1)]
    return [int(nodes[np.argmax(surplus[nodes])]) for nodes in own_nodes if len(nodes)]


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
