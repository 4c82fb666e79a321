"""The cards of the start page: a button with a title, a few lines and perhaps a small picture of a graph."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import EnterButton, column, label, row
from explorer.worker.thumbnails import Sketch

_PICTURE_HEIGHT = 104
_MAX_RADIUS = 7.0


class Thumbnail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sketches: Sequence[Sketch] = ()
        self.setFixedHeight(_PICTURE_HEIGHT)

    def show_sketches(self, sketches: Sequence[Sketch]) -> None:
        self.sketches = sketches
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for side, sketch in enumerate(self.sketches):
                width = self.width() / len(self.sketches)
                if len(sketch.positions):
                    self._paint_graph(painter, sketch, QRectF(side * width, 0, width, self.height()))

    def _paint_graph(self, painter: QPainter, sketch: Sketch, room: QRectF) -> None:
        radius = float(np.clip(0.22 * min(room.width(), room.height()) / len(sketch.positions) ** 0.5, 2, _MAX_RADIUS))
        low, high = sketch.positions.min(axis=0), sketch.positions.max(axis=0)
        inner = np.array([room.width(), room.height()]) - 2 * radius - GAP
        scale = (inner / np.maximum(high - low, 1e-9)).min()
        points = [room.center() + QPointF(x, y) for x, y in (sketch.positions - (low + high) / 2) * scale]
        line = self.palette().placeholderText().color()
        line.setAlphaF(0.75 if len(sketch.edges) < 50 else 0.35)
        painter.setPen(QPen(line, 1.1))
        painter.drawLines([QLineF(points[source], points[target]) for source, target in sketch.edges])
        painter.setPen(Qt.PenStyle.NoPen)
        for point, fill in zip(points, sketch.fills.tolist(), strict=True):
            painter.setBrush(QColor.fromRgba(fill))
            painter.drawEllipse(point, radius, radius)


class Tile(EnterButton):
    def __init__(self, title: str, text: str, clicked: Callable[[], object], pictured: bool = False) -> None:
        super().__init__()
        self.title = label(title, "heading" if pictured else "title")
        self.summary = label(text, "small" if pictured else "muted")
        #: Beside the title: how far the learner has come.
        self.mark = label(role="good", wrap=False)
        self.picture = Thumbnail()
        heading = row(self.title, self.mark)
        heading.setStretchFactor(self.title, 1)
        self._column = column(self.picture, heading, self.summary, None, margin=MARGIN, gap=GAP // 2)
        self.setLayout(self._column)
        self.picture.setVisible(pictured)
        self.setProperty("role", "tile")
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return QSize(1, 1)  # the grid gives it its width, and its text then gives the height

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
