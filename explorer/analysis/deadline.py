"""A time limit on any work that reports its progress."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from explorer import progress
from explorer.errors import UndecidedError


@contextmanager
def within(seconds: float) -> Iterator[None]:
    outside, deadline = copy_context(), time.monotonic() + seconds

    def listen(activity: str, fraction: float | None) -> None:
        outside.run(progress.report, activity, fraction)
        if time.monotonic() > deadline:
            raise UndecidedError(f"it ran past its limit of {seconds:g} seconds")

    with progress.listening(listen):
        yield
