"""Motion inside a Scene: key frames that are built once, and blended for every frame in between."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.scene.items import Colours, Group, Item, Scene

_LENGTHS = ("centres", "points", "corners", "rects", "radius", "width", "size")
_COLOURS = ("fill", "stroke", "colour")


class KeyFrame(NamedTuple):
    #: From 0, when the layer starts, to 1, when it is finished.
    phase: float
    items: Sequence[Item]


@dataclass(frozen=True)
class Animated(Group):
    """A group that moves while `layer` plays. `items` is its finished state, which is all that a still figure shows.

    All key frames hold the same kinds of item, with the same numbers of members. `items` takes over after the last.
    """

    layer: int = 0
    key_frames: Sequence[KeyFrame] = ()


def invisible(colours: Colours) -> Any:
    """The same colours with no opacity, to fade in from."""
    return colours & 0x00FFFFFF


def _blended_colours(start: Colours, end: Colours, share: float) -> Colours:
    first, last = (np.array(colours, dtype=np.uint32, ndmin=1)[:, None].view(np.uint8) for colours in (start, end))
    colours = np.rint(first * (1 - share) + last * share).astype(np.uint8).view(np.uint32)[:, 0]
    return colours if np.ndim(start) or np.ndim(end) else int(colours[0])


def _is_constant(start: Any, end: Any) -> bool:
    if isinstance(start, np.ndarray) and isinstance(end, np.ndarray):
        return start.tobytes() == end.tobytes()  # much quicker than numpy's comparison, for a few members
    return not isinstance(start, np.ndarray) and not isinstance(end, np.ndarray) and bool(start == end)


def _blended(start: Item, end: Item, share: float) -> Item:
    changes: dict[str, Any] = {}
    for name, last in vars(end).items():
        first = getattr(start, name)
        if name in _LENGTHS and not _is_constant(first, last):
            changes[name] = first * (1 - share) + last * share
        elif name in _COLOURS and not _is_constant(first, last):
            changes[name] = _blended_colours(first, last, share)
    nearer = start if share < 0.5 else end
    return replace(nearer, **changes) if changes else nearer


def _frame(group: Animated, phase: float) -> Sequence[Item]:
    if phase < 1:
        for before, after in pairwise(group.key_frames):
            if phase <= after.phase:
                share = max(phase - before.phase, 0) / (after.phase - before.phase)
                eased = share * share * (3 - 2 * share)
                return [_blended(start, end, eased) for start, end in zip(before.items, after.items, strict=True)]
    return group.items


def _items_at(items: Iterable[Item], layer: int, phase: float) -> list[Item]:
    shown: list[Item] = []
    for item in items:
        if isinstance(item, Animated):
            # A scene of another layer rests at its start or its end, so nothing jumps while the next is being built.
            shown.append(Group(item.x, item.y, _frame(item, layer - item.layer + phase), item.scale))
        elif isinstance(item, Group):
            shown.append(replace(item, items=_items_at(item.items, layer, phase)))
        else:
            shown.append(item)
    return shown


def at_phase(scene: Scene, layer: int, phase: float) -> Scene:
    """The still picture at `phase` of the way from the layer before to `layer`."""
    return replace(scene, items=_items_at(scene.items, layer, phase))


def is_animated(items: Iterable[Item]) -> bool:
    groups = (item for item in items if isinstance(item, Group))
    return any(isinstance(group, Animated) or is_animated(group.items) for group in groups)
