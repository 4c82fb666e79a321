"""The Audit workspace's tabs: the ceilings, the findings, and the conflicts, leaks and errors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QWidget

from explorer.analysis.audit.leakage import leak_sentence
from explorer.export import audit_tables
from explorer.prose import counted
from explorer.scene.audit import ceilings_scene
from explorer.scene.errors import error_colours, error_overlay
from explorer.ui.live import Live, Veil
from explorer.ui.panels.audit import WORKSPACE, audit_panel
from explorer.ui.registry import Panel
from explorer.ui.scene_view import SceneView
from explorer.ui.table_view import TextRows, row_table
from explorer.ui.theme import MARGIN
from explorer.ui.widgets import button, column, holder, label, row, scrolling
from explorer.ui.wording import without_flags
from explorer.worker.queries import LAST

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: The widths of the conflicts' columns but the first, which takes the rest.
_CONFLICT_WIDTHS = {1: 96, 2: 58, 3: 124}
#: A verdict of up to so many letters takes two lines.
_SHORT_VERDICT = 26
#: The exports have every row.
_MAX_ROWS = 2000
#: A stretch beside which spare room gets nothing, while the table shows.
_ALL_ROOM = 1000
_ONLY_LEAKS = "A split of links has no labels, and so no ceiling. Its audit is under Leaks."


class CeilingsTab(QWidget):
    """The plot, or its numbers."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self._session = window.session
        self.scene_view = view = SceneView(window.session)
        self.message = label(role="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message.setContentsMargins(12, 12, 12, 12)
        self.as_table = QCheckBox("Show the numbers")
        switch = row(None, self.as_table)
        switch.setContentsMargins(MARGIN, 0, MARGIN, MARGIN // 2)
        self.setLayout(column(self.message, view, switch, gap=0))
        self.veil = Veil(self)
        self._live = Live(
            self._session, view, ceilings_scene, self._arguments, view.show_scene, view.show_message, 4, "Drawing"
        )
        for signal in (self._source.changed, self._session.look_changed, view.resized, self.as_table.toggled):
            signal.connect(self._refresh)
        self._refresh()

    def _arguments(self) -> tuple[Any, ...]:
        audit = self._source.audit
        # The groups are the bulk of it, and are not drawn.
        lean = None if audit is None else replace(audit, conflicts=(), twins=None, errors=None)
        return lean, self.scene_view.room, self._session.theme, self.as_table.isChecked()

    def _refresh(self) -> None:
        has_result = self._source.audit is not None
        if not has_result:
            self.scene_view.show_message("")  # or the old plot could still be exported
        self.message.setText(_ONLY_LEAKS if self._source.links else self._source.status)
        self.message.setVisible(not has_result)
        self.scene_view.setVisible(has_result)
        self.as_table.setVisible(has_result)
        self.veil.setVisible(has_result and not self._source.is_current)
        self._live.refresh()


class FindingsTab(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self.findings = label()
        self.notes = label(role="small")
        self.setLayout(column(scrolling(holder(column(self.findings, self.notes, None, margin=MARGIN)))))
        self._source.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        source = self._source
        found = (source.audit or source.links) if source.is_current else None
        findings = [source.status or "There is nothing to add to the three sentences above."]
        notes = [] if found is None else list(found.notes)
        if source.is_current and source.audit is not None:
            findings = source.audit.findings() or findings
            if source.audit.held_out is not None:
                notes.insert(0, f"Short runs: {source.audit.held_out.method}")
        self.findings.setText("\n\n".join(map(without_flags, findings)))
        self.notes.setText("\n".join(map(without_flags, notes)))


class ItemsTab(QWidget):
    """A table of the audit's items. A click shows those of a row."""

    def __init__(self, window: Window, name: str) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self._session = window.session
        self._reveal = window.reveal
        self._rows = TextRows()
        self.summary = label(role="muted")
        self.summary.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = row_table(self._rows, name, self._open)
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + MARGIN)
        self._column = column(self.summary, self.table, None)
        self._column.setStretchFactor(self.table, _ALL_ROOM)
        self.setLayout(self._column)
        self.veil = Veil(self.table)
        self._source.changed.connect(self._refresh)
        self._refresh()

    def _fill(self) -> str:
        """Put the current result's rows in the table. Returns the line above it."""
        raise NotImplementedError

    def _places(self, row: int) -> list[int]:
        """The one or two items of a row, as places in the target."""
        raise NotImplementedError

    def _show_table(self, table: audit_tables.Table) -> None:
        self._rows.show(table.header, len(table.rows), table.rows.__getitem__)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for section in table.numeric:
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.ResizeToContents)

    def _refresh(self) -> None:
        source = self._source
        if source.is_current or source.audit is None:
            self._rows.clear()
        self.summary.setText(self._fill() if source.is_current else source.status)
        self.table.setVisible(self._rows.rowCount() > 0)
        self.veil.setVisible(not source.is_current)

    def _open(self, index: QModelIndex) -> None:
        session = self._session
        audit = self._source.audit
        graph = self._source.graph
        if audit is None or not self._source.is_current:
            return
        items = audit.target.items[self._places(index.row())].tolist()
        # The verdict must see what the audit saw: no label among the inputs.
        session.change_settings("Use the audit's input", features=audit.settings.features)
        session.set_layer(LAST)
        if session.document.collection is None:
            self._select(() if audit.target.level == "graph" else tuple(items))
        elif audit.target.level == "graph":
            session.show_graphs(items)
        else:
            numbers = list(dict.fromkeys(graph.parts[items].tolist()))
            shown = np.concatenate([np.flatnonzero(graph.parts == number) for number in numbers]).tolist()
            session.show_graphs(numbers, select=[shown.index(node) for node in items])

    def _select(self, nodes: tuple[int, ...]) -> None:
        self._session.select(nodes)
        if nodes:
            self._reveal(nodes[0])


class ConflictsTab(ItemsTab):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Groups that collide with different labels")

    def _fill(self) -> str:
        audit = self._source.audit
        graph = self._source.graph
        if audit is None:
            return _ONLY_LEAKS
        if not audit.conflicts:
            return f"No {audit.noun}s with different labels collide. Fewer layers may show some."
        self._rows.show(
            audit_tables.conflict_header(audit),
            len(audit.conflicts),
            lambda row: audit_tables.conflict_cells(audit, audit.conflicts[row], graph),
        )
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for section, width in _CONFLICT_WIDTHS.items():
            header.resizeSection(section, max(width, header.sectionSizeHint(section)))
        # The first column has the labels of a small group, and needs the room.
        self.table.setColumnHidden(1, all(len(conflict.members) <= 3 for conflict in audit.conflicts))
        are_pairs = all(len(conflict.members) == 2 for conflict in audit.conflicts)
        # A pair with two labels always costs one error.
        self.table.setColumnHidden(2, are_pairs and not audit.target.is_regression)
        are_short = all(len(audit_tables.verdict(conflict)) <= _SHORT_VERDICT for conflict in audit.conflicts)
        lines = 2 if are_pairs and are_short and not audit.target.is_regression else 3
        self.table.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + MARGIN)
        return f"{counted(len(audit.conflicts), 'group')}. Click one to see a pair from it, and why the two collide."

    def _places(self, row: int) -> list[int]:
        assert self._source.audit is not None
        return list(self._source.audit.conflicts[row].pair)


