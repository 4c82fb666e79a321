"""The line above the canvas: how to use the tool, what it draws with, and which graphs of a collection show."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup, QComboBox, QToolButton, QWidget

from explorer.graph import Column
from explorer.prose import counted, shortened
from explorer.scene.palette import PALETTE, hex_code
from explorer.ui.canvas.toolbox import TOOLS, Toolbox
from explorer.ui.session import Session
from explorer.ui.widgets import Choice, ElidedLabel, button, configured, holder, label, row, spin_box, tooltip

#: The colours that can be painted, in the order of the keys 1 to 9. Unpainted nodes have the palette's first.
PAINTS = tuple(PALETTE)[1:10]
_MAX_OFFERED = 200


def _name_box(placeholder: str) -> QComboBox:
    box = QComboBox(editable=True, minimumContentsLength=12, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(placeholder)
    if (line := box.lineEdit()) is not None:
        line.setPlaceholderText("none")
    box.setToolTip(f"Type a {placeholder} for what you draw next, or leave it empty.")
    return box


def names_in(columns: list[Column | None]) -> list[str]:
    return list(dict.fromkeys(name for column in columns if column for name in column.levels or ()))[:_MAX_OFFERED]


class ToolStrip(QWidget):
    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__()
        self._session, self._toolbox = session, toolbox
        self._hint = ElidedLabel()
        self.node_type, self.relation = _name_box("node type"), _name_box("relation")
        self.node_type.editTextChanged.connect(lambda text: setattr(toolbox, "node_type", text.strip() or None))
        self.relation.editTextChanged.connect(lambda text: setattr(toolbox, "relation", text.strip() or None))
        self._group = QButtonGroup(self)
        self.swatches = {colour: self._swatch(colour) for colour in (*PAINTS, None)}
        self._options = {
            "node": holder(row(label("Type"), self.node_type)),
            "edge": holder(row(label("Relation"), self.relation)),
            "paint": holder(row(*self.swatches.values())),
        }
        tip = "Ideal: equal for all weights. Actual: equal with these weights, within the tolerance."
        self.colouring = Choice(lambda value: session.set_look(colouring=value), tip, 10)
        layout = row(*self._options.values(), self._hint, self.colouring)
        layout.setStretchFactor(self._hint, 1)
        layout.setContentsMargins(8, 3, 6, 3)
        self.setLayout(layout)
        for signal in (toolbox.changed, session.look_changed, session.analysis_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _swatch(self, colour: str | None) -> QToolButton:
        swatch = configured(QToolButton(), checkable=True, text="" if colour else "×")
        swatch.setFixedSize(20, 20)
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
        self._hint.set_text(TOOLS[tool][1])
        for name, options in self._options.items():
            options.setVisible(name == tool)
        self.swatches[self._toolbox.colour].setChecked(True)
        self.colouring.offer([("ideal", "Ideal classes"), ("actual", "Actual classes")], self._session.colouring)
        for box, columns in (
            (self.node_type, [graph.node_types for graph in graphs]),
            (self.relation, [graph.relations for graph in graphs]),
        ):
            with QSignalBlocker(box):
                typed = box.currentText()
                box.clear()
                box.addItems(["", *names_in(columns)])
                box.setEditText(typed)


class CollectionStrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title, self._labels = label(wrap=False), [label(role="muted", wrap=False) for _ in "AB"]
        self.first = spin_box(0, 0, self._pick, "The graph on the left, numbered from 0.")
        self.second = spin_box(-1, 0, self._pick, "The graph on the right.")
        self.second.setSpecialValueText("none")
        everything = button("Show all", lambda: session.show_graphs([]), "All the graphs, as one disjoint union.")
        parts = label("A"), self.first, self._labels[0], label("B"), self.second, self._labels[1]
        layout = row(self._title, None, *parts, everything)
        layout.setContentsMargins(8, 3, 6, 0)
        self.setLayout(layout)
        session.document_changed.connect(self._refresh)
        self.hide()

    def _pick(self, _: int) -> None:
        self._session.show_graphs([number for number in (self.first.value(), self.second.value()) if number >= 0])

    def _refresh(self) -> None:
        document = self._session.document
        collection = document.collection
        self.setVisible(collection is not None)
        if collection is None:
            return
        self._title.setText(f"{shortened(collection.title, 22)}: {counted(collection.graph_count, 'graph')}")
        self._title.setToolTip(tooltip(collection.summary()))
        picked, classes = document.extras.get("picked"), collection.graph_data.get("label")
        numbers = [n for n in picked if n in range(collection.graph_count)] if isinstance(picked, list) else []
        for box, text, number in zip((self.first, self.second), self._labels, [*numbers, -1, -1], strict=False):
            with QSignalBlocker(box):
                box.setMaximum(collection.graph_count - 1)
                box.setValue(number)
            text.setText(f"label {shortened(classes.text(number) or '?', 8)}" if classes and number >= 0 else "")
