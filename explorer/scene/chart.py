"""Axes on a page, so that charts export like every other view."""

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import Lines, Marks, Polygons, Rect
from explorer.scene.page import SMALL, Page


def _span(values: ArrayLike) -> tuple[float, float]:
    finite = np.asarray(values, dtype=np.float64).ravel()
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    pad = (high - low) * 0.06 or max(abs(low) * 0.1, 0.5)
    return low - pad, high + pad


def _ticks(span: tuple[float, float], count: float, whole: bool) -> list[float]:
    from matplotlib.ticker import MaxNLocator

    ticks = MaxNLocator(
        max(2, int(count)), integer=whole, min_n_ticks=1 if whole else 2, steps=[1, 2, 5, 10]
    ).tick_values(*span)
    return [float(tick) for tick in ticks if span[0] <= tick <= span[1]]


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
        self.page, self._x, self._y = page, _span(xs), _span(ys)
        x, y, width, height = rect
        self.area = left, top, wide, tall = x + 50, y + 18, max(width - 60, 20), max(height - 50, 20)
        muted = page.theme.muted
        for tick in _ticks(self._y, tall / 32, whole_y):
            level = self.points([self._x[0]], [tick])[0, 1]
            page.line(left, level, left + wide, level, width=0.5)
            page.text(left - 5, level, short_number(tick), SMALL - 1, muted, "end")
        for tick in _ticks(self._x, wide / 70, whole_x):
            place = self.points([tick], [self._y[0]])[0, 0]
            page.line(place, top + tall, place, top + tall + 3, muted)
            page.text(place, top + tall + 11, short_number(tick, 5), SMALL - 1, muted, "middle")
        page.line(left, top + tall, left + wide, top + tall, muted)
        page.text(left + wide / 2, top + tall + 25, x_label, SMALL, muted, "middle")
        page.text(x, y + 6, y_label, SMALL, muted)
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

    def band(self, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: int) -> None:
        self.page.add(Polygons(np.vstack([self.points(xs, lows), self.points(xs, highs)[::-1]])[None], colour))
