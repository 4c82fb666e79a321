"""The one place where a graph's attributes become the tensors that a model's author expects."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explorer.arrays import Array, first_members, number_rows
from explorer.graph import Column, Graph
from explorer.graph.molecules import atom_codes, bond_codes, has_ogb_features
from explorer.graph.tensors import OF_TYPE, TensorSpec
from explorer.models.settings import Settings
from explorer.refinement.features import Feature, categorical
from explorer.refinement.structure import Structure

EdgeType = tuple[str, str, str]
#: TUDataset's loader makes a column for each number between the least label and the greatest.
_MAX_LABEL_RANGE = 1000


@dataclass(frozen=True, eq=False)
class NativeTensors:
    """Arrays by their tensor's name, with a row for each node, each arc of the structure, or each graph."""

    structure: Structure
    nodes: dict[str, Array]
    arcs: dict[str, Array] = field(default_factory=dict)
    graphs: dict[str, Array] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return math.prod(self.nodes["x"].shape[1:])

    @property
    def is_heterogeneous(self) -> bool:
        """Whether the data came as `HeteroData`, or its edges join nodes of several types."""
        return self.structure.graph.node_types is not None and "node_type" not in self.structure.graph.tensors

    @cached_property
    def node_types(self) -> Column:
        types = self.structure.graph.node_types
        return Column(np.zeros(self.structure.node_count, dtype=np.int64), ("node",)) if types is None else types

    @cached_property
    def edge_types(self) -> tuple[Array, list[EdgeType]]:
        """A number for each arc, and the (source type, relation, target type) that each number stands for."""
        structure = self.structure
        relations = structure.graph.relations
        if relations is None:
            relations = Column(np.zeros(structure.graph.edge_count, dtype=np.int64), ("to",))
        columns = [
            self.node_types.take(structure.senders),
            relations.take(structure.edges),
            self.node_types.take(structure.receivers),
        ]
        numbers = number_rows(columns[1].values, columns[0].values, columns[2].values)
        names = [[str(column.text(arc)) for column in columns] for arc in first_members(numbers).tolist()]
        return numbers, [(source, relation, target) for source, relation, target in names]

    @property
    def metadata(self) -> tuple[list[str], list[EdgeType]]:
        """As `HeteroData.metadata()` gives it."""
        return list(self.node_types.levels or ()), self.edge_types[1]

    def equals(self, other: NativeTensors) -> bool:
        for ours, theirs in ((self.nodes, other.nodes), (self.arcs, other.arcs)):
            if ours.keys() != theirs.keys():
                return False
            if any(ours[key].dtype != theirs[key].dtype or not np.array_equal(ours[key], theirs[key]) for key in ours):
                return False
        return True


def _with_every_category(structure: Structure) -> Structure:
    """A few graphs of a data set get the one-hot columns of all of it, which trained weights expect."""

    def widened(feature: Feature) -> Feature:
        column = structure.graph.node_data.get(feature.name)
        if column is None or column.levels is None:
            return feature
        return categorical(
            feature.name, Column(np.append(column.values, range(len(column.levels))).astype(int), column.levels)
        )

    return replace(structure, features=tuple(map(widened, structure.features)))


def _one_hot(codes: Array, width: int) -> Array:
    return np.equal.outer(codes, np.arange(width)).astype(np.float64)


def _encoded(structure: Structure) -> NativeTensors:
    """The input as the built-in models get it."""
    tensors = NativeTensors(structure, {"x": structure.input_rows(np.arange(structure.node_count))})
    if structure.weights is not None:
        tensors.arcs["edge_weight"] = structure.weights
    if structure.kinds is not None:
        tensors.arcs["edge_type"] = structure.kinds
        tensors.arcs["edge_attr"] = _one_hot(structure.kinds, len(structure.kind_names))
    return tensors


