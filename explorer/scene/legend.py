"""What the colours, rings, shapes and dashes of a drawing mean, for the canvas and for figures."""

import numpy as np

from explorer.arrays import Array
from explorer.graph import Column, Graph
from explorer.scene.drawing import Look
from explorer.scene.items import SHAPES, Item, Marks
from explorer.scene.page import dot, stroke
from explorer.scene.palette import relation_style

Entry = tuple[Item, str]


def used_levels(column: Column | None) -> list[tuple[int, str]]:
    """The codes and names that occur, the commonest first."""
    if column is None:
        return []
    counts = np.bincount(column.values + 1, minlength=1)[1:]
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [(code, (column.levels or ())[code]) for code in codes.tolist()]


def ring_entries(look: Look) -> list[Entry]:
    entries: list[Entry] = []
    for place, swatch in enumerate(() if look.colours is None else look.colours.ring_legend):
        label = f"input: {swatch.label}" if place == 0 else swatch.label
        if swatch.label.isdecimal():  # a bare number would pass for a count
            label = f"input {swatch.label}"
        entries.append((Marks(np.zeros((1, 2)), 5, 0, 0, swatch.colour, 2.6), label))
    return entries


def colour_entries(look: Look) -> list[Entry]:
    if look.colours is None or look.overlay.fills is not None:
        return ring_entries(look)
    fills: list[Entry] = [(dot(swatch.colour), swatch.label) for swatch in look.colours.legend]
    return fills + ring_entries(look)


def selected_class_entries(graph: Graph, look: Look) -> list[Entry]:
    """Where a legend gives the crowd's colours, it also gives those that only the selection brings out."""
    if look.colours is None or not look.colours.shares_one_colour or look.overlay.fills is not None:
        return []
    first_of_class = {int(look.classes[node]): node for node in reversed(look.always_named[:2])}
    return [
        (dot(int(look.colours.fills[node])), f"the class of {graph.captions[node]}")
        for node in sorted(first_of_class.values())
    ]


def type_entries(graph: Graph, look: Look) -> list[Entry]:
    return [(dot(0, (code + 1) % len(SHAPES), look.theme.muted), name) for code, name in used_levels(graph.node_types)]


def edge_kind_entries(look: Look) -> list[Entry]:
    return [(stroke(*relation_style(code)), name) for code, name in sorted(used_levels(look.edge_kinds))]


def relation_entries(graph: Graph, edges: Array | None = None) -> list[Entry]:
    """Those of the given edges, by default all."""
    relations = graph.relations
    if relations is not None and edges is not None:
        relations = relations.take(edges)
    return [(stroke(*relation_style(code)), name) for code, name in used_levels(relations)]
