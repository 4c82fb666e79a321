"""The graph itself, coloured by class: the canvas as a figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array, class_count
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.models import Option
from explorer.prose import counted
from explorer.scene import colouring
from explorer.scene.colouring import NodeColours
from explorer.scene.drawing import NAMED_NODES, Look, edge_items, fit, node_items, node_radius, spacing
from explorer.scene.emphasis import emphasised
from explorer.scene.items import Highlight, Marks, Overlay, Rect, Scene
from explorer.scene.labels import LABEL_SIZE, size_within
from explorer.scene.legend import Entry, colour_entries, edge_kind_entries, relation_entries, type_entries
from explorer.scene.molecules import below_title, molecule_title
from explorer.scene.page import GAP, SMALL, Page, dot, stroke
from explorer.scene.palette import DISTINCT_HUES, class_name
from explorer.views.base import Context, View

_LEGEND_ENTRIES = 12
_CARD_PADDING = 40.0
_GUTTER_SHARE = 0.08
#: In a crowd, the ring round a selected node would be lost without a larger one.
_FINDABLE_RADIUS = 9.0
COLOUR_BY = Option("colour_by", "Colour by", colouring.CLASS, "class, size, cause, or the name of a node attribute.")
CLASS_LABELS = Option("class_labels", "Class labels", False, "Write each node's class beside it.")


class Placement(NamedTuple):
    """One graph, fitted into its share of a page."""

    graph: Graph
    #: Its nodes' numbers in the run's graph.
    nodes: Array
    rect: Rect
    points: Array
    radius: float


def _fitted(positions: Array, rect: Rect, padding: float) -> tuple[Array, float]:
    shorter_side = min(rect[2:])
    scale, shift = fit(positions, rect, padding=min(padding, shorter_side / 3))
    radius = node_radius(min(spacing(positions) * scale, shorter_side / 4))
    if len(positions) > NAMED_NODES:
        # Print resolves smaller dots than a screen, and a crowd needs them.
        radius = min(radius, max(0.5, 0.3 * shorter_side / np.sqrt(len(positions))))
    return positions * scale + shift, radius


def _placed(
    graph: Graph, positions: Array, rect: Rect, spare: float, radius: float | None = None, named: bool = True
) -> tuple[Array, float]:
    """As large as leaves room at the border for the nodes, their rings and names, and `spare` more."""
    expected = radius or _fitted(positions, rect, (20 if named else 6) + spare)[1]
    padding = expected + (6 if named else 2) + spare
    is_named = named and 0 < graph.node_count <= NAMED_NODES and not graph.is_molecular
    if is_named and size_within(graph.captions, expected) is None:
        padding += 1.2 * LABEL_SIZE
    if graph.node_types is not None:
        padding += 0.4 * expected
    if graph.loop_count:
        padding += expected
    points, own_radius = _fitted(positions, rect, padding)
    return points, radius or min(own_radius, expected)


def _room_for_badges(look: Look) -> float:
    has_badges = look.overlay.badges or look.show_classes or any(len(mark.links) for mark in look.overlay.highlights)
    return 12.0 if has_badges and look.show_names and len(look.classes) <= 2 * NAMED_NODES else 0.0


def _scale_within(context: Context, width: float, height: float) -> float:
    """The largest at which the graph, or each of two, fits such an area."""
    members = [context.positions]
    if context.graph.graph_count == 2:
        members = [context.positions[context.graph.parts == side] for side in (0, 1)]
    across, down = np.max([np.ptp(points, axis=0) for points in members if len(points)], axis=0).clip(1e-9)
    return float(min(width / across, height / down))


def _stacking_is_larger(context: Context, width: float, height: float) -> bool:
    """As it is for two long molecules in a square room."""
    if np.bincount(context.graph.parts, minlength=2).min() < 2:
        return False
    return _scale_within(context, width, height / 2) > 1.4 * _scale_within(context, width / 2, height)


def cards_across(context: Context, page: Page, count: int, choices: Sequence[int], words_height: float) -> int:
    """Of `count` cards that each draw the graph under so high a text: how many to a row make it largest.

    The first choice stands unless another is clearly better.
    """

    def merit(across: int) -> float:
        width = page.inner_width / across - _CARD_PADDING
        height = page.room / -(-count // across) - words_height - _CARD_PADDING
        scale = _scale_within(context, width, height)
        if context.graph.graph_count == 2:
            scale = max(_scale_within(context, width / 2, height), _scale_within(context, width, height / 2))
        return 1.15 * scale if across == choices[0] else scale

    return max(choices, key=merit)


def placements(
    context: Context, rect: Rect, spare: float = 0.0, stacked: bool = False, named: bool = True
) -> list[Placement]:
    """The run's graph or, if it is two, both: side by side, unless they are `stacked` or the room is tall."""
    whole = context.graph
    if whole.graph_count != 2:
        points, radius = _placed(whole, context.positions, rect, spare, named=named)
        return [Placement(whole, np.arange(whole.node_count), rect, points, radius)]
    x, y, width, height = rect
    gutter = _GUTTER_SHARE * width if context.figure else 0  # on screen, every point of width is needed
    halves: list[Rect] = [(x + side * (width + gutter) / 2, y, (width - gutter) / 2, height) for side in (0, 1)]
    if stacked or width < 0.9 * height or (not context.figure and _stacking_is_larger(context, width, height)):
        halves = [(x, y + side * height / 2, width, height / 2) for side in (0, 1)]
    placed = []
    for side, half in enumerate(halves):
        nodes = np.flatnonzero(whole.parts == side)
        graph = part(whole, side)
        graph = replace(graph, names=tuple(name.removeprefix(f"{'AB'[side]}:") for name in graph.names))
        room = below_title(half, graph)
        points, radius = _placed(graph, context.positions[nodes], room, spare + 4, named=named)
        placed.append(Placement(graph, nodes, half, points, radius))
    radius = min(placement.radius for placement in placed)
    return [placement._replace(radius=radius) for placement in placed]


