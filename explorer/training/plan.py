"""What a user chooses about a training run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from explorer.errors import ExplorerError

MAX_EPOCHS = 1_000_000
MAX_RATE = 1000.0
#: At this width seeded weights often merge classes, which gives the task injective something to do.
NARROW_WIDTH = 4
#: Past this many nodes an epoch of link prediction takes most of a second, so it gets fewer.
MANY_NODES = 10_000
LINK_EPOCHS_FOR_MANY = 250
DECODERS = {
    "complex": "ComplEx",
    "bilinear": "a full matrix per relation",
    "distmult": "DistMult (symmetric)",
}


class TaskDefaults(NamedTuple):
    """How a task is offered, with its default epochs, learning rate and weight decay."""

    title: str
    summary: str
    epochs: int
    rate: float
    decay: float


TASKS = {
    "injective": TaskDefaults(
        "Injective", "Push the classes apart until these weights separate all that the model can.", 300, 0.008, 0.0
    ),
    "node": TaskDefaults(
        "Nodes", "Predict painted colours, a loaded column or a computed number for held-out nodes.", 200, 0.01, 0.1
    ),
    "graph": TaskDefaults(
        "Graphs", "Predict each graph's label, on the data's split or in ten folds.", 120, 0.005, 0.1
    ),
    "pair": TaskDefaults(
        "Pairs", "Predict whether two nodes share a community, or how far apart they are.", 200, 0.01, 0.1
    ),
    "link": TaskDefaults("Links", "Rank the true end of held-out edges among all nodes.", 600, 0.01, 0.1),
}


#: The tasks in which the output of the user's own model can be the prediction.
OWN_MODEL_TASKS = ("node", "graph")


def default_epochs(task: str, nodes: int) -> int:
    return LINK_EPOCHS_FOR_MANY if task == "link" and nodes > MANY_NODES else TASKS[task].epochs


@dataclass(frozen=True)
class Plan:
    """None takes the task's default. The seed of the settings fixes the splits too."""

    task: str = "injective"
    #: What to predict: an attribute, or one of the computed targets.
    label: str | None = None
    epochs: int | None = None
    rate: float | None = None
    decoder: str = "complex"
    #: Whether link prediction on a directed graph also passes messages against the arrows.
    inverses: bool = True
    #: One of the data's own splits, by name or number, or "random". None takes the first, if there is one.
    split: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("task", TASKS), ("decoder", DECODERS)):
            if getattr(self, name) not in allowed:
                raise ExplorerError(f"{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        if self.epochs is not None and not 1 <= self.epochs <= MAX_EPOCHS:
            raise ExplorerError(f"epochs must be from 1 to {MAX_EPOCHS:,}, not {self.epochs}")
        if self.rate is not None and not 0 < self.rate <= MAX_RATE:
            raise ExplorerError(f"the learning rate must be above 0 and at most {MAX_RATE:g}, not {self.rate:g}")
        if self.label is not None and self.task in ("injective", "link"):
            raise ExplorerError(f"the task {self.task} takes no label")
        if self.split is not None and self.task in ("injective", "pair"):
            raise ExplorerError(f"the task {self.task} takes no split")
