"""Trained weights in a document: the checkpoints that can be scrubbed through, and the state dict for a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.settings import TrainedWeights
from explorer.prose import counted
from explorer.training.loop import at_epoch, train
from explorer.training.plan import TASKS, Plan
from explorer.training.splits import split_column
from explorer.training.targets import usual_label
from explorer.workspace.document import CHECKPOINTS, Document, joined

STATE_DICT_SUFFIXES = (".pt", ".pth")
#: A document keeps checkpoints up to this many numbers, evenly spread over the run.
_MAX_NUMBERS = 12_000_000

Checkpoints = dict[int, dict[str, Array]]


def suggested_task(document: Document) -> str | None:
    """The task that the weights were trained on, or else the one that the data plainly came for."""
    trained, graph = document.settings.trained, document.graphs[0]
    if trained is not None and (task := str(trained.record.get("task"))) in TASKS:
        return task
    if document.collection is not None and usual_label(document.collection.graph_data):
        return "graph"
    return None if split_column(graph) is None else "link"


def train_graphs(
    graphs: tuple[Graph, ...], settings: Settings, plan: Plan, publish: Callable[[Settings], None]
) -> Settings:
    """The window's long job."""
    return train(joined(graphs), settings, plan, publish)


def with_training(document: Document, settings: Settings, passed: Sequence[Settings]) -> Document:
    """The document with trained settings, and the checkpoints that the run passed on its way."""
    assert settings.trained is not None
    room = _MAX_NUMBERS // sum(values.size for values in settings.trained.arrays.values())
    spread = np.rint(np.linspace(0, len(passed) - 1, min(room, len(passed)))).astype(int)
    chosen = [*(passed[number] for number in spread), settings]
    kept = {each.trained.record["epoch"]: dict(each.trained.arrays) for each in chosen if each.trained is not None}
    stored = {
        "history": settings.trained.record["history"],
        "epochs": sorted(kept),
        "weights": [kept[epoch] for epoch in sorted(kept)],
    }
    return replace(document, settings=settings, extras={**document.extras, CHECKPOINTS: stored})


def checkpoints(document: Document) -> Checkpoints:
    """The weights by epoch, of the run that made the document's present ones."""
    trained, stored = document.settings.trained, document.extras.get(CHECKPOINTS)
    if trained is None or not isinstance(stored, dict) or stored.get("history") != trained.record.get("history", ()):
        return {}
    return dict(zip(stored.get("epochs", ()), stored.get("weights", ()), strict=False))


def scrubbed(document: Document, epoch: int) -> Document:
    assert document.settings.trained is not None
    record = dict(document.settings.trained.record)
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