def _draw(page: Page, placement: Placement, look: Look) -> None:
    graph, numbers, rect, points, radius = placement
    page.add(*edge_items(graph, points, radius, look))
    page.add(*node_items(graph, points, radius, look, bounds=rect))
    page.reach(rect[0] + rect[2])
    if graph.node_count <= 5 * NAMED_NODES:
        for number, name, (x, y) in zip(numbers.tolist(), graph.names, points.tolist(), strict=False):
            page.spot((x - radius, y - radius, 2 * radius, 2 * radius), [number], name)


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
    numbers = np.zeros(0, dtype=np.int64) if numbers is None else numbers
    _draw(page, Placement(graph, numbers, rect, *_placed(graph, positions, rect, _room_for_badges(look), radius)), look)


def write_letters(page: Page, placed: list[Placement]) -> None:
    if len(placed) == 2:
        for letter, placement in zip("AB", placed, strict=True):
            title = molecule_title(letter, placement.graph, placement.rect[2])
            page.text(placement.rect[0] + 2, placement.rect[1] + 7, title, SMALL + 1, page.theme.muted, bold=True)


def draw_graphs(page: Page, rect: Rect, context: Context, look: Look, stacked: bool = False) -> None:
    placed = placements(context, rect, _room_for_badges(look), stacked, look.show_names)
    write_letters(page, placed)
    x, y, width, height = rect
    if context.figure and placed[-1].rect[0] > x:  # or two parts of one graph could pass for the two graphs
        page.line(x + width / 2, y, x + width / 2, y + height)
    for side, placement in enumerate(placed):
        _draw(page, placement, look.of_part(context.graph, side) if len(placed) == 2 else look)


def class_colours(context: Context, layer: int, chosen: tuple[int, ...] | list[int]) -> NodeColours:
    inputs = colouring.input_classes(context.run.structure)
    return colouring.by_class(context.classes(layer), context.styles, context.theme, inputs, chosen)


def graph_look(context: Context, layer: int, overlay: Overlay | None = None) -> Look:
    """As on the canvas, with the colours and labels that the options of this view choose."""
    overlay = overlay or Overlay()
    colour_by = context.options.get(COLOUR_BY.name, COLOUR_BY.default)
    if colour_by == colouring.CLASS:
        colours = class_colours(context, layer, context.selection)
    elif colour_by == colouring.SIZE:
        colours = colouring.by_class_size(context.classes(layer), context.theme)
    elif colour_by == colouring.CAUSE:
        colours = colouring.by_cause(colouring.cause_numbers(context.run, layer), context.theme)
    else:
        colours = colouring.by_attribute(context.graph, colour_by, context.theme)
    if colour_by != colouring.CLASS:
        overlay = replace(overlay, fills=None)
    has_labels = context.options.get(CLASS_LABELS.name, CLASS_LABELS.default)
    kinds = colouring.edge_kinds(context.run.structure)
    return Look(
        context.theme, context.classes(layer), context.styles, overlay, has_labels, colours=colours, edge_kinds=kinds
    )


def with_selection(context: Context, look: Look) -> Look:
    if not context.selection:
        return look
    selected = np.array(context.selection)
    look = emphasised(look, context.graph, selected)
    ring = Highlight(context.theme.accent, "selected", selected)
    return replace(look, overlay=replace(look.overlay, highlights=(*look.overlay.highlights, ring)))


