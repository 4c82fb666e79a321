"""Exporting and copying the canvas or the open view as a figure."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMargins, QMimeData, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QSizePolicy

from explorer.errors import ExplorerError
from explorer.export.figure_files import LAYERED_SUFFIXES
from explorer.export.figures import GRAPH
from explorer.render.pictures import FRAME_MILLISECONDS
from explorer.scene.colouring import CLASS, colour_choices
from explorer.ui import file_dialogs
from explorer.ui.live import Live
from explorer.ui.panels.figure_form import FORMATS, FigureForm, figure_of, remembered_choices
from explorer.ui.panels.lesson import player
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import Choice, button, column, label, row, set_role, tooltip
from explorer.ui.wording import sentence
from explorer.worker import figure_jobs
from explorer.worker.figure_jobs import Copied, Order, Preview

if TYPE_CHECKING:
    from explorer.ui.window import Window

CANVAS = "canvas"
TAB = "tab"
BOTH = "both"
_AROUND_PICTURE = QMargins(12, 12, 12, 12)


def _subjects(window: Window) -> dict[str, str]:
    """What there is to export, each with its title."""
    view = window.open_view
    subjects = {CANVAS: "Canvas"}
    if view is not None and view.name != GRAPH:
        subjects |= {TAB: view.title, BOTH: f"Canvas and {view.title}"}
    elif view is None and window.open_scene is not None:
        subjects[TAB] = window.open_title
    return subjects


def _subject_in_focus(window: Window) -> str:
    return TAB if window.view_has_focus and TAB in _subjects(window) else CANVAS


def _fades(window: Window) -> bool:
    """Whether the open view pales a part of the graph, which a figure would leave unexplained."""
    overlay = window.session.overlay
    if window.open_view is None or overlay is None or overlay.lit is None:
        return False
    return len(overlay.lit) < window.session.document.node_count


def _order(
    window: Window, subject: str, choices: Mapping[str, Any], rounds: bool = False, fading: bool = False
) -> Order:
    session = window.session
    view = window.open_view
    figure = figure_of(choices)
    if subject == TAB and view is None and (scene := window.open_scene) is not None:
        return Order(scene, figure, choices["dpi"])
    name = GRAPH if view is None else view.name
    views = {CANVAS: (GRAPH,), TAB: (name,), BOTH: (GRAPH, name)}[subject]
    is_marked = view is not None and session.overlay is not None and (fading or not _fades(window))
    overlay = name if subject == CANVAS and is_marked else None
    colour_by = session.colour_by if session.colour_by in colour_choices(session.document.whole) else CLASS
    figure = replace(
        figure,
        views=views,
        options=session.view_options,
        rounds=rounds,
        overlay=overlay,
        colour_by=colour_by,
        class_labels=session.class_labels,
    )
    return Order(session.request(positions=True), figure, choices["dpi"])


def _copy(window: Window, order: Order, title: str, say: Callable[[str], object], **more: Any) -> None:
    def done(copied: Copied) -> None:
        data = QMimeData()
        data.setImageData(QImage.fromData(copied.png))
        data.setData("image/svg+xml", copied.svg.encode())
        QGuiApplication.clipboard().setMimeData(data)
        if QGuiApplication.platformName() == "offscreen":
            # Or it frees our data after Python has gone, and crashes.
            atexit.register(QGuiApplication.clipboard().clear)
        say(f"Copied {title} as an image and as SVG.")

    window.session.ask(figure_jobs.for_clipboard, order, done=done, activity="Copying the figure", key="copy", **more)


def _say(line: QLabel, text: str, role: str) -> None:
    line.setText(text)
    set_role(line, role)


class ExportDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Export figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = window
        self._titles = _subjects(window)
        #: Each picture of the preview, and how many milliseconds it lasts.
        self._frames: list[tuple[QPixmap, int]] = []
        self.subject = Choice(lambda _: self._refresh(), "What the figure shows.", characters=20)
        self.subject.offer(self._titles.items(), _subject_in_focus(window))
        self.rounds = QCheckBox(f"All layers, 0 to {window.session.layer}")
        self.rounds.setToolTip(tooltip("The canvas repeats in a row, and a view from the top down."))
        self.rounds.clicked.connect(self._refresh)
        self.motion = QCheckBox("Show the messages moving")
        self.motion.clicked.connect(self._refresh)
        self.fading = QCheckBox("Fade as the open view does")
        self.fading.clicked.connect(self._refresh)
        self.form = FigureForm()
        self.form.rows.insertRow(1, "", self.motion)
        self.form.rows.insertRow(0, "Show", self.subject)
        self.form.rows.insertRow(1, "", self.rounds)
        self.form.rows.insertRow(2, "", self.fading)
        self.form.changed.connect(self._refresh)
        self.picture = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.picture.setTextFormat(Qt.TextFormat.PlainText)
        set_role(self.picture, "preview")
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.remarks = label(role="muted")
        self.outcome = label()
        self.copy_button = button("Copy", self._copy, "To the clipboard, as an image and as SVG.")
        self.save_button = button("Save…", self._save, primary=True)
        buttons = button("Close", self.reject), self.copy_button, self.save_button
        for each in buttons:
            each.setAutoDefault(False)  # Enter belongs to the number being typed
        shown = column(self.picture, self.remarks)
        shown.setStretch(0, 1)
        body = row(column(self.form, None), shown)
        body.setStretch(1, 1)
        body.setSpacing(16)
        bottom = row(self.outcome, *buttons)
        bottom.setStretch(0, 1)
        self.setLayout(column(body, bottom, margin=14))
        self._player = QTimer(self, interval=FRAME_MILLISECONDS)
        self._player.timeout.connect(self._next_frame)
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._refresh)
        self._live = Live(
            window.session,
            self.picture,
            figure_jobs.preview,
            self._asked,
            self._show,
            self._fail,
            1,
            "Drawing the figure",
        )
        self.resize(940, 560)
        self._refresh()

    def _still_order(self) -> Order:
        rounds = self.rounds.isEnabled() and self.rounds.isChecked()
        return _order(self._window, self.subject.value, self.form.choices, rounds, self.fading.isChecked())

    def order(self) -> Order:
        order = self._still_order()
        motion = not self.motion.isHidden() and self.motion.isChecked()
        if not motion:
            return order
        return replace(order, figure=replace(order.figure, motion=True, colour_by=CLASS))

    def _asked(self) -> tuple[Order, str, tuple[int, int]]:
        room = self.picture.size().shrunkBy(_AROUND_PICTURE) * self.devicePixelRatioF()
        return self.order(), self.form.choices["suffix"], (max(room.width(), 100), max(room.height(), 100))

    def _refresh(self) -> None:
        is_scene = self.subject.value == TAB and self._window.open_view is None
        self.rounds.setEnabled(not is_scene and self.form.choices["suffix"] not in LAYERED_SUFFIXES)
        self.form.rows.setRowVisible(self.motion, not is_scene and self.form.choices["suffix"] == ".gif")
        self.form.rows.setRowVisible(self.fading, self.subject.value == CANVAS and _fades(self._window))
        self._live.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def _show(self, preview: Preview) -> None:
        pictures = [QPixmap.fromImage(QImage.fromData(frame)) for frame in preview.frames]
        self._frames = list(zip(pictures, preview.durations or [FRAME_MILLISECONDS] * len(pictures), strict=True))
        self._next_frame()
        self._player.start()
        _say(self.remarks, " ".join([f"{preview.size}.", *preview.notes]), "muted")

    def _next_frame(self) -> None:
        frame, milliseconds = self._frames.pop(0)
        self._frames.append((frame, milliseconds))
        self._player.setInterval(milliseconds)
        frame.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(frame)

    def _fail(self, text: str) -> None:
        self._player.stop()
        self.picture.clear()
        _say(self.remarks, text, "bad")

    def _answers(self) -> tuple[Callable[[str], None], Callable[[ExplorerError], None]]:
        """For a job's outcome, which goes to the window once this dialog has closed."""
        session = self._window.session
        closed = list[object]()
        self.finished.connect(closed.append)
        return (
            lambda text: session.say(text) if closed else _say(self.outcome, text, "good"),
            lambda error: session.report(error) if closed else _say(self.outcome, sentence(error), "bad"),
        )

    def _copy(self) -> None:
        self.form.remember()
        say, failed = self._answers()
        _copy(self._window, self._still_order(), "the figure", say, failed=failed)

    def _save(self) -> None:
        suffix = self.form.choices["suffix"]
        window = self._window
        name = f"{Path(window.documents.name).stem} {self._titles[self.subject.value]}".lower().replace(" ", "-")
        filters = file_dialogs.filters([(FORMATS[suffix], [suffix])])
        path = file_dialogs.ask_save(self, "Save figure", filters, name, FORMATS)
        if path is not None:
            self.form.remember()
            say, failed = self._answers()
            window.session.ask(
                figure_jobs.save, self.order(), path, done=say, failed=failed, activity="Saving the figure"
            )


