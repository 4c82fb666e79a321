"""The Graph menu. With it, all that the mouse can draw can be drawn from the keyboard."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph, edits
from explorer.graph.parts import shuffled
from explorer.layout import automatic_layout
from explorer.ui.canvas.strip import names_in
from explorer.ui.menus.edit import has_selection
from explorer.ui.menus.file import has_nodes
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import ask_text
from explorer.workspace import editing
from explorer.workspace.document import Drawing

if TYPE_CHECKING:
    from explorer.ui.window import Window

_NUDGE = 12
_DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


def _has_two(window: Window) -> bool:
    return len(window.session.document.drawings) == 2


def _is_directed(window: Window) -> bool:
    return any(graph.directed for graph in window.session.document.graphs)


def _toggle_second(window: Window) -> None:
    window.session.set_second(
        None if _has_two(window) else Drawing(), "Remove graph B" if _has_two(window) else "Add graph B"
    )


def _shuffled_copy(window: Window) -> None:
    drawing = window.session.document.drawings[0]
    copy = shuffled(replace(drawing.graph, positions=drawing.positions), window.session.settings.seed)
    window.session.set_second(Drawing.of(replace(copy, title="Shuffled copy")), "Add a shuffled copy")


def _toggle_direction(window: Window) -> None:
    window.session.edit(editing.set_directed(window.session.document, not _is_directed(window)), "Switch direction")


def _lay_out(window: Window) -> None:
    session, side = window.session, window.session.side
    graph = session.document.graphs[side]

    def done(positions: Array) -> None:
        if session.document.graphs[side : side + 1] == (graph,):
            session.edit(session.document.with_drawing(side, Drawing(graph, positions)), "Lay out")
            window.stage.canvases[side].show_focus(None)

    session.start(automatic_layout, graph, done=done, activity="Laying out", key="layout")


def _add_node(window: Window) -> None:
    """Beside the selected node and joined to it, so that the one key draws a path."""
    session = window.session
    toolbox = window.stage.toolbox
    document = window.session.document
    side, near = document.locate(session.selection[-1]) if session.selection else (session.side, None)
    added = document.offset(side) + document.graphs[side].node_count
    document = editing.add_node(document, side, editing.free_place(document.drawings[side], near), toolbox.node_type)
    session.edit(editing.join(document, [*session.selection[-1:], added], toolbox.relation), "Add node", [added])
    window.stage.reveal(added)


def _join(window: Window) -> None:
    session = window.session
    session.edit(editing.join(session.document, session.selection, window.stage.toolbox.relation), "Add edges")


def _chosen_edges(window: Window) -> list[tuple[int, Array]]:
    """The selected edge, or those between the selected nodes, by side."""
    session, graphs = window.session, window.session.document.graphs
    if session.edge is not None:
        return [(session.edge[0], np.array([session.edge[1]]))]
    found = [
        (side, np.flatnonzero(np.isin(graphs[side].sources, nodes) & np.isin(graphs[side].targets, nodes)))
        for side, nodes in editing.by_side(session.document, session.selection)
    ]
    if not any(len(edges) for _, edges in found):
        raise ExplorerError("no edge joins the selected nodes")
    return found


def _edit_edges(window: Window, label: str, edit: Callable[[Graph, Array], Graph]) -> None:
    document = window.session.document
    for side, edges in _chosen_edges(window):
        document = editing.with_graph(document, side, edit(document.graphs[side], edges))
    window.session.edit(document, label)


def _has_edges(window: Window) -> bool:
    return window.session.edge is not None or len(window.session.selection) > 1


def _set_relation(window: Window) -> None:
    known = names_in([graph.relations for graph in window.session.document.graphs])
    if (name := ask_text(window, "Set relation", "Relation (empty for none)", offered=known)) is not None:
        _edit_edges(window, "Set relation", partial(edits.set_relation, relation=name))


def _set_type(window: Window) -> None:
    session = window.session
    known = names_in([graph.node_types for graph in session.document.graphs])
    if (name := ask_text(window, "Set node type", "Type (empty for none)", offered=known)) is not None:
        session.edit(editing.set_type(session.document, session.selection, name), "Set node type")


def _nudge(direction: tuple[int, int], window: Window) -> None:
    session = window.session
    shift = np.array(direction) * _NUDGE / window.stage.active.camera.scale
    again = session.history.undo_label == "Nudge nodes" and session.history.unsaved
    session.edit(editing.move(session.document, session.selection, shift), "Nudge nodes", amend=again)


def _point(step: int, window: Window) -> None:
    """The keyboard's pointer is the hover."""
    session = window.session
    pointed = session.hover or session.selection
    start = -1 if step > 0 else 0
    last = pointed[-1] if pointed else start
    node = (last + step) % session.document.node_count
    session.side = session.document.locate(node)[0]
    session.set_hover((node,))
    window.stage.reveal(node)
    window.stage.captioned.emit(f"Node {session.document.name(node)}. Enter selects or deselects it.")


