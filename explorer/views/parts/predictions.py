"""Predictions against labels: a confusion matrix for classes, and a scatter plot for numbers."""

import numpy as np

from explorer.analysis.audit.forced_errors import ForcedErrors
from explorer.arrays import Array
from explorer.prose import counted
from explorer.scene.chart import Chart
from explorer.scene.items import Marks
from explorer.scene.lettering import text_width
from explorer.scene.page import GAP, LINE, NAME_LINE, SMALL, Page
from explorer.scene.palette import ink_on, mixed

_MAX_POINTS = 3000
_MAX_HOTSPOTS = 300
_LEAST_ROW = 18.0
_LARGEST_ROW = 170.0
_LEAST_PLOT = 130.0
_CAPTION = 22.0


def _used_labels(errors: ForcedErrors) -> Array:
    return np.union1d(errors.target.labels, errors.predictions.values).astype(np.int64)


def least_size(errors: ForcedErrors) -> tuple[float, float]:
    """The width and the height that `draw_predictions` needs."""
    if errors.target.is_regression:
        return 200, _LEAST_PLOT
    count = len(_used_labels(errors))
    cell = text_width(f"{len(errors.kinds):,}", SMALL) + 6
    return max(100 + count * cell, 220), _CAPTION + LINE + count * _LEAST_ROW


def _draw_scatter(errors: ForcedErrors, fills: Array, page: Page) -> None:
    """The largest errors are always drawn, and the others are thinned evenly."""
    labels, predicted = errors.target.values, errors.predictions.values
    ranked = np.argsort(-np.abs(predicted - labels), kind="stable")
    others = ranked[_MAX_HOTSPOTS:]
    shown = np.append(ranked[:_MAX_HOTSPOTS], others[:: 1 + len(others) // _MAX_POINTS])
    title = "predicted" if len(shown) == len(ranked) else f"predicted, for {len(shown):,} of the {len(ranked):,}"
    ends = [min(labels.min(), predicted.min()), max(labels.max(), predicted.max())]
    chart = Chart(page, page.picture(_LEAST_PLOT), ends, ends, "label", title)
    chart.curve(ends, ends, page.theme.edge, (3, 3), 1.2)
    points = chart.points(labels[shown], predicted[shown])
    nodes = errors.target.items[shown]
    radius = 5.0 if len(shown) <= _MAX_HOTSPOTS else 2.5
    page.add(Marks(points[::-1], radius, fills[nodes][::-1]))
    for item, node, (x, y) in zip(shown.tolist(), nodes.tolist(), points[:_MAX_HOTSPOTS].tolist(), strict=False):
        hint = f"Its label is {errors.target.answer_text(item)}, and {errors.predicted_text(item)} is predicted"
        page.spot((x - 5, y - 5, 10, 10), [node], hint)


def _draw_confusion(errors: ForcedErrors, page: Page) -> None:
    theme = page.theme
    target = errors.target
    used = _used_labels(errors).tolist()
    names = [target.label_names[label] for label in used]
    page.caption("Labels, by row", "and predictions, by column")
    x, y, width, height = page.picture(LINE + len(used) * _LEAST_ROW, LINE + len(used) * _LARGEST_ROW)
    widest = max(text_width(name, SMALL) for name in names)
    least_cell = text_width(f"{len(errors.kinds):,}", SMALL) + 6
    gutter = min(widest + 26, width - len(used) * least_cell)
    across = (width - gutter) / len(used)
    down = (height - LINE) / len(used)
    # Names that are too long to head a column are numbered.
    headings = names
    if widest > across - 4:
        headings = [str(number) for number in range(1, len(used) + 1)]
        names = [f"{number}  {name}" for number, name in zip(headings, names, strict=True)]
    for row, label in enumerate(used):
        top = y + LINE + row * down
        page.name(x, top + down / 2, names[row], SMALL, gutter - GAP, max(1, int((down - 3) // NAME_LINE)))
        page.text(x + gutter + (row + 0.5) * across, y + LINE / 2, headings[row], SMALL, theme.muted, "middle")
        has_label = target.labels == label
        for column, guess in enumerate(used):
            nodes = target.items[has_label & (errors.predictions.values == guess)]
            area = (x + gutter + column * across + 1, top + 1, across - 2, down - 2)
            if not len(nodes):
                page.box(area, theme.panel, rounding=3)
                continue
            strength = 0.2 + 0.5 * len(nodes) / has_label.sum()
            fill = int(mixed(theme.background, theme.accent if guess == label else theme.bad, strength))
            page.box(area, fill, rounding=3)
            size = float(np.clip(min(SMALL * across / least_cell, down / 3), SMALL, 20))
            page.text(area[0] + area[2] / 2, top + down / 2, f"{len(nodes):,}", size, int(ink_on(fill)), "middle")
            hint = (
                f"{counted(len(nodes), 'node')} of {target.label_names[label]}, taken for {target.label_names[guess]}"
            )
            page.spot(area, nodes[:1000], hint)


def draw_predictions(errors: ForcedErrors, fills: Array, page: Page) -> None:
    """`fills` has a colour for each node of the graph."""
    if errors.target.is_regression:
        _draw_scatter(errors, fills, page)
    else:
        _draw_confusion(errors, page)
