"""Plays a lesson: it moves between the steps, and each one sets up the real workspace."""

from __future__ import annotations

from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMessageBox

from explorer.errors import ExplorerError
from explorer.lessons import find_lesson, lesson_names, playing
from explorer.lessons.answers import Answer
from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.practice import practice_name, practice_seed
from explorer.lessons.reading import OWN_CHAPTER
from explorer.prose import counted
from explorer.ui import file_dialogs
from explorer.ui.clicker import Clicker
from explorer.ui.layout_state import Aid
from explorer.ui.panels.lesson_card import Card
from explorer.ui.panels.lesson_checking import AnswerChecker
from explorer.ui.panels.lesson_progress import remember_step, step_to_resume
from explorer.ui.registry import Panel
from explorer.ui.widgets import set_role
from explorer.workspace.document import Document
from explorer.workspace.history import Origin

if TYPE_CHECKING:
    from explorer.ui.panels.train import TrainPanel
    from explorer.ui.window import Window

_BRIEF_TEXT_LENGTH = 100


def _is_brief(lesson: Lesson, step: Step) -> bool:
    lists_papers = step is lesson.steps[-1] and bool(lesson.papers)
    if step.question or step.formula or lists_papers or "\n\n" in step.text:
        return False
    return max(len(step.title), len(step.text)) <= _BRIEF_TEXT_LENGTH


def _aids(step: Step) -> frozenset[Aid]:
    """What the learner needs in order to work on the step's question."""
    task = step.task
    aids: set[Aid] = set()
    if task is None:
        return frozenset()
    solution = task.solution
    sets_model = task.allowed == "model" or (solution is not None and bool(solution.changes or solution.train))
    if sets_model or step.panel in ("model", "train"):
        aids.add("settings")
    if not task.by_hand and (not sets_model or task.tool != "select"):
        aids.add("drawing")
    if task.shows_view or step.panel == "train":
        aids.add("view")
    return frozenset(aids)


