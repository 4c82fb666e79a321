"""The graph itself, coloured by class: the canvas as a figure."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.prose import counted
from explorer.scene.drawing import (
    NAMED_NODES,
    Look,
    edge_items,
    fit,
    node_items,
    node_radius,
    overlay_for_part,
    spacing,
)
from explorer.scene.items import SHAPES, Highlight, Item, Overlay, Rect, Scene, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page, dot, stroke
from explorer.scene.palette import class_name, relation_style
from explorer.views.base import Context, View

_LEGEND_ENTRIES = 12


def _placed(positions: Array, rect: Rect) -> tuple[Array, float]:
    scale, shift = fit(positions, rect)
    radius = node_radius(min(spacing(positions) * scale, min(rect[2:]) / 4))
    # Print resolves smaller dots than a screen, and a crowd needs them.
    uncrowded = max(0.5, 0.3 * np.sqrt(min(rect[2:]) ** 2 / max(len(positions), 1)))
    return positions * scale + shift, radius if len(positions) <= NAMED_NODES else min(radius, uncrowded)


def _kept_inside(item: Item, rect: Rect) -> Item:
    """A long name at the border moves in, so that neither the page's edge nor the next panel cuts it."""
    if not isinstance(item, Texts) or not item.strings:
        return item
    strings = [fitted(string, item.size, rect[2], item.bold) for string in item.strings]
    halves = np.array([text_width(string, item.size, item.bold) / 2 for string in strings])
    across = np.clip(item.points[:, 0], rect[0] + halves, rect[0] + rect[2] - halves)
    return replace(item, points=np.column_stack([across, item.points[:, 1]]), strings=strings)


def draw_graph(
    page: Page,
    rect: Rect,
    graph: Graph,
    positions: Array,
    look: Look,
    numbers: Array | None = None,
    radius: float | None = None,
) -> None:
    """Fit one graph into `rect`. `numbers` are its nodes' numbers in the run's graph, for hovering and clicking."""
    points, own_radius = _placed(positions, rect)
    radius = radius or own_radius
    page.add(*edge_items(graph, points, radius, look))
    page.add(*(_kept_inside(item, rect) for item in node_items(graph, points, radius, look)))
    page.reach(rect[0] + rect[2])
    if numbers is not None and graph.node_count <= 5 * NAMED_NODES:
        for node, (x, y) in enumerate(points.tolist()):
            page.spot((x - radius, y - radius, 2 * radius, 2 * radius), [numbers[node]], graph.names[node])


def draw_graphs(page: Page, rect: Rect, context: Context, look: Look, stacked: bool = False) -> None:
    """The run's graph or, if it is two, both: side by side, unless they are `stacked` or the room is tall."""
    whole = context.graph
    if whole.graph_count != 2:
        draw_graph(page, rect, whole, context.positions, look, np.arange(whole.node_count))
        return
    x, y, width, height = rect
    halves: list[Rect] = [(x + side * width / 2, y, width / 2, height) for side in (0, 1)]
    if stacked or width < 0.9 * height:
        halves = [(x, y + side * height / 2, width, height / 2) for side in (0, 1)]
    radius = min(_placed(context.positions[whole.parts == side], half)[1] for side, half in enumerate(halves))
    for number, (letter, half) in enumerate(zip("AB", halves, strict=True)):
        nodes, graph = np.flatnonzero(whole.parts == number), part(whole, number)
        graph = replace(graph, names=tuple(name.removeprefix(f"{letter}:") for name in graph.names))
        own = replace(look, classes=look.classes[nodes], overlay=overlay_for_part(look.overlay, whole, number))
        page.text(half[0] + 2, half[1] + 7, letter, SMALL + 1, look.theme.muted, bold=True)
        draw_graph(page, half, graph, context.positions[nodes], own, nodes, radius)


def legend_entries(graph: Graph, look: Look) -> list[tuple[Item, str]]:
    entries: list[tuple[Item, str]] = []
    if look.overlay.fills is None:
        sizes = np.bincount(look.classes)
        for number in np.sort(np.argsort(-sizes, kind="stable")[:_LEGEND_ENTRIES]).tolist():
            shape = 0 if graph.node_types is not None else int(look.styles.shapes(number))
            symbol = dot(int(look.styles.fills(number)), shape, look.theme.edge * look.theme.grey)
            entries.append((symbol, f"{class_name(number)}: {counted(sizes[number], 'node')}"))
        if len(sizes) > _LEGEND_ENTRIES:
            entries.append((dot(0), f"and {counted(len(sizes) - _LEGEND_ENTRIES, 'more class', 'more classes')}"))
    return entries + key_entries(graph, look)


def key_entries(graph: Graph, look: Look) -> list[tuple[Item, str]]:
    """What holds at every layer: node types, relations and highlights."""
    entries: list[tuple[Item, str]] = []
    if graph.node_types is not None:
        for code, name in enumerate((graph.node_types.levels or ())[:_LEGEND_ENTRIES]):
            entries.append((dot(0, (code + 1) % len(SHAPES), look.theme.ink), name))
    if graph.relations is not None:
        used = [code for code in np.unique(graph.relations.values).tolist() if code >= 0]
        entries += [
            (stroke(*relation_style(code)), (graph.relations.levels or ())[code]) for code in used[:_LEGEND_ENTRIES]
        ]
        if len(used) > _LEGEND_ENTRIES:
            entries.append((dot(0), f"and {counted(len(used) - _LEGEND_ENTRIES, 'more relation')}"))
    for mark in look.overlay.highlights:
        if mark.label:
            entries.append((dot(0, 0, mark.colour) if len(mark.nodes) else stroke(mark.colour, mark.dash), mark.label))
    return entries


def graph_scene(context: Context, overlay: Overlay | None = None, height: float | None = None) -> Scene:
    """The graph under another view's overlay, if one is given. Without a `height` it fills the context's size."""
    overlay = overlay or Overlay()
    if context.selection:
        ring = Highlight(context.theme.accent, "selected", np.array(context.selection))
        overlay = replace(overlay, highlights=(*overlay.highlights, ring))
    look = Look(context.theme, context.classes(), context.styles, overlay)
    page = context.page()
    footer = page.column(page.inner_width)
    if context.legend:
        count = counted(len(np.unique(look.classes)), f"{context.colouring} class", f"{context.colouring} classes")
        footer.note(f"{context.classes_label}, layer {context.layer}: {count}. {overlay.caption}")
        footer.legend(legend_entries(context.graph, look))
    height = height or max(context.size[1] - 2 * page.margin - footer.y, 80)
    draw_graphs(page, (page.margin, page.y, page.inner_width, height), context, look)
    page.y += height
    page.side_by_side([footer])
    return page.scene()


VIEWS = (View("graph", "Graph", "The graph, coloured by class.", graph_scene, rank=0, uses_positions=True),)
