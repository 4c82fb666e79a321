"""Builds views, and reads their Scenes back as a person would."""

import re
from itertools import groupby

import numpy as np

from explorer.analysis.run import Run
from explorer.graph import Graph
from explorer.graph.generators import ring
from explorer.models import Settings
from explorer.scene.items import Boxes, Formula, Lines, Marks, Polygons, Texts
from explorer.scene.lettering import text_width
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


def text_boxes(scene):
    """Each piece of text with its size and its left, top, right and bottom."""
    for item in items_of(scene, Texts):
        for (x, y), string in zip(item.points.tolist(), item.strings, strict=True):
            width = text_width(string.rstrip(), item.size, item.bold)
            left = x - text_width(string, item.size, item.bold) * {"start": 0, "middle": 0.5, "end": 1}[item.anchor]
            if string.strip():
                yield string, item.size, (left, y - 0.4 * item.size, left + width, y + 0.4 * item.size)


def _inked_spans(scene):
    """The top and bottom of all that says something. Frames, grounds and rules do not."""
    yield from ((top, bottom) for _, _, (_, top, _, bottom) in text_boxes(scene))
    for item in flattened(scene.items):
        if isinstance(item, Marks):
            yield from ((y - item.radius, y + item.radius) for y in item.centres[:, 1])
        elif isinstance(item, Lines):
            yield from ((ys.min(), ys.max()) for ys in item.points[:, 1::2] if np.ptp(ys))
        elif isinstance(item, Polygons):
            yield from ((ys.min(), ys.max()) for ys in item.corners[:, :, 1])
        elif isinstance(item, Boxes) and np.any(item.fill):
            yield from ((y, y + height) for _, y, width, height in item.rects if width < scene.width / 4)
        elif isinstance(item, Formula):
            yield item.rect[1], item.rect[1] + item.rect[3]


def blank_share(scene, size):
    """The tallest band across the room in which nothing stands, as a share of the room's height."""
    reached = tallest = 0
    for top, bottom in [*sorted(_inked_spans(scene)), (size[1], size[1])]:
        tallest = max(tallest, min(top, size[1]) - reached)
        reached = max(reached, bottom)
    return tallest / size[1]


def hidden_names(scene, names):
    """The texts that are cut short, and that the mouse does not complete to one of `names`."""
    hidden = []
    for string, _, (left, top, right, bottom) in text_boxes(scene):
        if not re.search(r"\w…", string):
            continue
        stem = re.search(r"\w+(?=…)", string)[0]
        spot = scene.spot_at((left + right) / 2, (top + bottom) / 2)
        if spot is None or not any(stem in name and name in spot.hint for name in names):
            hidden.append(string)
    return hidden


def layout_faults(scene, names=()):
    """What a reader would complain of. Only one of the user's own `names` may be cut short."""
    texts, faults = list(text_boxes(scene)), []
    for string, size, (left, top, right, bottom) in texts:
        if size < 10.99:
            faults.append(f"{string!r} is tiny")
        if left < -0.5 or top < -0.5 or right > scene.width + 0.5 or bottom > scene.height + 0.5:
            faults.append(f"{string!r} is outside")
        stem = re.sub(r"^.*(: |[AB]:|, |\(|→|–)", "", string.removesuffix(":").removesuffix("…"))
        if string.removesuffix(":").endswith("…") and not any(stem in name for name in names):
            faults.append(f"{string!r} is cut off")
    boxes = np.array([box for _, _, box in texts]).reshape(-1, 4)
    overlaps = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    for first, second in np.argwhere(np.triu((overlaps > 0.5).all(axis=2), 1)):
        faults.append(f"{texts[first][0]!r} overlaps {texts[second][0]!r}")
    for spot in scene.hotspots:
        x, y, width, height = spot.rect
        if spot.action and (x < -0.5 or x + width > scene.width + 0.5 or y + height > scene.height + 0.5):
            faults.append(f"the button {spot.hint!r} is clipped")
    return faults
