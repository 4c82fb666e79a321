"""Where the bundled resources are, and how a file is written without risk to the old one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from explorer.errors import ExplorerError

PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel holds the resources inside the package; a checkout holds them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only once it is wholly written."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{uuid.uuid4().hex}{Path(path).suffix}"
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        raise ExplorerError(f"{path}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
