"""A Scene as an image or a PDF. Neither needs a display."""

from pathlib import Path

from PySide6.QtCore import QMarginsF, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter

from explorer.errors import LimitError
from explorer.render.painting import paint
from explorer.scene.items import Scene

MOST_PIXELS = 200_000_000
_PDF_DOTS_PER_POINT = 10


def _need_application() -> None:
    """Fonts need one. Qt keeps it alive."""
    if QGuiApplication.instance() is None:
        QGuiApplication(["gnn-explorer", "-platform", "offscreen"])


def _paint_scene(device: QPaintDevice, scene: Scene, scale: float) -> None:
    painter = QPainter()
    if not painter.begin(device):
        raise OSError("the picture could not be started")
    try:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(0, 0, device.width(), device.height(), QColor.fromRgba(scene.background))
        painter.scale(scale, scale)
        paint(painter, scene.items)
    finally:
        painter.end()


def to_image(scene: Scene, scale: float = 1.0) -> QImage:
    width, height = max(1, round(scene.width * scale)), max(1, round(scene.height * scale))
    if width * height > MOST_PIXELS or max(width, height) > 32_000:
        raise LimitError(f"{width:,} × {height:,} pixels are past the limit of {MOST_PIXELS:,}, and 32,000 a side")
    _need_application()
    image = QImage(width, height, QImage.Format.Format_RGB32)
    _paint_scene(image, scene, scale)
    return image


def write_png(scene: Scene, path: Path, scale: float = 1.0) -> None:
    if not to_image(scene, scale).save(str(path)):
        raise OSError("the image could not be saved")


def write_pdf(scene: Scene, path: Path, scale: float = 1.0) -> None:
    """One page of exactly the scene's size, at `scale` points to the unit."""
    _need_application()
    writer = QPdfWriter(str(path))
    writer.setCreator("GNN Explorer")
    writer.setResolution(72 * _PDF_DOTS_PER_POINT)
    size = QSizeF(scene.width * scale, scene.height * scale)
    writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    _paint_scene(writer, scene, scale * _PDF_DOTS_PER_POINT)
