"""The bar across the top: the menus, the start page, what is open, the model, and the workspaces."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QTabBar, QToolButton

from explorer.ui.model_bar import ModelBar
from explorer.ui.session import WORKSPACES, Session
from explorer.ui.status import Status
from explorer.ui.theme import GAP, icon
from explorer.ui.widgets import action_button, row, set_role

_WORKSPACE_TIPS = (
    "Watch nodes pass messages, and see which collide.",
    "Can a model tell two graphs apart?",
    "Train the model, and watch what it learns.",
    "Is a labelled data set beyond this model?",
)


class TopBar(QFrame):
    def __init__(self, session: Session, status: Status, menu: QMenu | None, actions: Mapping[str, QAction]) -> None:
        """Without `menu`, the system shows the menus, as macOS does."""
        super().__init__()
        self._session = session
        set_role(self, "bar")
        self.menu_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu_button.setAccessibleName("Menu")
        self.menu_button.setToolTip("File, Edit, Graph, Model, View, Lessons and Help (F10)")
        if menu is not None:
            self.menu_button.setMenu(menu)
        self.browse = action_button(actions["browse"], "framed")
        self.browse.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.model_bar = ModelBar(session)
        self.model_bar.model.installEventFilter(self)
        self.settings = action_button(actions["settings"], "framed")
        self.workspaces = QTabBar(drawBase=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideNone)
        self.workspaces.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for workspace, tip in zip(WORKSPACES, _WORKSPACE_TIPS, strict=True):
            self.workspaces.setTabToolTip(self.workspaces.addTab(workspace), tip)
        self.workspaces.currentChanged.connect(self._open_workspace)
        self.workspaces.tabBarClicked.connect(self._open_workspace)
        layout = row(self.menu_button, self.browse, status, self.model_bar, self.settings, self.workspaces)
        layout.setStretchFactor(status, 1)
        layout.setContentsMargins(GAP, 0, GAP, 0)
        self.setLayout(layout)
        for signal in (session.view_changed, session.analysis_changed, session.layout_changed, session.look_changed):
            signal.connect(self.refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The model's tooltip says what it can tell apart, which may answer a lesson's question."""
        return event.type() == QEvent.Type.ToolTip and self._session.layout.question_open

    def _open_workspace(self, index: int) -> None:
        if index >= 0:
            self._session.show_tab(workspace=WORKSPACES[index])

    def refresh(self) -> None:
        session, layout = self._session, self._session.layout
        self.setFixedHeight(round(46 * layout.zoom))
        self.menu_button.setIcon(icon("menu", session.theme))
        self.menu_button.setVisible(self.menu_button.menu() is not None and not layout.presenting)
        self.browse.setVisible(not layout.presenting)
        self.model_bar.setVisible(not layout.browsing)
        for part in (self.settings, self.workspaces):
            part.setVisible(not layout.browsing and not layout.presenting)
        self.workspaces.setEnabled(not layout.question_open)
        self.model_bar.setEnabled(layout.allows("settings"))
        # Locked or not, the model's name must be legible from the back of a hall.
        legible = f":disabled {{ color: #{session.theme.ink:08x} }}"
        self.model_bar.model.setStyleSheet(legible if layout.presenting else "")
        with QSignalBlocker(self.workspaces):
            self.workspaces.setCurrentIndex(WORKSPACES.index(session.workspace))
