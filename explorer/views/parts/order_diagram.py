"""Where the boxes and arrows of a partial order go: the weakest at the bottom, and equals side by side."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis.hierarchy import Group

#: Between equals, for their sign; and the least between others.
EQUALS_GAP = 10.0
_GAP = 4.0


class Diagram(NamedTuple):
    #: The groups of each level, from the bottom up.
    levels: list[list[Group]]
    #: The left edge of each model's box.
    lefts: dict[str, float]
    centres: dict[Group, float]

    def level_of(self, group: Group) -> int:
        return next(number for number, groups in enumerate(self.levels) if group in groups)


def _levels(covers: Sequence[tuple[Group, Group]]) -> list[list[Group]]:
    """Each group stands as low as it can. Long arrows start at the right, where nothing is in their way."""
    level = {group: 0 for arrow in covers for group in arrow}
    for _ in range(len(level)):
        for weaker, stronger in covers:
            level[stronger] = max(level[stronger], level[weaker] + 1)

    def reach(group: Group) -> int:
        return max((level[stronger] for weaker, stronger in covers if weaker == group), default=0)

    count = max(level.values(), default=-1) + 1
    return [sorted((group for group in level if level[group] == number), key=reach) for number in range(count)]


def arranged(covers: Sequence[tuple[Group, Group]], widths: Mapping[str, float], room: float) -> Diagram | None:
    """None where a level does not fit in the room, to the left of the arrows that pass it."""
    diagram = Diagram(_levels(covers), {}, {})
    for level, groups in enumerate(diagram.levels):
        passing = [
            diagram.centres[weaker]
            for weaker, stronger in covers
            if diagram.level_of(weaker) < level < diagram.level_of(stronger)
        ]
        free = min(passing) - 2 * _GAP if passing else room
        spans = [sum(widths[name] + EQUALS_GAP for name in group) - EQUALS_GAP for group in groups]
        spare = free - sum(spans)
        if spare < _GAP * (len(groups) - 1):
            return None
        gap = spare / max(len(groups) - 1, 1)
        x = 0.0
        if len(groups) == 1:
            below = [diagram.centres[weaker] for weaker, stronger in covers if stronger == groups[0]]
            middle = float(np.median(below)) if below else room / 2
            x = float(np.clip(middle - spans[0] / 2, 0, spare))
        for group, span in zip(groups, spans, strict=True):
            diagram.centres[group] = x + span / 2
            for name in group:
                diagram.lefts[name] = x
                x += widths[name] + EQUALS_GAP
            x += gap - EQUALS_GAP
    return diagram
