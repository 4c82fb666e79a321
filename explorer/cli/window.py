"""Opens the window from the command line."""

from __future__ import annotations

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.api.options import Options, parse_options
from explorer.cli.command import named_inputs, named_outputs
from explorer.cli.options import one_or_two, shared_keywords
from explorer.display import require_display
from explorer.errors import ExplorerError
from explorer.files import guarding
from explorer.library import all_examples
from explorer.models import Settings, find_model
from explorer.workspace import loading
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.window import Window


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{3,4})x(\d{3,4})", text.lower())
    if match is None:
        raise ArgumentTypeError(f"expected a size such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a project or a graph; two stand side by side"
    )
    parser.add_argument("--lesson", metavar="NAME", help="start a lesson")
    parser.add_argument("--example", metavar="NAME", help="open an example of the library")
    parser.add_argument("--view", metavar="V", help="the tab to show")
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save a picture once all is up to date, and quit"
    )
    parser.add_argument("--size", type=_size, metavar="WxH", help="the window's size")
    parser.add_argument("--theme", choices=("light", "dark"))
    # explorer.show hands its graph over in a project file, which goes once it is read.
    parser.add_argument("--temporary", action="store_true", help=SUPPRESS)


def _loaded(arguments: Namespace, options: Options) -> loading.Loaded | None:
    """Read at once where no user will see the window's own message; otherwise the window reads in the background."""
    if not (arguments.files and (arguments.screenshot or arguments.temporary)):
        return None
    loaded = loading.load(arguments.files, options.reading, options.changes)
    if arguments.temporary:
        with suppress(OSError):
            arguments.files[0].unlink()
            arguments.files[0].parent.rmdir()
    return loaded


def _show_once_opened(window: Window, view: str) -> None:
    """Or the model's own view would take its place when the file has been read."""

    def show() -> None:
        window.session.opened.disconnect(show)
        window.session.show_tab(view)

    window.session.opened.connect(show)


def _set_up(arguments: Namespace, options: Options, loaded: loading.Loaded | None, window: Window) -> None:
    session = window.session
    if loaded is not None:
        window.documents.show_loaded(loaded, [] if arguments.temporary else arguments.files)
    elif arguments.files:
        session.open(Document(), "New")
        if arguments.view:
            _show_once_opened(window, arguments.view)
        window.documents.start_opening(arguments.files, options.reading, options.changes)
    else:
        if arguments.example:
            example = all_examples()[arguments.example]
            session.open_example(example, loading.example_drawings(example))
        session.change_settings(**options.changes)
    session.history.restart()
    if arguments.view:
        session.show_tab(arguments.view)
    if arguments.lesson:
        window.panel("lesson").start_lesson(arguments.lesson)  # type: ignore[attr-defined]


def _check(arguments: Namespace, options: Options) -> None:
    for path in one_or_two(arguments.files):
        if not os.path.exists(path):
            raise ExplorerError(f"{path}: there is no such file or command (see gnn-explorer --help)")
    if arguments.example and arguments.example not in all_examples():
        raise ExplorerError(f"there is no example {arguments.example!r}; choose from {', '.join(all_examples())}")
    if arguments.lesson:
        from explorer.lessons import find_lesson

        find_lesson(arguments.lesson)
    settings = Settings().changed(**options.changes)
    if arguments.model:
        find_model(settings.model).check(settings)


def run(arguments: Namespace) -> int:
    options = parse_options("show", shared_keywords(arguments))
    _check(arguments, options)
    with guarding(named_outputs(arguments), named_inputs(arguments)):
        require_display()
        loaded = _loaded(arguments, options)
    from explorer.ui import application

    set_up = partial(_set_up, arguments, options, loaded)
    application.run(set_up, arguments.screenshot, arguments.size, arguments.theme)
    return 0
