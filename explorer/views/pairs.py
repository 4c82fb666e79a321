"""The colours of pairs of nodes under 3-WL or 4-WL, round by round."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array, members_by_class
from explorer.models.builtin.folklore import Folklore
from explorer.prose import counted
from explorer.refinement.history import Refinement
from explorer.scene.colouring import quiet_colour
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Scene, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import GAP, LINE, ROW, SMALL, Page
from explorer.scene.palette import DISTINCT_COLOURS, GREYS, ink_on, mixed
from explorer.scene.panes import Pane, grid, panes
from explorer.views.base import BROWSE, Context, View
from explorer.views.parts.cells import local_name
from explorer.views.parts.controls import footnote, headline

MAX_NODES = 200
_NAMES_ROW = 15.0
#: A matrix whose cells would be smaller shows only some of its nodes.
_SMALLEST_CELL = 9.0
_EXCERPT_CELL = 19.0
_LARGEST_CELL = 110.0
_SIGNATURE_HEIGHT = 112.0


class _Matrix(NamedTuple):
    """The pairs of one graph."""

    nodes: Array
    colours: Array


def _fills(context: Context, classes: Array) -> Array:
    """One for each colour. In grey, where cells have no shapes to help, the few greys return lighter and darker."""
    styles = context.styles
    sizes = np.bincount(classes)
    colours = np.arange(len(sizes))
    fills = styles.fills(colours)
    if styles.grey:
        turn = colours // len(GREYS) % 5
        fills = mixed(fills, np.where(turn % 2, 0xFFFFFFFF, 0xFF000000), (turn + 1) // 2 * 0.28)
    if len(sizes) > DISTINCT_COLOURS:
        return np.where(sizes > 1, fills, quiet_colour(context.theme)).astype(np.uint32)
    return fills


def _draw_cells(page: Page, corners: Array, size: tuple[float, float], classes: Array, fills: Array) -> None:
    filled = np.array(size) - 0.8
    page.add(Boxes(np.column_stack([corners, np.tile(filled, (len(corners), 1))]), fills[classes]))
    widest = text_width(str(classes.max()), 1)
    if size[0] >= widest * SMALL + 3 and size[1] >= 14:
        numbers = [str(number) for number in classes.tolist()]
        type_size = max(SMALL, min(size[1] / 3.2, (size[0] - 8) / widest))
        page.add(Texts(corners + filled / 2, numbers, type_size, ink_on(fills[classes]), "middle"))


def _excerpt(context: Context, matrix: _Matrix, count: int) -> _Matrix:
    """The selected nodes, then those that share their class with another, and then the rest."""
    diagonal = matrix.colours.diagonal()
    is_alone = np.bincount(diagonal)[diagonal] == 1
    kept = np.lexsort((diagonal, is_alone, ~np.isin(matrix.nodes, context.selection)))[:count]
    return _Matrix(matrix.nodes[kept], matrix.colours[np.ix_(kept, kept)])


def _draw_matrix(context: Context, matrix: _Matrix, fills: Array, page: Page) -> None:
    muted = page.theme.muted
    widest = max(text_width(local_name(context, node), SMALL) for node in matrix.nodes.tolist())
    gutter = float(np.clip(widest + 6, 20, 0.5 * page.width))
    if min(page.width - gutter, page.height - _NAMES_ROW) < _SMALLEST_CELL * len(matrix.nodes):
        count = max(2, int(min(page.width - gutter, page.height - _NAMES_ROW - LINE - 4) // _EXCERPT_CELL))
        page.footer.note(f"{count} of {len(matrix.nodes)} nodes, in one order both ways.")
        matrix = _excerpt(context, matrix, count)
    nodes, colours = matrix
    count = len(nodes)
    cell = min((page.width - gutter) / count, (page.room - _NAMES_ROW) / count, _LARGEST_CELL)
    left = (page.width - count * cell + gutter) / 2
    rows, columns = np.divmod(np.arange(count**2), count)
    corners = np.column_stack([left + columns * cell, _NAMES_ROW + rows * cell])
    _draw_cells(page, corners, (cell, cell), colours.ravel(), fills)
    if context.graph.graph_count == 2:
        page.text(left - 4, 6, "AB"[context.graph.parts[nodes[0]]], SMALL, anchor="end", bold=True)
    for place, node in enumerate(nodes.tolist()):
        name = local_name(context, node)
        middle = (place + 0.5) * cell
        if cell >= 11 or place % 2 == 0:
            page.text(left - 4, _NAMES_ROW + middle, fitted(name, SMALL, left - 4), SMALL, muted, "end")
        if cell >= widest + 2 or (2 * cell >= widest + 6 and place % 2 == 0 and place < count - 1):
            page.text(left + middle, 6, name, SMALL, muted, "middle")
    page.y = _NAMES_ROW + count * cell
    names = [context.name(node) for node in nodes.tolist()]
    chosen = _chosen_pair(context)
    for (x, y), row, column in zip(corners.tolist(), rows, columns, strict=True):
        pair = int(nodes[row]), int(nodes[column])
        hint = f"({names[row]}, {names[column]}): colour {colours[row, column]}"
        page.spot((x, y, cell, cell), pair, hint, Action(select=tuple(dict.fromkeys(pair))))
        if context.selection and pair == chosen:
            page.add(Boxes(np.array([[x - 1, y - 1, cell + 1.2, cell + 1.2]]), 0, page.theme.ink, width=2))


def _draw_matrices(context: Context, matrices: list[_Matrix], fills: Array, page: Page) -> None:
    drawings = [partial(_draw_matrix, context, matrix, fills) for matrix in matrices]
    grid(page, drawings, len(drawings) if page.width >= page.room else 1, 130)


def _chosen_pair(context: Context) -> tuple[int, int]:
    """The two selected nodes if they share a graph, or else the first with itself."""
    first, *others = context.selection or (0,)
    parts = context.graph.parts
    return first, others[0] if others and parts[others[0]] == parts[first] else first


def _draw_signature(context: Context, colours: Array, fills: Array, row: int, column: int, page: Page) -> None:
    """What the next round hashes for the chosen pair, given its place in the matrix."""
    names = ", ".join(map(context.name, _chosen_pair(context)))
    page.paragraph(f"({names}) has colour {colours[row, column]}. Its two legs through each node w have:", SMALL)
    ways = Counter(zip(colours[row].tolist(), colours[:, column].tolist(), strict=True))
    height = ROW - 2
    side = max(height, text_width(str(colours.max()), SMALL) + 8)
    width = 2 * side + text_width("through 10 nodes", SMALL) + 14
    across = max(1, int(page.width // width))
    lines = 2 if page.compact else max(2, int((page.room - ROW) // (height + 4)))
    shown = ways.most_common(across * lines)
    for (legs, count), (x, y, _, _) in zip(shown, page.flow([width - 4] * len(shown), height), strict=True):
        _draw_cells(page, np.array([[x, y], [x + side + 2, y]]), (side, height), np.array(legs), fills)
        page.text(x + 2 * side + 8, y + height / 2, f"through {counted(count, 'node')}", SMALL)
    if len(ways) > len(shown):
        page.note(f"and {counted(len(ways) - len(shown), 'more kind')}")


def build(context: Context) -> Scene:
    run = context.run
    graph = context.graph
    page = context.page()
    if graph.graph_count > 2 or np.bincount(graph.parts).max() > MAX_NODES:
        limit = f"The matrix of pairs is drawn for one or two graphs of up to {MAX_NODES} nodes."
        return context.message(limit, BROWSE, title="Too many pairs to draw")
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
    if history.count(context.layer) > DISTINCT_COLOURS:
        notes.insert(0, "A grey pair shares its colour with no other.")
    if test.model.name == "4wl":
        notes.append("4-WL colours triples: here (u, v, v).")
    footnote(page, context, notes)
    u, v = _chosen_pair(context)
    own = next(number for number, nodes in enumerate(sides) if u in nodes)
    row, column = u - sides[own][0], v - sides[own][0]
    colour = matrices[own][row, column]
    fills = _fills(context, classes)
    drawn = [_Matrix(nodes, matrix) for nodes, matrix in zip(sides, matrices, strict=False)]
    draw_matrices = partial(_draw_matrices, context, drawn, fills)
    draw_signature = partial(_draw_signature, context, matrices[own], fills, row, column)
    if page.inner_width >= max(280 * len(drawn) + 222, 1.2 * page.room):
        panes(page, Pane(draw_matrices, 280 * len(drawn)), Pane(draw_signature, 200))
    else:  # the matrices are square, and the signature gets the height that they leave
        above = page.column(page.inner_width, page.room - _SIGNATURE_HEIGHT)
        draw_matrices(above)
        page.side_by_side([above])
        page.y += GAP
        panes(page, Pane(draw_signature, 400))
    alike = pairs[(classes == colour) & (pairs[:, 0] != pairs[:, 1])]
    alike = np.unique(np.sort(alike, axis=1), axis=0)[:400]
    mark = Highlight(context.theme.accent, f"pairs of colour {colour}", links=alike, width=1.5, dash=(3, 2))
    return page.scene(Overlay(highlights=(mark,), caption=f"The pairs of colour {colour}.") if len(alike) else None)


VIEWS = (View("pairs", "Pairs", "The colour of every ordered pair of nodes, round by round.", build, rank=63),)
