"""Nodes by their distance from a root: a few in a column for each distance, and many on rings."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array, members_by_class, number_rows
from explorer.graph.parts import subgraph
from explorer.prose import counted, short_number
from explorer.scene.drawing import Look
from explorer.scene.items import Highlight, Lines, Marks, Overlay, Rect
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import translucent
from explorer.views.base import Context
from explorer.views.graph import draw_graph
from explorer.views.parts.cells import local_name
from explorer.views.parts.focus import small_drawing

_MAX_IN_COLUMNS = 40
_RING_GAP = 19.0
#: Between more rings than this, the lines would cross the rings that they skirt.
_MAX_JOINED_RINGS = 5
#: The length of the opening at the top of each ring, for its distance.
_OPENING = 24.0


def _draw_columns(page: Page, context: Context, area: Rect, distances: Array, fills: Array, root_colour: int) -> None:
    nodes = np.flatnonzero(np.isfinite(distances))
    graph = replace(subgraph(context.graph, nodes), names=tuple(local_name(context, node) for node in nodes.tolist()))
    across = number_rows(distances[nodes])
    down = np.zeros(len(nodes))
    ends = np.hstack([[graph.sources, graph.targets], [graph.targets, graph.sources]])
    own, left = ends[:, across[ends[1]] < across[ends[0]]]
    for column in members_by_class(across):
        # Each column follows the order of its neighbours to the left, so that few edges cross.
        pull = np.bincount(own, down[left], len(nodes)) / np.maximum(np.bincount(own, minlength=len(nodes)), 1)
        down[column[np.argsort(pull[column], kind="stable")]] = np.arange(len(column)) - (len(column) - 1) / 2
    places = np.column_stack([across / max(np.ptp(across), 1) * area[2], down / max(np.ptp(down), 2) * area[3]])
    root = Highlight(root_colour, nodes=np.flatnonzero(across == 0))
    look = Look(page.theme, np.zeros_like(nodes), page.styles, Overlay(None, (root,), fills[nodes], {}))
    small_drawing(page, lambda drawing: draw_graph(drawing, area, graph, places, look, nodes))


def _inner_neighbours(context: Context, ring_of: Array) -> Array:
    """For each node, a neighbour on the ring within its own, or -1."""
    graph = context.graph
    outer, inner = np.hstack([[graph.sources, graph.targets], [graph.targets, graph.sources]])
    leads_in = (ring_of[inner] >= 0) & (ring_of[outer] == ring_of[inner] + 1)
    neighbours = np.full(graph.node_count, -1)
    neighbours[outer[leads_in]] = inner[leads_in]
    return neighbours


def _evenly(values: Array, most: int) -> Array:
    return values[np.linspace(0, len(values), min(most, len(values)), endpoint=False).astype(int)]


def draw_rings(page: Page, context: Context, area: Rect, distances: Array, fills: Array, root_colour: int) -> None:
    """The nearest distances, each as a ring with as many of its nodes as fit. Lines lead back to the root."""
    theme = page.theme
    x, y, width, height = area
    centre = np.array([x + width / 2, y + height / 2])
    outermost = min(width, height) / 2 - 8
    steps = np.unique(distances[np.isfinite(distances)])[: max(int(outermost // _RING_GAP), 3) + 1]
    ring_of = np.where(distances <= steps[-1], np.searchsorted(steps, distances), -1)
    inner = _inner_neighbours(context, ring_of)
    # Several roots need a ring of their own.
    radii = np.linspace(0 if (ring_of == 0).sum() == 1 else outermost / len(steps), outermost, len(steps))
    dot = float(np.clip(outermost / len(steps) / 5, 2, 5))
    angles = np.full(len(distances), np.nan)
    places = np.zeros((len(distances), 2))
    marks = []
    for ring, (step, radius) in enumerate(zip(steps.tolist(), radii.tolist(), strict=True)):
        members = np.flatnonzero(ring_of == ring)
        follows = np.where(inner[members] >= 0, angles[inner[members]], np.nan)
        opening = min(_OPENING / max(radius, 1), np.pi)
        room = max(int((2 * np.pi - opening) * radius / (2.4 * dot)), 1)
        candidates = members[np.argsort(follows, kind="stable")][: max(np.isfinite(follows).sum(), room)]
        shown = _evenly(candidates, room)
        angles[shown] = opening / 2 + (2 * np.pi - opening) * (np.arange(len(shown)) + 0.5) / len(shown)
        places[shown] = centre + radius * np.column_stack([np.sin(angles[shown]), -np.cos(angles[shown])])
        joined = shown[(inner[shown] >= 0) & np.isfinite(angles[inner[shown]])]
        colour = translucent(root_colour if ring == 1 else theme.edge, 0.55)
        if ring == 1 or len(steps) <= _MAX_JOINED_RINGS:
            page.add(Lines(np.hstack([places[inner[joined]], places[joined]]), colour, 0.7))
        marks.append(Marks(places[shown], dot, fills[shown], 0, theme.edge, 0.5))
        if radius:
            top = centre[1] - radius
            page.add(Marks(centre[None], radius, 0, 0, theme.rule, 0.7))
            page.box((centre[0] - 9, top - 5, 18, 10), theme.background)
            page.text(centre[0], top, short_number(step, 2), SMALL, theme.muted, "middle")
            hint = f"{counted(len(members), 'node')} at distance {short_number(step)}, {len(shown):,} of them drawn"
            page.spot((centre[0] - 9, top - 5, 18, 10), members[:1000], hint)
        else:
            marks.append(Marks(centre[None], dot + 3, 0, 0, root_colour, 2))
    page.add(*marks)


def draw_shells(page: Page, context: Context, distances: Array, fills: Array, root_colour: int) -> None:
    """In the page's remaining room. A node whose distance is not finite is left out."""
    reached = np.isfinite(distances).sum()
    if reached <= _MAX_IN_COLUMNS:
        _draw_columns(page, context, page.picture(), distances, fills, root_colour)
    else:
        page.footer.note("A sample of the nearest nodes.")
        draw_rings(page, context, page.picture(90), distances, fills, root_colour)
