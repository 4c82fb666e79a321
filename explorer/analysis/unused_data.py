"""What a graph holds that a model is not given, and the changes of settings that would give it."""

import re

import numpy as np

from explorer.analysis.audit.leaks import is_split
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count, number_rows
from explorer.graph import Column, Graph
from explorer.models.declarations import Changes
from explorer.prose import listed
from explorer.refinement.features import split_choice
from explorer.refinement.molecule_collisions import why_molecules_collide

#: What would be used, in words, and the change that uses it.
Addition = tuple[str, Changes]

_WEIGHT_NAMES = ("weight", "weights", "value")
_NAME_WORDS = {"name", "names", "id", "ids", "uid", "uuid", "index", "idx", "key", "title", "caption"}
_LABEL_WORDS = {"label", "labels", "y", "class", "target"}
#: From this many items on, text that never repeats is taken for their names.
_MIN_NAMED_ITEMS = 5


def unused_data(run: Run) -> list[Addition]:
    """Relations, direction and edge weights that the model is not given; if there are several, then all together."""
    graph = run.graph
    settings = run.settings
    found: list[Addition] = []
    typed = graph.relations is not None or graph.node_types is not None
    if typed and not (run.model.reads_relations or settings.use_relations):
        found.append(("relations" if graph.relations is not None else "node types", {"use_relations": True}))
    if settings.hidden_relations:
        found.append(("hidden relations", {"hidden_relations": ()}))
    if graph.directed and settings.direction != "both" and not settings.inverses:
        found.append(("edges in both directions", {"direction": "both"}))
    weights = [
        name
        for name in _edge_attributes(run)
        if name.lower() in _WEIGHT_NAMES and not graph.edge_data[name].as_numbers().is_text
    ]
    if weights and settings.edge_weight is None:
        found.append(("edge weights", {"edge_weight": weights[0]}))
    if len(found) > 1:
        together = {name: value for _, changes in found for name, value in changes.items()}
        found.append((" and ".join(words for words, _ in found), together))
    return found


def _words(name: str) -> set[str]:
    """Those of `road name`, `road_name` or `roadName`, in lower case."""
    return set(re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _holds_names(name: str, column: Column, owners: Array) -> bool:
    """Whether it only identifies its items. `owners` gives each one's graph, as every graph may use the same names."""
    if _NAME_WORDS & _words(name):
        return column.values.ndim == 1 and not np.nan_to_num(column.values % 1).any()  # a body mass index is no name
    if not column.is_text or np.bincount(owners).max(initial=0) < _MIN_NAMED_ITEMS:
        return False
    return class_count(number_rows(owners, column.values)) == len(column)


def _is_data(name: str, column: Column, owners: Array) -> bool:
    varies = bool(column.categories().any())
    return varies and not is_split(name, column) and not _holds_names(name, column, owners)


def _is_node_input(graph: Graph, name: str) -> bool:
    if name in graph.default_features:
        return True
    return not _LABEL_WORDS & _words(name) and _is_data(name, graph.node_data[name], graph.parts)


def _node_attributes(run: Run) -> list[str]:
    used = {split_choice(run.graph, choice)[0] for choice in run.settings.node_choices(run.graph)}
    return [name for name in run.graph.node_data if name not in used and _is_node_input(run.graph, name)]


def _edge_attributes(run: Run) -> list[str]:
    used = {name.casefold() for name in (*run.settings.edge_choices(run.graph), run.settings.edge_weight or "")}
    return [name for name in run.graph.edge_data if name.casefold() not in used]


def _using(run: Run, of_nodes: list[str], of_edges: list[str]) -> Addition:
    words = []
    changes = Changes()
    for owner, names in (("node", of_nodes), ("edge", of_edges)):
        if names:
            noun = "attribute" if len(names) == 1 else "attributes"
            words.append(f"the {owner} {noun} {listed([repr(name) for name in names])}")
    if of_nodes:
        changes["features"] = (*run.settings.node_choices(run.graph), *of_nodes)
    if of_edges:
        changes["edge_feature"] = (*run.settings.edge_choices(run.graph), *of_edges)
    return " and ".join(words), changes


def unused_attributes(run: Run) -> list[Addition]:
    """Each unused attribute that is no name, label or split; and last, all that the model is not given, together."""
    graph = run.graph
    of_nodes = _node_attributes(run)
    edge_owners = graph.parts[graph.sources]
    of_edges = [name for name in _edge_attributes(run) if _is_data(name, graph.edge_data[name], edge_owners)]
    if not of_nodes and not of_edges:
        return []
    found = [_using(run, [name], []) for name in of_nodes] + [_using(run, [], [name]) for name in of_edges]
    words, changes = _using(run, of_nodes, of_edges)
    for other_words, other_changes in unused_data(run)[-1:]:
        words = f"{words}, with {other_words}"
        changes = changes | other_changes
    return [*found, (words, changes)]


def unused_chemistry(run: Run, first: int, second: int) -> list[Addition]:
    """What two related molecules differ in and the model is not given, such as stereochemistry."""
    found = why_molecules_collide(run.graph, run.settings, first, second)
    if found is None or not found.changes:
        return []
    given = {*run.settings.node_choices(run.graph), *run.settings.edge_choices(run.graph)}
    of_nodes = [name for name in found.changes.get("features", ()) if name not in given]
    of_edges = [name for name in found.changes.get("edge_feature", ()) if name not in given]
    return [_using(run, of_nodes, of_edges)]
