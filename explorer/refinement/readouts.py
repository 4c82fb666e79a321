"""From classes of nodes to classes of graphs."""

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.refinement import fingerprints

_POOLS = {"sum": fingerprints.multisets, "mean": fingerprints.distributions, "max": fingerprints.sets}


def pooled_classes(graph: Graph, classes: Array, readout: str) -> Array:
    """A class for each graph: equal where the histogram, distribution or set of its nodes' classes is."""
    return fingerprints.classes_of(_POOLS[readout](graph.parts, classes, graph.graph_count))
