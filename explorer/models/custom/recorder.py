"""Watches one call of a module, and reports each step that has a row per node or per graph.

Hooks see the modules, and a torch function mode the functions. Every tensor that derives from the input carries an
`Origin`, from which the order of the steps and the rounds of message passing follow. Importing this loads torch.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from explorer.models.custom.arguments import Inputs
from explorer.models.custom.outputs import graph_rows, node_rows
from explorer.models.custom.steps import Operation, StepKey

_SCATTERS = ("index_add", "scatter_add", "scatter_reduce", "scatter", "index_reduce", "index_put", "segment_reduce")
_PRODUCTS = ("mm", "matmul", "rmatmul", "spmm", "sparse_mm", "bmm", "addmm", "einsum", "dsmm", "sparse_addmm")
_GATHERS = ("getitem", "index_select", "gather")
_CASTS = ("float", "double", "long", "int", "to", "type", "contiguous", "clone", "detach")
_LIBRARIES = ("torch", "torch_geometric", "torch_scatter", "torch_sparse", "contextlib")
_SEQUENCES = (list, tuple)
_CONTAINERS = (list, tuple, dict)
_COARSENING = "torch_geometric.nn.pool."
_ATTRIBUTE = "_traced_origin"


class Origin(NamedTuple):
    #: The nearest steps that it derives from.
    parents: frozenset[StepKey] = frozenset()
    #: How many message-passing layers lie behind it, and how many hops they reach.
    layer: int = 0
    hops: int = 0
    #: Whether it describes edges, as an index, an adjacency matrix or messages do.
    of_edges: bool = False
    #: The address of the index that summed it. Read back through the same index, it has not travelled.
    summed_by: int = 0
    #: The name of the input that it still is.
    input_name: str | None = None
    #: The step that it still is.
    step: StepKey | None = None


class _OpenModule(NamedTuple):
    name: str
    operation: Operation
    shows_functions: bool
    entry: Origin
    #: The layer that the enclosing `MessagePassing` module is, however many hops it takes; 0 outside one.
    layer: int
    #: Whether it is, or lies in, a layer that coarsens the graph. Its scores and indices are no states of nodes.
    coarsens: bool


def _tensors(value: Any) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    found = []
    if isinstance(value, _SEQUENCES):
        for member in value:
            if isinstance(member, Tensor):
                found.append(member)
            elif isinstance(member, _CONTAINERS):
                found += _tensors(member)
    return found


def origin_of(value: Any) -> Origin:
    """The origins of all the tensors in the value, as one."""
    origins = [getattr(tensor, _ATTRIBUTE) for tensor in _tensors(value) if hasattr(tensor, _ATTRIBUTE)]
    if len(origins) <= 1:
        return origins[0] if origins else Origin()
    return Origin(
        parents=frozenset().union(*(origin.parents for origin in origins)),
        layer=max(origin.layer for origin in origins),
        hops=max(origin.hops for origin in origins),
        of_edges=any(origin.of_edges for origin in origins),
        summed_by=max(origin.summed_by for origin in origins),
    )


def _mark(value: Any, origin: Origin) -> None:
    for tensor in _tensors(value):
        if not isinstance(tensor, nn.Parameter):
            setattr(tensor, _ATTRIBUTE, origin)


@cache
def _is_library(module_name: str) -> bool:
    is_generated = module_name.endswith(("_propagate", "_edge_updater"))
    return is_generated or module_name.partition(".")[0] in _LIBRARIES or module_name.startswith(__package__)


def _call_site() -> tuple[str, int, str]:
    """The file and line of the user's code that is running, and the PyTorch Geometric function that it called."""
    frame: FrameType | None = sys._getframe(1)
    called = ""
    while frame is not None:
        module_name = frame.f_globals.get("__name__", "")
        if module_name == f"{__package__}.caller":
            break
        if not _is_library(module_name):
            return frame.f_code.co_filename, frame.f_lineno, called
        called = frame.f_code.co_name if module_name.startswith("torch_geometric") else ""
        frame = frame.f_back
    return "", 0, ""


def _function_name(func: Any) -> str:
    name = getattr(func, "__name__", "function")
    if name == "__get__":  # a property, such as .T
        name = getattr(func.__self__, "__name__", name)
    return str(name).partition(".")[0].strip("_")


