"""What a subgraph GNN sees: the colours in the copy of the graph in which a node is marked."""

import numpy as np

from explorer.arrays import Array, by_first_appearance, number_rows
from explorer.models.builtin.subgraph import SubgraphWL
from explorer.prose import counted
from explorer.refinement import node_pairs
from explorer.scene.items import Highlight, Overlay, Scene
from explorer.scene.palette import class_name
from explorer.scene.table import Cell, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import names_cell, tint
from explorer.views.parts.class_counts import multiset_cell, telling_nodes
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import asks_for, badges_of, finished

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


def _overlay(context: Context, marks: list[int], members: list[Array], colours: list[Array]) -> Overlay:
    """A graph can show only one of its copies, so that of the first mark."""
    shown = marks if len(set(context.graph.parts[marks])) > 1 else marks[:1]
    fills = np.full(context.graph.node_count, context.theme.panel, dtype=np.uint32)
    names = np.full(context.graph.node_count, "", dtype=object)
    for nodes, own in zip(members[: len(shown)], colours, strict=False):
        fills[nodes] = context.styles.fills(own)
        names[nodes] = [class_name(colour) for colour in own.tolist()]
    marked = Highlight(context.theme.accent, "marked", np.array(shown))
    caption = f"The colours where {' or '.join(map(context.name, shown))} is marked."
    return Overlay(highlights=(marked,), fills=fills, badges=badges_of(context, names.tolist()), caption=caption)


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
    headline(page, context, _finding(context, marks, colours), hint="Select one or two nodes.")
    footnote(page, context, [_HEARS[sharing], "The marked node's class is the multiset of the colours in its copy."])
    titles = [Cell(context.name(mark), bold=True, is_name=True) for mark in marks]
    rows = [Row([Cell("Marked:", bold=True), *titles])]
    count = int(numbers.max()) + 1
    for colour in range(count)[paged_rows(page, context, count, "Colours")]:
        holders = [nodes[own == colour] for nodes, own in zip(members, colours, strict=True)]
        cells = [names_cell(context, nodes) if len(nodes) else Cell("none") for nodes in holders]
        shade = tint(page, page.theme.bad) if len(holders[0]) != len(holders[-1]) else 0
        rows.append(Row([multiset_cell(page, np.array([colour])), *cells], np.concatenate(holders), tint=shade))
    table(page, [], rows, "l" * (1 + len(marks)))
    return finished(page, context, _overlay(context, marks, members, colours))


VIEWS = (
    View(
        "copies",
        "Copies",
        "The colours in the copy of the graph in which a node is marked.",
        build,
        rank=20,
        button_options=(PAGE,),
    ),
)
