"""Saves the workspace as one more step of a teacher's lesson."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError
from explorer.files import check_writable, replacing, stamp_of
from explorer.lessons.lesson import Lesson
from explorer.lessons.playing import typeset_line
from explorer.lessons.reading import lesson_text, parse_lesson
from explorer.workspace import project
from explorer.workspace.document import Document


def _entry(key: str, text: str) -> str:
    """JSON's strings are TOML's, but for the one control character that JSON leaves alone."""
    quoted = json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    return f"{key} = {quoted}\n" if text else ""


def record_step(
    path: Path, document: Document, state: Mapping[str, Any], title: str, text: str, formula: str
) -> Lesson:
    """Appends to the file, which keeps whatever was written there by hand. The step's project goes beside it."""
    check_writable(path)
    read_as = stamp_of(path)
    if formula:
        typeset_line(formula)
    before = lesson_text(path) if path.exists() else _entry("title", path.stem)
    names = (Path(f"{path.stem}.steps", f"{number}{project.SUFFIX}") for number in count(1))
    name = next(name for name in names if not (path.parent / name).exists())
    entries = {"title": title, "text": text, "formula": formula, "project": name.as_posix()}
    whole = before.rstrip() + "\n\n[[steps]]\n" + "".join(_entry(*entry) for entry in entries.items())
    lesson = parse_lesson(whole, path)
    try:
        (path.parent / name).parent.mkdir(exist_ok=True)
    except OSError as error:
        raise ExplorerError(f"{path}: cannot write: {error.strerror or error}") from error
    project.save_project(document, path.parent / name, state)
    with replacing(path, read_as) as temporary:
        temporary.write_text(whole, encoding="utf-8")
    return lesson
