"""The rows along the top of a canvas: its title, and what the colours, shapes and dashes mean."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.render.painting import overlay_image
from explorer.scene.drawing import Look
from explorer.scene.items import Boxes, Group, Item, Texts
from explorer.scene.legend import (
    Entry,
    colour_entries,
    edge_kind_entries,
    relation_entries,
    ring_entries,
    selected_class_entries,
    type_entries,
)
from explorer.scene.lettering import fitted, text_width
from explorer.scene.palette import Theme, translucent

#: In place of a relation's name: the entry that lists them all.
ALL_RELATIONS = "\0"
TITLE_JOINT = "  ·  "
_SIZE = 11.5
_TOP = 10.0
_MARGIN = 10.0
_ROW = 19.0
#: The first rows are always kept free, so that the graph stays still as entries come and go. The menu is beside them.
_FIRST_ROWS, _MAX_ROWS = 2, 4
_SYMBOL_WIDTH = 22.0
_GAP = 10.0
_MAX_LABEL_WIDTH = 290.0
_MORE_WIDTH = 130.0


class Key:
    """Entries flow from `left`, in rows `width` long. The first rows leave `menu_width` free at the right."""

    def __init__(self, theme: Theme, left: float = 0, width: float = 0, menu_width: float = 0, zoom: float = 1) -> None:
        self._theme = theme
        self._zoom = zoom
        self._left = left / zoom + _MARGIN
        self._right = (left + width) / zoom - _MARGIN
        self._menu_width = menu_width / zoom
        self._x = self._left
        self._row = 0
        self._items: list[Item] = []
        self._image: QImage | None = None
        self.labels: list[str] = []
        self._relations: list[tuple[QRectF, str]] = []

    @property
    def height(self) -> float:
        return self._zoom * (_TOP + _ROW * max(self._row + 1, _FIRST_ROWS))

    def image(self, pixel_ratio: float) -> QImage:
        if self._image is None:
            items = [Group(0, 0, self._items, self._zoom)]
            self._image = overlay_image(items, (self._right + _MARGIN) * self._zoom, self.height, pixel_ratio)
        return self._image

    def relation_at(self, point: QPointF) -> str | None:
        return next((name for rect, name in self._relations if rect.contains(point / self._zoom)), None)

    def place_of(self, relation: str) -> QPointF:
        return next(rect.center() * self._zoom for rect, name in self._relations if name == relation)

    def _end_of(self, row: int) -> float:
        return self._right - self._menu_width if row < _FIRST_ROWS else self._right

    def _take(self, width: float, spare: float = 0) -> QRectF | None:
        """The next place of that width, if there is one that leaves `spare` room in the last row."""
        x, row = self._x, self._row
        while x + width > self._end_of(row) and row < _MAX_ROWS:
            x = self._left
            row += 1
        if row >= _MAX_ROWS or (row == _MAX_ROWS - 1 and x + width + spare > self._right):
            return None
        self._x = x + width + _GAP
        self._row = row
        return QRectF(x, _TOP + row * _ROW, width, _ROW)

    def _write(self, rect: QRectF, symbol: Item | None, text: str, colour: int, bold: bool = False) -> None:
        """On a patch, as a graph that is panned or zoomed passes underneath."""
        patch = np.array([rect.adjusted(-_GAP / 2, 0, _GAP / 2, 0).getRect()])
        self._items.append(Boxes(patch, translucent(self._theme.background, 0.9)))
        x, y = rect.left(), rect.center().y()
        if symbol is not None:
            self._items.append(Group(x + 9, y, [symbol]))
            x += _SYMBOL_WIDTH
        self._items.append(Texts(np.array([[x, y]]), [text], _SIZE, colour, bold=bold))
        self.labels.append(text)

    def add_title(self, title: str, is_active: bool) -> None:
        """A title that is too long for the first row breaks between its parts, so that it still starts there."""
        colour = self._theme.accent if is_active else self._theme.muted
        lines: list[str] = []
        for part in filter(None, title.split(TITLE_JOINT)):
            room = self._end_of(max(len(lines) - 1, 0)) - self._left
            if lines and text_width(lines[-1] + TITLE_JOINT + part, _SIZE, bold=True) <= room:
                lines[-1] += TITLE_JOINT + part
            else:
                lines.append(part)
        for number, line in enumerate(lines):
            if number:
                self._x = self._left
                self._row += 1
            text = fitted(line, _SIZE, self._right - self._left, bold=True)
            rect = self._take(text_width(text, _SIZE, bold=True))
            if rect is not None:
                self._write(rect, None, text, colour, bold=True)

    def _add(
        self, entries: Sequence[Entry], noun: str, chosen: str | None = None
    ) -> tuple[list[QRectF], QRectF | None]:
        """The places of the entries that fit, and that of the count of the others."""
        places: list[QRectF] = []
        for symbol, label in entries:
            is_chosen = label == chosen
            text = fitted(label, _SIZE, _MAX_LABEL_WIDTH, is_chosen)
            rect = self._take(_SYMBOL_WIDTH + text_width(text, _SIZE, is_chosen), _MORE_WIDTH)
            if rect is None:
                more = f"{len(entries) - len(places):,} more {noun}"
                rest = self._take(text_width(more, _SIZE))
                if rest is not None:
                    self._write(rest, None, more, self._theme.accent if "▾" in noun else self._theme.muted)
                return places, rest
            self._write(rect, symbol, text, self._theme.ink if is_chosen else self._theme.muted, is_chosen)
            places.append(rect)
        return places, None

    def add_colours(self, look: Look, only_rings: bool, of_both: bool = False) -> None:
        """While a layer is under way the fills change, and only the rings keep their meaning."""
        entries = ring_entries(look) if only_rings else colour_entries(look)
        has_counts = len(entries) > len(ring_entries(look))
        if of_both and has_counts:
            symbol, label = entries[0]
            entries[0] = symbol, f"in A and B, {label}"
        self._add(entries, "colours")

    def add_selected_classes(self, graph: Graph, look: Look) -> None:
        self._add(selected_class_entries(graph, look), "classes")

    def add_graph(
        self, graph: Graph, look: Look, hidden: Sequence[str], chosen: str | None, edges: Array | None
    ) -> None:
        """Node types, and the relations of `edges` (by default all), which can be clicked."""
        self._add(type_entries(graph, look), "types")
        if any(len(mark.edges) == graph.edge_count for mark in look.overlay.highlights):
            return  # a view has painted over them
        self._add(edge_kind_entries(look), "kinds of edge")
        entries = relation_entries(graph, edges)
        if len(entries) > 6:
            entries.sort(key=lambda entry: entry[1] != chosen)
        labelled = [(symbol, f"hidden: {name}" if name in hidden else name) for symbol, name in entries]
        places, rest = self._add(labelled, "relations ▾", chosen)
        self._relations = [(rect, name) for rect, (_, name) in zip(places, entries, strict=False)]
        if rest is not None:
            self._relations.append((rest, ALL_RELATIONS))
