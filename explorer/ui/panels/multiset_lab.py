"""The multiset lab: drag coloured tokens into two bags, and see what sum, mean and max keep of each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from explorer.scene.palette import PALETTE, ink_on
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.theme import BODY, SMALL
from explorer.ui.widgets import column
from explorer.workspace.multisets import MAX_TOKENS, TOKENS, bags_in, empty_bags, hubs, pooled, with_bag

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: The lab has two parts of this size: the bags, and what is kept of them. They are scaled to the room there is.
_WIDTH = 368.0
_HEIGHT = 216.0
_RADIUS = 14.0
_PER_ROW = 4
_BAGS = (QRectF(12, 70, 168, 116), QRectF(188, 70, 168, 116))
_KEYS = "Keys: 1 to 4 add a token, Backspace removes one, and ← and → choose the bag."
_OWN_KEYS = (*range(Qt.Key.Key_1, Qt.Key.Key_1 + len(TOKENS)), Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Backspace)
_KEEPS = {"sum": "counts", "mean": "proportions", "max": "which occur"}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Token(NamedTuple):
    colour: str
    centre: QPointF
    #: The bag that it lies in and its place there; None in the supply.
    side: int | None = None
    place: int = 0


def _open_lab(window: Window) -> None:
    if bags_in(window.session.document.graphs):
        window.show_panel("bags")
    elif window.may_discard():
        document = empty_bags()
        state = {"workspace": "Explore", "tab": "bags", "selection": list(hubs(document))}
        window.session.open(document, "Open two bags", state=state)
        window.panel("bags").setFocus()


class BagLab(QWidget):
    """The bags are the document's two graphs, so every other view and undo follow them."""

    def __init__(self, window: Window) -> None:
        super().__init__(accessibleName="Multiset lab", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._window = window
        self._session = window.session
        self.bags: tuple[tuple[str, ...], ...] = ()
        self._held: Token | None = None
        self._pointer = QPointF()
        self._typed_into = 0
        self.empty = EmptyState(window.session)
        self.setLayout(column(self.empty))
        self.setToolTip(_KEYS)
        self.setMouseTracking(True)
        self._session.analysis_changed.connect(self._follow_document)
        self._session.look_changed.connect(self.update)
        self._follow_document()

    def _follow_document(self) -> None:
        self.bags = bags_in(self._session.document.graphs)
        self._held = None
        text = "Fill two bags with coloured tokens, and see what sum, mean and max keep of each."
        start = "Start with two empty bags", partial(_open_lab, self._window)
        self.empty.explain(None if self.bags else Absence("The multiset lab", text, [start]))
        self.update()

    @property
    def _scale(self) -> float:
        across, down = (2, 1) if self._side_by_side else (1, 2)
        return min(self.width() / (across * _WIDTH), self.height() / (down * _HEIGHT), 1.8 * self._session.zoom)

    @property
    def _side_by_side(self) -> bool:
        return self.width() / _WIDTH > self.height() / _HEIGHT

    @property
    def _corner(self) -> QPointF:
        across = 2 if self._side_by_side else 1
        return QPointF((self.width() - across * _WIDTH * self._scale) / 2, 0)

    def on_screen(self, point: QPointF) -> QPointF:
        return self._corner + point * self._scale

    def _in_lab(self, event: QMouseEvent) -> QPointF:
        return (event.position() - self._corner) / self._scale

    def bag_centre(self, side: int) -> QPointF:
        return _BAGS[side].center()

    def tokens(self) -> Iterator[Token]:
        for place, colour in enumerate(TOKENS if self.bags else ()):
            yield Token(colour, QPointF(100 + place * 40, 27))
        for side, bag in enumerate(self.bags):
            for place, colour in enumerate(bag):
                offset = QPointF(27 + place % _PER_ROW * 38, 23 + place // _PER_ROW * 35)
                yield Token(colour, _BAGS[side].topLeft() + offset, side, place)

    # Changing the bags

    def _move(self, token: Token, target: int | None) -> None:
        if target == token.side:
            return
        if target is not None and len(self.bags[target]) >= MAX_TOKENS:
            self._session.say(f"A bag holds at most {MAX_TOKENS} tokens.")
            return
        document = self._session.document
        if token.side is not None:
            bag = self.bags[token.side]
            document = with_bag(document, token.side, bag[: token.place] + bag[token.place + 1 :])
        if target is not None:
            document = with_bag(document, target, (*self.bags[target], token.colour))
        verb = "Add" if token.side is None else "Move"
        if target is None:
            verb = "Remove"
        self._session.edit(document, f"{verb} a {token.colour} token", hubs(document))
        self._window.fit()

    def _token_at(self, point: QPointF) -> Token | None:
        return next((token for token in self.tokens() if QLineF(token.centre, point).length() <= _RADIUS + 2), None)

    def _bag_at(self, point: QPointF) -> int | None:
        return next((side for side, bag in enumerate(_BAGS) if bag.adjusted(-6, -8, 6, 8).contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = self._in_lab(event)
        self._held = self._token_at(self._pointer) if event.button() == Qt.MouseButton.LeftButton else None
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = self._in_lab(event)
        shapes = Qt.CursorShape
        over = shapes.OpenHandCursor if self._token_at(self._pointer) else shapes.ArrowCursor
        self.setCursor(shapes.ClosedHandCursor if self._held else over)
        if self._held is not None:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held = self._held
        self._held = None
        if held is not None:
            target = self._bag_at(self._in_lab(event))
            self._typed_into = self._typed_into if target is None else target
            self._move(held, target)
        self.update()

    def event(self, event: QEvent) -> bool:
        """While it has the focus, it takes the keys that otherwise paint, delete and step through the layers."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride and bool(self.bags)
        if is_offered and isinstance(event, QKeyEvent) and event.key() in _OWN_KEYS:
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        side = self._typed_into
        numbers = {str(number): colour for number, colour in enumerate(TOKENS, 1)}
        if self.bags and event.text() in numbers:
            self._move(Token(numbers[event.text()], QPointF()), side)
        elif self.bags and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._typed_into = int(event.key() == Qt.Key.Key_Right)
            self.update()
        elif self.bags and self.bags[side] and event.key() == Qt.Key.Key_Backspace:
            self._move(Token(self.bags[side][-1], QPointF(), side, len(self.bags[side]) - 1), None)
        else:
            super().keyPressEvent(event)

    # Painting

    def _write(
        self,
        painter: QPainter,
        rect: QRectF,
        text: str,
        colour: int,
        size: int = BODY,
        bold: bool = False,
        align: Qt.AlignmentFlag = _LEFT,
    ) -> None:
        font = self.font()
        font.setPixelSize(max(size, math.ceil(SMALL / self._scale)))
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(QColor.fromRgba(colour))
        painter.drawText(rect, align, text)

    def _paint_token(self, painter: QPainter, colour: str, centre: QPointF, radius: float = _RADIUS) -> None:
        painter.setPen(QPen(QColor.fromRgba(self._session.theme.edge), 0.8))
        painter.setBrush(QColor.fromRgba(PALETTE[colour]))
        painter.drawEllipse(centre, radius, radius)
        square = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        self._write(painter, square, colour[0], int(ink_on(PALETTE[colour])), max(SMALL, round(radius)), align=_CENTRE)

    def _paint_bags(self, painter: QPainter) -> None:
        theme = self._session.theme
        self._write(painter, QRectF(16, 18, 70, 18), "Tokens", theme.muted, bold=True)
        for side, area in enumerate(_BAGS):
            aimed = self._bag_at(self._pointer) == side if self._held else self.hasFocus() and self._typed_into == side
            painter.setPen(QPen(QColor.fromRgba(theme.accent if aimed else theme.rule), 1.5))
            painter.setBrush(QColor.fromRgba(theme.panel))
            painter.drawRoundedRect(area, 12, 12)
            self._write(painter, QRectF(area.x() + 4, 49, 160, 18), f"Bag {'AB'[side]}", theme.muted, bold=True)
            if not self.bags[side]:
                self._write(painter, area, "Drag tokens here", theme.muted, align=_CENTRE)
        for token in self.tokens():
            if token != self._held or token.side is None:
                self._paint_token(painter, token.colour, token.centre)
        self._write(
            painter, QRectF(16, 190, _WIDTH, 18), "Drag a token out of its bag to remove it.", theme.muted, SMALL
        )

    def _paint_results(self, painter: QPainter) -> None:
        theme = self._session.theme
        results = [pooled(bag) for bag in self.bags]
        cells = [[QRectF(area.x() + 42 * place, 0, 42, 24) for place in range(len(TOKENS))] for area in _BAGS]
        for columns in cells:
            for colour, cell in zip(TOKENS, columns, strict=True):
                self._paint_token(painter, colour, QPointF(cell.center().x(), 18), 9)
        for number, (name, keeps) in enumerate(_KEEPS.items()):
            top = 34 + 58 * number
            heading = QRectF(16, top + 4, _WIDTH - 32, 22)
            painter.setPen(QColor.fromRgba(theme.rule))
            painter.drawLine(QLineF(12, top, _WIDTH - 12, top))
            self._write(painter, heading, name.capitalize(), theme.ink, bold=True)
            indent = painter.fontMetrics().horizontalAdvance("Mean  ")
            self._write(painter, heading.adjusted(indent, 0, 0, 0), f"keeps {keeps}", theme.muted)
            if results[0][name] == results[1][name]:
                self._write(painter, heading, "= collide", theme.bad, bold=True, align=_RIGHT)
            else:
                self._write(painter, heading, "≠ differ", theme.good, bold=True, align=_RIGHT)
            for result, columns in zip(results, cells, strict=True):
                for value, cell in zip(result[name], columns, strict=True):
                    ink = theme.ink if value else theme.muted
                    self._write(painter, cell.translated(0, top + 28), str(value), ink, bold=bool(value), align=_CENTRE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromRgba(self._session.theme.background))
            if self.bags:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(self._corner)
                painter.scale(self._scale, self._scale)
                self._paint_bags(painter)
                painter.save()
                painter.translate(QPointF(_WIDTH, 0) if self._side_by_side else QPointF(0, _HEIGHT))
                self._paint_results(painter)
                painter.restore()
                if self._held is not None:
                    self._paint_token(painter, self._held.colour, self._pointer)


PANELS = (Panel("bags", "Bags", BagLab, "tabs", (), 90, "What sum, mean and max keep of a multiset."),)
ACTIONS = (MenuAction("bags", "Lessons", "Multiset lab", _open_lab, (), "Drag tokens into two bags.", 13),)
