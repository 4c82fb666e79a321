"""HGT's attention: how one node shares it among its incoming edges, drawn on the edges as their width."""

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models.builtin.hgt import HGT
from explorer.models.builtin.relation_weights import arc_relations, relation_names
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted
from explorer.scene.drawing import DETAILED_EDGES
from explorer.scene.items import Highlight, Lines, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import SMALL, Page
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, footnote, headline, paging
from explorer.views.relations import busiest_node, relation_look

_ROW = 19.0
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
        return neighbours.arcs, to_numpy(
            HGT().attention(run.network.layer(layer), run.network.tensor(rows), neighbours)
        )


def _traces(context: Context, run: Run, arcs: Array, shares: Array) -> tuple[Highlight, ...]:
    """One batch for each look and width. An undirected edge shows the larger of its two shares."""
    structure, batches = run.prepared, dict[tuple[float, int], list[int]]()
    for arc, step in zip(arcs.tolist(), np.ceil(shares * _WIDTHS).tolist(), strict=True):
        colour, _ = relation_look(context, structure, int(arc_relations(structure)[arc]))
        batches.setdefault((step, colour), []).append(structure.edges[arc])
    return tuple(
        Highlight(colour, edges=np.array(edges), width=0.5 + 6.5 * step / _WIDTHS)
        for (step, colour), edges in sorted(batches.items())
    )


def _bar(page: Page, x: float, width: float, share: float, full: float, colour: int) -> None:
    page.box((x, page.y + 4, width - 48, _ROW - 8), page.theme.panel)
    page.box((x, page.y + 4, (width - 48) * share / full, _ROW - 8), colour)
    page.text(x + width - 44, page.y + _ROW / 2, f"{share:.3f}", SMALL)


def _table(page: Page, context: Context, run: Run, arcs: Array, attention: Array) -> None:
    structure, heads = run.prepared, attention.shape[1]
    shown = min(heads, _HEADS_SHOWN, int(page.inner_width // 180)) * (heads > 1)
    titles = ["mean of the heads" if heads > 1 else "attention", *(f"head {head + 1}" for head in range(shown))]
    left = page.margin + page.inner_width * 0.32
    width = page.inner_width * 0.68 / len(titles)
    for x, title in (
        (page.margin, "sender and relation"),
        *zip(left + width * np.arange(len(titles)), titles, strict=True),
    ):
        page.text(x, page.y + 7, title, SMALL, page.theme.muted)
    page.y += 16
    full = 1.0 if structure.degrees[structure.receivers[arcs[0]]] <= _FEW else float(attention.max())
    for arc, shares in zip(arcs.tolist(), attention, strict=True):
        relation, sender, y = int(arc_relations(structure)[arc]), int(structure.senders[arc]), page.y + _ROW / 2
        colour, dash = relation_look(context, structure, relation)
        label = f"{context.name(sender)}, {relation_names(structure)[relation]}"
        page.add(Lines(np.array([[page.margin, y, page.margin + 17, y]]), colour, 2, dash))
        page.text(page.margin + 22, y, fitted(label, SMALL, left - page.margin - 28), SMALL)
        for column, share in enumerate([shares.mean(), *shares[:shown]]):
            _bar(page, left + column * width, width, float(share), full, page.theme.muted if column else colour)
        page.spot((page.margin, page.y, page.inner_width, _ROW), [sender], label)
        page.y += _ROW
    page.y += 4


def attention_scene(context: Context) -> Scene:
    run = context.run
    if run.model.name != "hgt":
        run = run.varied(model="hgt", init="seeded", layers=max(context.layer, 1))
    if not run.depth:
        return context.message("With no layers there is no attention. Add a layer.")
    layer, structure, page = max(context.layer, 1), run.prepared, context.page()
    node = context.selection[0] if context.selection else busiest_node(structure)
    arcs, attention = attention_into(run, layer, np.array([node]))
    if not len(arcs):
        return context.message(
            f"No edge reaches {context.name(node)}, so it has nothing to attend to. Click another node."
        )
    pages = paging(context, len(arcs), max(4, int((context.size[1] - 96) // _ROW)))
    text = f"HGT, layer {layer}: {context.name(node)} shares its attention among {counted(len(arcs), 'incoming edge')}"
    text += (
        f" (showing {pages.span})" * bool(pages.span)
        + "."
        + " Click a node to see another." * (not context.selection and not context.figure)
    )
    headline(page, context, text, pages.buttons)
    order = np.argsort(-attention.mean(axis=1), kind="stable")[pages.shown]
    _table(page, context, run, arcs[order], attention[order])
    footnote(
        page, context, ["One softmax covers all relations, so each head's shares sum to 1 however many edges arrive."]
    )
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
