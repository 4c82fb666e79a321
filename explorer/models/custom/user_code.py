"""Loads the user's Python file, and turns whatever it raises into one line."""

import ast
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
            lines = [error.lineno]
            message = error.msg
        where = f"{path.name}: line {lines[-1]}" if path and lines else name
        raise ExplorerError(f"{where}: {type(error).__name__}: {shortened(message, 300)}{doing}") from error


def refuse_while_loading() -> None:
    """A script that starts an analysis of its own model as it loads would do so without end."""
    if _loading:
        raise ExplorerError('this file is being loaded as a model; put this call under `if __name__ == "__main__":`')


@lru_cache(maxsize=4)
def _executed(path: Path, source: bytes) -> ModuleType:
    """Compiled from the text, as a .pyc file misses an edit made within a second."""
    refuse_while_loading()
    # PyTorch Geometric finds a layer's source through sys.modules, and caches generated code under the module's name.
    module = ModuleType(f"user_model_{next(_loads)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    folder = str(path.parent)
    sys.path.insert(0, folder)
    _loading.append(path)
    try:
        with blaming(path.name, path):
            exec(compile(source, path, "exec"), vars(module))
    finally:
        _loading.pop()
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)  # for imports inside functions, but now shadowing nothing
    return module


def load_object(path: Path, name: str) -> Any:
    """What the file calls `name`. The file runs again when its text has changed."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    module = _executed(path, source)
    if name not in vars(module):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise ExplorerError(f"{path.name}: it defines no {name!r}" + (f"; it has {listed(own)}" if own else ""))
    return vars(module)[name]


def defined_names(path: Path) -> list[str]:
    """The functions and classes that may make a model, the likeliest first. The file is parsed, and not run."""
    with blaming(path.name, path):
        statements = ast.parse(path.read_bytes(), path).body
    functions = [
        s.name
        for s in statements
        if isinstance(s, ast.FunctionDef) and s.args.args and len(s.args.args) - len(s.args.defaults) <= 1
    ]
    return [*reversed(functions), *reversed([s.name for s in statements if isinstance(s, ast.ClassDef)])]
