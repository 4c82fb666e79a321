"""Views put together as a figure of a chosen size. The window and the command both come through here."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from explorer import progress
from explorer.arrays import class_count
from explorer.errors import ExplorerError, LimitError
from explorer.export.motion import MotionPanel, frame_phases
from explorer.prose import counted, listed
from explorer.scene.colouring import CLASS
from explorer.scene.items import Overlay, Scene
from explorer.scene.keyframes import at_phase
from explorer.scene.legend import colour_entries
from explorer.scene.page import MARGIN, SIZE, SMALL, Page
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.size import Size
from explorer.scene.transforms import centred, in_grey
from explorer.views import Context, find_view
from explorer.views.graph import (
    CLASS_LABELS,
    COLOUR_BY,
    colouring_note,
    draw_graphs,
    graph_look,
    graph_scene,
    key_entries,
)

GRAPH = "graph"
PAPER_FONT_SIZE = 8.0
MAX_PANELS = 24
MAX_FRAMES = 60
MAX_MOVING_LAYERS = 12
#: A figure in pixels is laid out this wide and then scaled, so that it has the same proportions at every size.
_LAYOUT_WIDTH = 720
#: On a slide, 13⅓ inches wide, this makes sentences 20 points and labels 17.
_SLIDE_LAYOUT_WIDTH = 624
#: Type that has shrunk below this share of that gets a note.
_SMALL_ON_SLIDE = 0.8
#: Two panels stand side by side on a page that is at least so many times as wide as tall.
_WIDE = 1.6
#: On such a page, the graph's share of the width beside a view that needs it.
_GRAPH_SHARE = 0.34
#: What is too tall for such a page is laid out so many times wider, in place of shrinking to a narrow strip.
_WIDENINGS = (1.0, 1.12, 1.25, 1.4, 1.6)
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
    #: What the graph's colours mean: "class", "size", "cause", or the name of a node attribute.
    colour_by: str = CLASS
    class_labels: bool = False
    #: Whether an animation shows the messages moving, and not one still for each layer.
    motion: bool = False

    def __post_init__(self) -> None:
        if self.font_size is not None and not 1 <= self.font_size <= 1000:
            raise ExplorerError(f"the font size must be from 1 to 1,000, not {self.font_size:g}")

    @property
    def wanted_font_size(self) -> float:
        if self.font_size is not None:
            return self.font_size
        if self.size.physical:
            return PAPER_FONT_SIZE
        return SIZE * self.size.width / (_SLIDE_LAYOUT_WIDTH if self.size.large_type else _LAYOUT_WIDTH)

    def options_of(self, view: str) -> Mapping[str, Any]:
        own = self.options.get(view, {})
        if view == GRAPH:
            return {COLOUR_BY.name: self.colour_by, CLASS_LABELS.name: self.class_labels, **own}
        return own


@dataclass(frozen=True)
class Sheet:
    """A finished figure: one scene, or one for each frame of an animation, all of one size."""

    scenes: tuple[Scene, ...]
    #: Points or pixels to the scenes' unit.
    scale: float
    physical: bool
    notes: tuple[str, ...] = ()
    #: How many milliseconds each frame lasts, where they differ.
    durations: tuple[int, ...] = ()
    #: For a web page: its heading, and the colours around the pictures.
    title: str = "Figure"
    theme: str = "light"


def _drawing_height(context: Context, width: float) -> float:
    """What the drawing needs to fill that width, so that it leaves no empty band on any side."""
    graph = context.graph
    parts = [graph.parts == side for side in (0, 1)] if graph.graph_count == 2 else [graph.parts >= 0]
    extents = [np.ptp(context.positions[part], axis=0) for part in parts if part.any()]
    aspect = max((tall / wide if wide else float(tall > 0) for wide, tall in extents), default=0)
    share = width / len(parts)
    border = min(60, share / 3)
    tallest = 1.1 * width / math.sqrt(len(parts))
    return float(np.clip(aspect * (share - border) + border, min(90, tallest), tallest))


def _graph_rounds(context: Context, height: float | None) -> Scene:
    """The graph at every layer, in as few rows as leave each drawing room."""
    page = context.page()
    count = context.layer + 1
    rows = math.ceil(count / max(1, page.inner_width // _NARROWEST_ROUND))
    if height is not None:
        rows = max(rows, round(math.sqrt(count * height / page.inner_width / _drawing_height(context, 300) * 300)))
    across = math.ceil(count / rows)
    rows = math.ceil(count / across)
    width = page.inner_width / across
    drawings_down = 2 if context.graph.graph_count == 2 and across > 1 and height is None else 1
    footer = page.column(page.inner_width)
    looks = [graph_look(context, layer) for layer in range(count)]
    if context.legend:
        cue = "shade and shape" if context.theme.grey else "colour"
        meaning = colouring_note(context) or f"Nodes of one {cue} share an {context.colouring} class."
        footer.note(f"{context.run.label}. {meaning}")
        footer.legend(colour_entries(looks[-1]) + key_entries(context.graph, looks[-1]))
    tall = drawings_down * _drawing_height(context, drawings_down * (width - 16))
    if height is not None:
        tall = max((height - 2 * MARGIN - footer.y) / rows - 18, 60)
    word = "Layer" if context.run.model.has_weights else "Round"
    for layer, look in enumerate(looks):
        progress.report("Drawing the rounds", layer / count)
        left = page.margin + layer % across * width
        top = page.y + layer // across * (tall + 18)
        name = "Output" if context.run.runs_user_code and layer > context.run.layer_count else f"{word} {layer}"
        title = f"{name}: {counted(class_count(look.classes), 'class', 'classes')}"
        page.text(left + width / 2, top + 7, title, SMALL, anchor="middle", bold=True)
        draw_graphs(page, (left + 8, top + 16, width - 16, tall), context, look, drawings_down > 1)
    page.y += rows * (tall + 18)
    page.side_by_side([footer])
    return page.scene()


@dataclass(frozen=True)
class _Grid:
    """How so many panels share a page. Without a height, each takes what it needs."""

    count: int
    width: float
    height: float | None

    @property
    def across(self) -> int:
        is_wide = self.height is not None and self.width >= _WIDE * self.height
        return 2 if self.count == 2 and is_wide else 1

    @property
    def panel_height(self) -> float | None:
        if self.height is None or self.count == 1:
            return self.height
        return self.height * self.across / self.count - MARGIN

    @property
    def room(self) -> tuple[float, float]:
        """What a panel is told that it has."""
        usual_height = (2 / 3 if self.count == 1 else 0.4) * max(self.width, 480)
        return self.width / self.across, self.panel_height or usual_height

    def drawing_height(self, context: Context) -> float | None:
        """That of the graph, where the page leaves it open."""
        if self.height is not None:
            return None
        needed = _drawing_height(context, self.width - 2 * MARGIN)
        return needed if self.count == 1 else min(needed, self.room[1])

    def arranged(self, context: Context, panels: list[tuple[str, Scene]]) -> Scene:
        """Each panel under its title. One that is too wide shrinks."""
        page = Page(self.width, context.theme, margin=0)
        width = self.width / self.across
        for first in range(0, len(panels), self.across):
            heights = []
            for column, (title, scene) in enumerate(panels[first : first + self.across]):
                page.text(column * width + MARGIN, page.y + MARGIN, title, SMALL + 1, bold=True)
                scale = min(1.0, width / scene.width)
                page.place(scene, column * width, page.y + MARGIN, scale)
                heights.append(scene.height * scale)
            page.y += MARGIN + max(heights)
        return page.scene()

    def lettered(self, context: Context, panels: list[tuple[str, Scene]]) -> Scene:
        if len(panels) == 1:
            return panels[0][1]
        letters = (chr(ord("a") + number % 26) for number in range(len(panels)))
        titled = [(f"({letter}) {title}", scene) for letter, (title, scene) in zip(letters, panels, strict=True)]
        return self.arranged(context, titled)


def _context_for(figure: Figure, context: Context, grid: _Grid, view: str, layer: int) -> Context:
    return replace(context, layer=layer, size=grid.room, options=figure.options_of(view))


def _view_scene(figure: Figure, context: Context, grid: _Grid, view: str, layer: int) -> Scene:
    progress.report(f"Drawing {find_view(view).title}")
    return find_view(view).scene(_context_for(figure, context, grid, view, layer))


def _graph_panel(figure: Figure, context: Context, grid: _Grid, others: list[Scene]) -> Scene:
    own = _context_for(figure, context, grid, GRAPH, context.layer)
    if not context.graph.node_count:
        return find_view(GRAPH).scene(own)
    if figure.rounds and figure.views[0] == GRAPH:
        return _graph_rounds(own, grid.panel_height)
    if figure.overlay:
        others = [_view_scene(figure, context, grid, figure.overlay, context.layer)]
    overlay = next((scene.overlay for scene in others if scene.overlay), None)
    return graph_scene(own, overlay, grid.drawing_height(context))


def _side_graph(context: Context, overlay: Overlay | None) -> Scene:
    """With a key to the overlay alone, as a narrow column has no room for one to the classes."""
    page = context.page()
    look = graph_look(context, context.layer, overlay)
    if context.legend:
        page.footer.legend(key_entries(context.graph, look))
        page.footer.note(look.overlay.caption)
    draw_graphs(page, page.picture(), context, look)
    return page.scene()


def _view_on_wide_page(figure: Figure, context: Context, height: float) -> Scene:
    """A view that needs the graph gets it at its side, where the page has the room."""
    [view] = figure.views
    context = replace(context, beside_graph=True)
    width = context.size[0]
    scene = _view_scene(figure, context, _Grid(1, width, height), view, context.layer)
    if not scene.needs_graph:
        return scene
    graph_width = _GRAPH_SHARE * width
    scene = _view_scene(figure, context, _Grid(1, width - graph_width, height), view, context.layer)
    graph = _side_graph(
        _context_for(figure, context, _Grid(1, graph_width, height), GRAPH, context.layer), scene.overlay
    )
    page = Page(width, context.theme, margin=0)
    page.place(scene, 0, max(graph.height - scene.height, 0) / 2)
    page.place(graph, scene.width, 0)
    page.y = max(scene.height, graph.height)
    return page.scene()


def _panels(figure: Figure, context: Context, height: float | None) -> Scene:
    is_one_view = len(figure.views) == 1 and GRAPH not in figure.views and not figure.rounds
    if height is not None and is_one_view and context.size[0] >= _WIDE * height:
        return _view_on_wide_page(figure, context, height)
    entries = [(view, context.layer, find_view(view).title) for view in figure.views]
    if figure.rounds and context.graph.node_count:
        if context.layer >= MAX_PANELS:
            raise LimitError(f"{context.layer + 1:,} rounds are past the limit of {MAX_PANELS} in one figure")
        view, _, title = entries[0]
        if view != GRAPH:
            entries[:1] = [(view, layer, f"{title}, layer {layer}") for layer in range(context.layer + 1)]
    grid = _Grid(len(entries), context.size[0], height)
    scenes = {
        (view, layer): _view_scene(figure, context, grid, view, layer) for view, layer, _ in entries if view != GRAPH
    }
    if GRAPH in figure.views:
        scenes[GRAPH, context.layer] = _graph_panel(figure, context, grid, list(scenes.values()))
    return grid.lettered(context, [(title, scenes[view, layer]) for view, layer, title in entries])


def _stills(figure: Figure, context: Context, height: float | None) -> list[Scene]:
    """A frame for each layer."""
    if context.layer >= MAX_FRAMES:
        raise LimitError(f"{context.layer + 1:,} frames are past the limit of {MAX_FRAMES} in one animation")
    still = replace(figure, rounds=False)
    below_title = None if height is None else max(height - MARGIN, 1)
    grid = _Grid(1, context.size[0], height)
    return [
        grid.arranged(context, [(f"Layer {layer}", _panels(still, replace(context, layer=layer), below_title))])
        for layer in range(context.layer + 1)
    ]


def _moving_frames(figure: Figure, context: Context, height: float | None) -> tuple[list[Scene], list[int]]:
    """The frames of all layers in motion, and how long each lasts."""
    if not context.layer or not context.graph.node_count:
        raise ExplorerError("to show messages moving, a figure needs a graph and at least one layer")
    if context.layer > MAX_MOVING_LAYERS:
        raise LimitError(f"{context.layer:,} layers are past the limit of {MAX_MOVING_LAYERS} in motion")
    if figure.colour_by != CLASS:
        raise ExplorerError(f"moving messages carry the colours of classes, so they cannot go by {figure.colour_by}")
    grid = _Grid(len(figure.views), context.size[0], height)
    graph = None
    if GRAPH in figure.views:
        tall = grid.drawing_height(context)
        if tall is not None:
            tall = min(tall, grid.width / 2)  # an animation is for a screen, which is wider than tall
        graph = MotionPanel(_context_for(figure, context, grid, GRAPH, context.layer), tall)
    frames, durations = [], []
    for layer in range(1, context.layer + 1):
        views = {view: _view_scene(figure, context, grid, view, layer) for view in figure.views if view != GRAPH}
        for phase, milliseconds in frame_phases():
            progress.report("Drawing the frames", (layer - 1 + phase) / context.layer)
            scenes = {view: at_phase(scene, layer, phase) for view, scene in views.items()}
            if graph is not None:
                scenes[GRAPH] = graph.scene(layer, phase)
            frames.append(grid.lettered(context, [(find_view(view).title, scenes[view]) for view in figure.views]))
            durations.append(milliseconds)
    return frames, durations


def sheet_of(figure: Figure, scenes: list[Scene]) -> Sheet:
    """Finished scenes on pages of the figure's size."""
    size = figure.size
    width = max(scene.width for scene in scenes)
    height = max(scene.height for scene in scenes) if size.height is None else width * size.height / size.width
    pages, shrunk = zip(*(centred(scene, width, height) for scene in scenes), strict=True)
    font_size = SIZE * min(shrunk) * size.width / width
    notes = []
    if size.large_type and not figure.font_size and font_size < _SMALL_ON_SLIDE * figure.wanted_font_size:
        share = font_size / figure.wanted_font_size
        notes.append(f"To fit the slide, the type is {share:.0%} of its size. Leaving out the legend makes room.")
    elif (size.physical or figure.font_size) and abs(font_size / figure.wanted_font_size - 1) > 0.03:
        notes.append(f"To fit this size, the text is {font_size:.1f} in place of {figure.wanted_font_size:g} points.")
    if FIGURE_THEMES[figure.theme].grey:
        pages = tuple(map(in_grey, pages))
    return Sheet(pages, size.width / width, size.physical, tuple(notes), theme=figure.theme)


