"""The parts of a Scene. Lengths are points, y runs downward, and colours are 0xAARRGGBB."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from explorer.arrays import Array

#: One colour for a whole batch, or an array with one for each member. 0 draws nothing.
Colours = int | Array
Anchor = Literal["start", "middle", "end"]
#: How much of a text's width lies before its anchor.
ANCHOR_SHARES = {"start": 0.0, "middle": 0.5, "end": 1.0}
Rect = tuple[float, float, float, float]


def _regular(corners: int, radius: float, turn: float = 0.0) -> Array:
    angles = 2 * np.pi * (np.arange(corners) + turn) / corners
    return radius * np.column_stack([np.sin(angles), -np.cos(angles)])


#: The outline of each mark shape at radius 1. Shape 0 is the circle.
SHAPES: tuple[Array | None, ...] = (
    None,
    _regular(4, 1.25, 0.5),
    _regular(4, 1.3),
    _regular(6, 1.12, 0.5),
    _regular(3, 1.45),
    _regular(5, 1.15),
    _regular(3, 1.45, 0.5),
)


@dataclass(frozen=True)
class Marks:
    centres: Array
    radius: float
    fill: Colours
    shapes: int | Array = 0
    stroke: int = 0
    width: float = 1.0


@dataclass(frozen=True)
class Lines:
    """Each row is x0, y0, x1, y1 or, for cubic curves, the four control points."""

    points: Array
    colour: int
    width: float = 1.0
    #: Lengths of dashes and gaps, in line widths.
    dash: tuple[float, ...] = ()


@dataclass(frozen=True)
class Polygons:
    """Polygons × corners × 2."""

    corners: Array
    fill: int


@dataclass(frozen=True)
class Boxes:
    """Each row is x, y, width, height."""

    rects: Array
    fill: Colours
    stroke: int = 0
    rounding: float = 0.0
    width: float = 1.0


@dataclass(frozen=True)
class Texts:
    """Plain single lines, each centred vertically on its point."""

    points: Array
    strings: Sequence[str]
    size: float
    colour: Colours
    anchor: Anchor = "start"
    bold: bool = False


@dataclass(frozen=True)
class Formula:
    """Typeset LaTeX. `outlines` are closed polygons in place, filled by the even-odd rule."""

    latex: str
    rect: Rect
    size: float
    outlines: Sequence[Array]
    colour: int


@dataclass(frozen=True)
class Picture:
    """A PNG that stands in for more shapes than a vector file should hold."""

    rect: Rect
    png: bytes


@dataclass(frozen=True)
class Group:
    """Items scaled, then moved."""

    x: float
    y: float
    items: Sequence[Item]
    scale: float = 1.0


Item = Marks | Lines | Polygons | Boxes | Texts | Formula | Picture | Group

#: From a text's vertical centre down to its baseline, in font sizes.
BASELINE = 0.36


def per_member(values: int | Array, count: int) -> list[int]:
    if isinstance(values, int):
        return [values] * count
    return np.broadcast_to(values, count).tolist()


@dataclass(frozen=True)
class Action:
    """What a click does."""

    select: tuple[int, ...] | None = None
    layer: int | None = None
    #: For `Settings.changed`.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: Options of the view itself, or of the one that `tab` opens.
    options: Mapping[str, Any] = field(default_factory=dict)
    tab: str | None = None
    #: The names of a weaker and a stronger model: open the pair that only the stronger separates.
    strict_arrow: tuple[str, str] | None = None
    #: The name of one of the window's menu commands, such as "browse".
    command: str | None = None


@dataclass(frozen=True)
class Hotspot:
    """An area that stands for `nodes`: hovering lights them, and without an `action` a click selects them."""

    rect: Rect
    nodes: tuple[int, ...] = ()
    hint: str = ""
    action: Action | None = None


@dataclass(frozen=True)
class Highlight:
    """Nodes to ring and edges (by the graph's edge numbers) to trace, with a line for the legend."""

    colour: int
    label: str = ""
    nodes: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    edges: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    width: float = 3.0
    dash: tuple[float, ...] = ()
    #: Pairs of nodes to join although they may share no edge (pairs × 2).
    links: Array = field(default_factory=lambda: np.zeros((0, 2), dtype=np.int64))


@dataclass(frozen=True)
class Overlay:
    """What a view shows on the canvas while it is open."""

    #: The nodes that stay at full strength while the others fade; None fades nothing.
    lit: Array | None = None
    highlights: tuple[Highlight, ...] = ()
    #: A colour per node, in place of its class's.
    fills: Array | None = None
    #: Text beside a node, in place of its class number.
    badges: Mapping[int, str] | None = None
    caption: str = ""
    #: The edges that stay at full strength; by default those between lit nodes.
    lit_edges: Array | None = None
    #: Where each layer has fresh labels, the first of each layer, so that moving messages keep to their colours.
    first_labels: tuple[int, ...] = ()


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    items: Sequence[Item]
    background: int
    hotspots: Sequence[Hotspot] = ()
    overlay: Overlay | None = None
    #: Whether it makes no sense without the graph under its overlay, which a figure must then add.
    needs_graph: bool = False
    #: What happens by itself a moment after the scene is shown, in a view that plays.
    next_action: Action | None = None

    def spot_at(self, x: float, y: float) -> Hotspot | None:
        """The topmost one there."""
        for spot in reversed(self.hotspots):
            left, top, width, height = spot.rect
            if left <= x <= left + width and top <= y <= top + height:
                return spot
        return None
