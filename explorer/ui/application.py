"""Starts Qt, shows the window, and ends in good order."""

from __future__ import annotations

import gc
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QFont
from PySide6.QtWidgets import QApplication

from explorer.errors import ExplorerError
from explorer.files import replacing
from explorer.library import all_examples
from explorer.render.painting import load_fonts
from explorer.scene.lettering import FAMILY
from explorer.scene.palette import DARK, LIGHT, THEMES
from explorer.ui import preferences
from explorer.ui.jobs import Jobs
from explorer.ui.theme import BODY
from explorer.version import TITLE

if TYPE_CHECKING:
    from explorer.ui.window import Window

FIRST_EXAMPLE = "five-nodes"


class FinderFiles(QObject):
    """macOS hands over a double-clicked file as an event to the application, not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._documents = window.documents

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        self._documents.open_dropped([Path(event.file())], second=False)
        return True


def prepare(application: QApplication) -> None:
    """One style and one font, so that the layout is the same everywhere, even where the system has no fonts."""
    load_fonts()
    application.setApplicationName(TITLE)
    application.setDesktopFileName("gnn-explorer")  # Wayland finds the icon by the launcher's name
    application.setStyle("Fusion")
    font = QFont(FAMILY)
    font.setPixelSize(BODY)
    application.setFont(font)


def new_window(jobs: Jobs, theme: str | None = None) -> Window:
    """A window on the first example."""
    # Imported only now, so that the first worker starts before them and loads its own modules meanwhile.
    from explorer.ui.session import Session
    from explorer.ui.window import Window

    session = Session(jobs)
    dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    session.theme = THEMES.get(theme or preferences.recall("theme", ""), DARK if dark else LIGHT)
    session.motion = preferences.recall("motion", True)
    window = Window(session)
    window.documents.open_example(all_examples()[FIRST_EXAMPLE])
    session.history.restart()
    window.refresh_actions()
    return window


def welcome(window: Window) -> None:
    """At the first start, point a newcomer to the course and the start page, unless something else was asked for."""
    session = window.session
    is_exploring = session.document.node_count and not session.layout.in_lesson
    if is_exploring and window.banner.notice is None and not preferences.recall("welcomed", False):
        preferences.remember(welcomed=True)
        session.say(
            "New here? Press play to watch the nodes pass messages, or Shift-click two nodes to compare them.",
            ("Start the course", partial(window.trigger, "lesson-first")),
            ("Browse examples", partial(window.trigger, "browse")),
        )


def _photograph_when_ready(window: Window, path: Path, problems: list[ExplorerError]) -> None:
    quiet = 0

    def look() -> None:
        nonlocal quiet
        quiet = quiet + 1 if window.up_to_date else 0
        if quiet == 4:
            try:
                with replacing(path) as temporary:
                    if not window.grab().save(str(temporary), "PNG"):
                        raise OSError("the picture could not be saved")
            except ExplorerError as error:
                problems.append(error)
            QApplication.exit()

    timer = QTimer(window, interval=40)
    timer.timeout.connect(look)
    timer.start()


def run(
    set_up: Callable[[Window], object], screenshot: Path | None, size: tuple[int, int] | None, theme: str | None
) -> None:
    application = QApplication(sys.argv[:1])
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would hold Ctrl+C back; the autosave keeps the work
    jobs = Jobs()
    jobs.views.warm_up()
    problems = list[ExplorerError]()
    try:
        prepare(application)
        window = new_window(jobs, theme)

        def report_fault(kind: type[BaseException], error: BaseException, trace: object) -> None:
            traceback.print_exception(error)
            known = isinstance(error, ExplorerError)
            window.session.report(
                ExplorerError(str(error) if known else f"an internal error: {kind.__name__}: {error}")
            )

        sys.excepthook = report_fault
        if sys.platform == "darwin":
            application.installEventFilter(FinderFiles(window))
        if size is not None:
            window.resize(*size)
        if screenshot is None:
            window.documents.autosave.offer_recovery()
        else:
            _photograph_when_ready(window, screenshot, problems)
        window.show()  # first, so that what is opened finds the panels at their sizes
        set_up(window)
        if screenshot is None:
            welcome(window)
        gc.freeze()  # a full collection over all the modules would stall the window now and then
        gc.enable()
        application.exec()
    finally:
        jobs.stop()
    if problems:
        raise problems[0]
