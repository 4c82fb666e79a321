"""What an audit returns: of labelled nodes or graphs, and of a split of links."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from explorer.analysis.audit.ceilings import Audit, Point
from explorer.analysis.audit.conflicts import Conflict
from explorer.analysis.audit.forced_errors import ForcedErrors
from explorer.analysis.audit.held_out import HeldOut
from explorer.analysis.audit.homophily import Homophily
from explorer.analysis.audit.links import LinkAudit
from explorer.analysis.audit.recommendation import Recommendation
from explorer.api.result import Result
from explorer.export import audit_report
from explorer.graph import Graph
from explorer.graph.sources import graph_name

#: A row of `models` has these keys only where they apply.
_OPTIONAL_LIMITS = ("rmse_floor", "mae_floor", "auc_ceiling")


@dataclass(frozen=True)
class CollidingGroup:
    """Items that collide although their labels differ. A graph goes by its index in the data, a node by its name."""

    members: list[int | str]
    labels: list[str]
    #: Two members with different labels that show the cause.
    pair: list[int | str]
    cause: str
    #: How many members must be predicted wrongly.
    errors: int
    #: How many of those no model could put right, as they are duplicates. None if undecided.
    unavoidable: int | None
    #: What the user's file calls each member, and its row there if it has one.
    names: list[str]
    rows: list[int | None]
    #: How the pair is related, if they are molecules and are.
    chemistry: str | None


@dataclass(frozen=True, repr=False, eq=False)
class AuditResult(Result):
    """Everything but `models` is about the first model, at its last layer; and but `targets`, the first label."""

    #: The audit of each label as the analysis made it, for the window and the reports.
    audits: Sequence[Audit]
    graph: Graph
    notes: Sequence[str]

    @property
    def details(self) -> Audit:
        return self.audits[0]

    @property
    def summary(self) -> list[str]:
        """Three sentences: what limits the model on this data, by how much, and what to change."""
        return list(self.details.summary())

    @property
    def ceiling(self) -> float | None:
        """The best accuracy on these items that any weights could reach. None in regression."""
        return self.details.last.ceiling

    @property
    def auc_ceiling(self) -> float | None:
        """For two classes, the best area under the ROC curve."""
        return self.details.last.auc_ceiling

    @property
    def rmse_floor(self) -> float | None:
        """For numbers, the least root mean squared error."""
        return self.details.last.rmse_floor

    @property
    def mae_floor(self) -> float | None:
        """For numbers, the least mean absolute error."""
        return self.details.last.mae_floor

    @property
    def items(self) -> int:
        """How many graphs or nodes have a label."""
        return len(self.details.target.items)

    @property
    def models(self) -> dict[str, list[Point]]:
        """For each model, its figures at every layer from 0."""
        return {curve.model: list(curve.points) for curve in self.details.curves}

    @property
    def targets(self) -> dict[str, "AuditResult"]:
        """The result for each label."""
        return {audit.target.name: AuditResult([audit], self.graph, audit.notes) for audit in self.audits}

    @property
    def recommendation(self) -> Recommendation | None:
        """The cheapest change that lifts the ceiling."""
        return self.details.recommendation

    @property
    def leakage(self) -> dict[str, int] | None:
        """With a split: the number of `test` items, and of those that have `twins` in training."""
        return None if self.details.twins is None else self.details.twins.counts()

    @property
    def homophily(self) -> Homophily | None:
        return self.details.homophily

    @property
    def held_out(self) -> HeldOut | None:
        """The test scores of the short training runs, if there were any."""
        return self.details.held_out

    @property
    def errors(self) -> ForcedErrors | None:
        """Given predictions, which of their errors collisions force."""
        return self.details.errors

    @property
    def groups(self) -> list[CollidingGroup]:
        """The costliest first."""
        return [self._group(conflict) for conflict in self.details.conflicts]

    def _group(self, conflict: Conflict) -> CollidingGroup:
        target = self.details.target
        places = conflict.members.tolist()
        members = self._identified(places)
        return CollidingGroup(
            members=members,
            labels=[repr(target.values[p].item()) if target.is_regression else target.answer_text(p) for p in places],
            pair=self._identified(conflict.pair),
            cause=str(conflict.cause),
            errors=conflict.errors,
            unavoidable=conflict.unavoidable,
            names=[member if isinstance(member, str) else graph_name(self.graph, member) for member in members],
            rows=[target.item_row(self.graph, place) for place in places],
            chemistry=None if conflict.chemistry is None else conflict.chemistry.kind.value,
        )

    def _identified(self, places: Sequence[int]) -> list[int | str]:
        """`places` count only the items that have a label."""
        target = self.details.target
        indices = target.items[list(places)].tolist()
        return indices if target.level == "graph" else [self.graph.names[node] for node in indices]

    @property
    def text(self) -> str:
        return audit_report.terminal_text(self.audits, self.graph)

    def _recommendation_json(self) -> dict[str, Any] | None:
        if self.recommendation is None:
            return None
        changes = self.recommendation.changes.items()
        return {
            **asdict(self.recommendation),
            "changes": {name: list(value) if isinstance(value, tuple) else value for name, value in changes},
            "helps": None if self.held_out is None else self.held_out.recommendation_helps,
        }

    def to_dict(self) -> dict[str, Any]:
        details = self.details
        data = {
            "summary": self.summary,
            "items": self.items,
            "level": details.target.level,
            "label": details.target.name,
            "readout": details.settings.readout if details.target.level == "graph" else None,
            "majority": details.majority,
            "models": {name: [_point_json(point) for point in points] for name, points in self.models.items()},
            "bound": [curve.model for curve in details.curves if curve.is_bound],
            "trivial": details.is_trivial,
            "duplicates_ceiling": details.duplicates_ceiling,
            "groups": [asdict(group) for group in self.groups],
            "recommendation": self._recommendation_json(),
        }
        if details.target.is_regression:
            data["duplicates_floor"] = details.duplicates_limit
        if self.leakage is not None:
            data |= {"split": details.split, "leakage": self.leakage}
        if self.homophily is not None:
            data["homophily"] = asdict(self.homophily)
        if self.held_out is not None:
            data["held_out"] = self.held_out.to_dict()
        if self.errors is not None:
            data["errors"] = self.errors.to_dict()
        if len(self.audits) > 1:
            data["targets"] = {name: result.to_dict() for name, result in self.targets.items()}
        return data

    def html_blocks(self) -> Iterator[str]:
        return audit_report.notebook_blocks(self.audits, self.graph)


def _point_json(point: Point) -> dict[str, Any]:
    return {key: value for key, value in asdict(point).items() if value is not None or key not in _OPTIONAL_LIMITS}


@dataclass(frozen=True, repr=False, eq=False)
class LinkAuditResult(Result):
    details: LinkAudit
    graph: Graph
    notes: Sequence[str]

    @property
    def summary(self) -> list[str]:
        """Three sentences: what limits a score on this split, by how much, and what to change."""
        return list(self.details.summary())

    @property
    def leakage(self) -> dict[str, int]:
        """The number of `test` triples, and of those that are `repeated`, `reversed`, `inverse` or `unseen`."""
        return self.details.leaks.counts()

    @property
    def text(self) -> str:
        return audit_report.link_text(self.details, self.graph)

    def to_dict(self) -> dict[str, Any]:
        relations = self.details.by_relation(self.graph)
        return {
            "summary": self.summary,
            "items": len(self.details.leaks.test),
            "level": "link",
            "leakage": self.leakage,
            "relations": {name: dict(zip(self.leakage, counts, strict=True)) for name, counts in relations},
        }

    def html_blocks(self) -> Iterator[str]:
        return audit_report.link_blocks(self.details, self.graph)
