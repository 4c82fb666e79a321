"""Distance encoding: what each node is told about its distance to a target node or set."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.arrays import Array, members_by_class, number_rows
from explorer.graph import Graph
from explorer.models import Option, Settings
from explorer.models.builtin.distance import DistanceEncoding
from explorer.refinement.anchors import named_sets, sets_text, toggled
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import LINE, SMALL, Page
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, footnote, headline, local_name, paging
from explorer.views.focus import arrange, asks_for, badges_of, beside, finished, focus, shades


def _label(distances: Array) -> str:
    return ", ".join([*("∞" if d < 0 else str(d) for d in distances[:4].tolist()), *["…"] * (len(distances) > 4)])


def _shells(context: Context, distances: Array, targets: Array) -> list[Array]:
    """The nodes of each label in the targets' graphs, nearest first."""
    parts = context.graph.parts
    elsewhere = ~np.isin(parts, parts[targets])
    labels = number_rows(elsewhere, *np.sort(np.where(distances < 0, len(parts), distances), axis=0))
    return [nodes for nodes in members_by_class(labels) if not elsewhere[nodes[0]]]


def _draw_shells(page: Page, context: Context, distances: Array, targets: Array, shells: list[Array]) -> None:
    structure, rows = context.run.structure, []
    for nodes in shells:
        among = np.isin(structure.senders, nodes) & np.isin(structure.receivers, nodes)
        rows.append([_label(distances[:, nodes[0]]), f"{len(nodes):,}", f"{len(np.unique(structure.edges[among])):,}"])
    page.heading(f"To {context.names(targets, 3)}")
    areas = page.table(["distance", "nodes", "edges among them"], rows)
    for (x, y, width, height), nodes in zip(areas, shells, strict=True):
        if page.width - width > 40:
            names = ", ".join(local_name(context, node) for node in nodes[:40].tolist())
            page.text(
                x + width + 4, y + height / 2, fitted(names, SMALL, page.width - width - 8), SMALL, page.theme.muted
            )
        page.spot((x, y, page.width, height), nodes[:1000], context.names(nodes))


def build(context: Context) -> Scene:
    run, model, page = context.run, context.run.model, context.page()
    if not isinstance(model, DistanceEncoding):
        return asks_for(context, "de", build, "the distances that label each node")
    fixed, editing = model.targets(run.structure, run.settings), context.options["editing"]
    roots = focus(context)
    sets = [fixed] if len(fixed) else [np.array([root]) for root in roots]
    labellings = [model.distances(run.structure, run.settings, targets) for targets in sets]
    buttons = [Button("Pick a set", Action(options={"editing": not editing}), "Click nodes to add them", editing)]
    if len(fixed):
        text = f"Every node is labelled with its distances to {context.names(fixed, 4)}."
        buttons.append(Button("Clear", Action(settings={"targets": ""}, options={"editing": False})))
    else:
        text = "Each node is in turn the target, and the others are labelled with their distance to it."
        if len(roots) > 1:
            apart = context.classes()[roots[0]] != context.classes()[roots[1]]
            text += f" {context.names(roots)} {'differ' if apart else 'collide'} at layer {context.layer}."
        if len(context.selection) > 1:
            chosen = sets_text([[context.graph.names[node] for node in context.selection]])
            buttons.append(Button("Use the selection", Action(settings={"targets": chosen}), "As one target set"))
    hint = "Click nodes on the canvas to add them to the target set, or to take them out." if editing else ""
    shells = [_shells(context, distances, targets) for distances, targets in zip(labellings, sets, strict=True)]
    pages = paging(
        context, max(map(len, shells)), 16 if context.figure else max(4, int((context.size[1] - 130) // LINE))
    )
    headline(page, context, text, [*pages.buttons, *buttons], hint)
    columns = beside(page, *[1 / len(sets)] * len(sets))
    for column, distances, targets, own in zip(columns, labellings, sets, shells, strict=True):
        _draw_shells(column, context, distances, targets, own[pages.shown])
    arrange(page, columns)
    cap = model.option(run.settings, "cap")
    notes = [f"Distances above {cap} count as {cap}."] * bool(cap)
    # Where the first target is out of reach, as in the other graph, the second one's distances show.
    shown = np.where((labellings[0] >= 0).any(axis=0), labellings[0], labellings[-1])
    notes += ["∞ means that no path leads to the target."] * bool((shown < 0).any())
    footnote(page, context, notes, [f"Rows {pages.span} are shown."] * bool(pages.span))
    nearest = np.where(shown < 0, np.inf, shown).min(axis=0)
    drawn = sets[0] if (labellings[0][:, sets[-1]] >= 0).any() else np.concatenate(sets)
    whom = context.names(drawn, 3) if len(fixed) else " or ".join(map(context.name, drawn))
    overlay = Overlay(
        highlights=(Highlight(context.theme.bad, "target", drawn),),
        fills=shades(context, 1 - nearest / (nearest[np.isfinite(nearest)].max() + 1)),
        badges=badges_of(context, [_label(column) for column in shown.T[:1000]]),
        caption=f"Beside each node, its distance to {whom}.",
    )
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
