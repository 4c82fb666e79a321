"""Matches the parameters of the user's `forward` by name, and makes the tensors for one call."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.graph.tensors import OF_TYPE
from explorer.models.custom.batches import GraphBatch
from explorer.models.custom.native import NativeTensors
from explorer.prose import listed

if TYPE_CHECKING:
    import torch

#: How the graph is handed over. "padded" is x and adj with a leading dimension, as PyG's dense layers take them.
Style = Literal["edge_index", "dense", "sparse", "padded", "heterogeneous"]
MAX_DENSE_NODES = 5000

_SYNONYMS = {
    "x": ("x", "h", "features", "feature", "feat", "feats", "input", "inputs", "node_features", "node_feats"),
    "edge_index": ("edge_index", "edges", "edge_idx", "edge_indices"),
    "adj": ("adj", "adj_t", "a", "adjacency", "adj_matrix", "adj_mat", "adjacency_matrix"),
    "edge_attr": ("edge_attr", "edge_features", "edge_feats", "edge_feat", "edge_attrs"),
    "edge_weight": ("edge_weight", "edge_weights"),
    "edge_type": ("edge_type", "edge_types", "etype"),
    "batch": ("batch", "batch_index", "batch_idx", "batch_vector"),
    "data": ("data", "batched_data", "batch_data"),
}
_ROLES = {name: role for role, names in _SYNONYMS.items() for name in names}
#: An optional parameter of one of these names means something else, or would hand the model its answers.
_ONLY_IF_REQUIRED = ("y", "mask", "h", "a", "input", "inputs", "batch_size", "num_nodes")


def entry_point(module: torch.nn.Module) -> Callable[..., Any]:
    """`forward` or, for a link predictor that has none, `encode`."""
    import torch

    has_forward = getattr(module.forward, "__func__", None) is not torch.nn.Module.forward
    if not has_forward and not hasattr(module, "encode"):
        raise ExplorerError(f"{type(module).__name__} has no forward method, so it does not map a graph to an output")
    return module.forward if has_forward else module.encode  # type: ignore[return-value]


@dataclass(frozen=True)
class Slot:
    """One parameter of `forward`, and the name of the tensor that fills it."""

    parameter: inspect.Parameter
    role: str

    @property
    def is_required(self) -> bool:
        return self.parameter.default is self.parameter.empty


def slots_of(function: Callable[..., Any]) -> list[Slot]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # TorchScript
        parameters = []
    else:
        if not parameters:
            raise ExplorerError("its forward takes no argument; let it take the graph, as in forward(self, data)")
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    takes_any = not parameters or any(each.kind == each.VAR_POSITIONAL for each in parameters)
    if takes_any and len(named) < 2:
        names = ("x", "edge_index")
        return [Slot(inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY), name) for name in names]
    slots = [Slot(each, _ROLES.get(each.name.lower(), each.name)) for each in named]
    required = [slot for slot in slots if slot.is_required]
    is_one_object = len(required) == 1 and not any(slot.role in ("edge_index", "adj") for slot in slots)
    if is_one_object and required[0].role not in ("x", "y", "z", "pos") and not required[0].role.endswith("_dict"):
        return [Slot(slot.parameter, "data") if slot.is_required else slot for slot in slots]
    return slots


def styles_for(slots: list[Slot], tensors: NativeTensors, largest_graph: int) -> list[Style]:
    """The ways of handing the graph over that these parameters leave open, the likeliest first."""
    roles = {slot.role for slot in slots}
    if any(role.endswith("_dict") for role in roles):
        return ["heterogeneous"]
    styles: list[Style] = ["edge_index"]
    if "adj" in roles and "edge_index" not in roles:
        fits = largest_graph <= MAX_DENSE_NODES
        styles = ["dense", "sparse", "edge_index", "padded"] if fits else ["sparse", "edge_index"]
    if tensors.is_heterogeneous:
        # A model from `to_hetero` still calls its two dicts x and edge_index.
        styles.insert(0 if "data" in roles else len(styles), "heterogeneous")
    return styles


@dataclass
class Inputs:
    """What one call is given."""

    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    #: Every tensor by its name, and whether it describes a "node", an "edge" or a "graph".
    tensors: dict[str, Any] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    #: A transform may add nodes, such as a virtual one. Then `own_rows` are the rows of the graphs' own.
    row_count: int = 0
    own_rows: Array | None = None
    #: In a heterogeneous call, the rows of each node type.
    rows_by_type: dict[str, Array] = field(default_factory=dict)


def _pyg(name: str, purpose: str) -> Any:
    """PyTorch Geometric is no dependency: whoever has a model that needs it has it."""
    if importlib.util.find_spec("torch_geometric") is None:
        raise ExplorerError(f"{purpose} needs PyTorch Geometric, which is not installed")
    return getattr(importlib.import_module("torch_geometric.data"), name)


@dataclass(frozen=True)
class Feeder:
    """Turns a batch of graphs into the arguments of `forward`."""

    native: NativeTensors
    slots: list[Slot]
    style: Style
    dtype: torch.dtype
    device: torch.device
    transform: Callable[[Any], Any] | None
    #: Whether optional edge weights and types are given as ones and zeros where the data has none.
    fills_optional: bool = False

    def _tensor(self, values: Any) -> torch.Tensor:
        import torch

        tensor = values if isinstance(values, torch.Tensor) else torch.tensor(np.ascontiguousarray(values))
        return tensor.to(self.device, self.dtype if tensor.is_floating_point() else None)

    def _arrays(self, batch: GraphBatch) -> dict[str, Any]:
        import torch

        native = self.native
        arrays = {"edge_index": batch.edge_index.copy()}
        for table, rows in ((native.nodes, batch.nodes), (native.arcs, batch.arcs), (native.graphs, batch.graphs)):
            arrays.update({name: values[rows] for name, values in table.items() if OF_TYPE not in name})
        tensors = {name: torch.tensor(values) for name, values in arrays.items()}
        return {name: each.to(self.dtype) if each.is_floating_point() else each for name, each in tensors.items()}

    def _hetero_data(self, graph: GraphBatch) -> Any:
        native = self.native
        data = _pyg("HeteroData", "a heterogeneous model")()
        types = native.node_types.values[graph.nodes]
        number_in_type = np.zeros(len(types), dtype=np.int64)

        def fill(store: Any, table: dict[str, Array], kind: str, rows: Array) -> None:
            for key, values in table.items():
                name, _, of_type = key.partition(OF_TYPE)
                if of_type == kind:
                    store[name] = self._tensor(values[rows]).cpu()

        has_own_input = any(key.startswith(f"x{OF_TYPE}") for key in native.nodes)
        for number, name in enumerate(native.node_types.levels or ()):
            nodes = graph.nodes[types == number]
            number_in_type[types == number] = np.arange(len(nodes))
            data[name].num_nodes = len(nodes)
            if not has_own_input:
                data[name].x = self._tensor(native.nodes["x"][nodes]).cpu()
            fill(data[name], native.nodes, name, nodes)
        numbers, edge_types = native.edge_types
        for number, edge_type in enumerate(edge_types):
            is_of_type = numbers[graph.arcs] == number
            data[edge_type].edge_index = self._tensor(number_in_type[graph.edge_index[:, is_of_type]]).cpu()
            fill(data[edge_type], native.arcs, edge_type[1], graph.arcs[is_of_type])
        return data

    def _data(self, batch: GraphBatch) -> Any:
        """PyTorch Geometric's own `Batch`, as its loader makes it."""
        purpose = "--transform" if self.transform else "a heterogeneous model"
        members = []
        for graph in batch.apart():
            if self.style == "heterogeneous":
                data = self._hetero_data(graph)
            else:
                data = _pyg("Data", purpose)(**self._arrays(graph))
            if self.transform is not None:
                data = self.transform(data)
                if not hasattr(data, "num_nodes") or data.num_nodes < len(graph.nodes):
                    raise ExplorerError("the transform must return the graph, with all of its nodes")
            members.append(data)
        return _pyg("Batch", purpose).from_data_list(members).apply(self._tensor)

    def _adjacency(self, inputs: Inputs) -> Any:
        """Row v holds the weight of each message to v, so that `adj @ x` sums over the neighbours."""
        import torch

        edge_index = inputs.tensors["edge_index"]
        if self.style == "edge_index":
            return edge_index
        size = (inputs.row_count, inputs.row_count)
        weights = inputs.tensors.get("edge_weight", self._tensor(np.ones(edge_index.shape[1]))).flatten()
        matrix = torch.sparse_coo_tensor(edge_index.flip(0), weights.to(self.dtype), size, check_invariants=False)
        if self.style == "sparse":
            return matrix.coalesce()
        if inputs.row_count > MAX_DENSE_NODES:
            raise LimitError(f"a dense adjacency matrix is limited to {MAX_DENSE_NODES:,} nodes")
        return matrix.to_dense()[None] if self.style == "padded" else matrix.to_dense()

    def _stand_in(self, slot: Slot, batch: GraphBatch, inputs: Inputs) -> Any:
        """A value for a parameter that the data has no tensor for, or None."""
        graph = self.native.structure.graph
        arc_count = inputs.tensors["edge_index"].shape[1] if "edge_index" in inputs.tensors else 0
        if slot.role == "adj":
            return self._adjacency(inputs)
        if not (slot.is_required or self.fills_optional):
            return None
        if slot.role == "edge_weight":
            return self._tensor(np.ones(arc_count))
        if slot.role == "edge_type":
            return self._tensor(np.zeros(arc_count, dtype=np.int64))
        if not slot.is_required:
            return None
        if slot.role == "edge_attr":
            return self._tensor(np.ones((arc_count, 1)))
        if slot.role == "mask" and self.style == "padded":
            return self._tensor(np.ones((1, inputs.row_count), dtype=bool))
        if slot.role in ("batch_size", "num_graphs"):
            return len(batch.graphs)
        if slot.role == "num_nodes":
            return inputs.row_count
        column = graph.node_data.get(slot.role)
        if column is not None and not column.is_text:
            return self._tensor(column.values[batch.nodes])
        return None

    def _homogeneous(self, batch: GraphBatch, inputs: Inputs, x: Any) -> Any:
        """Fills `inputs.tensors`, and returns the object that holds them all."""
        takes_data = any(slot.role == "data" for slot in self.slots)
        if self.transform is not None or (takes_data and importlib.util.find_spec("torch_geometric")):
            data = self._data(batch)
            inputs.tensors = {name: value for name, value in data.items() if hasattr(value, "dtype")}
            inputs.row_count = data.num_nodes
            if inputs.row_count > len(batch.nodes):
                starts = data.ptr.cpu().numpy()[batch.batch]
                inputs.own_rows = starts + np.arange(len(batch.nodes)) - np.searchsorted(batch.batch, batch.batch)
        else:
            arrays = {**self._arrays(batch), "batch": batch.batch.copy()}
            inputs.tensors = {name: self._tensor(values) for name, values in arrays.items()}
            data = SimpleNamespace(**inputs.tensors, num_nodes=len(batch.nodes), num_graphs=len(batch.graphs))
        if x is not None:
            inputs.tensors["x"] = data.x = x
        if self.style == "padded":
            inputs.tensors["x"] = inputs.tensors["x"][None]
        return data

    def _heterogeneous(self, batch: GraphBatch, inputs: Inputs) -> tuple[Any, dict[str, Any]]:
        data = self._data(batch)
        types = self.native.node_types
        for number, name in enumerate(types.levels or ()):
            inputs.rows_by_type[name] = np.flatnonzero(types.values[batch.nodes] == number)
        names = {name for store in (*data.node_stores, *data.edge_stores) for name in store} - {"num_nodes"}
        dicts = {name: data.collect(name) for name in names}
        return data, {**dicts, **{f"{name}_dict": values for name, values in dicts.items()}}

    def _owner(self, name: str, tensor: Any, inputs: Inputs) -> str:
        if name.startswith(("edge_", "adj")) or name in self.native.arcs:
            return "edge"
        has_node_rows = name == "x" or tensor.shape[:1] == (inputs.row_count,)
        return "node" if has_node_rows and name not in ("batch", "ptr", *self.native.graphs) else "graph"

    def inputs(self, batch: GraphBatch, x: Any = None) -> Inputs:
        """`x` takes the place of the data's own."""
        inputs = Inputs(row_count=len(batch.nodes))
        if self.style == "heterogeneous":
            data, offered = self._heterogeneous(batch, inputs)
        else:
            data = self._homogeneous(batch, inputs, x)
            offered = inputs.tensors
        roles = {slot.role for slot in self.slots}
        for place, slot in enumerate(self.slots):
            if not slot.is_required and slot.parameter.name.lower() in _ONLY_IF_REQUIRED:
                continue
            value = data if slot.role == "data" else offered.get(slot.parameter.name, offered.get(slot.role))
            if value is None and self.style != "heterogeneous":
                value = self._stand_in(slot, batch, inputs)
                if hasattr(value, "dtype"):
                    inputs.tensors[slot.role] = value
            # The first two parameters may have any names, as in forward(self, nodes, links).
            by_place = ("x", "edge_index")[place] if place < 2 and "data" not in roles else None
            if value is None and by_place and by_place not in roles and slot.role not in ("y", "z", "pos"):
                value = offered.get(by_place)
            if value is None and slot.is_required:
                raise ExplorerError(
                    f"its forward needs the argument {slot.parameter.name!r}, and the data has only "
                    f"{listed(sorted(offered), 12)}; add it with --transform FILE.py:NAME, or as a node attribute"
                )
            if value is not None and slot.is_required and slot.parameter.kind != slot.parameter.KEYWORD_ONLY:
                inputs.args.append(value)
            elif value is not None:
                inputs.kwargs[slot.parameter.name] = value
        inputs.owners = {name: self._owner(name, tensor, inputs) for name, tensor in inputs.tensors.items()}
        return inputs
