"""The widgets of the running lesson's card. They show what they are told, and report clicks."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.markup import paragraphs, with_local_keys
from explorer.ui.flow import Flow
from explorer.ui.formula import FormulaView
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import (
    Label,
    WrappingButton,
    broken_into_lines,
    button,
    card,
    close_button,
    column,
    empty_out,
    holder,
    label,
    row,
    scale_type,
    scrolling,
    set_role,
)

#: On a large screen the type grows. Each step is the card's least width and height, and the zoom there.
_ZOOMS = ((400, 960, 1.4), (400, 0, 1.22), (350, 760, 1.12))
#: What the card's margins and an entry's padding take from the outline's text.
_OUTLINE_PADDING = 48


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


class Outline(QWidget):
    """The lesson's steps, with a tick for each question that was answered. A click goes to a step."""

    def __init__(self, picked: Callable[[int], object]) -> None:
        super().__init__()
        self._picked = picked
        self._titles: list[str] = []
        self.entries: list[QPushButton] = []
        self._rows = column(gap=2)
        layout = column(label("In this lesson", "small"), self._rows, gap=GAP // 2)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, GAP // 2)
        self.setLayout(layout)

    def show_steps(self, lesson: Lesson, current: int, unanswered: Sequence[int]) -> None:
        self._titles = []
        for index, step in enumerate(lesson.steps):
            tick = " ✓" if step.question and index not in unanswered else ""
            self._titles.append(f"{index + 1}. {step.title}{tick}")
        if len(self.entries) != len(self._titles):
            empty_out(self._rows)
            self.entries = [self._add_entry(index) for index in range(len(self._titles))]
        for index, entry in enumerate(self.entries):
            entry.setChecked(index == current)

    def _add_entry(self, index: int) -> QPushButton:
        entry = button("", partial(self._picked, index))
        entry.setCheckable(True)
        entry.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the canvas
        entry.setMinimumWidth(1)
        set_role(entry, "entry")
        self._rows.addWidget(entry)
        entry.show()
        return entry

    def wrap(self, width: int) -> None:
        for entry, title in zip(self.entries, self._titles, strict=True):
            entry.setText(broken_into_lines(title, entry, width - _OUTLINE_PADDING))


class Card(QFrame):
    chosen = Signal(str)
    asked_back = Signal()
    asked_next = Signal()
    asked_step = Signal(int)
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
        #: It is built with the first lesson, which keeps the start quick.
        self.outline: Outline | None = None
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
        self._rows = column(top, self.scroller, self.buttons, gap=0)
        self._rows.setStretchFactor(self.scroller, 1)
        self.setLayout(self._rows)

    def resizeEvent(self, event: QResizeEvent) -> None:
        zooms = (zoom for width, height, zoom in _ZOOMS if self.width() >= width and self.height() >= height)
        scale_type(self, 1 if self._session.layout.presenting else next(zooms, 1))
        self._fit_outline()

    def show_outline(self, lesson: Lesson, index: int, unanswered: Sequence[int]) -> None:
        if self.outline is None:
            self.outline = Outline(self.asked_step.emit)
            self._rows.insertWidget(self._rows.indexOf(self.buttons), self.outline)
            self.scroller.installEventFilter(self)
        self.outline.show_steps(lesson, index, unanswered)
        self._fit_outline()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the step's words have another height
            self._fit_outline()
        return False

    def _fit_outline(self) -> None:
        """It takes only the room that the step's words leave. An audience does not need it."""
        if self.outline is None:
            return
        self.outline.wrap(self.width())
        room = self.height() - self.scroller.y() - self.buttons.sizeHint().height()
        spare = room - self.scroller.heightForWidth(self.scroller.width())
        is_of_use = len(self.outline.entries) > 1 and not self._session.layout.presenting
        self.outline.setVisible(is_of_use and self.outline.sizeHint().height() <= spare)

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
