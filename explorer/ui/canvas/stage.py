"""The one or two canvases, side by side or one above the other."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from explorer.ui.canvas.canvas import Canvas
from explorer.ui.canvas.director import Director
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.live import PickingVeil
from explorer.ui.session import Session

#: Two graphs are stacked only where that draws them larger by this factor.
_GAIN_OF_STACKING = 1.25
#: About what the key and the padding take of a canvas's width and height.
_BORDERS = 80, 110


class Stage(QSplitter):
    #: The line that says what the canvas shows. It may be empty.
    captioned = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.session = session
        self.toolbox = Toolbox(self)
        self._insets = 0, 0, 0
        self.canvases = tuple(Canvas(session, side, self.toolbox) for side in (0, 1))
        for canvas in self.canvases:
            self.addWidget(canvas)
            PickingVeil(canvas, session)
            session.hover_changed.connect(canvas.update)
        session.document_changed.connect(self._show_second_canvas)
        self._show_second_canvas()
        self.director = Director(session, self.canvases, self)
        self.director.captioned.connect(self.captioned)
        session.opened.connect(self.fit)
        session.opened.connect(self._put_tool_away)
        # So that Space pauses, and does not press whichever button had the focus.
        for signal in (session.play_requested, session.play_toggled):
            signal.connect(lambda *_: self.active.setFocus())

    @property
    def active(self) -> Canvas:
        return self.canvases[self.session.side]

    @property
    def busy(self) -> bool:
        return any(canvas.busy for canvas in self.canvases)

    def _put_tool_away(self) -> None:
        """So that the first click on what was opened does not edit it. A lesson hands out its own tools."""
        has_nodes = self.session.document.graphs[self.session.side].node_count > 0
        if has_nodes and not self.session.layout.in_lesson:
            self.toolbox.choose("select")

    def fit(self) -> None:
        self._arrange()
        for canvas in self.canvases:
            canvas.fit()

    def set_insets(self, left: int, top: int, bottom: int) -> None:
        """What floats on the stage covers this much of each side."""
        if (left, top, bottom) != self._insets:
            self._insets = left, top, bottom
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _prefers_stacking(self) -> bool:
        drawings = self.session.document.drawings
        if len(drawings) == 1 or min(drawing.graph.node_count for drawing in drawings) < 2:
            return False
        left, top, bottom = self._insets
        room = np.array([self.width() - left, self.height() - top - bottom])
        extent = np.max([np.ptp(drawing.positions, axis=0) for drawing in drawings], axis=0).clip(1e-9)
        beside = ((room / (2, 1) - _BORDERS) / extent).min()
        stacked = ((room / (1, 2) - _BORDERS) / extent).min()
        return bool(stacked > _GAIN_OF_STACKING * beside > 0)

    def _arrange(self) -> None:
        """Each canvas gets an equal share of the room that is not covered."""
        left, top, bottom = self._insets
        first, second = self.canvases
        is_stacked = self._prefers_stacking()
        first.is_under_menu = is_stacked or second.isHidden()
        second.is_under_menu = not is_stacked
        if is_stacked:
            self.setOrientation(Qt.Orientation.Vertical)
            share = (self.height() - top - bottom) // 2
            self.setSizes([top + share, share + bottom])
            first.set_insets(left, top, 0, 0)
            second.set_insets(left, 0, 0, bottom)
        else:
            self.setOrientation(Qt.Orientation.Horizontal)
            share = max((self.width() - left) // 2, 1)
            self.setSizes([left + share, share])
            first.set_insets(left, top, 0, bottom)
            second.set_insets(0, top, 0, bottom)

    def reveal(self, node: int) -> None:
        side, local = self.session.document.locate(node)
        self.canvases[side].reveal(local)

    def zoom_to(self, nodes: tuple[int, ...]) -> None:
        for canvas in self.canvases[: len(self.session.document.drawings)]:
            if len(local := canvas.local(nodes)):
                canvas.zoom_to(local)

    def _show_second_canvas(self) -> None:
        is_single = len(self.session.document.drawings) == 1
        if self.canvases[1].isHidden() != is_single:
            self.canvases[1].setHidden(is_single)
            self._arrange()
