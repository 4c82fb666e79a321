"""Small pictures of a collection's graphs, for its table."""

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.layout import initial_positions
from explorer.scene.elements import element_fills
from explorer.scene.items import Item, Lines, Marks
from explorer.scene.molecules import has_straight_bonds
from explorer.scene.palette import Theme

#: A larger graph would be a blot, and slow to lay out.
MAX_THUMBNAIL_NODES = 400
_MARGIN = 4


def _lying(positions: Array) -> Array:
    """Turned so that the longer side is across."""
    width, height = np.ptp(positions, axis=0)
    return positions if width >= height else positions[:, ::-1] * [1, -1]


def _thumbnail(graph: Graph, size: tuple[int, int], theme: Theme) -> list[Item]:
    """A molecule is its skeletal formula, with a dot for each atom other than carbon."""
    if not 0 < graph.node_count <= MAX_THUMBNAIL_NODES:
        return []
    points = _lying(initial_positions(graph))
    half_extent = np.maximum(np.ptp(points, axis=0) / 2, 1e-9)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    room = np.array(size) / 2
    points = room + (points - centre) * np.min((room - _MARGIN) / half_extent)
    lines = Lines(np.hstack([points[graph.sources], points[graph.targets]]), theme.edge, 1.0)
    if not has_straight_bonds(graph):
        return [lines, Marks(points, 1.8, theme.accent)]
    fills = element_fills(graph, 0)
    return [lines, Marks(points[fills != 0], 2.2, fills[fills != 0])]


def thumbnails(graphs: Graph, size: tuple[int, int], theme: Theme) -> list[list[Item]]:
    """The items of a picture of each graph."""
    return [_thumbnail(part(graphs, number), size, theme) for number in range(graphs.graph_count)]