def _index_address(tensors: list[Tensor]) -> int:
    for tensor in tensors:
        if origin_of(tensor).of_edges and tensor.dtype == torch.int64 and tensor.layout == torch.strided:
            return tensor.data_ptr()
    return 0


class Recorder(TorchFunctionMode):
    """`report(operation, rows)` is called for each step. The rows may be overwritten once it returns."""

    def __init__(self, report: Callable[[Operation, Tensor], None], graph_count: int) -> None:
        super().__init__()
        self._report = report
        self._graph_count = graph_count
        self._inputs = Inputs()
        self._open: list[_OpenModule] = []
        self._calls: Counter[tuple[str, int]] = Counter()
        self._is_paused = False
        #: The inputs that the model read: the columns of each, or None for all.
        self.read: dict[str, set[int] | None] = {}

    @contextmanager
    def watching(self, module: nn.Module, inputs: Inputs) -> Iterator[None]:
        self._inputs = inputs
        for name, tensor in inputs.tensors.items():
            origin = Origin(of_edges=inputs.owners[name] == "edge", input_name=name)
            if inputs.owners[name] == "node":
                origin = self._record(tensor, origin, Operation(self._key(name, 0), name, "input"))
            _mark(tensor, origin)
        handles = []
        for name, layer in module.named_modules():
            if not isinstance(layer, torch.jit.ScriptModule):
                handles.append(layer.register_forward_pre_hook(self._entering(name), with_kwargs=True))
                handles.append(layer.register_forward_hook(self._leave))
        try:
            with self:
                yield
        finally:
            for handle in handles:
                handle.remove()

    def _key(self, name: str, line: int) -> StepKey:
        self._calls[name, line] += 1
        return name, line, self._calls[name, line]

    def _record(self, value: Any, origin: Origin, operation: Operation) -> Origin:
        """Reports the value if it has the shape of a step. Returns the origin of what derives from it."""
        level = "node"
        rows = node_rows(value, self._inputs)
        if rows is None and origin.parents:
            level = "graph"
            rows = graph_rows(value, self._graph_count)
        if rows is None or origin.of_edges or rows.is_complex():
            return origin
        self._report(
            operation._replace(level=level, parents=origin.parents, layer=origin.layer, hops=origin.hops), rows
        )
        return origin._replace(
            parents=frozenset([operation.key]), step=operation.key if isinstance(value, Tensor) else None
        )

    # Modules

    def _entering(self, name: str) -> Callable[[nn.Module, Any, Any], None]:
        def enter(module: nn.Module, args: Any, kwargs: Any) -> None:
            entry = origin_of([args, kwargs])
            passes_messages = hasattr(module, "propagate")
            layer = self._open[-1].layer if self._open else 0
            if passes_messages and not layer:
                layer = entry.layer + 1
            is_container = not passes_messages and next(module.children(), None) is not None
            coarsens = type(module).__module__.startswith(_COARSENING) or bool(self._open and self._open[-1].coarsens)
            shows_functions = not coarsens and (is_container or not _is_library(type(module).__module__))
            file, line, _ = _call_site()
            title = name or type(module).__name__
            operation = Operation(self._key(title, 0), title, type(module).__name__, file, line, module=name)
            operation = operation._replace(is_module=True, passes_messages=passes_messages, entry_layer=entry.layer)
            self._open.append(_OpenModule(name, operation, shows_functions, entry, layer, coarsens))

        return enter

    def _leave(self, module: nn.Module, args: Any, result: Any) -> None:
        opened = self._open.pop()
        operation = opened.operation
        value = result[0] if isinstance(result, tuple) and result else result
        origin = origin_of(value)._replace(summed_by=0)
        operation = operation._replace(same_as=origin.step if isinstance(value, Tensor) else None)
        if operation.passes_messages:
            parents = origin.parents or opened.entry.parents
            origin = Origin(parents, opened.layer, max(origin.hops, opened.entry.hops + 1))
        elif isinstance(value, Mapping):
            for tensor in _tensors(value):
                _mark(tensor, origin_of(tensor)._replace(layer=origin.layer, hops=origin.hops))
        if opened.coarsens:
            _mark(value, origin._replace(of_edges=False, step=None))
        elif self._open or not opened.shows_functions:
            is_aggregation = any(base.__name__ == "Aggregation" for base in type(module).__mro__)
            self._is_paused = True
            try:
                origin = self._record(value, origin, operation._replace(aggregates=is_aggregation and opened.layer > 0))
            finally:
                self._is_paused = False
            _mark(value, origin)

    # Functions

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self._is_paused or isinstance(result, torch.Size):
            return result
        if isinstance(result, (Tensor, *_SEQUENCES)) or func is Tensor.__setitem__:
            self._after_function(func, args, _tensors([args, kwargs]), args[0] if result is None else result)
        return result

    def _note_reading(self, name: str, args: Any, operands: list[Tensor]) -> bool:
        """Returns whether the function only picks columns of an input."""
        index = args[1] if name == "getitem" else None
        picks_columns = (
            isinstance(index, tuple)
            and len(index) == args[0].dim() == 2
            and isinstance(index[0], slice)
            and isinstance(index[1], int | slice)
            and origin_of(args[0]).input_name is not None
        )
        for tensor in operands:
            input_name = origin_of(tensor).input_name
            if input_name is None:
                continue
            columns = self.read.setdefault(input_name, set())
            if not picks_columns:
                self.read[input_name] = None
            elif columns is not None:
                columns.update(torch.arange(args[0].shape[1])[args[1][1]].reshape(-1).tolist())
        return picks_columns

    def _aggregates(self, name: str, operands: list[Tensor]) -> bool:
        if name in _SCATTERS:
            return _index_address(operands) > 0
        if name not in _PRODUCTS:
            return False
        origins = [origin_of(tensor) for tensor in operands]
        count = self._inputs.row_count
        has_adjacency = any(
            origin.of_edges and tensor.shape[-2:] == (count, count)
            for tensor, origin in zip(operands, origins, strict=True)
        )
        return has_adjacency and not all(origin.of_edges for origin in origins)

    def _has_left_the_edges(self, name: str, result: Any) -> bool:
        """Whether something computed from the edges, such as the degrees, now has a row for each node."""
        count = self._inputs.row_count
        edge_index = self._inputs.tensors.get("edge_index")
        as_many_arcs = edge_index is not None and edge_index.shape[-1] == count
        if not isinstance(result, Tensor) or result.shape[:1] != (count,) or as_many_arcs:
            return False
        is_edge_index = count == 2 and result.dtype == torch.int64
        return name not in _GATHERS and not is_edge_index and result.shape != (count, count)

    def _after_function(self, func: Any, args: Any, operands: list[Tensor], result: Any) -> None:
        name = _function_name(func)
        if name.endswith("_like") or name.startswith("new_") or not _tensors(result):
            return
        origin = origin_of(operands)
        is_in_place = getattr(func, "__name__", "").endswith("_") or name in ("relu", "elu", "leaky_relu")
        is_unchanged = bool(operands) and result is operands[0] and not is_in_place
        if origin == Origin() or is_unchanged:
            return
        if name in _CASTS or name.endswith("_as"):
            _mark(result, origin_of(operands[0])._replace(step=None))
            return
        picks_columns = self._note_reading(name, args, operands)
        origin = origin._replace(input_name=None, step=None)
        opened = self._open[-1] if self._open else None
        aggregates = self._aggregates(name, operands)
        if aggregates:
            origin = origin._replace(of_edges=False, summed_by=_index_address(operands))
            if origin.parents:
                layer = opened.layer if opened and opened.layer else origin.layer + 1
                origin = origin._replace(layer=layer, hops=origin.hops + 1)
        elif name in _GATHERS and origin.summed_by and origin.summed_by == _index_address(operands[1:]):
            origin = origin._replace(layer=max(origin.layer - 1, 0), hops=max(origin.hops - 1, 0), summed_by=0)
        elif origin.of_edges and self._has_left_the_edges(name, result):
            origin = origin._replace(of_edges=False)
        if origin.parents and not origin.of_edges and (opened is None or opened.shows_functions):
            file, line, called = _call_site()
            title = called if called.isidentifier() and called not in ("forward", "propagate") else name
            module = opened.name if opened else ""
            operation = Operation(self._key(name, line), title, name, file, line, module=module)
            operation = operation._replace(aggregates=aggregates, picks_columns=picks_columns)
            origin = self._record(result, origin, operation)
        _mark(result, origin)
