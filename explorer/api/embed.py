"""A model's embeddings, as an array or a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from explorer.api.inputs import Data, notes_of, open_input, working
from explorer.api.options import parse_options
from explorer.api.result import Result
from explorer.arrays import Array
from explorer.export.embeddings import checked_layer, layer_rows, write_layer
from explorer.files import PathLike
from explorer.prose import counted


@dataclass(frozen=True, repr=False, eq=False)
class EmbedResult(Result):
    rows: Array
    out: str | None
    notes: Sequence[str]

    @property
    def text(self) -> str:
        size = f"{counted(self.rows.shape[0], 'row')} of {counted(self.rows.shape[1], 'number')}"
        return size if self.out is None else f"Wrote {size} to {self.out}"

    def to_dict(self) -> dict[str, Any]:
        return {"out": self.out, "rows": self.rows.shape[0], "columns": self.rows.shape[1]}


def embed_with_notes(
    data: Data, *, layer: int | None = None, out: PathLike | None = None, **options: Any
) -> EmbedResult:
    with working(out):
        run = open_input(data, None, parse_options("embed", options)).run
        layer = checked_layer(run, layer)
        rows = layer_rows(run, layer)
        if out is None:
            return EmbedResult(rows, None, ())
        write_layer(run, layer, rows, out)
        return EmbedResult(rows, os.fspath(out), notes_of(run))


def embed(graph: Data, model: Any = "gin", layers: int | str | None = 3, **settings: Any) -> Array:
    """The states of the nodes after the last layer, a row for each node. The other layers are not kept.

    Parameters
    ----------
    graph, model, layers
        As for `analyze`.
    **settings
        The same, and `layer` for an earlier layer, and `out` for a .csv, .tsv, .npz or .pt file to write as well.

    Examples
    --------
    >>> import networkx as nx
    >>> embed(nx.path_graph(5), "gin", width=16).shape
    (5, 16)

    References
    ----------
    Gilmer, Schoenholz, Riley, Vinyals and Dahl, "Neural message passing for quantum chemistry", ICML 2017.
    """
    return embed_with_notes(graph, model=model, layers=layers, **settings).rows
