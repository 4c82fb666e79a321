"""A row for each graph of an audited collection, for scikit-learn: its embedding, or the WL subtree kernel."""

import numpy as np

from explorer.analysis.audit.ceilings import Audit, item_embeddings
from explorer.analysis.comparison import subtree_kernel
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.formats import suffix_of, write_table
from explorer.graph import Graph
from explorer.models.runtime.devices import require_memory
from explorer.prose import listed

MATRIX_SUFFIXES = (".npz", ".csv", ".tsv")


def check_matrix(graph: Graph, path: PathLike) -> None:
    if suffix_of(path) not in MATRIX_SUFFIXES:
        raise ExplorerError(f"{path}: a matrix is written as {listed(MATRIX_SUFFIXES)}")
    if graph.graph_count < 2:
        raise ExplorerError(f"{path}: a row for each graph needs a collection; for nodes, export the embeddings")


def _write_matrix(audit: Audit, graph: Graph, path: PathLike, name: str, rows: Array) -> None:
    column = graph.graph_data.get(audit.target.name, graph.graph_data.get("label"))
    labels = [text or "" for text in column.texts()] if column is not None else [""] * len(rows)
    if suffix_of(path) == ".npz":
        with replacing(path) as temporary, temporary.open("wb") as stream:
            np.savez(stream, labels=np.array(labels), **{name: rows})  # type: ignore[arg-type]
        return
    header = ["graph", "label", *(f"{name[0]}{number}" for number in range(rows.shape[1]))]
    write_table(path, header, ([number, labels[number], *row.tolist()] for number, row in enumerate(rows)))


def write_graph_embeddings(audit: Audit, graph: Graph, path: PathLike) -> None:
    """Each graph's readout at the last layer."""
    check_matrix(graph, path)
    run = Run(graph, audit.settings)
    if not run.model.has_weights:
        raise ExplorerError(f"{run.label} has no embeddings; choose a model with weights, or export the kernel")
    _write_matrix(audit, graph, path, "embeddings", item_embeddings(run, "graph", run.depth))


def write_kernel(audit: Audit, graph: Graph, path: PathLike) -> None:
    """The WL subtree kernel over rounds 0 to the audit's depth, not normalised."""
    check_matrix(graph, path)
    run = Run(graph, audit.settings)
    require_memory(32 * graph.graph_count**2, "take fewer graphs, or export their embeddings")
    _write_matrix(audit, graph, path, "kernel", subtree_kernel(run, run.rounds))
