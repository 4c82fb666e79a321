"""The user's own model: a torch module, or a table of embeddings that were computed elsewhere.

Making one of these runs nothing. The code is loaded when an output is first asked for, so never in the window.
"""

from __future__ import annotations

import copy
import inspect
import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import read_embeddings
from explorer.models.custom.construction import ModelSource, seeded
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.execution import Execution
from explorer.models.custom.options import MODEL_ARGS, OPTION_NAMES
from explorer.models.custom.user_code import blaming, is_loaded_in_part, load_object, split_name
from explorer.models.declarations import Family
from explorer.models.model_run import ModelRun
from explorer.models.roles import LayerTrace
from explorer.models.runtime.network import States
from explorer.models.settings import Settings
from explorer.refinement.readouts import pooled_classes
from explorer.refinement.structure import Structure

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".emb", ".xlsx", ".npz", ".gz", ".pt")

_objects = itertools.count(1)


class OwnModel(LayerTrace):
    """It has no ideal partition: all that is known of it is measured."""

    family = Family.CUSTOM
    rank = 1000
    reads_relations = True
    inits = ("seeded",)
    views = ("checkup",)

    def __init__(self, name: str, title: str) -> None:
        self.name = name
        self.title = title

    def notes(self, run: ModelRun) -> list[str]:
        return [f"{self.title} has no ideal partition: its classes are measured with these weights, and not proved."]

    def measured(self, structure: Structure, settings: Settings) -> Measured:
        """Its output, and what renumbering does to it."""
        raise NotImplementedError

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        return self.measured(run.prepared, run.settings).graph_classes(run.settings.readout)

    def trace(self, run: ModelRun) -> Iterator[States]:
        """The output, which stands at every layer where the steps that led to it are unknown."""
        import torch

        rows = self.measured(run.prepared, run.settings).rows
        output = torch.tensor(rows, dtype=getattr(torch, run.settings.dtype))
        return itertools.repeat(States(output, np.arange(len(rows))), run.depth + 1)


class CodeModel(OwnModel):
    """A torch module, which is traced. Its message-passing layers are the run's layers."""

    summary = "Your own torch module. It is run as it is, traced step by step, and held against 1-WL."

    def __init__(self, name: str, title: str) -> None:
        super().__init__(name, title)
        self._executions: WeakKeyDictionary[Structure, dict[object, Execution]] = WeakKeyDictionary()

    def source(self, settings: Settings) -> ModelSource:
        raise NotImplementedError

    def check(self, settings: Settings) -> None:
        others = {name: value for name, value in settings.options.items() if name not in OPTION_NAMES}
        super().check(replace(settings, options=others))
        if not isinstance(settings.options.get(MODEL_ARGS, {}), Mapping):
            raise ExplorerError(f"{MODEL_ARGS} must map the names of arguments to their values")

    def equation(self, settings: Settings) -> str:
        return r"H = \mathrm{forward}(X,\ \mathrm{edge\_index})"

    def _key(self, settings: Settings) -> object:
        return (
            settings.seed,
            settings.dtype,
            settings.device,
            repr(settings.options),
            settings.trained and settings.trained.token,
        )

    def execution(self, structure: Structure, settings: Settings) -> Execution:
        known = self._executions.setdefault(structure, {})
        key = self._key(settings)
        if key not in known:
            # A copy of the structure, or the result would keep its key alive.
            known[key] = Execution(self.source(settings), replace(structure), settings)
        return known[key]

    def notes(self, run: ModelRun) -> list[str]:
        """Runs nothing, so it tells more once the model has run."""
        notes = super().notes(run)
        execution = self._executions.get(run.prepared, {}).get(self._key(run.settings))
        return notes if execution is None else notes + execution.notes

    def measured(self, structure: Structure, settings: Settings) -> Measured:
        if not structure.node_count:
            return Measured(structure.graph, np.zeros((0, 1)), settings.tolerance)
        return self.execution(structure, settings).measured

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        if layer < run.depth:
            return pooled_classes(run.graph, self.actual(run, layer), run.settings.readout)
        return super().graph_classes(run, layer)

    def actual(self, run: ModelRun, layer: int) -> Array:
        if not run.graph.node_count:
            return np.zeros(0, dtype=np.int64)
        trace = self.execution(run.prepared, run.settings).trace
        return trace.classes(trace.node_step_at(layer))


