"""What weights that were trained on the task node say of each node."""

import numpy as np

from explorer.analysis.audit.forced_errors import ForcedErrors, find_forced_errors
from explorer.analysis.audit.predictions import Predictions
from explorer.analysis.run import Run
from explorer.analysis.splits import RANDOM
from explorer.analysis.targets import column_target
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models.runtime.network import to_numpy
from explorer.training.record import TrainingRecord
from explorer.training.supervised import head_outputs
from explorer.training.targets import training_target
from explorer.training.tasks import choose_splits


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


def node_errors(run: Run, record: TrainingRecord, only_test: bool) -> ForcedErrors | None:
    """The errors of the run's weights, on the test nodes of their split or on all. None as in `node_outputs`."""
    outputs = node_outputs(run)
    if outputs is None:
        return None
    target, _ = training_target(run.graph, "node", record.target)
    places = np.arange(len(target.items))
    if only_test:
        [split] = choose_splits(run.graph, target, record.split or RANDOM, run.settings.seed).splits
        places = split["test"]
    outputs = outputs[target.items[places]]
    values = outputs[:, 0].astype(np.float64) if target.is_regression else outputs.argmax(axis=1)
    classes = np.arange(len(target.items)) if run.verdict == "statistical" else target.classes(run, run.depth)
    return find_forced_errors(target, classes, Predictions(record.model, places, values))
