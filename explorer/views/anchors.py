"""P-GNN's anchor sets: one node's way to each, the numbers of its layer, and the distortion."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.distortion import ALL_PAIRS_UP_TO, measure_stretch
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models import Option, Settings
from explorer.models.builtin.pgnn import PGNN, Anchored, anchored
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted, listed, short_number, shortened
from explorer.refinement.anchors import named_sets, toggled
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import LINE, SMALL, Page, vector_text
from explorer.scene.palette import DASHES, relation_style, translucent
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, footnote, headline, paging
from explorer.views.focus import BADGED_NODES, arrange, asks_for, badges_of, beside, finished, focus, room_left

#: More sets than this are drawn on the canvas one at a time.
_DRAWN_TOGETHER = 3
_CELLS = 32
_DONE = Action(options={"editing": False, "set": 0})
#: Where each column of the table starts, as a share of its width.
_WIDE = (0.04, 0.25, 0.34, 0.41, 0.61, 0.81, 0.91, 1)
#: Without room for both, M is shown by its strip alone.
_NARROW = (0.05, 0.31, 0.42, 0.51, 0.74, 0.74, 0.85, 1)
#: A larger set is only filled, as its rings would hide the graph.
_RINGED = 40


class _Numbers(NamedTuple):
    """One layer at one node: its input for all nodes, M (sets × width), w, and z."""

    states: Array
    messages: Array
    w: Array
    z: Array


def _numbers(context: Context, model: PGNN, node: int) -> _Numbers:
    import torch

    run, count, network = context.run, context.graph.node_count, context.run.network

    def layer_input() -> Any:
        h = network.tensor(run.prepared.input_rows(np.arange(count)))
        for _, (_, state) in zip(range(1, context.layer), model.passes(network, h), strict=False):
            h = state
        return h

    with torch.no_grad():
        h, layer = run.remembered(("P-GNN input", context.layer), layer_input), network.layer(context.layer)
        messages = model.set_messages(layer, h, np.arange(len(anchored(run.prepared).sets)) * count + node)
    rows, row_of = run.embeddings(context.layer)
    return _Numbers(to_numpy(h), to_numpy(messages), to_numpy(layer["w"]), rows[row_of[node]])


def _heard(structure: Anchored, number: int, node: int) -> Array:
    """The entries of the reach that a node hears from a set, nearest first."""
    slot = number * structure.node_count + node
    entries = np.arange(*np.searchsorted(structure.reach.slots, [slot, slot + 1]))
    distances = structure.reach.distances[entries]
    return entries[np.argsort(np.where(distances < 0, structure.node_count, distances), kind="stable")]


def _path(structure: Anchored, number: int, node: int) -> Array:
    """The edges of a shortest path from the set's nearest anchor."""
    entry = _heard(structure, number, node)[0]
    here, steps = structure.reach.anchors[entry], int(structure.reach.distances[entry])
    hops, arcs = structure.hops_to(np.array([node]), max(steps, 0)), []
    for left in reversed(range(steps)):
        arcs.append(np.flatnonzero((structure.senders == here) & (hops[structure.receivers] == left))[0])
        here = structure.receivers[arcs[-1]]
    return structure.edges[np.array(arcs, dtype=np.int64)]


def _starts(page: Page) -> list[float]:
    """Of the columns: the set, d, s, F, M, M's strip and z."""
    return [page.width * share for share in (_WIDE if page.width > 400 else _NARROW)]


def _first_entries(values: Array) -> str:
    return vector_text(
        np.array([float(f"{value:.2g}") if abs(value) > 1 else round(value, 2) for value in values[:3].tolist()]), 2
    )


def _strip(page: Page, y: float, values: Array, extent: float, name: str) -> None:
    left, right = _starts(page)[5:7]
    rect = (left, y - 6, right - left - 5, 12)
    page.heat_map(rect, values[None, :_CELLS], extent)
    page.spot(rect, hint=f"{name} = {vector_text(values, 8)}")


