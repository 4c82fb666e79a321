"""What stands beside or below the graph: a form if there is one, the verdict, and the open view."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, QSize, Signal
from PySide6.QtWidgets import QWidget

from explorer.ui.live import PickingVeil
from explorer.ui.parts import all_panels
from explorer.ui.session import Session
from explorer.ui.tabs import Tabs

#: The verdict keeps room for a headline, a row of buttons and a reason this many pixels long, which most fit in.
_USUAL_REASON_LENGTH = 1250
_LINE_HEIGHT = 16
_VERDICT_FRAME = QSize(42, 90)
_MAX_VERDICT_SHARE = 0.42
#: The form and the verdict together leave the rest to the view.
_MAX_CARDS_SHARE = 0.64
_MAX_SETTINGS_SHARE = 0.68
#: The verdict, and a workspace's form, may need so much less than they have before the tabs move up.
_VERDICT_SLACK = 70
_FORM_SLACK = 160
_CARDS_WIDTH = 380
_MAX_FORM_BELOW_SHARE = 0.36
#: The verdict's width, as a share of the form's.
_VERDICT_BESIDE_FORM = 0.8


class ViewColumn(QWidget):
    resized = Signal()

    def __init__(self, session: Session, tabs: Tabs, panel: Callable[[str], QWidget]) -> None:
        super().__init__()
        self._session = session
        self._panel = panel
        self._tabs = tabs
        self._verdict = panel(next(entry.name for entry in all_panels().values() if entry.place == "verdict"))
        self._form: QWidget | None = None
        #: The height of the form and the verdict together, and the setting in which they had it.
        self._cards_height = 0
        self._setting: object = None
        PickingVeil(self._verdict, session)
        tabs.setParent(self)
        self._verdict.setParent(self)
        self.setMinimumSize(300, 150)
        for signal in (session.layout_changed, session.view_changed, session.analysis_changed):
            signal.connect(self._show_form)

    def _form_name(self) -> str | None:
        if self._session.layout.settings_open:
            return "model"
        forms = (entry for entry in all_panels().values() if entry.place == "form")
        return next((entry.name for entry in forms if self._session.workspace in entry.workspaces), None)

    def _show_form(self) -> None:
        layout = self._session.layout
        enlarged = not layout.shows_graph
        self._verdict.setVisible(layout.shows_verdict)
        self._tabs.setVisible(layout.allows("view"))
        self._tabs.bar.setVisible(not layout.question_open)
        name = None if enlarged else self._form_name()
        form = None if name is None else self._panel(name)
        if form is not self._form:
            if self._form is not None:
                self._form.hide()
            self._form = form
            if form is not None:
                form.setParent(self)
                form.show()
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.resized.emit()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        layout = self._session.layout
        width, height = self.width(), self.height()
        has_no_cards = not layout.shows_verdict and self._form is None
        if not layout.shows_graph or has_no_cards:
            self._tabs.setGeometry(self.rect())
        elif not layout.allows("view"):
            self._stack_cards(width, height)
        elif layout.view_below:
            left = self._place_cards_below()
            self._tabs.setGeometry(QRect(left, 0, width - left, height))
        else:
            share = _MAX_SETTINGS_SHARE if layout.settings_open else _MAX_CARDS_SHARE
            top = min(self._steady_height(width), round(share * height))
            self._stack_cards(width, top)
            self._tabs.setGeometry(QRect(0, top, width, height - top))

    def _place_cards_below(self) -> int:
        """The verdict stands beside the form where there is no room under it. Returns the width that they take."""
        height = self.height()
        width = min(round(_CARDS_WIDTH * self._session.zoom), self.width() // 2)
        wanted = self._steady_height(width)
        if self._form is None or not self._session.layout.shows_verdict or wanted <= height:
            self._stack_cards(width, min(wanted, height))
            return width
        width = min(width, round(_MAX_FORM_BELOW_SHARE * self.width()))
        verdict_width = round(_VERDICT_BESIDE_FORM * width)
        self._form.setGeometry(QRect(0, 0, width, height))
        self._verdict.setGeometry(QRect(width, 0, verdict_width, height))
        return width + verdict_width

    def _verdict_height(self, width: int) -> int:
        return self._verdict.heightForWidth(width) if self._session.layout.shows_verdict else 0

    def _steady_height(self, width: int) -> int:
        """Of the form and the verdict. It grows only when it must, and seldom shrinks, or the tabs would jump."""
        session = self._session
        setting = width, session.layout, self._form, session.settings.model if session.layout.settings_open else None
        form_height = 0 if self._form is None else self._form.heightForWidth(width)
        wanted = form_height + self._verdict_height(width)
        if self._form is None or self._form_name() == "audit":  # the other forms leave no room to spare
            lines = math.ceil(_USUAL_REASON_LENGTH / max(width / session.zoom - _VERDICT_FRAME.width(), 1))
            usual = round((_VERDICT_FRAME.height() + lines * _LINE_HEIGHT) * session.zoom)
            wanted = max(wanted, min(form_height + usual, self.height() // 2))
        slack = _VERDICT_SLACK if self._form is None or session.layout.settings_open else _FORM_SLACK
        if setting != self._setting or not wanted <= self._cards_height <= wanted + slack:
            self._setting = setting
            self._cards_height = wanted
        return self._cards_height

    def _stack_cards(self, width: int, room: int) -> None:
        """Where the two do not fit, the form scrolls before the verdict does."""
        form_height = 0
        if self._form is not None and not self._session.layout.shows_verdict:
            form_height = room
        elif self._form is not None:
            kept = min(self._verdict_height(width), round(_MAX_VERDICT_SHARE * self.height()), room)
            form_height = min(self._form.heightForWidth(width), room - kept)
        if self._form is not None:
            self._form.setGeometry(QRect(0, 0, width, form_height))
        self._verdict.setGeometry(QRect(0, form_height, width, room - form_height))
