"""Generators of graphs, which ask for a few numbers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox

from explorer.graph.cfi import cfi_pair
from explorer.graph.generators import GENERATORS, Generator
from explorer.ui.menus.file import has_nodes
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import Choice, button, row
from explorer.workspace import loading
from explorer.workspace.document import Document, Drawing

if TYPE_CHECKING:
    from explorer.ui.window import Window


class GeneratorDialog(QDialog):
    def __init__(self, window: Window, generator: Generator) -> None:
        super().__init__(window)
        self.setWindowTitle(generator.title)
        self._window = window
        self._generator = generator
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
        self.generate = button("Generate", self.accept, primary=True)
        form.addRow(row(None, button("Cancel", self.reject), self.generate))
        self.generate.setDefault(True)
        next(iter(self.boxes.values())).selectAll()
        self.accepted.connect(self._generate)

    def _generate(self) -> None:
        session = self._window.session
        second = self.place.value
        step = f"Generate {self._generator.title.lower()}"
        arguments = {name: box.value() for name, box in self.boxes.items()}

        def show(drawing: Drawing) -> None:
            if second:
                session.set_second(drawing, step)
            else:
                session.open(Document(settings=session.settings.changed(trained=None)).with_drawings((drawing,)), step)

        if second or self._window.may_discard():
            done = session.unless_edited("The generated graph", show, 1 if second else None)
            session.start(loading.generated, self._generator.build, arguments, done=done, activity=step, key="open")


def ask_and_generate(generator: Generator, window: Window) -> None:
    GeneratorDialog(window, generator).open()


def _cfi(window: Window) -> None:
    session = window.session
    base = window.session.document.graphs[window.session.side]

    def show(drawings: tuple[Drawing, ...]) -> None:
        session.open(Document(drawings, session.settings.changed(trained=None)).with_drawings(drawings), "CFI pair")

    if window.may_discard():
        done = session.unless_edited("The CFI pair", show)
        session.start(loading.derived, cfi_pair, base, done=done, activity="Building the pair", key="open")


ACTIONS = (
    *(
        MenuAction(
            f"generate-{each.build.__name__}",
            "Graph/Generate",
            f"{each.title}…",
            partial(ask_and_generate, each),
            rank=10,
        )
        for each in GENERATORS
    ),
    MenuAction(
        "cfi", "Graph/Generate", "CFI pair over this graph", _cfi, (), "Two graphs that 1-WL confuses.", 10, has_nodes
    ),
)
