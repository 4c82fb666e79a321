"""HGT's attention: how one node shares it among its incoming edges, drawn on the edges as their width."""

from functools import partial

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, members_by_class, number_rows
from explorer.models.builtin.hgt import HGT
from explorer.models.builtin.relation_weights import arc_relations, relation_names
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted
from explorer.scene.drawing import DETAILED_EDGES
from explorer.scene.items import Highlight, Lines, Marks, Overlay, Scene
from explorer.scene.lettering import name_in_lines, text_width
from explorer.scene.page import CELL, LINE, NAME_LINE, ROW, SMALL, Page, stroke, vector_text
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, names_cell
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.relations import busiest_node, relation_look

_HEADS_SHOWN = 4
_WIDTHS = 12
#: Among more edges than this every share is small, so the bars are scaled to the largest.
_FEW = 8


def attention_into(run: Run, layer: int, nodes: Array) -> tuple[Array, Array]:
    """The arcs into `nodes`, and the attention of each head on each."""
    import torch

    rows, row_of = run.embeddings(layer - 1)
    neighbours = run.network.neighbourhoods(nodes, row_of)
    with torch.no_grad():
        attention = HGT().attention(run.network.layer(layer), run.network.tensor(rows), neighbours)
    return neighbours.arcs, to_numpy(attention)


def _traces(context: Context, run: Run, arcs: Array, shares: Array) -> tuple[Highlight, ...]:
    """One batch for each look and width. An undirected edge shows the larger of its two shares."""
    structure = run.prepared
    batches: dict[tuple[float, int], list[int]] = {}
    for arc, step in zip(arcs.tolist(), np.ceil(shares * _WIDTHS).tolist(), strict=True):
        colour, _ = relation_look(context, structure, int(arc_relations(structure)[arc]))
        batches.setdefault((step, colour), []).append(structure.edges[arc])
    return tuple(
        Highlight(colour, edges=np.array(edges), width=0.5 + 6.5 * step / _WIDTHS)
        for (step, colour), edges in sorted(batches.items())
    )


def _width_of_names(context: Context, run: Run, arcs: Array) -> float:
    structure = run.prepared
    senders = max(text_width(context.name(sender), CELL) for sender in structure.senders[arcs[:500]].tolist())
    return senders + max((text_width(name, CELL) + 36 for name in structure.kind_names), default=0)


