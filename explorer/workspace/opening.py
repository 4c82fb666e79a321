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
from explorer.models.runtime.devices import is_usable
from explorer.workspace.document import Document, Drawing, joined
from explorer.workspace.project import is_project, load_project
from explorer.workspace.saved_model import resumed, set_aside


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

    @property
    def data_set(self) -> Graph:
        """Of a project that shows some graphs of a collection, that whole collection."""
        if self.project is not None and self.project.collection is not None:
            return self.project.collection
        return self.graph

    def document(self) -> Document:
        return replace(self.project or Document(), drawings=tuple(map(Drawing.of, self.graphs)), settings=self.settings)


def _one_graph(path: PathLike, opened: Opened, options: ReadOptions) -> tuple[Opened, ReadOptions]:
    """Apply --graph to a project, and return the options that are still to be applied."""
    if opened.project is not None and opened.project.collection is not None:
        return replace(opened, graphs=(opened.project.collection,), state={}), options
    if len(opened.graphs) != 2:
        return opened, options
    if options.graph not in (0, 1):
        raise ExplorerError(f"{path}: there is no graph {options.graph}; it holds 2 graphs, numbered from 0")
    return replace(opened, graphs=(opened.graphs[options.graph],), state={}), replace(options, graph=None)


def _with_options(path: PathLike, graph: Graph, options: ReadOptions) -> Graph:
    with naming(path):
        graph = with_table_options(graph, options, "a project", ["format", "encoding"])
    return finish(graph, replace(options, keep_parallel=True))


def _on_this_machine(path: PathLike, opened: Opened) -> Opened:
    """Projects travel between machines, and their GPU stays behind."""
    device = opened.settings.device
    if is_usable(device):
        return opened
    note = f"{Path(path).name} was saved with the device {device}, which cannot be used here. The device is now auto."
    first, *others = opened.graphs
    return replace(opened, graphs=(first.noted(note), *others), settings=replace(opened.settings, device="auto"))


def _open_project(path: PathLike, options: ReadOptions) -> Opened:
    document, state = load_project(path)
    graphs = tuple(replace(drawing.graph, positions=drawing.positions) for drawing in document.drawings)
    opened = Opened(graphs, document.settings, document, state)
    if options.graph is not None:
        opened, options = _one_graph(path, opened, options)
    if options != ReadOptions():
        opened = replace(opened, graphs=tuple(_with_options(path, graph, options) for graph in opened.graphs))
    opened = _on_this_machine(path, opened)
    model = opened.settings.model
    if model in all_models():
        return opened
    # A model's code runs only when the user names its file.
    note = f"{Path(path).name} was saved with the model {model}. It is not run until you choose it again."
    first, *others = opened.graphs
    settings = opened.settings.changed(model="wl")
    return replace(opened, graphs=(first.noted(note), *others), settings=settings, project=set_aside(document))


def open_file(path: PathLike, options: ReadOptions) -> Opened:
    return _open_project(path, options) if is_project(path) else Opened((read_graph(path, options),), Settings())


def opened_together(first: Opened, second: Opened) -> Opened:
    """Side by side, with the first one's settings."""
    return Opened((first.graph, second.graph), first.settings)


def open_files(paths: Sequence[PathLike], options: ReadOptions, changes: Mapping[str, Any]) -> Opened:
    """One file or two, with the first one's settings and then `changes`."""
    opened = open_file(paths[0], options)
    if len(paths) > 1:
        opened = opened_together(opened, open_file(paths[1], options))
    return replace(opened, settings=resumed(opened.project, opened.settings.changed(**changes)))
