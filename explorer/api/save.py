"""Writing a graph in another format, or as a project."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from explorer.api.inputs import Data, open_input, working
from explorer.api.options import parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export.graphs import export_graph
from explorer.files import PathLike
from explorer.graph import Graph
from explorer.models.custom.model import ObjectModel
from explorer.workspace.project import is_project, save_project


@dataclass(frozen=True, repr=False)
class SaveResult(Result):
    out: str
    graph: Graph
    #: They name whatever the format could not hold.
    notes: Sequence[str]

    @property
    def text(self) -> str:
        return f"Wrote {self.graph.summary()} to {self.out}"

    def to_dict(self) -> dict[str, Any]:
        counts = {"graphs": self.graph.graph_count, "nodes": self.graph.node_count, "edges": self.graph.edge_count}
        return {"out": self.out, **counts, "notes": list(self.notes)}


def save(data: Data, out: PathLike, *, colours: bool = False, **options: Any) -> SaveResult:
    """Write a graph or a collection in the format that the file's name asks for, as the command `convert` does.

    It refuses to write onto a read-only file, or one that the graph was read from.

    Parameters
    ----------
    data
        A graph or a collection, in any form that `analyze` takes.
    out
        A file such as "graph.graphml" or "edges.csv.gz", or a .gnnx project for the window.
    colours
        Add each round's WL colours as attributes. `model` and `layers` imply it, and choose other classes.
    **options
        The options that all commands share. A project keeps them as its settings.

    Examples
    --------
    >>> import tempfile
    >>> import networkx as nx
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(nx.petersen_graph(), f"{folder}/petersen.graphml").to_dict()["edges"]
    15
    """
    colours = options.pop("colors", colours)
    with working(out):
        parsed = parse_options("save", options)
        if is_project(out):
            if isinstance(parsed.model, ObjectModel):
                raise ExplorerError('a project cannot hold a module; name the model by its file, as "FILE.py:NAME"')
            given = open_input(data, None, parsed)
            save_project(given.opened.document(), out)
            notes = []
            if colours:
                notes.append("--colours has no effect on a project, whose colours are computed when it is opened.")
        else:
            given = open_input(data, None, parsed, model="wl")
            wants_colours = colours or "model" in parsed.changes or "layers" in parsed.changes
            notes = list(export_graph(given.graph, out, given.settings if wants_colours else None))
            if not wants_colours and parsed.changes.keys() - {"edge_feature"}:
                notes.append("Options of the model and its input have no effect without --colours.")
    return SaveResult(os.fspath(out), given.graph, [*given.graph.notes, *notes])
