"""What a model should predict, for the audit and for training, and the best accuracy that a partition allows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.analysis.audit.leaks import copies_label, is_split
from explorer.analysis.run import Run
from explorer.analysis.unused_data import Changes
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.models import Settings
from explorer.prose import counted, listed, shortened
from explorer.refinement.features import MAX_CODES, attribute_name, categorical, split_choice

MAX_LABELS = 1000


def most_right(classes: Array, labels: Array) -> Array:
    """For each class, how many of its items have its commonest label."""
    cells = number_rows(classes, labels)
    best = np.zeros(class_count(classes), dtype=np.int64)
    np.maximum.at(best, classes[first_members(cells)], np.bincount(cells))
    return best


@dataclass(frozen=True, eq=False)
class Target:
    """The right answer for each item that has one: a class (classification) or a number (regression)."""

    #: "node", "graph" or "pair".
    level: str
    name: str
    #: The indices of the nodes or graphs that have an answer, or a row of two nodes for each pair.
    items: Array
    #: For each of `items`, an index into `label_names` or, in regression, the number itself.
    values: Array
    #: Empty in regression.
    label_names: tuple[str, ...] = ()
    #: How many nodes or graphs have no answer.
    unlabelled: int = 0

    @property
    def is_regression(self) -> bool:
        return not self.label_names

    @property
    def labels(self) -> Array:
        """The class of each item. In regression all share one, so that a stratified split is a plain one."""
        return np.zeros(len(self.values), dtype=np.int64) if self.is_regression else self.values

    def require_learnable(self, least: int) -> None:
        """At least `least` items, and not all with one answer."""
        if len(self.items) < least:
            raise ExplorerError(
                f"training needs {self.name!r} for at least {counted(least, self.level)}, and it is known for "
                f"{len(self.items)}"
            )
        if not np.ptp(self.values):
            first = self.values[0]
            only = f"the value {first:g}" if self.is_regression else f"the class {self.label_names[first]!r}"
            raise ExplorerError(f"{self.name!r} has only {only}, so there is nothing to learn")

    def classes(self, run: Run, layer: int) -> Array:
        """A class from 0 for each item: the ideal one or, for the user's own model, the one that it gives."""
        if run.model.input_follows_depth(run.settings):
            run = run.varied(layers=layer)
        if self.level == "graph":
            return self.of_items(run.graph_classes(layer))
        return self.of_items(run.ideal(layer) if run.model.has_ideal else run.actual(layer))

    def of_items(self, classes: Array) -> Array:
        return number_rows(classes[self.items])

    def ceiling(self, classes: Array, labels: Array | None = None) -> float:
        """The accuracy of giving each class its commonest label. No function of the classes does better."""
        return int(most_right(classes, self.labels if labels is None else labels).sum()) / len(classes)

    def item_name(self, graph: Graph, item: int) -> str:
        number = int(self.items[item])
        return str(number) if self.level == "graph" else shortened(graph.names[number], 24)

    def node_labels(self, graph: Graph) -> Array:
        """Each node's label or its graph's, and -1 where there is none."""
        labels = np.full(len(self.items) + self.unlabelled, -1)
        labels[self.items] = self.labels
        return labels[graph.parts] if self.level == "graph" else labels

    def leaks_through(self, run: Run, changes: Changes) -> bool:
        """Whether the changes add an input that marks the split or gives the label away."""
        graph = run.graph
        before = run.settings
        given = graph.default_features if before.features is None else before.features
        used = {split_choice(graph, choice)[0] for choice in given}
        added = {split_choice(graph, choice)[0] for choice in changes.get("features") or ()} - used
        of_nodes = [(name, graph.node_data[name]) for name in added]
        of_edges = [
            (name, column)
            for name, column in graph.edge_data.items()
            if _reads_edge_attribute(before.changed(**changes), name) and not _reads_edge_attribute(before, name)
        ]
        if changes.get("use_relations") and not (before.use_relations or run.model.reads_relations):
            if graph.node_types is not None:
                of_nodes.append(("", graph.node_types))
            if graph.relations is not None:
                of_edges.append(("", graph.relations))
        labels = self.node_labels(graph)
        return (
            any(is_split(name, column) for name, column in [*of_nodes, *of_edges])
            or any(copies_label(column, labels) for _, column in of_nodes)
            or any(copies_label(column, labels[graph.sources]) for _, column in of_edges)
            or any(copies_label(column, labels[graph.targets]) for _, column in of_edges)
        )

    def hidden_from(self, graph: Graph, settings: Settings) -> Settings:
        """The settings without the target among the inputs."""
        if self.level == "graph":
            return settings
        choices = graph.default_features if settings.features is None else settings.features
        kept = tuple(choice for choice in choices if split_choice(graph, choice)[0] != self.name)
        return settings if kept == choices else settings.changed(features=kept)


