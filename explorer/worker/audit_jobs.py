"""The long jobs behind the Audit workspace, the search for a counterexample and the score on pairs.

Each calls the Python function of that job, and hands the window the part of its result that the window draws.
"""

from pathlib import Path

from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit
from explorer.analysis.audit.links import LinkAudit
from explorer.analysis.counterexample import PLAIN_INPUT, Query, Search
from explorer.api.audit import audit
from explorer.api.compare import PairComparisons, compare
from explorer.api.find import FindResult, Project, find, project_of
from explorer.export import audit_report, audit_tables
from explorer.graph import Graph
from explorer.models import Settings
from explorer.prose import counted


def run_audit(
    graph: Graph, settings: Settings, level: str, name: str | None, split: str | None, predictions: Path | None
) -> Audit | LinkAudit:
    """Without the short training runs, which `with_short_runs` adds while the rest is already shown."""
    if level == "link":
        return audit(graph, level=level, split=split).details
    return audit(
        graph,
        name,
        settings.model,
        level=level,
        split=split,
        predictions=predictions,
        held_out=False,
        beside=DEFAULT_MODELS,
        settings=settings,
    ).details


def write_report(found: Audit | LinkAudit, graph: Graph, path: Path) -> None:
    if isinstance(found, LinkAudit):
        audit_report.write_link_report(found, graph, path)
    else:
        audit_report.write_report(found, graph, path)


def write_findings(what: str, found: Audit | LinkAudit, graph: Graph, path: Path) -> None:
    if isinstance(found, LinkAudit):
        audit_tables.write_link_leaks(found, graph, path)
    else:
        audit_tables.write_findings(what, [found], graph, path)


def run_search(query: Query, collection: Graph | None) -> tuple[Search, Project | None]:
    result = find(
        collection,
        separates=query.separates,
        fails=query.fails,
        level=query.level,
        colours=query.colours,
        connected=query.connected,
    )
    assert isinstance(result, FindResult)
    search = result.details
    return search, None if search.found is None else project_of(search.found)


def score_on_pairs(path: Path, settings: Settings) -> str:
    """The verdict as a sentence. The pairs keep their own input, whatever is chosen for the open graph."""
    verdicts = compare(path, model=None, layers=None, pairs=True, settings=settings.changed(**PLAIN_INPUT))
    assert isinstance(verdicts, PairComparisons)
    if not verdicts.comparable:
        return f"{verdicts.model} depends on a random draw, so it cannot compare two graphs."
    return f"{verdicts.model} separates {verdicts.separated:,} of the {counted(verdicts.pairs, 'pair')} in {path.name}."
