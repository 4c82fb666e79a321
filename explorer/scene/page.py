"""Lays out a Scene from the top down: sentences, formulas, tables, tokens and buttons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import (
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
from explorer.scene.lettering import fitted, text_width, typeset, wrapped
from explorer.scene.palette import ClassStyles, Theme, class_name, diverging, ink_on

SIZE = 12.0
SMALL = 10.0
LINE = 18.0
ROW = 24.0
MARGIN = 12.0
TOKEN = 10.0
#: On a page narrower than this, such as a paper's column, what would stand side by side is stacked.
NARROW = 520.0


def vector_text(values: Array, most: int = 4) -> str:
    """Such as "(0.5, 0.5)", or the first entries of a long vector."""
    shown = [short_number(float(value)) for value in values[:most]] + ["…"] * (len(values) > most)
    return shown[0] if len(values) == 1 else f"({', '.join(shown)})"


class Page:
    """`y` is the top of the free space. Methods that take a position draw there; the others draw at `y` and move it."""

    def __init__(self, width: float, theme: Theme, styles: ClassStyles | None = None, margin: float = MARGIN) -> None:
        self.width, self.theme, self.styles, self.margin = width, theme, styles or ClassStyles(), margin
        self.y = margin
        self.items: list[Item] = []
        self.hotspots: list[Hotspot] = []
        self._right = 0.0

    @property
    def inner_width(self) -> float:
        return self.width - 2 * self.margin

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
        return self.reach(x + text_width(text, size, bold) * {"start": 1, "middle": 0.5, "end": 0}[anchor])

    def paragraph(self, text: str, size: float = SIZE, colour: int | None = None, bold: bool = False) -> None:
        for line in wrapped(text, size, self.inner_width, bold):
            self.text(self.margin, self.y + size * 0.7, line, size, colour, bold=bold)
            self.y += size * 1.4
        self.y += 4

    def heading(self, text: str) -> None:
        self.paragraph(text, bold=True)

    def note(self, text: str) -> None:
        self.paragraph(text, SMALL + 1, self.theme.muted)

    def formula(self, latex: str, size: float = 16.0) -> None:
        outlines, width, height = typeset(latex)
        size = min(size, self.inner_width / width)
        placed = [outline * size + [self.margin, self.y] for outline in outlines]
        self.add(Formula(latex, (self.margin, self.y, width * size, height * size), size, placed, self.theme.ink))
        self.y += height * size + 10

    def line(self, x0: float, y0: float, x1: float, y1: float, colour: int | None = None, width: float = 1) -> None:
        self.add(Lines(np.array([[x0, y0, x1, y1]]), self.theme.rule if colour is None else colour, width))

    def box(self, rect: Rect, fill: int, stroke: int = 0, rounding: float = 0) -> None:
        self.add(Boxes(np.array([rect]), fill, stroke, rounding))

    def spot(self, rect: Rect, nodes: Sequence[int] | Array = (), hint: str = "", action: Action | None = None) -> None:
        self.hotspots.append(Hotspot(rect, tuple(np.asarray(nodes).tolist()), hint, action))

    def token(self, x: float, y: float, number: int, label: str | None = None, radius: float = TOKEN) -> float:
        """A class's mark, with its name or another short label, from `x` on. Returns its right end."""
        label = class_name(number) if label is None else label
        fill, shape = int(self.styles.fills(number)), int(self.styles.shapes(number))
        centre = np.array([[x + radius, y]])
        size = min(radius * 0.95, (1.5 if shape else 1.8) * radius / max(text_width(label, 1), 1))
        if size < 0.75 * radius:
            self.add(Marks(centre, radius * 0.7, fill, shape, self.theme.edge, 0.8))
            return self.text(x + 2 * radius + 1, y, fitted(label, SMALL - 1, 90), SMALL - 1)
        self.add(Marks(centre, radius * (0.86 if shape else 1), fill, shape, self.theme.edge, 0.8))
        self.add(Texts(centre, [label], size * (0.9 if shape else 1), int(ink_on(fill)), "middle"))
        return self.reach(x + 2 * radius)

    def heat_map(self, rect: Rect, values: Array, extent: float | None = None) -> None:
        """A matrix as cells, in the colours of `diverging`."""
        x, y, width, height = rect
        rows, columns = values.shape
        left, top = np.meshgrid(x + np.arange(columns) * width / columns, y + np.arange(rows) * height / rows)
        sizes = np.broadcast_to([width / max(columns, 1), height / max(rows, 1)], (values.size, 2))
        self.add(
            Boxes(np.column_stack([left.ravel(), top.ravel(), sizes]), diverging(values, self.theme, extent).ravel())
        )
        self.reach(x + width)

    def button(self, x: float, y: float, label: str, action: Action, hint: str = "", chosen: bool = False) -> float:
        """Returns its right end."""
        rect = (x, y - 10, text_width(label, SMALL + 1) + 16, 20)
        theme = self.theme
        self.box(rect, theme.accent if chosen else theme.panel, theme.accent if chosen else theme.rule, 4)
        self.text(x + 8, y, label, SMALL + 1, theme.background if chosen else theme.ink)
        self.spot(rect, hint=hint, action=action)
        return self.reach(x + rect[2])

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], size: float = SIZE - 1) -> list[Rect]:
        """Text in columns, the first to the left and the others to the right. Returns each row's area."""
        widths = [
            max(text_width(row[column], size, row is header) for row in (header, *rows)) + 16
            for column in range(len(header))
        ]
        ends = self.margin + np.cumsum(widths)
        areas = []
        for row in (header, *rows):
            middle = self.y + LINE / 2
            for column, cell in enumerate(row):
                x, anchor = (ends[column] - 8, "end") if column else (self.margin, "start")
                self.text(x, middle, cell, size, anchor=anchor, bold=row is header)  # type: ignore[arg-type]
            areas.append((self.margin, self.y, float(sum(widths)), LINE))
            self.y += LINE
            if row is header:
                self.line(self.margin, self.y, ends[-1] - 8, self.y)
                self.y += 2
        self.y += 6
        return areas[1:]

    def legend(self, entries: Sequence[tuple[Item, str]]) -> None:
        """Rows of symbols with their meanings. Each symbol is drawn about (0, 0), within 10 points of it."""
        x = self.margin
        for symbol, label in entries:
            label = fitted(label, SMALL, self.inner_width - 24)
            if x > self.margin and x + 24 + text_width(label, SMALL) > self.width - self.margin:
                x, self.y = self.margin, self.y + LINE
            self.add(Group(x + 10, self.y + LINE / 2, [symbol]))
            x = self.text(x + 23, self.y + LINE / 2, label, SMALL) + 12
        self.y += LINE + 2 if entries else 0

    def column(self, width: float) -> "Page":
        """A page of its own, to be put here with `place`."""
        return Page(width, self.theme, self.styles, margin=0)

    def place(self, scene: Scene, x: float, y: float, scale: float = 1.0) -> None:
        self.add(Group(x, y, scene.items, scale))
        for spot in scene.hotspots:
            left, top, width, height = (length * scale for length in spot.rect)
            self.hotspots.append(replace(spot, rect=(left + x, top + y, width, height)))
        self.reach(x + scene.width * scale)

    def side_by_side(self, columns: Sequence["Page"], gap: float = 24.0) -> None:
        scenes = [column.scene() for column in columns]
        x = self.margin
        for scene in scenes:
            self.place(scene, x, self.y)
            x += scene.width + gap
        self.y += max(scene.height for scene in scenes)

    def stack(self, rows: Sequence["Page"], gap: float = 10.0) -> None:
        for row in rows:
            self.side_by_side([row])
            self.y += gap
        self.y -= gap

    def scene(self, overlay: Overlay | None = None) -> Scene:
        width = max(self.width, self._right + self.margin)
        return Scene(width, self.y + self.margin, self.items, self.theme.background, self.hotspots, overlay)


def dot(fill: int, shape: int = 0, stroke: int = 0) -> Marks:
    """A legend's symbol for nodes."""
    return Marks(np.zeros((1, 2)), 5.5, int(fill), int(shape), stroke, 1.5)


def stroke(colour: int, dash: tuple[float, ...] = ()) -> Lines:
    """A legend's symbol for lines."""
    return Lines(np.array([[-9.0, 0, 9, 0]]), colour, 2, dash)
