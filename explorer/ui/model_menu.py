"""The menu of models: each family under its heading, and below them the line and the equation of the one in view."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from explorer.lessons.playing import Line, typeset_line
from explorer.models import Model, Settings, all_models, models_by_family
from explorer.prose import shortened
from explorer.ui.formula import FormulaView
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import EnterButton, caption, card, column, label, row, set_role

_COLUMNS = 3
_COLUMN_WIDTH = 232
_DETAIL_HEIGHT = 122
#: The equations that have been typeset, by their LaTeX.
_typeset: dict[str, Line] = {}


def presets_of(model: Model) -> Mapping[str, Mapping[str, Any]]:
    return model.presets or {model.title: {}}


def presets() -> dict[str, tuple[Model, Mapping[str, Any]]]:
    """Each entry of the menu, with its model and options."""
    return {title: (model, options) for model in all_models().values() for title, options in presets_of(model).items()}


def choose_preset(session: Session, title: str) -> None:
    model, options = presets()[title]
    session.change_settings(f"Choose {title}", model=model.name, options=dict(options))


class _Entry(EnterButton):
    """The pointer and the keys move one highlight, which is the focus."""

    focused = Signal()

    def __init__(self, title: str) -> None:
        super().__init__(caption(title))
        self.setProperty("role", "entry")
        self.setCheckable(True)
        self.setMouseTracking(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        # Not on entering, or a pointer that merely rests where the menu opens would take the highlight.
        self.setFocus()
        super().mouseMoveEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()


class ModelMenu(QFrame):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._session = session
        self._latex = ""
        self.entries: dict[str, _Entry] = {}
        set_role(self, "popup")
        self.title = label(role="heading", wrap=False)
        self.summary = label(role="muted")
        self.equation = FormulaView(session)
        self._detail = card(column(self.title, self.summary, self.equation, None, margin=MARGIN, gap=2), "panel")
        self._families = row(*self._family_columns(), margin=MARGIN)
        self.setLayout(column(self._families, self._detail, gap=0))

    def _family_columns(self) -> list[QVBoxLayout]:
        """Each family goes to the column that is shortest so far."""
        columns = [column(gap=0) for _ in range(_COLUMNS)]
        for family, models in models_by_family().items():
            shortest = min(columns, key=lambda each: each.count())
            if shortest.count():
                shortest.addSpacing(MARGIN)
            for heading in (label(family.title, "heading"), label(family.summary, "small")):
                heading.setContentsMargins(GAP, 0, 0, 3)
                shortest.addWidget(heading)
            for model in models:
                for title in presets_of(model):
                    shortest.addWidget(self._entry(title))
        for each in columns:
            each.addStretch(1)
        return columns

    def _entry(self, title: str) -> _Entry:
        entry = _Entry(title)
        entry.focused.connect(partial(self._describe, title))
        entry.clicked.connect(partial(self._choose, title))
        self.entries[title] = entry
        return entry

    def open_under(self, button: QWidget, current: str) -> None:
        zoom = self._session.zoom
        for title, entry in self.entries.items():
            entry.setChecked(title == current)
        self._detail.setFixedHeight(round(_DETAIL_HEIGHT * zoom))
        width = round(_COLUMNS * (_COLUMN_WIDTH + MARGIN) * zoom)
        self.ensurePolished()
        self.resize(width, self.heightForWidth(width))
        window = button.window()
        left = min(button.mapTo(window, QPoint()).x() - MARGIN, window.width() - width - GAP)
        self.move(
            window.mapToGlobal(QPoint(max(left, 0), 0)).x(), button.mapToGlobal(QPoint(0, button.height())).y() + 4
        )
        self.show()
        first = current if current in self.entries else next(iter(self.entries))
        self.entries[first].setFocus()
        self._describe(first)

    def _choose(self, title: str, *_: object) -> None:
        self.close()
        choose_preset(self._session, title)

    def _describe(self, title: str) -> None:
        model, options = presets()[title]
        self.title.setText(title)
        self.summary.setText(model.summary_of(title))
        latex = model.equation(Settings().changed(model=model.name, options=dict(options)))
        self._latex = latex
        self._show_equation()
        if latex not in _typeset:
            self._session.ask(typeset_line, latex, done=partial(self._typeset, latex), key=self, activity="Typesetting")

    def _typeset(self, latex: str, line: Line) -> None:
        _typeset[latex] = line
        self._show_equation()

    def _show_equation(self) -> None:
        self.equation.show_lines([_typeset[self._latex]] if self._latex in _typeset else [], [self._latex])


class ModelButton(QPushButton):
    """Names the chosen model, and opens the menu."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title = ""
        self.models: ModelMenu | None = None
        self.setProperty("role", "model")
        self.setAccessibleName("Model")
        self.clicked.connect(self._open)

    def show_title(self, title: str) -> None:
        self.title = title
        self.setText(caption(shortened(title, 32)))

    def _open(self) -> None:
        if self.models is None:
            self.models = ModelMenu(self, self._session)
        self.models.open_under(self, self.title)
