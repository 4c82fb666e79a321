"""Runs functions in worker processes, and brings their results back through the event loop. No threads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from explorer.errors import ExplorerError
from explorer.worker import server

#: How long a cancelled job may take to notice before its process is ended. A job that is merely superseded gets
#: longer, since it may be in the middle of importing torch, and a new process would start that again.
_CANCEL_GRACE_MS = 500
_SUPERSEDED_GRACE_MS = 15_000
#: Each worker may hold torch and a large graph, so further long jobs wait their turn.
MAX_LONG_WORKERS = 3
_LARGE_MESSAGE_BYTES = 1_000_000
_numbers = count()


@dataclass(eq=False)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], object]
    failed: Callable[[ExplorerError], object]
    #: With this, the function is given `publish=`, and each value that it publishes arrives here.
    partial: Callable[[Any], object] | None = None
    #: Called when the user cancels it.
    cancelled: Callable[[], object] | None = None
    activity: str = "Working"
    #: A new job replaces the one with the same key.
    key: object = None
    #: Lower goes first, and interrupts what is higher.
    priority: int = 0
    #: Whether it is housekeeping, which shows no progress.
    is_silent: bool = False
    fraction: float | None = None
    finished: bool = False
    paused: bool = False
    _worker: Worker | None = field(default=None, repr=False)

    def cancel(self) -> None:
        if self._worker is not None and not self.finished:
            self._worker.drop(self, _CANCEL_GRACE_MS)
            if self.cancelled is not None:
                self.cancelled()

    def pause(self, paused: bool = True) -> None:
        """It stops at its next report of progress."""
        self.paused = paused
        if self._worker is not None:
            self._worker.tell(self, "pause" if paused else "resume")


class Worker(QObject):
    """One process, started when it is first needed and again if it dies."""

    changed = Signal()
    faulted = Signal(object)
    #: A job that it gave up, unfinished, because it may not load torch.
    needed_torch = Signal(object)

    def __init__(self, parent: QObject, *, with_torch: bool = True) -> None:
        super().__init__(parent)
        self._with_torch = with_torch
        self.process: QProcess | None = None
        self._queue: list[Job] = []
        self._running: Job | None = None
        self._number = -1
        self._grace = QTimer(self, singleShot=True)
        self._grace.timeout.connect(self.restart)
        # Unpacking a large graph, showing it and sending it on each get a turn of the event loop, with paints between.
        self._messages: deque[tuple[Any, ...]] = deque()
        self._handle_soon = QTimer(self, singleShot=True, interval=0)
        self._handle_soon.timeout.connect(self._handle_messages)
        self._advance_soon = QTimer(self, singleShot=True, interval=0)
        self._advance_soon.timeout.connect(self._advance)

    @property
    def jobs(self) -> list[Job]:
        running = [self._running] if self._running is not None and not self._running.finished else []
        return running + self._queue

    def submit(self, job: Job) -> Job:
        job._worker = self
        for older in self.jobs:
            if job.key is not None and older.key == job.key:
                self.drop(older)
        self._queue = sorted([*self._queue, job], key=lambda waiting: waiting.priority)
        if self._running is not None and self._running.priority > job.priority:
            self.tell(self._running, "cancel")  # it goes back into the queue
        # Waiting for the event loop lets all the jobs of one edit line up by priority first.
        self._advance_soon.start()
        self.changed.emit()
        return job

    def tell(self, job: Job, word: str) -> None:
        if job is self._running and self.process is not None:
            self.process.write(server.framed(word, self._number))

    def drop(self, job: Job, grace_ms: int = _SUPERSEDED_GRACE_MS) -> None:
        job.finished = True
        if job is self._running:
            self.tell(job, "cancel")
            self._grace.start(grace_ms)
        elif job in self._queue:
            self._queue.remove(job)
        self.changed.emit()

    def restart(self) -> None:
        """End the process. Jobs that are still wanted run again in a new one."""
        self._queue = self.jobs
        self._end_process()
        self._advance()

    def stop(self) -> None:
        for job in self.jobs:
            self.drop(job)
        self._end_process()

    def _end_process(self) -> None:
        process = self.process
        self.process = None
        self._running = None
        self._messages.clear()
        self._grace.stop()
        if process is not None:
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(2000)
            process.deleteLater()

    def warm_up(self) -> None:
        """Start the process before its first job."""
        if self.process is None:
            self._start_process()

    def _start_process(self) -> QProcess:
        process = QProcess(self)
        self.process = process
        self._packer = server.Packer()
        self._received = bytearray()
        process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._died)
        process.errorOccurred.connect(lambda _: QTimer.singleShot(0, process, self._died))
        program, *arguments = server.command(with_torch=self._with_torch)
        process.start(program, arguments)
        return process

    def _advance(self) -> None:
        if self._running is None and self._queue:
            process = self.process or self._start_process()
            job = self._queue.pop(0)
            self._running = job
            self._number = next(_numbers)
            process.write(self._packer.pack(self._number, job.function, job.arguments, job.partial is not None))
            if job.paused:
                self.tell(job, "pause")

    def _died(self) -> None:
        self._handle_messages()  # its last result may be waiting for its turn
        if self.process is None or self.process.state() != QProcess.ProcessState.NotRunning:
            return
        job = self._running
        self._end_process()
        if job is not None:
            self._finish(job, "failed", server.WorkerDied("the worker process stopped; it may have run out of memory"))

    def _read(self) -> None:
        if self.process is None:
            return
        self._received += self.process.readAllStandardOutput().data()
        is_large = len(self._received) > _LARGE_MESSAGE_BYTES
        self._messages.extend(server.unframed(self._received))
        if is_large:
            self._handle_soon.start()
        else:
            self._handle_messages()

    def _handle_messages(self) -> None:
        while self._messages:
            kind, number, value = self._messages.popleft()
            job = self._running
            if job is None or number != self._number:
                continue
            if kind == "progress":
                job.activity, job.fraction = value
                self.changed.emit()
            elif kind != "partial":
                self._finish(job, kind, value)
            elif job.partial is not None and not job.finished:
                job.partial(value)

    def _finish(self, job: Job, kind: str, value: Any) -> None:
        self._running = None
        self._grace.stop()
        self._advance_soon.start()
        if isinstance(value, server.WorkerFault):
            self.faulted.emit(value)
        if job.finished:
            pass  # it was dropped, so nobody waits for it
        elif kind == "cancelled":
            self._queue = sorted([job, *self._queue], key=lambda waiting: waiting.priority)
        elif kind == "needs torch":
            self.needed_torch.emit(job)
        else:
            job.finished = True
            receive = job.done if kind == "done" else job.failed
            receive(value)
        self.changed.emit()


class ViewWorkers(QObject):
    """Serves the views, so that nothing queues behind the seconds that torch takes to load.

    At first, jobs go to a process that cannot import torch. One that tries is moved to the main process, and starts
    again there once torch has loaded. From then on the main process gets every job, and the other one ends.
    """

    changed = Signal()
    faulted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._early = Worker(self, with_torch=False)
        self._main = Worker(self)
        self._process_with_torch: QProcess | None = None
        self._loading: Job | None = None
        self._early.needed_torch.connect(self._move)
        for worker in (self._early, self._main):
            worker.changed.connect(self.changed)
            worker.faulted.connect(self.faulted)

    @property
    def jobs(self) -> list[Job]:
        return self._early.jobs + self._main.jobs

    @property
    def has_torch(self) -> bool:
        return self._main.process is not None and self._main.process is self._process_with_torch

    def warm_up(self) -> None:
        """Let the first process load its modules while the window is being built."""
        self._early.warm_up()

    def submit(self, job: Job) -> Job:
        for older in self.jobs:
            if job.key is not None and older.key == job.key:
                self.drop(older)
        if not self.has_torch:
            return self._early.submit(job)
        if not self._early.jobs:
            self._early.stop()
        return self._main.submit(job)

    def drop(self, job: Job) -> None:
        if job._worker is not None:
            job._worker.drop(job)

    def restart(self) -> None:
        self._early.restart()
        self._main.restart()

    def stop(self) -> None:
        self._early.stop()
        self._main.stop()

    def _move(self, job: Job) -> None:
        is_loading = self._loading is not None and not self._loading.finished
        if not self.has_torch and not is_loading:
            # If loading fails, the job that needs torch fails next, and says why.
            loading = Job(server.load_torch, (), self._loaded, self._loaded, activity="Loading PyTorch", priority=-1)
            self._loading = self._main.submit(loading)
        self._main.submit(job)

    def _loaded(self, _: object) -> None:
        self._process_with_torch = self._main.process


class Jobs(QObject):
    """The views have their own workers. Long jobs get others, so that training never holds up editing."""

    changed = Signal()
    faulted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._long_workers: list[Worker] = []
        self.views = ViewWorkers(self)
        self.views.changed.connect(self.changed)
        self.views.faulted.connect(self.faulted)

    def _new_worker(self) -> Worker:
        added = Worker(self)
        added.changed.connect(self.changed)
        added.faulted.connect(self.faulted)
        self._long_workers.append(added)
        return added

    def start_long(self, job: Job) -> Job:
        self.drop_keyed(job.key)
        moving = [other for other in self._long_workers if not any(each.paused for each in other.jobs)]
        if all(other.jobs for other in moving) and len(moving) < MAX_LONG_WORKERS:
            return self._new_worker().submit(job)
        return min(moving, key=lambda other: len(other.jobs)).submit(job)

    @property
    def active(self) -> list[Job]:
        """The long jobs first."""
        return [job for each in reversed(self._long_workers) for job in each.jobs] + self.views.jobs

    def drop_keyed(self, key: object) -> None:
        for job in self.active:
            if key is not None and job.key == key and job._worker is not None:
                job._worker.drop(job)

    def drop_all(self) -> None:
        for job in self.active:
            if job._worker is not None:
                job._worker.drop(job)

    def restart_idle(self) -> None:
        """So that code which has changed on disk is read again."""
        self.views.restart()
        for each in self._long_workers:
            if not each.jobs:
                each.restart()

    def stop(self) -> None:
        self.views.stop()
        for each in self._long_workers:
            each.stop()
