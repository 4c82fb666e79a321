"""The File menu."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QKeySequence

from explorer.export.graphs import export_graph
from explorer.formats import READ_FILTERS, WRITE_FILTERS, ReadOptions
from explorer.models import Reference, reference_model
from explorer.ui import file_dialogs, preferences
from explorer.ui.panels.lesson import player
from explorer.ui.registry import MenuAction
from explorer.worker import queries
from explorer.workspace import loading
from explorer.workspace.document import Document, Drawing

if TYPE_CHECKING:
    from explorer.ui.panels.lesson_editor import LessonEditor
    from explorer.ui.window import Window

_Key = QKeySequence.StandardKey
_TABLES = ["Tables (*.csv *.tsv *.txt *.xlsx *.gz *.content)", "All files (*)"]
_EMBEDDINGS = ["CSV (*.csv)", "TSV (*.tsv)", "NumPy (*.npz)", "PyTorch (*.pt)"]


def has_nodes(window: Window) -> int:
    return window.session.document.node_count


def _with(path: Path | None, use: Callable[[Path], object]) -> None:
    if path is not None:
        use(path)


def _new(window: Window) -> None:
    if window.may_discard():
        player(window).end_lesson()
        window.session.open(Document(), "New")
        window.hand_tool("edge")


def _open(window: Window) -> None:
    _with(window.documents.ask_path("Open"), lambda path: window.documents.open([path]))


def _save(window: Window, ask: bool = False) -> None:
    if window.session.layout.authoring:
        editor = cast("LessonEditor", window.panel("lesson-editor"))
        if editor.draft.steps:
            editor.files.save(ask)
            return
    window.documents.save(ask=ask)


def _open_folder(window: Window) -> None:
    _with(file_dialogs.ask_folder(window, "Open a data set's folder"), lambda path: window.documents.open([path]))


def _open_table(window: Window) -> None:
    path = file_dialogs.ask_open(window, "Open a table", _TABLES)
    _with(path, lambda table: window.documents.open_table(table, ReadOptions()))


def _open_second(window: Window) -> None:
    _with(window.documents.ask_path("Open as graph B"), window.documents.open_second)


def _add_attributes(window: Window) -> None:
    session, side = window.session, window.session.side
    graph = session.document.graphs[side]

    def done(drawing: Drawing) -> None:
        if session.document.graphs[side : side + 1] != (graph,):
            session.say("The graph changed while the table was read, so no attributes were added.")
            return
        if drawing.graph.names == graph.names:  # the nodes may have been moved meanwhile
            drawing = replace(drawing, positions=session.document.drawings[side].positions)
        session.edit(session.document.with_drawing(side, drawing), "Add node attributes")
        session.say(" ".join(["Choose the inputs in the model's settings.", *drawing.graph.notes[len(graph.notes) :]]))
        window.show_panel("model")

    path = file_dialogs.ask_open(window, "Add node attributes", _TABLES)
    _with(path, lambda table: session.start(loading.attributed, session.document.drawings[side], table, done=done))


def _export_embeddings(window: Window) -> None:
    session = window.session
    title = f"Export the embeddings of layer {session.layer}"
    path = file_dialogs.ask_save(window, title, _EMBEDDINGS, f"{Path(window.documents.name).stem} embeddings")
    _with(path, lambda to: session.ask(queries.save_embeddings, session.request(), str(to), done=session.say))


def _export_graph(window: Window) -> None:
    session = window.session
    drawing = session.document.drawings[session.side]
    name = Path(window.documents.name).stem
    graph = replace(drawing.graph, positions=drawing.positions)
    colours = session.document.with_drawings((drawing,)).settings.changed(model=reference_model(Reference.WL_TEST).name)
    # A format that is only read keeps its suffix too, so that it is refused and not written as another.
    suffixes = [suffix for _, group in (*WRITE_FILTERS, *READ_FILTERS) for suffix in group]
    other_suffixes = [*suffixes, *(f"{suffix}.gz" for suffix in suffixes)]
    if path := file_dialogs.ask_save(window, "Export graph", file_dialogs.filters(WRITE_FILTERS), name, other_suffixes):
        session.start(
            export_graph, graph, path, colours, done=lambda notes: session.say(" ".join([f"Wrote {path}.", *notes]))
        )


ACTIONS = (
    MenuAction("new", "File", "New", _new, _Key.New, "Start with an empty canvas.", 10),
    MenuAction("open", "File", "Open…", _open, _Key.Open, "A project, or a graph from another tool.", 11),
    MenuAction("open-folder", "File", "Open folder…", _open_folder, tip="A TU set, or train, valid and test.", rank=12),
    MenuAction("open-table", "File", "Open table with preview…", _open_table, tip="Choose its columns.", rank=13),
    MenuAction("open-second", "File", "Open as graph B…", _open_second, "Ctrl+Shift+O", "Beside the open one.", 14),
    MenuAction(
        "forget-recent", "File/Open recent", "Clear this list", lambda _: preferences.remember(recent=[]), rank=15
    ),
    MenuAction("attributes", "File", "Add node attributes…", _add_attributes, (), "From a table.", 16, has_nodes),
    MenuAction("save", "File", "Save", _save, _Key.Save, "As a project file; in the lesson editor, the lesson.", 20),
    MenuAction("save-as", "File", "Save as…", lambda window: _save(window, ask=True), "Ctrl+Shift+S", rank=21),
    MenuAction(
        "export-embeddings", "File", "Export embeddings…", _export_embeddings, (), "Of this layer.", 55, has_nodes
    ),
    MenuAction("export-graph", "File", "Export graph…", _export_graph, (), "With its 1-WL colours.", 56, has_nodes),
    MenuAction("quit", "File", "Quit", lambda window: window.close(), "Ctrl+Q", rank=90),
)
