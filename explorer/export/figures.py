"""Views put together as a figure of a chosen size. The window and the command both come through here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from explorer import progress
from explorer.errors import ExplorerError, LimitError
from explorer.prose import counted
from explorer.scene.drawing import NAMED_NODES, Look
from explorer.scene.items import Scene
from explorer.scene.page import MARGIN, SIZE, SMALL, Page
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.size import Size
from explorer.scene.transforms import centred, in_grey
from explorer.views import Context, find_view
from explorer.views.graph import draw_graphs, graph_scene, key_entries

GRAPH = "graph"
PAPER_FONT_SIZE = 8.0
MAX_PANELS = 24
MAX_FRAMES = 60
#: A figure in pixels is laid out this wide and then scaled, so that it has the same proportions at every size.
_LAYOUT_WIDTH = 720
_NARROWEST_ROUND = 125
_LAYOUT_LIMITS = 280, 3000


@dataclass(frozen=True)
class Figure:
    """What to draw, and how."""

    #: One panel each, from the top down.
    views: tuple[str, ...] = (GRAPH,)
    #: Each view's options, by its name.
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    size: Size = field(default_factory=lambda: Size(_LAYOUT_WIDTH))
    #: That of sentences, in the unit of the size; labels are smaller.
    font_size: float | None = None
    theme: str = "light"
    legend: bool = True
    #: Repeat the first view for every layer up to the current one.
    rounds: bool = False
    #: The view whose overlay the graph shows; by default the first other panel that has one.
    overlay: str | None = None

    def __post_init__(self) -> None:
        if self.font_size is not None and not 1 <= self.font_size <= 1000:
            raise ExplorerError(f"the font size must be from 1 to 1,000, not {self.font_size:g}")

    @property
    def wanted_font_size(self) -> float:
        return self.font_size or (PAPER_FONT_SIZE if self.size.physical else SIZE * self.size.width / _LAYOUT_WIDTH)


@dataclass(frozen=True)
class Sheet:
    """A finished figure: one scene, or one for each frame of an animation, all of one size."""

    scenes: tuple[Scene, ...]
    #: Points or pixels to the scenes' unit.
    scale: float
    physical: bool
    notes: tuple[str, ...] = ()


def _drawing_height(context: Context, width: float) -> float:
    """What the drawing needs at that width, so that a flat graph leaves no empty band."""
    graph = context.graph
    parts = [graph.parts == side for side in (0, 1)] if graph.graph_count == 2 else [graph.parts >= 0]
    extents = [np.ptp(context.positions[part], axis=0) for part in parts if part.any()]
    aspect = max((tall / wide if wide else float(tall > 0) for wide, tall in extents), default=0)
    share = width / len(parts)
    largest = 0.75 * width if graph.node_count > NAMED_NODES else max(0.55 * width, min(width, 200))
    return float(np.clip(aspect * (share - 70) + 60, 90, largest))


def _graph_rounds(context: Context, height: float | None) -> Scene:
    """The graph at every layer, in as few rows as leave each drawing room."""
    page, count = context.page(), context.layer + 1
    rows = math.ceil(count / max(1, page.inner_width // _NARROWEST_ROUND))
    across = math.ceil(count / rows)
    width, stacked = page.inner_width / across, 2 if context.graph.graph_count == 2 and across > 1 else 1
    footer = page.column(page.inner_width)
    looks = [Look(context.theme, context.classes(layer), context.styles) for layer in range(count)]
    if context.legend:
        footer.note(f"{context.classes_label}: nodes of one colour and shape share an {context.colouring} class.")
        footer.legend(key_entries(context.graph, looks[0]))
    tall = stacked * _drawing_height(context, stacked * (width - 16))
    if height is not None:
        tall = max((height - 2 * MARGIN - footer.y) / rows - 18, 60)
    word = "Layer" if context.run.model.has_weights else "Round"
    for layer, look in enumerate(looks):
        progress.report("Drawing the rounds", layer / count)
        left, top = page.margin + layer % across * width, page.y + layer // across * (tall + 18)
        title = f"{word} {layer}: {counted(int(look.classes.max()) + 1, 'class', 'classes')}"
        page.text(left + width / 2, top + 7, title, SMALL, anchor="middle", bold=True)
        draw_graphs(page, (left + 8, top + 16, width - 16, tall), context, look, stacked > 1)
    page.y += rows * (tall + 18)
    page.side_by_side([footer])
    return page.scene()


def _stacked(context: Context, panels: list[tuple[str, Scene]]) -> Scene:
    """Panels from the top down, each under its title. One that is too wide shrinks."""
    page = Page(context.size[0], context.theme, margin=0)
    for title, scene in panels:
        page.text(MARGIN, page.y + MARGIN, title, SMALL + 1, bold=True)
        scale = min(1.0, page.width / scene.width)
        page.place(scene, 0, page.y + MARGIN, scale)
        page.y += MARGIN + scene.height * scale
    return page.scene()


def _panels(figure: Figure, context: Context, height: float | None) -> Scene:
    width, rounds = context.size[0], figure.rounds and context.graph.node_count > 0
    entries = [(name, context.layer) for name in figure.views]
    if rounds and context.layer >= MAX_PANELS:
        raise LimitError(f"{context.layer + 1:,} rounds are past the limit of {MAX_PANELS} in one figure")
    if rounds and figure.views[0] != GRAPH:
        entries[:1] = [(figure.views[0], layer) for layer in range(context.layer + 1)]
    share = None if height is None else height / len(entries) - MARGIN * (len(entries) > 1)
    room = share or (2 / 3 if len(entries) == 1 else 0.4) * max(width, 480)

    def build(name: str, layer: int) -> Scene:
        progress.report(f"Drawing {find_view(name).title}")
        own = replace(context, layer=layer, size=(width, room), options=figure.options.get(name, {}))
        return find_view(name).scene(own)

    scenes = {entry: build(*entry) for entry in entries if entry[0] != GRAPH or not context.graph.node_count}
    if (entry := (GRAPH, context.layer)) in entries and entry not in scenes:
        if rounds and figure.views[0] == GRAPH:
            scenes[entry] = _graph_rounds(context, share)
        else:
            sources = [build(figure.overlay, context.layer)] if figure.overlay else scenes.values()
            overlay = next((scene.overlay for scene in sources if scene.overlay), None)
            tall = None if share else _drawing_height(context, width - 2 * MARGIN)
            tall = tall and (tall if len(entries) == 1 else min(tall, room))
            scenes[entry] = graph_scene(replace(context, size=(width, room)), overlay, tall)
    if len(entries) == 1:
        return scenes[entries[0]]
    titles = [
        find_view(name).title + f", layer {layer}" * (rounds and name == figure.views[0] != GRAPH)
        for name, layer in entries
    ]
    return _stacked(context, [(f"({chr(97 + n % 26)}) {titles[n]}", scenes[entry]) for n, entry in enumerate(entries)])


def sheet_of(figure: Figure, scenes: list[Scene]) -> Sheet:
    """Finished scenes on pages of the figure's size."""
    size = figure.size
    width = max(scene.width for scene in scenes)
    height = max(scene.height for scene in scenes) if size.height is None else width * size.height / size.width
    pages, shrunk = zip(*(centred(scene, width, height) for scene in scenes), strict=True)
    font_size, notes = SIZE * min(shrunk) * size.width / width, []
    if (size.physical or figure.font_size) and abs(font_size / figure.wanted_font_size - 1) > 0.03:
        notes.append(f"To fit this size, the text is {font_size:.1f} in place of {figure.wanted_font_size:g} points.")
    if FIGURE_THEMES[figure.theme].grey:
        pages = tuple(map(in_grey, pages))
    return Sheet(pages, size.width / width, size.physical, tuple(notes))


def compose(figure: Figure, context: Context, animated: bool = False) -> Sheet:
    """The figure at the context's layer or, if `animated`, a frame for each layer up to it."""
    size = figure.size
    width = float(np.clip(size.width * SIZE / figure.wanted_font_size, *_LAYOUT_LIMITS))
    height = size.height and width * size.height / size.width
    context = replace(
        context,
        layout=cache(context.layout),
        size=(width, height or width),
        theme=FIGURE_THEMES[figure.theme],
        figure=True,
        legend=figure.legend,
        beside_graph=GRAPH in figure.views and not figure.rounds,
    )
    if not animated:
        return sheet_of(figure, [_panels(figure, context, height)])
    if context.layer >= MAX_FRAMES:
        raise LimitError(f"{context.layer + 1:,} frames are past the limit of {MAX_FRAMES} in one animation")
    still, inner = replace(figure, rounds=False), height and max(height - MARGIN, 1)
    frames = [
        _stacked(context, [(f"Layer {layer}", _panels(still, replace(context, layer=layer), inner))])
        for layer in range(context.layer + 1)
    ]
    tallest = max(frame.height for frame in frames)
    return sheet_of(figure, [replace(frame, height=tallest) for frame in frames])
