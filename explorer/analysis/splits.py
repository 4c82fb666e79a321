"""Chooses among the splits that a data set came with."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Column
from explorer.graph.splits import STAGES, given_splits
from explorer.prose import counted, listed

#: The choice that sets the data's own splits aside.
RANDOM = "random"
#: For "train", "valid" and "test", places in a target's items.
Split = dict[str, Array]


@dataclass(frozen=True)
class GivenSplit:
    name: str
    #: Its levels are `STAGES`.
    column: Column
    #: How many splits the data has.
    available: int

    def of(self, items: Array) -> Split:
        """Only the stages that hold some of these items."""
        stages = self.column.values[items]
        return {stage: np.flatnonzero(stages == code) for code, stage in enumerate(STAGES) if code in stages}

    def note(self) -> str:
        if self.available == 1:
            return f"The split is the data's own, {self.name!r}."
        return f"The split is {self.name!r}, one of the data's {self.available}; --split chooses another."


def held_out_stage(split: Split) -> str | None:
    """The test set or, where there is none, the validation set, which then serves as one."""
    return next((stage for stage in ("test", "valid") if stage in split), None)


def chosen_split(table: Mapping[str, Column], choice: str | int | None) -> GivenSplit | None:
    """`choice` is a name, a number from 0, or `RANDOM`. By default the first split, if there is one."""
    splits = given_splits(table)
    names = list(splits)
    if choice is None:
        return GivenSplit(names[0], splits[names[0]], len(names)) if names else None
    wanted = str(choice).strip().casefold()
    # OGB's "scaffold" is the attribute "split_scaffold".
    matches = [name for name in names if name.casefold() == wanted]
    if not matches and wanted.isdecimal():
        matches = names[int(wanted) : int(wanted) + 1]
    elif not matches:
        matches = [name for name in names if name.casefold() == f"split_{wanted}"]
    if matches:
        return GivenSplit(matches[0], splits[matches[0]], len(names))
    if wanted == RANDOM:
        return None
    if wanted in map(str.casefold, table):
        raise ExplorerError(f"{choice!r} is no split: it must hold train, and valid or test")
    if not names:
        raise ExplorerError(f"there is no split {choice!r}; the data came with none")
    have = f"{counted(len(names), 'split')}, numbered from 0: {listed(names, 4)}"
    raise ExplorerError(f"there is no split {choice!r}; the data has {have}")
