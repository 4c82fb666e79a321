"""Weights that depend on a node's type or an arc's relation, as RGCN and HGT share them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING
from weakref import proxy

import numpy as np

from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.models.runtime.neighbourhoods import Neighbourhoods, TensorFactory
from explorer.models.runtime.network import Layer
from explorer.models.runtime.weights import WeightInit
from explorer.refinement.features import Feature, categorical
from explorer.refinement.structure import NODE_TYPE, Structure

if TYPE_CHECKING:
    from torch import Tensor


def relation_names(structure: Structure) -> tuple[str, ...]:
    """A graph without relations has one."""
    return structure.kind_names or ("edge",)


def arc_relations(structure: Structure) -> Array:
    return np.zeros_like(structure.senders) if structure.kinds is None else structure.kinds


def node_types(structure: Structure) -> Feature:
    """The input's own numbering, where the types are an input: trained weights may have changed it."""
    if (column := structure.graph.node_types) is None:
        return Feature(NODE_TYPE, np.zeros(structure.node_count, dtype=np.int64))
    given = [feature for feature in structure.features if feature.name == NODE_TYPE]
    return given[-1] if given else categorical(NODE_TYPE, column)


def declare_per_type(draw: WeightInit, name: str, structure: Structure, inputs: int, outputs: int) -> None:
    types = node_types(structure).width
    draw.matrices(f"{name}.weight", types, inputs, outputs)
    draw.normal(f"{name}.bias", types, outputs, spread=0.2)


class Groups:
    """Rows that each belong to one group, and are multiplied by that group's matrix."""

    def __init__(self, network: TensorFactory, groups: Array) -> None:
        order = np.argsort(groups, kind="stable")
        self.groups = network.indices(groups)
        self._sizes = np.bincount(groups).tolist()
        self._sorted = bool((np.diff(groups) >= 0).all())
        self._order, self._back = network.indices(order), network.indices(np.argsort(order))

    def transform(self, rows: Tensor, matrices: Tensor) -> Tensor:
        """`matrices` are groups × diagonal blocks × rows × columns."""
        import torch

        _, blocks, inputs, outputs = matrices.shape
        if not len(rows):
            return rows.new_zeros(0, blocks * outputs)
        rows = rows if self._sorted else rows.index_select(0, self._order)
        by_block = rows.reshape(-1, blocks, inputs).transpose(0, 1)
        products = [
            torch.bmm(part, matrix)
            for part, matrix in zip(by_block.split(self._sizes, 1), matrices.unbind(), strict=False)
        ]
        result = torch.cat(products, 1).transpose(0, 1).reshape(len(rows), -1)
        return result if self._sorted else result.index_select(0, self._back)

    def linear(self, layer: Layer, name: str, rows: Tensor) -> Tensor:
        return self.transform(rows, layer[f"{name}.weight"]) + layer[f"{name}.bias"].index_select(0, self.groups)


class TypedArcs:
    """Neighbourhoods, sorted out by type and relation. A bundle is the arcs of one relation into one node."""

    def __init__(self, neighbours: Neighbourhoods) -> None:
        self._neighbours = proxy(neighbours)
        self._relations = arc_relations(neighbours.structure)[neighbours.arcs]
        self._receivers = np.repeat(np.arange(len(neighbours.nodes)), neighbours.degrees)

    @cached_property
    def _types(self) -> Array:
        return node_types(self._neighbours.structure).classes

    @cached_property
    def input_types(self) -> Groups:
        """Nodes that share a row share a type, since types are part of the input."""
        types = np.zeros(class_count(self._neighbours.row_of), dtype=np.int64)
        types[self._neighbours.row_of] = self._types
        return Groups(self._neighbours.network, types)

    @cached_property
    def output_types(self) -> Groups:
        return Groups(self._neighbours.network, self._types[self._neighbours.nodes])

    @cached_property
    def arc_relations(self) -> Groups:
        return Groups(self._neighbours.network, self._relations)

    @cached_property
    def bundle_of(self) -> Array:
        return number_rows(self._relations, self._receivers)

    @cached_property
    def bundle_relations(self) -> Groups:
        return Groups(self._neighbours.network, self._relations[first_members(self.bundle_of)])

    def _pooling(self, senders: Array, receivers: Array, count: int, weights: Array | None = None) -> Neighbourhoods:
        rows = np.arange(max(count, class_count(senders)))
        return Neighbourhoods(
            self._neighbours.network, Structure(count, senders, receivers, None, weights), rows[:count], rows
        )

    @cached_property
    def within(self) -> Neighbourhoods:
        """Pools the layer's input rows into a row for each bundle."""
        neighbours = self._neighbours
        arcs = self._neighbours.structure
        weights = None if arcs.weights is None else arcs.weights[neighbours.arcs]
        return self._pooling(
            neighbours.row_of[arcs.senders[neighbours.arcs]], self.bundle_of, class_count(self.bundle_of), weights
        )

    @cached_property
    def across(self) -> Neighbourhoods:
        """Pools the bundles' rows into a row for each node."""
        receivers = self._receivers[first_members(self.bundle_of)]
        return self._pooling(np.arange(len(receivers)), receivers, len(self._neighbours.nodes))


def typed_arcs(neighbours: Neighbourhoods) -> TypedArcs:
    """Kept on the neighbourhoods, since training passes over the same ones in every epoch."""
    if TypedArcs not in neighbours.derived:
        neighbours.derived[TypedArcs] = TypedArcs(neighbours)
    return neighbours.derived[TypedArcs]
