"""The best scores of a predictor that must give all the items of a class one answer. Classes are numbered from 0."""

import numpy as np

from explorer.analysis.targets import Target
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.prose import short_number


def most_right(classes: Array, labels: Array) -> Array:
    """For each class, how many of its items have its commonest label."""
    cells = number_rows(classes, labels)
    best = np.zeros(class_count(classes), dtype=np.int64)
    np.maximum.at(best, classes[first_members(cells)], np.bincount(cells))
    return best


def accuracy_ceiling(classes: Array, labels: Array) -> float:
    """The accuracy of giving each class its commonest label."""
    return int(most_right(classes, labels).sum()) / len(classes)


def auc(scores: Array, positive: Array) -> float:
    """The chance that a positive outscores a negative, with a tie counting half."""
    negatives = np.sort(scores[~positive])
    beaten = np.searchsorted(negatives, scores[positive]) + np.searchsorted(negatives, scores[positive], "right")
    return float(beaten.mean() / 2 / len(negatives))


def auc_ceiling(classes: Array, positive: Array) -> float:
    """The AUC of ranking the classes by their share of positives."""
    return auc((np.bincount(classes, positive) / np.bincount(classes))[classes], positive)


def from_class_means(classes: Array, values: Array) -> Array:
    """Each value less the mean of its class. Measured from one member, a uniform class has no rounding error."""
    offsets = values - values[first_members(classes)][classes]
    return offsets - (np.bincount(classes, offsets) / np.bincount(classes))[classes]


def rmse_floor(classes: Array, values: Array) -> float:
    """The root mean squared error of giving each class its mean."""
    return float(np.sqrt(np.mean(from_class_means(classes, values) ** 2)))


def mae_floor(classes: Array, values: Array) -> float:
    """The mean absolute error of giving each class its median."""
    sizes = np.bincount(classes)
    medians = values[np.lexsort((values, classes))][np.cumsum(sizes) - sizes + sizes // 2]
    return float(np.mean(np.abs(values - medians[classes])))


def best_score(target: Target, classes: Array, values: Array | None = None) -> float:
    """The ceiling of accuracy or, in regression, the floor of RMSE. `values` take the place of the target's."""
    values = target.values if values is None else values
    return rmse_floor(classes, values) if target.is_regression else accuracy_ceiling(classes, values)


def perfect_score(target: Target) -> float:
    return 0.0 if target.is_regression else 1.0


def is_better(target: Target, score: float, other: float) -> bool:
    """A floor must fall by more than rounding."""
    return score < other * (1 - 1e-9) if target.is_regression else score > other


def class_costs(target: Target, classes: Array, values: Array) -> Array:
    """What each class must lose: wrong items or, in regression, squared error."""
    if target.is_regression:
        return np.bincount(classes, from_class_means(classes, values) ** 2)
    return np.bincount(classes) - most_right(classes, values)


def score_with_cost(target: Target, cost: float) -> float:
    """The `best_score` of classes whose `class_costs` add up to this."""
    share = cost / len(target.items)
    return float(np.sqrt(share)) if target.is_regression else 1 - share


def percent(share: float | None) -> str:
    """Never 100% for less than all."""
    if share is None:
        return "–"
    return "100%" if share == 1 else f"{min(share, 0.9999):.2%}"


def auc_text(score: float | None) -> str:
    """Never 1 for less."""
    if score is None:
        return "–"
    return "1" if score == 1 else f"{min(score, 0.9999):.4f}"


def error_text(error: float | None) -> str:
    return "–" if error is None else short_number(error, 3)


def score_text(target: Target, score: float | None) -> str:
    """A `best_score` as it reads."""
    return error_text(score) if target.is_regression else percent(score)
