"""Two columns of named nodes and the lines between them, for a graph that is too large to draw whole."""

from collections.abc import Sequence

import numpy as np

from explorer.arrays import Array
from explorer.scene.items import Action, Anchor, Highlight, Lines, Marks
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, LINE, NAME_LINE, Page
from explorer.views.base import Context

_LEAST_SPAN = 70.0
_LOOSEST = 90.0
#: The room of a name on three lines.
_WRAPPED = 3 * NAME_LINE + 8
_WRAPPED_WIDTH = 100.0


def draw_two_sides(page: Page, context: Context, lines: Sequence[Highlight], fills: Array) -> None:
    """The `links` of the `lines` run from left to right. Where not all nodes fit, the earlier ones are drawn."""
    x, y, width, height = page.picture(3 * LINE)
    links = np.vstack([line.links for line in lines])
    sides = [list(dict.fromkeys(ends.tolist())) for ends in links.T]
    rows = int(height // LINE)
    shown = [nodes if len(nodes) <= rows else nodes[: rows - 1] for nodes in sides]
    pitch = min(height / min(max(map(len, sides)), rows), _LOOSEST)
    radius = float(np.clip(pitch / 3, 6, 14))
    wanted = np.array([max(text_width(context.name(node), CELL) for node in nodes) for nodes in shown]).clip(70)
    free = width - _LEAST_SPAN - 4 * radius - 12
    names = wanted * min(free / wanted.sum(), 1)
    pitches = [pitch, pitch]
    short = int(np.argmin([len(nodes) for nodes in sides]))
    if wanted.sum() > free and len(sides[short]) * _WRAPPED <= height:
        # The side with fewer nodes has the height to wrap its names, and leaves the width to the other.
        pitches[short] = max(pitch, _WRAPPED)
        names[short] = np.clip(free - wanted[1 - short], min(_WRAPPED_WIDTH, names[short]), wanted[short])
        names[1 - short] = min(free - names[short], wanted[1 - short])
    columns = x + names[0] + radius + 6, x + width - names[1] - radius - 6
    places = []
    for nodes, everyone, column, step in zip(shown, sides, columns, pitches, strict=True):
        top = y + (height - step * (min(len(everyone), rows) - 1)) / 2
        places.append({node: (column, top + number * step) for number, node in enumerate(nodes)})
    for line in reversed(lines):
        drawn = [(left, right) for left, right in line.links.tolist() if left in places[0] and right in places[1]]
        points = np.array([[*places[0][left], *places[1][right]] for left, right in drawn]).reshape(-1, 4)
        page.add(Lines(points, line.colour, line.width, line.dash))
    for side, own in enumerate(places):
        anchor: Anchor = "start" if side else "end"
        start = columns[side] + (radius + 6 if side else -radius - 6)
        page.add(Marks(np.array(list(own.values())), radius, fills[list(own)], 0, page.theme.edge, 0.8))
        name_lines = int(np.clip((pitches[side] - 3) // NAME_LINE, 1, 3))
        for node, (across, down) in own.items():
            page.name(start, down, context.name(node), CELL, names[side], name_lines, anchor=anchor)
            around = (across - radius, down - radius, 2 * radius, 2 * radius)
            page.spot(around, [node], context.name(node), Action(select=(node,)))
        if len(own) < len(sides[side]):
            below = own[shown[side][-1]][1] + pitch
            page.text(start, below, f"{len(sides[side]) - len(own):,} more", CELL, page.theme.muted, anchor)
