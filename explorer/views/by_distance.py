"""What a node hears under SPD-WL or RD-WL: the classes of all nodes, by their distance."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.models.builtin.spd import DistanceWL
from explorer.prose import counted, short_number
from explorer.refinement import node_pairs
from explorer.scene.items import Action, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import CELL, Button, Page
from explorer.scene.palette import DISTINCT_COLOURS
from explorer.scene.panes import Pane, grid
from explorer.scene.table import Cell, Cells, Drawn, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, tint
from explorer.views.parts.class_counts import multiset_cell, telling_nodes
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import asks_for, badges_of, finished
from explorer.views.parts.illustrated import column_title, table_with_picture
from explorer.views.parts.shells import draw_shells


def _distances_to(context: Context, model: DistanceWL, node: int) -> Array:
    """From every node of its graph, with infinity where there is no way; NaN in other graphs."""
    run = context.run
    number = int(context.graph.parts[node])
    nodes = np.flatnonzero(context.graph.parts == number)

    def measure() -> Array:
        [stack] = node_pairs.stacks_of(run.of_graphs(number, 1).structure)
        if model.uses_resistance(run.settings):
            return node_pairs.resistances(stack.adjacency())[0].round(9)
        return node_pairs.shortest_distances(stack.adjacency())[0]

    row = run.remembered(("distances", number), measure)[node - nodes[0]]
    distances = np.full(context.graph.node_count, np.nan)
    distances[nodes] = np.where(row == node_pairs.UNREACHABLE, np.inf, np.abs(row))
    return distances


def _written(distance: float) -> str:
    if np.isnan(distance):
        return ""
    return "∞" if np.isinf(distance) else short_number(distance)


def _finding(context: Context, nodes: list[int], layer: int, noun: str, differing: list[float]) -> str:
    names = context.names(nodes)
    if len(nodes) == 1:
        return f"In round {layer}, {names} hears every node of its graph, each with its {noun}."
    if 0 in differing:
        return f"{names} already differ before round {layer}."
    if differing:
        return f"In round {layer}, {names} hear different classes at {noun} {_written(differing[0])}."
    return f"In round {layer}, {names} hear the same classes at every {noun}."


def _buttons(context: Context, nodes: list[int], layer: int) -> list[Button]:
    """Once two nodes differ, so does nearly all that they hear. The round in which they part shows why."""
    for earlier in range(1, layer):
        classes = context.run.ideal(earlier)
        if classes[nodes[0]] != classes[nodes[-1]]:
            return [Button(f"Go to round {earlier}", Action(layer=earlier), "The first round after which they differ")]
    return []


def _heard_cell(page: Page, members: Array, most: int) -> Drawn:
    """The classes themselves or, where `most` gives the length of a full bar, how many nodes and classes they are."""
    if not most:
        return multiset_cell(page, members)
    label = f"{len(members):,} in {len(np.unique(members)):,}" if len(members) else ""
    return bar_cell(len(members) / most, page.theme.edge, label, f"{most:,} in {most:,}")


def _draw_table(
    context: Context, nodes: list[int], distances: Array, classes: Array, differing: list[float], noun: str, page: Page
) -> None:
    steps = np.unique(distances[~np.isnan(distances)]).tolist()
    most = 0
    if classes.max() >= DISTINCT_COLOURS:
        most = max(np.unique(own[~np.isnan(own)], return_counts=True)[1].max() for own in distances)
    titles = [column_title(context.name(node)) for node in nodes]
    rows = [Row([Cell(noun.title(), bold=True), *titles])]
    for step in steps[paged_rows(page, context, len(steps), f"{noun.title()}s")]:
        heard = [classes[own == step] for own in distances]
        hint = f"At {noun} {_written(step)}: {' against '.join(counted(len(each), 'node') for each in heard)}"
        cells: Cells = [_written(step), *(_heard_cell(page, members, most) for members in heard)]
        shade = tint(page, page.theme.bad) if step in differing else 0
        rows.append(Row(cells, np.flatnonzero((distances == step).any(axis=0)), hint, tint=shade))
    table(page, [], rows, "l" * (1 + len(nodes)))


def _draw_pictures(context: Context, nodes: list[int], distances: Array, fills: Array, page: Page) -> None:
    def draw(node: int, own: Array, cell: Page) -> None:
        if len(nodes) > 1:
            cell.caption(fitted(context.name(node), CELL, cell.width, True))
        draw_shells(cell, context, own, fills, page.theme.ink)

    cells = [partial(draw, node, own) for node, own in zip(nodes, distances, strict=True)]
    grid(page, cells, len(cells) if page.width > page.room else 1, 0, gap=16)


def build(context: Context) -> Scene:
    run = context.run
    if not isinstance(run.model, DistanceWL):
        return asks_for(context, DistanceWL.name, build, "what a node hears from each distance")
    run.model.check_size(run.structure, run.settings)
    noun = "resistance" if run.model.uses_resistance(run.settings) else "distance"
    layer = max(context.layer, 1)
    classes = run.ideal(layer - 1)
    nodes = telling_nodes(context, layer)
    distances = np.array([_distances_to(context, run.model, node) for node in nodes])
    steps = np.unique(distances[~np.isnan(distances)]).tolist()
    heard = {step: [np.sort(classes[own == step]) for own in distances] for step in steps}
    differing = [step for step in steps if not np.array_equal(heard[step][0], heard[step][-1])]

    page = context.page()
    hint = "" if context.selection else "Select one or two nodes."
    headline(page, context, _finding(context, nodes, layer, noun, differing), _buttons(context, nodes, layer), hint)
    notes = [f"The marks are classes after round {layer - 1}."]
    if classes.max() >= DISTINCT_COLOURS:
        notes = [f"“5 in 3” are five nodes in three classes, after round {layer - 1}."]
    if differing:
        notes.append("Rows that differ are tinted.")
    footnote(page, context, notes)
    rows = Pane(partial(_draw_table, context, nodes, distances, classes, differing, noun), 380)
    pictures = partial(_draw_pictures, context, nodes, distances, context.node_fills(layer - 1))
    table_with_picture(page, rows, len(steps) + 1, pictures, int(np.isfinite(distances[0]).sum()))
    shown = np.where(np.isnan(distances[0]), distances[-1], distances[0])
    sources = nodes if len(set(context.graph.parts[nodes])) > 1 else nodes[:1]
    caption = f"The numbers are each node's {noun} to {context.names(sources)}."
    return finished(page, context, Overlay(badges=badges_of(context, list(map(_written, shown))), caption=caption))


VIEWS = (
    View(
        "by-distance",
        "By distance",
        "The classes that a node hears from each distance.",
        build,
        rank=20,
        button_options=(PAGE,),
    ),
)
