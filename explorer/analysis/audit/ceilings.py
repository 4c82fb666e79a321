"""Is this data beyond this model? The best score that any weights could reach, by model and depth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from explorer import progress
from explorer.analysis.audit import findings, limits
from explorer.analysis.audit.conflicts import Conflict, find_conflicts
from explorer.analysis.audit.forced_errors import ForcedErrors, find_forced_errors
from explorer.analysis.audit.held_out import HeldOut
from explorer.analysis.audit.homophily import Homophily, label_homophily
from explorer.analysis.audit.leakage import Twins, find_twins
from explorer.analysis.audit.limits import best_score
from explorer.analysis.audit.limits import percent as percent
from explorer.analysis.audit.predictions import Predictions, from_own_model
from explorer.analysis.audit.recommendation import Recommendation, recommend
from explorer.analysis.coincidence import NEAR_MISS, coinciding
from explorer.analysis.run import Run
from explorer.analysis.splits import chosen_split
from explorer.analysis.targets import Target
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.graph.molecules import is_molecular
from explorer.models import Reference, Settings, reference_model
from explorer.models.custom.empirical_partition import pooled_rows
from explorer.models.runtime.network import MAX_TORCH_LAYERS
from explorer.prose import counted
from explorer.refinement.symmetry import DEFAULT_SECONDS

DEFAULT_MODELS = tuple(
    reference_model(network).name for network in (Reference.SUM_NETWORK, Reference.MEAN_NETWORK, Reference.MAX_NETWORK)
)
_SHUFFLES = 10
#: A ceiling comes from uniqueness alone if shuffled labels get this share of the way to it, from one answer for all.
_TRIVIAL_SHARE = 0.8
#: Near misses need every node's embedding at every layer.
MAX_NODES_FOR_NEAR_MISSES = 250_000

#: Which rows lie near each other, by the digest of the rows. Models share their input, which may be very wide.
NearClasses = dict[bytes, Array]


@dataclass(frozen=True)
class Point:
    layers: int
    distinct: int
    #: The best accuracy. None in regression.
    ceiling: float | None
    #: The share of the items that are alone in their class.
    singletons: float
    #: Items that differ from one of another label, but barely with these weights. None without weights.
    near_misses: int | None
    #: The ceiling, or in regression the floor of RMSE, on constant input. None where the model cannot take that.
    structure_only: float | None
    #: The same with the labels shuffled, as a mean.
    shuffled: float
    #: Where the labels are numbers: the least root mean squared error, and the least mean absolute error.
    rmse_floor: float | None = None
    mae_floor: float | None = None
    #: Where there are two classes: the best area under the ROC curve.
    auc_ceiling: float | None = None

    @property
    def best(self) -> float:
        """The ceiling or, in regression, the floor of RMSE."""
        return self.ceiling if self.ceiling is not None else self.rmse_floor or 0.0


@dataclass(frozen=True)
class Curve:
    """A point for each layer from 0."""

    model: str
    title: str
    points: tuple[Point, ...]
    #: False for the user's own model, whose classes are measured.
    is_ideal: bool
    #: Whether the ideal partition is only an upper bound, so that weights may not reach these ceilings.
    is_bound: bool = False
    #: For the user's own model, the point of its output. The same figures stand at any later one.
    output_layer: int | None = None

    @property
    def shown_points(self) -> tuple[Point, ...]:
        return self.points if self.output_layer is None else self.points[: self.output_layer + 1]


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
    #: What one item is called: "node", "graph" or "molecule".
    noun: str
    #: The name of the data's own split, and its test items that have a twin in training.
    split: str | None = None
    twins: Twins | None = None
    homophily: Homophily | None = None
    errors: ForcedErrors | None = None
    #: Added by `training.short_runs`.
    held_out: HeldOut | None = None

    @property
    def last(self) -> Point:
        return self.curves[0].points[-1]

    @property
    def baseline(self) -> float:
        """The score of one answer for all: the accuracy of the commonest label, or the RMSE of the mean."""
        return best_score(self.target, np.zeros_like(self.target.items))

    @property
    def majority(self) -> float | None:
        return None if self.target.is_regression else self.baseline

    @property
    def duplicates_limit(self) -> float | None:
        """The ceiling or floor that true duplicates leave to any model that ignores numbering. None if undecided."""
        costs = [conflict.unavoidable_cost for conflict in self.conflicts]
        if None in costs:
            return None
        return limits.score_with_cost(self.target, sum(cost or 0 for cost in costs))

    @property
    def duplicates_ceiling(self) -> float | None:
        return None if self.target.is_regression else self.duplicates_limit

    @property
    def is_trivial(self) -> bool:
        """Whether most items are unique, so that any labels at all would have nearly this ceiling."""
        last = self.last
        by_uniqueness = abs(last.shuffled - self.baseline) >= _TRIVIAL_SHARE * abs(last.best - self.baseline)
        return by_uniqueness and last.singletons > 0.5

    def headline(self) -> str:
        return findings.how_much(self)

    def summary(self) -> tuple[str, str, str]:
        """What limits the model, by how much, and what to change."""
        return findings.what_limits(self), findings.how_much(self), findings.what_to_change(self)

    def findings(self) -> list[str]:
        """What follows the summary, as sentences."""
        return findings.further_findings(self)


def item_embeddings(run: Run, level: str, layer: int) -> Array:
    """A row for each node, or each graph's readout."""
    rows = run.embedding(layer)
    return rows if level == "node" else pooled_rows(run.graph, rows, run.settings.readout)


