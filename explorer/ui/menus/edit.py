"""The Edit menu: undo, the clipboard, the selection and the tools."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence

from explorer.errors import ExplorerError
from explorer.formats import write_tsv
from explorer.graph import edits
from explorer.ui.canvas.strip import PAINTS
from explorer.ui.canvas.toolbox import TOOLS
from explorer.ui.menus.file import has_nodes
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import ask_text
from explorer.workspace import editing, loading
from explorer.workspace.document import Drawing

if TYPE_CHECKING:
    from explorer.ui.window import Window

_Key = QKeySequence.StandardKey
#: What was copied last, under the text that the clipboard got. Pasting that text brings paint and places too.
_copied: dict[str, Drawing] = {}


def has_selection(window: Window) -> bool:
    return bool(window.session.selection)


def _copy(window: Window) -> None:
    document = window.session.document
    side, nodes = next(editing.by_side(document, window.session.selection))
    drawing = editing.excerpt(document.drawings[side], nodes)
    text = "".join(write_tsv(drawing.graph, []))
    _copied.clear()
    _copied[text] = drawing
    QGuiApplication.clipboard().setText(text)


def _cut(window: Window) -> None:
    _copy(window)
    document = window.session.document
    side, nodes = next(editing.by_side(document, window.session.selection))
    window.session.edit(editing.remove_nodes(document, nodes + document.offset(side)), "Cut", ())


def _paste(window: Window) -> None:
    session = window.session
    text = QGuiApplication.clipboard().text()

    def place(drawing: Drawing) -> None:
        side, before = session.side, session.document
        first = before.offset(side) + before.graphs[side].node_count
        session.edit(editing.paste(before, side, drawing), "Paste", range(first, first + drawing.graph.node_count))
        window.stage.active.fit()
        if text not in _copied:
            renamed = any(map(before.graphs[side].has_node, drawing.graph.names))
            notes = list(drawing.graph.notes)
            if renamed:
                notes.append("Names that were taken gave way to numbers.")
            session.say(" ".join([f"Pasted {drawing.graph.summary()}.", *notes]))

    if text in _copied:
        place(_copied[text])
    elif text.strip():
        directed = session.document.graphs[session.side].directed or None
        session.start(loading.pasted, text, directed, done=place, activity="Pasting")
    else:
        raise ExplorerError("the clipboard holds no text; copy an edge list or a SMILES")


def _delete(window: Window) -> None:
    session, document = window.session, window.session.document
    if session.edge is not None:
        side, edge = session.edge
        session.edit(
            editing.with_graph(document, side, edits.remove_edges(document.graphs[side], [edge])), "Delete edge"
        )
    else:
        session.edit(editing.remove_nodes(document, session.selection), "Delete nodes", ())


def _rename(window: Window) -> None:
    session = window.session
    document = window.session.document
    node = window.session.selection[0]
    side, local = document.locate(node)
    name = ask_text(window, "Rename node", "Name", document.graphs[side].names[local])
    if name is not None and session.document is document:
        session.edit(editing.rename(document, node, name), "Rename", session.selection)


def _select_all(window: Window) -> None:
    document, side = window.session.document, window.session.side
    window.session.select(range(document.offset(side), document.offset(side) + document.graphs[side].node_count))


def _back_out(window: Window) -> None:
    """Escape leaves one thing at a time: the start page, a presentation, the focus, the tool, the selection."""
    stage = window.stage
    focused = [canvas for canvas in stage.canvases if canvas.focus is not None]
    if window.session.layout.browsing:
        window.session.arrange(browsing=False)
    elif window.session.layout.presenting:
        window.trigger("present")
    elif focused:
        for canvas in focused:
            canvas.show_focus(None)
    elif stage.toolbox.tool != "select":
        stage.toolbox.choose("select")
    else:
        window.session.select(())


def _paint(colour: str | None, window: Window) -> None:
    """With the paint tool in hand, the keys choose its colour."""
    session, toolbox = window.session, window.stage.toolbox
    toolbox.dip(colour)
    if toolbox.tool != "paint":
        session.edit(editing.paint(session.document, session.selection, colour), "Paint")


def _choose(tool: str, window: Window) -> None:
    window.stage.toolbox.choose(tool)


def _is_chosen(tool: str, window: Window) -> bool:
    return window.stage.toolbox.tool == tool


def _can_paint(window: Window) -> bool:
    return has_selection(window) or _is_chosen("paint", window)


ACTIONS = (
    MenuAction(
        "undo",
        "Edit",
        "Undo",
        lambda window: window.session.undo(),
        _Key.Undo,
        "",
        10,
        lambda window: window.session.history.undo_label is not None,
        icon="undo",
    ),
    MenuAction(
        "redo",
        "Edit",
        "Redo",
        lambda window: window.session.redo(),
        ("Ctrl+Shift+Z", "Ctrl+Y"),
        "",
        11,
        lambda window: window.session.history.redo_label is not None,
        icon="redo",
    ),
    MenuAction("cut", "Edit", "Cut", _cut, _Key.Cut, "", 20, has_selection),
    MenuAction("copy", "Edit", "Copy", _copy, _Key.Copy, "Other programs get an edge list.", 21, has_selection),
    MenuAction("paste", "Edit", "Paste", _paste, _Key.Paste, "Copied nodes, an edge list, or a SMILES.", 22),
    MenuAction(
        "delete",
        "Edit",
        "Delete",
        _delete,
        ("Del", "Backspace"),
        "",
        23,
        lambda window: window.session.selection or window.session.edge,
    ),
    MenuAction("rename", "Edit", "Rename…", _rename, "F2", "", 24, lambda window: len(window.session.selection) == 1),
    *(
        MenuAction(
            f"paint-{colour}",
            "Edit/Paint selection",
            (colour or "no paint").capitalize(),
            partial(_paint, colour),
            str((number + 1) % 10),
            rank=25,
            enabled=_can_paint,
        )
        for number, colour in enumerate((*PAINTS, None))
    ),
    MenuAction("select-all", "Edit", "Select all", _select_all, _Key.SelectAll, "", 30, has_nodes),
    MenuAction(
        "back-out", "Edit", "Select none", _back_out, "Esc", "Also leaves a tool, a focus or a presentation.", 31
    ),
    *(
        MenuAction(
            f"tool-{tool}",
            "Edit",
            f"{tool.capitalize()} tool",
            partial(_choose, tool),
            key,
            hint,
            60,
            checked=partial(_is_chosen, tool),
            icon=tool,
        )
        for tool, (key, hint) in TOOLS.items()
    ),
)
