"""What weights that were trained on the task node say of each node."""

import numpy as np

from explorer.analysis.run import Run
from explorer.analysis.targets import column_target
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models.runtime.network import to_numpy
from explorer.training.supervised import head_outputs


def node_outputs(run: Run) -> Array | None:
    """A row of logits for each node, or its one number. None where the head no longer fits, as with other anchors."""
    network = run.network
    rows, row_of = run.embeddings(run.depth)
    weights = network.weights
    if rows.shape[1] != len(weights["head.mean"]):
        return None
    outputs = head_outputs(weights, (network.tensor(rows) - weights["head.mean"]) / weights["head.spread"])
    shift, scale = weights.get("head.target", (0, 1))
    return to_numpy(outputs * scale + shift)[row_of]


def mistakes(graph: Graph, name: str, predicted: Array) -> Array:
    """The nodes that have a label, and another than the `predicted` one."""
    if name in graph.node_data:
        known = column_target("node", name, graph.node_data[name])
        if not known.is_regression:
            return known.items[np.array(known.label_names)[known.labels] != predicted[known.items]]
    return np.zeros(0, dtype=np.int64)
