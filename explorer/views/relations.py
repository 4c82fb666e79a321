"""RGCN at one node or two: the messages grouped by relation, and the matrices that they pass through."""

from __future__ import annotations

from functools import partial

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, number_rows
from explorer.models.builtin.relation_weights import arc_relations, relation_names
from explorer.models.builtin.rgcn import RGCN
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted
from explorer.refinement.structure import Structure
from explorer.scene.items import Action, Highlight, Lines, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import NARROW, SMALL, Page, vector_text
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, footnote, headline, kind_style, paging

_MODEL = RGCN()
_ROW = 20.0
_PER_PAGE = 6
_TILE = 100.0
_CELLS = 32
_POOLED = {"mean": "1/{:,} × Wᵣ Σh", "sum": "Wᵣ Σh", "max": "Wᵣ max h"}


def relation_look(context: Context, structure: Structure, relation: int) -> tuple[int, tuple[float, ...]]:
    return kind_style(structure, relation) if structure.kind_names else (context.theme.edge, ())


def busiest_node(structure: Structure) -> int:
    """The one that the most relations reach."""
    bundles = first_members(number_rows(structure.receivers, arc_relations(structure)))
    return int(np.bincount(structure.receivers[bundles], minlength=1).argmax())


def _row(
    page: Page, label: str, senders: str, factor: str, values: Array, extent: float, nodes: Array, bold: bool = False
) -> None:
    y, width = page.y + _ROW / 2, page.width
    page.text(22, y, fitted(label, SMALL, width * 0.3 - 26, bold), SMALL, bold=bold)
    room = width * 0.45 - text_width(factor, SMALL) - 12
    page.text(width * 0.3, y, fitted(senders, SMALL, max(room, 20)), SMALL)
    page.text(width * 0.75 - 6, y, factor, SMALL, page.theme.muted, "end")
    if len(values) <= 3:
        page.text(width * 0.75, y, vector_text(values), SMALL, bold=bold)
    else:
        page.heat_map((width * 0.75, y - 6, width * 0.25, 12), values[None, : 2 * _CELLS], extent)
    page.spot((0, page.y, width, _ROW), nodes[:500], f"{label}: {vector_text(values, 8)}")
    page.y += _ROW


def _bundles(structure: Structure, node: int) -> dict[int, Array]:
    """The arcs into a node, by relation."""
    arcs = structure.into(np.array([node]))
    relations = arc_relations(structure)[arcs]
    return {relation: arcs[relations == relation] for relation in np.unique(relations).tolist()}


def _terms(page: Page, context: Context, run: Run, layer: int, node: int, shown: list[int]) -> None:
    """The self term, the term of each of the `shown` relations, and what they make."""
    import torch

    rows, row_of = run.embeddings(layer - 1)
    structure, network, own = run.prepared, run.network, np.array([node])
    with torch.no_grad():
        given = network.layer(layer), network.tensor(rows), network.neighbourhoods(own, row_of)
        self_term, terms = to_numpy(_MODEL.own_term(*given))[0], to_numpy(_MODEL.bundle_messages(*given))
    extent = float(max(np.abs(self_term).max(), np.abs(terms).max(initial=0)))
    _row(page, "self", context.name(node), "W₀ h + b", self_term, extent, own)
    for (relation, arcs), term in zip(_bundles(structure, node).items(), terms, strict=True):
        if relation in shown:
            senders, (colour, dash) = structure.senders[arcs], relation_look(context, structure, relation)
            page.add(Lines(np.array([[0, page.y + _ROW / 2, 17, page.y + _ROW / 2]]), colour, 2, dash))
            pooled = _POOLED[_MODEL.option(run.settings, "within")].format(len(arcs))
            _row(page, relation_names(structure)[relation], context.names(senders, 3), pooled, term, extent, senders)
    page.line(0, page.y + 1, page.width, page.y + 1)
    page.y += 2
    rows, row_of = run.embeddings(layer)
    state, update = rows[row_of[node]], f"σ(self + {_MODEL.option(run.settings, 'across')})"
    update += ", per type" * _MODEL.option(run.settings, "per_type_after")
    _row(page, f"new {context.name(node)}", "", update, state, float(np.abs(state).max()), own, True)
    page.y += 6


