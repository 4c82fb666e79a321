"""A layer's distinct vectors as points in a plane, which glide there from where the layer before left them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.analysis.projection import compressed, principal_plane
from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.refinement.features import Feature, attribute_name, categorical
from explorer.scene.items import Item, Marks, Rect, Texts
from explorer.scene.keyframes import Animated, KeyFrame, invisible
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import ROUNDING, SMALL, Page
from explorer.scene.palette import ClassStyles, ink_on, translucent
from explorer.views.base import Context

MAX_POINTS = 4000
#: Up to this many points carry names, and up to ten times as many answer the mouse.
_NAMED_POINTS = 30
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

    def name(self, entry: int) -> str:
        first = self.context.name(self.nodes[entry])
        others = int(self.sizes[entry]) - 1
        if not others:
            return first
        names = ", ".join(map(self.context.name, self.members(entry)[:4]))
        return names if others < 3 and len(names) < 14 else f"{first} +{others:,}"

    def marks(self, entries: Array, centres: Array, radius: float, stroke: int = 0) -> Marks:
        styles = self.context.styles
        classes = self.context.classes(self.layer)
        if self.labels is not None:
            styles = ClassStyles(grey=styles.grey)
            classes = self.labels.classes
        classes = classes[self.nodes[entries]]
        if radius > 3:
            return Marks(centres, radius, styles.fills(classes), styles.shapes(classes), stroke, 0.6)
        return Marks(centres, radius, styles.fills(classes) & translucent(0xFFFFFF, 0.75))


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
        if history and distinct.layer and context.run.model.has_ideal and len(distinct.nodes) <= MAX_POINTS:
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
        return 5.0 if len(self.entries) <= 10 * _NAMED_POINTS else 2.0

    def _points(self, area: Rect) -> Array:
        x, y, width, height = area
        low, high = self.values.min(axis=0), self.values.max(axis=0)
        room = np.array([width, height]) - 2 * (self._radius(area) + 12)
        from_middle = (self.values - (low + high) / 2) / np.where(high > low, high - low, 1)
        return np.array([x + width / 2, y + height / 2]) + from_middle * room * [1, -1]

    def _write_labels(self, page: Page, points: Array, radius: float, area: Rect) -> None:
        """Counts go inside their points, and each name to the first side where it hides nothing, or is left out."""
        distinct = self.distinct
        left, top, width, height = area
        count = len(self.entries)
        if count > _NAMED_POINTS:
            count = min(distinct.selected + min(int((distinct.sizes > 1).sum()), 3), _NAMED_POINTS)
        taken: list[Rect] = [(x - radius, y - radius, 2 * radius, 2 * radius) for x, y in points[:count].tolist()]
        for entry, (x, y) in enumerate(points[:count].tolist()):
            covered = any(_overlap(taken[entry], other) for other in taken[:entry])
            if len(self.entries) <= _LARGE_POINTS and distinct.sizes[entry] > 1 and not covered:
                ink = ink_on(distinct.marks(np.array([entry]), points[:1], radius).fill)
                page.text(x, y, _count_text(int(distinct.sizes[entry])), SMALL, int(ink[0]), "middle")
            name = fitted(distinct.name(entry), SMALL, 110)
            length = text_width(name, SMALL)
            gap = radius + 5
            sides = (x + gap, y), (x - gap - length, y), (x - length / 2, y - gap - 6), (x - length / 2, y + gap + 6)
            for start, middle in sides:
                box = (start - 2, middle - 7, length + 4, 14)
                inside = left + 3 < start < left + width - length - 3 and top + 8 < middle < top + height - 8
                if inside and not any(_overlap(box, other) for other in taken):
                    page.box(box, translucent(page.theme.background, 0.8), rounding=3)
                    page.text(start, middle, name, SMALL)
                    taken.append(box)
                    break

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

    def draw(self, page: Page) -> None:
        distinct = self.distinct
        context = self.distinct.context
        theme = page.theme
        variance = f"{self.shares[0]:.2%} + {self.shares[1]:.2%} of the variance"
        page.caption("Projection", variance if len(self.entries) > 1 else "")
        area = page.picture(170 if context.figure else 110, max(page.width, 200))
        points = self._points(area)
        radius = self._radius(area)
        page.box(area, 0, theme.rule, ROUNDING)
        finished = page.column(page.width)
        finished.add(distinct.marks(self.entries[::-1], points[::-1], radius, theme.edge))
        finished.add(Marks(points[: distinct.selected], radius + 3, 0, 0, theme.accent, 2))
        self._write_labels(finished, points, radius, area)
        page.add(Animated(0, 0, finished.items, layer=distinct.layer, key_frames=self._key_frames(area)))
        reach = max(radius, 3)
        for entry, (x, y) in reversed(list(zip(self.entries, points[: 10 * _NAMED_POINTS].tolist(), strict=False))):
            members = distinct.members(entry)
            page.spot((x - reach, y - reach, 2 * reach, 2 * reach), members, context.names(members))
