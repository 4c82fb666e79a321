"""What a node hears under SPD-WL or RD-WL: the classes of all nodes, by their distance."""

import numpy as np

from explorer.arrays import Array
from explorer.models.builtin.spd import DistanceWL
from explorer.prose import short_number
from explorer.refinement import node_pairs
from explorer.scene.items import Overlay, Scene
from explorer.scene.table import Cell, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.class_counts import multiset_cell, telling_nodes
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import asks_for, badges_of, finished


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
    if differing:
        return f"In round {layer}, {names} hear different classes at {noun} {_written(differing[0])}."
    return f"In round {layer}, {names} hear the same classes at every {noun}."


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
    headline(page, context, _finding(context, nodes, layer, noun, differing), hint="Select one or two nodes.")
    footnote(page, context, [f"The marks are classes after round {layer - 1}. Rows that differ are tinted."])
    rows = [
        Row(
            [_written(step), *(multiset_cell(page, members) for members in heard[step])],
            np.flatnonzero((distances == step).any(axis=0)),
            tint=tint(page, page.theme.bad) if step in differing else 0,
        )
        for step in steps[paged_rows(page, context, len(steps), f"{noun.title()}s")]
    ]
    titles = Row([Cell(noun.title(), bold=True), *(Cell(context.name(n), bold=True, is_name=True) for n in nodes)])
    table(page, [], [titles, *rows], "l" * (1 + len(nodes)))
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
