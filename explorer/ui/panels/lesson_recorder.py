"""Lets a teacher save what the window shows as the next step of a lesson of their own."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QPlainTextEdit

from explorer.errors import ExplorerError
from explorer.lessons.lesson import Lesson
from explorer.lessons.reading import SUFFIX
from explorer.lessons.recording import record_step
from explorer.prose import counted
from explorer.ui import preferences
from explorer.ui.panels.lesson import player
from explorer.ui.panels.lessons import LESSON_FILTER
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import button, label, row
from explorer.ui.wording import sentence

if TYPE_CHECKING:
    from explorer.ui.window import Window


class RecordDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Save as a step of my lesson")
        self._window = window
        self._session = window.session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        folder = Path(preferences.recall("folder", str(Path.home())))
        self.file = QLineEdit(preferences.recall("recording", str(folder / f"My lesson{SUFFIX}")))
        self.title = QLineEdit()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText("What the learner should notice. A blank line starts a paragraph.")
        self.formula = QLineEdit(placeholderText=r"Optional LaTeX, such as \sum_{u \in N(v)} h_u")
        self.problem = label(role="bad")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        browse = button("Choose…", self._choose)
        browse.setAutoDefault(False)
        note = "The step keeps the graphs, the model, the selection, the layer and the open view. It goes at the end "
        form = QFormLayout(self)
        form.addRow(label(note + "of this lesson, or begins it if the file is new.", "muted"))
        form.addRow("Lesson", row(self.file, browse))
        form.addRow("Step title", self.title)
        form.addRow("Text", self.text)
        form.addRow("Formula", self.formula)
        form.addRow(self.problem)
        form.addRow(self.buttons)
        self.resize(540, 360)
        self.title.setFocus()

    def _choose(self) -> None:
        title = "Choose a lesson, or name a new one"
        appending = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(self, title, self.file.text(), LESSON_FILTER, options=appending)
        self.file.setText(name or self.file.text())

    def _save(self) -> None:
        session = self._session
        name = self.file.text().strip()
        if not (name and self.title.text().strip()):
            self.problem.setText("Give the step a title." if name else "Name the lesson's file.")
            return
        path = Path(name if name.lower().endswith(SUFFIX) else name + SUFFIX).expanduser().absolute()
        texts = self.title.text().strip(), self.text.toPlainText().strip(), self.formula.text().strip().strip("$")
        self.buttons.setEnabled(False)
        arguments = path, session.document, session.state(), *texts
        session.start(record_step, *arguments, done=self._saved, failed=self._failed, activity="Saving")

    def reject(self) -> None:
        if self.buttons.isEnabled():  # a step that is being saved reports back to this dialog
            super().reject()

    def _failed(self, error: ExplorerError) -> None:
        self.problem.setText(sentence(error))
        self.buttons.setEnabled(True)

    def _saved(self, lesson: Lesson) -> None:
        playing = player(self._window)
        preferences.remember(recording=lesson.name)
        history = self._session.history
        if history.current.origin.path is None:
            history.current.origin.document = self._session.document  # it is saved now, so nothing need ask
        self._window.refresh_actions()
        play = "Play it", lambda: playing.start_lesson(lesson.name, resume=False)
        self._session.say(f"“{lesson.title}” now has {counted(len(lesson.steps), 'step')}.", play)
        self.accept()


ACTIONS = (
    MenuAction(
        "lesson-record",
        "Lessons",
        "Save as a step of my lesson…",
        lambda window: RecordDialog(window).open(),
        "Ctrl+Alt+S",
        "Build a lesson from what the window shows, one step at a time.",
        31,
    ),
)