class LessonPanel(Card):
    #: A lesson began or ended, or moved to another step.
    moved = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window.session)
        self._window = window
        self.lesson: Lesson | None = None
        self.index = 0
        #: Whether the step's question is still open.
        self.asking = False
        #: The answers as they were last saved for the teacher.
        self.handed_in: dict[str, Answer] = {}
        self.staged: playing.Staged | None = None
        #: That of the document which this step opened. The learner's edits of it keep it.
        self._origin: Origin | None = None
        #: Those of all steps so far. Undoing into one would show the verdict on much the same graph.
        self._origins: list[Origin] = []
        #: What was open when the step was asked for. Anything else at its arrival was made meanwhile.
        self._left_behind: Document | None = None
        self.checker = AnswerChecker(self, window)
        self.chosen.connect(self.checker.choose)
        self.asked_hint.connect(self.checker.give_hint)
        self.asked_unanswered.connect(self._go_to_unanswered)
        self.asked_to_save.connect(lambda: window.trigger("lesson-hand-in"))
        self.asked_step.connect(self._go_to)
        self.asked_back.connect(self.go_back)
        self.asked_next.connect(self.go_on)
        self.asked_again.connect(self.set_up_again)
        self.asked_solution.connect(self.checker.show_answer)
        self.closed.connect(self.end_lesson)
        self._session.analysis_changed.connect(self._follow_document)
        self._session.layout_changed.connect(self._follow_layout)
        self._clicker = Clicker(window)
        window.documents.lesson_named.connect(self.start_lesson)

    @property
    def step(self) -> Step:
        assert self.lesson is not None
        return self.lesson.steps[self.index]

    @property
    def is_set_up(self) -> bool:
        return self.staged is not None and self.is_on_stage

    @property
    def is_on_stage(self) -> bool:
        """False once the learner has opened something else, or undone the step."""
        return self._session.history.current.origin is self._origin

    @property
    def _may_reveal(self) -> bool:
        return self.lesson is not None and self.lesson.reveals

    @property
    def _is_homework(self) -> bool:
        """A teacher's own lesson, which is neither previewed nor presented."""
        lesson = self.lesson
        is_handed_out = lesson is not None and bool(lesson.name) and lesson.chapter == OWN_CHAPTER
        return is_handed_out and not self._session.layout.presenting

    def note_handed_in(self) -> None:
        self.handed_in = deepcopy(self.checker.sheet.answers)

    def _may_finish(self) -> bool:
        if not self._is_homework or self.checker.sheet.answers in ({}, self.handed_in):
            return True
        question = "Save your answers as a file for your teacher?"
        box = QMessageBox(QMessageBox.Icon.Question, "Finish", question, parent=self._window)
        roles = QMessageBox.ButtonRole
        box.setDefaultButton(box.addButton("Save…", roles.AcceptRole))
        box.addButton("Finish without a file", roles.DestructiveRole)
        box.addButton("Cancel", roles.RejectRole)
        box.exec()
        role = box.buttonRole(box.clickedButton())
        box.deleteLater()
        if role == roles.AcceptRole:
            self._window.trigger("lesson-hand-in")
            return self.checker.sheet.answers == self.handed_in
        return role == roles.DestructiveRole

    def start_lesson(self, name: str, resume: bool = True) -> None:
        """An unfinished lesson goes on where it was left."""
        if practice_seed(name) is not None:
            if self._window.may_discard():
                self._start_practice(name)
            return
        try:
            lesson = find_lesson(name)
        except ExplorerError as error:
            self._session.report(error)
            return
        if lesson.name not in lesson_names():
            file_dialogs.inputs.add(Path(lesson.name))
        self.play(lesson, step_to_resume(lesson) if resume else 0)

    def play(self, lesson: Lesson, index: int = 0) -> None:
        if self._window.may_discard():
            self._show(lesson, index)

    def _start_practice(self, name: str) -> None:
        done = self._session.unless_edited("The round of practice", lambda lesson: self._show(lesson, 0))
        self._session.ask(find_lesson, name, done=done, activity="Making questions", key=(self, "set up"))

    def _following(self) -> str | None:
        name = self.lesson.name if self.lesson else ""
        seed = practice_seed(name)
        return dict(pairwise(lesson_names())).get(name) if seed is None else practice_name(seed + 1)

    def go_on(self) -> None:
        """A lecturer's click shows the answer first. A learner's skips the question."""
        if self.lesson is None:
            return
        following = self._following()
        if self.asking and self._session.layout.presenting and self._may_reveal:
            self.checker.show_answer()
        elif self.index + 1 < len(self.lesson.steps):
            self._move(self.lesson, self.index + 1)
        elif following is None:
            # One click too many leaves the last slide up.
            if not self._session.layout.presenting and self._may_finish():
                self.end_lesson()
        elif practice_seed(following) is None:
            self._move(find_lesson(following), 0)
        elif self.may_leave():
            self._start_practice(following)

    def _go_to_unanswered(self) -> None:
        if self.lesson is not None and self.checker.unanswered_steps:
            self._move(self.lesson, self.checker.unanswered_steps[0])

    def _go_to(self, index: int) -> None:
        if self.lesson is not None and index != self.index:
            self._move(self.lesson, index)
        else:
            self._announce()

    def go_back(self) -> None:
        if self.lesson is not None and self.index:
            self._move(self.lesson, self.index - 1)

    def set_up_again(self) -> None:
        if self.lesson is not None:
            self._move(self.lesson, self.index)

    def may_leave(self) -> bool:
        """Edits of a step's graphs are exercises, and undo brings them back. Any other work is asked about."""
        origin = self._session.history.current.origin
        is_exercise = self.is_on_stage and origin.path is None
        return is_exercise or self._window.may_discard()

    def _move(self, lesson: Lesson, index: int) -> None:
        if self.may_leave():
            self._show(lesson, index)

    def end_lesson(self) -> None:
        if self.lesson is not None and self.step.panel:
            self._session.arrange(settings_open=False)
        if self.lesson is not None and self.step.graph_alone:
            self._session.arrange(enlarged=None)
        self._drop_jobs()
        self.lesson = None
        self.asking = False
        self._origin = None
        self._origins = []
        self._announce()

    def _drop_jobs(self) -> None:
        self._session.jobs.drop_keyed((self, "set up"))
        self.checker.stop()

    def _show(self, lesson: Lesson, index: int) -> None:
        self._drop_jobs()
        self._session.jobs.drop_keyed("open")
        if lesson is not self.lesson:
            self.checker.begin(lesson)
            self.handed_in = {}
        self.lesson = lesson
        self.index = index
        self.staged = None
        self._left_behind = self._session.document
        self.asking = bool(self.step.question)
        self.show_step(lesson, index)
        enlarged = "graph" if self.step.graph_alone else None
        self._session.arrange(browsing=False, enlarged=enlarged, step_is_brief=_is_brief(lesson, self.step))
        self.remember_progress()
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
        self._origin = None
        self.end_question()
        self._session.report(ExplorerError(f"{self.lesson.title}, step {self.index + 1}: {error}"))

    def _arrived(self, staged: playing.Staged) -> None:
        edited_meanwhile = self._session.document is not self._left_behind and not self.is_on_stage
        if edited_meanwhile and not self._window.may_discard():
            self.end_lesson()
            return
        self.staged = staged
        step = self.step
        self._session.arrange(settings_open=False)
        self.formula.show_lines(staged.formula, step.formula)
        if step.task is None:
            self._window.hand_tool("select")
        else:
            self._window.hand_tool(step.task.tool, step.task.relation)
        self.open_step()
        if step.panel == "library":
            self._session.arrange(browsing=True)
        elif step.panel:
            self._window.show_panel(step.panel)
        if step.task is not None and step.task.solution is not None and step.task.solution.train:
            cast("TrainPanel", self._window.panel("train")).form.choose_task(step.task.solution.train)
        if staged.notes:
            self._session.say(" ".join(staged.notes))

    def open_step(self) -> None:
        staged = self.staged
        prediction = self.step.prediction
        session = self._session
        assert staged is not None
        if prediction is not None and self.asking:
            staged = playing.while_asking(staged, prediction)
        session.open(staged.document, f"Set up “{self.step.title}”", state=staged.state)
        self._origin = session.history.current.origin
        self._origins.append(self._origin)
        self._announce()

    def end_question(self) -> None:
        self.asking = False
        self.close_question()
        self._announce()

    def remember_progress(self) -> None:
        assert self.lesson is not None
        is_last = self.index == len(self.lesson.steps) - 1
        is_finished = not self.checker.unanswered_steps if self.checker.question_ids else is_last
        remember_step(self.lesson, self.index, is_finished)

    def _announce(self) -> None:
        if self.lesson is not None:
            self._show_buttons(self.lesson)
            self._show_score(self.lesson)
            self.show_outline(self.lesson, self.index, self.checker.unanswered_steps)
        self._arrange()
        self._window.refresh_actions()
        self.moved.emit()

    def _show_buttons(self, lesson: Lesson) -> None:
        is_marked = self.asking and self._is_homework and self.step.prediction is not None
        self.marking.set_text(
            "You may try again, but the marks show if your first choice was right." if is_marked else ""
        )
        self.hint.setVisible(self.asking)
        self.solve.setVisible(self.asking and self._may_reveal)
        if self.index < len(lesson.steps) - 1:
            self.next.setText("Skip" if self.asking else "Next")
        elif practice_seed(lesson.name) is not None:
            self.next.setText("More")
        else:
            self.next.setText("Next lesson" if self._following() else "Finish")
        set_role(self.next, "" if self.asking else "primary")

    def _show_score(self, lesson: Lesson) -> None:
        """On the last step. An audience is not scored."""
        questions = len(self.checker.question_ids)
        is_due = questions > 0 and self.index == len(lesson.steps) - 1 and not self._session.layout.presenting
        left = self.checker.unanswered_steps
        tally = f"{questions - len(left)} of {counted(questions, 'question')} answered."
        if not left:
            tally = f"✓ {tally}"
        self.score.set_text(tally if is_due else "")
        set_role(self.score, "muted" if left else "good")
        self.unanswered.setVisible(is_due and bool(left) and left[0] != self.index)
        is_preview = not lesson.name
        self.hand_in.setVisible(is_due and self._is_homework)
        self.to_editor.setVisible(is_preview and not self._session.layout.presenting)

    def _follow_document(self) -> None:
        if self.lesson is not None and self.staged is not None:
            self._arrange()
            self.checker.check_document()

    def _follow_layout(self) -> None:
        self.buttons.setVisible(not self._session.layout.lesson_is_strip)
        if self.lesson is not None:
            self._show_score(self.lesson)

    def _arrange(self) -> None:
        now = self._session.history.current.origin
        shows_a_step = self.staged is None or any(now is origin for origin in self._origins)
        question_open = self.asking and shows_a_step
        aids = _aids(self.step) if question_open else frozenset()
        self._session.arrange(in_lesson=self.lesson is not None, question_open=question_open, question_aids=aids)
        if not self._session.layout.allows("view"):
            self._session.set_overlay(None)


def player(window: Window) -> LessonPanel:
    return cast(LessonPanel, window.panel("lesson"))


PANELS = (Panel("lesson", "Lesson", LessonPanel, "page"),)
