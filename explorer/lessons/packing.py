"""A lesson as one file: a zip of `lesson.json` and a project for each step. Nothing in it is code."""

import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError, LimitError
from explorer.files import Stamp, note_read, replacing
from explorer.formats import ReadOptions
from explorer.lessons.lesson import Snapshot
from explorer.workspace import loading, project

SUFFIX = ".gnnl"
FORMAT = "gnn-explorer lesson"
VERSION = 1
MAX_BYTES = 50_000_000
MAX_STEPS = 200
_INDEX = "lesson.json"
_ZIP_FAULTS = (ValueError, LookupError, TypeError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


def _check_size(archive: zipfile.ZipFile, subject: object) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise LimitError(f"{subject}: it unpacks to more than the limit of {MAX_BYTES:,} bytes")


def packed_project(snapshot: Snapshot) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"step{project.SUFFIX}")
        project.save_project(snapshot.document, path, snapshot.state)
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, "a step")
        return path.read_bytes()


def unpacked_project(packed: bytes) -> loading.Loaded:
    """It is opened as any project file is, which never runs a model of the user's own."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            _check_size(archive, "a step")
    except _ZIP_FAULTS as error:
        raise ExplorerError("its graphs are damaged") from error
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"step{project.SUFFIX}")
        path.write_bytes(packed)
        return loading.load([path], ReadOptions(), {})


def write_packed(
    path: Path, values: Mapping[str, Any], projects: Mapping[str, Snapshot], read_as: Stamp | None = None
) -> None:
    if len(projects) > MAX_STEPS:
        raise LimitError(f"a lesson is limited to {MAX_STEPS} steps")
    with replacing(path, read_as) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_INDEX, json.dumps({"format": FORMAT, "version": VERSION, "lesson": values}))
        for name, snapshot in projects.items():
            archive.writestr(name, packed_project(snapshot))
            _check_size(archive, path)


def read_packed(path: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The lesson's keys, and its projects by name."""
    note_read(path)
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, path)
            index = json.loads(archive.read(_INDEX))
            if index["format"] != FORMAT:
                raise ValueError("it is another program's file")
            if index["version"] > VERSION:
                raise LimitError(f"{path}: a newer GNN Explorer saved it; please update")
            values = dict(index["lesson"])
            if len(values["steps"]) > MAX_STEPS:
                raise LimitError(f"{path}: a lesson is limited to {MAX_STEPS} steps")
            return values, {name: archive.read(name) for name in archive.namelist() if name != _INDEX}
    except LimitError:
        raise
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    except _ZIP_FAULTS as error:
        raise ExplorerError(f"{path}: not a whole lesson file: {error}") from error
