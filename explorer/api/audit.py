"""The best accuracy that any weights could reach on a data set."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from explorer.analysis.audit import ceilings
from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit, Point
from explorer.analysis.audit.recommendation import Recommendation
from explorer.analysis.targets import find_target
from explorer.api.inputs import Data, open_input, working
from explorer.api.options import as_list, checked_seconds, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import audit_report
from explorer.files import PathLike
from explorer.graph import Graph
from explorer.refinement.budget import DEFAULT_SECONDS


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


@dataclass(frozen=True, repr=False, eq=False)
class AuditResult(Result):
    """Everything but `models` is about the first model, at its last layer."""

    #: The audit as the analysis made it, for the window and the reports.
    details: Audit
    graph: Graph
    notes: Sequence[str]

    @property
    def ceiling(self) -> float:
        """The best accuracy on these items that any weights could reach."""
        return self.details.last.ceiling

    @property
    def items(self) -> int:
        """How many graphs or nodes have a label."""
        return len(self.details.target.items)

    @property
    def models(self) -> dict[str, list[Point]]:
        """For each model, its figures at every layer from 0."""
        return {curve.model: list(curve.points) for curve in self.details.curves}

    @property
    def recommendation(self) -> Recommendation | None:
        """The cheapest change that lifts the ceiling."""
        return self.details.recommendation

    @property
    def groups(self) -> list[CollidingGroup]:
        """The costliest first."""
        target = self.details.target
        return [
            CollidingGroup(
                self._identified(conflict.members.tolist()),
                [target.label_names[label] for label in target.labels[conflict.members]],
                self._identified(conflict.pair),
                str(conflict.cause),
                conflict.errors,
                conflict.unavoidable,
            )
            for conflict in self.details.conflicts
        ]

    def _identified(self, places: Sequence[int]) -> list[int | str]:
        """`places` count only the items that have a label."""
        target = self.details.target
        indices = target.items[list(places)].tolist()
        return indices if target.level == "graph" else [self.graph.names[node] for node in indices]

    @property
    def text(self) -> str:
        return audit_report.terminal_text(self.details, self.graph)

    def to_dict(self) -> dict[str, Any]:
        details = self.details
        return {
            "items": self.items,
            "level": details.target.level,
            "label": details.target.name,
            "readout": details.settings.readout if details.target.level == "graph" else None,
            "majority": details.majority,
            "models": {name: [asdict(point) for point in points] for name, points in self.models.items()},
            "bound": [curve.model for curve in details.curves if curve.is_bound],
            "duplicates_ceiling": details.duplicates_ceiling,
            "groups": [asdict(group) for group in self.groups],
            "recommendation": None if self.recommendation is None else _as_json(self.recommendation),
        }

    def html_blocks(self) -> Iterator[str]:
        return audit_report.notebook_blocks(self.details, self.graph)


def _as_json(recommendation: Recommendation) -> dict[str, Any]:
    changes = recommendation.changes.items()
    with_lists = {name: list(value) if isinstance(value, tuple) else value for name, value in changes}
    return {**asdict(recommendation), "changes": with_lists}


def audit(
    data: Data,
    label: str | None = None,
    model: Any = None,
    layers: int | str | None = None,
    *,
    level: str | None = None,
    beside: Sequence[str] | None = None,
    budget: float = DEFAULT_SECONDS,
    report: PathLike | None = None,
    plot: PathLike | None = None,
    graph_embeddings: PathLike | None = None,
    kernel: PathLike | None = None,
    **options: Any,
) -> AuditResult:
    """The ceiling of a model on labelled data: the best accuracy that any weights could reach.

    Items that collide get one prediction. So the ceiling is the accuracy of giving each class of colliding items its
    commonest label.

    Parameters
    ----------
    data
        A collection of labelled graphs, or a graph with labelled nodes, in any form that `analyze` takes.
    label
        The attribute to predict. By default, the graphs' labels.
    model, layers
        By default GIN with 3 layers, beside the mean and max aggregators.
    level
        "node" or "graph", where both have an attribute of the label's name.
    beside
        Other models whose ceilings to give too.
    budget
        Processor seconds for the search for duplicates.
    report, plot, graph_embeddings, kernel
        Files to write: a web page, the plot, each graph's embedding, and the WL subtree kernel.
    **options
        The options that all commands share.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> graphs = [nx.path_graph(6), nx.cycle_graph(6), triangles, nx.star_graph(5)]
    >>> for graph in graphs:
    ...     graph.graph["connected"] = "yes" if nx.is_connected(graph) else "no"
    >>> found = audit(graphs, label="connected")
    >>> found.ceiling, found.groups[0].members
    (0.75, [1, 2])

    References
    ----------
    Zopf, "1-WL expressiveness is (almost) all you need", IJCNN 2022.
    """
    seconds = checked_seconds(budget)
    if beside is None and model is None:
        beside = DEFAULT_MODELS
    with working(report, plot, graph_embeddings, kernel):
        parsed = parse_options("audit", options, model=model, layers=layers)
        given = open_input(data, None, parsed, model=DEFAULT_MODELS[0])
        graph = given.opened.data_set
        target = find_target(graph, given.label_named(label), level)
        if parsed.changes.get("features") and target.hidden_from(graph, given.settings) != given.settings:
            raise ExplorerError(f"{given.title}: {target.name!r} is the label, so it cannot be a --feature too")
        for path in (graph_embeddings, kernel):
            if path is not None:
                audit_report.check_matrix(graph, path)

        found = ceilings.audit(graph, given.settings, target, as_list(beside), seconds)
        notes = list(found.notes)
        if plot is not None:
            notes += audit_report.write_plot(found, plot)
        if report is not None:
            audit_report.write_report(found, graph, report)
        if graph_embeddings is not None:
            audit_report.write_graph_embeddings(found, graph, graph_embeddings)
        if kernel is not None:
            audit_report.write_kernel(found, graph, kernel)
        return AuditResult(found, graph, notes)
