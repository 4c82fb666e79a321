"""A graph's nodes coloured by the error of their predictions."""

import numpy as np

from explorer.analysis.audit.forced_errors import CONTRADICTED, FORCED, NOT_FORCED, RIGHT, ForcedErrors
from explorer.prose import short_number
from explorer.scene.colouring import NodeColours, Swatch, quiet_colour
from explorer.scene.items import Overlay
from explorer.scene.palette import PALETTE, Theme, sequential

_KINDS = {
    RIGHT: ("sky", "right"),
    NOT_FORCED: ("red", "wrong, not forced"),
    CONTRADICTED: ("yellow", "wrong, contradicted by another label"),
    FORCED: ("indigo", "wrong, forced by a collision"),
}


def error_colours(errors: ForcedErrors, node_count: int, theme: Theme) -> NodeColours:
    """Classes by the kind of error, and numbers by its size. Nodes without a prediction are quiet."""
    fills = np.full(node_count, quiet_colour(theme), dtype=np.uint32)
    nodes = errors.target.items
    if errors.target.is_regression:
        sizes = np.abs(errors.predictions.values - errors.target.values)
        largest = sizes.max() or 1.0
        fills[nodes] = sequential(sizes / largest, theme)
        shares = np.linspace(0, 1, 4)
        legend = [
            Swatch(int(colour), f"off by {short_number(share * largest, 2)}")
            for colour, share in zip(sequential(shares, theme), shares, strict=True)
        ]
    else:
        legend = []
        for kind, (hue, meaning) in _KINDS.items():
            fills[nodes[errors.kinds == kind]] = PALETTE[hue]
            if errors.count(kind):
                legend.append(Swatch(PALETTE[hue], f"{meaning} ({errors.count(kind):,})"))
    if len(nodes) < node_count:
        legend.append(Swatch(quiet_colour(theme), f"not scored ({node_count - len(nodes):,})"))
    return NodeColours(fills, tuple(legend))


def error_overlay(errors: ForcedErrors, colours: NodeColours) -> Overlay:
    caption = "Light blue is right. Orange is wrong, yellow is contradicted by another label, and indigo is forced."
    if errors.target.is_regression:
        caption = "Each node is coloured by the size of its error."
    return Overlay(fills=colours.fills, badges={}, caption=caption)
