"""What the shapes and dashes on the canvas mean, down its left side."""

import numpy as np

from explorer.graph import Column, Graph
from explorer.scene.drawing import Look
from explorer.scene.items import SHAPES, Group, Item
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page, dot, stroke
from explorer.scene.palette import relation_style, translucent

_ROW, _TOP, _NAME_WIDTH = 15.0, 26.0, 110.0
_MAX_ROWS = 12


def _named(column: Column | None) -> list[tuple[int, str]]:
    if column is None:
        return []
    return [(code, (column.levels or ())[code]) for code in np.flatnonzero(np.bincount(column.values + 1)[1:]).tolist()]


def key_items(graph: Graph, look: Look, hidden: tuple[str, ...], height: float) -> list[Item]:
    painted_over = any(len(mark.edges) == graph.edge_count for mark in look.overlay.highlights)
    theme, types, relations = look.theme, _named(graph.node_types), _named(None if painted_over else graph.relations)
    room = min(_MAX_ROWS, int((height - _TOP) // _ROW) - 1)
    if room < 1 or not (types or relations):
        return []
    entries: list[tuple[Item, str]] = [
        *((dot(0, (code + 1) % len(SHAPES), theme.muted), name) for code, name in types[:room]),
        *((stroke(*relation_style(code)), "hidden: " * (name in hidden) + name) for code, name in relations[:room]),
    ]
    entries = [(symbol, fitted(name, SMALL, _NAME_WIDTH)) for symbol, name in entries[:room]]
    if more := len(types) + len(relations) - len(entries):
        entries.append((dot(0), f"and {more:,} more"))
    page = Page(_NAME_WIDTH, theme)
    width = 31 + max(text_width(name, SMALL) for _, name in entries)
    page.box((4, _TOP, width, _ROW * len(entries)), translucent(theme.background, 0.8))
    for number, (symbol, name) in enumerate(entries):
        y = _TOP + (number + 0.5) * _ROW
        page.add(Group(17, y, [symbol]))
        page.text(31, y, name, SMALL, theme.muted)
    return page.items
