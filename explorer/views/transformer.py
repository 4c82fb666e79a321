"""The graph transformer: the attention of one node over its whole graph, and the positional encoding."""

import numpy as np

from explorer.arrays import Array
from explorer.models.builtin.gps import GPS
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted, short_number
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import LINE, SMALL, Page
from explorer.scene.palette import translucent
from explorer.views.base import Context, View
from explorer.views.controls import Button, footnote, headline
from explorer.views.focus import arrange, asks_for, badges_of, beside, finished, focus, shades

_ENCODINGS = {"none": "None", "random-walk": "Walks", "laplacian": "Laplacian", "projectors": "Projectors"}
_MEANINGS = {
    "none": "Without an encoding, attention cannot tell where in the graph a node is.",
    "random-walk": "The encoding: the chance that a random walk is back after k steps.",
    "laplacian": "The encoding: each node's entry in Laplacian eigenvector k + 1.",
    "projectors": "The encoding: the mean square over the eigenspace of eigenvector k + 1, free of sign and basis.",
}
_STRONGEST_DRAWN = 6
#: As a share of the strongest weight.
_FAINTEST_DRAWN = 0.02
_SATURATED = 0.9


def attention_weights(context: Context, model: GPS, node: int) -> Array:
    """What the node gives to each node at the context's layer; 0 outside its graph."""
    import torch

    run, parts = context.run, context.graph.parts
    rows, row_of = run.embeddings(context.layer - 1)
    weights, own = np.zeros(len(parts)), parts == parts[node]
    with torch.no_grad():
        layer = run.network.layer(context.layer)
        weights[own] = to_numpy(model.attention(layer, run.network.tensor(rows), int(row_of[node]), row_of[own]))
    return weights


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else f"{share:.3%}" if share >= 1e-5 else "≈ 0%"


def _draw_bars(page: Page, context: Context, weights: Array, heard: Array, most: int) -> None:
    """Nodes of one class at the layer before get one weight, so each class has one bar."""
    classes = context.run.ideal(context.layer - 1)
    leaders = heard[np.unique(classes[heard], return_index=True)[1]]
    leaders = leaders[np.argsort(-weights[leaders], kind="stable")]
    for leader in leaders[:most].tolist():
        members, y = heard[classes[heard] == classes[leader]], page.y + LINE / 2
        left, length = page.width * 0.42, page.width * 0.32 * weights[leader] / weights.max()
        page.text(left - 6, y, fitted(context.names(members, 3), SMALL, left - 6), SMALL, anchor="end")
        page.box((left, y - 5, length, 10), page.theme.accent, 0, 2)
        page.text(left + length + 4, y, _percent(weights[leader]) + " each" * (len(members) > 1), SMALL)
        page.spot((0, page.y, page.width, LINE), members[:1000], context.names(members))
        page.y += LINE
    if len(leaders) > most:
        page.note(f"and {counted(len(leaders) - most, 'weaker class', 'weaker classes')}")


def _draw_encoding(page: Page, context: Context, encoding: str, nodes: list[int]) -> None:
    page.note(_MEANINGS[encoding])
    if encoding != "none":
        numbers = np.round(context.run.prepared.features[-1].rows(np.array(nodes)), 9)
        shown = min(numbers.shape[1], max(1, int((page.width - 70) // 52)))
        rows = [
            [fitted(context.name(node), SMALL, 60), *(short_number(round(value, 3), 3) for value in row[:shown])]
            for node, row in zip(nodes, numbers, strict=True)
        ]
        more = ["…"] * (shown < numbers.shape[1])
        header = ["node", "k = 1", *map(str, range(2, shown + 1)), *more]
        for area, node in zip(page.table(header, [row + more for row in rows], SMALL), nodes, strict=True):
            page.spot(area, [node])
    for warning in context.run.model.notes(context.run):
        page.paragraph(warning, SMALL + 1, page.theme.bad)


def build(context: Context) -> Scene:
    run, model, page = context.run, context.run.model, context.page()
    if not isinstance(model, GPS):
        return asks_for(context, "gps", build, "attention over the whole graph")
    nodes, encoding = focus(context), model.option(run.settings, "positional")
    buttons = [
        Button(label, Action(settings={"positional": name}), "The positional encoding", name == encoding)
        for name, label in _ENCODINGS.items()
    ]
    text = f"Where {context.name(nodes[0])} attends at layer {context.layer}."
    headline(page, context, text if context.layer else "Step to layer 1 to see the attention.", buttons)
    bars, table = beside(page, 0.45, 0.55)
    _draw_encoding(table, context, encoding, nodes)
    if not context.layer:
        arrange(page, [table])
        return page.scene()
    weights = attention_weights(context, model, nodes[0])
    own = context.graph.parts == context.graph.parts[nodes[0]]
    _draw_bars(bars, context, weights, np.flatnonzero(own), max(4, int((context.size[1] - page.y - 72) // LINE)))
    arrange(page, [bars, table])
    notes = ["Attention runs over every node of the graph, whether or not an edge leads there."]
    if weights.max() > _SATURATED and own.sum() > 1 and context.layer > 1:
        notes.append("Nothing is normalised here, so states grow from layer to layer until one node takes nearly all.")
    footnote(page, context, notes)
    others = np.argsort(-weights, kind="stable")
    others = others[(others != nodes[0]) & (weights[others] >= _FAINTEST_DRAWN * weights.max())][:_STRONGEST_DRAWN]
    arcs = [
        Highlight(
            translucent(context.theme.accent, 0.7),
            "strongest attention, by width" * (place == 0),
            width=0.6 + 2.6 * weights[other] / weights.max(),
            links=np.array([[nodes[0], other]]),
        )
        for place, other in enumerate(others.tolist())
    ]
    overlay = Overlay(
        highlights=(Highlight(context.theme.accent, "attending", np.array(nodes[:1])), *arcs),
        fills=shades(context, weights / weights.max()),
        badges=badges_of(
            context, [_percent(weight) if heard else "" for weight, heard in zip(weights, own, strict=True)]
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
