"""The check-up of the user's own model: trials of its behaviour, its output beside 1-WL, and the hard pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from explorer import progress
from explorer.analysis.counterexample import hard_pairs
from explorer.analysis.custom import probes
from explorer.analysis.custom.against_wl import (
    WLComparison,
    beyond_wl,
    certain_classes,
    compare_with_wl,
    measured_output,
    short_of_wl,
)
from explorer.analysis.custom.baseline import rounds_of
from explorer.analysis.custom.finding import Finding, Kind
from explorer.analysis.custom.over_smoothing import over_smoothing
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.arrays import class_count
from explorer.errors import ExplorerError
from explorer.models import Reference, Settings, reference_model
from explorer.models.settings import STABLE
from explorer.prose import counted

__all__ = ["Checkup", "Finding", "WLComparison", "check_up", "findings", "hard_pair_finding", "hard_pair_results"]


@dataclass
class Checkup:
    #: What is wrong or unusual, each of a `Kind`. A sound message-passing network has none.
    findings: list[Finding] = field(default_factory=list)
    #: Counts, trials that were passed, and parts of the check that could not run.
    remarks: list[Finding] = field(default_factory=list)
    nodes: WLComparison | None = None
    graphs: WLComparison | None = None
    #: None for a table, which cannot be run again, or where the trial failed.
    numbering_matters: bool | None = None

    def has(self, *kinds: Kind) -> bool:
        return any(finding.kind in kinds for finding in self.findings)

    def add(self, finding: Finding) -> None:
        """What was found in the nodes need not be said again of the graphs."""
        if finding.kind is None:
            self.remarks.append(finding)
        elif not any((known.kind, known.where) == (finding.kind, finding.where) for known in self.findings):
            self.findings.append(finding)

    def attempt(self, topic: str, part: Callable[[], Finding | Iterable[Finding] | None]) -> None:
        """One part that fails does not lose the rest."""
        try:
            with progress.step(f"Checking: {topic.lower()}"):
                found = part()
                for finding in [found] if isinstance(found, Finding) else found or ():
                    self.add(finding)
        except ExplorerError as error:
            self.remarks.append(Finding("plain", topic, f"Not tested: {error}"))


def _try_behaviour(run: Run, result: Checkup) -> bool:
    """Returns whether a node's state depends on its whole graph."""
    result.attempt("Randomness", partial(probes.randomness, run))
    result.attempt("State", partial(probes.statefulness, run))
    if result.has(Kind.RANDOM):
        result.numbering_matters = True
        return False
    result.attempt("Renumbering", partial(probes.order_dependence, run))
    result.numbering_matters = result.has(Kind.ORDER_DEPENDENT)
    result.attempt("Batches", partial(probes.batch_mixing, run))
    result.attempt("Smoothing", partial(over_smoothing, run))
    if result.numbering_matters:
        return False
    mixing = next((finding for finding in result.findings if finding.kind == Kind.BATCH_MIXING), None)
    # A norm over the whole call is meant to be one over the graph. Any other mixing is just the fault that it is.
    if mixing is not None and (mixing.step is None or "Norm" not in run.own.trace.steps[mixing.step].operation):
        return True
    result.attempt("Graph context", partial(probes.graph_context, run))
    return result.has(Kind.GRAPH_CONTEXT)


def _lost_in_readout(run: Run) -> str:
    """The verdict pools the rows and the check-up does not, so it says where the two differ."""
    readout = run.settings.readout
    pooled = class_count(measured_output(run).graph_classes(readout))
    if pooled >= class_count(certain_classes(run, "graph")):
        return ""
    return f" Those are its multisets of rows; the {readout} readout leaves {counted(pooled, 'class', 'classes')}."


