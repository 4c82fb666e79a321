"""Limits on costly work, in seconds of this thread's own processor time.

Waiting for a busy machine is not counted, nor is anything done between two spells of work, such as loading a library.
"""

import importlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from explorer import progress
from explorer.errors import UndecidedError

DEFAULT_SECONDS = 10.0
#: Work on graphs of up to so many nodes always runs to its end, unless the budget is 0.
SMALL_GRAPH = 32


class Budget:
    def __init__(self, seconds: float = DEFAULT_SECONDS, work: str = "the symmetry search") -> None:
        self._seconds = seconds
        self._work = work
        self._spent = 0.0

    @contextmanager
    def spending(self, nodes: int) -> Iterator[None]:
        """Charge for work on a graph of so many nodes. Once all is spent, its next `progress.report` raises."""
        if nodes <= SMALL_GRAPH and self._seconds > 0:
            yield
            return
        importlib.import_module("scipy.sparse.csgraph")  # a search of a large graph needs it
        # Setting the total, and not adding to it, keeps a spell within a spell from counting twice.
        outside = copy_context()
        origin = time.thread_time() - self._spent

        def check(activity: str, fraction: float | None) -> None:
            outside.run(progress.report, activity, fraction)
            if time.thread_time() - origin >= self._seconds:
                raise UndecidedError(f"{self._work} ran out of its {self._seconds:g} seconds")

        try:
            with progress.listening(check):
                yield
        finally:
            self._spent = time.thread_time() - origin
