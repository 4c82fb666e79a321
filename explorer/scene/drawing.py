"""A graph as Scene items. The canvas and every figure draw through here."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from explorer.arrays import Array, number_rows
from explorer.graph import Graph
from explorer.prose import shortened
from explorer.scene.items import SHAPES, Item, Lines, Marks, Overlay, Polygons, Rect, Texts
from explorer.scene.lettering import text_width
from explorer.scene.palette import ClassStyles, Theme, class_name, ink_on, mixed, relation_style, translucent

#: Up to this many edges in view get arrows, and bend where they would hide each other.
DETAILED_EDGES = 4000
#: Names are written while at most this many nodes are in view.
NAMED_NODES = 100
LARGEST_RADIUS = 15.0
_FADE = 0.75
#: Straight links would hide under the edges of a path, so they bow, to either side in turn.
_LINK_BOW = 0.36
#: Past this length a link bows hardly further, so that it stays within the drawing's padding.
_BOWED_LENGTH = 130.0


@dataclass(frozen=True)
class Look:
    """How the nodes of one graph appear. Node and edge numbers are that graph's own."""

    theme: Theme
    classes: Array
    styles: ClassStyles = field(default_factory=ClassStyles)
    overlay: Overlay = field(default_factory=Overlay)
    show_classes: bool = True
    show_names: bool = True
    #: A figure writes them all. The canvas leaves out those that would overlap, since zooming in brings them back.
    every_name: bool = True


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
    )


def fit(positions: Array, rect: Rect, most_scale: float = np.inf) -> tuple[float, Array]:
    """The scale and shift that centre a drawing in `rect`, with room for its nodes and labels."""
    x, y, width, height = rect
    centre = np.array([x + width / 2, y + height / 2])
    if not len(positions):
        return 1.0, centre
    columns = np.ascontiguousarray(positions.T)  # numpy reduces long rows far faster than short ones
    low, high = columns.min(axis=1), columns.max(axis=1)
    padding = min(34.0 if len(positions) <= NAMED_NODES else 12.0, min(width, height) / 7)
    room = np.maximum(np.array([width - 2.6 * padding, height - 2 * padding]), 1)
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
    return float(np.clip(0.32 * spacing_in_points, 1.6, LARGEST_RADIUS))


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None]


