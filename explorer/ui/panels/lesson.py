"""Plays a lesson: each step sets up the real workspace, and the engine checks what the learner answers or builds."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal

from explorer.errors import ExplorerError
from explorer.lessons import all_lessons, find_lesson, playing
from explorer.lessons.lesson import Lesson, Step
from explorer.ui.panels.lesson_card import Card
from explorer.ui.panels.lesson_progress import remember_step, step_to_resume
from explorer.ui.registry import Panel
from explorer.ui.wording import sentence
from explorer.workspace.document import Document
from explorer.workspace.history import Origin

if TYPE_CHECKING:
    from explorer.ui.window import Window


class LessonPanel(Card):
    #: A lesson began or ended, or moved to another step.
    moved = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window.session)
        self._window = window
        self._session = window.session
        self.lesson: Lesson | None = None
        self.index = 0
        self.asking = False
        self._choice: str | None = None
        self._staged: playing.Staged | None = None
        #: That of the document which this step opened. The learner's edits of it keep it.
        self._origin: Origin | None = None
        #: What was open when the step was asked for. Anything else at its arrival was made meanwhile.
        self._left_behind: Document | None = None
        self.chosen.connect(self._answer)
        self.asked_back.connect(self.go_back)
        self.asked_next.connect(self.go_on)
        self.asked_again.connect(self.set_up_again)
        self.asked_solution.connect(self._solve)
        self.closed.connect(self.end_lesson)
        self._session.analysis_changed.connect(self._follow_document)

    @property
    def step(self) -> Step:
        assert self.lesson is not None
        return self.lesson.steps[self.index]

    @property
    def _on_stage(self) -> bool:
        """False once the learner has opened something else, or undone the step."""
        return self._session.history.current.origin is self._origin

    # Moving

    def start_lesson(self, name: str, resume: bool = True) -> None:
        """An unfinished lesson goes on where it was left."""
        try:
            lesson = find_lesson(name)
        except ExplorerError as error:
            self._session.report(error)
            return
        if self._window.may_discard():
            self._show(lesson, step_to_resume(lesson) if resume else 0)

    def _following(self) -> str | None:
        return dict(pairwise(all_lessons())).get(self.lesson.name if self.lesson else "")

    def go_on(self) -> None:
        if self.lesson is None:
            return
        if self.asking:
            self._answer(None)
        elif self.index + 1 < len(self.lesson.steps):
            self._move(self.lesson, self.index + 1)
        elif (following := self._following()) is not None:
            self._move(find_lesson(following), 0)
        else:
            self.end_lesson()

    def go_back(self) -> None:
        if self.lesson is not None and self.index:
            self._move(self.lesson, self.index - 1)

    def set_up_again(self) -> None:
        if self.lesson is not None:
            self._move(self.lesson, self.index)

    def _move(self, lesson: Lesson, index: int) -> None:
        """Edits of a step's graphs are exercises, and undo brings them back. Any other work is asked about."""
        exercise = self._on_stage and self._session.history.current.origin.path is None
        if exercise or self._window.may_discard():
            self._show(lesson, index)

    def end_lesson(self) -> None:
        if self.lesson is not None and self.step.panel:
            self._session.arrange(settings_open=False)
        self._drop_jobs()
        self.lesson = None
        self.asking = False
        self._origin = None
        self._announce()

    def _drop_jobs(self) -> None:
        for purpose in ("set up", "check", "solve"):
            self._session.jobs.drop_keyed((self, purpose))

    def _show(self, lesson: Lesson, index: int) -> None:
        self._drop_jobs()
        self._session.jobs.drop_keyed("open")
        self.lesson = lesson
        self.index = index
        self._staged = None
        self._choice = None
        self._left_behind = self._session.document
        self.asking = self.step.prediction is not None
        self.show_step(lesson, index)
        self._session.arrange(browsing=False, enlarged=None)
        remember_step(lesson, index)
        self._session.start(
            playing.stage,
            self.step,
            done=self._arrived,
            failed=self._failed,
            activity="Setting up",
            key=(self, "set up"),
        )
        self._announce()

    def _failed(self, error: ExplorerError) -> None:
        assert self.lesson is not None
        self.asking = False
        self._origin = None
        self.close_question()
        self._announce()
        self._session.report(ExplorerError(f"{self.lesson.title}, step {self.index + 1}: {error}"))

    def _arrived(self, staged: playing.Staged) -> None:
        edited_meanwhile = self._session.document is not self._left_behind and not self._on_stage
        if edited_meanwhile and not self._window.may_discard():
            self.end_lesson()
            return
        self._staged = staged
        step = self.step
        self.formula.show_lines(staged.formula, step.formula)
        if step.task is None:
            self._window.hand_tool("select")
        else:
            self._window.hand_tool(step.task.tool, step.task.relation)
        self._open()
        self._session.arrange(settings_open=False)
        if step.panel == "library":
            self._session.arrange(browsing=True)
        elif step.panel:
            self._window.show_panel(step.panel)
        if staged.notes:
            self._session.say(" ".join(staged.notes))

    def _open(self) -> None:
        staged = self._staged
        prediction = self.step.prediction
        session = self._session
        assert staged is not None
        if prediction is not None and self.asking:
            staged = playing.while_asking(staged, prediction)
        session.open(staged.document, f"Set up “{self.step.title}”", state=staged.state)
        self._origin = session.history.current.origin
        self._announce()
        if prediction is not None and not self.asking:
            self.show_outcome("Checking…", "muted")
            arguments = prediction, staged.document
            session.ask(playing.right_choice, *arguments, done=self._mark, failed=self._fault, key=(self, "check"))

    def _announce(self) -> None:
        if self.lesson is not None:
            self.next.setText(self._next_title(self.lesson))
        self._arrange()
        self._window.refresh_actions()
        self.moved.emit()

    def _next_title(self, lesson: Lesson) -> str:
        if self.asking:
            return "Show answer"
        if self.index < len(lesson.steps) - 1:
            return "Next"
        return "Next lesson" if self._following() else "Finish"

    def _arrange(self) -> None:
        question_open = self.asking and (self._on_stage or self._staged is None)
        self._session.arrange(in_lesson=self.lesson is not None, question_open=question_open)
        if question_open:
            self._session.set_overlay(None)

    # Checking

    def _answer(self, choice: str | None) -> None:
        if self._on_stage or self._staged is None or self._window.may_discard():
            self.asking = False
            self._choice = choice
            self.close_question()
            if self._staged is not None:
                self._open()

    def _mark(self, right: str) -> None:
        assert self.step.prediction is not None
        if self._choice == right:
            outcome = f"✓ Right: “{right}”"
            role = "good"
        elif self._choice is None:
            outcome = f"**The answer is “{right}”**"
            role = ""
        else:
            outcome = f"Not quite. The answer is “{right}”"
            role = "collide"
        self.show_outcome(outcome, role, self.step.prediction.explanation)

    def _fault(self, error: ExplorerError) -> None:
        self.show_outcome(sentence(error), "bad")

    def _follow_document(self) -> None:
        if self.lesson is None or self._staged is None:
            return
        self._arrange()
        task, document = self.step.task, self._session.document
        if task is None:
            return
        self._session.jobs.drop_keyed((self, "check"))
        if document is self._staged.document:
            self.show_outcome("")
        elif not self._on_stage:
            self.show_outcome("The canvas shows something else now. Reset brings this step back.", "muted")
        else:
            plain = Document(document.drawings, document.settings)
            self._session.ask(
                playing.unmet, task.goals, plain, done=self._judge, failed=self._fault, key=(self, "check")
            )

    def _judge(self, unmet: str | None) -> None:
        assert self.step.task is not None
        if unmet is None:
            self.show_outcome("✓ That does it.", "good", self.step.task.explanation)
        else:
            self.show_outcome(unmet, "bad")

    def _solve(self) -> None:
        if self._staged is None or self.step.task is None or not (self._on_stage or self._window.may_discard()):
            return
        if not self._on_stage:
            self._open()
        arguments = self.step.task, self._staged.document
        done = partial(self._apply, self.step.set_up.select or ())
        self._session.start(playing.solved, *arguments, done=done, activity="Solving", key=(self, "solve"))

    def _apply(self, selected: tuple[str, ...], document: Document) -> None:
        if self._on_stage:
            self._session.edit(document, "Show the solution", map(document.whole.index, selected))
            self._window.fit()


def player(window: Window) -> LessonPanel:
    return cast(LessonPanel, window.panel("lesson"))


PANELS = (Panel("lesson", "Lesson", LessonPanel, "page"),)
