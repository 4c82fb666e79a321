"""Closed walks beside true cycle counts; a click on a count shows its walks."""

from functools import partial

import numpy as np

from explorer.arrays import Array, by_first_appearance, members_by_class, number_rows
from explorer.models import Option
from explorer.models.builtin.idgnn_fast import IDGNNFast
from explorer.prose import counted, short_number
from explorer.refinement.arcs import Arcs
from explorer.refinement.structure import Structure
from explorer.refinement.walks import (
    ClosedWalks,
    adjacency,
    closed_walk_feature,
    cycle_counts,
    return_feature,
    simple_arcs,
)
from explorer.scene.items import Action, Highlight, Overlay, Rect, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, Button, Page
from explorer.scene.palette import translucent
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Drawn, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import finished, focus

#: On a narrower page the columns have short titles, which the footnote explains.
_WIDE = 620.0
_LISTED_STOPS = 13
_SHORTEST = 5
_LONGEST = 10
_MAX_STEPS = 200
_GROUPED_NODES = 200
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _rows(context: Context, simple: Arcs, length: int, normalised: bool) -> list[Array]:
    """The nodes of each row: the selected ones alone, then in a small graph those whose numbers are all equal."""
    graph = context.graph
    structure = context.run.structure
    classes = nodes = np.arange(graph.node_count)
    if graph.node_count <= _GROUPED_NODES:
        walks = closed_walk_feature(structure, length)
        walks = return_feature(structure.with_one_loop_each(), length) if normalised else walks
        classes = number_rows(graph.parts, walks.classes, simple.degrees, *cycle_counts(simple, nodes).T)
    others = np.delete(nodes, context.selection)
    groups = members_by_class(by_first_appearance(number_rows(classes[others]))) if len(others) else []
    return [*(np.array([node]) for node in context.selection), *(others[group] for group in groups)]


def _normalised_counts(structure: Structure, node: int, length: int) -> list[str]:
    looped = structure.with_one_loop_each()
    matrix = adjacency(looped, 1 / looped.degrees[looped.receivers])
    counts = []
    row = (np.arange(looped.node_count) == node).astype(np.float64)
    for _ in range(length):
        row = row @ matrix
        counts.append(short_number(row[node]))
    return counts


def _shown_walk(context: Context, walks: ClosedWalks, node: int, length: int) -> tuple[str, list[Button], Overlay]:
    structure = context.run.structure
    total = walks.count(length)
    asked = context.options["walk"]
    number = (asked - 1) % total
    arcs = np.array(walks.walk(length, number), dtype=np.int64)
    stops = [node, *structure.receivers[arcs].tolist()]
    route = " → ".join(map(context.name, stops[:_LISTED_STOPS]))
    if len(stops) > _LISTED_STOPS:
        route += f" and {counted(len(stops) - _LISTED_STOPS, 'more step')}"
    kind = "a cycle" if length > 2 and len(set(stops)) == length else "not a cycle, as it repeats itself"
    buttons = [
        Button("‹ walk", Action(options={"walk": asked - 1})),
        Button("walk ›", Action(options={"walk": asked + 1})),
        Button("Close", Action(options={"steps": 0})),
    ]
    used = walks.arcs_used(length)
    marks = (
        Highlight(translucent(context.theme.accent, 0.4), "on some such walk", edges=structure.edges[used], width=6),
        Highlight(context.theme.bad, "this walk", np.array([node]), structure.edges[arcs]),
    )
    caption = f"The {counted(total, 'closed walk')} of {counted(length, 'step')} at {context.name(node)}."
    overlay = Overlay(np.unique(structure.senders[used]), marks, caption=caption)
    return f"Walk {number + 1:,} of {total:,}: {route} ({kind}).", buttons, overlay


def _count_cell(context: Context, node: int, steps: int, count: int, traced: tuple[int, int]) -> Cell | Drawn:
    """A count that is not zero can be clicked."""
    text = f"{count:,}"
    if context.figure or not count:
        return Cell(text, colour=None if count else context.theme.muted)

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        box = (x - 2, y + height / 2 - 9.5, width + 6, 19)
        page.box(box, tint(page, page.theme.accent), page.theme.accent if traced == (node, steps) else 0, 4)
        page.text(x + width, y + height / 2, text, CELL, anchor="end")
        action = Action(options={"at": context.graph.names[node], "steps": steps, "walk": 1})
        page.spot(box, [node], f"Show the closed walks of {counted(steps, 'step')} at {context.name(node)}", action)

    return Drawn(draw, text_width(text, CELL) + 2, text_width(text, CELL) + 2)


