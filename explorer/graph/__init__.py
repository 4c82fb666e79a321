"""The immutable, array-backed graph, with its edits and generators."""

from explorer.graph.column import Column
from explorer.graph.graph import Graph

__all__ = ["Column", "Graph"]
