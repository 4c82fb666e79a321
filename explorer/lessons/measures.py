"""What a lesson's facts can be about, and how each is measured on a run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.analysis.comparison import subtree_kernel
from explorer.analysis.explain import explain
from explorer.analysis.influence import influence_on
from explorer.analysis.pairs import Subject, chosen_subject
from explorer.analysis.run import Run
from explorer.analysis.smoothing import layer_spread
from explorer.analysis.trees import trees_of
from explorer.arrays import Array, members_by_class
from explorer.errors import ExplorerError
from explorer.graph.parts import part
from explorer.prose import listed
from explorer.refinement import anchors, spectra, walks
from explorer.refinement.anchors import Anchored
from explorer.training.walkthrough import walkthrough
from explorer.workspace.multisets import bags_in, pooled

if TYPE_CHECKING:
    import networkx as nx

Names = Sequence[str]
NEVER = "never"
#: A lesson gives its numbers to three decimals.
_ROUNDING = 6e-4


def agree(measured: Any, stated: Any) -> bool:
    if isinstance(measured, list) and isinstance(stated, list):
        return len(measured) == len(stated) and all(map(agree, measured, stated))
    if {type(measured), type(stated)} in ({float}, {float, int}):
        return math.isclose(measured, stated, abs_tol=_ROUNDING)
    return type(measured) is type(stated) and bool(measured == stated)


COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "is": agree,
    "is_not": lambda measured, stated: not agree(measured, stated),
    "at_least": lambda measured, stated: type(measured) in (int, float) and measured >= stated,
    "at_most": lambda measured, stated: type(measured) in (int, float) and measured <= stated,
}


class Measure(NamedTuple):
    #: Given the run, the layer and the fact's `of`.
    take: Callable[[Run, int, Names], Any]
    #: What `of` names, in words, and how many names that may be.
    of: str = "the whole workspace, so it takes no 'of'"
    counts: tuple[int, ...] = (0,)

    def accepts(self, of: Names) -> bool:
        return len(of) in self.counts


def subject_named(run: Run, of: Names) -> Subject:
    subject = chosen_subject(run, [run.graph.index(name) for name in of])
    if subject is None:
        raise ExplorerError("this needs two graphs")
    if not subject.comparable(run):
        raise ExplorerError(f"two graphs are not comparable under {run.label}")
    return subject


def _side(run: Run, name: str) -> int:
    if name not in ("A", "B")[: run.graph.graph_count]:
        raise ExplorerError(f"there is no graph {name}")
    return "AB".index(name)


def _nodes(run: Run, of: Names) -> Array:
    """Of graph A or B, or without a name of both."""
    return np.flatnonzero(run.graph.parts == _side(run, of[0])) if of else np.arange(run.graph.node_count)


def _of_pair(take: Callable[[Run, int, Subject], Any]) -> Measure:
    words = "two nodes, two links (three or four nodes), or without 'of' the two graphs"
    return Measure(lambda run, layer, of: take(run, layer, subject_named(run, of)), words, (0, 2, 3, 4))


def _of_node(take: Callable[[Run, int, int], Any]) -> Measure:
    return Measure(lambda run, layer, of: take(run, layer, run.graph.index(of[0])), "one node", (1,))


def _of_graph(take: Callable[[Run, int, Array], Any]) -> Measure:
    return Measure(
        lambda run, layer, of: take(run, layer, _nodes(run, of)), "graph A or B, or without 'of' all", (0, 1)
    )


def _first_differ(run: Run, layer: int, subject: Subject) -> int | str:
    """The fewest layers that the model needs to separate them."""
    if not run.model.input_follows_depth(run.settings) and subject.separated(run, 0):
        return 0
    return subject.needed_depth(run) or NEVER


def _groups(run: Run, layer: int, of: Names) -> str:
    groups = sorted(members.tolist() for members in members_by_class(run.ideal(layer)))
    return " | ".join(" ".join(run.graph.names[node] for node in group) for group in groups)


def _spectrum(run: Run, nodes: Array) -> spectra.Spectrum:
    if not len(nodes):
        raise ExplorerError("a graph without nodes has no eigenvalues")
    matrices = spectra.dense_adjacencies(run.structure, np.isin(np.arange(run.graph.node_count), nodes).astype(int))
    return spectra.Spectrum.of(matrices[-1][1])


def _main_eigenvalues(run: Run, layer: int, nodes: Array) -> int:
    spectrum = _spectrum(run, nodes)
    return sum(spectrum.reach(space) > 0 for space in spectrum.spaces)


def _anchored(run: Run) -> Anchored:
    if not isinstance(run.prepared, Anchored):
        raise ExplorerError(f"{run.label} has no anchors; choose P-GNN")
    return run.prepared


def _anchor_distances(run: Run, layer: int, node: int) -> list[int]:
    distances = anchors.distances_to(run.structure, np.array([node]))[0]
    return [min((int(d) for d in distances[members] if d >= 0), default=-1) for members in _anchored(run).sets]


def _cycles(run: Run, layer: int, node: int) -> list[int]:
    return [int(count) for count in walks.cycle_counts(walks.simple_arcs(run.structure), np.array([node])).ravel()]


def _kernel(run: Run, layer: int, of: Names) -> int:
    first, second = (_side(run, name) for name in of or "AB")
    return int(subtree_kernel(run, layer)[first, second])


def _kernel_terms(run: Run, layer: int, of: Names) -> list[int]:
    """What each class of this layer that both graphs have adds to the kernel, largest first."""
    classes = run.ideal(layer)
    first, second = (np.bincount(classes[_nodes(run, side)], minlength=len(classes)) for side in "AB")
    products = first * second
    return sorted(products[products > 0].tolist(), reverse=True)


def _undirected(run: Run) -> "nx.Graph":
    import networkx as nx

    network = nx.empty_graph(run.graph.node_count)
    network.add_edges_from(zip(run.graph.sources.tolist(), run.graph.targets.tolist(), strict=True))
    return network


def _largest_clique(run: Run, layer: int, nodes: Array) -> int:
    import networkx as nx

    return max(map(len, nx.find_cliques(_undirected(run).subgraph(nodes.tolist()))), default=0)


def _resistance(run: Run, layer: int, of: Names) -> float:
    """The effective resistance between two nodes, with each edge a resistor of 1."""
    import networkx as nx

    first, second = map(run.graph.index, of)
    network = _undirected(run)
    component = nx.node_connected_component(network, first)
    if second not in component:
        return math.inf
    return float(nx.resistance_distance(network.subgraph(component), first, second))


def _influence_share(run: Run, layer: int, of: Names) -> float:
    """Of all influence on the first node, the share that the second has."""
    influenced, source = map(run.graph.index, of)
    return float(influence_on(run, layer, influenced).shares[source])


def _smooths(run: Run, layer: int, of: Names) -> bool:
    spreads = [layer_spread(run, number) for number in range(layer + 1)]
    return layer > 0 and all(after < before for before, after in pairwise(spreads))


def _weight_count(run: Run, layer: int, of: Names) -> int:
    if not (layer and run.model.has_weights):
        raise ExplorerError(f"{run.label} has no weights at layer {layer}")
    weights = run.network.weights
    return sum(weights[name].numel() for name in weights if name.startswith(f"layers.{layer}."))


def _edge(run: Run, of: Names) -> int:
    head, tail = map(run.graph.index, of)
    found = np.flatnonzero((run.graph.sources == head) & (run.graph.targets == tail))
    if not len(found):
        raise ExplorerError(f"no edge runs from {of[0]} to {of[1]}")
    return int(found[0])


def _of_edge(take: Callable[[Run, int], Any]) -> Measure:
    return Measure(lambda run, layer, of: take(run, _edge(run, of)), "an edge, as its head and its tail", (2,))


def _named(run: Run, nodes: Array) -> str:
    return " ".join(run.graph.names[node] for node in sorted(nodes.tolist()))


def _rivals(run: Run, edge: int) -> str:
    return _named(run, np.setdiff1d(walkthrough(run).ranking("valid", edge).candidates, run.graph.targets[edge]))


def _pool_alike(run: Run, layer: int, of: Names) -> bool:
    bags = bags_in(part(run.graph, side) for side in range(run.graph.graph_count))
    if not bags:
        raise ExplorerError("the graphs are no longer two bags of tokens; undo, or reset the step")
    first, second = map(pooled, bags)
    if of[0] not in first:
        raise ExplorerError(f"the aggregators are {listed(list(first))}, not {of[0]!r}")
    return first[of[0]] == second[of[0]]


def _nearer(run: Run, layer: int, of: Names) -> str:
    origin, *others = run.embedding(layer)[list(map(run.graph.index, of))]
    return of[1 + int(np.linalg.norm(others - origin, axis=1).argmin())]


def _one_hot(run: Run, layer: int, of: Names) -> bool:
    rows = run.embedding(layer)
    return bool(np.isin(rows, (0, 1)).all() and (rows.sum(axis=1) == 1).all())


def _setting(run: Run, layer: int, of: Names) -> Any:
    if of[0] in (option.name for option in run.model.options):
        return run.model.option(run.settings, of[0])
    if of[0] not in (item.name for item in fields(run.settings)):
        raise ExplorerError(f"{run.label} has no setting {of[0]!r}")
    return getattr(run.settings, of[0])


MEASURES = {
    "collide": _of_pair(lambda run, layer, subject: subject.collides(run, layer)),
    "first_differ": _of_pair(_first_differ),
    "cause": _of_pair(lambda run, layer, subject: explain(run, subject, layer).cause or "none"),
    "groups": Measure(_groups),
    "stable_at": Measure(lambda run, layer, of: run.refinement.settle()),
    "actual_classes": Measure(lambda run, layer, of: run.actual_count(layer)),
    "reaches_ideal": Measure(lambda run, layer, of: run.refinement.count(layer) == run.actual_count(layer)),
    "only_splits": Measure(lambda run, layer, of: run.refinement.only_splits),
    "one_hot": Measure(_one_hot),
    "spread": Measure(lambda run, layer, of: layer_spread(run, layer)),
    "smooths": Measure(_smooths),
    "influence_share": Measure(_influence_share, "a node, and the node whose input moves it", (2,)),
    "hears": Measure(lambda run, layer, of: _influence_share(run, layer, of) > 0, "a node, and another", (2,)),
    "resistance": Measure(_resistance, "two nodes", (2,)),
    "trained": Measure(lambda run, layer, of: run.settings.trained is not None),
    "nearer": Measure(_nearer, "three nodes", (3,)),
    "pool_alike": Measure(_pool_alike, "sum, mean or max", (1,)),
    "classes": _of_graph(lambda run, layer, nodes: len(np.unique(run.ideal(layer)[nodes]))),
    "nodes": _of_graph(lambda run, layer, nodes: len(nodes)),
    "edges": _of_graph(lambda run, layer, nodes: int(np.isin(run.graph.sources, nodes).sum())),
    "components": _of_graph(lambda run, layer, nodes: len(np.unique(run.structure.components()[nodes]))),
    "eigenvalues": _of_graph(lambda run, layer, nodes: _spectrum(run, nodes).values[::-1].tolist()),
    "main_eigenvalues": _of_graph(_main_eigenvalues),
    "degrees": _of_graph(lambda run, layer, nodes: sorted(run.structure.degrees[nodes].tolist())),
    "largest_clique": _of_graph(_largest_clique),
    "weights": Measure(_weight_count),
    "kernel_terms": Measure(_kernel_terms),
    "degree": _of_node(lambda run, layer, node: int(run.structure.degrees[node])),
    "tree_size": _of_node(lambda run, layer, node: int(trees_of(run).sizes([node], layer)[0])),
    "embedding": _of_node(lambda run, layer, node: run.embedding(layer)[node].tolist()),
    "closed_walks": _of_node(lambda run, layer, node: walks.ClosedWalks(run.structure, node, layer).count(layer)),
    "cycles": _of_node(_cycles),
    "anchor_distances": _of_node(_anchor_distances),
    "anchor_sets": Measure(lambda run, layer, of: len(_anchored(run).sets)),
    "kernel": Measure(_kernel, "two graphs, such as 'A A', or without 'of' A and B", (0, 2)),
    "negatives": _of_edge(lambda run, edge: _named(run, walkthrough(run).corruption(edge).negatives)),
    "rivals": _of_edge(_rivals),
    "rank": _of_edge(lambda run, edge: walkthrough(run).ranking("valid", edge).rank),
    "forced_ties": _of_edge(lambda run, edge: _named(run, walkthrough(run).ranking("valid", edge).forced)),
    "setting": Measure(_setting, "the name of one setting", (1,)),
}
