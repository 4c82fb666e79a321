"""What a model should predict, for the audit and for training."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.analysis.audit.leaks import copies_label, copies_number, is_split
from explorer.analysis.computed_labels import COMPUTED_NAMES, ComputedLabel, computed_label
from explorer.analysis.run import Run
from explorer.analysis.unused_data import Changes
from explorer.arrays import Array, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.molecules import ATOM_FEATURES, CIP_LABEL, is_molecular
from explorer.graph.sources import graph_name, graph_row, identifies_graphs
from explorer.graph.splits import as_split, mask_stage
from explorer.models import Settings
from explorer.prose import counted, listed, short_number, shortened
from explorer.refinement.features import MAX_CODES, attribute_name, categorical, split_choice

MAX_LABELS = 1000
_MIN_SERIAL_NUMBERS = 20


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
    #: Where the classes are numbers, each item's.
    class_values: Array | None = None
    #: Whether those numbers measure something, so that training predicts them by regression.
    is_count: bool = False

    @property
    def is_regression(self) -> bool:
        return not self.label_names

    @property
    def labels(self) -> Array:
        """The class of each item. In regression all share one, so that a stratified split is a plain one."""
        return np.zeros(len(self.values), dtype=np.int64) if self.is_regression else self.values

    @property
    def numbers(self) -> Array | None:
        """Each item's answer as a number, unless the classes are words."""
        return self.values if self.is_regression else self.class_values

    @cached_property
    def answers(self) -> Array:
        """Equal numbers from 0 for items with the same label, or exactly the same value."""
        return np.unique(self.values, return_inverse=True)[1] if self.is_regression else self.values

    def answer_text(self, item: int) -> str:
        return short_number(self.values[item]) if self.is_regression else self.label_names[self.values[item]]

    def take(self, places: Array) -> Target:
        """Only some of the items."""
        return replace(
            self,
            items=self.items[places],
            values=self.values[places],
            unlabelled=self.unlabelled + len(self.items) - len(places),
            class_values=None if self.class_values is None else self.class_values[places],
        )

    def for_training(self) -> Target:
        """The audit takes each whole number for a class, and training takes counts for numbers."""
        if not self.is_count or self.class_values is None:
            return self
        return Target(self.level, self.name, self.items, self.class_values, unlabelled=self.unlabelled)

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
        if not run.model.has_ideal:
            layer = min(layer, run.depth)
        elif run.model.input_follows_depth(run.settings):
            run = run.varied(layers=layer)
        if self.level == "graph":
            return self.of_items(run.graph_classes(layer))
        return self.of_items(run.ideal(layer) if run.model.has_ideal else run.actual(layer))

    def of_items(self, classes: Array) -> Array:
        return number_rows(classes[self.items])

    def item_name(self, graph: Graph, item: int, most: int = 24) -> str:
        """What the user's file calls it. A graph without a name goes by its number."""
        number = int(self.items[item])
        return shortened(graph_name(graph, number) if self.level == "graph" else graph.names[number], most)

    def item_row(self, graph: Graph, item: int) -> int | None:
        """A graph's row in the user's file, where it has one."""
        return graph_row(graph, int(self.items[item])) if self.level == "graph" else None

    def node_answers(self, graph: Graph) -> Array:
        """Each node's label or number, or its graph's. Where there is none, the label is -1 and the number NaN."""
        answers = np.full(len(self.items) + self.unlabelled, np.nan if self.is_regression else -1)
        answers[self.items] = self.values
        return answers[graph.parts] if self.level == "graph" else answers

    def is_copied_by(self, column: Column, answers: Array) -> bool:
        """`answers` has one of `node_answers` for each row of the column."""
        return copies_number(column, answers) if self.is_regression else copies_label(column, answers)

    def leaks_through(self, run: Run, changes: Changes) -> bool:
        """Whether the changes add an input that marks the split or gives the label away."""
        graph = run.graph
        before = run.settings
        used = {split_choice(graph, choice)[0] for choice in before.node_choices(graph)}
        added = {split_choice(graph, choice)[0] for choice in changes.get("features") or ()} - used
        of_nodes = [(name, graph.node_data[name]) for name in added]
        of_edges = [
            (name, column)
            for name, column in graph.edge_data.items()
            if name in _edge_inputs(graph, before.changed(**changes)) - _edge_inputs(graph, before)
        ]
        if changes.get("use_relations") and not (before.use_relations or run.model.reads_relations):
            if graph.node_types is not None:
                of_nodes.append(("", graph.node_types))
            if graph.relations is not None:
                of_edges.append(("", graph.relations))
        labels = self.node_answers(graph)
        return (
            any(is_split(name, column) for name, column in [*of_nodes, *of_edges])
            or any(self.is_copied_by(column, labels) for _, column in of_nodes)
            or any(self.is_copied_by(column, labels[graph.sources]) for _, column in of_edges)
            or any(self.is_copied_by(column, labels[graph.targets]) for _, column in of_edges)
        )

    def hidden_from(self, graph: Graph, settings: Settings) -> Settings:
        """The settings without the target among the inputs."""
        if self.level == "graph":
            return settings
        choices = settings.node_choices(graph)
        kept = tuple(choice for choice in choices if split_choice(graph, choice)[0] != self.name)
        return settings if kept == choices else settings.changed(features=kept)