class LeaksTab(ItemsTab):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "What the training set gives away")

    def _fill(self) -> str:
        source = self._source
        if source.links is not None:
            self._show_table(audit_tables.relation_table(source.links, source.graph, _MAX_ROWS))
            return "The test set by relation, and how many of each leak."
        if source.audit is None or source.audit.twins is None:
            return "Leaks are found across a split into training and test sets, and this data came with none."
        self._show_table(audit_tables.twin_table(source.audit, source.graph, _MAX_ROWS))
        return leak_sentence(source.audit.twins.counts(), source.audit.noun) or "No test item has a twin in training."

    def _places(self, row: int) -> list[int]:
        assert self._source.audit is not None and self._source.audit.twins is not None
        twins = self._source.audit.twins
        return [twins.test[twins.has_twin][row], twins.twin_of[twins.has_twin][row]]


class ErrorsTab(ItemsTab):
    """It colours the nodes of a graph by their errors too."""

    def __init__(self, window: Window) -> None:
        super().__init__(window, "The errors of the predictions")
        self.choose = button("Check predictions…", self._source.choose_predictions, "A table with a row for each item.")
        buttons = row(self.choose, None)
        buttons.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self._column.insertLayout(0, buttons)
        self._session.look_changed.connect(self._colour)

    def _fill(self) -> str:
        audit = self._source.audit
        self._colour()
        if audit is None or audit.errors is None:
            return "Open a table of your model's predictions, to see which of its errors are forced by collisions."
        self._show_table(audit_tables.error_table(audit, self._source.graph, _MAX_ROWS))
        return audit.errors.sentence(audit.noun)

    def showEvent(self, event: QShowEvent) -> None:
        self._colour()

    def _colour(self) -> None:
        session = self._session
        audit = self._source.audit
        if not self.isVisible() or session.document.collection is not None:
            return
        if audit is None or audit.errors is None or audit.target.level != "node" or not self._source.is_current:
            session.set_overlay(None)
            return
        colours = error_colours(audit.errors, self._source.graph.node_count, session.theme)
        session.set_overlay(error_overlay(audit.errors, colours))

    def _places(self, row: int) -> list[int]:
        assert self._source.audit is not None and self._source.audit.errors is not None
        errors = self._source.audit.errors
        item = errors.wrong[row]
        rival = [errors.rivals[item]] if errors.rivals[item] >= 0 else []
        return [errors.predictions.places[item], *rival]


def _tab(rank: int, name: str, title: str, build: Callable[[Window], QWidget], summary: str) -> Panel:
    return Panel(name, title, build, "tabs", (WORKSPACE,), rank, summary)


PANELS = (
    _tab(0, "ceilings", "Ceilings", CeilingsTab, "The best score that any weights could reach."),
    _tab(1, "findings", "Findings", FindingsTab, "Homophily, short training runs, and the notes on the data."),
    _tab(2, "conflicts", "Conflicts", ConflictsTab, "The groups that collide although their labels differ."),
    _tab(3, "leaks", "Leaks", LeaksTab, "What the training set gives away about the test set."),
    _tab(4, "audit-errors", "Errors", ErrorsTab, "Which errors of your predictions are forced by collisions."),
)
