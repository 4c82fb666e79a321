"""What the training loop needs of a task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from explorer.arrays import Array, first_members
from explorer.errors import ExplorerError
from explorer.models import Settings
from explorer.models.runtime.network import Network, to_numpy
from explorer.training.metrics import Scores

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

#: Columns of equal length, by name.
Table = dict[str, list[Any]]


class Learner:
    """One set of weights, and the data on which it learns and is scored."""

    #: The score that the curves show.
    metric: str
    #: The model's weights and the task's own. Those that learn require gradients.
    weights: dict[str, Tensor]
    #: How many items each split holds. The last split gives the result.
    sizes: dict[str, int]

    def loss(self, epoch: int) -> Tensor:
        raise NotImplementedError

    def pace(self, weight: str) -> float:
        """How many times the run's learning rate this weight learns at."""
        return 1.0

    def scores(self, splits: Sequence[str]) -> dict[str, Scores]:
        """Called without gradients."""
        raise NotImplementedError

    def ceilings(self, split: str) -> Scores:
        """The best scores that the ideal partition allows on the items of a split; none where it bounds nothing."""
        raise NotImplementedError

    def merit(self, scores: dict[str, Scores]) -> tuple[float, ...]:
        """The epoch with the greatest merit is kept, the latest of equals. It never sees the test."""
        raise NotImplementedError

    def result(self, first: dict[str, Scores]) -> Scores:
        """The final scores, given those before training."""
        return self.scores(["test"])["test"]

    def leak_counts(self) -> dict[str, int]:
        """The number of `test` items, and how many have each kind of leak. Empty where none is looked for."""
        return {}

    def leak_scores(self) -> dict[str, Scores]:
        """The final scores on the test items with each kind of leak, and as `CLEAN` on those with none."""
        return {}

    def predictions(self) -> Table:
        """A row for each item behind `result`. Called without gradients."""
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        return {name: to_numpy(weight).copy() for name, weight in self.weights.items()}


@dataclass(frozen=True)
class TrainingSetUp:
    """A task, made ready. Cross-validation has a learner for each fold."""

    settings: Settings
    learners: Sequence[Learner]
    #: What is learned, as in "trained to ...".
    goal: str
    notes: Sequence[str] = ()
    #: These are kept in the `TrainingRecord`, which describes them.
    target: str | None = None
    labels: tuple[str, ...] = ()
    tolerance: float | None = None
    learned_inputs: bool = False
    filter: str | None = None
    split: str | None = None


def make_trainable(network: Network, extra: dict[str, Array]) -> dict[str, Tensor]:
    """Add a task's weights to the network's, and let them all learn."""
    network.weights.update({name: network.tensor(values) for name, values in extra.items()})
    for weight in network.weights.values():
        weight.requires_grad_()
    return network.weights


def require_finite(rows: Tensor) -> Tensor:
    """NaN loses no comparison, so it would pass for a perfect score."""
    if not rows.isfinite().all():
        raise ExplorerError("the model overflows; use fewer layers, float64 or tanh")
    return rows


def tie_within_classes(rows: Tensor, classes: Array | None) -> Tensor:
    """Each row replaced by the first of its ideal class, so that the order of a float sum never separates a class."""
    return rows if classes is None else rows[first_members(classes)[classes]]


def dropout(rows: Tensor, share: float, random: np.random.Generator) -> Tensor:
    """Dropout, drawn with numpy so that a seed means the same on every device."""
    import torch

    kept = torch.from_numpy(random.random(tuple(rows.shape), dtype="float32") >= share)
    return rows * kept.to(rows.device) / (1 - share)


def mean_and_spread(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each column's mean and spread. The floor keeps rounding noise from passing for a signal."""
    mean = rows.mean(0)
    return mean, ((rows - mean).square().mean(0) + 1e-6 * rows.square().mean() + 1e-12).sqrt()
