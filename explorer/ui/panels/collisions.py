"""The list of colliding groups. It is virtual, so thousands cost no more than a few."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from explorer.scene.palette import translucent
from explorer.ui.live import Live
from explorer.ui.registry import Panel
from explorer.ui.session import Session
from explorer.ui.widgets import column, configured, label
from explorer.worker import queries

if TYPE_CHECKING:
    from explorer.ui.window import Window

Index = QModelIndex | QPersistentModelIndex


class _Groups(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.found = queries.Collisions([], np.zeros(0, dtype=np.int64), "")

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.found.groups)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        group = self.found.groups[index.row()]
        return f"{group.names}: {group.cause}" if role == Qt.ItemDataRole.DisplayRole else None


class _TwoLines(QStyledItemDelegate):
    """The nodes, and the cause beneath them."""

    def __init__(self, session: Session, groups: _Groups) -> None:
        super().__init__(groups)
        self._session, self._groups = session, groups

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, found = self._session.theme, self._groups.found
        group, selection = found.groups[index.row()], self._session.selection[:2]
        known = [node for node in selection if node < len(found.classes)]
        if known and all(found.classes[node] == found.classes[group.witness[0]] for node in known):
            painter.fillRect(option.rect, QColor.fromRgba(translucent(theme.accent, 0.18)))
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor.fromRgba(translucent(theme.accent, 0.08)))
        area = option.rect.adjusted(10, 4, -6, -4)
        for text, colour, side in (
            (group.names, theme.ink, Qt.AlignmentFlag.AlignTop),
            (f"{group.size:,} nodes · " * (group.size > 2) + group.cause, theme.muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setPen(QColor.fromRgba(colour))
            painter.drawText(area, side, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width()))


class CollisionsPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = session = window.session
        self._stage = window.stage
        self._groups, self._current = _Groups(self), False
        self.summary = label(role="muted")
        self.list = configured(QListView(uniformItemSizes=True), mouseTracking=True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setAccessibleName("Colliding groups")
        self.list.setModel(self._groups)
        self.list.setItemDelegate(_TwoLines(session, self._groups))
        self.list.clicked.connect(self._pick)
        self.list.activated.connect(self._pick)
        self.list.entered.connect(self._light)
        head = column(self.summary)
        head.setContentsMargins(10, 6, 10, 0)
        self.setLayout(column(head, self.list))
        arguments = lambda: (session.request(),)  # noqa: E731
        self._live = Live(
            session, self, queries.collisions, arguments, self._show, self._fail, 5, "Finding causes", True
        )
        session.analysis_changed.connect(self._refresh)
        session.layer_changed.connect(self._refresh)
        session.selection_changed.connect(self.list.viewport().update)

    @property
    def groups(self) -> list[queries.CollisionRow]:
        return self._groups.found.groups

    def _refresh(self) -> None:
        self._current = False
        self._live.refresh()

    def _show(self, found: queries.Collisions) -> None:
        scrolled = self.list.verticalScrollBar().value()
        self._groups.beginResetModel()
        self._groups.found, self._current = found, True
        self._groups.endResetModel()
        self.list.verticalScrollBar().setValue(scrolled)
        self.summary.setText(found.summary)

    def _fail(self, _: str) -> None:
        self._show(queries.Collisions([], np.zeros(0, dtype=np.int64), "Not known: see above."))

    def _pick(self, index: QModelIndex) -> None:
        if self._current:
            witness = self.groups[index.row()].witness
            self._session.select(witness)
            self._stage.reveal(witness[0])

    def _light(self, index: QModelIndex) -> None:
        if self._current:
            classes = self._groups.found.classes
            members = np.flatnonzero(classes == classes[self.groups[index.row()].witness[0]])
            self._session.set_hover(tuple(members[:2000].tolist()))

    def leaveEvent(self, event: QEvent) -> None:
        self._session.set_hover(())


PANELS = (
    Panel(
        "collisions",
        "Collisions",
        CollisionsPanel,
        "tabs",
        ("Explore", "Train"),
        90,
        "The groups of nodes that the model cannot tell apart.",
    ),
)
