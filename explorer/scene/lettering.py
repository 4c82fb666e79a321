"""The font, the width of text in it, and typeset formulas, all without Qt."""

import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from explorer.arrays import Array

FAMILY = "DejaVu Sans"
#: The font's own units to the em, at which widths are not rounded.
_UNITS = 2048


def font_file(bold: bool = False) -> Path:
    """matplotlib brings the font, so figures look alike on every machine. Finding it does not import matplotlib."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "mpl-data/fonts/ttf" / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def _font(bold: bool) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(font_file(bold), _UNITS, layout_engine=ImageFont.Layout.BASIC)


@cache
def _advance(character: str, bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0  # another font will draw it, a full em wide
    return float(_font(bold).getlength(character)) / _UNITS


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def fitted(text: str, size: float, width: float, bold: bool = False) -> str:
    """The text, cut short with an ellipsis if it is too wide."""
    text = " ".join(text.splitlines())
    if text_width(text, size, bold) <= width + 0.01:
        return text
    ends = np.cumsum([_advance(character, bold) * size for character in text])
    return text[: np.searchsorted(ends, width - size)] + "…"


def _pieces(word: str, size: float, width: float, bold: bool) -> list[str]:
    """A word that is too long for a line is broken, so that none of it is lost."""
    pieces = [""]
    used = 0.0
    for character in word:
        advance = _advance(character, bold) * size
        if pieces[-1] and used + advance > width + 0.01:
            pieces.append("")
            used = 0.0
        pieces[-1] += character
        used += advance
    return pieces


def wrapped(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width + 0.01:
            lines[-1] += f" {word}"
        else:
            lines += _pieces(word, size, width, bold)
    return lines


@lru_cache(maxsize=256)
def typeset(latex: str) -> tuple[tuple[Array, ...], float, float]:
    """The outlines of a formula at size 1, from its top left corner, with its width and height."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    large = 200  # curves are flattened at this size, finely enough for print
    path = TextPath((0, 0), f"${latex}$", size=large, prop=FontProperties(math_fontfamily="cm"))
    outlines = [np.asarray(polygon) * [1, -1] / large for polygon in path.to_polygons()]
    low, high = np.vstack(outlines).min(axis=0), np.vstack(outlines).max(axis=0)
    return tuple(outline - low for outline in outlines), float(high[0] - low[0]), float(high[1] - low[1])
