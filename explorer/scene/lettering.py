"""The font, the width of text in it, and typeset formulas, all without Qt."""

import re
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


class CutText(str):
    """Text that ends in an ellipsis, and remembers what it stands for, so that the mouse can give all of it."""

    whole: str


def cut_from(whole: str, shown: str) -> str:
    """`shown`, as a CutText if it differs from `whole`."""
    if shown == whole:
        return whole
    text = CutText(shown)
    text.whole = whole.whole if isinstance(whole, CutText) else whole
    return text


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
    line = " ".join(text.splitlines())
    if text_width(line, size, bold) <= width + 0.01:
        return text if line == text else line
    ends = np.cumsum([_advance(character, bold) * size for character in line])
    return cut_from(text, line[: np.searchsorted(ends, width - size)] + "…")


def words_of_name(name: str) -> list[str]:
    """Each keeps the space or the sign that follows it."""
    return re.findall(r".+?(?:[\s_/-]+|$)", " ".join(name.splitlines())) or [""]


def name_in_lines(name: str, size: float, width: float, most: int, bold: bool = False) -> list[str]:
    """Broken between its words, over at most so many lines. What still does not fit is cut."""
    first, *others = words_of_name(name)
    lines = [first]
    for word in others:
        if len(lines) == most or text_width((lines[-1] + word).rstrip(), size, bold) <= width + 0.01:
            lines[-1] += word
        else:
            lines.append(word)
    lines = [fitted(line.rstrip(), size, width, bold) for line in lines]
    return [cut_from(name, line) if line.endswith("…") else line for line in lines]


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
