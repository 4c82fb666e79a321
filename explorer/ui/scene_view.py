"""Shows any Scene, with its hotspots live and its motion following the timeline."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from explorer.render.painting import paint
from explorer.scene.items import Hotspot, Scene
from explorer.scene.keyframes import at_phase, is_animated
from explorer.scene.terms import explained
from explorer.ui.session import Session
from explorer.ui.widgets import column, label, set_role, tooltip

_MAX_OUTLINED = 200
_FRAME_MILLISECONDS = 70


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
        self._next_frame = QTimer(self, singleShot=True, interval=_FRAME_MILLISECONDS)
        self._next_frame.timeout.connect(self._play_on)
        self._last_phase = session.phase
        self._announced = self.room
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.message = label()
        self.viewport().setLayout(column(self.message, None, margin=12))
        session.hover_changed.connect(self.viewport().update)
        session.layer_changed.connect(self._follow_timeline)
        session.phase_changed.connect(self._follow_timeline)

    def _follow_timeline(self) -> None:
        # After a plain step the next scene is on its way, and painting the old one again would only delay it.
        is_plain_step = self._last_phase == 1 and self.session.phase == 1
        self._last_phase = self.session.phase
        if self.scene is not None and not is_plain_step and is_animated(self.scene.items):
            self._picture = None
            self.viewport().update()

    def _play_on(self) -> None:
        if self.scene is not None and self.scene.next_action is not None:
            self.triggered.emit(self.scene.next_action)

    @property
    def room(self) -> tuple[float, float]:
        """Less a scroll bar's width, whether or not one shows, so that its coming does not change the scene."""
        zoom = self.session.zoom
        bar = self.verticalScrollBar().sizeHint().width()
        return max((self.width() - bar) / zoom, 240), max(self.height() / zoom, 140)

    def show_scene(self, scene: Scene) -> None:
        self.scene = scene
        self._under_mouse = None
        self.message.hide()
        self._update_bars()
        if scene.next_action is not None:
            self._next_frame.start()

    def show_message(self, text: str, is_error: bool = False) -> None:
        self.scene = None
        self._under_mouse = None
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

    def _paint_scene(self, painter: QPainter) -> None:
        background = self.scene.background if self.scene else self.session.theme.background
        painter.fillRect(self.viewport().rect(), QColor.fromRgba(background))
        if self.scene is not None:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
            painter.scale(self.session.zoom, self.session.zoom)
            paint(painter, at_phase(self.scene, self.session.layer, self.session.phase).items)
            painter.restore()

    def _kept_picture(self) -> QPixmap:
        if self._picture is None:
            self._picture = QPixmap(self.viewport().size() * self.devicePixelRatioF())
            self._picture.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(self._picture) as painter:
                self._paint_scene(painter)
        return self._picture

    def paintEvent(self, event: QPaintEvent) -> None:
        hovered = set(self.session.hover)
        spots = self.scene.hotspots if self.scene and hovered else ()
        outlined = [spot for spot in spots if not hovered.isdisjoint(spot.nodes)][:_MAX_OUTLINED]
        if self._under_mouse is not None:
            outlined.append(self._under_mouse)
        with QPainter(self.viewport()) as painter:
            if self._picture is None and self.session.phase < 1:
                self._paint_scene(painter)  # a frame of motion is shown only once
            else:
                painter.drawPixmap(0, 0, self._kept_picture())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor.fromRgba(self.session.theme.accent), 1.5))
            for spot in outlined:
                painter.drawRoundedRect(self.place_of(spot).adjusted(-1, -1, 1, 1), 5, 5)

    def _spot_at(self, point: QPointF) -> Hotspot | None:
        zoom = self.session.zoom
        x = (point.x() + self.horizontalScrollBar().value()) / zoom
        y = (point.y() + self.verticalScrollBar().value()) / zoom
        return None if self.scene is None else self.scene.spot_at(x, y)

    def _point_at(self, spot: Hotspot | None) -> None:
        clickable = spot is not None and bool(spot.action or spot.nodes)
        self._under_mouse = spot if clickable else None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)
        self.viewport().setToolTip(tooltip(explained(spot.hint)) if spot else "")
        self.session.set_hover(spot.nodes if spot else ())
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        if spot is None:
            QToolTip.hideText()
        elif QToolTip.isVisible():  # it follows the mouse along a curve
            self._show_hint(spot, event)
        self._point_at(spot)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        if spot is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if spot.action is not None and spot.action.tab is not None and self.session.layout.question_open:
            self.session.say("The other views would give the answer away. They open once the question is closed.")
        elif spot.action is not None:
            self.triggered.emit(spot.action)
        elif spot.nodes:
            adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
            self.session.select((*self.session.selection, *spot.nodes) if adding else spot.nodes)
        else:
            self._show_hint(spot, event)

    def _show_hint(self, spot: Hotspot, event: QMouseEvent) -> None:
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(explained(spot.hint)), self.viewport())
