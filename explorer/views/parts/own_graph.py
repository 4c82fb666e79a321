"""Of two graphs, only the one that holds a node, which can then be drawn twice as large."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Array
from explorer.graph.parts import part
from explorer.scene.drawing import Look, fit, spacing
from explorer.scene.items import Rect
from explorer.scene.page import Page
from explorer.views.base import Context
from explorer.views.graph import draw_graph
from explorer.views.parts.cells import local_name
from explorer.views.parts.focus import small_drawing


def own_nodes(context: Context, node: int) -> Array:
    """Those of its graph where there are two, and else all."""
    parts = context.graph.parts
    return np.flatnonzero(parts == parts[node]) if context.graph.graph_count == 2 else np.arange(len(parts))


def draw_own_graph(page: Page, area: Rect, context: Context, look: Look, node: int) -> None:
    """`look` is for all the nodes."""
    graph = context.graph
    nodes = own_nodes(context, node)
    positions = context.positions[nodes]
    if graph.graph_count == 2:
        side = int(graph.parts[node])
        look = look.of_part(graph, side)
        graph = replace(part(graph, side), names=tuple(local_name(context, each) for each in nodes.tolist()))
    radius = None
    if not look.show_names:  # smaller nodes leave the edges and their marks in sight
        radius = float(np.clip(0.18 * spacing(positions) * fit(positions, area)[0], 1.6, 10))
    small_drawing(page, lambda drawing: draw_graph(drawing, area, graph, positions, look, nodes, radius))
