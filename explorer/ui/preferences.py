"""What is remembered between runs, in one JSON file."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QStandardPaths

from explorer.errors import ExplorerError
from explorer.files import replacing

Value = TypeVar("Value")


def home() -> Path:
    """The folder of preferences and autosaves. GNN_EXPLORER_HOME moves it."""
    standard = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
    folder = Path(os.environ.get("GNN_EXPLORER_HOME") or standard / "gnn-explorer")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _everything() -> dict[str, Any]:
    try:
        return dict(json.loads((home() / "preferences.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def recall(name: str, default: Value) -> Value:
    value = _everything().get(name)
    return value if isinstance(value, type(default)) else default


def remember(**values: Any) -> None:
    """Values are plain JSON. Preferences are a convenience, so a folder that cannot be written is no error."""
    with suppress(ExplorerError), replacing(home() / "preferences.json") as temporary:
        temporary.write_text(json.dumps({**_everything(), **values}, indent=1), encoding="utf-8")
