"""The training loop that every task shares."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.models import Settings, TorchNetwork, find_model
from explorer.models.custom.model import CodeModel
from explorer.models.runtime.devices import choose_device, describe_device, reporting_memory, training_device
from explorer.models.runtime.vocabulary import vocabulary_of
from explorer.models.settings import TrainedWeights
from explorer.training.custom_model import set_up_own_model
from explorer.training.injective import set_up_injective_task
from explorer.training.learner import Learner, Table, TrainingSetUp
from explorer.training.links import set_up_link_task
from explorer.training.metrics import Scores
from explorer.training.plan import TASKS, Plan, default_epochs
from explorer.training.record import CurvePoint, TrainingRecord, TrainingTask
from explorer.training.report import checksum
from explorer.training.tasks import set_up_graph_task, set_up_node_task, set_up_pair_task

_SET_UPS = {
    "injective": set_up_injective_task,
    "node": set_up_node_task,
    "graph": set_up_graph_task,
    "pair": set_up_pair_task,
    "link": set_up_link_task,
}
_LEVELS = {"injective": "node", "node": "node", "graph": "graph", "pair": "link", "link": "link"}
#: The weights of all checkpoints together stay near this many numbers, so that they can be kept for scrubbing.
_CHECKPOINT_NUMBERS = 30_000_000
#: A loss this many times the first one has diverged.
_DIVERGED = 1000
_BRIEF_CHECK_EPOCHS = 5


def checkpoint_epochs(epochs: int, weights: int) -> list[int]:
    """When the curves are measured: more often early on, when most changes."""
    count = int(np.clip(_CHECKPOINT_NUMBERS // max(weights, 1), 8, 50))
    return np.unique(np.rint(np.linspace(0, 1, count) ** 1.5 * epochs).astype(int)).tolist()


def mean_scores(folds: Sequence[Scores]) -> Scores:
    """The scores that every fold has."""
    names = [name for name in folds[0] if all(name in scores for scores in folds)]
    return folds[0] if len(folds) == 1 else {name: float(np.mean([scores[name] for scores in folds])) for name in names}


class _Trainer:
    """Steps one learner, and remembers its best epoch."""

    def __init__(self, learner: Learner, rate: float, decay: float) -> None:
        import torch

        self.learner = learner
        self._rate = rate
        self._learning = [weight for weight in learner.weights.values() if weight.requires_grad]
        by_pace: dict[float, list[torch.Tensor]] = {}
        for name, weight in learner.weights.items():
            if weight.requires_grad:
                by_pace.setdefault(learner.pace(name), []).append(weight)
        # AdamW multiplies the decay by the rate, so this keeps it the same at every pace.
        groups = [{"params": weights, "pace": pace, "weight_decay": decay / pace} for pace, weights in by_pace.items()]
        self._optimiser = torch.optim.AdamW(groups, rate)
        self._first_loss: float | None = None
        self._first_scores: dict[str, Scores] = {}
        self._best_merit: tuple[float, ...] = ()
        self.best_epoch = 0
        self.best_arrays = learner.arrays()

    def _diverged(self, epoch: int) -> ExplorerError:
        return ExplorerError(f"the loss diverged at epoch {epoch}; use a learning rate below {self._rate:g}")

    def step(self, epoch: int, epochs: int) -> float:
        import torch

        # The rate warms up over 5 epochs, and falls linearly to zero over the second half of the run.
        done = (epoch - 1) / epochs
        for group in self._optimiser.param_groups:
            group["lr"] = group["pace"] * self._rate * min(1, epoch / 5, 2 * (1 - done))
        self._optimiser.zero_grad()
        loss = self.learner.loss(epoch)
        value = float(loss.detach())
        if self._first_loss is None:
            self._first_loss = value
        if math.isnan(value) or value >= _DIVERGED * (abs(self._first_loss) + 1):
            raise self._diverged(epoch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._learning, 1.0)
        self._optimiser.step()
        return value

    def check(self, epoch: int) -> dict[str, Scores]:
        import torch

        try:
            with torch.no_grad():
                scores = self.learner.scores([split for split in self.learner.sizes if split != "test"])
        except ExplorerError as error:
            if not epoch or isinstance(error, LimitError):
                raise
            raise self._diverged(epoch) from error  # the same scoring passed before the weights changed
        self._first_scores = self._first_scores or scores
        merit = self.learner.merit(scores)
        if merit >= self._best_merit:
            self._best_merit = merit
            self.best_epoch = epoch
            self.best_arrays = self.learner.arrays()
        return scores

    def result(self) -> Scores:
        import torch

        with torch.no_grad():
            for name, values in self.best_arrays.items():
                self.learner.weights[name].copy_(torch.from_numpy(values))
            return {name: value for name, value in self.learner.result(self._first_scores).items() if name != "loss"}


@contextmanager
def _repeatable(on_gpu: bool) -> Iterator[None]:
    """A GPU adds up gradients in any order unless it is told not to."""
    import torch

    if not on_gpu or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def _trainable(graph: Graph, settings: Settings) -> tuple[Settings, list[str]]:
    model = find_model(settings.model)
    if not isinstance(model, TorchNetwork | CodeModel):
        raise ExplorerError(
            f"{model.title} has no weights that can be trained here; choose a built-in network such as gin"
        )
    if not graph.node_count:
        raise ExplorerError("the graph has no nodes to train on")
    dtype = "float64" if settings.dtype == "float64" else "float32"
    device, notes = training_device(settings.device, dtype)
    if settings.init != "seeded":
        notes.append(f"Training starts from seeded weights, not {settings.init} ones.")
    if dtype != settings.dtype:
        notes.append(f"Training runs in float32, not {settings.dtype}.")
    return settings.changed(init="seeded", dtype=dtype, device=device, trained=None), notes


def at_epoch(settings: Settings, arrays: Mapping[str, Array], record: TrainingRecord, epoch: int) -> Settings:
    """The settings with one epoch's weights."""
    description = f"trained for {epoch:,} of {record.planned:,} epochs to {record.goal}"
    return settings.changed(trained=TrainedWeights(arrays, description, record=replace(record, epoch=epoch).to_json()))


