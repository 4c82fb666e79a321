"""Embeddings for files. The window and the commands both come through here."""

from typing import Any

from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import write_embeddings
from explorer.workspace.project import settings_to_json


def checked_layer(run: Run, layer: int) -> int:
    if not 0 <= layer <= run.depth:
        raise ExplorerError(f"there is no layer {layer}; this run has layers 0 to {run.depth}")
    return layer


def export_embeddings(run: Run, layer: int, path: PathLike) -> tuple[int, int]:
    """Returns the numbers of rows and columns."""
    rows = run.final_embedding() if checked_layer(run, layer) == run.depth else run.embedding(layer)
    settings: dict[str, Any] = {
        **settings_to_json(run.settings),
        "layer": layer,
        **run.model.provenance(run.prepared, run.settings),
    }
    write_embeddings(path, run.graph.names, rows, settings)
    return rows.shape[0], rows.shape[1]
