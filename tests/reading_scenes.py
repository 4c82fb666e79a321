"""Builds views, and reads their Scenes back as a person would."""

from itertools import groupby

import numpy as np

from explorer.analysis.run import Run
from explorer.graph import Graph
from explorer.graph.generators import ring
from explorer.models import Settings
from explorer.scene.items import Marks, Texts
from explorer.scene.transforms import flattened
from explorer.views import Context, find_view

HOSTILE = ("<b>&", "100%_\\", "=1+1", '$x^{2}$ #~"', "naïve α\n中", "w" * 300, "\\input{x}", "\x01--")


def graph_of(edges, **fields):
    """From text such as "1-2 2-3"."""
    return Graph.from_edges((edge.split("-") for edge in edges.split()), **fields)


FIVE = graph_of("1-2 1-5 2-5 3-4 4-5", nodes="12345")


def context_for(graph, nodes=(), layer=None, size=(740, 250), options=None, **settings):
    run = Run(graph, Settings().changed(**settings))
    selection = tuple(graph.index(node) for node in nodes)
    layer = run.depth if layer is None else layer
    return Context(run, layer, lambda: ring(graph.node_count), selection, size, options=options or {})


def scene_of(view, *arguments, **more):
    return find_view(view).scene(context_for(*arguments, **more))


def items_of(scene, kind):
    return [item for item in flattened(scene.items) if isinstance(item, kind)]


def placed_texts(scene):
    return [
        (x, y, string)
        for item in items_of(scene, Texts)
        for (x, y), string in zip(item.points.tolist(), item.strings, strict=True)
        if string
    ]


def words(scene):
    """All text, in the order in which it was written."""
    return " ".join(string for _, _, string in placed_texts(scene))


def lines(scene):
    """Each line of text, from the top, with its pieces from left to right."""
    ordered = sorted((round(y), x, string) for x, y, string in placed_texts(scene))
    return [[string for _, _, string in line] for _, line in groupby(ordered, key=lambda entry: entry[0])]


def line_with(scene, piece):
    return next(line for line in lines(scene) if piece in line)


def mark_centres(scene):
    return np.vstack([item.centres for item in items_of(scene, Marks) if np.any(item.fill)])


def action_of(scene, hint):
    return next(spot.action for spot in scene.hotspots if spot.hint.startswith(hint))
