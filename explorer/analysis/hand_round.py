"""Checks a round of 1-WL that a student has worked out by hand. Only the partition counts, and not the colours."""

from itertools import combinations
from typing import NamedTuple

from explorer.analysis.run import Run
from explorer.arrays import Array

#: The colour of a node that has none yet.
UNPAINTED = -1


class Slip(NamedTuple):
    """Two nodes that cannot both be right."""

    earlier: int
    node: int
    #: True if they belong together and were given two colours; False if they belong apart and were given one.
    belong_together: bool


def first_slip(run: Run, round_number: int, colours: Array) -> Slip | None:
    """The first painted node that disagrees with one before it."""
    right = run.wl.ideal(round_number)
    painted = [node for node, colour in enumerate(colours) if colour != UNPAINTED]
    for earlier, node in sorted(combinations(painted, 2), key=lambda pair: pair[1]):
        belong_together = bool(right[earlier] == right[node])
        if belong_together != (colours[earlier] == colours[node]):
            return Slip(earlier, node, belong_together)
    return None
