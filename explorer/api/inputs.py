"""From whatever a caller passes as data to graphs and settings, with the files that must not be written over."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from explorer import progress
from explorer.analysis.run import Run
from explorer.api.options import Options
from explorer.errors import ExplorerError
from explorer.files import PathLike, guarding, note_read
from explorer.formats import ReadOptions
from explorer.formats.interop.objects import from_object
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.custom.options import CHECKPOINT
from explorer.workspace.loading import model_files
from explorer.workspace.opening import Opened, open_file, opened_together
from explorer.workspace.saved_model import resumed

#: A path, a `Graph`, or an object of another library. docs/python.md lists them.
Data = Any

#: The files behind each graph that was handed to a caller.
_source_files: WeakKeyDictionary[Graph, tuple[Path, ...]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class JobInput:
    opened: Opened
    options: Options
    #: Every file that the data or the model came from.
    files: tuple[Path, ...]

    @cached_property
    def graph(self) -> Graph:
        """Two graphs are joined into one."""
        return self.opened.graph

    @property
    def settings(self) -> Settings:
        return self.opened.settings

    @cached_property
    def run(self) -> Run:
        return Run(self.graph, self.settings)

    @property
    def title(self) -> str:
        return self.opened.graphs[0].title or "the data"

    def label_named(self, label: str | None) -> str | None:
        """PyTorch Geometric's `y` is the attribute "label" here, and goes by both names."""
        attributes = {*self.graph.node_data, *self.graph.graph_data}
        if label == "y" and "y" not in attributes and "label" in attributes:
            return "label"
        return label


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def notes_of(run: Run) -> list[str]:
    return [*run.graph.notes, *run.notes]


def remember_files(graph: Graph, files: Sequence[Path]) -> None:
    """Later jobs on this graph will refuse to write onto these files."""
    _source_files[graph] = tuple(files)


@contextmanager
def working(*outputs: PathLike | None, inputs: Sequence[Path] = ()) -> Iterator[None]:
    """Wraps the work of a job: it shows progress, and refuses outputs that would replace an input."""
    named = [output for output in outputs if output is not None]
    for output in named:
        if not is_path(output):
            raise ExplorerError(f"expected the name of a file to write, not {type(output).__name__}")
    with guarding(named, inputs), progress.displayed():
        yield


def _open(data: Data, reading: ReadOptions) -> Opened:
    if is_path(data):
        return open_file(data, reading)
    for member in data if isinstance(data, list | tuple) else [data]:
        if isinstance(member, Graph):
            for path in _source_files.get(member, ()):
                note_read(path)
    return Opened((from_object(data, reading),), Settings())


def open_input(first: Data, second: Data, options: Options, **defaults: Any) -> JobInput:
    """One source of data, or two side by side. The settings are a project's own, then `defaults`, then the caller's."""
    with guarding() as guard, progress.displayed():
        if options.model is not None:
            for path in model_files(options.model.name):
                note_read(path)
        if CHECKPOINT in options.changes:
            note_read(Path(options.changes[CHECKPOINT]))
        opened = _open(first, options.reading)
        if second is not None:
            opened = opened_together(opened, _open(second, options.reading))
    settings = (options.settings or opened.settings).changed(**{**defaults, **options.changes})
    settings = resumed(opened.project, settings)
    return JobInput(replace(opened, settings=settings), options, tuple(guard.inputs))
