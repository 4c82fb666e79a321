"""The command mark."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.cli.command import Command, Output
from explorer.errors import ExplorerError
from explorer.prose import shortened

if TYPE_CHECKING:
    from explorer.lessons.marking import MarkedSheet

_KEY = "right: at the first choice, or built. retried: right after a wrong choice. shown: the answer was asked for."


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="the file that was handed out, or a lesson's name")
    parser.add_argument("files", nargs="+", metavar="ANSWERS", help="the students' .gnna files, or folders of them")
    parser.add_argument("--out", metavar="FILE", help="write the marks as .csv or .tsv")


def _cells(sheet: MarkedSheet, count: int) -> list[Any]:
    if not sheet.marks:
        return [sheet.student, *[""] * (count + 3)]
    return [sheet.student, *(mark.value for mark in sheet.marks), sheet.right, sheet.retried, count]


def _aligned(rows: list[list[Any]]) -> list[str]:
    # A student chose these characters, so none may steer the terminal.
    texts = [["".join(filter(str.isprintable, str(cell))) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]


def _run(arguments: Namespace) -> Output:
    from explorer.files import note_read
    from explorer.formats.tables.writing import write_table
    from explorer.lessons import find_lesson
    from explorer.lessons.marking import answer_files, mark

    if arguments.out and not arguments.out.lower().endswith((".csv", ".tsv")):
        raise ExplorerError(f"{arguments.out}: the name must end in .csv or .tsv")
    lesson = find_lesson(arguments.lesson)
    files = answer_files(list(map(Path, arguments.files)))
    for path in files:
        note_read(path)
    sheets = mark(lesson, files)
    if not any(sheet.marks for sheet in sheets):
        raise ExplorerError(f"nothing could be marked; {sheets[0].file}: {sheets[0].problem}")
    titles = [step.title for step in lesson.steps if step.question]
    numbers = [f"Q{number}" for number in range(1, len(titles) + 1)]
    header = ["student", *numbers, "right", "retried", "out of", "file", "problem"]
    rows = [[*_cells(sheet, len(titles)), sheet.file, sheet.problem] for sheet in sheets]
    if arguments.out:
        write_table(arguments.out, header, rows)
    shown = [[shortened(row[0], 40), *row[1:]] for row in rows]
    legend = "; ".join(f"{number} {title}" for number, title in zip(numbers, titles, strict=True))
    students = [
        {
            "student": sheet.student,
            "file": sheet.file,
            "marks": [mark.value for mark in sheet.marks],
            "right": sheet.right,
            "retried": sheet.retried,
            "problem": sheet.problem or None,
        }
        for sheet in sheets
    ]
    text = "\n".join([lesson.title, "", *_aligned([header, *shown]), "", legend, _KEY])
    return Output({"lesson": lesson.title, "questions": titles, "students": students}, text)


COMMANDS = (Command("mark", "Mark students' saved answers to a lesson.", _configure, _run, 91),)
