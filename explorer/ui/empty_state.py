"""What a tab shows while it has nothing to list: why, and what to do about it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.render.painting import paint
from explorer.scene.empty_state import SKETCH_HEIGHT, sketch
from explorer.scene.items import Group
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, card, column, empty_out, holder, label, row, scrolling

#: Longer lines are hard to read when they are centred.
_MAX_WIDTH = 400
_MIN_SKETCH_SCALE = 0.5
_MAX_SKETCH_SCALE = 1.6


class Absence(NamedTuple):
    title: str
    text: str = ""
    #: Each button's label and what it does. The first is the primary one.
    buttons: Sequence[tuple[str, Callable[[], object]]] = ()
    #: A few lines of a file that would do.
    sample: str = ""


class _Sketch(QWidget):
    """That of the views, as large as the words leave room for."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setMaximumHeight(round(_MAX_SKETCH_SCALE * SKETCH_HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = self.height() / SKETCH_HEIGHT
        if scale >= _MIN_SKETCH_SCALE:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint(painter, [Group(self.width() / 2, 0, sketch(self._session.theme), scale)])


class EmptyState(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title = label(role="title")
        self.text = label(role="muted")
        self.sample = label(role="sample", wrap=False)
        self.buttons: list[QPushButton] = []
        self._buttons = row()
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        parts = self.title, self.text, row(None, self.sample, None), row(None, self._buttons, None)
        self._content = holder(column(*parts, gap=MARGIN))
        sketch = _Sketch(session)
        middle = column(None, sketch, self._content, None, gap=0)
        middle.setStretchFactor(sketch, 4)
        self.setLayout(column(card(column(scrolling(holder(middle))), "empty"), margin=GAP))

    def explain(self, absence: Absence | None) -> None:
        """None hides it."""
        self.setVisible(absence is not None)
        if absence is None:
            return
        for line, text in ((self.title, absence.title), (self.text, absence.text), (self.sample, absence.sample)):
            line.setText(text)
            line.setVisible(bool(text))
        empty_out(self._buttons)
        self.buttons = [button(*entry, primary=place == 0) for place, entry in enumerate(absence.buttons)]
        for each in self.buttons:
            self._buttons.addWidget(each)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(MARGIN, (self.width() - _MAX_WIDTH) // 2 - GAP)
        self._content.setContentsMargins(side, MARGIN, side, MARGIN)
