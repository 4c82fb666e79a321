"""What the canvas asks of the worker: the classes to colour by, and the messages to move."""

from typing import NamedTuple

from explorer.analysis.cause_wording import why_one_class
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.graph import Column
from explorer.models import all_models
from explorer.scene.colouring import InputClasses, cause_numbers, edge_kinds, input_classes
from explorer.scene.motion.messages import Messages, messages_of
from explorer.scene.palette import ClassStyles
from explorer.worker.queries import Request, run_of
from explorer.workspace.document import joined

_NUMBERS_SENT = 1_000_000
_LAYERS_AROUND = 3
#: Up to so many nodes and edges, and layers, the window need not wait for its worker.
_QUICK_SIZE, _QUICK_LAYERS = 6000, 8


class Partitions(NamedTuple):
    styles: ClassStyles
    inputs: InputClasses | None
    #: The classes at some layers.
    classes: dict[int, Array]
    edge_kinds: Column | None = None
    #: What to say at a layer whose nodes are all in one class.
    why_one_class: str = ""


def quick_run(request: Request) -> Run | None:
    """A run for the window's own process, where its ideal classes take a few milliseconds and no torch."""
    model = all_models().get(request.settings.model)
    layers = request.settings.layers
    size = sum(graph.node_count + graph.edge_count for graph in request.graphs)
    if model is None or model.beyond_wl or model.costly or request.colouring != "ideal" or size > _QUICK_SIZE:
        return None
    if isinstance(layers, str) or layers > _QUICK_LAYERS:
        return None
    return Run(joined(request.graphs), request.settings)


def partitions_of(run: Run, layers: range, colouring: str = "ideal") -> Partitions:
    classes = {layer: run.classes(layer, colouring) if run.graph.node_count else run.ideal(layer) for layer in layers}
    structure = run.structure
    inputs = input_classes(structure)
    return Partitions(ClassStyles.of(structure), inputs, classes, edge_kinds(structure), why_one_class(run))


def partitions(request: Request) -> Partitions:
    """The layer asked for and the one before, with others that are cheap to send, so that stepping need not ask."""
    run, layer = run_of(request)
    reach = 0
    if request.colouring == "ideal":
        reach = min(_NUMBERS_SENT // max(run.graph.node_count, 1) // 2, _LAYERS_AROUND)
    layers = range(max(layer - max(reach, 1), 0), min(layer + reach, run.depth) + 1)
    return partitions_of(run, layers, request.colouring)


def causes(request: Request) -> Array:
    return cause_numbers(*run_of(request))


def messages(request: Request) -> Messages:
    run, layer = run_of(request)
    return messages_of(run, layer, request.selection)
