"""An audit as Scenes: the plot and its table. The window, the command and the report all draw through here."""

from collections.abc import Callable

import numpy as np

from explorer.analysis.audit.ceilings import Audit, Curve, Point, percent
from explorer.scene.chart import Chart
from explorer.scene.items import Marks, Scene
from explorer.scene.page import LegendEntry, Page, stroke
from explorer.scene.palette import DASHES, PALETTE, Theme
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Row, table

_COLOURS = [PALETTE[name] for name in ("blue", "orange", "green", "pink", "red", "sky")]
#: The shapes shrink, so that curves that coincide all stay visible.
_RADII = (5.5, 4.0, 2.6, 1.6)
_STRUCTURE_DASH, _SHUFFLED_DASH = DASHES[1:3]
HEADER = ("Model", "Layers", "Distinct", "Ceiling", "Singletons", "Near misses", "Structure only", "Shuffled labels")
_SHORT_HEADER = ("Model", "Layers", "Distinct", "Ceiling", "Single", "Near", "Structure", "Shuffled")
_FULL_HEADER_WIDTH = 620.0
MEANINGS = {
    "Ceiling": "The accuracy, on this very data, of giving each class of colliding items its commonest label. "
    "It bounds training accuracy and promises nothing about unseen data.",
    "Singletons": "The share of the items that collide with no other.",
    "Near misses": "Items that can be told from one of another label, but lie within 100 tolerances of it "
    "with untrained weights.",
    "Structure only": "The ceiling when every node gets the same input.",
    "Shuffled labels": "The mean ceiling with the labels dealt out at random: what uniqueness alone allows.",
}


def table_rows(audit: Audit) -> list[tuple[str, ...]]:
    """The cells under `HEADER`. The user's own model has one row, for its one output."""
    return [
        (
            curve.title,
            str(point.layers) if curve.is_ideal else "output",
            f"{point.distinct:,}",
            percent(point.ceiling),
            f"{point.singletons:.0%}",
            "–" if point.near_misses is None else f"{point.near_misses:,}",
            percent(point.structure_only),
            percent(point.shuffled),
        )
        for curve in audit.curves
        for point in (curve.points if curve.is_ideal else curve.points[:1])
    ]


def _series(curve: Curve, value: Callable[[Point], float | None]) -> list[float]:
    return [number for number in map(value, curve.points) if number is not None]


def _style(number: int) -> tuple[int, float, int]:
    return _COLOURS[number % len(_COLOURS)], _RADII[number % len(_RADII)], number % 4


def _draw_curves(page: Page, chart: Chart, audit: Audit, value: Callable[[Point], float], unit: str) -> None:
    for number, curve in enumerate(audit.curves):
        colour, radius, shape = _style(number)
        layers = range(len(curve.points))
        values = _series(curve, value)
        chart.curve(layers, values, colour)
        chart.dots(layers, values, colour, radius, shape)
        for layer, (x, y) in enumerate(chart.points(layers, values).tolist()):
            equal = [c.title for c in audit.curves if layer < len(c.points) and value(c.points[layer]) == values[layer]]
            page.spot((x - 6, y - 6, 12, 12), hint=f"{', '.join(equal)} at layer {layer}: {values[layer]:,.6g}{unit}")


def _draw_plot(page: Page, audit: Audit) -> None:
    """The ceilings beside the numbers of distinct items, with a legend."""
    first = audit.curves[0]
    theme = page.theme
    layers = [0, max(1, *(len(curve.points) - 1 for curve in audit.curves))]
    baselines = {f"{first.title}, shuffled labels": (_series(first, lambda p: p.shuffled), _SHUFFLED_DASH)}
    if any(point.structure_only not in (None, point.ceiling) for point in first.points):
        baselines[f"{first.title}, structure only"] = _series(first, lambda p: p.structure_only), _STRUCTURE_DASH
    ceilings = [point.ceiling for curve in audit.curves for point in curve.points]
    shares = 100 * np.array([1, *ceilings, *(value for values, _ in baselines.values() for value in values)])
    items = len(audit.target.items)

    def draw_ceilings(pane: Page) -> None:
        chart = Chart(pane, pane.picture(140), layers, shares, "layers", "Best possible accuracy, %", whole_x=True)
        for values, dash in baselines.values():
            chart.curve(range(len(values)), 100 * np.array(values), theme.muted, dash, 1.4)
        _draw_curves(pane, chart, audit, lambda point: 100 * point.ceiling, "%")

    def draw_distinct(pane: Page) -> None:
        title = f"Distinct {audit.target.level}s, of {items:,}"
        chart = Chart(pane, pane.picture(140), layers, [0, items], "layers", title, whole_x=True)
        _draw_curves(pane, chart, audit, lambda point: point.distinct, " distinct")

    entries: list[LegendEntry] = []
    for number, curve in enumerate(audit.curves):
        colour, _, shape = _style(number)
        entries.append((Marks(np.zeros((1, 2)), 4.5, colour, shape), curve.title))
    entries += [(stroke(theme.muted, dash), label) for label, (_, dash) in baselines.items()]
    page.footer.legend(entries)
    panes(page, Pane(draw_ceilings, 220), Pane(draw_distinct, 180))


def plot_scene(audit: Audit, size: tuple[float, float], theme: Theme, headline: bool = True) -> Scene:
    page = Page(size[0], theme, height=size[1])
    if headline:
        page.heading(audit.headline())
    _draw_plot(page, audit)
    return page.scene()


def numbers_scene(audit: Audit, size: tuple[float, float], theme: Theme) -> Scene:
    page = Page(size[0], theme)
    header = HEADER if page.inner_width >= _FULL_HEADER_WIDTH else _SHORT_HEADER
    rows = [Row([Cell(model, [model.partition(" (")[0]]), *cells], hint=model) for model, *cells in table_rows(audit)]
    table(page, header, rows)
    for term, meaning in MEANINGS.items():
        page.footer.note(f"{term}: {meaning}")
    return page.scene()
