"""The one or two canvases, side by side."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from explorer.ui.canvas.canvas import Canvas
from explorer.ui.canvas.director import Director
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.session import Session


class Stage(QSplitter):
    #: The line that says what the canvas shows. It may be empty.
    captioned = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.session = session
        self.toolbox = Toolbox(self)
        self.canvases = tuple(Canvas(session, side, self.toolbox) for side in (0, 1))
        for canvas in self.canvases:
            self.addWidget(canvas)
            session.hover_changed.connect(canvas.update)
        session.document_changed.connect(self._show_second_canvas)
        self._show_second_canvas()
        self.director = Director(session, self.canvases, self)
        self.director.captioned.connect(self.captioned)
        session.opened.connect(self.fit)

    @property
    def active(self) -> Canvas:
        return self.canvases[self.session.side]

    @property
    def busy(self) -> bool:
        return any(canvas.busy for canvas in self.canvases)

    def fit(self) -> None:
        for canvas in self.canvases:
            canvas.fit()

    def set_insets(self, left: int, top: int, bottom: int) -> None:
        """What floats on the stage covers this much of each side."""
        self.canvases[0].set_insets(left, top, 0, bottom)
        self.canvases[1].set_insets(0, top, 0, bottom)

    def reveal(self, node: int, closely: bool = False) -> None:
        side, local = self.session.document.locate(node)
        self.canvases[side].reveal(local, closely)

    def _show_second_canvas(self) -> None:
        is_single = len(self.session.document.drawings) == 1
        if self.canvases[1].isHidden() != is_single:
            self.canvases[1].setHidden(is_single)
            self.setSizes([10_000, 10_000])  # in proportion, or a canvas that was hidden gets only its least width
