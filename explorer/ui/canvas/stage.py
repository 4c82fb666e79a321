"""The one or two canvases, kept in step with the document and its colours."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from explorer.errors import ExplorerError
from explorer.scene.drawing import Look, overlay_for_part
from explorer.scene.items import Overlay
from explorer.scene.palette import ClassStyles
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.session import Session
from explorer.worker import queries
from explorer.workspace.document import Drawing


class Stage(QSplitter):
    #: The line that says what the canvas shows. It may be empty.
    captioned = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.session, self.toolbox = session, Toolbox(self)
        self.canvases = tuple(Canvas(session, side, self.toolbox) for side in (0, 1))
        self._colours = queries.Colours(ClassStyles(), {})
        self._failed = False
        for canvas in self.canvases:
            self.addWidget(canvas)
            session.selection_changed.connect(canvas.update)
            session.hover_changed.connect(canvas.update)
        session.analysis_changed.connect(self._forget)
        session.look_changed.connect(self._forget)
        session.look_changed.connect(self._repaint)
        for signal in (session.document_changed, session.layer_changed, session.overlay_changed):
            signal.connect(self._refresh)
        session.opened.connect(self.fit)
        self._refresh()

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
        if hasattr(Canvas, "set_insets"):
            self.canvases[0].set_insets(left, top, 0, bottom)
            self.canvases[1].set_insets(0, top, 0, bottom)

    def reveal(self, node: int, closely: bool = False) -> None:
        side, local = self.session.document.locate(node)
        self.canvases[side].reveal(local, closely)

    def _forget(self) -> None:
        self._colours, self._failed = self._colours._replace(classes={}), False

    def _repaint(self) -> None:
        self._refresh()
        for canvas in self.canvases:
            canvas.zoom(1)

    def _refresh(self) -> None:
        session = self.session
        if session.layer not in self._colours.classes and not self._failed:
            try:
                found = queries.inline_colours(session.request())
            except ExplorerError:
                found = None  # the Why panel says what is wrong
            if found is not None:
                self._colours = found._replace(classes={**self._colours.classes, **found.classes})
            else:
                self._ask()
        self._show()

    def _ask(self) -> None:
        request = self.session.request()

        def current() -> bool:
            now = self.session.request()
            return (now.graphs, now.settings, now.colouring) == (request.graphs, request.settings, request.colouring)

        def arrived(colours: queries.Colours) -> None:
            if current():
                self._colours = colours
                self._show()

        def failed(*_: object) -> None:
            if current():
                self._failed = True
                self._show()

        more = {"failed": failed, "cancelled": failed, "key": self, "priority": 0, "activity": "Refining colours"}
        self.session.ask(queries.colours, request, done=arrived, **more)

    def _show(self) -> None:
        session, document = self.session, self.session.document
        classes = self._colours.classes.get(session.layer)
        if (two := len(document.drawings) > 1) == self.canvases[1].isHidden():
            self.canvases[1].setVisible(two)
            self.setSizes([10_000, 10_000])  # in proportion, or a canvas that was hidden gets only its least width
        for side, drawing in enumerate(document.drawings):
            canvas, count = self.canvases[side], drawing.graph.node_count
            overlay = session.overlay or Overlay()
            if session.overlay is not None and len(document.drawings) > 1:
                overlay = overlay_for_part(overlay, document.whole, side)
            if classes is not None:
                own = classes[document.offset(side) :][:count]
                look = Look(session.theme, own, self._colours.styles, overlay)
            elif len(canvas.look.classes) == count and not self._failed and canvas.look.overlay.fills is None:
                look = Look(session.theme, canvas.look.classes, canvas.look.styles, overlay, show_classes=False)
            else:
                grey = Overlay(fills=np.full(count, session.theme.rule, dtype=np.uint32))
                look = Look(session.theme, np.zeros(count, dtype=np.int64), overlay=grey, show_classes=False)
            canvas.show_drawing(drawing, look)
            canvas.title = self._title(canvas, classes is not None)
        self.captioned.emit("" if session.overlay is None else session.overlay.caption)
        if len(document.drawings) == 1 and self.canvases[1].graph.node_count:
            self.canvases[1].show_drawing(Drawing(), Look(session.theme, np.zeros(0, dtype=np.int64)))

    def _title(self, canvas: Canvas, current: bool) -> str:
        parts = []
        if len(self.session.document.drawings) > 1:
            parts = ["AB"[canvas.side], canvas.graph.title]
        if not current:
            parts.append("no colours: see the verdict" if self._failed else "colours are out of date…")
        return "  ·  ".join(filter(None, parts))
