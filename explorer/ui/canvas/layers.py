"""What one camera sees of a graph: its edges and its nodes, as items that can be painted a slice at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from explorer.arrays import Array, distinct_values
from explorer.graph import Graph
from explorer.scene.drawing import Look, edge_items, graph_frames, node_items, trace_items
from explorer.scene.items import Item, Lines, Marks, Rect

_BATCH = 400
#: Edges become items in lots no smaller than this, since their look depends on how many there are.
_EDGE_LOT = 65_000
#: Past this many nodes in view, they are stamped into the image by numpy.
_STAMPED = 4000

Drawn = Iterator[Item | None]


@dataclass(frozen=True)
class Camera:
    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    def to_screen(self, positions: Array) -> Array:
        return positions * self.scale + self.shift

    def to_world(self, x: float, y: float) -> Array:
        return (np.array([x, y]) - self.shift) / self.scale

    def moved(self, dx: float, dy: float) -> "Camera":
        return Camera(self.scale, (self.shift[0] + dx, self.shift[1] + dy))

    def zoomed(self, factor: float, x: float, y: float) -> "Camera":
        return Camera(self.scale * factor, (x + (self.shift[0] - x) * factor, y + (self.shift[1] - y) * factor))


@dataclass(frozen=True, eq=False)
class Frame:
    """One graph as one camera sees it."""

    graph: Graph
    points: Array
    radius: float
    size: QSize
    pixel_ratio: float
    #: The nodes that are left out, with their edges.
    hidden: Array
    #: Where names may be written.
    bounds: Rect

    @cached_property
    def outside(self) -> Array:
        """For each node, a bit for each side of the view that it lies beyond."""
        x, y = self.points.T
        margin = 4 * self.radius
        beyond = x < -margin, x > self.size.width() + margin, y < -margin, y > self.size.height() + margin
        return sum((side.astype(np.uint8) << bit for bit, side in enumerate(beyond)), np.zeros(len(x), np.uint8))

    @cached_property
    def visible_nodes(self) -> Array:
        return np.flatnonzero((self.outside == 0) & ~self.hidden)

    @cached_property
    def visible_edges(self) -> Array:
        sources, targets = self.graph.sources, self.graph.targets
        if len(self.visible_nodes) == self.graph.node_count:
            return np.arange(len(sources))
        shown = (self.outside.take(sources) & self.outside.take(targets)) == 0
        if self.hidden.any():
            shown &= ~(self.hidden.take(sources) | self.hidden.take(targets))
        return np.flatnonzero(shown)

    def blank_image(self, background: int = 0) -> QImage:
        """Transparent, unless it is given a background. An opaque image is the quicker to show."""
        form = QImage.Format.Format_RGB32 if background else QImage.Format.Format_ARGB32_Premultiplied
        image = QImage(self.size * self.pixel_ratio, form)
        image.setDevicePixelRatio(self.pixel_ratio)
        image.fill(background)
        return image

    @cached_property
    def stamps(self) -> tuple[Array, Array]:
        """The pixels that the visible nodes cover, and the node on top at each. New colours then cost one look-up."""
        size = self.size * self.pixel_ratio
        centres = self.points.take(self.visible_nodes, axis=0) * self.pixel_ratio
        radius = min(self.radius, 4) * self.pixel_ratio
        on_top = disc_owners(centres, self.visible_nodes, radius, size.width(), size.height()).ravel()
        pixels = np.flatnonzero(on_top >= 0)
        return pixels, on_top.take(pixels).astype(np.intp)  # or each look-up would convert them


def disc_owners(centres: Array, numbers: Array, radius: float, width: int, height: int) -> Array:
    """For each pixel, the highest of the ascending `numbers` whose disc covers it, or -1."""
    reach = int(radius)
    x, y = centres.astype(np.int64).T + reach
    is_near = (x >= 0) & (x < width + 2 * reach) & (y >= 0) & (y < height + 2 * reach)
    at_centres = np.full((height + 2 * reach, width + 2 * reach), -1, dtype=np.int32)
    at_centres[y[is_near], x[is_near]] = numbers[is_near]
    # A disc is a stack of bars, which grow wider towards its middle row.
    bars = at_centres[:, reach : reach + width].copy()
    half_width = 0
    owners = np.full((height, width), -1, dtype=np.int32)
    for rise in range(reach, -1, -1):
        while math.hypot(half_width + 1, rise) <= radius:
            half_width += 1
            for left in (reach - half_width, reach + half_width):
                np.maximum(bars, at_centres[:, left : left + width], out=bars)
        for top in {reach - rise, reach + rise}:
            np.maximum(owners, bars[top : top + height], out=owners)
    return owners


def _batches(item: Item) -> Drawn:
    if isinstance(item, Lines):
        step = _BATCH // 4 if item.dash else _BATCH
        yield from (replace(item, points=item.points[at : at + step]) for at in range(0, len(item.points), step))
    elif isinstance(item, Marks):
        fills, shapes = (np.broadcast_to(values, len(item.centres)) for values in (item.fill, item.shapes))
        for part in (slice(at, at + _BATCH) for at in range(0, len(item.centres), _BATCH)):
            yield replace(item, centres=item.centres[part], fill=fills[part], shapes=shapes[part])
    else:
        yield item


def drawn_edges(frame: Frame, look: Look) -> Drawn:
    if frame.graph.graph_count > 2 and frame.hidden.mean() < 0.5:  # a neighbourhood in focus has a layout of its own
        view = 0, 0, frame.size.width(), frame.size.height()
        yield from graph_frames(frame.graph, frame.points, frame.radius, look.theme, view)
    edges = frame.visible_edges
    yield None
    for lot in np.array_split(edges, max(1, len(edges) // _EDGE_LOT)):
        for item in edge_items(frame.graph, frame.points, frame.radius, look, lot):
            yield from _batches(item)


def drawn_nodes(frame: Frame, look: Look, image: QImage) -> Drawn:
    if len(frame.visible_nodes) <= _STAMPED:
        yield from _painted_nodes(frame, look, frame.visible_nodes, named=True)
        return
    pixels, owners = frame.stamps
    np.frombuffer(image.bits(), dtype=np.uint32)[pixels] = _stamp_colours(frame, look).take(owners)
    yield from _painted_nodes(frame, look, _pointed_at(look), named=False)
    if look.overlay.highlights:
        yield from trace_items(frame.graph, frame.points, frame.radius, look, frame.hidden)
    yield from _painted_nodes(frame, look, np.array(sorted(look.always_named), dtype=np.int64), named=True)


def _painted_nodes(frame: Frame, look: Look, nodes: Array, named: bool) -> Drawn:
    nodes = nodes[(frame.outside[nodes] == 0) & ~frame.hidden[nodes]]
    if len(nodes):
        for item in node_items(frame.graph, frame.points, frame.radius, look, nodes, named, frame.bounds):
            yield from _batches(item)


def _pointed_at(look: Look) -> Array:
    """The few nodes that a view lights or rings, which must not vanish under the crowd."""
    marked = [np.zeros(0, dtype=np.int64)]
    for nodes in (look.overlay.lit, *(mark.nodes for mark in look.overlay.highlights)):
        if nodes is not None and len(nodes) <= _STAMPED:
            marked.append(np.asarray(nodes, dtype=np.int64))
    return distinct_values(np.concatenate(marked))


def _stamp_colours(frame: Frame, look: Look) -> Array:
    colours = look.fills(np.arange(frame.graph.node_count))
    if look.overlay.lit is None:
        return colours
    # A quarter of each channel, alpha included, is the premultiplied colour at a quarter's strength.
    faded = colours >> 2 & 0x3F3F3F3F
    faded[look.overlay.lit] = colours[look.overlay.lit]
    return faded
