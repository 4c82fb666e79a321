"""A graph as Scene items. The canvas and every figure draw through here."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.graph import Column, Graph
from explorer.prose import shortened
from explorer.scene.colouring import NodeColours, quiet_colour
from explorer.scene.items import SHAPES, Boxes, Highlight, Item, Lines, Marks, Overlay, Polygons, Rect, Texts
from explorer.scene.labels import ABOVE_RIGHT_FIRST, BELOW_FIRST, LabelRoom, is_bold, size_within, unit
from explorer.scene.molecules import atom_labels, atom_numbers, bond_items, has_straight_bonds
from explorer.scene.palette import ClassStyles, Theme, class_name, ink_on, mixed, relation_style, translucent

#: Up to this many edges in view get arrows, and bend where they would hide each other.
DETAILED_EDGES = 4000
#: Names are written while at most this many nodes are in view.
NAMED_NODES = 100
#: Nodes grow with the room between them up to the first radius, and more slowly up to the second.
_ROOMY_RADIUS, LARGEST_RADIUS = 14.0, 28.0
#: Smaller nodes have no room for the ring that shows their input.
_RINGED_RADIUS = 5.0
_WITHIN_RING = 0.74
_FADE = 0.75
#: So many graphs of a collection get a frame, and their numbers once a typical frame is so wide.
_FRAMED_GRAPHS, _NUMBERED_WIDTH = 2000, 28
#: Straight links would hide under the edges of a path, so they bow, to either side in turn.
_LINK_BOW = 0.36
#: Past this length a link bows hardly further, so that it stays within the drawing's padding.
_BOWED_LENGTH = 130.0
#: Up to so many nodes, an edge that would run through a node bends aside, by so many radii.
_MAX_NODES_AVOIDED, _DETOUR = 40, 2.8
_LONGEST_NAME = 48


@dataclass(frozen=True)
class Look:
    """How the nodes of one graph appear. Node and edge numbers are that graph's own."""

    theme: Theme
    classes: Array
    styles: ClassStyles = field(default_factory=ClassStyles)
    overlay: Overlay = field(default_factory=Overlay)
    show_classes: bool = True
    show_names: bool = True
    #: In place of the plain colours of the classes. An overlay's fills go before both.
    colours: NodeColours | None = None
    #: The categories of edge that the model is given, drawn as relations are; see `colouring.edge_kinds`.
    edge_kinds: Column | None = None
    #: These few are named even in a crowd.
    always_named: tuple[int, ...] = ()

    def fills(self, nodes: Array) -> Array:
        if self.overlay.fills is not None:
            return self.overlay.fills[nodes]
        if self.colours is not None:
            return self.colours.fills.take(nodes)
        return self.styles.fills(self.classes[nodes])

    def rings(self, nodes: Array) -> Array | None:
        if self.colours is None or self.colours.rings is None:
            return None
        return self.colours.rings[nodes]

    def is_quiet(self, nodes: Array) -> Array:
        return self.fills(nodes) == quiet_colour(self.theme)

    def of_part(self, whole: Graph, part: int) -> Look:
        """The share of a union's look that falls in one of its graphs."""
        nodes = whole.parts == part
        return replace(
            self,
            classes=self.classes[nodes],
            overlay=overlay_for_part(self.overlay, whole, part),
            colours=None if self.colours is None else self.colours.take(nodes),
            edge_kinds=None if self.edge_kinds is None else self.edge_kinds.take(nodes[whole.sources]),
        )


def _are_equal(first: Array | None, second: Array | None) -> bool:
    if first is None or second is None:
        return first is second
    return first is second or np.array_equal(first, second)


def _kind_codes(look: Look) -> Array | None:
    return None if look.edge_kinds is None else look.edge_kinds.values


def has_same_edges(first: Look, second: Look) -> bool:
    """Whether the two looks are known to draw the edges alike."""
    marks, others = first.overlay.highlights, second.overlay.highlights
    return (
        first.theme == second.theme
        and (marks is others or not (marks or others))
        and _are_equal(_kind_codes(first), _kind_codes(second))
        and _are_equal(first.overlay.lit, second.overlay.lit)
        and _are_equal(first.overlay.lit_edges, second.overlay.lit_edges)
    )


