"""What the window asks of its worker about the open document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.causes import CAUSES
from explorer.analysis.collisions import colliding_groups, find_collisions
from explorer.analysis.explain import Explanation, explain, explain_links
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, chosen_subject
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.export.embeddings import export_embeddings
from explorer.graph import Graph
from explorer.models import Settings, all_models
from explorer.models.runtime.devices import describe_device
from explorer.prose import counted, listed, shortened
from explorer.scene.items import Scene
from explorer.scene.palette import LIGHT, ClassStyles, Theme
from explorer.views import Context, find_view
from explorer.workspace.document import joined

#: As a layer: the last one, however deep the model turns out to be.
LAST = 2**31
_RUNS_KEPT = 3
_NAMES_LISTED = 10
_NUMBERS_SENT = 1_000_000
_INLINE_SIZE, _INLINE_LAYERS = 6000, 8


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


@dataclass(frozen=True)
class Verdict:
    #: None where the selection names no pair.
    explanation: Explanation | None
    #: Says what to select, or how the pair was chosen.
    hint: str
    notes: tuple[str, ...] = ()
    device: str = "cpu"


def verdict(request: Request, of_links: bool = False) -> Verdict:
    """On two links or the first two selected nodes, on one node and its twin, or else on the two graphs."""
    run, layer = run_of(request)
    graph, selection = run.graph, request.selection
    if not graph.node_count:
        return Verdict(None, "Draw a graph, or pick one from the library.")
    classes = run.actual(layer)
    device = describe_device(run.network.device) if run.model.has_weights and "network" in vars(run) else "cpu"
    found, hint = None, "Select two nodes, or a group below, to see whether they collide and why."
    if of_links and run.model.has_ideal and isinstance(links := chosen_subject(run, selection), LinkPair):
        found, hint = explain_links(run, links, layer), ""
    elif len(selection) >= 2:
        found = explain(run, NodePair(*selection[:2]), layer)
        hint = f"These are the first two of {len(selection):,} selected nodes." if len(selection) > 2 else ""
    elif selection:
        twins = np.flatnonzero(classes == classes[selection[0]])
        twins, name = twins[twins != selection[0]], shortened(graph.names[selection[0]], 40)
        hint = f"No other node collides with {name} at layer {layer}. Shift-click a second node to compare the two."
        if len(twins):
            found = explain(run, NodePair(selection[0], int(twins[0])), layer)
            hint = f"{name} collides with {counted(len(twins), 'other node')}. Shift-click any node to compare."
    elif graph.graph_count == 2:
        found, hint = explain(run, GraphPair(0, 1), layer), "Select two nodes to compare those instead."
    return Verdict(found, hint, found.notes if found else tuple(run.notes), device)


class CollisionRow(NamedTuple):
    """Colliding nodes, as a row of a list."""

    names: str
    size: int
    cause: str
    witness: tuple[int, int]


class Collisions(NamedTuple):
    groups: list[CollisionRow]
    classes: Array
    summary: str


def collisions(request: Request, publish: Callable[[Collisions], None]) -> Collisions:
    run, layer = run_of(request)
    if not run.graph.node_count:
        return Collisions([], np.zeros(0, dtype=np.int64), "")

    def row(nodes: Array, cause: str, witness: tuple[int, int]) -> CollisionRow:
        names = [shortened(run.graph.names[node], 16) for node in nodes[:_NAMES_LISTED].tolist()]
        text = listed(names, _NAMES_LISTED) if len(names) == len(nodes) else ", ".join([*names, "…"])
        return CollisionRow(text, len(nodes), cause, witness)

    classes = run.actual(layer)
    groups = colliding_groups(classes)
    summary = f"{counted(len(groups), 'group')} at layer {layer}." if groups else f"No nodes collide at layer {layer}."
    if run.model.has_weights:
        summary += f" Classes: {run.refinement.count(layer):,} ideal, {run.actual_count(layer):,} with these weights."
    if run.graph.node_count > 200:
        rows = [row(nodes, "finding the cause…", (int(nodes[0]), int(nodes[1]))) for nodes in groups]
        publish(Collisions(rows, classes, summary))
    found = find_collisions(run, layer)
    rows = [row(each.nodes, CAUSES[each.cause], (each.witness.first, each.witness.second)) for each in found]
    return Collisions(rows, classes, summary)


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
