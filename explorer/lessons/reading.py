"""Reads a lesson's file. docs/lessons.md describes its keys."""

import os
import tomllib
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError, LimitError
from explorer.files import note_read
from explorer.lessons import packing
from explorer.lessons.entries import Entries
from explorer.lessons.lesson import Exercise, Fact, Lesson, Prediction, SetUp, Solution, Step
from explorer.lessons.measures import COMPARISONS, MEASURES, agree
from explorer.lessons.moves import MOVES
from explorer.lessons.set_ups import (
    SET_UP_KEYS,
    Projects,
    check_changes,
    read_bags,
    read_changes,
    read_paint,
    read_set_up,
)
from explorer.training.plan import TASKS
from explorer.views import hand

SUFFIX = ".toml"
SUFFIXES = (packing.SUFFIX, SUFFIX)
MAX_BYTES = 1_000_000
OWN_CHAPTER = "Your own lessons"
_STEP_KEYS = ("title", "text", "formula", *SET_UP_KEYS, "panel", "graph_alone", "predict", "build", "claims")
_FACT_KEYS = ("fact", "of", "layer", "with", *COMPARISONS)
#: `kind` tells the editor which of its questions this one is.
_QUESTION_KEYS = ("explanation", "hint", "kind")
_TOOLS = ("select", "node", "edge", "paint", "erase")


def _fact(entries: Entries, set_up: SetUp, needs_value: bool = True) -> Fact:
    entries.text("fact")
    name, of = entries.choice("fact", MEASURES), entries.names("of")
    if not MEASURES[name].accepts(of):
        entries.fail(f"{name} is a fact of {MEASURES[name].of}")
    comparisons = [key for key in COMPARISONS if key in entries]
    if len(comparisons) > 1 or (needs_value and not comparisons):
        entries.fail(f"a fact needs exactly one of {', '.join(COMPARISONS)}")
    comparison = comparisons[0] if comparisons else "is"
    value = entries.values.get(comparison)
    if comparison.startswith("at_") and type(value) not in (int, float):
        entries.fail(f"{comparison} must be a number")
    changes = read_changes(entries, "with")
    check_changes(entries, set_up.source, *set_up.changes, changes)
    layer = entries.count("layer") if "layer" in entries else None
    return Fact(name, of, layer, changes, comparison, value, entries.get("otherwise", ""))


def _prediction(step: Entries, set_up: SetUp) -> Prediction:
    entries = step.table("predict", ("question", "choices", "answer", "layer", "settings", *_QUESTION_KEYS))
    fact = _fact(entries.table("answer", _FACT_KEYS), set_up, needs_value=False) if "answer" in entries else None
    choices = entries.table("choices").values
    right = True if fact is None else fact.value
    if fact is not None and fact.comparison != "is":
        entries.fail("an answer says what its fact is, with the key 'is'")
    if len(choices) < 2:
        entries.fail("choices needs two or more entries")
    if right is not None and sum(agree(right, value) for value in choices.values()) != 1:
        entries.fail(f"just one of the choices must have the value {str(right).lower()}")
    changes = read_changes(entries, "settings")
    check_changes(entries, set_up.source, *set_up.changes, changes)
    question, explanation = entries.text("question"), entries.get("explanation", "")
    return Prediction(question, choices, fact, explanation, entries.count("layer"), changes, entries.get("hint", ""))


def _solution(task: Entries, set_up: SetUp) -> Solution:
    entries = task.table("solution", ("join", "paint", "bags", "settings", "train"))
    if not entries.values:
        task.fail("solution is missing")
    join = tuple(tuple(edge.split("-")) for edge in entries.names("join"))
    if any(len(ends) != 2 for ends in join):
        entries.fail("join lists edges, as in '1-3 2-4'")
    changes = read_changes(entries, "settings")
    check_changes(entries, set_up.source, *set_up.changes, changes)
    return Solution(join, read_paint(entries), read_bags(entries), changes, entries.choice("train", TASKS))


def _task(step: Entries, set_up: SetUp) -> Exercise:
    keys = ("task", "goals", "solution", "tool", "relation", "allowed", "shows_view", "by_hand", *_QUESTION_KEYS)
    entries = step.table("build", keys)
    if "by_hand" in entries:
        with entries.placing_errors():
            round_number = hand.ROUND.checked(entries.count("by_hand"))
        texts = entries.text("task"), (), Solution(), entries.get("explanation", "")
        return Exercise(*texts, hint=entries.get("hint", ""), shows_view=True, by_hand=round_number)
    allowed = entries.choice("allowed", MOVES)
    goals = tuple(_fact(goal, set_up) for goal in entries.tables("goals", "goal", (*_FACT_KEYS, "otherwise")))
    if not goals:
        entries.fail("goals is missing")
    return Exercise(
        instruction=entries.text("task"),
        goals=goals,
        solution=None if allowed and "solution" not in entries else _solution(entries, set_up),
        explanation=entries.get("explanation", ""),
        tool=entries.choice("tool", _TOOLS, MOVES[allowed].tool if allowed else "select"),
        relation=entries.get("relation", "") or None,
        hint=entries.get("hint", ""),
        allowed=allowed,
        shows_view=entries.get("shows_view", "view" in step or "bags" in step),
    )


def _step(entries: Entries, before: SetUp | None, projects: Projects) -> Step:
    if "predict" in entries and "build" in entries:
        entries.fail("give either predict or build, not both")
    set_up = read_set_up(entries, before, projects)
    return Step(
        entries.text("title"),
        entries.get("text", ""),
        set_up,
        entries.texts("formula"),
        entries.choice("panel", ("model", "train", "library")),
        _prediction(entries, set_up) if "predict" in entries else None,
        _task(entries, set_up) if "build" in entries else None,
        tuple(_fact(claim, set_up) for claim in entries.tables("claims", "claim", _FACT_KEYS)),
        entries.values,
        entries.get("graph_alone", False),
    )


def _lesson_text(path: Path) -> str:
    note_read(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LimitError(f"{path}: a lesson is limited to {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    except UnicodeError as error:
        raise ExplorerError(f"{path}: a lesson must be saved as UTF-8 text") from error


def _toml_values(path: Path) -> dict[str, Any]:
    text = _lesson_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"{path}: not a TOML file: {error}"
        if "escaped" in str(error) or "hex" in str(error):
            message += "; put LaTeX between single quotes"
        raise ExplorerError(message) from error


def lesson_from(values: dict[str, Any], projects: Projects, name: str, place: str = "") -> Lesson:
    """`place` is how an error names the lesson, if not by its name."""
    entries = Entries(values, place or name, ("title", "chapter", "summary", "papers", "reveals", "steps"))
    steps: list[Step] = []
    for step in entries.tables("steps", "step", _STEP_KEYS):
        steps.append(_step(step, steps[-1].set_up if steps else None, projects))
    if not steps:
        entries.fail("it has no steps; each begins with [[steps]]")
    return Lesson(
        name=name,
        title=entries.text("title"),
        chapter=entries.get("chapter", OWN_CHAPTER),
        summary=entries.get("summary", ""),
        steps=tuple(steps),
        papers=entries.texts("papers"),
        reveals=entries.get("reveals", True),
    )


def read_lesson(path: Path, name: str = "") -> Lesson:
    whole_path = Path(os.path.abspath(path))
    if path.suffix.lower() == packing.SUFFIX:
        values, projects = packing.read_packed(path)
        return lesson_from(values, projects, name or str(whole_path), str(path))
    return lesson_from(_toml_values(path), whole_path.parent, name or str(whole_path), str(path))
