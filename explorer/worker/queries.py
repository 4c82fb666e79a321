"""The window's request, the run that it stands for, and the timeline, views and embeddings of that run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.export.embeddings import export_embeddings
from explorer.graph import Graph
from explorer.models import Settings
from explorer.prose import counted
from explorer.scene.items import Scene
from explorer.scene.palette import LIGHT, Theme
from explorer.views import Context, find_view
from explorer.workspace.document import joined

#: As a layer: the last one, however deep the model turns out to be.
LAST = 2**31
_RUNS_KEPT = 3


@dataclass(frozen=True, eq=False)
class Request:
    """The window's state at one moment."""

    graphs: tuple[Graph, ...]
    settings: Settings
    layer: int = LAST
    selection: tuple[int, ...] = ()
    colouring: str = "ideal"
    theme: Theme = LIGHT
    positions: Array = field(default_factory=lambda: np.zeros((0, 2)))
    presenting: bool = False


_recent: list[tuple[tuple[Graph, ...], Run]] = []


def run_of(request: Request) -> tuple[Run, int]:
    """The run, remembered from one request to the next, and the layer that is meant."""
    _recent[:] = [(graphs, run) for graphs, run in _recent[-_RUNS_KEPT:] if graphs == request.graphs]
    run = next((run for _, run in _recent if run.settings == request.settings), None)
    if run is None:
        run = Run(joined(request.graphs), request.settings)
        _recent.append((request.graphs, run))
    return run, min(request.layer, run.depth)


class Overview(NamedTuple):
    #: The number of classes at each layer: ideal or actual, as the canvas is coloured.
    counts: list[int]
    stability: str = ""
    stable_at: int | None = None
    #: The last place, where it is no layer but the output of the user's own model.
    output_at: int | None = None


def overview(request: Request, publish: Callable[[Overview], None]) -> Overview:
    run, _ = run_of(request)
    counts = run.class_counts()
    if (request.colouring == "actual" or not run.model.has_ideal) and run.graph.node_count:
        counts = [run.actual_count(layer) for layer in range(len(counts))]
    if not run.model.has_ideal:
        output_at = run.depth if run.depth > run.layer_count else None
        return Overview(counts, f"1-WL: {run.wl.stability()}", output_at=output_at)
    publish(Overview(counts))  # looking on to stability can take far longer
    stability = run.stability()
    if run.wl.stability() != stability:
        stability += f"\n1-WL: {run.wl.stability()}"
    return Overview(counts, stability, run.refinement.stable_at if run.refinement.period == 1 else None)


def context_of(request: Request, size: tuple[float, float], options: Mapping[str, Any]) -> Context:
    run, layer = run_of(request)
    return Context(
        run, layer, lambda: request.positions, request.selection, size, request.theme, request.colouring, options
    )


def view_scene(
    request: Request, view: str, size: tuple[float, float], options: Mapping[str, Any], publish: Callable[[Scene], None]
) -> Scene:
    return find_view(view).scene(
        replace(context_of(request, size, options), publish=publish, presenting=request.presenting)
    )


def save_embeddings(request: Request, path: str) -> str:
    """Returns a sentence on what was written."""
    run, layer = run_of(request)
    rows, columns = export_embeddings(run, layer, path)
    return f"Wrote layer {layer} to {path}: {counted(rows, 'row')} of {counted(columns, 'number')}."
