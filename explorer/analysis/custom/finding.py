"""One result of a check-up, with the items that show it."""

from dataclasses import dataclass
from enum import StrEnum

from explorer.analysis.run import Run
from explorer.prose import listed, shortened

THESE_WEIGHTS = "these weights"
ALL_WEIGHTS = "all weights tried"
#: How many further sets of weights are drawn before an architecture is blamed.
OTHER_SEEDS = 3


class Kind(StrEnum):
    COLLAPSE = "collapse"
    OVER_SMOOTHING = "over-smoothing"
    RANDOM = "random"
    ORDER_DEPENDENT = "order-dependent"
    STATEFUL = "stateful"
    BATCH_MIXING = "batch-mixing"
    GRAPH_CONTEXT = "graph-context"
    SHORT_OF_WL = "short-of-wl"
    BEYOND_WL = "beyond-wl"


@dataclass(frozen=True)
class Finding:
    #: "good", "bad" or "plain".
    tone: str
    topic: str
    text: str
    #: The nodes that show it.
    nodes: tuple[int, ...] = ()
    #: The value of a `Kind`; None for a remark, such as a count or a trial that was passed.
    kind: str | None = None
    #: A module's path or a function's name.
    where: str | None = None
    #: The graphs that show it, by their numbers in the collection.
    graphs: tuple[int, ...] = ()
    #: The index of the step in the trace.
    step: int | None = None
    scope: str = THESE_WEIGHTS


def named_items(run: Run, level: str, items: tuple[int, ...]) -> str:
    if level == "node":
        return listed([shortened(run.graph.names[node], 48) for node in items])
    names = ["AB"[number] if run.graph.graph_count == 2 else str(number) for number in items]
    return f"{'graph' if len(names) == 1 else 'graphs'} {listed(names)}"


def other_seeds(run: Run) -> range:
    return range(run.settings.seed + 1, run.settings.seed + 1 + OTHER_SEEDS)
