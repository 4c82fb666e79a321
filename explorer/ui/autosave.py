"""Keeps a copy of unsaved work, and offers it at the next start if the process was killed."""

import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions
from explorer.ui import preferences
from explorer.ui.jobs import Job
from explorer.ui.session import Session
from explorer.workspace import loading
from explorer.workspace.project import SUFFIX, save_project

_DELAY_MS, _LARGE_DELAY_MS = 2000, 20_000


def _lock_for(copy: Path) -> QLockFile:
    """Held while the copy's window lives. Qt lets another process take it once that window's process is gone."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Autosave(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session, self._folder = session, preferences.home() / "autosave"
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
        self.path = self._folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_for(self.path)
        self._job: Job | None = None
        self._warned = False
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.save)
        session.document_changed.connect(self._schedule)

    def _schedule(self) -> None:
        if not self.timer.isActive():
            self.timer.start(_DELAY_MS if self._session.document.node_count < 10_000 else _LARGE_DELAY_MS)

    def save(self) -> None:
        session = self._session
        if not session.history.unsaved:
            self.discard()
        elif self._lock.isLocked() or self._lock.tryLock(0):
            arguments = session.document, self.path, session.state()
            more = {"failed": self._warn, "key": self, "activity": "Autosaving"}
            self._job = session.start(save_project, *arguments, done=lambda _: None, **more)

    def _warn(self, error: ExplorerError) -> None:
        if not self._warned:
            self._warned = True
            self._session.report(ExplorerError(f"autosave is not working: {error}"))

    def discard(self) -> None:
        if self._job is not None:
            self._job.cancel()
        self.path.unlink(missing_ok=True)

    def close(self) -> None:
        self.timer.stop()
        self.discard()
        self._lock.unlock()

    def offer_recovery(self) -> None:
        """The newest copy whose window is gone. It is kept until the user decides."""
        copies = [path for path in self._folder.glob(f"[!.]*{SUFFIX}") if path != self.path]
        for copy in sorted(copies, key=lambda path: -path.stat().st_mtime):
            if (lock := _lock_for(copy)).tryLock(0):
                lock.unlock()
                self._session.say(
                    "GNN Explorer did not close properly, and kept your unsaved work.",
                    ("Recover it", lambda copy=copy: self._recover(copy)),  # type: ignore[misc]
                    ("Delete it", lambda copy=copy: copy.unlink(missing_ok=True)),  # type: ignore[misc]
                )
                return

    def _recover(self, copy: Path) -> None:
        def done(loaded: loading.Loaded) -> None:
            self._session.open(loaded.document, "Recover", state=loaded.state, unsaved=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                with suppress(OSError):
                    copy.replace(self.path)

        self._session.start(loading.load, [copy], ReadOptions(), {}, done=done, activity="Recovering", key="open")
