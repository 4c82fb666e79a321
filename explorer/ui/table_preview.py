"""The first rows of a table as they will be read, with the means to correct the reading."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from explorer.errors import ExplorerError
from explorer.formats import READ_FILTERS, ReadOptions, TablePreview, preview_table
from explorer.prose import counted, shortened
from explorer.ui import file_dialogs
from explorer.ui.session import Session
from explorer.ui.table_view import spread_columns
from explorer.ui.widgets import Choice, button, caption, column, label, row, set_role
from explorer.ui.wording import sentence, without_flags

_KINDS = {
    "edges": "an edge or a triple",
    "adjlist": "a node and its neighbours",
    "matrix": "a row of an adjacency matrix",
    "nodes": "a node and its attributes",
}
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "|": "bar ( | )", ":": "colon"}
_ENCODINGS = {
    None: "Unicode or Western",
    "cp1250": "Central European",
    "gb18030": "Chinese, simplified (GBK)",
    "big5": "Chinese, traditional (Big5)",
    "cp1251": "Cyrillic (Windows)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese (Shift-JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean",
    "cp1254": "Turkish",
    "mac_roman": "Western (old Mac)",
}
_ROLES = ("source", "target", "relation")
_COLUMNS_SHOWN = 60
_JOB = "table preview"


def _form(*fields: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    form.setSpacing(6)
    for title, editor in fields:
        form.addRow(title, editor)
    return form


class TablePreviewDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path, options: ReadOptions, problem: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Read {path.name}")
        self.options = options
        self._session = session
        self._path = path
        #: The column of each role, from 1, as last shown.
        self._roles: dict[str, int | None] = dict.fromkeys(_ROLES)
        self.up_to_date = False

        self.kind = Choice(lambda kind: self._lay_out(format=kind, header=None, two_mode=None), characters=20)
        self.sheet = Choice(lambda name: self._lay_out(sheet=name, header=None))
        self.separator = Choice(lambda mark: self._lay_out(separator=mark))
        self.encoding = Choice(lambda name: self._change(encoding=name), "Change this if the names look garbled.")
        encodings = dict(_ENCODINGS)
        encodings.setdefault(options.encoding, str(options.encoding))
        self.encoding.offer(encodings.items(), options.encoding)
        self.header = QCheckBox("The first row names the columns")
        self.header.clicked.connect(lambda checked: self._change(header=checked, **self._chosen_roles()))
        self.roles = {role: Choice(partial(self._assign, role), characters=12) for role in _ROLES}
        self.directed = QCheckBox("Directed, from source to target")
        self.directed.clicked.connect(lambda checked: self._change(directed=checked))
        self.keep_parallel = QCheckBox("Keep repeated edges")
        self.keep_parallel.setChecked(options.keep_parallel)
        self.keep_parallel.clicked.connect(lambda checked: self._change(keep_parallel=checked))
        self.two_mode = QCheckBox("Sources and targets are different nodes")
        self.two_mode.setToolTip("For two kinds of thing that are numbered alike, such as user 1 and film 1.")
        self.two_mode.clicked.connect(lambda checked: self._change(two_mode=checked))
        self.nodes = button("", self._toggle_nodes, "A second table, with attributes by node name")
        self.nodes.setAutoDefault(False)

        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # the columns are spread beside it
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.horizontalHeader().setMaximumSectionSize(260)
        self.table.horizontalHeader().setMinimumSectionSize(90)
        self.verdict = label(without_flags(problem) or "Reading…")
        self.notes = label(role="muted")
        self.open_button = button("Open", self.accept, primary=True)
        self.open_button.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.open_button)

        self._shape = _form(("Each row is", self.kind), ("Sheet", self.sheet), ("Separator", self.separator))
        self._shape.addRow("Encoding", self.encoding)
        self._shape.addRow(self.header)
        self._shape.setRowVisible(self.sheet, False)
        columns = _form(*((role.title(), choice) for role, choice in self.roles.items()))
        controls = row(self._shape, columns, column(self.directed, self.keep_parallel, self.two_mode, self.nodes, None))
        controls.setSpacing(24)
        layout = column(controls, self.table, self.verdict, self.notes, buttons, margin=12)
        self.setLayout(layout)
        layout.setStretchFactor(self.table, 1)
        self.resize(900, 560)
        self.finished.connect(lambda: session.jobs.drop_keyed(_JOB))
        self._change()

    def _change(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.up_to_date = False
        nodes = self.options.nodes
        self.nodes.setText(caption(f"Remove {shortened(Path(nodes).name, 24)}") if nodes else "Add a node table…")
        self.table.setEnabled(False)
        self.open_button.setEnabled(True)
        arguments = self._path, self.options
        self._session.start(preview_table, *arguments, done=self._show, failed=self._fail, activity="Reading", key=_JOB)

    def _lay_out(self, **changes: Any) -> None:
        """With other columns, the old choice among them means nothing."""
        self._change(**changes, **dict.fromkeys(_ROLES))

    def _chosen_roles(self) -> dict[str, int | str | None]:
        """By number, since a column's name may come and go with the header."""
        if self.options.source is None and self.options.target is None and self.options.relation is None:
            return {}
        return {**self._roles, "relation": self._roles["relation"] or "none"}

    def _assign(self, role: str, number: int | None) -> None:
        """A role that held this column gets the one that is set free."""
        freed = self._roles[role]
        self._roles = {name: freed if held == number and held else held for name, held in self._roles.items()}
        self._roles[role] = number
        self._change(**{**self._roles, "relation": self._roles["relation"] or "none"})

    def _toggle_nodes(self) -> None:
        if self.options.nodes is not None:
            self._change(nodes=None)
            return
        filters = [*file_dialogs.filters(READ_FILTERS[:1]), "All files (*)"]
        if (path := file_dialogs.ask_open(self, "Table of nodes", filters)) is not None:
            self._change(nodes=path)

    def _say(self, verdict: str, notes: tuple[str, ...] = (), *, readable: bool) -> None:
        self.verdict.setText(without_flags(verdict))
        set_role(self.verdict, "good" if readable else "bad")
        self.notes.setText(shortened(" ".join(map(without_flags, notes)), 600))
        self.notes.setVisible(bool(notes))
        self.open_button.setEnabled(readable)
        self.up_to_date = True

    def _fail(self, error: ExplorerError) -> None:
        self.table.setRowCount(0)
        self._say(sentence(error), readable=False)

    def _show(self, seen: TablePreview | None) -> None:
        for control in (self.kind, self.header, self.two_mode, *self.roles.values()):
            control.setEnabled(seen is not None)
        if seen is None:
            self.separator.offer(_SEPARATORS.items(), None)
            self.directed.setChecked(bool(self.options.directed))
            self.table.setColumnCount(0)
            self._say(
                "This file has a notation of its own.", ("To read it as a table, choose a separator.",), readable=True
            )
            return
        self._show_controls(seen)
        self._show_rows(seen)
        if seen.problem:
            self._say(sentence(ExplorerError(seen.problem)), readable=False)
        else:
            self._say(f"{counted(seen.row_count, 'row')}: {seen.summary}.", seen.notes, readable=True)

    def _show_controls(self, seen: TablePreview) -> None:
        kind = "edges" if seen.format == "triples" else seen.format
        self.kind.offer(_KINDS.items(), kind)
        self.sheet.offer(zip(seen.sheets, seen.sheets, strict=True), seen.sheet)
        mark = seen.separator or ","
        self.separator.offer({**_SEPARATORS, mark: _SEPARATORS.get(mark, mark)}.items(), mark)
        self._shape.setRowVisible(self.sheet, bool(seen.sheets))
        self._shape.setRowVisible(self.separator, not seen.sheets)
        self._shape.setRowVisible(self.encoding, not seen.sheets)
        self.header.setChecked(seen.header)
        self.header.setEnabled(kind != "matrix")
        self.directed.setChecked(seen.directed)
        self.two_mode.setChecked(seen.two_mode)
        self.two_mode.setEnabled(kind == "edges")
        numbered = [(number, shortened(name, 40)) for number, name in enumerate(seen.columns, 1)]
        for role, choice in self.roles.items():
            name = getattr(seen, role)
            self._roles[role] = None if name is None else seen.columns.index(name) + 1
            choice.offer([(None, "none"), *numbered] if role == "relation" else numbered, self._roles[role])
            choice.setEnabled(kind == "edges")

    def _show_rows(self, seen: TablePreview) -> None:
        names = seen.columns[:_COLUMNS_SHOWN]
        role_of = {number: role for role, number in self._roles.items()}
        self.table.clear()
        self.table.setColumnCount(len(names))
        self.table.setRowCount(len(seen.rows))
        other = "attribute" if seen.source else ""
        titles = [f"{shortened(name, 40)}\n{role_of.get(n, other).upper()}".strip() for n, name in enumerate(names, 1)]
        self.table.setHorizontalHeaderLabels(titles)
        for line, cells in enumerate(seen.rows):
            for place, cell in enumerate(cells[:_COLUMNS_SHOWN]):
                item = QTableWidgetItem(shortened(cell, 200))
                self.table.setItem(line, place, item)
                if place + 1 in role_of:
                    tint = self.palette().highlight().color()
                    tint.setAlpha(36)
                    item.setBackground(tint)
        spread_columns(self.table)
        self.table.setEnabled(True)


def ask_table_options(
    parent: QWidget, session: Session, path: Path, options: ReadOptions, problem: str = ""
) -> ReadOptions | None:
    """The options as the user corrected them, or None if they cancel. `problem` is why the file did not open."""
    dialog = TablePreviewDialog(parent, session, path, options, problem)
    chosen = dialog.options if dialog.exec() else None
    dialog.deleteLater()
    return chosen
