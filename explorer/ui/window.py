"""The main window: it makes the parts, and builds the menus from the table of actions."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QWindowStateChangeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from explorer.errors import ExplorerError
from explorer.scene.items import Scene
from explorer.scene.palette import Theme
from explorer.ui import preferences
from explorer.ui.body import Body
from explorer.ui.canvas.stage import Stage
from explorer.ui.canvas.stage_frame import StageFrame
from explorer.ui.documents import Documents
from explorer.ui.layout_state import LayoutState
from explorer.ui.parts import MENUS, ActionOf, all_actions, all_panels
from explorer.ui.question_guard import is_withheld
from explorer.ui.scene_view import SceneView
from explorer.ui.session import Session
from explorer.ui.status import Banner, Status
from explorer.ui.tabs import Tabs
from explorer.ui.theme import icon, style_sheet, widget_palette
from explorer.ui.top_bar import TopBar
from explorer.ui.view_column import ViewColumn
from explorer.ui.widgets import caption, column, holder, tooltip
from explorer.version import TITLE
from explorer.views import View

_FIRST_SIZE = QSize(1280, 800)
#: The frame is not known until the window shows; this leaves room for a title bar.
_FRAME = QSize(2, 32)
#: The menus whose commands change the document, which the start page would hide.
_EDITING_MENUS = ("Edit", "Graph", "Model")
_CANVAS_MENU = ("rename", "delete", "copy", "paste", "join", "set-type", "set-relation", "reverse", "focus", "fit")


def _shortcuts(entry: ActionOf["Window"]) -> list[QKeySequence]:
    found: dict[str, QKeySequence] = {}
    for key in entry.keys if isinstance(entry.keys, tuple) else (entry.keys,):
        for sequence in [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key):
            found[sequence.toString()] = sequence
    return list(found.values())


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._panels: dict[str, QWidget] = {}
        self._look: tuple[Theme, float] | None = None
        self._follow_theme()
        #: The window's size and place from before a presentation took the whole screen.
        self._before_presenting: QByteArray | None = None
        self.stage = Stage(session)
        self.status = Status(session)
        self.documents = Documents(self, session)
        self._build_banners()
        self.menus: dict[str, QMenu] = {}
        self.actions_by_name = {name: self._action(entry) for name, entry in all_actions().items()}
        self._build_menus()
        self._build_body()
        self.setAcceptDrops(True)
        self.setMinimumSize(1000, 560)
        self.stage.canvases[0].setFocus()
        for canvas in self.stage.canvases:
            canvas.rename_requested.connect(self.actions_by_name["rename"].trigger)
            canvas.menu_requested.connect(self._canvas_menu().popup)
        session.look_changed.connect(self._follow_theme)
        session.look_changed.connect(self._show_icons)
        for signal in (
            session.document_changed,
            session.selection_changed,
            session.look_changed,
            session.view_changed,
            session.layout_changed,
            self.stage.toolbox.changed,
        ):
            signal.connect(self.refresh_actions)
        session.layout_changed.connect(self._follow_layout)
        session.command_requested.connect(self.trigger)
        self._show_icons()
        self._restore_layout()
        self.refresh_actions()

    # For panels and actions

    def panel(self, name: str) -> QWidget:
        if name not in self._panels:
            self._panels[name] = all_panels()[name].build(self)
            if self._panels[name].parent() is None:  # so that it goes with the window, even if it is never shown
                self._panels[name].setParent(self)
        return self._panels[name]

    def show_panel(self, name: str) -> None:
        entry = all_panels()[name]
        if entry.workspaces and self.session.workspace not in entry.workspaces:
            self.session.show_tab(workspace=entry.workspaces[0])
        if entry.place == "tabs":
            self.session.show_tab(name)
        elif entry.place == "form":
            self.session.arrange(settings_open=not entry.workspaces, browsing=False, enlarged=None)

    def reveal(self, node: int) -> None:
        """Bring a node into view on the canvas."""
        self.stage.reveal(node)

    def fit(self) -> None:
        self.stage.fit()

    def hand_tool(self, tool: str, relation: str | None = None) -> None:
        """Choose a tool of the canvas, and the relation of the edges that it draws."""
        self.stage.toolbox.choose(tool)
        self.tool_strip.relation.setEditText(relation or "")

    @property
    def open_view(self) -> View | None:
        """None where the open tab is a panel."""
        return self.tabs.current_view

    @property
    def open_scene(self) -> Scene | None:
        return self.tabs.current_scene

    @property
    def open_title(self) -> str:
        return self.tabs.current_title

    @property
    def view_has_focus(self) -> bool:
        focus = self.focusWidget()
        return not self.session.layout.shows_graph or (focus is not None and self.tabs.isAncestorOf(focus))

    def may_discard(self) -> bool:
        """Asks about unsaved work, if there is any."""
        return self.documents.may_discard()

    def trigger(self, name: str) -> None:
        self.actions_by_name[name].trigger()

    @property
    def up_to_date(self) -> bool:
        settling = any(view.settling for view in self.findChildren(SceneView))
        return not (self.session.jobs.active or self.stage.busy or settling)

    # Building

    def _action(self, entry: ActionOf["Window"]) -> QAction:
        action = QAction(caption(entry.title), self, checkable=entry.checked is not None)
        action.setShortcuts(_shortcuts(entry))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        headline = f"{entry.title} ({keys})" if keys else entry.title
        action.setToolTip(tooltip(f"{headline}\n{entry.tip}".strip()))
        action.setIconVisibleInMenu(False)
        action.triggered.connect(partial(self._run, entry))
        if entry.canvas_only:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (self.stage if entry.canvas_only else self).addAction(action)  # so that keys work while the menus are hidden
        return action

    def _run(self, entry: ActionOf["Window"], *_: object) -> None:
        if self.session.layout.browsing and entry.menu.startswith(_EDITING_MENUS) and entry.name != "back-out":
            self.session.arrange(browsing=False)
        try:
            entry.run(self)
        except ExplorerError as error:
            self.session.report(error)
        self.refresh_actions()

    def _build_banners(self) -> None:
        self.banner = Banner()
        self.session.noticed.connect(self.banner.show_notice)
        self.session.opened.connect(self.banner.outdate)
        # It has a line of its own, so that no other message takes its place.
        self.recovery_banner = Banner("Decide at the next start")
        self.documents.autosave.offered.connect(self.recovery_banner.show_notice)
        self.documents.autosave.answered.connect(self.recovery_banner.dismiss)

    def _build_menus(self) -> None:
        self.menus = {title: self.menuBar().addMenu(f"&{title}") for title in MENUS}
        groups: dict[str, int] = {}
        for name, entry in all_actions().items():
            top, _, inner = entry.menu.partition("/")
            for path in (top, entry.menu) if entry.menu not in self.menus else (entry.menu,):
                if groups.setdefault(path, entry.rank // 10) != entry.rank // 10:
                    groups[path] = entry.rank // 10
                    self.menus[path].addSeparator()
            if entry.menu not in self.menus:
                self.menus[entry.menu] = self.menus[top].addMenu(inner)
            self.menus[entry.menu].addAction(self.actions_by_name[name])
        for menu in self.menus.values():
            menu.setToolTipsVisible(True)
            menu.aboutToShow.connect(self.refresh_actions)
        self.documents.list_recent_in(self.menus["File/Open recent"])

    def _canvas_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addActions([self.actions_by_name[name] for name in _CANVAS_MENU])
        menu.addMenu(self.menus["Edit/Paint selection"])
        return menu

    def _main_menu(self) -> QMenu | None:
        """All menus in one, for the top bar. There is none where the system has a menu bar of its own."""
        if self.menuBar().isNativeMenuBar():
            return None
        self.menuBar().hide()
        menu = QMenu(self)
        for title in MENUS:
            menu.addMenu(self.menus[title])
        return menu

    def _build_body(self) -> None:
        session, actions = self.session, self.actions_by_name
        self.stage_frame = StageFrame(session, self.stage, actions)
        self.timeline = self.stage_frame.timeline
        self.tool_strip = self.stage_frame.tool_strip
        self.collection_strip = self.stage_frame.collection_strip
        self.tabs = Tabs(session, self.panel, [actions["view-below"], actions["enlarge"]])
        self.top_bar = TopBar(session, self.status, self._main_menu(), actions)
        self.model_bar = self.top_bar.model_bar
        self.view_column = ViewColumn(session, self.tabs, self.panel)
        self.body = Body(session, self.stage_frame, self.view_column, self.panel)
        self.body.hold_banners(self.recovery_banner, self.banner)
        layout = column(self.top_bar, self.body, gap=0)
        layout.setStretchFactor(self.body, 1)
        self.setCentralWidget(holder(layout))

    # Following the session

    def refresh_actions(self) -> None:
        history = self.session.history
        for name, entry in all_actions().items():
            action = self.actions_by_name[name]
            is_possible = entry.enabled is None or bool(entry.enabled(self))
            action.setEnabled(is_possible and not is_withheld(entry, self.session.layout))
            if entry.checked is not None:
                action.setChecked(bool(entry.checked(self)))
        for name, step in (("undo", history.undo_label), ("redo", history.redo_label)):
            self.actions_by_name[name].setText(caption(f"{name.capitalize()}: {step}" if step else name.capitalize()))
        # An example's name, such as "Mean fails", may answer a question.
        is_asking = self.session.layout.question_open
        self.status.name.set_text("" if is_asking else self.documents.title)
        name = "Question" if is_asking else self.documents.name
        self.setWindowTitle(f"{name.replace('[*]', '[ * ]')}[*] – {TITLE}")
        self.setWindowModified(history.unsaved)

    def _follow_theme(self) -> None:
        look = self.session.theme, self.session.zoom
        if look != self._look:
            self._look = look
            QApplication.setPalette(widget_palette(self.session.theme))
            self.setStyleSheet(style_sheet(*look))

    def _show_icons(self) -> None:
        self.setWindowIcon(icon("app", self.session.theme))
        for name, entry in all_actions().items():
            if entry.icon:
                self.actions_by_name[name].setIcon(icon(entry.icon, self.session.theme))

    def _follow_layout(self) -> None:
        layout = self.session.layout
        if layout.presenting and self._before_presenting is None:
            self._before_presenting = self.saveGeometry()
            self.setWindowState(self.windowState() | Qt.WindowState.WindowFullScreen)
        elif not layout.presenting and self._before_presenting is not None:
            self._before_presenting = None
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        if layout.browsing and self.banner.notice is not None and not self.banner.notice.is_error:
            self.banner.outdate()
        focus = self.focusWidget()
        if not layout.browsing and (focus is None or not focus.isVisible()):
            self.stage.active.setFocus()

    def reset_layout(self) -> None:
        self.session.arrange(enlarged=None, **LayoutState().preferences())

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - _FRAME
        self.resize(_FIRST_SIZE if QApplication.platformName() == "offscreen" else _FIRST_SIZE.boundedTo(room))
        saved = preferences.recall("layout", dict[str, object]())
        self.restoreGeometry(QByteArray.fromBase64(str(saved.get("window", "")).encode()))
        self.session.layout = self.session.layout.with_preferences(saved)
        self.session.layout_changed.emit()

    # Events

    def changeEvent(self, event: QEvent) -> None:
        """The system has its own ways out of the full screen, and they end a presentation too."""
        if isinstance(event, QWindowStateChangeEvent):
            was_full_screen = bool(event.oldState() & Qt.WindowState.WindowFullScreen)
            if was_full_screen and not self.isFullScreen():
                self.session.arrange(presenting=False)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        second = self.stage.canvases[1]
        on_second = second.isVisible() and second.rect().contains(second.mapFrom(self, event.position().toPoint()))
        event.acceptProposedAction()
        self.documents.open_dropped(paths, on_second)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.may_discard():
            event.ignore()
            return
        geometry = self._before_presenting or self.saveGeometry()
        preferences.remember(layout={"window": geometry.toBase64().toStdString(), **self.session.layout.preferences()})
        self.timeline.player.stop()
        self.session.jobs.drop_all()
        self.documents.autosave.close()
