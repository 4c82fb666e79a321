"""P-GNN's anchor sets: the distances around each, the numbers of one node's layer, and the distortion."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.distortion import ALL_PAIRS_UP_TO, Stretch, measure_stretch
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models import Option, Settings
from explorer.models.builtin.pgnn import PGNN, Anchored, anchored
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted, listed, short_number, shortened
from explorer.refinement.anchors import named_sets, toggled
from explorer.scene.chart import Chart
from explorer.scene.colouring import quiet_colour
from explorer.scene.items import Action, Highlight, Marks, Overlay, Rect, Scene
from explorer.scene.page import ROUNDING, SMALL, Button, Page, stroke, vector_text
from explorer.scene.palette import DASHES, relation_style, sequential, translucent
from explorer.scene.panes import Pane, grid, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint, vector_cell
from explorer.views.parts.controls import PAGE, Paging, footnote, headline, pager, paging
from explorer.views.parts.focus import (
    BADGED_NODES,
    asks_for,
    badges_of,
    finished,
    fits_small_drawing,
    focus,
    nearness,
    shades,
    small_look,
)
from explorer.views.parts.own_graph import draw_own_graph, own_nodes

#: More sets than this are drawn on the canvas one at a time.
_DRAWN_TOGETHER = 3
_DONE = Action(options={"editing": False, "set": 0})
#: A larger set is only filled, as its rings would hide the graph.
_RINGED = 40
_MAX_SHELLS = 12
_LOWEST_MAP = 80.0
#: On more nodes the layers take seconds, and so does the distortion, which then waits for its button.
_SLOW_NODES = 5000
_LIT_NODES = 400


class _Numbers(NamedTuple):
    """One layer at one node: its input for all nodes, M (sets × width), w, and z."""

    states: Array
    messages: Array
    w: Array
    z: Array


def _numbers(context: Context, model: PGNN, node: int) -> _Numbers:
    import torch

    run = context.run
    count = context.graph.node_count
    network = context.run.network

    def layer_input() -> Any:
        h = network.tensor(run.prepared.input_rows(np.arange(count)))
        for _, (_, state) in zip(range(1, context.layer), model.passes(network, h), strict=False):
            h = state
        return h

    with torch.no_grad():
        h = run.remembered(("P-GNN input", context.layer), layer_input)
        layer = network.layer(context.layer)
        messages = model.set_messages(layer, h, np.arange(len(anchored(run.prepared).sets)) * count + node)
        z = (messages @ layer["w"]).tanh()
    return _Numbers(to_numpy(h), to_numpy(messages), to_numpy(layer["w"]), to_numpy(z))


def _reach_entries(structure: Anchored, number: int, node: int) -> Array:
    """The entries of the reach that a node gets from a set, nearest first."""
    slot = number * structure.node_count + node
    entries = np.arange(*np.searchsorted(structure.reach.slots, [slot, slot + 1]))
    distances = structure.reach.distances[entries]
    return entries[np.argsort(np.where(distances < 0, structure.node_count, distances), kind="stable")]


def _path(structure: Anchored, number: int, node: int) -> Array:
    """The edges of a shortest path from the set's nearest anchor."""
    entry = _reach_entries(structure, number, node)[0]
    here = structure.reach.anchors[entry]
    steps = int(structure.reach.distances[entry])
    hops = structure.hops_to(np.array([node]), max(steps, 0))
    arcs = []
    for left in reversed(range(steps)):
        arcs.append(np.flatnonzero((structure.senders == here) & (hops[structure.receivers] == left))[0])
        here = structure.receivers[arcs[-1]]
    return structure.edges[np.array(arcs, dtype=np.int64)]


def _distances(structure: Anchored, number: int) -> Array:
    """From a set to every node; infinite out of reach."""
    reach = structure.reach
    count = structure.node_count
    entries = slice(*np.searchsorted(reach.slots, [number * count, (number + 1) * count]))
    distances = reach.distances[entries]
    found = np.full(count, np.inf)
    np.minimum.at(found, reach.slots[entries] % count, np.where(distances < 0, np.inf, distances))
    return found


def _distance_text(distance: float) -> str:
    return f"{distance:g}" if np.isfinite(distance) else "∞"


def _colour(number: int) -> int:
    return relation_style(number)[0]


