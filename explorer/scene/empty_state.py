"""What a view shows in place of its content: a sketch, why there is nothing yet, and what to do next."""

from collections.abc import Sequence

import numpy as np

from explorer.scene.items import Group, Item, Lines, Marks
from explorer.scene.lettering import wrapped
from explorer.scene.page import GAP, ROW, SIZE, Button, Page
from explorer.scene.palette import Theme, mixed

_TITLE = 16.0
_LEADING = 1.45
_LONGEST_LINE = 380.0
_BUTTON_SCALE = 1.2
_PADDING = 12.0
#: The sketch is this high at a scale of 1. It is left out of a room that cannot hold half of that.
SKETCH_HEIGHT = 110.0
_MAX_SKETCH_SCALE = 1.6
_SKETCH_NODES = np.array([[0.0, 52], [-62, 22], [-50, 84], [56, 16], [66, 78]])


def sketch(theme: Theme) -> list[Item]:
    """A node that waits for its neighbours' messages."""
    centre, *_ = _SKETCH_NODES
    neighbours = _SKETCH_NODES[1:]
    faint = int(mixed(theme.panel, theme.accent, 0.3))
    edges = np.hstack([np.broadcast_to(centre, neighbours.shape), neighbours])
    return [
        Lines(edges, theme.rule, 2),
        Marks((neighbours + centre) / 2, 3.5, faint),
        Marks(neighbours, 11, faint),
        Marks(centre[None], 17, theme.background, 0, theme.accent, 2),
    ]


def _centred_lines(page: Page, text: str, size: float, colour: int, bold: bool = False) -> None:
    for line in wrapped(text, size, min(page.width, _LONGEST_LINE), bold):
        page.text(page.width / 2, page.y + size * _LEADING / 2, line, size, colour, "middle", bold)
        page.y += size * _LEADING


def _centred_buttons(page: Page, buttons: Sequence[Button]) -> None:
    wanted = sum(button.width + 4 for button in buttons) - 4
    row = page.column(min(wanted, page.width / _BUTTON_SCALE))
    row.buttons(buttons)
    page.y += 2 * GAP
    page.place(row.scene(), (page.width - row.width * _BUTTON_SCALE) / 2, page.y, _BUTTON_SCALE)
    page.y += max(row.y - 4, ROW) * _BUTTON_SCALE


def empty_state(page: Page, title: str, text: str, buttons: Sequence[Button] = ()) -> None:
    """In the middle of a card that takes the page's remaining room."""
    theme = page.theme
    words = page.column(page.inner_width - 2 * _PADDING)
    if title:
        _centred_lines(words, title, _TITLE, theme.ink, bold=True)
        words.y += GAP
    _centred_lines(words, text, SIZE, theme.muted if title else theme.ink)
    if buttons:
        _centred_buttons(words, buttons)
    x, y, width, height = page.picture(words.y + 2 * _PADDING)
    page.box((x, y, width, height), theme.panel, rounding=10)
    spare = height - words.y - 2 * _PADDING
    scale = min(spare / SKETCH_HEIGHT, max(spare / 3 / SKETCH_HEIGHT, 1), _MAX_SKETCH_SCALE)
    sketch_height = scale * SKETCH_HEIGHT if scale >= 0.5 else 0
    top = y + (height - words.y - sketch_height) / 2
    if sketch_height:
        page.add(Group(x + width / 2, top, sketch(theme), scale))
    page.place(words.scene(), x + _PADDING, top + sketch_height)
