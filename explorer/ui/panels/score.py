"""The dialog that scores models on files of pairs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QDialog

from explorer.errors import ExplorerError
from explorer.export.tables import TextTable
from explorer.formats import READ_FILTERS
from explorer.models import Settings, all_models
from explorer.models.custom.model import TableModel
from explorer.models.settings import STABLE
from explorer.prose import counted, shortened
from explorer.ui import file_dialogs
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.flow import Flow
from explorer.ui.jobs import Job
from explorer.ui.model_bar import model_of
from explorer.ui.registry import MenuAction
from explorer.ui.result_table import ResultTable
from explorer.ui.widgets import button, caption, column, holder, label, row, set_role
from explorer.ui.wording import sentence
from explorer.worker import hierarchy_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window

_TABLE_FILTERS = ("LaTeX (*.tex)", "CSV (*.csv)", "Markdown (*.md)")
_NO_SCORES = Absence(
    "Add a file of pairs, and press Score",
    "Its graphs 0 and 1 are a pair, then 2 and 3, and so on, as in the graph6 files of the BREC benchmark.",
)


class ScoreDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._job: Job | None = None
        self._paths: list[Path] = []
        self._result: TextTable | None = None
        self.setWindowTitle("Score on pairs")
        self.chosen = QCheckBox()
        self.chosen.setChecked(True)
        self.references: dict[QCheckBox, Settings] = {}
        for model in all_models().values():
            for options in model.landmarks:
                settings = Settings(model=model.name, layers=STABLE, options=options)
                box = QCheckBox(model.label(settings))
                box.setChecked(not options)
                self.references[box] = settings
        self.files = label("No file yet.", "muted")
        self.table = ResultTable("Pairs separated")
        self.table.hide()
        self.empty = EmptyState(window.session)
        self.empty.explain(_NO_SCORES)
        self.status = label(role="muted")
        self.add_file = button("Add a file…", self._add_file, "Its graphs 0 and 1, 2 and 3, … are the pairs.")
        self.add_folder = button("Add a folder…", self._add_folder, "Each graph6 file in it is a column.")
        self.clear = button("Clear", lambda: self._use([]))
        self.save = button("Save table…", self._save, "As LaTeX (booktabs), CSV or Markdown.")
        self.score = button("Score", self._start, primary=True)
        self.score.setDefault(True)
        sources = row(self.add_file, self.add_folder, self.clear, self.files)
        sources.setStretch(3, 1)
        about = label("How many pairs of graphs each model separates. Each file is a category, and a column.")
        models = holder(Flow(self.chosen, *self.references))
        ending = row(self.save, None, button("Close", self.reject), self.score)
        self.setLayout(column(about, sources, models, self.table, self.empty, self.status, ending, margin=14))
        self.resize(860, 420)
        self.finished.connect(self._stop)
        self._use([])

    def prepare(self) -> None:
        settings = self._window.session.settings
        model = model_of(settings)
        can_run = model is not None and not isinstance(model, TableModel)
        title = "none" if model is None else shortened(model.label(settings), 40)
        self.chosen.setText(caption(f"The current model ({title})"))
        self.chosen.setEnabled(can_run)
        self.chosen.setChecked(can_run)

    def _use(self, paths: list[Path]) -> None:
        self._paths = list(dict.fromkeys(paths))
        self.files.setText(shortened(", ".join(path.name for path in self._paths), 120) or "No file yet.")
        self._say("")

    def _add_file(self) -> None:
        path = file_dialogs.ask_open(
            self, "Add a file of pairs", [*file_dialogs.filters(READ_FILTERS), "All files (*)"]
        )
        if path is not None:
            self._use([*self._paths, path])

    def _add_folder(self) -> None:
        path = file_dialogs.ask_folder(self, "Add a folder of graph6 files")
        if path is not None:
            self._use([*self._paths, path])

    def _say(self, text: str, role: str = "muted") -> None:
        self.status.setText(text)
        set_role(self.status, role)
        self.score.setEnabled(bool(self._paths) and (self._job is None or self._job.finished))
        self.clear.setEnabled(bool(self._paths))
        self.save.setEnabled(self._result is not None)

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _start(self) -> None:
        session = self._window.session
        models = [settings for box, settings in self.references.items() if box.isChecked()]
        if self.chosen.isChecked():
            models.insert(0, session.settings)
        self._job = session.start(
            hierarchy_jobs.score_table,
            self._paths,
            models,
            done=self._arrived,
            failed=lambda error: self._say(sentence(error), "bad"),
            cancelled=lambda: self._say("Scoring was cancelled."),
            activity="Scoring",
        )
        self._say(f"Scoring {counted(len(models), 'model')}…")

    def _arrived(self, table: TextTable) -> None:
        self._result = table
        self.empty.explain(None)
        self.table.show()
        self.table.show_table(table)
        self._say(" ".join(["A built-in model has as many layers as can help.", *table.notes]))

    def _save(self) -> None:
        path = file_dialogs.ask_save(self, "Save the table", _TABLE_FILTERS, "scores")
        if path is None or self._result is None:
            return
        try:
            self._result.save(path)
        except ExplorerError as error:
            self._say(sentence(error), "bad")
        else:
            self._say(f"Wrote {path.name}.")


def _show(window: Window) -> None:
    dialog = window.findChild(ScoreDialog) or ScoreDialog(window)
    if not dialog.isVisible():
        dialog.prepare()
    dialog.show()
    dialog.activateWindow()


ACTIONS = (
    MenuAction("score", "Model", "Score on pairs…", _show, tip="Models by files of pairs, as a table.", rank=62),
)