def edge_curves(graph: Graph, points: Array, radius: float, edges: Array, bow: Array | float = 0.0) -> Array:
    """Cubic curves (edges × 4 × 2) from rim to rim. Parallel edges fan out, and loops stand above their node.

    A short one bends aside by a further `bow` of its length.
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
    bend = aside * np.where(sources < targets, 1, -1)
    side = _unit(end - start)[:, ::-1] * [1, -1] * bend[:, None]
    first, second = (2 * start + end) / 3 + side, (start + 2 * end) / 3 + side
    loops = sources == targets
    reach = (max(radius, 2.5) * (2.2 + 0.7 * place[loops]))[:, None]
    first[loops], second[loops] = start[loops] + reach * [-1.3, -0.5], start[loops] + reach * [-0.1, -1.4]
    start, end = start + _unit(first - start) * radius, end + _unit(second - end) * radius
    straight = ((bend == 0) & ~loops)[:, None]
    first, second = np.where(straight, (2 * start + end) / 3, first), np.where(straight, (start + 2 * end) / 3, second)
    return np.stack([start, first, second, end], axis=1)


def arrowheads(curves: Array, size: float) -> Array:
    tip, along = curves[:, 3], _unit(curves[:, 3] - curves[:, 2])
    across = along[:, ::-1] * [0.38, -0.38] * size
    return np.stack([tip, tip - along * size + across, tip - along * size - across], axis=1)


def _strokes(curves: Array, colour: int, width: float, dash: tuple[float, ...], arrow: float) -> list[Item]:
    straight = np.abs(curves[:, 1] - (2 * curves[:, 0] + curves[:, 3]) / 3).max(axis=1, initial=0) < 1e-6
    batches = curves[straight][:, [0, 3]].reshape(-1, 4), curves[~straight].reshape(-1, 8)
    items: list[Item] = [Lines(batch, colour, width, dash) for batch in batches if len(batch)]
    return items + ([Polygons(arrowheads(curves, arrow), colour)] if arrow and len(curves) else [])


def _is_lit(look: Look, count: int) -> Array:
    lit = np.full(count, look.overlay.lit is None)
    if look.overlay.lit is not None:
        lit[look.overlay.lit] = True
    return lit


def edge_items(graph: Graph, points: Array, radius: float, look: Look, edges: Array | None = None) -> list[Item]:
    """The given edges (by default all), with the overlay's traces on top."""
    edges = np.arange(graph.edge_count) if edges is None else edges
    theme, detailed = look.theme, len(edges) <= DETAILED_EDGES
    width = float(np.clip(radius / 8, 0.7, 1.7)) if detailed else min(1.0, radius / 1.6)
    arrow = float(np.clip(radius * 0.7, 4.5, 10)) if graph.directed else 0.0
    opacity = float(np.clip(20 / np.sqrt(max(len(edges), 1)), 0.12, 1))
    curves = edge_curves(graph, points, radius, edges) if detailed else None

    def drawn(which: Array, colour: int, width: float, dash: tuple[float, ...]) -> list[Item]:
        if curves is not None:
            return _strokes(curves[which], colour, width, dash, arrow and arrow + width)
        ends = np.column_stack([graph.sources[edges[which]], graph.targets[edges[which]]])
        return [Lines(points.take(ends, axis=0).reshape(-1, 4), colour, min(width, 1.0))]

    lit = _is_lit(look, graph.node_count)
    relations = np.full(len(edges), -1) if graph.relations is None else graph.relations.values[edges]
    batch = 2 * (relations + 1) + (lit[graph.sources[edges]] & lit[graph.targets[edges]])
    items: list[Item] = []
    for number in np.flatnonzero(np.bincount(batch)).tolist():
        colour, dash = relation_style(number // 2 - 1) if number > 1 else (theme.edge, ())
        strength = (
            opacity * (1 - _FADE) if number % 2 == 0 else opacity if look.overlay.lit is None else max(opacity, 0.6)
        )
        items += drawn(batch == number, translucent(colour, strength), width, dash)
    for mark in look.overlay.highlights:
        thickness = mark.width * min(1, max(radius, 4) / 10)
        if len(mark.edges):
            items += drawn(np.isin(edges, mark.edges), mark.colour, thickness, mark.dash)
        if len(mark.links):
            links = Graph(graph.names, mark.links[:, 0], mark.links[:, 1])
            each = np.arange(links.edge_count)
            bowed = edge_curves(links, points, radius, each, np.where(each % 2, -_LINK_BOW, _LINK_BOW))
            items += _strokes(bowed, mark.colour, thickness, mark.dash, 0)
    return items


def node_shapes(graph: Graph, look: Look) -> Array:
    """A node's type where the graph has types; otherwise shapes tell apart classes that share a colour."""
    if graph.node_types is not None:
        return (graph.node_types.values + 1) % len(SHAPES)
    return look.styles.shapes(look.classes)


def _free_directions(graph: Graph, points: Array, nodes: Array, radius: float, named_below: bool) -> Array:
    """For each node, a unit vector that keeps clear of edges and near nodes: up and to the right if it can."""
    angles = np.radians([-45, -22, -68, 0, -90, -135, -112, -158, 180, 22, 45, 158, 135, 68, 112, 90])
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    place = np.full(graph.node_count, -1)
    place[nodes] = np.arange(len(nodes))
    # For each node and direction, the cosine of the angle to the nearest edge.
    crowding = np.tile(np.where(named_below & (ways[:, 1] > 0.5), 2.0, np.cos(np.radians(55))), (len(nodes), 1))
    for own, other in ((graph.sources, graph.targets), (graph.targets, graph.sources)):
        edges = np.flatnonzero(place[own] >= 0)
        along = _unit(points[other[edges]] - points[own[edges]])
        along[own[edges] == other[edges]] = -0.6, -0.8  # where loops stand
        np.maximum.at(crowding, place[own[edges]], along @ ways.T)
    offsets = points[nodes][None, :NAMED_NODES] - points[nodes][:, None]
    close, other = np.nonzero(np.hypot(offsets[..., 0], offsets[..., 1]) < 2 * radius + 26)
    np.maximum.at(crowding, close, _unit(offsets[close, other]) @ ways.T)
    return ways[crowding.round(6).argmin(axis=1)]


def _uncrowded(centres: Array, texts: list[str], size: float, order: Array, nodes: Array) -> list[int]:
    """Each text in turn is kept unless it would touch one that was, or cover several of the nodes."""
    halves = np.array([[text_width(text, size) / 2 + 2, size * 0.55] for text in texts])
    kept: list[int] = []
    covered = (np.abs(centres[:, None] - nodes) < halves[:, None]).all(axis=2).sum(axis=1)
    for each in order[covered[order] < 2].tolist():
        if not (np.abs(centres[kept] - centres[each]) < halves[kept] + halves[each]).all(axis=1).any():
            kept.append(each)
    return kept


def _labels(graph: Graph, points: Array, radius: float, look: Look, nodes: Array, fills: Array) -> list[Item]:
    theme, lit = look.theme, _is_lit(look, graph.node_count)[nodes]
    names = [shortened(graph.captions[node], 24) for node in nodes.tolist()]
    ink = np.where(lit, theme.ink, theme.muted).astype(np.uint32)
    longest = max(map(len, names), default=1)
    inside = min(radius * 0.92, radius * 2.7 / longest)
    items: list[Item] = []
    if inside >= 6.5:
        items.append(Texts(points[nodes], names, inside, np.where(lit, ink_on(fills), ink), "middle", longest < 3))
    else:
        size = float(np.clip(radius * 0.9, 7.5, 11))
        places, kept = points[nodes] + np.array([0, radius + size * 0.75]), list(range(len(nodes)))
        if not look.every_name:
            degrees = np.bincount(np.concatenate([graph.sources, graph.targets]), minlength=graph.node_count)[nodes]
            kept = _uncrowded(places, names, size, np.lexsort((-degrees, ~lit)), points[nodes])
        items.append(Texts(places[kept], [names[each] for each in kept], size, ink[kept], "middle"))
    badges = look.overlay.badges
    if badges is None and look.show_classes and radius >= 7 and look.overlay.fills is None:
        badges = {node: class_name(look.classes[node]) for node in nodes.tolist()}
    if badged := [node for node in nodes.tolist() if node in (badges or {})]:
        texts, size = [(badges or {})[node] for node in badged], min(10.0, max(radius, 8))
        ways = _free_directions(graph, points, np.array(badged), radius, named_below=inside < 6.5)
        halves = np.array([[text_width(text, size) / 2, size * 0.4] for text in texts])
        # Far enough out that the text's nearest corner clears the node and a ring around it.
        reach = radius * 1.2 + 4 + (np.abs(ways) * halves).sum(axis=1, keepdims=True)
        items.append(Texts(points[badged] + ways * reach, texts, size, theme.muted, "middle"))
    return items


def node_items(
    graph: Graph, points: Array, radius: float, look: Look, nodes: Array | None = None, named: bool | None = None
) -> list[Item]:
    """The given nodes (by default all), named when there are few enough."""
    nodes = np.arange(graph.node_count) if nodes is None else nodes
    theme, overlay = look.theme, look.overlay
    fills = look.styles.fills(look.classes[nodes]) if overlay.fills is None else overlay.fills[nodes]
    lit = _is_lit(look, graph.node_count)[nodes]
    if not lit.all():
        fills = fills.copy()
        fills[~lit] = mixed(fills[~lit], theme.background, _FADE)
    shapes = node_shapes(graph, look)
    outline = theme.edge if radius >= 4 else 0
    items: list[Item] = [
        Marks(points[nodes[which]], radius, fills[which], shapes[nodes[which]], rim, min(1.0, radius / 10))
        for which, rim in ((~lit, outline and theme.rule), (lit, outline))
        if which.any()
    ]
    for depth, mark in enumerate(mark for mark in overlay.highlights if len(mark.nodes)):
        ringed = nodes[np.isin(nodes, mark.nodes)]
        gap = (2.5 + 2.2 * (depth % 3)) * min(1, max(radius, 6) / 12)
        items.append(Marks(points[ringed], radius + gap, 0, shapes[ringed], mark.colour, min(2.2, 1 + radius / 10)))
    if look.show_names and (len(nodes) <= NAMED_NODES if named is None else named):
        items += _labels(graph, points, radius, look, nodes, fills)
    return items
