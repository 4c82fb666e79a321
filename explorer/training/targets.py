"""What is predicted: an attribute, or something computed from the graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer import progress
from explorer.analysis.audit.leaks import copies_label, is_split
from explorer.arrays import Array, class_count
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR
from explorer.models import Settings
from explorer.prose import counted, listed
from explorer.refinement.features import MAX_CODES, attribute_name, categorical, split_choice

NODE_TARGETS = {"clustering": "the clustering coefficient", "triangles": "the number of triangles"}
PAIR_TARGETS = {"community": "same community (found by Louvain)", "distance": "distance"}
MAX_LABELS = 1000
_USUAL_NAMES = ("label", COLOUR, "class", "y", "community", "club")


@dataclass(frozen=True)
class Target:
    """The answer for each of `items`: a label's number or, without `labels`, a number to predict."""

    name: str
    items: Array
    values: Array
    labels: tuple[str, ...] = ()

    @property
    def strata(self) -> Array:
        return self.values if self.labels else np.zeros(len(self.values), dtype=np.int64)

    def require(self, least: int, noun: str) -> None:
        if len(self.items) < least:
            raise ExplorerError(
                f"training needs {self.name!r} for at least {counted(least, noun)}, and it is known for "
                f"{len(self.items)}"
            )
        if not np.ptp(self.values):
            only = f"the class {self.labels[self.values[0]]!r}" if self.labels else f"the value {self.values[0]:g}"
            raise ExplorerError(f"{self.name!r} has only {only}, so there is nothing to learn")


def column_target(name: str, column: Column) -> Target:
    """Text and few whole numbers are classes; other numbers are regressed. Items without a value are left out."""
    if column.values.ndim != 1:
        raise ExplorerError(f"{name!r} holds a vector, and a target must be one label or number")
    numbers = column.as_numbers()
    if column.is_text and not numbers.is_text and (numbers.values[~numbers.missing] % 1).any():
        column = numbers  # some files type every number as text
    items = np.flatnonzero(~column.missing)
    values = column.values[items]
    if not np.isfinite(values).all():
        raise ExplorerError(f"{name!r} holds an infinite number")
    if not column.is_text and ((values % 1).any() or len(np.unique(values)) > MAX_CODES):
        return Target(name, items, values.astype(np.float64))
    feature = categorical(name, column.take(items))
    if class_count(feature.classes) > MAX_LABELS:
        raise ExplorerError(f"{name!r} has {class_count(feature.classes):,} classes, past the limit of {MAX_LABELS:,}")
    return Target(name, items, feature.classes, feature.labels)


def label_columns(data: Mapping[str, Column]) -> list[str]:
    """The attributes that can be targets, those with a usual name first."""
    names = [name for name, column in data.items() if column.values.ndim == 1 and not column.missing.all()]
    return sorted(names, key=lambda name: (*_USUAL_NAMES, name.lower()).index(name.lower()))


def usual_label(data: Mapping[str, Column]) -> str | None:
    """The attribute that is plainly the target. A label that differs for every item only names them."""
    names = [
        name
        for name in label_columns(data)
        if class_count(data[name].categories()) < len(data[name]) or not data[name].is_text
    ]
    return names[0] if len(names) == 1 or (names and names[0].lower() in _USUAL_NAMES) else None


def resolved_label(graph: Graph, label: str, computed: Mapping[str, str]) -> str:
    """The graph's own spelling of an attribute, which wins over a computed target of that name."""
    return attribute_name(
        label,
        [*graph.node_data, *(c for c in computed if c not in map(str.lower, graph.node_data))],
        "node",
        graph.title,
    )


def simple_networkx(graph: Graph) -> Any:
    """Undirected, on the node numbers, without loops or repeats."""
    import networkx as nx

    simple = nx.empty_graph(graph.node_count)
    simple.add_edges_from((u, v) for u, v in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True) if u != v)
    return simple


def node_target(graph: Graph, label: str | None) -> Target:
    import networkx as nx

    if (label := label or usual_label(graph.node_data)) is None:
        choices = listed([*label_columns(graph.node_data), *NODE_TARGETS], 10)
        raise ExplorerError(f"paint some nodes, or say which label to predict; there are {choices}")
    name = resolved_label(graph, label, NODE_TARGETS)
    if name in graph.node_data:
        return column_target(name, graph.node_data[name])
    progress.report(f"Computing {NODE_TARGETS[name]}")
    values = getattr(nx, name)(simple_networkx(graph)).values()
    return Target(name, np.arange(graph.node_count), np.array(list(values), dtype=np.float64))


def _leaks(graph: Graph, attribute: str, target: str) -> bool:
    """Whether a node attribute is a mask or a copy of the target, such as its one-hot code."""
    column, labels = graph.node_data[attribute], np.full(graph.node_count, -1)
    if target in graph.node_data and (known := column_target(target, graph.node_data[target])).labels:
        labels[known.items] = known.values
    return is_split(attribute, column) or copies_label(column, labels)


def without_target(graph: Graph, settings: Settings, name: str) -> tuple[Settings, list[str]]:
    """Settings whose input cannot give the answer away, with notes. By default, vector attributes are the input."""
    choices = graph.default_features if settings.features is None else settings.features
    kept = tuple(choice for choice in choices if split_choice(graph, choice)[0] != name)
    notes = [f"{name!r} is the target, so it is not an input."] * (len(kept) < len(choices))
    if settings.features is None and not kept:
        vectors = [other for other, column in graph.node_data.items() if column.values.ndim == 2]
        kept = tuple(other for other in vectors if not _leaks(graph, other, name))
        if withheld := [repr(other) for other in vectors if other not in kept]:
            notes.append(f"Not an input, as a mask or a copy of the target: {listed(withheld)}.")
        notes += [f"The input is {listed([repr(other) for other in kept])}."] * bool(kept)
    return settings.changed(features=kept), notes
