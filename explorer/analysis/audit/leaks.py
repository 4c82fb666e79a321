"""Attributes that must not become a model's input: they mark the split, or hold the label under another name."""

import re

import numpy as np

from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.graph import Column

_SPLIT_VALUES = {"train", "training", "valid", "validation", "val", "dev", "test", "testing", "holdout"}
_SPLIT_NAMES = {"fold", "folds", "cv"}
_COPY_CORRELATION = 0.999


def is_split(name: str, column: Column) -> bool:
    """Whether the attribute says which items train, validate or test, judged by its name or by its values."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    if re.search("split|mask", name, re.IGNORECASE) or words & _SPLIT_NAMES:
        return True
    if words & _SPLIT_VALUES and len(np.unique(column.values[~column.missing])) <= 2:
        return True
    values = {level.strip().lower() for level in column.levels or ()}
    return bool(values & {"train", "training"}) or len(values & _SPLIT_VALUES) > 1


def _determines(first: Array, second: Array) -> bool:
    """Whether items that agree in `first` always agree in `second`."""
    return class_count(number_rows(first, second)) == class_count(number_rows(first))


def _recodes(values: Array, labels: Array) -> bool:
    """Whether the values rename, subdivide or merge the labels."""
    values = number_rows(values)
    if class_count(values) < 2:
        return False
    # Values that few items share determine any label, as names do.
    are_shared = class_count(values) <= len(values) // 2
    if _determines(labels, values) or (are_shared and _determines(values, labels)):
        return True
    # A copy for the training items alone has one placeholder, such as -1, for all the others.
    labels_per_value = np.bincount(values[first_members(number_rows(values, labels))])
    copied = labels_per_value[values] == 1
    return bool(
        np.count_nonzero(labels_per_value > 1) == 1
        and np.count_nonzero(labels_per_value == 1) > 1
        and _determines(labels[copied], values[copied])
    )


def _has_label_entry(rows: Array, labels: Array) -> bool:
    """Whether one entry of the vectors follows from the label, or has a range of its own for each label."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    low = np.minimum.reduceat(rows[order], starts)
    high = np.maximum.reduceat(rows[order], starts)
    follows = (low == high).all(axis=0) & (low != low[0]).any(axis=0)
    ranges_apart = (np.sort(high, axis=0)[:-1] < np.sort(low, axis=0)[1:]).all(axis=0)
    return bool((follows | ranges_apart).any())


def copies_number(column: Column, numbers: Array) -> bool:
    """Whether the column, or one entry of its vectors, is a numeric target in other units or nearly so.

    `numbers` has the target for each row of the column, and NaN where there is none.
    """
    column = column.as_numbers()
    known = np.flatnonzero(~np.isnan(numbers) & ~column.missing)
    if column.is_text or not len(known):
        return False
    rows = np.nan_to_num(column.values[known].reshape(len(known), -1), posinf=0, neginf=0)
    rows = rows - rows.mean(axis=0)
    centred = numbers[known] - numbers[known].mean()
    lengths = np.linalg.norm(rows, axis=0) * np.linalg.norm(centred)
    return bool((np.abs(centred @ rows) > _COPY_CORRELATION * lengths).any())


def copies_label(column: Column, labels: Array) -> bool:
    """Whether the column gives the labels away: as other names or numbers, one-hot, smoothed, or in part.

    `labels` has a class number for each row of the column, and -1 where there is none.
    """
    known = np.flatnonzero((labels >= 0) & ~column.missing)
    column = column.take(known)
    labels = number_rows(labels[known])
    if class_count(labels) < 2:
        return False
    if _recodes(column.categories(), labels):
        return True
    if column.is_text:
        return False
    rows = column.values.reshape(len(labels), -1)
    if _has_label_entry(rows, labels):
        return True
    return rows.shape[1] == class_count(labels) and _recodes(rows.argmax(axis=1), labels)
