"""Has the engine check what the learner answers or builds in the running lesson, and keeps the answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer

from explorer.errors import ExplorerError
from explorer.lessons import playing
from explorer.lessons.answers import Answer, AnswerSheet, judged_attempt, question_ids
from explorer.lessons.lesson import Lesson
from explorer.lessons.questions import hint_for
from explorer.ui.panels.lesson_progress import recall_answers, remember_answers
from explorer.ui.wording import sentence
from explorer.views import hand
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.panels.lesson import LessonPanel
    from explorer.ui.window import Window


class AnswerChecker(QObject):
    def __init__(self, player: LessonPanel, window: Window) -> None:
        super().__init__(player)
        self._player = player
        self._window = window
        self._session = window.session
        self.sheet = AnswerSheet("")
        #: The key in `sheet` of each step that has a question.
        self.question_ids: dict[int, str] = {}
        self._work_by_hand: dict[str, Any] = {}
        self._session.view_changed.connect(self._follow_work_by_hand)

    @property
    def unanswered_steps(self) -> list[int]:
        return [index for index, key in self.question_ids.items() if not self.sheet.answers.get(key, Answer()).right]

    @property
    def _answer(self) -> Answer:
        return self.sheet.answers.setdefault(self.question_ids[self._player.index], Answer())

    def begin(self, lesson: Lesson) -> None:
        self.sheet = recall_answers(lesson)
        self.question_ids = question_ids(lesson)

    def stop(self) -> None:
        """The player is leaving the step."""
        self._work_by_hand = {}
        for purpose in ("check", "solve"):
            self._session.jobs.drop_keyed((self, purpose))

    def _keep_answer(self) -> None:
        assert self._player.lesson is not None
        remember_answers(self._player.lesson, self.sheet)
        self._player.remember_progress()

    def _close(self, outcome: str, is_right: bool) -> None:
        """Ends the question, which was answered rightly or else shown."""
        question = self._player.step.prediction or self._player.step.task
        assert question is not None
        if is_right:
            self._answer.right = True
        elif not self._answer.right:
            self._answer.shown = True
        self._keep_answer()
        self._player.end_question()
        self._player.show_outcome(outcome, "good" if is_right else "", question.explanation)
        QTimer.singleShot(0, self._window, self._window.fit)  # once the view has taken its room back

    def _hint(self) -> str:
        question = self._player.step.prediction or self._player.step.task
        return "" if question is None else f"**Hint.** {hint_for(question)}"

    def give_hint(self) -> None:
        self._player.show_outcome(self._player.outcome.plain, self._player.outcome.property("role"), self._hint())

    def _fault(self, error: ExplorerError) -> None:
        self._player.show_outcome(sentence(error), "bad")

    def _check(self, function: Callable[..., Any], *arguments: Any, done: Callable[[Any], object]) -> None:
        self._session.ask(function, *arguments, done=done, failed=self._fault, key=(self, "check"))

    def choose(self, choice: str | None) -> None:
        """None asks for the answer."""
        if self._player.staged is None or not self._player.asking:
            return
        if choice is not None and not self._answer.right:
            self._answer.choices.append(choice)
        self._player.show_outcome("Checking…", "muted")
        done = partial(self._mark, choice)
        self._check(playing.right_choice, self._player.step.prediction, self._player.staged.document, done=done)

    def _mark(self, choice: str | None, right: str) -> None:
        if not self._player.asking:
            return
        if choice is not None and choice != right:
            self._keep_answer()
            self._player.rule_out(choice)
            self._player.show_outcome("Not quite. Try again.", "collide", self._hint())
        elif self._player.may_leave():
            self._close(
                f"✓ Right: “{right}”" if choice else f"**The answer is “{right}”**", is_right=choice is not None
            )
            self._player.open_step()

    def check_document(self) -> None:
        """Whether what the window now shows solves the step's task."""
        task = self._player.step.task
        document = self._session.document
        if self._player.staged is None or task is None or task.by_hand or not self._player.asking:
            return
        self._session.jobs.drop_keyed((self, "check"))
        if document is self._player.staged.document:
            self._player.show_outcome("")
        elif not self._player.is_on_stage:
            self._player.show_outcome("The canvas shows something else now. Reset brings this step back.", "muted")
        else:
            start = Document(self._player.staged.document.drawings, self._player.staged.document.settings)
            attempt = Document(document.drawings, document.settings)
            self._check(judged_attempt, task, start, attempt, done=self._judge)

    def _judge(self, judged: tuple[str | None, str]) -> None:
        fault, built = judged
        if not self._answer.right:
            self._answer.built = built
        if fault is None:
            self._close("✓ That does it.", is_right=True)
        else:
            self._keep_answer()
            self._player.show_outcome(fault, "collide", self._hint())

    def _follow_work_by_hand(self) -> None:
        player = self._player
        task = player.step.task if player.asking else None
        if task is None or not task.by_hand or player.staged is None or not player.is_on_stage:
            return
        work = dict(self._session.view_options.get("hand", {}))
        if work != self._work_by_hand and work.get(hand.CHECKED.name):
            done = partial(self._judge_round, str(work.get(hand.COLOURS.name, "")))
            self._check(playing.round_is_done, task, player.staged.document, work, done=done)
        self._work_by_hand = work

    def _judge_round(self, colours: str, is_done: bool) -> None:
        if not self._answer.right:
            self._answer.choices = [colours]
        if is_done:
            self._close("✓ That does it.", is_right=True)
        else:
            self._keep_answer()
            self._player.show_outcome("Not yet.", "collide", self._hint())

    def show_answer(self) -> None:
        task = self._player.step.task
        if task is None:
            self.choose(None)
            return
        if self._player.staged is None or not self._player.may_leave():
            return
        if not self._player.is_on_stage:
            self._player.open_step()
        solve = playing.worked_round if task.by_hand else playing.solved
        done = self._apply_round if task.by_hand else self._apply
        self._session.start(
            solve, task, self._player.staged.document, done=done, activity="Solving", key=(self, "solve")
        )

    def _apply(self, document: Document) -> None:
        if self._player.is_on_stage and self._player.staged is not None:
            self._session.jobs.drop_keyed((self, "check"))
            self._close("**Here is one solution.**", is_right=False)
            self._session.edit(document, "Show the solution", self._player.staged.state.get("selection", ()))
            self._window.fit()

    def _apply_round(self, work: dict[str, Any]) -> None:
        self._close("**Here is the round.**", is_right=False)
        self._session.set_view_options("hand", work)