def _toggle_pointed(window: Window) -> None:
    selection = window.session.selection
    pointed = window.session.hover[:1]
    window.session.select(
        [node for node in selection if node not in pointed] + [node for node in pointed if node not in selection]
    )


_KEYS = "Graph/From the keyboard"
ACTIONS = (
    MenuAction(
        "two-graphs",
        "Graph",
        "Two graphs side by side",
        _toggle_second,
        "Ctrl+B",
        "Add or remove graph B.",
        11,
        checked=_has_two,
        icon="two",
    ),
    MenuAction(
        "shuffled",
        "Graph",
        "Shuffled copy as graph B",
        _shuffled_copy,
        (),
        "No model should tell them apart.",
        12,
        has_nodes,
    ),
    MenuAction(
        "directed", "Graph", "Directed", _toggle_direction, "Ctrl+D", "Give the edges arrows.", 20, checked=_is_directed
    ),
    MenuAction("lay-out", "Graph", "Lay out automatically", _lay_out, "Ctrl+L", "", 21, has_nodes),
    MenuAction("add-node", "Graph", "Add node", _add_node, "A", "Joined to the selected node, if any.", 30),
    MenuAction(
        "join",
        "Graph",
        "Join selected nodes",
        _join,
        "J",
        "In the order in which they were selected.",
        31,
        lambda window: 1 < len(window.session.selection) <= 200,
    ),
    MenuAction(
        "unjoin",
        "Graph",
        "Delete edges between them",
        lambda window: _edit_edges(window, "Delete edges", edits.remove_edges),
        "Shift+J",
        "",
        32,
        _has_edges,
    ),
    MenuAction(
        "reverse",
        "Graph",
        "Reverse edges",
        lambda window: _edit_edges(window, "Reverse edges", edits.reverse),
        (),
        "",
        33,
        lambda window: _has_edges(window) and _is_directed(window),
    ),
    MenuAction("set-type", "Graph", "Set node type…", _set_type, "T", "Types show as shapes.", 34, has_selection),
    MenuAction(
        "set-relation", "Graph", "Set relation…", _set_relation, "Shift+T", "Of the selected edge.", 35, _has_edges
    ),
    MenuAction(
        "point-next", _KEYS, "Point at next node", partial(_point, 1), "Down", "", 40, has_nodes, canvas_only=True
    ),
    MenuAction(
        "point-back", _KEYS, "Point at previous node", partial(_point, -1), "Up", "", 41, has_nodes, canvas_only=True
    ),
    MenuAction(
        "toggle",
        _KEYS,
        "Select or deselect it",
        _toggle_pointed,
        ("Return", "Enter"),
        "",
        42,
        has_nodes,
        canvas_only=True,
    ),
    *(
        MenuAction(
            f"nudge-{key}",
            _KEYS,
            f"Move selection {key.lower()}",
            partial(_nudge, direction),
            f"Shift+{key}",
            "",
            43,
            has_selection,
            canvas_only=True,
        )
        for key, direction in _DIRECTIONS.items()
    ),
)
