"""Lessons: data files whose steps set up the workspace, and whose answers and claims the engine measures."""

from functools import cache
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.files import RESOURCES, PathLike
from explorer.lessons.lesson import Lesson
from explorer.lessons.practice import practice_round, practice_seed
from explorer.lessons.reading import SUFFIX, SUFFIXES, read_lesson


def _bundled() -> dict[str, Path]:
    """A file is named NUMBER-NAME.toml."""
    return {path.stem.partition("-")[2]: path for path in sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))}


@cache
def _read_bundled(name: str) -> Lesson:
    return read_lesson(_bundled()[name], name)


def lesson_names() -> list[str]:
    """Those of `all_lessons`, without the time that it takes to read them."""
    return list(_bundled())


def all_lessons() -> dict[str, Lesson]:
    """The lessons that come with the app, in the order of the course."""
    return {name: _read_bundled(name) for name in _bundled()}


def find_lesson(name: PathLike) -> Lesson:
    """By its name, its number in the course, or the path of its file. "practice-7" is a round of practice."""
    seed = practice_seed(str(name))
    if seed is not None:
        return practice_round(seed)
    names = lesson_names()
    for number, bundled_name in enumerate(names, 1):
        if str(name).lower() in (bundled_name, str(number)):
            return _read_bundled(bundled_name)
    path = Path(name)
    if path.suffix.lower() not in SUFFIXES:
        files = " or ".join(f"FILE{suffix}" for suffix in SUFFIXES)
        raise ExplorerError(f"there is no lesson {str(name)!r}; choose from {', '.join(names)}, practice, {files}")
    return read_lesson(path)
