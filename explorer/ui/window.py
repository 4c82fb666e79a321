"""The main window: it arranges the parts, and builds the menus from the table of actions."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QToolButton,
    QWidget,
)

from explorer.errors import ExplorerError
from explorer.scene.palette import Theme
from explorer.ui import preferences
from explorer.ui.canvas.stage import Stage
from explorer.ui.canvas.strip import CollectionStrip, ToolStrip
from explorer.ui.canvas.toolbox import TOOLS
from explorer.ui.documents import Documents
from explorer.ui.model_bar import ModelBar
from explorer.ui.registry import MENUS, MenuAction, all_actions, all_panels
from explorer.ui.scene_view import SceneView
from explorer.ui.session import WORKSPACES, Session
from explorer.ui.side_bar import LeftBar
from explorer.ui.status import Banner, StatusBar
from explorer.ui.tabs import Tabs
from explorer.ui.theme import icon, style_sheet, widget_palette
from explorer.ui.timeline import Timeline
from explorer.ui.widgets import caption, column, holder, tooltip

TITLE = "GNN Explorer"
_ROW_SHARES = [4600, 5400]
#: The frame is not known until the window shows; this leaves room for a title bar.
_FIRST_SIZE, _FRAME = QSize(1280, 800), QSize(2, 32)
_ANY_HEIGHT = 2**24 - 1
_CANVAS_MENU = ("rename", "delete", "copy", "paste", "join", "set-type", "set-relation", "reverse", "focus", "fit")


def _stacked(*parts: QWidget) -> QWidget:
    layout = column(*parts)
    layout.setSpacing(0)
    return holder(layout)


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._panels: dict[str, QWidget] = {}
        self._look: tuple[Theme, float] | None = None
        self._follow_theme()
        self.stage, self.status = Stage(session), StatusBar(session)
        self.documents = Documents(self, session)
        self._build_banners()
        self.menus: dict[str, QMenu] = {}
        self.actions_by_name = {name: self._action(entry) for name, entry in all_actions().items()}
        self._build_menus()
        self._build_tool_bar()
        self._build_body()
        self.setStatusBar(self.status)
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
            session.layer_changed,
            session.look_changed,
            session.view_changed,
            self.stage.toolbox.changed,
        ):
            signal.connect(self.refresh_actions)
        session.view_changed.connect(self._reveal_tabs)
        self._show_icons()
        self._restore_layout()
        self.refresh_actions()

    # For panels and actions

    def panel(self, name: str) -> QWidget:
        if name not in self._panels:
            self._panels[name] = all_panels()[name].build(self)
        return self._panels[name]

    def show_panel(self, name: str) -> None:
        entry = all_panels()[name]
        if entry.workspaces and self.session.workspace not in entry.workspaces:
            self.session.show_tab(workspace=entry.workspaces[0])
        if entry.place == "tabs":
            self.session.show_tab(name)
        elif entry.place == "left":
            self.left.show_panel(name)

    def enlarge(self, part: QWidget | None) -> None:
        """Give the canvas or the tabs the room of both. The same part again, or None, shares it."""
        if part is not None and not part.isHidden() and (self.upper.isHidden() or self.tabs.isHidden()):
            part = None
        self.upper.setHidden(part is self.tabs)
        self.tabs.setHidden(part is self.upper)
        self._lower.setMaximumHeight(self.timeline.height() if part is self.upper else _ANY_HEIGHT)
        if part is not self.upper:
            self.rows.setSizes(_ROW_SHARES)

    def _reveal_tabs(self) -> None:
        if self.tabs.isHidden():
            self.enlarge(None)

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

    def _action(self, entry: MenuAction) -> QAction:
        action = QAction(caption(entry.title), self, checkable=entry.checked is not None)
        keys = entry.keys if isinstance(entry.keys, tuple) else (entry.keys,)
        bindings = ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys)
        action.setShortcuts(list({each.toString(): each for binding in bindings for each in binding}.values()))
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(entry.title + f" ({shown})" * bool(shown) + f"\n{entry.tip}" * bool(entry.tip)))
        action.setStatusTip(entry.tip)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(partial(self._run, entry))
        if entry.canvas_only:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (self.stage if entry.canvas_only else self).addAction(action)  # so that keys work while the menus are hidden
        return action

    def _run(self, entry: MenuAction, *_: object) -> None:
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
            menu.aboutToShow.connect(self.refresh_actions)
        self.documents.list_recent_in(self.menus["File/Open recent"])

    def _canvas_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addActions([self.actions_by_name[name] for name in _CANVAS_MENU])
        menu.addMenu(self.menus["Edit/Paint selection"])
        return menu

    def _build_tool_bar(self) -> None:
        self.tool_bar = bar = self.addToolBar("Tools")
        bar.setMovable(False)
        bar.setIconSize(QSize(20, 20))
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for group in ([f"tool-{tool}" for tool in TOOLS], ["undo", "redo", "fit", "two-graphs"]):
            bar.addActions([self.actions_by_name[name] for name in group])
            bar.addSeparator()
        self.model_bar = ModelBar(self.session, partial(self.show_panel, "model"))
        bar.addWidget(self.model_bar)
        bar.addAction(self.actions_by_name["reroll"])
        (spare := QWidget()).setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(spare)
        self.workspaces = QTabBar(drawBase=False, usesScrollButtons=False)
        self.workspaces.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for workspace in WORKSPACES:
            self.workspaces.addTab(workspace)
        self.workspaces.currentChanged.connect(lambda index: self.session.show_tab(workspace=WORKSPACES[index]))
        bar.addWidget(self.workspaces)

    def _build_body(self) -> None:
        session, named = self.session, self.actions_by_name
        self.timeline = Timeline(session, [named[name] for name in ("first-layer", "back", "play", "forward")])
        self.tool_strip, self.collection_strip = ToolStrip(session, self.stage.toolbox), CollectionStrip(session)
        self.tabs = Tabs(session, self.panel)
        enlarge = QToolButton(autoRaise=True)
        enlarge.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        enlarge.setDefaultAction(named["enlarge"])
        self.tabs.header.addWidget(enlarge)
        self.upper = _stacked(self.collection_strip, self.tool_strip, self.stage)
        self.stage.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.rows.addWidget(self.upper)
        self._lower = _stacked(self.timeline, self.tabs)
        self.rows.addWidget(self._lower)
        self.rows.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.left = LeftBar(session, self.panel)
        self.right = _stacked()
        for entry in all_panels().values():
            if entry.place == "right":
                self.right.layout().addWidget(self.panel(entry.name), entry.stretch)  # type: ignore[union-attr, call-arg]
        self.columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (self.left, _stacked(self.recovery_banner, self.banner, self.rows), self.right):
            self.columns.addWidget(part)
        self.columns.setStretchFactor(1, 1)
        self.stage.setHandleWidth(1)
        self.setCentralWidget(self.columns)

    # Following the session

    def refresh_actions(self) -> None:
        session, history = self.session, self.session.history
        for name, entry in all_actions().items():
            action = self.actions_by_name[name]
            if entry.enabled is not None:
                action.setEnabled(bool(entry.enabled(self)))
            if entry.checked is not None:
                action.setChecked(bool(entry.checked(self)))
        for name, step in (("undo", history.undo_label), ("redo", history.redo_label)):
            self.actions_by_name[name].setText(caption(name.capitalize() + (f": {step}" if step else "")))
        with QSignalBlocker(self.workspaces):
            self.workspaces.setCurrentIndex(WORKSPACES.index(session.workspace))
        self.setWindowTitle(f"{self.documents.name.replace('[*]', '[ * ]')}[*] – {TITLE}")
        self.setWindowModified(history.unsaved)

    def _follow_theme(self) -> None:
        if self._look != (look := (self.session.theme, self.session.zoom)):
            self._look = look
            QApplication.setPalette(widget_palette(self.session.theme))
            self.setStyleSheet(style_sheet(*look))

    def _show_icons(self) -> None:
        self.setWindowIcon(icon("app", self.session.theme))
        for name, entry in all_actions().items():
            if entry.icon:
                self.actions_by_name[name].setIcon(icon(entry.icon, self.session.theme))

    def reset_layout(self) -> None:
        presenting = self.session.zoom != 1
        left, right = 0 if presenting else 228, round(280 * self.session.zoom)
        self.left.setHidden(presenting)
        self.enlarge(None)
        self.columns.setSizes([left, max(self.width() - left - right, 400), right])

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - _FRAME
        self.resize(_FIRST_SIZE if QApplication.platformName() == "offscreen" else _FIRST_SIZE.boundedTo(room))
        self.reset_layout()
        saved = preferences.recall("layout", dict[str, str]())
        restorers = {
            "window": self.restoreGeometry,
            "columns": self.columns.restoreState,
            "rows": self.rows.restoreState,
        }
        for name, restore in restorers.items():
            restore(QByteArray.fromBase64(str(saved.get(name, "")).encode()))

    # Events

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
        if self.session.zoom == 1 and self.upper.isVisible() and self.tabs.isVisible():
            states = {"window": self.saveGeometry(), "columns": self.columns.saveState(), "rows": self.rows.saveState()}
            preferences.remember(layout={name: state.toBase64().toStdString() for name, state in states.items()})
        self.timeline.player.stop()
        self.session.jobs.drop_all()
        self.documents.autosave.close()
