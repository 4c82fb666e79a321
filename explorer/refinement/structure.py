"""What a model is given: arcs and input features, chosen from a graph's attributes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explorer.arrays import Array, first_members, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Column, Graph
from explorer.graph.molecules import BOND_TYPE, ELEMENT, default_edge_features
from explorer.graph.parts import REPEATED_IN_SPLIT
from explorer.graph.splits import as_split
from explorer.prose import listed
from explorer.refinement.arcs import Arcs
from explorer.refinement.features import Feature, attribute_name, categorical, encode, split_choice

DIRECTIONS = {
    "incoming": "along the arrows",
    "outgoing": "against the arrows",
    "both": "both ways, told apart",
    "ignored": "both ways, alike",
}
MAX_INPUT_NUMBERS = 200_000_000
NODE_TYPE = "node type"
_BOND_WORDS = {"stereo": {"none": ""}, "is_conjugated": {"0": "", "1": "conjugated"}}


@dataclass(frozen=True)
class Inputs:
    """Which parts of a graph a model is given."""

    #: Node attributes, each NAME or NAME:ENCODING. None takes the graph's default; () is constant input.
    features: tuple[str, ...] | None = None
    #: An edge attribute, or several, whose joint category is the kind of each arc. None takes the graph's default,
    #: which for molecules is their bond features; () is none.
    edge_feature: str | tuple[str, ...] | None = None
    edge_weight: str | None = None
    direction: str = "incoming"
    #: Give relations and node types to a model that does not read them by itself.
    use_relations: bool = False
    inverses: bool = False
    hidden_relations: tuple[str, ...] = ()

    @property
    def edge_features(self) -> tuple[str, ...]:
        """`edge_feature` as a tuple, however many names it has."""
        return (self.edge_feature,) if isinstance(self.edge_feature, str) else tuple(self.edge_feature or ())

    def node_choices(self, graph: Graph) -> tuple[str, ...]:
        """The node attributes that the model is given on this graph."""
        return graph.default_features if self.features is None else self.features

    def edge_choices(self, graph: Graph) -> tuple[str, ...]:
        """The edge attributes that the model is given on this graph."""
        return default_edge_features(graph) if self.edge_feature is None else self.edge_features


@dataclass(frozen=True, eq=False)
class Structure(Arcs):
    graph: Graph = field(default_factory=Graph)
    features: tuple[Feature, ...] = ()
    kind_names: tuple[str, ...] = ()
    #: The edge attributes that the kinds of the arcs are made of.
    edge_attributes: tuple[str, ...] = ()
    #: The graph's edge behind each arc; -1 for an added loop.
    edges: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    #: Whether every arc has a twin of the same kind and weight that runs the other way.
    two_way: bool = True
    #: What the graph holds and the model is not given, in words.
    ignored: tuple[str, ...] = ()

    @cached_property
    def colours(self) -> Array:
        """The partition at layer 0."""
        if not self.features:
            return np.zeros(self.node_count, dtype=np.int64)
        return number_rows(*(feature.classes for feature in self.features))

    @property
    def has_numbers(self) -> bool:
        return any(feature.exact is not None for feature in self.features)

    @property
    def has_dependent_inputs(self) -> bool:
        """Whether different input rows could add up alike. Those of one categorical feature never do."""
        return len(self.features) > 1 or self.has_numbers

    def with_independent_inputs(self) -> Structure:
        """Each distinct input row as a category of its own."""
        return replace(self, features=(Feature("input class", self.colours),))

    def with_weights_as_kinds(self) -> Structure:
        """Each arc delivers the pair (weight, colour), so that no two weights can add up to a third."""
        if self.weights is None:
            return self
        values, ranks = np.unique(self.weights, return_inverse=True)
        aspects = [(ranks, tuple(f"{value:g}" for value in values.tolist()))]
        if self.kinds is not None:
            aspects.insert(0, (self.kinds, self.kind_names))
        kinds, kind_names = _kinds(aspects)
        return replace(self, kinds=kinds, kind_names=kind_names, weights=None)

    @property
    def input_width(self) -> int:
        return sum(feature.width for feature in self.features) or 1

    def input_rows(self, nodes: Array) -> Array:
        if len(nodes) * self.input_width > MAX_INPUT_NUMBERS:
            raise LimitError(
                f"the input is {len(nodes):,} rows of {self.input_width:,} numbers, past the limit of "
                f"{MAX_INPUT_NUMBERS:,}; choose features with fewer categories"
            )
        if len(self.features) == 1:
            return self.features[0].rows(nodes)  # stacking would copy them again
        return np.hstack([f.rows(nodes) for f in self.features]) if self.features else np.ones((len(nodes), 1))

    def with_feature(self, feature: Feature) -> Structure:
        return replace(self, features=(*self.features, feature))

    def take_arcs(self, arcs: Array) -> Structure:
        return replace(
            self,
            senders=self.senders[arcs],
            receivers=self.receivers[arcs],
            edges=self.edges[arcs],
            kinds=None if self.kinds is None else self.kinds[arcs],
            weights=None if self.weights is None else self.weights[arcs],
        )

    def with_loops(self, weights: Array | None = None) -> Structure:
        """One more loop at every node, which puts the node inside its own neighbourhood."""
        nodes = np.arange(self.node_count)
        loop_weights = np.ones(self.node_count) if weights is None else weights
        return replace(
            self,
            senders=np.concatenate([self.senders, nodes]),
            receivers=np.concatenate([self.receivers, nodes]),
            edges=np.concatenate([self.edges, np.full_like(nodes, -1)]),
            kinds=None if self.kinds is None else np.append(self.kinds, np.full_like(nodes, len(self.kind_names))),
            kind_names=() if self.kinds is None else (*self.kind_names, "self"),
            weights=None if self.weights is None else np.concatenate([self.weights, loop_weights]),
        )

    def with_one_loop_each(self) -> Structure:
        """Exactly one loop at every node; one that was there keeps its weight."""
        loops = self.senders == self.receivers
        weights = np.ones(self.node_count)
        if self.weights is not None:
            weights[self.senders[loops]] = 0
            np.add.at(weights, self.senders[loops], self.weights[loops])
        return self.take_arcs(~loops).with_loops(weights)


def _edge_weights(graph: Graph, name: str) -> Array:
    column = graph.edge_data[name].as_numbers()
    if column.is_text or column.values.ndim != 1:
        raise ExplorerError(f"edge attribute {name!r} is not a number, so it cannot be a weight; use it as a category")
    if np.isinf(column.values).any():
        raise ExplorerError(f"edge attribute {name!r} holds an infinite number")
    return np.where(column.missing, 1.0, column.values).astype(np.float64)


def _kinds(aspects: list[tuple[Array, tuple[str, ...]]]) -> tuple[Array | None, tuple[str, ...]]:
    """One category per distinct combination of relation, edge feature and direction."""
    if not aspects:
        return None, ()
    kinds = number_rows(*(codes for codes, _ in aspects))
    names = []
    for arc in first_members(kinds):
        words = [labels[codes[arc]] for codes, labels in aspects]
        names.append(" ".join(filter(None, words)).strip() or "forward")
    return kinds, tuple(names)


def _kind_words(category: Feature, edge_features: list[str]) -> tuple[str, ...]:
    """Beside a bond's type, only what sets it apart: "double E conjugated", and not "single none 0"."""
    words = _BOND_WORDS.get(category.name, {}) if BOND_TYPE in edge_features else {}
    return tuple(words.get(label, label) for label in category.labels)


