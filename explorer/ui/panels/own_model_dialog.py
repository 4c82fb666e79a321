"""Asks which model of a file to test, and how to make it. The file is only parsed here; a worker runs it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QWidget

from explorer.errors import ExplorerError
from explorer.models.custom.candidates import Candidate, candidates
from explorer.models.custom.options import CHECKPOINT, MODEL_ARGS, TRANSFORM, literal
from explorer.prose import listed, shortened
from explorer.ui import file_dialogs
from explorer.ui.jobs import Job
from explorer.ui.theme import MARGIN
from explorer.ui.widgets import button, column, holder, label, row, scrolling, set_role, tooltip
from explorer.ui.wording import sentence
from explorer.worker import own_model_jobs, server
from explorer.workspace.saved_model import resumed, saved_model

if TYPE_CHECKING:
    from explorer.ui.window import Window

#: After this long, the dialog suggests that the code may never end.
_PATIENCE_MS = 20_000
_INPUT_WIDTH = "the input's width"


def _line(placeholder: str, tip: str) -> QLineEdit:
    line = QLineEdit()
    line.setPlaceholderText(placeholder)
    line.setToolTip(tooltip(tip))
    return line


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) and literal(value) == value else repr(value)


class ArgumentsForm(QWidget):
    """A line for each parameter of a constructor. An empty line leaves its default."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, QLineEdit] = {}
        self._required: list[str] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def ask_for(self, candidate: Candidate | None) -> None:
        """What was typed for a parameter of the same name stays."""
        typed = {name: line.text() for name, line in self.lines.items()}
        parameters = () if candidate is None else candidate.parameters
        while self._form.rowCount():
            self._form.removeRow(0)
        self._required = [parameter.name for parameter in parameters if parameter.default is None]
        self.lines = {}
        for parameter in parameters:
            unfilled = _INPUT_WIDTH if [parameter.name] == self._required[:1] else "required"
            line = _line(parameter.default or unfilled, f"{parameter.annotation or 'A Python literal'}, or else text.")
            line.setText(typed.get(parameter.name, ""))
            self._form.addRow(label(shortened(parameter.name, 28), wrap=False), line)
            self.lines[parameter.name] = line

    def values(self) -> dict[str, Any]:
        return {name: literal(line.text().strip()) for name, line in self.lines.items() if line.text().strip()}

    def missing(self) -> list[str]:
        """The input's width fills the first required parameter that is left empty, and the graph its `metadata`."""
        return [name for name in self._required if name not in self.values() and name != "metadata"][1:]


