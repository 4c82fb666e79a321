"""The library: examples that open with a click, and generators that ask for a few numbers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QFrame, QSpinBox, QTreeWidget, QTreeWidgetItem

from explorer.graph.cfi import cfi_pair
from explorer.graph.generators import GENERATORS, Generator
from explorer.library import SHELVES, all_examples
from explorer.ui.menus.file import has_nodes
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.widgets import Choice, configured, tooltip
from explorer.workspace import loading
from explorer.workspace.document import Document, Drawing

if TYPE_CHECKING:
    from explorer.ui.window import Window


class GeneratorDialog(QDialog):
    def __init__(self, window: Window, generator: Generator) -> None:
        super().__init__(window)
        self.setWindowTitle(generator.title)
        self._window, self._generator = window, generator
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form = QFormLayout(self)
        self.boxes = {
            name: QSpinBox(minimum=least, maximum=most, value=default)
            for name, (default, least, most) in generator.arguments.items()
        }
        for name, box in self.boxes.items():
            form.addRow(name.capitalize(), box)
        self.place = Choice(lambda _: None, characters=20)
        self.place.offer([(0, "in place of what is open"), (1, "beside it, as graph B")], window.session.side)
        form.addRow("Put it", self.place)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)
        self.accepted.connect(self._generate)

    def _generate(self) -> None:
        session, second, step = self._window.session, self.place.value, f"Generate {self._generator.title.lower()}"
        arguments = {name: box.value() for name, box in self.boxes.items()}

        def show(drawing: Drawing) -> None:
            if second:
                session.set_second(drawing, step)
            else:
                session.open(Document(settings=session.settings.changed(trained=None)).with_drawings((drawing,)), step)

        if second or self._window.may_discard():
            done = session.unless_edited("The generated graph", show, 1 if second else None)
            session.start(loading.generated, self._generator.build, arguments, done=done, activity=step, key="open")


def _ask(generator: Generator, window: Window) -> None:
    GeneratorDialog(window, generator).open()


def _cfi(window: Window) -> None:
    session, base = window.session, window.session.document.graphs[window.session.side]

    def show(drawings: tuple[Drawing, ...]) -> None:
        session.open(Document(drawings, session.settings.changed(trained=None)).with_drawings(drawings), "CFI pair")

    if window.may_discard():
        done = session.unless_edited("The CFI pair", show)
        session.start(loading.derived, cfi_pair, base, done=done, activity="Building the pair", key="open")


class LibraryPanel(QTreeWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        configured(self, headerHidden=True, indentation=12, uniformRowHeights=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Library")
        self.setStyleSheet("QTreeView::item { padding: 2px 0 }")
        shelves = {title: QTreeWidgetItem(self, [title]) for title in (*SHELVES, "Generators")}
        entries = [
            (each.shelf, each.title, each.summary, partial(window.documents.open_example, each))
            for each in all_examples().values()
        ]
        entries += [("Generators", f"{each.title}…", "", partial(_ask, each, window)) for each in GENERATORS]
        self._openers = [opener for *_, opener in entries]
        for number, (shelf, title, summary, _) in enumerate(entries):
            item = QTreeWidgetItem(shelves[shelf], [title])
            item.setToolTip(0, tooltip(f"{title}\n{summary}".strip()))
            item.setData(0, Qt.ItemDataRole.UserRole, number)
        (bold := self.font()).setBold(True)
        for shelf_item in shelves.values():
            shelf_item.setFont(0, bold)
            shelf_item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            shelf_item.setExpanded(True)
        self.itemClicked.connect(self._open)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (item := self.currentItem()) is not None:
            self._open(item)
        else:
            super().keyPressEvent(event)

    def _open(self, item: QTreeWidgetItem) -> None:
        if (number := item.data(0, Qt.ItemDataRole.UserRole)) is None:
            item.setExpanded(not item.isExpanded())
        else:
            self._openers[number]()


PANELS = (Panel("library", "Library", LibraryPanel, "left", rank=10, summary="Examples and generators."),)
ACTIONS = (
    *(
        MenuAction(f"generate-{each.build.__name__}", "Graph/Generate", f"{each.title}…", partial(_ask, each), rank=10)
        for each in GENERATORS
    ),
    MenuAction(
        "cfi", "Graph/Generate", "CFI pair over this graph", _cfi, (), "Two graphs that 1-WL confuses.", 10, has_nodes
    ),
)
