"""The tabs under the canvas: the workspace's views and panels, and the chosen model's own views."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QMenu,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from explorer.errors import ExplorerError
from explorer.models import find_model
from explorer.scene.items import Scene
from explorer.ui.live import Live
from explorer.ui.registry import Panel, all_panels
from explorer.ui.scene_view import SceneView
from explorer.ui.session import WORKSPACES, Session
from explorer.ui.widgets import ElidedLabel, caption, column, holder, option_editor, row, show_value, tooltip
from explorer.views import View, all_views
from explorer.worker import queries


class ViewPage(QWidget):
    """One view, built in the worker, with a form for its options."""

    def __init__(self, session: Session, view: View) -> None:
        super().__init__()
        self.session, self.view = session, view
        self.scene_view = SceneView(session)
        self.editors = {option.name: option_editor(option, partial(self._set, option.name)) for option in view.options}
        form = QFormLayout()
        for option in view.options:
            editor = self.editors[option.name]
            form.addRow("" if isinstance(editor, QCheckBox) else option.label, editor)
        self.options_menu = QMenu(self)
        (entry := QWidgetAction(self)).setDefaultWidget(holder(form))
        self.options_menu.addAction(entry)
        self.setLayout(column(self.scene_view))
        self._options = self._chosen()
        self._live = Live(
            session,
            self.scene_view,
            queries.view_scene,
            lambda: (session.request(view.uses_positions), view.name, self.scene_view.room, self._options),
            self._show,
            self._show_error,
            priority=4,
            activity=f"Drawing {view.title}",
            publishes=True,
        )
        follows = session.document_changed if view.uses_positions else session.analysis_changed
        for signal in (follows, session.selection_changed, session.layer_changed, session.look_changed):
            signal.connect(self._live.refresh)
        self.scene_view.resized.connect(self._live.refresh)
        self.scene_view.triggered.connect(lambda action: session.perform(action, view.name))
        session.view_changed.connect(self._follow_options)
        self._show_options()

    @property
    def scene(self) -> Scene | None:
        return self.scene_view.scene

    def _chosen(self) -> dict[str, object]:
        return dict(self.session.view_options.get(self.view.name, {}))

    def _set(self, name: str, value: object) -> None:
        self.session.set_view_options(self.view.name, {name: value})

    def _show_options(self) -> None:
        for option in self.view.options:
            show_value(self.editors[option.name], self._options.get(option.name, option.default))

    def _follow_options(self) -> None:
        if self._options != self._chosen():
            self._options = self._chosen()
            self._show_options()
            self._live.refresh()

    def _show(self, scene: Scene) -> None:
        self.scene_view.show_scene(scene)
        self.session.set_overlay(scene.overlay)

    def _show_error(self, text: str) -> None:
        self.scene_view.show_message(text, is_error=True)
        self.session.set_overlay(None)

    def raised(self) -> None:
        self._live.refresh()


class Tabs(QWidget):
    def __init__(self, session: Session, panel: Callable[[str], QWidget]) -> None:
        super().__init__()
        self.session, self._panel = session, panel
        self.bar = QTabBar(expanding=False, usesScrollButtons=False, drawBase=False)
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pages: dict[str, QWidget] = {}
        self._last_tab: dict[str, str] = {}
        self._model, self.names = session.settings.model, list[str]()
        self._summary = ElidedLabel()
        self.options = QToolButton(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.options.setText("Options")
        self.header = row(self.bar, self._summary, self.options)
        self.header.setStretchFactor(self._summary, 1)
        layout = column(self.header, self._stack)
        layout.setSpacing(0)
        self.setLayout(layout)
        self.setMinimumHeight(110)
        self.bar.currentChanged.connect(lambda index: session.show_tab(self.names[index]))
        session.view_changed.connect(self._refresh)
        session.analysis_changed.connect(self._follow_model)
        self._refresh()

    @property
    def page(self) -> QWidget:
        return self._stack.currentWidget() or self._stack

    @property
    def current_view(self) -> View | None:
        return all_views().get(self.session.tab)

    @property
    def current_scene(self) -> Scene | None:
        """What the open tab shows, if that is a Scene."""
        shown = self.page if isinstance(self.page, SceneView) else self.page.findChild(SceneView)
        return None if shown is None else shown.scene

    def _own_views(self) -> list[str]:
        try:
            return [name for name in find_model(self.session.settings.model).views if name in all_views()]
        except ExplorerError:
            return []

    def _offered(self, workspace: str) -> list[View | Panel]:
        own = self._own_views() if workspace == WORKSPACES[0] else []
        tabs: list[View | Panel] = [view for view in all_views().values() if view.name not in own]
        tabs += [panel for panel in all_panels().values() if panel.place == "tabs"]
        tabs = sorted((tab for tab in tabs if workspace in tab.workspaces), key=lambda tab: tab.rank)
        return [*tabs, *(all_views()[name] for name in own)]

    def _follow_model(self) -> None:
        """A model's own view comes up when that model is chosen, and goes with it."""
        session, changed = self.session, self.session.settings.model != self._model
        self._model = session.settings.model
        if changed and not session.tab_is_given:
            view, own = self.current_view, self._own_views()
            if own and session.workspace == WORKSPACES[0] and session.tab not in own:
                session.tab = own[0]
            elif view is not None and not view.workspaces and view.name not in own:
                session.tab = ""
        self._refresh()

    def _refresh(self) -> None:
        session = self.session
        homes = (space for space in (session.workspace, *WORKSPACES) if session.tab in _names(self._offered(space)))
        session.workspace = next(homes, session.workspace)
        offered = self._offered(session.workspace)
        panel = all_panels().get(session.tab)
        visitor = all_views().get(session.tab) or (panel if panel is not None and panel.place == "tabs" else None)
        if visitor is not None and visitor not in offered:
            offered.append(visitor)
        names = _names(offered := offered or [all_views()["graph"]])
        if session.tab not in names:
            remembered = self._last_tab.get(session.workspace)
            session.tab = remembered if remembered in names else names[0]
        self._last_tab[session.workspace] = session.tab
        with QSignalBlocker(self.bar):
            if names != self.names:
                self.names = names
                while self.bar.count():
                    self.bar.removeTab(0)
                for tab in offered:
                    self.bar.setTabToolTip(self.bar.addTab(caption(tab.title)), tooltip(tab.summary))
            self.bar.setCurrentIndex(names.index(session.tab))
        self._raise(offered[names.index(session.tab)])

    def _raise(self, tab: View | Panel) -> None:
        if tab.name not in self._pages:
            self._pages[tab.name] = ViewPage(self.session, tab) if isinstance(tab, View) else self._panel(tab.name)
            self._stack.addWidget(self._pages[tab.name])
        page = self._pages[tab.name]
        self._summary.set_text(tab.summary)
        self.options.setHidden(not (isinstance(tab, View) and tab.options))
        if isinstance(page, ViewPage):
            self.options.setMenu(page.options_menu)
        if page is not self.page:
            self.session.set_overlay(None)
            self._stack.setCurrentWidget(page)
            if isinstance(page, ViewPage):
                page.raised()


def _names(tabs: list[View | Panel]) -> list[str]:
    return [tab.name for tab in tabs]
