"""Runs the user's torch module, which is called as PyTorch Geometric's are."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from explorer import progress
from explorer.arrays import Array, concatenated_ranges
from explorer.errors import ExplorerError
from explorer.graph import Column
from explorer.models.custom.empirical_partition import Measured
from explorer.models.custom.user_code import blaming
from explorer.models.runtime.devices import choose_device
from explorer.models.runtime.network import to_numpy
from explorer.models.settings import Settings
from explorer.prose import counted
from explorer.refinement.features import Feature, categorical
from explorer.refinement.structure import Structure

#: Small graphs go in together up to about this many nodes, which a layer with dense matrices can still take.
_BATCH_NODES = 600
_PROBED_GRAPHS = 8
#: The least tolerance for a module that cannot compute in float64.
_FLOAT32_NOISE = 1e-5


@contextmanager
def seeded(seed: int, dtype: str = "float32") -> Iterator[None]:
    """Sets torch's generator and default precision, and leaves both as the caller had them."""
    import torch

    before = torch.get_default_dtype()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        torch.set_default_dtype(getattr(torch, dtype))
        try:
            yield
        finally:
            torch.set_default_dtype(before)


def _with_every_category(structure: Structure) -> Structure:
    """A few graphs of a data set get the one-hot columns of all of it, which trained weights expect."""

    def widened(feature: Feature) -> Feature:
        column = structure.graph.node_data.get(feature.name)
        if column is None or column.levels is None:
            return feature
        return categorical(
            feature.name, Column(np.append(column.values, range(len(column.levels))).astype(int), column.levels)
        )

    return replace(structure, features=tuple(map(widened, structure.features)))


class OwnForward:
    """`source` is a module, or a callable that makes one from the input's width. `path` is the file that defines it."""

    def __init__(self, source: Any, name: str, path: Path | None, structure: Structure, settings: Settings) -> None:
        import torch

        structure = _with_every_category(structure)
        self._name = name
        self._path = path
        self._structure = structure
        self._settings = settings
        self._device = choose_device(settings.device)
        self._module = source
        if not isinstance(source, torch.nn.Module):
            with (
                seeded(settings.seed),
                blaming(name, path, f" (called with the input's width, {structure.input_width})"),
            ):
                self._module = source(structure.input_width)
        if not isinstance(self._module, torch.nn.Module):
            raise ExplorerError(f"{name}: it must return a torch module, not {type(self._module).__name__}")
        self._parameters = inspect.signature(self._module.forward).parameters
        graph = structure.graph
        self._sizes = np.bincount(graph.parts, minlength=graph.graph_count)
        self._starts = np.cumsum(self._sizes) - self._sizes
        # In float64, the order of a sum moves the output by far less than any tolerance.
        self._dtype = "float64"
        self._is_coarse = False

    def _arguments(self, nodes: Array, batch: Array, random: np.random.Generator | None) -> dict[str, Array]:
        structure = self._structure
        arcs = structure.into(nodes)
        arcs = np.sort(arcs) if random is None else random.permutation(arcs)
        by_number = np.argsort(nodes)
        ends = np.array([structure.senders[arcs], structure.receivers[arcs]])
        kinds = np.zeros(len(arcs), dtype=np.int64) if structure.kinds is None else structure.kinds[arcs]
        offered = {
            "edge_weight": np.ones(len(arcs)) if structure.weights is None else structure.weights[arcs],
            "edge_type": kinds,
            "batch": batch,
        }
        wanted = self._parameters.get("edge_attr")
        if wanted is not None and (structure.kind_names or wanted.default is wanted.empty):
            offered["edge_attr"] = np.equal.outer(kinds, range(len(structure.kind_names) or 1)).astype(np.float64)
        return {
            "x": structure.input_rows(nodes),
            "edge_index": by_number[np.searchsorted(nodes[by_number], ends)],
            **{name: values for name, values in offered.items() if name in self._parameters},
        }

    def _call(self, arguments: dict[str, Array]) -> Array:
        import torch

        count, width = arguments["x"].shape
        dtype = getattr(torch, self._dtype)
        given = f" (given {counted(count, 'node')} with {counted(width, 'input')} each)"
        with seeded(self._settings.seed, self._dtype), torch.no_grad(), blaming(self._name, self._path, given):
            tensors = {
                name: torch.tensor(values, dtype=dtype if values.dtype.kind == "f" else None, device=self._device)
                for name, values in arguments.items()
            }
            # A fresh copy, so that a layer that caches its first graph meets only this one.
            module = copy.deepcopy(self._module).to(self._device, dtype).eval()
            output = module(tensors.pop("x"), tensors.pop("edge_index"), **tensors)
        if not isinstance(output, torch.Tensor) or output.shape[:1] != (count,) or not output.numel():
            got = f"the shape {tuple(output.shape)}" if isinstance(output, torch.Tensor) else type(output).__name__
            raise ExplorerError(f"{self._name}: forward must return one row for each of {count:,} nodes, not {got}")
        if output.is_complex() or not output.isfinite().all():
            raise ExplorerError(f"{self._name}: its output holds NaN, infinite or complex numbers")
        self._is_coarse |= output.is_floating_point() and dtype == torch.float32
        return to_numpy(output.reshape(count, -1).cpu().double())

    def _run(self, batches: list[Array], random: np.random.Generator | None = None) -> Array:
        """Each batch is some graphs' numbers. The rows come in the order of the nodes."""
        done = []
        blocks = []
        for number, graphs in enumerate(batches):
            progress.report(f"Running {self._name}", number / len(batches))
            graphs = graphs if random is None else random.permutation(graphs)
            batch = np.repeat(np.arange(len(graphs)), self._sizes[graphs])
            nodes = concatenated_ranges(self._starts[graphs], self._sizes[graphs])
            if random is not None:
                nodes = nodes[np.lexsort([random.random(len(nodes)), batch])]
            done.append(nodes)
            blocks.append(self._call(self._arguments(nodes, batch, random)))
            if blocks[-1].shape[1] != blocks[0].shape[1]:
                raise ExplorerError(f"{self._name}: the width of its output changes from graph to graph")
        return np.vstack(blocks)[np.argsort(np.concatenate(done))] if blocks else np.zeros((0, 1))

    @cached_property
    def _batches(self) -> list[Array]:
        """Graphs go in together only if a trial shows that they do not affect each other."""
        graphs = np.flatnonzero(self._sizes)
        if len(graphs) > _PROBED_GRAPHS:
            probed = graphs[np.linspace(0, len(graphs) - 1, _PROBED_GRAPHS).astype(np.int64)]
            alone, together = self._run(list(probed[:, None])), self._run([probed])
            noise = _FLOAT32_NOISE if self._is_coarse else 1e-12
            if alone.shape == together.shape and np.abs(alone - together).max() <= noise * np.abs(alone).max():
                return np.split(graphs, np.flatnonzero(np.diff(self._starts[graphs] // _BATCH_NODES)) + 1)
        return list(graphs[:, None])

    def _renumbered(self, seed: int) -> Array:
        return self._run(self._batches, np.random.default_rng(seed))

    def measure(self) -> Measured:
        try:
            rows = self._run(self._batches)
        except ExplorerError:
            self._dtype = "float32"  # such as a module that calls x.float()
            rows = self._run(self._batches)
        tolerance = self._settings.tolerance
        if self._is_coarse:
            tolerance = max(tolerance, _FLOAT32_NOISE)
        return Measured(self._structure.graph, rows, tolerance, self._renumbered)
