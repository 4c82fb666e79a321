"""What the views of particular models share: whom they are about, rows of chips, and the graph in a figure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array
from explorer.models import find_model
from explorer.scene.drawing import NAMED_NODES, Look
from explorer.scene.items import Action, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import NARROW, SMALL, Page
from explorer.scene.palette import PALETTE, diverging, mixed
from explorer.views.base import Context
from explorer.views.controls import Button, headline
from explorer.views.graph import draw_graphs, key_entries

BADGED_NODES = 500
#: A figure cannot be zoomed, so it has room for long texts beside only so many nodes of a graph.
_BADGED_IN_FIGURE = 12


def focus(context: Context, most: int = 2) -> list[int]:
    """The selected nodes or, without any, the first of each of two graphs or the first of all."""
    firsts = np.unique(context.graph.parts, return_index=True)[1][: 1 + (context.graph.graph_count == 2)]
    return list(context.selection or firsts.tolist())[:most]


def asks_for(context: Context, model: str, build: Callable[[Context], Scene], what: str) -> Scene:
    """For a view that was opened under a model that it does not show. A figure has no button, so it just switches."""
    if context.figure:
        return build(replace(context, run=context.run.varied(model=model, init="seeded", layers=context.layer)))
    page, title = context.page(), find_model(model).title
    switch = Button(f"Switch to {title}", Action(settings={"model": model, "init": "seeded"}))
    headline(page, context, f"This view shows {what}. It needs the model {title}.", [switch])
    return page.scene()


def shades(context: Context, shares: Array, hue: str = "blue") -> Array:
    """Fills from faint at 0 to full at 1."""
    full = context.theme.ink if context.theme.grey else PALETTE[hue]
    return mixed(context.theme.panel, full, 0.08 + 0.92 * np.clip(shares, 0, 1))


def badges_of(context: Context, texts: Sequence[str]) -> dict[int, str]:
    """A text beside every node, where there are few enough to read."""
    crowded = context.figure and np.bincount(context.graph.parts).max() > _BADGED_IN_FIGURE
    if context.graph.node_count > BADGED_NODES or (crowded and max(map(len, texts)) > 3):
        return {}
    return dict(enumerate(texts))


def signed(context: Context, values: Array) -> tuple[Array, str]:
    """Fills for numbers of either sign, and how to read them. A few large ones do not wash out the rest."""
    sizes = np.abs(values)
    extent = np.quantile(sizes, 0.98) if len(sizes) > NAMED_NODES else 0
    reading = "Dark is positive, and white negative." if context.theme.grey else "Red is positive, and blue negative."
    return diverging(values, context.theme, float(max(extent, sizes.max() / 100) if extent else sizes.max())), reading


class Chip(NamedTuple):
    label: str
    nodes: Sequence[int] | Array
    action: Action | None = None
    fill: int | None = None
    outline: int = 0


def chips(page: Page, title: str, entries: Sequence[Chip], indent: float = 0, colour: int | None = None) -> None:
    """A title, then small boxes that wrap."""
    if title:
        page.text(page.margin, page.y + 10, fitted(title, SMALL + 1, indent - 8), SMALL + 1, colour)
    x = page.margin + indent
    for chip in entries:
        label = fitted(chip.label, SMALL + 1, page.inner_width - indent - 12)
        width = text_width(label, SMALL + 1) + 12
        if x > page.margin + indent and x + width > page.width - page.margin:
            x, page.y = page.margin + indent, page.y + 23
        page.box((x, page.y + 1, width, 19), page.theme.panel if chip.fill is None else chip.fill, chip.outline, 4)
        page.text(x + 6, page.y + 10.5, label, SMALL + 1)
        page.spot((x, page.y + 1, width, 19), chip.nodes, chip.label, chip.action)
        x += width + 4
    page.y += 25


def beside(page: Page, *shares: float, gap: float = 18.0) -> list[Page]:
    """Columns of these shares of the width; on a narrow page, each has all of it. Put them there with `arrange`."""
    room = page.inner_width - gap * (len(shares) - 1)
    return [page.column(room * share if page.width >= NARROW else page.inner_width) for share in shares]


def arrange(page: Page, columns: Sequence[Page], gap: float = 18.0) -> None:
    if page.width >= NARROW:
        page.side_by_side(columns, gap)
    else:
        page.stack(columns)


def room_left(page: Page, context: Context, below: float = 30.0, least: float = 130.0) -> float:
    return float(np.clip(context.size[1] - page.y - page.margin - below, least, 190 if context.figure else 420))


def finished(page: Page, context: Context, overlay: Overlay) -> Scene:
    """A figure has no canvas beside it, so it gets the graph under the overlay, unless another panel has that."""
    if context.figure and not context.beside_graph:
        page.y += 6
        look = Look(context.theme, context.classes(), context.styles, overlay)
        extents = np.ptp(context.positions, axis=0)
        height = 90 if extents[1] < 0.1 * extents[0] else 200 if context.graph.node_count <= NAMED_NODES else 320
        draw_graphs(page, (page.margin, page.y, page.inner_width, height), context, look)
        page.y += height + 4
        if context.legend:
            page.legend(key_entries(context.graph, look))
            page.note(overlay.caption)
    return page.scene(overlay)