def _draw_relations(context: Context, run: Run, arcs: Array, shares: Array, page: Page) -> None:
    """Among many edges each share is small, and their sums by relation say more."""
    structure = run.prepared
    relations = arc_relations(structure)[arcs]
    totals = np.bincount(relations, shares)
    order = np.argsort(-totals, kind="stable")[: len(np.unique(relations))]
    most = max(3, int((page.room - LINE - 4) // ROW))
    shown = order if len(order) <= most else order[: most - 1]
    longest = max(totals.max(), shares[~np.isin(relations, shown)].sum())
    rows = []

    def add_row(name: Cell, is_member: Array, colour: int) -> None:
        total = shares[is_member].sum()
        bar = bar_cell(total / longest, colour, f"{total:.3f}")
        rows.append(Row([name, f"{is_member.sum():,}", bar], structure.senders[arcs[is_member]], name.text))

    for relation in shown.tolist():
        colour, dash = relation_look(context, structure, relation)
        name = Cell(relation_names(structure)[relation], symbol=stroke(colour, dash), is_name=True)
        add_row(name, relations == relation, colour)
    if len(shown) < len(order):
        others = Cell(f"{len(order) - len(shown):,} more", colour=page.theme.muted, symbol=stroke(0))
        add_row(others, ~np.isin(relations, shown), page.theme.rule)
    table(page, ["relation", "edges", "attention in all"], rows, "lrl")


def _alike(run: Run, arcs: Array, attention: Array) -> list[Array]:
    """The places of the arcs, the strongest first. Among many, those of one relation and one share go together."""
    groups = np.arange(len(arcs))
    if len(arcs) > _FEW:
        shares = np.round(attention / attention.max() * 1e5).astype(np.int64)
        groups = number_rows(arc_relations(run.prepared)[arcs], *shares.T)
    return sorted(members_by_class(groups), key=lambda group: -attention[group[0]].mean())


def _table(context: Context, run: Run, arcs: Array, attention: Array, page: Page) -> None:
    structure = run.prepared
    heads = attention.shape[1]
    heads_shown = (
        min(heads, _HEADS_SHOWN, max(0, int((page.width - _width_of_names(context, run, arcs) - 160) // 110)))
        if heads > 1
        else 0
    )
    header = ["sender", "relation"] if structure.kind_names else ["sender"]
    header.append("mean of the heads" if heads > 1 else "attention")
    header += [f"head {head + 1}" for head in range(heads_shown)]
    full = 1.0 if len(arcs) <= _FEW else float(attention.max())
    digits = 3 if full > 0.05 else 4
    groups = _alike(run, arcs, attention)
    rows = []
    for group in groups[paged_rows(page, context, len(groups))]:
        arc = arcs[group[0]]
        shares = attention[group[0]]
        relation = int(arc_relations(structure)[arc])
        senders = structure.senders[arcs[group]]
        relation_name = relation_names(structure)[relation]
        colour, dash = relation_look(context, structure, relation)
        cells = [names_cell(context, senders, most=2)]
        if structure.kind_names:
            cells.append(Cell(relation_name, symbol=stroke(colour, dash), is_name=True))
        label = f"{shares.mean():.{digits}f}"
        widest = f"{label} each" if len(groups) < len(arcs) else label
        bars = [bar_cell(shares.mean() / full, colour, widest if len(group) > 1 else label, widest)]
        bars += [bar_cell(share / full, page.theme.edge, f"{share:.{digits}f}") for share in shares[:heads_shown]]
        rows.append(
            Row(
                [*cells, *bars],
                senders,
                f"{context.names(senders)}, {relation_name}; by head: {vector_text(shares, 8)}",
            )
        )
    table(page, header, rows, "l" * len(header))


def _draw_fan(context: Context, run: Run, node: int, arcs: Array, shares: Array, page: Page) -> None:
    """The senders in a row above the node, each edge as wide as its share, all in their colours on the canvas."""
    structure = run.prepared
    theme = page.theme
    _, top, width, height = page.picture(100, 130 if context.figure else 0.8 * page.width)
    senders = structure.senders[arcs]
    pitch = min(width / len(arcs), 300)
    most_lines = 3 if height >= 130 else 2
    lines = max(len(name_in_lines(context.name(each), SMALL, pitch - 4, most_lines)) for each in senders.tolist())
    names_height = lines * NAME_LINE + 3
    radius = min((height - names_height + 16) / 8, 0.4 * pitch, 30)
    across = width / 2 + pitch * (np.arange(len(arcs)) - (len(arcs) - 1) / 2)
    places = np.column_stack([across, np.full(len(arcs), top + names_height + radius)])
    centre = np.array([width / 2, top + height - radius - 16])
    for arc, share, place in zip(arcs.tolist(), shares.tolist(), places, strict=True):
        colour, _ = relation_look(context, structure, int(arc_relations(structure)[arc]))
        page.add(Lines(np.array([[*place, *centre]]), colour, 0.5 + radius * share))
    nodes = np.append(senders, node)
    places = np.vstack([places, centre])
    page.add(Marks(places, radius, context.node_fills()[nodes], 0, theme.edge))
    for number, (each, (x, y)) in enumerate(zip(nodes.tolist(), places.tolist(), strict=True)):
        if number < len(arcs):
            page.name(x, top + names_height / 2 - 1, context.name(each), SMALL, pitch - 4, lines, anchor="middle")
        else:
            page.name(x, y + radius + 9, context.name(each), SMALL, width, anchor="middle")
        page.spot((x - radius, y - radius, 2 * radius, 2 * radius), [each], context.name(each))


def _draw_strongest(context: Context, run: Run, node: int, arcs: Array, shares: Array, page: Page) -> None:
    strongest = np.argsort(-shares, kind="stable")[: min(_FEW, int(page.width // 64))]
    page.caption(f"{len(strongest)} of the {len(arcs):,} edges")
    _draw_fan(context, run, node, arcs[strongest], shares[strongest] / shares[strongest].sum(), page)


def attention_scene(context: Context) -> Scene:
    run = context.run
    if run.model.name != "hgt":
        run = run.varied(model="hgt", init="seeded", layers=max(context.layer, 1))
    if not run.depth:
        return context.message("With no layers there is no attention. Add a layer.")
    layer = max(context.layer, 1)
    structure = run.prepared
    page = context.page()
    node = context.selection[0] if context.selection else busiest_node(structure)
    arcs, attention = attention_into(run, layer, np.array([node]))
    if not len(arcs):
        return context.message(
            f"No edge reaches {context.name(node)}, so it has nothing to attend to. Click another node."
        )
    text = f"HGT, layer {layer}: {context.name(node)} shares its attention among {counted(len(arcs), 'incoming edge')}."
    if len(arcs) > 1 and np.allclose(attention, 1 / len(arcs), rtol=1e-4, atol=0):
        text += " Each gets the same share."
    headline(page, context, text, hint="" if context.selection else "Click a node to see another.")
    note = "One softmax covers all relations, so each head's shares sum to 1 however many edges arrive."
    footnote(page, context, [note])
    parts = [Pane(partial(_table, context, run, arcs, attention), 440)]
    if len(arcs) <= _FEW:
        parts.append(Pane(partial(_draw_fan, context, run, node, arcs, attention.mean(axis=1)), 280))
    elif len(np.unique(arc_relations(structure)[arcs])) > 1 and (page.room > 300 or page.inner_width > 800):
        parts.insert(0, Pane(partial(_draw_relations, context, run, arcs, attention.mean(axis=1)), 300, stretch=0.7))
    elif len(_alike(run, arcs, attention)) <= _FEW and not context.figure:
        parts.append(Pane(partial(_draw_strongest, context, run, node, arcs, attention.mean(axis=1)), 440))
    panes(page, *parts)
    everywhere = not context.selection and context.graph.edge_count <= DETAILED_EDGES
    if everywhere:
        arcs, attention = attention_into(run, layer, np.arange(structure.node_count))
    lit = None if everywhere else np.append(structure.senders[arcs], node)
    whose = "of its receiver" if everywhere else f"of {context.name(node)}"
    caption = f"The wider an edge, the more attention {whose} it gets at layer {layer}."
    return page.scene(Overlay(lit, _traces(context, run, arcs, attention.mean(axis=1)), caption=caption))


VIEWS = (
    View(
        "attention",
        "Attention",
        "How HGT shares a node's attention among its incoming edges.",
        attention_scene,
        rank=31,
        button_options=(PAGE,),
    ),
)
