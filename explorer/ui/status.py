"""What the window says: messages under the top bar, and in it what is open and what is being worked on."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QProgressBar, QToolButton, QWidget

from explorer.prose import shortened
from explorer.ui.jobs import Job
from explorer.ui.session import Notice, Session
from explorer.ui.theme import GAP, MARGIN, SMALL
from explorer.ui.widgets import (
    ElidedLabel,
    button,
    close_button,
    column,
    configured,
    empty_out,
    holder,
    label,
    row,
    set_role,
    tooltip,
)

#: Work that ends sooner than this shows no progress bar.
_QUIET_MS = 300
_LONGEST_NOTICE = 420


class Banner(QFrame):
    """Messages never block: they stay until they are closed, replaced, or outdated by another document."""

    def __init__(self, close_tip: str = "Close this message") -> None:
        super().__init__()
        self.notice: Notice | None = None
        self._covered: list[Notice] = []
        self.text = label()
        self.text.setMinimumWidth(1)  # or a long path would widen the part that it stands in
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row()
        self._message = row(self.text, self._buttons)
        self._message.setStretchFactor(self.text, 1)
        layout = row(self._message, close_button(self.dismiss, close_tip))
        layout.setContentsMargins(MARGIN, GAP // 2, GAP // 2, GAP // 2)
        self.setLayout(layout)
        self.hide()

    def set_narrow(self, is_narrow: bool) -> None:
        """In a narrow place the buttons stand under the text, one on a line."""
        direction = QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight
        self._message.setDirection(direction)
        self._buttons.setDirection(direction)

    def dismiss(self) -> None:
        self.notice = None
        if self._covered:
            self.show_notice(self._covered.pop())
        else:
            self.hide()

    def outdate(self) -> None:
        """What was said of one document, and its buttons, mean nothing for the next."""
        if self.notice is not None and not self.notice.outlasts_document:
            self.dismiss()

    def _press(self, notice: Notice, number: int) -> None:
        if not notice.stays:
            self.dismiss()
        notice.buttons[number][1]()

    def show_notice(self, notice: Notice) -> None:
        if self.notice is not None and self.notice.holds_result:
            self._covered.append(self.notice)
        self.notice = notice
        self.text.setText(shortened(notice.text, _LONGEST_NOTICE))
        self.text.setToolTip(tooltip(notice.text) if len(notice.text) > _LONGEST_NOTICE else "")
        set_role(self, "error" if notice.is_error else "banner")
        empty_out(self._buttons)
        for number, (title, _) in enumerate(notice.buttons):
            self._buttons.addWidget(button(title, partial(self._press, notice, number)))
        self.show()


class _Device(QLabel):
    """Names the device that the model ran on, where that is not the CPU."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        set_role(self, "small")
        self.setToolTip("The device that the model runs on.")
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(text not in ("", "cpu"))


class Status(QWidget):
    """The document's name, and under it its size or else the progress of long work."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name = ElidedLabel("heading")
        self.summary = ElidedLabel("small")
        self.activity = ElidedLabel("small")
        self.device = _Device()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(60, 5)
        self.cancel = configured(QToolButton(), text="Cancel")
        self.cancel.setStyleSheet(f"padding: 0; border: 0; font-size: {SMALL}px; color: palette(link)")
        self.cancel.clicked.connect(self.cancel_work)
        self.progress = holder(row(self._bar, self.cancel, self.activity))
        self.progress.hide()
        lines = column(None, self.name, self.summary, self.progress, None, gap=0)
        layout = row(lines, self.device)
        layout.setStretchFactor(lines, 1)
        self.setLayout(layout)
        self.setContentsMargins(GAP // 2, 0, 0, 0)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(lambda: self._show_progress(True))
        session.jobs.changed.connect(self._show_progress)
        session.document_changed.connect(self._show_summary)
        session.selection_changed.connect(self._show_summary)

    def _shown_jobs(self) -> list[Job]:
        return [job for job in self._session.jobs.active if not job.is_silent]

    def cancel_work(self) -> None:
        """The job that is shown; the views' jobs go together, since they share one run."""
        jobs = self._session.jobs
        first = self._shown_jobs()[:1]
        for job in jobs.views.jobs if first and first[0] in jobs.views.jobs else first:
            job.cancel()

    def _show_summary(self) -> None:
        session = self._session
        graphs = session.document.graphs
        if len(graphs) == 1:
            parts = [graphs[0].summary()]
        else:
            parts = [f"{letter}: {graph.summary()}" for letter, graph in zip("AB", graphs, strict=True)]
        if len(session.selection) > 2:
            parts.append(f"{len(session.selection):,} selected")
        self.summary.set_text(" · ".join(parts))

    def _show_progress(self, overdue: bool = False) -> None:
        job = next(iter(self._shown_jobs()), None)
        if job is None:
            self._quiet.stop()
            self.progress.hide()
            self.summary.show()
        elif overdue or not self.progress.isHidden():
            self.activity.set_text(job.activity)
            self._bar.setRange(0, 0 if job.fraction is None else 1000)
            if job.fraction is not None:
                self._bar.setValue(round(1000 * job.fraction))
            self.summary.hide()
            self.progress.show()
        elif not self._quiet.isActive():
            self._quiet.start()
