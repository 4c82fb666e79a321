"""The user's own model, held against 1-WL, against renumbering and against hard pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.counterexample import hard_pairs
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count, first_members, number_rows
from explorer.errors import ExplorerError
from explorer.models import (
    Reference,
    Settings,
    reference_model,
)
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.model import OwnModel
from explorer.models.settings import STABLE
from explorer.prose import counted, listed, shortened


@dataclass(frozen=True)
class Gap:
    """The classes of one partition that another splits."""

    classes: int
    #: Two items that show it, if there are any.
    witness: tuple[int, int] | None

    @classmethod
    def between(cls, coarse: Array, fine: Array) -> Gap:
        leaders = first_members(coarse)[coarse]
        strays = np.flatnonzero(fine != fine[leaders])
        witness = (int(leaders[strays[0]]), int(strays[0])) if len(strays) else None
        return cls(len(np.unique(coarse[strays])), witness)


@dataclass(frozen=True)
class WLComparison:
    """How the output classes the nodes, or the graphs of a collection, beside 1-WL."""

    level: str
    items: int
    classes: int
    wl_classes: int
    #: What the output merges and 1-WL separates by the run's last layer.
    short: Gap
    #: What the output separates and 1-WL never does.
    beyond: Gap

    @classmethod
    def of(cls, level: str, own: Array, wl: Array, stable: Array) -> WLComparison:
        own, wl, stable = map(number_rows, (own, wl, stable))
        return cls(level, len(own), class_count(own), class_count(wl), Gap.between(own, wl), Gap.between(stable, own))


@dataclass(frozen=True)
class Finding:
    #: "good", "bad" or "plain".
    tone: str
    topic: str
    text: str
    #: The nodes that show it.
    nodes: tuple[int, ...] = ()


def measured_output(run: Run) -> Measured:
    if not isinstance(run.model, OwnModel):
        raise ExplorerError(f"a check-up is for your own model, FILE.py:NAME or a table of embeddings, not {run.label}")
    return run.model.measured(run.prepared, run.settings)


def standings(run: Run) -> list[WLComparison]:
    """Of the nodes and, in a collection, of the graphs. Differences within the noise of renumbering do not count."""
    wl = run.wl
    limit = run.wl_limit
    layer = run.depth
    found = [WLComparison.of("node", measured_output(run).node_classes, wl.ideal(layer), limit.refinement.stable())]
    if run.graph.graph_count > 1:
        stable = limit.graph_classes(limit.depth)
        found.append(WLComparison.of("graph", run.graph_classes(layer), wl.graph_classes(layer), stable))
    return found


def _numbering(run: Run) -> Finding:
    measured = measured_output(run)
    if not measured.copies_run:
        return Finding("plain", "Renumbering", "Not tested: a table cannot be run again.")
    if not measured.numbering_matters:
        copies = counted(measured.copies_run, "shuffled copy", "shuffled copies")
        return Finding("good", "Renumbering", f"It does not change the output, on {copies}.")
    node = int(measured.changes.argmax())
    change = measured.changes.max()
    text = (
        f"It changes the output by up to {change:.2g} of the largest entry, at {shortened(run.graph.names[node], 24)}. "
        "The model depends on the order of the nodes or edges, or draws random numbers. "
        "Differences within that noise are not counted here."
    )
    return Finding("bad", "Renumbering", text, (node,))


def _against_wl(run: Run, comparison: WLComparison) -> list[Finding]:
    def shown(gap: Gap) -> tuple[str, tuple[int, ...]]:
        pair = gap.witness or ()
        if comparison.level == "graph":
            return "graphs " + listed(["AB"[number] if comparison.items == 2 else str(number) for number in pair]), ()
        return listed([shortened(run.graph.names[node], 24) for node in pair]), pair

    level = comparison.level
    rounds = counted(run.depth, "round")
    counts = f"{counted(comparison.classes, 'class', 'classes')} among {counted(comparison.items, level)}"
    found = [Finding("plain", f"{level.title()}s", f"{counts}; 1-WL has {comparison.wl_classes:,} after {rounds}.")]
    if comparison.short.classes:
        names, nodes = shown(comparison.short)
        text = f"{counted(comparison.short.classes, 'class', 'classes')} of {level}s that 1-WL splits within {rounds}"
        found.append(Finding("bad", "Short of 1-WL", f"It leaves {text}, such as {names}.", nodes))
    if comparison.beyond.classes:
        names, nodes = shown(comparison.beyond)
        text = f"{counted(comparison.beyond.classes, 'class', 'classes')} of {level}s that 1-WL never does"
        found.append(Finding("good", "Beyond 1-WL", f"It splits {text}, such as {names}.", nodes))
    if len(found) == 1:
        text = f"It separates all {level}s that 1-WL does within {rounds}, and none that 1-WL never does."
        found.append(Finding("good", "Like 1-WL", text))
    return found


def findings(run: Run) -> list[Finding]:
    return [*(finding for comparison in standings(run) for finding in _against_wl(run, comparison)), _numbering(run)]


def hard_pair_results(settings: Settings) -> dict[str, bool]:
    """For each of the library's pairs that 1-WL cannot separate, whether the model does, on the pair's own input."""
    plain = Settings(**{name: getattr(settings, name) for name in ("model", "seed", "dtype", "device")})
    wl = Settings(model=reference_model(Reference.WL_TEST).name, layers=STABLE)
    pairs = {title: pair for title, pair in hard_pairs().items() if not GraphPair(0, 1).ever_apart(Run(pair, wl))}
    results: dict[str, bool] = {}
    for title, pair in pairs.items():
        progress.report("Trying the hard pairs", len(results) / len(pairs))
        first, second = Run(pair, plain).graph_classes(0)
        results[title] = bool(first != second)
    return results


def hard_pair_finding(results: dict[str, bool]) -> Finding:
    won, lost = ("; ".join(title for title in results if results[title] == wanted) for wanted in (True, False))
    text = f"It separates {sum(results.values())} of {len(results)}"
    return Finding("plain", "Hard pairs", f"{text}: {won}. It fails on: {lost}." if won and lost else f"{text}.")
