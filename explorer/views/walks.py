"""Closed walks beside true cycle counts; a click on a count shows its walks."""

import numpy as np

from explorer.arrays import first_members
from explorer.models import Option
from explorer.models.idgnn_fast import IDGNNFast
from explorer.prose import counted, short_number
from explorer.refinement.walks import ClosedWalks, cycle_counts, return_feature, simple_arcs
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import LINE, SIZE, Page
from explorer.scene.palette import translucent
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, footnote, headline, paging
from explorer.views.focus import finished

_SHORTEST, _LONGEST = 5, 10
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _rows(context: Context) -> list[int]:
    """The selected nodes, then one node of each other class of the input."""
    classes = context.run.prepared.colours
    others = np.sort(first_members(classes))
    return [*context.selection, *others[~np.isin(classes[others], classes[list(context.selection)])].tolist()]


def _shown_walk(context: Context, walks: ClosedWalks, node: int, length: int) -> tuple[str, list[Button], Overlay]:
    structure, total = context.run.structure, walks.count(length)
    number = context.options.get("walk", 0) % total
    arcs = np.array(walks.walk(length, number), dtype=np.int64)
    stops = [node, *structure.receivers[arcs].tolist()]
    route = " → ".join([*map(context.name, stops[:13]), *["…"] * (len(stops) > 13)])
    kind = "a cycle" if length > 2 and len(set(stops)) == length else "not a cycle, as it repeats itself"
    buttons = [
        Button("‹ walk", Action(options={"walk": number - 1})),
        Button("walk ›", Action(options={"walk": number + 1})),
        Button("Close", Action(options={"picked": None})),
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
    page: Page, header: list[str], rows: list[list[str]], nodes: list[int], counts: int, picked: object
) -> None:
    """The table, with a hotspot on each of the first `counts` numbers that is not zero."""
    widths = [
        max(text_width(row[c], SIZE - 1, row is header) for row in (header, *rows)) + 16 for c in range(len(header))
    ]
    lefts = page.margin + np.cumsum([0, *widths])
    for node, row, (x, y, _, _) in zip(nodes, rows, page.table(header, rows), strict=True):
        page.spot((x, y, widths[0], LINE), [node], row[0])
        for length in (length for length in range(1, counts + 1) if row[length] != "0"):
            cell = (float(lefts[length]) + 4, y + 1, widths[length] - 8, LINE - 2)
            page.box(cell, translucent(page.theme.accent, 0.1), page.theme.accent * (picked == (node, length)), 3)
            action = Action(options={"picked": (node, length), "walk": 0})
            page.spot(cell, [node], f"Show the closed walks of {counted(length, 'step')}", action)


def build(context: Context) -> Scene:
    run, structure, page = context.run, context.run.structure, context.page()
    model = run.model if isinstance(run.model, IDGNNFast) else None
    given = model.walk_length(structure, run.settings) if model else 0
    normalised = bool(model and model.option(run.settings, "normalised"))
    length = context.options["length"] or int(np.clip(given, _SHORTEST, _LONGEST))
    every = _rows(context)
    pages = paging(context, len(every), 12 if context.figure else max(3, int((context.size[1] - 125) // LINE)))
    nodes = every[pages.shown]
    walks = {node: ClosedWalks(structure, node, length) for node in nodes}
    simple = simple_arcs(structure)
    chances = return_feature(structure.with_one_loop_each(), length).rows(np.array(nodes)) if normalised else None
    rows = []
    for place, (node, cycles) in enumerate(zip(nodes, cycle_counts(simple, np.array(nodes)).tolist(), strict=True)):
        pairs = int(simple.degrees[node]) * (int(simple.degrees[node]) - 1) // 2
        counts = [f"{walks[node].count(k):,}" for k in range(1, length + 1)]
        counts = counts if chances is None else [short_number(chance) for chance in chances[place]]
        rows.append(
            [context.name(node), *counts, *(f"{n:,}" for n in cycles), short_number(cycles[0] / max(pairs, 1), 3)]
        )

    text = "wₖ = (Aᵏ)ᵥᵥ counts the walks of k steps that return to a node."
    if normalised:
        text = "ŵₖ = (Âᵏ)ᵥᵥ weights each closed walk by GCN's coefficients."
    text += f" The model is given k up to {given:,}." if model else ""
    buttons, overlay, picked = pages.buttons, Overlay(), context.options.get("picked")
    picked = tuple(picked) if picked else None
    if picked and picked[0] in walks and picked[1] <= length and walks[picked[0]].count(picked[1]):
        text, buttons, overlay = _shown_walk(context, walks[picked[0]], *picked)
    headline(page, context, text, buttons, "Click a count to see its walks on the canvas." * (not normalised))
    header = ["node", *(f"{'ŵ' if normalised else 'w'}{k}".translate(_SUBSCRIPTS) for k in range(1, length + 1))]
    clicks = 0 if normalised or context.figure else length
    _clickable(page, [*header, "3-cycles", "4-cycles", "5-cycles", "clustering"], rows, nodes, clicks, picked)
    notes = ["One row stands for all nodes with the same input. A walk may repeat nodes, and a cycle may not."]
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
            PAGE,
            Option("length", "Longest walk", 0, "The longest walk listed; 0 follows the model.", (), 0, 200),
        ),
    ),
)
