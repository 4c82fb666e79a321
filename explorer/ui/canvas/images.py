"""The cached images that the canvas is painted from."""

import time

from PySide6.QtCore import QObject, QRect, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QRegion

from explorer.render.painting import paint
from explorer.scene.drawing import DETAILED_EDGES, Look
from explorer.ui.canvas.layers import Camera, Drawn, Frame, drawn_edges, drawn_nodes

_SLICE_SECONDS = 0.01
_AT_ONCE_SECONDS = 0.025


class CachedImage(QObject):
    """Until a new image is whole, the last one stands in for it, moved and scaled to the present camera."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._shown: tuple[QImage, Camera] | None = None
        self._next: tuple[QImage, Camera, Drawn, bool] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)

    @property
    def busy(self) -> bool:
        return self._next is not None

    def begin(self, image: QImage, camera: Camera, items: Drawn, smooth: bool, at_once: bool) -> None:
        """It is painted between events; `at_once`, as much as a moment allows is painted now."""
        self._next = image, camera, items, smooth
        if self._shown is None:
            self._shown = image, camera  # with nothing to stand in, it shows as it grows
        if at_once:
            self._work(_AT_ONCE_SECONDS)
        else:
            self._timer.start(0)

    def abandon(self) -> None:
        self._next = None
        self._timer.stop()

    def clear(self) -> None:
        self._shown = None

    @property
    def is_empty(self) -> bool:
        return self._shown is None

    def show(self, image: QImage, camera: Camera) -> None:
        self._shown = image, camera

    def stand_in(self, other: "CachedImage") -> None:
        """Show the other's image until this one has its own."""
        self._shown = other._shown

    def _work(self, seconds: float = _SLICE_SECONDS) -> None:
        if self._next is None:
            return
        image, camera, items, smooth = self._next
        deadline = time.perf_counter() + seconds
        for item in items:
            if item is not None:
                with QPainter(image) as painter:
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
                    paint(painter, [item])
            if time.perf_counter() > deadline:
                self._timer.start(0)
                break
        else:
            self._shown, self._next = (image, camera), None
        if self._shown is not None and self._shown[0] is image:
            self.changed.emit()

    def place(self, camera: Camera) -> QRectF:
        if self._shown is None:
            return QRectF()
        image, then = self._shown
        factor = camera.scale / then.scale
        x, y = (now - factor * before for now, before in zip(camera.shift, then.shift, strict=True))
        size = image.deviceIndependentSize() * factor
        return QRectF(x, y, size.width(), size.height())

    def draw(self, painter: QPainter, camera: Camera, opacity: float = 1.0) -> None:
        if self._shown is not None and opacity > 0:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setOpacity(opacity)
            painter.drawImage(self.place(camera), self._shown[0])
            painter.restore()


class CanvasImages(QObject):
    """The edges on the background, and over them the nodes, as they are before and after a layer."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._edges = CachedImage(self)
        self._nodes = CachedImage(self)
        self._nodes_before = CachedImage(self)
        self._layers = self._edges, self._nodes, self._nodes_before
        #: Edges and nodes in one, which is the cheapest to show while a large graph is panned or a node is dragged.
        self._still = CachedImage(self)
        for layer in self._layers:
            layer.changed.connect(self.changed)

    @property
    def busy(self) -> bool:
        return any(layer.busy for layer in self._layers)

    def clear(self) -> None:
        for layer in self._layers:
            layer.clear()

    def abandon(self) -> None:
        for layer in self._layers:
            layer.abandon()

    def start_motion(self) -> None:
        self._nodes_before.stand_in(self._nodes)

    def redraw_edges(self, frame: Frame, camera: Camera, look: Look, at_once: bool) -> None:
        smooth = at_once or len(frame.visible_edges) <= DETAILED_EDGES
        image = frame.blank_image(look.theme.background)
        self._edges.begin(image, camera, drawn_edges(frame, look), smooth, at_once)

    def redraw_nodes(self, frame: Frame, camera: Camera, look: Look, before: Look | None, at_once: bool) -> None:
        self._still.clear()
        for layer, its_look in ((self._nodes, look), (self._nodes_before, before)):
            if its_look is not None:
                image = frame.blank_image()
                layer.begin(image, camera, drawn_nodes(frame, its_look, image), True, at_once)

    def take_still(self, frame: Frame, camera: Camera, background: int) -> None:
        """It stays until the nodes are drawn again."""
        if self._still.is_empty:
            image = frame.blank_image(background)
            with QPainter(image) as painter:
                self._edges.draw(painter, camera)
                self._nodes.draw(painter, camera)
            self._still.show(image, camera)

    def paint_ground(self, painter: QPainter, camera: Camera, area: QRect, background: int) -> None:
        """The background and the edges, with the nodes if there is a still."""
        ground = self._edges if self._still.is_empty else self._still
        covered = ground.place(camera).intersected(QRectF(area)).toRect().adjusted(1, 1, -1, -1)
        painter.setClipRegion(QRegion(area) - QRegion(covered))
        painter.fillRect(area, QColor.fromRgba(background))
        painter.setClipping(False)
        ground.draw(painter, camera)

    def paint_nodes(self, painter: QPainter, camera: Camera, share: float) -> None:
        """`share` of the way from their colours before the layer to those after it."""
        if self._still.is_empty:
            # The old image stays solid under the new one, and goes only at the end, so that no node turns transparent.
            self._nodes_before.draw(painter, camera, min(1.0, 4 * (1 - share)))
            self._nodes.draw(painter, camera, share)
