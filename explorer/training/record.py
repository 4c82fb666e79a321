"""What a training run leaves with its weights: the curves, the scores, and how they were measured.

Weights carry it as the plain JSON that projects hold, so that a damaged record costs the curves and nothing else.
`record_of` reads and checks it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from explorer.errors import ExplorerError
from explorer.models import Settings

#: Scores by the name of their metric, such as "accuracy".
Scores = dict[str, float]
SPLITS = ("train", "valid", "test")
#: The `filter` of link ranks that leave out the other true answers and nothing else.
STANDARD_FILTER = "standard"
#: In `leak_scores`, the test items that training does not give away.
CLEAN = "clean"
_INJECTIVE_RESULTS = ("classes_before", "classes_after", "classes_ideal", "gap_before", "gap_after")


class TrainingTask(StrEnum):
    INJECTIVE = "injective"
    NODE = "node"
    GRAPH = "graph"
    PAIR = "pair"
    LINK = "link"


@dataclass(frozen=True)
class CurvePoint:
    """What was measured after one epoch."""

    epoch: int
    #: The mean training loss since the previous point; None before the first step.
    loss: float | None
    #: By split. The test set is never among them.
    scores: dict[str, Scores]

    def to_json(self) -> dict[str, Any]:
        return {**self.scores, "epoch": self.epoch, "loss": self.loss}


@dataclass(frozen=True)
class TrainingRecord:
    """Each field is named as its key in the JSON. In cross-validation, scores are means over the folds."""

    task: TrainingTask
    #: The model's title.
    model: str
    #: What was learned, as in "trained to ...".
    goal: str
    #: The score that the curves show.
    metric: str
    #: The number of epochs in the whole run.
    planned: int
    folds: int
    #: How many items each split holds.
    sizes: dict[str, int]
    #: By split, the best scores that the ideal partition allows; empty where it bounds nothing.
    ceilings: dict[str, Scores]
    device: str
    notes: tuple[str, ...]
    #: The data set in words, and its checksum, which tells whether it has been edited since.
    data: str
    checksum: int
    #: The categories and relations that the weights know.
    vocabulary: dict[str, Any] | None = None
    #: Whether the ceilings are only upper bounds, which perhaps no weights reach.
    bound: bool = False
    history: tuple[CurvePoint, ...] = ()
    #: The epoch of the weights that carry this record.
    epoch: int = 0

    # Known once the run has finished.
    #: The scores of the kept epoch on `result_split`.
    metrics: Scores | None = None
    best_epoch: int | None = None
    #: The standard deviation of `metric` over the folds.
    spread: float | None = None
    #: The number of `test` items, over all folds, and how many have each kind of leak.
    leakage: dict[str, int] | None = None
    #: Where some leak: the scores on the items of each kind, and on the `CLEAN` ones if there are any.
    leak_scores: dict[str, Scores] | None = None

    # Particular to some tasks.
    #: Injective: the relative gap below which two embeddings coincide.
    tolerance: float | None = None
    #: Node: the name of what is predicted.
    target: str | None = None
    #: Node, graph and pair: the names of the classes; none in regression.
    labels: tuple[str, ...] = ()
    #: Link: whether each node's input was learned.
    learned_inputs: bool = False
    #: Link: how ranks were filtered. The first release names no filter.
    filter: str | None = None
    #: Node, graph and link: the name of the data's own split, or "random".
    split: str | None = None

    @property
    def finished(self) -> bool:
        return self.metrics is not None

    @property
    def result(self) -> Scores:
        """The final scores, of a run that has finished."""
        if self.metrics is None:
            raise ExplorerError("this training run was stopped before it was scored")
        return self.metrics

    @property
    def result_split(self) -> str:
        """The split that gives the result: the test set, where there is one."""
        return list(self.sizes)[-1]

    @property
    def has_lenient_filter(self) -> bool:
        """Whether these are link scores of the first release, which did not rank the query's own node."""
        return self.task == TrainingTask.LINK and self.filter != STANDARD_FILTER

    @property
    def epochs(self) -> list[int]:
        """The epochs at which the curves were measured."""
        return [point.epoch for point in self.history]

    def curve(self, split: str, metric: str) -> list[float]:
        """A score at each of `epochs`."""
        return [point.scores[split][metric] for point in self.history]

    def history_to_json(self) -> list[dict[str, Any]]:
        return [point.to_json() for point in self.history]

    def to_json(self) -> dict[str, Any]:
        """Fields that are None are left out."""
        plain = {item.name: getattr(self, item.name) for item in fields(self)}
        plain["task"] = self.task.value
        plain["notes"] = list(self.notes)
        plain["labels"] = list(self.labels)
        plain["history"] = self.history_to_json()
        return {name: value for name, value in plain.items() if value is not None}

    @classmethod
    def from_json(cls, plain: Any) -> TrainingRecord:
        """Raises ExplorerError, naming the entry, if the record is damaged."""
        values = {}
        for name, read in _READERS.items():
            if isinstance(plain, dict) and name in plain:
                try:
                    values[name] = read(plain[name])
                except (TypeError, ValueError, LookupError) as error:
                    raise _damaged(f"{name!r} cannot be read") from error
            elif name in _REQUIRED:
                raise _damaged(f"{name!r} is missing")
        record = cls(**values)
        _check_curves(record)
        _check_task(record)
        return record


