"""The long jobs behind the Audit workspace and the search for a counterexample.

Each calls the Python function of that job, and hands the window the part of its result that the window draws.
"""

from pathlib import Path

from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit
from explorer.analysis.audit.links import LinkAudit
from explorer.analysis.counterexample import Query, Search
from explorer.api.audit import audit
from explorer.api.find import FindResult, Project, find, project_of
from explorer.export import audit_report, audit_tables
from explorer.graph import Graph
from explorer.models import Settings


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
