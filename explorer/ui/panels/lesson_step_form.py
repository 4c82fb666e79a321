"""The editor's form for one step. It shows a `DraftStep`, and reports what the teacher types."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from explorer.lessons.drafts import OWN_CHOICES, DraftStep, own_choices
from explorer.lessons.moves import MOVES
from explorer.lessons.questions import BUILD_KINDS, PREDICT_KINDS
from explorer.ui.widgets import Choice, Field, column, label, set_role

_KINDS = {
    "": "No question",
    **{name: f"Predict: {kind.title}" for name, kind in PREDICT_KINDS.items()},
    **{name: f"Build: {kind.title}" for name, kind in BUILD_KINDS.items()},
    OWN_CHOICES: "My own question and choices",
}


class _Box(QPlainTextEdit):
    """It asks only for its least height, so that the form scrolls no sooner than it must."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()


def _line(changed: Callable[[str], object], placeholder: str = "") -> QLineEdit:
    line = QLineEdit(placeholderText=placeholder)
    line.textEdited.connect(changed)
    return line


def _box(changed: Callable[[str], object], lines: int, placeholder: str = "") -> QPlainTextEdit:
    box = _Box(tabChangesFocus=True)
    box.setPlaceholderText(placeholder)
    box.setMinimumHeight(19 * lines + 14)
    box.textChanged.connect(lambda: changed(box.toPlainText()))
    return box


def _fill(box: QPlainTextEdit, text: str) -> None:
    if box.toPlainText() != text:
        with QSignalBlocker(box):
            box.setPlainText(text)


def _unwrapped(text: str) -> str:
    """A hand-written file breaks its lines where the box would not."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n"))


class _SteadyChoice(Choice):
    """The wheel scrolls the form past it. Otherwise it would pick another question, and lose this one."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class StepForm(QWidget):
    #: With the step as it now is.
    edited = Signal(object)
    #: The kind of question, or the allowed move, was chosen.
    kind_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._step: DraftStep | None = None
        self.title = _line(partial(self._set, "title"))
        self.text = _box(partial(self._set, "text"), 3, "What to notice. **Stars** make a term bold.")
        self.formula = _line(self._set_formula, r"Optional LaTeX: \sum_{u \in N(v)} h_u")
        self.graph_alone = QCheckBox("Show the graph alone, with no verdict")
        self.graph_alone.clicked.connect(lambda checked: self._set("graph_alone", checked))
        self.kind = _SteadyChoice(
            lambda _: self.kind_chosen.emit(), "It is about the selected nodes, at the timeline's layer."
        )
        self.allowed = _SteadyChoice(lambda _: self.kind_chosen.emit())
        self.answer = label()
        self.given_away = label("The app opens on this pair, with its verdict. Ask about another.", "bad")
        self.wording = _box(self._set_wording, 3)
        self.right = _line(self._set_choices)
        self.wrong = _box(self._set_choices, 3, "One on each line")
        self.hint = _box(partial(self._set_in_question, "hint"), 2, "Optional; else a general one is given")
        self.explanation = _box(partial(self._set_in_question, "explanation"), 2, "Optional")
        self._allowed_field = Field("The student may do it by", self.allowed)
        self._own_fields = Field("Right answer", self.right), Field("Wrong answers", self.wrong, grows=True)
        self._wording_field = Field("Wording", self.wording, grows=True)
        self._help_fields = (
            Field("Hint, after a wrong answer", self.hint, grows=True),
            Field("Explanation, at the end", self.explanation, grows=True),
        )
        text_field = Field("Text", self.text, grows=True)
        words = Field("Step title", self.title), text_field, Field("Formula", self.formula)
        self.question_field = Field("Question", self.kind)
        question = self.question_field, self._allowed_field, self.answer, self.given_away, self._wording_field
        layout = column(*words, self.graph_alone, *question, *self._own_fields, *self._help_fields, gap=4)
        layout.setStretchFactor(text_field, 2)
        for field in (self._wording_field, self._own_fields[1], *self._help_fields):
            layout.setStretchFactor(field, 1)
        self.setLayout(layout)

    def show_step(self, step: DraftStep) -> None:
        self._step = step
        self.title.setText(step.keys.get("title", ""))
        _fill(self.text, _unwrapped(step.keys.get("text", "")))
        formula = step.keys.get("formula", [])
        self.formula.setText(formula if isinstance(formula, str) else r" \\ ".join(formula))
        self.graph_alone.setChecked(step.keys.get("graph_alone", False))
        kinds = _KINDS if step.kind in _KINDS else {**_KINDS, step.kind: "As written in the file"}
        self.kind.offer(kinds.items(), step.kind)
        self.allowed.offer([(name, move.title) for name, move in MOVES.items()], step.question.get("allowed", "edge"))
        choices = step.question.get("choices", {}) if step.kind == OWN_CHOICES else {}
        self.right.setText(next((choice for choice, is_right in choices.items() if is_right), ""))
        _fill(self.wrong, "\n".join(choice for choice, is_right in choices.items() if not is_right))
        self.show_question(step)

    def show_question(self, step: DraftStep) -> None:
        self._step = step
        question = step.question
        _fill(self.wording, question.get("question", "") or question.get("task", ""))
        _fill(self.hint, _unwrapped(question.get("hint", "")))
        _fill(self.explanation, _unwrapped(question.get("explanation", "")))
        self._allowed_field.setVisible(step.kind in BUILD_KINDS and step.kind != "by-hand")
        for part in self._own_fields:
            part.setVisible(step.kind == OWN_CHOICES)
        for part in (self._wording_field, *self._help_fields):
            part.setVisible(bool(question))

    def follow(self, step: DraftStep) -> None:
        """For a change that no field shows."""
        self._step = step

    def show_answer(self, text: str, role: str = "muted") -> None:
        self.given_away.hide()
        self.answer.setText(text)
        self.answer.setVisible(bool(text))
        set_role(self.answer, role)

    def _set(self, key: str, value: Any) -> None:
        if self._step is not None:
            self._step = replace(self._step, keys={**self._step.keys, key: value})
            self.edited.emit(self._step)

    def _set_formula(self, text: str) -> None:
        lines = [line.strip().strip("$") for line in text.split(r"\\")]
        self._set("formula", [line for line in lines if line])

    def _set_in_question(self, key: str, value: Any) -> None:
        if self._step is not None:
            self._set(self._step.question_key, {**self._step.question, key: value})

    def _set_wording(self, text: str) -> None:
        is_build = self._step is not None and self._step.question_key == "build"
        self._set_in_question("task" if is_build else "question", text)

    def _set_choices(self, _: str) -> None:
        self._set_in_question("choices", own_choices(self.right.text(), self.wrong.toPlainText()))