class OwnModelDialog(QDialog):
    """`use` gets the changes of settings, once the model has run with them."""

    def __init__(self, window: Window, path: Path, use: Callable[[dict[str, Any]], object]) -> None:
        self._candidates = {candidate.name: candidate for candidate in candidates(path)}
        super().__init__(window)
        self._session = window.session
        self._path = path
        self._use = use
        self._job: Job | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._suspect_a_loop)
        self.setWindowTitle("Test my model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.names = QListWidget()
        self.names.setAccessibleName("Models in the file")
        self.names.addItems(list(self._candidates))
        self.name = _line("a class, function or module", "What the file calls the model. It may be an imported one.")
        self.summary = label(role="muted")
        self.arguments = ArgumentsForm()
        self.more = _line("hidden=32; act=relu", "Arguments that are not listed above, with ; between them.")
        self.checkpoint = _line("none: seeded weights", "A state dict, as torch.save writes it. No pickle is loaded.")
        self.transform = _line("none, or FILE.py:NAME", "A PyTorch Geometric transform, applied to each graph.")
        self.state = label()
        self.test = button("Test", self._start, primary=True)
        self.stop = button("Stop", self._stop)
        self._choices = self._laid_out_choices()
        buttons = row(None, button("Cancel", self.reject), self.stop, self.test)
        self.setLayout(column(self._choices, self.state, buttons, margin=2 * MARGIN))
        self.test.setDefault(True)
        self.resize(660, 430)

        self.names.currentTextChanged.connect(self.name.setText)
        self.names.itemDoubleClicked.connect(lambda _: self._start())
        self.name.textChanged.connect(self._show_candidate)
        self.finished.connect(lambda _: self._stop())
        self.names.setCurrentRow(0)
        self._show_current_settings()
        self._say(f"Test runs the code in {path.name}, in a process of its own.", "muted")

    def _laid_out_choices(self) -> QWidget:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("Other arguments", self.more)
        form.addRow("Checkpoint", row(self.checkpoint, button("Browse…", self._browse_checkpoint)))
        form.addRow("Transform", row(self.transform, button("Browse…", self._browse_transform)))
        arguments = scrolling(holder(column(self.arguments, None)))
        details = column(label("Model", "heading"), self.name, self.summary, arguments, form)
        details.setStretchFactor(arguments, 1)
        layout = row(column(label(f"In {shortened(self._path.name, 24)}", "heading"), self.names), details, gap=MARGIN)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        return holder(layout)

    def _show_candidate(self, name: str) -> None:
        candidate = self._candidates.get(name.strip())
        self.arguments.ask_for(candidate)
        if candidate is None:
            self.summary.setText("")
        else:
            self.summary.setText(f"The {candidate.kind} on line {candidate.line}. {shortened(candidate.summary, 120)}")

    def _show_current_settings(self) -> None:
        """Where a model of this file is in use, or was when the project was saved, start from it."""
        model, options = self._session.settings.model, self._session.settings.options
        saved = saved_model(self._session.document)
        if saved is not None and not self._session.has_own_model:
            model, options = saved.model, saved.options_without_code
        file, _, name = model.rpartition(":")
        if Path(file).name != self._path.name:
            return
        if name in self._candidates:
            self.names.setCurrentRow(list(self._candidates).index(name))
        self.name.setText(name)
        others = []
        for parameter, value in options.get(MODEL_ARGS, {}).items():
            if parameter in self.arguments.lines:
                self.arguments.lines[parameter].setText(_as_typed(value))
            else:
                others.append(f"{parameter}={_as_typed(value)}")
        self.more.setText("; ".join(others))
        self.checkpoint.setText(str(options.get(CHECKPOINT, "")))
        self.transform.setText(str(options.get(TRANSFORM, "")))

    def _browse_checkpoint(self) -> None:
        path = file_dialogs.ask_open(self, "Checkpoint", ["State dicts (*.pt *.pth *.ckpt *.bin)", "All files (*)"])
        if path is not None:
            self.checkpoint.setText(str(path))

    def _browse_transform(self) -> None:
        """The name is left selected, to be typed over."""
        path = file_dialogs.ask_open(self, "The file that defines the transform", ["Python (*.py)"])
        if path is not None:
            self.transform.setText(f"{path}:transform")
            self.transform.setFocus()
            self.transform.setSelection(len(f"{path}:"), len("transform"))

    def _other_arguments(self) -> dict[str, Any]:
        arguments = {}
        for text in filter(str.strip, self.more.text().split(";")):
            name, equals, value = text.partition("=")
            if not equals or not name.strip().isidentifier():
                raise ExplorerError(f"write each other argument as NAME=VALUE, not {text.strip()!r}")
            arguments[name.strip()] = literal(value.strip())
        return arguments

    def _changes(self) -> dict[str, Any]:
        name = self.name.text().strip()
        if not name.isidentifier():
            raise ExplorerError("choose a model in the list, or type the name that the file gives it")
        missing = self.arguments.missing()
        if missing:
            self.arguments.lines[missing[0]].setFocus()
            raise ExplorerError(f"this model needs a value for {listed(missing, 20)}")
        options = {
            MODEL_ARGS: self.arguments.values() | self._other_arguments(),
            CHECKPOINT: self.checkpoint.text().strip(),
            TRANSFORM: self.transform.text().strip(),
        }
        given = {option: value for option, value in options.items() if value}
        changes = {"model": f"{self._path}:{name}", "options": given, "init": "seeded"}
        settings = self._session.settings.changed(**changes)
        with_saved = resumed(self._session.document, settings)
        if settings.trained is None and with_saved.options == given:
            return {**changes, "trained": with_saved.trained}
        return changes

    def _say(self, text: str, role: str = "") -> None:
        running = self._job is not None
        self.state.setText(text)
        set_role(self.state, role)
        self._choices.setEnabled(not running)
        self.stop.setVisible(running)
        self.test.setVisible(not running)

    def _start(self) -> None:
        session = self._session
        try:
            changes = self._changes()
        except ExplorerError as error:
            self._failed(error)
            return
        self._job = session.start(
            own_model_jobs.try_model,
            session.document.graphs,
            session.settings.changed(**changes),
            done=lambda _: self._passed(changes),
            failed=self._failed,
            cancelled=self._stopped,
            activity="Trying the model",
        )
        # The views need torch next, and can load it meanwhile.
        session.ask(server.load_torch, done=lambda _: None, activity="Loading PyTorch", key=server.load_torch)
        self._patience.start()
        self._say(f"Running {self.name.text().strip()}…")

    def _suspect_a_loop(self) -> None:
        self._say("It is still running. If the code has an endless loop, press Stop.")

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _end(self, text: str, role: str = "") -> None:
        self._job = None
        self._patience.stop()
        self._say(text, role)

    def _stopped(self) -> None:
        self._end("Stopped. Nothing has changed.")

    def _failed(self, error: ExplorerError) -> None:
        if isinstance(error, server.WorkerDied):
            self._end("The model ended its process: it crashed, or ran out of memory. Nothing has changed.", "bad")
        else:
            self._end(sentence(error), "bad")

    def _passed(self, changes: dict[str, Any]) -> None:
        self._end("")
        self.accept()
        self._use(changes)
