"""Everything under the top bar, arranged from the session's `LayoutState`."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from explorer.ui.canvas.stage_frame import StageFrame
from explorer.ui.session import Session
from explorer.ui.status import Banner
from explorer.ui.view_column import ViewColumn
from explorer.ui.widgets import column, row

_ANY_SIZE = 2**24 - 1
_STRIP_HEIGHT = 112
#: A splitter scales the sizes that it is given to its own, so any large total will do.
_WHOLE = 100_000


class _Part(QWidget):
    """Widgets that take turns to fill it, under any banners."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.rows = column(gap=0)
        self.setLayout(self.rows)
        self.add(content)

    def add(self, content: QWidget) -> None:
        self.rows.addWidget(content, stretch=1)


class Body(QWidget):
    def __init__(self, session: Session, stage: StageFrame, views: ViewColumn, panel: Callable[[str], QWidget]):
        super().__init__()
        self._session = session
        self._stage = stage
        self._views = views
        self._panel = panel
        self._lesson = panel("lesson")
        #: These two are built when they are first shown, which keeps the start quick.
        self._start_page: QWidget | None = None
        self._editor: QWidget | None = None
        self._banners: Sequence[Banner] = ()
        self._graph_part = _Part(stage)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(self._graph_part)
        self.splitter.addWidget(views)
        self.splitter.splitterMoved.connect(self._keep_share)
        self._side_part = _Part(self._lesson)
        self._main_part = _Part(self.splitter)
        self._row = row(self._side_part, self._main_part, gap=0)
        self.setLayout(self._row)
        session.layout_changed.connect(self.arrange)

    def hold_banners(self, *banners: Banner) -> None:
        self._banners = banners
        self._place_banners()

    def arrange(self) -> None:
        layout = self._session.layout
        if layout.browsing and self._start_page is None:
            self._start_page = self._panel("start")
            self._main_part.add(self._start_page)
        self.splitter.setVisible(not layout.browsing)
        if self._start_page is not None:
            self._start_page.setVisible(layout.browsing)
        if layout.authoring and self._editor is None:
            self._editor = self._panel("lesson-editor")
            self._side_part.add(self._editor)
        if self._editor is not None:
            self._editor.setVisible(layout.shows_editor)
        self._lesson.setVisible(layout.in_lesson)
        self._place_side_part()
        self._place_banners()
        self._views.setVisible(layout.shows_view)
        self._stage.setMinimumHeight(self._stage.timeline_room + (120 if layout.shows_graph else 0))
        self._graph_part.setMaximumHeight(_ANY_SIZE if layout.shows_graph else self._stage.timeline_room)
        self.splitter.setOrientation(Qt.Orientation.Vertical if layout.is_stacked else Qt.Orientation.Horizontal)
        view_size = round(layout.view_share * _WHOLE)
        self.splitter.setSizes([_WHOLE - view_size, view_size])

    def _place_banners(self) -> None:
        """A banner takes its room from one part, so that the tabs stay put and a lesson's graph keeps its size."""
        layout = self._session.layout
        has_side_column = (layout.in_lesson or layout.shows_editor) and not layout.presenting
        if has_side_column:
            part = self._side_part
        elif layout.browsing or not layout.shows_graph:
            part = self._main_part
        else:
            part = self._graph_part
        for place, banner in enumerate(self._banners):
            if banner.parent() is not part:
                banner.set_narrow(has_side_column)
                part.rows.insertWidget(place, banner)
                banner.setVisible(banner.notice is not None)

    def _place_side_part(self) -> None:
        layout = self._session.layout
        side = self._side_part
        side.setVisible(layout.in_lesson or layout.shows_editor)
        if layout.lesson_is_strip:
            self._row.setDirection(QBoxLayout.Direction.TopToBottom)
            side.setMinimumSize(0, _STRIP_HEIGHT)
            side.setMaximumSize(_ANY_SIZE, _STRIP_HEIGHT)
        else:
            self._row.setDirection(QBoxLayout.Direction.LeftToRight)
            side.setMinimumHeight(0)
            side.setMaximumHeight(_ANY_SIZE)
            width = layout.editor_width if layout.shows_editor else layout.lesson_width
            side.setFixedWidth(width(self.width()))

    def _keep_share(self) -> None:
        layout = self._session.layout
        if layout.shows_graph and layout.shows_view:
            graph_size, view_size = self.splitter.sizes()
            self._session.arrange(**{layout.share_name: view_size / (graph_size + view_size)})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