def _draw_table(page: Page, context: Context, nodes: list[int], shown: range, numbers: _Numbers | None) -> None:
    structure, theme, node = anchored(context.run.prepared), page.theme, nodes[0]
    reach, starts = structure.reach, _starts(page)

    def cells(y: float, texts: list[str], bold: bool = False, colour: int | None = None) -> None:
        for text, left, right in zip(texts, starts, starts[1:], strict=False):
            if text and right > left:
                page.text(left, y, fitted(text, SMALL, right - left - 3, bold), SMALL, colour, bold=bold)

    wide = page.width > 400
    cells(
        LINE / 2, ["anchor set", "d", "s", "F" + " = s·(hᵥ‖hᵤ)" * wide, "M = AGG_M", "M" * (not wide), "z"], bold=True
    )
    page.line(0, LINE, page.width, LINE)
    page.y = LINE + 2
    for number in shown:
        y, members, entries = page.y + LINE / 2, structure.sets[number], _heard(structure, number, node)
        distances = [reach.distances[_heard(structure, number, other)[0]] for other in nodes]
        anchor, closeness = reach.anchors[entries[0]], float(reach.closeness(entries)[0])
        if number + 1 == context.options["set"]:
            page.box((0, page.y, page.width, LINE), translucent(theme.accent, 0.14), 0, 3)
        heard = context.names(reach.anchors[entries], 4) if distances[0] >= 0 else "nobody"
        hint = f"Set {number + 1} has {counted(len(members), 'node')}. {context.name(node)} hears {heard}."
        chosen = 0 if number + 1 == context.options["set"] and not context.options["editing"] else number + 1
        page.spot(
            (0, page.y, starts[4], LINE), members[:1000], f"{hint} Click to draw it.", Action(options={"set": chosen})
        )
        page.line(3, y, starts[0] - 4, y, relation_style(number)[0], 3)
        texts = [
            f"{number + 1}: {{{', '.join(map(context.name, members[:12]))}}}",
            " | ".join("∞" if d < 0 else str(d) for d in distances),
            f"1/{distances[0] + 1}" if distances[0] > 0 else f"{closeness:g}",
        ]
        if numbers is not None:
            pair = closeness * np.append(numbers.states[node], numbers.states[anchor])
            z = short_number(round(float(numbers.z[number]), 3))
            texts += [_first_entries(pair), _first_entries(numbers.messages[number]), "", z]
            _strip(page, y, numbers.messages[number], np.abs(numbers.messages).max(), f"M{number + 1}")
            page.spot((starts[3], page.y, starts[4] - starts[3], LINE), [anchor], f"F = {vector_text(pair, 8)}")
        cells(y, texts)
        page.y += LINE
    if numbers is not None:
        page.line(0, page.y + 1, page.width, page.y + 1)
        pooled, extent = numbers.messages.mean(axis=0), np.abs(numbers.messages).max()
        for words, name, values, scale in (
            ("passed on: h′ = AGG_S(M)", "h′", pooled, extent),
            ("z = tanh(w·M), with w", "w", numbers.w, np.abs(numbers.w).max()),
        ):
            y, page.y = page.y + 2 + LINE / 2, page.y + LINE - 2
            words = words if wide else f"{words} = {_first_entries(values)}"
            page.text(
                starts[4] - 6, y, fitted(words + " =" * wide, SMALL - 1, starts[4] - 6), SMALL - 1, theme.muted, "end"
            )
            cells(y, ["", "", "", "", _first_entries(values)], colour=theme.muted)
            _strip(page, y, values, scale, name)
        page.y += 6