def overlay_for_part(overlay: Overlay, whole: Graph, part: int) -> Overlay:
    """The share of a union's overlay that falls in one of its graphs, renumbered for that graph."""

    def renumbering(inside: Array) -> Array:
        return np.append(np.where(inside, np.cumsum(inside) - 1, -1), -1)  # the last entry serves added loops, edge -1

    nodes, edges = renumbering(whole.parts == part), renumbering(whole.parts[whole.sources] == part)

    def kept(numbers: Array, table: Array) -> Array:
        local = table[np.asarray(numbers, dtype=np.int64)]
        return local[(local >= 0).all(axis=1) if local.ndim == 2 else local >= 0]

    badges = overlay.badges
    return Overlay(
        None if overlay.lit is None else kept(overlay.lit, nodes),
        tuple(
            replace(h, nodes=kept(h.nodes, nodes), edges=kept(h.edges, edges), links=kept(h.links, nodes))
            for h in overlay.highlights
        ),
        None if overlay.fills is None else overlay.fills[whole.parts == part],
        None if badges is None else {int(nodes[node]): text for node, text in badges.items() if nodes[node] >= 0},
        overlay.caption,
        None if overlay.lit_edges is None else kept(overlay.lit_edges, edges),
    )


def fit(positions: Array, rect: Rect, most_scale: float = np.inf, padding: float | None = None) -> tuple[float, Array]:
    """The scale and shift that centre a drawing in `rect`, with `padding` for its nodes and labels."""
    x, y, width, height = rect
    centre = np.array([x + width / 2, y + height / 2])
    if not len(positions):
        return 1.0, centre
    columns = np.ascontiguousarray(positions.T)  # numpy reduces long rows far faster than short ones
    low, high = columns.min(axis=1), columns.max(axis=1)
    if padding is None:
        padding = min(34.0 if len(positions) <= NAMED_NODES else 12.0, min(width, height) / 7)
    room = np.maximum(np.array([width, height]) - 2 * padding, 1)
    scales = [side / extent for side, extent in zip(room, high - low, strict=True) if extent > 0]
    scale = float(min(*scales, most_scale)) if scales else 1.0
    return scale, centre - scale * (low + high) / 2


