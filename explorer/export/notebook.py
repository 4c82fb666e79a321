"""Drawings of graphs for notebooks. Of a large graph only a part is drawn, so that the notebook stays light."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.export import html
from explorer.graph import Graph
from explorer.graph.parts import subgraph
from explorer.layout import initial_positions
from explorer.prose import counted
from explorer.scene.drawing import Look
from explorer.scene.items import SHAPES, Highlight, Overlay, Scene
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import HUES, LIGHT, ClassStyles
from explorer.views.graph import draw_graph

MAX_NODES = 300
MAX_EDGES = 900
MAX_GRAPHS = 6
MAX_LAYERS = 8
_MAX_NAMED_NODES = 50
_WIDTH = 720


@dataclass(frozen=True)
class _Panel:
    title: str
    #: The numbers of the drawn nodes in the whole graph.
    nodes: Array
    graph: Graph
    positions: Array


def _nearest(graph: Graph, centre: int, count: int) -> Array:
    """The nodes that are the fewest steps from `centre`, and then those of other components."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    shape = (graph.node_count, graph.node_count)
    adjacency = csr_array((np.ones(graph.edge_count), (graph.sources, graph.targets)), shape=shape)
    reached = breadth_first_order(adjacency, centre, directed=False, return_predecessors=False)
    others = np.setdiff1d(np.arange(graph.node_count), reached)
    return np.concatenate([reached, others])[:count]


def _panel(whole: Graph, number: int, panel_count: int, selection: Sequence[int]) -> _Panel:
    nodes = np.flatnonzero(whole.parts == number)
    graph = subgraph(whole, nodes)
    max_nodes = MAX_NODES // panel_count
    max_edges = MAX_EDGES // panel_count
    if graph.node_count > max_nodes or graph.edge_count > max_edges:
        selected = np.flatnonzero(np.isin(nodes, selection))
        kept = _nearest(graph, int(selected[0]) if len(selected) else 0, max_nodes // 3)
        while len(kept) > 1 and subgraph(graph, kept).edge_count > max_edges:
            kept = kept[: len(kept) * 3 // 4]
        nodes = nodes[kept]
        graph = subgraph(graph, kept)
    title = ""
    if whole.graph_count > 1 and graph.node_count:
        prefix = graph.names[0].partition(":")[0]
        title = prefix if prefix in ("A", "B") else f"Graph {number}"
        graph = replace(graph, names=tuple(name.removeprefix(f"{prefix}:") for name in graph.names))
    return _Panel(title, nodes, graph, initial_positions(graph))


class Sketch:
    """A graph, or some graphs of a collection, laid out once and then drawn in any colouring."""

    def __init__(self, graph: Graph, selection: Sequence[int] = (), graphs: Sequence[int] = ()) -> None:
        """The `selection` of nodes is ringed. `graphs` are those to draw: by default the selection's, or the first."""
        self._graph = graph
        self._selection = selection
        if not graphs and selection and graph.graph_count > 2:
            graphs = np.unique(graph.parts[list(selection)]).tolist()
        graphs = graphs or range(min(graph.graph_count, MAX_GRAPHS))
        self._panels = [_panel(graph, number, len(graphs), selection) for number in graphs]

    def scene(self, classes: Array, styles: ClassStyles, show_classes: bool = True) -> Scene:
        page = Page(_WIDTH, LIGHT)
        across = min(len(self._panels), 3)
        width = page.inner_width / across
        height = 210 if across == 3 or self._graph.node_count <= 16 else 340
        for number, panel in enumerate(self._panels):
            row, column = divmod(number, across)
            left = page.margin + column * width
            top = page.margin + row * height
            page.y = top + height
            if not panel.graph.node_count:
                continue
            ring = Highlight(LIGHT.accent, nodes=np.flatnonzero(np.isin(panel.nodes, self._selection)))
            has_room = panel.graph.node_count <= _MAX_NAMED_NODES // across
            look = Look(LIGHT, classes[panel.nodes], styles, Overlay(highlights=(ring,)), show_classes, has_room)
            page.text(left + 2, top + 7, panel.title, SMALL + 1, LIGHT.muted, bold=True)
            draw_graph(page, (left, top, width, height), panel.graph, panel.positions, look)
        return page.scene()

    def caveat(self) -> str:
        """A block that says what was left out, or nothing."""
        drawn = sum(len(panel.nodes) for panel in self._panels)
        if drawn == self._graph.node_count:
            return ""
        part = f"{drawn:,} of the {self._graph.node_count:,} nodes"
        if self._graph.graph_count > 2:
            part += f", in {len(self._panels)} of the {self._graph.graph_count:,} graphs"
        return html.note(f"The picture shows {part}. explorer.figure draws them all.")


def _key(meaning: str, class_count: int) -> str:
    text = f"A colour and shape mark {meaning}."
    if class_count > len(HUES) * len(SHAPES):
        text += " With so many classes, the marks repeat."
    return html.note(text)


def plain_picture(graph: Graph, selection: Sequence[int] = ()) -> str:
    """The graph with all nodes in one colour."""
    if not graph.node_count:
        return ""
    sketch = Sketch(graph, selection)
    scene = sketch.scene(np.zeros(graph.node_count, dtype=np.int64), ClassStyles(), show_classes=False)
    return html.picture(scene, graph.summary()) + sketch.caveat()


def layers_picture(run: Run, last_layer: int, selection: Sequence[int] = (), graphs: Sequence[int] = ()) -> str:
    """The graph coloured by class, with a slider over the layers. Of many layers, the first few and the last."""
    if not run.graph.node_count:
        return ""
    sketch = Sketch(run.graph, selection, graphs)
    styles = ClassStyles.of(run.structure)
    layers = [*range(min(last_layer, MAX_LAYERS - 1)), last_layer]
    if run.runs_user_code:
        titles = [f"At {run.layer_name(k)}: {counted(run.actual_count(k), 'distinct row')}" for k in layers]
        scenes = [sketch.scene(run.actual(layer), styles) for layer in layers]
        meaning = _key(f"nodes with the same row in {run.label}", run.actual_count(last_layer))
        return html.slider(list(zip(titles, scenes, strict=True))) + meaning + sketch.caveat()
    if not run.model.has_ideal:
        scene = sketch.scene(run.actual(last_layer), styles)
        meaning = _key("nodes with the same output", run.actual_count(last_layer))
        return html.picture(scene, f"The output of {run.label}") + meaning + sketch.caveat()
    frames = []
    for layer in layers:
        title = f"Layer {layer}: {counted(run.refinement.count(layer), 'ideal class', 'ideal classes')}"
        frames.append((title, sketch.scene(run.ideal(layer), styles)))
    meaning = _key("an ideal class: nodes that no weights can tell apart", run.refinement.count(last_layer))
    return html.slider(frames) + meaning + sketch.caveat()
