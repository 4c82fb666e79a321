"""Predicting a label or a number for nodes, pairs or graphs, with a small MLP on their embeddings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.analysis.audit.leakage import Twins
from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array, number_rows
from explorer.errors import ExplorerError
from explorer.models.runtime.network import Network, to_numpy
from explorer.models.runtime.weights import WeightInit
from explorer.training import metrics
from explorer.training.learner import (
    Learner,
    Table,
    dropout,
    make_trainable,
    mean_and_spread,
    require_finite,
    tie_within_classes,
)
from explorer.training.metrics import Scores
from explorer.training.record import CLEAN
from explorer.training.splits import Split, stream

if TYPE_CHECKING:
    from torch import Tensor

_HIDDEN = 64
#: Dropout on a narrow input, such as a one-hot colour, would erase it.
_WIDE_INPUT = 100


def head_outputs(weights: dict[str, Tensor], rows: Tensor, random: np.random.Generator | None = None) -> Tensor:
    """From standardised rows. `random` turns dropout on."""
    from torch.nn.functional import gelu, linear

    hidden = gelu(linear(rows, weights["head.0.weight"], weights["head.0.bias"]))
    hidden = hidden if random is None else dropout(hidden, 0.5, random)
    return linear(hidden, weights["head.1.weight"], weights["head.1.bias"])


class Items(NamedTuple):
    """The nodes, pairs or graphs of a target, in its order."""

    #: Takes a network and the nodes' input to a row for each item.
    embed: Callable[[Network, Tensor], Tensor]
    ideal_classes: Array
    #: The columns that say which item each is.
    names: Table


class Supervised(Learner):
    def __init__(
        self,
        run: Run,
        items: Items,
        target: Target,
        split: Split,
        twins: Twins | None = None,
        *,
        is_brief: bool = False,
    ) -> None:
        """A run that `is_brief` has no time for dropout on its input, which costs more than all the rest."""
        import torch

        self.sizes = {name: len(chosen) for name, chosen in split.items()}
        if not all(self.sizes.values()):
            raise ExplorerError(f"{target.name!r} has too few items of each class to hold any out")
        self.metric = "mse" if target.is_regression else "accuracy"
        self._items = items
        self._target = target
        self._split = split
        self._twins = twins
        self._classes = None if run.verdict == "statistical" else number_rows(items.ideal_classes)
        network = Network(run.torch_model, run.prepared, run.settings, run.depth)
        self._network = network
        self._input = network.tensor(run.prepared.input_rows(np.arange(run.graph.node_count)))
        self._drops_input = self._input.shape[1] >= _WIDE_INPUT and not is_brief
        self._random = stream(run.settings.seed, "dropout")
        self._train = network.indices(split["train"])

        if target.is_regression:  # the head learns the standardised value
            known = target.values[split["train"]]
            self._shift = known.mean()
            self._scale = known.std() or 1.0
            self._answers = network.tensor((target.values - self._shift) / self._scale)
            outputs = 1
        else:
            self._answers = network.indices(target.labels)
            outputs = len(target.label_names)
        with torch.no_grad():
            head = WeightInit(run.settings.seed, 0, self._rows(self._input).shape[1], outputs, False)
        head.linear("head.0", head.inputs, _HIDDEN)
        head.linear("head.1", _HIDDEN, head.outputs, gain=0.3)
        self.weights = make_trainable(network, head.arrays)
        if target.is_regression:
            self.weights["head.target"] = network.tensor(np.array([self._shift, self._scale]))

    def _rows(self, x: Tensor) -> Tensor:
        return self._items.embed(self._network, x)

    def _outputs(self, training: bool) -> Tensor:
        x = self._input
        weights = self.weights
        rows = self._rows(dropout(x, 0.5, self._random) if training and self._drops_input else x)
        mean, spread = mean_and_spread(rows.index_select(0, self._train))
        weights["head.mean"] = mean.detach()
        weights["head.spread"] = spread.detach()
        random = self._random if training and not self._target.is_regression else None
        return head_outputs(weights, (rows - mean) / spread, random)

    def _error(self, outputs: Tensor, items: Tensor) -> Tensor:
        from torch.nn.functional import cross_entropy, mse_loss

        outputs = outputs.index_select(0, items)
        answers = self._answers[items]
        return mse_loss(outputs[:, 0], answers) if self._target.is_regression else cross_entropy(outputs, answers)

    def loss(self, epoch: int) -> Tensor:
        return self._error(self._outputs(training=True), self._train)

    def scores(self, splits: Sequence[str]) -> dict[str, Scores]:
        return self._scores_on({name: self._split[name] for name in splits})

    def leak_counts(self) -> dict[str, int]:
        return {} if self._twins is None else self._twins.counts()

    def leak_scores(self) -> dict[str, Scores]:
        if self._twins is None:
            return {}
        groups = {CLEAN: self._twins.test[~self._twins.has_twin], "twins": self._twins.test[self._twins.has_twin]}
        return self._scores_on({name: items for name, items in groups.items() if len(items)})

    def _scores_on(self, groups: Split) -> dict[str, Scores]:
        outputs = tie_within_classes(require_finite(self._outputs(training=False)), self._classes)
        found = {}
        for name, items in groups.items():
            predicted = to_numpy(outputs)[items].astype(np.float64)
            values = self._target.values[items]
            if self._target.is_regression:
                found[name] = metrics.regression_scores(predicted[:, 0] * self._scale + self._shift, values)
            else:
                found[name] = metrics.classification_scores(predicted, values)
            found[name]["loss"] = float(self._error(outputs, self._network.indices(items)))
        return found

    def predictions(self) -> Table:
        from scipy.special import softmax

        test = self._split["test"]
        labels = self._target.label_names
        outputs = to_numpy(tie_within_classes(self._outputs(training=False), self._classes))[test].astype(np.float64)
        table = {name: [column[item] for item in test] for name, column in self._items.names.items()}
        if self._target.is_regression:
            table["label"] = self._target.values[test].tolist()
            table["predicted"] = (outputs[:, 0] * self._scale + self._shift).tolist()
            return table
        table["label"] = [labels[value] for value in self._target.values[test]]
        table["predicted"] = [labels[value] for value in outputs.argmax(axis=1)]
        for label, probabilities in zip(labels, softmax(outputs, axis=1).T, strict=True):
            table[f"p({label})"] = probabilities.tolist()
        return table

    def ceilings(self, split: str) -> Scores:
        if self._classes is None:
            return {}
        classes = self._classes[self._split[split]]
        values = self._target.values[self._split[split]]
        if self._target.is_regression:
            return metrics.regression_ceilings(classes, values)
        return metrics.classification_ceilings(classes, values, len(self._target.label_names))

    def merit(self, scores: dict[str, Scores]) -> tuple[float, ...]:
        """The loss is a steadier guide than the accuracy of a small validation set."""
        return (-scores["valid"]["loss"],)
