"""A layer's distinct vectors as points in a plane, which glide there from where the layer before left them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from explorer.analysis.projection import compressed, principal_plane
from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.models import Option
from explorer.refinement.features import Feature, attribute_name, categorical
from explorer.scene.items import Action, Item, Marks, Rect, Texts
from explorer.scene.keyframes import Animated, KeyFrame, invisible
from explorer.scene.lettering import cut_from, fitted, text_width
from explorer.scene.page import ROUNDING, ROW, SMALL, Button, Page
from explorer.scene.palette import ClassStyles, ink_on, translucent
from explorer.views.base import Context

MAX_POINTS = 4000
_MAX_ZOOM = 12
ZOOM = Option(
    "zoom", "Zoom", 0, "How often the projection is doubled about the selected node.", least=0, most=_MAX_ZOOM
)
#: Up to this many points carry names.
_NAMED_POINTS = 30
#: Up to this many are drawn as discs, and more as dots.
_DISCS = 300
_MAX_HOTSPOTS = 1000
#: Up to this many are large enough to hold their count.
_LARGE_POINTS = 12
#: The phase at which gliding points arrive. Those that meet then show as one, with their count.
_ARRIVAL = 0.85
_FOLLOWED_LAYERS = 8


def _labels(context: Context) -> Feature | None:
    wanted = context.options["colour"]
    graph = context.graph
    if not wanted:
        return None
    try:
        name = attribute_name(wanted, list(graph.node_data), "node", graph.title)
    except ExplorerError:
        if context.figure:
            raise
        return None  # the choice was made for a graph that has since been closed
    return categorical(name, graph.node_data[name])


@dataclass(frozen=True)
class DistinctVectors:
    """One entry for each actual class of a layer: those of the selected nodes first, then the largest."""

    context: Context
    layer: int
    #: For each node of the graph, its entry.
    entry_of: Array
    #: For each entry: one of its nodes, how many it has, and their vector.
    nodes: Array
    sizes: Array
    rows: Array
    #: An attribute that colours the points in place of their classes.
    labels: Feature | None

    @classmethod
    def of(cls, context: Context, layer: int) -> DistinctVectors:
        rows, row_of = context.run.embeddings(layer)
        classes = context.run.actual(layer)
        nodes = first_members(classes)
        sizes = np.bincount(classes)
        priorities = sizes.copy()
        for rank, node in enumerate(reversed(context.selection)):
            nodes[classes[node]] = node
            priorities[classes[node]] = len(classes) + 1 + rank
        order = np.argsort(-priorities, kind="stable")
        entry_of = np.argsort(order)[classes]
        return cls(context, layer, entry_of, nodes[order], sizes[order], rows[row_of[nodes[order]]], _labels(context))

    @cached_property
    def selected(self) -> int:
        """How many of the first entries hold a selected node."""
        return len(np.unique(self.entry_of[list(self.context.selection)]))

    def members(self, entry: int) -> Array:
        return np.flatnonzero(self.entry_of == entry) if self.sizes[entry] > 1 else self.nodes[[entry]]

    def short_name(self, entry: int) -> str:
        first = self.context.name(self.nodes[entry])
        others = int(self.sizes[entry]) - 1
        return f"{first} +{others:,}" if others else first

    def fitted_name(self, entry: int, width: float, bold: bool = False) -> str:
        """A name that is cut keeps its count."""
        if text_width(self.name(entry), SMALL, bold) <= width:
            return self.name(entry)
        first = self.context.name(self.nodes[entry])
        count = self.short_name(entry).removeprefix(first)
        shown = fitted(first, SMALL, width - text_width(count, SMALL, bold), bold)
        return cut_from(self.short_name(entry), shown + count)

    def name(self, entry: int) -> str:
        names = ", ".join(map(self.context.name, self.members(entry)[:4]))
        return names if self.sizes[entry] < 4 and len(names) < 14 else self.short_name(entry)

    @cached_property
    def _styles(self) -> tuple[Array, Array]:
        """The fill and the shape of each entry."""
        context = self.context
        if self.labels is None:
            return context.node_fills(self.layer)[self.nodes], context.styles.shapes(
                context.classes(self.layer)[self.nodes]
            )
        styles = ClassStyles(grey=context.theme.grey)
        return styles.fills(self.labels.classes[self.nodes]), styles.shapes(self.labels.classes[self.nodes])

    def marks(self, entries: Array, centres: Array, radius: float, stroke: int = 0) -> Marks:
        fills, shapes = self._styles
        if radius > 3:
            return Marks(centres, radius, fills[entries], shapes[entries], stroke, 0.6)
        return Marks(centres, radius, fills[entries] & translucent(0xFFFFFF, 0.85))


def _sample(distinct: DistinctVectors) -> Array:
    """The entries to draw: all, or the selected, the largest and a sample of the rest."""
    entries = np.arange(len(distinct.nodes))
    if len(entries) <= MAX_POINTS:
        return entries
    kept = min(max(distinct.selected, MAX_POINTS // 8), MAX_POINTS)
    # Drawn by node, so that a new selection keeps the sample.
    lots = np.random.default_rng(0).random(distinct.context.graph.node_count)[distinct.nodes[kept:]]
    return np.append(entries[:kept], kept + np.sort(np.argsort(lots)[: MAX_POINTS - kept]))


def _count_text(size: int) -> str:
    if size < 100:
        return f"×{size}"
    return str(size) if size < 1000 else f"{size // 1000}k"


def _overlap(first: Rect, second: Rect) -> bool:
    x, y, width, height = first
    other_x, other_y, other_width, other_height = second
    return x < other_x + other_width and other_x < x + width and y < other_y + other_height and other_y < y + height


def _grown(box: Rect, across: float, down: float) -> Rect:
    x, y, width, height = box
    return x - across, y - down, width + 2 * across, height + 2 * down


def _points_within(points: Array, box: Rect) -> int:
    corner = np.array(box[:2])
    return int(((corner <= points) & (points <= corner + box[2:])).all(axis=1).sum())


@dataclass(frozen=True)
class Projection:
    distinct: DistinctVectors
    entries: Array
    #: The first two principal components of each of the `entries`, and the shares of the variance that they keep.
    values: Array
    shares: Array
    #: Whether lengths were put on a log scale.
    compressed: bool
    #: That of the layer before, where both draw all their points.
    before: Projection | None

    @classmethod
    def of(cls, distinct: DistinctVectors, history: int = _FOLLOWED_LAYERS) -> Projection:
        """`history` is how many layers before are followed, to keep each axis pointing the same way."""
        entries = _sample(distinct)
        rows = distinct.rows[entries].astype(np.float64)
        lengths = np.linalg.norm(rows, axis=1)
        uneven = bool(len(entries) > _NAMED_POINTS and lengths.max() > 8 * np.median(lengths) > 0)
        values, shares = principal_plane(compressed(rows) if uneven else rows)
        context = distinct.context
        before = None
        if history and distinct.layer and len(distinct.nodes) <= MAX_POINTS:
            earlier = DistinctVectors.of(context, distinct.layer - 1)
            if len(earlier.nodes) <= MAX_POINTS:
                before = cls.of(earlier, history - 1)
                # An axis's sign is arbitrary, and a flip would sweep all points through each other.
                agreement = (values[distinct.entry_of] * before.values[earlier.entry_of]).sum(axis=0)
                values = values * np.where(agreement < 0, -1, 1)
        return cls(distinct, entries, values, shares, uneven, before)

    def _radius(self, area: Rect) -> float:
        if len(self.entries) <= _LARGE_POINTS:
            return float(np.clip(min(area[2:]) / 16, 12, 18))
        if len(self.entries) <= _NAMED_POINTS:
            return float(np.clip(min(area[2:]) / 45, 5, 8))
        return 5.0 if len(self.entries) <= _DISCS else 2.0

    def _points(self, area: Rect) -> Array:
        return self._placed(self.values, area)

    def _placed(self, values: Array, area: Rect) -> Array:
        x, y, width, height = area
        low, high = self.values.min(axis=0), self.values.max(axis=0)
        room = np.array([width, height]) - 2 * (self._radius(area) + 12)
        from_middle = (values - (low + high) / 2) / np.where(high > low, high - low, 1)
        return np.array([x + width / 2, y + height / 2]) + from_middle * room * [1, -1]

    def _write_labels(self, page: Page, entries: Array, points: Array, radius: float, area: Rect) -> None:
        """Counts go inside their points, and each name to the side where it hides least, or is left out."""
        distinct = self.distinct
        left, top, width, height = area
        count = len(entries)
        if count > _NAMED_POINTS:
            count = min(distinct.selected + min(int((distinct.sizes > 1).sum()), 3), _NAMED_POINTS)
        taken: list[Rect] = [(x - radius, y - radius, 2 * radius, 2 * radius) for x, y in points[:count].tolist()]
        names: list[Rect] = []
        for place, (entry, (x, y)) in enumerate(zip(entries[:count].tolist(), points.tolist(), strict=False)):
            covered = any(_overlap(taken[place], other) for other in taken[:place])
            if len(self.entries) <= _LARGE_POINTS and distinct.sizes[entry] > 1 and not covered:
                ink = ink_on(distinct.marks(np.array([entry]), points[:1], radius).fill)
                page.text(x, y, _count_text(int(distinct.sizes[entry])), SMALL, int(ink[0]), "middle")
            name = distinct.fitted_name(entry, max(110, 0.85 * width))
            length = text_width(name, SMALL)
            gap = radius + (8 if entry < distinct.selected else 5)
            centred = float(np.clip(x - length / 2, left + 4, left + width - length - 4))
            sides = (x + gap, y), (x - gap - length, y), (centred, y - gap - 6), (centred, y + gap + 6)
            # A name that touched another point would seem to be that point's.
            near_others = [_grown(box, 5, 1) for other, box in enumerate(taken) if other != place]
            boxes = [
                (start - 2, middle - 7, length + 4, 14)
                for start, middle in sides
                if left + 3 < start < left + width - length - 3 and top + 8 < middle < top + height - 8
            ]
            free = [box for box in boxes if not any(_overlap(box, other) for other in [*near_others, *names])]
            if not free and entry < distinct.selected:  # its ring shows whose the name is
                free = [box for box in boxes if not any(_overlap(box, other) for other in names)]
            if free:
                box = min(free, key=partial(_points_within, points))
                page.box(box, translucent(page.theme.background, 0.8), rounding=3)
                page.text(box[0] + 2, box[1] + 7, name, SMALL)
                names.append(box)

    def _draw_axes(self, page: Page, area: Rect) -> None:
        """They cross at the mean."""
        left, top, width, height = area
        [(x, y)] = self._placed(np.zeros((1, 2)), area).tolist()
        page.line(left, y, left + width, y, width=0.6)
        page.line(x, top, x, top + height, width=0.6)

    def _key_frames(self, area: Rect) -> list[KeyFrame]:
        """A point glides for each group of nodes that stays together, so that points split and merge in sight."""
        now = self.distinct
        context = self.distinct.context
        before = self.before
        if before is None:
            return []
        movers = first_members(number_rows(now.entry_of, before.distinct.entry_of))
        # Last entries first, as in the finished picture, so that the selected lie on top.
        movers = movers[np.argsort(-now.entry_of[movers], kind="stable")]
        names = [fitted(context.name(node), SMALL, 60) for node in movers.tolist()[: _LARGE_POINTS + 1]]

        def frame(projection: Projection, ink: int) -> list[Item]:
            entries = projection.distinct.entry_of[movers]
            radius = projection._radius(area)
            points = projection._points(area)[entries]
            items: list[Item] = [projection.distinct.marks(entries, points, radius, context.theme.edge)]
            if len(movers) <= _LARGE_POINTS:
                items.append(Texts(points - [0, radius + 6], names, SMALL, ink, "middle"))
            return items

        start, end = frame(before, invisible(context.theme.ink)), frame(self, context.theme.ink)
        return [KeyFrame(0, start), KeyFrame(_ARRIVAL, end)]

    def _in_sight(self, area: Rect, zoom: int) -> tuple[Array, Array]:
        """The entries that lie in the area at that zoom, and their points."""
        points = self._points(area)
        if not zoom:
            return self.entries, points
        half = np.array(area[2:]) / 2
        centre = points[0] if self.distinct.selected else np.median(points, axis=0)
        offsets = (points - centre) * 2**zoom
        inside = (np.abs(offsets) < half - 8).all(axis=1)
        return self.entries[inside], np.array(area[:2]) + half + offsets[inside]

    def _zoom_buttons(self, page: Page, zoom: int) -> None:
        """At the right of the caption."""
        about = "the selected node" if self.distinct.selected else "the middle of the points"
        buttons = [
            Button("+", Action(options={ZOOM.name: min(zoom + 1, _MAX_ZOOM)}), f"Zoom in on {about}"),
            Button("−", Action(options={ZOOM.name: max(zoom - 1, 0)}), "Zoom out"),
        ]
        x = page.width - sum(button.width + 4 for button in buttons) + 4
        for button in buttons:
            x = page.button(x, page.y + ROW / 2 - 4, button) + 4

    def draw(self, page: Page) -> None:
        distinct = self.distinct
        context = distinct.context
        theme = page.theme
        crowded = len(self.entries) > _LARGE_POINTS
        zoom = context.options[ZOOM.name] if crowded else 0
        remark = f"{self.shares[0]:.2%} + {self.shares[1]:.2%} of the variance" if len(self.entries) > 1 else ""
        caption = page.column(page.width)
        if crowded and not context.figure:
            self._zoom_buttons(page, zoom)
            caption = page.column(page.width - 64)
        caption.caption("Projection", f"a part, magnified {2**zoom:,} times" if zoom else remark)
        page.side_by_side([caption])
        area = page.picture(170 if context.may_grow else 100, max(page.width, 200))
        entries, points = self._in_sight(area, zoom)
        radius = 5.0 if zoom and len(entries) <= _DISCS else self._radius(area)
        page.box(area, 0, theme.rule, ROUNDING)
        if not zoom:
            self._draw_axes(page, area)
        finished = page.column(page.width)
        finished.add(distinct.marks(entries[::-1], points[::-1], radius, theme.edge))
        finished.add(Marks(points[entries < distinct.selected], radius + 3, 0, 0, theme.accent, 2))
        self._write_labels(finished, entries, points, radius, area)
        key_frames = [] if zoom else self._key_frames(area)
        page.add(Animated(0, 0, finished.items, layer=distinct.layer, key_frames=key_frames))
        reach = max(radius, 3)
        for entry, (x, y) in reversed(list(zip(entries, points[:_MAX_HOTSPOTS].tolist(), strict=False))):
            members = distinct.members(entry)
            page.spot((x - reach, y - reach, 2 * reach, 2 * reach), members, context.names(members))
