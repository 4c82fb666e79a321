"""RGCN at one node or two, as a diagram: each relation's messages pass through its own weights, and are summed."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, number_rows
from explorer.models import Option
from explorer.models.builtin.relation_weights import arc_relations, relation_names
from explorer.models.builtin.rgcn import RGCN
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted, shortened
from explorer.refinement.structure import Structure
from explorer.scene.items import Action, Highlight, Lines, Marks, Overlay, Polygons, Rect, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, LINE, ROUNDING, SMALL, Button, Page, vector_text
from explorer.scene.palette import ink_on, translucent
from explorer.scene.panes import Pane, panes
from explorer.views.base import Context, View
from explorer.views.parts.cells import kind_style, names_cell, vector_cell
from explorer.views.parts.controls import PAGE, PAGER, footnote, headline, pager, paging
from explorer.views.parts.focus import only_edges, sign_reading

_MODEL = RGCN()
#: The least and the greatest height of one relation's lane.
_LOWEST, _HIGHEST = 34.0, 330.0
#: From this height on, a lane draws its senders.
_TALL = 96.0
_SENDER_PITCH = 24.0
_NODE_WIDTH = 400.0
#: A matrix is drawn with at most this many cells each way.
_CELLS = 16
_POOLED = {"mean": "1/{:,} × Σh", "sum": "Σh", "max": "max h"}
_SELF = "self"


class _Lane(NamedTuple):
    """One term of a node's sum."""

    name: str
    senders: Array
    #: How the senders' vectors are pooled before they meet the matrix.
    pooling: str
    matrix: Array
    term: Array
    colour: int
    dash: tuple[float, ...]


def relation_look(context: Context, structure: Structure, relation: int) -> tuple[int, tuple[float, ...]]:
    return kind_style(structure, relation) if structure.kind_names else (context.theme.edge, ())


def busiest_node(structure: Structure) -> int:
    """The one that the most relations reach."""
    bundles = first_members(number_rows(structure.receivers, arc_relations(structure)))
    return int(np.bincount(structure.receivers[bundles], minlength=1).argmax())


def _bundles(structure: Structure, node: int) -> dict[int, Array]:
    """The arcs into a node, by relation."""
    arcs = structure.into(np.array([node]))
    relations = arc_relations(structure)[arcs]
    return {relation: arcs[relations == relation] for relation in np.unique(relations).tolist()}


def _lanes(context: Context, run: Run, layer: int, node: int, shown: list[int]) -> list[_Lane]:
    """The node's own term, and that of each of the `shown` relations that reaches it."""
    import torch
    from scipy.linalg import block_diag

    rows, row_of = run.embeddings(layer - 1)
    structure = run.prepared
    network = run.network
    own = np.array([node])
    weights = network.layer(layer)
    with torch.no_grad():
        given = weights, network.tensor(rows), network.neighbourhoods(own, row_of)
        own_term = to_numpy(_MODEL.own_term(*given))[0]
        terms = to_numpy(_MODEL.bundle_messages(*given))
        matrices = _MODEL.matrices(weights)
    lanes = [_Lane(_SELF, own, "h", to_numpy(weights["own.weight"]).T, own_term, context.theme.edge, ())]
    for (relation, arcs), term in zip(_bundles(structure, node).items(), terms, strict=True):
        if relation in shown:
            pooling = _POOLED[_MODEL.option(run.settings, "within")].format(len(arcs))
            name = relation_names(structure)[relation]
            matrix = block_diag(*to_numpy(matrices[relation]))
            colour, dash = relation_look(context, structure, relation)
            lanes.append(_Lane(name, structure.senders[arcs], pooling, matrix, term, colour, dash))
    lanes[1:] = sorted(lanes[1:], key=lambda lane: -len(lane.senders))
    return lanes


def _draw_matrix(page: Page, area: Rect, matrix: Array, outline: int) -> None:
    rows, columns = (np.linspace(0, size, min(size, _CELLS), endpoint=False).astype(int) for size in matrix.shape)
    x, y, width, height = area
    flattened = max(height * min(len(rows) / len(columns), 1), 12)  # one input makes one row
    area = (x, y + (height - flattened) / 2, width, flattened)
    extent = 2 * float(np.sqrt(np.mean(matrix[matrix != 0] ** 2))) if matrix.any() else 1
    page.heat_map(area, matrix[rows][:, columns], extent)
    page.box(area, 0, outline)


