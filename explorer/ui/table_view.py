"""Tables whose rows are picked whole."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QTableView

from explorer.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex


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


def row_table(model: QAbstractTableModel, name: str, picked: Callable[[QModelIndex], object]) -> QTableView:
    """`name` is for screen readers. A click or Enter picks a row."""
    table = QTableView(showGrid=False, wordWrap=True)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(name)
    table.setFrameShape(QFrame.Shape.NoFrame)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.setModel(model)
    table.verticalHeader().hide()
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setHighlightSections(False)
    table.setStyleSheet("QTableView::item, QHeaderView::section { padding: 2px 6px }")
    table.setAlternatingRowColors(True)
    table.clicked.connect(picked)
    table.activated.connect(picked)
    return table
