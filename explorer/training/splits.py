"""Splits of items and of edges: the data's own, completed where a stage is missing, or seeded ones."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer.analysis.audit.leaks import is_split
from explorer.analysis.splits import RANDOM, GivenSplit, chosen_split
from explorer.analysis.splits import Split as Split
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.splits import SPLIT, given_splits
from explorer.prose import counted, listed
from explorer.refinement.features import categorical

SPLIT_TITLES = {"train": "training", "valid": "validation", "test": "test"}
FOLDS = 10
#: Training edges take turns to supervise, one fold at a time, while the others carry the messages.
SUPERVISION_FOLDS = 5
_ROLES = {
    **dict.fromkeys(("train", "training", "message", ""), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    "supervision": "supervision",
    "test": "test",
}


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Random numbers of its own for each purpose, apart from those of the weights."""
    return np.random.default_rng([seed, *purpose.encode()])


def stratified_groups(strata: Array, count: int, seed: int) -> Array:
    """One of `count` groups for each item. Each stratum is shuffled and spread evenly, so the groups are alike."""
    order = np.lexsort((stream(seed, "split").random(len(strata)), strata))
    return np.argsort(order) % count


def holdout(strata: Array, seed: int) -> Split:
    """60% training, 20% validation and 20% test. A stratum of one or two items is never only held out."""
    group = stratified_groups(strata, 5, seed)
    group[first_members(strata)[np.bincount(strata) == 1]] = 0
    split = {"train": np.isin(group, (0, 2, 4)), "valid": group == 1, "test": group == 3}
    return {name: np.flatnonzero(chosen) for name, chosen in split.items()}


def folds(strata: Array, seed: int) -> list[Split]:
    """Each fold is the test once. The next fold validates, so the test chooses nothing."""
    group = stratified_groups(strata, FOLDS, seed)
    turns = [(group - fold) % FOLDS for fold in range(FOLDS)]
    return [
        {"train": np.flatnonzero(turn > 1), "valid": np.flatnonzero(turn == 1), "test": np.flatnonzero(turn == 0)}
        for turn in turns
    ]


def completed(given: GivenSplit, items: Array, strata: Array, seed: int) -> tuple[Split, list[str]]:
    """The data's own split of these items, with notes. Where it has two stages, the validation set is drawn."""
    split = given.of(items)
    if "train" not in split or len(split) < 2:
        raise ExplorerError(
            f"the split {given.name!r} needs labelled items for training and others held out; "
            f"--split {RANDOM} draws another"
        )
    notes = [given.note()]
    if outside := len(items) - sum(map(len, split.values())):
        notes.append(f"Left out: {counted(outside, 'labelled item')} in no part of the split.")
    if len(split) == 3:
        return split, notes
    train = split["train"]
    is_drawn = stratified_groups(strata[train], 10, seed) == 1
    if "test" in split:
        notes.append("It has no validation set, so a random tenth of the training set is held out for that.")
    else:
        notes.append("It has no test set, so its validation set tests, and a tenth of the training set validates.")
    test = split["test"] if "test" in split else split["valid"]
    return {"train": train[~is_drawn], "valid": train[is_drawn], "test": test}, notes


@dataclass(frozen=True)
class EdgeSplit:
    """Edge numbers. Each fold of `supervision` is part of `train`."""

    train: Array
    supervision: tuple[Array, ...]
    valid: Array
    test: Array
    notes: tuple[str, ...] = ()

    def scored(self, stage: str, fold: int = 0) -> Array:
        return {"train": self.supervision[fold], "valid": self.valid, "test": self.test}[stage]

    def messages(self, stage: str, fold: int = 0) -> Array:
        """The edges that carry messages while `scored` ones are predicted."""
        if stage == "train":
            return np.setdiff1d(self.train, self.supervision[fold])
        return self.train if stage == "valid" else np.union1d(self.train, self.valid)


def edge_relations(graph: Graph) -> Array:
    """Numbered in the order of their names, so that the order of the edges never matters."""
    return np.zeros_like(graph.sources) if graph.relations is None else categorical("", graph.relations).classes


def split_column(graph: Graph) -> Column | None:
    """The edge attribute named "split", which may also tell message edges from supervision edges."""
    return next((column for name, column in graph.edge_data.items() if name.strip().lower() == SPLIT), None)


def edge_split_name(graph: Graph, choice: str | None) -> str:
    """The split of the edges that the user's choice stands for, or `RANDOM`."""
    if split_column(graph) is not None and (choice or SPLIT).lower() == SPLIT:
        return SPLIT
    given = chosen_split(graph.edge_data, choice)
    return RANDOM if given is None else given.name


def _named_column(graph: Graph, name: str) -> Column | None:
    if name == RANDOM:
        return None
    if name == SPLIT and split_column(graph) is not None:
        return split_column(graph)
    return given_splits(graph.edge_data).get(name)


