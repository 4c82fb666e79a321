"""Predicting a label or a number for nodes, pairs or graphs, with a small MLP on their embeddings."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.analysis.audit.leakage import Twins
from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array, number_rows
from explorer.models.runtime.network import Network, to_numpy
from explorer.models.runtime.weights import WeightInit
from explorer.training.learner import (
    Table,
    dropout,
    make_trainable,
    mean_and_spread,
    require_finite,
    tie_within_classes,
)
from explorer.training.predictor import Evaluation, Predictor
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


class Supervised(Predictor):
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

        classes = None if run.verdict == "statistical" else number_rows(items.ideal_classes)
        super().__init__(target, split, items.names, twins, classes)
        self._items = items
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

    def _evaluate(self, groups: Split) -> dict[str, Evaluation]:
        outputs = tie_within_classes(require_finite(self._outputs(training=False)), self._classes)
        predicted = to_numpy(outputs).astype(np.float64)
        if self._target.is_regression:
            predicted = predicted * self._scale + self._shift
        return {
            name: Evaluation(predicted[items], float(self._error(outputs, self._network.indices(items))))
            for name, items in groups.items()
        }
