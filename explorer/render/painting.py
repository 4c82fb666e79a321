"""Paints Scene items with QPainter, whole arrays at a time where Qt allows it."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QByteArray, QDataStream, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPolygonF

from explorer.arrays import Array
from explorer.scene.items import (
    ANCHOR_SHARES,
    BASELINE,
    SHAPES,
    Boxes,
    Formula,
    Item,
    Lines,
    Marks,
    Picture,
    Polygons,
    Texts,
    per_member,
)
from explorer.scene.lettering import FAMILY, font_file
from explorer.scene.palette import channels

#: Above this many lines or dots, painting them in bulk beats painting each.
_MANY = 200
#: Text is shaped at this size and scaled, so that its width is the same on every device.
_SHAPED_SIZE = 64


@cache
def load_fonts() -> None:
    for bold in (False, True):
        QFontDatabase.addApplicationFont(str(font_file(bold)))


@cache
def _font(bold: bool) -> QFont:
    load_fonts()
    font = QFont(FAMILY)
    font.setPixelSize(_SHAPED_SIZE)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font


@lru_cache(maxsize=4096)
def _advance(string: str, bold: bool) -> float:
    return QFontMetricsF(_font(bold)).horizontalAdvance(string)


@lru_cache(maxsize=512)
def _pen(colour: int, width: float, dash: tuple[float, ...] = ()) -> QPen:
    if not colour >> 24:
        return QPen(Qt.PenStyle.NoPen)
    pen = QPen(QColor.fromRgba(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dash:
        pen.setDashPattern(list(dash))
    return pen


def _fill(painter: QPainter, colour: int) -> None:
    if colour >> 24:
        painter.setBrush(QColor.fromRgba(colour))
    else:
        painter.setBrush(Qt.BrushStyle.NoBrush)


def _polygon(corners: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in corners.tolist()])


def _marks(painter: QPainter, marks: Marks) -> None:
    count, radius = len(marks.centres), marks.radius
    fills, shapes = per_member(marks.fill, count), per_member(marks.shapes, count)
    outlines = {shape: _polygon(corners * radius) for shape in set(shapes) if (corners := SHAPES[shape]) is not None}
    painter.setPen(_pen(marks.stroke, marks.width))
    current_fill = None
    for (x, y), fill, shape in zip(marks.centres.tolist(), fills, shapes, strict=True):
        if fill != current_fill:
            _fill(painter, fill)
            current_fill = fill
        if shape in outlines:
            painter.drawPolygon(outlines[shape].translated(x, y))
        else:
            painter.drawEllipse(QPointF(x, y), radius, radius)


def _segments_path(segments: Array) -> QPainterPath:
    """Built through Qt's documented stream format, which is six times as quick as a QLineF for each segment."""
    elements = np.empty(2 * len(segments), dtype=[("kind", ">i4"), ("x", ">f8"), ("y", ">f8")])
    elements["kind"][0::2] = QPainterPath.ElementType.MoveToElement.value
    elements["kind"][1::2] = QPainterPath.ElementType.LineToElement.value
    elements["x"], elements["y"] = segments.reshape(-1, 2).T
    count = len(elements).to_bytes(4, "big")
    start_and_fill_rule = bytes(8)
    path = QPainterPath()
    QDataStream(QByteArray(count + elements.tobytes() + start_and_fill_rule)) >> path
    return path


def _is_hairline(painter: QPainter, lines: Lines) -> bool:
    """Qt strokes a wider path as one outline, which is slow, and in which translucent crossings do not darken."""
    return lines.width * painter.deviceTransform().m11() <= 1


def _lines(painter: QPainter, lines: Lines) -> None:
    painter.setPen(_pen(lines.colour, lines.width, lines.dash))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if lines.points.shape[1] == 8:
        for x0, y0, *controls in lines.points.tolist():
            curve = QPainterPath(QPointF(x0, y0))
            curve.cubicTo(*controls)
            painter.drawPath(curve)
    elif len(lines.points) > _MANY and _is_hairline(painter, lines):
        painter.drawPath(_segments_path(lines.points))
    else:
        for row in lines.points.tolist():
            painter.drawLine(QLineF(*row))