def _copy_in_focus(window: Window) -> None:
    subject = _subject_in_focus(window)
    title = "the canvas" if subject == CANVAS else _subjects(window)[TAB]
    _copy(window, _order(window, subject, remembered_choices()), title, window.session.say)


def _export_lesson(window: Window) -> None:
    lesson = player(window).lesson
    if lesson is None:
        return
    filters = file_dialogs.filters([(FORMATS[".html"], [".html"])])
    path = file_dialogs.ask_save(window, "Export the lesson", filters, Path(lesson.name).stem)
    if path is not None:
        session = window.session
        session.start(figure_jobs.save_lesson_page, lesson, path, done=session.say, activity="Writing the web page")


ACTIONS = (
    MenuAction(
        "export-lesson-page",
        "Lessons",
        "Export this lesson as a web page…",
        _export_lesson,
        (),
        "One file with its text, pictures and questions, for students who install nothing.",
        35,
        lambda window: player(window).lesson is not None,
    ),
    MenuAction(
        "export-figure",
        "File",
        "Export figure…",
        lambda window: ExportDialog(window).open(),
        "Ctrl+E",
        "The canvas or the open view, as PDF, SVG, TikZ, PNG, GIF or a web page.",
        50,
    ),
    MenuAction(
        "copy-figure",
        "File",
        "Copy figure",
        _copy_in_focus,
        "Ctrl+Shift+C",
        "The canvas or the open view, whichever was clicked last.",
        51,
    ),
)
