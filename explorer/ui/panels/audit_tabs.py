"""The Audit workspace's tabs: the ceilings, the findings, and the conflicts, leaks and errors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.leakage import leak_sentence
from explorer.export import audit_tables
from explorer.graph import Graph
from explorer.graph.splits import SPLIT, STAGES
from explorer.library import all_examples
from explorer.prose import counted, shortened
from explorer.scene.audit import ceilings_scene
from explorer.scene.errors import error_colours, error_overlay
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.entry_list import Entry, EntryList
from explorer.ui.live import Live, Veil
from explorer.ui.panels.audit import WORKSPACE, audit_panel
from explorer.ui.registry import Panel
from explorer.ui.scene_view import SceneView
from explorer.ui.table_view import TextRows, row_table
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, card, column, empty_out, holder, label, row, scale_type, scrolling
from explorer.ui.wording import without_flags
from explorer.worker.queries import LAST

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: The exports have every row.
_MAX_ROWS = 2000
_SAMPLE_ROWS = 3
#: Findings have larger type in a tab that is this tall.
_LARGE_HEIGHT = 600
_LARGE_ZOOM = 1.2
#: A stretch beside which a stretch of 1 gets nothing.
_ALL_ROOM = 1000


def _without_audit(window: Window) -> Absence:
    """Why there is no audit of labels."""
    source = audit_panel(window)
    if source.links is not None:
        return Absence(
            "Links have no labels",
            "So there is no ceiling, and no conflict. What is audited is whether training gives the test set away.",
            [("Show the leaks", partial(window.session.show_tab, "leaks"))],
        )
    if source.has_target:
        return Absence("No audit yet", source.status)
    example = all_examples()["karate"]
    return Absence(
        "An audit needs labels",
        "It finds the best score that any weights could reach. Open a data set of labelled graphs or a graph whose "
        "nodes have an attribute, or paint some nodes.",
        [
            ("Open data…", partial(window.trigger, "open")),
            (f"Try {example.title}", partial(window.documents.open_example, example)),
        ],
    )


def _sample_table(audit: Audit, graph: Graph, heading: str, values: Sequence[str]) -> str:
    """The first lines of a CSV file about the user's own items."""
    level = audit.target.level
    names = [graph.names[item] if level == "node" else str(item) for item in audit.target.items[: len(values)]]
    rows = [f"{shortened(name, 24)}, {shortened(value, 24)}" for name, value in zip(names, values, strict=False)]
    return "\n".join([f"{level}, {heading}", *rows])


