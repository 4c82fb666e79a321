"""Colours: the themes, and class colours that colour-blind eyes can tell apart."""

from __future__ import annotations

from dataclasses import dataclass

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
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.6), (5, 1.5, 1, 1.5), (8, 2.5), (1, 1, 1, 3.5))
#: Far enough apart for a printer. With the seven shapes they tell 28 classes apart.
GREYS = np.array([0xFFFFFFFF, 0xFF3A3A3A, 0xFFC8C8C8, 0xFF8A8A8A], dtype=np.uint32)
_EDGE_HUES = HUES[[4, 5, 2, 6, 1, 0, 11]]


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
    return (np.asarray(colours, dtype=np.uint32)[..., None] >> np.array([16, 8, 0], dtype=np.uint32) & 255).astype(
        float
    )


def mixed(colours: int | Array, others: int | Array, share: float | Array) -> Array:
    """Opaque colours `share` of the way to `others`."""
    part = np.asarray(share)[..., None]
    rgb = np.rint(channels(colours) * (1 - part) + channels(others) * part).astype(np.uint32)
    return np.uint32(0xFF000000) | rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2]


def translucent(colour: int, opacity: float) -> int:
    return round(opacity * 255) << 24 | int(colour) & 0xFFFFFF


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


def relation_style(relation: int) -> tuple[int, tuple[float, ...]]:
    """A colour and a dash, so that colour is never the only cue."""
    return int(_EDGE_HUES[relation % len(_EDGE_HUES)]), DASHES[relation % len(DASHES)]


def class_name(number: int) -> str:
    """Never a bare number, which would pass for a node's name."""
    return f"c{number}"


@dataclass(frozen=True)
class ClassStyles:
    """The colour and shape of each class number. Shapes change once the colours run out."""

    order: tuple[int, ...] = tuple(range(len(HUES)))
    #: Greys, with another shape for each class from the start.
    grey: bool = False

    @classmethod
    def of(cls, structure: Structure) -> ClassStyles:
        """Painted nodes start in the colour that they were painted."""
        painted = next((feature for feature in structure.features if feature.name == COLOUR and feature.labels), None)
        if painted is None:
            return cls()
        names = list(PALETTE)
        order: list[int] = []
        for node in first_members(structure.colours)[: len(names)]:
            label = painted.labels[painted.classes[node]]
            wanted = [names.index(label)] if label in names else []
            order.append(next(slot for slot in [*wanted, 0, *range(len(names))[::-1]] if slot not in order))
        return cls((*order, *(slot for slot in range(len(names)) if slot not in order)))

    def fills(self, classes: int | Array) -> Array:
        if self.grey:
            return GREYS[np.asarray(classes) % len(GREYS)]
        return HUES[list(self.order)][np.asarray(classes) % len(HUES)]

    def shapes(self, classes: int | Array) -> Array:
        return np.asarray(classes) // (1 if self.grey else len(HUES)) % len(SHAPES)
