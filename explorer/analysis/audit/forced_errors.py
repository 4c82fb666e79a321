"""Which of a model's errors are forced by collisions, and which better weights could put right."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.analysis.audit.limits import error_text, from_class_means, most_right, rmse_floor
from explorer.analysis.audit.predictions import Predictions
from explorer.analysis.targets import Target
from explorer.arrays import Array, class_count, first_members, members_by_class, number_rows
from explorer.prose import counted, short_number

RIGHT = "right"
FORCED = "forced"
CONTRADICTED = "contradicted"
NOT_FORCED = "not forced"
#: Predictions of one class may differ by this share of the largest, as float32 rounds them.
_ROUNDING = 1e-4


@dataclass(frozen=True)
class ForcedErrors:
    predictions: Predictions
    #: The target of the predicted items alone. A count is regressed.
    target: Target
    #: For each predicted item: `RIGHT`, `FORCED`, `CONTRADICTED` or `NOT_FORCED`. In regression, an item is `FORCED`
    #: if collisions account for at least half of its error.
    kinds: Array
    #: For each, the place in the whole target of an item that collides with it and has another label, or -1.
    rivals: Array
    #: How many classes got more than one prediction, which the audited model could not have given.
    split_classes: int
    #: In regression: the RMSE of the predictions, and its floor on the same items.
    rmse: float | None = None
    rmse_floor: float | None = None

    def count(self, kind: str) -> int:
        return int(np.count_nonzero(self.kinds == kind))

    @property
    def wrong(self) -> Array:
        """Places among the predicted items: the forced errors first or, in regression, the largest."""
        wrong = np.flatnonzero(self.kinds != RIGHT)
        if self.target.is_regression:
            return wrong[np.argsort(-np.abs(self.predictions.values - self.target.values)[wrong], kind="stable")]
        return wrong[np.lexsort((self.kinds[wrong] != CONTRADICTED, self.kinds[wrong] != FORCED))]

    @property
    def forced_share(self) -> float:
        """Of the errors or, in regression, of the squared error."""
        if self.rmse is not None and self.rmse_floor is not None:
            return min(1.0, (self.rmse_floor / self.rmse) ** 2) if self.rmse else 0.0
        return self.count(FORCED) / max(len(self.wrong), 1)

    def predicted_text(self, item: int) -> str:
        value = self.predictions.values[item]
        return short_number(value) if self.target.is_regression else self.target.label_names[value]

    def sentence(self, noun: str) -> str:
        items = counted(len(self.kinds), noun)
        source = self.predictions.source
        if self.target.is_regression:
            return (
                f"On {items}, {source} has an RMSE of {error_text(self.rmse)} against a floor of "
                f"{error_text(self.rmse_floor)}: collisions force {self.forced_share:.1%} of its squared error."
            )
        errors = len(self.wrong)
        if not errors:
            return f"On {items}, {source} makes no error."
        text = f"On {items}, {source} makes {counted(errors, 'error')}: collisions force {self.count(FORCED):,}"
        if self.count(CONTRADICTED):
            text += f", another label on a colliding {noun} elsewhere in the data explains {self.count(CONTRADICTED):,}"
        return f"{text}, and better weights could avoid {self.count(NOT_FORCED):,}."

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"items": len(self.kinds), "forced_share": self.forced_share}
        if self.target.is_regression:
            return data | {"rmse": self.rmse, "rmse_floor": self.rmse_floor}
        counts = {kind.replace(" ", "_"): self.count(kind) for kind in (FORCED, CONTRADICTED, NOT_FORCED)}
        return data | {"errors": len(self.wrong), **counts}


def _rivals(classes: Array, answers: Array) -> Array:
    """For each item, one of its class with another answer, or -1."""
    first = first_members(classes)[classes]
    differing = np.flatnonzero(answers != answers[first])
    other = np.full(class_count(classes), -1)
    other[classes[differing]] = differing
    return np.where(answers != answers[first], first, other[classes])


def _forced_mask(classes: Array, labels: Array, is_wrong: Array) -> Array:
    """In each class, as many of its errors as its commonest label would leave; those of rarer labels first."""
    allowed = np.bincount(classes) - most_right(classes, labels)
    cells = number_rows(classes, labels)
    support = np.bincount(cells)[cells]
    candidates = np.flatnonzero(is_wrong & (allowed[classes] > 0))
    forced = np.zeros(len(classes), dtype=bool)
    for places in members_by_class(number_rows(classes[candidates])):
        members = candidates[places]
        rarest_first = members[np.argsort(support[members], kind="stable")]
        forced[rarest_first[: allowed[classes[members[0]]]]] = True
    return forced


def find_forced_errors(target: Target, classes: Array, predictions: Predictions) -> ForcedErrors:
    """`classes` has the model's class of each item of the target.

    An error is forced if any weights make as many in its class, among the predicted items. Otherwise it is
    contradicted if an item that was not predicted, such as a training item, collides with it and has the label that
    was predicted.
    """
    target = target.for_training()
    places = predictions.places
    own = target.take(places)
    own_classes = number_rows(classes[places])
    rivals = _rivals(classes, target.answers)[places]
    predicted = predictions.values
    deviations = np.abs(from_class_means(own_classes, predicted.astype(np.float64)))
    noise = _ROUNDING * np.abs(predicted).max() if own.is_regression else 0
    split_classes = len(np.unique(own_classes[deviations > noise]))
    is_wrong = predicted != own.values
    kinds = np.where(is_wrong, NOT_FORCED, RIGHT).astype(object)
    if own.is_regression:
        errors = np.abs(predicted - own.values)
        kinds[is_wrong & (np.abs(from_class_means(own_classes, own.values)) >= errors / 2)] = FORCED
        rmse = float(np.sqrt(np.mean(errors**2)))
        return ForcedErrors(predictions, own, kinds, rivals, split_classes, rmse, rmse_floor(own_classes, own.values))
    label_count = len(target.label_names)
    elsewhere = np.delete(classes * label_count + target.labels, places)
    kinds[is_wrong & np.isin(classes[places] * label_count + predicted, elsewhere)] = CONTRADICTED
    kinds[_forced_mask(own_classes, own.labels, is_wrong)] = FORCED
    return ForcedErrors(predictions, own, kinds, rivals, split_classes)
