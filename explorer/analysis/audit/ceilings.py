"""Is this data beyond this model? The best accuracy that any weights could reach, by model and depth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer import progress
from explorer.analysis.audit.conflicts import Conflict, find_conflicts
from explorer.analysis.audit.recommendation import Recommendation, recommend
from explorer.analysis.coincidence import NEAR_MISS, coinciding
from explorer.analysis.run import Run
from explorer.analysis.targets import Target, is_quantity
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.models import Reference, Settings, reference_model
from explorer.models.custom.empirical_partition import pooled_rows
from explorer.models.runtime.network import MAX_TORCH_LAYERS
from explorer.prose import counted, listed
from explorer.refinement.symmetry import DEFAULT_SECONDS

DEFAULT_MODELS = tuple(
    reference_model(network).name for network in (Reference.SUM_NETWORK, Reference.MEAN_NETWORK, Reference.MAX_NETWORK)
)
_SHUFFLES = 10
#: A ceiling this close to that of shuffled labels comes from uniqueness alone.
_TRIVIAL_GAP = 0.02


@dataclass(frozen=True)
class Point:
    layers: int
    distinct: int
    ceiling: float
    #: The share of the items that are alone in their class.
    singletons: float
    #: Items that differ from one of another label, but barely with these weights. None without weights.
    near_misses: int | None
    #: The ceiling on constant input. None where the model cannot take that.
    structure_only: float | None
    #: The mean ceiling with the labels shuffled.
    shuffled: float


@dataclass(frozen=True)
class Curve:
    """A point for each layer from 0."""

    model: str
    title: str
    points: tuple[Point, ...]
    #: False for the user's own model, whose one output stands at every layer.
    is_ideal: bool
    #: Whether the ideal partition is only an upper bound, so that weights may not reach these ceilings.
    is_bound: bool = False


@dataclass(frozen=True)
class Audit:
    """The conflicts and the recommendation are those of the first curve's model, at its last layer."""

    title: str
    #: The first model's, as they were run.
    settings: Settings
    target: Target
    curves: tuple[Curve, ...]
    conflicts: tuple[Conflict, ...]
    recommendation: Recommendation | None
    notes: tuple[str, ...]

    @property
    def last(self) -> Point:
        return self.curves[0].points[-1]

    @property
    def majority(self) -> float:
        """The accuracy of always naming the commonest label."""
        return float(np.bincount(self.target.labels).max() / len(self.target.labels))

    @property
    def duplicates_ceiling(self) -> float | None:
        """What true duplicates leave to any model that ignores numbering. None if undecided."""
        lost = [conflict.unavoidable for conflict in self.conflicts]
        if None in lost:
            return None
        return 1 - sum(errors or 0 for errors in lost) / len(self.target.items)

    def headline(self) -> str:
        curve = self.curves[0]
        items = counted(len(self.target.items), self.target.level)
        who = f"With {counted(self.last.layers, 'layer')}, {curve.title}"
        if not curve.is_ideal:
            who = f"A classifier on the output of {curve.title}"
        if self.last.ceiling == 1 and curve.is_bound:
            return f"{who} has a ceiling of at most 100% on these {items}: no error is proved, and none is ruled out."
        if self.last.ceiling == 1:
            return f"{who} has a ceiling of 100% on these {items}: none that differ in label collide."
        errors = sum(conflict.errors for conflict in self.conflicts)
        return f"{who} cannot pass {percent(self.last.ceiling)} on these {items}: at least {errors:,} must be wrong."

    def findings(self) -> list[str]:
        """What follows the headline, as sentences."""
        last = self.last
        found = []
        if bounded := [curve.title for curve in self.curves if curve.is_bound]:
            found.append(f"For {listed(bounded)} the ceilings are only upper bounds, which perhaps no weights reach.")
        if self.conflicts:
            best = self.duplicates_ceiling
            if best is None:
                found.append("The search for true duplicates ran out of time.")
            elif all(conflict.unavoidable == conflict.errors for conflict in self.conflicts):
                found.append("True duplicates force every one of these errors, so no model does better on this input.")
            elif best < 1:
                found.append(f"True duplicates hold any model to {percent(best)} on this input.")
            else:
                found.append("No true duplicates have different labels.")
        if last.ceiling - last.shuffled < _TRIVIAL_GAP and last.singletons > 0.5:
            found.append(
                f"A high ceiling says little here: {last.singletons:.0%} of the {self.target.level}s are unique, "
                f"and shuffled labels reach {percent(last.shuffled)}."
            )
        return found

    def advice(self) -> list[str]:
        """The recommendation as a sentence, if there is one."""
        best = self.recommendation
        return [f"The cheapest change that lifts it: {best.label} ({percent(best.ceiling)})."] if best else []


