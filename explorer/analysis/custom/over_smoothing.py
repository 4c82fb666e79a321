"""Whether the rows of the user's model draw together layer after layer."""

import numpy as np

from explorer.analysis.custom.finding import ALL_WEIGHTS, OTHER_SEEDS, THESE_WEIGHTS, Finding, Kind, other_seeds
from explorer.analysis.run import Run
from explorer.models.custom.trace import Trace

#: In fewer layers, a steady fall cannot be told from what any first layers do.
_MIN_LAYERS = 6
#: The spread must end below this share of its peak, and at least halve over the second half of the layers.
_SMOOTH = 0.2
_STILL_FALLING = 0.5
#: Below these, a spread is nothing to start from, and nothing that can still fall.
_LEAST_PEAK = 0.01
_GONE = 1e-4


def _spreads(trace: Trace) -> list[float]:
    """From the input on. Each layer counts with the scaling under which it is the smoother."""
    return [min(step.spreads) for step in (trace.steps[0], *trace.message_passing_layers)]


def _smooth_from(trace: Trace) -> int | None:
    """The layer from which the spread stays low, if it falls steadily."""
    spreads = _spreads(trace)
    peak = max(spreads)
    if len(spreads) <= _MIN_LAYERS or peak < _LEAST_PEAK or spreads[-1] > _SMOOTH * peak:
        return None
    if spreads[-1] > max(_STILL_FALLING * spreads[len(spreads) // 2], _GONE):
        return None
    return int(np.flatnonzero(np.array(spreads) > _SMOOTH * peak)[-1]) + 1


def over_smoothing(run: Run) -> Finding | None:
    own = run.own
    layer = _smooth_from(own.trace)
    if layer is None:
        return None
    is_general = all(_smooth_from(own.with_seed(seed).trace) is not None for seed in other_seeds(run))
    if not is_general and not own.source.has_own_weights:
        return Finding("plain", "Smoothing", f"Its rows draw together from layer {layer} on, but not with every seed.")
    spreads = _spreads(own.trace)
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
