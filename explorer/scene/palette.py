"""Colours: the themes, and class colours that colour-blind eyes can tell apart."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.arrays import Array, first_members
from explorer.graph.graph import COLOUR
from explorer.refinement.structure import Structure
from explorer.scene.items import SHAPES

#: Okabe and Ito's seven hues, then five that stay apart from them in lightness. Unpainted nodes take the first.
PALETTE = {
    "sky": 0xFF56B4E9,
    "orange": 0xFFE69F00,
    "green": 0xFF009E73,
    "yellow": 0xFFF0E442,
    "blue": 0xFF0072B2,
    "red": 0xFFD55E00,
    "pink": 0xFFCC79A7,
    "grey": 0xFFBBBBBB,
    "indigo": 0xFF4B3BA8,
    "mint": 0xFFB5EAD0,
    "wine": 0xFF882255,
    "brown": 0xFF7A5C1E,
}
HUES = np.array(list(PALETTE.values()), dtype=np.uint32)
#: Grey means "nothing to see here", so a class is grey only if it was painted so. Olive takes its place.
_CLASS_HUES = np.append(HUES, np.uint32(0xFF9AA02C))
_CLASS_ORDER = (0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12)
#: Once the hues run out they come again, each time mixed with this much black, white or violet. More black would
#: vanish on the dark theme.
_SHADES = ((0xFFFFFFFF, 0.0), (0xFF000000, 0.3), (0xFFFFFFFF, 0.4), (0xFFB060FF, 0.45))
#: So many classes have a hue of their own, and so many a colour.
DISTINCT_HUES = len(_CLASS_ORDER)
DISTINCT_COLOURS = DISTINCT_HUES * len(_SHADES)
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.6), (5, 1.5, 1, 1.5), (2.2, 1), (1, 1, 1, 3.5))
#: Far enough apart for a printer. With the seven shapes they tell 28 classes apart.
GREYS = np.array([0xFFFFFFFF, 0xFF3A3A3A, 0xFFC8C8C8, 0xFF8A8A8A], dtype=np.uint32)
#: Eleven hues and six dashes tell 66 relations apart.
_EDGE_HUES = (*HUES[[4, 5, 2, 6, 1, 0, 11]], 0xFF8E6BE8, 0xFF9AA02C, 0xFFE0308C, 0xFF17C3BE)


@dataclass(frozen=True)
class Theme:
    name: str
    background: int
    panel: int
    ink: int
    muted: int
    rule: int
    edge: int
    accent: int
    good: int
    bad: int
    #: Whether nothing may rest on hue.
    grey: bool = False


LIGHT = Theme(
    "light", 0xFFFFFFFF, 0xFFF1F3F6, 0xFF1C2128, 0xFF5C6672, 0xFFD3D9E0, 0xFF7B8591, 0xFF0B66C3, 0xFF00775A, 0xFFC04A00
)
DARK = Theme(
    "dark", 0xFF1A1D22, 0xFF262A31, 0xFFE8EBEF, 0xFFA0A9B5, 0xFF3D444E, 0xFF8791A0, 0xFF62ADFF, 0xFF3CCFA0, 0xFFFF9552
)
GREY = Theme(
    "grey",
    0xFFFFFFFF,
    0xFFF0F0F0,
    0xFF000000,
    0xFF505050,
    0xFFC4C4C4,
    0xFF606060,
    0xFF8C8C8C,
    0xFF000000,
    0xFF000000,
    True,
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
FIGURE_THEMES = {**THEMES, GREY.name: GREY}
_LUMA = [0.299, 0.587, 0.114]


def channels(colours: int | Array) -> Array:
    """Red, green and blue from 0 to 255, on a last axis."""
    shifts = np.array([16, 8, 0], dtype=np.uint32)
    return (np.asarray(colours, dtype=np.uint32)[..., None] >> shifts & 255).astype(float)


def mixed(colours: int | Array, others: int | Array, share: float | Array) -> Array:
    """Opaque colours `share` of the way to `others`."""
    part = np.asarray(share)[..., None]
    rgb = np.rint(channels(colours) * (1 - part) + channels(others) * part).astype(np.uint32)
    return np.uint32(0xFF000000) | rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2]


def translucent(colour: int, opacity: float) -> int:
    return round(opacity * 255) << 24 | int(colour) & 0xFFFFFF


def faded(colours: int | Array, opacity: float | Array) -> Array:
    """Like `translucent`, for many colours."""
    alpha = np.rint(np.asarray(opacity) * 255).astype(np.uint32)
    return alpha << 24 | np.asarray(colours, dtype=np.uint32) & np.uint32(0xFFFFFF)


def hex_code(colour: int) -> str:
    return f"#{int(colour) & 0xFFFFFF:06x}"


def ink_on(fills: int | Array) -> Array:
    """Black or white, whichever reads on each fill."""
    return np.where(channels(fills) @ _LUMA > 125, 0xFF111111, 0xFFFFFFFF).astype(np.uint32)


def greyed(colours: int | Array) -> Array:
    """The greys of the same lightness and opacity."""
    levels = np.rint(channels(colours) @ _LUMA).astype(np.uint32)
    return np.asarray(colours, dtype=np.uint32) & np.uint32(0xFF000000) | levels * np.uint32(0x010101)


def diverging(values: Array, theme: Theme, extent: float | None = None) -> Array:
    """Blue for negative and red for positive, at full strength at ±`extent` (by default the largest size).

    Without hues, it runs from white through grey at zero to black.
    """
    values = np.asarray(values, dtype=np.float64)
    extent = float(np.abs(values).max(initial=0)) if extent is None else extent
    strength = np.clip(np.abs(values) / (extent or 1), 0, 1)
    if theme.grey:
        return mixed(0xFFB4B4B4, np.where(values < 0, 0xFFFFFFFF, 0xFF000000), strength)
    return mixed(theme.panel, np.where(values < 0, PALETTE["blue"], PALETTE["red"]), strength)


def sequential(shares: Array, theme: Theme) -> Array:
    """From yellow at 0 through green and blue to indigo at 1, darker all the way."""
    if theme.grey:
        return mixed(0xFFF0F0F0, 0xFF000000, shares)
    stops = np.array([PALETTE[name] for name in ("yellow", "green", "blue", "indigo")], dtype=np.uint32)
    places = np.clip(shares, 0, 1) * (len(stops) - 1)
    below = np.minimum(places.astype(np.int64), len(stops) - 2)
    return mixed(stops[below], stops[below + 1], places - below)


def relation_style(relation: int) -> tuple[int, tuple[float, ...]]:
    """A colour and a dash, so that colour is never the only cue."""
    return int(_EDGE_HUES[relation % len(_EDGE_HUES)]), DASHES[relation % len(DASHES)]


def class_name(number: int) -> str:
    """Never a bare number, which would pass for a node's name."""
    return f"c{number}"