def _draw_distortion(page: Page, context: Context, height: float) -> list[str]:
    structure = anchored(context.run.prepared)
    stretch = context.run.remembered("stretch", lambda: measure_stretch(structure, list(structure.sets)))
    farthest = int(stretch.true.max(initial=1))
    distortion = "∞ (a collision)" if np.isinf(stretch.distortion) else short_number(stretch.distortion, 3)
    title = f"embedded distance; distortion {distortion}"
    rect = (0, 0, page.width, height)
    chart = Chart(page, rect, [0, farthest], [0, farthest], "true distance", fitted(title, SMALL, page.width), True)
    chart.curve([0, farthest], [0, farthest], page.theme.muted, DASHES[1], 1)
    points = np.unique(np.column_stack([stretch.true, np.round(stretch.embedded, 2)]), axis=0)
    chart.dots(points[:, 0], points[:, 1], translucent(page.theme.accent, 0.6), 2.4)
    page.y = height
    return [
        f"The plot holds the pairs of {ALL_PAIRS_UP_TO} sampled nodes, so the distortion may be more."
    ] * stretch.sampled


def _buttons(context: Context, model: PGNN, per_page: int) -> list[Button]:
    settings, editing, sets = context.run.settings, context.options["editing"], len(anchored(context.run.prepared).sets)
    cutoff = model.option(settings, "cutoff")
    if editing:
        anew = Action(settings={"anchors": ""}, options={"set": 1, "page": 1, "blank": True})
        another = Action(options={"set": sets + 1, "page": sets // per_page + 1})
        return [
            Button("New set", another, chosen=context.options["set"] > sets),
            Button("Start over", anew, "Drop all sets, and place your own"),
            Button("Done", _DONE),
        ]
    edit = {"editing": True, "set": context.options["set"] or 1, "blank": bool(model.option(settings, "anchors"))}
    return [
        Button(f"q = {cutoff or '∞'}", Action(settings={"cutoff": (cutoff + 1) % 5}), "Step the cut-off, in hops"),
        Button("Redraw", Action(settings={"anchors": "", "seed": (settings.seed + 1) % 2**31}), "Sample new sets"),
        Button("Edit", Action(options=edit), "Place anchors by clicking nodes"),
    ]


def _distances(structure: Anchored, number: int) -> Array:
    """From a set to every node; infinite out of reach."""
    reach, count = structure.reach, structure.node_count
    entries, found = (
        slice(*np.searchsorted(reach.slots, [number * count, (number + 1) * count])),
        np.full(count, np.inf),
    )
    distances = reach.distances[entries]
    np.minimum.at(found, reach.slots[entries] % count, np.where(distances < 0, np.inf, distances))
    return found


def _overlay(context: Context, node: int, shown: range) -> Overlay:
    structure, chosen, theme = anchored(context.run.prepared), context.options["set"], context.theme
    drawn = list(shown if len(structure.sets) <= _DRAWN_TOGETHER else shown[:1])
    if chosen:
        drawn = [chosen - 1] * (chosen <= len(structure.sets))
    fills = np.full(structure.node_count, theme.panel, dtype=np.uint32)
    if not drawn:
        return Overlay(fills=fills)
    for j in reversed(drawn):
        fills[structure.sets[j]] = relation_style(j)[0]
    marks = tuple(
        Highlight(colour, f"set {j + 1}", ringed, _path(structure, j, node), 7 - 2.4 * place, dash)
        for place, j in enumerate(drawn)
        for colour, dash in [(relation_style(j)[0], DASHES[place] * theme.grey)]
        for ringed in [structure.sets[j][: len(structure.sets[j]) * (len(structure.sets[j]) <= _RINGED)]]
    )
    table = np.column_stack([_distances(structure, j)[:BADGED_NODES] for j in drawn])
    badges = badges_of(context, [", ".join(f"{d:g}".replace("inf", "∞") for d in row) for row in table.tolist()])
    names = f"set{'s' * (len(drawn) > 1)} {listed([str(j + 1) for j in drawn])}"
    caption = f"Distances to {names}, and the shortest way from {context.name(node)}."
    return Overlay(highlights=marks, fills=fills, badges=badges, caption=caption)


def _is_blank(settings: Settings, options: Mapping[str, Any]) -> bool:
    return bool(options.get("editing") and options.get("blank") and not settings.options.get("anchors"))


def build(context: Context) -> Scene:
    run, model, page = context.run, context.run.model, context.page()
    if not isinstance(model, PGNN):
        return asks_for(context, "pgnn", build, "anchor sets and the distances to them")
    nodes, sets, editing = focus(context), len(anchored(run.prepared).sets), context.options["editing"]
    if _is_blank(run.settings, context.options) and not context.figure:
        headline(page, context, "Click a node on the canvas to start set 1.", [Button("Done", _DONE)])
        return page.scene(Overlay(fills=np.full(context.graph.node_count, context.theme.panel, dtype=np.uint32)))
    per_page = 12 if context.figure else max(3, int((context.size[1] - 145) // LINE))
    pages = paging(context, sets, per_page)
    placed = bool(named_sets(context.graph, model.option(run.settings, "anchors"))[0])
    text = f"{counted(sets, 'anchor set')}, {'placed by hand' if placed else f'drawn with seed {run.settings.seed}'}, "
    text += f"as {context.name(nodes[0])} hears them."
    if editing and not context.figure:
        chosen = context.options["set"]
        text = f"Click nodes to put them in {f'set {chosen}' if chosen <= sets else 'a new set'}, or to take them out."
    headline(page, context, text, [*pages.buttons, *_buttons(context, model, per_page)])
    table, plot = beside(page, 0.66, 0.34)
    shown = range(sets)[pages.shown]
    _draw_table(table, context, nodes, shown, _numbers(context, model, nodes[0]) if context.layer else None)
    omissions = _draw_distortion(plot, context, room_left(page, context, 40))
    arrange(page, [table, plot])
    omissions += [f"Sets {pages.span} are listed."] * bool(pages.span)
    cutoff = model.option(run.settings, "cutoff")
    whom = "nearest anchors" if anchored(run.prepared).nearest else "anchors"
    notes = [f"d is for {context.names(nodes)}."] * (len(nodes) > 1)
    notes.append(f"s = 1/(d + 1){f', and 0 for d > {cutoff}' * bool(cutoff)}. F is for the nearest anchor u.")
    notes.append(f"AGG_M averages a learned map of F over a set's {whom}, and AGG_S averages the sets.")
    plain = not cutoff and run.structure.two_way
    notes.append(f"The plot embeds v as d(v, Sⱼ)/k in ℓ₁{', without cut-off or directions' * (not plain)}.")
    notes += ["Click a set to draw it."] * (sets > _DRAWN_TOGETHER and not context.figure)
    if placed and context.figure:
        omissions.append(f"Anchors: {shortened(model.option(run.settings, 'anchors'), 600)}. Seed {run.settings.seed}.")
    footnote(page, context, notes, omissions)
    return finished(page, context, _overlay(context, nodes[0], shown))


def _clicked(graph: Graph, settings: Settings, options: Mapping[str, Any], node: int) -> Mapping[str, Any] | None:
    if not options.get("editing") or settings.model != "pgnn":
        return None
    present = [] if _is_blank(settings, options) else PGNN().anchor_sets(graph, settings)
    sets = [[graph.names[member] for member in members.tolist()] for members in present]
    return {"anchors": toggled(sets, max(options.get("set", 0), 1) - 1, graph.names[node])}


VIEWS = (
    View(
        "anchors",
        "Anchors",
        "P-GNN's anchor sets, a node's distance to each, the numbers of its layer, and how far distances are kept.",
        build,
        rank=64,
        button_options=(
            PAGE,
            Option("set", "Set", 0, "The set to draw and edit; 0 draws the first, or up to three.", (), 0, 1e6),
            Option("editing", "Edit", False, "Clicks on the canvas edit the chosen set."),
            Option("blank", "Start blank", False, "Editing starts from no sets, not from the sampled ones."),
        ),
        on_canvas_click=_clicked,
    ),
)
