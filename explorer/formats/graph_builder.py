"""Building a graph from nodes and edges that arrive one at a time, each with its own attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.reserved_attributes import ROLES_KEY, with_roles
from explorer.formats.values import column_of, listed_names, numbers_if_possible
from explorer.graph import Column, Graph
from explorer.graph.parts import take_edges, union
from explorer.progress import report
from explorer.prose import counted

#: For each attribute, its value by the number of the node or edge.
Attributes = dict[str, dict[int, Any]]

_CHECK_EVERY = 1000


def with_direction(graph: Graph, arcs: Array, options: ReadOptions) -> Graph:
    """Settle the direction of a graph in which each edge states its own. `arcs` says which are directed."""
    if not len(arcs):
        return graph
    if arcs.all() or not arcs.any():
        return replace(graph, directed=bool(arcs[0]))
    mix = f"The file mixes {counted(int(arcs.sum()), 'directed edge')} with {int((~arcs).sum()):,} undirected"
    if not options.directed:
        return replace(graph, directed=False).noted(f"{mix}; all are read as undirected unless you use --directed.")
    back = np.flatnonzero(~arcs & (graph.sources != graph.targets))
    return replace(
        take_edges(graph, np.concatenate([np.arange(len(arcs)), back])),
        sources=np.concatenate([graph.sources, graph.targets[back]]),
        targets=np.concatenate([graph.targets, graph.sources[back]]),
        directed=True,
    ).noted(f"{mix}; each undirected edge is read as an arc in both directions.")


def as_collection(graphs: Sequence[Graph], graph_values: Sequence[Mapping[str, Any]] = ()) -> Graph:
    """`graph_values` holds what the file states about each whole graph. In a collection, its plain values are kept."""
    if not graphs:
        raise ExplorerError("it holds no graph")
    if len(graphs) == 1:
        return graphs[0]
    stated: Attributes = {}
    for number, values in enumerate(graph_values):
        for key, value in values.items():
            if key != ROLES_KEY and isinstance(value, str | int | float):
                stated.setdefault(key, {})[number] = value
    whole = union(graphs)
    return replace(whole, graph_data={**_columns(stated, len(graphs), untyped=False), **whole.graph_data})


class GraphBuilder:
    """Collects nodes and edges, and then builds the graph. A node may be declared after the edges that use it."""

    def __init__(self, directed: bool = False, names: Sequence[str] = ()) -> None:
        self.directed = directed
        self.index = {name: number for number, name in enumerate(names)}
        self.positions: dict[int, tuple[Any, Any]] = {}
        self.node_values: Attributes = {}
        self.edge_values: Attributes = {}
        self.notes: dict[str, None] = {}
        self._ends: list[str] = []
        self._arcs: list[bool | None] = []
        self._repeats: list[str] = []

    @property
    def edge_count(self) -> int:
        return len(self._arcs)

    def node(self, name: str, values: Mapping[str, Any], position: tuple[Any, Any] | None = None) -> None:
        if name in self.index:
            self._repeats.append(name)
        self.describe(name, values, position)

    def describe(self, name: str, values: Mapping[str, Any], position: tuple[Any, Any] | None = None) -> None:
        """Like `node`, for formats in which a node may be mentioned many times."""
        number = self.index.setdefault(name, len(self.index))
        for key, value in values.items():
            self.node_values.setdefault(key, {})[number] = value
        if position is not None:
            self.positions[number] = position
        if number % _CHECK_EVERY == 0:
            report("Reading nodes")
            _check_values(self.node_values, number)

    def edge(self, source: str, target: str, values: Mapping[str, Any], directed: bool | None = None) -> None:
        number = self.edge_count
        self.describe_edge(number, values)
        self._ends += (source, target)
        self._arcs.append(directed)
        if number % _CHECK_EVERY == 0:
            report("Reading edges")
            _check_values(self.edge_values, number)
            limits.check_size(len(self.index), number)

    def describe_edge(self, number: int, values: Mapping[str, Any]) -> None:
        for key, value in values.items():
            self.edge_values.setdefault(key, {})[number] = value

    def fill_edges(self, key: str, default: Any) -> None:
        """If some edges state this attribute, the others have the format's default."""
        if key in self.edge_values:
            self.edge_values[key] = dict.fromkeys(range(self.edge_count), default) | self.edge_values[key]

    def drop_repeated_names(self, key: str) -> None:
        """Forget a node attribute that only repeats the names."""
        names = list(self.index)
        if all(names[number] == value for number, value in self.node_values.get(key, {}).items()):
            self.node_values.pop(key, None)

    def note(self, note: str) -> None:
        self.notes[note] = None

    def graph(self, options: ReadOptions, *, untyped: bool = False, roles: Any = None) -> Graph:
        """`untyped` is for formats that write numbers as text. `roles` is what `roles_as_attributes` stored."""
        index = self.index
        declared = len(index)
        ends = np.array([index.setdefault(name, len(index)) for name in self._ends], dtype=np.int64)
        names = tuple(index)
        if declared and len(names) > declared:
            extra = names[declared:]
            self.note(f"Added {counted(len(extra), 'node')} that only edges mention: {listed_names(extra)}.")
        if self._repeats:
            self.note(f"Nodes declared more than once count once: {listed_names(list(dict.fromkeys(self._repeats)))}.")
        graph = Graph(
            names,
            ends[0::2].copy(),
            ends[1::2].copy(),
            directed=self.directed,
            node_data=_columns(self.node_values, len(names), untyped),
            edge_data=_columns(self.edge_values, len(self._arcs), untyped),
            positions=self._drawing(),
        )
        arcs = np.array([self.directed if arc is None else arc for arc in self._arcs], dtype=bool)
        graph = with_roles(graph.noted(*self.notes), roles)
        return with_direction(graph, arcs, options)

    def _drawing(self) -> Array | None:
        if not self.positions:
            return None
        try:
            drawing = np.array([self.positions[number] for number in range(len(self.index))], dtype=np.float64)
            if drawing.ndim == 2 and np.isfinite(drawing).all():
                return drawing
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        self.note("The file's drawing is ignored, because some nodes have no usable position.")
        return None


def _check_values(attributes: Attributes, length: int) -> None:
    limits.check_count(len(attributes), limits.MAX_ATTRIBUTES, "attributes")
    limits.check_count(len(attributes) * length, limits.MAX_VALUES, "attribute values")


def _columns(attributes: Attributes, length: int, untyped: bool) -> dict[str, Column]:
    _check_values(attributes, length)
    columns = {}
    for name, values in attributes.items():
        column = column_of([values.get(item) for item in range(length)])
        if untyped and name not in ("label", "relation"):
            column = numbers_if_possible(column)
        columns[name] = column
    return columns


def y_flipped(graph: Graph) -> Graph:
    """Between a format whose y points up and the canvas, where it points down."""
    if graph.positions is None:
        return graph
    return replace(graph, positions=graph.positions * [1, -1] + 0.0)  # Adding 0.0 turns -0.0 into 0.0.