def _given_roles(graph: Graph, column: Column | None) -> Array:
    if column is None:
        return np.full(graph.edge_count, "train", dtype=object)
    classes = column.categories()
    names = [(column.text(edge) or "").strip().lower() for edge in first_members(classes).tolist()]
    if unknown := [repr(name) for name in names if name not in _ROLES]:
        raise ExplorerError(
            f"the edge attribute 'split' holds {listed(unknown)}; expected train, message, supervision, valid or test"
        )
    return np.array([_ROLES[name] for name in names], dtype="O")[classes]


def unused_split_notes(data: Mapping[str, Column]) -> list[str]:
    """Says that a random split stands in for the one that these attributes hold."""
    names = [repr(name) for name, column in data.items() if is_split(name, column)]
    if not names:
        return []
    return [f"The split is drawn at random, and the data's own ({listed(names)}) is not used."]


def _drawn_notes(graph: Graph, column: Column | None, drawn: list[str]) -> list[str]:
    """Says which stages were drawn at random, where the graph came with a split."""
    if column is None:
        return unused_split_notes(graph.edge_data)
    stages = [SPLIT_TITLES[stage] for stage in drawn]
    return [
        f"The data's own split has no {' or '.join(stages)} edges apart from its training edges, "
        f"so a random tenth of the training edges is held out for {' and another for '.join(stages)}."
    ]


def _edge_groups(edges: Array, twins: Array, relations: Array, most: int, seed: int) -> Array:
    """A group for each of `edges`, with twins together and each relation spread evenly."""
    units = number_rows(twins[edges])
    count = max(1, min(most, class_count(units)))
    return stratified_groups(relations[edges][first_members(units)], count, seed)[units]


def _set_copies_aside(roles: Array, same: Array) -> list[str]:
    """Gives the role "copy" to each edge that an earlier split also holds, which would give its own answer away.

    Edges with one number in `same` are copies of each other. Returns a note for each split that lost some.
    """
    notes = []
    seen = np.zeros(class_count(same), dtype=bool)
    for role in ("train", "supervision", "valid", "test"):
        copies = (roles == role) & seen[same]
        if copies.any():
            roles[copies] = "copy"
            notes.append(f"Not scored: {counted(int(copies.sum()), role + ' edge')} that an earlier split also holds.")
        seen[same[roles == role]] = True
    return notes


def split_edges(graph: Graph, seed: int, name: str = SPLIT, *, relations_apart: bool = False) -> EdgeSplit:
    """The graph's own split of this `edge_split_name`, or 80/10/10.

    A random split keeps all edges between two nodes together, so that no edge is given away by its inverse, whatever
    that is called. `relations_apart` gives the first release's split, which did so only within a relation.
    """
    relations = edge_relations(graph)
    column = _named_column(graph, name)
    roles = _given_roles(graph, column)
    notes = []
    low = np.minimum(graph.sources, graph.targets)
    high = np.maximum(graph.sources, graph.targets)
    reverses = number_rows(relations, low, high)
    same = number_rows(relations, graph.sources, graph.targets) if graph.directed else reverses
    # Edges with one number stay together.
    twins = reverses if relations_apart else number_rows(low, high)
    if "valid" in roles and not relations_apart:
        # Supervision should be like the given validation edges, which may have their reverses in training.
        separates_reverses = np.isin(reverses[roles == "valid"], reverses[roles == "train"]).any()
        twins = same if separates_reverses else reverses
    if "valid" not in roles:
        edges = np.flatnonzero(roles == "train")
        drawn = ["valid"]
        group = _edge_groups(edges, twins, relations, 10, seed)
        roles[edges[group == 1]] = "valid"
        if "test" not in roles:
            roles[edges[group == 3]] = "test"
            drawn.append("test")
            if "test" not in roles:
                raise ExplorerError(
                    "link prediction needs at least 4 edges between different pairs of nodes to split, "
                    f"and the graph has {class_count(twins)}"
                )
        notes += _drawn_notes(graph, column, drawn)

    notes += _set_copies_aside(roles, same)

    train = np.flatnonzero((roles == "train") | (roles == "supervision"))
    if not len(train) or "valid" not in roles:
        raise ExplorerError("link prediction needs training and validation edges, and this split leaves none")
    supervision: tuple[Array, ...] = (np.flatnonzero(roles == "supervision"),)
    if not len(supervision[0]):
        group = _edge_groups(train, twins, relations, SUPERVISION_FOLDS, seed)
        supervision = tuple(train[group == fold] for fold in range(class_count(group)))
    return EdgeSplit(
        train, supervision, np.flatnonzero(roles == "valid"), np.flatnonzero(roles == "test"), tuple(notes)
    )
