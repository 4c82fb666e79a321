"""Places for what is written beside nodes, so that nothing overlaps or is cut off."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.scene.items import Boxes, Item, Rect, Texts
from explorer.scene.lettering import text_width
from explorer.scene.palette import translucent

LABEL_SIZE = 11.0
#: Directions from a node in degrees, clockwise from the right, in the order in which they are tried.
BELOW_FIRST = (90, -90, 0, 180, 45, 135, -45, -135)
ABOVE_RIGHT_FIRST = (-45, -22, -68, 0, -90, -135, -112, -158, 180, 22, 45, 158, 135, 68, 112, 90)
ABOVE_FIRST = (-90, 90, -45, -135, 45, 135, 0, 180)
#: An edge that leaves a node at a wider angle than this from a label is not in its way.
_CLEAR_OF_EDGES = np.cos(np.radians(55))
_LOOP_DIRECTION = -0.6, -0.8


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None]


def is_bold(names: Sequence[str]) -> bool:
    return all(len(name) < 3 for name in names)


def size_within(names: Sequence[str], radius: float, inner_radius: float | None = None) -> float | None:
    """The size of type at which every name fits on its node; None if that is too small to read."""
    bold = is_bold(names)
    widest = max(text_width(name, 1, bold) for name in names)
    inner_radius = inner_radius or radius
    fitting = min(1.5 * inner_radius, 1.8 * inner_radius / max(widest, 0.1))
    if fitting < LABEL_SIZE:
        return None
    return min(fitting, max(0.8 * radius, LABEL_SIZE))


class LabelRoom:
    """The free space around `nodes`, which are served in their order. What has been placed stays an obstacle."""

    def __init__(self, graph: Graph, points: Array, radius: float, nodes: Array, bounds: Rect | None) -> None:
        self._points, self._radius, self._nodes, self._bounds = points, radius, nodes, bounds
        self._centres = np.zeros((0, 2))
        self._halves = np.zeros((0, 2))
        is_served = np.zeros(graph.node_count, dtype=bool)
        is_served[nodes] = True
        edges = np.flatnonzero(is_served[graph.sources] | is_served[graph.targets])
        self._near_ends = np.concatenate([graph.sources[edges], graph.targets[edges]])
        far_ends = np.concatenate([graph.targets[edges], graph.sources[edges]])
        self._edge_directions = unit(points[far_ends] - points[self._near_ends])
        self._edge_directions[self._near_ends == far_ends] = _LOOP_DIRECTION

    def _is_free(self, centres: Array, half: Array) -> Array:
        gaps = np.abs(centres[:, None] - self._centres) - half - self._halves
        return (gaps >= 0).any(axis=2).all(axis=1)

    def _count_covered(self, nodes: Array, centres: Array, half: Array) -> Array:
        gaps = np.maximum(np.abs(centres[:, None] - self._points[nodes]) - half, 0)
        return np.count_nonzero(np.hypot(gaps[..., 0], gaps[..., 1]) < self._radius, axis=1)

    def place(
        self,
        node: int,
        size: tuple[float, float],
        angles: Sequence[int],
        gap: float,
        most_covered: int = 0,
        spared: Sequence[int] = (),
    ) -> Array | None:
        """The centre of a box beside the node and, if it can be, off its edges. None if there is no room for it.

        It may hide up to `most_covered` nodes, but none of the `spared`.
        """
        half = np.array(size) / 2
        directions = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
        reach = self._radius + gap + np.abs(directions) @ half
        centres = self._points[node] + directions * reach[:, None]
        if self._bounds is not None:
            corner, extent = np.array(self._bounds[:2]), np.array(self._bounds[2:])
            if (2 * half > extent).any():
                return None
            centres = centres.clip(corner + half, corner + extent - half)
        is_beside = (np.abs(centres - self._points[node]) < half + self._radius + 2 * gap + 1).all(axis=1)
        covered = self._count_covered(self._nodes, centres, half)
        is_beside &= self._count_covered(np.array([node, *spared]), centres, half) == 0
        possible = is_beside & self._is_free(centres, half) & (covered <= most_covered)
        if not possible.any():
            return None
        edges = self._edge_directions[self._near_ends == node]
        crowding = (edges @ directions.T).max(axis=0, initial=_CLEAR_OF_EDGES).round(6)
        centre = centres[np.argmin(np.where(possible, crowding + covered, np.inf))]
        self._centres = np.vstack([self._centres, centre])
        self._halves = np.vstack([self._halves, half])
        return centre

    def write(self, texts: Mapping[int, str], angles: Sequence[int], colour: int, background: int) -> list[Item]:
        """Each text for which there is room, on a patch that keeps edges from running through it."""
        # A small dot can show through a patch. A larger node may have its own name on it.
        most_covered = 1 if self._radius < 6 else 0
        gap = max(2 + 0.25 * self._radius, 5)
        centres = []
        sizes = []
        written = []
        for node in self._nodes.tolist():
            if not texts.get(node):
                continue
            size = text_width(texts[node], LABEL_SIZE) + 4, 1.2 * LABEL_SIZE
            centre = self.place(node, size, angles, gap, most_covered)
            if centre is not None:
                centres.append(centre)
                sizes.append(size)
                written.append(texts[node])
        if not written:
            return []
        patches = np.hstack([np.array(centres) - np.array(sizes) / 2, sizes])
        return [
            Boxes(patches, translucent(background, 0.72), rounding=3),
            Texts(np.array(centres), written, LABEL_SIZE, colour, "middle"),
        ]
