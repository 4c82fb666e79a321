"""Puts pictures in the place of batches that hold too many shapes for a vector file."""

from dataclasses import replace
from itertools import groupby

from explorer.display import require_qt
from explorer.scene.items import Boxes, Item, Lines, Marks, Picture, Polygons, Scene
from explorer.scene.transforms import flattened

_MAX_SIDE = 6000


def _shapes(item: Item) -> tuple[str, int]:
    """What the item's members are called, and how many there are."""
    match item:
        case Lines():
            return "lines", len(item.points)
        case Polygons():
            return "lines", len(item.corners)  # arrowheads belong with their edges
        case Marks():
            return "points", len(item.centres)
        case Boxes():
            return "cells", len(item.rects)
    return "", 0


def rasterised(scene: Scene, most: int, pixels_per_unit: float) -> tuple[Scene, dict[str, int]]:
    """The scene with at most `most` shapes as vectors, and how many of each kind became pixels. Text stays text."""
    runs = [(kind, list(run)) for kind, run in groupby(flattened(scene.items), lambda item: _shapes(item)[0])]
    counts = [sum(_shapes(item)[1] for item in run) for _, run in runs]
    left, gone = sum(counts), dict[str, int]()
    for number in sorted(range(len(runs)), key=counts.__getitem__, reverse=True):
        # Many small batches would make a page of pictures, and save little.
        if left <= most or counts[number] < most / 20:
            break
        require_qt()
        from explorer.render.pictures import transparent_png

        kind, run = runs[number]
        scale = min(pixels_per_unit, _MAX_SIDE / max(scene.width, scene.height))
        png = transparent_png(replace(scene, items=run), scale)
        runs[number] = kind, [Picture((0, 0, scene.width, scene.height), png)]
        left, gone[kind] = left - counts[number], gone.get(kind, 0) + counts[number]
    return replace(scene, items=[item for _, run in runs for item in run]), gone
