"""Tables whose rows are picked whole."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTableView

from explorer.ui.theme import GAP
from explorer.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROWS_MEASURED = 150
_MAX_SQUEEZE = 0.25


class TextRows(QAbstractTableModel):
    """Rows of plain text, each made only when it is shown."""

    def __init__(self) -> None:
        super().__init__()
        self._header: Sequence[str] = ()
        self._count = 0
        self._cells: Callable[[int], Sequence[str]] = lambda row: ()

    def show(self, header: Sequence[str], count: int, cells: Callable[[int], Sequence[str]]) -> None:
        self.beginResetModel()
        self._header = header
        self._count = count
        self._cells = cells
        self.endResetModel()

    def clear(self) -> None:
        self.show((), 0, lambda row: ())

    def rowCount(self, parent: Index | None = None) -> int:
        return self._count

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._header[section] if is_shown and section < len(self._header) else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(index.row())[index.column()]
        return tooltip(self._cells(index.row())[index.column()]) if role == Qt.ItemDataRole.ToolTipRole else None


def spread_columns(table: QTableView) -> None:
    """The columns fit their text, and share any spare room. Where a little is lacking, the widest gives it up."""
    header = table.horizontalHeader()
    header.setResizeContentsPrecision(_ROWS_MEASURED)
    table.resizeColumnsToContents()
    sections = range(header.count())
    spare = table.viewport().width() - header.length()
    if spare >= 0:
        for section in sections:
            header.resizeSection(section, header.sectionSize(section) + spare // len(sections))
        return
    widest = max(sections, key=header.sectionSize)
    if -spare <= _MAX_SQUEEZE * header.sectionSize(widest):
        header.resizeSection(widest, header.sectionSize(widest) + spare)


class SpreadTable(QTableView):
    """Its columns are spread anew whenever its width or its rows change."""

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        if model is not None:
            model.modelReset.connect(partial(spread_columns, self))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            spread_columns(self)


def row_table(model: QAbstractTableModel, name: str, picked: Callable[[QModelIndex], object]) -> QTableView:
    """`name` is for screen readers. A click or Enter picks a row."""
    table = SpreadTable(showGrid=False) if isinstance(model, TextRows) else QTableView(showGrid=False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(name)
    table.setFrameShape(QFrame.Shape.NoFrame)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.setModel(model)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + GAP)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setHighlightSections(False)
    table.setStyleSheet("QTableView::item { padding: 2px } QHeaderView::section { padding: 2px 1px 2px 5px }")
    table.setAlternatingRowColors(True)
    table.clicked.connect(picked)
    table.activated.connect(picked)
    return table
