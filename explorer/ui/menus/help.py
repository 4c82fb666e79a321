"""The Help menu: the manual, the glossary, the command palette, which also lists every key, and About."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QMessageBox, QTreeWidget, QTreeWidgetItem

from explorer.lessons import find_lesson, lesson_names
from explorer.library import all_examples
from explorer.ui.manual import show_manual
from explorer.ui.panels.lesson import player
from explorer.ui.parts import MENUS, all_actions
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import column, configured

if TYPE_CHECKING:
    from explorer.ui.window import Window


class _Command(NamedTuple):
    title: str
    place: str
    keys: str
    #: Further words to be found by.
    tip: str
    #: None where it cannot be done now.
    run: Callable[[], object] | None


class CommandPalette(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Commands and keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = window
        window.refresh_actions()
        self._commands: list[_Command] = []
        for entry in sorted(all_actions().values(), key=lambda entry: MENUS.index(entry.menu.partition("/")[0])):
            action = window.actions_by_name[entry.name]
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            run = action.trigger if action.isEnabled() else None
            self._commands.append(_Command(entry.title, entry.menu.replace("/", " › "), keys, entry.tip, run))
        for example in all_examples().values():
            opener = partial(window.documents.open_example, example)
            self._commands.append(_Command(example.title, example.shelf, "", example.summary, opener))
        # Reading all lessons at once would stall the window, so they are read one at a time.
        self._unread = lesson_names()
        self._reader = QTimer(self, interval=0)
        self._reader.timeout.connect(self._read_lesson)
        self._reader.start()
        self.search = QLineEdit(placeholderText="Type to find a command, a model, an example or a lesson")
        self.list = configured(QTreeWidget(columnCount=3), headerHidden=True, rootIsDecorated=False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setStretchLastSection(False)
        self.list.setColumnWidth(1, 220)
        self.list.setColumnWidth(2, 130)
        self.list.setStyleSheet("QTreeView::item { padding: 3px }")
        self.setLayout(column(self.search, self.list, margin=8))
        self.resize(700, 460)
        self.search.textChanged.connect(self._filter)
        self.list.itemClicked.connect(self._run)
        self._filter("")

    def _read_lesson(self) -> None:
        lesson = find_lesson(self._unread.pop(0))
        starter = partial(player(self._window).start_lesson, lesson.name)
        self._commands.append(_Command(lesson.title, "Lessons", "", lesson.summary, starter))
        self._list_command(len(self._commands) - 1)
        if not self._unread:
            self._reader.stop()

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        while words and self._unread:
            self._read_lesson()
        self.list.clear()
        found = [
            (not all(word in title.casefold() for word in words), number)
            for number, (title, place, _, tip, _) in enumerate(self._commands)
            if all(word in f"{title} {place} {tip}".casefold() for word in words)
        ]
        for _, number in sorted(found):
            self._list_command(number)

    def _list_command(self, number: int) -> None:
        title, place, keys, _, run = self._commands[number]
        item = QTreeWidgetItem(self.list, [title, place, keys])
        item.setData(0, Qt.ItemDataRole.UserRole, number)
        item.setDisabled(run is None)
        if run is not None and self.list.currentItem() is None:
            self.list.setCurrentItem(item)

    def _run(self, item: QTreeWidgetItem | None) -> None:
        run = None if item is None else self._commands[item.data(0, Qt.ItemDataRole.UserRole)].run
        if run is not None:
            self.accept()
            QTimer.singleShot(0, self._window, run)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run(self.list.currentItem())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)


def _about(window: Window) -> None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        release = " " + version("gnn-explorer")
    except PackageNotFoundError:
        release = ""  # a plain checkout
    QMessageBox.about(
        window,
        "About GNN Explorer",
        f"<h3>GNN Explorer{release}</h3><p>See what a graph neural network can and cannot tell apart, and why.</p>"
        f"<p>Runs on torch {version('torch')} and Qt {version('PySide6-Essentials')} (under the LGPL).</p>",
    )


ACTIONS = (
    MenuAction("manual", "Help", "Manual", lambda window: show_manual(window, "tour"), ("F1", "Ctrl+?"), rank=0),
    MenuAction(
        "glossary",
        "Help",
        "Glossary",
        lambda window: show_manual(window, "glossary"),
        tip="What class, collide, ideal and the other terms mean.",
        rank=1,
    ),
    MenuAction(
        "palette",
        "Help",
        "Commands and keys…",
        lambda window: CommandPalette(window).open(),
        ("Ctrl+K", "Ctrl+Shift+P"),
        "Find any command by name.",
        10,
    ),
    MenuAction("menu", "Help", "Show the menus", lambda window: window.top_bar.menu_button.showMenu(), "F10", rank=11),
    MenuAction("about", "Help", "About GNN Explorer", _about, rank=90),
)
