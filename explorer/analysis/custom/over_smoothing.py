"""Whether the rows of the user's model draw together layer after layer."""

import numpy as np

from explorer.analysis.custom.finding import ALL_WEIGHTS, OTHER_SEEDS, THESE_WEIGHTS, Finding, Kind, other_seeds
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models.custom.trace import Trace

#: In fewer layers, a steady fall cannot be told from what any first layers do.
_MIN_LAYERS = 6
#: The spread must end below this share of its peak, and below half of what the first three layers leave of it.
_SMOOTH = 0.15
_FIRST_LAYERS = 3
#: Below these, a spread is nothing to start from, and nothing that can still fall.
_LEAST_PEAK = 0.01
_GONE = 1e-4


def _falling_spreads(trace: Trace) -> Array | None:
    """The spread from the input on, under a scaling of the rows that makes it fall steadily, if there is one."""
    layers = [trace.steps[0], *trace.message_passing_layers]
    if len(layers) <= _MIN_LAYERS:
        return None
    for spreads in np.array([step.spreads for step in layers]).T:
        end = np.median(spreads[-(len(layers) // 4) :])
        keeps_falling = end <= max(spreads[_FIRST_LAYERS] / 2, _GONE)
        if spreads.max() >= _LEAST_PEAK and end <= _SMOOTH * spreads.max() and keeps_falling:
            return spreads
    return None


def over_smoothing(run: Run) -> Finding | None:
    own = run.own
    spreads = _falling_spreads(own.trace)
    if spreads is None:
        return None
    peak = int(spreads.argmax())
    layer = peak + int(np.argmax(spreads[peak:] <= _SMOOTH * spreads[peak]))
    is_general = all(_falling_spreads(own.with_seed(seed).trace) is not None for seed in other_seeds(run))
    if not is_general and not own.source.has_own_weights:
        return Finding("plain", "Smoothing", f"Its rows draw together from layer {layer} on, but not with every seed.")
    step = own.trace.layers[layer]
    scope = f"So it is with {OTHER_SEEDS} other sets of weights." if is_general else "Not all other weights do this."
    text = (
        f"The spread of its rows falls from {max(spreads):.2g} to {spreads[layer]:.2g} by layer {layer}, "
        f"{step.described}, and to {spreads[-1]:.2g} by layer {len(spreads) - 1}: connected nodes end up nearly alike. "
        f"{scope} Fewer layers or skip connections keep them apart."
    )
    witness = own.sample[0]
    nodes = tuple(witness.edge_index[:, :1].ravel().tolist())
    return Finding(
        "bad",
        "Over-smoothing",
        text,
        nodes=tuple(int(witness.nodes[row]) for row in nodes),
        kind=Kind.OVER_SMOOTHING.value,
        where=step.where,
        graphs=(int(witness.graphs[0]),),
        step=step.index,
        scope=ALL_WEIGHTS if is_general else THESE_WEIGHTS,
    )
