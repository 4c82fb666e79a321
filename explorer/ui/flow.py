"""A layout that fills rows from the left, and starts a new row when one is full."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


class Flow(QLayout):
    """With `cell_width`, the rows are a grid of equal cells of at least that width, which share the whole row."""

    def __init__(self, *widgets: QWidget, gap: int = 8, cell_width: int | None = None) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        #: By width. The layouts around it ask for the same ones again and again.
        self._heights: dict[int, int] = {}
        self._gap = gap
        self._cell_width = cell_width
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self._heights.clear()
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation.Horizontal

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = max((place.bottom() + 1 for _, place in self._places(width)), default=0)
        return self._heights[width]

    def invalidate(self) -> None:
        self._heights.clear()
        super().invalidate()

    def sizeHint(self) -> QSize:
        return QSize(self._cell_width or 0, 0)

    def minimumSize(self) -> QSize:
        return QSize(0, 0)

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _width_of(self, item: QLayoutItem, width: int) -> int:
        wanted = item.sizeHint().width()
        if self._cell_width is None:
            return min(wanted, width)
        columns = max(1, (width + self._gap) // (self._cell_width + self._gap))
        pitch = max(1, (width + self._gap) // columns)
        spanned = next((cells for cells in range(1, columns) if cells * pitch - self._gap >= wanted), columns)
        return spanned * pitch - self._gap

    def _rows(self, width: int) -> list[list[tuple[QLayoutItem, int]]]:
        """The items that show, each with its width."""
        rows: list[list[tuple[QLayoutItem, int]]] = []
        left = 0
        for item in self._items:
            if item.isEmpty():
                continue
            item_width = self._width_of(item, width)
            if not rows or left + item_width > width:
                rows.append([])
                left = 0
            rows[-1].append((item, item_width))
            left += item_width + self._gap
        return rows

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        places = []
        top = 0
        for row in self._rows(width):
            height = max(_height_of(item, item_width) for item, item_width in row)
            left = 0
            for item, item_width in row:
                places.append((item, QRect(left, top, item_width, height)))
                left += item_width + self._gap
            top += height + self._gap
        return places


def _height_of(item: QLayoutItem, width: int) -> int:
    return item.heightForWidth(width) if item.hasHeightForWidth() else item.sizeHint().height()
