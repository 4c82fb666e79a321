"""The user's own model, held against 1-WL, against renumbering and against hard pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from explorer.analysis import checkup
from explorer.analysis.checkup import Finding, WLComparison
from explorer.analysis.comparison import compare_pairs
from explorer.analysis.run import Run
from explorer.api.inputs import Data, notes_of, open_input, working
from explorer.api.options import Options, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.library.small_graphs import all_graphs
from explorer.models.custom.model import TableModel
from explorer.prose import counted

#: Without data, the model is run on all graphs of this size.
DEFAULT_NODES = 6
_SIGNS = {"good": "✓", "bad": "✗", "plain": ""}


@dataclass(frozen=True)
class PairScore:
    pairs: int
    separated: int
    #: By name for the hard pairs, and in order for the user's own.
    results: dict[str, bool] | list[bool] | None


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult(Result):
    headline: str
    findings: list[Finding]
    #: How the output classes the nodes, and the graphs of a collection, beside 1-WL. Witnesses are indices.
    nodes: WLComparison
    graphs: WLComparison | None
    #: Whether renumbering the nodes changes the output. None for a table, which cannot be run again.
    numbering_matters: bool | None
    #: None where the model cannot be run on the pairs.
    score: PairScore | None
    notes: Sequence[str]
    _node_names: Sequence[str]

    @property
    def text(self) -> str:
        return "\n".join([self.headline, *(f"{finding.topic}: {finding.text}" for finding in self.findings)])

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"nodes": _comparison_json(self.nodes, self._node_names)}
        if self.graphs is not None:
            data["graphs"] = _comparison_json(self.graphs, range(self.graphs.items))
        data["numbering_matters"] = self.numbering_matters
        if self.score is not None:
            data["score"] = asdict(self.score)
        return data

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.headline)
        yield html.table((), [(_SIGNS[finding.tone], finding.topic, finding.text) for finding in self.findings])


def _comparison_json(comparison: WLComparison, names: Sequence[str | int]) -> dict[str, Any]:
    data = asdict(comparison)
    for gap in (data["short"], data["beyond"]):
        if gap["witness"] is not None:
            gap["witness"] = [names[item] for item in gap["witness"]]
    return data


def _score_on_pairs(pairs: Data, options: Options) -> tuple[PairScore, Finding]:
    tally = compare_pairs(open_input(pairs, None, options).run)
    text = f"It separates {tally.separated:,} of {counted(tally.pairs, 'pair')}."
    return PairScore(tally.pairs, tally.separated, tally.results), Finding("plain", "Pairs", text)


def _score_on_hard_pairs(run: Run) -> tuple[PairScore | None, Finding]:
    try:
        results = checkup.hard_pair_results(run.settings)
    except ExplorerError as error:  # as when its weights fit only the input of the user's data
        return None, Finding("plain", "Hard pairs", f"Not tested, as it does not run on them: {error}")
    return PairScore(len(results), sum(results.values()), results), checkup.hard_pair_finding(results)


def check(model: Any, data: Data = None, *, pairs: Data = None, **options: Any) -> CheckResult:
    """Test your own model: what it merges that 1-WL separates, the reverse, and whether node order changes its output.

    Parameters
    ----------
    model
        A torch module, a function that makes one from the input's width, "FILE.py:NAME", or a table of embeddings.
        A module is copied, so yours does not change.
    data
        The graphs to run it on, in any form that `analyze` takes. By default, all graphs of six nodes.
    pairs
        A collection whose graphs 0 and 1, 2 and 3, and so on take the place of the library's hard pairs.
    **options
        The options that all commands share. `layers` is how many rounds of 1-WL the model is held against.

    Examples
    --------
    >>> import torch
    >>> class Degree(torch.nn.Module):
    ...     def forward(self, x, edge_index):
    ...         return torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]])
    >>> found = check(Degree())
    >>> found.numbering_matters, found.nodes.classes, found.nodes.beyond.classes
    (False, 6, 0)

    References
    ----------
    Wang and Zhang, "An empirical study of realized GNN expressiveness", ICML 2024.
    """
    with working():
        parsed = parse_options("check", options, model=model)
        given = open_input(all_graphs(DEFAULT_NODES) if data is None else data, None, parsed)
        run = given.run
        findings = checkup.findings(run)
        by_level = {comparison.level: comparison for comparison in checkup.standings(run)}
        measured = checkup.measured_output(run)

        score = None
        if not isinstance(run.model, TableModel):
            score, finding = _score_on_hard_pairs(run) if pairs is None else _score_on_pairs(pairs, parsed)
            findings.append(finding)
        elif pairs is not None:
            raise ExplorerError(
                f"{run.label}: a table cannot be run on other graphs; use compare --pairs on its own file"
            )
        return CheckResult(
            headline=f"{run.label} on {given.title}: {run.graph.summary()}",
            findings=findings,
            nodes=by_level["node"],
            graphs=by_level.get("graph"),
            numbering_matters=bool(measured.numbering_matters) if measured.copies_run else None,
            score=score,
            notes=notes_of(run),
            _node_names=run.graph.names,
        )
