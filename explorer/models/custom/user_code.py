"""Loads the user's Python file, and turns whatever it raises into one line."""

import ast
import importlib
import itertools
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from explorer.errors import ExplorerError
from explorer.models.custom import script
from explorer.prose import listed, shortened

_loads = itertools.count()
_loading: list[Path] = []
#: By file and name, or "" where all of the file has run: the version that was loaded, and its module.
_files: dict[tuple[Path, str], tuple[object, ModuleType]] = {}
#: The attribute of a module that says whether all of its file has run.
_IS_WHOLE = "__is_whole__"
#: The modules that the latest file imported from its own folder.
_neighbours: dict[str, Path] = {}


@contextmanager
def blaming(name: str, path: Path | None, doing: str = "") -> Iterator[None]:
    """Runs the user's code. What it prints goes to standard error, so that --json stays clean."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ExplorerError):
            raise type(error)(f"{name}: {error}") from error
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places.append((error.filename, error.lineno))
            message = error.msg
        own_files = {str(path), *map(str, _neighbours.values())}
        own_places = [f"{Path(file).name}: line {line}" for file, line in places if file in own_files]
        where = own_places[-1] if own_places else name
        if isinstance(error, AttributeError) and "Storage' object has no attribute" in message:
            message += "; the data lacks it, and --transform FILE.py:NAME can add it"
        raise ExplorerError(f"{where}: {type(error).__name__}: {shortened(message, 300)}{doing}") from error


def refuse_while_loading() -> None:
    """A script that starts an analysis of its own model as it loads would do so without end."""
    if _loading:
        raise ExplorerError('this file is being loaded as a model; put this call under `if __name__ == "__main__":`')


def _package_of(path: Path) -> tuple[str, Path]:
    """The dotted name of the package that holds the file, or "", and the folder from which it is imported."""
    names: list[str] = []
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        names.insert(0, root.name)
        root = root.parent
    return ".".join(names), root


def _forget_neighbours() -> None:
    """Another model's folder may hold a layers.py too, and this one's may have been edited."""
    for name in _neighbours:
        sys.modules.pop(name, None)
    _neighbours.clear()
    importlib.invalidate_caches()


@contextmanager
def _importing_from(*folders: Path) -> Iterator[None]:
    names = list(dict.fromkeys(map(str, folders)))
    known = set(sys.modules)
    sys.path[:0] = names
    _loading.append(folders[0])
    command_line = sys.argv
    sys.argv = command_line[:1]  # a script's argument parser gets its defaults, not our options
    try:
        yield
    finally:
        sys.argv = command_line
        _loading.pop()
        for name in names:
            sys.path.remove(name)
            if name not in sys.path:
                sys.path.append(name)  # for imports inside functions, but now shadowing nothing
        for name in sys.modules.keys() - known:
            file = vars(sys.modules[name]).get("__file__") if isinstance(sys.modules[name], ModuleType) else None
            is_installed = not file or "site-packages" in file or name.startswith("explorer.")
            if not is_installed and Path(str(file)).is_relative_to(folders[0]):
                _neighbours[name] = Path(str(file))


def _neighbour_versions() -> list[tuple[Path, int]]:
    return [(file, file.stat().st_mtime_ns) for file in _neighbours.values() if file.exists()]


def _executed(path: Path, source: bytes, name: str) -> ModuleType:
    """Compiled from the text, as a .pyc file misses an edit made within a second."""
    refuse_while_loading()
    _forget_neighbours()
    # PyTorch Geometric finds a layer's source through sys.modules, and caches generated code under the module's name.
    module = ModuleType(f"user_model_{next(_loads)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    package, root = _package_of(path)
    if not package:  # its folder stands in for one, so that relative imports work
        package = module.__name__
        module.__path__ = [str(path.parent)]
    module.__package__ = package
    with _importing_from(path.parent, root), blaming(path.name, path):
        tree = script.parse(source, path)
        compile(tree, path, "exec")  # for the errors that parsing alone does not find
        statements = script.statements_for(tree, name)
        exec(compile(ast.Module(statements, []), path, "exec"), vars(module))
    setattr(module, _IS_WHOLE, statements == tree.body)
    return module


def _loaded_file(path: Path, name: str) -> ModuleType:
    """The file runs again when its text has changed, or a file that it imports from its folder."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    for key in ((path, name), (path, "")):
        version, module = _files.get(key, (None, None))
        if module is not None and version == (source, _neighbour_versions()):
            return module
    module = _executed(path, source, name)
    _files[path, "" if getattr(module, _IS_WHOLE) else name] = ((source, _neighbour_versions()), module)
    return module


def is_loaded_in_part(path: Path, name: str) -> bool:
    """Whether the file is a script, of which only what `name` needs has run."""
    return not getattr(_loaded_file(path, name), _IS_WHOLE)


def _imported(name: str) -> ModuleType:
    refuse_while_loading()
    folder = str(Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    with blaming(name, None):
        return importlib.import_module(name)


def split_name(text: str) -> tuple[Path | str, str] | None:
    """FILE.py:NAME as (a path, NAME), and package.module:NAME as (the module's name, NAME)."""
    place, _, entry = text.rpartition(":")
    if not entry.isidentifier():
        return None
    if place.lower().endswith(".py"):
        return Path(place).expanduser().absolute(), entry
    return (place, entry) if all(word.isidentifier() for word in place.split(".")) else None


def load_object(place: Path | str, name: str) -> Any:
    """What the file, or the module of this dotted name, calls `name`."""
    module = _loaded_file(place, name) if isinstance(place, Path) else _imported(place)
    if not hasattr(module, name):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        title = place.name if isinstance(place, Path) else place
        raise ExplorerError(f"{title}: it defines no {name!r}" + (f"; it has {listed(own)}" if own else ""))
    return getattr(module, name)
