"""The smallest pair that one model separates and another does not."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from explorer.analysis.counterexample import LEVELS, Counterexample, Query, Search, find_counterexample
from explorer.analysis.run import Run
from explorer.api.inputs import Data, open_input, working
from explorer.api.options import SETTING_NAMES, checked_choice, checked_whole, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.notebook import layers_picture
from explorer.files import PathLike, note_read
from explorer.formats import write_digraph6, write_graph6
from explorer.graph import Graph
from explorer.models import Model, Settings, all_models, find_model
from explorer.models.registry import adopt
from explorer.models.settings import STABLE
from explorer.workspace.document import Document, Drawing
from explorer.workspace.loading import model_files
from explorer.workspace.project import SUFFIX, is_project, save_project

_MIN_LAYERS_SHOWN = 3
_MAX_EDGES_PRINTED = 30
#: A document, and what to look at in it.
Project = tuple[Document, dict[str, Any]]


@dataclass(frozen=True, repr=False, eq=False)
class FindResult(Result):
    #: The search as the analysis made it, for the window.
    details: Search
    notes: Sequence[str]
    #: The user's own modules are known by their names only while they are held.
    _models: Sequence[Model]

    @property
    def graphs(self) -> tuple[Graph, Graph] | None:
        """The pair, or None if there is none. Two nodes of one graph give that graph twice."""
        found = self.details.found
        return None if found is None else (found.graphs[0], found.graphs[-1])

    @property
    def nodes(self) -> tuple[int, int] | None:
        """In a search for nodes, the index of each in its graph."""
        return None if self.details.found is None else self.details.found.nodes

    @property
    def graph6(self) -> list[str] | None:
        return None if self.graphs is None else [_graph6(graph) for graph in self.graphs]

    @property
    def smallest(self) -> bool:
        """Whether no pair has fewer nodes."""
        return self.details.is_smallest

    @property
    def text(self) -> str:
        lines = [self.details.headline()]
        if self.details.found is not None:
            for side, graph in zip("AB", self.details.found.graphs, strict=False):
                lines += _graph_lines(side, graph)
        return "\n".join([*lines, self.details.coverage()])

    def to_dict(self) -> dict[str, Any]:
        search = self.details
        data: dict[str, Any] = {"graph6": self.graph6, "complete_to": search.complete_to, "smallest": self.smallest}
        if search.found is not None and self.graphs is not None:
            data["nodes"] = None if self.nodes is None else list(self.nodes)
            data["source"] = search.found.source
            data["colours"] = [_colours(graph) for graph in self.graphs] if self.graphs[0].default_features else None
        data["text"] = f"{search.headline()} {search.coverage()}"
        return data

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.details.headline())
        found = self.details.found
        if found is not None:
            run = Run(found.graph, found.query.fails)
            yield html.paragraph(f"As {run.label} sees them:")
            yield layers_picture(run, run.depth, found.items if found.nodes else ())
        yield html.paragraph(self.details.coverage())


def _graph6(graph: Graph) -> str:
    write = write_digraph6 if graph.directed else write_graph6
    return "".join(write(graph, [])).strip()


def _colours(graph: Graph) -> list[str | None] | None:
    """Each node's colour or label, where the graph has one."""
    return graph.node_data[graph.default_features[0]].texts() if graph.default_features else None


def _graph_lines(side: str, graph: Graph) -> list[str]:
    lines = [f"  {side}: {_graph6(graph)}"]
    if graph.edge_count <= _MAX_EDGES_PRINTED:
        edges = [f"{graph.names[u]}-{graph.names[v]}" for u, v in zip(graph.sources, graph.targets, strict=True)]
        lines[0] += f"  edges: {' '.join(edges) or 'none'}"
    colours = _colours(graph)
    if colours:
        lines.append(f"     colours: {' '.join(colour or '-' for colour in colours)}")
    return lines


