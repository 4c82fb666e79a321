"""Chooses what training predicts of nodes: an attribute, or something computed from the graph."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer import progress
from explorer.analysis.audit.leaks import copies_label, is_split
from explorer.analysis.targets import Target, column_target
from explorer.arrays import class_count
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR
from explorer.models import Settings
from explorer.prose import listed
from explorer.refinement.features import attribute_name, split_choice

NODE_TARGETS = {"clustering": "the clustering coefficient", "triangles": "the number of triangles"}
PAIR_TARGETS = {"community": "same community (found by Louvain)", "distance": "distance"}
_USUAL_NAMES = ("label", COLOUR, "class", "y", "community", "club")


def _rank_of_name(name: str) -> int:
    return _USUAL_NAMES.index(name.lower()) if name.lower() in _USUAL_NAMES else len(_USUAL_NAMES)


def label_columns(data: Mapping[str, Column]) -> list[str]:
    """The attributes that can be targets, those with a usual name first."""
    names = [name for name, column in data.items() if column.values.ndim == 1 and not column.missing.all()]
    return sorted(names, key=_rank_of_name)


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
    attributes = {name.lower() for name in graph.node_data}
    names = [*graph.node_data, *(name for name in computed if name not in attributes)]
    return attribute_name(label, names, "node", graph.title)


def simple_networkx(graph: Graph) -> Any:
    """Undirected, on the node numbers, without loops or repeats."""
    import networkx as nx

    simple = nx.empty_graph(graph.node_count)
    simple.add_edges_from((u, v) for u, v in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True) if u != v)
    return simple


def node_target(graph: Graph, label: str | None) -> Target:
    import networkx as nx

    label = label or usual_label(graph.node_data)
    if label is None:
        choices = listed([*label_columns(graph.node_data), *NODE_TARGETS], 10)
        raise ExplorerError(f"paint some nodes, or say which label to predict; there are {choices}")
    name = resolved_label(graph, label, NODE_TARGETS)
    if name in graph.node_data:
        return column_target("node", name, graph.node_data[name])
    progress.report(f"Computing {NODE_TARGETS[name]}")
    compute = nx.clustering if name == "clustering" else nx.triangles
    values = compute(simple_networkx(graph)).values()
    return Target("node", name, np.arange(graph.node_count), np.array(list(values), dtype=np.float64))


def _leaks(graph: Graph, attribute: str, target: str) -> bool:
    """Whether a node attribute is a mask or a copy of the target, such as its one-hot code."""
    column = graph.node_data[attribute]
    labels = np.full(graph.node_count, -1)
    if target in graph.node_data:
        known = column_target("node", target, graph.node_data[target])
        if not known.is_regression:
            labels = known.node_labels(graph)
    return is_split(attribute, column) or copies_label(column, labels)


def without_target(graph: Graph, settings: Settings, name: str) -> tuple[Settings, list[str]]:
    """Settings whose input cannot give the answer away, with notes. By default, vector attributes are the input."""
    choices = graph.default_features if settings.features is None else settings.features
    kept = tuple(choice for choice in choices if split_choice(graph, choice)[0] != name)
    notes = []
    if len(kept) < len(choices):
        notes.append(f"{name!r} is the target, so it is not an input.")
    if settings.features is None and not kept:
        vectors = [other for other, column in graph.node_data.items() if column.values.ndim == 2]
        kept = tuple(other for other in vectors if not _leaks(graph, other, name))
        if withheld := [repr(other) for other in vectors if other not in kept]:
            notes.append(f"Not an input, as a mask or a copy of the target: {listed(withheld)}.")
        if kept:
            notes.append(f"The input is {listed([repr(other) for other in kept])}.")
    return settings.changed(features=kept), notes
