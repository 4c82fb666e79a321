"""Keeps a copy of unsaved work, and offers it at the next start if the process was killed."""

import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from explorer.errors import ExplorerError
from explorer.files import stamp_of
from explorer.formats import ReadOptions
from explorer.ui import preferences
from explorer.ui.jobs import Job
from explorer.ui.session import Notice, Session
from explorer.worker.server import WorkerDied
from explorer.workspace import loading
from explorer.workspace.project import SUFFIX, save_project

_DELAY_MS = 2000
_LARGE_DELAY_MS = 20_000
_LONGEST_DELAY_MS = 60_000
_QUIET_RETRIES = 2


def _lock_for(copy: Path) -> QLockFile:
    """Held while the copy's window lives. Qt lets another process take it once that window's process is gone."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Autosave(QObject):
    #: A Notice that offers the work of a window that is gone.
    offered = Signal(object)
    #: That work was recovered or deleted.
    answered = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._folder = preferences.home() / "autosave"
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
        self.path = self._folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_for(self.path)
        self._job: Job | None = None
        self._failures_in_a_row = 0
        self._warned = False
        #: The copy on offer is locked too, so that no other window recovers or deletes it.
        self._offer_locks: dict[Path, QLockFile] = {}
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.save)
        session.document_changed.connect(self._schedule)

    def _schedule(self) -> None:
        delay = _DELAY_MS if self._session.document.node_count < 10_000 else _LARGE_DELAY_MS
        if not self.timer.isActive():
            self.timer.start(min(delay * 2**self._failures_in_a_row, _LONGEST_DELAY_MS))

    def _hold_lock(self) -> bool:
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def save(self) -> None:
        session = self._session
        if not session.history.unsaved:
            self.discard()
        elif self._hold_lock():
            self._job = session.start(
                save_project,
                session.document,
                self.path,
                session.state(),
                done=self._saved,
                failed=self._failed,
                cancelled=self._schedule,
                key=self,
                activity="Autosaving",
                is_silent=True,
            )
        else:
            self._failed(ExplorerError(f"cannot write in {self._folder}"))

    def _saved(self, _: None) -> None:
        if self._warned:
            self._session.say("Autosave is working again.")
        self._failures_in_a_row = 0
        self._warned = False

    def _failed(self, error: ExplorerError) -> None:
        """Try again, ever less often. A new worker will probably manage, so one death is not worth a message."""
        self._failures_in_a_row += 1
        may_be_chance = isinstance(error, WorkerDied) and self._failures_in_a_row <= _QUIET_RETRIES
        if not (may_be_chance or self._warned):
            self._warned = True
            self._session.report(ExplorerError(f"autosave is not working, and will keep trying: {error}"))
        self._schedule()

    def discard(self) -> None:
        if self._job is not None:
            self._job.cancel()
        with suppress(OSError):
            self.path.unlink()

    def close(self) -> None:
        self.discard()
        self.timer.stop()
        for lock in (self._lock, *self._offer_locks.values()):
            lock.unlock()

    # Recovery

    def offer_recovery(self) -> None:
        """Offer the newest copy whose window is gone. Once the user has decided, the next is offered."""
        if self._offer_locks:
            return
        stamps = {path: stamp_of(path) for path in self._folder.glob(f"[!.]*{SUFFIX}") if path != self.path}
        copies = [(stamp.modified_ns, path) for path, stamp in stamps.items() if stamp is not None]
        for modified_ns, copy in sorted(copies, reverse=True):
            lock = _lock_for(copy)
            if lock.tryLock(0):
                self._offer_locks[copy] = lock
                when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(modified_ns / 1e9))
                text = f"GNN Explorer did not close properly, and kept your unsaved work of {when}."
                buttons = ("Recover it", partial(self._recover, copy)), ("Delete it", partial(self._delete, copy))
                self.offered.emit(Notice(text, buttons=buttons, stays=True))
                return

    def _end_offer(self, copy: Path) -> None:
        if copy in self._offer_locks:
            self._offer_locks.pop(copy).unlock()
            self.answered.emit()
            if not copy.exists():  # or it would be offered again at once
                self.offer_recovery()

    def _delete(self, copy: Path) -> None:
        with suppress(OSError):
            copy.unlink()
        self._end_offer(copy)

    def _recover(self, copy: Path) -> None:
        session = self._session

        def show(loaded: loading.Loaded) -> None:
            session.open(loaded.document, "Recover", state=loaded.state, unsaved=True)
            self.discard()
            if self._hold_lock():
                with suppress(OSError):
                    copy.replace(self.path)
            self._end_offer(copy)
            if loaded.notes:
                session.say(" ".join(loaded.notes))

        if session.may_discard():
            done = session.unless_edited("The recovered work", show)
            session.start(loading.load, [copy], ReadOptions(), {}, done=done, activity="Recovering", key="open")