def _boxes(painter: QPainter, boxes: Boxes) -> None:
    painter.save()
    # Smoothed edges would show as seams between the cells of a heat map.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(boxes.rounding or boxes.stroke))
    painter.setPen(_pen(boxes.stroke, boxes.width))
    for rect, fill in zip(boxes.rects.tolist(), per_member(boxes.fill, len(boxes.rects)), strict=True):
        _fill(painter, fill)
        painter.drawRoundedRect(QRectF(*rect), boxes.rounding, boxes.rounding)
    painter.restore()


def _texts(painter: QPainter, texts: Texts) -> None:
    scale = texts.size / _SHAPED_SIZE
    share = ANCHOR_SHARES[texts.anchor]
    painter.save()
    painter.scale(scale, scale)
    painter.setFont(_font(texts.bold))
    colours = per_member(texts.colour, len(texts.strings))
    for (x, y), string, colour in zip((texts.points / scale).tolist(), texts.strings, colours, strict=True):
        painter.setPen(QColor.fromRgba(colour))
        left = x - share * _advance(string, texts.bold) if share else x
        painter.drawText(QPointF(left, y + BASELINE * _SHAPED_SIZE), string)
    painter.restore()


def paint(painter: QPainter, items: Iterable[Item]) -> None:
    for item in items:
        match item:
            case Marks():
                _marks(painter, item)
            case Lines():
                _lines(painter, item)
            case Boxes():
                _boxes(painter, item)
            case Texts():
                _texts(painter, item)
            case Polygons():
                painter.setPen(Qt.PenStyle.NoPen)
                _fill(painter, item.fill)
                for corners in item.corners:
                    painter.drawPolygon(_polygon(corners))
            case Formula():
                path = QPainterPath()
                for outline in item.outlines:
                    path.addPolygon(_polygon(outline))
                painter.fillPath(path, QColor.fromRgba(item.colour))
            case Picture():
                painter.drawImage(QRectF(*item.rect), QImage.fromData(item.png))
            case _:
                painter.save()
                painter.translate(item.x, item.y)
                painter.scale(item.scale, item.scale)
                paint(painter, item.items)
                painter.restore()


def overlay_image(items: Iterable[Item], width: float, height: float, pixel_ratio: float) -> QImage:
    """The items on a transparent ground, for a screen with so many pixels to the point."""
    size = math.ceil(width * pixel_ratio), math.ceil(height * pixel_ratio)
    image = QImage(max(size[0], 1), max(size[1], 1), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, items)
    return image


def _stamp_dots(painter: QPainter, dots: Marks, size: QSize, pixel_ratio: float) -> None:
    """All dots go into one image. Where two overlap, the pixel is that of the one that covers more of it."""
    radius = dots.radius * pixel_ratio
    reach = math.ceil(radius)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    coverage = np.clip(radius + 0.5 - np.hypot(across, down), 0, 1)
    order = np.argsort(coverage)[np.count_nonzero(coverage == 0) :]
    fills, fill_of = np.unique(np.broadcast_to(dots.fill, len(dots.centres)), return_inverse=True)
    opacity = coverage[order, None] * (fills >> 24) / 255
    alpha, red, green, blue = ((level * opacity).astype(np.uint32) for level in (255, *channels(fills).T))
    premultiplied = alpha << 24 | red << 16 | green << 8 | blue

    centres = dots.centres * pixel_ratio
    far_corner = np.array([size.width(), size.height()]) * pixel_ratio
    is_near = ((centres >= -reach) & (centres < far_corner + reach)).all(axis=1)
    if not is_near.any():
        return
    x, y = np.floor(centres[is_near]).astype(np.int64).T
    left, top = int(x.min()) - reach, int(y.min()) - reach
    pixels = np.zeros((y.max() + reach + 1 - top, x.max() + reach + 1 - left), dtype=np.uint32)
    pixels[y - top + down[order, None], x - left + across[order, None]] = premultiplied[:, fill_of[is_near]]
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    painter.drawImage(QPointF(left, top) / pixel_ratio, image)


def paint_frame(painter: QPainter, items: Iterable[Item], size: QSize, pixel_ratio: float) -> None:
    """Like `paint`, for a moving picture on screen. A swarm of dots is stamped at whole pixels, many times as fast."""
    for item in items:
        if isinstance(item, Marks) and len(item.centres) > _MANY and not item.stroke and not np.any(item.shapes):
            _stamp_dots(painter, item, size, pixel_ratio)
        else:
            paint(painter, [item])
