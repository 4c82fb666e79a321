"""An audit as Scenes: the plot and its table. The window, the command and the report all draw through here."""

from collections.abc import Callable

import numpy as np

from explorer.analysis.audit.ceilings import Audit, Curve, Point
from explorer.analysis.audit.limits import auc_text, error_text, percent, perfect_score, score_text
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
_SHORT_HEADINGS = {
    "AUC ceiling": "AUC",
    "RMSE floor": "RMSE",
    "MAE floor": "MAE",
    "Singletons": "Single",
    "Near misses": "Near",
    "Structure only": "Structure",
    "Shuffled labels": "Shuffled",
}
#: The room that a column needs for its full heading.
_FULL_COLUMN_WIDTH = 78.0
_MEANINGS = {
    "Ceiling": "The accuracy, on this very data, of giving each class of colliding items its commonest label. "
    "It bounds training accuracy and promises nothing about unseen data.",
    "AUC ceiling": "The area under the ROC curve when the classes are ranked by their share of positives.",
    "RMSE floor": "The root mean squared error, on this very data, of giving each class of colliding items its mean.",
    "MAE floor": "The mean absolute error of giving each class its median.",
    "Singletons": "The share of the items that collide with no other.",
    "Near misses": "Items that can be told from one of another label, but lie within 100 tolerances of it "
    "with untrained weights.",
    "Structure only": "The {limit} when every node gets the same input.",
    "Shuffled labels": "The mean {limit} with the labels dealt out at random: what uniqueness alone allows.",
}


def _cells(audit: Audit, point: Point) -> dict[str, str]:
    """By heading, in the columns that apply to the target."""
    target = audit.target
    cells = {"Distinct": f"{point.distinct:,}"}
    if not target.is_regression:
        cells["Ceiling"] = percent(point.ceiling)
    if target.is_regression or target.is_count:
        cells |= {"RMSE floor": error_text(point.rmse_floor), "MAE floor": error_text(point.mae_floor)}
    elif point.auc_ceiling is not None:
        cells["AUC ceiling"] = auc_text(point.auc_ceiling)
    return cells | {
        "Singletons": "100%" if point.singletons == 1 else f"{min(point.singletons, 0.99):.0%}",
        "Near misses": "–" if point.near_misses is None else f"{point.near_misses:,}",
        "Structure only": score_text(target, point.structure_only),
        "Shuffled labels": score_text(target, point.shuffled),
    }


def table_header(audit: Audit) -> tuple[str, ...]:
    return "Model", "Layers", *_cells(audit, audit.last)


def table_rows(audit: Audit) -> list[tuple[str, ...]]:
    return [
        (
            curve.title,
            "output" if point.layers == curve.output_layer else str(point.layers),
            *_cells(audit, point).values(),
        )
        for curve in audit.curves
        for point in curve.shown_points
    ]


def meanings(audit: Audit) -> dict[str, str]:
    limit = "floor of RMSE" if audit.target.is_regression else "ceiling"
    return {term: _MEANINGS[term].format(limit=limit) for term in table_header(audit) if term in _MEANINGS}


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
    if any(point.structure_only not in (None, point.best) for point in first.points):
        baselines[f"{first.title}, structure only"] = _series(first, lambda p: p.structure_only), _STRUCTURE_DASH
    scores = [point.best for curve in audit.curves for point in curve.points]
    scores += [value for values, _ in baselines.values() for value in values]
    scale = 1 if audit.target.is_regression else 100
    unit = "" if audit.target.is_regression else "%"
    axis_title = "Least possible RMSE" if audit.target.is_regression else "Best possible accuracy, %"
    extent = scale * np.array([perfect_score(audit.target), *scores])
    items = len(audit.target.items)

    def draw_ceilings(pane: Page) -> None:
        chart = Chart(pane, pane.picture(140), layers, extent, "layers", axis_title, whole_x=True)
        for values, dash in baselines.values():
            chart.curve(range(len(values)), scale * np.array(values), theme.muted, dash, 1.4)
        _draw_curves(pane, chart, audit, lambda point: scale * point.best, unit)

    def draw_distinct(pane: Page) -> None:
        title = f"Distinct {audit.noun}s, of {items:,}"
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
    header = table_header(audit)
    if page.inner_width < _FULL_COLUMN_WIDTH * len(header):
        header = tuple(_SHORT_HEADINGS.get(heading, heading) for heading in header)
    rows = [Row([Cell(model, [model.partition(" (")[0]]), *cells], hint=model) for model, *cells in table_rows(audit)]
    page.note(f"Distinct counts the {audit.noun}s that differ. The other headings are explained below the table.")
    table(page, header, rows)
    for term, meaning in meanings(audit).items():
        heading = term if term in header else f"{_SHORT_HEADINGS[term]} ({term})"
        page.footer.note(f"{heading}: {meaning}")
    return page.scene()


def ceilings_scene(audit: Audit, size: tuple[float, float], theme: Theme, as_table: bool) -> Scene:
    return numbers_scene(audit, size, theme) if as_table else plot_scene(audit, size, theme, headline=False)
