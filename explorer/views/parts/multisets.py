"""What the hash tables of 1-WL share: the labels of a round, and a node's multiset as tokens between braces."""

import numpy as np

from explorer.analysis.messages import Message, heard
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count
from explorer.prose import counted, short_number
from explorer.refinement.structure import Structure
from explorer.scene.items import Rect
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import mixed
from explorer.scene.table import Drawn
from explorer.views.parts.cells import kind_style, token_radius

_MAX_IN_MULTISET = 12


def first_fresh_label(run: Run, layer: int, colouring: str = "ideal") -> int:
    """Where a round's labels start if, as in textbooks, no round uses a label of an earlier one."""
    return sum(class_count(run.classes(earlier, colouring)) for earlier in range(layer))


def _draw_multiset(
    page: Page, structure: Structure, before: Array, node: int, radius: float, area: Rect, fills: Array | None
) -> float:
    """Returns the right end."""
    muted = page.theme.muted
    left, top, width, height = area
    messages = heard(structure, node, before)
    y = top + height / 2

    def draw(on: Page, x: float, message: Message) -> float:
        number = int(before[message.senders[0]])
        count = len(message.senders)
        if message.kind is not None:
            label = fitted(structure.kind_names[message.kind], SMALL, 70)
            x = on.text(x + 4, y, label, SMALL, int(mixed(kind_style(structure, message.kind)[0], page.theme.ink, 0.5)))
        if message.factor is not None:
            x = on.text(x + 4, y, f"{short_number(message.factor, 3)}·", SMALL)
        spelt_out = count <= 4 and len(messages) <= 3 and message.kind is None
        for _ in range(count if spelt_out else 1):
            x = on.token(x + 2, y, number, radius, None if fills is None else fills[message.senders[0]])
        if count > 1 and not spelt_out:
            x = on.text(x + 1, y, f"×{count:,}", SMALL) + 2
        return x

    x = page.text(left, y, "{", colour=muted)
    for place, message in enumerate(messages):
        closing = 10 if place == len(messages) - 1 else 48
        if place == _MAX_IN_MULTISET or draw(page.column(0), x, message) + closing > left + width + 0.5:
            rest = sum(len(other.senders) for other in messages[place:])
            whole = counted(rest, "message")
            is_all = not place and x + text_width(whole, SMALL) + 13 <= left + width
            x = page.text(x + 3, y, whole if is_all else f"+{rest:,}", SMALL, muted)
            break
        x = draw(page, x, message)
    return page.text(x + 1, y, "}", colour=muted)


def multiset_cell(
    page: Page, structure: Structure, before: Array, node: int, height: float, fills: Array | None = None
) -> Drawn:
    """The labels that the neighbours of `node` have in `before`, in the `fills` of those nodes if given."""
    radius = token_radius(height)
    width = _draw_multiset(page.column(0), structure, before, node, radius, (0, 0, np.inf, height), fills) + 1
    return Drawn(
        lambda page, area: _draw_multiset(page, structure, before, node, radius, area, fills),
        min(width, 108 if page.width > 420 else 84),
        width + 38,
    )
