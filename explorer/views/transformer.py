"""The graph transformer: the attention of one node over its whole graph, and the positional encoding."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.models.builtin.gps import GPS
from explorer.models.runtime.network import to_numpy
from explorer.prose import short_number
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, LINE, ROW, SMALL, Button, Page
from explorer.scene.palette import translucent
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, names_cell
from explorer.views.parts.controls import footnote, headline
from explorer.views.parts.focus import asks_for, badges_of, finished, focus, shades

_ENCODINGS = {"none": "No encoding", "random-walk": "Walks", "laplacian": "Laplacian", "projectors": "Projectors"}
_MEANINGS = {
    "none": "Without an encoding, attention cannot tell where in the graph a node is.",
    "random-walk": "The encoding: the chance that a random walk is back after k steps.",
    "laplacian": "The encoding: each node's entry in Laplacian eigenvector k + 1.",
    "projectors": "The encoding: the mean square over the eigenspace of eigenvector k + 1, free of sign and basis.",
}
_STRONGEST_DRAWN = 6
#: As a share of the strongest weight.
_FAINTEST_DRAWN = 0.02
_FAINTEST_LISTED = 0.001
_WIDEST_LABEL = "0.000% each"
_SATURATED = 0.9
#: A lower room holds only the nodes and the encoding.
_ROOM_FOR_REACH = 340.0


def attention_weights(context: Context, model: GPS, node: int) -> Array:
    """What the node gives to each node at the context's layer; 0 outside its graph."""
    import torch

    run = context.run
    parts = context.graph.parts
    rows, row_of = run.embeddings(context.layer - 1)
    weights = np.zeros(len(parts))
    own = parts == parts[node]
    with torch.no_grad():
        layer = run.network.layer(context.layer)
        weights[own] = to_numpy(model.attention(layer, run.network.tensor(rows), int(row_of[node]), row_of[own]))
    return weights


def _percent(share: float) -> str:
    if share >= 0.001:
        return f"{share:.1%}"
    return f"{share:.3%}" if share >= 1e-5 else "≈ 0%"


