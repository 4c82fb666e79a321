"""The tasks node, graph and pair: which items are predicted, from which rows, and how they are split."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.run import Run
from explorer.analysis.targets import Target, column_target
from explorer.arrays import number_rows
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.runtime.network import Network
from explorer.refinement.features import attribute_name
from explorer.training.learner import TrainingSetUp
from explorer.training.marked_pairs import MarkedPairs, fitting_copies, marks_pairs
from explorer.training.memory import sized_run
from explorer.training.pairs import pair_target
from explorer.training.plan import Plan
from explorer.training.splits import FOLDS, folds, holdout, unused_split_notes
from explorer.training.supervised import Items, Supervised
from explorer.training.targets import NODE_TARGETS, node_target, usual_label, without_target

if TYPE_CHECKING:
    from torch import Tensor

#: A split of 60%, 20% and 20% needs this many.
MIN_ITEMS = 5


def set_up_node_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    target = node_target(graph, plan.label)
    target.require_learnable(MIN_ITEMS)
    settings, notes = without_target(graph, settings, target.name)
    run = sized_run(graph, settings)
    nodes = run.network.indices(target.items)
    split = holdout(target.labels, settings.seed)
    items = Items(
        lambda network, x: network.model.full_forward(network, x).index_select(0, nodes),
        run.ideal(run.depth)[target.items],
        {"node": [graph.names[node] for node in target.items]},
    )
    learner = Supervised(run, items, target, split)
    notes += unused_split_notes(graph.node_data)
    what = repr(target.name) if target.name in graph.node_data else NODE_TARGETS[target.name]
    return TrainingSetUp(
        run.settings,
        [learner],
        f"predict {what} of each node",
        [*notes, *run.notes],
        target=target.name,
        labels=target.label_names,
    )


def _readout(run: Run, h: Tensor) -> Tensor:
    from torch.nn.functional import embedding_bag

    starts = np.searchsorted(run.graph.parts, np.arange(run.graph.graph_count))
    return embedding_bag(
        run.network.indices(np.arange(len(h))), h, run.network.indices(starts), mode=run.settings.readout
    )


def set_up_graph_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    label = plan.label or usual_label(graph.graph_data)
    if label is None or graph.graph_count == 1:
        given = graph.summary()
        if label is None:
            given += ", without labels"
        raise ExplorerError(
            f"the task graph needs a collection of labelled graphs, such as a TU data set; this is {given}"
        )
    name = attribute_name(label, list(graph.graph_data), "graph", graph.title)
    target = column_target("graph", name, graph.graph_data[name])
    target.require_learnable(FOLDS)
    run = sized_run(graph, settings, copies=FOLDS)
    graphs = run.network.indices(target.items)
    items = Items(
        lambda network, x: _readout(run, network.model.full_forward(network, x)).index_select(0, graphs),
        run.graph_classes(run.depth)[target.items],
        {"graph": target.items.tolist()},
    )
    learners = [Supervised(run, items, target, split) for split in folds(target.labels, settings.seed)]
    notes = [*unused_split_notes(graph.graph_data), *run.notes]
    return TrainingSetUp(run.settings, learners, f"predict {name!r} of each graph", notes, labels=target.label_names)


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
