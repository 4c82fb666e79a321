"""The long jobs behind the Audit workspace, the search for a counterexample and the score on pairs."""

from pathlib import Path
from typing import Any

from explorer.analysis.audit.ceilings import DEFAULT_MODELS, Audit, audit
from explorer.analysis.comparison import compare_pairs
from explorer.analysis.counterexample import PLAIN_INPUT, Counterexample, Query, Search, find_counterexample
from explorer.analysis.run import Run
from explorer.analysis.targets import find_target
from explorer.formats import ReadOptions
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.settings import STABLE
from explorer.prose import counted
from explorer.workspace.document import Document, Drawing
from explorer.workspace.opening import open_file

_LEAST_LAYERS = 3
#: A document, and what to look at in it.
Project = tuple[Document, dict[str, Any]]


def run_audit(graph: Graph, settings: Settings, level: str, name: str) -> Audit:
    return audit(graph, settings, find_target(graph, name, level), DEFAULT_MODELS)


def project_of(found: Counterexample) -> Project:
    """The pair under the model that fails on it, so that it opens with its explanation."""
    run = Run(found.graph, found.query.fails)
    # Regular graphs are stable at once, and a collision at layer 0 shows nothing.
    is_shallow = run.settings.layers == STABLE and run.refinement.only_splits and run.depth < _LEAST_LAYERS
    settings = run.settings.changed(layers=_LEAST_LAYERS) if is_shallow else run.settings
    state = {"selection": list(found.items) if found.nodes else [], "workspace": "Explore"}
    return Document(tuple(map(Drawing.of, found.graphs)), settings), state


def run_search(query: Query, collection: Graph | None) -> tuple[Search, Project | None]:
    search = find_counterexample(query, collection)
    return search, None if search.found is None else project_of(search.found)


def score_on_pairs(path: Path, settings: Settings) -> str:
    """The verdict as a sentence. The pairs keep their own input, whatever is chosen for the open graph."""
    run = Run(open_file(path, ReadOptions()).graph, settings.changed(**PLAIN_INPUT))
    tally = compare_pairs(run)
    if not tally.comparable:
        return f"{run.label} depends on a random draw, so it cannot compare two graphs."
    return f"{run.label} separates {tally.separated:,} of the {counted(tally.pairs, 'pair')} in {path.name}."