class CeilingsTab(QWidget):
    """The plot, or its numbers."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._source = audit_panel(window)
        self._session = window.session
        self.scene_view = view = SceneView(window.session)
        self._window = window
        self.empty = EmptyState(window.session)
        self.as_table = QCheckBox("Show the numbers")
        switch = row(None, self.as_table)
        switch.setContentsMargins(MARGIN, 0, MARGIN, MARGIN // 2)
        self.setLayout(column(self.empty, view, switch, gap=0))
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
        self.empty.explain(None if has_result else _without_audit(self._window))
        self.scene_view.setVisible(has_result)
        self.as_table.setVisible(has_result)
        self.veil.setVisible(has_result and not self._source.is_current)
        self._live.refresh()


class FindingsTab(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self._source = audit_panel(window)
        self._cards = column()
        self.notes = label(role="small")
        self.plot = SceneView(window.session)
        self._audit: Audit | None = None
        self._cards.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self.notes.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        parts = column(self._cards, self.plot, self.notes)
        parts.setStretchFactor(self.plot, _ALL_ROOM)
        parts.setStretchFactor(self.notes, 1)
        self._page = scrolling(holder(parts))
        self.empty = EmptyState(window.session)
        self.setLayout(column(self._page, self.empty))
        self._source.changed.connect(self._refresh)
        self.plot.resized.connect(self._draw)
        window.session.look_changed.connect(self._draw)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_large = self.height() >= _LARGE_HEIGHT and not self._window.session.layout.presenting
        scale_type(self._page, _LARGE_ZOOM if is_large else 1)

    def _draw(self) -> None:
        from explorer.scene.findings import findings_scene

        self.plot.setVisible(self._audit is not None)
        if self._audit is None:
            self.plot.show_message("")  # or the old plot could still be exported
            return
        session = self._window.session
        width, height = self.plot.room
        least = findings_scene(self._audit, (width, 0), session.theme)
        self.plot.setMinimumHeight(round(least.height * session.zoom))
        self.plot.show_scene(findings_scene(self._audit, (width, height), session.theme))

    def _refresh(self) -> None:
        source = self._source
        found = (source.audit or source.links) if source.is_current else None
        findings = found.findings() if isinstance(found, Audit) else []
        notes = [] if found is None else list(found.notes)
        if isinstance(found, Audit) and found.held_out is not None:
            notes.insert(0, f"Short runs: {found.held_out.method}")
        self._audit = found if isinstance(found, Audit) and (findings or notes) else None
        self._draw()
        empty_out(self._cards)
        for finding in findings:
            self._cards.addWidget(card(column(label(without_flags(finding)), margin=GAP)))
        self.notes.setText("\n".join(map(without_flags, notes)))
        self._page.setVisible(bool(findings or notes))
        if findings or notes:
            self.empty.explain(None)
        elif isinstance(found, Audit):
            self.empty.explain(Absence("Nothing to add", "The three sentences above say all that the audit found."))
        else:
            self.empty.explain(_without_audit(self._window))


class ItemsTab(QWidget):
    """A list of the audit's items. A click shows those of a row."""

    def __init__(self, window: Window, name: str) -> None:
        super().__init__()
        self._window = window
        self._source = audit_panel(window)
        self._session = window.session
        self.summary = label(role="muted")
        self.list = EntryList(name, self._open)
        self.empty = EmptyState(window.session)
        self._heading = row(self.summary)
        self._heading.setStretchFactor(self.summary, 1)
        self._heading.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self._rows = column(self._heading, self.list)
        self._listing = holder(self._rows)
        self.setLayout(column(self._listing, self.empty))
        self.veil = Veil(self)
        self._source.changed.connect(self._refresh)

    def _fill(self, audit: Audit) -> Absence | None:
        """List the audit's rows under a summary, or else return why there are none."""
        raise NotImplementedError

    def _places(self, row: int) -> list[int]:
        """The one or two items of a row, as places in the target."""
        raise NotImplementedError

    def _refresh(self) -> None:
        source = self._source
        is_outdated = source.audit is not None and not source.is_current
        self.veil.setVisible(is_outdated)
        if source.audit is None:
            self.list.clear_entries()
        self._explain(_without_audit(self._window) if source.audit is None else self._fill(source.audit))

    def _explain(self, absence: Absence | None) -> None:
        self._listing.setVisible(absence is None)
        self.empty.explain(absence)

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
        self._window.stage.zoom_to(nodes[:2])


def _conflict_entry(audit: Audit, graph: Graph, row: int) -> Entry:
    conflict = audit.conflicts[row]
    members, labels, cost, verdict = audit_tables.conflict_cells(audit, conflict, graph)
    if audit.target.is_regression:
        return Entry(members, f"range {labels} · squared error {cost} · {verdict}")
    details = [counted(conflict.errors, "error"), verdict]
    if len(conflict.members) > 3:  # the title has the labels of a smaller group
        details.append(labels)
    return Entry(members, " · ".join(details))


