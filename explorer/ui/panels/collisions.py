"""The colliding groups, under their totals by cause. The list is virtual, so thousands cost no more than a few."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import QColor, QHideEvent, QIcon, QPainter, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from explorer.analysis.causes import CAUSES
from explorer.models import Cause
from explorer.prose import counted
from explorer.scene.colouring import CAUSE, CLASS, cause_colour
from explorer.scene.items import Overlay, Scene
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.entry_list import Entry, EntryList
from explorer.ui.flow import Flow
from explorer.ui.live import Live
from explorer.ui.registry import Panel
from explorer.ui.scene_view import SceneView
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, card, column, empty_out, holder, label, scale_type, set_role
from explorer.worker import collision_jobs
from explorer.worker.collision_jobs import CauseTotal, CollisionRow, Collisions

if TYPE_CHECKING:
    from explorer.ui.window import Window

_MAX_HOVERED_NODES = 2000
#: A longer list has the whole tab.
_MAX_SHORT_LIST = 12
_MIN_PICTURE_HEIGHT = 134
_ANY_HEIGHT = 2**24 - 1
#: The words under the list have larger type in a tab that is this tall.
_LARGE_HEIGHT = 700
_LARGE_ZOOM = 1.15
#: What each cause means for any group, and what usually ends it. The verdict has the remedy for one pair.
_GUIDE = {
    Cause.COLLAPSE: ("They differ at one step of your model, and not at a later one.", "Mend that step."),
    Cause.ROUNDING: ("They differ by less than this precision can hold.", "Use float64."),
    Cause.INPUT: (
        "The nodes hear different inputs, which add up alike or have the same extremes.",
        "Give the input as categories, or use GIN's general form.",
    ),
    Cause.WEIGHTS: (
        "The model could tell them apart, but not with these weights.",
        "Try another seed or activation, more width, or training.",
    ),
    Cause.READOUT: ("The readout loses how many nodes each class has.", "Use a sum readout."),
    Cause.DEPTH: (
        "Each layer looks one edge further, and this model tells some of these nodes apart at another depth.",
        "Look at that layer, or give the model that many.",
    ),
    Cause.IGNORED: (
        "Relations, direction, edge weights or attributes would tell them apart, but the model is not given those.",
        "Give it that data, in Model settings.",
    ),
    Cause.ANCHORS: ("The model knows a node by its distances to the anchors, and these agree.", "Use other anchors."),
    Cause.AGGREGATOR: (
        "1-WL tells them apart, but this model's aggregation loses the difference at every depth.",
        "Use a model that sums, such as GIN.",
    ),
    Cause.SYMMETRIC: (
        "A symmetry of the graph maps one onto another, so no depth and no training can tell them apart.",
        "Often none is needed. Otherwise give them different inputs, or use anchors.",
    ),
    Cause.BEYOND_WL: (
        "They are not symmetric, yet 1-WL never tells them apart, and nor does this model.",
        "Use a model beyond 1-WL. The Ladder view tries each.",
    ),
    Cause.UNDECIDED: (
        "The search for a symmetry between them ran out of time.",
        "The Ladder view tries whether a stronger model tells them apart.",
    ),
}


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
        self._head = holder(head)
        self.cause_title = label(role="heading")
        self.meaning = label()
        self.remedy = label()
        words = card(column(self.cause_title, self.meaning, self.remedy, margin=MARGIN, gap=GAP // 2), "notice")
        self.guide = holder(column(words))
        self.guide.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.picture = SceneView(session)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.picture.triggered.connect(session.perform)
        self._rows = column(self._head, self.list, self.guide, self.picture, self.empty)
        self._rows.addStretch(0)
        for part in (self.list, self.picture, self.empty):
            self._rows.setStretchFactor(part, 1)
        self.setLayout(self._rows)
        self._live_picture = self._follow_splitting()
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
        session.selection_changed.connect(self._share_room)
        self._share_room()

    def _follow_splitting(self) -> Live:
        from explorer.worker.splitting_job import splitting

        live = Live(
            self._session,
            self.picture,
            splitting,
            lambda: (self._session.request(), self._chosen_group().witness, self.picture.room),
            self._show_picture,
            lambda _: self._show_picture(None),
            priority=6,
            activity="Drawing",
        )
        self.picture.resized.connect(live.refresh)
        self._session.look_changed.connect(live.refresh)
        return live

    def _show_picture(self, scene: Scene | None) -> None:
        if scene is None:
            self.picture.show_message("")
        else:
            self.picture.show_scene(scene)

    def _chosen_group(self) -> CollisionRow:
        """Of a short list: the selected one, or else the first."""
        rows = range(len(self.groups))
        return self.groups[next(filter(self._is_selected, rows), 0)]

    def _explain_cause(self) -> bool:
        """False while it is not known."""
        cause = self._chosen_group().cause
        if cause is None:
            return False
        meaning, remedy = _GUIDE[cause]
        self.cause_title.setText(f"Cause: {CAUSES[cause]}")
        self.meaning.setText(meaning)
        self.remedy.setText(f"Remedy: {remedy[0].lower()}{remedy[1:]}")
        return True

    def _share_room(self) -> None:
        """What a short list leaves goes to the meaning of its cause, and then to a picture of the layers."""
        has_guide = False
        has_picture = False
        list_height = _ANY_HEIGHT
        if 0 < len(self.groups) <= _MAX_SHORT_LIST and self._explain_cause():
            rows_height = sum(map(self.list.sizeHintForRow, range(len(self.groups))))
            words_height = sum(part.heightForWidth(self.width()) for part in (self._head, self.guide))
            spare = self.height() - words_height - rows_height - 3 * GAP
            has_guide = spare >= 0
            has_picture = spare >= _MIN_PICTURE_HEIGHT * self._session.zoom
            if has_guide:
                list_height = rows_height
        self.picture.setVisible(has_picture)
        self.guide.setVisible(has_guide)
        self.list.setMaximumHeight(list_height)
        self.list.setMinimumHeight(list_height if has_guide else 0)
        if not has_picture:
            self._show_picture(None)  # or it could still be exported
        if self._is_current or not has_picture:
            self._live_picture.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_large = self.height() >= _LARGE_HEIGHT and not self._session.layout.presenting
        scale_type(self, _LARGE_ZOOM if is_large else 1)
        self._share_room()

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
        for part in (self._head, self.list):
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
        added.show()  # or it would not count towards the room that the totals take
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
        self._share_room()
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
