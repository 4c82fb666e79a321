"""Every graph of up to seven nodes, plain or painted, once each up to isomorphism.

The plain ones are those of Read and Wilson's An Atlas of Graphs, which networkx holds.
"""

import itertools
from functools import cache

import numpy as np

from explorer import progress
from explorer.arrays import Array
from explorer.errors import LimitError
from explorer.formats import collection_names
from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR

MAX_NODES = 7
#: Paintings of one size, before those that are symmetric are dropped. Two colours fit at seven nodes, three at six.
MAX_PAINTINGS = 200_000
PAINTS = ("sky", "orange", "green", "yellow", "blue", "red")


@cache
def _atlas() -> dict[int, list[Array]]:
    """The edges of each graph, by its number of nodes."""
    import networkx as nx

    found: dict[int, list[Array]] = {}
    for graph in nx.graph_atlas_g():
        found.setdefault(len(graph), []).append(np.array(list(graph.edges), dtype=np.int64).reshape(-1, 2))
    return found


def _paintings(edges: Array, orders: Array, every: Array) -> Array:
    """Of the paintings that an automorphism maps onto each other, the first."""
    size = orders.shape[1]
    adjacent = np.zeros((size, size), dtype=bool)
    adjacent[edges[:, 0], edges[:, 1]] = adjacent[edges[:, 1], edges[:, 0]] = True
    automorphisms = orders[adjacent[orders[:, edges[:, 0]], orders[:, edges[:, 1]]].all(axis=1)]
    codes = every @ ((int(every.max()) + 1) ** np.arange(size)[::-1])[automorphisms].T
    return every[codes.min(axis=1) == np.arange(len(every))]


def all_graphs(size: int, colours: int = 1) -> Graph:
    """The collection of all graphs with so many nodes, each painted in every way with up to so many colours."""
    shapes = _atlas()[size]
    if len(shapes) * colours**size > MAX_PAINTINGS:
        raise LimitError(f"{colours} colours on {size} nodes are past the limit of {MAX_PAINTINGS:,} paintings")
    node_data = {}
    if colours > 1:
        orders = np.array(list(itertools.permutations(range(size))))
        every = np.array(list(itertools.product(range(colours), repeat=size)))
        painted = []
        for number, edges in enumerate(shapes):
            progress.report(f"Painting the graphs of {size} nodes", number / len(shapes))
            painted.append(_paintings(edges, orders, every))
        shapes = [edges for edges, paintings in zip(shapes, painted, strict=True) for _ in range(len(paintings))]
        node_data[COLOUR] = Column(np.concatenate(painted).ravel(), PAINTS[:colours])
    starts = size * np.arange(len(shapes) + 1)
    ends = np.concatenate(shapes) + np.repeat(starts[:-1], list(map(len, shapes)))[:, None]
    return Graph(
        collection_names([size] * len(shapes)),
        ends[:, 0].copy(),
        ends[:, 1].copy(),
        node_data=node_data,
        part_starts=starts,
        default_features=tuple(node_data),
        title=f"Graphs of {size} nodes",
    )
