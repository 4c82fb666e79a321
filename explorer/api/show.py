"""Opens the window on a graph from Python."""

from __future__ import annotations

import inspect
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from explorer.api.inputs import Data, open_input
from explorer.api.options import parse_options
from explorer.display import require_display
from explorer.formats import write_embeddings
from explorer.models.custom.model import ObjectModel, OwnModel
from explorer.models.custom.user_code import refuse_while_loading
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import SUFFIX, save_project


def _importable_name(source: Any) -> str | None:
    """FILE.py:NAME for a callable that another process can load by running just its file."""
    module = inspect.getmodule(source)
    name = getattr(source, "__name__", "")
    if module is None or module.__name__ == "__main__" or module.__package__:
        return None
    file = getattr(module, "__file__", None) or ""
    if getattr(module, name, None) is not source or not file.endswith(".py"):
        return None
    return f"{Path(file).absolute()}:{name}"


def show(graph: Data, second: Data = None, model: Any = "gin", **settings: Any) -> subprocess.Popen[bytes]:
    """Open the window, in a process of its own, and return that process at once.

    Parameters
    ----------
    graph, second
        A graph or two, in any form that `analyze` takes.
    model
        As for `analyze`. One that exists only in this process is run here, and the window shows its embeddings.
    **settings
        `layers` and the other options that all commands share.
    """
    refuse_while_loading()
    given = open_input(graph, second, parse_options("show", settings, model=_importable_name(model) or model))
    run = given.run
    require_display()
    rows = run.final_embedding() if isinstance(run.model, ObjectModel) else None

    folder = Path(tempfile.mkdtemp(prefix="gnn-explorer-"))
    project = folder / f"graph{SUFFIX}"
    command = [sys.executable, "-m", "explorer", "--temporary", str(project)]
    drawings = tuple(map(Drawing.of, given.opened.graphs))
    if isinstance(run.model, OwnModel):
        model_name = run.model.name
        if rows is not None:
            model_name = str(folder / "embeddings.npz")
            write_embeddings(model_name, run.graph.names, rows, {})
        # A project never runs the user's code, so the model is named on the command line.
        command += ["--model", model_name]
        save_project(Document(drawings, run.settings.changed(model="wl")), project, {"colouring": "actual"})
    else:
        save_project(Document(drawings, run.settings), project)
    # The working folder makes the package importable from a plain checkout too.
    return subprocess.Popen(command, cwd=Path(__file__).parents[2])