class ConflictsTab(ItemsTab):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Groups that collide with different labels")
        self._refresh()

    def _fill(self, audit: Audit) -> Absence | None:
        if not audit.conflicts:
            text = f"No {audit.noun}s with different labels collide."
            if audit.last.singletons < 1:
                text += " Those that do collide share their label, which costs no accuracy."
            fewer = audit.last.layers - 1
            if fewer < 0 or self._session.has_own_model:
                return Absence("No conflicts", text)
            use_fewer = partial(self._session.change_settings, "Change layers", layers=fewer)
            title = f"Try {counted(fewer, 'layer')}"
            return Absence("No conflicts", f"{text} Fewer layers may show some.", [(title, use_fewer)])
        groups = counted(len(audit.conflicts), "group")
        self.summary.setText(f"{groups}. Click one to see a pair from it, and why the two collide.")
        self.list.show_entries(len(audit.conflicts), partial(_conflict_entry, audit, self._source.graph))
        return None

    def _places(self, row: int) -> list[int]:
        assert self._source.audit is not None
        return list(self._source.audit.conflicts[row].pair)


class LeaksTab(ItemsTab):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "What the training set gives away")
        self._relations = TextRows()
        self.table = row_table(self._relations, "The leaks by relation", lambda _: None)
        self._rows.addWidget(self.table)
        self._refresh()

    def _refresh(self) -> None:
        links = self._source.links
        self.table.setVisible(links is not None)
        self.list.setVisible(links is None)
        if links is None:
            super()._refresh()
            return
        table = audit_tables.relation_table(links, self._source.graph, _MAX_ROWS)
        self._relations.show(table.header, len(table.rows), table.rows.__getitem__)
        self.summary.setText("The test set by relation, and how many of each leak.")
        self.veil.setVisible(not self._source.is_current)
        self._explain(None)

    def _fill(self, audit: Audit) -> Absence | None:
        graph = self._source.graph
        if audit.twins is None:
            text = f"A leak is a test {audit.noun} with a twin in training. To find them, the data needs such a column:"
            buttons = []
            if audit.target.level == "node" and self._session.document.collection is None:
                buttons.append(("Add node attributes…", partial(self._window.trigger, "attributes")))
            return Absence("This data has no split", text, buttons, _sample_table(audit, graph, SPLIT, STAGES))
        rows = audit_tables.twin_table(audit, graph, _MAX_ROWS).rows
        summary = leak_sentence(audit.twins.counts(), audit.noun)
        if summary is None or not rows:
            return Absence("No leaks", f"No test {audit.noun} has a twin in training.")
        self.summary.setText(summary)
        entries = [Entry(tested, f"its twin in training: {twin}") for tested, twin in rows]
        self.list.show_entries(len(entries), entries.__getitem__)
        return None

    def _places(self, row: int) -> list[int]:
        assert self._source.audit is not None and self._source.audit.twins is not None
        twins = self._source.audit.twins
        return [twins.test[twins.has_twin][row], twins.twin_of[twins.has_twin][row]]


class ErrorsTab(ItemsTab):
    """It colours the nodes of a graph by their errors too."""

    def __init__(self, window: Window) -> None:
        super().__init__(window, "The errors of the predictions")
        self._heading.addWidget(button("Other file…", self._source.choose_predictions, "Check other predictions."))
        self._session.look_changed.connect(self._colour)
        self._source.changed.connect(self._colour)
        self._refresh()

    def _fill(self, audit: Audit) -> Absence | None:
        graph = self._source.graph
        buttons = [("Check predictions…", self._source.choose_predictions)]
        if audit.errors is None:
            answers = [audit.target.answer_text(place) for place in range(min(_SAMPLE_ROWS, len(audit.target.items)))]
            text = "No training can mend an error that a collision forces. Open your predictions, as such a table:"
            sample = _sample_table(audit, graph, "predicted", answers)
            return Absence("Which errors are forced?", text, buttons, sample)
        entries = []
        for item, predicted, kind, rival in audit_tables.error_table(audit, graph, _MAX_ROWS).rows:
            detail = f"predicted {predicted} · {kind}"
            entries.append(Entry(item, f"{detail} · collides with {rival}" if rival else detail))
        if not entries:
            return Absence("No errors", audit.errors.sentence(audit.noun), buttons)
        self.summary.setText(audit.errors.sentence(audit.noun))
        self.list.show_entries(len(entries), entries.__getitem__)
        return None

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
