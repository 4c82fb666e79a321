"""The multiset lab: drag coloured tokens into two bags, and see what sum, mean and max keep of each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from explorer.scene.palette import PALETTE, ink_on
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.widgets import button, column, label, row
from explorer.workspace.multisets import MAX_TOKENS, TOKENS, bags_in, empty_bags, hubs, pooled, with_bag

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: The lab is drawn at this size, and scaled to the room that it has.
_WIDTH, _HEIGHT = 740.0, 236.0
_RADIUS, _PER_ROW = 14.0, 6
_BAGS = (QRectF(150, 26, 224, 84), QRectF(386, 26, 224, 84))
_KEEPS = {"sum": "counts", "mean": "proportions", "max": "which occur"}
_LEFT, _CENTRE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignCenter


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
        window.session.open(document, "Open two bags", state={"tab": "bags", "selection": list(hubs(document))})


class BagLab(QWidget):
    """The bags are the document's two graphs, so every other view and undo follow them."""

    def __init__(self, window: Window) -> None:
        super().__init__(accessibleName="Multiset lab", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._window, self._session = window, window.session
        self.bags: tuple[tuple[str, ...], ...] = ()
        self._held: Token | None = None
        self._pointer = QPointF()
        self._typed_into = 0
        self.start = button("Start with two empty bags", lambda: _open_lab(window), primary=True)
        self._hint = label("Fill two bags with coloured tokens, and see what sum, mean and max keep of each.", "muted")
        self.setLayout(column(self._hint, row(self.start, None), None, margin=12))
        self.setMouseTracking(True)
        self._session.analysis_changed.connect(self._follow_document)
        self._session.look_changed.connect(self.update)
        self._follow_document()

    def _follow_document(self) -> None:
        self.bags, self._held = bags_in(self._session.document.graphs), None
        self.start.setHidden(bool(self.bags))
        self._hint.setHidden(bool(self.bags))
        self.update()

    @property
    def _scale(self) -> float:
        return min(self.width() / _WIDTH, self.height() / _HEIGHT, 1.6 * self._session.zoom)

    def on_screen(self, point: QPointF) -> QPointF:
        return point * self._scale

    def bag_centre(self, side: int) -> QPointF:
        return _BAGS[side].center()

    def tokens(self) -> Iterator[Token]:
        for place, colour in enumerate(TOKENS if self.bags else ()):
            yield Token(colour, QPointF(44 + place % 2 * 40, 49 + place // 2 * 38))
        for side, bag in enumerate(self.bags):
            for place, colour in enumerate(bag):
                offset = QPointF(24.5 + place % _PER_ROW * 35, 23 + place // _PER_ROW * 38)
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
        verb = "Add" if token.side is None else "Remove" if target is None else "Move"
        self._session.edit(document, f"{verb} a {token.colour} token", hubs(document))
        self._window.fit()

    def _token_at(self, point: QPointF) -> Token | None:
        return next((token for token in self.tokens() if QLineF(token.centre, point).length() <= _RADIUS + 2), None)

    def _bag_at(self, point: QPointF) -> int | None:
        return next((side for side, bag in enumerate(_BAGS) if bag.adjusted(-6, -8, 6, 8).contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position() / self._scale
        self._held = self._token_at(self._pointer) if event.button() == Qt.MouseButton.LeftButton else None
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, shapes = event.position() / self._scale, Qt.CursorShape
        over = shapes.OpenHandCursor if self._token_at(self._pointer) else shapes.ArrowCursor
        self.setCursor(shapes.ClosedHandCursor if self._held else over)
        if self._held is not None:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held is not None:
            target = self._bag_at(event.position() / self._scale)
            self._typed_into = self._typed_into if target is None else target
            self._move(held, target)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        side, numbers = self._typed_into, {str(number): colour for number, colour in enumerate(TOKENS, 1)}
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

    def _write(self, painter: QPainter, rect: QRectF, text: str, colour: int, size: int = 12, **style: object) -> None:
        (font := self.font()).setPixelSize(size)
        font.setBold(bool(style.get("bold")))
        painter.setFont(font)
        painter.setPen(QColor.fromRgba(colour))
        painter.drawText(rect, _CENTRE if style.get("centred") else _LEFT, text)

    def _paint_token(self, painter: QPainter, colour: str, centre: QPointF, radius: float = _RADIUS) -> None:
        painter.setPen(QPen(QColor.fromRgba(self._session.theme.edge), 0.8))
        painter.setBrush(QColor.fromRgba(PALETTE[colour]))
        painter.drawEllipse(centre, radius, radius)
        square = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        self._write(painter, square, colour[0], int(ink_on(PALETTE[colour])), round(radius * 0.9 + 1), centred=True)

    def _paint_bags(self, painter: QPainter) -> None:
        theme = self._session.theme
        self._write(painter, QRectF(30, 6, 100, 18), "Tokens", theme.muted, bold=True)
        for side, area in enumerate(_BAGS):
            aimed = self._bag_at(self._pointer) == side if self._held else self.hasFocus() and self._typed_into == side
            painter.setPen(QPen(QColor.fromRgba(theme.accent if aimed else theme.rule), 1.5))
            painter.setBrush(QColor.fromRgba(theme.panel))
            painter.drawRoundedRect(area, 12, 12)
            self._write(painter, QRectF(area.x() + 8, 6, 200, 18), f"Bag {'AB'[side]}", theme.muted, bold=True)
            if not self.bags[side]:
                self._write(painter, area, "Drag tokens here", theme.muted, centred=True)
        for token in self.tokens():
            if token != self._held or token.side is None:
                self._paint_token(painter, token.colour, token.centre)
        hint = "Drag a token out of its bag to remove it. Keys: 1 to 4 add, Backspace removes, ← and → choose the bag."
        self._write(painter, QRectF(12, 214, _WIDTH - 24, 18), hint, theme.muted, 11)

    def _paint_results(self, painter: QPainter) -> None:
        theme, results = self._session.theme, [pooled(bag) for bag in self.bags]
        cells = [[QRectF(area.x() + 12 + 50 * place, 0, 50, 24) for place in range(len(TOKENS))] for area in _BAGS]
        for columns in cells:
            for colour, cell in zip(TOKENS, columns, strict=True):
                self._paint_token(painter, colour, QPointF(cell.center().x(), 126), 8)
        for number, (name, keeps) in enumerate(_KEEPS.items()):
            top, same = 138 + 24 * number, results[0][name] == results[1][name]
            painter.setPen(QColor.fromRgba(theme.rule))
            painter.drawLine(QLineF(12, top, _WIDTH - 12, top))
            self._write(painter, QRectF(12, top, 50, 24), name.capitalize(), theme.ink, bold=True)
            self._write(painter, QRectF(58, top, 95, 24), keeps, theme.muted, 11)
            for result, columns in zip(results, cells, strict=True):
                for value, cell in zip(result[name], columns, strict=True):
                    ink = theme.ink if value else theme.muted
                    self._write(painter, cell.translated(0, top), str(value), ink, 13, centred=True, bold=value)
            verdict, ink = ("=  collide", theme.bad) if same else ("≠  differ", theme.good)
            self._write(painter, QRectF(630, top, 100, 24), verdict, ink, 13, bold=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromRgba(self._session.theme.background))
            if self.bags:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(self._scale, self._scale)
                self._paint_bags(painter)
                self._paint_results(painter)
                if self._held is not None:
                    self._paint_token(painter, self._held.colour, self._pointer)


PANELS = (Panel("bags", "Bags", BagLab, "tabs", (), 90, "What sum, mean and max keep of a multiset."),)
ACTIONS = (MenuAction("bags", "Lessons", "Multiset lab", _open_lab, (), "Drag tokens into two bags.", 13),)
