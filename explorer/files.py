"""Where the bundled resources are, and the one rule for every write.

Nothing is written, unasked, onto an input, a read-only file, or a file that has changed since it was read.
`objection_to_writing` is that rule. The window turns an objection into a question. A command or a Python function does
its work inside `guarding`, which turns it into an error.
"""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from explorer.errors import ExplorerError

PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel holds the resources inside the package; a checkout holds them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


class Stamp(NamedTuple):
    """Tells one version of a file from the next. The inode catches a save within one tick of a coarse clock."""

    inode: int
    size: int
    modified_ns: int


def stamp_of(path: PathLike) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)


def real_path(path: PathLike) -> Path:
    """Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Through symbolic and hard links. Neither file need exist yet."""
    try:
        return os.path.samefile(first, second)
    except OSError:
        return real_path(first) == real_path(second)


class Objection(Enum):
    """Why a file should not be replaced. Each value follows the file's name in a sentence."""

    NOT_A_FILE = "is a folder or a device"
    READ_ONLY = "is read-only"
    INPUT = "is one of the inputs"
    CHANGED = "has changed on disk since it was read"


def objection_to_writing(
    path: PathLike, inputs: Iterable[PathLike] = (), read_as: Stamp | None = None
) -> Objection | None:
    """`read_as` is the version of `path` that the new contents were made from, as when a project is saved again."""
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return None  # nothing is there to lose
    if not stat.S_ISREG(mode):
        return Objection.NOT_A_FILE
    # A rename ignores the old file's permissions, and `access` allows the superuser everything.
    if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        return Objection.READ_ONLY
    if any(is_same_file(path, source) for source in inputs):
        return Objection.INPUT
    if read_as is not None and stamp_of(path) != read_as:
        return Objection.CHANGED
    return None


def check_writable(path: PathLike, inputs: Iterable[PathLike] = (), read_as: Stamp | None = None) -> None:
    """Raise an ExplorerError if `path` cannot or should not be written."""
    objection = objection_to_writing(path, inputs, read_as)
    if objection is not None:
        raise ExplorerError(f"{path}: cannot write: it {objection.value}; choose another name")
    if not os.path.isdir(real_path(path).parent):
        raise ExplorerError(f"{path}: cannot write: there is no folder {Path(path).parent}")
    if not os.access(real_path(path).parent, os.W_OK):
        raise ExplorerError(f"{path}: cannot write: its folder is read-only")


@dataclass
class Guard:
    """The files of one piece of work."""

    outputs: tuple[PathLike, ...]
    #: The real path of each file read so far, with the version that was read.
    inputs: dict[Path, Stamp | None] = field(default_factory=dict)


_guards: ContextVar[tuple[Guard, ...]] = ContextVar("guards", default=())


@contextmanager
def guarding(outputs: Iterable[PathLike] = (), inputs: Iterable[PathLike] = ()) -> Iterator[Guard]:
    """Refuse bad outputs before the work starts, and keep the work from replacing any file that it reads.

    `inputs` are those known beforehand. Others, such as the files of a data set's folder, are added as they are read.
    """
    guard = Guard(tuple(outputs))
    for output in guard.outputs:
        check_writable(output)
    for first, second in combinations(guard.outputs, 2):
        if is_same_file(first, second):
            raise ExplorerError(f"{second}: cannot write: two outputs name this file; give each its own")
    token = _guards.set((*_guards.get(), guard))
    try:
        for path in inputs:
            note_read(path)
        yield guard
    finally:
        _guards.reset(token)


def note_read(path: PathLike) -> None:
    """Every reader calls this just before it reads a user's file. Raises if the work means to write that file."""
    for guard in _guards.get():
        guard.inputs.setdefault(real_path(path), stamp_of(path))
        for output in guard.outputs:
            check_writable(output, [path])


@contextmanager
def replacing(path: PathLike, read_as: Stamp | None = None) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only once it is wholly written, and if the rule allows."""
    inputs = [source for guard in _guards.get() for source in guard.inputs]
    check_writable(path, inputs, read_as)
    target = real_path(path)
    temporary = target.parent / f".{uuid.uuid4().hex}{Path(path).suffix}"
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        check_writable(path, inputs, read_as)  # again, since writing may have taken long
        if target.is_file():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        raise ExplorerError(f"{path}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
