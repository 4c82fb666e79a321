"""What the views of particular models share: whom they are about, what they paint on the graph, and small drawings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.models import find_model
from explorer.scene.colouring import by_class
from explorer.scene.drawing import NAMED_NODES, Look
from explorer.scene.items import Action, Highlight, Item, Overlay, Rect, Scene, Texts
from explorer.scene.page import GAP, SMALL, Button, Page
from explorer.scene.palette import diverging, mixed
from explorer.views.base import Context
from explorer.views.graph import draw_graphs, key_entries

BADGED_NODES = 500
#: A figure cannot be zoomed, so it has room for long texts beside only so many nodes of a graph.
_BADGED_IN_FIGURE = 12
#: A short name of this size lies inside a node that can also hold it at the size of a label.
_NEARLY_LEGIBLE = 8.3
#: The square points that a node needs for its name.
_NAME_AREA = 1500
_SMALL_NODES, _SMALL_EDGES = 300, 1000


def focus(context: Context, most: int = 2) -> list[int]:
    """The selected nodes or, without any, the first of each of two graphs or the first of all."""
    firsts = np.unique(context.graph.parts, return_index=True)[1].tolist()
    unasked = firsts[:2] if context.graph.graph_count == 2 else firsts[:1]
    return list(context.selection or unasked)[:most]


def asks_for(context: Context, model: str, build: Callable[[Context], Scene], what: str) -> Scene:
    """For a view that was opened under a model that it does not show. A figure has no button, so it just switches."""
    if context.figure:
        return build(replace(context, run=context.run.varied(model=model, init="seeded", layers=context.layer)))
    title = find_model(model).title
    switch = Button(f"Switch to {title}", Action(settings={"model": model, "init": "seeded"}), chosen=True)
    return context.message(f"This view shows {what}. It needs the model {title}.", switch)


def shades(context: Context, shares: Array, colour: int | None = None) -> Array:
    """Fills from faint at 0 to `colour` at 1; by default the theme's accent."""
    full = context.theme.ink if context.theme.grey else colour or context.theme.accent
    return mixed(context.theme.panel, full, 0.08 + 0.92 * np.clip(shares, 0, 1))


def nearness(distances: Array) -> Array:
    """From 1 at distance 0, down to 0 beyond the farthest node that is within reach."""
    farthest = distances[np.isfinite(distances)].max(initial=0)
    return np.clip(1 - distances / (farthest + 1), 0, 1)


def badges_of(context: Context, texts: Sequence[str]) -> dict[int, str]:
    """A text beside every node, where there are few enough to read."""
    crowded = context.figure and np.bincount(context.graph.parts).max() > _BADGED_IN_FIGURE
    if context.graph.node_count > BADGED_NODES or (crowded and max(map(len, texts)) > 3):
        return {}
    return dict(enumerate(texts))


def sign_reading(context: Context) -> str:
    return "Dark is positive, and white negative." if context.theme.grey else "Red is positive, and blue negative."


def signed(context: Context, values: Array) -> Array:
    """Fills for numbers of either sign. A few large ones do not wash out the rest."""
    sizes = np.abs(values)
    extent = sizes.max()
    if len(sizes) > NAMED_NODES and np.quantile(sizes, 0.98):
        extent = max(np.quantile(sizes, 0.98), extent / 100)
    return diverging(values, context.theme, float(extent))


def only_edges(context: Context, edges: Array, highlights: tuple[Highlight, ...], caption: str) -> Overlay:
    """An overlay that quiets all but these edges and their ends."""
    ends = np.union1d(context.graph.sources[edges], context.graph.targets[edges])
    return Overlay(ends, highlights, caption=caption, lit_edges=edges)


def _legible(item: Item) -> bool:
    if not isinstance(item, Texts):
        return True
    return item.size >= _NEARLY_LEGIBLE and all(len(string) <= 2 for string in item.strings)


def fits_small_drawing(context: Context) -> bool:
    """Whether the graph can be made out in a corner of a view."""
    return context.graph.node_count <= _SMALL_NODES and context.graph.edge_count <= _SMALL_EDGES


def small_look(context: Context, area: Rect, classes: Array, overlay: Overlay | None = None) -> Look:
    """For the whole graph in `area`: coloured by the canvas's rule, and named only where there is room."""
    colours = by_class(classes, context.styles, context.theme, chosen=context.selection)
    named = area[2] * area[3] > _NAME_AREA * context.graph.node_count
    return Look(context.theme, classes, context.styles, overlay or Overlay(), False, named, colours)


def small_drawing(page: Page, draw: Callable[[Page], None]) -> None:
    """A graph drawn inside a view. It keeps only the names that can be read; the mouse gives the others."""
    drawing = page.column(page.width)
    draw(drawing)
    scene = drawing.scene()
    items = [
        replace(item, size=max(item.size, SMALL)) if isinstance(item, Texts) else item
        for item in filter(_legible, scene.items)
    ]
    page.place(replace(scene, items=items, width=0), 0, 0)


def finished(page: Page, context: Context, overlay: Overlay) -> Scene:
    """A figure has no canvas beside it, so it gets the graph under the overlay, unless another panel has that."""
    if not context.figure or context.beside_graph:
        return replace(page.scene(overlay), needs_graph=True)
    page.end_footer()
    page.y += GAP
    look = Look(context.theme, context.classes(), context.styles, overlay)
    across, down = np.ptp(context.positions, axis=0)
    height = 200 if context.graph.node_count <= NAMED_NODES else 320
    if down < 0.1 * across:
        height = 90
    draw_graphs(page, page.picture(height, height), context, look)
    if context.legend:
        page.footer.legend(key_entries(context.graph, look))
        page.footer.note(overlay.caption)
    return page.scene(overlay)
