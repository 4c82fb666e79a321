"""Labels that are computed from the graph, such as the number of 6-cycles, to ask what a model can count."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.refinement import substructures
from explorer.refinement.patterns import Pattern, pattern_counts

MAX_PATTERN_SIZE = 12
#: As the help and the messages list them.
COMPUTED_NAMES = ("cycle:K", "clique:K", "cut-vertex", "cut-edge", "pattern:A-B,B-C", "triangles", "clustering")
#: The ones that a menu offers.
USUAL_COMPUTED_LABELS = ("clustering", "triangles", "cycle:4", "cycle:5", "cycle:6", "clique:4", "cut-vertex")
_PATTERNS = {"cycle": substructures.cycle_counts, "clique": substructures.clique_counts}


@dataclass(frozen=True)
class ComputedLabel:
    name: str
    #: What it is, as in "predict ... of each node".
    title: str
    of_nodes: Callable[[Graph], Array]
    #: How many nodes share one copy of the pattern. None for a share, of which a graph has the mean.
    pattern_size: int | None

    def values(self, graph: Graph, level: str) -> Array:
        """A value for each node, or each graph. Only that of a cut vertex is a mask: whether the node is one."""
        values = self.of_nodes(graph)
        if level == "node":
            return values
        # Summed from the smallest, so that renumbering the nodes cannot change the rounding.
        order = np.argsort(values, kind="stable")
        totals = np.bincount(graph.parts[order], values[order], minlength=graph.graph_count)
        if self.pattern_size is None:
            return totals / np.maximum(np.bincount(graph.parts, minlength=graph.graph_count), 1)
        return totals.astype(np.int64) // self.pattern_size


_PLAIN = (
    ComputedLabel("clustering", "the clustering coefficient", substructures.clustering, None),
    ComputedLabel("triangles", "the number of triangles", substructures.triangle_counts, 3),
    ComputedLabel("cut-vertex", "the cut vertices", substructures.cut_vertices, 1),
    ComputedLabel("cut-edge", "the number of cut edges", substructures.cut_edge_counts, 2),
)


def pattern_label(pattern: Pattern) -> ComputedLabel:
    name = "pattern:" + ",".join(f"{first}-{second}" for first, second in pattern.edges)
    return ComputedLabel(name, f"the number of {pattern.name}s", partial(pattern_counts, pattern=pattern), pattern.size)


def _written_pattern(text: str) -> Pattern:
    edges = [edge.split("-") for edge in text.replace(",", " ").split()]
    if not edges or any(len(ends) != 2 or "" in ends for ends in edges):
        raise ExplorerError(f"pattern:{text}: list its edges, as in pattern:a-b,b-c,c-a,c-d")
    return Pattern.from_edges((first, second) for first, second in edges)


def computed_label(name: str) -> ComputedLabel | None:
    """The label of this name, in any letter case, if it is a computed one."""
    name = name.strip().lower().replace("_", "-")
    pattern, _, size = name.partition(":")
    if pattern == "pattern" and size:
        return pattern_label(_written_pattern(size))
    if pattern not in _PATTERNS:
        return next((label for label in _PLAIN if label.name == name), None)
    if not size.strip().isdecimal() or not 3 <= int(size) <= MAX_PATTERN_SIZE:
        raise ExplorerError(f"{name}: give the number of nodes, from 3 to {MAX_PATTERN_SIZE}, as in {pattern}:5")
    nodes = int(size)
    count = partial(_PATTERNS[pattern], size=nodes)
    return ComputedLabel(f"{pattern}:{nodes}", f"the number of {nodes}-{pattern}s", count, nodes)
