"""Ideal verdicts on pairs of graphs, and the WL subtree kernel."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count
from explorer.errors import ExplorerError
from explorer.models.settings import STABLE
from explorer.prose import counted


@dataclass(frozen=True)
class Tally:
    pairs: int
    separated: int
    #: A verdict for each pair, unless all pairs were asked for.
    results: list[bool] | None = None
    #: False where the model's output rests on arbitrary choices, such as anchors. Then no pair counts as separated.
    comparable: bool = True


def _are_comparable(run: Run) -> bool:
    """The noise in the first two graphs of a collection says nothing about the rest."""
    return GraphPair(0, 1).comparable(run) if run.graph.graph_count == 2 else run.verdict != "given the draw"


def compare_pairs(run: Run) -> Tally:
    """Graphs 0 and 1, 2 and 3, and so on."""
    if run.graph.graph_count % 2:
        held = counted(run.graph.graph_count, "graph")
        raise ExplorerError(f"{run.graph.title}: it holds {held}, and pairs need an even number")
    pairs = run.graph.graph_count // 2
    if not _are_comparable(run):
        return Tally(pairs, 0, [False] * pairs, comparable=False)
    if run.model.costly:
        results = []
        for number in range(pairs):
            counting = progress.step(f"Comparing pair {number + 1:,} of {pairs:,}", number / pairs)
            with counting if pairs > 1 else nullcontext():
                results.append(_separates(run.of_graphs(2 * number, 2)))
    else:
        classes = run.model.final_graph_classes(run)
        results = (classes[0::2] != classes[1::2]).tolist()
    return Tally(pairs, sum(results), results)


def _separates(run: Run) -> bool:
    if run.settings.layers == STABLE and run.model.input_follows_depth(run.settings):
        return GraphPair(0, 1).ever_apart(run)
    return class_count(run.model.final_graph_classes(run)) == 2


def compare_all_pairs(run: Run) -> Tally:
    pairs = run.graph.graph_count * (run.graph.graph_count - 1) // 2
    if not _are_comparable(run):
        return Tally(pairs, 0, comparable=False)
    sizes = np.bincount(run.model.final_graph_classes(run))
    return Tally(pairs, pairs - int((sizes * (sizes - 1) // 2).sum()))


def histograms(run: Run, layer: int) -> Array:
    """How many nodes of each ideal class each graph holds (graphs × classes)."""
    classes = run.ideal(layer)
    shape = (run.graph.graph_count, class_count(classes))
    return np.bincount(run.graph.parts * shape[1] + classes, minlength=shape[0] * shape[1]).reshape(shape)


def subtree_kernel(run: Run, rounds: int) -> Array:
    """K(G, H): the inner products of the WL colour histograms, summed over rounds 0 to `rounds` (graphs × graphs)."""
    from scipy.sparse import csr_array

    graph = run.graph
    wl = run.wl.refinement
    kernel = np.zeros((graph.graph_count, graph.graph_count), dtype=np.int64)
    for layer in range(rounds + 1):
        shape = (graph.graph_count, max(1, wl.count(layer)))
        counts = csr_array((np.ones(graph.node_count, dtype=np.int64), (graph.parts, wl.ideal(layer))), shape=shape)
        kernel += (counts @ counts.T).toarray()
    return kernel