def _as_specified(graph: Graph, spec: TensorSpec) -> Array | None:
    """None where an edit has taken one of its attributes away."""
    tables = {
        "node": {"node_type": graph.node_types, **graph.node_data},
        "edge": {"edge_type": graph.relations, **graph.edge_data},
        "graph": graph.graph_data,
    }
    blocks = []
    for name in spec.attributes:
        column = tables[spec.owner].get(name)
        if column is not None:
            column = column.as_numbers()
        if column is None or not len(column) or column.is_text:
            return None
        blocks.append(column.values.reshape(len(column), -1))
    # The rows of a narrow node type were padded to the width of the widest.
    rows = np.hstack(blocks)[:, : math.prod(spec.shape)]
    if rows.shape[1] != math.prod(spec.shape):
        return None
    rows = rows.reshape(-1, *spec.shape)
    return rows.astype(np.float64) if spec.dtype == "float" else np.nan_to_num(rows).astype(spec.dtype)


def _tu_labels(column: Column | None) -> Array | None:
    """Whole-number labels, one-hot as PyTorch Geometric's TUDataset has them."""
    if column is None or not column.levels or column.missing.any():
        return None
    if not all(level.removeprefix("-").isdecimal() for level in column.levels):
        return None
    labels = [int(level) for level in column.levels]
    span = max(labels) - min(labels) + 1
    if span > _MAX_LABEL_RANGE:
        return None
    return _one_hot(np.array([label - min(labels) for label in labels])[column.values], span)


def _of_the_loader(encoded: NativeTensors, settings: Settings) -> NativeTensors:
    """What the data's own loader gives, but for the parts of the input that the settings choose otherwise."""
    structure = encoded.structure
    graph = structure.graph
    found: dict[str, dict[str, Array | None]] = {"node": {}, "edge": {}, "graph": {}}
    if has_ogb_features(graph):
        atoms = atom_codes(graph)
        found["node"] = {"x": atoms, "z": atoms[:, 0] + 1}
        found["edge"] = {"edge_attr": bond_codes(graph)}
    elif not graph.tensors and graph.default_features == ("label",):
        found["node"]["x"] = _tu_labels(graph.node_data.get("label"))
        found["edge"]["edge_attr"] = _tu_labels(graph.edge_data.get("label"))
    for name, spec in graph.tensors.items():
        found[spec.owner][name] = _as_specified(graph, spec)

    chosen = []
    if settings.features is not None:
        chosen.append("x")
    if settings.edge_feature is not None or settings.inverses or settings.direction == "both":
        chosen += ["edge_attr", "edge_type"]
    if settings.edge_weight is not None:
        chosen.append("edge_weight")

    def kept(owner: str) -> dict[str, Array]:
        arrays = found[owner].items()
        return {name: rows for name, rows in arrays if rows is not None and name.partition(OF_TYPE)[0] not in chosen}

    arcs = {name: rows[structure.edges] for name, rows in kept("edge").items()}
    return NativeTensors(structure, {**encoded.nodes, **kept("node")}, {**encoded.arcs, **arcs}, kept("graph"))


def _in_floats(tensors: NativeTensors) -> NativeTensors:
    def as_rows(arrays: dict[str, Array], name: str) -> dict[str, Array]:
        if name not in arrays or not len(arrays[name]):
            return arrays
        return {**arrays, name: arrays[name].reshape(len(arrays[name]), -1).astype(np.float64, copy=False)}

    return replace(tensors, nodes=as_rows(tensors.nodes, "x"), arcs=as_rows(tensors.arcs, "edge_attr"))


def _in_codes(structure: Structure) -> NativeTensors:
    """Each category as a whole number, for a model that starts with `nn.Embedding`."""
    nodes = structure.node_count
    columns = [feature.classes[:nodes] for feature in structure.features] or [np.zeros(nodes, dtype=np.int64)]
    kinds = np.zeros(len(structure.senders), dtype=np.int64) if structure.kinds is None else structure.kinds
    return NativeTensors(structure, {"x": np.column_stack(columns)}, {"edge_attr": kinds[:, None], "edge_type": kinds})


def offered_tensors(structure: Structure, settings: Settings) -> Iterator[NativeTensors]:
    """The forms of the input, in the order in which a model is tried on them. The loader's own comes first."""
    structure = _with_every_category(structure)
    encoded = _encoded(structure)
    native = _of_the_loader(encoded, settings)
    yield native
    if not encoded.equals(native):
        yield encoded
    floats = _in_floats(native)
    if not floats.equals(native) and not floats.equals(encoded):
        yield floats
    if all(feature.numbers is None for feature in structure.features):
        yield _in_codes(structure)
