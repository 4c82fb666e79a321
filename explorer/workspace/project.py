"""The project file: a zip of `project.json` and the `.npy` arrays that it refers to. Nothing in it is code."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.files import PathLike, Stamp, note_read, replacing
from explorer.graph import Column, Graph
from explorer.graph.tensors import TensorSpec
from explorer.models import Settings
from explorer.models.settings import TrainedWeights
from explorer.workspace.document import Document, Drawing

SUFFIX = ".gnnx"
FORMAT = "gnn-explorer project"
VERSION = 1
MAX_UNPACKED_BYTES = 1_500_000_000
_INDEX = "project.json"
_ARRAY = "$array"


def settings_to_json(settings: Settings) -> dict[str, Any]:
    """The settings; trained weights are only described."""
    plain = {item.name: getattr(settings, item.name) for item in fields(settings)}
    return {**plain, "options": dict(settings.options), "trained": settings.trained and settings.trained.description}


def _column_to_json(column: Column | None) -> dict[str, Any] | None:
    return None if column is None else {"values": column.values, "levels": column.levels}


def _graph_to_json(graph: Graph) -> dict[str, Any]:
    plain = {item.name: getattr(graph, item.name) for item in fields(graph)}
    for table in ("node_data", "edge_data", "graph_data"):
        plain[table] = [{"name": name, **(_column_to_json(column) or {})} for name, column in plain[table].items()]
    return {**plain, "node_types": _column_to_json(graph.node_types), "relations": _column_to_json(graph.relations)}


def save_project(
    document: Document, path: PathLike, state: Mapping[str, Any] | None = None, read_as: Stamp | None = None
) -> None:
    """`state` is what the window showed: the layer, the selection and so on, as plain JSON.

    With `read_as`, only that version of the file is replaced.
    """
    trained = document.settings.trained
    index = {
        "format": FORMAT,
        "version": VERSION,
        "drawings": [
            {"graph": _graph_to_json(drawing.graph), "positions": drawing.positions} for drawing in document.drawings
        ],
        "settings": settings_to_json(document.settings),
        "weights": trained and dict(trained.arrays),
        "record": trained and dict(trained.record),
        "collection": document.collection and _graph_to_json(document.collection),
        "extras": dict(document.extras),
        "state": dict(state or {}),
    }
    with (
        replacing(path, read_as) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def stored(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {_ARRAY: name}

        archive.writestr(_INDEX, json.dumps(index, default=stored))


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _texts(values: Any) -> tuple[str, ...]:
    _require(
        isinstance(values, list) and all(isinstance(value, str) for value in values), "a list of names is not text"
    )
    return tuple(values)


def _indices(values: Array, least: int, limit: int) -> Array:
    _require(values.dtype.kind == "i" and values.ndim == 1, "indices are not whole numbers")
    _require(((least <= values) & (values < limit)).all(), "an index is out of range")
    return values


def _column(plain: dict[str, Any], length: int) -> Column:
    values = plain["values"]
    _require(len(values) == length and values.dtype.kind in "if" and values.ndim <= 2, "an attribute does not fit")
    if plain["levels"] is None:
        return Column(values)
    return Column(_indices(values, -1, len(plain["levels"])), _texts(plain["levels"]))


def _positions(values: Array, count: int) -> Array:
    _require(values.shape == (count, 2) and np.isfinite(values).all(), "the positions do not fit")
    return values


def _tensor_spec(owner: str, attributes: Any, dtype: str, shape: Any) -> TensorSpec:
    _require(owner in ("node", "edge", "graph") and dtype in ("float", "int64", "bool"), "a tensor is of no known kind")
    _require(all(isinstance(size, int) and size > 0 for size in shape), "a tensor has no shape")
    return TensorSpec(owner, _texts(attributes), dtype, tuple(shape))


def _graph(plain: dict[str, Any]) -> Graph:
    names = _texts(plain["names"])
    starts = plain["part_starts"]
    nodes = len(names)
    edges = len(plain["sources"])
    _require(len(set(names)) == nodes and len(plain["targets"]) == edges, "nodes and edges do not match")
    if starts is not None:
        _indices(starts, 0, nodes + 1)
        _require(starts[0] == 0 and starts[-1] == nodes and (np.diff(starts) >= 0).all(), "the collection does not fit")
    lengths = {"node_data": nodes, "edge_data": edges, "graph_data": 1 if starts is None else len(starts) - 1}
    tables: dict[str, Any] = {
        table: {str(column["name"]): _column(column, length) for column in plain[table]}
        for table, length in lengths.items()
    }
    return Graph(
        names,
        _indices(plain["sources"], 0, nodes),
        _indices(plain["targets"], 0, nodes),
        bool(plain["directed"]),
        node_types=plain["node_types"] and _column(plain["node_types"], nodes),
        relations=plain["relations"] and _column(plain["relations"], edges),
        part_starts=starts,
        default_features=_texts(plain["default_features"]),
        positions=None if plain["positions"] is None else plain["positions"].reshape(nodes, 2),
        title=str(plain["title"]),
        notes=_texts(plain["notes"]),
        tensors={str(name): _tensor_spec(*spec) for name, spec in dict(plain.get("tensors", {})).items()},
        **tables,
    )


def _document(index: dict[str, Any]) -> Document:
    graphs = [_graph(drawing["graph"]) for drawing in index["drawings"]]
    _require(1 <= len(graphs) <= 2, "it must hold one or two graphs")
    drawings = [
        Drawing(graph, _positions(drawing["positions"], graph.node_count))
        for graph, drawing in zip(graphs, index["drawings"], strict=True)
    ]
    plain: dict[str, Any] = {**index["settings"], "options": dict(index["settings"]["options"]), "trained": None}
    settings = Settings(**plain)
    if index["weights"] is not None:
        _require(all(values.dtype.kind in "if" for values in index["weights"].values()), "weights are not numbers")
        description = str(index["settings"]["trained"])
        record = dict(index["record"])
        settings = replace(settings, trained=TrainedWeights(index["weights"], description, record=record))
    return Document(
        tuple(drawings), settings, index["collection"] and _graph(index["collection"]), dict(index["extras"])
    )


def is_project(path: PathLike) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def load_project(path: PathLike) -> tuple[Document, dict[str, Any]]:
    """The document, and the state that was saved with it."""
    note_read(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise LimitError(f"{path}: it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")

            def restored(plain: dict[str, Any]) -> Any:
                return (
                    np.load(io.BytesIO(archive.read(plain[_ARRAY])), allow_pickle=False) if _ARRAY in plain else plain
                )

            index = json.loads(archive.read(_INDEX), object_hook=restored)
        _require(index["format"] == FORMAT, "it is another program's file")
        if index["version"] > VERSION:
            raise LimitError(f"{path}: a newer GNN Explorer saved it (format {index['version']}); please update")
        return _document(index), dict(index["state"])
    except LimitError:
        raise
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        EOFError,
        MemoryError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ExplorerError(f"{path}: not a whole project file: {error}") from error
