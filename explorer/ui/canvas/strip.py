"""Two strips of the stage: what the tool draws with, and which graphs of a collection show."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup, QComboBox, QFrame, QToolButton

from explorer.graph import Column
from explorer.graph.sources import graph_row
from explorer.prose import listed, shortened
from explorer.scene.palette import PALETTE, hex_code
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, configured, holder, label, row, set_role, spin_box

#: The colours that can be painted, in the order of the keys 1 to 9. Unpainted nodes have the palette's first.
PAINTS = tuple(PALETTE)[1:10]
_MAX_OFFERED = 200


def _name_box(placeholder: str) -> QComboBox:
    box = QComboBox(editable=True, minimumContentsLength=12, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(placeholder)
    if (line := box.lineEdit()) is not None:
        line.setPlaceholderText("optional name")
    box.setToolTip(f"For graphs with several kinds of node or edge: the {placeholder} of what you draw next.")
    return box


def names_in(columns: list[Column | None]) -> list[str]:
    return list(dict.fromkeys(name for column in columns if column for name in column.levels or ()))[:_MAX_OFFERED]


class ToolStrip(QFrame):
    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__()
        self._session = session
        self._toolbox = toolbox
        set_role(self, "card")
        self.node_type = _name_box("node type")
        self.relation = _name_box("relation")
        self.node_type.editTextChanged.connect(lambda text: setattr(toolbox, "node_type", text.strip() or None))
        self.relation.editTextChanged.connect(lambda text: setattr(toolbox, "relation", text.strip() or None))
        self._group = QButtonGroup(self)
        self.swatches = {colour: self._swatch(colour) for colour in (*PAINTS, None)}
        self._options = {
            "node": holder(row(label("Type"), self.node_type)),
            "edge": holder(row(label("Relation"), self.relation)),
            "paint": holder(row(*self.swatches.values(), gap=4)),
        }
        self.setLayout(row(*self._options.values(), margin=4))
        for signal in (toolbox.changed, session.analysis_changed):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def has_options(self) -> bool:
        if self._session.layout.question_open and self._toolbox.tool == "edge":
            has_relations = any(graph.relations is not None for graph in self._session.document.graphs)
            return has_relations or self._toolbox.relation is not None
        return self._toolbox.tool in self._options

    def _swatch(self, colour: str | None) -> QToolButton:
        swatch = configured(QToolButton(), checkable=True, text="" if colour else "×")
        swatch.setFixedSize(24, 24)
        swatch.setProperty("role", "swatch")
        swatch.setAccessibleName(colour or "no paint")
        swatch.setToolTip(f"{colour.capitalize()} ({PAINTS.index(colour) + 1})" if colour else "No paint (0)")
        swatch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if colour:
            swatch.setStyleSheet(f"QToolButton {{ background: {hex_code(PALETTE[colour])} }}")
        swatch.clicked.connect(lambda: self._toolbox.dip(colour))
        self._group.addButton(swatch)
        return swatch

    def _refresh(self) -> None:
        tool, graphs = self._toolbox.tool, self._session.document.graphs
        for name, options in self._options.items():
            options.setVisible(name == tool)
        self.swatches[self._toolbox.colour].setChecked(True)
        for box, columns in (
            (self.node_type, [graph.node_types for graph in graphs]),
            (self.relation, [graph.relations for graph in graphs]),
        ):
            with QSignalBlocker(box):
                typed = box.currentText()
                box.clear()
                box.addItems(["", *names_in(columns)])
                box.setEditText(typed)


class CollectionStrip(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        set_role(self, "tabs")
        self._labels = [label(role="small", wrap=False) for _ in "AB"]
        self.first = spin_box(0, 0, self._pick, "The graph on the left, numbered from 0.")
        self.second = spin_box(-1, 0, self._pick, "The graph on the right.")
        self.second.setSpecialValueText("none")
        self.everything = button("", self._toggle_all, "All the graphs at once, each under its number.")
        #: The graphs that were shown before all were.
        self._last_picked = [0, 1]
        self._shows_all = False
        self.browse = button("Table", lambda: session.show_tab("collection"), "Browse the graphs, with their pictures.")
        first = label("Graph A", "heading", wrap=False), self.first, self._labels[0]
        second = label("Graph B", "heading", wrap=False), self.second, self._labels[1]
        layout = row(*first, *second, None, self.browse, self.everything)
        layout.setContentsMargins(MARGIN, GAP // 2, MARGIN, GAP // 2)
        self.setLayout(layout)
        session.document_changed.connect(self._refresh)
        self.hide()

    def _toggle_all(self) -> None:
        self._session.show_graphs(self._last_picked if self._shows_all else [])

    def _pick(self, _: int) -> None:
        self._session.show_graphs([number for number in (self.first.value(), self.second.value()) if number >= 0])

    def _refresh(self) -> None:
        document = self._session.document
        collection = document.collection
        if collection is None:
            return
        picked = document.extras.get("picked")
        classes = collection.graph_data.get("label")
        numbers = [n for n in picked if n in range(collection.graph_count)] if isinstance(picked, list) else []
        self._shows_all = not numbers
        self._last_picked = numbers or [n for n in self._last_picked if n < collection.graph_count] or [0]
        back = f"Back to {listed([str(number) for number in self._last_picked])}"
        self.everything.setText(back if self._shows_all else f"Show all {collection.graph_count:,}")
        shown = [*self._last_picked, -1]
        for box, text, number in zip((self.first, self.second), self._labels, shown, strict=False):
            with QSignalBlocker(box):
                box.setMaximum(collection.graph_count - 1)
                box.setValue(number)
            details = []
            if number >= 0 and (file_row := graph_row(collection, number)) is not None:
                details.append(f"row {file_row}")
            if number >= 0 and classes:
                details.append(f"label {shortened(classes.text(number) or '?', 8)}")
            text.setText(", ".join(details))
