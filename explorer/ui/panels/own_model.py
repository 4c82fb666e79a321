"""Loading the user's own model or embeddings. The window only names the file; the worker runs it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.errors import ExplorerError
from explorer.models import find_model
from explorer.models.custom.model import TABLE_SUFFIXES
from explorer.ui import file_dialogs
from explorer.ui.panels.own_model_dialog import OwnModelDialog
from explorer.ui.registry import MenuAction
from explorer.worker.queries import LAST

if TYPE_CHECKING:
    from explorer.ui.window import Window


def _use(window: Window, changes: dict[str, Any]) -> None:
    session = window.session
    if changes["model"] == session.settings.model:  # its file may have changed since
        session.recompute()
    session.change_settings(f"Load {find_model(changes['model']).title}", **changes)
    session.set_look(colouring="actual")
    session.set_layer(LAST)
    session.show_tab("checkup", "Explore")


def _ask_about(window: Window, path: Path) -> None:
    try:
        OwnModelDialog(window, path.absolute(), partial(_use, window)).open()
    except ExplorerError as error:
        window.session.report(error)


def _load_model(window: Window) -> None:
    path = file_dialogs.ask_open(window, "The file that defines your model", ["Python (*.py)"])
    if path is not None:
        _ask_about(window, path)


def _model_file(window: Window) -> Path:
    return Path(window.session.settings.model.rpartition(":")[0])


def _load_embeddings(window: Window) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES if suffix != ".pt")
    if (path := file_dialogs.ask_open(window, "Load embeddings", [f"Embeddings ({patterns})"])) is not None:
        _use(window, {"model": find_model(str(path)).name, "init": "seeded"})


ACTIONS = (
    MenuAction("own-model", "Model", "Test my model…", _load_model, tip="A Python file. F5 reloads it.", rank=60),
    MenuAction(
        "own-model-arguments",
        "Model",
        "Change my model's arguments…",
        lambda window: _ask_about(window, _model_file(window)),
        tip="Or its checkpoint or transform, or choose another model of its file.",
        rank=60,
        enabled=lambda window: _model_file(window).suffix.lower() == ".py",
    ),
    MenuAction("own-embeddings", "Model", "Load embeddings…", _load_embeddings, tip="Computed elsewhere.", rank=61),
)