def _trained_arrays(settings: Settings) -> Mapping[str, Array] | None:
    return None if settings.trained is None else settings.trained.arrays


class FileModel(CodeModel):
    """`place` is a file, or the dotted name of a module."""

    def __init__(self, place: Path | str, entry: str) -> None:
        super().__init__(f"{place}:{entry}", f"{place.name}:{entry}" if isinstance(place, Path) else entry)
        self.place = place
        self.entry = entry

    def source(self, settings: Settings) -> ModelSource:
        with seeded(0):
            definition = load_object(self.place, self.entry)
        path = self.place if isinstance(self.place, Path) else _defining_file(definition)
        is_from_script = isinstance(self.place, Path) and is_loaded_in_part(self.place, self.entry)
        return ModelSource(definition, self.title, path, settings.options, _trained_arrays(settings), is_from_script)


def _is_module(source: Any) -> bool:
    return hasattr(source, "state_dict") and not isinstance(source, type)


def _defining_file(source: Any) -> Path | None:
    """Also for code in a notebook's cell, whose name is no real file."""
    function = source.forward if hasattr(source, "forward") else source
    with suppress(TypeError, OSError):
        path = Path(inspect.getfile(function))
        return None if "site-packages" in path.parts else path
    return None


class ObjectModel(CodeModel):
    def __init__(self, source: Any) -> None:
        title = getattr(type(source) if _is_module(source) else source, "__name__", type(source).__name__)
        super().__init__(f"{title} (from Python, {next(_objects)})", title)
        self._path = _defining_file(source)
        with blaming(title, self._path):
            # Results are computed when asked for, and must not follow later training.
            self._definition = copy.deepcopy(source) if _is_module(source) else source

    def source(self, settings: Settings) -> ModelSource:
        return ModelSource(self._definition, self.title, self._path, settings.options, _trained_arrays(settings))


class TableModel(OwnModel):
    summary = "Embeddings that were computed elsewhere, held against 1-WL."

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), path.name)
        self.path = path
        self._measured: WeakKeyDictionary[Structure, dict[float, Measured]] = WeakKeyDictionary()

    def equation(self, settings: Settings) -> str:
        return r"h_v = \mathrm{table}[v]"

    def _rows(self, structure: Structure) -> Array:
        graph = structure.graph
        try:
            return read_embeddings(self.path, graph)
        except ExplorerError:
            # Two graphs picked from a data set keep its names, behind the letter of their side.
            names = tuple(name[2:] for name in graph.names if name.startswith(("A:", "B:")))
            if len(set(names)) < graph.node_count:
                raise
            return read_embeddings(self.path, replace(graph, names=names))

    def measured(self, structure: Structure, settings: Settings) -> Measured:
        known = self._measured.setdefault(structure, {})
        if settings.tolerance not in known:
            rows = self._rows(structure).astype(np.float64)
            known[settings.tolerance] = Measured(structure.graph, rows, settings.tolerance)
        return known[settings.tolerance]


def named_model(name: str) -> FileModel | TableModel | None:
    """The model that FILE.py:NAME, package.module:NAME or a table's path names, if `name` has such a form."""
    named = split_name(name)
    if named is not None:
        return FileModel(*named)
    if name.lower().endswith(".py") or name.rpartition(":")[0].lower().endswith(".py"):
        raise ExplorerError(f"{name}: write FILE.py:NAME, where NAME is the function or class that makes the model")
    return TableModel(Path(name).expanduser().absolute()) if name.lower().endswith(TABLE_SUFFIXES) else None
