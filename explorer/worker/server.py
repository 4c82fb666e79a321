"""The process that runs torch and long jobs for the window, and the messages between the two.

Messages are pickles that travel only on the private pipes between a window and its own child.
"""

import importlib
import io
import os
import pickle
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.abc import MetaPathFinder
from queue import SimpleQueue
from typing import Any, BinaryIO

from explorer import progress
from explorer.errors import Cancelled, ExplorerError, LimitError
from explorer.graph import Graph
from explorer.models.settings import TrainedWeights

_LENGTH = struct.Struct("!Q")
_SHARED_KEPT = 8
_REPORT_EVERY = 0.1


class WorkerFault(ExplorerError):
    """A job met a fault of the program itself. Its traceback goes to standard error."""


class WorkerDied(ExplorerError):
    """The process ended in the middle of a job."""


class NeedsTorch(BaseException):
    """Stops a job in a worker that must not wait for torch. No `except Exception` on the way may swallow it."""


class _TorchBarrier(MetaPathFinder):
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "torch":
            raise NeedsTorch


def load_torch() -> None:
    importlib.import_module("torch")


def is_torch_loaded() -> bool:
    return "torch" in sys.modules


def command(*, with_torch: bool = True) -> list[str]:
    """Starts a worker that finds the same modules as this process."""
    program = f"import sys; sys.path[:] = sys.argv[1:]; from explorer.worker.server import serve; serve({with_torch})"
    return [sys.executable, "-c", program, *sys.path]


def framed(*message: Any) -> bytes:
    frame = io.BytesIO()
    frame.seek(_LENGTH.size)  # joining the length on afterwards would copy a large graph
    pickle.dump(message, frame, pickle.HIGHEST_PROTOCOL)
    length = frame.tell() - _LENGTH.size
    frame.seek(0)
    frame.write(_LENGTH.pack(length))
    return frame.getvalue()


def unframed(buffer: bytearray) -> Iterator[tuple[Any, ...]]:
    """Takes the whole messages off the front of `buffer`."""
    while len(buffer) >= _LENGTH.size:
        end = _LENGTH.size + _LENGTH.unpack_from(buffer)[0]
        if len(buffer) < end:
            return
        with memoryview(buffer) as data:  # a slice of the buffer itself would copy a large graph
            message = pickle.loads(data[_LENGTH.size : end])
        del buffer[:end]
        yield message


@lru_cache(maxsize=2)
def _pickled_graph(graph: Graph) -> bytes:
    """Every long job has a worker of its own, and the window would stall to pickle the same graph for each."""
    return pickle.dumps(graph, pickle.HIGHEST_PROTOCOL)


def _pickled(value: Graph | TrainedWeights) -> bytes:
    return _pickled_graph(value) if isinstance(value, Graph) else pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


class Packer:
    """Packs calls for one worker. Graphs and weights travel once, and keep their identity there."""

    def __init__(self) -> None:
        self._shared: dict[int, Any] = {}

    def pack(self, number: int, function: Callable[..., Any], arguments: tuple[Any, ...], publishes: bool) -> bytes:
        used: dict[int, Any] = {}

        class Sharing(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                if not isinstance(value, Graph | TrainedWeights):
                    return None
                used[id(value)] = value
                return id(value)

        call = io.BytesIO()
        Sharing(call, pickle.HIGHEST_PROTOCOL).dump((function, arguments))
        new = {key: _pickled(value) for key, value in used.items() if key not in self._shared}
        older = [(key, value) for key, value in self._shared.items() if key not in used]
        self._shared = {**dict(older[-_SHARED_KEPT:]), **used}
        return framed("run", number, list(self._shared), new, call.getvalue(), publishes)


class _Server:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._calls: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self._shared: dict[int, Any] = {}
        #: The numbers of the jobs that were last cancelled and paused.
        self._cancelled: int | None = None
        self._paused: int | None = None

    def listen(self) -> None:
        while True:
            header = self._requests.read(_LENGTH.size)
            if len(header) < _LENGTH.size:
                break
            try:
                kind, number, *rest = pickle.loads(self._requests.read(*_LENGTH.unpack(header)))
            except (pickle.UnpicklingError, EOFError):
                break
            if kind == "run":
                self._calls.put((number, *rest))
            elif kind == "cancel":
                self._cancelled = number
            else:
                self._paused = number if kind == "pause" else None
        os._exit(0)  # the window has gone, whatever the job is doing

    def _send(self, *message: Any) -> None:
        data = framed(*message)
        with suppress(OSError):
            self._replies.write(data)
            self._replies.flush()

    def _run(self, number: int, kept: list[int], new: dict[int, bytes], call: bytes, publishes: bool) -> Any:
        known = self._shared | {key: pickle.loads(data) for key, data in new.items()}
        self._shared = {key: known[key] for key in kept}

        class Sharing(pickle.Unpickler):
            def persistent_load(self, key: int) -> Any:
                return known[key]

        function, arguments = Sharing(io.BytesIO(call)).load()
        due = time.monotonic() + _REPORT_EVERY

        def report(activity: str, fraction: float | None) -> None:
            nonlocal due
            while self._paused == number and self._cancelled != number:
                time.sleep(0.05)
            if self._cancelled == number:
                raise Cancelled
            if time.monotonic() > due:
                due = time.monotonic() + _REPORT_EVERY
                self._send("progress", number, (activity, fraction))

        keywords = {"publish": lambda value: self._send("partial", number, value)} if publishes else {}
        with progress.listening(report):
            return function(*arguments, **keywords)

    def work(self) -> None:
        while True:
            number, *call = self._calls.get()
            try:
                self._send("done", number, self._run(number, *call))
            except Cancelled:
                self._send("cancelled", number, None)
            except NeedsTorch:
                self._send("needs torch", number, None)
            except ExplorerError as error:
                self._send("failed", number, error)
            except MemoryError:
                self._send("failed", number, LimitError("this machine ran out of memory"))
            except Exception as error:
                traceback.print_exc()
                self._send("failed", number, WorkerFault(f"an internal error: {type(error).__name__}: {error}"))


def _load_what_views_need() -> None:
    """The window takes longer to build than this does, so its first requests wait for no import."""
    from explorer.models import all_models
    from explorer.scene.lettering import text_width
    from explorer.views import all_views

    for module in ("queries", "canvas_queries", "verdict_jobs"):
        importlib.import_module(f"explorer.worker.{module}")
    all_models()
    all_views()
    text_width("0", 1)  # loads the font


def serve(with_torch: bool) -> None:
    if not with_torch:
        sys.meta_path.insert(0, _TorchBarrier())
    if sys.stderr is None:  # a window started from its icon on Windows has no console
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = os.fdopen(2, "w", errors="backslashreplace")
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # A user's model may print or read; neither must touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Spinning torch threads would fight the window for its core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    server = _Server(requests, replies)
    threading.Thread(target=server.listen, daemon=True).start()
    with suppress(KeyboardInterrupt):
        if not with_torch:
            _load_what_views_need()
        server.work()
