"""Opens one or two files, data or project alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import ReadOptions, finish, naming, read_graph, with_table_options
from explorer.graph import Graph
from explorer.models import Settings, all_models
from explorer.workspace.document import Document, Drawing, joined
from explorer.workspace.project import is_project, load_project


@dataclass(frozen=True)
class Opened:
    """Graphs that are read but not yet laid out."""

    graphs: tuple[Graph, ...]
    settings: Settings
    #: The rest of a project file.
    project: Document | None = None
    state: Mapping[str, Any] = field(default_factory=dict)

    @property
    def graph(self) -> Graph:
        return joined(self.graphs)

    def document(self) -> Document:
        return replace(self.project or Document(), drawings=tuple(map(Drawing.of, self.graphs)), settings=self.settings)


def _open_project(path: PathLike, options: ReadOptions) -> Opened:
    document, state = load_project(path)
    graphs = tuple(replace(d.graph, positions=d.positions) for d in document.drawings)
    if options.graph is not None and document.collection is not None:
        graphs, state = (document.collection,), {}
    elif options.graph is not None and len(graphs) == 2:
        if options.graph not in (0, 1):
            raise ExplorerError(f"{path}: there is no graph {options.graph}; it holds 2 graphs, numbered from 0")
        graphs, options, state = (graphs[options.graph],), replace(options, graph=None), {}
    if options != ReadOptions():
        with naming(path):
            graphs = tuple(with_table_options(graph, options, "a project", ["format", "encoding"]) for graph in graphs)
        graphs = tuple(finish(graph, replace(options, keep_parallel=True)) for graph in graphs)
    settings = document.settings
    if settings.model not in all_models():
        # A model's code runs only when the user names its file.
        note = f"{Path(path).name} was saved with the model {settings.model}. It is not run until you choose it again."
        graphs, settings = (graphs[0].noted(note), *graphs[1:]), settings.changed(model="wl")
    return Opened(graphs, settings, document, state)


def open_file(path: PathLike, options: ReadOptions) -> Opened:
    return _open_project(path, options) if is_project(path) else Opened((read_graph(path, options),), Settings())


def open_files(paths: Sequence[PathLike], options: ReadOptions, changes: Mapping[str, Any]) -> Opened:
    """Two files stand side by side, with the first one's settings and then `changes`."""
    first, *others = (open_file(path, options) for path in paths)
    if others:
        first = Opened((first.graph, others[0].graph), first.settings)
    return replace(first, settings=first.settings.changed(**changes))
