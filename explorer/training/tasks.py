"""The tasks node, graph and pair: which items are predicted, from which rows, and how they are split."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import number_rows
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.base import pooled_classes
from explorer.refinement.features import attribute_name
from explorer.training.learner import Job
from explorer.training.memory import sized_run
from explorer.training.pairs import pair_target
from explorer.training.plan import Plan
from explorer.training.splits import FOLDS, folds, holdout
from explorer.training.supervised import Supervised
from explorer.training.targets import NODE_TARGETS, column_target, node_target, usual_label, without_target

if TYPE_CHECKING:
    from torch import Tensor


def node_job(graph: Graph, settings: Settings, plan: Plan) -> Job:
    target = node_target(graph, plan.label)
    target.require(5, "node")
    settings, notes = without_target(graph, settings, target.name)
    run = sized_run(graph, settings)
    nodes = run.network.indices(target.items)
    split = holdout(target.strata, settings.seed)
    learner = Supervised(run, lambda h: h.index_select(0, nodes), run.ideal(run.depth)[target.items], target, split)
    what = repr(target.name) if target.name in graph.node_data else NODE_TARGETS[target.name]
    details = {"target": target.name, "labels": list(target.labels)}
    return Job(run.settings, [learner], f"predict {what} of each node", [*notes, *run.notes], details)


def _readout(run: Run, h: Tensor) -> Tensor:
    from torch.nn.functional import embedding_bag

    starts = np.searchsorted(run.graph.parts, np.arange(run.graph.graph_count))
    return embedding_bag(
        run.network.indices(np.arange(len(h))), h, run.network.indices(starts), mode=run.settings.readout
    )


def graph_job(graph: Graph, settings: Settings, plan: Plan) -> Job:
    label = plan.label or usual_label(graph.graph_data)
    if label is None or graph.graph_count == 1:
        raise ExplorerError(
            f"the task graph needs a collection of labelled graphs, such as a TU data set; this is {graph.summary()}"
            + ", without labels" * (label is None)
        )
    name = attribute_name(label, list(graph.graph_data), "graph", graph.title)
    target = column_target(name, graph.graph_data[name])
    target.require(FOLDS, "graph")
    run = sized_run(graph, settings, copies=FOLDS)
    graphs = run.network.indices(target.items)
    classes = pooled_classes(graph, run.ideal(run.depth), settings.readout)[target.items]
    learners = [
        Supervised(run, lambda h: _readout(run, h).index_select(0, graphs), classes, target, split)
        for split in folds(target.strata, settings.seed)
    ]
    return Job(run.settings, learners, f"predict {name!r} of each graph", run.notes, {"labels": list(target.labels)})


def pair_job(graph: Graph, settings: Settings, plan: Plan) -> Job:
    import torch

    target, goal = pair_target(graph, plan.label, settings.seed)
    target.require(5, "pair")
    settings, notes = without_target(graph, settings, target.name)
    run = sized_run(graph, settings)
    ends = run.network.indices(target.items.T)

    def describe(h: Tensor) -> Tensor:
        """The same for (u, v) as for (v, u)."""
        first, second = h.index_select(0, ends[0]), h.index_select(0, ends[1])
        return torch.cat([(first - second).abs(), first + second], 1)

    classes = number_rows(*np.sort(run.ideal(run.depth)[target.items], axis=1).T)
    learner = Supervised(run, describe, classes, target, holdout(target.strata, settings.seed))
    return Job(run.settings, [learner], goal, [*notes, *run.notes], {"labels": list(target.labels)})
