"""The one cause of a collision: the first in `CAUSES` that holds."""

from typing import Any

from explorer.analysis.run import Run
from explorer.analysis.subjects import GraphPair, NodePair, Subject
from explorer.errors import ExplorerError, LimitError
from explorer.refinement.symmetry import Budget

#: Each cause, and how it reads in a list.
CAUSES = {
    "rounding": "lost to rounding",
    "input": "equal sums of the input numbers",
    "weights": "these weights merge them",
    "readout": "lost in the readout",
    "depth": "the wrong number of layers",
    "ignored": "told apart only by unused data",
    "aggregator": "lost in the aggregator",
    "anchors": "equally far from the anchors",
    "symmetric": "symmetric",
    "beyond-wl": "beyond 1-WL",
    "undecided": "undecided",
}

Changes = dict[str, Any]
#: Weights that reach the ideal partition unless the input itself is in the way.
GENERIC_WEIGHTS: Changes = {"init": "seeded", "activation": "gelu", "width": 128, "dtype": "float64", "trained": None}
_WEIGHT_NAMES = ("weight", "weights", "value")


def as_categories(run: Run) -> Changes | None:
    """The change that turns each numeric feature into categories; None if there is none."""
    features = [feature for feature in run.structure.features if feature.name in run.graph.node_data]
    if all(feature.numbers is None for feature in features):
        return None
    choices = run.graph.default_features if run.settings.features is None else run.settings.features
    pairs = zip(choices, features, strict=False)
    return {"features": tuple(choice if f.numbers is None else f"{f.name}:category" for choice, f in pairs)}


def unused_data(run: Run) -> list[tuple[str, Changes]]:
    """Relations, direction and edge weights that the model is not given, each with the change that uses it."""
    graph, settings = run.graph, run.settings
    found: list[tuple[str, Changes]] = []
    typed = graph.relations is not None or graph.node_types is not None
    if typed and not (run.model.reads_relations or settings.use_relations):
        found.append(("relations" if graph.relations is not None else "node types", {"use_relations": True}))
    if settings.hidden_relations:
        found.append(("hidden relations", {"hidden_relations": ()}))
    if graph.directed and settings.direction != "both" and not settings.inverses:
        found.append(("edges in both directions", {"direction": "both"}))
    weights = [name for name, data in graph.edge_data.items() if name.lower() in _WEIGHT_NAMES and not data.is_text]
    if weights and settings.edge_weight is None and weights[0] != settings.edge_feature:
        found.append(("edge weights", {"edge_weight": weights[0]}))
    if len(found) > 1:
        together = {name: value for _, changes in found for name, value in changes.items()}
        found.append((" and ".join(words for words, _ in found), together))
    return found


def helpful_data(run: Run, subject: Subject) -> tuple[str, Changes] | None:
    """Unused data that separates them: under this model or, where 1-WL too fails without it, under a sum."""
    unused = unused_data(run)
    trials = list(unused)
    if unused and not subject.ever_apart(run.wl):
        typed = run.model.reads_relations or run.settings.use_relations
        trials += [
            (words, {"use_relations": typed, **changes, "model": "gin", "options": {}}) for words, changes in unused
        ]
    for words, changes in trials:
        try:
            if subject.ever_apart(run.varied(**changes)):
                return words, changes
        except ExplorerError:
            continue  # this model cannot take that data, such as GCN with negative weights
    return None


def _accidental_cause(run: Run, subject: Subject, layer: int) -> str:
    if run.settings.dtype != "float64" and not subject.collides(run.varied(**precise(run)), layer):
        return "rounding"
    categories = as_categories(run)
    if categories is not None and subject.collides(run.varied(**GENERIC_WEIGHTS), layer):
        try:
            if not subject.collides(run.varied(**GENERIC_WEIGHTS, **categories), layer):
                return "input"
        except LimitError:
            pass  # too many distinct numbers to try as categories
    return "weights"


def precise(run: Run) -> Changes:
    return {"dtype": "float64", "device": "cpu"} if run.settings.device == "mps" else {"dtype": "float64"}


def _depth_helps(run: Run, subject: Subject, budget: Budget) -> bool:
    """Following a costly model to its end is the last resort: 1-WL bounds it from below, and symmetry from above."""
    if run.model.costly and run.verdict != "statistical" and isinstance(subject, NodePair):
        if subject.ever_apart(run.wl):
            return True
        one_graph = run.graph.parts[subject.first] == run.graph.parts[subject.second]
        if one_graph and run.verdict == "exact" and subject.symmetric(run, budget):
            return False
    return subject.ever_apart(run)


def _cause_in_the_model(run: Run, subject: Subject, layer: int, budget: Budget) -> str | None:
    if subject.apart(run, run.ideal(layer)):
        if run.verdict == "statistical":
            return "depth" if subject.ever_apart(run) else "weights"
        return _accidental_cause(run, subject, layer)
    if isinstance(subject, GraphPair) and subject.apart(run.varied(readout="sum"), run.ideal(layer)):
        return "readout"
    if _depth_helps(run, subject, budget):
        return "depth"
    return None if helpful_data(run, subject) is None else "ignored"


def _measured_cause(run: Run, subject: Subject, layer: int) -> str | None:
    """Of a model without an ideal partition, only what can be tried out is known."""
    if run.settings.dtype != "float64" and not subject.collides(run.varied(**precise(run)), layer):
        return "rounding"
    if isinstance(subject, GraphPair) and not subject.collides(run.varied(readout="sum"), layer):
        return "readout"
    return None


def find_cause(run: Run, subject: Subject, layer: int, budget: Budget) -> str:
    """Why the two collide at this layer, given that they do."""
    try:
        own = run.model.has_ideal
        if cause := _cause_in_the_model(run, subject, layer, budget) if own else _measured_cause(run, subject, layer):
            return cause
        if subject.ever_apart(run.wl):
            return "aggregator"
        if run.model.anchor_option and run.verdict == "given the draw":
            return "anchors"
        return "symmetric" if subject.symmetric(run, budget) else "beyond-wl"
    except LimitError:
        return "undecided"
