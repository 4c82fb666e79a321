"""The tabs under the verdict: the workspace's views and panels, and the chosen model's own views."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from explorer.errors import ExplorerError
from explorer.models import find_model
from explorer.scene.items import Scene
from explorer.ui.flow import Flow
from explorer.ui.live import Live
from explorer.ui.parts import PanelOf, all_panels
from explorer.ui.scene_view import SceneView
from explorer.ui.session import WORKSPACES, Session
from explorer.ui.theme import GAP, icon
from explorer.ui.widgets import (
    action_button,
    caption,
    card,
    column,
    empty_out,
    holder,
    option_editor,
    row,
    show_value,
    tooltip,
)
from explorer.views import View, all_views
from explorer.worker import queries

#: Narrow enough for six tabs to fit on one line beside the buttons, in a window 1280 pixels wide.
_NARROW_BUTTON = "QToolButton { padding: 3px 1px }"


class ViewPage(QWidget):
    """One view, built in the worker, with a form for its options."""

    def __init__(self, session: Session, view: View) -> None:
        super().__init__()
        self.session = session
        self.view = view
        self.scene_view = SceneView(session)
        self.editors = {option.name: option_editor(option, partial(self._set, option.name)) for option in view.options}
        form = QFormLayout()
        for option in view.options:
            editor = self.editors[option.name]
            form.addRow("" if isinstance(editor, QCheckBox) else option.label, editor)
        self.options_menu = QMenu(self)
        entry = QWidgetAction(self)
        entry.setDefaultWidget(holder(form))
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
        self._is_of_old_document = False
        session.opened.connect(self._note_opening)
        self._live.dimmed.connect(self._hide_old_document)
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

    def _note_opening(self) -> None:
        self._is_of_old_document = True

    def _hide_old_document(self) -> None:
        if self._is_of_old_document:
            self.scene_view.show_message(f"Drawing {self.view.title}…")

    def _show(self, scene: Scene) -> None:
        self._is_of_old_document = False
        self.scene_view.show_scene(scene)
        self.session.set_overlay(scene.overlay)

    def _show_error(self, text: str) -> None:
        self.scene_view.show_message(text, is_error=True)
        self.session.set_overlay(None)

    def raised(self) -> None:
        self._live.refresh()


class TabStrip(QWidget):
    """Tabs that wrap onto a second line where a tab bar would cut them off."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._flow = Flow(gap=0)
        self.setLayout(self._flow)

    def offer(self, tabs: Sequence[View | PanelOf], current: str) -> None:
        if list(self.buttons) != _names(tabs):
            empty_out(self._flow)
            self.buttons = {tab.name: self._add(tab) for tab in tabs}
        for name, button in self.buttons.items():
            button.setChecked(name == current)

    def _add(self, tab: View | PanelOf) -> QPushButton:
        button = QPushButton(caption(tab.title))
        button.setProperty("role", "tab")
        button.setCheckable(True)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setToolTip(tooltip(tab.summary))
        button.clicked.connect(lambda: self.picked.emit(tab.name))
        self._flow.addWidget(button)
        button.show()
        return button


class Tabs(QWidget):
    def __init__(self, session: Session, panel: Callable[[str], QWidget], placing: Sequence[QAction]) -> None:
        """`placing` are the actions that move the view or enlarge it."""
        super().__init__()
        self.session = session
        self.names: list[str] = []
        self.current_title = ""
        self._panel = panel
        self._pages: dict[str, QWidget] = {}
        self._last_tab: dict[str, str] = {}
        self._model = session.settings.model
        self.bar = TabStrip()
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.options = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.options.setToolTip("Options of this view")
        self.options.setAccessibleName("Options")
        policy = self.options.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the tabs would wrap in one view and not in the next
        self.options.setSizePolicy(policy)
        buttons = [self.options, *map(action_button, placing)]
        for button in buttons:
            button.setIconSize(QSize(16, 16))
            button.setStyleSheet(_NARROW_BUTTON)
        header = row(self.bar, *buttons, gap=0)
        header.setStretchFactor(self.bar, 1)
        header.insertStretch(1)  # keeps the buttons at the right while a question hides the tabs
        header.setContentsMargins(GAP - 2, 0, GAP // 4, 0)
        layout = column(card(header, "tabs"), self._stack, gap=0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        self.bar.picked.connect(session.show_tab)
        session.look_changed.connect(self._refresh)
        session.view_changed.connect(self._refresh)
        session.layout_changed.connect(self._refresh)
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

    def _views_with_tabs(self) -> list[View]:
        """Of two views that share a tab, the open one has it, and otherwise the one that it belongs to."""
        shown = self.current_view
        displaced = None if shown is None else shown.shares_tab_with
        views = [view for view in all_views().values() if view.name != displaced]
        if len(self._own_views()) > 1 or self.session.layout.in_lesson or self.session.layout.authoring:
            views = [view for view in views if not view.gives_way or view is shown or view.name in self._pages]
        return [view for view in views if view.shares_tab_with is None or view is shown]

    def _offered(self, workspace: str) -> list[View | PanelOf]:
        own = self._own_views() if workspace == WORKSPACES[0] else []
        tabs: list[View | PanelOf] = [view for view in self._views_with_tabs() if view.name not in own]
        tabs += [panel for panel in all_panels().values() if panel.place == "tabs"]
        tabs = sorted((tab for tab in tabs if workspace in tab.workspaces), key=lambda tab: tab.rank)
        return [*tabs, *(all_views()[name] for name in own)]

    def _follow_model(self) -> None:
        """A model's own view comes up when that model is chosen, and goes with it."""
        session = self.session
        changed = session.settings.model != self._model
        self._model = session.settings.model
        if changed and not session.tab_is_given:
            view = self.current_view
            own = self._own_views()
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
        offered = offered or [all_views()["graph"]]
        names = _names(offered)
        if session.tab not in names:
            remembered = self._last_tab.get(session.workspace)
            session.tab = remembered if remembered in names else names[0]
        self._last_tab[session.workspace] = session.tab
        self.names = names
        self.bar.offer(offered, session.tab)
        self.options.setIcon(icon("options", session.theme))
        self._raise(offered[names.index(session.tab)])

    def _raise(self, tab: View | PanelOf) -> None:
        if tab.name not in self._pages:
            self._pages[tab.name] = ViewPage(self.session, tab) if isinstance(tab, View) else self._panel(tab.name)
            self._stack.addWidget(self._pages[tab.name])
        page = self._pages[tab.name]
        self.current_title = tab.title
        self.options.setHidden(not (isinstance(tab, View) and tab.options))
        if isinstance(page, ViewPage):
            self.options.setMenu(page.options_menu)
        if page is not self.page:
            self.session.set_overlay(None)
            self._stack.setCurrentWidget(page)
            if isinstance(page, ViewPage):
                page.raised()
        self.session.arrange(working_by_hand=isinstance(tab, View) and tab.is_exercise)


def _names(tabs: Sequence[View | PanelOf]) -> list[str]:
    return [tab.name for tab in tabs]
