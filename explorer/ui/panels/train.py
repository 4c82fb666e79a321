"""Starts, pauses and cancels training, and scrubs through its epochs. Every view follows the weights."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QSlider, QWidget

from explorer.errors import DeviceMemoryError, ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.prose import shortened
from explorer.training import TASKS, Plan
from explorer.training.plan import DECODERS, MOST_EPOCHS, MOST_RATE, NARROW_WIDTH
from explorer.training.targets import NODE_TARGETS, PAIR_TARGETS, label_columns
from explorer.ui.file_dialogs import ask_save, filters
from explorer.ui.jobs import Job
from explorer.ui.model_bar import chosen_features
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.session import sentence
from explorer.ui.widgets import (
    Choice,
    button,
    column,
    configured,
    holder,
    label,
    row,
    scrolling,
    set_role,
    spin_box,
    tooltip,
)
from explorer.workspace import trained
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: While training runs, the views get the newest weights this often, and only once they have drawn the last ones.
_FOLLOW_MS = 250
_MOST_TARGETS = 60


class TrainPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self._job: Job | None = None
        self._passed: list[Settings] = []
        #: The graphs and settings as this panel last left them. Once the user changes either, it stops following.
        self._left: tuple[tuple[Graph, ...], Settings] | None = None
        self._own_step: Document | None = None
        self._follower = QTimer(self, interval=_FOLLOW_MS)
        self._follower.timeout.connect(self._follow)
        self._build()
        self._session.analysis_changed.connect(self._refresh)
        self._session.opened.connect(self._suggest)
        self._task_picked()
        self._suggest()

    def _build(self) -> None:
        self.task = Choice(lambda _: self._task_picked())
        self.task.offer(((name, task.title) for name, task in TASKS.items()), Plan.task)
        self.target = Choice(lambda _: None, "What to predict. It is never an input.")
        self.decoder = Choice(lambda _: None, "Scores an edge from its two ends. DistMult cannot tell u→v from v→u.")
        self.decoder.offer(((name, title[0].upper() + title[1:]) for name, title in DECODERS.items()), Plan.decoder)
        self.inverses = configured(QCheckBox("Add inverse relations"), checked=True)
        self.inverses.setToolTip(tooltip("Every edge also sends a message against its arrow."))
        self.learned = QCheckBox("Learn each node's input")
        self.learned.setToolTip(tooltip("Without it the model gets the input of the tool bar, and a class must tie."))
        self.epochs = spin_box(1, MOST_EPOCHS, lambda _: None, "How many steps the optimiser takes.")
        self.rate = QDoubleSpinBox(decimals=5, minimum=1e-5, maximum=MOST_RATE, singleStep=0.005)
        self.rate.setToolTip(tooltip("The learning rate of AdamW."))
        self._form = form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, editor in (
            ("Task", self.task),
            ("Target", self.target),
            ("Decoder", self.decoder),
            ("Epochs", self.epochs),
            ("Rate", self.rate),
        ):
            editor.setMinimumWidth(64)
            form.addRow(title, editor)
        form.addRow(self.learned)
        form.addRow(self.inverses)
        self.summary, self.state, self.epoch = label(role="muted"), label(), label(role="muted")
        self.start = button("Train", self._start, "Train the model of the tool bar, from its seeded weights.", True)
        self.pause, self.cancel = button("Pause", self._toggle_pause), button("Cancel", self._cancel)
        narrow = {"width": NARROW_WIDTH // 2, "activation": "relu", "init": "seeded"}
        self.narrow = button(
            "Try a narrow ReLU model",
            lambda: self._session.change_settings("Narrow the model", **narrow),
            "Its seeded weights merge classes, so there is something to learn.",
        )
        self.construct = button(
            "Use constructive weights",
            self._construct,
            "GIN weights that are injective on this graph by construction: "
            "each layer outputs the 1-WL colour, one-hot.",
        )
        self.slider = configured(QSlider(Qt.Orientation.Horizontal), pageStep=5, accessibleName="Epoch")
        self.slider.valueChanged.connect(self._scrub)
        self.kept = button("Go to the kept epoch", self._to_kept_epoch)
        self.export = button("Export state dict…", lambda: _export(self._window), "The weights in use, for torch.load.")
        self.drop = button("Drop the trained weights", lambda: _drop(self._window), "Go back to the seeded weights.")
        self._weights = holder(
            column(label("Weights", "heading"), self.epoch, self.slider, self.kept, self.export, self.drop)
        )
        self._controls = holder(row(self.pause, self.cancel))
        parts = form, self.summary, self.start, self._controls, self.state, self.narrow, self.construct, self._weights
        self.setLayout(column(scrolling(holder(column(*parts, None, margin=10)))))

    # The form

    def _suggest(self) -> None:
        """Start from the task that the opened data was made for."""
        if self._job is not None:
            return
        settings = self._session.settings
        self.learned.setChecked(settings.features is None)
        if (task := trained.suggested_task(self._session.document)) not in (None, self.task.value):
            self.task.setCurrentIndex(list(TASKS).index(task))
            self._task_picked()

    def _task_picked(self) -> None:
        task = TASKS[self.task.value]
        self.summary.setText(task.summary)
        self.epochs.setValue(task.epochs)
        self.rate.setValue(task.rate)
        self._refresh()

    def _targets(self) -> dict[str, str]:
        document, task = self._session.document, self.task.value
        tables = [graph.node_data for graph in document.graphs]
        if task == "graph":
            tables = [(document.collection or document.graphs[0]).graph_data]
        names = [name for table in tables for name in label_columns(table)][:_MOST_TARGETS]
        found = {name: shortened(f"same {name}" if task == "pair" else name, 40) for name in names}
        computed = {"node": NODE_TARGETS, "pair": PAIR_TARGETS}.get(task, {})
        return found | {name: text.removeprefix("the ") for name, text in computed.items() if name not in found}

    def _refresh(self) -> None:
        document, task, running = self._session.document, self.task.value, self._job is not None
        targets = self._targets()
        self.target.offer(
            targets.items(), self.target.value if self.target.value in targets else next(iter(targets), None)
        )
        self._form.setRowVisible(self.target, task not in ("injective", "link") and bool(targets))
        self._form.setRowVisible(self.decoder, task == "link")
        self._form.setRowVisible(self.learned, task == "link")
        self._form.setRowVisible(self.inverses, task == "link" and any(graph.directed for graph in document.graphs))
        for editor in (self.task, self.target, self.decoder, self.learned, self.inverses, self.epochs, self.rate):
            editor.setEnabled(not running)
        self.start.setVisible(not running)
        self._controls.setVisible(running)
        self.narrow.setVisible(task == "injective" and not running)
        self.construct.setVisible(task == "injective" and not running)

        weights, epochs = document.settings.trained, list(trained.checkpoints(document))
        self._weights.setVisible(weights is not None and not running)
        record = {} if weights is None else weights.record
        now, best = record.get("epoch"), record.get("best_epoch")
        self.epoch.setText(
            f"Epoch {now} of {record.get('planned')}" + ", the kept one" * (now == best) if record else ""
        )
        self.slider.setVisible(now in epochs and len(epochs) > 1)
        self.kept.setVisible(best in epochs)
        self.kept.setEnabled(now != best)
        if now in epochs:
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(epochs) - 1)
                self.slider.setValue(epochs.index(now))
        if not running and not self._untouched:
            self._say("")

    def _say(self, text: str, role: str = "") -> None:
        self.state.setText(text)
        self.state.setVisible(bool(text))
        set_role(self.state, role)

    # Training

    @property
    def _untouched(self) -> bool:
        return self._left == (self._session.document.graphs, self._session.settings)

    def _apply(self, document: Document, step: str) -> None:
        """A whole run, or a whole scrub, is one step of undo."""
        session = self._session
        amend = session.document is self._own_step and session.history.undo_label == step
        self._left, self._own_step = (document.graphs, document.settings), document
        session.edit(document, step, amend=amend)

    def _start(self) -> None:
        session, task = self._session, self.task.value
        target = self.target.value if task not in ("injective", "link") else None
        plan = Plan(task, target, self.epochs.value(), self.rate.value(), self.decoder.value, self.inverses.isChecked())
        document, settings = session.document, session.settings
        if task == "link":
            features = None if self.learned.isChecked() else chosen_features(session)
            settings = settings.changed(features=features, inverses=settings.inverses and plan.inverses)
        graphs = (document.collection,) if task == "graph" and document.collection is not None else document.graphs
        self._passed, self._left, self._own_step = [], (document.graphs, document.settings), None
        self._job = session.start(
            trained.train_graphs,
            graphs,
            settings,
            plan,
            done=self._finish,
            partial=self._passed.append,
            failed=self._fail,
            cancelled=self._stopped,
            activity="Training",
            key="train",
        )
        self.pause.setText("Pause")
        self._say("Starting…")
        self._follower.start()
        self._refresh()
        if task == "injective":
            session.set_look(colouring="actual")
        if session.tab != "embeddings":
            session.show_tab("training")

    def _follow(self) -> None:
        if self._job is not None and self._job.finished:  # the window dropped it, as when it closes
            self._stopped()
        elif self._passed and (weights := self._passed[-1].trained) is not None:
            progress = f"epoch {weights.record['epoch']:,} of {weights.record['planned']:,}"
            text = f"Paused after {progress}." if self.pause.text() == "Resume" else f"Training: {progress}."
            self._say(
                text if self._untouched else f"{text} The views do not follow, since the graph or the settings changed."
            )
            if self._untouched and self._session.settings != self._passed[-1] and not self._session.jobs.views.jobs:
                self._apply(replace(self._session.document, settings=self._passed[-1]), "Train")

    def _toggle_pause(self) -> None:
        if self._job is not None:
            self._job.pause(pausing := self.pause.text() == "Pause")
            self.pause.setText("Resume" if pausing else "Pause")

    def _cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _end(self, settings: Settings | None, text: str, role: str = "") -> None:
        """Give the document these weights or, if it has changed meanwhile, offer them."""
        session, passed, self._job, self._passed = self._session, self._passed, None, []
        self._follower.stop()

        def use() -> None:
            if settings is not None:
                self._apply(trained.with_training(session.document, settings, passed), "Train")

        if self._untouched:
            use()
        elif settings is not None:
            session.say(
                "Training has ended, but the graph or the settings changed meanwhile.",
                ("Use its model and weights", use),
            )
        self._refresh()
        self._say(text, role)

    def _finish(self, settings: Settings) -> None:
        self._end(settings, "")

    def _stopped(self) -> None:
        self._end(
            self._passed[-1] if self._passed else None,
            "Cancelled." + " The weights so far are kept." * bool(self._passed),
        )

    def _fail(self, error: ExplorerError) -> None:
        if self._untouched and self._session.document is self._own_step:
            self._session.undo()  # the weights of a failed run are of no use
        self._left = (self._session.document.graphs, self._session.settings)
        self._end(None, sentence(error), "bad")
        if isinstance(error, DeviceMemoryError):
            self._session.report(error)

    # The weights

    def _scrub(self, place: int) -> None:
        document = self._session.document
        self._apply(trained.scrubbed(document, list(trained.checkpoints(document))[place]), "Change the epoch")

    def _to_kept_epoch(self) -> None:
        document = self._session.document
        if document.settings.trained is not None:
            self.slider.setValue(
                list(trained.checkpoints(document)).index(document.settings.trained.record["best_epoch"])
            )

    def _construct(self) -> None:
        self._session.change_settings("Use constructive weights", model="gin", options={}, init="constructive")
        self._session.set_look(colouring="actual")
        self._session.show_tab("embeddings")


def _is_trained(window: Window) -> bool:
    return window.session.settings.trained is not None


def _drop(window: Window) -> None:
    window.session.change_settings("Drop the trained weights", trained=None)


def _export(window: Window) -> None:
    session = window.session
    path = ask_save(window, "Export the state dict", filters([("PyTorch", trained.STATE_DICT_SUFFIXES)]), "weights")
    if path is not None:
        session.start(
            trained.export_state_dict, session.settings.trained, str(path), done=session.say, activity="Exporting"
        )


PANELS = (
    Panel("train", "Train", TrainPanel, "left", ("Train",), 60, "Train the model, and scrub through the epochs."),
)
ACTIONS = (
    MenuAction(
        "train", "Model", "Train…", lambda window: window.show_panel("train"), tip="Train the model on a task.", rank=70
    ),
    MenuAction(
        "export-state-dict",
        "Model",
        "Export state dict…",
        _export,
        tip="The trained weights, for torch.load.",
        rank=71,
        enabled=_is_trained,
    ),
    MenuAction("drop-weights", "Model", "Drop the trained weights", _drop, rank=72, enabled=_is_trained),
)
