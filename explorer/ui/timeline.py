"""The timeline: the play button, and a stop for each layer with its number of classes."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from explorer.prose import counted
from explorer.render.painting import overlay_image
from explorer.scene.items import Boxes
from explorer.scene.palette import Theme, translucent
from explorer.ui.live import Live
from explorer.ui.player import Player, go_to, position_of
from explorer.ui.session import Session
from explorer.worker import queries

#: Within so many pixels of a stop, the thumb snaps to it.
_SNAP = 7


def _colour(argb: int) -> QColor:
    return QColor.fromRgba(argb)


@lru_cache(maxsize=1)
def _card(width: int, height: int, pixel_ratio: float, theme: Theme) -> QImage:
    """Kept as an image, since it is painted again with every frame of the canvas beneath."""
    rect = np.array([[0.5, 0.5, width - 1, height - 3]])
    shadow = Boxes(rect + np.array([0, 2, 0, 0]), translucent(0xFF000000, 0.08), rounding=10)
    return overlay_image([shadow, Boxes(rect, theme.background, theme.rule, 10)], width, height, pixel_ratio)


class PlayButton(QAbstractButton):
    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.setAccessibleName("Play")
        self.setToolTip("Play or pause the layers (Space)")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: session.play_toggled.emit())
        player.toggled.connect(self.update)

    def sizeHint(self) -> QSize:
        side = round(2.4 * self.fontMetrics().height())
        return QSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.scale(self.height() / 40, self.height() / 40)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_colour(theme.accent))
            painter.drawEllipse(QPointF(), 19, 19)
            painter.setBrush(_colour(theme.background))
            if self._player.isActive():
                painter.drawRects([QRectF(-6, -7, 4, 14), QRectF(2, -7, 4, 14)])
            else:
                painter.drawPolygon(QPolygonF([QPointF(-4.5, -8), QPointF(8.5, 0), QPointF(-4.5, 8)]))


class Track(QWidget):
    """A click goes to the nearest stop. A drag scrubs through the motion between them."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.overview = queries.Overview([])
        self._pressed_at = 0.0
        self._is_scrubbing = False
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        # Or every frame of the canvas beneath would have it painted again.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.layer_changed.connect(self.update)
        session.phase_changed.connect(self.update)
        session.look_changed.connect(self.update)
        session.analysis_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(200, round(3.4 * self.fontMetrics().height()))

    def _ends(self) -> tuple[float, float]:
        margin = self.fontMetrics().horizontalAdvance(self._widest_label()) / 2 + 2
        return margin, max(self.width() - margin, margin + 1)

    def _points_of(self, positions: Iterable[float]) -> list[QPointF]:
        left, right = self._ends()
        pitch = (right - left) / max(self._session.depth, 1)
        return [QPointF(left + pitch * position, 0.2 * self.height()) for position in positions]

    def point_of(self, position: float) -> QPointF:
        return self._points_of([position])[0]

    def _widest_label(self) -> str:
        return max("no change", counted(max(self.overview.counts, default=1), "class", "classes"), key=len)

    def _labelled(self) -> list[int]:
        """Every layer if there is room, or else evenly spaced ones that keep clear of the current."""
        left, right = self._ends()
        depth, layer = self._session.depth, self._session.layer
        step = max(1, math.ceil((2 * left + 8) * depth / (right - left)))
        others = [other for other in range(0, depth + 1, step) if abs(other - layer) >= step]
        return [*others, layer]

    def stop_name(self, layer: int) -> str:
        if layer == self.overview.output_at:
            return "output"
        return f"layer {layer}" if layer else "input"

    def count_text(self, layer: int) -> str:
        counts, stable_at = self.overview.counts, self.overview.stable_at
        if layer >= len(counts):
            return ""
        if stable_at is not None and layer > stable_at and counts[layer] == counts[layer - 1]:
            return "no change"
        return counted(counts[layer], "class", "classes")

    def _paint_labels(self, painter: QPainter) -> None:
        theme, line = self._session.theme, self.fontMetrics().height()
        layers = self._labelled()
        for layer, point in zip(layers, self._points_of(layers), strict=True):
            is_current = layer == self._session.layer
            rect = QRectF(point.x() - 100, self.height() - 2 * line, 200, line)
            painter.setPen(_colour(theme.accent if is_current else theme.ink))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self.stop_name(layer))
            painter.setPen(_colour(theme.ink if is_current else theme.muted))
            painter.drawText(rect.translated(0, line), Qt.AlignmentFlag.AlignCenter, self.count_text(layer))

    def paintEvent(self, event: QPaintEvent) -> None:
        session, theme = self._session, self._session.theme
        position = position_of(session)
        unit = self.fontMetrics().height() / 4
        stops = range(session.depth + 1) if session.depth * 4 * unit < self.width() else self._labelled()
        start, thumb, end = self._points_of([0, position, session.depth])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _colour(theme.background))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for reach, colour in ((end, theme.rule), (thumb, theme.accent)):
                painter.setPen(QPen(_colour(colour), unit, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(start, reach)
            painter.setPen(Qt.PenStyle.NoPen)
            for layer, point in zip(stops, self._points_of(stops), strict=True):
                painter.setBrush(_colour(theme.accent if layer <= position else theme.rule))
                painter.drawEllipse(point, 1.3 * unit, 1.3 * unit)
            painter.setPen(QPen(_colour(theme.accent), 2))
            painter.setBrush(_colour(theme.background))
            painter.drawEllipse(thumb, 2.1 * unit, 2.1 * unit)
            self._paint_labels(painter)

    def _position_at(self, x: float) -> float:
        left, right = self._ends()
        return min(max((x - left) / (right - left), 0), 1) * self._session.depth

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._player.stop()
        self._pressed_at = event.position().x()
        self._is_scrubbing = False
        holds_thumb = abs(self._pressed_at - self.point_of(position_of(self._session)).x()) <= 2 * _SNAP
        if not holds_thumb:
            self._session.set_layer(round(self._position_at(self._pressed_at)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        self._is_scrubbing = self._is_scrubbing or abs(x - self._pressed_at) > 3
        if not self._is_scrubbing:
            return
        position = self._position_at(x)
        if not self._session.motion or abs(self.point_of(round(position)).x() - x) <= _SNAP / 2:
            position = round(position)
        go_to(self._session, position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        nearest = round(self._position_at(event.position().x()))
        if not self._is_scrubbing and abs(self.point_of(nearest).x() - event.position().x()) <= _SNAP:
            self._session.set_layer(nearest)


class Timeline(QWidget):
    """A card that floats on the canvas."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.player = Player(session, self)
        self.button = PlayButton(session, self.player)
        self.track = Track(session, self.player)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 7, 12, 10)
        row.setSpacing(10)
        row.addWidget(self.button)
        row.addWidget(self.track)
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
        session.look_changed.connect(self.update)
        # The menus show whether it plays.
        self.player.toggled.connect(session.view_changed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, _card(self.width(), self.height(), self.devicePixelRatioF(), self._session.theme))

    def _show(self, overview: queries.Overview) -> None:
        self.track.overview = overview
        self._session.set_found_depth(max(len(overview.counts) - 1, 0))
        self.track.setAccessibleDescription(counted(self._session.depth, "layer"))
        hint = "Click a layer, press ← and →, or drag to scrub through the messages."
        self.track.setToolTip(f"{hint}\nClasses: {overview.stability}" if overview.stability else hint)
        self.track.update()

    def toggle_play(self) -> None:
        self.player.toggle()
