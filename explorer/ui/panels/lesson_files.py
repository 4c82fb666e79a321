"""Opening, saving and printing the lesson in the editor."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QProgressDialog

from explorer.api.lesson_page import write_lesson_page
from explorer.errors import ExplorerError
from explorer.files import Stamp, objection_to_writing, real_path, stamp_of
from explorer.lessons import drafts, packing, worksheet
from explorer.lessons.drafts import Draft
from explorer.ui import file_dialogs
from explorer.ui.jobs import Job
from explorer.ui.panels.lessons import LESSON_FILTERS

if TYPE_CHECKING:
    from explorer.ui.panels.lesson_editor import LessonEditor
    from explorer.ui.window import Window


class DraftFiles(QObject):
    def __init__(self, window: Window, editor: LessonEditor) -> None:
        super().__init__(editor)
        self._window = window
        self._session = window.session
        self._editor = editor
        self.path: Path | None = None
        #: The version of that file that was read or written here.
        self._stamp: Stamp | None = None
        self._saved = editor.draft
        window.installEventFilter(self)

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        return [
            ("New lesson", self._new),
            ("Open a lesson to edit…", self._open),
            ("Save as…", partial(self.save, ask=True)),
            ("Export a worksheet…", partial(self.export, is_key=False)),
            ("Export its answer key…", partial(self.export, is_key=True)),
            ("Export as a web page…", self._export_page),
        ]

    @property
    def unsaved(self) -> bool:
        return self._editor.draft is not self._saved and bool(self._editor.draft.steps)

    def may_drop_draft(self) -> bool:
        if not self.unsaved:
            return True
        answers = QMessageBox.StandardButton
        buttons = answers.Save | answers.Discard | answers.Cancel
        answer = QMessageBox.warning(self._window, "Unsaved lesson", "Save the lesson in the editor?", buttons)
        if answer == answers.Save:
            self._wait_for(self.save())
            return not self.unsaved
        return answer == answers.Discard

    def _wait_for(self, job: Job | None) -> None:
        dialog = QProgressDialog("Saving the lesson…", "Cancel", 0, 0, self._window)
        timer = QTimer(dialog, interval=50)
        if job is not None:
            timer.timeout.connect(lambda: dialog.accept() if job.finished else None)
            timer.start()
            if not dialog.exec():
                job.cancel()
        dialog.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close and not self.may_drop_draft():
            event.ignore()
            return True
        return False

    def _take(self, path: Path | None, stamp: Stamp | None, draft: Draft) -> None:
        self.path = path
        self._stamp = stamp
        self._saved = draft
        self._editor.show_draft(draft)

    def start_anew(self) -> None:
        self._take(None, None, Draft())

    def _new(self) -> None:
        if self.may_drop_draft():
            self.start_anew()

    def _open(self) -> None:
        if self.may_drop_draft():
            path = file_dialogs.ask_open(self._window, "Open a lesson to edit", LESSON_FILTERS)
            if path is not None:
                self.load(str(path))

    def load(self, name: str) -> None:
        """A hand-written lesson is never written over: it is saved as a packed one."""
        if not self._window.may_discard():
            return
        path = real_path(name) if name.lower().endswith(packing.SUFFIX) else None
        done = partial(self._take, path, stamp_of(name))
        self._session.start(drafts.open_draft, name, done=done, activity="Opening the lesson", key=(self, "open"))

    def _path_to_save(self, ask: bool) -> Path | None:
        if self.path is not None and not ask and objection_to_writing(self.path, (), self._stamp) is None:
            return self.path
        filters = file_dialogs.filters([("GNN Explorer lesson", [packing.SUFFIX])])
        name = self._editor.draft.title if self.path is None else self.path.stem
        versions = {} if self.path is None else {self.path: self._stamp}
        return file_dialogs.ask_save(self._window, "Save the lesson", filters, name, versions=versions)

    def _complete_draft(self) -> Draft | None:
        """None where the teacher has cancelled, or has been told what is missing."""
        if not self._editor.settle_changes():
            return None
        try:
            drafts.lesson_of(self._editor.draft)
        except ExplorerError as error:
            self._session.report(error)
            return None
        return self._editor.draft

    def save(self, ask: bool = False) -> Job | None:
        path = None if self._complete_draft() is None else self._path_to_save(ask)
        if path is None:
            return None
        draft = self._editor.draft  # a question may have been worded anew meanwhile
        done = partial(self._note_saved, real_path(path), draft)
        return self._session.start(drafts.save_draft, draft, path, stamp_of(path), done=done, activity="Saving")

    def _note_saved(self, path: Path, draft: Draft, _: None) -> None:
        self.path = path
        self._stamp = stamp_of(path)
        self._saved = draft
        self._editor.show_whether_saved()
        self._session.say(f"Saved {path.name}. Hand out that one file; students open it with File > Open.")

    def _export_page(self) -> None:
        draft = self._complete_draft()
        if draft is None:
            return
        filters = file_dialogs.filters([("Web page", [worksheet.SUFFIX])])
        path = file_dialogs.ask_save(self._window, "Export as a web page", filters, draft.title)
        if path is not None:
            arguments = drafts.lesson_of(draft), path
            written = f"Wrote {path.name}. It needs only a browser."
            self._session.start(
                write_lesson_page, *arguments, done=lambda _: self._session.say(written), activity="Writing"
            )

    def export(self, is_key: bool) -> None:
        draft = self._complete_draft()
        if draft is None:
            return
        subject = "answer key" if is_key else "worksheet"
        filters = file_dialogs.filters([("Web page to print", [worksheet.SUFFIX])])
        path = file_dialogs.ask_save(self._window, f"Export the {subject}", filters, f"{draft.title} {subject}")
        if path is not None:
            written = f"Wrote {path.name}. A browser prints it, or saves it as PDF."
            arguments = drafts.lesson_of(draft), path, is_key
            self._session.start(
                worksheet.write_paper,
                *arguments,
                done=lambda _: self._session.say(written),
                activity=f"Writing the {subject}",
            )
