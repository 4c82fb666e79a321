"""Axes on a page, so that charts export like every other view."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import Boxes, Lines, Marks, Polygons, Rect
from explorer.scene.lettering import text_width, wrapped
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import diverging

_MAX_BARS = 256


def _span(values: ArrayLike) -> tuple[float, float]:
    finite = np.asarray(values, dtype=np.float64).ravel()
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    pad = (high - low) * 0.06 or max(abs(low) * 0.1, 0.5)
    return low - pad, high + pad


def _ticks(span: tuple[float, float], count: float, whole: bool) -> list[float]:
    from matplotlib.ticker import MaxNLocator

    # One tick gives no scale, but a narrow span may hold no more whole numbers than that.
    least = min(2, int(np.floor(span[1]) - np.ceil(span[0])) + 1) if whole else 2
    locator = MaxNLocator(max(2, int(count)), integer=whole, min_n_ticks=max(least, 1), steps=[1, 2, 5, 10])
    return [float(tick) for tick in locator.tick_values(*span) if span[0] <= tick <= span[1]]


class Chart:
    """Draws axes in `rect` that cover the values `xs` and `ys`."""

    def __init__(
        self,
        page: Page,
        rect: Rect,
        xs: ArrayLike,
        ys: ArrayLike,
        x_label: str,
        y_label: str,
        whole_x: bool = False,
        whole_y: bool = False,
    ) -> None:
        self.page = page
        self._x = _span(xs)
        self._y = _span(ys)
        x, y, width, height = rect
        muted = page.theme.muted
        title = wrapped(y_label, SMALL, width)
        for number, line in enumerate(title):
            page.text(x, y + 7 + 14 * number, line, SMALL)
        top = y + 8 + 14 * len(title)
        tall = max(y + height - 34 - top, 20)
        y_ticks = _ticks(self._y, min(tall / 25, 3 + tall / 70), whole_y)
        left = x + 8 + max((text_width(short_number(tick), SMALL) for tick in y_ticks), default=0)
        wide = max(x + width - 14 - left, 20)
        self.area = left, top, wide, tall
        for tick in y_ticks:
            level = self.points([self._x[0]], [tick])[0, 1]
            page.line(left, level, left + wide, level, width=0.5)
            page.text(left - 5, level, short_number(tick), SMALL, muted, "end")
        for tick in _ticks(self._x, wide / 48, whole_x):
            place = self.points([tick], [self._y[0]])[0, 0]
            page.line(place, top + tall, place, top + tall + 3, muted)
            label = short_number(tick, 5)
            page.text(
                min(place, x + width - text_width(label, SMALL) / 2), top + tall + 12, label, SMALL, muted, "middle"
            )
        page.line(left, top + tall, left + wide, top + tall, muted)
        page.text(left + wide / 2, top + tall + 27, x_label, SMALL, muted, "middle")
        page.reach(x + width)

    def points(self, xs: ArrayLike, ys: ArrayLike) -> Array:
        """Where values lie on the page."""
        left, top, width, height = self.area
        across = (np.asarray(xs, dtype=np.float64) - self._x[0]) / (self._x[1] - self._x[0])
        up = (np.asarray(ys, dtype=np.float64) - self._y[0]) / (self._y[1] - self._y[0])
        return np.column_stack([left + across * width, top + (1 - up) * height])

    def curve(
        self, xs: ArrayLike, ys: ArrayLike, colour: int, dash: tuple[float, ...] = (), width: float = 1.8
    ) -> None:
        points = self.points(xs, ys)
        self.page.add(Lines(np.hstack([points[:-1], points[1:]]), colour, width, dash))

    def dots(self, xs: ArrayLike, ys: ArrayLike, colour: int | Array, radius: float = 3, shape: int = 0) -> None:
        self.page.add(Marks(self.points(xs, ys), radius, colour, shape))

    def hints(self, xs: Sequence[float], texts: Sequence[str]) -> None:
        """Let the mouse read the chart: anywhere above or below an x, it gets that x's text."""
        left, top, width, height = self.area
        places = self.points(xs, np.zeros(len(xs)))[:, 0]
        borders = [left, *((places[1:] + places[:-1]) / 2).tolist(), left + width]
        for start, end, text in zip(borders, borders[1:], texts, strict=False):
            self.page.spot((start, top, end - start, height), hint=text)

    def band(self, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: int) -> None:
        self.page.add(Polygons(np.vstack([self.points(xs, lows), self.points(xs, highs)[::-1]])[None], colour))


def signed_bars(page: Page, rect: Rect, values: Array) -> None:
    """A bar for each entry of a vector, up or down from a line at zero, with the extremes written at the left."""
    x, y, width, height = rect
    shown = np.nan_to_num(values[:_MAX_BARS].astype(np.float64), posinf=0, neginf=0)
    low, high = min(shown.min(), 0), max(shown.max(), 0)
    labels = [short_number(high, 3), short_number(low, 3)]
    left = x + max(text_width(label, SMALL) for label in labels) + 6
    page.text(left - 6, y + 6, labels[0], SMALL, page.theme.muted, "end")
    page.text(left - 6, y + height - 6, labels[1], SMALL, page.theme.muted, "end")
    scale = (height - 12) / ((high - low) or 1)
    zero = y + 6 + high * scale
    pitch = min((x + width - left) / len(shown), 48)
    lefts, tops = left + pitch * np.arange(len(shown)), zero - np.maximum(shown, 0) * scale
    bars = np.column_stack([lefts, tops, np.full(len(shown), 0.75 * pitch), np.abs(shown) * scale])
    page.add(Boxes(bars, diverging(np.sign(shown), page.theme), rounding=0.5))
    page.line(left, zero, x + width, zero, page.theme.edge)
    for entry, start in enumerate(lefts.tolist()):
        page.spot((start, y, pitch, height), hint=f"Entry {entry + 1} of {len(values):,}: {short_number(shown[entry])}")
