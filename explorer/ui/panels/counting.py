"""The dialog "What can it count?"."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QTableWidgetItem

from explorer.analysis.computed_labels import pattern_label
from explorer.analysis.counterexample import Search
from explorer.analysis.counting import CAVEAT
from explorer.errors import ExplorerError
from explorer.export.tables import TextTable
from explorer.graph.parts import subgraph, union
from explorer.refinement.patterns import MAX_SIZE, Pattern
from explorer.ui.jobs import Job
from explorer.ui.registry import MenuAction
from explorer.ui.result_table import ResultTable
from explorer.ui.widgets import button, column, label, row, set_role, tooltip
from explorer.ui.wording import sentence
from explorer.worker import hierarchy_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window


class CountingDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._job: Job | None = None
        self._patterns: list[str] = []
        self._searches: list[list[Search]] = []
        self.setWindowTitle("What can it count?")
        self.table = ResultTable("What it cannot count")
        self.table.itemClicked.connect(self._open)
        self.table.itemActivated.connect(self._open)
        self.status = label(role="muted")
        tip = f"The graph on the canvas, or its selected nodes: connected, and of up to {MAX_SIZE} nodes."
        self.add_pattern = button("Add the drawn pattern", self._add_pattern, tip)
        self.again = button("Try the current model", self.start, "Search again, with the model as it is set now.")
        about = label(
            "A model cannot count something if two graphs, or nodes, collide and hold different numbers of it."
        )
        ending = row(self.add_pattern, self.again, None, button("Close", self.reject))
        self.setLayout(column(about, self.table, self.status, ending, margin=14))
        self.resize(780, 500)
        self.finished.connect(self._stop)

    def _say(self, text: str, role: str = "muted") -> None:
        self.status.setText(text)
        set_role(self.status, role)

    def _stop(self) -> None:
        if self._job is not None and not self._job.finished:
            self._job.cancel()

    def start(self) -> None:
        self._stop()
        self._searches = []
        self.table.show_table(TextTable([], []))
        self._job = self._window.session.start(
            hierarchy_jobs.counting_table,
            self._window.session.settings,
            self._patterns,
            done=lambda result: self._arrived(*result),
            failed=lambda error: self._say(sentence(error), "bad"),
            activity="Counting",
        )
        self._say("Searching…")

    def _add_pattern(self) -> None:
        session = self._window.session
        graph = union(session.document.graphs)
        if len(session.selection) > 2:
            graph = subgraph(graph, np.array(sorted(session.selection)))
        try:
            pattern = Pattern.from_edges(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
        except ExplorerError as error:
            self._say(f"{sentence(error)} Draw one on the canvas, or select its nodes.", "bad")
            return
        self._patterns = [pattern_label(pattern).name, *self._patterns]
        self.start()

    def _arrived(self, table: TextTable, searches: list[list[Search]]) -> None:
        self._searches = searches
        self.table.show_table(table)
        for number, cells in enumerate(searches):
            for place, search in enumerate(cells, 1):
                item = self.table.item(number, place)
                assert item is not None
                item.setToolTip(tooltip(f"{search.headline()} {search.coverage()}"))
                if search.found is not None:
                    item.setForeground(QColor.fromRgba(self._window.session.theme.bad))
                    font = item.font()
                    font.setUnderline(True)
                    item.setFont(font)
        self._say(f"{CAVEAT} Click “cannot” to open its pair.")

    def _open(self, item: QTableWidgetItem) -> None:
        if not item.column() or not self._searches or not self.isVisible():
            return
        search = self._searches[item.row()][item.column() - 1]
        if search.found is None:
            self._say(f"{search.headline()} {search.coverage()}")
        elif self._window.may_discard():
            session = self._window.session

            def opened(project: hierarchy_jobs.Project) -> None:
                session.open(project[0], "Open a counterexample", state=project[1])
                session.say(search.headline())

            self.accept()
            session.start(hierarchy_jobs.project_of, search.found, done=session.unless_edited("The pair", opened))


def _show(window: Window) -> None:
    dialog = window.findChild(CountingDialog) or CountingDialog(window)
    dialog.show()
    dialog.activateWindow()
    dialog.start()


ACTIONS = (
    MenuAction(
        "counting", "Model", "What can it count?", _show, tip="Cycles, cliques, or a pattern of yours.", rank=64
    ),
)
