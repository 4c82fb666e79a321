"""The command lessons."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from explorer.cli.command import Command, Output
from explorer.errors import ExplorerError
from explorer.files import guarding
from explorer.prose import counted


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "check", nargs="*", metavar="LESSON", help="play these names or files through, and check what they claim"
    )
    parser.add_argument("--out", metavar="FILE.html", help="write the lesson as a web page that needs no network")
    parser.add_argument("--worksheet", metavar="FILE.html", help="write the lesson as a worksheet to print")
    parser.add_argument("--key", metavar="FILE.html", help="write its answer key")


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
    text = "\n".join([*lines, "", "Start one with: gnn-explorer --lesson NAME (or practice)"])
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


def _on_paper(names: list[str], worksheet: str | None, key: str | None) -> Output:
    from explorer.lessons import find_lesson
    from explorer.lessons.worksheet import write_paper

    if len(names) != 1:
        raise ExplorerError("name the one lesson to print")
    paths = [path for path in (worksheet, key) if path]
    with guarding(paths):
        lesson = find_lesson(names[0])
        for path in paths:
            write_paper(lesson, Path(path), is_key=path == key)
    return Output({"lessons": [lesson.name], "files": paths}, f"Wrote {' and '.join(paths)}.")


def _as_web_page(names: list[str], out: str) -> Output:
    from explorer.api.inputs import working
    from explorer.api.lesson_page import write_lesson_page
    from explorer.lessons import find_lesson

    if len(names) != 1:
        raise ExplorerError("name the one lesson to write as a web page")
    with working(out):
        lesson = find_lesson(names[0])
        write_lesson_page(lesson, out)
    return Output({"lessons": [lesson.name], "files": [out]}, f"Wrote {out}.")


def _run(arguments: Namespace) -> Output:
    if arguments.out and (arguments.worksheet or arguments.key):
        raise ExplorerError("write the web page (--out) and the papers (--worksheet, --key) with a command each")
    if arguments.out:
        return _as_web_page(arguments.check, arguments.out)
    if arguments.worksheet or arguments.key:
        return _on_paper(arguments.check, arguments.worksheet, arguments.key)
    return _check(arguments.check) if arguments.check else _list()


COMMANDS = (Command("lessons", "List the lessons, check one of your own, or print one.", _configure, _run, 90),)
