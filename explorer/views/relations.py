"""RGCN at one node: its messages grouped by relation, and the matrices that they pass through."""

from __future__ import annotations

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, first_members, members_by_class, number_rows
from explorer.models.network import to_numpy
from explorer.models.rgcn import RGCN
from explorer.models.typed import arc_relations, relation_names
from explorer.prose import counted, shortened
from explorer.refinement.structure import Structure
from explorer.scene.items import Action, Highlight, Lines, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import NARROW, SMALL, Page, vector_text
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, footnote, headline, kind_style, paging

_MODEL = RGCN()
_ROW = 22.0
_PER_PAGE = 6
_TILE = 56.0
_CELLS = 32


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


def _terms(page: Page, context: Context, run: Run, layer: int, node: int, groups: list[Array], shown: slice) -> None:
    """The self term, each relation's term, and what they make."""
    import torch

    rows, row_of = run.embeddings(layer - 1)
    structure, network, own = run.prepared, run.network, np.array([node])
    hood = network.neighbourhoods(own, row_of)
    with torch.no_grad():
        given = network.layer(layer), network.tensor(rows), hood
        self_term, terms = to_numpy(_MODEL.own_term(*given))[0], to_numpy(_MODEL.bundle_messages(*given))
    extent = float(max(np.abs(self_term).max(), np.abs(terms).max(initial=0)))
    _row(page, "self", context.name(node), "W₀ h + b", self_term, extent, own)
    for arcs, term in list(zip(groups, terms, strict=True))[shown]:
        relation, senders = int(arc_relations(structure)[arcs[0]]), structure.senders[arcs]
        colour, dash = relation_look(context, structure, relation)
        page.add(Lines(np.array([[0, page.y + _ROW / 2, 17, page.y + _ROW / 2]]), colour, 2, dash))
        pooled = {"mean": f"1/{len(arcs):,} × Wᵣ Σh", "sum": "Wᵣ Σh", "max": "Wᵣ max h"}[
            _MODEL.option(run.settings, "within")
        ]
        _row(page, relation_names(structure)[relation], context.names(senders, 3), pooled, term, extent, senders)
    page.line(0, page.y + 1, page.width, page.y + 1)
    page.y += 2
    rows, row_of = run.embeddings(layer)
    across = _MODEL.option(run.settings, "across")
    _row(
        page,
        "new state",
        "",
        f"σ(self + {across} of the relations)",
        rows[row_of[node]],
        float(np.abs(rows[row_of[node]]).max()),
        own,
        True,
    )


def _tiles(page: Page, matrices: list[tuple[str, Array]]) -> None:
    across = max(1, int((page.width + 8) // (_TILE + 8)))
    for number, (name, matrix) in enumerate(matrices):
        x, y = number % across * (_TILE + 8), page.y + number // across * (_TILE + 18)
        rows, columns = (np.linspace(0, side, min(side, _CELLS), endpoint=False).astype(int) for side in matrix.shape)
        page.heat_map(
            (x, y, _TILE, _TILE),
            matrix[rows][:, columns],
            2 * float(np.sqrt(np.mean(matrix[matrix != 0] ** 2))) if matrix.any() else 1,
        )
        page.box((x, y, _TILE, _TILE), 0, page.theme.rule)
        page.text(x + _TILE / 2, y + _TILE + 8, fitted(name, SMALL - 1, _TILE + 6), SMALL - 1, anchor="middle")
        page.spot(
            (x, y, _TILE, _TILE + 16), hint=f"{name}: {matrix.shape[0]} inputs down, {matrix.shape[1]} outputs across"
        )
    page.y += -(-len(matrices) // across) * (_TILE + 18)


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


def relations_scene(context: Context) -> Scene:
    run = (
        context.run
        if context.run.model.name == "rgcn"
        else context.run.varied(model="rgcn", layers=max(context.layer, 1))
    )
    if not run.depth:
        return context.message("With no layers there are no messages. Add a layer.")
    layer, structure, page = max(context.layer, 1), run.prepared, context.page()
    node = context.selection[0] if context.selection else busiest_node(structure)
    arcs = structure.into(np.array([node]))
    groups = [arcs[members] for members in members_by_class(number_rows(arc_relations(structure)[arcs]))]
    pages = paging(context, len(groups), _PER_PAGE)
    heard = f"{counted(len(arcs), 'message')} by {counted(len(groups), 'relation')}" if groups else "no message"
    text = f"{run.label}, layer {layer}: {context.name(node)} hears {heard}" + f" (showing {pages.span})" * bool(
        pages.span
    )
    headline(
        page,
        context,
        text + "." + " Click a node to see another." * (not context.selection and not context.figure),
        pages.buttons,
    )

    narrow = page.width < NARROW
    left, right = (
        page.column(page.inner_width if narrow else (page.inner_width - 20) * share) for share in (0.54, 0.46)
    )
    _terms(left, context, run, layer, node, groups, pages.shown)
    relations = [int(arc_relations(structure)[group[0]]) for group in groups[pages.shown]]
    _weights(right, context, run, layer, relations)
    if narrow:
        page.stack([left, right])
    else:
        page.side_by_side([left, right], 20)
    page.y += 4
    footnote(
        page,
        context,
        [
            "Blue is negative and orange positive. Each relation r has its own matrix Wᵣ; "
            "a relation that does not arrive adds nothing."
        ],
    )
    traces = []
    for relation, group in zip(relations, groups[pages.shown], strict=True):
        colour, dash = relation_look(context, structure, relation)
        traces.append(Highlight(colour, edges=structure.edges[group], dash=dash))
    caption = f"The messages into {shortened(context.graph.names[node], 24)}."
    return page.scene(Overlay(np.append(structure.senders[arcs], node), tuple(traces), caption=caption))


VIEWS = (
    View(
        "relations",
        "Relations",
        "One node's messages by relation, and the weights that they pass through.",
        relations_scene,
        rank=30,
        button_options=(PAGE,),
    ),
)
