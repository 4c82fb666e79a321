"""Families of graphs, each from a few numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError, LimitError
from explorer.graph.graph import Graph
from explorer.graph.parts import merge_parallel

MAX_GENERATED = 10_000_000
#: The distance between neighbours in a drawing.
_STEP = 80.0


def numbered(count: int, sources: Any, targets: Any, title: str, positions: Array | None = None) -> Graph:
    """A graph on the nodes "0", "1", ..."""
    return Graph(
        tuple(map(str, range(count))), np.asarray(sources), np.asarray(targets), positions=positions, title=title
    )


def ring(count: int) -> Array:
    """Places on a circle, clockwise from the top."""
    angles = 2 * np.pi * np.arange(count) / max(count, 1)
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * _STEP * max(0.8, count / (2 * np.pi))


def _check_size(size: float) -> None:
    if size > MAX_GENERATED:
        raise LimitError(f"a generated graph is limited to {MAX_GENERATED:,} nodes and as many edges")


def path(nodes: int) -> Graph:
    """A long path is drawn in rows that run right and left by turns."""
    steps = np.arange(nodes)
    row_length = max(12, int(np.sqrt(2 * nodes)))
    rows, places = np.divmod(steps, row_length)
    columns = np.where(rows % 2 == 1, row_length - 1 - places, places)
    return numbered(nodes, steps[:-1], steps[1:], f"Path {nodes}", np.column_stack([columns, rows]) * _STEP)


def cycle(nodes: int) -> Graph:
    return numbered(nodes, np.arange(nodes), (np.arange(nodes) + 1) % nodes, f"Cycle {nodes}", ring(nodes))


def star(leaves: int) -> Graph:
    positions = np.vstack([[0, 0], ring(leaves) * 1.3])
    return numbered(leaves + 1, np.zeros(leaves), np.arange(1, leaves + 1), f"Star {leaves}", positions)


def complete(nodes: int) -> Graph:
    _check_size(nodes * (nodes - 1) / 2)
    sources, targets = np.triu_indices(nodes, 1)
    return numbered(nodes, sources, targets, f"Complete {nodes}", ring(nodes))


def grid(rows: int, columns: int) -> Graph:
    _check_size(2 * rows * columns)
    cells = np.arange(rows * columns).reshape(rows, columns)
    # Each cell is joined to the one on its right, and to the one below.
    sources = np.append(cells[:, :-1], cells[:-1])
    targets = np.append(cells[:, 1:], cells[1:])
    positions = np.column_stack([cells.ravel() % columns, cells.ravel() // columns]) * _STEP
    return numbered(cells.size, sources, targets, f"Grid {rows} × {columns}", positions)


def tree(branching: int, depth: int) -> Graph:
    _check_size(branching ** min(depth, 30))
    sizes = [branching**level for level in range(depth + 1)]
    children = np.arange(1, sum(sizes))
    spread = sizes[-1] * _STEP * 0.7
    drop = max(_STEP, spread / 2.5 / max(depth, 1))
    levels = []
    for level, size in enumerate(sizes):
        across = (np.arange(size) + 0.5) / size * spread
        levels.append(np.column_stack([across, np.full(size, level * drop)]))
    return numbered(sum(sizes), (children - 1) // branching, children, f"Tree {branching}, {depth}", np.vstack(levels))


def random_graph(nodes: int, edges: int, seed: int) -> Graph:
    """Uniform among the simple graphs with exactly so many edges."""
    pairs = nodes * (nodes - 1) // 2
    if edges > pairs:
        raise ExplorerError(f"{nodes} nodes have room for only {pairs:,} edges")
    chosen = np.random.default_rng(seed).choice(pairs, edges, replace=False)
    # The pair (u, v) with u < v has the number v (v - 1) / 2 + u; this solves for v.
    targets = ((1 + np.sqrt(1 + 8 * chosen)) / 2).astype(np.int64)
    return numbered(nodes, chosen - targets * (targets - 1) // 2, targets, f"Random {nodes}, {edges}")


def regular(nodes: int, degree: int, seed: int) -> Graph:
    import networkx as nx

    _check_size(nodes * degree / 2)
    if degree >= nodes or nodes * degree % 2:
        raise ExplorerError("a regular graph needs a degree below its size, and an even product of the two")
    # Pairing stubs at random rarely succeeds for dense graphs, so those come as complements.
    dense = 2 * degree > nodes
    drawn = nx.random_regular_graph(nodes - 1 - degree if dense else degree, nodes, seed)
    edges = (nx.complement(drawn) if dense else drawn).edges
    return Graph.from_edges(edges, range(nodes), title=f"{degree}-regular {nodes}")


def skip_links(nodes: int, skip: int) -> Graph:
    """A cycle with each node joined to the one `skip` further on."""
    if skip >= nodes:
        raise ExplorerError("the skip must be shorter than the cycle")
    steps = np.arange(nodes)
    targets = np.append(steps + 1, steps + skip) % nodes
    graph = numbered(nodes, np.tile(steps, 2), targets, f"C({nodes}, {skip})", ring(nodes))
    return replace(merge_parallel(graph), notes=())


@dataclass(frozen=True)
class Generator:
    title: str
    build: Callable[..., Graph]
    #: Each argument's name, with its default, least and greatest value.
    arguments: dict[str, tuple[int, int, int]]


_MAX_NODES = 1_000_000
_SEED = (0, 0, 2**31 - 1)
GENERATORS = (
    Generator("Path", path, {"nodes": (6, 1, _MAX_NODES)}),
    Generator("Cycle", cycle, {"nodes": (6, 3, _MAX_NODES)}),
    Generator("Star", star, {"leaves": (5, 1, _MAX_NODES)}),
    Generator("Complete", complete, {"nodes": (4, 1, 4000)}),
    Generator("Grid", grid, {"rows": (4, 1, 2000), "columns": (5, 1, 2000)}),
    Generator("Tree", tree, {"branching": (2, 2, 1000), "depth": (3, 1, 22)}),
    Generator("Random", random_graph, {"nodes": (16, 1, _MAX_NODES), "edges": (22, 0, MAX_GENERATED), "seed": _SEED}),
    Generator("Regular", regular, {"nodes": (12, 2, 100_000), "degree": (3, 1, 100), "seed": _SEED}),
    Generator("Skip links", skip_links, {"nodes": (11, 4, _MAX_NODES), "skip": (2, 2, _MAX_NODES)}),
)
