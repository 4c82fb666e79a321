"""A collection as a table: a row for each graph, with its picture and its attributes. Only visible rows cost time."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from explorer.analysis.audit.samples import graph_sizes, take_graphs
from explorer.arrays import Array
from explorer.graph import Column, Graph
from explorer.graph.sources import FILE_ROW, SMILES, identifies_graphs
from explorer.prose import counted, short_number, shortened
from explorer.render.painting import overlay_image
from explorer.scene.items import Item
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.session import Session
from explorer.ui.table_view import Index, row_table
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import column, configured, label, tooltip
from explorer.worker import collection_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window

NAME = "collection"
_PICTURE = (96, 56)
_MAX_PICTURES_KEPT = 2000
_MAX_COLUMNS = 200
_TEXT_WIDTH = 130
#: While the table scrolls, no pictures are asked for.
_SETTLE_MS = 60


def _columns(collection: Graph) -> list[tuple[str, Column]]:
    """The number and the names come first, then the labels, the sizes, and the SMILES."""
    data = {name: values for name, values in collection.graph_data.items() if values.values.ndim == 1}
    names = [name for name in data if identifies_graphs(name) and name not in (FILE_ROW, SMILES)]
    others = [name for name in data if not identifies_graphs(name)][:_MAX_COLUMNS]
    edges = np.bincount(collection.parts[collection.sources], minlength=collection.graph_count)
    columns = [("Graph", Column(np.arange(collection.graph_count))), *((name, data[name]) for name in names + others)]
    columns += [("Nodes", Column(graph_sizes(collection))), ("Edges", Column(edges))]
    return columns + [(title, data[name]) for name, title in ((FILE_ROW, "Row"), (SMILES, "SMILES")) if name in data]


def _sort_keys(values: Column) -> Array:
    """Numbers that order the column, with NaN where it is missing."""
    values = values.as_numbers()
    if values.levels is None:
        return values.values.astype(np.float64)
    ranks = np.argsort(sorted(range(len(values.levels)), key=[level.casefold() for level in values.levels].__getitem__))
    return np.append(ranks, np.nan)[values.values]


class CollectionModel(QAbstractTableModel):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.collection: Graph | None = None
        self.columns: list[tuple[str, Column]] = []
        #: The graph in each row.
        self.graphs = np.zeros(0, dtype=np.int64)
        self.pictures: dict[int, QPixmap] = {}
        self._order = self.graphs
        self._search = ""
        self._wanted: list[int] = []
        self._blank = QPixmap(*_PICTURE)
        self._blank.fill(Qt.GlobalColor.transparent)
        self._asker = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._asker.timeout.connect(self._ask_for_pictures)

    def show(self, collection: Graph | None) -> None:
        self.beginResetModel()
        self.collection = collection
        self.columns = [] if collection is None else _columns(collection)
        self._order = np.arange(0 if collection is None else collection.graph_count)
        self.graphs = self._order
        self.pictures = {}
        self._wanted = []
        self._search = ""
        self.endResetModel()

    def search(self, text: str) -> None:
        """Keep the graphs that have this text in a name or another word, or whose number it is."""
        self._search = text.strip().casefold()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Missing values come last either way."""
        if 0 <= column < len(self.columns):
            keys = _sort_keys(self.columns[column][1])
            self._order = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")
            self._arrange()

    def _arrange(self) -> None:
        matches = np.full(len(self._order), not self._search)
        if self._search.isdecimal() and int(self._search) < len(matches):
            matches[int(self._search)] = True
        for _, values in self.columns:
            if self._search and values.levels is not None:
                holds = [self._search in level.casefold() for level in values.levels]
                matches |= np.array([*holds, False])[values.values]
        self.beginResetModel()
        self.graphs = self._order[matches[self._order]]
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.graphs)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        heading = self.columns[section][0]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(heading)
        return shortened(heading, 22) if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        graph = int(self.graphs[index.row()])
        values = self.columns[index.column()][1]
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0:
            return self._picture(graph)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(shortened(values.text(graph) or "", 400))
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        text = values.text(graph) or ""
        return short_number(values.values[graph], 5) if "." in text and not values.is_text else shortened(text, 80)

    def _picture(self, graph: int) -> QPixmap:
        if graph not in self.pictures:
            self._wanted.append(graph)
            self._asker.start()
        return self.pictures.get(graph, self._blank)

    def _ask_for_pictures(self) -> None:
        # The latest rows to be painted are those in view.
        numbers = sorted([graph for graph in dict.fromkeys(reversed(self._wanted)) if graph not in self.pictures][:60])
        self._wanted = []
        if self.collection is None or not numbers:
            return
        self._session.ask(
            collection_jobs.thumbnails,
            take_graphs(self.collection, np.array(numbers)),
            _PICTURE,
            self._session.theme,
            done=partial(self._keep_pictures, self.collection, numbers),
            activity="Drawing the collection",
            key=self,
            priority=5,
        )

    def _keep_pictures(self, collection: Graph, numbers: list[int], pictures: list[list[Item]]) -> None:
        if collection is not self.collection:
            return
        if len(self.pictures) > _MAX_PICTURES_KEPT:
            self.pictures = {}
        ratio = QApplication.primaryScreen().devicePixelRatio()
        for number, items in zip(numbers, pictures, strict=True):
            self.pictures[number] = QPixmap.fromImage(overlay_image(items, *_PICTURE, ratio))
        self._repaint_pictures()

    def forget_pictures(self) -> None:
        self.pictures = {}
        self._repaint_pictures()

    def _repaint_pictures(self) -> None:
        if len(self.graphs):
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.graphs) - 1, 0))


