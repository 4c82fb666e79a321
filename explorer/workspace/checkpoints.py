"""Trained weights in a document: the checkpoints that can be scrubbed through, and the state dict for a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer.analysis.targets import label_choices
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.settings import TrainedWeights
from explorer.prose import counted
from explorer.training.injective import MAX_CLASSES
from explorer.training.loop import at_epoch, train
from explorer.training.plan import Plan
from explorer.training.record import TrainingRecord, readable_record, record_of
from explorer.training.splits import split_column
from explorer.training.targets import label_columns, usual_label
from explorer.workspace.document import CHECKPOINTS, Document, joined

STATE_DICT_SUFFIXES = (".pt", ".pth")
#: A document keeps checkpoints up to this many numbers, evenly spread over the run.
_MAX_NUMBERS = 12_000_000
#: Fewer labelled items, or edges, leave too few to hold out, so a task that needs those is not suggested.
_MIN_ITEMS = 30

#: The weights by epoch.
Checkpoints = dict[int, dict[str, Array]]


def _to_json(kept: Checkpoints, record: TrainingRecord) -> dict[str, Any]:
    """The history tells which run the checkpoints belong to."""
    epochs = sorted(kept)
    return {"history": record.history_to_json(), "epochs": epochs, "weights": [kept[epoch] for epoch in epochs]}


def _from_json(stored: Any, record: TrainingRecord) -> Checkpoints:
    """Checkpoints that are damaged, or belong to another run, are not offered."""
    try:
        kept = dict(zip(stored["epochs"], stored["weights"], strict=True))
        of_this_run = stored["history"] == record.history_to_json() and kept.keys() <= set(record.epochs)
        are_numbers = all(values.dtype.kind in "if" for arrays in kept.values() for values in arrays.values())
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    return kept if of_this_run and are_numbers else {}


def _has_node_labels(graph: Graph) -> bool:
    """Enough of them to learn from. The features of a molecule's atoms are no labels."""
    name = usual_label(graph.node_data)
    if name is None or ("node", name) not in label_choices(graph):
        return False
    column = graph.node_data[name]
    labels = column.values[~column.missing]
    distinct = len(np.unique(labels))
    are_mostly_names = column.is_text and distinct > len(labels) / 2
    return len(labels) >= _MIN_ITEMS and distinct > 1 and not are_mostly_names


def suggested_task(document: Document) -> str | None:
    """The task that the weights were trained on, or else one that suits the data. None leaves the usual one."""
    record = readable_record(document.settings)
    if record is not None:
        return record.task.value
    collection = document.collection
    if collection is not None:
        has_targets = bool(label_columns(collection.graph_data)) and collection.graph_count >= _MIN_ITEMS
        if has_targets or usual_label(collection.graph_data):
            return "graph"
    graph = document.graphs[0]
    if split_column(graph) is not None:
        return "link"
    if _has_node_labels(graph):
        return "node"
    has_relations = collection is None and graph.relations is not None
    # Whether the task injective would refuse it is known only after refinement, which is too slow to wait for here.
    may_have_too_many_classes = sum(each.node_count for each in document.graphs) > MAX_CLASSES
    if graph.edge_count >= _MIN_ITEMS and (has_relations or may_have_too_many_classes):
        return "link"
    return None


def train_graphs(
    graphs: tuple[Graph, ...], settings: Settings, plan: Plan, publish: Callable[[Settings], None]
) -> Settings:
    """The window's long job."""
    return train(joined(graphs), settings, plan, publish)


def with_training(document: Document, settings: Settings, passed: Sequence[Settings]) -> Document:
    """The document with trained settings, and the checkpoints that the run passed on its way."""
    record = record_of(settings)
    assert settings.trained is not None and record is not None
    # As many as fit, evenly spread over the run, and always the kept epoch.
    room = _MAX_NUMBERS // sum(values.size for values in settings.trained.arrays.values())
    spread = np.rint(np.linspace(0, len(passed) - 1, min(room, len(passed)))).astype(int)
    chosen = [*(passed[number] for number in spread), settings]
    kept: Checkpoints = {}
    for checkpoint in chosen:
        at_checkpoint = record_of(checkpoint)
        assert checkpoint.trained is not None and at_checkpoint is not None
        kept[at_checkpoint.epoch] = dict(checkpoint.trained.arrays)
    return replace(document, settings=settings, extras={**document.extras, CHECKPOINTS: _to_json(kept, record)})


def checkpoints(document: Document) -> Checkpoints:
    """The weights by epoch, of the run that made the document's present ones."""
    record = readable_record(document.settings)
    if record is None:
        return {}
    return _from_json(document.extras.get(CHECKPOINTS), record)


def scrubbed(document: Document, epoch: int) -> Document:
    """The document with the weights of one of its checkpoints."""
    record = record_of(document.settings)
    assert record is not None
    return replace(document, settings=at_epoch(document.settings, checkpoints(document)[epoch], record, epoch))


def check_state_dict_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in STATE_DICT_SUFFIXES:
        raise ExplorerError(f"{path}: a state dict is written as {' or '.join(STATE_DICT_SUFFIXES)}")


def export_state_dict(trained: TrainedWeights, path: PathLike) -> str:
    """Plain tensors by name, which `torch.load` reads with `weights_only`. Returns a sentence on what was written."""
    import torch

    check_state_dict_path(path)
    with replacing(path) as temporary, temporary.open("wb") as stream:
        torch.save({name: torch.tensor(values) for name, values in trained.arrays.items()}, stream)
    return f"Wrote {counted(len(trained.arrays), 'tensor')} to {path}."
