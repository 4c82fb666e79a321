"""The command lessons."""

from argparse import ArgumentParser, Namespace

from explorer.cli.command import Command, Output
from explorer.errors import ExplorerError
from explorer.prose import counted


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "check", nargs="*", metavar="LESSON", help="play these names or files through, and check what they claim"
    )


def _list() -> Output:
    from explorer.lessons import all_lessons

    lessons = all_lessons()
    width = max(map(len, lessons))
    lines = []
    chapter = ""
    for number, lesson in enumerate(lessons.values(), 1):
        if lesson.chapter != chapter:
            chapter = lesson.chapter
            lines.append(chapter)
        lines.append(f"  {number:2}  {lesson.name:{width}}  {lesson.title}")
    titles = {name: lesson.title for name, lesson in lessons.items()}
    text = "\n".join([*lines, "", "Start one with: gnn-explorer --lesson NAME"])
    return Output({"lessons": list(lessons), "titles": titles}, text)


def _check(names: list[str]) -> Output:
    from explorer.lessons import find_lesson
    from explorer.lessons.playing import problems

    lessons = list(map(find_lesson, names))
    for name, lesson in zip(names, lessons, strict=True):
        if found := problems(lesson):
            raise ExplorerError(f"{name}, {'; '.join(found)}")
    lines = [f"{lesson.title}: {counted(len(lesson.steps), 'step')} played, and no fault found." for lesson in lessons]
    return Output({"lessons": [lesson.name for lesson in lessons]}, "\n".join(lines))


def _run(arguments: Namespace) -> Output:
    return _check(arguments.check) if arguments.check else _list()


COMMANDS = (Command("lessons", "List the lessons, or check a lesson of your own.", _configure, _run, 90),)
