"""The tabs on the left. A panel is built when it is first shown, which keeps the start quick."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from explorer.ui.registry import all_panels
from explorer.ui.session import Session
from explorer.ui.widgets import caption, column, holder, tooltip


class LeftBar(QTabWidget):
    def __init__(self, session: Session, panel: Callable[[str], QWidget]) -> None:
        super().__init__(usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideNone)
        self._session, self._panel = session, panel
        self._entries = [entry for entry in all_panels().values() if entry.place == "left"]
        self._layouts = [column() for _ in self._entries]
        self._workspace = ""
        self.tabBar().setStyleSheet("QTabBar::tab { padding: 5px 6px }")
        for entry, layout in zip(self._entries, self._layouts, strict=True):
            self.setTabToolTip(self.addTab(holder(layout), caption(entry.title)), tooltip(entry.summary))
        self.currentChanged.connect(self._build)
        session.view_changed.connect(self._follow_workspace)
        session.analysis_changed.connect(self._follow_workspace)
        self._follow_workspace()
        self._build(self.currentIndex())

    def show_panel(self, name: str) -> None:
        self.show()
        self.setCurrentIndex([entry.name for entry in self._entries].index(name))

    def _build(self, index: int) -> None:
        if not self._layouts[index].count():
            self._layouts[index].addWidget(self._panel(self._entries[index].name))

    def _follow_workspace(self) -> None:
        """A workspace's own panel comes up with it."""
        if self._workspace != self._session.workspace:
            self._workspace = workspace = self._session.workspace
            for index, entry in enumerate(self._entries):
                if entry.workspaces and not self.isTabVisible(index) and workspace in entry.workspaces:
                    self.setTabVisible(index, True)
                    self.setCurrentIndex(index)
            for index, entry in enumerate(self._entries):
                if entry.workspaces and workspace not in entry.workspaces:
                    if index == self.currentIndex():
                        self.setCurrentIndex(0)
                    self.setTabVisible(index, False)
