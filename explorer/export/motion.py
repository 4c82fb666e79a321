"""The frames of an animated figure in which the messages move."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer.arrays import class_count
from explorer.scene.drawing import Look, edge_items, node_items
from explorer.scene.items import Boxes, Item, Rect, Scene
from explorer.scene.legend import ring_entries
from explorer.scene.lettering import wrapped
from explorer.scene.motion.animation import ALL_CAPSULES_NODES, LayerAnimation, blended, involved_nodes, motion_overlay
from explorer.scene.motion.messages import caption_at, messages_of
from explorer.scene.motion.timing import CLOSING, LANDING, LAYER_SECONDS, POOLING, RECOLOURING, Span
from explorer.scene.page import MARGIN, SIZE, Page
from explorer.views import Context
from explorer.views.graph import (
    Placement,
    class_colours,
    graph_look,
    key_entries,
    placements,
    with_selection,
    write_letters,
)

_FRAME_MS = 60
#: Something moves within each of these. Its last frame then rests for so many milliseconds.
_MOVEMENTS = ((Span(0, LANDING.end), 500), (POOLING, 1300), (Span(CLOSING.start, 1), 1100))
_CAPSULE_ROOM = 52.0
_LINE = 1.35 * SIZE
_BAR = 3.0


def frame_phases() -> Iterator[tuple[float, int]]:
    """The phase of each frame of one layer, and how many milliseconds it lasts."""
    for span, rest in _MOVEMENTS:
        count = round((span.end - span.start) * LAYER_SECONDS * 1000 / _FRAME_MS)
        for phase in np.linspace(span.start, span.end, count, endpoint=False).tolist():
            yield phase, _FRAME_MS
        yield span.end, rest


class _MovingGraph:
    """One graph through one layer. Nodes and edges that stand still are drawn once."""

    def __init__(self, placement: Placement, animation: LayerAnimation, before: Look, after: Look) -> None:
        self._placement, self._animation = placement, animation
        self._before, self._after = before, after
        self._edges = edge_items(placement.graph, placement.points, placement.radius, after)
        self._nodes: dict[float, list[Item]] = {}

    def items(self, phase: float) -> list[Item]:
        graph, _, rect, points, radius = self._placement
        share = RECOLOURING.share(phase)
        if share not in self._nodes:
            look = blended(self._before, self._after, phase)
            self._nodes[share] = node_items(graph, points, radius, look, bounds=rect)
        below, above = self._animation.items_below(phase), self._animation.items_above(phase)
        return [*self._edges, *below, *self._nodes[share], *above]


class MotionPanel:
    """The graph with a caption below it, laid out once so that nothing jumps from layer to layer."""

    def __init__(self, context: Context, height: float | None) -> None:
        """Without a `height` for the drawing, the panel fills the context's size."""
        self._context = context
        self._width = context.size[0] - 2 * MARGIN
        self._messages = {
            layer: messages_of(context.run, layer, context.selection) for layer in range(1, context.layer + 1)
        }
        self._legend = context.page().column(self._width)
        self._caption_height = 0.0
        if context.legend:
            look = with_selection(context, graph_look(context, 0))
            self._legend.legend(ring_entries(look) + key_entries(context.graph, look))
            captions = [self._caption(layer, phase) for layer in self._messages for phase in (0, POOLING.end, 1)]
            self._caption_height = 4 * _BAR + _LINE * max(len(wrapped(text, SIZE, self._width)) for text in captions)
        has_capsules = context.graph.node_count <= 2 * ALL_CAPSULES_NODES or bool(context.selection)
        spare = _CAPSULE_ROOM if has_capsules else 0
        if height is None:
            height = max(context.size[1] - 2 * MARGIN - self._caption_height - self._legend.y, 80)
        else:
            height += 2 * spare
        self._rect: Rect = (MARGIN, MARGIN, self._width, height)
        spare = min(spare, height / 8)
        self._placements = placements(context, (MARGIN, MARGIN + spare, self._width, height - 2 * spare))
        self._layer = 0
        self._graphs: list[_MovingGraph] = []

    def _caption(self, layer: int, phase: float) -> str:
        before, after = (class_count(self._context.classes(each)) for each in (layer - 1, layer))
        return caption_at(self._messages[layer], phase, before, after)

    def _bounds(self, placement: Placement) -> Rect:
        """Capsules may also use the room that is kept above and below the drawings."""
        x, top, width, height = placement.rect
        spare = self._placements[0].rect[1] - self._rect[1]
        return x, top - spare, width, height + 2 * spare

    def _moving_graphs(self, layer: int) -> list[_MovingGraph]:
        context, messages = self._context, self._messages[layer]
        overlay = motion_overlay(messages, context.graph.node_count)
        before = with_selection(context, graph_look(context, layer - 1, overlay))
        before = replace(before, colours=class_colours(context, layer - 1, involved_nodes(messages)))
        after = replace(
            before, classes=context.classes(layer), colours=class_colours(context, layer, context.selection)
        )
        graphs = []
        first_node = 0
        for side, placement in enumerate(self._placements):
            graph = placement.graph
            looks = before, after
            if len(self._placements) == 2:
                looks = before.of_part(context.graph, side), after.of_part(context.graph, side)
            own = messages.within(context.graph, first_node, graph)
            animation = LayerAnimation(own, graph, placement.points, placement.radius, looks, self._bounds(placement))
            graphs.append(_MovingGraph(placement, animation, *looks))
            first_node += graph.node_count
        return graphs

    def _write_progress(self, page: Page, layer: int, phase: float) -> None:
        """A bar for each layer, filled as far as it has played, and the caption."""
        theme, count = self._context.theme, self._context.layer
        step = min(self._width / count, 60)
        left = MARGIN + (self._width - step * count) / 2
        bars = np.array([[left + step * number + 2, page.y + _BAR, step - 4, _BAR] for number in range(count)])
        played = bars[:layer].copy()
        played[-1, 2] *= phase
        page.add(Boxes(bars, theme.rule), Boxes(played, theme.accent))
        for number, line in enumerate(wrapped(self._caption(layer, phase), SIZE, self._width)):
            page.text(page.width / 2, page.y + 4 * _BAR + (number + 0.5) * _LINE, line, anchor="middle")
        page.y += self._caption_height

    def scene(self, layer: int, phase: float) -> Scene:
        if layer != self._layer:
            self._layer = layer
            self._graphs = self._moving_graphs(layer)
        page = self._context.page()
        write_letters(page, self._placements)
        for graph in self._graphs:
            page.add(*graph.items(phase))
        page.y += self._rect[3]
        if self._context.legend:
            self._write_progress(page, layer, phase)
            page.side_by_side([self._legend])
        return page.scene()
