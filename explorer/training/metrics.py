"""Scores, and their ceilings: the best that a predictor can do if it must treat each class alike."""

import numpy as np

from explorer.analysis.audit.limits import auc
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.training.record import Scores as Scores

HITS = (1, 3, 10)
METRIC_TITLES = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "mse": "mean squared error",
    "r2": "R²",
    "mrr": "filtered MRR",
    "classes": "actual classes",
}


def classification_scores(logits: Array, labels: Array) -> Scores:
    scores = {"accuracy": float(np.mean(logits.argmax(axis=1) == labels))}
    if logits.shape[1] == 2 and 0 < labels.sum() < len(labels):
        scores["auc"] = auc(logits[:, 1] - logits[:, 0], labels == 1)
    return scores


def regression_scores(predicted: Array, values: Array) -> Scores:
    error = float(np.mean((predicted - values) ** 2))
    return {"mse": error, "r2": 1 - error / float(values.var())} if np.ptp(values) else {"mse": error}


def classification_ceilings(classes: Array, labels: Array, label_count: int) -> Scores:
    """The scores of giving each class its own shares of the labels, among exactly these items."""
    classes = number_rows(classes)
    counts = np.zeros((class_count(classes), label_count))
    np.add.at(counts, (classes, labels), 1)
    return classification_scores((counts / counts.sum(axis=1, keepdims=True))[classes], labels)


def regression_ceilings(classes: Array, values: Array) -> Scores:
    """The scores of giving each class its own mean, among exactly these items."""
    classes = number_rows(classes)
    first = values[first_members(classes)][classes]  # measured from one member, a uniform class has no rounding error
    return regression_scores(first + (np.bincount(classes, values - first) / np.bincount(classes))[classes], values)


def standing(scores: Array, targets: Array, rivals: Array, tolerance: float) -> tuple[Array, Array]:
    """For each row of scores: how many of its `rivals` (a mask) beat its target, and how many tie with it."""
    ahead = scores - scores[np.arange(len(scores)), targets][:, None]
    margin = tolerance * np.abs(scores).max(axis=1, keepdims=True)
    return ((ahead > margin) & rivals).sum(axis=1), ((np.abs(ahead) <= margin) & rivals).sum(axis=1)


def realistic_ranks(beaten_by: Array, tied_with: Array) -> Array:
    """Half-way between the optimistic rank, which wins every tie, and the pessimistic one."""
    return beaten_by + 1 + tied_with / 2


def ranking_scores(beaten_by: Array, tied_with: Array) -> Scores:
    ranks = realistic_ranks(beaten_by, tied_with)
    return {"mrr": float(np.mean(1 / ranks)), **{f"hits@{k}": float(np.mean(ranks <= k)) for k in HITS}}
