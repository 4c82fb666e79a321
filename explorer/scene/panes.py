"""Parts of a page that stand side by side in a wide room, and below each other in a narrow or tall one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from explorer.scene.cut_names import cut_texts
from explorer.scene.items import Scene
from explorer.scene.page import Page

_ACROSS_GAP = 22.0
_DOWN_GAP = 10.0
#: A room is wide when its width is at least this many times its height.
_WIDE = 1.2
#: A few steps, so that type keeps its size from one click to the next.
_MAGNIFICATIONS = (1.35, 1.2)


class Pane(NamedTuple):
    #: Fills a page of its own, which has the pane's width and height. It may be called more than once.
    draw: Callable[[Page], object]
    #: The least width. Side by side, panes share the room in proportion to it.
    width: float = 260.0
    #: Its share of the height when stacked. With 0 it takes just what it needs, and leaves the rest to the others.
    stretch: float = 1.0


def _width_beside(parts: tuple[Pane, ...]) -> float:
    return sum(part.width for part in parts) + _ACROSS_GAP * (len(parts) - 1)


def _fit_side_by_side(page: Page, parts: tuple[Pane, ...]) -> bool:
    return page.inner_width >= _width_beside(parts) and page.inner_width >= _WIDE * page.room


def beside(page: Page, *parts: Pane) -> None:
    """Side by side, however narrow the page."""
    scale = (page.inner_width - _ACROSS_GAP * (len(parts) - 1)) / sum(part.width for part in parts)
    columns = [page.column(part.width * scale, page.room) for part in parts]
    for part, column in zip(parts, columns, strict=True):
        part.draw(column)
    page.side_by_side(columns, _ACROSS_GAP)


def _stacked(page: Page, parts: tuple[Pane, ...]) -> None:
    room = page.room - _DOWN_GAP * (len(parts) - 1)
    stretch = sum(part.stretch for part in parts)
    scenes = {}
    # The least stretchy are drawn first, and whatever they leave goes to those after them.
    for number, part in sorted(enumerate(parts), key=lambda entry: entry[1].stretch):
        row = page.column(page.inner_width, room * part.stretch / stretch if part.stretch else 0)
        part.draw(row)
        scenes[number] = row.scene()
        room -= scenes[number].height
        stretch -= part.stretch
    for number in range(len(parts)):
        if number:
            page.y += _DOWN_GAP
        page.place(scenes[number], page.margin, page.y)
        page.y += scenes[number].height


def _arranged(page: Page, parts: tuple[Pane, ...], are_beside: bool, scale: float) -> Scene:
    body = page.column(page.inner_width / scale, page.room / scale)
    body.may_magnify = False  # or panes within panes would differ in their type
    if are_beside:
        beside(body, *parts)
    else:
        _stacked(body, parts)
    return body.scene()


def _cut_names(scene: Scene) -> int:
    return len(list(cut_texts(scene)))


def panes(page: Page, *parts: Pane) -> None:
    """Share the page's remaining room among the panes.

    Panes that would leave much of it blank are drawn again, all magnified alike, as far as their least widths allow.
    """
    are_beside = len(parts) == 1 or _fit_side_by_side(page, parts)
    scene = _arranged(page, parts, are_beside, 1)
    least_width = _width_beside(parts) if are_beside else max(part.width for part in parts)
    most = min(page.room / max(scene.height, 1), page.inner_width / least_width)
    scale = 1.0
    for tried in _MAGNIFICATIONS if page.may_magnify else ():
        if tried > most:
            continue
        larger = _arranged(page, parts, are_beside, tried)
        fits = larger.width * tried <= page.inner_width + 0.01 and larger.height * tried <= page.room + 0.01
        if fits and _cut_names(larger) <= _cut_names(scene):
            scene = larger
            scale = tried
            break
    page.place(scene, page.margin, page.y, scale)
    page.y += scene.height * scale


def grid(
    page: Page, cells: Sequence[Callable[[Page], object]], across: int, least_height: float, gap: float = 8.0
) -> None:
    """Share the page's remaining room among equal cells, `across` of them to a row."""
    rows = -(-len(cells) // across)
    width = (page.inner_width - gap * (across - 1)) / across
    height = max((page.room - gap * (rows - 1)) / rows, least_height)
    for start in range(0, len(cells), across):
        if start:
            page.y += gap
        columns = []
        for draw in cells[start : start + across]:
            columns.append(page.column(width, height))
            draw(columns[-1])
        page.side_by_side(columns, gap)