def _draw_senders(page: Page, context: Context, lane: _Lane, area: Rect) -> None:
    """Under the relation's name, in their colours on the canvas, each with a line to the right end of the area."""
    _, top, width, height = area
    most = int((height - 2 * LINE - 8) // _SENDER_PITCH)
    shown = lane.senders if len(lane.senders) <= most else lane.senders[: most - 1]
    count = min(len(lane.senders), most)
    pitch = min((height - 2 * LINE - 8) / count, 2 * _SENDER_PITCH)
    middle = top + height / 2
    downs = middle + pitch * (np.arange(count) - (count - 1) / 2)
    x = width - 34
    page.text(0, downs[0] - LINE - 3, fitted(lane.name, CELL, width + 60, True), CELL, bold=True)
    curves = [[x, down, x + 20, down, width - 16, middle, width, middle] for down in downs]
    page.add(Lines(np.array(curves), lane.colour, 1.4, lane.dash))
    places = np.column_stack([np.full(len(shown), x), downs[: len(shown)]])
    page.add(Marks(places, 8, context.node_fills(max(context.layer, 1) - 1)[shown], 0, page.theme.edge))
    for sender, down in zip(shown.tolist(), downs.tolist(), strict=False):
        page.text(x - 13, down, fitted(context.name(sender), SMALL, x - 13), SMALL, anchor="end")
    if len(shown) < count:
        page.text(x - 4, downs[-1], f"{len(lane.senders) - len(shown):,} more", SMALL, page.theme.muted, "end")


def _draw_lane(
    page: Page, context: Context, lane: _Lane, area: Rect, names_end: float, target: tuple[float, float]
) -> None:
    """From left to right: the senders, how they are pooled, the matrix, and its output on the way to `target`."""
    theme = page.theme
    _, top, width, height = area
    y = top + height / 2
    side = min(height - 7, 0.2 * width, 130)
    tile = names_end + max(0.14 * width, 80)
    bend = target[0] - min(0.1 * width, 60)
    if height >= _TALL:
        _draw_senders(page, context, lane, (0, top, names_end, height))
    else:
        senders = names_cell(context, lane.senders, most=3).wording((tile - 12) * CELL / SMALL)
        page.text(0, y - 7, fitted(lane.name, CELL, names_end - 6, True), CELL, bold=True)
        page.text(0, y + 9, senders, SMALL, theme.muted)
    page.text((names_end + tile) / 2 - 3, y - 9, lane.pooling, SMALL, anchor="middle")
    page.add(Lines(np.array([[names_end, y, tile - 6, y], [tile + side, y, bend, y]]), lane.colour, 2, lane.dash))
    page.add(Polygons(np.array([[[tile - 1, y], [tile - 9, y - 4], [tile - 9, y + 4]]]), lane.colour))
    halfway = (bend + target[0]) / 2
    page.add(Lines(np.array([[bend, y, halfway, y, halfway, target[1], *target]]), lane.colour, 2, lane.dash))
    _draw_matrix(page, (tile, y - side / 2, side, side), lane.matrix, lane.colour)
    numbers = vector_cell(lane.term)
    room = bend - tile - side - 6
    if numbers.least <= room * CELL / SMALL:
        page.text(tile + side + 6, y - 9, numbers.wording(room * CELL / SMALL), SMALL, theme.muted)
    chosen = context.options["relation"]
    if chosen and chosen != lane.name:
        page.box((0, top, bend, height), translucent(theme.background, 0.7), rounding=ROUNDING)
    inputs, outputs = lane.matrix.shape
    hint = f"{lane.name}: {context.names(lane.senders)}, through a matrix of {inputs} × {outputs} weights, "
    hint += f"give {vector_text(lane.term, 8)}."
    choose = Action(options={"relation": "" if lane.name in (chosen, _SELF) else lane.name})
    page.spot((0, top, bend, height), lane.senders[:500], hint, choose)


def _draw_node(context: Context, run: Run, node: int, lanes: list[_Lane], page: Page) -> None:
    layer = max(context.layer, 1)
    theme = page.theme
    _, top, width, height = page.picture(_LOWEST * len(lanes), (_LOWEST + 6 if page.compact else _HIGHEST) * len(lanes))
    radius = float(np.clip(height / 7, 13, 22))
    pitch = height / len(lanes)
    x, y = width - 32, top + height / 2
    widest = max(text_width(lane.name, CELL, True) for lane in lanes) + 10
    if pitch >= _TALL:
        widest = max(text_width(context.name(sender), SMALL) for lane in lanes for sender in lane.senders[:12]) + 48
    names_end = float(np.clip(widest, 88, 0.36 * width))
    for place, lane in enumerate(lanes):
        _draw_lane(page, context, lane, (0, top + place * pitch, width - 60, pitch), names_end, (x - radius, y))
    # The node has its colour on the canvas, which is that of the current model and layer.
    fill = int(context.node_fills()[node])
    page.add(Marks(np.array([[x, y]]), radius, fill, 0, theme.edge))
    page.text(x, y, "Σ", radius, int(ink_on(fill)), "middle")
    if text_width(context.name(node), SMALL, True) <= 62:  # a longer name is read in the lane of the node itself
        page.text(x, y + radius + 9, context.name(node), SMALL, anchor="middle", bold=True)
    page.y = max(page.y, y + radius + 16)
    rows, row_of = run.embeddings(layer)
    update = f"σ(self + {_MODEL.option(run.settings, 'across')})"
    if _MODEL.option(run.settings, "per_type_after"):
        update += ", per type"
    hint = f"The new {context.name(node)} is {update} = {vector_text(rows[row_of[node]], 8)}"
    page.spot((x - radius, y - radius, 2 * radius, 2 * radius), [node], hint)


def _draw_decompositions(page: Page, context: Context, run: Run, layer: int) -> list[str]:
    """The number of weights under each decomposition. Returns a note if the blocks are not as many as were asked."""
    relations = len(relation_names(run.prepared))
    outputs, inputs = run.network.layer(layer)["own.weight"].shape
    blocks = _MODEL.block_count(run.settings, inputs, outputs)
    bases = _MODEL.option(run.settings, "bases")
    titles = {"full": "Full", "block": counted(blocks, "block"), "basis": counted(bases, "basis", "bases")}
    chosen = _MODEL.option(run.settings, "decomposition")
    hint = f"The layer's weights for {counted(relations, 'relation')}, self and bias, {inputs} → {outputs}"
    buttons = [
        Button(
            f"{titles[name]}: {count:,}",
            Action(settings={"model": "rgcn", "decomposition": name}),
            hint,
            name == chosen,
        )
        for name, count in _MODEL.parameter_counts(run.settings, relations, inputs, outputs).items()
    ]
    if context.figure:
        counts = "; ".join(f"{button.label} (used)" if button.chosen else button.label for button in buttons)
        page.note(f"Weights of layer {layer}. {counts}.")
    else:
        row = page.column(page.width - 56)
        row.buttons(buttons)
        page.text(0, page.y + 11, "Weights", SMALL, page.theme.muted)
        page.place(row.scene(), 56, page.y)
        page.y += row.y
    asked = _MODEL.option(run.settings, "blocks")
    if asked == blocks:
        return []
    return [f"{asked} blocks do not divide both {inputs} and {outputs}, so this layer would have {blocks}."]


def _received(context: Context, node: int, bundles: dict[int, Array]) -> str:
    if not bundles:
        return f"{context.name(node)} gets no message"
    messages = counted(sum(map(len, bundles.values())), "message")
    return f"{context.name(node)} gets {messages} by {counted(len(bundles), 'relation')}"


def _overlay(context: Context, structure: Structure, nodes: tuple[int, ...], shown: list[int]) -> Overlay:
    names = relation_names(structure)
    chosen = context.options["relation"]
    arcs = structure.into(np.array(nodes))
    relations = arc_relations(structure)[arcs]
    caption = f"The messages into {context.names(nodes)}."
    if chosen:
        shown = [names.index(chosen)]
        arcs = arcs[relations == shown[0]]
        relations = relations[relations == shown[0]]
        caption = f"The messages into {context.names(nodes)} by {shortened(chosen, 40)}."
    traces = []
    for relation in shown:
        colour, dash = relation_look(context, structure, relation)
        traces.append(Highlight(colour, edges=structure.edges[arcs[relations == relation]], dash=dash))
    overlay = only_edges(context, structure.edges[arcs], tuple(traces), caption)
    return replace(overlay, lit=np.union1d(structure.senders[arcs], nodes))


def relations_scene(context: Context) -> Scene:
    run = context.run
    layer = max(context.layer, 1)
    if run.model.name != "rgcn":
        run = run.varied(model="rgcn", layers=layer)
    if not run.depth:
        return context.message("With no layers there are no messages. Add a layer.")
    structure = run.prepared
    page = context.page()
    nodes = context.selection[:2] or (busiest_node(structure),)
    bundles = [_bundles(structure, node) for node in nodes]
    relations = sorted({relation for arriving in bundles for relation in arriving})
    if context.options["relation"] not in (relation_names(structure)[relation] for relation in relations):
        context = replace(context, options={**context.options, "relation": ""})  # chosen at another node
    received = ", and ".join(map(partial(_received, context), nodes, bundles))
    hint = "Click a relation to quiet the rest." if len(relations) > 1 else ""
    if not context.selection:
        hint = "Click a node to see another."
    headline(page, context, f"{run.label}, layer {layer}: {received}.", hint=hint)
    remarks = _draw_decompositions(page.footer, context, run, layer)
    notes = ["Each relation has its own matrix; one that does not arrive adds nothing.", sign_reading(context)]
    footnote(page, context, [*notes, *remarks])

    stacked = len(nodes) if page.inner_width < len(nodes) * (_NODE_WIDTH + 22) else 1
    lanes_that_fit = int((page.room - PAGER) / stacked // _LOWEST)
    pages = paging(context, max(map(len, bundles)), 6 if context.figure else max(2, lanes_that_fit - 1))
    shown = [sorted(own, key=lambda relation: -len(own[relation]))[pages.shown] for own in bundles]
    lanes = [_lanes(context, run, layer, node, own) for node, own in zip(nodes, shown, strict=True)]

    def draw_nodes(pane: Page) -> None:
        pager(pane, context, pages, "Relations")
        drawings = [partial(_draw_node, context, run, node, own) for node, own in zip(nodes, lanes, strict=True)]
        panes(pane, *(Pane(draw, _NODE_WIDTH) for draw in drawings))

    panes(page, Pane(draw_nodes))
    return page.scene(_overlay(context, structure, nodes, sorted(set().union(*shown))))


VIEWS = (
    View(
        "relations",
        "Relations",
        "A node's messages by relation, and the weights that they pass through.",
        relations_scene,
        rank=30,
        button_options=(PAGE, Option("relation", "Relation", "", "The relation to light; the others are quiet.")),
    ),
)
