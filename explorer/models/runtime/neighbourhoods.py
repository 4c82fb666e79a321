"""Pooling over in-neighbours in torch, in an order that is the same on every run and device."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from explorer.arrays import Array, is_range
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch import Tensor


class TensorFactory(Protocol):
    """Makes tensors on one device and in one precision, as a `Network` does."""

    def tensor(self, values: Array) -> Tensor: ...

    def indices(self, values: Array) -> Tensor: ...


class LayerWeights(Protocol):
    """What sending needs of a `Layer`."""

    def __getitem__(self, name: str) -> Tensor: ...

    def activate(self, h: Tensor) -> Tensor: ...


class Messages(NamedTuple):
    """Arc i carries `table[rows[i]]`. Where arcs share rows, no row per arc is ever built."""

    table: Tensor
    rows: Tensor


def pool_rows(table: Tensor, rows: Tensor, starts: Tensor, mode: str, factors: Tensor | None = None) -> Tensor:
    """The "sum", "mean" or "max" of `table[rows]` over the runs that begin at `starts`. Empty runs give zeros."""
    import torch

    if mode != "max" or not table.requires_grad or table.device.type == "cpu":
        return torch.nn.functional.embedding_bag(rows, table, starts, mode=mode, per_sample_weights=factors)
    # On a GPU, embedding_bag adds up the gradient of a maximum in any order, so training would not repeat.
    sizes = torch.diff(starts, append=starts.new_full((1,), len(rows)))
    runs = torch.repeat_interleave(sizes, output_size=len(rows))
    values = table.index_select(0, rows)
    # Not zeros: a starting value that equals the maximum would take a share of its gradient.
    lowest = values.new_full((len(starts), values.shape[1]), -torch.inf)
    largest = lowest.scatter_reduce(0, runs[:, None].expand_as(values), values, "amax")
    return largest.masked_fill(sizes[:, None] == 0, 0)


class Neighbourhoods:
    """The arcs into `nodes`, for a layer whose input has node v in row `row_of[v]`. It gives one row per node.

    `rows_are_nodes` says that `row_of[v]` is v, which spares looking up the row of every arc's sender.
    """

    def __init__(
        self, network: TensorFactory, structure: Structure, nodes: Array, row_of: Array, rows_are_nodes: bool = False
    ) -> None:
        self.network = network
        self.structure = structure
        self.nodes = nodes
        self.row_of = row_of
        self.degrees = structure.degrees[nodes]
        senders = structure.senders_into(nodes)
        self.senders = network.indices(senders if rows_are_nodes else row_of.take(senders))
        self._starts = network.indices(np.cumsum(self.degrees) - self.degrees)
        own_rows = row_of[nodes]
        self._own_rows = slice(own_rows[0], own_rows[-1] + 1) if is_range(own_rows) else network.indices(own_rows)
        self.weights = None if structure.weights is None else self.per_arc(structure.weights)
        #: What layers work out from these arcs and keep for the next pass, by its class.
        self.derived: dict[type, Any] = {}

    @cached_property
    def arcs(self) -> Array:
        return self.structure.into(self.nodes)

    @cached_property
    def receivers(self) -> Tensor:
        """The output row of each arc."""
        return self.network.indices(np.repeat(np.arange(len(self.nodes)), self.degrees))

    @cached_property
    def kinds(self) -> Tensor | None:
        return None if self.structure.kinds is None else self.network.indices(self.structure.kinds[self.arcs])

    def per_arc(self, values: Array) -> Tensor:
        """From a number for each arc of the structure, those of these arcs."""
        return self.network.tensor(values[self.arcs])

    def own(self, h: Tensor) -> Tensor:
        """The nodes' own rows. They may be a view of `h`, so they must not be changed in place."""
        return h[self._own_rows] if isinstance(self._own_rows, slice) else h.index_select(0, self._own_rows)

    def each(self, rows: Tensor) -> Messages:
        """Messages given as one row per arc."""
        return Messages(rows, self.network.indices(np.arange(len(self.senders))))

    def send(self, layer: LayerWeights, h: Tensor) -> Messages:
        """The senders' states or, where arcs have kinds, σ(state + the kind's vector), as in GINE."""
        if self.kinds is None or not len(self.senders):
            return Messages(h, self.senders)
        return self.each(layer.activate(h.index_select(0, self.senders) + layer["kinds"].index_select(0, self.kinds)))

    def _pool(self, messages: Messages, mode: str, factors: Tensor | None = None) -> Tensor:
        if not len(self.senders):
            return messages.table.new_zeros(len(self.nodes), messages.table.shape[1])
        return pool_rows(messages.table.contiguous(), messages.rows, self._starts, mode, factors)

    def total(self, messages: Messages, factors: Tensor | None = None) -> Tensor:
        """The sum, each message times its factor; edge weights are not applied."""
        return self._pool(messages, "sum", factors)

    def sum(self, messages: Messages, factors: Tensor | None = None) -> Tensor:
        if self.weights is not None:
            factors = self.weights if factors is None else factors * self.weights
        return self.total(messages, factors)

    def mean(self, messages: Messages) -> Tensor:
        return self.sum(messages) / self.network.tensor(np.maximum(self.degrees, 1)[:, None])

    def max(self, messages: Messages) -> Tensor:
        if self.weights is not None:
            messages = self.each(messages.table[messages.rows] * self.weights[:, None])
        return self._pool(messages, "max")

    def softmax(self, scores: Tensor) -> Tensor:
        """Normalise scores (arcs × heads) over the arcs into each node."""
        raised = (scores - self._pool(self.each(scores.detach()), "max")[self.receivers]).exp()
        return raised / self.total(self.each(raised)).index_select(0, self.receivers)
