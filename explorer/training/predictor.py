"""Scores a learner that predicts a label or a number for each item, whatever model stands behind it."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.analysis.audit.leakage import Twins
from explorer.analysis.targets import Target
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.training import metrics
from explorer.training.learner import Learner, Table
from explorer.training.metrics import Scores
from explorer.training.record import CLEAN
from explorer.training.splits import Split


class Evaluation(NamedTuple):
    #: For each item a row of logits or, in regression, one number in the target's unit.
    outputs: Array
    loss: float


class Predictor(Learner):
    """`names` say which item each is. The items of one of the `classes` must get the same prediction."""

    def __init__(self, target: Target, split: Split, names: Table, twins: Twins | None, classes: Array | None) -> None:
        self.sizes = {name: len(chosen) for name, chosen in split.items()}
        if not all(self.sizes.values()):
            raise ExplorerError(f"{target.name!r} has too few items of each class to hold any out")
        self.metric = "mse" if target.is_regression else "accuracy"
        self._target = target
        self._split = split
        self._names = names
        self._twins = twins
        self._classes = classes

    def _evaluate(self, groups: Split) -> dict[str, Evaluation]:
        """Each group holds places among the target's items. Called without gradients."""
        raise NotImplementedError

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
        found = {}
        for name, (outputs, loss) in self._evaluate(groups).items():
            values = self._target.values[groups[name]]
            if self._target.is_regression:
                found[name] = metrics.regression_scores(outputs[:, 0], values)
            else:
                found[name] = metrics.classification_scores(outputs, values)
            found[name]["loss"] = loss
        return found

    def predictions(self) -> Table:
        from scipy.special import softmax

        test = self._split["test"]
        labels = self._target.label_names
        outputs = self._evaluate({"test": test})["test"].outputs
        table = {name: [column[item] for item in test] for name, column in self._names.items()}
        if self._target.is_regression:
            table["label"] = self._target.values[test].tolist()
            table["predicted"] = outputs[:, 0].tolist()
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