def _not_hidden(graph: Graph, hidden: tuple[str, ...]) -> Array:
    relations = Column.blank(0) if graph.relations is None else graph.relations
    known = relations.levels or ()
    if unknown := [name for name in hidden if name not in known]:
        have = f"it has {listed(known, 10)}" if known else "it has none"
        raise ExplorerError(f"{graph.title or 'the graph'}: no relation is named {unknown[0]!r}; {have}")
    return np.flatnonzero(~np.isin(relations.values, [known.index(name) for name in hidden]))


def _informs(graph: Graph, name: str, column: Column) -> bool:
    """A split is no input, and a molecule of carbons and single bonds says nothing with them."""
    if column.missing.all() or as_split(column) is not None:
        return False
    return not (graph.is_molecular and name in (ELEMENT, BOND_TYPE) and np.ptp(column.values) == 0)


def _ignored(graph: Graph, used_nodes: set[str], used_edges: set[str | None], typed: bool) -> tuple[str, ...]:
    found = []
    for owner, data, used in (("node", graph.node_data, used_nodes), ("edge", graph.edge_data, used_edges)):
        if names := [repr(name) for name, column in data.items() if name not in used and _informs(graph, name, column)]:
            noun = "attribute" if len(names) == 1 else "attributes"
            found.append(f"{owner} {noun} {listed(names)}")
    if not typed and graph.relations is not None:
        found.append("relations")
    if not typed and graph.node_types is not None:
        found.append("node types")
    return tuple(found)


