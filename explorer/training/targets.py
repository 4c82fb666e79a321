"""Chooses what training predicts of nodes or graphs: an attribute, or something computed from the graph."""

from collections.abc import Mapping
from typing import Any

from explorer.analysis.audit.leaks import is_split
from explorer.analysis.computed_labels import COMPUTED_NAMES, USUAL_COMPUTED_LABELS, computed_label
from explorer.analysis.targets import Target, column_target, computed_target, could_be_target
from explorer.arrays import class_count
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR
from explorer.graph.sources import FILE_ROW, SMILES
from explorer.models import Settings
from explorer.prose import listed
from explorer.refinement.features import attribute_name, split_choice

NODE_TARGETS = {label.name: label.title for label in map(computed_label, USUAL_COMPUTED_LABELS) if label is not None}
PAIR_TARGETS = {"community": "same community (found by Louvain)", "distance": "distance"}
_USUAL_NAMES = ("label", COLOUR, "class", "y", "community", "club")


def _rank_of_name(name: str) -> int:
    return _USUAL_NAMES.index(name.lower()) if name.lower() in _USUAL_NAMES else len(_USUAL_NAMES)


def label_columns(data: Mapping[str, Column]) -> list[str]:
    """The attributes that can be targets, those with a usual name first."""
    level = "graph" if FILE_ROW in data or SMILES in data else "node"
    names = [name for name, column in data.items() if could_be_target(name, column, level)]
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


def training_target(graph: Graph, level: str, label: str | None) -> tuple[Target, str]:
    """The target of nodes or graphs, and what it is in words. An attribute wins over a computed label of its name."""
    table = graph.graph_data if level == "graph" else graph.node_data
    label = label or usual_label(table)
    if label is None:
        choices = listed([*label_columns(table)[:10], *COMPUTED_NAMES], 15)
        advice = "paint some nodes, or say" if level == "node" else "say"
        raise ExplorerError(f"{advice} which label to predict; there are {choices}")
    computed = None if label.casefold() in map(str.casefold, table) else computed_label(label)
    if computed is not None:
        return computed_target(graph, computed, level).for_training(), computed.title
    name = attribute_name(label, [*table, *COMPUTED_NAMES], level, graph.title)
    return column_target(level, name, table[name]), repr(name)


def _leaks(graph: Graph, attribute: str, target: str) -> bool:
    """Whether a node attribute is a mask or a copy of the target, such as its one-hot code."""
    column = graph.node_data[attribute]
    if is_split(attribute, column):
        return True
    if target not in graph.node_data:
        return False
    known = column_target("node", target, graph.node_data[target])
    return known.is_copied_by(column, known.node_answers(graph))


def without_target(graph: Graph, settings: Settings, name: str) -> tuple[Settings, list[str]]:
    """Settings whose input cannot give the answer away, with notes. By default, vector attributes are the input."""
    choices = settings.node_choices(graph)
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
