"""What a learner has answered, and the file in which they hand it in. docs/lessons.md describes it."""

import base64
import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError, LimitError
from explorer.files import note_read, replacing
from explorer.lessons import playing
from explorer.lessons.lesson import Exercise, Lesson, Snapshot
from explorer.lessons.packing import packed_project
from explorer.workspace.document import Document

SUFFIX = ".gnna"
FORMAT = "gnn-explorer answers"
VERSION = 1
MAX_BYTES = 20_000_000


@dataclass
class Answer:
    #: The choices that were tried, in order; of a round by hand, the colours that were last checked.
    choices: list[str] = field(default_factory=list)
    #: What was built, as a project file in base64: the first solution, or else the last attempt.
    built: str = ""
    #: Whether the learner had the answer shown before finding it.
    shown: bool = False
    #: As the window judged it. Marking does not rely on this.
    right: bool = False


@dataclass
class AnswerSheet:
    lesson: str
    student: str = ""
    #: By `question_ids`.
    answers: dict[str, Answer] = field(default_factory=dict)


def question_ids(lesson: Lesson) -> dict[int, str]:
    """For each step that asks something. An id outlasts a change of order or text, but not of title or question."""
    seen: Counter[tuple[str, str]] = Counter()
    ids = {}
    for index, step in enumerate(lesson.steps):
        if step.question:
            seen[step.title, step.question] += 1
            words = json.dumps([step.title, step.question, seen[step.title, step.question]])
            ids[index] = hashlib.sha256(words.encode()).hexdigest()[:16]
    return ids


def judged_attempt(task: Exercise, start: Document, attempt: Document) -> tuple[str | None, str]:
    """The fault in it, if any, and the attempt as `Answer.built` holds it."""
    built = base64.b64encode(packed_project(Snapshot(attempt, {}))).decode()
    return playing.fault_in(task, start, attempt), built


def write_answers(sheet: AnswerSheet, path: Path) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **asdict(sheet)}, indent=1)
    if len(text) > MAX_BYTES:
        raise LimitError(f"{path}: answers are limited to {MAX_BYTES:,} bytes")
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _answer(plain: dict[str, Any]) -> Answer:
    return Answer(list(map(str, plain["choices"])), str(plain["built"]), bool(plain["shown"]), bool(plain["right"]))


def read_answers(path: Path) -> AnswerSheet:
    note_read(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LimitError(f"{path}: answers are limited to {MAX_BYTES:,} bytes")
        plain = json.loads(path.read_bytes())
        if plain["format"] != FORMAT:
            raise ValueError("it is another program's file")
        if plain["version"] > VERSION:
            raise LimitError(f"{path}: a newer GNN Explorer saved it; please update")
        answers = {key: _answer(answer) for key, answer in plain["answers"].items()}
        return AnswerSheet(str(plain["lesson"]), str(plain["student"]), answers)
    except LimitError:
        raise
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ExplorerError(f"{path}: not a whole file of answers ({SUFFIX})") from error
