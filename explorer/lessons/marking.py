"""Marks students' answers. The engine checks each again, whatever the file says of it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path

from explorer import progress
from explorer.errors import ExplorerError
from explorer.lessons import playing
from explorer.lessons.answers import SUFFIX, Answer, question_ids, read_answers
from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.packing import unpacked_project
from explorer.prose import counted
from explorer.views import hand


class Mark(StrEnum):
    RIGHT = "right"
    RETRIED = "retried"
    WRONG = "wrong"
    SHOWN = "shown"
    BLANK = "blank"


@dataclass(frozen=True)
class MarkedSheet:
    file: str
    student: str = ""
    #: One for each question; none where the file could not be marked.
    marks: tuple[Mark, ...] = ()
    problem: str = ""

    @property
    def right(self) -> int:
        return self.marks.count(Mark.RIGHT)

    @property
    def retried(self) -> int:
        return self.marks.count(Mark.RETRIED)


class _Question:
    def __init__(self, step: Step) -> None:
        self._task = step.task
        self._start = playing.stage(replace(step, formula=())).document
        self._right = None if step.prediction is None else playing.right_choice(step.prediction, self._start)
        self._is_solution = cache(self._meets_the_task)

    def _meets_the_task(self, built: str) -> bool:
        assert self._task is not None
        try:
            attempt = unpacked_project(base64.b64decode(built)).document
            return playing.fault_in(self._task, self._start, attempt) is None
        except (ExplorerError, ValueError):  # as when a node that the task names was deleted
            return False

    def mark(self, answer: Answer) -> Mark:
        if answer.shown:
            return Mark.SHOWN
        if not (answer.choices or answer.built):
            return Mark.BLANK
        if self._task is not None and self._task.by_hand:
            work = playing.worked_round(self._task, self._start) | {hand.COLOURS.name: " ".join(answer.choices)}
            return Mark.RIGHT if playing.round_is_done(self._task, self._start, work) else Mark.WRONG
        if self._task is not None:
            return Mark.RIGHT if self._is_solution(answer.built) else Mark.WRONG
        if self._right not in answer.choices:
            return Mark.WRONG
        return Mark.RIGHT if answer.choices[0] == self._right else Mark.RETRIED


def answer_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for all files of answers in it, at any depth."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            found = sorted(each for each in path.rglob("*") if each.suffix.lower() == SUFFIX)
            if not found:
                raise ExplorerError(f"{path}: there is no {SUFFIX} file in this folder")
            files += found
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _marked(path: Path, lesson: Lesson, questions: dict[str, _Question]) -> MarkedSheet:
    try:
        sheet = read_answers(path)
    except ExplorerError as error:
        return MarkedSheet(str(path), problem=str(error).removeprefix(f"{path}: "))
    strangers = sheet.answers.keys() - questions.keys()
    if sheet.lesson != lesson.title and len(strangers) == len(sheet.answers):
        return MarkedSheet(str(path), sheet.student, problem=f"it answers another lesson, “{sheet.lesson}”")
    marks = tuple(question.mark(sheet.answers.get(key, Answer())) for key, question in questions.items())
    problem = f"it answers {counted(len(strangers), 'question')} that this version of the lesson lacks"
    return MarkedSheet(str(path), sheet.student, marks, problem if strangers else "")


def mark(lesson: Lesson, files: Sequence[Path]) -> list[MarkedSheet]:
    """A file that cannot be marked gets its `problem`, and does not stop the others."""
    with progress.step("Marking"):
        questions = {key: _Question(lesson.steps[index]) for index, key in question_ids(lesson).items()}
    if not questions:
        raise ExplorerError(f"“{lesson.title}” has no questions to mark")
    sheets = []
    for number, path in enumerate(files):
        with progress.step("Marking", number / len(files)):
            sheets.append(_marked(path, lesson, questions))
    return sheets
