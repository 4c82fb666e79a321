"""The user's own model: its trace, its faults, and how it stands beside 1-WL."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from explorer.analysis import checkup
from explorer.analysis.checkup import Finding, WLComparison
from explorer.analysis.custom.against_wl import certain_classes
from explorer.analysis.custom.baseline import wl_bound
from explorer.analysis.custom.finding import Kind
from explorer.analysis.placement import Placement, try_placing
from explorer.analysis.run import Run
from explorer.api.inputs import Data, notes_of, open_input, working
from explorer.api.options import Options, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.formats import write_graph6
from explorer.library.separating_pairs import PAIRS, separating_pair
from explorer.library.small_graphs import all_graphs
from explorer.models.custom.model import TableModel
from explorer.prose import counted

#: Without data, the model is run on all graphs of this size.
DEFAULT_NODES = 6
_STEPS_SHOWN = 12
_SIGNS = {"good": "✓", "bad": "✗", "plain": ""}


@dataclass(frozen=True)
class PairScore:
    pairs: int
    separated: int
    #: By name for the hard pairs, and in order for the user's own.
    results: dict[str, bool] | list[bool] | None


@dataclass(frozen=True)
class TracedStep:
    """A step of the model that has a row for each node."""

    #: A module's path, a function's name, or the name of an input.
    name: str
    #: How many different rows it has, and how many 1-WL has after as many rounds.
    distinct: int
    wl_bound: int
    #: How many message-passing layers lie behind it.
    layer: int
    width: int
    spread: float
    dead_share: float
    file: str | None
    line: int | None


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult(Result):
    headline: str
    #: Each has a `kind`, a `where` and a `text`. A sound message-passing network has none.
    findings: list[Finding]
    #: Counts, trials that were passed, and parts of the check that could not run.
    remarks: list[Finding]
    trace: list[TracedStep]
    #: How the output classes the nodes, and the graphs of a collection, beside 1-WL. Witnesses are indices.
    nodes: WLComparison | None
    graphs: WLComparison | None
    #: Whether renumbering the nodes changes the output. None for a table, which cannot be run again.
    numbering_matters: bool | None
    #: None where the model cannot be run on the pairs.
    score: PairScore | None
    #: Between which references it lies. None where it cannot be run on their pairs.
    placement: Placement | None
    notes: Sequence[str]
    _node_names: Sequence[str]

    def _rows(self) -> list[Finding]:
        none = Finding("good", "Findings", "None, on this data and in these trials.")
        return [*(self.findings or [none]), *self.remarks]

    def _trace_in_brief(self) -> str:
        """The steps at which the number of distinct rows changes."""
        # Picking the input's columns one by one says nothing about the model.
        steps = [step for step in self.trace if step.layer or step.name != "getitem"]
        changes = steps[:1]
        changes += [step for before, step in pairwise(steps) if step.distinct != before.distinct]
        shown = [f"{step.name} {step.distinct:,}" for step in changes]
        if len(shown) > _STEPS_SHOWN:
            shown[_STEPS_SHOWN - 2 : -1] = ["…"]
        return " → ".join(shown)

    @property
    def text(self) -> str:
        lines = [self.headline, *(f"{finding.topic}: {finding.text}" for finding in self._rows())]
        if self.trace:
            lines.append(f"Distinct rows, where they change in {counted(len(self.trace), 'step')}:")
            lines.append(f"  {self._trace_in_brief()}")
        return "\n".join(lines)

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        witness = {"nodes": [self._node_names[node] for node in finding.nodes], "graphs": list(finding.graphs)}
        plain = {"kind": finding.kind, "where": finding.where, "text": finding.text}
        return {**plain, "scope": finding.scope, "witness": witness}

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"nodes": self.nodes and _comparison_json(self.nodes, self._node_names)}
        if self.graphs is not None:
            data["graphs"] = _comparison_json(self.graphs, range(self.graphs.items))
        data["numbering_matters"] = self.numbering_matters
        if self.score is not None:
            data["score"] = asdict(self.score)
        data["placement"] = self.placement and _placement_json(self.placement)
        data["findings"] = [self._finding_json(finding) for finding in self.findings]
        data["remarks"] = [f"{remark.topic}: {remark.text}" for remark in self.remarks]
        data["trace"] = [asdict(step) for step in self.trace]
        return data

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.headline)
        yield html.table((), [(_SIGNS[finding.tone], finding.topic, finding.text) for finding in self._rows()])
        if self.trace:
            columns = ("Step", "Distinct rows", "1-WL", "Spread", "Dead units")
            rows = [
                (step.name, f"{step.distinct:,}", f"{step.wl_bound:,}", f"{step.spread:.2g}", f"{step.dead_share:.0%}")
                for step in self.trace
            ]
            yield html.folded(f"The trace: {counted(len(rows), 'step')}", html.table(columns, rows))


def _comparison_json(comparison: WLComparison, names: Sequence[str | int]) -> dict[str, Any]:
    data = asdict(comparison)
    for gap in (data["short"], data["beyond"]):
        if gap["witness"] is not None:
            gap["witness"] = [names[item] for item in gap["witness"]]
    return data


def _pair_json(name: str | None) -> dict[str, Any] | None:
    if name is None:
        return None
    return {
        "pair": PAIRS[name].title,
        "graph6": ["".join(write_graph6(each, [])).strip() for each in separating_pair(name)],
    }


def _placement_json(placement: Placement) -> dict[str, Any]:
    return {
        "at_least": [each.name for each in placement.at_least],
        "at_most": [each.name for each in placement.at_most],
        "rounds": placement.rounds,
        "seeds": placement.seeds,
        "references": {
            each.landmark.name: {"beyond": _pair_json(each.beyond), "short": _pair_json(each.short)}
            for each in placement.relations
        },
    }


def _trace_of(run: Run) -> list[TracedStep]:
    if not run.runs_user_code:
        return []
    trace = run.own.trace
    return [
        TracedStep(
            name=step.name,
            distinct=trace.distinct(step),
            wl_bound=wl_bound(run, step),
            layer=step.layer,
            width=step.width,
            spread=step.spread,
            dead_share=step.dead_share,
            file=step.file or None,
            line=step.line or None,
        )
        for step in trace.node_steps
    ]


def _score_on_pairs(run: Run) -> tuple[PairScore, Finding]:
    classes = certain_classes(run, "graph")
    results = (classes[0::2] != classes[1::2]).tolist()
    text = f"It separates {sum(results):,} of {counted(len(results), 'pair')}."
    return PairScore(len(results), sum(results), results), Finding("plain", "Pairs", text)


def _score_on_hard_pairs(run: Run, found: checkup.Checkup) -> tuple[PairScore, Finding]:
    results = checkup.hard_pair_results(run.settings)
    finding = checkup.hard_pair_finding(results)
    if any(results.values()) and not (found.numbering_matters or found.has(Kind.BEYOND_WL)):
        text = f"1-WL separates none of the library's hard pairs. {finding.text}"
        finding = replace(finding, tone="good", topic="Beyond 1-WL", text=text, kind=Kind.BEYOND_WL.value)
    return PairScore(len(results), sum(results.values()), results), finding


def _run_on_pairs(pairs: Data, options: Options) -> Run:
    run = open_input(pairs, None, options).run
    if isinstance(run.model, TableModel):
        raise ExplorerError(f"{run.label}: a table cannot be run on other graphs; use compare with --pairs")
    if run.graph.graph_count % 2:
        held = counted(run.graph.graph_count, "graph")
        raise ExplorerError(f"{run.graph.title}: it holds {held}, and pairs need an even number")
    return run


def check(model: Any, data: Data = None, *, pairs: Data = None, **options: Any) -> CheckResult:
    """Trace your own model, and look for the faults that make a model give the same output for different inputs.

    The kinds of finding are collapse, over-smoothing, random, order-dependent, stateful, batch-mixing, graph-context,
    short-of-wl and beyond-wl. All are measured on this data, and none is proved for other data or weights. `placement`
    says between which references of the hierarchy it lies, on small pairs of graphs and over several seeds.

    Parameters
    ----------
    model
        A torch module, its class or factory, "FILE.py:NAME", "package.module:NAME", or a table of embeddings.
        A module is copied, so yours does not change.
    data
        The graphs to run it on, in any form that `analyze` takes. By default, all graphs of six nodes.
    pairs
        A collection whose graphs 0 and 1, 2 and 3, and so on take the place of the library's hard pairs.
    **options
        The options that all commands share, among them `model_arg` (a dict, or texts such as "hidden=32"),
        `checkpoint` and `transform`. `layers` is how many rounds of 1-WL the model is held against: by default, as
        many as its messages take hops.

    Examples
    --------
    >>> import torch
    >>> class Degree(torch.nn.Module):
    ...     def forward(self, x, edge_index):
    ...         degrees = torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]])
    ...         return degrees.softmax(dim=1)
    >>> [(finding.kind, finding.where) for finding in check(Degree()).findings]
    [('collapse', 'softmax')]

    References
    ----------
    Wang and Zhang, "An empirical study of realized GNN expressiveness", ICML 2024.
    """
    with working():
        parsed = parse_options("check", options, model=model)
        given = open_input(all_graphs(DEFAULT_NODES) if data is None else data, None, parsed)
        run = given.run
        on_pairs = None if pairs is None else _run_on_pairs(pairs, parsed)
        found = checkup.check_up(run, run.rounds if "layers" in parsed.changes else None)

        score = None
        placement = None
        if not isinstance(run.model, TableModel):
            try:
                score, finding = _score_on_hard_pairs(run, found) if on_pairs is None else _score_on_pairs(on_pairs)
            except ExplorerError as error:  # as when its weights fit only the input of the user's data
                topic = "Hard pairs" if on_pairs is None else "Pairs"
                finding = Finding("plain", topic, f"Not tested, as it does not run on them: {error}")
            found.add(finding)
            placement, remark = try_placing(run.settings, run.rounds if "layers" in parsed.changes else None)
            found.add(remark)
        return CheckResult(
            headline=f"{run.label} on {given.title}: {run.graph.summary()}",
            findings=found.findings,
            remarks=found.remarks,
            trace=_trace_of(run),
            nodes=found.nodes,
            graphs=found.graphs,
            numbering_matters=found.numbering_matters,
            score=score,
            placement=placement,
            notes=notes_of(run),
            _node_names=run.graph.names,
        )
