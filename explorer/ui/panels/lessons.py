"""The Lessons menu."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from explorer.lessons import answers, lesson_names
from explorer.lessons.reading import SUFFIXES
from explorer.ui import file_dialogs, preferences
from explorer.ui.panels.lesson import player
from explorer.ui.panels.lesson_progress import forget_progress, next_lesson, next_practice
from explorer.ui.panels.start_page import start_page
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import ask_text

if TYPE_CHECKING:
    from explorer.ui.window import Window

LESSON_FILTERS = file_dialogs.filters([("GNN Explorer lesson", SUFFIXES)])


def _start_first(window: Window) -> None:
    player(window).start_lesson(lesson_names()[0], resume=False)


def _show_all(window: Window) -> None:
    start_page(window).show_lessons()


def _continue(window: Window) -> None:
    player(window).start_lesson(next_lesson())


def _open(window: Window) -> None:
    if (path := file_dialogs.ask_open(window, "Open a lesson", LESSON_FILTERS)) is not None:
        player(window).start_lesson(str(path), resume=False)


def _restart(window: Window) -> None:
    if (lesson := player(window).lesson) is not None:
        player(window).play(lesson)


def _practise(window: Window) -> None:
    player(window).start_lesson(next_practice())


def _hand_in(window: Window) -> None:
    sheet = player(window).checker.sheet
    student = ask_text(
        window, "Save my answers", "Your name, as your teacher knows it:", preferences.recall("student", "")
    )
    if student is None:
        return
    preferences.remember(student=student)
    filters = file_dialogs.filters([("GNN Explorer answers", [answers.SUFFIX])])
    path = file_dialogs.ask_save(window, "Save my answers", filters, f"{sheet.lesson} - {student}")
    if path is not None:
        answers.write_answers(replace(sheet, student=student), path)
        player(window).note_handed_in()
        window.session.say(f"Saved your answers as {path.name}. Send that file to your teacher.")


def _forget(window: Window) -> None:
    buttons = QMessageBox.StandardButton
    question = "Forget your answers, and mark every lesson as not yet started?"
    if QMessageBox.question(window, "Forget progress", question, buttons.Yes | buttons.No, buttons.No) == buttons.Yes:
        forget_progress()
        player(window).moved.emit()


def _running(window: Window) -> bool:
    return player(window).lesson is not None


def _while_running(name: str, title: str, run: Callable[[Window], object], tip: str, rank: int) -> MenuAction:
    return MenuAction(f"lesson-{name}", "Lessons", title, run, (), tip, rank, _running)


ACTIONS = (
    MenuAction("lesson-first", "Lessons", "Start the first lesson", _start_first, rank=10),
    MenuAction("lesson-continue", "Lessons", "Continue the course", _continue, (), "The first unfinished lesson.", 11),
    MenuAction("lesson-practise", "Lessons", "Practise", _practise, (), "New questions, without end.", 11),
    MenuAction("lesson-list", "Lessons", "All lessons", _show_all, rank=12),
    _while_running("next", "Next step", lambda window: player(window).go_on(), "Page Down does this too.", 20),
    _while_running("back", "Previous step", lambda window: player(window).go_back(), "Page Up does this too.", 21),
    _while_running("reset", "Reset this step", lambda window: player(window).set_up_again(), "Set it up again.", 22),
    _while_running("restart", "Restart this lesson", _restart, "", 23),
    _while_running("hand-in", "Save my answers…", _hand_in, "As a file for your teacher to mark.", 24),
    _while_running("end", "End the lesson", lambda window: player(window).end_lesson(), "The graphs stay.", 24),
    MenuAction("lesson-open", "Lessons", "Open a lesson…", _open, (), "A teacher's own lesson file.", 30),
    MenuAction("lesson-forget", "Lessons", "Forget my progress…", _forget, rank=40),
)
