"""The user's own model: a torch module, or a table of embeddings that were computed elsewhere.

Making one of these runs nothing. The code is loaded when an output is first asked for, so never in the window.
"""

from __future__ import annotations

import copy
import inspect
import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import read_embeddings
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.forward import OwnForward, seeded
from explorer.models.custom.user_code import blaming, load_object
from explorer.models.declarations import (
    Family,
)
from explorer.models.model_run import ModelRun
from explorer.models.roles import LayerTrace
from explorer.models.runtime.network import States
from explorer.models.settings import Settings
from explorer.refinement.structure import Structure

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".emb", ".xlsx", ".npz", ".gz", ".pt")

_objects = itertools.count(1)


class OwnModel(LayerTrace):
    """It has no ideal partition. Its trace is its one output, which stands at every layer."""

    family = Family.CUSTOM
    rank = 1000
    reads_relations = True
    inits = ("seeded",)
    views = ("checkup",)

    def __init__(self, name: str, title: str) -> None:
        self.name = name
        self.title = title
        self._measured: WeakKeyDictionary[Structure, dict[object, Measured]] = WeakKeyDictionary()

    def equation(self, settings: Settings) -> str:
        return r"H = \mathrm{forward}(X,\ \mathrm{edge\_index})"

    def notes(self, run: ModelRun) -> list[str]:
        notes = [f"{self.title} has no ideal partition: the ideal classes are those of 1-WL."]
        if any(measured.seen_to_vary for measured in self._measured.get(run.prepared, {}).values()):
            notes.append("Renumbering changes its output. Graphs that differ by no more than that count as equal.")
        return notes

    def measure(self, structure: Structure, settings: Settings) -> Measured:
        raise NotImplementedError

    def measured(self, structure: Structure, settings: Settings) -> Measured:
        known = self._measured.setdefault(structure, {})
        key = (settings.seed, settings.dtype, settings.device)
        if key not in known:
            known[key] = self.measure(replace(structure), settings)  # a copy, or the result would keep its key alive
        return known[key]

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        return self.measured(run.prepared, run.settings).graph_classes(run.settings.readout)

    def trace(self, run: ModelRun) -> Iterator[States]:
        import torch

        rows = self.measured(run.prepared, run.settings).rows
        output = torch.tensor(rows, dtype=getattr(torch, run.settings.dtype))
        return itertools.repeat(States(output, np.arange(len(rows))), run.depth + 1)

    def actual(self, run: ModelRun, layer: int) -> Array:
        measured = self.measured(run.prepared, run.settings)
        # Where it had to compute in float32, the order of its sums would pass for differences.
        if measured.tolerance > run.settings.tolerance and not measured.numbering_matters:
            return measured.node_classes
        return super().actual(run, layer)


class FileModel(OwnModel):
    summary = "Your own torch module. It is run as it is, and held against 1-WL."

    def __init__(self, path: Path, entry: str) -> None:
        super().__init__(f"{path}:{entry}", f"{path.name}:{entry}")
        self.path = path
        self.entry = entry

    def measure(self, structure: Structure, settings: Settings) -> Measured:
        with seeded(0):
            source = load_object(self.path, self.entry)
        return OwnForward(source, self.title, self.path, structure, settings).measure()


class ObjectModel(OwnModel):
    summary = FileModel.summary

    def __init__(self, source: Any) -> None:
        is_module = hasattr(source, "state_dict") and not isinstance(source, type)
        definition = type(source) if is_module else source
        title = getattr(definition, "__name__", type(source).__name__)
        super().__init__(f"{title} (from Python, {next(_objects)})", title)
        self._path = None
        with suppress(TypeError, OSError):
            self._path = Path(inspect.getfile(definition))
        with blaming(title, self._path):
            # Results are computed when asked for, and must not follow later training.
            self._source = copy.deepcopy(source) if is_module else source

    def measure(self, structure: Structure, settings: Settings) -> Measured:
        return OwnForward(self._source, self.title, self._path, structure, settings).measure()


class TableModel(OwnModel):
    summary = "Embeddings that were computed elsewhere, held against 1-WL."

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), path.name)
        self.path = path

    def equation(self, settings: Settings) -> str:
        return r"h_v = \mathrm{table}[v]"

    def measure(self, structure: Structure, settings: Settings) -> Measured:
        graph = structure.graph
        try:
            rows = read_embeddings(self.path, graph)
        except ExplorerError:
            # Two graphs picked from a data set keep its names, behind the letter of their side.
            names = tuple(name[2:] for name in graph.names if name.startswith(("A:", "B:")))
            if len(set(names)) < graph.node_count:
                raise
            rows = read_embeddings(self.path, replace(graph, names=names))
        return Measured(graph, rows.astype(np.float64), settings.tolerance)


def named_model(name: str) -> FileModel | TableModel | None:
    """The model that FILE.py:NAME or a table's path names, if `name` has either form."""
    file, _, entry = name.rpartition(":")
    if file.lower().endswith(".py") and entry.isidentifier():
        return FileModel(Path(file).expanduser().absolute(), entry)
    if name.lower().endswith(".py") or file.lower().endswith(".py"):
        raise ExplorerError(f"{name}: write FILE.py:NAME, where NAME is the function or class that makes the model")
    return TableModel(Path(name).expanduser().absolute()) if name.lower().endswith(TABLE_SUFFIXES) else None
