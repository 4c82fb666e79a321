"""The graph that every other part reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from explorer.arrays import Array, frozen
from explorer.errors import ExplorerError
from explorer.graph.column import Column
from explorer.graph.edge_pairs import as_python, edge_pairs
from explorer.graph.tensors import TensorSpec
from explorer.prose import counted

#: The node attribute that painting writes.
COLOUR = "colour"
#: The text attributes of nodes and of edges that make a graph molecules.
ELEMENT = "element"
BOND_TYPE = "bond_type"


def _no_edges() -> Array:
    return np.zeros(0, dtype=np.int64)


def _atom_caption(name: str, symbol: str | None) -> str:
    graph, colon, number = name.rpartition(":")
    return f"{graph}{colon}{symbol}{number}" if symbol and number.isdecimal() else name


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph, or a collection of graphs held as one disjoint union.

    Node i is `names[i]`, and names are unique. Edge j runs from `sources[j]` to `targets[j]`; an undirected edge is
    stored once.
    """

    names: tuple[str, ...] = ()
    sources: Array = field(default_factory=_no_edges)
    targets: Array = field(default_factory=_no_edges)
    directed: bool = False
    node_data: Mapping[str, Column] = field(default_factory=dict)
    edge_data: Mapping[str, Column] = field(default_factory=dict)
    #: Text columns that make the graph heterogeneous.
    node_types: Column | None = None
    relations: Column | None = None
    #: In a collection, graph g holds the nodes from `part_starts[g]` up to `part_starts[g + 1]`.
    part_starts: Array | None = None
    #: One entry per graph; "label" is the class of a labelled collection.
    graph_data: Mapping[str, Column] = field(default_factory=dict)
    #: The node attributes that are the input unless the user chooses others.
    default_features: tuple[str, ...] = ()
    #: The drawing that came with the graph (n × 2, y downward). A document keeps the live one apart.
    positions: Array | None = None
    title: str = ""
    #: What was merged or ignored on the way in.
    notes: tuple[str, ...] = ()
    #: The tensors that the graph was made from, by name, so that the user's own model can be given them again.
    tensors: Mapping[str, TensorSpec] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", frozen(self.sources, np.int64))
        object.__setattr__(self, "targets", frozen(self.targets, np.int64))

    @classmethod
    def from_edges(cls, edges: Iterable[Sequence[Any]], nodes: Iterable[Any] = (), **fields: Any) -> Graph:
        """A graph from pairs of names.

        Parameters
        ----------
        edges
            Pairs; a data frame, by its columns `source` and `target` or else its first two; or an array with an
            edge in each row, or in each column as in an `edge_index`. Anything after a pair's two names is passed over.
        nodes
            Names that come first and in this order. They need no edges.
        **fields
            Any other field of a graph, such as `directed`.

        Examples
        --------
        >>> Graph.from_edges([("a", "b"), ("b", "c")], nodes=["d"])
        <Graph: 4 nodes, 2 edges>
        """
        index: dict[str, int] = {}
        for name in as_python(nodes):
            index.setdefault(str(name), len(index))
        ends = [index.setdefault(str(name), len(index)) for pair in edge_pairs(edges) for name in pair]
        pairs = np.array(ends, dtype=np.int64).reshape(-1, 2)
        return cls(tuple(index), pairs[:, 0].copy(), pairs[:, 1].copy(), **fields)

    def __repr__(self) -> str:
        return f"<Graph: {self.summary()}>"

    def _repr_html_(self) -> str:
        # A notebook asks the object itself for its picture, so this one import points up.
        from explorer.api.info import graph_html

        return graph_html(self)

    def __getstate__(self) -> dict[str, Any]:
        # Cached look-ups are cheaper to rebuild than to send to a worker.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def node_count(self) -> int:
        return len(self.names)

    @property
    def edge_count(self) -> int:
        return len(self.sources)

    @property
    def graph_count(self) -> int:
        return 1 if self.part_starts is None else len(self.part_starts) - 1

    @property
    def loop_count(self) -> int:
        return int(np.count_nonzero(self.sources == self.targets))

    @property
    def relation_count(self) -> int:
        return 0 if self.relations is None else len(np.unique(self.relations.values))

    @property
    def is_molecular(self) -> bool:
        elements = self.node_data.get(ELEMENT)
        bond_types = self.edge_data.get(BOND_TYPE)
        return elements is not None and elements.is_text and bond_types is not None and bond_types.is_text

    @cached_property
    def parts(self) -> Array:
        """For each node, the graph of the collection that holds it."""
        sizes = [self.node_count] if self.part_starts is None else np.diff(self.part_starts)
        return frozen(np.repeat(np.arange(self.graph_count), sizes))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def captions(self) -> tuple[str, ...]:
        """What to write on the nodes. Files that number their nodes often keep the real names in an attribute.

        An atom is its element and its number, such as O7.
        """
        if self.is_molecular:
            return tuple(map(_atom_caption, self.names, self.node_data[ELEMENT].texts()))
        for key, column in self.node_data.items():
            texts = column.levels or ()
            if key.casefold() not in ("label", "name") or key in self.default_features or not texts:
                continue
            worded = not all(text.lstrip("-").isdecimal() for text in texts)
            if worded and len(np.unique(column.values)) > 0.8 * self.node_count:
                return tuple(column.text(node) or name for node, name in enumerate(self.names))
        return self.names

    def has_node(self, name: str) -> bool:
        return name in self._index

    def index(self, name: object) -> int:
        """The node of this name or, failing that, the only one with this caption."""
        if str(name) not in self._index:
            if self.captions.count(str(name)) == 1:
                return self.captions.index(str(name))
            example = f" (names look like {self.names[0]!r})" if self.names else ""
            raise ExplorerError(f"{self.title or 'the graph'}: no node is named {str(name)!r}{example}")
        return self._index[str(name)]

    def summary(self) -> str:
        graphs = [counted(self.graph_count, "graph")] if self.graph_count != 1 else []
        edges = counted(self.edge_count, "directed edge" if self.directed else "edge")
        return ", ".join([*graphs, counted(self.node_count, "node"), edges])

    def noted(self, *notes: str) -> Graph:
        return replace(self, notes=(*self.notes, *notes))
