"""Writing a graph for other tools, with its colours at each round as attributes."""

from dataclasses import replace

from explorer.analysis.run import Run
from explorer.files import PathLike
from explorer.formats import is_edge_table, write_graph
from explorer.graph import Column, Graph
from explorer.models import Settings
from explorer.prose import listed

#: A long path takes thousands of rounds to settle; of the later ones only the last is written.
_MAX_ROUNDS = 20


def export_graph(graph: Graph, path: PathLike, colours: Settings | None = None) -> tuple[str, ...]:
    """Write the format that the suffix names, and return notes on what was added and what was left out.

    With `colours`, the ideal classes under those settings become the node attributes wl_0, wl_1 and so on, named after
    the model. An edge list has no place for nodes, so each edge gets the last classes of its two ends. The user's
    own model has no ideal classes, and gives its actual ones.
    """
    if colours is None:
        return write_graph(graph, path)
    run = Run(graph, colours)
    prefix = colours.model if colours.model.isalnum() else "class"
    if is_edge_table(path):
        ends = {"source": graph.sources, "target": graph.targets}
        last = run.classes(run.depth, "ideal")
        added = {f"{prefix}_{run.depth}_{end}": Column.of_numbers(last[ends[end]]) for end in ends}
        graph = replace(graph, edge_data={**graph.edge_data, **added})
    else:
        rounds = dict.fromkeys([*range(min(run.depth, _MAX_ROUNDS)), run.depth])
        added = {f"{prefix}_{layer}": Column.of_numbers(run.classes(layer, "ideal")) for layer in rounds}
        graph = replace(graph, node_data={**graph.node_data, **added})
    return (
        *run.notes,
        f"The classes of {run.label} are the attributes {listed(list(added))}.",
        *write_graph(graph, path),
    )
