"""The pairs of Cai, Fürer and Immerman (1992), which the WL tests separate only above the base graph's treewidth."""

from itertools import product

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.graph.graph import Graph

MAX_NODES = 20_000
MAX_EDGES = 1_000_000
#: The base drawing is spread out to make room for the gadgets.
_BASE_SCALE = 2.6
_GADGET_RADIUS = 44


def _gadget_offsets(count: int) -> Array:
    """Where the nodes that replace one base node are drawn: on a small circle around its place."""
    if count == 1:
        return np.zeros((1, 2))
    angles = 2 * np.pi * (np.arange(count) + 0.5) / count
    return _GADGET_RADIUS * np.column_stack([np.sin(angles), -np.cos(angles)])


def _cfi_graph(base: Graph, neighbours: list[list[int]], twisted: set[int], title: str) -> Graph:
    """Each base node becomes a gadget, with a node for each even subset of its edges.

    Nodes of neighbouring gadgets are joined when both or neither hold their common edge; across the `twisted` edge,
    when exactly one does.
    """
    names: list[str] = []
    drawing = []
    # For (base node, neighbour, bit): the nodes of the first's gadget that hold (1) or lack (0) the edge between them.
    members: dict[tuple[int, int, int], list[str]] = {}
    for node, others in enumerate(neighbours):
        subsets = [bits for bits in product((0, 1), repeat=len(others)) if sum(bits) % 2 == 0]
        for number, bits in enumerate(subsets):
            names.append(f"{base.names[node]}.{number}")
            for other, bit in zip(others, bits, strict=True):
                members.setdefault((node, other, bit), []).append(names[-1])
        if base.positions is not None:
            drawing.append(_BASE_SCALE * base.positions[node] + _gadget_offsets(len(subsets)))

    edges: list[tuple[str, str]] = []
    for (node, other, bit), own in members.items():
        if node < other:
            other_bit = 1 - bit if {node, other} == twisted else bit
            edges += product(own, members.get((other, node, other_bit), []))
    return Graph.from_edges(edges, names, title=title, positions=np.vstack(drawing) if drawing else None)


def cfi_pair(base: Graph) -> tuple[Graph, Graph]:
    """Two graphs that are never isomorphic: the second has one edge of the base twisted. Attributes are dropped."""
    ends = {(min(u, v), max(u, v)) for u, v in zip(base.sources.tolist(), base.targets.tolist(), strict=True) if u != v}
    if not ends:
        raise ExplorerError("a CFI pair needs a base graph with an edge between two nodes")
    neighbours: list[list[int]] = [[] for _ in base.names]
    for u, v in sorted(ends):
        neighbours[u].append(v)
        neighbours[v].append(u)
    # The exponent is capped so that a hub is refused without computing a huge power.
    sizes = [2 ** min(max(len(others) - 1, 0), 40) for others in neighbours]
    if sum(sizes) > MAX_NODES or sum(sizes[u] * sizes[v] // 2 for u, v in ends) > MAX_EDGES:
        raise LimitError(
            f"a base node of degree d becomes 2^(d−1) nodes, and CFI graphs are limited to {MAX_NODES:,} nodes and "
            f"{MAX_EDGES:,} edges"
        )
    title = f"CFI({base.title})" if base.title else "CFI"
    untwisted = _cfi_graph(base, neighbours, set(), title)
    twisted = _cfi_graph(base, neighbours, set(min(ends)), f"Twisted {title}")
    return untwisted, twisted
