"""Edits of a document. Nodes are numbered through both drawings, as the selection is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph, edits
from explorer.graph.graph import COLOUR
from explorer.graph.parts import part, subgraph
from explorer.layout import EDGE_LENGTH, automatic_layout
from explorer.workspace.document import Document, Drawing


def by_side(document: Document, nodes: Sequence[int] | Array) -> Iterator[tuple[int, Array]]:
    """Each side that holds some of the nodes, with their numbers there."""
    numbers = np.asarray(nodes, dtype=np.int64)
    for side, graph in enumerate(document.graphs):
        local = numbers - document.offset(side)
        local = local[(local >= 0) & (local < graph.node_count)]
        if len(local):
            yield side, local


def with_graph(document: Document, side: int, graph: Graph) -> Document:
    """Another graph on the same nodes."""
    drawing = document.drawings[side]
    return document if graph is drawing.graph else document.with_drawing(side, replace(drawing, graph=graph))


def _edit_nodes(document: Document, nodes: Sequence[int], edit: Callable[[Graph, Array], Graph]) -> Document:
    for side, local in by_side(document, nodes):
        document = with_graph(document, side, edit(document.graphs[side], local))
    return document


def add_node(document: Document, side: int, place: ArrayLike, node_type: str | None = None) -> Document:
    drawing = document.drawings[side]
    positions = np.vstack([drawing.positions, np.asarray(place)])
    return document.with_drawing(side, Drawing(edits.add_node(drawing.graph, node_type), positions))


def free_place(drawing: Drawing, near: int | None) -> Array:
    """The roomiest of the places one edge away from a node: by default, from the last one."""
    if not len(drawing.positions):
        return np.zeros(2)
    angles = np.arange(12) * np.pi / 6
    centre = drawing.positions[-1 if near is None else near]
    places = centre + EDGE_LENGTH * np.column_stack([np.cos(angles), np.sin(angles)])
    room = [np.hypot(*(drawing.positions - place).T).min().round(3) for place in places]
    return places[int(np.argmax(room))]


def join(document: Document, nodes: Sequence[int], relation: str | None = None) -> Document:
    """An edge from each node to the next."""
    for source, target in pairwise(nodes):
        side, start = document.locate(source)
        other_side, end = document.locate(target)
        if side != other_side:
            raise ExplorerError("an edge cannot join graph A to graph B")
        document = with_graph(document, side, edits.add_edge(document.graphs[side], start, end, relation))
    return document


def remove_nodes(document: Document, nodes: Sequence[int] | Array) -> Document:
    for side, local in list(by_side(document, nodes)):
        drawing = document.drawings[side]
        kept = Drawing(edits.remove_nodes(drawing.graph, local), np.delete(drawing.positions, local, axis=0))
        document = document.with_drawing(side, kept)
    return document


def move(document: Document, nodes: Sequence[int] | Array, shift: ArrayLike) -> Document:
    drawings = list(document.drawings)
    for side, local in by_side(document, nodes):
        positions = drawings[side].positions.copy()
        positions[local] += shift
        drawings[side] = replace(drawings[side], positions=positions)
    return replace(document, drawings=tuple(drawings))


def rename(document: Document, node: int, name: str) -> Document:
    return _edit_nodes(document, [node], lambda graph, local: edits.rename(graph, int(local[0]), name))


def paint(document: Document, nodes: Sequence[int], colour: str | None) -> Document:
    """Painting makes the colours an input, even where the user had chosen others."""
    document = _edit_nodes(document, nodes, lambda graph, local: edits.paint(graph, local, colour))
    chosen = document.settings.features
    if colour is None or chosen is None or COLOUR in chosen:
        return document
    return document.with_settings(features=(COLOUR, *chosen))


def set_type(document: Document, nodes: Sequence[int], node_type: str | None) -> Document:
    return _edit_nodes(document, nodes, lambda graph, local: edits.set_type(graph, local, node_type))


def set_directed(document: Document, directed: bool) -> Document:
    drawings = (replace(drawing, graph=edits.set_directed(drawing.graph, directed)) for drawing in document.drawings)
    return document.with_drawings(tuple(drawings))


def excerpt(drawing: Drawing, nodes: Array) -> Drawing:
    return Drawing(subgraph(drawing.graph, nodes), drawing.positions[nodes])


def paste(document: Document, side: int, pasted: Drawing) -> Document:
    """The pasted nodes stand to the right of those that are there."""
    drawing = document.drawings[side]
    positions = pasted.positions
    if len(drawing.positions) and len(positions):
        right = drawing.positions[:, 0].max() + EDGE_LENGTH - positions[:, 0].min()
        positions = positions + np.array([right, drawing.positions[:, 1].mean() - positions[:, 1].mean()])
    whole = Drawing(edits.append(drawing.graph, pasted.graph), np.vstack([drawing.positions, positions]))
    return document.with_drawing(side, whole)


def neighbourhood_layout(graph: Graph, nodes: Array, hops: int) -> tuple[Array, Array, int]:
    """The nodes near the given ones, a layout of them alone, and their radius.

    That is the largest from 1 to `hops` that leaves a node out.
    """
    near = edits.neighbourhood(graph, nodes, 1)
    radius = 1
    while radius < hops:
        wider = edits.neighbourhood(graph, near, 1)
        if len(wider) == graph.node_count:
            break
        radius = hops if len(wider) == len(near) else radius + 1
        near = wider
    return near, automatic_layout(subgraph(graph, near)), radius


def picked_drawings(collection: Graph, numbers: Sequence[int]) -> tuple[Drawing, ...]:
    """Graphs of a collection; without numbers, all of it as one drawing."""
    return tuple(Drawing.of(part(collection, number)) for number in numbers) or (Drawing.of(collection),)


def find_nodes(document: Document, text: str) -> list[int]:
    """The nodes of just that name or, without any, those whose name holds the text in any letter case."""
    own_names = (name for graph in document.graphs for name in graph.names)
    known_as = list(zip(own_names, document.whole.names, document.whole.captions, strict=True))
    exact = [node for node, names in enumerate(known_as) if text in names]
    wanted = text.casefold()
    return exact or [node for node, names in enumerate(known_as) if wanted in "\n".join(names).casefold()]