def record_of(settings: Settings) -> TrainingRecord | None:
    """The record of the run that made these weights, if they were trained. Raises ExplorerError if it is damaged."""
    if settings.trained is None or not settings.trained.record:
        return None
    return TrainingRecord.from_json(settings.trained.record)


def readable_record(settings: Settings) -> TrainingRecord | None:
    """As `record_of`, for callers that can do without: a damaged record counts as none."""
    try:
        return record_of(settings)
    except ExplorerError:
        return None


def _damaged(reason: str) -> ExplorerError:
    return ExplorerError(f"the curves that were saved with these weights are damaged ({reason}); train again")


def _of_type(*types: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in types:
            raise TypeError(value)
        return value

    return read


_text = _of_type(str)
_flag = _of_type(bool)
_whole = _of_type(int)
_number = _of_type(int, float)
_list = _of_type(list)
_dict = _of_type(dict)


def _texts(plain: Any) -> tuple[str, ...]:
    return tuple(_text(value) for value in _list(plain))


def _scores(plain: Any) -> Scores:
    return {name: _number(value) for name, value in _dict(plain).items()}


def _sizes(plain: Any) -> dict[str, int]:
    return {split: _whole(plain[split]) for split in SPLITS if split in _dict(plain)}


def _scores_by_split(plain: Any) -> dict[str, Scores]:
    return {split: _scores(plain[split]) for split in SPLITS if split in _dict(plain)}


def _leakage(plain: Any) -> dict[str, int]:
    return {"test": _whole(plain["test"]), **{kind: _whole(count) for kind, count in _dict(plain).items()}}


def _leak_scores(plain: Any) -> dict[str, Scores]:
    return {kind: _scores(scores) for kind, scores in _dict(plain).items()}


def _history(plain: Any) -> tuple[CurvePoint, ...]:
    points = []
    for point in _list(plain):
        epoch = _whole(point["epoch"])
        loss = None if epoch == 0 else _number(point["loss"])
        points.append(CurvePoint(epoch, loss, _scores_by_split(point)))
    return tuple(points)


def _vocabulary(plain: Any) -> dict[str, Any]:
    return {
        "inputs": [list(_texts(labels)) for labels in _list(plain["inputs"])],
        "kinds": list(_texts(plain["kinds"])),
    }


_REQUIRED: dict[str, Callable[[Any], Any]] = {
    "task": TrainingTask,
    "model": _text,
    "goal": _text,
    "metric": _text,
    "planned": _whole,
    "folds": _whole,
    "sizes": _sizes,
    "ceilings": _scores_by_split,
    "device": _text,
    "notes": _texts,
    "data": _text,
    "checksum": _whole,
    "history": _history,
    "epoch": _whole,
}
_READERS: dict[str, Callable[[Any], Any]] = {
    **_REQUIRED,
    "vocabulary": _vocabulary,
    "bound": _flag,
    "metrics": _scores,
    "best_epoch": _whole,
    "spread": _number,
    "tolerance": _number,
    "target": _text,
    "labels": _texts,
    "learned_inputs": _flag,
    "filter": _text,
    "split": _text,
    "leakage": _leakage,
    "leak_scores": _leak_scores,
}


def _check_curves(record: TrainingRecord) -> None:
    if "train" not in record.sizes or record.ceilings.keys() != record.sizes.keys():
        raise _damaged("'sizes' and 'ceilings' do not name the splits")
    if record.epoch not in record.epochs or record.epochs[0] != 0:
        raise _damaged("'epoch' is not on a 'history' that starts at 0")
    if record.planned < max(*record.epochs, 1):
        raise _damaged("'planned' is too few epochs")
    if record.finished and record.best_epoch not in record.epochs:
        raise _damaged("'best_epoch' is not in 'history'")
    measured_splits = record.sizes.keys() - {"test"}
    for point in record.history:
        has_metric = all(record.metric in scores for scores in point.scores.values())
        if point.scores.keys() != measured_splits or not has_metric:
            raise _damaged(f"'history' lacks a score at epoch {point.epoch}")


def _check_task(record: TrainingRecord) -> None:
    if record.task == TrainingTask.NODE and record.target is None:
        raise _damaged("'target' is missing")
    if record.task != TrainingTask.INJECTIVE:
        return
    if record.tolerance is None or record.tolerance <= 0:
        raise _damaged("'tolerance' is missing")
    if record.metric != "classes" or any("gap" not in point.scores["train"] for point in record.history):
        raise _damaged("'history' lacks the classes or their gaps")
    if record.finished and any(name not in record.result for name in _INJECTIVE_RESULTS):
        raise _damaged("'metrics' is incomplete")
