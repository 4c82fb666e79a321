"""Reading data, and saying what it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.api.inputs import Data, open_input, remember_files
from explorer.api.options import parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.notebook import plain_picture
from explorer.graph import Graph
from explorer.prose import listed


@dataclass(frozen=True, repr=False)
class GraphInfo(Result):
    graph: Graph
    notes: Sequence[str]

    def _headline(self) -> str:
        return f"{self.graph.title or 'Graph'}: {self.graph.summary()}"

    def _attributes(self) -> Iterator[tuple[str, str]]:
        graph = self.graph
        for owner, columns in (("node", graph.node_data), ("edge", graph.edge_data), ("graph", graph.graph_data)):
            if columns:
                yield f"{owner} attributes", listed(list(columns), 20)

    @property
    def text(self) -> str:
        counts = [f"self-loops: {self.graph.loop_count:,}", f"relations: {self.graph.relation_count:,}"]
        return "\n".join([self._headline(), *counts, *(f"{kind}: {names}" for kind, names in self._attributes())])

    def to_dict(self) -> dict[str, Any]:
        graph = self.graph
        return {
            "graphs": graph.graph_count,
            "nodes": graph.node_count,
            "edges": graph.edge_count,
            "self_loops": graph.loop_count,
            "directed": graph.directed,
            "relations": graph.relation_count,
            "node_attributes": list(graph.node_data),
            "edge_attributes": list(graph.edge_data),
            "notes": list(graph.notes),
        }

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self._headline())
        yield plain_picture(self.graph)
        yield html.table((), self._attributes())


def info(data: Data, **options: Any) -> GraphInfo:
    graph = open_input(data, None, parse_options("info", options)).graph
    return GraphInfo(graph, graph.notes)


def graph_html(graph: Graph) -> str:
    """How a `Graph` shows itself in a notebook."""
    return GraphInfo(graph, graph.notes)._repr_html_()


def load(path: Data, **options: Any) -> Graph:
    """Read a graph, or a collection of graphs, once for many jobs.

    No later job on the graph writes onto a file that it was read from.

    Parameters
    ----------
    path
        A file, a folder or a project; or any object that the other functions take as data.
    **options
        The commands' reading options, such as `directed`, `keep_parallel`, `graph`, `nodes` and `source`.

    Examples
    --------
    >>> import numpy as np
    >>> load(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))
    <Graph: 3 nodes, 2 edges>
    """
    parsed = parse_options("load", options)
    for name in parsed.changes:
        if name != "edge_feature":
            raise ExplorerError(f"load has no option {name!r}; give it to the function that runs the model")
    given = open_input(path, None, parsed)
    remember_files(given.graph, given.files)
    return given.graph
