"""The card with the verdict on the selected nodes, two links, or the two graphs."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget

from explorer.analysis.causes import CAUSES
from explorer.analysis.explain import Explanation
from explorer.models import Cause
from explorer.scene.items import Action, Highlight, Overlay
from explorer.ui.flow import Flow
from explorer.ui.live import Live
from explorer.ui.panels.find import open_separating_pair
from explorer.ui.registry import Panel
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import (
    broken_into_lines,
    button,
    card,
    column,
    configured,
    holder,
    label,
    row,
    scrolling,
    set_role,
    tooltip,
)
from explorer.worker import verdict_jobs
from explorer.worker.verdict_jobs import Evidence, Overview, Verdict

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: These read three or four selected nodes as two links, so the verdict does too.
_TABS_OF_LINKS = ("ties", "ladder")
#: Other models are worth a look for these.
_HARD_CAUSES = (Cause.BEYOND_WL, Cause.SYMMETRIC, Cause.UNDECIDED)
#: The room that a button's frame and the card's margins take from its text.
_BUTTON_PADDING = 80
#: A stretch beside which spare room gets nothing.
_ALL_ROOM = 1000


def _layer_to_play(found: Explanation, layer: int, depth: int) -> int | None:
    """The layer of this model at which two that look alike can first differ, unless settings must change for that."""
    if found.remedy is not None:
        return None if found.remedy.changes else found.remedy.layer
    is_ahead = found.first_differ is not None and layer < found.first_differ <= depth
    return found.first_differ if found.cause == Cause.DEPTH and is_ahead else None


class WhyPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        session = window.session
        self._session = session
        self._zoom_to = window.stage.zoom_to
        self._device = window.status.device
        self.verdict = Verdict(None, "")
        self._of_links = False
        self._is_current = False
        self._layer_to_play: int | None = None
        self._fix_text = ""
        self._evidence: Highlight | None = None

        self.headline = label(role="title")
        self.reason = label()
        self.hint = label(role="muted")
        self.notes = label(role="small")
        self.fix = button("", self._apply_fix, primary=True)
        self.replay = button("", self._play_first_difference, "Watch the layer at which they first differ.")
        self.ladder = button("What would work?", lambda: session.show_tab("ladder"), "Try every model on this pair.")
        self.example = button("Show me a pair", self._select_pair, "Select two nodes that collide, and see why.", True)
        self.more = configured(QToolButton(), checkable=True)
        self.more.setToolTip(tooltip("What else to know about this verdict and the model's input."))
        self.more.clicked.connect(lambda: self._show_notes())
        for text in (self.headline, self.reason, self.hint, self.notes):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in (self.fix, self.replay, self.ladder, self.example):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the canvas
        buttons = holder(Flow(self.fix, self.replay, self.ladder, self.example, gap=GAP // 2))
        buttons.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        ending = row(buttons, self.more, gap=0)
        ending.setStretch(0, 1)
        ending.setAlignment(self.more, Qt.AlignmentFlag.AlignBottom)
        self._parts = column(self.headline, self.reason, self.hint, self.notes, None, ending, gap=GAP // 2)
        self._parts.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        self._card = card(self._parts)
        self.setLayout(column(scrolling(holder(column(self._card, margin=GAP)))))
        self._show(Verdict(None, "Comparing…", device=self._device.text(), is_final=False))

        self._live = Live(
            session,
            self._card,
            verdict_jobs.verdict,
            lambda: (session.request(), self._of_links, session.label),
            self._show,
            self._show_error,
            priority=3,
            activity="Comparing",
            publishes=True,
        )
        for signal in (session.analysis_changed, session.selection_changed, session.layer_changed):
            signal.connect(self._refresh)
        session.view_changed.connect(self._follow_tab)
        session.view_changed.connect(self._shorten_overview)
        session.layout_changed.connect(self._shorten_overview)
        session.pair_requested.connect(partial(open_separating_pair, window))
        session.overlay_changed.connect(self._keep_evidence_lit)

    def _follow_tab(self) -> None:
        of_links = self._session.tab in _TABS_OF_LINKS
        if of_links != self._of_links:
            self._of_links = of_links
            self._refresh()

    def _refresh(self) -> None:
        # Until the new verdict is in, the buttons would act on the old one.
        self._is_current = False
        self._light(None)
        self._live.refresh()

    # What it shows

    def _show(self, verdict: Verdict) -> None:
        self.verdict = verdict
        self._is_current = True
        found = verdict.explanation
        self._device.setText(verdict.device)
        overview = verdict.overview or Overview("", "")
        _set_text(self.headline, found.headline if found else overview.headline)
        _set_text(self.reason, f"{found.reason} {found.missed}".strip() if found else overview.detail)
        self.example.setVisible(overview.has_collisions)
        _set_text(self.hint, verdict.hint)
        self._shorten_overview()
        is_alone = not self.headline.text()
        set_role(self.hint, "muted" if is_alone else "small")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter if is_alone else Qt.AlignmentFlag.AlignLeft)
        self._parts.setStretchFactor(self.hint, _ALL_ROOM if is_alone else 0)
        if found is None or found.collide is None:
            set_role(self._card, "card")
        else:
            set_role(self._card, "collide" if found.collide else "differ")
        self._show_buttons(found)
        self._show_notes()
        self._light(verdict.evidence)

    def _shorten_overview(self) -> None:
        """Under a form there is room for its headline alone."""
        has_room = self._session.workspace != "Train" and not self._session.layout.settings_open
        if self.verdict.overview is not None:
            self.reason.setVisible(has_room)
            self.hint.setVisible(has_room)

    def _show_error(self, text: str) -> None:
        self._show(Verdict(None, text))
        set_role(self.hint, "bad")

    def _show_buttons(self, found: Explanation | None) -> None:
        session = self._session
        self._layer_to_play = None if found is None else _layer_to_play(found, session.layer, session.depth)
        self._fix_text = ""
        if self._layer_to_play is not None:
            self._fix_text = f"Play layer {self._layer_to_play}"
            self.fix.setToolTip(tooltip("Watch the messages of that layer. The model stays as it is."))
        elif found is not None and found.remedy is not None:
            self._fix_text = found.remedy.label
            self.fix.setToolTip(tooltip("This change has been tried, and it ends the collision."))
        self._wrap_fix()
        self.fix.setVisible(bool(self._fix_text))
        differs_at = found.first_differ if found and not found.collide else None
        can_replay = differs_at is not None and 0 < differs_at <= session.depth
        self.replay.setText(f"Play layer {differs_at}")
        self.replay.setVisible(can_replay)
        is_hard = found is not None and found.cause in _HARD_CAUSES
        self.ladder.setVisible(is_hard)

    def _wrap_fix(self) -> None:
        """A remedy may name attributes, and be wider than the card."""
        room = self.width() - self.more.sizeHint().width() - _BUTTON_PADDING
        self.fix.setText(broken_into_lines(self._fix_text, self.fix, room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap_fix()

    def _all_notes(self) -> list[str]:
        found = self.verdict.explanation
        if found is None or found.cause is None:
            return list(self.verdict.notes)
        return [f"Cause: {CAUSES[found.cause]}.", *self.verdict.notes]

    def _show_notes(self) -> None:
        notes = self._all_notes()
        found = self.verdict.explanation
        title = "Upper bound" if found is not None and found.verdict == "bound" else "Notes"
        self.more.setText(f"{title} ▴" if self.more.isChecked() else f"{title} ▾")
        self.more.setVisible(bool(notes))
        _set_text(self.notes, " ".join(notes) if self.more.isChecked() else "")

    # The nodes that the reason speaks of

    def _light(self, evidence: Evidence | None) -> None:
        before = self._evidence
        self._evidence = None
        if evidence is not None:
            self._evidence = Highlight(self._session.theme.bad, nodes=evidence.nodes, edges=evidence.edges)
        overlay = self._session.overlay
        if before is not None and overlay is not None:
            others = tuple(each for each in overlay.highlights if each is not before)
            self._session.set_overlay(replace(overlay, highlights=others))
        self._keep_evidence_lit()

    def _keep_evidence_lit(self) -> None:
        """The open view sets the overlay, and the evidence is added to whatever that shows."""
        overlay = self._session.overlay or Overlay()
        if self._evidence is not None and not any(each is self._evidence for each in overlay.highlights):
            self._session.set_overlay(replace(overlay, highlights=(*overlay.highlights, self._evidence)))

    # What its buttons do

    def _apply_fix(self) -> None:
        found = self.verdict.explanation
        if found is None or not self._is_current:
            return
        if self._layer_to_play is not None:
            self._session.play_requested.emit(self._layer_to_play)
        elif found.remedy is not None:
            remedy = found.remedy
            self._session.perform(Action(layer=remedy.layer, settings=remedy.changes), label=remedy.label)

    def _select_pair(self) -> None:
        session = self._session
        document = session.document

        def show(pair: tuple[int, int] | None) -> None:
            if pair is not None and session.document is document and not session.selection:
                session.select(pair)
                self._zoom_to(pair)

        session.ask(verdict_jobs.colliding_pair, session.request(), done=show, activity="Finding a pair", key="pair")

    def _play_first_difference(self) -> None:
        found = self.verdict.explanation
        if found is not None and found.first_differ is not None and self._is_current:
            self._session.play_requested.emit(found.first_differ)


def _set_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


PANELS = (Panel("why", "Why", WhyPanel, "verdict"),)
