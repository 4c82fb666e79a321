"""The colliding groups, under their totals by cause. The list is virtual, so thousands cost no more than a few."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import QColor, QHideEvent, QIcon, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.analysis.causes import CAUSES
from explorer.models import Cause
from explorer.prose import counted
from explorer.scene.colouring import CAUSE, CLASS, cause_colour
from explorer.scene.items import Overlay
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.entry_list import Entry, EntryList
from explorer.ui.flow import Flow
from explorer.ui.live import Live
from explorer.ui.registry import Panel
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, column, empty_out, label, set_role
from explorer.worker import collision_jobs
from explorer.worker.collision_jobs import CauseTotal, CollisionRow, Collisions

if TYPE_CHECKING:
    from explorer.ui.window import Window

_MAX_HOVERED_NODES = 2000


def _cause_words(group: CollisionRow) -> str:
    return "finding the cause…" if group.cause is None else CAUSES[group.cause]


def _swatch(cause: Cause) -> QIcon:
    """A dot in the colour that the canvas gives the cause."""
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgba(cause_colour(cause)))
        painter.drawEllipse(4, 4, 24, 24)
    return QIcon(picture)


class CollisionsPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        session = window.session
        self._session = session
        self._window = window
        self._found = Collisions()
        #: Those that are listed.
        self.groups: Sequence[CollisionRow] = ()
        self._is_current = False
        #: The cause that the list and the canvas are narrowed to.
        self._cause: Cause | None = None
        self._is_lighting = False
        self.summary = label(role="muted")
        self.totals: dict[Cause, QPushButton] = {}
        self._totals = Flow(gap=GAP // 2)
        self.list = EntryList("Colliding groups", self._pick, self._is_selected)
        self.empty = EmptyState(window.session)
        self.empty.hide()
        self.list.entered.connect(self._hover)
        head = column(self.summary, self._totals)
        head.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self.setLayout(column(head, self.list, self.empty))
        self._live = Live(
            session,
            self,
            collision_jobs.collisions,
            lambda: (session.request(),),
            self._show,
            lambda _: self._show(Collisions(summary="Not known: see above.")),
            priority=5,
            activity="Finding causes",
            publishes=True,
        )
        session.analysis_changed.connect(self._refresh)
        session.layer_changed.connect(self._refresh)
        session.selection_changed.connect(self.list.viewport().update)

    def _entry(self, row: int) -> Entry:
        group = self.groups[row]
        return Entry(group.names, f"{group.size:,} nodes · {_cause_words(group)}")

    def _is_selected(self, row: int) -> bool:
        classes = self._found.classes
        known = [node for node in self._session.selection[:2] if node < len(classes)]
        return bool(known) and all(classes[node] == classes[self.groups[row].witness[0]] for node in known)

    def _refresh(self) -> None:
        self._is_current = False
        self._light_cause()
        self._live.refresh()

    def _show(self, found: Collisions) -> None:
        self._is_current = True
        self.summary.setText(found.summary)
        for part in (self.summary, self.list):
            part.setVisible(bool(found.groups))
        self.empty.explain(None if found.groups else Absence("Nothing to list", found.summary))
        empty_out(self._totals)
        self.totals = {total.cause: self._add_total(total) for total in found.totals}
        if self._cause not in self.totals:
            self._cause = None
        scrolled = self.list.verticalScrollBar().value()
        self._narrow(found)
        self.list.verticalScrollBar().setValue(scrolled)

    def _add_total(self, total: CauseTotal) -> QPushButton:
        title = f"{CAUSES[total.cause]}: {counted(total.groups, 'group')}, {len(total.nodes):,} nodes"
        added = button(title, partial(self._toggle, total.cause), "List only these, and light them on the canvas.")
        added.setCheckable(True)
        added.setIcon(_swatch(total.cause))
        self._totals.addWidget(added)
        return added

    def _toggle(self, cause: Cause) -> None:
        self._cause = None if cause == self._cause else cause
        self._session.set_look(colour_by=CLASS if self._cause is None else CAUSE)
        self._narrow(self._found)

    def _narrow(self, found: Collisions) -> None:
        self._found = found
        self.groups = [group for group in found.groups if self._cause is None or group.cause == self._cause]
        self.list.show_entries(len(self.groups), self._entry)
        for cause, total in self.totals.items():
            total.setChecked(cause == self._cause)
            set_role(total, "primary" if cause == self._cause else "")
        self._light_cause()

    def _light_cause(self) -> None:
        chosen = next((total for total in self._found.totals if total.cause == self._cause), None)
        if chosen is not None and self._is_current and self.isVisible():
            caption = f"Lit: the {len(chosen.nodes):,} nodes with the cause “{CAUSES[chosen.cause]}”."
            self._session.set_overlay(Overlay(lit=chosen.nodes, caption=caption))
            self._is_lighting = True
        elif self._is_lighting:
            self._session.set_overlay(None)
            self._is_lighting = False

    def showEvent(self, event: QShowEvent) -> None:
        self._light_cause()

    def hideEvent(self, event: QHideEvent) -> None:
        self._light_cause()

    def _pick(self, index: QModelIndex) -> None:
        if self._is_current:
            witness = self.groups[index.row()].witness
            self._session.select(witness)
            self._window.reveal(witness[0])

    def _hover(self, index: QModelIndex) -> None:
        if self._is_current:
            classes = self._found.classes
            members = np.flatnonzero(classes == classes[self.groups[index.row()].witness[0]])
            self._session.set_hover(tuple(members[:_MAX_HOVERED_NODES].tolist()))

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
