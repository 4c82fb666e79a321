"""Whole scenes changed: flattened, magnified, turned grey, or centred on a page."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from explorer.scene.items import (
    Boxes,
    Formula,
    Group,
    Hotspot,
    Item,
    Lines,
    Marks,
    Picture,
    Polygons,
    Rect,
    Scene,
    Texts,
)
from explorer.scene.palette import greyed


def flattened(items: Iterable[Item], x: float = 0, y: float = 0, scale: float = 1) -> Iterator[Item]:
    """The items scaled, then moved, with no groups left."""
    shift = np.array([x, y])

    def moved(rect: Rect) -> Rect:
        return x + rect[0] * scale, y + rect[1] * scale, rect[2] * scale, rect[3] * scale

    for item in items:
        match item:
            case Marks():
                centres = item.centres * scale + shift
                yield replace(item, centres=centres, radius=item.radius * scale, width=item.width * scale)
            case Lines():
                points = item.points * scale + np.tile(shift, item.points.shape[1] // 2)
                yield replace(item, points=points, width=item.width * scale)
            case Polygons():
                yield replace(item, corners=item.corners * scale + shift)
            case Boxes():
                rects = item.rects * scale + [x, y, 0, 0]
                yield replace(item, rects=rects, rounding=item.rounding * scale, width=item.width * scale)
            case Texts():
                yield replace(item, points=item.points * scale + shift, size=item.size * scale)
            case Formula():
                outlines = [outline * scale + shift for outline in item.outlines]
                yield replace(item, rect=moved(item.rect), size=item.size * scale, outlines=outlines)
            case Picture():
                yield replace(item, rect=moved(item.rect))
            case _:
                yield from flattened(item.items, x + item.x * scale, y + item.y * scale, scale * item.scale)


def _placed_hotspots(scene: Scene, x: float, y: float, scale: float) -> list[Hotspot]:
    hotspots = []
    for spot in scene.hotspots:
        left, top, width, height = (length * scale for length in spot.rect)
        hotspots.append(replace(spot, rect=(x + left, y + top, width, height)))
    return hotspots


def magnified(scene: Scene, factor: float) -> Scene:
    hotspots = _placed_hotspots(scene, 0, 0, factor)
    items = [Group(0, 0, scene.items, factor)]
    return replace(scene, width=scene.width * factor, height=scene.height * factor, items=items, hotspots=hotspots)


def in_grey(scene: Scene) -> Scene:
    def grey(item: Item) -> Item:
        colours = {name: greyed(getattr(item, name)) for name in ("fill", "stroke", "colour") if hasattr(item, name)}
        return replace(item, **{name: value if value.ndim else int(value) for name, value in colours.items()})  # type: ignore[arg-type]

    return replace(scene, items=list(map(grey, flattened(scene.items))), background=int(greyed(scene.background)))


def centred(scene: Scene, width: float, height: float) -> tuple[Scene, float]:
    """The scene in the middle of a page of that size, and the factor by which it had to shrink."""
    scale = min(1.0, width / scene.width, height / scene.height)
    placed = Group((width - scene.width * scale) / 2, (height - scene.height * scale) / 2, scene.items, scale)
    return Scene(width, height, [placed], scene.background, _placed_hotspots(scene, placed.x, placed.y, scale)), scale