def _draw_bars(context: Context, weights: Array, attended: Array, page: Page) -> None:
    """Nodes of one class at the layer before get one weight, so each class has one bar, in its shade on the canvas."""
    classes = context.run.ideal(context.layer - 1)
    fills = shades(context, weights / weights.max())
    leaders = attended[np.unique(classes[attended], return_index=True)[1]]
    leaders = leaders[np.argsort(-weights[leaders], kind="stable")]
    shown = leaders[weights[leaders] >= _FAINTEST_LISTED * weights.max()]
    most = max(3, int((page.room - LINE - 4) // ROW))
    if len(leaders) > min(most, len(shown)):
        shown = shown[: most - 1]
    rows = []
    for leader in shown.tolist():
        members = attended[classes[attended] == classes[leader]]
        label = f"{_percent(weights[leader])} each" if len(members) > 1 else _percent(weights[leader])
        bar = bar_cell(weights[leader] / weights.max(), int(fills[leader]), label, _WIDEST_LABEL)
        rows.append(Row([names_cell(context, members, most=3), bar], members, context.names(members)))
    rest = attended[~np.isin(classes[attended], classes[shown])]
    if len(rest):
        name = Cell(f"{len(rest):,} more", colour=page.theme.muted)
        share = Cell(f"{_percent(weights[rest].sum())} in all", colour=page.theme.muted)
        rows.append(Row([name, share], rest, context.names(rest)))
    table(page, ["nodes", "attention"], rows, "ll")


def _draw_reach(context: Context, node: int, weights: Array, attended: Array, page: Page) -> None:
    """How much of the attention goes where one layer of messages would not reach."""
    hops = context.run.structure.hops_to(np.array([node]), 2)[attended]
    rows = []
    for title, distance in (("itself", 0), ("its neighbours", 1), ("two steps away", 2), ("farther", -1)):
        members = attended[hops == distance]
        share = weights[members].sum()
        if len(members):
            bar = bar_cell(share, page.theme.edge, _percent(share), _WIDEST_LABEL)
            rows.append(Row([title, f"{len(members):,}", bar], members))
    table(page, ["by distance", "nodes", "attention in all"], rows, "lrl")


def _draw_encoding(context: Context, encoding: str, nodes: list[int], page: Page) -> None:
    page.note(_MEANINGS[encoding])
    if encoding != "none":
        numbers = np.round(context.run.prepared.features[-1].rows(np.array(nodes)), 9)
        name_width = np.clip(max(text_width(context.name(node), CELL) for node in nodes), 90, page.width / 2)
        shown = min(numbers.shape[1], max(1, int((page.width - name_width - 10) // 56)))
        rows = []
        for node, values in zip(nodes, numbers[:, :shown], strict=True):
            cells: Cells = [
                Cell(context.name(node), is_name=True),
                *(short_number(round(value, 3), 3) for value in values),
            ]
            rows.append(Row(cells, [node], context.name(node)))
        title = "node" if shown == numbers.shape[1] else f"{shown} of {numbers.shape[1]} entries"
        table(page, [title, "k = 1", *map(str, range(2, shown + 1))], rows)
    for warning in context.run.model.notes(context.run):
        page.paragraph(warning, SMALL, page.theme.bad)


def build(context: Context) -> Scene:
    run = context.run
    model = context.run.model
    page = context.page()
    if not isinstance(model, GPS):
        return asks_for(context, "gps", build, "attention over the whole graph")
    graphs = run.prepared.graph.parts  # preparing refuses a graph past the limit, before torch has to load
    nodes = focus(context)
    encoding = model.option(run.settings, "positional")
    buttons = [
        Button(label, Action(settings={"positional": name}), _MEANINGS[name], name == encoding)
        for name, label in _ENCODINGS.items()
    ]
    text = f"Where {context.name(nodes[0])} attends at layer {context.layer}."
    headline(page, context, text if context.layer else "Step to layer 1 to see the attention.", buttons)
    encodings = Pane(partial(_draw_encoding, context, encoding, nodes), 340, stretch=0)
    if not context.layer:
        panes(page, encodings)
        return page.scene()
    weights = attention_weights(context, model, nodes[0])
    own = graphs == graphs[nodes[0]]
    notes = ["Attention runs over every node of the graph, whether or not an edge leads there."]
    if weights.max() > _SATURATED and own.sum() > 1 and context.layer > 1:
        notes.append("Nothing is normalised here, so states grow from layer to layer until one node takes nearly all.")
    footnote(page, context, notes)
    bars = Pane(partial(_draw_bars, context, weights, np.flatnonzero(own)), 400)
    reach = Pane(partial(_draw_reach, context, nodes[0], weights, np.flatnonzero(own)), 340, stretch=0.5)
    if page.inner_width > 800 and page.room >= _ROOM_FOR_REACH - 100:
        panes(page, bars, Pane(lambda pane: panes(pane, reach, encodings), 340))
    elif page.room >= _ROOM_FOR_REACH:
        panes(page, bars, reach, encodings)
    else:
        panes(page, bars, encodings)
    others = np.argsort(-weights, kind="stable")
    others = others[(others != nodes[0]) & (weights[others] >= _FAINTEST_DRAWN * weights.max())][:_STRONGEST_DRAWN]
    arcs = [
        Highlight(
            translucent(context.theme.accent, 0.7),
            "" if place else "strongest attention, by width",
            width=0.6 + 2.6 * weights[other] / weights.max(),
            links=np.array([[nodes[0], other]]),
        )
        for place, other in enumerate(others.tolist())
    ]
    overlay = Overlay(
        highlights=(Highlight(context.theme.accent, "attending", np.array(nodes[:1])), *arcs),
        fills=shades(context, weights / weights.max()),
        badges=badges_of(
            context, [_percent(weight) if seen else "" for weight, seen in zip(weights, own, strict=True)]
        ),
        caption=f"The attention of {context.name(nodes[0])} at layer {context.layer}.",
    )
    return finished(page, context, overlay)


VIEWS = (
    View(
        "transformer",
        "Attention",
        "The attention of the selected node over its whole graph, and the positional encoding.",
        build,
        rank=63,
    ),
)
