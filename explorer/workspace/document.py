"""What a project holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.arrays import Array, frozen
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.graph.parts import side_by_side
from explorer.layout import initial_positions
from explorer.models import Settings
from explorer.refinement.features import split_choice

#: The extra that holds the weights of earlier epochs. It is large, and goes with the trained weights.
CHECKPOINTS = "training"


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph and where its nodes are. Moving nodes keeps the very same graph, so nothing is analysed again."""

    graph: Graph = field(default_factory=Graph)
    positions: Array = field(default_factory=lambda: np.zeros((0, 2)))

    def __post_init__(self) -> None:
        object.__setattr__(self, "positions", frozen(self.positions, np.float64))

    @classmethod
    def of(cls, graph: Graph) -> Drawing:
        return cls(replace(graph, positions=None), initial_positions(graph))


@lru_cache(maxsize=1)
def joined(graphs: tuple[Graph, ...]) -> Graph:
    """The one graph that is analysed."""
    return graphs[0] if len(graphs) == 1 else side_by_side(*graphs)


@dataclass(frozen=True, eq=False)
class Document:
    """One or two drawings and the settings. Nodes are numbered through both: the second's follow the first's."""

    drawings: tuple[Drawing, ...] = field(default_factory=lambda: (Drawing(),))
    settings: Settings = field(default_factory=Settings)
    #: The data set that the graphs were picked from, if any.
    collection: Graph | None = None
    #: What else is saved, by its owner's name: dicts and lists of JSON values and numpy arrays.
    extras: Mapping[str, Any] = field(default_factory=dict)

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return tuple(drawing.graph for drawing in self.drawings)

    @property
    def whole(self) -> Graph:
        return joined(self.graphs)

    @property
    def positions(self) -> Array:
        return np.concatenate([drawing.positions for drawing in self.drawings])

    @property
    def node_count(self) -> int:
        return sum(graph.node_count for graph in self.graphs)

    def offset(self, side: int) -> int:
        return self.graphs[0].node_count if side else 0

    def locate(self, node: int) -> tuple[int, int]:
        """The side that a node is on, and its number there."""
        side = 0 if node < self.graphs[0].node_count else 1
        return side, node - self.offset(side)

    def name(self, node: int) -> str:
        side, local = self.locate(node)
        name = self.graphs[side].names[local]
        if len(self.drawings) == 1:
            return name
        return f"{'AB'[side]}:{name}"

    def with_drawing(self, side: int, drawing: Drawing) -> Document:
        return self.with_drawings((*self.drawings[:side], drawing, *self.drawings[side + 1 :]))

    def with_drawings(self, drawings: tuple[Drawing, ...]) -> Document:
        """Choices of attributes that the new graphs lack are dropped."""
        graphs = [drawing.graph for drawing in drawings]
        settings = self.settings
        edge_data = {name.casefold() for graph in graphs for name in graph.edge_data}
        changes: dict[str, Any] = {}
        if settings.edge_features:
            kept = tuple(name for name in settings.edge_features if name.casefold() in edge_data)
            changes["edge_feature"] = kept or None
        if (settings.edge_weight or "").casefold() not in edge_data:
            changes["edge_weight"] = None
        relations = {name for graph in graphs if graph.relations for name in graph.relations.levels or ()}
        changes["hidden_relations"] = tuple(name for name in settings.hidden_relations if name in relations)
        if settings.features:
            kept = tuple(choice for choice in settings.features if any(_offers(graph, choice) for graph in graphs))
            changes["features"] = kept or None
        return replace(self, drawings=drawings, settings=settings.changed(**changes))

    def with_settings(self, **changes: Any) -> Document:
        settings = self.settings.changed(**changes)
        if settings.trained is None and CHECKPOINTS in self.extras:
            return replace(self, settings=settings, extras={k: v for k, v in self.extras.items() if k != CHECKPOINTS})
        return replace(self, settings=settings)


def _offers(graph: Graph, choice: str) -> bool:
    try:
        split_choice(graph, choice)
    except ExplorerError:
        return False
    return True
