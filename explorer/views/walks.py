"""Closed walks beside true cycle counts; a click on a count shows its walks."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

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
from explorer.scene.page import CELL, ROW, Button, Page
from explorer.scene.palette import translucent
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Drawn, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows, pager, paging
from explorer.views.parts.focus import finished, focus, only_edges

#: On a narrower page the columns have short titles, which the footnote explains.
_WIDE = 620.0
_TITLES = ("3-cycles", "4-cycles", "5-cycles", "clustering")
_SHORT_TITLES = ("C₃", "C₄", "C₅", "cc")
_TITLES_WIDTH = 72.0
_WIDEST_NAME = 170.0
#: The layout follows the first rows, so that it stays the same from page to page.
_MEASURED_ROWS = 12
_FEW = 5
_MAX_TRACED_ARCS = 400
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
    if len(marks[0].edges) > _MAX_TRACED_ARCS:  # the others would bury this walk
        overlay = only_edges(context, structure.edges[arcs], marks[1:], f"One of {caption[:1].lower()}{caption[1:]}")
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


class _Counts(NamedTuple):
    """The numbers of some nodes that share them all."""

    nodes: Array
    name: Cell
    cells: list[Cell | Drawn]


def _counts(
    context: Context, simple: Arcs, length: int, normalised: bool, traced: tuple[int, int], groups: list[Array]
) -> list[_Counts]:
    structure = context.run.structure
    found = []
    for nodes, cycles in zip(
        groups, cycle_counts(simple, np.array([each[0] for each in groups])).tolist(), strict=True
    ):
        node = int(nodes[0])
        degree = int(simple.degrees[node])
        name = f"{context.name(node)} +{len(nodes) - 1}" if len(nodes) > 1 else context.name(node)
        cells: list[Cell | Drawn] = []
        if normalised:
            cells += map(Cell, _normalised_counts(structure, node, length))
        else:
            walks = ClosedWalks(structure, node, length)
            cells += [_count_cell(context, node, steps, walks.count(steps), traced) for steps in range(1, length + 1)]
        clustering = cycles[0] / max(degree * (degree - 1) // 2, 1)
        cells += [*(Cell(f"{count:,}") for count in cycles), Cell(short_number(clustering, 3))]
        found.append(_Counts(nodes, Cell(name, is_name=True), cells))
    return found


def _draw_columns(context: Context, titles: list[str], counts: list[_Counts], page: Page) -> None:
    """A column for each node."""
    names = Row(["", *(replace(each.name, bold=True) for each in counts)])
    rows = [Row([title, *(each.cells[place] for each in counts)]) for place, title in enumerate(titles)]
    for each, area in zip(counts, table(page, [], [names, *rows])[0][1:], strict=True):
        page.spot(area, each.nodes, context.names(each.nodes))


def _draw_counts(
    page: Page, context: Context, simple: Arcs, length: int, normalised: bool, traced: tuple[int, int]
) -> None:
    """A row for each node. Few nodes in a tall room, or numbers too long for a row, get a column each."""
    groups = _rows(context, simple, length, normalised)
    counts_of = partial(_counts, context, simple, length, normalised, traced)
    walks = [f"{'ŵ' if normalised else 'w'}{steps}".translate(_SUBSCRIPTS) for steps in range(1, length + 1)]
    sample = counts_of(groups[:_MEASURED_ROWS])
    name_width = min(max(each.name.most for each in sample), _WIDEST_NAME)
    widths = np.max([[cell.most for cell in each.cells] for each in sample], axis=0)
    row_width = name_width + (np.maximum(widths, 16) + 8).sum()
    column_width = max(name_width, widths.max(), 30) + 12
    across = max(1, int((page.inner_width - _TITLES_WIDTH) // column_width))
    is_tall = page.room > (len(widths) + 1) * ROW * 1.3 and not page.compact

    def draw_rows(pane: Page) -> None:
        counts = counts_of(groups[paged_rows(pane, context, len(groups))])
        rows = [Row([each.name, *each.cells], each.nodes, context.names(each.nodes)) for each in counts]
        table(pane, ["node", *walks, *(_SHORT_TITLES if pane.width < _WIDE else _TITLES)], rows)

    def draw_columns(pane: Page) -> None:
        pages = paging(context, len(groups), across)
        pager(pane, context, pages, "Columns")
        _draw_columns(context, [*walks, *_TITLES], counts_of(groups[pages.shown]), pane)

    if row_width > page.inner_width or (is_tall and len(groups) <= min(across, _FEW)):
        panes(page, Pane(draw_columns, max(_TITLES_WIDTH + min(across, len(groups)) * column_width, 340)))
    else:
        panes(page, Pane(draw_rows, max(row_width, 440)))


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

    notes = ["A walk may repeat nodes, and a k-cycle (Cₖ) may not.", "The clustering coefficient (cc) comes last."]
    if graph.node_count <= _GROUPED_NODES:
        notes.append("After a + stands how many more nodes have these numbers.")
    plain = len(simple.senders) == len(structure.senders) and structure.two_way
    footnote(
        page, context, notes, [] if plain else ["Cycles are counted without directions, loops and repeated edges."]
    )
    _draw_counts(page, context, simple, length, normalised, (node, steps))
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
