"""Everything under the top bar, arranged from the session's `LayoutState`."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from explorer.ui.canvas.stage_frame import StageFrame
from explorer.ui.session import Session
from explorer.ui.view_column import ViewColumn
from explorer.ui.widgets import row

_ANY_SIZE = 2**24 - 1
_STRIP_HEIGHT = 112
#: A splitter scales the sizes that it is given to its own, so any large total will do.
_WHOLE = 100_000


class Body(QWidget):
    def __init__(self, session: Session, stage: StageFrame, column: ViewColumn, panel: Callable[[str], QWidget]):
        super().__init__()
        self._session = session
        self._stage = stage
        self._column = column
        self._panel = panel
        self._lesson = panel("lesson")
        #: These two are built when they are first shown, which keeps the start quick.
        self._start_page: QWidget | None = None
        self._editor: QWidget | None = None
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(stage)
        self.splitter.addWidget(column)
        self.splitter.splitterMoved.connect(self._keep_share)
        self._row = row(self._lesson, self.splitter, gap=0)
        self.setLayout(self._row)
        session.layout_changed.connect(self.arrange)

    def arrange(self) -> None:
        layout = self._session.layout
        if layout.browsing and self._start_page is None:
            self._start_page = self._panel("start")
            self._row.addWidget(self._start_page)
        if self._start_page is not None:
            self._start_page.setVisible(layout.browsing)
        self.splitter.setVisible(not layout.browsing)
        self._lesson.setVisible(layout.in_lesson)
        self._place_lesson()
        if layout.authoring and self._editor is None:
            self._editor = self._panel("lesson-editor")
            self._row.insertWidget(0, self._editor)
        if self._editor is not None:
            self._editor.setVisible(layout.shows_editor)
            self._editor.setFixedWidth(layout.editor_width(self.width()))
        self._column.setVisible(layout.shows_view)
        self._stage.setMinimumHeight(self._stage.timeline_room + (120 if layout.shows_graph else 0))
        self._stage.setMaximumHeight(_ANY_SIZE if layout.shows_graph else self._stage.timeline_room)
        self.splitter.setOrientation(Qt.Orientation.Vertical if layout.is_stacked else Qt.Orientation.Horizontal)
        view_size = round(layout.view_share * _WHOLE)
        self.splitter.setSizes([_WHOLE - view_size, view_size])

    def _place_lesson(self) -> None:
        layout = self._session.layout
        if layout.lesson_is_strip:
            self._row.setDirection(QBoxLayout.Direction.TopToBottom)
            self._lesson.setMinimumSize(0, _STRIP_HEIGHT)
            self._lesson.setMaximumSize(_ANY_SIZE, _STRIP_HEIGHT)
        else:
            self._row.setDirection(QBoxLayout.Direction.LeftToRight)
            self._lesson.setMinimumHeight(0)
            self._lesson.setMaximumHeight(_ANY_SIZE)
            self._lesson.setFixedWidth(layout.lesson_width(self.width()))

    def _keep_share(self) -> None:
        layout = self._session.layout
        if layout.shows_graph and layout.shows_view:
            graph_size, view_size = self.splitter.sizes()
            self._session.arrange(**{layout.share_name: view_size / (graph_size + view_size)})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
