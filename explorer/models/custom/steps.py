"""One step of a traced model, and the summary that is kept of its rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array

#: A name, a line and how often that pair has come up in the call: the same for one step in every batch.
StepKey = tuple[str, int, int]
#: Wider rows are kept only as their products with this many random directions.
SKETCH_WIDTH = 4


class Operation(NamedTuple):
    """What the recorder sees of a step in one call."""

    key: StepKey
    #: A module's path, a function's name, or the name of an input.
    name: str
    #: The module's class, the torch function, or "input".
    operation: str
    file: str = ""
    line: int = 0
    #: The path of the module that it is, or that calls it.
    module: str = ""
    level: str = "node"
    parents: frozenset[StepKey] = frozenset()
    layer: int = 0
    hops: int = 0
    is_module: bool = False
    #: For a module: whether it is a `MessagePassing` layer, and the layers behind its arguments.
    passes_messages: bool = False
    entry_layer: int = 0
    #: Whether it pools each node's messages.
    aggregates: bool = False
    picks_columns: bool = False
    #: The earlier step with the very same rows, as a container returns those of its last member.
    same_as: StepKey | None = None


@dataclass(frozen=True, eq=False)
class TraceStep:
    index: int
    seen: Operation
    #: The indices of the steps that it reads.
    parents: tuple[int, ...]
    width: int
    #: ‖H − mean row‖ / ‖H‖ with the mean of each connected component: of the rows as they are, and of the rows divided
    #: by √(degree + 1). The one that suits the model comes first.
    spreads: tuple[float, float]
    #: The share of its columns that are zero in every row.
    dead_share: float
    #: For each node or graph: a few numbers that stand for its row, the size of its entries, and their rounding error.
    sketch: Array
    sizes: Array
    noise: Array

    @property
    def name(self) -> str:
        return self.seen.name

    @property
    def operation(self) -> str:
        return self.seen.operation

    @property
    def file(self) -> str:
        return self.seen.file

    @property
    def line(self) -> int:
        return self.seen.line

    @property
    def level(self) -> str:
        return self.seen.level

    @property
    def layer(self) -> int:
        return self.seen.layer

    @property
    def hops(self) -> int:
        return self.seen.hops

    @property
    def spread(self) -> float:
        return self.spreads[0]

    @property
    def where(self) -> str:
        """Its name, or that of the layer whose aggregator it is."""
        return self.name.removesuffix(".aggr_module")

    @property
    def place(self) -> str:
        """Where the user's code calls it, or "" for a step of a library's model."""
        return f"{Path(self.file).name}, line {self.line}" if self.line else ""

    @property
    def described(self) -> str:
        details = [self.operation] if self.seen.is_module and self.operation != self.name else []
        if self.place:
            details.append(self.place)
        return f"{self.where} ({', '.join(details)})" if details else self.where


@cache
def sketch_directions(width: int) -> Array:
    """Scaled so that a product is about as large as the row's entries. Narrow rows stay as they are."""
    if width <= SKETCH_WIDTH:
        return np.eye(width)
    return np.random.default_rng(0).normal(size=(width, SKETCH_WIDTH)) / np.sqrt(width)