def _near_misses(run: Run, target: Target, layer: int, known: NearClasses) -> int:
    classes = target.classes(run, layer)
    rows = item_embeddings(run, target.level, layer)[target.items[first_members(classes)]]
    digest = sha256(rows.tobytes()).digest()
    if digest not in known:
        known[digest] = coinciding(rows, min(NEAR_MISS * run.settings.tolerance, 0.5))
    near = known[digest][classes]

    def sharing(*columns: Array) -> Array:
        """For each item, how many items agree with it in all the columns."""
        cells = number_rows(*columns)
        return np.bincount(cells)[cells]

    nearby = sharing(near) - sharing(classes)
    nearby_with_same_label = sharing(near, target.answers) - sharing(classes, target.answers)
    return int(np.count_nonzero(nearby > nearby_with_same_label))


def _structure_only(run: Run, target: Target, layer: int, classes: Array) -> float | None:
    if not run.structure.features:
        return best_score(target, classes)
    if not run.model.has_ideal:
        return None  # its weights were made for this input
    # A molecule's bond features are input too, unless the user named them.
    return best_score(target, target.classes(run.varied(features=(), edge_feature=run.settings.edge_features), layer))


def _point(run: Run, target: Target, layer: int, shuffles: list[Array]) -> Point:
    classes = target.classes(run, layer)
    numbers = target.numbers
    return Point(
        layers=layer,
        distinct=class_count(classes),
        ceiling=None if target.is_regression else limits.accuracy_ceiling(classes, target.labels),
        singletons=float(np.mean(np.bincount(classes)[classes] == 1)),
        near_misses=None,
        structure_only=_structure_only(run, target, layer, classes),
        shuffled=float(np.mean([best_score(target, classes, values) for values in shuffles])),
        rmse_floor=None if numbers is None else limits.rmse_floor(classes, numbers),
        mae_floor=None if numbers is None else limits.mae_floor(classes, numbers),
        auc_ceiling=limits.auc_ceiling(classes, target.labels == 1) if len(target.label_names) == 2 else None,
    )


def _with_near_misses(
    run: Run, target: Target, points: list[Point], notes: list[str], known: NearClasses
) -> list[Point]:
    if not run.model.has_weights:
        return points
    if run.model.has_ideal and run.graph.node_count > MAX_NODES_FOR_NEAR_MISSES:
        notes.append(f"Near misses are not counted past {MAX_NODES_FOR_NEAR_MISSES:,} nodes.")
        return points
    try:
        return [replace(point, near_misses=_near_misses(run, target, point.layers, known)) for point in points]
    except ExplorerError as error:
        notes.append(f"Near misses of {run.label} were not counted: {error}.")
        return points


