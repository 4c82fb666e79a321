"""Checks that training fits in memory before it starts."""

from explorer.analysis.run import Run
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.runtime.devices import require_memory

#: Each weight has a gradient, two moments and a copy from the best epoch.
_COPIES_OF_A_WEIGHT = 5
#: The rows per node, and per arc that has a message of its own, which a layer keeps for the backward pass.
_ROWS_KEPT = 8


def estimated_bytes(run: Run, copies: int = 1) -> int:
    """`copies` sets of weights learn side by side, each with its own input."""
    arcs = run.prepared
    nodes = run.graph.node_count
    own_messages = len(arcs.senders) if arcs.kind_names or run.model.reads_relations else 0
    states = _ROWS_KEPT * (run.depth * (nodes + own_messages) * run.settings.width + nodes * arcs.input_width)
    weights = sum(weight.numel() for weight in run.network.weights.values())
    numbers = states + copies * (_COPIES_OF_A_WEIGHT * weights + nodes * arcs.input_width)
    return numbers * run.settings.bytes_per_number


def sized_run(graph: Graph, settings: Settings, copies: int = 1) -> Run:
    """The run to train, with its depth as a number so that the weights fit whatever is drawn later."""
    run = Run(graph, settings)
    if run.depth != settings.layers:
        run = Run(graph, settings.changed(layers=run.depth))
    if run.network.device.type != "cuda":  # a GPU says for itself when it runs out
        require_memory(estimated_bytes(run, copies), "train a narrower or shallower model")
    return run
