"""Progress and cancellation, without threading a callback through every function."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from typing import Any

Listener = Callable[[str, float | None], None]

#: A quick call shows nothing. A long one is shown after the first of these times, and refreshed at the second.
DELAY_SECONDS = 1.0
REFRESH_SECONDS = 0.2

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

    def report_the_step(inner_activity: str, inner_fraction: float | None) -> None:
        if outer is not None:
            outer(activity, fraction)

    with listening(report_the_step):
        yield


def in_words(activity: str, fraction: float | None) -> str:
    return f"{activity}…" if fraction is None else f"{activity}: {fraction:.0%}"


def throttled(listener: Listener, delay: float, interval: float) -> Listener:
    """Passes on nothing for `delay` seconds, and then a report every `interval` seconds."""
    due = time.monotonic() + delay

    def pass_on(activity: str, fraction: float | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + interval
            listener(activity, fraction)

    return pass_on


class _TerminalLine:
    """One line of standard error, written over again and again."""

    def __init__(self) -> None:
        self._length = 0

    def show(self, activity: str, fraction: float | None) -> None:
        text = in_words(activity, fraction)[: shutil.get_terminal_size().columns - 1]
        print(f"\r{text:{self._length}}", end="", file=sys.stderr, flush=True)
        self._length = len(text)

    def clear(self) -> None:
        if self._length:
            print(f"\r{'':{self._length}}\r", end="", file=sys.stderr, flush=True)


class _NotebookBar:
    """An output of the running cell, which needs no widget extension."""

    def __init__(self) -> None:
        self._output: Any = None

    def show(self, activity: str, fraction: float | None) -> None:
        from IPython.display import display

        value = "" if fraction is None else f' value="{fraction:.3f}"'
        words = in_words(activity, fraction)
        bar = {"text/plain": words, "text/html": f"<progress{value}></progress> {escape(words)}"}
        if self._output is None:
            self._output = display(bar, raw=True, display_id=True)
        else:
            self._output.update(bar, raw=True)

    def clear(self) -> None:
        if self._output is not None:
            self._output.update({"text/plain": "", "text/html": ""}, raw=True)


def _indicator() -> _NotebookBar | _TerminalLine | None:
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return _NotebookBar()
    if sys.stderr is not None and sys.stderr.isatty():
        return _TerminalLine()
    return None


@contextmanager
def displayed() -> Iterator[None]:
    """Show progress in a notebook or a terminal, unless something listens already, as the window does."""
    indicator = _indicator() if _listener.get() is None else None
    if indicator is None:
        yield
        return
    try:
        with listening(throttled(indicator.show, DELAY_SECONDS, REFRESH_SECONDS)):
            yield
    finally:
        indicator.clear()
