"""The line of messages above the canvas, and the status bar with its progress."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QToolButton

from explorer.prose import shortened
from explorer.ui.session import Notice, Session
from explorer.ui.widgets import button, configured, holder, label, row, set_role, tooltip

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
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row()
        close = configured(QToolButton(autoRaise=True), text="×", toolTip=close_tip)
        close.clicked.connect(self.dismiss)
        layout = row(self.text, self._buttons, close)
        layout.setStretchFactor(self.text, 1)
        layout.setContentsMargins(8, 4, 4, 4)
        self.setLayout(layout)
        self.hide()

    def dismiss(self) -> None:
        self.notice = None
        if self._covered:
            self.show_notice(self._covered.pop())
        else:
            self.hide()

    def outdate(self) -> None:
        if self.notice is not None and not self.notice.buttons:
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
        set_role(self, "error" if notice.is_error else "notice")
        while (old := self._buttons.takeAt(0)) is not None:
            if (widget := old.widget()) is not None:
                widget.hide()
                widget.deleteLater()
        for number, (title, _) in enumerate(notice.buttons):
            self._buttons.addWidget(button(title, partial(self._press, notice, number)))
        self.show()


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.activity = label(role="muted", wrap=False), label(wrap=False)
        self.device = label(role="muted", wrap=False)
        self.device.setToolTip("The device that the model runs on.")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(110, 12)
        self.cancel = configured(QToolButton(autoRaise=True), text="Cancel")
        self.cancel.clicked.connect(self.cancel_work)
        self.progress = holder(row(self.activity, self._bar, self.cancel))
        self.setFixedHeight(self.cancel.sizeHint().height() + 5)
        self.setContentsMargins(6, 0, 6, 0)
        self.addWidget(self.summary)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.device)
        self.progress.hide()
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(lambda: self._show_progress(True))
        session.jobs.changed.connect(self._show_progress)
        session.document_changed.connect(self._show_summary)
        session.selection_changed.connect(self._show_summary)

    def cancel_work(self) -> None:
        """The job that is shown; the views' jobs go together, since they share one run."""
        jobs = self._session.jobs
        first = jobs.active[:1]
        for job in jobs.views.jobs if first and first[0] in jobs.views.jobs else first:
            job.cancel()

    def _show_summary(self) -> None:
        session = self._session
        graphs = session.document.graphs
        parts = [
            f"{letter}: " * (len(graphs) > 1) + graph.summary() for letter, graph in zip("AB", graphs, strict=False)
        ]
        self.summary.setText("     ".join(parts + [f"{len(session.selection):,} selected"] * bool(session.selection)))

    def _show_progress(self, overdue: bool = False) -> None:
        job = next(iter(self._session.jobs.active), None)
        if job is None:
            self._quiet.stop()
            self.progress.hide()
        elif overdue or not self.progress.isHidden():
            self.activity.setText(shortened(job.activity, 60) + "…")
            self._bar.setRange(0, 0 if job.fraction is None else 1000)
            self._bar.setValue(round(1000 * (job.fraction or 0)))
            self.progress.show()
        elif not self._quiet.isActive():
            self._quiet.start()
