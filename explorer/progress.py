"""Progress and cancellation, without threading a callback through every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(activity: str, fraction: float | None = None) -> None:
    """Say what a long loop is doing. Cheap to call; raises `Cancelled` if the job was stopped."""
    listener = _listener.get()
    if listener is not None:
        listener(activity, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def step(activity: str, fraction: float | None = None) -> Iterator[None]:
    """One of many steps. What is reported within it can still be cancelled, but shows as this."""
    report(activity, fraction)
    outer = _listener.get()
    with listening(lambda *_: outer(activity, fraction) if outer else None):
        yield
