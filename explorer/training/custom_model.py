"""Trains the user's own module as it was written. Nothing is added to it, so its state dict is all that is learned."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.analysis.audit.leakage import Twins, find_twins
from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.custom.construction import seeded
from explorer.models.custom.differentiable import DifferentiableCall
from explorer.models.custom.user_code import blaming
from explorer.models.runtime.network import to_numpy
from explorer.prose import counted
from explorer.training.learner import TrainingSetUp, require_finite
from explorer.training.plan import OWN_MODEL_TASKS, Plan
from explorer.training.predictor import Evaluation, Predictor
from explorer.training.splits import Split, stream
from explorer.training.targets import training_target, without_target
from explorer.training.tasks import choose_splits, item_names, require_labelled_graphs

if TYPE_CHECKING:
    from torch import Tensor

#: Graphs go in together up to about this many nodes, which bounds the memory of a backward pass.
_BATCH_NODES = 3000
_LEAST_PROBABILITY = 1e-7


class OutputReading(NamedTuple):
    """How the module's output is read as a prediction."""

    #: The number of classes, or 0 in regression.
    classes: int
    width: int
    #: "softmax" or "sigmoid" where the output holds probabilities, and otherwise "".
    squashing: str

    @classmethod
    def of(cls, run: Run, classes: int) -> OutputReading:
        trace = run.own.trace
        last = {step.operation.lower() for step in trace.steps if step.sketch is trace.output.sketch}
        squashing = next((name for name in ("softmax", "sigmoid") if name in last and classes), "")
        return cls(classes, trace.output.width, squashing)

    @property
    def is_one_logit(self) -> bool:
        return self.classes == 2 and self.width == 1

    @property
    def used_columns(self) -> int:
        return 1 if self.is_one_logit else max(self.classes, 1)

    def predictions(self, rows: Tensor) -> Tensor:
        """A logit for each class or, in regression, one number."""
        import torch

        rows = rows[:, : self.used_columns]
        if self.squashing == "softmax":
            rows = rows.clamp(min=_LEAST_PROBABILITY).log()
        elif self.squashing == "sigmoid":
            rows = rows.logit(_LEAST_PROBABILITY)
        return torch.cat([torch.zeros_like(rows), rows], dim=1) if self.is_one_logit else rows


class _Batch(NamedTuple):
    call: DifferentiableCall
    #: Places among the target's items, and the row of each in the call's output, once that is pooled if need be.
    items: Array
    rows: Array


