"""How a few nodes split into classes from layer to layer: a column for each layer, and a box for each class."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.arrays import Array
from explorer.prose import listed
from explorer.scene.items import Action, Rect, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import Theme, mixed

#: The height that the title and the layers' names take, and that which a node needs at least.
FRAME_HEIGHT = 66
MIN_ROW_HEIGHT = 18
_MAX_ROW_HEIGHT = 120
_MAX_TYPE_SIZE = 17
_GAP = 8


def _classes_in_order(classes: Array, order: Array) -> list[list[int]]:
    members: dict[int, list[int]] = {}
    for node in order.tolist():
        members.setdefault(int(classes[node]), []).append(node)
    return list(members.values())


def _draw_class(page: Page, rect: Rect, names: Sequence[str], size: float, is_current: bool) -> None:
    theme = page.theme
    x, y, width, height = rect
    fill = theme.panel
    edge = theme.rule
    if len(names) > 1:
        fill = int(mixed(theme.background, theme.bad, 0.16 if is_current else 0.08))
        edge = theme.bad if is_current else int(mixed(theme.background, theme.bad, 0.3))
    page.box((x, y + 1.5, width, height - 3), fill, edge, rounding=6)
    for place, name in enumerate(names):
        middle = y + (place + 0.5) * height / len(names)
        page.text(x + width / 2, middle, fitted(name, size, width - 6), size, anchor="middle")


def splitting_scene(
    nodes: Array,
    names: Sequence[str],
    classes_by_layer: Mapping[int, Array],
    titles: Mapping[int, str],
    current: int,
    size: tuple[float, float],
    theme: Theme,
    remark: str,
) -> Scene:
    """`names`, and the classes of each layer, have an entry for each of `nodes`."""
    page = Page(size[0], theme, height=size[1])
    page.caption("Layer by layer", remark)
    # Sorted by the first layer first, so that a node keeps its row as long as classes only split.
    order = np.lexsort(list(classes_by_layer.values())[::-1])
    pitch = (page.inner_width + _GAP) / len(classes_by_layer)
    width = pitch - _GAP
    heading_y = page.y + 8
    page.y += 18
    _, top, _, height = page.picture(MIN_ROW_HEIGHT * len(nodes), _MAX_ROW_HEIGHT * len(nodes))
    row_height = height / len(nodes)
    type_size = min(max(round(0.42 * row_height), SMALL), _MAX_TYPE_SIZE)
    for place, (layer, classes) in enumerate(classes_by_layer.items()):
        x = page.margin + place * pitch
        is_current = layer == current
        title = titles[layer]
        page.text(x + width / 2, heading_y, title, SMALL, theme.accent if is_current else theme.muted, "middle")
        y = top
        for members in _classes_in_order(classes, order):
            rect = x, y, width, row_height * len(members)
            member_names = [names[member] for member in members]
            _draw_class(page, rect, member_names, type_size, is_current)
            action = Action(select=tuple(nodes[members[:2]].tolist()), layer=layer)
            page.spot(rect, nodes[members], f"{listed(member_names)}, at {title}", action)
            y += row_height * len(members)
    return page.scene()
