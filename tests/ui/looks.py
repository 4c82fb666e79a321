"""Measures what a user would see: the graph's share of the window, and text that is clipped, cut off or tiny."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QTableView,
    QTreeView,
    QWidget,
)

from explorer.ui.entry_list import EntryList
from explorer.ui.tiles import Tile
from explorer.ui.widgets import ElidedLabel

SMALLEST_TYPE = 11
ROWS_CHECKED = 50
LINE_PADDING = 20


def graph_share(window):
    area = sum(canvas.width() * canvas.height() for canvas in window.stage.canvases if canvas.isVisible())
    return area / (window.width() * window.height())


def _text_of(widget):
    if isinstance(widget, QComboBox):
        return "" if widget.isEditable() else widget.currentText()
    if isinstance(widget, QLineEdit):
        return "" if widget.text() else widget.placeholderText()
    return widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""


def _text_fits(widget):
    if isinstance(widget, ElidedLabel):
        return not widget.text().endswith("…")
    if isinstance(widget, QComboBox):
        option = QStyleOptionComboBox()
        widget.initStyleOption(option)
        part = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
        return (
            widget.fontMetrics().horizontalAdvance(widget.currentText()) <= widget.style().subControlRect(*part).width()
        )
    if isinstance(widget, QLineEdit):
        return widget.fontMetrics().horizontalAdvance(widget.placeholderText()) <= widget.width() - LINE_PADDING
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) <= widget.height()
    needed = widget.sizeHint()
    return needed.width() <= widget.width() and needed.height() <= widget.height()


def _is_within_parents(widget):
    """What a scroll area holds may run past its bottom, but not past its sides."""
    place = widget.rect()
    while not widget.isWindow():
        parent = widget.parentWidget()
        place = place.translated(widget.mapToParent(QPoint()))
        if isinstance(parent.parentWidget(), QScrollArea):
            place = QRect(place.x(), 0, place.width(), 1)
        if not parent.rect().contains(place):
            return False
        widget = parent
    return True


def _cut_cells(view):
    """The cells in view whose text is wider than their column."""
    model, parent = view.model(), view.rootIndex()
    columns = range((view.header() if isinstance(view, QTreeView) else view.horizontalHeader()).count())
    for row in range(min(model.rowCount(parent), ROWS_CHECKED)):
        for index in (model.index(row, column, parent) for column in columns):
            place, wanted = view.visualRect(index), view.sizeHintForIndex(index)
            is_too_low = isinstance(view, EntryList) and wanted.height() > place.height()
            is_cut = is_too_low or wanted.width() > place.width() + 1
            if index.data() and place.intersects(view.viewport().rect()) and is_cut:
                yield f"cut off: {index.data()}"


def faults_in_text(top):
    for _ in range(4):  # a change of size takes one turn of the event loop for each level of layouts
        QApplication.processEvents()
    faults = []
    for widget in top.findChildren(QWidget):
        if isinstance(widget, QTableView | QTreeView) and widget.isVisible():
            faults.extend(_cut_cells(widget))
        text = _text_of(widget)
        if not text or not widget.isVisible() or isinstance(widget, Tile):
            continue
        if widget.font().pixelSize() < SMALLEST_TYPE:
            faults.append(f"tiny: {text}")
        if not _text_fits(widget):
            faults.append(f"cut off: {text}")
        if not _is_within_parents(widget):
            faults.append(f"clipped: {text}")
    return faults
