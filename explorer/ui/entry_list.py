"""A list of entries whose text wraps. Only the rows in view are measured, so thousands cost no more than a few."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from explorer.ui.table_view import Index
from explorer.ui.theme import GAP, MARGIN

_PADDING = 5


class Entry(NamedTuple):
    title: str
    #: In quieter type, under the title.
    detail: str


class _Entries(QAbstractListModel):
    count = 0
    entry: Callable[[int], Entry]

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return ": ".join(self.entry(index.row())) if role == Qt.ItemDataRole.DisplayRole else None


def _wrapping(text: str, metrics: QFontMetrics, width: int) -> Qt.TextFlag:
    has_long_word = any(metrics.horizontalAdvance(word) > width for word in text.split())
    return Qt.TextFlag.TextWrapAnywhere if has_long_word else Qt.TextFlag.TextWordWrap


def _height(text: str, metrics: QFontMetrics, width: int) -> int:
    return metrics.boundingRect(QRect(0, 0, width, 0), _wrapping(text, metrics, width), text).height()


class _EntryDelegate(QStyledItemDelegate):
    def __init__(self, view: QTableView, entries: _Entries, is_marked: Callable[[int], bool]) -> None:
        super().__init__(view)
        self._view = view
        self._entries = entries
        self._is_marked = is_marked

    def _text_width(self) -> int:
        return self._view.viewport().width() - MARGIN - GAP

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._text_width()
        heights = [_height(text, option.fontMetrics, width) for text in self._entries.entry(index.row())]
        return QSize(width, sum(heights) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette = option.palette
        tint = palette.accent().color()
        if self._is_marked(index.row()):
            tint.setAlphaF(0.18)
            painter.fillRect(option.rect, tint)
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            tint.setAlphaF(0.08)
            painter.fillRect(option.rect, tint)
        elif index.row() % 2:
            painter.fillRect(option.rect, palette.alternateBase())
        width = self._text_width()
        top = option.rect.top() + _PADDING
        inks = palette.text(), palette.placeholderText()
        for text, ink in zip(self._entries.entry(index.row()), inks, strict=True):
            height = _height(text, option.fontMetrics, width)
            painter.setPen(ink.color())
            painter.drawText(QRect(MARGIN, top, width, height), _wrapping(text, option.fontMetrics, width), text)
            top += height


class EntryList(QTableView):
    """`name` is for screen readers. A click or Enter picks a row; by default, the picked row is the marked one."""

    def __init__(
        self, name: str, picked: Callable[[QModelIndex], object], is_marked: Callable[[int], bool] | None = None
    ) -> None:
        super().__init__(showGrid=False)
        self._entries = _Entries(self)
        self.setModel(self._entries)
        self.setItemDelegate(_EntryDelegate(self, self._entries, is_marked or self._is_selected))
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(picked)
        self.activated.connect(picked)

    def _is_selected(self, row: int) -> bool:
        return self.selectionModel().isRowSelected(row)

    def entry(self, row: int) -> Entry:
        return self._entries.entry(row)

    def show_entries(self, count: int, entry: Callable[[int], Entry]) -> None:
        self._entries.beginResetModel()
        self._entries.count = count
        self._entries.entry = entry
        self._entries.endResetModel()

    def clear_entries(self) -> None:
        self.show_entries(0, lambda row: Entry("", ""))

    def paintEvent(self, event: QPaintEvent) -> None:
        row = max(self.rowAt(0), 0)
        while row < self._entries.count and self.rowViewportPosition(row) < self.viewport().height():
            self.resizeRowToContents(row)
            row += 1
        super().paintEvent(event)
