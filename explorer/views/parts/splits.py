"""How the nodes fall into classes, layer below layer: a class that splits becomes several boxes under one."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from explorer.arrays import Array
from explorer.prose import counted
from explorer.scene.items import Action, Rect
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, ROUNDING, SMALL, Page
from explorer.scene.palette import class_name, mixed
from explorer.views.base import Context

_MAX_LAYERS = 5
_MAX_BOXES = 200
_LEAST_BAND = 24.0
_CAPTION = 22.0
_GUTTER = 50.0
_GAP = 3.0


def _layers(context: Context) -> range:
    last = min(max(context.layer, _MAX_LAYERS - 1), context.run.depth)
    return range(max(last + 1 - _MAX_LAYERS, 0), last + 1)


def splits_height(context: Context) -> float:
    """The least that `draw_splits` needs."""
    return _CAPTION + _LEAST_BAND * len(_layers(context))


def _draw_class(page: Page, context: Context, area: Rect, nodes: Array, label: str, fill: int) -> None:
    x, y, width, height = area
    page.box(area, int(mixed(page.theme.background, fill, 0.4)), fill, min(ROUNDING, width / 2))
    wordings = context.names(nodes), counted(len(nodes), "node"), label
    size = float(np.clip(height / 4, CELL, 17))
    text = next((text for text in wordings if text_width(text, size) <= width - 4), "")
    page.text(x + width / 2, y + height / 2, text, size, anchor="middle")
    page.spot(area, nodes[:1000], f"{label}: {context.names(nodes)}")


def draw_splits(context: Context, labels: Callable[[int], Array], fills: Callable[[int], Array], page: Page) -> None:
    """`labels` and `fills` give each node's class and colour at a layer. Layers yet to come are left empty."""
    layers = _layers(context)
    reached = [layer for layer in layers if layer <= context.layer]
    order = np.lexsort([labels(layer) for layer in reversed(reached)])
    page.caption("How the classes split", "each as wide as its share of the nodes")
    x, top, width, height = page.picture(_LEAST_BAND * len(layers))
    band = height / len(layers)
    left = x + _GUTTER
    unit = (width - _GUTTER) / len(order)
    for row, layer in enumerate(layers):
        y = top + row * band
        name = f"layer {layer}" if layer else "input"
        page.text(x, y + band / 2, name, SMALL, None if layer == context.layer else page.theme.muted)
        if layer not in reached:
            area = (left, y + _GAP / 2, width - _GUTTER, band - _GAP)
            page.box(area, 0, page.theme.rule, ROUNDING)
            page.text(left + area[2] / 2, y + band / 2, "?", max(CELL, min(band / 4, 17)), page.theme.muted, "middle")
            page.spot(area, hint=f"Go to {name}", action=Action(layer=layer))
            continue
        classes = labels(layer)[order]
        colours = fills(layer)[order]
        borders = [0, *(np.flatnonzero(np.diff(classes)) + 1).tolist(), len(order)]
        if len(borders) > _MAX_BOXES:
            count = counted(len(np.unique(classes)), "class", "classes")
            page.text((left + x + width) / 2, y + band / 2, count, CELL, page.theme.muted, "middle")
            continue
        for start, end in pairwise(borders):
            gap = min(_GAP, (end - start) * unit / 3)
            area = (left + start * unit + gap / 2, y + _GAP / 2, (end - start) * unit - gap, band - _GAP)
            _draw_class(page, context, area, np.sort(order[start:end]), class_name(classes[start]), int(colours[start]))
