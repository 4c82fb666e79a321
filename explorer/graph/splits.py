"""The splits into training, validation and test sets that come with a data set."""

import re
from collections.abc import Mapping

import numpy as np

from explorer.arrays import Array
from explorer.graph.column import MISSING, Column

SPLIT = "split"
STAGES = ("train", "valid", "test")
_SPELLINGS = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    **dict.fromkeys(("test", "testing", "tst", "holdout"), "test"),
}
_MASK_NAME = re.compile(r"(?:is[\W_]?)?([a-z]+?)(?:[\W_]?masks?)?")
_TRUE = ("1", "true", "yes", "t", "y")
_FALSE = ("0", "false", "no", "f", "n")


def stage_named(word: str) -> str | None:
    """One of `STAGES`, for any of its usual spellings."""
    return _SPELLINGS.get(word.strip().lower())


def as_split(column: Column) -> Column | None:
    """The column with `STAGES` as its levels, if it names a training set and another. Other words are missing."""
    stages = [stage_named(level) for level in column.levels or ()]
    if "train" not in stages or len(set(stages) - {None}) < 2:
        return None
    codes = [MISSING if stage is None else STAGES.index(stage) for stage in stages]
    return Column(np.array([*codes, MISSING], dtype=np.int64)[column.values], STAGES)


def splits_from_masks(masks: Mapping[str, Array]) -> dict[str, Column]:
    """Split columns from a mask for each stage, with a row for each item and a column for each split.

    A mask of one column serves every split. An item in several masks stays in the earliest stage, and is never tested.
    """
    tables = {stage: mask.reshape(len(mask), -1).astype(bool) for stage, mask in masks.items() if mask.size}
    if not tables:
        return {}
    shape = np.broadcast_shapes(*(table.shape for table in tables.values()))
    codes = np.full(shape, MISSING, dtype=np.int64)
    for stage in reversed(STAGES):
        if stage in tables:
            codes[np.broadcast_to(tables[stage], shape)] = STAGES.index(stage)
    if shape[1] == 1:
        return {SPLIT: Column(codes[:, 0], STAGES)}
    return {f"{SPLIT}_{number}": Column(codes[:, number].copy(), STAGES) for number in range(shape[1])}


def mask_stage(name: str) -> str | None:
    """The stage that a name such as "val_mask" or "is_train" stands for."""
    match = _MASK_NAME.fullmatch(name.lower())
    return None if match is None else stage_named(match[1])


def _as_mask(column: Column) -> Array | None:
    if column.levels is None:
        values = np.nan_to_num(column.values)
        return values == 1 if np.isin(values, (0, 1)).all() else None
    words = [level.lower() for level in column.levels]
    if not all(word in _TRUE or word in _FALSE for word in words):
        return None
    return np.array([*(word in _TRUE for word in words), False])[column.values]


def given_splits(table: Mapping[str, Column]) -> dict[str, Column]:
    """Every split among the attributes of nodes, edges or graphs, in the file's order, with `STAGES` as levels."""
    splits = {}
    masks = {}
    for name, column in table.items():
        split = as_split(column)
        stage = mask_stage(name)
        mask = None if stage is None else _as_mask(column)
        if split is not None:
            splits[name] = split
        elif stage is not None and mask is not None:
            masks[stage] = mask
    widths = {mask.size // len(mask) for mask in masks.values() if mask.size}
    if "train" in masks and len(masks) > 1 and len(widths - {1}) <= 1:
        for name, split in splits_from_masks(masks).items():
            splits.setdefault(name, split)
    return splits
