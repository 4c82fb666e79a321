"""Every model's verdict on one pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.analysis.hierarchy import TIERS, Hierarchy, with_own_model
from explorer.analysis.ladder import ModelVerdict, compare_models, input_notes
from explorer.analysis.pairs import chosen_subject, named_nodes
from explorer.analysis.placement import try_placing
from explorer.analysis.run import Run
from explorer.api.inputs import Data, is_path, open_input, working
from explorer.api.options import as_list, checked_seconds, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.notebook import plain_picture
from explorer.graph import Graph
from explorer.models import find_model
from explorer.models.settings import STABLE

DEFAULT_BUDGET = 120


@dataclass(frozen=True, repr=False)
class LadderResult(Result):
    #: The two graphs, nodes or links, in words.
    subject: str
    #: Each model's verdict by its name, the cheapest first.
    models: dict[str, ModelVerdict]
    #: Where each model stands beside the WL tests, on this input.
    tiers: dict[str, str]
    notes: Sequence[str]
    _graph: Graph
    _selection: Sequence[int]

    @property
    def separates(self) -> dict[str, bool | None]:
        """Whether each model separates the pair. None where it has no verdict."""
        return {name: verdict.separates for name, verdict in self.models.items()}

    @property
    def layers(self) -> dict[str, int | None]:
        """The fewest layers with which each model separates the pair."""
        return {name: verdict.layers for name, verdict in self.models.items()}

    def _in_tier(self, tier: str) -> list[ModelVerdict]:
        return [verdict for name, verdict in self.models.items() if self.tiers[name] == tier]

    @property
    def text(self) -> str:
        lines = [self.subject]
        width = max(len(verdict.label) for verdict in self.models.values())
        for tier in TIERS:
            lines.append(f"{tier}:")
            for verdict in self._in_tier(tier):
                note = f"  ({verdict.note})" if verdict.note else ""
                lines.append(f"  {verdict.label:{width}}  {verdict.outcome:24} {verdict.cost:>8}{note}")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "separates": self.separates,
            "layers": self.layers,
            "verdicts": {name: verdict.verdict for name, verdict in self.models.items()},
            "tiers": dict(self.tiers),
            "seconds": {name: round(verdict.seconds, 4) for name, verdict in self.models.items()},
            "notes": {name: verdict.note for name, verdict in self.models.items() if verdict.note},
        }

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(f"{self.subject}: which models tell them apart?")
        yield plain_picture(self._graph, self._selection)
        signs = {True: "✓", False: "✗", None: "–"}
        rows = []
        for tier in TIERS:
            for place, verdict in enumerate(self._in_tier(tier)):
                outcome = f"{signs[verdict.separates]} {verdict.outcome}"
                rows.append(("" if place else tier, verdict.label, outcome, verdict.cost))
        yield html.table(("Power", "Model", "Verdict", "Time"), rows, numeric=[3])
        yield from (html.note(verdict.reason) for verdict in self.models.values() if verdict.note)


def selected_names(node: Any, options: dict[str, Any]) -> list[str]:
    """The nodes that `node` or `nodes` names. A path given as `nodes` is a table of attributes, and stays an option."""
    names = as_list(node)
    if not is_path(options.get("nodes")):
        names += as_list(options.pop("nodes", None))
    return [str(name) for name in names]


def _order(run: Run, level: str) -> tuple[Hierarchy, list[str]]:
    """With a note on how the user's own model was placed in it, or why it was not."""
    if not run.runs_user_code:
        return Hierarchy(run, level), []
    placement, finding = try_placing(run.settings)
    if placement is None:
        return Hierarchy(run, level), [f"Your model stands outside the order. {finding.text.rstrip('.')}."]
    note = f"Your model's place is measured, and not proved. {placement.summary}"
    return with_own_model(run, level, placement), [note]


def ladder(
    first: Data, second: Data = None, *, node: Any = None, budget: float = DEFAULT_BUDGET, **options: Any
) -> LadderResult:
    """Try every built-in model, and your own if `model` names it, on two graphs, nodes or links.

    The result lists them by their power beside the WL tests, and yours where it is measured to be.

    Parameters
    ----------
    first, second
        Two graphs, in any form that `analyze` takes; or one, with some of its nodes.
    node
        The names of two nodes, or of the four ends of two links. `nodes` takes such a list too.
    budget
        Processor seconds for each model.
    **options
        The options that all commands share. By default each model has as many layers as can help.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> separates = ladder(nx.cycle_graph(6), triangles).separates
    >>> separates["gin"], separates["3wl"]
    (False, True)

    References
    ----------
    Morris et al., "Weisfeiler and Leman go machine learning: the story so far", JMLR 2023.
    """
    seconds = checked_seconds(budget)
    names = selected_names(node, options)
    with working():
        given = open_input(first, second, parse_options("ladder", options), layers=STABLE)
        run = given.run
        nodes = named_nodes(run.graph, names)
        subject = chosen_subject(run, nodes) if len(nodes) in (0, 2, 4) else None
        if subject is None:
            raise ExplorerError(f"{given.title}: name a second graph, or choose two or four nodes with --node")
        models = {verdict.model: verdict for verdict in compare_models(run, subject, seconds)}
        hierarchy, placing = _order(run, subject.level)
        tiers = {name: hierarchy.tier(find_model(name)) for name in models}
        notes = [*run.graph.notes, *input_notes(run), *placing]
        return LadderResult(subject.names(run), models, tiers, notes, run.graph, nodes)
