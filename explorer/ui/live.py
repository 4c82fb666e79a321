"""Keeps one result up to date with the session, and marks it while it is not."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.errors import DeviceMemoryError, ExplorerError
from explorer.ui.jobs import Job
from explorer.ui.session import Session
from explorer.ui.wording import sentence

#: A result that arrives sooner than this is never dimmed, so that quick updates do not flicker.
_DIM_AFTER_MS = 150


class Veil(QWidget):
    """Lies over its parent and fades it. Clicks pass through."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(parent.size())
        self.hide()
        parent.installEventFilter(self)

    def setVisible(self, visible: bool) -> None:
        self.raise_()
        super().setVisible(visible)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.resize(event.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(0.65)
            painter.fillRect(self.rect(), self.palette().base())


class PickingVeil(Veil):
    """Fades what is about the graphs that show, while others are being fetched."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        session.jobs.changed.connect(self._follow)

    def _follow(self) -> None:
        if self.isHidden() == self._session.is_picking:
            self.setVisible(self._session.is_picking)


class Live(QObject):
    """Asks the worker for `function(*arguments())` on `refresh`, but only while `widget` is visible."""

    #: The result is slow to come, and the old one has been dimmed.
    dimmed = Signal()

    def __init__(
        self,
        session: Session,
        widget: QWidget,
        function: Callable[..., Any],
        arguments: Callable[[], tuple[Any, ...]],
        show: Callable[[Any], object],
        show_error: Callable[[str], object],
        priority: int,
        activity: str,
        publishes: bool = False,
    ) -> None:
        super().__init__(widget)
        self._session = session
        self._widget = widget
        self._function = function
        self._arguments = arguments
        self._show = show
        self._show_error = show_error
        self._more = {"priority": priority, "activity": activity, "partial": self._arrived if publishes else None}
        self._job: Job | None = None
        self._missed = True
        self._veil = Veil(widget)
        self._dimmer = QTimer(self, singleShot=True, interval=_DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._veil.show)
        self._dimmer.timeout.connect(self.dimmed)
        widget.installEventFilter(self)

    def refresh(self) -> None:
        self._missed = not self._widget.isVisible()
        if self._missed:
            self._drop()
            return
        if not self._dimmer.isActive():
            self._dimmer.start()
        self._job = self._session.ask(
            self._function,
            *self._arguments(),
            done=self._arrived,
            failed=self._failed,
            cancelled=lambda: self._failed(ExplorerError("cancelled; press F5 to compute it again")),
            key=self,
            **self._more,
        )

    def _drop(self) -> None:
        if self._job is not None and not self._job.finished:
            self._session.jobs.views.drop(self._job)
            self._missed = True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._missed:
            self.refresh()
        elif event.type() == QEvent.Type.Hide:
            self._drop()
        return False

    def _undim(self) -> None:
        self._dimmer.stop()
        self._veil.hide()

    def _arrived(self, value: Any) -> None:
        self._undim()
        self._show(value)

    def _failed(self, error: ExplorerError) -> None:
        self._undim()
        self._show_error(sentence(error))
        if isinstance(error, DeviceMemoryError):
            self._session.report(error)
