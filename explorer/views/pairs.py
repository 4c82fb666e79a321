"""The colours of pairs of nodes under 3-WL or 4-WL, round by round."""

from collections import Counter

import numpy as np

from explorer.arrays import Array, members_by_class
from explorer.models.builtin.folklore import Folklore
from explorer.prose import counted
from explorer.refinement.history import Refinement
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Scene, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import LINE, SMALL, Page
from explorer.scene.palette import HUES, ink_on, mixed
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline, local_name
from explorer.views.focus import arrange, beside, room_left

MAX_NODES = 200
_GUTTER = 18.0
_CLICKABLE_CELL = 3.5


def _fills(page: Page, classes: Array) -> Array:
    """The palette, then lighter and darker turns of it."""
    turn = classes // len(HUES) % 5
    return mixed(page.styles.fills(classes), np.where(turn % 2, 0xFFFFFFFF, 0xFF000000), (turn + 1) // 2 * 0.28)


def _draw_cells(page: Page, corners: Array, side: float, classes: Array) -> None:
    fills = _fills(page, classes)
    page.add(Boxes(np.column_stack([corners, np.full((len(corners), 2), side - 0.6 * (side > 6))]), fills))
    size = min(SMALL, 0.85 * side / max(text_width(str(classes.max()), 1), 0.9))
    if size >= 5.5:
        page.add(Texts(corners + side / 2, [str(number) for number in classes.tolist()], size, ink_on(fills), "middle"))


def _draw_matrix(page: Page, context: Context, nodes: Array, colours: Array, side: float) -> None:
    count, top = len(nodes), 12.0
    cell = min(side / count, 30)
    rows, columns = np.divmod(np.arange(count**2), count)
    corners = np.column_stack([_GUTTER + columns * cell, top + rows * cell])
    _draw_cells(page, corners, cell, colours.ravel())
    for place, node in enumerate(nodes.tolist() if cell >= 8 else []):
        name, middle, size = local_name(context, node), (place + 0.5) * cell, min(8.0, 0.7 * cell)
        page.text(_GUTTER - 2, top + middle, fitted(name, size, _GUTTER - 2), size, page.theme.muted, "end")
        if text_width(name, size) <= cell:
            page.text(_GUTTER + middle, top - 6, name, size, page.theme.muted, "middle")
    for (x, y), row, column in zip(corners.tolist() if cell >= _CLICKABLE_CELL else [], rows, columns, strict=False):
        pair = int(nodes[row]), int(nodes[column])
        hint = f"({context.name(pair[0])}, {context.name(pair[1])}): colour {colours[row, column]}"
        page.spot((x, y, cell, cell), pair, hint, Action(select=tuple(dict.fromkeys(pair))))
        if context.selection and pair == (context.selection[0], context.selection[:2][-1]):
            page.add(Boxes(np.array([[x - 1, y - 1, cell + 1.4, cell + 1.4]]), 0, page.theme.ink, width=2))
    page.y = top + count * cell + 4
    page.width = page.reach(_GUTTER + count * cell)


def _draw_signature(page: Page, colours: Array, u: int, v: int, most: int) -> None:
    """What the next round hashes for one pair, given its places in the matrix."""
    for (first, second), count in (
        ways := Counter(zip(colours[u].tolist(), colours[:, v].tolist(), strict=True))
    ).most_common(most):
        _draw_cells(page, np.array([[0, page.y], [22, page.y]]), 17, np.array([first, second]))
        page.text(46, page.y + 8, f"through {counted(count, 'node')}", SMALL)
        page.y += LINE + 1
    if len(ways) > most:
        page.note(f"and {counted(len(ways) - most, 'more kind')}")


def build(context: Context) -> Scene:
    run, graph, page = context.run, context.graph, context.page()
    if graph.graph_count > 2 or np.bincount(graph.parts).max() > MAX_NODES:
        return context.message(f"The matrix of pairs is drawn for one or two graphs of up to {MAX_NODES} nodes.")
    test = run if isinstance(run.model, Folklore) else run.varied(model="3wl")
    sides = [nodes for nodes in members_by_class(graph.parts) if len(nodes)]
    pairs = np.vstack([np.column_stack([np.repeat(nodes, len(nodes)), np.tile(nodes, len(nodes))]) for nodes in sides])
    history: Refinement = run.remembered("pair colours", lambda: test.model.read_links(test, pairs).refinement)
    classes = history.ideal(context.layer)
    matrices = [
        block.reshape(len(nodes), -1)
        for block, nodes in zip(np.split(classes, [len(sides[0]) ** 2]), sides, strict=False)
    ]
    text = f"{test.label}, round {context.layer}: {counted(history.count(context.layer), 'colour')} of pairs."
    if len(sides) == 2:
        first, second = matrices
        same = np.array_equal(np.sort(first, axis=None), np.sort(second, axis=None))
        text += f" A and B have {'the same' if same else 'different'} counts of them."
        if not same and np.array_equal(np.sort(first.diagonal()), np.sort(second.diagonal())):
            text += " The diagonal, which the verdict reads, does not show that yet."
    headline(page, context, text, hint="Click a cell, or select two nodes of one graph." * (not context.selection))
    columns = beside(page, *[0.7 / len(sides)] * len(sides), 0.3)
    side = min(room_left(page, context, 34, 150), columns[0].width - _GUTTER)
    for column, nodes, matrix in zip(columns, sides, matrices, strict=False):
        _draw_matrix(column, context, nodes, matrix, side)
        if len(sides) == 2:
            column.text(0, 5, "AB"[graph.parts[nodes[0]]], SMALL, bold=True)
    u, v = (context.selection[0], context.selection[:2][-1]) if context.selection else (0, 0)
    v = v if graph.parts[u] == graph.parts[v] else u
    own = next(number for number, nodes in enumerate(sides) if u in nodes)
    row, column_number = u - sides[own][0], v - sides[own][0]
    colour = matrices[own][row, column_number]
    columns[-1].paragraph(
        f"({context.name(u)}, {context.name(v)}) has colour {colour}. Its two legs through each node w have:",
        SMALL + 1,
    )
    _draw_signature(columns[-1], matrices[own], row, column_number, max(3, int(side // (LINE + 1)) - 3))
    arrange(page, columns)
    notes = ["Row u and column v hold the colour of (u, v). The diagonal gives the nodes their classes."]
    footnote(page, context, notes + ["4-WL colours triples: here (u, v, v)."] * (test.model.name == "4wl"))
    alike = pairs[(classes == colour) & (pairs[:, 0] != pairs[:, 1])]
    alike = np.unique(np.sort(alike, axis=1), axis=0)[:400]
    mark = Highlight(context.theme.accent, f"pairs of colour {colour}", links=alike, width=1.5, dash=(3, 2))
    return page.scene(Overlay(highlights=(mark,), caption=f"The pairs of colour {colour}.") if len(alike) else None)


VIEWS = (View("pairs", "Pairs", "The colour of every ordered pair of nodes, round by round.", build, rank=63),)