def spacing(positions: Array) -> float:
    """The typical distance from a node to the nearest other one, from a sample."""
    if len(positions) < 2:
        return np.inf
    sample = positions[:: max(1, len(positions) // (300 if len(positions) < 2000 else 24))]
    xs, ys = np.ascontiguousarray(positions.T)
    squares = ((xs - x) ** 2 + (ys - y) ** 2 for x, y in sample)
    nearest = [square.min(where=square > 0, initial=np.inf) for square in squares]
    return float(np.sort(nearest)[len(nearest) * 2 // 5] ** 0.5)


def node_radius(spacing_in_points: float) -> float:
    radius = 0.32 * spacing_in_points
    if radius > _ROOMY_RADIUS:
        radius = _ROOMY_RADIUS + (radius - _ROOMY_RADIUS) / 3
    return float(min(max(radius, 1.6), LARGEST_RADIUS))


def _runs_through_a_node(start: Array, end: Array, points: Array, radius: float) -> Array:
    """Whether each segment passes so near the middle of a third node that it would look like two edges of that node."""
    along = unit(end - start)[:, None]
    towards = points - start[:, None]
    ahead = (towards * along).sum(axis=2)
    aside = np.abs(towards[..., 0] * along[..., 1] - towards[..., 1] * along[..., 0])
    lengths = np.hypot(*(end - start).T)[:, None]
    return ((aside < radius / 2) & (radius < ahead) & (ahead < lengths - radius)).any(axis=1)


def edge_curves(graph: Graph, points: Array, radius: float, edges: Array, bow: Array | float = 0.0) -> Array:
    """Cubic curves (edges × 4 × 2) from rim to rim. Parallel edges fan out, and loops stand above their node.

    A short one bends aside by a further `bow` of its length. In a small graph, an edge goes round a node in its way.
    """
    sources, targets = graph.sources[edges], graph.targets[edges]
    pair = number_rows(np.minimum(sources, targets), np.maximum(sources, targets))
    sizes = np.bincount(pair)
    place = np.empty(len(edges))
    place[np.argsort(pair, kind="stable")] = np.arange(len(edges)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    start, end = points[sources], points[targets]
    lengths = np.hypot(*(end - start).T)
    fan = np.minimum(radius * 1.5, lengths / np.maximum(sizes[pair], 2))
    aside = (place - (sizes[pair] - 1) / 2) * fan + bow * lengths / (1 + lengths / _BOWED_LENGTH)
    if graph.node_count <= _MAX_NODES_AVOIDED:
        hidden = (aside == 0) & _runs_through_a_node(start, end, points, radius)
        aside[hidden] = _DETOUR * radius
    bend = aside * np.where(sources < targets, 1, -1)
    side = unit(end - start)[:, ::-1] * [1, -1] * bend[:, None]
    first, second = (2 * start + end) / 3 + side, (start + 2 * end) / 3 + side
    loops = sources == targets
    reach = (max(radius, 2.5) * (2.2 + 0.7 * place[loops]))[:, None]
    first[loops], second[loops] = start[loops] + reach * [-1.3, -0.5], start[loops] + reach * [-0.1, -1.4]
    start, end = start + unit(first - start) * radius, end + unit(second - end) * radius
    straight = ((bend == 0) & ~loops)[:, None]
    first, second = np.where(straight, (2 * start + end) / 3, first), np.where(straight, (start + 2 * end) / 3, second)
    return np.stack([start, first, second, end], axis=1)


def points_along(curves: Array, count: int) -> Array:
    """So many points on each cubic curve, from its start to its end (curves × count × 2)."""
    t = np.linspace(0, 1, count)[:, None]
    return np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ curves


def arrowheads(curves: Array, size: float) -> Array:
    tip, along = curves[:, 3], unit(curves[:, 3] - curves[:, 2])
    across = along[:, ::-1] * [0.38, -0.38] * size
    return np.stack([tip, tip - along * size + across, tip - along * size - across], axis=1)


def _strokes(curves: Array, colour: int, width: float, dash: tuple[float, ...], arrow: float) -> list[Item]:
    straight = np.abs(curves[:, 1] - (2 * curves[:, 0] + curves[:, 3]) / 3).max(axis=1, initial=0) < 1e-6
    batches = curves[straight][:, [0, 3]].reshape(-1, 4), curves[~straight].reshape(-1, 8)
    items: list[Item] = [Lines(batch, colour, width, dash) for batch in batches if len(batch)]
    if arrow and len(curves):
        items.append(Polygons(arrowheads(curves, arrow), colour))
    return items


def _is_lit(look: Look, count: int) -> Array:
    lit = np.full(count, look.overlay.lit is None)
    if look.overlay.lit is not None:
        lit[look.overlay.lit] = True
    return lit


def _edge_opacity(count: int) -> float:
    """The more edges, the fainter each."""
    return float(np.clip(20 / np.sqrt(max(count, 1)), 0.12, 1))


def edge_width(radius: float) -> float:
    return float(np.clip(radius / 9, 0.7, 2.4))


def _link_items(graph: Graph, points: Array, radius: float, mark: Highlight, width: float) -> list[Item]:
    links = Graph(graph.names, mark.links[:, 0], mark.links[:, 1])
    each = np.arange(links.edge_count)
    bowed = edge_curves(links, points, radius, each, np.where(each % 2, -_LINK_BOW, _LINK_BOW))
    return _strokes(bowed, mark.colour, width, mark.dash, 0)


class _EdgePen:
    """Draws any of some edges: as curves with arrows while they are few, and else as hairlines."""

    def __init__(self, graph: Graph, points: Array, radius: float, edges: Array) -> None:
        self._graph, self._points, self._radius, self.edges = graph, points, radius, edges
        self._curves = edge_curves(graph, points, radius, edges) if len(edges) <= DETAILED_EDGES else None
        self.width = min(1.0, radius / 1.6) if self._curves is None else edge_width(radius)

    def items(self, which: Array, colour: int, width: float, dash: tuple[float, ...] = ()) -> list[Item]:
        graph = self._graph
        if self._curves is not None and not dash and has_straight_bonds(graph):
            return bond_items(graph, self._points, self._radius, self.edges[which], colour, width)
        if self._curves is not None:
            arrow = float(np.clip(self._radius * 0.7, 4.5, 12)) + width if graph.directed else 0.0
            return _strokes(self._curves[which], colour, width, dash, arrow)
        ends = np.column_stack([graph.sources[self.edges[which]], graph.targets[self.edges[which]]])
        return [Lines(self._points.take(ends, axis=0).reshape(-1, 4), colour, min(width, 1.0))]


def _is_lit_edge(graph: Graph, look: Look, edges: Array) -> Array:
    if look.overlay.lit_edges is not None:
        return np.isin(edges, look.overlay.lit_edges)
    lit = _is_lit(look, graph.node_count)
    return lit[graph.sources[edges]] & lit[graph.targets[edges]]


def edge_items(graph: Graph, points: Array, radius: float, look: Look, edges: Array | None = None) -> list[Item]:
    """The given edges (by default all): the faded ones, then the lit ones, then the overlay's traces."""
    edges = np.arange(graph.edge_count) if edges is None else edges
    pen = lit_pen = _EdgePen(graph, points, radius, edges)
    lit = _is_lit_edge(graph, look, edges)
    items: list[Item] = []
    if not lit.all():
        # Paled, and not just made more transparent, or a crowd of them would add up to full strength.
        pale = int(mixed(look.theme.edge, look.theme.background, _FADE))
        items += pen.items(~lit, translucent(pale, _edge_opacity(len(edges))), pen.width)
        if len(edges) > DETAILED_EDGES and lit.any():
            lit_pen = _EdgePen(graph, points, radius, edges[lit])
            lit = lit[lit]
    strength = _edge_opacity(int(lit.sum()))
    kinds = graph.relations if look.edge_kinds is None else look.edge_kinds
    relations = np.full(len(lit), -1) if kinds is None else kinds.values[lit_pen.edges]
    for relation in (np.flatnonzero(np.bincount(relations[lit] + 1)) - 1).tolist():
        colour, dash = (look.theme.edge, ()) if relation < 0 else relation_style(relation)
        items += lit_pen.items(lit & (relations == relation), translucent(colour, strength), lit_pen.width, dash)
    return items + _traces(graph, points, radius, look, pen)


def _traces(graph: Graph, points: Array, radius: float, look: Look, pen: _EdgePen) -> list[Item]:
    items: list[Item] = []
    for mark in look.overlay.highlights:
        thickness = mark.width * min(1, max(radius, 4) / 10)
        if len(mark.edges):
            items += pen.items(np.isin(pen.edges, mark.edges), mark.colour, thickness, mark.dash)
        if len(mark.links):
            items += _link_items(graph, points, radius, mark, thickness)
    return items


def trace_items(graph: Graph, points: Array, radius: float, look: Look, hidden: Array) -> list[Item]:
    """The overlay's traces alone, while they are few, to lay over a crowd. `hidden` masks the nodes left out."""
    marks = look.overlay.highlights
    edges = np.concatenate([np.zeros(0, dtype=np.int64), *(mark.edges for mark in marks)])
    if len(edges) + sum(len(mark.links) for mark in marks) > DETAILED_EDGES:
        return []
    edges = np.unique(edges[~(hidden[graph.sources[edges]] | hidden[graph.targets[edges]])])
    traces = _traces(graph, points, radius, look, _EdgePen(graph, points, radius, edges))
    lines = [item for item in traces if isinstance(item, Lines)]
    casings = [replace(line, colour=look.theme.background, width=line.width + 3, dash=()) for line in lines]
    return [*casings, *traces]


def graph_frames(graph: Graph, points: Array, radius: float, theme: Theme, bounds: Rect) -> list[Item]:
    """Where a collection is drawn as one: a frame around each graph within `bounds`, with its number if it is wide."""
    if graph.graph_count <= 2:
        return []
    numbers, starts = np.unique(graph.parts, return_index=True)
    low = np.minimum.reduceat(points, starts) - radius - 1.5
    high = np.maximum.reduceat(points, starts) + radius + 1.5
    in_view = ((high > bounds[:2]) & (low < np.add(bounds[:2], bounds[2:]))).all(axis=1)
    if not 0 < in_view.sum() <= _FRAMED_GRAPHS:
        return []
    numbers, low, high = numbers[in_view], low[in_view], high[in_view]
    items: list[Item] = [Boxes(np.hstack([low, high - low]), theme.panel, theme.rule, 3)]
    if np.median(high[:, 0] - low[:, 0]) >= _NUMBERED_WIDTH:
        items.append(Texts(low + np.array([0, -6]), [str(number) for number in numbers.tolist()], 11, theme.muted))
    return items


def node_shapes(graph: Graph, look: Look, nodes: Array) -> Array:
    """A node's type. Only in print, and on a graph without types, does a shape stand for a class."""
    if graph.node_types is not None:
        return (graph.node_types.values[nodes] + 1) % len(SHAPES)
    if look.colours is not None and not look.colours.shows_classes:
        return np.zeros(len(nodes), dtype=np.int64)
    return look.styles.shapes(look.classes[nodes])


def _bodies(graph: Graph, points: Array, radius: float, look: Look, nodes: Array, lit: bool) -> list[Item]:
    """Nodes that are all lit or all faded. Each is filled by its class, within a ring of its input's colour."""
    theme = look.theme
    centres = points[nodes]
    shapes = node_shapes(graph, look, nodes)
    fills = look.fills(nodes)
    rings = look.rings(nodes) if radius >= _RINGED_RADIUS else None
    if not lit:
        fills = mixed(fills, theme.background, _FADE)
        rings = None if rings is None else mixed(rings, theme.background, _FADE)
    outline = theme.edge if lit else theme.rule
    if radius < 4:
        outline = 0
    width = min(1.0, radius / 10)
    if rings is None:
        return [Marks(centres, radius, fills, shapes, outline, width)]
    return [
        Marks(centres, radius, rings, shapes, outline, width),
        Marks(centres, radius * _WITHIN_RING, fills, shapes, theme.background, radius / 14),
    ]


def _highlight_rings(graph: Graph, points: Array, radius: float, look: Look, nodes: Array) -> list[Item]:
    items: list[Item] = []
    marks = [mark for mark in look.overlay.highlights if len(mark.nodes)]
    for depth, mark in enumerate(marks):
        ringed = nodes[np.isin(nodes, mark.nodes)]
        gap = (2.5 + 2.2 * (depth % 3)) * min(1, max(radius, 6) / 12)
        shapes = node_shapes(graph, look, ringed)
        items.append(Marks(points[ringed], radius + gap, 0, shapes, mark.colour, min(2.2, 1 + radius / 10)))
    return items


def _labels(graph: Graph, points: Array, radius: float, look: Look, nodes: Array, bounds: Rect | None) -> list[Item]:
    """Names, on their nodes where all fit, and badges. The lit and the best connected choose their places first."""
    theme = look.theme
    lit = _is_lit(look, graph.node_count)
    degrees = np.bincount(np.concatenate([graph.sources, graph.targets]), minlength=graph.node_count)
    ranked = nodes[np.lexsort((-degrees[nodes], ~lit[nodes]))]
    room = LabelRoom(graph, points, radius, ranked, bounds)
    names = [shortened(graph.captions[node], _LONGEST_NAME) for node in nodes.tolist()]
    inner_radius = radius if look.rings(nodes) is None else radius * _WITHIN_RING
    size = size_within(names, radius, inner_radius)
    if graph.is_molecular:
        names, size = atom_labels(graph, nodes, inner_radius)
    items: list[Item] = []
    if size is not None:
        ink = np.where(lit[nodes], ink_on(look.fills(nodes)), theme.muted).astype(np.uint32)
        items.append(Texts(points[nodes], names, size, ink, "middle", is_bold(names)))
    badges = look.overlay.badges
    if badges is None and look.show_classes and radius >= 7 and look.overlay.fills is None:
        badges = {node: class_name(look.classes[node]) for node in nodes.tolist()}
    if badges is None and graph.is_molecular:
        badges = atom_numbers(graph, nodes, radius)
    if size is None:
        items += room.write(dict(zip(nodes.tolist(), names, strict=True)), BELOW_FIRST, theme.ink, theme.background)
    if badges:
        items += room.write(badges, ABOVE_RIGHT_FIRST, theme.muted, theme.background)
    return items


def keep_names_clear(room: LabelRoom, graph: Graph, radius: float, look: Look, nodes: Array) -> None:
    """Take the places of these nodes' names, where they are written beside the nodes."""
    names = [shortened(graph.captions[node], _LONGEST_NAME) for node in nodes.tolist()]
    if look.show_names and not graph.is_molecular and size_within(names, radius) is None:
        room.write(dict(zip(nodes.tolist(), names, strict=True)), BELOW_FIRST, look.theme.ink, look.theme.background)


def node_items(
    graph: Graph,
    points: Array,
    radius: float,
    look: Look,
    nodes: Array | None = None,
    named: bool = True,
    bounds: Rect | None = None,
) -> list[Item]:
    """The given nodes (by default all). Where they are too many to name, the lit ones may still be few enough."""
    nodes = np.arange(graph.node_count) if nodes is None else nodes
    lit = _is_lit(look, graph.node_count)[nodes]
    quiet = look.is_quiet(nodes)
    items: list[Item] = []
    # What matters most is painted last, so that in a crowd it lies on top.
    for which, is_lit in ((~lit, False), (lit & quiet, True), (lit & ~quiet, True)):
        if which.any():
            items += _bodies(graph, points, radius, look, nodes[which], is_lit)
    items += _highlight_rings(graph, points, radius, look, nodes)
    labelled = nodes if len(nodes) <= NAMED_NODES else nodes[lit]
    if len(labelled) > NAMED_NODES:
        labelled = np.intersect1d(nodes, look.always_named).astype(np.int64)
    if named and look.show_names and 0 < len(labelled) <= NAMED_NODES:
        items += _labels(graph, points, radius, look, labelled, bounds)
    return items