def _curve(run: Run, target: Target, notes: list[str], known: NearClasses) -> Curve:
    if run.rounds > MAX_TORCH_LAYERS:
        raise LimitError(f"an audit is limited to {MAX_TORCH_LAYERS} layers, not {run.rounds:,}")
    random = np.random.default_rng(run.settings.seed)
    shuffles = [random.permutation(target.values) for _ in range(_SHUFFLES)]
    points = []
    # A table of embeddings has no layers, only an output.
    last = run.depth if run.model.has_ideal or run.runs_user_code else 0
    for layer in range(last + 1):
        progress.report(f"Auditing {run.label}", layer / (run.depth + 1))
        points.append(_point(run, target, layer, shuffles))
    points = _with_near_misses(run, target, points, notes, known)
    output_layer = None if run.model.has_ideal else last
    if output_layer is not None:
        points += [replace(points[-1], layers=layer) for layer in range(last + 1, run.rounds + 1)]
    is_bound = run.verdict_on(target.level) == "bound"
    return Curve(run.settings.model, run.label, tuple(points), run.model.has_ideal, is_bound, output_layer)


def _notes(run: Run, chosen: Settings, target: Target) -> list[str]:
    notes = [*run.graph.notes, *run.notes]
    if run.settings != chosen:
        notes.append(f"{target.name!r} is the label, so it is not given to the model.")
    if target.level == "graph" and chosen.readout != "sum":
        notes.append(f"Graphs are pooled by the {chosen.readout} of their nodes' embeddings.")
    if target.is_count:
        notes.append(f"In the ceiling each value of {target.name!r} is a class; training predicts it as a number.")
    if target.unlabelled:
        notes.append(f"Left out: {counted(target.unlabelled, target.level)} without {target.name!r}.")
    return notes


class Auditor:
    """Audits one model on one data set. Several targets share its runs, and so the costly refinements."""

    def __init__(
        self, graph: Graph, settings: Settings, beside: Sequence[str] = (), seconds: float = DEFAULT_SECONDS
    ) -> None:
        self._graph = graph
        self._settings = settings.changed(trained=None)
        self._beside = [name for name in beside if name != settings.model]
        self._seconds = seconds
        self._runs: list[Run] = []

    def _run(self, settings: Settings) -> Run:
        known = next((run for run in self._runs if run.settings == settings), None)
        if known is not None:
            return known
        run = Run(self._graph, settings)
        if self._graph.node_count <= MAX_NODES_FOR_NEAR_MISSES:  # larger runs would fill the memory
            self._runs.append(run)
        return run

    def audit(self, target: Target, split: str | int | None = None, predictions: Predictions | None = None) -> Audit:
        graph = self._graph
        given = chosen_split(graph.graph_data if target.level == "graph" else graph.node_data, split)
        settings = target.hidden_from(graph, self._settings)
        run = self._run(settings)
        if target.level == "graph" and run.verdict in ("given the draw", "statistical"):
            raise ExplorerError(
                f"{run.label} depends on a random draw, so it sets no ceiling on graphs; choose another model"
            )
        notes = _notes(run, self._settings, target)
        near: NearClasses = {}
        curves = [_curve(run, target, notes, near)]
        classes = target.classes(run, run.depth)
        conflicts = find_conflicts(run, target, classes, self._seconds)
        advice = recommend(run, target, classes, conflicts)

        twins = None
        stages = {} if given is None else given.of(target.items)
        if given is not None and "train" in stages and len(stages) > 1:
            notes.append(given.note())
            [twins] = find_twins(run, target, [stages], self._seconds)

        errors = None
        predictions = predictions or from_own_model(run, target)
        if predictions is not None:
            errors = find_forced_errors(target, classes, predictions)
            notes += predictions.notes
            if errors.split_classes:
                notes.append(
                    f"In {counted(errors.split_classes, 'group')} that {run.label} cannot tell apart, the predictions "
                    "differ. So they come from another model or input, or from several sets of weights."
                )

        del run  # on large data, its memory is needed for the next model
        for name in self._beside:
            curves.append(_curve(self._run(settings.changed(model=name, init="seeded")), target, notes, near))
        return Audit(
            title=graph.title,
            settings=settings,
            target=target,
            curves=tuple(curves),
            conflicts=tuple(conflicts),
            recommendation=advice,
            notes=tuple(dict.fromkeys(notes)),
            noun="molecule" if target.level == "graph" and is_molecular(graph) else target.level,
            split=None if given is None or twins is None else given.name,
            twins=twins,
            homophily=label_homophily(graph, target),
            errors=errors,
        )


def audit(
    graph: Graph, settings: Settings, target: Target, beside: Sequence[str] = (), seconds: float = DEFAULT_SECONDS
) -> Audit:
    """Audit the model of `settings`, and draw the curves of the models `beside` it too."""
    return Auditor(graph, settings, beside, seconds).audit(target)
