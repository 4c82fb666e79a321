"""The tasks node, graph and pair: which items are predicted, from which rows, and how they are split."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.analysis.audit.leakage import find_twins
from explorer.analysis.run import Run
from explorer.analysis.splits import RANDOM, chosen_split
from explorer.analysis.targets import Target
from explorer.arrays import Array, number_rows
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.graph.sources import given_name, graph_row
from explorer.models import Settings
from explorer.models.runtime.neighbourhoods import pool_rows
from explorer.models.runtime.network import Network
from explorer.training.learner import Table, TrainingSetUp
from explorer.training.marked_pairs import MarkedPairs, fitting_copies, marks_pairs
from explorer.training.memory import sized_run
from explorer.training.pairs import pair_target
from explorer.training.plan import Plan
from explorer.training.splits import FOLDS, Split, completed, folds, holdout, unused_split_notes
from explorer.training.supervised import Items, Supervised
from explorer.training.targets import label_columns, training_target, without_target

if TYPE_CHECKING:
    from torch import Tensor

#: A split of 60%, 20% and 20% needs this many.
MIN_ITEMS = 5


class ChosenSplits(NamedTuple):
    #: That of the data's own split, or `RANDOM`.
    name: str
    #: One, or one for each fold.
    splits: list[Split]
    notes: list[str]


def choose_splits(graph: Graph, target: Target, choice: str | None, seed: int) -> ChosenSplits:
    """The data's own split of its nodes or graphs. Without one, 60/20/20 of the nodes, or ten folds of the graphs."""
    table = graph.graph_data if target.level == "graph" else graph.node_data
    given = chosen_split(table, choice)
    if given is not None:
        target.require_learnable(3)
        split, notes = completed(given, target.items, target.labels, seed)
        return ChosenSplits(given.name, [split], notes)
    if target.level == "graph":
        target.require_learnable(FOLDS)
        return ChosenSplits(RANDOM, folds(target.labels, seed), unused_split_notes(table))
    target.require_learnable(MIN_ITEMS)
    return ChosenSplits(RANDOM, [holdout(target.labels, seed)], unused_split_notes(table))


def item_names(graph: Graph, target: Target) -> Table:
    """The columns that say which node or graph each item is."""
    numbers = target.items.tolist()
    if target.level == "node":
        return {"node": [graph.names[node] for node in numbers]}
    names: Table = {"graph": numbers}
    if numbers and graph_row(graph, numbers[0]) is not None:
        names["row"] = [graph_row(graph, number) for number in numbers]
        names["name"] = [given_name(graph, number) or "" for number in numbers]
    return names


def item_embedding(run: Run, target: Target) -> Callable[[Network, Tensor], Tensor]:
    """Takes a network and the nodes' input to a row for each node of the target, or the readout of each graph."""
    chosen = run.network.indices(target.items)
    nodes = run.network.indices(np.arange(run.graph.node_count))
    starts = run.network.indices(np.searchsorted(run.graph.parts, np.arange(run.graph.graph_count)))

    def embed(network: Network, x: Tensor) -> Tensor:
        rows = network.model.full_forward(network, x)
        if target.level == "graph":
            rows = pool_rows(rows, nodes, starts, run.settings.readout)
        return rows.index_select(0, chosen)

    return embed


def _learners(run: Run, target: Target, ideal_classes: Array, splits: list[Split]) -> list[Supervised]:
    items = Items(item_embedding(run, target), ideal_classes[target.items], item_names(run.graph, target))
    twins = find_twins(run, target, splits)
    return [Supervised(run, items, target, split, found) for split, found in zip(splits, twins, strict=True)]


def set_up_node_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    target, what = training_target(graph, "node", plan.label)
    chosen = choose_splits(graph, target, plan.split, settings.seed)
    settings, notes = without_target(graph, settings, target.name)
    run = sized_run(graph, settings)
    return TrainingSetUp(
        run.settings,
        _learners(run, target, run.ideal(run.depth), chosen.splits),
        f"predict {what} of each node",
        [*notes, *chosen.notes, *run.notes],
        target=target.name,
        labels=target.label_names,
        split=chosen.name,
    )


def require_labelled_graphs(graph: Graph, plan: Plan) -> None:
    has_labels = plan.label is not None or bool(label_columns(graph.graph_data))
    if not has_labels or graph.graph_count == 1:
        given = graph.summary() if has_labels else f"{graph.summary()}, without labels"
        raise ExplorerError(
            f"the task graph needs a collection of labelled graphs, such as a TU data set; this is {given}"
        )


def set_up_graph_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    require_labelled_graphs(graph, plan)
    target, what = training_target(graph, "graph", plan.label)
    chosen = choose_splits(graph, target, plan.split, settings.seed)
    run = sized_run(graph, settings, copies=len(chosen.splits))
    return TrainingSetUp(
        run.settings,
        _learners(run, target, run.graph_classes(run.depth), chosen.splits),
        f"predict {what} of each graph",
        [*chosen.notes, *run.notes],
        labels=target.label_names,
        split=chosen.name,
    )


def _pair_items(run: Run, target: Target, marked: MarkedPairs | None) -> Items:
    """A pair is read from each of its ends, and the two readings are joined so that their order does not matter."""
    import torch

    ends = run.network.indices(target.items.T)

    def embed(network: Network, x: Tensor) -> Tensor:
        if marked is None:
            h = network.model.full_forward(network, x)
            first = h.index_select(0, ends[0])
            second = h.index_select(0, ends[1])
        else:
            first, second = marked.embed(network, x)
        return torch.cat([(first - second).abs(), first + second], 1)

    end_classes = run.ideal(run.depth)[target.items] if marked is None else marked.classes
    first_names, second_names = ([run.graph.names[node] for node in nodes] for nodes in target.items.T)
    return Items(embed, number_rows(*np.sort(end_classes, axis=1).T), {"first": first_names, "second": second_names})


def set_up_pair_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    target, goal = pair_target(graph, plan.label, settings.seed)
    target.require_learnable(MIN_ITEMS)
    settings, notes = without_target(graph, settings, target.name)
    run = sized_run(graph, settings)
    notes += unused_split_notes(graph.node_data)
    marked = None
    if marks_pairs(run):
        drawn = len(target.items)
        target, marked = fitting_copies(run, target)
        if len(target.items) < drawn:
            notes.append(
                f"{run.label} runs once for each marked pair, so it gets {len(target.items):,} of the {drawn:,} "
                "pairs that other models get. Fewer layers leave room for more."
            )
    learner = Supervised(run, _pair_items(run, target, marked), target, holdout(target.labels, settings.seed))
    return TrainingSetUp(run.settings, [learner], goal, [*notes, *run.notes], labels=target.label_names)
