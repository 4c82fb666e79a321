"""How far the learner has come in each lesson. It is kept with the preferences."""

from typing import Any, NamedTuple

from explorer.lessons import all_lessons
from explorer.lessons.lesson import Lesson
from explorer.ui import preferences


class Progress(NamedTuple):
    title: str
    #: The step that was shown last, from 0.
    step: int
    steps: int
    #: Whether the last step was ever reached.
    finished: bool


def all_progress() -> dict[str, Progress]:
    """By the lesson's name. An entry that was damaged is passed over."""
    saved = preferences.recall("lessons", dict[str, Any]()).items()
    kinds = [str, int, int, bool]
    return {name: Progress(*kept) for name, kept in saved if isinstance(kept, list) and list(map(type, kept)) == kinds}


def remember_step(lesson: Lesson, step: int) -> None:
    progress = all_progress()
    finished = step == len(lesson.steps) - 1 or (lesson.name in progress and progress[lesson.name].finished)
    preferences.remember(lessons={**progress, lesson.name: Progress(lesson.title, step, len(lesson.steps), finished)})


def step_to_resume(lesson: Lesson) -> int:
    progress = all_progress().get(lesson.name)
    if progress is None or progress.finished or progress.step not in range(len(lesson.steps)):
        return 0
    return progress.step


def next_lesson() -> str:
    """The first lesson of the course that is not finished."""
    finished = {name for name, progress in all_progress().items() if progress.finished}
    names = list(all_lessons())
    return next((name for name in names if name not in finished), names[0])


def forget_progress() -> None:
    preferences.remember(lessons={})
