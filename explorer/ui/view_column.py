"""What stands beside or below the graph: a form if there is one, the verdict, and the open view."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect
from PySide6.QtWidgets import QWidget

from explorer.ui.live import PickingVeil
from explorer.ui.parts import all_panels
from explorer.ui.session import Session
from explorer.ui.tabs import Tabs

#: Most verdicts fit in this height, so that the view does not jump with every click.
_USUAL_VERDICT_HEIGHT = 112
_MAX_VERDICT_SHARE = 0.4
_MAX_STEADY_SHARE = 0.45
#: The form and the verdict together leave the rest to the view.
_MAX_CARDS_SHARE = 0.6
#: An audit's cards keep this height, or half the column, so that its rows stay put while they are clicked.
_AUDIT_CARDS_HEIGHT = 340
_CARDS_WIDTH = 380


class ViewColumn(QWidget):
    def __init__(self, session: Session, tabs: Tabs, panel: Callable[[str], QWidget]) -> None:
        super().__init__()
        self._session = session
        self._panel = panel
        self._tabs = tabs
        self._verdict = panel(next(entry.name for entry in all_panels().values() if entry.place == "verdict"))
        self._form: QWidget | None = None
        #: The tallest that the verdict has been in this setting. It does not shrink, or the tabs would go up and down.
        self._tallest_verdict = 0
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
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        layout = self._session.layout
        has_no_cards = not layout.shows_verdict and self._form is None
        if not layout.shows_graph or has_no_cards:
            self._tabs.setGeometry(self.rect())
        elif not layout.allows("view"):
            self._stack_cards(self.width(), self.height())
        elif layout.view_below:
            width = min(round(_CARDS_WIDTH * layout.zoom), self.width() // 2)
            self._stack_cards(width, self.height())
            self._tabs.setGeometry(QRect(width, 0, self.width() - width, self.height()))
        elif self._form_name() == "audit" and layout.shows_verdict:
            top = min(round(_AUDIT_CARDS_HEIGHT * layout.zoom), self.height() // 2)
            self._stack_cards(self.width(), top)
            self._verdict.resize(self.width(), top - self._verdict.y())
            self._tabs.setGeometry(QRect(0, top, self.width(), self.height() - top))
        else:
            top = self._stack_cards(self.width(), round(_MAX_CARDS_SHARE * self.height()))
            self._tabs.setGeometry(QRect(0, top, self.width(), self.height() - top))

    def _steadied(self, height: int, width: int, room: int) -> int:
        """A verdict that is unusually tall gives its room back afterwards."""
        setting = width, self._session.layout
        if setting != self._setting:
            self._setting = setting
            self._tallest_verdict = 0
        if self._session.layout.shows_verdict and height <= _MAX_STEADY_SHARE * room:
            self._tallest_verdict = max(self._tallest_verdict, height)
        return max(height, self._tallest_verdict)

    def _stack_cards(self, width: int, room: int) -> int:
        """Give the form and the verdict the heights that they ask for, within `room`. Returns the height used."""
        verdict_height = self._verdict.heightForWidth(width) if self._session.layout.shows_verdict else 0
        form_height = 0
        if self._form is None:
            usual = round(_USUAL_VERDICT_HEIGHT * self._session.zoom)
            verdict_height = min(self._steadied(max(verdict_height, usual), width, room), room)
        else:
            wanted = self._form.heightForWidth(width)
            verdict_height = min(verdict_height, max(room - wanted, round(_MAX_VERDICT_SHARE * room)))
            form_height = min(wanted, room - verdict_height)
            self._form.setGeometry(QRect(0, 0, width, form_height))
        self._verdict.setGeometry(QRect(0, form_height, width, verdict_height))
        return form_height + verdict_height