def percent(share: float | None) -> str:
    """Never 100% for less than all."""
    if share is None:
        return "–"
    return "100%" if share == 1 else f"{min(share, 0.9999):.2%}"


def item_embeddings(run: Run, level: str, layer: int) -> Array:
    """A row for each node, or each graph's readout."""
    rows = run.embedding(layer)
    return rows if level == "node" else pooled_rows(run.graph, rows, run.settings.readout)


def _near_misses(run: Run, target: Target, layer: int, classes: Array) -> int | None:
    if not run.model.has_weights:
        return None
    rows = item_embeddings(run, target.level, layer)[target.items[first_members(classes)]]
    near = coinciding(rows, min(NEAR_MISS * run.settings.tolerance, 0.5))[classes]

    def sharing(*columns: Array) -> Array:
        """For each item, how many items agree with it in all the columns."""
        cells = number_rows(*columns)
        return np.bincount(cells)[cells]

    nearby = sharing(near) - sharing(classes)
    nearby_with_same_label = sharing(near, target.labels) - sharing(classes, target.labels)
    return int(np.count_nonzero(nearby > nearby_with_same_label))


def _structure_only(run: Run, target: Target, layer: int) -> float | None:
    if not run.structure.features:
        return target.ceiling(target.classes(run, layer))
    if not run.model.has_ideal:
        return None  # its weights were made for this input
    return target.ceiling(target.classes(run.varied(features=()), layer))


def _curve(run: Run, target: Target, notes: list[str]) -> Curve:
    if run.depth > MAX_TORCH_LAYERS:
        raise LimitError(f"an audit is limited to {MAX_TORCH_LAYERS} layers, not {run.depth:,}")
    random = np.random.default_rng(run.settings.seed)
    shuffles = [random.permutation(target.labels) for _ in range(_SHUFFLES)]
    points: list[Point] = []
    runs_torch = True
    for layer in range(run.depth + 1):
        progress.report(f"Auditing {run.label}", layer / (run.depth + 1))
        if points and not run.model.has_ideal:
            points.append(replace(points[0], layers=layer))
            continue
        classes = target.classes(run, layer)
        try:
            near_misses = _near_misses(run, target, layer, classes) if runs_torch else None
        except ExplorerError as error:
            near_misses = None
            runs_torch = False
            notes.append(f"Near misses of {run.label} were not counted: {error}.")
        points.append(
            Point(
                layers=layer,
                distinct=class_count(classes),
                ceiling=target.ceiling(classes),
                singletons=float(np.mean(np.bincount(classes)[classes] == 1)),
                near_misses=near_misses,
                structure_only=_structure_only(run, target, layer),
                shuffled=float(np.mean([target.ceiling(classes, labels) for labels in shuffles])),
            )
        )
    is_bound = run.verdict_on(target.level) == "bound"
    return Curve(run.settings.model, run.label, tuple(points), run.model.has_ideal, is_bound)


def audit(
    graph: Graph, settings: Settings, target: Target, beside: Sequence[str] = (), seconds: float = DEFAULT_SECONDS
) -> Audit:
    """Audit the model of `settings`, and draw the curves of the models `beside` it too."""
    chosen = settings.changed(trained=None)
    run = Run(graph, target.hidden_from(graph, chosen))
    if target.level == "graph" and run.verdict in ("given the draw", "statistical"):
        raise ExplorerError(
            f"{run.label} depends on a random draw, so it sets no ceiling on graphs; choose another model"
        )
    notes = [*graph.notes, *run.notes]
    if run.settings != chosen:
        notes.append(f"{target.name!r} is the label, so it is not given to the model.")
    if target.level == "graph" and settings.readout != "sum":
        notes.append(f"Graphs are pooled by the {settings.readout} of their nodes' embeddings.")
    attributes = graph.graph_data if target.level == "graph" else graph.node_data
    if is_quantity(attributes[target.name]):
        notes.append(f"Each value of {target.name!r} counts as a class here; training predicts it as a number.")
    if target.unlabelled:
        notes.append(f"Left out: {counted(target.unlabelled, target.level)} without a label.")
    curves = [_curve(run, target, notes)]
    for name in beside:
        if name != settings.model:
            curves.append(_curve(Run(graph, run.settings.changed(model=name, init="seeded")), target, notes))
    conflicts = find_conflicts(run, target, run.depth, seconds)
    has_avoidable_errors = any(conflict.unavoidable != conflict.errors for conflict in conflicts)
    advice = recommend(run, target, has_avoidable_errors)
    return Audit(graph.title, run.settings, target, tuple(curves), tuple(conflicts), advice, tuple(notes))