def _reads_edge_attribute(settings: Settings, name: str) -> bool:
    return name in (*settings.edge_features, settings.edge_weight)


def is_quantity(column: Column) -> bool:
    """Whether predicting the column is regression: it holds fractions, or more whole numbers than codes would be."""
    numbers = column.as_numbers()  # some files type every number as text
    if numbers.is_text:
        return False
    known = numbers.values[~numbers.missing]
    has_fractions = bool((known != np.round(known)).any())
    return has_fractions or (not column.is_text and len(np.unique(known)) > MAX_CODES)


def _classification(level: str, name: str, column: Column) -> Target:
    items = np.flatnonzero(~column.missing)
    feature = categorical(name, column.take(items))
    return Target(level, name, items, feature.classes, feature.labels, len(column) - len(items))


def column_target(level: str, name: str, column: Column) -> Target:
    """Regression where the column `is_quantity`, and otherwise classification. Items without a value are left out."""
    if column.values.ndim != 1:
        raise ExplorerError(f"{name!r} holds a vector, and a target must be one label or number")
    is_regression = is_quantity(column)
    if is_regression:
        column = column.as_numbers()
    items = np.flatnonzero(~column.missing)
    if not np.isfinite(column.values[items]).all():
        raise ExplorerError(f"{name!r} holds an infinite number")
    if is_regression:
        return Target(level, name, items, column.values[items].astype(np.float64), unlabelled=len(column) - len(items))
    target = _classification(level, name, column)
    if len(target.label_names) > MAX_LABELS:
        raise ExplorerError(f"{name!r} has {len(target.label_names):,} classes, past the limit of {MAX_LABELS:,}")
    return target


def are_classes(column: Column) -> bool:
    """Whether each value can stand for a class: text or whole numbers, one for each item, and not all missing."""
    known = column.values[~column.missing]
    return column.values.ndim == 1 and len(known) > 0 and bool((known == np.round(known)).all())


def label_choices(graph: Graph) -> list[tuple[str, str]]:
    """Each (level, attribute) that could be predicted, the graphs' first."""
    tables = {"graph": graph.graph_data if graph.graph_count > 1 else {}, "node": graph.node_data}
    return [(level, name) for level, table in tables.items() for name, column in table.items() if are_classes(column)]


def find_target(graph: Graph, name: str | None = None, level: str | None = None) -> Target:
    """The audit's target. It measures accuracy, so each value is a class, even of a count that `is_quantity`.

    Without a name, the graphs' labels. A name is looked for among the nodes' attributes, then the graphs'.
    """
    title = graph.title or "the graph"
    if name is None:
        if graph.graph_count < 2 or "label" not in graph.graph_data:
            names = [attribute for _, attribute in label_choices(graph)]
            have = f"it has {listed(names, 10)}" if names else "it has none, and --nodes TABLE adds some"
            raise ExplorerError(f"{title}: it has no graph labels, so name a node attribute with --label; {have}")
        name = "label"
        level = "graph"
    if level is None:
        of_nodes = name.casefold() in map(str.casefold, graph.node_data)
        of_graphs = name.casefold() in map(str.casefold, graph.graph_data)
        level = "graph" if of_graphs and not of_nodes else "node"
    table = graph.graph_data if level == "graph" else graph.node_data
    name = attribute_name(name, list(table), level, graph.title)
    if not are_classes(table[name]):
        raise ExplorerError(f"{title}: accuracy needs classes, and {name!r} holds neither text nor whole numbers")
    return _classification(level, name, table[name])