class OwnModelLearner(Predictor):
    """A graph that is held out never shares a call with a training graph, so no batch statistic can leak from it."""

    def __init__(self, run: Run, reading: OutputReading, target: Target, split: Split, twins: Twins) -> None:
        import torch

        super().__init__(target, split, item_names(run.graph, target), twins, classes=None)
        self._run = run
        self._reading = reading
        self._call = run.own.differentiable(dtype="float32")
        self._known_batches: dict[bytes, list[_Batch]] = {}
        self._variance = float(target.values[split["train"]].var()) or 1.0
        self.weights = {}
        learning: set[int] = set()
        for name, weight in self._call.module.state_dict(keep_vars=True).items():
            if isinstance(weight, torch.Tensor):
                # A weight that two layers share is saved under both names, and learns once.
                self.weights[name] = weight.detach() if id(weight) in learning else weight
                learning.add(id(weight))
        if not any(weight.requires_grad for weight in self.weights.values()):
            raise ExplorerError(f"{run.label} has no weights that can learn")

    def _split_into_batches(self, items: Array) -> list[_Batch]:
        graph = self._run.graph
        members = self._target.items[items]
        owners = members if self._target.level == "graph" else graph.parts[members]
        # Files often list graphs class by class, which batch normalisation would pick up.
        graphs = stream(self._run.settings.seed, "batches").permutation(np.unique(owners))
        count = len(graphs)
        if count > 1 and self._run.own.can_batch:
            count = min(count, 1 + int(np.isin(graph.parts, graphs).sum()) // _BATCH_NODES)
        batches = []
        for chosen in np.array_split(graphs, count):
            call = self._call.on(chosen)
            in_rows = chosen if self._target.level == "graph" else call.nodes
            _, rows, places = np.intersect1d(in_rows, members, return_indices=True)
            batches.append(_Batch(call, items[places], rows))
        return batches

    def _batches(self, items: Array) -> list[_Batch]:
        key = items.tobytes()
        if key not in self._known_batches:
            self._known_batches[key] = self._split_into_batches(items)
        return self._known_batches[key]

    def _predict(self, batch: _Batch) -> Tensor:
        import torch
        from torch.nn.functional import embedding_bag

        rows = self._reading.predictions(batch.call().float()).cpu()
        if self._target.level != batch.call.level:
            starts = np.searchsorted(batch.call.batch.batch, np.arange(len(batch.call.batch.graphs)))
            readout = self._run.settings.readout
            rows = embedding_bag(torch.arange(len(rows)), rows.contiguous(), torch.from_numpy(starts), mode=readout)
        return rows[torch.from_numpy(batch.rows)]

    def _summed_error(self, predictions: Tensor, items: Array) -> Tensor:
        import torch
        from torch.nn.functional import cross_entropy

        if self._target.is_regression:
            values = torch.tensor(self._target.values[items], dtype=predictions.dtype)
            return (predictions[:, 0] - values).square().sum() / self._variance
        return cross_entropy(predictions, torch.tensor(self._target.labels[items], dtype=torch.int64), reduction="sum")

    def loss(self, epoch: int) -> Tensor:
        """Each batch's gradient is added up here, so that one batch is in memory at a time. The result is a leaf."""
        import torch

        run = self._run
        train = self._split["train"]
        total = 0.0
        with seeded(run.settings.seed + epoch):
            for batch in self._batches(train):
                self._call.module.train()
                error = self._summed_error(self._predict(batch), batch.items) / len(train)
                if not error.requires_grad:
                    raise ExplorerError(f"{run.label} cannot learn: no gradient leads from its output to its weights")
                with blaming(run.label, run.own.source.path, " (in the backward pass)"):
                    error.backward()
                total += float(error.detach())
        return torch.tensor(total, requires_grad=True)

    def _evaluate(self, groups: Split) -> dict[str, Evaluation]:
        import torch

        self._call.module.eval()
        found = {}
        for name, items in groups.items():
            batches = self._batches(items)
            with seeded(self._run.settings.seed):
                predictions = require_finite(torch.cat([self._predict(batch) for batch in batches]))
            order = np.concatenate([batch.items for batch in batches])
            loss = float(self._summed_error(predictions, order)) / len(items)
            outputs = np.zeros((len(self._target.items), predictions.shape[1]))
            outputs[order] = to_numpy(predictions)
            found[name] = Evaluation(outputs[items], loss)
        return found


def _fitting_reading(run: Run, target: Target) -> tuple[OutputReading, list[str]]:
    """Refuses an output that cannot answer the target. The notes say how the output is read."""
    if target.level == "node" and run.own.level == "graph":
        raise ExplorerError(f"{run.label} gives a row for each graph, so it fits the task graph, and not node")
    reading = OutputReading.of(run, len(target.label_names))
    if reading.width < reading.used_columns:
        raise ExplorerError(
            f"{run.label} gives {counted(reading.width, 'number')} for each {run.own.level}, and {target.name!r} has "
            f"{reading.classes:,} classes; give it an output for each class"
        )
    notes = []
    if reading.width > reading.used_columns:
        read_as = f"the first {reading.classes:,} are the logits" if reading.classes else "the first is the prediction"
        notes.append(f"Of the {reading.width:,} columns of its output, {read_as}.")
    if target.level != run.own.level:
        notes.append(f"It gives a row for each node, so a graph's prediction is their {run.settings.readout}.")
    return reading, notes


def set_up_own_model(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    """The tasks node and graph, on the same splits as a built-in model gets."""
    if plan.task not in OWN_MODEL_TASKS:
        raise ExplorerError(
            f"your own model is trained for the tasks node and graph, where its output is the prediction; "
            f"the task {plan.task} needs a built-in network such as gin"
        )
    if plan.task == "graph":
        require_labelled_graphs(graph, plan)
    target, what = training_target(graph, plan.task, plan.label)
    chosen = choose_splits(graph, target, plan.split, settings.seed)
    input_notes: list[str] = []
    if plan.task == "node":
        settings, input_notes = without_target(graph, settings, target.name)
    run = Run(graph, settings)
    reading, notes = _fitting_reading(run, target)
    twins = find_twins(run, target, chosen.splits)
    return TrainingSetUp(
        settings,
        [OwnModelLearner(run, reading, target, split, each) for split, each in zip(chosen.splits, twins, strict=True)],
        f"predict {what} of each {plan.task}",
        [*input_notes, *chosen.notes, *notes],
        target=target.name if plan.task == "node" else None,
        labels=target.label_names,
        split=chosen.name,
    )


def own_node_outputs(run: Run, classes: int) -> Array:
    """What the trained module says of each node: a row of logits or, with 0 classes, its one number."""
    import torch

    return to_numpy(OutputReading.of(run, classes).predictions(torch.from_numpy(run.own.output)))