@dataclass(frozen=True)
class Fitted:
    """A finished run. Each learner holds the weights of its kept epoch."""

    settings: Settings
    record: TrainingRecord
    learners: Sequence[Learner]

    def predictions(self) -> Table:
        """A row for each test item. In cross-validation the column `fold` says which fold tested it."""
        import torch

        with torch.no_grad():
            tables = [learner.predictions() for learner in self.learners]
        return stacked(dict(enumerate(tables)), "fold")


def _run(
    setup: TrainingSetUp, plan: Plan, record: TrainingRecord, publish: Callable[[Settings], None] | None
) -> Fitted:
    defaults = TASKS[plan.task]
    first = setup.learners[0]
    epochs = record.planned
    trainers = [_Trainer(learner, plan.rate or defaults.rate, defaults.decay) for learner in setup.learners]
    due = checkpoint_epochs(epochs, sum(weight.numel() for weight in first.weights.values()))
    losses: list[float] = []
    for epoch in range(epochs + 1):
        if epoch > 0:  # epoch 0 only measures the seeded weights
            for trainer in trainers:
                progress.report(f"Training, epoch {epoch:,} of {epochs:,}", epoch / epochs)
                losses.append(trainer.step(epoch, epochs))
        if epoch in due:
            record = replace(record, history=(*record.history, _measure(trainers, epoch, losses)))
            losses = []
            if publish is not None:
                publish(at_epoch(setup.settings, first.arrays(), record, epoch))

    results = [trainer.result() for trainer in trainers]
    best_epoch = trainers[0].best_epoch
    record = replace(record, metrics=mean_scores(results), best_epoch=best_epoch, epoch=best_epoch)
    record = _with_leaks(record, setup.learners)
    if len(results) > 1:
        record = replace(record, spread=float(np.std([scores[first.metric] for scores in results])))
    return Fitted(at_epoch(setup.settings, trainers[0].best_arrays, record, best_epoch), record, setup.learners)


