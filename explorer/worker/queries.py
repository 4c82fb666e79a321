"""What the window asks of its worker about the open document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.export.embeddings import export_embeddings
from explorer.graph import Graph
from explorer.models import Settings, all_models
from explorer.prose import counted
from explorer.scene.items import Scene
from explorer.scene.palette import LIGHT, ClassStyles, Theme
from explorer.views import Context, find_view
from explorer.workspace.document import joined

#: As a layer: the last one, however deep the model turns out to be.
LAST = 2**31
_RUNS_KEPT = 3
_NUMBERS_SENT = 1_000_000
_INLINE_SIZE = 6000
_INLINE_LAYERS = 8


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


_recent: list[tuple[tuple[Graph, ...], Run]] = []


def run_of(request: Request) -> tuple[Run, int]:
    """The run, remembered from one request to the next, and the layer that is meant."""
    _recent[:] = [(graphs, run) for graphs, run in _recent[-_RUNS_KEPT:] if graphs == request.graphs]
    run = next((run for _, run in _recent if run.settings == request.settings), None)
    if run is None:
        run = Run(joined(request.graphs), request.settings)
        _recent.append((request.graphs, run))
    return run, min(request.layer, run.depth)


class Colours(NamedTuple):
    styles: ClassStyles
    #: The classes at some layers.
    classes: dict[int, Array]


def colours(request: Request) -> Colours:
    """The layer asked for, and those about it that are cheap to send, so that stepping needs no further request."""
    run, layer = run_of(request)
    reach = min(_NUMBERS_SENT // max(run.graph.node_count, 1) // 2, 3) if request.colouring == "ideal" else 0
    partition = run.actual if request.colouring == "actual" and run.graph.node_count else run.ideal
    layers = range(max(layer - reach, 0), min(layer + reach, run.depth) + 1)
    return Colours(ClassStyles.of(run.structure), {k: partition(k) for k in layers})


def inline_colours(request: Request) -> Colours | None:
    """The colours where they take a few milliseconds and no torch, so that the window need not wait for its worker."""
    model, layers = all_models().get(request.settings.model), request.settings.layers
    size = sum(graph.node_count + graph.edge_count for graph in request.graphs)
    if model is None or model.beyond_wl or model.costly or request.colouring != "ideal" or size > _INLINE_SIZE:
        return None
    if isinstance(layers, str) or layers > _INLINE_LAYERS:
        return None
    run = Run(joined(request.graphs), request.settings)
    layer = min(request.layer, layers)
    return Colours(ClassStyles.of(run.structure), {layer: run.ideal(layer)})


class Overview(NamedTuple):
    #: The number of classes at each layer: ideal or actual, as the canvas is coloured.
    counts: list[int]
    stability: str = ""
    stable_at: int | None = None


def overview(request: Request, publish: Callable[[Overview], None]) -> Overview:
    run, _ = run_of(request)
    counts = run.class_counts()
    if request.colouring == "actual" and run.graph.node_count:
        counts = [run.actual_count(layer) for layer in range(len(counts))]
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
    return find_view(view).scene(replace(context_of(request, size, options), publish=publish))


def save_embeddings(request: Request, path: str) -> str:
    """Returns a sentence on what was written."""
    run, layer = run_of(request)
    rows, columns = export_embeddings(run, layer, path)
    return f"Wrote layer {layer} to {path}: {counted(rows, 'row')} of {counted(columns, 'number')}."
