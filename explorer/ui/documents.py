"""Opening, saving and recovering documents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QProgressDialog, QWidget

from explorer.analysis.audit.links import has_edge_split
from explorer.analysis.targets import label_choices
from explorer.errors import ExplorerError
from explorer.files import Stamp, objection_to_writing, real_path, stamp_of
from explorer.formats import READ_FILTERS, ReadOptions, is_table, node_table_beside
from explorer.lessons.packing import SUFFIX as LESSON_SUFFIX
from explorer.library import Example
from explorer.prose import listed
from explorer.ui import file_dialogs, preferences
from explorer.ui.autosave import Autosave
from explorer.ui.session import Notice, Session
from explorer.ui.widgets import caption, configured, tooltip
from explorer.ui.wording import sentence
from explorer.workspace import loading
from explorer.workspace.document import Document
from explorer.workspace.project import SUFFIX, is_project, save_project

PROJECT_FILTER = f"GNN Explorer project (*{SUFFIX})"
_RECENT = 8
_SAVED_INLINE = 20_000
_SAVING_WIDTH = 340


def recent_files() -> list[Path]:
    return [Path(str(name)) for name in preferences.recall("recent", list[str]())]


def _is_lesson(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and paths[0].suffix.lower() == LESSON_SUFFIX


def _invites_audit(document: Document) -> bool:
    """Whether it is a data set of labelled graphs, or a split of links."""
    if document.collection is not None:
        return any(level == "graph" for level, _ in label_choices(document.collection))
    return has_edge_split(document.graphs[0])


class Documents(QObject):
    #: A file that was to be opened is a lesson.
    lesson_named = Signal(str)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self.autosave = Autosave(self, session)
        session.may_discard = self.may_discard
        session.analysis_changed.connect(self._note_model_file)

    def _note_model_file(self) -> None:
        file_dialogs.inputs.update(loading.model_files(self._session.settings.model))

    @property
    def name(self) -> str:
        origin, document = self._session.history.current.origin, self._session.document
        if origin.path is not None:
            return origin.path.name
        return origin.title or (document.collection or document.graphs[0]).title or "Untitled"

    @property
    def title(self) -> str:
        """Like `name`, but of both graphs where two without a file stand side by side."""
        document = self._session.document
        titles = [graph.title for graph in document.graphs]
        origin = self._session.history.current.origin
        has_own_name = origin.path is not None or bool(origin.title) or document.collection is not None
        return self.name if has_own_name or not all(titles) else " · ".join(titles)

    def may_discard(self) -> bool:
        if not self._session.history.unsaved:
            return True
        answers = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Warning, "Unsaved work", "", parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save your changes to “{self.name}”?")
        box.setStandardButtons(answers.Save | answers.Discard | answers.Cancel)
        answer = box.exec()
        box.deleteLater()
        return self.save() if answer == answers.Save else answer == answers.Discard

    # Opening

    def ask_path(self, title: str) -> Path | None:
        (everything, suffixes), *others = READ_FILTERS
        filters = [*file_dialogs.filters([(everything, (SUFFIX, LESSON_SUFFIX, *suffixes)), *others]), "All files (*)"]
        return file_dialogs.ask_open(self._window, title, filters)

    def open_example(self, example: Example) -> None:
        if not self.may_discard():
            return
        show = partial(self._session.open_example, example)
        if example.shelf == "Worked examples":
            self._session.jobs.drop_keyed("open")
            show(loading.example_drawings(example))
        else:
            done = self._session.unless_edited(f"“{example.title}”", show)
            self._session.start(loading.example_drawings, example, done=done, activity="Laying out", key="open")

    def open_dropped(self, paths: list[Path], second: bool) -> None:
        # A question asked inside the drop would hold up the program that the files were dragged from.
        opening = partial(self.open_second, paths[0]) if second and len(paths) == 1 else partial(self.open, paths)
        QTimer.singleShot(0, self, opening)

    def open(
        self, paths: Sequence[Path], options: ReadOptions | None = None, changes: Mapping[str, Any] | None = None
    ) -> None:
        """The open document stays as it is unless the files are read whole."""
        if len(paths) > 2:
            self._session.report(ExplorerError("open one file, or two to compare"))
        elif _is_lesson(paths) or self.may_discard():
            self.start_opening(paths, options or ReadOptions(), changes or {})

    def start_opening(self, paths: Sequence[Path], options: ReadOptions, changes: Mapping[str, Any]) -> None:
        if _is_lesson(paths):
            self.lesson_named.emit(str(paths[0]))
            return
        session = self._session
        table = len(paths) == 1 and is_table(paths[0])

        def correct(problem: str = "") -> None:
            self.open_table(paths[0], options, problem)

        def failed(error: ExplorerError) -> None:
            buttons = (("Read it differently…", partial(correct, str(error))),) if table and paths[0].is_file() else ()
            session.noticed.emit(Notice(sentence(error), True, buttons))

        def show(loaded: loading.Loaded) -> None:
            self.show_loaded(loaded, paths)
            read = loaded.document.collection or loaded.document.graphs[0]
            buttons: list[tuple[str, Callable[[], object]]] = []
            if table and not read.is_molecular:
                buttons.append(("Read it differently…", correct))
            nodes = node_table_beside(paths[0]) if table and options.nodes is None else None
            if nodes is not None:
                with_nodes = partial(self.open, paths, replace(options, nodes=nodes), changes)
                buttons.append((f"Add {nodes.name}", with_nodes))
            if session.workspace != "Audit" and not loaded.state and _invites_audit(loaded.document):
                buttons.append(("Audit this data", partial(session.show_tab, workspace="Audit")))
            if table or buttons:
                attributes = f", with {listed(list(read.node_data), 4)}" if options.nodes and read.node_data else ""
                session.say(" ".join([f"Read {read.summary()}{attributes}.", *loaded.notes]), *buttons)

        activity = f"Opening {paths[0].name}"
        done = session.unless_edited(f"“{paths[0].name}”", show)
        session.start(loading.load, paths, options, changes, done=done, failed=failed, activity=activity, key="open")

    def show_loaded(self, loaded: loading.Loaded, paths: Sequence[Path]) -> None:
        """Without paths, it is a document that has no file."""
        project = real_path(paths[0]) if len(paths) == 1 and is_project(paths[0]) and loaded.whole else None
        self._session.choose_first_tab(compares_graphs=len(loaded.document.drawings) > 1)
        self._session.open(loaded.document, f"Open {paths[0].name}" if paths else "Open", project, loaded.state)
        if project is not None:
            self._session.history.current.origin.stamp = loaded.inputs.get(project)
        file_dialogs.inputs.update(loaded.inputs)
        for path in paths:
            self._remember(path)
        if loaded.notes:
            self._session.say(" ".join(loaded.notes))

    def open_table(self, path: Path, options: ReadOptions, problem: str = "") -> None:
        from explorer.ui.table_preview import ask_table_options

        if (chosen := ask_table_options(self._window, self._session, path, options, problem)) is not None:
            self.open([path], chosen)

    def open_second(self, path: Path) -> None:
        session = self._session

        def show(loaded: loading.Loaded) -> None:
            file_dialogs.inputs.update(loaded.inputs)
            session.set_second(loaded.document.drawings[0], f"Open {path.name}")
            if loaded.notes:
                session.say(" ".join(loaded.notes))

        done = session.unless_edited(f"“{path.name}”", show, side=1)
        session.start(loading.load, [path], ReadOptions(), {}, done=done, activity=f"Opening {path.name}", key="open")

    def _remember(self, path: Path) -> None:
        recent = dict.fromkeys([str(path.resolve()), *map(str, recent_files())])
        preferences.remember(recent=list(recent)[:_RECENT])

    def list_recent_in(self, menu: QMenu) -> None:
        fixed = menu.actions()

        def fill() -> None:
            for action in set(menu.actions()) - set(fixed):
                menu.removeAction(action)
                action.deleteLater()
            for path in recent_files():
                action = menu.addAction(caption(path.name), partial(self.open, [path]))
                action.setToolTip(tooltip(str(path)))
                menu.insertAction(fixed[0], action)

        menu.aboutToShow.connect(fill)

    # Saving

    def save(self, ask: bool = False) -> bool:
        origin = self._session.history.current.origin
        if ask or origin.path is None:
            return self._save_as()
        objection = objection_to_writing(origin.path, read_as=origin.stamp)
        if objection is None:
            return self.save_to(origin.path, origin.stamp)
        answer = file_dialogs.ask_to_replace(self._window, origin.path, objection)
        if answer == file_dialogs.RENAME:
            return self._save_as(" copy")
        return answer == file_dialogs.REPLACE and self.save_to(origin.path)

    def _save_as(self, name_ending: str = "") -> bool:
        origin = self._session.history.current.origin
        versions = {} if origin.path is None else {origin.path: origin.stamp}
        name = Path(self.name).stem + name_ending
        path = file_dialogs.ask_save(self._window, "Save project", [PROJECT_FILTER], name, (), versions)
        return path is not None and self.save_to(path)

    def save_to(self, path: Path, read_as: Stamp | None = None) -> bool:
        """Asks nothing. With `read_as`, only that version of the file is replaced."""
        session = self._session
        document, origin = session.document, session.history.current.origin
        try:
            self._write(document, path, read_as)
        except ExplorerError as error:
            session.report(error)
            return False
        origin.document = document
        origin.path = real_path(path)
        origin.stamp = stamp_of(path)
        self._remember(path)
        self.autosave.save()  # which deletes the copy, unless a job changed the document during the save
        session.view_changed.emit()
        return True

    def _write(self, document: Document, path: Path, read_as: Stamp | None) -> None:
        graphs = document.graphs if document.collection is None else (*document.graphs, document.collection)
        if sum(g.node_count + g.edge_count for g in graphs) <= _SAVED_INLINE and document.settings.trained is None:
            save_project(document, path, self._session.state(), read_as)
            return
        loop = QEventLoop()
        errors = list[ExplorerError]()

        def ended(error: ExplorerError | None) -> None:
            if error is not None:
                errors.append(error)
            loop.quit()

        stopped = partial(ended, ExplorerError("saving was cancelled"))
        arguments = document, path, self._session.state(), read_as
        job = self._session.start(
            save_project, *arguments, done=ended, failed=ended, cancelled=stopped, activity="Saving"
        )
        waiting = configured(QProgressDialog("Saving…", "Cancel", 0, 0, self._window), modal=True)
        waiting.setWindowTitle("Save project")
        waiting.setMinimumWidth(_SAVING_WIDTH)
        waiting.canceled.connect(job.cancel)
        waiting.show()
        loop.exec()
        waiting.hide()
        waiting.deleteLater()
        if errors:
            raise errors[0]
