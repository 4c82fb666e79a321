"""How far the learner has come in each lesson. It is kept with the preferences, and their answers beside it."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from explorer.errors import ExplorerError
from explorer.lessons import lesson_names
from explorer.lessons.answers import SUFFIX, AnswerSheet, read_answers, write_answers
from explorer.lessons.lesson import Lesson
from explorer.lessons.practice import practice_name, practice_seed
from explorer.ui import preferences


class Progress(NamedTuple):
    title: str
    #: The step that was shown last, from 0.
    step: int
    steps: int
    #: Whether every question was answered rightly; without questions, whether the last step was reached.
    finished: bool


def all_progress() -> dict[str, Progress]:
    """By the lesson's name. An entry that was damaged is passed over."""
    saved = preferences.recall("lessons", dict[str, Any]()).items()
    kinds = [str, int, int, bool]
    return {name: Progress(*kept) for name, kept in saved if isinstance(kept, list) and list(map(type, kept)) == kinds}


def _is_kept(lesson: Lesson) -> bool:
    """A preview has no name, and rounds of practice have no end."""
    return bool(lesson.name) and practice_seed(lesson.name) is None


def remember_step(lesson: Lesson, step: int, finished: bool) -> None:
    seed = practice_seed(lesson.name)
    if seed is not None:
        preferences.remember(practice=seed + 1)
    if _is_kept(lesson):
        progress = all_progress()
        was_finished = lesson.name in progress and progress[lesson.name].finished
        progress[lesson.name] = Progress(lesson.title, step, len(lesson.steps), finished or was_finished)
        preferences.remember(lessons=progress)


def next_practice() -> str:
    return practice_name(preferences.recall("practice", 1))


def _answers_path(name: str) -> Path:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
    return preferences.home() / f"answers-{digest}{SUFFIX}"


def recall_answers(lesson: Lesson) -> AnswerSheet:
    sheet = AnswerSheet(lesson.title)
    if _is_kept(lesson):
        with suppress(ExplorerError):
            sheet.answers = read_answers(_answers_path(lesson.name)).answers
    return sheet


def remember_answers(lesson: Lesson, sheet: AnswerSheet) -> None:
    if _is_kept(lesson):
        with suppress(ExplorerError):
            write_answers(sheet, _answers_path(lesson.name))


def step_to_resume(lesson: Lesson) -> int:
    progress = all_progress().get(lesson.name)
    if progress is None or progress.finished or progress.step not in range(len(lesson.steps)):
        return 0
    return progress.step


def next_lesson() -> str:
    """The first lesson of the course that is not finished."""
    finished = {name for name, progress in all_progress().items() if progress.finished}
    names = lesson_names()
    return next((name for name in names if name not in finished), names[0])


def forget_progress() -> None:
    for name in all_progress():
        with suppress(OSError):
            _answers_path(name).unlink()
    preferences.remember(lessons={}, practice=1)
