"""Some graphs of a collection as a collection of their own, so that costly work need not touch the others."""

from dataclasses import replace

import numpy as np

from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.parts import subgraph

#: Past so many nodes, work on some graphs of a collection is worth a collection of their own.
_MANY_NODES = 20_000


def graph_sizes(collection: Graph) -> Array:
    return np.bincount(collection.parts, minlength=collection.graph_count)


def take_graphs(collection: Graph, numbers: Array) -> Graph:
    """`numbers` are distinct and ascending."""
    return replace(
        subgraph(collection, np.flatnonzero(np.isin(collection.parts, numbers))),
        part_starts=np.concatenate([[0], np.cumsum(graph_sizes(collection)[numbers])]),
        graph_data={name: column.take(numbers) for name, column in collection.graph_data.items()},
    )


def sample_of(collection: Graph, target: Target, places: Array) -> tuple[Graph, Target]:
    """The graphs at these ascending places of a target, and their target."""
    taken = target.take(places)
    return take_graphs(collection, taken.items), replace(taken, items=np.arange(len(places)), unlabelled=0)


def is_worth_sampling(run: Run, target: Target) -> bool:
    """Whether the collection is large, and its input means the same in a sample, as bins and standard scores do not."""
    if target.level != "graph" or not run.model.has_ideal or run.graph.node_count <= _MANY_NODES:
        return False
    has_bins = any(":bins" in choice.lower() for choice in run.settings.node_choices(run.graph))
    return not has_bins and not run.structure.has_numbers
