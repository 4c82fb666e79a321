"""Starts, pauses and cancels training. Every view follows the weights."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from explorer.errors import DeviceMemoryError, ExplorerError
from explorer.graph import Graph
from explorer.models import Reference, Settings, reference_changes
from explorer.training.record import TrainingTask, readable_record
from explorer.ui.flow import Flow
from explorer.ui.jobs import Job
from explorer.ui.panels.train_form import TrainForm
from explorer.ui.panels.train_weights import WeightsBox
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.widgets import button, form_layout, holder, label, row, set_role
from explorer.ui.wording import sentence
from explorer.workspace.checkpoints import train_graphs, with_training
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: While training runs, the views get the newest weights this often, and only once they have drawn the last ones.
_FOLLOW_MS = 250


class TrainPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = session = window.session
        self._job: Job | None = None
        self._paused = False
        self._passed: list[Settings] = []
        #: The graphs and settings as this panel last left them. Once the user changes either, it stops following.
        self._left: tuple[tuple[Graph, ...], Settings] | None = None
        self._own_step: Document | None = None
        self._follower = QTimer(self, interval=_FOLLOW_MS)
        self._follower.timeout.connect(self._follow)

        self.form = TrainForm(session)
        self.weights = WeightsBox(window)
        self.state = label()
        self.start = button("Train", self._start, "Train the model of the top bar, from its seeded weights.", True)
        self.pause = button("Pause", self._toggle_pause)
        self.cancel = button("Cancel", self._cancel)
        self.narrow = button(
            "Narrow ReLU model", self._narrow, "Its seeded weights merge classes, so there is something to learn."
        )
        self.construct = button(
            "Constructive weights",
            self._construct,
            "Weights that are injective on this graph by construction: a layer outputs the 1-WL colour, one-hot.",
        )
        self.query = button("Ask a query", lambda: session.show_tab("query"), "Such as (virus, causes, ?).")
        self._controls = holder(row(self.pause, self.cancel))
        self.setLayout(
            form_layout(
                self.form,
                Flow(self.start, self._controls, self.query, self.narrow, self.construct),
                self.state,
                self.weights,
            )
        )
        session.analysis_changed.connect(self._refresh)
        self.form.task_changed.connect(self._refresh)
        self.form.task_changed.connect(lambda: self._say(""))
        self._refresh()

    def _refresh(self) -> None:
        running = self._job is not None
        self.form.setEnabled(not running)
        self.start.setVisible(not running)
        self._controls.setVisible(running)
        self.pause.setText("Resume" if self._paused else "Pause")
        for offer in (self.narrow, self.construct):
            offer.setVisible(self.form.task.value == "injective" and not running)
        record = readable_record(self._session.settings)
        self.query.setVisible(record is not None and record.task == TrainingTask.LINK and not running)
        self.weights.setVisible(self._session.settings.trained is not None and not running)
        if not running and not self._untouched:
            self._say("")

    def _say(self, text: str, role: str = "") -> None:
        self.state.setText(text)
        self.state.setVisible(bool(text))
        set_role(self.state, role)

    def _narrow(self) -> None:
        self._session.change_settings("Narrow the model", width=2, activation="relu", init="seeded")
        self._session.set_look(colouring="actual")

    def _construct(self) -> None:
        changes = reference_changes(Reference.SUM_NETWORK)
        self._session.change_settings("Use constructive weights", init="constructive", **changes)
        self._session.set_look(colouring="actual")
        self._session.show_tab("embeddings")

    @property
    def _untouched(self) -> bool:
        return self._left == (self._session.document.graphs, self._session.settings)

    def _apply(self, document: Document) -> None:
        """A whole run is one step of undo."""
        session = self._session
        again = session.document is self._own_step and session.history.undo_label == "Train"
        self._left = (document.graphs, document.settings)
        self._own_step = document
        session.edit(document, "Train", amend=again)

    def _start(self) -> None:
        session = self._session
        graphs, settings, plan = self.form.chosen()
        self._passed = []
        self._paused = False
        self._own_step = None
        self._left = (session.document.graphs, session.settings)
        self._job = session.start(
            train_graphs,
            graphs,
            settings,
            plan,
            done=self._end,
            partial=self._passed.append,
            failed=self._fail,
            cancelled=self._stopped,
            activity="Training",
            key="train",
        )
        self._follower.start()
        self._refresh()
        self._show_progress()
        self.pause.setFocus()
        if plan.task == "injective":
            session.set_look(colouring="actual")
        if session.tab != "embeddings":
            session.show_tab("training")

    def _show_progress(self) -> None:
        text = "Paused." if self._paused else "Starting…"
        record = readable_record(self._passed[-1]) if self._passed else None
        if record is not None:
            epoch = f"epoch {record.epoch:,} of {record.planned:,}"
            text = f"Paused after {epoch}." if self._paused else f"Training: {epoch}."
        if not self._untouched:
            text += " The views do not follow, since the graph or the settings changed."
        self._say(text)

    def _follow(self) -> None:
        session = self._session
        if self._job is not None and self._job.finished:  # the window dropped it, as when it closes
            self._stopped()
            return
        self._show_progress()
        if self._passed and self._untouched and session.settings != self._passed[-1] and not session.jobs.views.jobs:
            self._apply(replace(session.document, settings=self._passed[-1]))

    def _toggle_pause(self) -> None:
        if self._job is not None:
            self._paused = not self._paused
            self._job.pause(self._paused)
            self._refresh()
            self._show_progress()

    def _cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _end(self, settings: Settings | None, text: str = "", role: str = "") -> None:
        """Give the document these weights or, if it has changed meanwhile, offer them."""
        session = self._session
        passed = self._passed
        self._job = None
        self._passed = []
        self._follower.stop()

        def use() -> None:
            if settings is not None:
                self._apply(with_training(session.document, settings, passed))

        if self._untouched:
            use()
        elif settings is not None:
            changed = "Training has ended, but the graph or the settings changed meanwhile."
            session.offer(changed, ("Use its model and weights", use))
        had_focus = self.window().focusWidget() in (self.pause, self.cancel)
        self._refresh()
        self._say(text, role)
        if had_focus:
            self.start.setFocus()

    def _stopped(self) -> None:
        if not self._passed:
            self._end(None, "Cancelled.")
        else:
            self._end(self._passed[-1], "Cancelled. The weights so far are kept." if self._untouched else "Cancelled.")

    def _fail(self, error: ExplorerError) -> None:
        if self._untouched and self._session.document is self._own_step:
            self._session.undo()  # the weights of a failed run are of no use
        self._left = (self._session.document.graphs, self._session.settings)
        self._end(None, sentence(error), "bad")
        if isinstance(error, DeviceMemoryError):
            self._session.report(error)


PANELS = (
    Panel("train", "Train", TrainPanel, "form", ("Train",), 60, "Train the model, and scrub through the epochs."),
)
ACTIONS = (
    MenuAction(
        "train", "Model", "Train…", lambda window: window.show_panel("train"), tip="Train the model on a task.", rank=70
    ),
)
