"""The stages of a layer. Its phase runs from 0 to 1."""

from typing import NamedTuple, TypeVar

from explorer.arrays import Array

#: How long a layer takes in an exported animation.
LAYER_SECONDS = 4.0
Share = TypeVar("Share", float, Array)


def ease(share: Share) -> Share:
    """From 0 to 1 with a gentle start and end."""
    return share * share * (3 - 2 * share)


class Span(NamedTuple):
    start: float
    end: float

    def share(self, phase: float) -> float:
        """0 before the span and 1 after it."""
        return min(max((phase - self.start) / (self.end - self.start), 0.0), 1.0)

    def eased(self, phase: float) -> float:
        return ease(self.share(phase))


SEND = Span(0.0, 0.36)
GATHER = Span(0.36, 0.5)
POOL = Span(0.5, 0.8)
UPDATE = Span(0.8, 1.0)

#: Within those: capsules open, messages land, the multiset changes shape, the capsule sinks into its node, and the
#: node changes colour. The gaps are pauses in which a capsule can be read.
OPENING = Span(0.0, 0.08)
LANDING = Span(0.36, 0.45)
POOLING = Span(0.53, 0.69)
CLOSING = Span(0.81, 0.9)
RECOLOURING = Span(0.86, 0.96)
