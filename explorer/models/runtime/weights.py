"""Seeded and textbook weights. They are drawn with numpy, so a seed means the same on every device."""

import math
from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.refinement.features import Feature
from explorer.refinement.structure import Structure

MAX_WEIGHTS = 100_000_000


def check_size(*shape: int) -> None:
    if math.prod(shape) > MAX_WEIGHTS:
        raise LimitError(
            f"one layer would hold {math.prod(shape):,} weights, past the limit of {MAX_WEIGHTS:,}; "
            "use a narrower model or input"
        )


def with_learned_inputs(structure: Structure, rows: Array | None) -> Structure:
    """Learned rows take the place of the input, and make every node a class of its own."""
    if rows is None:
        return structure
    if rows.ndim != 2 or len(rows) != structure.node_count:
        raise ExplorerError(
            "the trained weights hold an input for each node of another graph; train again, or drop them"
        )
    return replace(structure, features=(Feature("learned input", np.arange(len(rows)), rows),))


class WeightInit:
    """Collects the weights of one layer, which takes `inputs` numbers per node to `outputs`."""

    def __init__(self, seed: int, layer: int, inputs: int, outputs: int, textbook: bool) -> None:
        self.layer = layer
        self.inputs = inputs
        self.outputs = outputs
        self.textbook = textbook
        self.random = np.random.default_rng([seed, layer])
        self.arrays: dict[str, Array] = {}

    def normal(self, name: str, *shape: int, spread: float = 1.0) -> None:
        """Zeros in textbook weights."""
        check_size(*shape)
        self.arrays[name] = np.zeros(shape) if self.textbook else self.random.normal(0, spread, shape)

    def linear(self, name: str, inputs: int, outputs: int, *, bias: bool = True, gain: float = 1.0) -> None:
        """The identity in textbook weights. Random biases matter: without them, constant input stays rank one."""
        self.normal(f"{name}.weight", outputs, inputs, spread=gain / np.sqrt(inputs))
        if self.textbook:
            self.arrays[f"{name}.weight"] = np.eye(outputs, inputs)
        if bias:
            self.normal(f"{name}.bias", outputs, spread=0.2)

    def matrices(self, name: str, count: int, inputs: int, outputs: int, blocks: int = 1, gain: float = 1.0) -> None:
        """`count` block-diagonal maps, as count × blocks × rows × columns. Each is the identity in textbook weights."""
        shape = (inputs // blocks, outputs // blocks)
        self.normal(name, count, blocks, *shape, spread=gain / np.sqrt(shape[0]))
        if self.textbook:
            self.arrays[name] += np.eye(*shape)

    def arc_kinds(self, kind_names: tuple[str, ...], width: int) -> None:
        """The vector that each kind of arc adds to its message, if arcs have kinds."""
        if kind_names:
            self.normal("kinds", len(kind_names), width)
            if self.textbook:
                self.arrays["kinds"] += np.arange(len(kind_names))[:, None]


class WeightShapes(WeightInit):
    """Only the shapes of a layer's weights. Its zeros are never touched, so they take no time and no memory."""

    def __init__(self, layer: int, inputs: int, outputs: int) -> None:
        super().__init__(0, layer, inputs, outputs, textbook=False)

    def normal(self, name: str, *shape: int, spread: float = 1.0) -> None:
        check_size(*shape)
        self.arrays[name] = np.zeros(shape)

    @property
    def size(self) -> int:
        return sum(values.size for values in self.arrays.values())
