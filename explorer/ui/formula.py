"""Shows typeset formulas. A worker typesets them, since that needs matplotlib."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.lessons.playing import Line
from explorer.render.painting import paint
from explorer.scene.items import Formula
from explorer.ui.session import Session

_SIZE = 17.0
_GAP = 7.0


class FormulaView(QWidget):
    """Centred lines, all shrunk alike where the widest would not fit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.lines: Sequence[Line] = ()
        session.look_changed.connect(self._fit)

    @property
    def type_size(self) -> float:
        return min([_SIZE * self._session.zoom, *((self.width() - 2) / line.width for line in self.lines)])

    def show_lines(self, lines: Sequence[Line], latex: Sequence[str] = ()) -> None:
        self.lines = lines
        self.setAccessibleName(" ".join(latex))
        self.setVisible(bool(lines))
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(round(sum(line.height * self.type_size + _GAP for line in self.lines)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.type_size
        top = _GAP / 2
        items = []
        for line in self.lines:
            corner = np.array([(self.width() - line.width * size) / 2, top])
            outlines = [outline * size + corner for outline in line.outlines]
            items.append(Formula("", (0, 0, 0, 0), size, outlines, self._session.theme.ink))
            top += line.height * size + _GAP
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, items)
