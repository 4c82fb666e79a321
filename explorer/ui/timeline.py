"""The one timeline: a stop for each layer, with its number of classes."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from explorer.prose import counted
from explorer.ui.live import Live
from explorer.ui.session import Session
from explorer.ui.widgets import label, row
from explorer.worker import queries

_PLAY_MS = 900


class Track(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.overview = queries.Overview([])
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setToolTip("Click a layer, or press ← and →. Below each is its number of classes.")
        session.layer_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(200, round(2.7 * self.fontMetrics().height()))

    def _ends(self) -> tuple[float, float]:
        line = self.fontMetrics().height()
        left = self.fontMetrics().horizontalAdvance("classes") + 2.2 * line
        return left, min(self.width() - 1.8 * line, left + self._session.depth * 8 * line)

    def point_of(self, layer: int) -> QPointF:
        left, right = self._ends()
        return QPointF(left + (right - left) * layer / max(self._session.depth, 1), 0.32 * self.height())

    def _labelled(self) -> list[int]:
        """Every layer if there is room, or else evenly spaced ones that keep clear of the current."""
        (left, right), depth, layer = self._ends(), self._session.depth, self._session.layer
        widest = f"{max([depth, *self.overview.counts[-1:]]):,}"
        room = max(self.fontMetrics().horizontalAdvance(widest) + 10, 1.7 * self.fontMetrics().height())
        step = max(1, -int(-room * depth // max(right - left, 1)))
        return [*(other for other in range(0, depth + 1, step) if abs(other - layer) >= step), layer]

    def paintEvent(self, event: QPaintEvent) -> None:
        session, line, counts = self._session, self.fontMetrics().height(), self.overview.counts
        ink, muted, accent, rule, paper = (
            QColor.fromRgba(getattr(session.theme, name)) for name in ("ink", "muted", "accent", "rule", "background")
        )
        upper, lower = 0.32 * self.height(), 0.79 * self.height()
        with QPainter(self) as painter:

            def write(x: float, y: float, text: str, colour: QColor) -> None:
                painter.setPen(colour)
                painter.drawText(QRectF(x - 100, y - line, 200, 2 * line), Qt.AlignmentFlag.AlignCenter, text)

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            middle = self.fontMetrics().horizontalAdvance("classes") / 2 + 4
            write(middle, upper, "layer", muted)
            write(middle, lower, "classes", muted)
            for end, colour in ((session.depth, rule), (session.layer, accent)):
                painter.setPen(QPen(colour, 3))
                painter.drawLine(self.point_of(0), self.point_of(end))
            for layer in self._labelled():
                centre, current = self.point_of(layer), layer == session.layer
                half = max(0.66 * line, self.fontMetrics().horizontalAdvance(str(layer)) / 2 + 5)
                painter.setPen(QPen(accent if layer <= session.layer else rule, 1.5))
                painter.setBrush(accent if current else paper)
                painter.drawRoundedRect(QRectF(centre.x() - half, upper - 0.66 * line, 2 * half, 1.32 * line), 99, 99)
                write(centre.x(), upper, str(layer), paper if current else ink)
                if layer < len(counts):
                    write(centre.x(), lower, f"{counts[layer]:,}", ink if current else muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left, right = self._ends()
        share = min(max((event.position().x() - left) / max(right - left, 1), 0), 1)
        self._session.set_layer(round(share * self._session.depth))

    mouseMoveEvent = mousePressEvent


class Timeline(QWidget):
    def __init__(self, session: Session, actions: list[QAction]) -> None:
        super().__init__()
        self._session = session
        self.track, self.stability = Track(session), label(role="muted", wrap=False)
        self.stability.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.stability.setToolTip("The round from which the ideal partition no longer changes.")
        buttons = [QToolButton(autoRaise=True) for _ in actions]
        for widget, action in zip(buttons, actions, strict=True):
            widget.setDefaultAction(action)
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(*buttons, self.track, self.stability)
        layout.setContentsMargins(4, 2, 8, 2)
        layout.setSpacing(1)
        self.setLayout(layout)
        self.player = QTimer(self, interval=_PLAY_MS)
        self.player.timeout.connect(self._play_on)
        self._live = Live(
            session,
            self.track,
            queries.overview,
            lambda: (session.request(),),
            self._show,
            lambda _: self._show(queries.Overview([])),
            priority=1,
            activity="Refining colours",
            publishes=True,
        )
        session.analysis_changed.connect(self._live.refresh)
        session.look_changed.connect(self._live.refresh)
        session.opened.connect(self.player.stop)

    def _show(self, overview: queries.Overview) -> None:
        self.track.overview = overview
        self.stability.setText(overview.stability)
        self._session.set_found_depth(max(len(overview.counts) - 1, 0))
        self.track.setAccessibleDescription(counted(self._session.depth, "layer"))
        self.track.update()

    def toggle_play(self) -> None:
        session = self._session
        if self.player.isActive():
            self.player.stop()
            return
        self.player.start(max(40, min(_PLAY_MS, 12_000 // max(session.depth, 1))))
        session.set_layer(0 if session.layer == session.depth else session.layer + 1)

    def _play_on(self) -> None:
        session = self._session
        if session.layer + 1 >= session.depth:
            self.player.stop()
        session.set_layer(min(session.layer + 1, session.depth))
        session.view_changed.emit()
