"""Lays out a Scene from the top down: sentences, formulas, buttons, legends and pictures.

`panes` and `table` add columns and tables. All of them share the sizes of type and the gaps that are named here.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import (
    ANCHOR_SHARES,
    Action,
    Anchor,
    Boxes,
    Formula,
    Group,
    Hotspot,
    Item,
    Lines,
    Marks,
    Overlay,
    Rect,
    Scene,
    Texts,
)
from explorer.scene.lettering import fitted, name_in_lines, text_width, typeset, wrapped
from explorer.scene.palette import ClassStyles, Theme, class_name, diverging, ink_on
from explorer.scene.terms import terms_in

#: The sizes of type: sentences, table cells, and labels. Nothing is smaller.
SIZE = 13.0
CELL = 12.0
SMALL = 11.0
#: The heights of a line of labels, and of a row of a table or of buttons.
LINE = 18.0
ROW = 22.0
#: From one line of a wrapped name to the next.
NAME_LINE = 13.0
MARGIN = 12.0
GAP = 6.0
ROUNDING = 6.0
#: The radius of a class's mark.
TOKEN = 10.0

_LEADING = 1.35
_COMPARED_ENTRIES = 12
_BUTTON_PADDING = 9.0

#: A symbol, drawn within 10 points of (0, 0), and its meaning.
LegendEntry = tuple[Item, str]


class Button(NamedTuple):
    label: str
    action: Action
    hint: str = ""
    chosen: bool = False

    @property
    def width(self) -> float:
        return text_width(self.label, SMALL) + 2 * _BUTTON_PADDING


def vector_text(values: Array, most: int = 4) -> str:
    """Such as "(0.5, 0.5)", or the first entries of a long vector, all to the fourth digit of the largest."""
    largest = float(np.abs(values[:_COMPARED_ENTRIES]).max(initial=0))
    decimals = max(3 - int(np.floor(np.log10(largest))), 0) if 0 < largest < np.inf else 0
    shown = [short_number(round(float(value), decimals)) for value in values[:most]]
    if len(values) == 1:
        return shown[0]
    if len(values) > most:
        shown.append("…")
    return f"({', '.join(shown)})"


class Page:
    """`y` is the top of the free space. Methods that take a position draw there; the others draw at `y` and move it.

    `height` is the room that the page should fill. Content may need more, and then scrolls. A `compact` page, as for
    paper, does not spread its rows to fill the room.
    """

    def __init__(
        self,
        width: float,
        theme: Theme,
        styles: ClassStyles | None = None,
        margin: float = MARGIN,
        height: float = 0.0,
        compact: bool = False,
    ) -> None:
        self.width = width
        self.height = height
        self.theme = theme
        self.styles = styles or ClassStyles()
        self.margin = margin
        self.compact = compact
        #: Whether `panes` may enlarge what would leave its room blank.
        self.may_magnify = not compact
        self.y = margin
        self.items: list[Item] = []
        self.hotspots: list[Hotspot] = []
        self._right = 0.0

    @property
    def inner_width(self) -> float:
        return self.width - 2 * self.margin

    @cached_property
    def footer(self) -> Page:
        """What stands below all else. Write it before the pictures, so that `room` allows for it."""
        return self.column(self.inner_width)

    @property
    def room(self) -> float:
        """The height that is left above the footer."""
        footer = self.footer.y + GAP if self.footer.items else 0
        return max(self.height - self.y - self.margin - footer, 0)

    # Blocks, each below the one before

    def paragraph(self, text: str, size: float = SIZE, colour: int | None = None, bold: bool = False) -> None:
        for line in wrapped(text, size, self.inner_width, bold):
            middle = self.y + size * _LEADING / 2
            self.text(self.margin, middle, line, size, colour, bold=bold)
            self.explain_terms(self.margin, middle, line, size, bold)
            self.y += size * _LEADING
        self.y += 4

    def heading(self, text: str) -> None:
        self.paragraph(text, bold=True)

    def note(self, text: str) -> None:
        self.paragraph(text, SMALL, self.theme.muted)

    def caption(self, title: str, remark: str = "") -> None:
        """The title of a picture or a table. The remark follows it, on the same line if there is room."""
        remark_width = 8 + text_width(remark, SMALL) if remark else 0
        if text_width(title, CELL, True) + remark_width > self.inner_width + 0.01:
            self.paragraph(title, CELL, bold=True)
            if remark:
                self.y -= 4
                self.note(remark)
            return
        middle = self.y + CELL * _LEADING / 2
        end = self.text(self.margin, middle, title, CELL, bold=True)
        if remark:
            self.text(end + 8, middle, remark, SMALL, self.theme.muted)
        self.y += CELL * _LEADING + 4

    def formula(self, latex: str, size: float = 16.0) -> None:
        outlines, width, height = typeset(latex)
        size = min(size, self.inner_width / width)
        placed = [outline * size + [self.margin, self.y] for outline in outlines]
        self.add(Formula(latex, (self.margin, self.y, width * size, height * size), size, placed, self.theme.ink))
        self.y += height * size + GAP

    def flow(self, widths: Sequence[float], height: float, gap: float = 4.0) -> list[Rect]:
        """Places for things of these widths, in rows that wrap."""
        x = self.margin
        places = []
        for width in widths:
            if x > self.margin and x + width > self.width - self.margin + 0.01:
                x = self.margin
                self.y += height + min(gap, GAP)
            places.append((x, self.y, width, height))
            x += width + gap
        if places:
            self.y += height + min(gap, GAP)
        return places

    def buttons(self, buttons: Sequence[Button]) -> None:
        for button, (x, y, _, _) in zip(buttons, self.flow([each.width for each in buttons], ROW), strict=True):
            self.button(x, y + ROW / 2, button)

    def legend(self, entries: Sequence[LegendEntry]) -> None:
        labels = [fitted(label, SMALL, self.inner_width - 32) for _, label in entries]
        places = self.flow([text_width(label, SMALL) + 32 for label in labels], LINE, gap=0)
        for (symbol, _), label, (x, y, _, _) in zip(entries, labels, places, strict=True):
            self.add(Group(x + 10, y + LINE / 2, [symbol]))
            self.text(x + 23, y + LINE / 2, label, SMALL)
            self.explain_terms(x + 23, y + LINE / 2, label, SMALL)

    def picture(self, least: float = 120.0, most: float = np.inf) -> Rect:
        """The place for a picture that takes the remaining room."""
        height = max(min(self.room, most), least)
        self.y += height
        return self.margin, self.y - height, self.inner_width, height

    # Pages within pages

    def column(self, width: float, height: float = 0.0) -> Page:
        """A page of its own, to be put here with `place` or `side_by_side`."""
        inner = Page(width, self.theme, self.styles, 0, height, self.compact)
        inner.may_magnify = self.may_magnify
        return inner

    def place(self, scene: Scene, x: float, y: float, scale: float = 1.0) -> None:
        self.add(Group(x, y, scene.items, scale))
        for spot in scene.hotspots:
            left, top, width, height = (length * scale for length in spot.rect)
            self.hotspots.append(replace(spot, rect=(left + x, top + y, width, height)))
        self.reach(x + scene.width * scale)

    def side_by_side(self, columns: Sequence[Page], gap: float = 24.0) -> None:
        scenes = [column.scene() for column in columns]
        x = self.margin
        for scene in scenes:
            self.place(scene, x, self.y)
            x += scene.width + gap
        self.y += max(scene.height for scene in scenes)

    def end_footer(self) -> None:
        """Put the footer here, and start an empty one."""
        if self.footer.items:
            self.y += GAP
            self.side_by_side([self.footer])
            del self.footer

    def scene(self, overlay: Overlay | None = None) -> Scene:
        self.end_footer()
        width = self._right + self.margin if self._right + self.margin > self.width + 0.01 else self.width
        return Scene(width, self.y + self.margin, self.items, self.theme.background, self.hotspots, overlay)

    # Marks at a position, from which pictures are made

    def add(self, *items: Item) -> None:
        self.items += items

    def reach(self, x: float) -> float:
        """Note that something extends to `x`. A page wider than its view scrolls."""
        self._right = max(self._right, x)
        return x

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = SIZE,
        colour: int | None = None,
        anchor: Anchor = "start",
        bold: bool = False,
    ) -> float:
        """One line, centred on `y`. Returns its right end."""
        self.add(Texts(np.array([[x, y]]), [text], size, self.theme.ink if colour is None else colour, anchor, bold))
        return self.reach(x + text_width(text, size, bold) * (1 - ANCHOR_SHARES[anchor]))

    def name(
        self,
        x: float,
        y: float,
        name: str,
        size: float,
        width: float,
        lines: int = 1,
        colour: int | None = None,
        anchor: Anchor = "start",
        bold: bool = False,
    ) -> float:
        """The user's text, wrapped over at most so many `lines`, and centred on `y`. Returns its right end."""
        pieces = name_in_lines(name, size, width, lines, bold)
        top = y - NAME_LINE * (len(pieces) - 1) / 2
        return max(
            self.text(x, top + row * NAME_LINE, piece, size, colour, anchor, bold) for row, piece in enumerate(pieces)
        )

    def explain_terms(self, x: float, y: float, text: str, size: float, bold: bool = False) -> None:
        """Let the mouse explain the project's own words in a line of text that starts at `x`."""
        for found, meaning in terms_in(text):
            left = x + text_width(text[: found.start()], size, bold)
            width = text_width(found[0], size, bold)
            self.spot((left, y - 0.6 * size, width, 1.2 * size), hint=meaning)
            if not self.compact:
                under = y + 0.6 * size
                self.add(Lines(np.array([[left, under, left + width, under]]), self.theme.edge, 1, (1, 2)))

    def line(self, x0: float, y0: float, x1: float, y1: float, colour: int | None = None, width: float = 1) -> None:
        self.add(Lines(np.array([[x0, y0, x1, y1]]), self.theme.rule if colour is None else colour, width))

    def box(self, rect: Rect, fill: int, stroke: int = 0, rounding: float = 0) -> None:
        self.add(Boxes(np.array([rect]), fill, stroke, rounding))

    def spot(self, rect: Rect, nodes: Sequence[int] | Array = (), hint: str = "", action: Action | None = None) -> None:
        self.hotspots.append(Hotspot(rect, tuple(np.asarray(nodes).tolist()), hint, action))

    def token(self, x: float, y: float, number: int, radius: float = TOKEN, fill: int | None = None) -> float:
        """A class's mark from `x` on, with its name inside if that fits, or else beside it. Returns its right end."""
        label = class_name(number)
        fill = int(self.styles.fills(number) if fill is None else fill)
        shape = int(self.styles.shapes(number))
        if not shape and text_width(label, SMALL) <= 1.7 * radius:
            centre = np.array([[x + radius, y]])
            end = self.reach(x + 2 * radius)
            size = min(max(SMALL, 0.8 * radius), 1.7 * radius / text_width(label, 1))
            self.add(Marks(centre, radius, fill, shape, self.theme.edge, 0.8))
            self.add(Texts(centre, [label], size, int(ink_on(fill)), "middle"))
        else:
            self.add(Marks(np.array([[x + 7, y]]), 5.5, fill, shape, self.theme.edge, 0.8))
            end = self.text(x + 16, y, label, SMALL)
        self.spot((x, y - radius, end - x, 2 * radius), hint=f"Class {label}")
        return end

    def heat_map(self, rect: Rect, values: Array, extent: float | None = None) -> None:
        """A matrix as cells, in the colours of `diverging`."""
        x, y, width, height = rect
        rows, columns = values.shape
        left, top = np.meshgrid(x + np.arange(columns) * width / columns, y + np.arange(rows) * height / rows)
        sizes = np.broadcast_to([width / max(columns, 1), height / max(rows, 1)], (values.size, 2))
        fills = diverging(values, self.theme, extent).ravel()
        self.add(Boxes(np.column_stack([left.ravel(), top.ravel(), sizes]), fills))
        self.reach(x + width)

    def button(self, x: float, y: float, button: Button) -> float:
        """Centred on `y`. Returns its right end."""
        theme = self.theme
        rect = (x, y - ROW / 2, button.width, ROW)
        if button.chosen:
            fill = theme.accent
            outline = theme.accent
            ink = theme.background
        else:
            fill = theme.panel
            outline = theme.rule
            ink = theme.ink
        self.box(rect, fill, outline, ROUNDING)
        self.text(x + _BUTTON_PADDING, y, button.label, SMALL, ink)
        self.spot(rect, hint=button.hint, action=button.action)
        return self.reach(x + button.width)


def dot(fill: int, shape: int = 0, stroke: int = 0) -> Marks:
    """A legend's symbol for nodes."""
    return Marks(np.zeros((1, 2)), 5.5, int(fill), int(shape), stroke, 1.5)


def stroke(colour: int, dash: tuple[float, ...] = ()) -> Lines:
    """A legend's symbol for lines."""
    return Lines(np.array([[-9.0, 0, 9, 0]]), colour, 2, dash)
