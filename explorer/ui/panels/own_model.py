"""Loading the user's own model or embeddings. The window only names the file; the worker runs it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog

from explorer.formats import READ_FILTERS
from explorer.models import find_model
from explorer.models.custom.model import TABLE_SUFFIXES
from explorer.models.custom.user_code import defined_names
from explorer.ui import file_dialogs
from explorer.ui.registry import MenuAction
from explorer.worker import audit_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window


def _use(window: Window, name: str) -> None:
    session = window.session
    model = find_model(name)
    if model.name == session.settings.model:
        session.recompute()
    session.change_settings(f"Load {model.title}", model=model.name, init="seeded")
    session.set_look(colouring="actual")
    if session.workspace == "Explore":
        session.show_tab("checkup")


def _load_model(window: Window) -> None:
    path = file_dialogs.ask_open(window, "Load your own model (its code will run)", ["Python (*.py)"])
    if path is None:
        return
    names = defined_names(path)
    if len(names) == 1:
        name = names[0]
        accepted = True
    else:
        question = "The function or class that takes the input's width and makes the model:"
        name, accepted = QInputDialog.getItem(window, "Load your own model", question, names)
    if accepted:
        _use(window, f"{path}:{name.strip()}")


def _load_embeddings(window: Window) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES if suffix != ".pt")
    if (path := file_dialogs.ask_open(window, "Load embeddings", [f"Embeddings ({patterns})"])) is not None:
        _use(window, str(path))


def _score(window: Window) -> None:
    session = window.session
    filters = [*file_dialogs.filters(READ_FILTERS), "All files (*)"]
    if (path := file_dialogs.ask_open(window, "Score on graphs 0 and 1, 2 and 3, …", filters)) is not None:
        session.start(audit_jobs.score_on_pairs, path, session.settings, done=session.say, activity="Scoring")


ACTIONS = (
    MenuAction("own-model", "Model", "Load your own model…", _load_model, tip="A Python file. F5 reloads it.", rank=60),
    MenuAction("own-embeddings", "Model", "Load embeddings…", _load_embeddings, tip="Computed elsewhere.", rank=61),
    MenuAction("score", "Model", "Score on a file of pairs…", _score, tip="How many the model separates.", rank=62),
)
