"""A call of the user's module that keeps its gradients, for influence and for training."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Array
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.caller import Caller
from explorer.models.custom.construction import forget_cached_graphs
from explorer.models.custom.steps import Operation, StepKey, TraceStep

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module


@dataclass(frozen=True, eq=False)
class DifferentiableCall:
    caller: Caller
    #: A copy of the user's module, in `eval` mode until its holder says otherwise.
    module: Module
    batch: GraphBatch

    @property
    def nodes(self) -> Array:
        """The graph's node behind each row."""
        return self.batch.nodes

    @property
    def level(self) -> str:
        return str(self.caller.level)

    @property
    def x(self) -> Tensor | None:
        """A new tensor of the input, which may hold whole numbers. A heterogeneous model has none."""
        with self._in_precision():
            x = self.caller.feeder.inputs(self.batch).tensors.get("x")
        return x[0] if x is not None and self.caller.feeder.style == "padded" else x

    def on(self, graphs: Sequence[int] | Array) -> DifferentiableCall:
        """The same module on other graphs."""
        return replace(self, batch=GraphBatch.of(self.caller.feeder.native.structure, np.asarray(graphs)))

    @contextmanager
    def _in_precision(self) -> Iterator[None]:
        import torch

        before = torch.get_default_dtype()
        torch.set_default_dtype(self.caller.feeder.dtype)
        try:
            yield
        finally:
            torch.set_default_dtype(before)

    def __call__(self, x: Tensor | None = None) -> Tensor:
        """The output's rows."""
        forget_cached_graphs(self.module)
        with self._in_precision():
            return self.caller.forward(self.module, self.batch, x=x).rows

    def all_states(self, steps: Sequence[TraceStep], x: Tensor | None = None) -> dict[int, Tensor]:
        """The rows of these steps by their index, from one call. Later steps can be differentiated by earlier ones."""
        from explorer.models.custom.recorder import Recorder

        index_of: dict[StepKey, int] = {step.seen.key: step.index for step in steps}
        states: dict[int, Tensor] = {}

        def keep(seen: Operation, rows: Tensor) -> None:
            if seen.key in index_of:
                states[index_of[seen.key]] = rows

        forget_cached_graphs(self.module)
        with self._in_precision():
            output = self.caller.forward(self.module, self.batch, Recorder(keep, len(self.batch.graphs)).watching, x)
        return {**{step.index: output.rows for step in steps if step.operation == "output"}, **states}

    def states(self, step: TraceStep, x: Tensor | None = None) -> Tensor:
        return self.all_states([step], x)[step.index]