def _title(figure: Figure, context: Context) -> str:
    views = listed([find_view(view).title for view in figure.views])
    if context.graph.title:
        return f"{views}: {context.run.label} on {context.graph.title}"
    return f"{views}: {context.run.label}"


def _best_fitting(
    context: Context, height: float | None, draw: Callable[[Context, float | None], list[Scene]]
) -> list[Scene]:
    """The scenes, from the layout that leaves them the largest type on the page."""
    width = context.size[0]
    if height is None or width < _WIDE * height:
        return draw(context, height)
    best: list[Scene] = []
    least_shrinking = math.inf
    for widening in _WIDENINGS:
        if widening >= least_shrinking:
            break
        scenes = draw(replace(context, size=(width * widening, height * widening)), height * widening)
        shrinking = max(max(scene.width / width, scene.height / height) for scene in scenes)
        if shrinking < least_shrinking:
            best = scenes
            least_shrinking = shrinking
    return best


def compose(figure: Figure, context: Context, animated: bool = False) -> Sheet:
    """The figure at the context's layer or, if `animated`, the frames of every layer up to it."""
    size = figure.size
    width = float(np.clip(size.width * SIZE / figure.wanted_font_size, *_LAYOUT_LIMITS))
    height = None if size.height is None else width * size.height / size.width
    context = replace(
        context,
        layout=cache(context.layout),
        size=(width, height or width),
        theme=FIGURE_THEMES[figure.theme],
        figure=True,
        legend=figure.legend,
        has_fixed_height=height is not None,
        beside_graph=GRAPH in figure.views and not figure.rounds,
    )
    if not animated:
        return sheet_of(figure, _best_fitting(context, height, lambda room, tall: [_panels(figure, room, tall)]))
    if figure.motion:
        frames, durations = _moving_frames(figure, context, height)
    else:
        frames, durations = _best_fitting(context, height, partial(_stills, figure)), []
    tallest = max(frame.height for frame in frames)
    sheet = sheet_of(figure, [replace(frame, height=tallest) for frame in frames])
    return replace(sheet, durations=tuple(durations), title=_title(figure, context))