def _shading(context: Context, distances: Array, number: int) -> Array:
    """The same in a set's small map and on the canvas: its full colour at an anchor, fading with distance.

    In a large graph most nodes are about equally far, and small dots need more contrast than one colour has.
    """
    if fits_small_drawing(context):
        return shades(context, nearness(distances) ** 1.5, _colour(number))
    is_reached = np.isfinite(distances)
    hops = np.where(is_reached, distances, 0).astype(np.int64)
    counts = np.bincount(hops[is_reached], minlength=1)
    nearer = (np.cumsum(counts) - counts) / max(counts.sum(), 1)
    farness = (nearer + np.arange(len(counts)) / len(counts)) / 2
    by_distance = sequential(1.15 * farness, context.theme)
    return np.where(is_reached, by_distance[hops], quiet_colour(context.theme)).astype(np.uint32)


def _choosing(context: Context, number: int) -> Action:
    drops_it = number + 1 == context.options["set"] and not context.options["editing"]
    return Action(options={"set": 0 if drops_it else number + 1})


def _mark(context: Context, number: int, node: int, width: float, dash: tuple[float, ...] = ()) -> Highlight:
    structure = anchored(context.run.prepared)
    members = structure.sets[number]
    ringed = members if len(members) <= _RINGED else members[:0]
    colour = _colour(number) if fits_small_drawing(context) else context.theme.bad
    return Highlight(colour, f"set {number + 1}", ringed, _path(structure, number, node), width, dash)


def _draw_shells(page: Page, context: Context, distances: Array, number: int, node: int, area: Rect) -> None:
    """A bar for each distance, and a ring above the one that holds the node."""
    x, y, width, height = area
    counts = np.bincount(distances[np.isfinite(distances)].astype(np.int64))[:_MAX_SHELLS]
    fills = _shading(context, distances, number)
    pitch = (width - 8) / len(counts)
    for distance, count in enumerate(counts.tolist()):
        left = x + 4 + distance * pitch
        tall = max((height - 30) * count / counts.max(), 1.5)
        top = y + height - 17 - tall
        page.box((left, top, pitch - 1, tall), int(fills[np.argmax(distances == distance)]))
        if distance == distances[node]:
            page.add(Marks(np.array([[left + pitch / 2, top - 6]]), 3.5, 0, 0, page.theme.ink, 1.5))
        if pitch >= 16 or distance % 3 == 0:
            page.text(left + pitch / 2, y + height - 9, str(distance), SMALL, page.theme.muted, "middle")


def _draw_map(context: Context, number: int, node: int, page: Page) -> None:
    """The graph, shaded by the distance to one set. Of a large one, how many nodes lie at each distance."""
    structure = anchored(context.run.prepared)
    theme = page.theme
    distances = _distances(structure, number)
    area = (2, 18, page.width - 4, page.height - 20)
    chosen = number + 1 == context.options["set"]
    page.box((0, 0, page.width, page.height), 0, theme.accent if chosen else theme.rule, ROUNDING)
    page.text(6, 11, f"Set {number + 1}", SMALL, bold=True)
    if fits_small_drawing(context):
        fills = _shading(context, distances, number)
        overlay = Overlay(highlights=(_mark(context, number, node, 3),), fills=fills, badges={})
        look = small_look(context, area, np.zeros(len(fills), dtype=np.int64), overlay)
        draw_own_graph(page, area, context, look, node)
    else:
        _draw_shells(page, context, distances, number, node, area)
    hint = f"Set {number + 1}: {context.names(structure.sets[number])}. Click to shade the canvas by it."
    page.hotspots = []
    page.spot((0, 0, page.width, page.height), structure.sets[number][:1000], hint, _choosing(context, number))
    page.y = page.height


