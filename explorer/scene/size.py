"""The size of a figure, as people state it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from explorer.errors import ExplorerError

POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72.0, "pt": 1.0}
#: Usual widths in centimetres: one column of two, the text of a one-column paper, and both columns.
WIDTHS = {"column": 8.5, "text": 14.0, "page": 17.5}
LEAST = 16
MAX_POINTS = 14_400
MAX_PIXELS = 32_000
_LENGTH = r"(\d+(?:\.\d*)?|\.\d+)(cm|mm|in|pt|px)?"


@dataclass(frozen=True)
class Size:
    """In points if it is `physical`, or else in pixels. Without a height, the content decides."""

    width: float
    height: float | None = None
    physical: bool = False
    #: Whether it is to be read from the back of a room.
    large_type: bool = False

    def __post_init__(self) -> None:
        most, unit = (MAX_POINTS, "points") if self.physical else (MAX_PIXELS, "pixels")
        for side in (self.width, self.width if self.height is None else self.height):
            if not LEAST <= side <= most:
                raise ExplorerError(f"each side of a figure must be from {LEAST} to {most:,} {unit}, not {side:g}")

    @classmethod
    def parse(cls, text: str) -> Size:
        """Such as "1200", "1200x800", "12cm", "12x8cm" or "column"."""
        plain = "".join(text.lower().replace("×", "x").split())
        if plain == "slide":
            return cls(1920, 1080, large_type=True)
        if plain in WIDTHS:
            return cls(WIDTHS[plain] * POINTS["cm"], physical=True)
        if not (found := re.fullmatch(f"{_LENGTH}(?:x{_LENGTH})?", plain)):
            raise ExplorerError(
                f"a size is like 1200, 1200x800, 12cm, 12x8cm, or one of {', '.join(WIDTHS)}, slide; not {text!r}"
            )
        width, width_unit, height, height_unit = found.groups()
        units = width_unit or height_unit or "px", height_unit or width_unit or "px"
        if units.count("px") == 1:
            raise ExplorerError(f"the size {text!r} mixes pixels with a length")
        across, down = (POINTS.get(unit, 1.0) for unit in units)
        return cls(float(width) * across, float(height) * down if height else None, "px" not in units)