def _against_wl(run: Run, result: Checkup, level: str, rounds: int, has_graph_context: bool) -> Iterable[Finding]:
    comparison = compare_with_wl(run, level, rounds, has_graph_context=has_graph_context)
    if level == "node":
        result.nodes = comparison
    else:
        result.graphs = comparison
    if result.numbering_matters:
        return
    counts = f"{counted(comparison.classes, 'class', 'classes')} among {counted(comparison.items, level)}"
    within = counted(rounds, "round")
    text = f"{counts}; 1-WL has {comparison.wl_classes:,} after {within}."
    lost_in_readout = _lost_in_readout(run) if level == "graph" else ""
    yield Finding("plain", f"{level.title()}s", text + lost_in_readout)
    yield from beyond_wl(run, comparison)
    # A model of positions in space is meant to merge what a rotation or a shift makes equal.
    is_geometric = run.runs_user_code and "pos" in run.own.trace.read
    is_explained = result.has(Kind.OVER_SMOOTHING) or (level == "graph" and result.has(Kind.COLLAPSE, Kind.SHORT_OF_WL))
    if not (is_geometric or is_explained):
        yield from short_of_wl(run, comparison, rounds)
    if not (comparison.short.classes or comparison.beyond.classes or lost_in_readout):
        text = f"It separates all of these {level}s that 1-WL does within {within}, and none that 1-WL never does."
        if comparison.classes < comparison.wl_classes:
            text += f" Some differ by less than {run.settings.dtype} holds."
        yield Finding("good", "Like 1-WL", text)


def check_up(run: Run, rounds: int | None = None) -> Checkup:
    """It is held against `rounds` of 1-WL: by default, as many as its messages take hops."""
    measured_output(run)  # a model that does not run at all is an error, not a finding
    result = Checkup()
    has_graph_context = False
    if run.runs_user_code:
        has_graph_context = _try_behaviour(run, result)
    else:
        result.remarks.append(Finding("plain", "Renumbering", "Not tested: a table cannot be run again."))
    rounds = rounds_of(run) if rounds is None else rounds
    for level in ("node", "graph") if run.graph.graph_count > 1 else ("node",):
        result.attempt(f"{level.title()}s", partial(_against_wl, run, result, level, rounds, has_graph_context))
    if result.numbering_matters:
        result.remarks.append(Finding("plain", "1-WL", "An output that varies so cannot be held against it."))
    return result


def findings(run: Run) -> list[Finding]:
    """The findings and then the remarks, as they are shown."""
    result = check_up(run)
    return [*result.findings, *result.remarks]


def hard_pair_results(settings: Settings) -> dict[str, bool]:
    """For each of the library's pairs that 1-WL cannot separate, whether the model does, on the pair's own input.

    A pair that it cannot run on is left out. If it runs on none, that is an error.
    """
    plain = Settings(**{name: getattr(settings, name) for name in ("model", "seed", "dtype", "device", "options")})
    plain = replace(plain, trained=settings.trained and replace(settings.trained, record={}))
    wl = Settings(model=reference_model(Reference.WL_TEST).name, layers=STABLE)
    pairs = {title: pair for title, pair in hard_pairs().items() if not GraphPair(0, 1).ever_apart(Run(pair, wl))}
    results: dict[str, bool] = {}
    for number, (title, pair) in enumerate(pairs.items()):
        progress.report("Trying the hard pairs", number / len(pairs))
        run = Run(pair, plain)
        try:
            first, second = run.graph_classes(0) if run.model.has_ideal else certain_classes(run, "graph")
        except ExplorerError:
            if not results and number > 0:
                raise
            continue
        results[title] = bool(first != second)
    return results


def hard_pair_finding(results: dict[str, bool]) -> Finding:
    won = "; ".join(title for title, is_separated in results.items() if is_separated)
    lost = "; ".join(title for title, is_separated in results.items() if not is_separated)
    text = f"It separates {sum(results.values())} of {len(results)}"
    return Finding("plain", "Hard pairs", f"{text}: {won}. It fails on: {lost}." if won and lost else f"{text}.")