def _draw_maps(context: Context, shown: range, node: int, page: Page) -> None:
    extents = np.ptp(context.positions[own_nodes(context, node)], axis=0)
    aspect = np.clip(extents[0] / max(extents[1], 1e-9), 0.7, 2.5) if fits_small_drawing(context) else 1.5

    def side(across: int) -> float:
        height = page.room / -(-len(shown) // across) - 8
        return min(page.width / across, aspect * (height - 20)) if height >= _LOWEST_MAP else 0

    across = max((count for count in (4, 2, 1) if count <= len(shown)), key=side)
    if len(shown) == 3 and side(3) >= side(across):
        across = 3
    if context.figure:
        across = 2 if page.width < aspect * 4 * _LOWEST_MAP else 4
    grid(
        page,
        [partial(_draw_map, context, number, node) for number in shown],
        across,
        110 if context.may_grow else _LOWEST_MAP,
    )


def _rounded(values: Array) -> Array:
    return np.array([float(f"{value:.2g}") if abs(value) > 1 else round(value, 2) for value in values[:9].tolist()])


def _has_column_each(page: Page, context: Context, nodes: list[int]) -> bool:
    """Whether the table has room for a column of distances under each node's name."""
    return len(nodes) > 1 and page.width >= 420 and all(len(context.name(node)) <= 4 for node in nodes)


def _set_row(page: Page, context: Context, nodes: list[int], number: int, numbers: _Numbers | None) -> Row:
    structure = anchored(context.run.prepared)
    node = nodes[0]
    reach = structure.reach
    members = structure.sets[number]
    entries = _reach_entries(structure, number, node)
    distances = [reach.distances[_reach_entries(structure, number, other)[0]] for other in nodes]
    anchor = reach.anchors[entries[0]]
    closeness = float(reach.closeness(entries)[0])
    names = f"{number + 1}: {{{', '.join(map(context.name, members[:12]))}}}"
    size = f"{number + 1}: {counted(len(members), 'node')}"
    written = ["∞" if distance < 0 else str(distance) for distance in distances]
    cells: list[str | Cell] = [
        Cell(names if len(members) <= 12 else size, [size], symbol=stroke(_colour(number))),
        *(written if _has_column_each(page, context, nodes) else [" | ".join(written)]),
        f"1/{distances[0] + 1}" if distances[0] > 0 else f"{closeness:g}",
    ]
    senders = context.names(reach.anchors[entries], 4) if distances[0] >= 0 else "nobody"
    hint = f"Set {number + 1} has {counted(len(members), 'node')}. {context.name(node)} gets messages from {senders}."
    if numbers is not None:
        pair = closeness * np.append(numbers.states[node], numbers.states[anchor])
        message = numbers.messages[number]
        cells += [vector_cell(_rounded(message)), short_number(round(float(numbers.z[number]), 3))]
        hint += f" F = {vector_text(pair, 8)}, and M = {vector_text(message, 8)}."
    chosen = number + 1 == context.options["set"]
    return Row(cells, members, hint, _choosing(context, number), tint(page, page.theme.accent) if chosen else 0)


def _draw_table(
    context: Context, numbers: _Numbers | None, nodes: list[int], shown: range, pages: Paging, page: Page
) -> None:
    distances = ["distance d"]
    if _has_column_each(page, context, nodes):
        distances = [f"d of {context.name(node)}" for node in nodes]
    header = ["anchor set", *distances, "weight s"]
    rows = [_set_row(page, context, nodes, number, numbers) for number in shown]
    if numbers is not None:
        header += ["message M", "output z"]
        pooled = numbers.messages.mean(axis=0)
        blanks = [""] * (len(distances) + 1)
        cells: Cells = [Cell("passed on", colour=page.theme.muted), *blanks, vector_cell(_rounded(pooled)), ""]
        hint = f"h′ = AGG_S(M) = {vector_text(pooled, 8)}. z = tanh(w·M), with w = {vector_text(numbers.w, 8)}."
        rows.append(Row(cells, hint=hint))
    pager(page, context, pages, "Sets")
    table(page, header, rows, f"l{'r' * len(distances)}rlr"[: len(header)])


def _stretch(context: Context) -> Stretch:
    structure = anchored(context.run.prepared)
    return context.run.remembered("stretch", lambda: measure_stretch(structure, list(structure.sets)))


def _draw_distortion(context: Context, page: Page) -> None:
    stretch = _stretch(context)
    span = [0, int(stretch.true.max(initial=1))]
    distortion = "∞ (a collision)" if np.isinf(stretch.distortion) else short_number(stretch.distortion, 3)
    chart = Chart(
        page, page.picture(), span, span, "true distance", f"embedded distance; distortion {distortion}", True
    )
    chart.curve(span, span, page.theme.muted, DASHES[1], 1)
    points = np.unique(np.column_stack([stretch.true, np.round(stretch.embedded, 2)]), axis=0)
    chart.dots(points[:, 0], points[:, 1], translucent(page.theme.accent, 0.6), 3)


def _buttons(context: Context, model: PGNN, per_page: int) -> list[Button]:
    settings = context.run.settings
    sets = len(anchored(context.run.prepared).sets)
    cutoff = model.option(settings, "cutoff")
    if context.options["editing"]:
        anew = Action(settings={"anchors": ""}, options={"set": 1, "page": 1, "blank": True})
        another = Action(options={"set": sets + 1, "page": sets // per_page + 1})
        return [
            Button("New set", another, chosen=context.options["set"] > sets),
            Button("Start over", anew, "Drop all sets, and place your own"),
            Button("Done", _DONE),
        ]
    edit = {"editing": True, "set": context.options["set"] or 1, "blank": bool(model.option(settings, "anchors"))}
    return [
        Button(
            f"Cut-off: {cutoff or 'none'}", Action(settings={"cutoff": (cutoff + 1) % 5}), "Step the cut-off q, in hops"
        ),
        Button("Redraw", Action(settings={"anchors": "", "seed": (settings.seed + 1) % 2**31}), "Sample new sets"),
        Button("Edit", Action(options=edit), "Place anchors by clicking nodes"),
    ]


def _overlay(context: Context, node: int, shown: range) -> Overlay:
    structure = anchored(context.run.prepared)
    chosen = context.options["set"]
    theme = context.theme
    if chosen > len(structure.sets):  # a new set, which has no node yet
        return Overlay(fills=np.full(structure.node_count, theme.panel, dtype=np.uint32))
    drawn = list(shown if len(structure.sets) <= _DRAWN_TOGETHER else shown[:1])
    if chosen:
        drawn = [chosen - 1]
    distances = np.column_stack([_distances(structure, number) for number in drawn])
    shadings = np.column_stack([_shading(context, distances[:, place], number) for place, number in enumerate(drawn)])
    fills = shadings[np.arange(structure.node_count), distances.argmin(axis=1)]
    marks = tuple(
        _mark(context, number, node, 7 - 2.4 * place, DASHES[place] if theme.grey else ())
        for place, number in enumerate(drawn)
    )
    badges = badges_of(context, [", ".join(map(_distance_text, row)) for row in distances[:BADGED_NODES].tolist()])
    numbers = listed([str(number + 1) for number in drawn])
    sets = f"the nearest of sets {numbers}" if len(drawn) > 1 else f"set {numbers}"
    caption = f"Shaded by the distance to {sets}, with the shortest way from {context.name(node)}."
    lit = None
    if structure.node_count > _SLOW_NODES:  # in such a crowd, the anchors and the way would lie under other nodes
        nearest = distances.min(axis=1)
        way = np.concatenate([mark.edges for mark in marks])
        near = np.flatnonzero(nearest < max(np.partition(nearest, _LIT_NODES)[_LIT_NODES], 1))
        lit = np.unique(np.concatenate([near, context.graph.sources[way], context.graph.targets[way]]))
    return Overlay(lit, marks, fills, badges, caption)


def _is_blank(settings: Settings, options: Mapping[str, Any]) -> bool:
    return bool(options.get("editing") and options.get("blank") and not settings.options.get("anchors"))


def _footer(page: Page, context: Context, model: PGNN, nodes: list[int], placed: bool, plotted: bool) -> None:
    settings = context.run.settings
    structure = anchored(context.run.prepared)
    cutoff = model.option(settings, "cutoff")
    notes = []
    omissions = []
    if len(nodes) > 1 and not _has_column_each(page, context, nodes):
        notes.append(f"d is for {context.names(nodes)}.")
    if not fits_small_drawing(context):
        notes.append(f"A bar counts the nodes at that distance, and a ring marks that of {context.name(nodes[0])}.")
    notes.append(f"s = 1/(d+1), and 0 for d > {cutoff}." if cutoff else "s = 1/(d+1).")
    anchors = "nearest anchors" if structure.nearest else "anchors"
    notes.append(f"M averages a learned map of F = s·(hᵥ‖hᵤ) over a set's {anchors} u, and z = tanh(w·M).")
    notes.append("The mean of the messages is passed on.")
    if plotted:
        plain = not cutoff and context.run.structure.two_way
        notes.append(f"The plot embeds v as d(v, Sⱼ)/k in ℓ₁{'' if plain else ', without cut-off or directions'}.")
    if plotted and _stretch(context).sampled:
        omissions.append(f"The plot holds the pairs of {ALL_PAIRS_UP_TO} sampled nodes, so the distortion may be more.")
    if placed and context.figure:
        omissions.append(f"Anchors: {shortened(model.option(settings, 'anchors'), 600)}. Seed {settings.seed}.")
    footnote(page, context, notes, omissions)


def _sets_per_page(context: Context, page: Page) -> int:
    """An even number, so that the maps leave no hole. Drawings need more room than bars."""
    return 8 if page.room > 700 and not fits_small_drawing(context) else 4


def _scene(context: Context, model: PGNN, numbers: _Numbers | None) -> Scene:
    run = context.run
    page = context.page()
    nodes = focus(context)
    sets = len(anchored(run.prepared).sets)
    editing = context.options["editing"]
    per_page = 12 if context.may_grow else _sets_per_page(context, page)
    pages = paging(context, sets, per_page)
    placed = bool(named_sets(context.graph, model.option(run.settings, "anchors"))[0])
    origin = "placed by hand" if placed else f"drawn with seed {run.settings.seed}"
    text = f"{counted(sets, 'anchor set')}, {origin}, and their messages to {context.name(nodes[0])}."
    if editing and not context.figure:
        chosen = context.options["set"]
        text = f"Click nodes to put them in {f'set {chosen}' if chosen <= sets else 'a new set'}, or to take them out."
    buttons = _buttons(context, model, per_page)
    plotted = context.options["distortion"]
    is_roomy = page.inner_width > 1010 or page.room > 560
    room_for_all = context.may_grow or (is_roomy and context.graph.node_count <= _SLOW_NODES)
    if not room_for_all:
        hint = "Plot how well the anchors keep distances"
        buttons.append(Button("Distortion", Action(options={"distortion": not plotted}), hint, plotted))
    headline(page, context, text, buttons)
    _footer(page, context, model, nodes, placed, plotted or room_for_all)
    shown = range(sets)[pages.shown]
    maps = Pane(partial(_draw_maps, context, shown[:4] if context.figure else shown, nodes[0]), 340)
    rows = Pane(partial(_draw_table, context, numbers, nodes, shown, pages), 400, stretch=0)
    plot = Pane(partial(_draw_distortion, context), 220)
    if room_for_all:
        panes(page, maps, rows, plot)
    else:
        panes(page, plot if plotted else maps, rows)
    overlay = _overlay(context, nodes[0], shown)
    if context.has_fixed_height and not plotted:  # the maps show the graph, and there is no room for one more
        return page.scene(overlay)
    return finished(page, context, overlay)


def build(context: Context) -> Scene:
    model = context.run.model
    if not isinstance(model, PGNN):
        return asks_for(context, "pgnn", build, "anchor sets and the distances to them")
    if _is_blank(context.run.settings, context.options) and not context.figure:
        scene = context.message("Click a node on the canvas to start set 1.", Button("Done", _DONE))
        fills = np.full(context.graph.node_count, context.theme.panel, dtype=np.uint32)
        return replace(scene, overlay=Overlay(fills=fills))
    if not context.layer:
        return _scene(context, model, None)
    if context.graph.node_count > _SLOW_NODES and not context.figure:
        context.publish(_scene(context, model, None))  # the distances need no weights
    return _scene(context, model, _numbers(context, model, focus(context)[0]))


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
        uses_positions=True,
        button_options=(
            PAGE,
            Option("set", "Set", 0, "The set to draw and edit; 0 draws the first, or up to three.", (), 0, 1e6),
            Option("editing", "Edit", False, "Clicks on the canvas edit the chosen set."),
            Option("distortion", "Distortion", False, "In a small room, show the plot in place of the maps."),
            Option("blank", "Start blank", False, "Editing starts from no sets, not from the sampled ones."),
        ),
        on_canvas_click=_clicked,
    ),
)
