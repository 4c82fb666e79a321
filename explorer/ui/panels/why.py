"""The verdict on the selected nodes, or on the two graphs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.analysis.causes import CAUSES
from explorer.scene.items import Action
from explorer.ui.live import Live
from explorer.ui.registry import Panel
from explorer.ui.widgets import WrappingButton, button, column, holder, label, row, scrolling, set_role
from explorer.worker import queries

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: These read three or four selected nodes as two links, so the verdict does too.
_TABS_OF_LINKS = ("ties", "ladder")


class WhyPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = session = window.session
        self._device = window.status.device
        self.verdict = queries.Verdict(None, "")
        self.headline, self.cause, self.reason = label(), label(role="muted"), label()
        self.hint, self.notes = label("Starting the engine…", "muted"), label(role="muted")
        self.fix = WrappingButton(self._apply_remedy, "This change has been tried, and it ends the collision.")
        self.show_it = button("Show", self._show_difference)
        self.ladder = button("What would work?", lambda: session.show_tab("ladder"), "Try every model on this pair.")
        texts = self.headline, self.cause, self.reason, self.hint, self.notes
        for text in texts:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for hidden in (*texts[:3], self.fix, self.show_it, self.ladder):
            hidden.hide()
        buttons = row(self.show_it, self.ladder, None)
        body = holder(column(*texts[:3], self.fix, buttons, *texts[3:], None, margin=10))
        self.setLayout(column(scrolling(body)))
        self._of_links = False
        self._live = Live(session, body, queries.verdict, self._asked, self._show, self._show_error, 3, "Comparing")
        for signal in (session.analysis_changed, session.selection_changed, session.layer_changed):
            signal.connect(self._refresh)
        session.view_changed.connect(self._follow_tab)

    def _asked(self) -> tuple[queries.Request, bool]:
        return self._session.request(), self._of_links

    def _follow_tab(self) -> None:
        if self._of_links != (of_links := self._session.tab in _TABS_OF_LINKS):
            self._of_links = of_links
            self._refresh()

    def _refresh(self) -> None:
        # Until the new verdict is in, these would act on the old one.
        self.fix.setEnabled(False)
        self.show_it.setEnabled(False)
        self._live.refresh()

    def _show(self, verdict: queries.Verdict) -> None:
        self.verdict, found = verdict, verdict.explanation
        self._device.setText(verdict.device)
        cause = found and found.cause
        tags = [f"Cause: {CAUSES[cause]}"] if cause else []
        if found and found.verdict == "bound":
            tags.append("The ideal verdict is only an upper bound")
        for widget, text in (
            (self.headline, found and found.headline),
            (self.cause, "\n".join(tags)),
            (self.reason, found and found.reason),
            (self.hint, verdict.hint),
            (self.notes, " ".join(verdict.notes)),
        ):
            widget.setText(text or "")
            widget.setVisible(bool(text))
        set_role(self.headline, {True: "collide", False: "good", None: "heading"}[found.collide if found else None])
        set_role(self.hint, "muted")
        self.fix.set_text(found.remedy.label if found and found.remedy else "")
        first = found.first_differ if found else None
        is_another_layer = first is not None and first != self._session.layer and first <= self._session.depth
        self.show_it.setVisible(is_another_layer)
        self.show_it.setText(f"Show layer {first}")
        self.show_it.setToolTip("Go to the first layer at which they can differ.")
        self.ladder.setVisible(cause in ("beyond-wl", "symmetric", "undecided"))
        self.fix.setEnabled(True)
        self.show_it.setEnabled(True)

    def _show_error(self, text: str) -> None:
        self._show(queries.Verdict(None, text, device=self._device.text()))
        set_role(self.hint, "bad")

    def _apply_remedy(self) -> None:
        if (found := self.verdict.explanation) is not None and (remedy := found.remedy) is not None:
            self._session.perform(Action(layer=remedy.layer, settings=remedy.changes), label=remedy.label)

    def _show_difference(self) -> None:
        session, found = self._session, self.verdict.explanation
        if found is not None and found.first_differ is not None:
            session.set_layer(found.first_differ)
            if session.tab not in ("trees", "histogram") and session.settings.model in ("wl", "gin"):
                session.show_tab("trees" if session.selection else "histogram")


PANELS = (Panel("why", "Why", WhyPanel, "verdict"),)
