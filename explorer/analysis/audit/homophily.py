"""Whether neighbours have like labels, which decides what plain message passing can make of a graph."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.targets import Target
from explorer.graph import Graph


@dataclass(frozen=True)
class Homophily:
    #: The share of the edges whose two ends have the same label. None in regression.
    edge: float | None
    #: That share if the edges' ends were paired at random.
    chance: float | None
    #: (edge − chance) / (1 − chance) or, in regression, the correlation between the two ends. 0 is chance.
    adjusted: float


def label_homophily(graph: Graph, target: Target) -> Homophily | None:
    """Over the edges that have a label at both ends. None for graphs' labels, or where all those ends agree."""
    if target.level != "node":
        return None
    target = target.for_training()
    answers = target.node_answers(graph)
    is_labelled = np.isin(np.arange(graph.node_count), target.items)
    edges = is_labelled[graph.sources] & is_labelled[graph.targets]
    first = answers[graph.sources[edges]]
    second = answers[graph.targets[edges]]
    ends = np.concatenate([first, second])
    if not len(ends) or not np.ptp(ends):
        return None
    if target.is_regression:
        return Homophily(None, None, float(np.corrcoef(ends, np.concatenate([second, first]))[0, 1]))
    edge = float(np.mean(first == second))
    chance = float(np.sum((np.bincount(ends) / len(ends)) ** 2))
    return Homophily(edge, chance, (edge - chance) / (1 - chance))
