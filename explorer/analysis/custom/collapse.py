"""The step at which two items that differed become equal, and the likely reason."""

from collections.abc import Callable

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.models.custom.steps import TraceStep
from explorer.models.custom.trace import Trace
from explorer.refinement.readouts import pooled_classes

_SCALINGS = ("div", "truediv", "idiv", "itruediv", "mul", "rmul", "imul")
_SQUASHING = ("sigmoid", "tanh", "softmax", "logsoftmax", "hardtanh", "clamp", "relu6")
_ROUNDING = ("round", "floor", "ceil", "sign", "argmax", "argmin", "gt", "lt", "ge", "le", "eq", "topk")
_MOSTLY = 0.9


def item_classes(graph: Graph, trace: Trace, step: TraceStep, level: str, tolerance: float | None = None) -> Array:
    """A class for each node or graph at this step. Graphs are compared by their multisets of rows."""
    classes = trace.classes(step, tolerance)
    if step.level == level:
        return classes
    return pooled_classes(graph, classes, "sum") if level == "graph" else classes[graph.parts]


def merging_step(trace: Trace, last: TraceStep, differ_at: Callable[[TraceStep], bool]) -> TraceStep | None:
    """The latest step on the way to `last` that gives equal rows for different ones. None if they never differed."""
    for step in reversed(trace.ancestors(last)):
        if step.seen.picks_columns or differ_at(step):
            continue
        parents = [trace.steps[index] for index in step.parents]
        sums = [parent for parent in parents if parent.seen.aggregates and step.operation in _SCALINGS]
        if any(differ_at(parent) for parent in parents if parent not in sums):
            return step
        # A sum and its division are one aggregation, a mean, so that the sums differ is no sign that the items did.
        for total in sums:
            if differ_at(total) and any(differ_at(trace.steps[index]) for index in total.parents):
                return total
    return None


def pools(trace: Trace, step: TraceStep) -> bool:
    """Whether the step turns many rows into one: those of a node's neighbours, or of a graph's nodes."""
    if step.seen.aggregates or step.seen.passes_messages:
        return True
    parents = [trace.steps[index] for index in step.parents]
    return step.level == "graph" and any(parent.level == "node" or parent.name == step.name for parent in parents)


def likely_reason(trace: Trace, step: TraceStep) -> str:
    """A sentence that follows from the kind of step and the shape of its rows."""
    operation = step.operation.lower().replace("_", "")
    input_width = max((trace.steps[index].width for index in step.parents), default=step.width)
    if "softmax" in operation and step.width == 1:
        return (
            "A softmax over one column gives the same value whatever its input. "
            "Use a sigmoid for one logit, or give it a column for each class."
        )
    if "norm" in operation and input_width == 1:
        return "Normalising a row of one number leaves nothing of that number. Normalise after widening it."
    if "norm" in operation:
        return "Normalising a row removes its scale, so rows that differ only in size become equal."
    if pools(trace, step) and step.level == "graph":
        return "The pooling gives both graphs one row, as a mean or a maximum does when it loses the counts."
    if pools(trace, step):
        return (
            "Their messages pool to the same row: a mean or a maximum loses the counts, "
            "and a node's own state is lost among its neighbours' unless it has weights of its own."
        )
    if step.dead_share == 1:
        return "All of its units are zero for every input."
    if "relu" in operation and operation not in _SQUASHING:
        dead = f", and {step.dead_share:.0%} of its units are zero for every input" if step.dead_share else ""
        return f"They differ only in entries that it sets to zero{dead}."
    if operation in _SQUASHING:
        return "It saturates: their entries lie where it is flat. Smaller inputs, or a normalisation before it, help."
    if operation in _ROUNDING:
        return "It rounds, compares or selects, and so maps many rows to one."
    if step.width < input_width:
        return f"It narrows {input_width} columns to {step.width}, and drops what differed."
    if step.dead_share >= _MOSTLY:
        return f"{step.dead_share:.0%} of its units are zero for every input."
    return "What is left of their difference is too small beside the size of the rows."
