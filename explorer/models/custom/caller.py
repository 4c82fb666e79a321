"""Finds a way to call the user's module as it was written, and calls it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

from explorer.errors import ExplorerError, LimitError
from explorer.models.custom.arguments import Feeder, Inputs, entry_point, slots_of, styles_for
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.construction import ModelSource, copied, fresh_copy, seeded
from explorer.models.custom.native import NativeTensors, offered_tensors
from explorer.models.custom.outputs import Output, find_output
from explorer.models.custom.user_code import blaming
from explorer.models.runtime.devices import choose_device
from explorer.models.settings import Settings
from explorer.prose import counted
from explorer.refinement.structure import Structure

if TYPE_CHECKING:
    from torch.nn import Module

#: Given the module and its inputs, watches one call.
Watcher = Callable[["Module", Inputs], AbstractContextManager[Any]]


@dataclass(frozen=True)
class Caller:
    source: ModelSource
    #: In `eval` mode, on the feeder's device and in its precision. Calls run copies of it.
    module: Module
    feeder: Feeder
    seed: int
    #: Whether the code's own requests for float32 are overruled.
    widens: bool = False
    force_width: bool = False
    #: "node" or "graph", once a call has shown it.
    level: str | None = None

    @property
    def dtype(self) -> str:
        return str(self.feeder.dtype).removeprefix("torch.")

    @property
    def divides_by_degree(self) -> bool:
        """Whether it has a layer of GCN's family, whose rows smooth towards √(degree + 1) times one row."""
        return any(hasattr(layer, "cached") and getattr(layer, "normalize", True) for layer in self.module.modules())

    def draw_lazy_weights(self, trial: GraphBatch) -> None:
        """A layer with an input width of -1 draws its weights in its first call, and all copies must share them."""
        from torch.nn.parameter import is_lazy

        if any(map(is_lazy, self.module.parameters())):
            used = fresh_copy(self.module)
            self.call(trial, module=used)
            drawn = {name: weight for name, weight in used.state_dict().items() if not is_lazy(weight)}
            self.module.load_state_dict(drawn, strict=False)

    def with_seed(self, seed: int) -> Caller:
        """The same architecture with weights drawn from another seed."""
        native = self.feeder.native
        redraw = self.source.has_own_weights
        module = self.source.build(native.width, native.metadata, seed, force_width=self.force_width, redraw=redraw)
        return replace(self, module=module.to(self.feeder.device, self.feeder.dtype).eval(), seed=seed)

    def in_precision(self, dtype: str) -> Caller:
        """In float32 if that is asked for, which every model accepts; otherwise as it is."""
        import torch

        if dtype != "float32":
            return self
        module = copied(self.module).to(torch.float32)
        return replace(self, module=module, feeder=replace(self.feeder, dtype=torch.float32), widens=False)

    def forward(self, module: Module, batch: GraphBatch, watcher: Watcher | None = None, x: Any = None) -> Output:
        """One call of this very module, with whatever gradients and random numbers the caller has set up."""
        from explorer.models.custom.precision import InFloat64

        name = self.source.name
        given = f" (given {counted(len(batch.nodes), 'node')} with {counted(self.feeder.native.width, 'input')} each)"
        with blaming(name, self.source.path, given), ExitStack() as stack:
            inputs = self.feeder.inputs(batch, x)
            function = entry_point(module)
            if self.widens:
                stack.enter_context(InFloat64())
            if watcher is not None:
                stack.enter_context(watcher(module, inputs))
            result = (module if function == module.forward else function)(*inputs.args, **inputs.kwargs)
            stack.close()
            return find_output(result, inputs, len(batch.graphs), self.level)

    def call(
        self, batch: GraphBatch, watcher: Watcher | None = None, module: Module | None = None, draw: int = 0
    ) -> Output:
        """A repeatable call of a fresh copy, unless a module is given. Each `draw` has its own random numbers."""
        import torch

        with seeded(self.seed + draw, self.dtype), torch.no_grad():
            output = self.forward(fresh_copy(self.module) if module is None else module, batch, watcher)
        if output.rows.is_complex() or not output.rows.isfinite().all():
            raise NotFiniteError(f"{self.source.name}: its output holds NaN, infinite or complex numbers", self)
        return output


class NotFiniteError(ExplorerError):
    """The model ran, so `caller` can run it again to see where the numbers went wrong."""

    def __init__(self, message: str, caller: Caller | None = None) -> None:
        super().__init__(message)
        self.caller = caller

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return ExplorerError, (str(self),)


def _precisions(settings: Settings) -> list[tuple[str, bool]]:
    """In float64, the order of a sum moves the output by far less than any tolerance."""
    if choose_device(settings.device, settings.dtype).type == "mps":
        return [("float32", False)]
    return [("float64", False), ("float64", True), ("float32", False)]


def _ways_to_call(
    source: ModelSource, native: NativeTensors, settings: Settings, largest_graph: int, force_width: bool
) -> Iterator[list[Caller]]:
    """For each way of handing the graph over, a caller in each precision."""
    import torch

    device = choose_device(settings.device, settings.dtype)
    module = source.build(native.width, native.metadata, settings.seed, force_width=force_width)
    with blaming(source.name, source.path):
        slots = slots_of(entry_point(module))
        precisions = _precisions(settings)
        modules = {name: copied(module).to(device, getattr(torch, name)).eval() for name in dict(precisions)}
    transform = source.transform()
    has_optional = any(slot.role in ("edge_weight", "edge_type") and not slot.is_required for slot in slots)
    fillings = (False, True) if has_optional else (False,)
    for style, fills_optional in product(styles_for(slots, native, largest_graph), fillings):
        callers = []
        for dtype, widens in precisions:
            feeder = Feeder(native, slots, style, getattr(torch, dtype), device, transform, fills_optional)
            callers.append(Caller(source, modules[dtype], feeder, settings.seed, widens, force_width))
        yield callers


def _first_that_runs(callers: list[Caller], trial: GraphBatch) -> Caller:
    """Raises the error of the last, which is in the precision that the model was written for."""
    for caller in callers:
        try:
            return replace(caller, level=caller.call(trial).level)
        except ExplorerError as error:
            if caller is callers[-1] or isinstance(error, NotFiniteError):
                raise
    raise AssertionError("there is always a precision to try")


def find_caller(source: ModelSource, structure: Structure, settings: Settings, trial: GraphBatch) -> Caller:
    """Code that was written for the CPU alone fails on a GPU, so the device auto falls back to the CPU."""
    try:
        return _find_caller(source, structure, settings, trial)
    except ExplorerError:
        if settings.device != "auto" or choose_device("auto", settings.dtype).type == "cpu":
            raise
    return _find_caller(source, structure, settings.changed(device="cpu"), trial)


def _find_caller(source: ModelSource, structure: Structure, settings: Settings, trial: GraphBatch) -> Caller:
    """The first form of the input that the model accepts on the trial graph. If none, the first one's error."""
    errors: list[ExplorerError] = []
    for native in offered_tensors(structure, settings):
        for force_width in (False, True) if source.width_is_optional else (False,):
            try:
                for callers in _ways_to_call(source, native, settings, len(trial.nodes), force_width):
                    try:
                        return _first_that_runs(callers, trial)
                    except ExplorerError as error:
                        errors.append(error)
            except LimitError:
                raise
            except ExplorerError as error:
                errors.append(error)
        if any(isinstance(error, NotFiniteError) for error in errors):
            raise next(error for error in errors if isinstance(error, NotFiniteError))
    raise errors[0]