def _first_of(entries: list[Entry], noun: str, plural: str) -> list[Entry]:
    if len(entries) <= _LEGEND_ENTRIES:
        return entries
    return [*entries[:_LEGEND_ENTRIES], (dot(0), f"and {counted(len(entries) - _LEGEND_ENTRIES, noun, plural)}")]


def _class_entries(graph: Graph, look: Look) -> list[Entry]:
    """The classes that have a colour of their own, the largest first where they are too many."""
    if look.overlay.fills is not None or look.colours is None or not look.colours.shows_classes:
        return []
    sizes = np.bincount(look.classes)
    has_own_colour = look.colours.fills == look.styles.fills(look.classes)
    numbers = np.unique(look.classes[has_own_colour])
    if len(sizes) > DISTINCT_HUES:
        numbers = numbers[np.argsort(-sizes[numbers], kind="stable")]
    outline = look.theme.edge if look.theme.grey else 0
    entries: list[Entry] = []
    for number in numbers.tolist():
        shape = 0 if graph.node_types is not None else int(look.styles.shapes(number))
        symbol = dot(int(look.styles.fills(number)), shape, outline)
        entries.append((symbol, f"{class_name(number)}: {counted(sizes[number], 'node')}"))
    return _first_of(entries, "more class", "more classes")


def key_entries(graph: Graph, look: Look) -> list[Entry]:
    """What holds at every layer: node types, relations and highlights."""
    entries = _first_of(type_entries(graph, look), "more type", "more types")
    entries += _first_of(relation_entries(graph, look.overlay.lit_edges), "more relation", "more relations")
    entries += _first_of(edge_kind_entries(look), "more kind of edge", "more kinds of edge")
    for mark in look.overlay.highlights:
        if mark.label:
            entries.append((dot(0, 0, mark.colour) if len(mark.nodes) else stroke(mark.colour, mark.dash), mark.label))
    return entries


def legend_entries(graph: Graph, look: Look) -> list[Entry]:
    return _class_entries(graph, look) + colour_entries(look) + key_entries(graph, look)


def colouring_note(context: Context) -> str:
    """A sentence on what the colours mean, unless it is classes."""
    colour_by = context.options.get(COLOUR_BY.name, COLOUR_BY.default)
    if colour_by == colouring.CLASS:
        return ""
    meanings = {colouring.SIZE: "the size of each node's class", colouring.CAUSE: "the cause of each collision"}
    return f"Coloured by {meanings.get(colour_by) or colouring.attribute_column(context.graph, colour_by)[0]}."


def _point_out_selection(page: Page, context: Context, placed: list[Placement]) -> None:
    for placement in placed:
        if placement.radius < _FINDABLE_RADIUS / 2:
            centres = placement.points[np.isin(placement.nodes, context.selection)]
            page.add(Marks(centres, _FINDABLE_RADIUS, 0, 0, page.theme.background, 4.5))
            page.add(Marks(centres, _FINDABLE_RADIUS, 0, 0, page.theme.accent, 2))


def graph_scene(context: Context, overlay: Overlay | None = None, height: float | None = None) -> Scene:
    """The graph under another view's overlay, if one is given. Without a `height` it fills the context's size."""
    look = with_selection(context, graph_look(context, context.layer, overlay))
    page = context.page()
    has_legend_beside = context.legend and not context.figure and page.inner_width > 2.2 * page.room > 0
    footer = page.column(0.4 * page.inner_width if has_legend_beside else page.inner_width)
    if context.legend:
        count = counted(class_count(look.classes), f"{context.colouring} class", f"{context.colouring} classes")
        remark = colouring_note(context) or look.overlay.caption
        footer.note(f"{context.run.label}, {context.layer_name}: {count}. {remark}")
        footer.legend(legend_entries(context.graph, look))
    if has_legend_beside:
        area = (page.margin, page.y, page.inner_width - footer.width - GAP, height or max(page.room, footer.y))
    else:
        area = (page.margin, page.y, page.inner_width, height or max(page.room - footer.y, 80))
    draw_graphs(page, area, context, look)
    if 0 < len(context.selection) <= _LEGEND_ENTRIES and context.graph.node_count > NAMED_NODES:
        _point_out_selection(page, context, placements(context, area, _room_for_badges(look)))
    if has_legend_beside:
        page.place(footer.scene(), page.width - page.margin - footer.width, page.y + (area[3] - footer.y) / 2)
        page.y += area[3]
    else:
        page.y += area[3]
        page.side_by_side([footer])
    return page.scene()


VIEWS = (
    View(
        "graph",
        "Graph",
        "The graph, coloured by class.",
        graph_scene,
        rank=0,
        button_options=(COLOUR_BY, CLASS_LABELS),
        uses_positions=True,
    ),
)
