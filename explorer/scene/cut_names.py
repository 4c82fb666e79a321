"""Names that their place cuts short show whole under the mouse."""

from collections.abc import Iterator
from dataclasses import replace

from explorer.scene.items import ANCHOR_SHARES, Hotspot, Rect, Scene, Texts
from explorer.scene.lettering import CutText, text_width
from explorer.scene.transforms import flattened


def cut_texts(scene: Scene) -> Iterator[tuple[CutText, Rect]]:
    for item in flattened(scene.items):
        if not isinstance(item, Texts):
            continue
        for (x, y), string in zip(item.points, item.strings, strict=True):
            if isinstance(string, CutText):
                width = text_width(string, item.size, item.bold)
                left = float(x - width * ANCHOR_SHARES[item.anchor])
                yield string, (left, float(y - 0.6 * item.size), width, 1.2 * item.size)


def with_whole_names(scene: Scene) -> Scene:
    """A cut name gets a hint that holds it all. A click on it does what it did before."""
    added = []
    for text, rect in cut_texts(scene):
        x, y, width, height = rect
        below = scene.spot_at(x + width / 2, y + height / 2)
        if below is None:
            added.append(Hotspot(rect, hint=text.whole))
        elif text.whole not in below.hint:
            hint = f"{text.whole}. {below.hint}" if below.hint else text.whole
            added.append(replace(below, rect=rect, hint=hint))
    return replace(scene, hotspots=[*scene.hotspots, *added]) if added else scene
