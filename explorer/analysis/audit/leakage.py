"""What the training set gives away about the test set: twins of nodes and graphs, and repeated or reversed triples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.audit.duplicates import duplicate_classes, symmetry_test
from explorer.analysis.run import Run
from explorer.analysis.splits import Split, held_out_stage
from explorer.analysis.targets import Target
from explorer.arrays import Array, class_count, members_by_class, number_rows
from explorer.graph import Graph
from explorer.graph.parts import REPEATED_IN_SPLIT, both_ways
from explorer.prose import counted, listed
from explorer.refinement import fingerprints
from explorer.refinement.budget import DEFAULT_SECONDS, Budget

#: A relation is the inverse of another if it holds the reverse of this share of the other's training triples.
_INVERSE_SHARE = 0.8
_MIN_INVERSE_TRIPLES = 10
#: So many rounds of 1-WL leave few graphs for the search for an isomorphism.
_SORTING_ROUNDS = 4

#: Each kind of leak, as it reads after "12 test triples".
LINK_LEAKS = {
    "repeated": "repeated from training",
    "reversed": "reversed in training",
    "inverse": "in training under an inverse relation",
    "unseen": "with an end that training never sees",
}
TWIN_MEANINGS = {"node": "the same label and the same neighbours", "graph": "isomorphic, with the same label"}


@dataclass(frozen=True)
class Twins:
    #: Places in `Target.items`.
    test: Array
    #: For each of `test`, the place of a twin in the training set, or -1.
    twin_of: Array
    #: How many test graphs may have a twin too, as the search ran out of time.
    undecided: int = 0

    @property
    def has_twin(self) -> Array:
        return self.twin_of >= 0

    def counts(self) -> dict[str, int]:
        counts = {"test": len(self.test), "twins": int(self.has_twin.sum())}
        return counts | {"undecided": self.undecided} if self.undecided else counts


def _first_alike(keys: Array, train: Array, test: Array) -> Array:
    """For each of `test`, the first of `train` with the same key, or -1. Keys are numbered from 0."""
    first = np.full(class_count(keys), len(keys))
    np.minimum.at(first, keys[train], train)
    return np.where(first < len(keys), first, -1)[keys[test]]


def _node_keys(graph: Graph, target: Target) -> Array:
    arcs = both_ways(graph)
    neighbours = fingerprints.classes_of(fingerprints.sets(arcs.sources, arcs.targets, graph.node_count))
    has_neighbours = np.bincount(arcs.sources, minlength=graph.node_count) > 0
    keys = np.where(has_neighbours, neighbours, -1 - np.arange(graph.node_count))
    return number_rows(keys[target.items], target.answers)


def _graph_keys(run: Run, target: Target, splits: Sequence[tuple[Array, Array]], seconds: float) -> tuple[Array, Array]:
    """Equal keys for twins, and a mask of the undecided graphs. Only groups that cross a split are searched."""
    cells = number_rows(target.classes(run.wl_limit, _SORTING_ROUNDS), target.answers)
    crossing = np.concatenate([np.intersect1d(cells[train], cells[test]) for train, test in splits])
    suspects = np.flatnonzero(np.isin(cells, crossing))
    duplicates = -1 - np.arange(len(cells))
    is_undecided = np.zeros(len(cells), dtype=bool)
    if len(suspects):
        are_isomorphic = symmetry_test(run, target, Budget(seconds), suspects)
        groups = members_by_class(number_rows(cells[suspects]))
        for number, places in enumerate(groups):
            progress.report("Looking for twins", number / len(groups))
            found = duplicate_classes(suspects[places], cells, are_isomorphic)
            if found is None:
                is_undecided[suspects[places]] = True
            else:
                duplicates[suspects[places]] = found
    return number_rows(cells, duplicates), is_undecided


def find_twins(run: Run, target: Target, splits: Sequence[Split], seconds: float = DEFAULT_SECONDS) -> list[Twins]:
    """For each split, which test items have a twin in its training set.

    A twin has the same label. Of a graph, it is isomorphic on the run's input; of a node, it has the same
    out-neighbours, and at least one.
    """
    stages = [(split["train"], split[held_out_stage(split) or "test"]) for split in splits]
    if target.level == "node":
        keys = _node_keys(run.graph, target)
        is_undecided = np.zeros(len(keys), dtype=bool)
    else:
        keys, is_undecided = _graph_keys(run, target, stages, seconds)
    return [Twins(test, _first_alike(keys, train, test), int(is_undecided[test].sum())) for train, test in stages]


@dataclass(frozen=True)
class LinkLeaks:
    #: Edge numbers.
    test: Array
    #: For each of `LINK_LEAKS`, a mask over `test`.
    masks: dict[str, Array]

    @property
    def is_clean(self) -> Array:
        return ~np.logical_or.reduce(list(self.masks.values()))

    def counts(self) -> dict[str, int]:
        return {"test": len(self.test), **{kind: int(mask.sum()) for kind, mask in self.masks.items()}}


def merged_test_edges(graph: Graph, stage: str = "test") -> Array:
    """The edges that a stage listed too, before reading merged each into its copy in an earlier stage."""
    column = graph.edge_data.get(REPEATED_IN_SPLIT)
    if column is None or column.levels is None or stage not in column.levels:
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero(column.values == column.levels.index(stage))


def _has_inverse(relations: Array, forward: Array, backward: Array, train: Array, test: Array) -> Array:
    """Whether training holds each test triple's reverse under another relation that is, as a rule, its inverse.

    `forward` numbers each edge's (head, tail), and `backward` its (tail, head) alike.
    """
    from scipy.sparse import csr_array

    shape = (class_count(np.concatenate([forward, backward])), class_count(relations))

    def holding(pairs: Array) -> csr_array:
        return csr_array((np.ones(len(train), dtype=bool), (pairs[train], relations[train])), shape=shape).astype(int)

    held = holding(forward)
    reversed_held = holding(backward)
    together = (held.T @ reversed_held).tocoo()
    sizes = held.sum(axis=0)[together.row]
    often = (together.data >= _INVERSE_SHARE * sizes) & (sizes >= _MIN_INVERSE_TRIPLES) & (together.row != together.col)
    inverses = csr_array((together.data[often], (together.row[often], together.col[often])), shape=together.shape)
    return np.asarray(reversed_held[forward[test]].multiply(inverses[relations[test]]).sum(axis=1) > 0)


def find_link_leaks(graph: Graph, train: Array, test: Array) -> LinkLeaks:
    """`train` and `test` are edge numbers. An undirected edge is its own reverse, so it can only be repeated."""
    heads = graph.sources
    tails = graph.targets
    if not graph.directed:
        heads = np.minimum(graph.sources, graph.targets)
        tails = np.maximum(graph.sources, graph.targets)
    relations = np.zeros_like(heads) if graph.relations is None else graph.relations.categories()
    forward, backward = np.split(number_rows(np.append(heads, tails), np.append(tails, heads)), 2)
    triples = forward * class_count(relations) + relations
    reverses = backward * class_count(relations) + relations
    is_seen = np.zeros(graph.node_count, dtype=bool)
    is_seen[heads[train]] = True
    is_seen[tails[train]] = True

    masks = {kind: np.zeros(len(test), dtype=bool) for kind in LINK_LEAKS}
    masks["repeated"] = np.isin(triples[test], triples[train])
    masks["unseen"] = ~(is_seen[heads[test]] & is_seen[tails[test]])
    if graph.directed and len(test):
        masks["reversed"] = np.isin(reverses[test], triples[train])
        masks["inverse"] = _has_inverse(relations, forward, backward, train, test)
    return LinkLeaks(test, masks)


def leak_sentence(counts: dict[str, int], noun: str) -> str | None:
    """From the `counts` of `Twins` or `LinkLeaks`. None where nothing leaks."""
    test = counted(counts["test"], f"test {noun}")
    if "twins" not in counts:
        kinds = [f"{counts[kind]:,} {words}" for kind, words in LINK_LEAKS.items() if counts.get(kind)]
        return f"Of the {test}: {listed(kinds)}." if kinds else None
    undecided = f" The search ran out of time on {counts['undecided']:,} more." if counts.get("undecided") else ""
    if not counts["twins"] and not undecided:
        return None
    verb = "has" if counts["twins"] == 1 else "have"
    meaning = TWIN_MEANINGS["node" if noun == "node" else "graph"]
    return f"{counts['twins']:,} of the {test} {verb} a twin in training: {meaning}.{undecided}"