def _tiles(page: Page, matrices: list[tuple[str, Array]]) -> None:
    """Up to eight take two rows, and a few grow to fill one."""
    across = max(3, min(len(matrices), 4), -(-len(matrices) // 2))
    side = min((page.width + 8) / across - 8, _TILE if len(matrices) <= across else 64)
    for number, (name, matrix) in enumerate(matrices):
        x, y = number % across * (side + 8), page.y + number // across * (side + 18)
        rows, columns = (np.linspace(0, size, min(size, _CELLS), endpoint=False).astype(int) for size in matrix.shape)
        extent = 2 * float(np.sqrt(np.mean(matrix[matrix != 0] ** 2))) if matrix.any() else 1
        page.heat_map((x, y, side, side), matrix[rows][:, columns], extent)
        page.box((x, y, side, side), 0, page.theme.rule)
        page.text(x + side / 2, y + side + 8, fitted(name, SMALL - 1, side + 4), SMALL - 1, anchor="middle")
        hint = f"{name}: {counted(matrix.shape[0], 'input')} down, {counted(matrix.shape[1], 'output')} across"
        page.spot((x, y, side, side + 16), hint=hint)
    page.y += -(-len(matrices) // across) * (side + 18)


def _weights(page: Page, context: Context, run: Run, layer: int, relations: list[int]) -> None:
    """The number of weights under each decomposition, and the chosen one's matrices."""
    from scipy.linalg import block_diag

    weights, names = run.network.layer(layer), relation_names(run.prepared)
    outputs, inputs = weights["own.weight"].shape
    blocks, bases = _MODEL.block_count(run.settings, inputs, outputs), _MODEL.option(run.settings, "bases")
    titles = {"full": "Full", "block": counted(blocks, "block"), "basis": counted(bases, "basis", "bases")}
    chosen, x = _MODEL.option(run.settings, "decomposition"), 0.0
    page.note(f"Weights of layer {layer}: {counted(len(names), 'relation')}, {inputs} → {outputs}")
    for name, count in _MODEL.parameter_counts(run.settings, len(names), inputs, outputs).items():
        label, action = f"{titles[name]}: {count:,}", Action(settings={"model": "rgcn", "decomposition": name})
        if x and x + text_width(label, SMALL + 1) + 16 > page.width:
            x, page.y = 0, page.y + 24
        if context.figure:
            x = page.text(x, page.y + 8, label, SMALL, bold=name == chosen) + 12
        else:
            x = (
                page.button(x, page.y + 8, label, action, "The layer's relation, self and bias weights", name == chosen)
                + 4
            )
    page.y += 24
    asked = _MODEL.option(run.settings, "blocks")
    if asked != blocks:
        page.note(f"{asked} blocks do not divide both {inputs} and {outputs}, so this layer would have {blocks}.")
    shared = list(to_numpy(weights["bases"])[:3, 0]) if chosen == "basis" else []
    matrices = _MODEL.matrices(weights)
    tiles = [(names[relation], block_diag(*to_numpy(matrices[relation]))) for relation in relations]
    _tiles(
        page,
        [
            *((f"basis {number + 1}", basis) for number, basis in enumerate(shared)),
            *tiles,
            ("self, W₀", to_numpy(weights["own.weight"]).T),
        ],
    )


def _heard(context: Context, node: int, bundles: dict[int, Array]) -> str:
    messages = counted(sum(map(len, bundles.values())), "message")
    heard = f"{messages} by {counted(len(bundles), 'relation')}" if bundles else "no message"
    return f"{context.name(node)} hears {heard}"


def relations_scene(context: Context) -> Scene:
    run, layer = context.run, max(context.layer, 1)
    if run.model.name != "rgcn":
        run = run.varied(model="rgcn", layers=layer)
    if not run.depth:
        return context.message("With no layers there are no messages. Add a layer.")
    structure, page = run.prepared, context.page()
    nodes = context.selection[:2] or (busiest_node(structure),)
    bundles = [_bundles(structure, node) for node in nodes]
    relations = sorted({relation for heard in bundles for relation in heard})
    pages = paging(context, len(relations), _PER_PAGE // len(nodes))
    relations = relations[pages.shown]
    text = f"{run.label}, layer {layer}: " + ", and ".join(map(partial(_heard, context), nodes, bundles))
    text += f" (showing {pages.span})" * bool(pages.span) + "."
    hint = " Click a node to see another." * (not context.selection and not context.figure)
    headline(page, context, text + hint, pages.buttons)

    narrow = page.width < NARROW
    left, right = (
        page.column(page.inner_width if narrow else (page.inner_width - 20) * share) for share in (0.56, 0.44)
    )
    for node in nodes:
        _terms(left, context, run, layer, node, relations)
    _weights(right, context, run, layer, relations)
    (page.stack if narrow else page.side_by_side)([left, right], 10 if narrow else 20)
    colours = "Blue is negative and orange positive."
    footnote(page, context, [colours, "Each relation r has its own matrix Wᵣ; one that does not arrive adds nothing."])
    traces = tuple(
        Highlight(colour, edges=structure.edges[heard[relation]], dash=dash)
        for relation in relations
        for colour, dash in [relation_look(context, structure, relation)]
        for heard in bundles
        if relation in heard
    )
    lit = np.append(structure.senders[structure.into(np.array(nodes))], nodes)
    return page.scene(Overlay(lit, traces, caption=f"The messages into {context.names(nodes)}."))


VIEWS = (
    View(
        "relations",
        "Relations",
        "A node's messages by relation, and the weights that they pass through.",
        relations_scene,
        rank=30,
        button_options=(PAGE,),
    ),
)