def build_structure(graph: Graph, inputs: Inputs, *, reads_relations: bool, standardise: bool = True) -> Structure:
    typed = reads_relations or inputs.use_relations
    choices = inputs.node_choices(graph)
    features = [encode(graph, choice, standardise=standardise) for choice in choices]
    if typed and graph.node_types is not None:
        features.append(categorical(NODE_TYPE, graph.node_types))
    known = list(graph.edge_data)
    edge_features = [attribute_name(name, known, "edge", graph.title) for name in inputs.edge_choices(graph)]
    edge_weight = None if inputs.edge_weight is None else attribute_name(inputs.edge_weight, known, "edge", graph.title)

    shown = np.arange(graph.edge_count)
    sources = graph.sources
    targets = graph.targets
    if inputs.hidden_relations:
        shown = _not_hidden(graph, inputs.hidden_relations)
        sources, targets = sources[shown], targets[shown]
    direction = "both" if inputs.inverses else inputs.direction
    if not graph.directed:
        direction = "ignored"
    # Slices, where they will do, save copying millions of edges.
    forward = slice(0 if direction == "outgoing" else None)
    backward: Array | slice = slice(0 if direction == "incoming" else None)
    if direction == "ignored" and graph.loop_count:
        backward = sources != targets
    edges = np.concatenate([shown[forward], shown[backward]])

    columns = [("", graph.relations if typed else None), *((name, graph.edge_data[name]) for name in edge_features)]
    categories = [categorical(name, column) for name, column in columns if column is not None]
    aspects = [(category.classes[edges], _kind_words(category, edge_features)) for category in categories]
    if direction == "both":
        aspects.append((np.repeat([0, 1], len(shown)), ("", "(inverse)")))
    kinds, kind_names = _kinds(aspects)
    used = {split_choice(graph, choice)[0] for choice in choices}
    hidden = [f"the relation {name!r}" for name in inputs.hidden_relations]
    return Structure(
        node_count=graph.node_count,
        senders=np.concatenate([sources[forward], targets[backward]]),
        receivers=np.concatenate([targets[forward], sources[backward]]),
        kinds=kinds,
        weights=None if edge_weight is None else _edge_weights(graph, edge_weight)[edges],
        graph=graph,
        features=tuple(features),
        kind_names=kind_names,
        edge_attributes=tuple(edge_features),
        edges=edges,
        two_way=direction == "ignored",
        ignored=(*_ignored(graph, used, {*edge_features, edge_weight, "split", REPEATED_IN_SPLIT}, typed), *hidden),
    )
