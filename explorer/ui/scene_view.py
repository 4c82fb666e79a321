"""Shows any Scene, with its hotspots live."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from explorer.render.painting import paint
from explorer.scene.items import Hotspot, Scene
from explorer.ui.session import Session
from explorer.ui.widgets import column, label, set_role, tooltip

_MAX_OUTLINED = 200


class SceneView(QAbstractScrollArea):
    #: A hotspot's Action was clicked.
    triggered = Signal(object)
    #: `room` has changed, so the scene should be built again.
    resized = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.scene: Scene | None = None
        self._picture: QPixmap | None = None
        self._under_mouse: Hotspot | None = None
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self.resized)
        self._announced = self.room
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.message = label()
        self.viewport().setLayout(column(self.message, None, margin=12))
        session.hover_changed.connect(self.viewport().update)

    @property
    def room(self) -> tuple[float, float]:
        """Less a scroll bar's width, whether or not one shows, so that its coming does not change the scene."""
        zoom, bar = self.session.zoom, self.verticalScrollBar().sizeHint().width()
        return max((self.width() - bar) / zoom, 240), max(self.height() / zoom, 140)

    def show_scene(self, scene: Scene) -> None:
        self.scene, self._under_mouse = scene, None
        self.message.hide()
        self._update_bars()

    def show_message(self, text: str, is_error: bool = False) -> None:
        self.scene, self._under_mouse = None, None
        self.message.setText(text)
        set_role(self.message, "bad" if is_error else "muted")
        self.message.show()
        self._update_bars()

    def place_of(self, spot: Hotspot) -> QRectF:
        x, y, width, height = (length * self.session.zoom for length in spot.rect)
        return QRectF(x - self.horizontalScrollBar().value(), y - self.verticalScrollBar().value(), width, height)

    def _update_bars(self) -> None:
        self._picture = None
        width, height = (self.scene.width, self.scene.height) if self.scene else (0, 0)
        for bar, length, shown in (
            (self.horizontalScrollBar(), width, self.viewport().width()),
            (self.verticalScrollBar(), height, self.viewport().height()),
        ):
            hidden = round(length * self.session.zoom) - shown
            bar.setRange(0, hidden if hidden > 8 else 0)  # a little of the margin may go
            bar.setPageStep(shown)
            bar.setSingleStep(24)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_bars()
        if self.room != self._announced:
            self._announced = self.room
            self._settled.start()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._picture = None
        self.viewport().update()

    @property
    def settling(self) -> bool:
        return self._settled.isActive()

    def _painted(self) -> QPixmap:
        picture = QPixmap(self.viewport().size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor.fromRgba(self.scene.background if self.scene else self.session.theme.background))
        if self.scene is not None:
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
                painter.scale(self.session.zoom, self.session.zoom)
                paint(painter, self.scene.items)
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None:
            self._picture = self._painted()
        hovered = set(self.session.hover)
        spots = self.scene.hotspots if self.scene and hovered else ()
        lit = [spot for spot in spots if not hovered.isdisjoint(spot.nodes)][:_MAX_OUTLINED]
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor.fromRgba(self.session.theme.accent), 1.5))
            for spot in [*lit, *filter(None, [self._under_mouse])]:
                painter.drawRoundedRect(self.place_of(spot).adjusted(-1, -1, 1, 1), 5, 5)

    def _spot_at(self, point: QPointF) -> Hotspot | None:
        zoom = self.session.zoom
        x = (point.x() + self.horizontalScrollBar().value()) / zoom
        y = (point.y() + self.verticalScrollBar().value()) / zoom
        for spot in reversed(self.scene.hotspots if self.scene else ()):
            left, top, width, height = spot.rect
            if left <= x <= left + width and top <= y <= top + height:
                return spot
        return None

    def _point_at(self, spot: Hotspot | None) -> None:
        clickable = spot is not None and bool(spot.action or spot.nodes)
        self._under_mouse = spot if clickable else None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)
        self.viewport().setToolTip(tooltip(spot.hint) if spot else "")
        self.session.set_hover(spot.nodes if spot else ())
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        if spot is None:
            QToolTip.hideText()
        self._point_at(spot)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        if spot is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if spot.action is not None:
            self.triggered.emit(spot.action)
        elif spot.nodes:
            adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
            self.session.select((*self.session.selection, *spot.nodes) if adding else spot.nodes)