@dataclass(frozen=True)
class ClassStyles:
    """The colour of each class number. Shape is left to node types, except in print."""

    #: Each class's hue, as its place in the palette.
    order: tuple[int, ...] = _CLASS_ORDER
    #: Greys, with another shape for each class.
    grey: bool = False

    @classmethod
    def of(cls, structure: Structure) -> ClassStyles:
        """Painted nodes start in the colour that they were painted."""
        painted = next((feature for feature in structure.features if feature.name == COLOUR and feature.labels), None)
        if painted is None:
            return cls()
        names = list(PALETTE)
        labels = [painted.labels[painted.classes[node]] for node in first_members(structure.colours)[:DISTINCT_HUES]]
        paints = {names.index(label) for label in labels if label in names}
        # No other class may take a hue that stands for a paint.
        spare = [hue for hue in _CLASS_ORDER if hue not in paints]
        order: list[int] = []
        for label in labels:
            if label in names and names.index(label) not in order:
                order.append(names.index(label))
            else:
                order.append(spare.pop(0))
        return cls((*order, *spare)[:DISTINCT_HUES])

    @cached_property
    def _colours(self) -> Array:
        if self.grey:
            return GREYS
        hues = _CLASS_HUES[list(self.order)]
        return np.concatenate([mixed(hues, other, share) for other, share in _SHADES])

    def fills(self, classes: int | Array) -> Array:
        return self._colours[np.asarray(classes) % len(self._colours)]

    def shapes(self, classes: int | Array) -> Array:
        if self.grey:
            return np.asarray(classes) % len(SHAPES)
        return np.zeros_like(classes)
