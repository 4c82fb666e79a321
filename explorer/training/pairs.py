"""Samples pairs of nodes, each once, with whether they share a community or how far apart they are."""

import numpy as np

from explorer import progress
from explorer.analysis.targets import Target, column_target
from explorer.arrays import Array, class_count
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.training.splits import stream
from explorer.training.targets import PAIR_TARGETS, resolved_label, simple_networkx, usual_label

MAX_PAIRS = 8000
_MAX_SOURCES = 400


def _sampled(groups: Array, random: np.random.Generator, *, within: bool) -> Array:
    """Distinct pairs of items, uniform among those within a group or among those between groups."""
    order = np.argsort(groups, kind="stable")
    places = np.arange(len(groups))
    group_ends = np.cumsum(np.bincount(groups))[groups[order]]
    # In that order, each item pairs with a range of later items. `before` numbers all those pairs without listing them.
    starts, stops = (places + 1, group_ends) if within else (group_ends, len(groups))
    before = np.concatenate([[0], np.cumsum(stops - starts)])
    chosen = random.choice(before[-1], min(before[-1], MAX_PAIRS // 2), replace=False)
    first = np.searchsorted(before, chosen, "right") - 1
    return np.column_stack([order[first], order[starts[first] + chosen - before[first]]])


def _same_group(name: str, nodes: Array, groups: Array, random: np.random.Generator) -> Target:
    if class_count(groups) < 2:
        raise ExplorerError(f"{name!r} has only one class, so every pair shares it and there is nothing to learn")
    same = _sampled(groups, random, within=True)
    different = _sampled(groups, random, within=False)
    count = min(len(same), len(different))
    if not count:
        raise ExplorerError(f"no two nodes share {name!r}, so there is nothing to learn")
    pairs = nodes[np.vstack([different[:count], same[:count]])]
    return Target("pair", name, pairs, np.repeat([0, 1], count), ("different", "same"))


def _distances(graph: Graph, random: np.random.Generator) -> Target:
    """Connected pairs only, with direction ignored."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    count = graph.node_count
    matrix = csr_array((np.ones(graph.edge_count), (graph.sources, graph.targets)), shape=(count, count))
    sources = random.permutation(count)[:_MAX_SOURCES]
    done = np.zeros(count, dtype=bool)
    rows = []
    for number, source in enumerate(sources):
        progress.report("Measuring distances", number / len(sources))
        hops = dijkstra(matrix, directed=False, indices=source, unweighted=True)
        done[source] = True
        others = random.permutation(np.flatnonzero(np.isfinite(hops) & ~done))[: MAX_PAIRS // len(sources)]
        rows += [(source, other, hops[other]) for other in others]
    table = np.array(rows).reshape(-1, 3)
    return Target("pair", "distance", table[:, :2].astype(np.int64), table[:, 2])


def pair_target(graph: Graph, label: str | None, seed: int) -> tuple[Target, str]:
    """The target, whose items are rows of two nodes, and the goal in words. Both answers are equally frequent."""
    import networkx as nx

    random = stream(seed, "pairs")
    name = resolved_label(graph, label or usual_label(graph.node_data) or "community", PAIR_TARGETS)
    if name in graph.node_data:
        known = column_target("node", name, graph.node_data[name])
        groups = np.unique(known.values, return_inverse=True)[1]
        return _same_group(name, known.items, groups, random), f"tell whether two nodes share {name!r}"
    if name == "distance":
        return _distances(graph, random), "predict the distance between two nodes"
    progress.report("Finding communities")
    groups = np.zeros(graph.node_count, dtype=np.int64)
    for number, members in enumerate(nx.community.louvain_communities(simple_networkx(graph), seed=seed)):
        groups[list(members)] = number
    goal = f"tell whether two nodes share one of the {class_count(groups):,} communities that Louvain finds"
    return _same_group(name, np.arange(graph.node_count), groups, random), goal