def _draw_table(
    context: Context, simple: Arcs, length: int, normalised: bool, traced: tuple[int, int], page: Page
) -> None:
    structure = context.run.structure
    lengths = range(1, length + 1)
    rows = []
    groups = _rows(context, simple, length, normalised)
    groups = groups[paged_rows(page, context, len(groups))]
    for nodes, cycles in zip(
        groups, cycle_counts(simple, np.array([each[0] for each in groups])).tolist(), strict=True
    ):
        node = int(nodes[0])
        degree = int(simple.degrees[nodes[0]])
        name = f"{context.name(node)} +{len(nodes) - 1}" if len(nodes) > 1 else context.name(node)
        cells: list[str | Cell | Drawn] = [Cell(name, is_name=True)]
        if normalised:
            cells += _normalised_counts(structure, node, length)
        else:
            walks = ClosedWalks(structure, node, length)
            cells += [_count_cell(context, node, steps, walks.count(steps), traced) for steps in lengths]
        clustering = cycles[0] / max(degree * (degree - 1) // 2, 1)
        cells += [*(f"{count:,}" for count in cycles), short_number(clustering, 3)]
        rows.append(Row(cells, nodes, context.names(nodes)))
    header = ["node", *(f"{'ŵ' if normalised else 'w'}{steps}".translate(_SUBSCRIPTS) for steps in lengths)]
    header += ["C₃", "C₄", "C₅", "cc"] if page.width < _WIDE else ["3-cycles", "4-cycles", "5-cycles", "clustering"]
    table(page, header, rows)


def build(context: Context) -> Scene:
    run = context.run
    graph = context.graph
    structure = context.run.structure
    page = context.page()
    model = run.model if isinstance(run.model, IDGNNFast) else None
    given = model.walk_length(structure, run.settings) if model else 0
    normalised = bool(model and model.option(run.settings, "normalised"))
    length = context.options["length"] or int(np.clip(given, _SHORTEST, _LONGEST))
    simple = run.remembered("simple arcs", lambda: simple_arcs(structure))

    text = "wₖ = (Aᵏ)ᵥᵥ counts the walks of k steps that return to a node."
    if normalised:
        text = "ŵₖ = (Âᵏ)ᵥᵥ weights each closed walk by GCN's coefficients."
    if model:
        text += f" The model is given k up to {given:,}."
    at = context.options["at"]
    steps = context.options["steps"]
    node = graph.index(at) if graph.has_node(at) else focus(context)[0]
    buttons: list[Button] = []
    overlay = None
    if steps and not normalised:
        walks = ClosedWalks(structure, node, steps)
        if walks.count(steps):
            text, buttons, overlay = _shown_walk(context, walks, node, steps)
    headline(page, context, text, buttons, "" if normalised else "Click a count to see its walks on the canvas.")

    notes = ["A walk may repeat nodes, and a cycle may not."]
    if page.inner_width < _WIDE:
        notes.insert(0, "Cₖ counts the k-cycles through a node, and cc is its clustering coefficient.")
    if graph.node_count <= _GROUPED_NODES:
        notes.append("After a + stands how many more nodes have these numbers.")
    plain = len(simple.senders) == len(structure.senders) and structure.two_way
    footnote(
        page, context, notes, [] if plain else ["Cycles are counted without directions, loops and repeated edges."]
    )
    panes(page, Pane(partial(_draw_table, context, simple, length, normalised, (node, steps))))
    return page.scene() if overlay is None else finished(page, context, overlay)


VIEWS = (
    View(
        "walks",
        "Walks",
        "Each node's closed walks, which ID-GNN-Fast takes as input, beside its true counts of short cycles.",
        build,
        rank=61,
        options=(
            Option("length", "Longest walk", 0, "The longest walk listed; 0 follows the model.", (), 0, _MAX_STEPS),
        ),
        button_options=(
            PAGE,
            Option("steps", "Steps", 0, "Draw the closed walks of this length; 0 for none.", (), 0, _MAX_STEPS),
            Option("at", "Node", "", "The name of the node whose walks are drawn; by default the selected one."),
            Option("walk", "Walk", 1, "Which of them to trace."),
        ),
    ),
)
