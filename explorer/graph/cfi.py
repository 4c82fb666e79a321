"""The pairs of Cai, Fürer and Immerman (1992), which the WL tests separate only above the base graph's treewidth."""

from itertools import product

import numpy as np

from explorer.errors import ExplorerError, LimitError
from explorer.graph.graph import Graph

MOST_NODES = 20_000


def _cfi_graph(base: Graph, neighbours: list[list[int]], twisted: set[int], title: str) -> Graph:
    """A node for each even subset of each base node's edges. Two are joined when they agree on their common edge."""
    names: list[str] = []
    holding: dict[tuple[int, int, int], list[int]] = {}
    places = []
    for node, others in enumerate(neighbours):
        subsets = [bits for bits in product((0, 1), repeat=len(others)) if sum(bits) % 2 == 0]
        for number, bits in enumerate(subsets):
            for other, bit in zip(others, bits, strict=True):
                holding.setdefault((node, other, bit), []).append(len(names))
            names.append(f"{base.names[node]}.{number}")
            angle = 2 * np.pi * (number + 0.5) / len(subsets)
            places.append((node, np.sin(angle) * (len(subsets) > 1), -np.cos(angle) * (len(subsets) > 1)))
    edges = [
        (names[u], names[v])
        for (node, other, bit), members in holding.items()
        if node < other
        for u, v in product(members, holding.get((other, node, bit ^ ({node, other} == twisted)), []))
    ]
    positions = None
    if base.positions is not None:
        table = np.array(places)
        positions = 2.6 * base.positions[table[:, 0].astype(np.int64)] + 44 * table[:, 1:]
    return Graph.from_edges(edges, names, title=title, positions=positions)


def cfi_pair(base: Graph) -> tuple[Graph, Graph]:
    """Two graphs that are never isomorphic: the second has one edge of the base twisted. Attributes are dropped."""
    ends = {(min(u, v), max(u, v)) for u, v in zip(base.sources.tolist(), base.targets.tolist(), strict=True) if u != v}
    if not ends:
        raise ExplorerError("a CFI pair needs a base graph with an edge between two nodes")
    neighbours: list[list[int]] = [[] for _ in base.names]
    for u, v in sorted(ends):
        neighbours[u].append(v)
        neighbours[v].append(u)
    sizes = [2 ** min(max(len(others) - 1, 0), 40) for others in neighbours]
    if sum(sizes) > MOST_NODES or sum(sizes[u] * sizes[v] // 2 for u, v in ends) > 50 * MOST_NODES:
        raise LimitError(
            f"a base node of degree d becomes 2^(d−1) nodes, and CFI graphs are limited to {MOST_NODES:,} nodes and "
            f"{50 * MOST_NODES:,} edges"
        )
    title = f"CFI({base.title})" if base.title else "CFI"
    return _cfi_graph(base, neighbours, set(), title), _cfi_graph(base, neighbours, set(min(ends)), f"Twisted {title}")
