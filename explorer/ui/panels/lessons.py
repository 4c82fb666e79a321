"""The list of lessons with the learner's progress, and the Lessons menu."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QMessageBox, QTreeWidget, QTreeWidgetItem

from explorer.lessons import all_lessons
from explorer.lessons.reading import OWN_CHAPTER, SUFFIX
from explorer.ui import file_dialogs
from explorer.ui.panels.lesson import LessonPanel
from explorer.ui.panels.lesson_progress import Progress, all_progress, forget_progress
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.widgets import configured, tooltip

if TYPE_CHECKING:
    from explorer.ui.window import Window

LESSON_FILTER = f"GNN Explorer lesson (*{SUFFIX})"
_NAME = Qt.ItemDataRole.UserRole


def player(window: Window) -> LessonPanel:
    return cast(LessonPanel, window.panel("lesson"))


def _mark(progress: Progress | None) -> str:
    return "" if progress is None else "✓" if progress.finished else f"{progress.step + 1}/{progress.steps}"


class LessonList(QTreeWidget):
    def __init__(self, window: Window) -> None:
        super().__init__(columnCount=2)
        configured(self, headerHidden=True, indentation=0, rootIsDecorated=False)
        self._window = window
        self.items: dict[str, QTreeWidgetItem] = {}
        self._chapters: dict[str, QTreeWidgetItem] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Lessons")
        self.setItemsExpandable(False)
        self.setStyleSheet("QTreeView::item { padding: 3px 0 3px 4px }")
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(8)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        for number, lesson in enumerate(all_lessons().values(), 1):
            self._add(lesson.name, lesson.chapter, f"{number:\u2007>2}  {lesson.title}", lesson.summary)
        self.itemClicked.connect(self._start)
        player(window).moved.connect(self.refresh)
        window.session.look_changed.connect(self.refresh)
        self.refresh()

    def _add(self, name: str, chapter: str, title: str, summary: str) -> None:
        if chapter not in self._chapters:
            self._chapters[chapter] = heading = QTreeWidgetItem(self, [chapter])
            (bold := self.font()).setBold(True)
            heading.setFont(0, bold)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFirstColumnSpanned(True)
            heading.setExpanded(True)
        self.items[name] = item = QTreeWidgetItem(self._chapters[chapter], [title])
        item.setData(0, _NAME, name)
        item.setToolTip(0, tooltip(f"{title.strip()}\n{summary}"))

    def refresh(self) -> None:
        progress, running, theme = all_progress(), player(self._window).lesson, self._window.session.theme
        for name in progress:
            if name.lower().endswith(SUFFIX) and name not in self.items:
                self._add(name, OWN_CHAPTER, progress[name].title, name)
        for name, item in self.items.items():
            item.setText(1, mark := _mark(progress.get(name)))
            item.setForeground(1, QColor.fromRgba(theme.good if mark == "✓" else theme.muted))
        self.clearSelection()
        if running is not None and running.name in self.items:
            self.setCurrentItem(self.items[running.name])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (item := self.currentItem()) is not None:
            self._start(item)
        else:
            super().keyPressEvent(event)

    def _start(self, item: QTreeWidgetItem) -> None:
        if (name := item.data(0, _NAME)) is not None:
            player(self._window).start_lesson(name)
        self.refresh()


def _start_first(window: Window) -> None:
    player(window).start_lesson(next(iter(all_lessons())), resume=False)


def _continue(window: Window) -> None:
    progress, names = all_progress(), list(all_lessons())
    unfinished = (name for name in names if name not in progress or not progress[name].finished)
    player(window).start_lesson(next(unfinished, names[0]))


def _open(window: Window) -> None:
    if (path := file_dialogs.ask_open(window, "Open a lesson", [LESSON_FILTER])) is not None:
        player(window).start_lesson(str(path), resume=False)


def _restart(window: Window) -> None:
    if (lesson := player(window).lesson) is not None:
        player(window).start_lesson(lesson.name, resume=False)


def _forget(window: Window) -> None:
    answer = QMessageBox.question(window, "Forget progress", "Mark every lesson as not yet started?")
    if answer == QMessageBox.StandardButton.Yes:
        forget_progress()
        player(window).moved.emit()


def _running(window: Window) -> bool:
    return player(window).lesson is not None


def _while_running(name: str, title: str, run: Callable[[Window], object], tip: str, rank: int) -> MenuAction:
    return MenuAction(f"lesson-{name}", "Lessons", title, run, (), tip, rank, _running)


PANELS = (
    Panel("lessons", "Lessons", LessonList, "left", rank=15, summary="A course in short steps, with your progress."),
)
ACTIONS = (
    MenuAction("lesson-first", "Lessons", "Start the first lesson", _start_first, rank=10),
    MenuAction("lesson-continue", "Lessons", "Continue the course", _continue, (), "The first unfinished lesson.", 11),
    MenuAction("lesson-list", "Lessons", "All lessons", lambda window: window.show_panel("lessons"), rank=12),
    _while_running("next", "Next step", lambda window: player(window).go_on(), "Page Down does this too.", 20),
    _while_running("back", "Previous step", lambda window: player(window).go_back(), "Page Up does this too.", 21),
    _while_running("reset", "Reset this step", lambda window: player(window).set_up_again(), "Set it up again.", 22),
    _while_running("restart", "Restart this lesson", _restart, "", 23),
    _while_running("end", "End the lesson", lambda window: player(window).end_lesson(), "The graphs stay.", 24),
    MenuAction("lesson-open", "Lessons", "Open a lesson…", _open, (), "A teacher's own lesson file.", 30),
    MenuAction("lesson-forget", "Lessons", "Forget my progress…", _forget, rank=40),
)
