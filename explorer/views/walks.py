"""Closed walks beside true cycle counts; a click on a count shows its walks."""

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
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import LINE, NARROW, SIZE, Page
from explorer.scene.palette import translucent
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, footnote, headline, paging
from explorer.views.focus import finished, focus

_SHORTEST, _LONGEST, _MAX_STEPS = 5, 10, 200
_GROUPED_NODES = 200
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _rows(context: Context, simple: Arcs, length: int, normalised: bool) -> list[Array]:
    """The nodes of each row: the selected ones alone, then in a small graph those whose numbers are all equal."""
    graph, structure = context.graph, context.run.structure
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
    matrix, counts = adjacency(looped, 1 / looped.degrees[looped.receivers]), []
    row = (np.arange(looped.node_count) == node).astype(np.float64)
    for _ in range(length):
        counts.append(short_number((row := row @ matrix)[node]))
    return counts


def _shown_walk(context: Context, walks: ClosedWalks, node: int, length: int) -> tuple[str, list[Button], Overlay]:
    structure, total, asked = context.run.structure, walks.count(length), context.options["walk"]
    number = (asked - 1) % total
    arcs = np.array(walks.walk(length, number), dtype=np.int64)
    stops = [node, *structure.receivers[arcs].tolist()]
    route = " → ".join([*map(context.name, stops[:13]), *["…"] * (len(stops) > 13)])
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


def _clickable(
    page: Page, context: Context, table: list[list[str]], groups: list[Array], counts: int, picked: tuple[int, int]
) -> None:
    """The table, with a hotspot on each of the first `counts` numbers that is not zero."""
    header, *rows = table
    widths = [max(text_width(row[c], SIZE - 1, row is header) for row in table) + 16 for c in range(len(header))]
    lefts = page.margin + np.cumsum([0, *widths])
    for nodes, row, (x, y, _, _) in zip(groups, rows, page.table(header, rows), strict=True):
        page.spot((x, y, widths[0], LINE), nodes, context.names(nodes))
        for length in (length for length in range(1, counts + 1) if row[length] != "0"):
            cell = (float(lefts[length]) + 4, y + 1, widths[length] - 8, LINE - 2)
            page.box(cell, translucent(page.theme.accent, 0.14), page.theme.accent * (picked == (nodes[0], length)), 3)
            action = Action(options={"at": context.graph.names[nodes[0]], "steps": length, "walk": 1})
            hint = f"Show the closed walks of {counted(length, 'step')} at {context.name(nodes[0])}"
            page.spot(cell, nodes[:1], hint, action)


def build(context: Context) -> Scene:
    run, graph, structure, page = context.run, context.graph, context.run.structure, context.page()
    model = run.model if isinstance(run.model, IDGNNFast) else None
    given = model.walk_length(structure, run.settings) if model else 0
    normalised = bool(model and model.option(run.settings, "normalised"))
    length = context.options["length"] or int(np.clip(given, _SHORTEST, _LONGEST))
    simple = run.remembered("simple arcs", lambda: simple_arcs(structure))
    every = _rows(context, simple, length, normalised)
    pages = paging(context, len(every), 12 if context.figure else max(3, int((context.size[1] - 125) // LINE)))
    groups, rows = every[pages.shown], []
    leaders = np.array([nodes[0] for nodes in groups])
    for nodes, cycles in zip(groups, cycle_counts(simple, leaders).tolist(), strict=True):
        node, degree = int(nodes[0]), int(simple.degrees[nodes[0]])
        if normalised:
            counts = _normalised_counts(structure, node, length)
        else:
            counts = [f"{count:,}" for count in map(ClosedWalks(structure, node, length).count, range(1, length + 1))]
        name = context.name(node) + f" +{len(nodes) - 1}" * (len(nodes) > 1)
        clustering = short_number(cycles[0] / max(degree * (degree - 1) // 2, 1), 3)
        rows.append([name, *counts, *(f"{count:,}" for count in cycles), clustering])

    text = "wₖ = (Aᵏ)ᵥᵥ counts the walks of k steps that return to a node."
    if normalised:
        text = "ŵₖ = (Âᵏ)ᵥᵥ weights each closed walk by GCN's coefficients."
    text += f" The model is given k up to {given:,}." if model else ""
    buttons, overlay, at, steps = pages.buttons, Overlay(), context.options["at"], context.options["steps"]
    node = graph.index(at) if graph.has_node(at) else focus(context)[0]
    if steps and not normalised and (walks := ClosedWalks(structure, node, steps)).count(steps):
        text, buttons, overlay = _shown_walk(context, walks, node, steps)
    headline(page, context, text, buttons, "Click a count to see its walks on the canvas." * (not normalised))
    header = ["node", *(f"{'ŵ' if normalised else 'w'}{k}".translate(_SUBSCRIPTS) for k in range(1, length + 1))]
    narrow = page.width < NARROW
    header += ["C₃", "C₄", "C₅", "cc"] if narrow else ["3-cycles", "4-cycles", "5-cycles", "clustering"]
    _clickable(page, context, [header, *rows], groups, 0 if normalised or context.figure else length, (node, steps))
    notes = ["Cₖ counts the k-cycles through a node, and cc is its clustering coefficient."] * narrow
    notes.append("A walk may repeat nodes, and a cycle may not.")
    notes += ["After a + stands how many more nodes have these numbers."] * any(len(nodes) > 1 for nodes in groups)
    plain = len(simple.senders) == len(structure.senders) and structure.two_way
    omissions = ["Cycles are counted without directions, loops and repeated edges."] * (not plain)
    footnote(page, context, notes, [f"Rows {pages.span} are shown."] * bool(pages.span) + omissions)
    return finished(page, context, overlay) if overlay.caption else page.scene()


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
