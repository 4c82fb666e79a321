"""What a subgraph GNN sees: the colours in the copy of the graph in which a node is marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.arrays import Array, by_first_appearance, number_rows
from explorer.graph.parts import subgraph
from explorer.models.builtin.subgraph import SubgraphWL
from explorer.prose import counted
from explorer.refinement import node_pairs
from explorer.scene.colouring import by_class, quiet_colour
from explorer.scene.drawing import Look
from explorer.scene.items import Highlight, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import CELL, Page, dot
from explorer.scene.palette import DISTINCT_HUES, class_name
from explorer.scene.panes import Pane, grid
from explorer.scene.table import Cell, Row, table
from explorer.views.base import Context, View
from explorer.views.graph import draw_graph
from explorer.views.parts.cells import local_name, names_cell, tint
from explorer.views.parts.class_counts import telling_nodes
from explorer.views.parts.controls import PAGE, footnote, headline, pager, paging, rows_that_fit
from explorer.views.parts.focus import asks_for, badges_of, finished, small_drawing
from explorer.views.parts.illustrated import column_title, table_with_picture
from explorer.views.parts.shells import draw_shells

_MAX_DRAWN = 40
_HEARS = {
    "none": "A node hears only its neighbours in the same copy.",
    "all": "A node hears its neighbours in the same copy, and what it and they are in all copies.",
    "neighbours": "A node hears its neighbours in the same copy, and itself in the copies of the mark's neighbours.",
}


def _copy_of(context: Context, node: int, sharing: str) -> tuple[Array, Array]:
    """The nodes of its graph, and their hashed colours in its copy."""
    run = context.run
    number = int(context.graph.parts[node])
    nodes = np.flatnonzero(context.graph.parts == number)

    def refined() -> Array:
        [stack] = [each for each in node_pairs.stacks_of(run.structure) if each.nodes.shape[1] == len(nodes)]
        copies = node_pairs.first_copies(stack, run.structure.colours)
        for _ in range(min(context.layer, run.refinement.settle())):
            copies = node_pairs.next_copies(stack, copies, sharing)
        return copies[np.searchsorted(stack.nodes[:, 0], nodes[0])]

    return nodes, run.remembered(("copies", number, context.layer), refined)[:, node - nodes[0]]


def _finding(context: Context, marks: list[int], colours: list[Array]) -> str:
    start = f"After {counted(context.layer, 'round')}, the"
    if len(marks) == 1:
        return f"{start} copy that marks {context.names(marks)} has {counted(len(np.unique(colours[0])), 'colour')}."
    if np.array_equal(np.sort(colours[0]), np.sort(colours[1])):
        return f"{start} copies that mark {context.names(marks)} hold the same colours equally often."
    return f"{start} copies that mark {context.names(marks)} hold different colours."


def _fills(context: Context, members: list[Array], colours: list[Array]) -> list[Array]:
    """For each copy, a fill for every node. Of many colours, those that only one node has are quiet."""
    of_all = by_class(np.concatenate(colours), context.styles, context.theme).fills
    fills = []
    for nodes, own in zip(members, np.split(of_all, [len(members[0])]), strict=False):
        fills.append(np.full(context.graph.node_count, context.theme.panel, dtype=np.uint32))
        fills[-1][nodes] = own
    return fills


def _overlay(context: Context, marks: list[int], members: list[Array], colours: list[Array]) -> Overlay:
    """A graph can show only one of its copies, so that of the first mark."""
    shown = marks if len(set(context.graph.parts[marks])) > 1 else marks[:1]
    fills = np.full(context.graph.node_count, context.theme.panel, dtype=np.uint32)
    names = np.full(context.graph.node_count, "", dtype=object)
    for nodes, own, own_fills in zip(members[: len(shown)], colours, _fills(context, members, colours), strict=False):
        fills[nodes] = own_fills[nodes]
        names[nodes] = [class_name(colour) for colour in own.tolist()]
    marked = Highlight(context.theme.accent, "marked", np.array(shown))
    caption = f"The colours where {' or '.join(map(context.name, shown))} is marked."
    badges = badges_of(context, names.tolist()) if len(members[0]) <= _MAX_DRAWN else {}
    return Overlay(highlights=(marked,), fills=fills, badges=badges, caption=caption)


def _listed_colours(colours: list[Array]) -> Array:
    """All of a few colours. Of many, those that several nodes have, the commonest first."""
    sizes = np.bincount(np.concatenate(colours))
    if len(sizes) <= DISTINCT_HUES:
        return np.arange(len(sizes))
    return np.argsort(-sizes, kind="stable")[: (sizes > 1).sum()]


def _draw_table(context: Context, marks: list[int], members: list[Array], colours: list[Array], page: Page) -> None:
    listed = _listed_colours(colours)
    fills = _fills(context, members, colours)
    titles = [column_title(context.name(mark)) for mark in marks]
    rows = [Row([Cell("Marked:", bold=True), *titles])]
    alone = [nodes[~np.isin(own, listed)] for nodes, own in zip(members, colours, strict=True)]
    if any(map(len, alone)):
        label = Cell("a colour each", ["unique"], symbol=dot(quiet_colour(page.theme), 0, page.theme.edge))
        counts = [counted(len(nodes), "node") for nodes in alone]
        rows.append(Row([label, *counts], np.concatenate(alone), "No other node has the colour of any of these."))
    pages = paging(context, len(listed), max(2, rows_that_fit(page, context, len(listed) + len(rows)) - len(rows)))
    pager(page, context, pages, "Colours")
    for colour in listed[pages.shown].tolist():
        holders = [nodes[own == colour] for nodes, own in zip(members, colours, strict=True)]
        fill = next(int(own[nodes[0]]) for own, nodes in zip(fills, holders, strict=True) if len(nodes))
        cells = [
            names_cell(context, nodes) if len(nodes) else Cell("none", colour=page.theme.muted) for nodes in holders
        ]
        shade = tint(page, page.theme.bad) if len(holders[0]) != len(holders[-1]) else 0
        everyone = np.concatenate(holders)
        label = Cell(class_name(colour), symbol=dot(fill, int(page.styles.shapes(colour)), page.theme.edge))
        rows.append(Row([label, *cells], everyone, context.names(np.unique(everyone)), tint=shade))
    table(page, [], rows, "l" * (1 + len(marks)))


def _draw_copy(context: Context, mark: int, nodes: Array, fills: Array, page: Page) -> None:
    page.caption(fitted(f"Marked: {context.name(mark)}", CELL, page.width, True))
    if len(nodes) > _MAX_DRAWN:
        hops = context.run.structure.hops_to(np.array([mark]), len(nodes))
        draw_shells(page, context, np.where(hops < 0, np.inf, hops), fills, page.theme.accent)
        return
    graph = replace(subgraph(context.graph, nodes), names=tuple(local_name(context, node) for node in nodes.tolist()))
    ring = Highlight(page.theme.accent, nodes=np.flatnonzero(nodes == mark))
    look = Look(page.theme, np.zeros_like(nodes), page.styles, Overlay(None, (ring,), fills[nodes], {}))
    area = page.picture(100)
    small_drawing(page, lambda drawing: draw_graph(drawing, area, graph, context.positions[nodes], look, nodes))


def _draw_copies(context: Context, marks: list[int], members: list[Array], colours: list[Array], page: Page) -> None:
    copies = zip(marks, members, _fills(context, members, colours), strict=True)
    cells = [partial(_draw_copy, context, *copy) for copy in copies]
    across, down = np.ptp(context.positions[members[0]], axis=0)
    is_wide = len(members[0]) <= _MAX_DRAWN and across > 1.5 * down
    is_stacked = page.room > (0.65 if is_wide else 1) * page.width
    grid(page, cells, 1 if is_stacked else len(cells), 0, gap=16)


def build(context: Context) -> Scene:
    run = context.run
    if not isinstance(run.model, SubgraphWL):
        return asks_for(context, SubgraphWL.name, build, "the copy of the graph in which a node is marked")
    node_pairs.check_size(run.structure, run.model.title)
    sharing = run.model.option(run.settings, "sharing")
    marks = telling_nodes(context, context.layer)
    copies = [_copy_of(context, mark, sharing) for mark in marks]
    members = [nodes for nodes, _ in copies]
    numbers = by_first_appearance(number_rows(np.concatenate([hashes for _, hashes in copies])))
    colours = np.split(numbers, [len(members[0])])[: len(marks)]

    page = context.page()
    headline(
        page, context, _finding(context, marks, colours), hint="" if context.selection else "Select one or two nodes."
    )
    footnote(page, context, [_HEARS[sharing], "The marked node's class is the multiset of the colours in its copy."])
    rows = Pane(partial(_draw_table, context, marks, members, colours), 380)
    pictures = partial(_draw_copies, context, marks, members, colours)
    table_with_picture(page, rows, len(_listed_colours(colours)) + 2, pictures, len(members[0]))
    return finished(page, context, _overlay(context, marks, members, colours))


VIEWS = (
    View(
        "copies",
        "Copies",
        "The colours in the copy of the graph in which a node is marked.",
        build,
        rank=20,
        uses_positions=True,
        button_options=(PAGE,),
    ),
)
