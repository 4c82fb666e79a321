"""The keys that a lecturer's clicker sends. Most mean something else outside a presentation, so they are no actions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QWidget

if TYPE_CHECKING:
    from explorer.ui.window import Window

_FORWARD = (Qt.Key.Key_Right, Qt.Key.Key_Down)
_BACK = (Qt.Key.Key_Left, Qt.Key.Key_Up)
_BLANK = (Qt.Key.Key_B, Qt.Key.Key_Period)


class Blank(QWidget):
    """Covers the window in black until the next key or click."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Clicker(QObject):
    """Watches the widget that has the focus, and takes a key before the widget or a shortcut can."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._layout = window.session.layout
        self.blank = Blank(window)
        self.blank.hide()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        window.session.layout_changed.connect(self._follow_layout)

    def _follow_layout(self) -> None:
        self._layout = self._window.session.layout
        if not self._layout.presenting:
            self.blank.hide()

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None:
            old.removeEventFilter(self)
        if new is not None and new.window() is self._window:
            new.installEventFilter(self)

    def _cover(self) -> None:
        self.blank.setGeometry(self._window.rect())
        self.blank.show()
        self.blank.raise_()

    def _response(self, focused: QObject, key: int) -> Callable[[], object] | None:
        window = self._window
        if self.blank.isVisible():
            return self.blank.hide
        if key == Qt.Key.Key_F5 and not self._layout.presenting and not window.session.has_own_model:
            if self._layout.shows_editor:
                return partial(window.trigger, "lesson-present")
            return partial(window.trigger, "present") if self._layout.in_lesson else None
        if not self._layout.presenting or isinstance(focused, QLineEdit | QPlainTextEdit | QAbstractSpinBox):
            return None
        if key in _BLANK:
            return self._cover
        if key in _FORWARD:
            return partial(window.trigger, "advance")
        if key in _BACK:
            return partial(window.trigger, "go-back")
        return None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            return False
        response = self._response(watched, event.key())
        if response is None:
            return False
        event.accept()  # of a ShortcutOverride, this makes the key arrive as a press
        if event.type() == QEvent.Type.KeyPress:
            response()
        return True
