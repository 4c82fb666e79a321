"""Distance encoding: what each node is told about its distance to a target node or set."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.graph import Graph
from explorer.models import Option, Settings
from explorer.models.builtin.distance import DistanceEncoding
from explorer.refinement.anchors import named_sets, sets_text, toggled
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.page import Button, Page, dot
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, names_cell
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import asks_for, badges_of, finished, focus, nearness, shades
from explorer.views.parts.illustrated import table_with_picture
from explorer.views.parts.shells import draw_shells

_LISTED_DISTANCES = 4


def _label(distances: Array) -> str:
    label = ", ".join("∞" if distance < 0 else str(distance) for distance in distances[:_LISTED_DISTANCES].tolist())
    return f"{label} +{len(distances) - _LISTED_DISTANCES}" if len(distances) > _LISTED_DISTANCES else label


def _nearest(distances: Array) -> Array:
    """Of targets × nodes, each node's distance to the nearest target; infinite out of reach."""
    return np.where(distances < 0, np.inf, distances).min(axis=0)


def _shells(context: Context, distances: Array, targets: Array) -> list[Array]:
    """The nodes of each label in the targets' graphs, nearest first."""
    parts = context.graph.parts
    elsewhere = ~np.isin(parts, parts[targets])
    labels = number_rows(elsewhere, *np.sort(np.where(distances < 0, len(parts), distances), axis=0))
    return [nodes for nodes in members_by_class(labels) if not elsewhere[nodes[0]]]


def _draw_table(context: Context, distances: Array, shells: list[Array], fills: Array | None, page: Page) -> None:
    """A row for each label. It has its nodes' `fills` where the canvas shows these distances."""
    structure = context.run.structure
    rows = []
    largest = max(map(len, shells))
    for nodes in shells[paged_rows(page, context, len(shells))]:
        among = np.isin(structure.senders, nodes) & np.isin(structure.receivers, nodes)
        symbol = dot(0) if fills is None else dot(fills[nodes[0]], 0, page.theme.edge)
        cells: Cells = [
            Cell(_label(distances[:, nodes[0]]), symbol=symbol),
            bar_cell(len(nodes) / largest, page.theme.edge, f"{len(nodes):,}", f"{largest:,}"),
            replace(names_cell(context, nodes), colour=page.theme.muted),
            f"{len(np.unique(structure.edges[among])):,}",
        ]
        rows.append(Row(cells, nodes, context.names(nodes)))
    table(page, ["distance", "nodes", "names", "edges within"], rows, "lllr")


def _draw_target(context: Context, distances: Array, targets: Array, is_on_canvas: bool, page: Page) -> None:
    """The table, and a picture of the same shells where the table leaves room for one."""
    shells = _shells(context, distances, targets)
    fills = shades(context, nearness(_nearest(distances)))
    page.caption(f"To {context.names(targets, 3)}")
    table_with_picture(
        page,
        Pane(partial(_draw_table, context, distances, shells, fills if is_on_canvas else None), 380),
        len(shells),
        lambda pane: draw_shells(pane, context, _nearest(distances), fills, page.theme.bad),
        sum(map(len, shells)),
    )


def _headline(page: Page, context: Context, fixed: Array, roots: list[int]) -> None:
    editing = context.options["editing"]
    buttons = [Button("Pick a set", Action(options={"editing": not editing}), "Click nodes to add them", editing)]
    if len(fixed):
        text = f"Every node is labelled with its distances to {context.names(fixed, 4)}."
        buttons.append(Button("Clear", Action(settings={"targets": ""}, options={"editing": False})))
    else:
        text = "Each node is in turn the target, and the others are labelled with their distance to it."
        if len(roots) > 1:
            with suppress(LimitError):  # the distances can be shown even where the model cannot run
                apart = context.classes()[roots[0]] != context.classes()[roots[1]]
                text += f" {context.names(roots)} {'differ' if apart else 'collide'} at layer {context.layer}."
        if len(context.selection) > 1:
            chosen = sets_text([[context.graph.names[node] for node in context.selection]])
            buttons.append(Button("Use the selection", Action(settings={"targets": chosen}), "As one target set"))
    hint = "Click nodes on the canvas to add them to the target set, or to take them out." if editing else ""
    headline(page, context, text, buttons, hint)


def build(context: Context) -> Scene:
    run = context.run
    model = context.run.model
    page = context.page()
    if not isinstance(model, DistanceEncoding):
        return asks_for(context, "de", build, "the distances that label each node")
    fixed = model.targets(run.structure, run.settings)
    roots = focus(context)
    sets = [fixed] if len(fixed) else [np.array([root]) for root in roots]
    labellings = [model.distances(run.structure, run.settings, targets) for targets in sets]
    _headline(page, context, fixed, roots)
    # Where the first target is out of reach, as in the other graph, the second one's distances show.
    shown = np.where((labellings[0] >= 0).any(axis=0), labellings[0], labellings[-1])
    drawn = sets[0] if (labellings[0][:, sets[-1]] >= 0).any() else np.concatenate(sets)
    fills = shades(context, nearness(_nearest(shown)))
    cap = model.option(run.settings, "cap")
    notes = []
    if cap:
        notes.append(f"Distances above {cap} count as {cap}.")
    if (shown < 0).any():
        notes.append("∞ means that no path leads to the target.")
    footnote(page, context, notes)
    parts = [
        Pane(partial(_draw_target, context, distances, targets, targets[0] in drawn), 380)
        for distances, targets in zip(labellings, sets, strict=True)
    ]
    whom = context.names(drawn, 3) if len(fixed) else " or ".join(map(context.name, drawn))
    overlay = Overlay(
        highlights=(Highlight(context.theme.bad, "target", drawn),),
        fills=fills,
        badges=badges_of(context, [_label(column) for column in shown.T[:1000]]),
        caption=f"Beside each node, its distance to {whom}.",
    )
    panes(page, *parts)
    return finished(page, context, overlay)


def _clicked(graph: Graph, settings: Settings, options: Mapping[str, Any], node: int) -> Mapping[str, Any] | None:
    if not options.get("editing") or settings.model != "de":
        return None
    sets = named_sets(graph, settings.options.get("targets", ""))[0]
    return {"targets": toggled([[graph.names[other] for nodes in sets for other in nodes]], 0, graph.names[node])}


VIEWS = (
    View(
        "distances",
        "Distances",
        "The distance to a target node or set, which distance encoding adds to every node's input.",
        build,
        rank=62,
        button_options=(
            PAGE,
            Option("editing", "Pick a set", False, "Clicks on the canvas edit the target set."),
        ),
        on_canvas_click=_clicked,
    ),
)
