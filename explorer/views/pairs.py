"""The colours of pairs of nodes under 3-WL or 4-WL, round by round."""

from collections import Counter
from functools import partial

import numpy as np

from explorer.arrays import Array, members_by_class
from explorer.models.builtin.folklore import Folklore
from explorer.prose import counted
from explorer.refinement.history import Refinement
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Scene, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import ROW, SMALL, Page
from explorer.scene.palette import GREYS, ink_on, mixed
from explorer.scene.panes import Pane, grid, panes
from explorer.views.base import Context, View
from explorer.views.parts.cells import local_name
from explorer.views.parts.controls import footnote, headline

MAX_NODES = 200
_GUTTER = 24.0
_NAMES_ROW = 15.0
_CLICKABLE_CELL = 3.5
_LARGEST_CELL = 72.0


def _fills(page: Page, classes: Array) -> Array:
    """In grey, where cells have no shapes to help, the few greys return lighter and darker."""
    if not page.styles.grey:
        return page.styles.fills(classes)
    turn = classes // len(GREYS) % 5
    return mixed(page.styles.fills(classes), np.where(turn % 2, 0xFFFFFFFF, 0xFF000000), (turn + 1) // 2 * 0.28)


def _draw_cells(page: Page, corners: Array, side: float, classes: Array) -> None:
    fills = _fills(page, classes)
    filled = side - 0.8 if side > 6 else side
    page.add(Boxes(np.column_stack([corners, np.full((len(corners), 2), filled)]), fills))
    if side >= max(text_width(str(classes.max()), SMALL) + 3, 14):
        numbers = [str(number) for number in classes.tolist()]
        page.add(Texts(corners + filled / 2, numbers, max(SMALL, side / 3.2), ink_on(fills), "middle"))


def _draw_matrix(context: Context, nodes: Array, colours: Array, page: Page) -> None:
    count = len(nodes)
    muted = page.theme.muted
    cell = min((page.width - _GUTTER) / count, (page.height - _NAMES_ROW) / count, _LARGEST_CELL)
    left = (page.width - count * cell + _GUTTER) / 2
    rows, columns = np.divmod(np.arange(count**2), count)
    corners = np.column_stack([left + columns * cell, _NAMES_ROW + rows * cell])
    _draw_cells(page, corners, cell, colours.ravel())
    if context.graph.graph_count == 2:
        page.text(left - 4, 6, "AB"[context.graph.parts[nodes[0]]], SMALL, anchor="end", bold=True)
    names = [local_name(context, node) for node in nodes.tolist()]
    widest = max(text_width(name, SMALL) for name in names)
    for place, name in enumerate(names):
        middle = (place + 0.5) * cell
        if cell >= 12:
            page.text(left - 4, _NAMES_ROW + middle, fitted(name, SMALL, left - 4), SMALL, muted, "end")
        if cell >= widest + 2:
            page.text(left + middle, 6, name, SMALL, muted, "middle")
    page.y = _NAMES_ROW + count * cell
    if cell < _CLICKABLE_CELL:
        return
    for (x, y), row, column in zip(corners.tolist(), rows, columns, strict=True):
        pair = int(nodes[row]), int(nodes[column])
        hint = f"({context.name(pair[0])}, {context.name(pair[1])}): colour {colours[row, column]}"
        page.spot((x, y, cell, cell), pair, hint, Action(select=tuple(dict.fromkeys(pair))))
        if context.selection and pair == _chosen_pair(context):
            page.add(Boxes(np.array([[x - 1, y - 1, cell + 1.2, cell + 1.2]]), 0, page.theme.ink, width=2))


def _chosen_pair(context: Context) -> tuple[int, int]:
    """The two selected nodes if they share a graph, or else the first with itself."""
    first, *others = context.selection or (0,)
    parts = context.graph.parts
    return first, others[0] if others and parts[others[0]] == parts[first] else first


def _draw_signature(context: Context, colours: Array, row: int, column: int, page: Page) -> None:
    """What the next round hashes for the chosen pair, given its place in the matrix."""
    names = ", ".join(map(context.name, _chosen_pair(context)))
    page.paragraph(f"({names}) has colour {colours[row, column]}. Its two legs through each node w have:", SMALL)
    ways = Counter(zip(colours[row].tolist(), colours[:, column].tolist(), strict=True))
    side = max(ROW - 2, text_width(str(colours.max()), SMALL) + 4)
    width = 190
    across = max(1, int(page.width // width))
    shown = ways.most_common(across * max(2, int((page.room - ROW) // (side + 4))))
    for (legs, count), (x, y, _, _) in zip(shown, page.flow([width - 4] * len(shown), side), strict=True):
        _draw_cells(page, np.array([[x, y], [x + side + 2, y]]), side, np.array(legs))
        page.text(x + 2 * side + 8, y + side / 2, f"through {counted(count, 'node')}", SMALL)
    if len(ways) > len(shown):
        page.note(f"and {counted(len(ways) - len(shown), 'more kind')}")


def build(context: Context) -> Scene:
    run = context.run
    graph = context.graph
    page = context.page()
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
    headline(page, context, text, hint="" if context.selection else "Click a cell, or select two nodes of one graph.")
    notes = ["Row u and column v hold the colour of (u, v). The diagonal gives the nodes their classes."]
    if test.model.name == "4wl":
        notes.append("4-WL colours triples: here (u, v, v).")
    footnote(page, context, notes)
    u, v = _chosen_pair(context)
    own = next(number for number, nodes in enumerate(sides) if u in nodes)
    row, column = u - sides[own][0], v - sides[own][0]
    colour = matrices[own][row, column]
    drawings = [partial(_draw_matrix, context, nodes, matrix) for nodes, matrix in zip(sides, matrices, strict=False)]
    signature = Pane(partial(_draw_signature, context, matrices[own], row, column), 200, stretch=0)
    panes(page, Pane(lambda pane: grid(pane, drawings, len(drawings), 150), 280 * len(drawings)), signature)
    alike = pairs[(classes == colour) & (pairs[:, 0] != pairs[:, 1])]
    alike = np.unique(np.sort(alike, axis=1), axis=0)[:400]
    mark = Highlight(context.theme.accent, f"pairs of colour {colour}", links=alike, width=1.5, dash=(3, 2))
    return page.scene(Overlay(highlights=(mark,), caption=f"The pairs of colour {colour}.") if len(alike) else None)


VIEWS = (View("pairs", "Pairs", "The colour of every ordered pair of nodes, round by round.", build, rank=63),)
