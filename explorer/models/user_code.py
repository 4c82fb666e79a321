"""Loads the user's Python file, and turns whatever it raises into one line."""

import itertools
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from explorer.errors import ExplorerError
from explorer.prose import listed, shortened

_loads = itertools.count()
_loading: list[Path] = []
#: The modules beside a user's file that it imported. The next load reads them again, as they may have been edited.
_neighbours: set[str] = set()


@contextmanager
def blaming(name: str, path: Path | None, doing: str = "") -> Iterator[None]:
    """Runs the user's code. What it prints goes to standard error, so that --json stays clean."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)
        ]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename == str(path) and error.lineno:
            lines, message = [error.lineno], error.msg
        where = f"{path.name}: line {lines[-1]}" if path and lines else name
        raise ExplorerError(f"{where}: {type(error).__name__}: {shortened(message, 300)}{doing}") from error


def refuse_while_loading() -> None:
    """A script that starts an analysis of its own model as it loads would do so without end."""
    if _loading:
        raise ExplorerError('this file is being loaded as a model; put this call under `if __name__ == "__main__":`')


def _is_beside(module: ModuleType, folder: Path) -> bool:
    top = module.__name__.partition(".")[0]
    file = Path(vars(module).get("__file__") or "")
    return top != "explorer" and (file == folder / f"{top}.py" or file.is_relative_to(folder / top))


@lru_cache(maxsize=4)
def _executed(path: Path, source: bytes, revision: int) -> ModuleType:
    """Compiled from the text, as a .pyc file misses an edit made within a second."""
    refuse_while_loading()
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    # PyTorch Geometric finds a layer's source through sys.modules, and caches generated code under the module's name.
    module = ModuleType(f"user_model_{next(_loads)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    known = set(sys.modules)
    sys.path.insert(0, str(path.parent))
    _loading.append(path)
    try:
        with blaming(path.name, path):
            exec(compile(source, path, "exec"), vars(module))
    finally:
        _loading.pop()
        sys.path.remove(str(path.parent))
        imported = {name: sys.modules[name] for name in set(sys.modules) - known}
        _neighbours.update(n for n, m in imported.items() if isinstance(m, ModuleType) and _is_beside(m, path.parent))
    return module


def load_object(path: Path, name: str, revision: int) -> Any:
    """What the file calls `name`. The file runs again when its text or `revision` has changed."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    module = _executed(path, source, revision)
    if name not in vars(module):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise ExplorerError(f"{path.name}: it defines no {name!r}" + (f"; it has {listed(own)}" if own else ""))
    return vars(module)[name]