def mean_leak_scores(runs: Sequence[Mapping[str, Scores]]) -> dict[str, Scores]:
    """Each kind of test item, over the folds or seeds that have some."""
    kinds = dict.fromkeys(kind for scores in runs for kind in scores)
    return {kind: mean_scores([scores[kind] for scores in runs if kind in scores]) for kind in kinds}


def _with_leaks(record: TrainingRecord, learners: Sequence[Learner]) -> TrainingRecord:
    import torch

    counts: Counter[str] = Counter()
    for learner in learners:
        counts.update(learner.leak_counts())
    if not counts:
        return record
    record = replace(record, leakage=dict(counts))
    if counts.total() == counts["test"]:
        return record
    with torch.no_grad():
        groups = mean_leak_scores([learner.leak_scores() for learner in learners])
    for scores in groups.values():
        scores.pop("loss", None)
    return replace(record, leak_scores=groups)


def fit_briefly(learner: Learner, epochs: int, rate: float, decay: float) -> Scores:
    """The test scores of a short run that keeps no curves."""
    trainer = _Trainer(learner, rate, decay)
    with _repeatable(any(weight.device.type == "cuda" for weight in learner.weights.values())):
        for epoch in range(1, epochs + 1):
            progress.report("Training", epoch / epochs)
            trainer.step(epoch, epochs)
            if epoch % _BRIEF_CHECK_EPOCHS == 0:
                trainer.check(epoch)
    return trainer.result()


def _measure(trainers: Sequence[_Trainer], epoch: int, losses: Sequence[float]) -> CurvePoint:
    folds = [trainer.check(epoch) for trainer in trainers]
    scores = {split: mean_scores([fold[split] for fold in folds]) for split in folds[0]}
    return CurvePoint(epoch, float(np.mean(losses)) if losses else None, scores)


def stacked(tables: Mapping[int, Table], key: str) -> Table:
    """The tables one under another. If there are several, the last column, `key`, tells them apart."""
    first = next(iter(tables.values()))
    if len(tables) == 1:
        return first
    columns = {name: [cell for table in tables.values() for cell in table[name]] for name in first}
    columns[key] = [number for number, table in tables.items() for _ in next(iter(table.values()))]
    return columns


def train(graph: Graph, settings: Settings, plan: Plan, publish: Callable[[Settings], None] | None = None) -> Settings:
    """Settings that hold the best epoch's weights, with the curves and held-out scores for `record_of`.

    `publish` gets the same for each checkpoint on the way. In cross-validation the weights are the first fold's.
    """
    return fit(graph, settings, plan, publish).settings


def fit(graph: Graph, settings: Settings, plan: Plan, publish: Callable[[Settings], None] | None = None) -> Fitted:
    """As `train`, with what is needed to list the predictions."""
    settings, notes = _trainable(graph, settings)
    device = choose_device(settings.device, settings.dtype)
    with reporting_memory(), _repeatable(device.type == "cuda"):
        set_up = set_up_own_model if isinstance(find_model(settings.model), CodeModel) else _SET_UPS[plan.task]
        setup = set_up(graph, settings, plan)
        first = setup.learners[0]
        run = Run(graph, setup.settings)
        ceilings = {split: mean_scores([each.ceilings(split) for each in setup.learners]) for split in first.sizes}
        record = TrainingRecord(
            task=TrainingTask(plan.task),
            model=find_model(settings.model).label(settings),
            goal=setup.goal,
            metric=first.metric,
            planned=plan.epochs or default_epochs(plan.task, graph.node_count),
            folds=len(setup.learners),
            sizes=first.sizes,
            ceilings=ceilings,
            device=describe_device(device),
            notes=(*notes, *setup.notes),
            data=f"{graph.title or 'a graph'} ({graph.summary()})",
            checksum=checksum(graph),
            vocabulary=vocabulary_of(run.structure),
            bound=bool(ceilings["train"]) and run.verdict_on(_LEVELS[plan.task]) == "bound",
            tolerance=setup.tolerance,
            target=setup.target,
            labels=setup.labels,
            learned_inputs=setup.learned_inputs,
            filter=setup.filter,
            split=setup.split,
        )
        return _run(setup, plan, record, publish)
