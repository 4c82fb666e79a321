"""Puts pictures in the place of batches that hold too many shapes for a vector file.

matplotlib paints them, so that SVG and TikZ need no Qt.
"""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from explorer import progress
from explorer.arrays import Array
from explorer.scene.items import SHAPES, Boxes, Item, Lines, Marks, Picture, Polygons, Scene
from explorer.scene.palette import channels
from explorer.scene.transforms import flattened

_MAX_SIDE = 6000
#: At this resolution matplotlib's points, in which it takes the widths of lines, are pixels.
_DPI = 72
_TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_STEPS = np.linspace(0, 1, 17)
#: The weight of each of a cubic curve's four control points, at each step along it.
_BEZIER = np.column_stack([(1 - _STEPS) ** 3, 3 * _STEPS * (1 - _STEPS) ** 2, 3 * _STEPS**2 * (1 - _STEPS), _STEPS**3])
_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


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


def _rgba(colours: int | Array) -> Array:
    codes = np.atleast_1d(np.asarray(colours, dtype=np.uint32))
    return np.column_stack([channels(codes), codes >> 24]) / 255


def _mark_outlines(marks: Marks) -> list[Array]:
    outlines = [_CIRCLE if outline is None else outline for outline in SHAPES]
    shapes = np.broadcast_to(marks.shapes, len(marks.centres))
    return [centre + marks.radius * outlines[shape] for centre, shape in zip(marks.centres, shapes, strict=True)]


def _collection(item: Item, scale: float) -> Any:
    from matplotlib.collections import LineCollection, PolyCollection

    if isinstance(item, Lines):
        points = item.points.reshape(len(item.points), -1, 2)
        if points.shape[1] == 4:
            points = _BEZIER @ points
        style: Any = (0, item.dash) if item.dash else "solid"
        return LineCollection(list(points), colors=_rgba(item.colour), linewidths=item.width * scale, linestyles=style)
    if isinstance(item, Polygons):
        return PolyCollection(list(item.corners), facecolors=_rgba(item.fill), linewidths=0)
    assert isinstance(item, Marks | Boxes)
    if isinstance(item, Marks):
        outlines = _mark_outlines(item)
    else:
        outlines = list(item.rects[:, None, :2] + _UNIT_SQUARE * item.rects[:, None, 2:])
    # Smoothing the borders of cells that touch would leave seams between them.
    smooth = isinstance(item, Marks) or bool(item.stroke)
    colours = {"facecolors": _rgba(item.fill), "edgecolors": _rgba(item.stroke)}
    return PolyCollection(outlines, linewidths=item.width * scale, antialiaseds=smooth, **colours)  # type: ignore[arg-type]


def _transparent_png(items: Sequence[Item], width: float, height: float, scale: float) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width * scale / _DPI, height * scale / _DPI), dpi=_DPI, facecolor="none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for item in items:
        if _shapes(item)[1]:
            collection = _collection(item, scale)
            collection.set_snap(False)
            axes.add_collection(collection, autolim=False)
    png = io.BytesIO()
    FigureCanvasAgg(figure).print_png(png)
    return png.getvalue()


def rasterised(scene: Scene, most: int, pixels_per_unit: float) -> tuple[Scene, dict[str, int]]:
    """The scene with at most `most` shapes as vectors, and how many of each kind became pixels. Text stays text."""
    batches = [list(batch) for _, batch in groupby(flattened(scene.items), lambda item: _shapes(item)[0])]
    counts = [sum(_shapes(item)[1] for item in batch) for batch in batches]
    scale = min(pixels_per_unit, _MAX_SIDE / max(scene.width, scene.height))
    vectors_left = sum(counts)
    as_pixels: dict[str, int] = {}
    for number in sorted(range(len(batches)), key=lambda number: counts[number], reverse=True):
        # Many small batches would make a page of pictures, and save little.
        if vectors_left <= most or counts[number] < most / 20:
            break
        kind, _ = _shapes(batches[number][0])
        progress.report(f"Painting {counts[number]:,} {kind}")
        png = _transparent_png(batches[number], scene.width, scene.height, scale)
        batches[number] = [Picture((0, 0, scene.width, scene.height), png)]
        vectors_left -= counts[number]
        as_pixels[kind] = as_pixels.get(kind, 0) + counts[number]
    return replace(scene, items=[item for batch in batches for item in batch]), as_pixels
