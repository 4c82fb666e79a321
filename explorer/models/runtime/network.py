"""A model with weights, on a device."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from explorer import progress
from explorer.arrays import Array, is_range
from explorer.errors import ExplorerError, LimitError
from explorer.models.runtime.devices import choose_device, reporting_memory, require_memory
from explorer.models.runtime.neighbourhoods import Neighbourhoods
from explorer.models.runtime.weights import WeightInit, WeightShapes
from explorer.models.settings import MAX_WIDTH, Settings
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor

MAX_TORCH_LAYERS = 256
BLOCK_NODES = 12_288


class States(NamedTuple):
    """One layer's embeddings: node v has row `row_of[v]`."""

    rows: Tensor
    row_of: Array


class Architecture(Protocol):
    """What a network needs of its model. The role `TorchNetwork` provides it."""

    def option(self, settings: Settings, name: str) -> Any: ...

    def declare(self, draw: WeightInit, structure: Structure, settings: Settings) -> None: ...

    def forward(self, layer: Layer, h: Tensor, neighbours: Neighbourhoods) -> Tensor: ...

    def full_forward(self, network: Network, x: Tensor) -> Tensor: ...


def to_numpy(tensor: Tensor) -> Array:
    """numpy has no bfloat16, so half precisions widen to float32, which holds them exactly."""
    tensor = tensor.detach().cpu()
    return (tensor.float() if tensor.element_size() < 4 else tensor).numpy()


@dataclass(frozen=True)
class Layer:
    """One layer's view of the network: `layer["name"]` is a weight that the model's `declare` drew."""

    network: Network
    number: int

    def __getitem__(self, name: str) -> Tensor:
        return self.network.weights[f"layers.{self.number}.{name}"]

    def option(self, name: str) -> Any:
        return self.network.model.option(self.network.settings, name)

    def linear(self, name: str, h: Tensor) -> Tensor:
        from torch.nn.functional import linear

        return linear(h, self[f"{name}.weight"], self.network.weights.get(f"layers.{self.number}.{name}.bias"))

    def activate(self, h: Tensor) -> Tensor:
        from torch.nn import functional

        settings = self.network.settings
        if settings.activation == "identity" or settings.init == "textbook":
            return h
        return getattr(functional, settings.activation)(h)


def check_depth(depth: int) -> None:
    if depth > MAX_TORCH_LAYERS:
        raise LimitError(f"{depth:,} layers are past the limit of {MAX_TORCH_LAYERS} for a torch model; use wl")


def layer_width(settings: Settings, input_width: int) -> int:
    if settings.init == "textbook" and input_width > MAX_WIDTH:
        raise LimitError(f"textbook weights are as wide as the input, which is past the limit of {MAX_WIDTH}")
    return input_width if settings.init == "textbook" else settings.width


def weight_count(model: Architecture, structure: Structure, settings: Settings, depth: int, input_width: int) -> int:
    """How many weights the layers hold, found without drawing them. Constructive ones have a limit of their own."""
    if settings.init == "constructive" or depth == 0:
        return 0
    width = layer_width(settings, input_width)
    first, later = WeightShapes(1, input_width, width), WeightShapes(2, width, width)
    model.declare(first, structure, settings)
    if depth > 1:
        model.declare(later, structure, settings)
    return first.size + (depth - 1) * later.size


class Network:
    """`structure` is the model's prepared one. `input_width` differs from its own only where inputs are learned."""

    def __init__(
        self, model: Architecture, structure: Structure, settings: Settings, depth: int, input_width: int | None = None
    ) -> None:
        check_depth(depth)
        self.model = model
        self.structure = structure
        self.settings = settings
        self.depth = depth
        self.input_width = input_width or structure.input_width
        self.width = layer_width(settings, self.input_width)
        count = weight_count(model, structure, settings, depth, self.input_width)
        require_memory(count * settings.bytes_per_number, "use a narrower model or fewer layers")
        self.device = choose_device(settings.device, settings.dtype)
        arrays = self._drawn() if settings.trained is None else self._trained(settings.trained.arrays)
        with reporting_memory():
            self.weights = {name: self.tensor(values) for name, values in arrays}

    def _drawn(self) -> Iterator[tuple[str, Array]]:
        """A layer at a time, so that only one is ever held in float64 beside its tensors."""
        for number in range(1, self.depth + 1):
            progress.report("Drawing the weights", (number - 1) / self.depth)
            inputs = self.input_width if number == 1 else self.width
            draw = WeightInit(self.settings.seed, number, inputs, self.width, self.settings.init == "textbook")
            self.model.declare(draw, self.structure, self.settings)
            yield from ((f"layers.{number}.{name}", values) for name, values in draw.arrays.items())

    def _trained(self, trained: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
        if any(name not in trained or trained[name].shape != values.shape for name, values in self._drawn()):
            raise ExplorerError("the trained weights do not fit this input or depth; train again, or drop them")
        return iter(trained.items())

    def tensor(self, values: Array) -> Tensor:
        import torch

        return torch.tensor(values, dtype=getattr(torch, self.settings.dtype), device=self.device)

    def indices(self, values: Array) -> Tensor:
        import torch

        return torch.from_numpy(np.require(values, np.int64, ["C", "W"])).to(self.device)

    def layer(self, number: int) -> Layer:
        """Layers count from 1; layer 0 is the input."""
        return Layer(self, number)

    def neighbourhoods(self, nodes: Array, row_of: Array) -> Neighbourhoods:
        return Neighbourhoods(self, self.structure, nodes, row_of)

    def forward_in_blocks(self, number: int, h: Tensor, nodes: Array, row_of: Array) -> Tensor:
        """A layer's output for `nodes`. On the CPU they go a block at a time, which stays in the cache."""
        import torch

        rows_are_nodes = is_range(row_of) and row_of[0] == 0

        def forward(block: Array) -> Tensor:
            neighbours = Neighbourhoods(self, self.structure, block, row_of, rows_are_nodes)
            return self.model.forward(self.layer(number), h, neighbours)

        if len(nodes) <= BLOCK_NODES or self.device.type != "cpu":
            return forward(nodes)
        # numpy asks the system for large pages, which are several times cheaper to touch.
        memory = np.empty((len(nodes), self.width * h.element_size()), dtype=np.uint8)
        rows = torch.from_numpy(memory).view(h.dtype)
        for start in range(0, len(nodes), BLOCK_NODES):
            progress.report(f"Running layer {number}", start / len(nodes))
            rows[start : start + BLOCK_NODES] = forward(nodes[start : start + BLOCK_NODES])
        return rows

    @cached_property
    def whole_graph(self) -> Neighbourhoods:
        nodes = np.arange(self.structure.node_count)
        return self.neighbourhoods(nodes, nodes)
