"""Embeddings for files. The window, the commands and Python all come through here."""

from numbers import Integral
from typing import Any

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import write_embeddings
from explorer.workspace.project import settings_to_json


def layer_number(layer: object) -> int:
    if not isinstance(layer, Integral) or int(layer) < 0:
        raise ExplorerError(f"there is no layer {layer!r}; layers are numbered from 0")
    return int(layer)


def checked_layer(run: Run, layer: object) -> int:
    """None is the last layer."""
    if layer is None:
        return run.depth
    # The output of the user's own model stands for every further layer that the settings ask for.
    if not isinstance(layer, Integral) or not 0 <= int(layer) <= max(run.depth, run.rounds):
        raise ExplorerError(f"there is no layer {layer!r}; this run has layers 0 to {run.depth}")
    return min(int(layer), run.depth)


def layer_rows(run: Run, layer: int) -> Array:
    return run.output() if layer == run.depth else run.embedding(layer)


def write_layer(run: Run, layer: int, rows: Array, path: PathLike) -> None:
    """The rows go with the settings that made them."""
    settings: dict[str, Any] = {
        **settings_to_json(run.settings),
        "layer": layer,
        **run.model.provenance(run.prepared, run.settings),
    }
    is_pooled = layer == run.depth and run.pools_by_itself
    names = [str(number) for number in range(len(rows))] if is_pooled else run.graph.names
    write_embeddings(path, names, rows, settings)


def export_embeddings(run: Run, layer: int, path: PathLike) -> tuple[int, int]:
    """Returns the numbers of rows and columns."""
    rows = layer_rows(run, checked_layer(run, layer))
    write_layer(run, layer, rows, path)
    return rows.shape[0], rows.shape[1]