class CollectionTab(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = window.session
        self._theme = window.session.theme
        self.model = CollectionModel(window.session, self)
        self.search = configured(QLineEdit(), placeholderText="Find a name or a number", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a graph")
        self.search.textChanged.connect(self.model.search)
        self.summary = label(role="small")
        self.table = row_table(self.model, "The graphs of the collection", self._open)
        self.table.setIconSize(QSize(*_PICTURE))
        self.table.verticalHeader().setDefaultSectionSize(_PICTURE[1] + 2)
        self.table.setSortingEnabled(True)
        self.table.horizontalHeader().setStretchLastSection(True)
        top = column(self.search, self.summary, gap=GAP // 2)
        top.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self.setLayout(column(top, self.table))
        self.model.modelReset.connect(self._count)
        self._session.document_changed.connect(self._follow_document)
        self._session.look_changed.connect(self._follow_theme)
        self._follow_document()
        self._count()

    def _follow_document(self) -> None:
        collection = self._session.document.collection
        if collection is self.model.collection:
            return
        self.search.clear()
        self.model.show(collection)
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        metrics = self.fontMetrics()
        for section, (heading, values) in enumerate(self.model.columns):
            width = max(metrics.horizontalAdvance(shortened(heading, 22)) + 34, 64)
            self.table.setColumnWidth(section, max(width, _TEXT_WIDTH) if values.is_text else width)
        self.table.setColumnWidth(0, _PICTURE[0] + 66)

    def _follow_theme(self) -> None:
        if self._session.theme != self._theme:
            self._theme = self._session.theme
            self.model.forget_pictures()

    def _count(self) -> None:
        collection = self.model.collection
        if collection is None:
            self.summary.setText("Open a collection, such as a table of molecules, to browse its graphs here.")
            return
        graphs = counted(collection.graph_count, "graph")
        if len(self.model.graphs) < collection.graph_count:
            graphs = f"{len(self.model.graphs):,} of {graphs}"
        self.summary.setText(f"{graphs}. Click one to open it; with Shift, beside the open one.")

    def _open(self, index: QModelIndex) -> None:
        numbers = [int(self.model.graphs[index.row()])]
        picked = self._session.document.extras.get("picked")
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier and isinstance(picked, list):
            numbers = [*picked[:1], *numbers]
        self._session.show_graphs(numbers)


PANELS = (Panel(NAME, "Collection", CollectionTab, "tabs", (), 90, "Every graph of the collection, as a table."),)
ACTIONS = (
    MenuAction(
        "browse-collection",
        "Graph",
        "Browse the collection",
        lambda window: window.session.show_tab(NAME),
        tip="A sortable table of its graphs, with their pictures.",
        rank=90,
        enabled=lambda window: window.session.document.collection is not None,
    ),
)
