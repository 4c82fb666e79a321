"""The Audit workspace's tabs: the plot, the groups that collide with different labels, and the numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView, QWidget

from explorer.analysis.audit.ceilings import Audit
from explorer.export.audit_report import conflict_cells, conflict_header
from explorer.graph import Graph
from explorer.prose import counted
from explorer.scene.audit import numbers_scene, plot_scene
from explorer.scene.items import Scene
from explorer.ui.live import Live, Veil
from explorer.ui.panels.audit import WORKSPACE, audit_panel
from explorer.ui.registry import Panel
from explorer.ui.scene_view import SceneView
from explorer.ui.theme import MARGIN
from explorer.ui.widgets import column, label, tooltip
from explorer.worker.queries import LAST

if TYPE_CHECKING:
    from explorer.ui.window import Window

Index = QModelIndex | QPersistentModelIndex
#: The widths of all columns but the first, which takes the rest.
_COLUMN_WIDTHS = {1: 100, 2: 54, 3: 118}


class SceneTab(QWidget):
    """`build` takes the audit, the room and the theme. It runs in the worker."""

    def __init__(self, build: Callable[..., Scene], window: Window) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self._session = window.session
        self.scene_view = view = SceneView(window.session)
        self.message = label(role="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message.setContentsMargins(12, 12, 12, 12)
        self.setLayout(column(self.message, view))
        self.veil = Veil(self)
        self._live = Live(self._session, view, build, self._arguments, view.show_scene, view.show_message, 4, "Drawing")
        for signal in (self._source.changed, self._session.look_changed, view.resized):
            signal.connect(self._refresh)
        self._refresh()

    def _arguments(self) -> tuple[Any, ...]:
        audit = self._source.audit
        # The groups are the bulk of it, and are not drawn.
        lean = None if audit is None else replace(audit, conflicts=())
        return lean, self.scene_view.room, self._session.theme

    def _refresh(self) -> None:
        has_result = self._source.audit is not None
        if not has_result:
            self.scene_view.show_message("")  # or the old plot could still be exported
        self.message.setText(self._source.status)
        self.message.setVisible(not has_result)
        self.scene_view.setVisible(has_result)
        self.veil.setVisible(has_result and not self._source.is_current)
        self._live.refresh()


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.audit: Audit | None = None
        self.graph = Graph()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.audit.conflicts) if self.audit else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(conflict_header(self.audit)) if self.audit else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return conflict_header(self.audit)[section] if shown and self.audit else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.audit is None or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = conflict_cells(self.audit, self.audit.conflicts[index.row()], self.graph)[index.column()]
        return text if role == Qt.ItemDataRole.DisplayRole else tooltip(text)


class ConflictsTab(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self._session = window.session
        self._reveal = window.reveal
        self._rows = _Rows(self)
        self.summary = label(role="muted")
        self.summary.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self.table = table = QTableView(showGrid=False, wordWrap=True)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Groups that collide with different labels")
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setModel(self._rows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + MARGIN)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.setStyleSheet("QTableView::item, QHeaderView::section { padding: 2px 6px }")
        table.setAlternatingRowColors(True)
        table.clicked.connect(self._open)
        table.activated.connect(self._open)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.summary, table))
        self.veil = Veil(table)
        self._source.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        source, audit = self._source, self._source.audit
        if audit is not self._rows.audit:
            self._rows.beginResetModel()
            self._rows.audit = audit
            self._rows.graph = source.graph
            self._rows.endResetModel()
        if audit is not None:
            header = self.table.horizontalHeader()
            for section, width in _COLUMN_WIDTHS.items():
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(section, width)
        self.table.setVisible(audit is not None and bool(audit.conflicts))
        self.veil.setVisible(not source.is_current)
        if audit is None or not source.is_current:
            self.summary.setText(source.status)
        elif audit.conflicts:
            groups = counted(len(audit.conflicts), "group")
            self.summary.setText(f"{groups}. Click one to see a pair from it, and why the two collide.")
        else:
            self.summary.setText(f"No {audit.target.level}s with different labels collide. Fewer layers may show some.")

    def _open(self, index: QModelIndex) -> None:
        session = self._session
        audit = self._source.audit
        graph = self._source.graph
        if audit is None or not self._source.is_current:
            return
        first, second = audit.target.items[list(audit.conflicts[index.row()].pair)].tolist()
        # The verdict must see what the audit saw: no label among the inputs.
        session.change_settings("Use the audit's input", features=audit.settings.features)
        session.set_layer(LAST)
        if session.document.collection is None:
            self._select(() if audit.target.level == "graph" else (first, second))
        elif audit.target.level == "graph":
            session.show_graphs([first, second])
        else:
            numbers = list(dict.fromkeys(graph.parts[[first, second]].tolist()))
            shown = np.concatenate([np.flatnonzero(graph.parts == number) for number in numbers]).tolist()
            session.show_graphs(numbers, select=(shown.index(first), shown.index(second)))

    def _select(self, nodes: tuple[int, ...]) -> None:
        self._session.select(nodes)
        if nodes:
            self._reveal(nodes[0])


def _tab(rank: int, name: str, title: str, build: Callable[[Window], QWidget], summary: str) -> Panel:
    return Panel(name, title, build, "tabs", (WORKSPACE,), rank, summary)


_PLOT = partial(SceneTab, partial(plot_scene, headline=False))
PANELS = (
    _tab(0, "ceilings", "Ceilings", _PLOT, "The best accuracy that any weights could reach."),
    _tab(1, "conflicts", "Conflicts", ConflictsTab, "The groups that collide although their labels differ."),
    _tab(2, "audit-numbers", "Numbers", partial(SceneTab, numbers_scene), "Every figure, and what it means."),
)