def _edge_inputs(graph: Graph, settings: Settings) -> set[str | None]:
    return {*settings.edge_choices(graph), settings.edge_weight}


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
    numbers = column.as_numbers().take(items)
    values = None if numbers.is_text or not np.isfinite(numbers.values).all() else numbers.values.astype(np.float64)
    return Target(level, name, items, feature.classes, feature.labels, len(column) - len(items), values)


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


def _is_serial_number(column: Column) -> bool:
    """Whole numbers that rise from row to row, nearly always by one."""
    if column.is_text or len(column) < _MIN_SERIAL_NUMBERS:
        return False
    steps = np.diff(column.values)
    return bool((steps >= 1).all() and np.median(steps) == 1)


def could_be_target(name: str, column: Column, level: str) -> bool:
    """One value for each item, which neither marks a split nor says which graph it is."""
    if column.values.ndim != 1 or column.missing.all():
        return False
    if level == "graph" and (identifies_graphs(name) or (name != "label" and _is_serial_number(column))):
        return False
    return as_split(column) is None and mask_stage(name) is None


def label_choices(graph: Graph) -> list[tuple[str, str]]:
    """Each (level, attribute) that could be predicted, the graphs' first. A molecule's atoms have only inputs."""
    tables = {"graph": graph.graph_data if graph.graph_count > 1 else {}, "node": graph.node_data}
    return [
        (level, name)
        for level, table in tables.items()
        for name, column in table.items()
        if could_be_target(name, column, level) and not (level == "node" and name in _atom_features(graph))
    ]


def _atom_features(graph: Graph) -> tuple[str, ...]:
    return (*ATOM_FEATURES, CIP_LABEL) if is_molecular(graph) and graph.graph_count > 1 else ()


def computed_target(graph: Graph, label: ComputedLabel, level: str) -> Target:
    """Whole numbers are classes, as in `find_target`."""
    values = label.values(graph, level)
    if values.dtype.kind == "f":
        return Target(level, label.name, np.arange(len(values)), values)
    target = _classification(level, label.name, Column.of_numbers(values))
    return replace(target, is_count=values.dtype.kind != "b")


def _usual_target(graph: Graph, level: str | None) -> tuple[str, str]:
    """The attribute "label", or else the only one that the graphs of a collection have."""
    choices = [choice for choice in label_choices(graph) if level in (None, choice[0])]
    of_graphs = [choice for choice in choices if choice[0] == "graph"]
    if ("graph", "label") in choices:
        return "graph", "label"
    if len(of_graphs) == 1:
        return of_graphs[0]
    title = graph.title or "the graph"
    if of_graphs:
        names = listed([repr(name) for _, name in of_graphs], 14)
        raise ExplorerError(f"{title}: say which column to predict with --label; it has {names}")
    if graph.graph_count == 1 and ("node", "label") in choices and graph.captions is graph.names:
        return "node", "label"
    have = f"it has {listed([name for _, name in choices], 10)}" if choices else "it has none; --nodes TABLE adds some"
    raise ExplorerError(
        f"{title}: it has no graph labels, so name a node attribute with --label; {have}. "
        f"These can be computed: {', '.join(COMPUTED_NAMES)}"
    )


def find_target(graph: Graph, name: str | None = None, level: str | None = None) -> Target:
    """The audit's target. Fractions are regressed. Each whole number is a class, even of a count that `is_quantity`.

    A name is looked for among the nodes' attributes, then the graphs', then the computed labels, which in a collection
    are the graphs'.
    """
    if name is None:
        level, name = _usual_target(graph, level)
    of_nodes = level != "graph" and name.casefold() in map(str.casefold, graph.node_data)
    of_graphs = level != "node" and name.casefold() in map(str.casefold, graph.graph_data)
    if level is None and (of_nodes or of_graphs):
        level = "node" if of_nodes else "graph"
    computed = None if of_nodes or of_graphs else computed_label(name)
    if computed is not None:
        return computed_target(graph, computed, level or ("graph" if graph.graph_count > 1 else "node"))
    if level is None:
        level = "graph" if graph.graph_count > 1 and graph.graph_data else "node"
    table = graph.graph_data if level == "graph" else graph.node_data
    name = attribute_name(name, list(table), level, graph.title)
    column = table[name]
    if column.missing.all():
        raise ExplorerError(f"{graph.title or 'the graph'}: no {level} has a value of {name!r}")
    if not are_classes(column) or (column.is_text and is_quantity(column)):
        return column_target(level, name, column)
    return replace(_classification(level, name, column), is_count=is_quantity(column))
