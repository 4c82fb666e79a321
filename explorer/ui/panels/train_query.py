"""After training on links: type a query such as (virus, causes, ?), see the ranked answers, and export them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QPushButton, QWidget

from explorer.errors import ExplorerError
from explorer.prose import short_number
from explorer.scene.items import Highlight, Overlay
from explorer.training.asking import Answers, example_query
from explorer.training.record import TrainingTask, readable_record
from explorer.ui import file_dialogs
from explorer.ui.registry import Panel
from explorer.ui.table_view import TextRows, row_table
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, column, label, row, set_role
from explorer.ui.wording import sentence
from explorer.worker import link_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window

NAME = "query"
_TABLES = ("Table (*.csv *.tsv)",)
_MARKED_ANSWERS = 5


class QueryTab(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self._session = window.session
        self.answers: Answers | None = None
        #: The places in `answers` that the table lists.
        self._listed = np.zeros(0, dtype=np.int64)
        self.query = QLineEdit()
        self.query.setAccessibleName("Query")
        self.query.returnPressed.connect(self._ask)
        self.ask = button("Ask", self._ask, "Rank every node as the end that is marked ?.")
        self.export = QPushButton("Export ▾")
        menu = QMenu(self)
        self.export.setMenu(menu)
        self.export_answers = menu.addAction("These answers…", self._export_answers)
        self.export_test = menu.addAction("The rank of every test edge…", self._export_test)
        self.hide_trained = QCheckBox("Hide training edges")
        self.hide_trained.toggled.connect(self._list)
        self.message = label(role="small")
        self._rows = TextRows()
        self.table = row_table(self._rows, "The answers, the likeliest first", self._select)
        status = row(self.message, self.hide_trained)
        status.setStretchFactor(self.message, 1)
        top = column(row(self.query, self.ask, self.export), status, gap=GAP // 2)
        top.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self.setLayout(column(top, self.table, gap=GAP // 2))
        self._session.analysis_changed.connect(self._follow_weights)
        self._follow_weights()

    def _follow_weights(self) -> None:
        record = readable_record(self._session.settings)
        is_trained = record is not None and record.task == TrainingTask.LINK
        for control in (self.query, self.ask, self.export):
            control.setEnabled(is_trained)
        self.query.setPlaceholderText(example_query(self._session.document.whole) if is_trained else "")
        had_answers = self.answers is not None
        self._session.jobs.drop_keyed(self)
        self._show(None, "Write ? for the end to predict." if is_trained else "Train on the task Links first.")
        if is_trained and had_answers and self.isVisible():
            self._ask()

    def _ask(self) -> None:
        self.query.setText(self.query.text().strip() or self.query.placeholderText())
        self._session.ask(
            link_jobs.answer,
            self._session.request(),
            self.query.text(),
            done=self._arrived,
            failed=self._failed,
            activity="Ranking the answers",
            key=self,
        )

    def _arrived(self, answers: Answers) -> None:
        self._show(answers, "A score orders the answers, and is no probability.")

    def _failed(self, error: ExplorerError) -> None:
        self._show(None, sentence(error), "bad")

    def _show(self, answers: Answers | None, message: str, role: str = "small") -> None:
        self.answers = answers
        self.message.setText(message)
        set_role(self.message, role)
        self.export_answers.setEnabled(answers is not None)
        self.hide_trained.setVisible(answers is not None)
        self._list()

    def _list(self) -> None:
        answers = self.answers
        if answers is None:
            self._rows.clear()
            if self.isVisible():
                self._session.set_overlay(None)
            return
        self._listed = np.arange(len(answers.nodes))
        if self.hide_trained.isChecked():
            self._listed = np.flatnonzero(np.array(answers.known) != "training")
        names = self._session.document.whole.captions

        def cells(row: int) -> tuple[str, ...]:
            place = self._listed[row]
            score = short_number(answers.scores[place], 3)
            return f"{row + 1:,}", names[answers.nodes[place]], score, answers.known[place]

        self._rows.show(
            ("Rank", "Head" if answers.asks_for_head else "Tail", "Score", "Edge"), len(self._listed), cells
        )
        if self.isVisible():
            self._session.set_overlay(self._overlay(answers))

    def _overlay(self, answers: Answers) -> Overlay:
        theme = self._session.theme
        best = answers.nodes[self._listed[:_MARKED_ANSWERS]]
        given = Highlight(theme.accent, "given", np.array([answers.anchor]))
        marks = given, Highlight(theme.good, "likeliest answers", best)
        return Overlay(np.append(best, answers.anchor), marks, caption="The query's node, and its likeliest answers.")

    def _select(self, index: QModelIndex) -> None:
        if self.answers is not None:
            node = int(self.answers.nodes[self._listed[index.row()]])
            self._session.select((self.answers.anchor, node))
            self._window.reveal(node)

    def _export_answers(self) -> None:
        path = file_dialogs.ask_save(self._window, "Export the answers", _TABLES, "answers")
        if path is not None:
            arguments = self.answers, self._session.document.whole, path
            self._session.start(link_jobs.write_answers, *arguments, done=self._session.say, activity="Exporting")

    def _export_test(self) -> None:
        path = file_dialogs.ask_save(self._window, "Export the test ranks", _TABLES, "predictions")
        if path is not None:
            request = self._session.request()
            self._session.start(link_jobs.write_test_ranks, request, path, done=self._session.say, activity="Ranking")


PANELS = (Panel(NAME, "Query", QueryTab, "tabs", (), 3, "Ask the trained weights for the missing end of an edge."),)