def _model_and_settings(given: Any, shared: dict[str, Any]) -> tuple[Model, Settings]:
    """From a model, or text such as "gin,layers=2". Of the shared options, a model takes those that it has."""
    if isinstance(given, Settings):
        return find_model(given.model), given
    name = given
    assignments: list[str] = []
    if isinstance(given, str) and given.partition(",")[0].lower() in all_models():
        name, *assignments = given.split(",")
    model = adopt(name)
    for path in model_files(model.name):
        note_read(path)
    known = {*SETTING_NAMES, *(option.name for option in model.options)}
    changes = {key: value for key, value in shared.items() if key in known}
    for assignment in assignments:
        key, equals, value = (piece.strip() for piece in assignment.partition("="))
        if not equals or key in ("options", "trained"):
            raise ExplorerError(f"{given}: expected NAME=VALUE after the model, such as layers=2, not {assignment!r}")
        changes[key] = value
        with suppress(ValueError):
            changes[key] = json.loads(value.lower())
    return model, Settings().changed(**{"layers": STABLE, **changes, "model": model.name})


def project_of(found: Counterexample) -> Project:
    """The pair under the model that fails on it, so that it opens with its explanation."""
    run = Run(found.graph, found.query.fails)
    settings = run.settings
    # Regular graphs are stable at once, and a collision at layer 0 shows nothing.
    if settings.layers == STABLE and run.refinement.only_splits and run.depth < _MIN_LAYERS_SHOWN:
        settings = settings.changed(layers=_MIN_LAYERS_SHOWN)
    state = {"selection": list(found.items) if found.nodes else [], "workspace": "Explore"}
    return Document(tuple(map(Drawing.of, found.graphs)), settings), state


def find(
    data: Data = None,
    *,
    separates: Any,
    fails: Any,
    level: str = "graph",
    colours: int = 1,
    connected: bool = False,
    out: PathLike | None = None,
    **options: Any,
) -> FindResult:
    """Find the smallest two graphs, or nodes, that one model separates and another does not.

    Every graph of up to seven nodes is tried, then the library's hard pairs, then `data`.

    Parameters
    ----------
    data
        A collection of more graphs to search.
    separates, fails
        The two models, as for `analyze`. A name may carry settings of its own, as in "gin,layers=2".
    level
        "graph" or "node".
    colours
        Paint the small graphs in every way with up to so many colours.
    connected
        Search only connected graphs.
    out
        A .gnnx project to save the pair in.
    **options
        The options that all commands share, for both models.

    Examples
    --------
    >>> first, second = find(separates="3wl", fails="wl").graphs
    >>> first.node_count, second.node_count
    (6, 6)

    References
    ----------
    Read and Wilson, "An Atlas of Graphs", 1998.
    """
    level = checked_choice("level", level, LEVELS)
    colours = checked_whole("colours", options.pop("colors", colours))
    with working(out):
        parsed = parse_options("find", options)
        if parsed.model is not None:
            raise ExplorerError("find takes its models from --separates and --not")
        stronger, stronger_settings = _model_and_settings(separates, parsed.changes)
        weaker, weaker_settings = _model_and_settings(fails, parsed.changes)
        for name in parsed.changes:
            if name not in (*SETTING_NAMES, *stronger_settings.options, *weaker_settings.options):
                flag = "self" if name == "node" else name.replace("_", "-")
                raise ExplorerError(f"neither model has the option --{flag}")
        query = Query(stronger_settings, weaker_settings, level, colours, connected)
        if out is not None and not is_project(out):
            raise ExplorerError(f"{out}: a project's name must end in {SUFFIX}")

        collection = None if data is None else open_input(data, None, parsed).graph
        search = find_counterexample(query, collection)
        notes = [] if collection is None else list(collection.notes)
        if out is not None and search.found is not None:
            document, state = project_of(search.found)
            save_project(document, out, state)
            notes.append(f"Wrote {out}")
        return FindResult(search, notes, (stronger, weaker))
