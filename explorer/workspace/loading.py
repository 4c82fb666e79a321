"""Documents that are laid out and ready to show."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from explorer.files import PathLike, Stamp, guarding
from explorer.formats import ReadOptions, finish, read_edge_text
from explorer.graph import Graph
from explorer.library import Example
from explorer.models import all_models
from explorer.workspace.document import Document, Drawing
from explorer.workspace.editing import picked_drawings
from explorer.workspace.opening import Opened, open_files


@dataclass(frozen=True)
class Loaded:
    document: Document
    state: Mapping[str, Any]
    #: What was merged or ignored.
    notes: tuple[str, ...]
    #: Whether it is a project file just as it was saved, so that saving over that file loses nothing.
    whole: bool = False
    #: The real path of each file that was read, with the version that was read.
    inputs: Mapping[Path, Stamp | None] = field(default_factory=dict)


def load(paths: Sequence[PathLike], options: ReadOptions, changes: Mapping[str, Any]) -> Loaded:
    """Of a collection, the first two graphs show."""
    with guarding(inputs=paths) as guard:
        opened = open_files(paths, options, changes)
    return replace(_laid_out(opened, options), inputs=guard.inputs)


def _laid_out(opened: Opened, options: ReadOptions) -> Loaded:
    if opened.project is not None:
        saved = {note for graph in opened.project.graphs for note in graph.notes}
        new = tuple(note for graph in opened.graphs for note in graph.notes if note not in saved)
        return Loaded(opened.document(), opened.state, new, whole=options == ReadOptions())
    notes = tuple(dict.fromkeys(note for graph in opened.graphs for note in graph.notes))
    if len(opened.graphs) == 1 and opened.graph.graph_count > 1:
        drawings = picked_drawings(opened.graph, [0, 1])
        return Loaded(Document(drawings, opened.settings, opened.graph, {"picked": [0, 1]}), {}, notes)
    return Loaded(opened.document(), {}, notes)


def model_files(name: str) -> list[Path]:
    """The file behind FILE.py:NAME or a table of embeddings. A built-in model has none."""
    if name.lower() in all_models():
        return []
    file = name.rpartition(":")[0]
    return [Path(os.path.expanduser(file if file.lower().endswith(".py") else name))]


def example_drawings(example: Example) -> tuple[Drawing, ...]:
    return tuple(map(Drawing.of, example.build()))


def generated(build: Callable[..., Graph], arguments: Mapping[str, int]) -> Drawing:
    return Drawing.of(build(**arguments))


def derived(derive: Callable[[Graph], Sequence[Graph]], graph: Graph) -> tuple[Drawing, ...]:
    return tuple(Drawing.of(replace(each, positions=None)) for each in derive(graph))


def pasted(text: str, directed: bool | None) -> Drawing:
    return Drawing.of(read_edge_text(text, ReadOptions(directed=directed)))


def attributed(drawing: Drawing, table: PathLike) -> Drawing:
    """A table that names new nodes calls for a new layout."""
    graph = finish(drawing.graph, ReadOptions(nodes=table, keep_parallel=True))
    return replace(drawing, graph=graph) if graph.names == drawing.graph.names else Drawing.of(graph)
