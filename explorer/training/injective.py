"""Trains a model to separate every pair of ideal classes, by pushing each away from its nearest neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.coincidence import relative_distance
from explorer.analysis.run import Run
from explorer.arrays import Array, by_first_appearance, first_members
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.runtime.network import Layer, Network, to_numpy
from explorer.models.settings import TrainedWeights
from explorer.training.learner import Learner, Table, TrainingSetUp, make_trainable
from explorer.training.memory import sized_run
from explorer.training.metrics import Scores
from explorer.training.plan import Plan

if TYPE_CHECKING:
    from torch import Tensor

MAX_CLASSES = 20_000
_NEIGHBOURS = 3
#: A ReLU whose input never reaches this counts as dying.
_ALIVE = 0.1


def _nearest(rows: Array, count: int) -> Array:
    """For each row, the `count` nearest others by their largest difference."""
    from scipy.spatial import KDTree

    found = KDTree(rows).query(rows, count + 1, p=np.inf)[1]
    # A row that has exact twins need not come first among its own neighbours.
    return np.where(found[:, 1:] == np.arange(len(rows))[:, None], found[:, :1], found[:, 1:])


def smallest_gap(rows: Array) -> float:
    """The least relative distance between two rows. The larger row of that pair has the other as its nearest."""
    return float(relative_distance(rows, rows[_nearest(rows, 1)[:, 0]]).min())


class _WatchedLayer(Layer):
    network: _WatchedNetwork

    def activate(self, h: Tensor) -> Tensor:
        self.network.before_activation.append(h)
        return super().activate(h)


class _WatchedNetwork(Network):
    before_activation: list[Tensor]

    def layer(self, number: int) -> Layer:
        return _WatchedLayer(self, number)


def _dead_unit_penalty(before_activation: list[Tensor]) -> Tensor | int:
    """How far ReLUs are from firing: each unit at some node, and at each node some unit. Dead ones cannot learn."""
    shortfalls = ((_ALIVE - h.amax(side)).relu() for h in before_activation for side in (0, -1))
    return sum((shortfall.square().mean() + 1e-12).sqrt() for shortfall in shortfalls)


class Injective(Learner):
    metric = "classes"

    def __init__(self, run: Run) -> None:
        self._run = run
        self._nodes = first_members(run.ideal(run.depth))
        network = _WatchedNetwork(run.torch_model, run.prepared, run.settings, run.depth)
        self._network = network
        self._input = network.tensor(run.prepared.input_rows(np.arange(run.graph.node_count)))
        self.weights = make_trainable(network, {})
        self.sizes = {"train": run.graph.node_count}

    def loss(self, epoch: int) -> Tensor:
        network = self._network
        network.before_activation = []
        rows = network.model.full_forward(network, self._input).index_select(0, network.indices(self._nodes))
        if not rows.isfinite().all():
            return rows.sum()
        nearest = network.indices(_nearest(to_numpy(rows), min(_NEIGHBOURS, len(rows) - 1)))
        others = rows.index_select(0, nearest.flatten()).unflatten(0, nearest.shape)
        # Gaps are relative, as the tolerance is. The last two terms keep rows from gaining by shrinking to zero.
        sizes = rows.square().sum(1, keepdim=True) + others.square().sum(2) + rows.square().sum(1).mean() + 1
        gaps = (rows[:, None] - others).square().sum(2) / sizes
        crowding = -(gaps + 1e-14).log().mean() / 2
        if network.settings.activation == "relu":
            return crowding + 10 * _dead_unit_penalty(network.before_activation)
        return crowding

    def scores(self, splits: Sequence[str]) -> dict[str, Scores]:
        """From the very run that the views make of these weights."""
        run = self._run.varied(trained=TrainedWeights(self.arrays()))
        rows, row_of = run.embeddings(run.depth)
        return {"train": {"classes": run.actual_count(run.depth), "gap": smallest_gap(rows[row_of[self._nodes]])}}

    def ceilings(self, split: str) -> Scores:
        return {"classes": len(self._nodes)}

    def merit(self, scores: dict[str, Scores]) -> tuple[float, ...]:
        return scores["train"]["classes"], scores["train"]["gap"]

    def result(self, first: dict[str, Scores]) -> Scores:
        before = first["train"]
        after = self.scores(["train"])["train"]
        return {
            "classes_before": before["classes"],
            "classes_after": after["classes"],
            "classes_ideal": len(self._nodes),
            "gap_before": before["gap"],
            "gap_after": after["gap"],
        }

    def predictions(self) -> Table:
        """Nothing is held out, so each node has a row, with its classes."""
        run = self._run.varied(trained=TrainedWeights(self.arrays()))
        return {
            "node": list(run.graph.names),
            "ideal": by_first_appearance(run.ideal(run.depth)).tolist(),
            "actual": by_first_appearance(run.actual(run.depth)).tolist(),
        }


def set_up_injective_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    run = sized_run(graph, settings)
    if run.model.verdict_for(run.settings) == "statistical":
        raise ExplorerError(f"{run.label} has no ideal partition for its weights to reach")
    classes = run.refinement.count(run.depth)
    if classes < 2 or not run.depth:
        reason = "gives every node the same class" if classes < 2 else "has no layers"
        raise ExplorerError(f"{run.label} {reason} here, so there is nothing to train apart")
    if classes > MAX_CLASSES:
        raise LimitError(f"{classes:,} ideal classes are past the limit of {MAX_CLASSES:,} for the task injective")
    goal = "separate all its ideal classes"
    return TrainingSetUp(run.settings, [Injective(run)], goal, run.notes, tolerance=settings.tolerance)
