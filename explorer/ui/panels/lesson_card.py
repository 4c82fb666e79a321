"""The widgets of the running lesson's card. They show what they are told, and report clicks."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.markup import paragraphs, with_local_keys
from explorer.ui.flow import Flow
from explorer.ui.formula import FormulaView
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN, type_sizes
from explorer.ui.widgets import (
    Label,
    WrappingButton,
    button,
    card,
    close_button,
    column,
    holder,
    label,
    row,
    scrolling,
    set_role,
)

#: A card that is this wide, as on a large screen, has larger type.
_WIDE = 400
_WIDE_ZOOM = 1.22


def _markup(text: str) -> str:
    first, *others = paragraphs(with_local_keys(text))
    spaced = [(0, first)] + [(GAP, other) for other in others]
    return "".join(f'<div style="margin-top: {gap}px; line-height: 112%">{words}</div>' for gap, words in spaced)


class Prose(Label):
    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.plain = ""
        self.setProperty("role", role)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)

    def set_text(self, text: str) -> None:
        self.plain = text
        self.setText(_markup(text))
        self.setVisible(bool(text))


class Card(QFrame):
    chosen = Signal(str)
    asked_back = Signal()
    asked_next = Signal()
    asked_solution = Signal()
    asked_hint = Signal()
    asked_again = Signal()
    asked_unanswered = Signal()
    asked_to_save = Signal()
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        set_role(self, "side")
        self.heading = label(role="small")
        self.close_button = close_button(self.closed.emit, "End the lesson")
        self.title = Prose("title")
        self.text = Prose()
        self.formula = FormulaView(session)
        self.prompt = Prose()
        self.marking = Prose("small")
        self.outcome = Prose()
        self.explanation = Prose()
        self.papers = Prose("small")
        self.choices: list[WrappingButton] = []
        self._choice_rows = column(gap=GAP // 2)
        self.hint = button("Hint", self.asked_hint.emit)
        self.solve = button("Show answer", self.asked_solution.emit, "A question that was shown earns no tick.")
        self.score = Prose("muted")
        self.unanswered = button("Go to an open question", self.asked_unanswered.emit)
        self.to_editor = button("Back to the editor", self.closed.emit)
        self.hand_in = button("Save my answers…", self.asked_to_save.emit, "As a file for your teacher to mark.")
        self.again = button("Reset", self.asked_again.emit, "Set this step up again.")
        self.back = button("Back", self.asked_back.emit, "The step before (Page Up)")
        self.next = button("Next", self.asked_next.emit, "Go on (Page Down)", primary=True)
        exercise = (
            self.prompt,
            self._choice_rows,
            self.marking,
            self.outcome,
            self.explanation,
            Flow(self.hint, self.solve),
        )
        self._exercise = card(column(*exercise, margin=GAP))
        ending = self.score, self.unanswered, self.hand_in, self.to_editor, self.papers
        body = column(self.title, self.text, self.formula, self._exercise, *ending, None)
        body.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.scroller = scrolling(holder(body))
        top = row(self.heading, self.close_button)
        top.setContentsMargins(MARGIN, GAP // 2, GAP // 2, 0)
        top.setStretchFactor(self.heading, 1)
        bottom = row(self.back, self.again, None, self.next, gap=GAP // 2)
        bottom.setContentsMargins(MARGIN, GAP, MARGIN, MARGIN)
        self.buttons = holder(bottom)
        layout = column(top, self.scroller, self.buttons, gap=0)
        layout.setStretchFactor(self.scroller, 1)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= _WIDE and not self._session.layout.presenting
        sizes = type_sizes(_WIDE_ZOOM) if is_wide else ""
        if sizes != self.styleSheet():
            self.setStyleSheet(sizes)

    def show_step(self, lesson: Lesson, index: int) -> None:
        step: Step = lesson.steps[index]
        last = index == len(lesson.steps) - 1
        self.heading.setText(f"{lesson.title} · step {index + 1} of {len(lesson.steps)}")
        self.title.set_text(f"**{step.title}**")
        self.text.set_text(step.text)
        self.formula.show_lines(())
        self.papers.set_text("\n\n".join(("**Read more**", *lesson.papers)) if last and lesson.papers else "")
        self.back.setEnabled(index > 0)
        self._exercise.setVisible(bool(step.prediction or step.task))
        self._offer(list(step.prediction.choices) if step.prediction else [])
        if step.prediction is not None:
            self.prompt.set_text(f"**Predict.** {step.prediction.question}")
        elif step.task is not None:
            self.prompt.set_text(f"**Your turn.** {step.task.instruction}")
        self.show_outcome("")
        self.scroller.verticalScrollBar().setValue(0)

    def _offer(self, choices: Sequence[str]) -> None:
        for old in self.choices:
            old.hide()
            old.deleteLater()
        self.choices = [WrappingButton(partial(self.chosen.emit, choice)) for choice in choices]
        for choice, widget in zip(choices, self.choices, strict=True):
            set_role(widget, "")
            self._choice_rows.addWidget(widget)
            widget.set_text(choice)

    def rule_out(self, choice: str) -> None:
        for widget in self.choices:
            if widget.sentence.strip() == choice.strip():
                if widget.hasFocus():
                    self.prompt.setFocus()  # Qt would pass it to the next choice, which looks like a suggestion
                widget.set_text(f"✗ {widget.sentence}")
                widget.setEnabled(False)

    def close_question(self) -> None:
        if any(choice.hasFocus() for choice in self.choices):
            self.next.setFocus()
        self._offer([])

    def show_outcome(self, outcome: str, role: str = "", explanation: str = "") -> None:
        self.outcome.set_text(outcome)
        set_role(self.outcome, role)
        self.explanation.set_text(explanation)
        if outcome:
            QTimer.singleShot(30, self, self._bring_up_outcome)  # once the labels have their new heights

    def _bring_up_outcome(self) -> None:
        if self.outcome.isVisible():
            bar = self.scroller.verticalScrollBar()
            top = self._exercise.y()
            whole = top + self._exercise.height() + 6 - self.scroller.viewport().height()
            bar.setValue(max(bar.value(), min(whole, top + self.outcome.y())))
