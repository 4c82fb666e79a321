"""A Scene as an image, an animation or a PDF. None needs a display."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter

from explorer import progress
from explorer.errors import LimitError
from explorer.render.painting import paint
from explorer.scene.items import Scene
from explorer.scene.palette import channels

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 200_000_000
#: A frame of a GIF takes one byte to the pixel, where an image takes four.
MAX_ANIMATED_PIXELS = 3 * MAX_PIXELS
FRAME_MILLISECONDS = 1200
_PDF_DOTS_PER_POINT = 10
_PALETTE_SAMPLES, _SAMPLE_SIDE = 30, 480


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
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(0, 0, device.width(), device.height(), QColor.fromRgba(scene.background))
        painter.scale(scale, scale)
        paint(painter, scene.items)
    finally:
        painter.end()


def pixel_size(scene: Scene, scale: float, frames: int = 1) -> tuple[int, int]:
    width, height = max(1, round(scene.width * scale)), max(1, round(scene.height * scale))
    size = f"{width:,} × {height:,} pixels"
    if width * height > MAX_PIXELS or max(width, height) > 32_000:
        raise LimitError(f"{size} are past the limit of {MAX_PIXELS:,}, and 32,000 a side")
    if width * height * frames > MAX_ANIMATED_PIXELS:
        raise LimitError(f"{frames} frames of {size} are past the limit of {MAX_ANIMATED_PIXELS:,} pixels")
    return width, height


def to_image(scene: Scene, scale: float = 1.0) -> QImage:
    _need_application()
    opaque = scene.background >> 24 == 255
    image = QImage(
        *pixel_size(scene, scale), QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    )
    image.fill(0)
    _paint_scene(image, scene, scale)
    return image


def png_bytes(image: QImage, dpi: float | None = None) -> bytes:
    """With `dpi`, word processors place it at its true size."""
    if dpi:
        image.setDotsPerMeterX(round(dpi / 0.0254))
        image.setDotsPerMeterY(round(dpi / 0.0254))
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def write_png(scene: Scene, path: Path, scale: float = 1.0, dpi: float | None = None) -> None:
    path.write_bytes(png_bytes(to_image(scene, scale), dpi))


def _rgb_image(scene: Scene, scale: float) -> "Image":
    from PIL import Image

    image = to_image(scene, scale).convertToFormat(QImage.Format.Format_RGB888)
    return Image.frombytes(
        "RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "RGB", image.bytesPerLine()
    )


def _shared_palette(scenes: Sequence[Scene]) -> "Image":
    """One palette for all frames, from small copies of some. Frames then differ only where something moves."""
    from PIL import Image

    samples = [*scenes[:: max(1, len(scenes) // _PALETTE_SAMPLES)], scenes[-1]]
    scale = _SAMPLE_SIDE / max(scenes[0].width, scenes[0].height)
    pixels = np.vstack([np.asarray(_rgb_image(scene, scale)) for scene in samples])
    found = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE).getpalette()
    colours = np.array(found).reshape(-1, 3)
    # Pillow matches colours coarsely, and might take a near miss for the background.
    background = channels(scenes[0].background)
    colours = colours[np.abs(colours - background).max(axis=1) > 8]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([background, colours]).astype(np.uint8).tobytes())
    return palette


def write_gif(scenes: Sequence[Scene], path: Path, scale: float = 1.0, durations: Sequence[int] = ()) -> None:
    """It loops, and rests on the last frame. `durations` are in milliseconds."""
    from PIL.Image import Dither

    pixel_size(scenes[0], scale, len(scenes))
    palette = _shared_palette(scenes)
    frames = []
    for number, scene in enumerate(scenes):
        progress.report("Painting the frames", number / len(scenes))
        frames.append(_rgb_image(scene, scale).quantize(palette=palette, dither=Dither.NONE))
    lasting = list(durations) or [FRAME_MILLISECONDS for _ in frames]
    lasting[-1] += FRAME_MILLISECONDS
    frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=lasting, loop=0, optimize=False)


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
