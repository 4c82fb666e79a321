"""Seeded and textbook weights. They are drawn with numpy, so a seed means the same on every device."""

import numpy as np

from explorer.arrays import Array


class Draw:
    """Collects the weights of one layer, which takes `inputs` numbers per node to `outputs`."""

    def __init__(self, seed: int, layer: int, inputs: int, outputs: int, textbook: bool) -> None:
        self.layer, self.inputs, self.outputs, self.textbook = layer, inputs, outputs, textbook
        self.random = np.random.default_rng([seed, layer])
        self.arrays: dict[str, Array] = {}

    def normal(self, name: str, *shape: int, spread: float = 1.0) -> None:
        """Zeros in textbook weights."""
        self.arrays[name] = np.zeros(shape) if self.textbook else self.random.normal(0, spread, shape)

    def linear(self, name: str, inputs: int, outputs: int, *, bias: bool = True, gain: float = 1.0) -> None:
        """The identity in textbook weights. Random biases matter: without them, constant input stays rank one."""
        self.normal(f"{name}.weight", outputs, inputs, spread=gain / np.sqrt(inputs))
        if self.textbook:
            self.arrays[f"{name}.weight"] = np.eye(outputs, inputs)
        if bias:
            self.normal(f"{name}.bias", outputs, spread=0.2)

    def arc_kinds(self, kind_names: tuple[str, ...], width: int) -> None:
        """The vector that each kind of arc adds to its message, if arcs have kinds."""
        if kind_names:
            self.normal("kinds", len(kind_names), width)
            if self.textbook:
                self.arrays["kinds"] += np.arange(len(kind_names))[:, None]
