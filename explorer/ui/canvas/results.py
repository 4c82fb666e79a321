"""The classes, causes and messages that the canvases show, fetched when they are first wanted."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QObject, Signal

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.scene.motion.messages import Messages, messages_of
from explorer.scene.palette import ClassStyles
from explorer.ui.session import Session
from explorer.worker import canvas_queries
from explorer.worker.canvas_queries import Partitions, partitions_of


class Results(QObject):
    """Each getter gives None while the worker is at it, and `arrived` follows. Small graphs need no worker."""

    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.partitions = Partitions(ClassStyles(), None, {})
        self._causes: dict[int, Array] = {}
        self._messages: dict[Hashable, Messages] = {}
        self._quick_run: Run | None = None
        self._analysis: Hashable = None
        #: What each query was last asked for.
        self._asked: dict[Callable[..., Any], Hashable] = {}
        self._failed: set[Callable[..., Any]] = set()

    @property
    def has_failed(self) -> bool:
        return canvas_queries.partitions in self._failed

    def forget(self) -> None:
        self.partitions = self.partitions._replace(classes={})
        self._causes = {}
        self._messages = {}
        self._asked = {}
        self._failed = set()
        self._analysis = None

    def _keep_current(self) -> None:
        session = self._session
        analysis = session.document.graphs, session.settings, session.colouring
        if analysis != self._analysis:
            self.forget()
            self._analysis = analysis
            try:
                self._quick_run = canvas_queries.quick_run(session.request())
            except ExplorerError:
                self._quick_run = None

    def _ask(self, query: Callable[..., Any], subject: Hashable, store: Callable[[Any], object], activity: str) -> None:
        if query in self._failed or self._asked.get(query) == subject:
            return
        asked = self._asked
        asked[query] = subject

        def is_current() -> bool:
            return asked is self._asked and asked.get(query) == subject

        def done(result: Any) -> None:
            if is_current():
                store(result)
                self.arrived.emit()

        def failed(*_: object) -> None:
            # The verdict says what is wrong.
            if is_current():
                self._failed.add(query)
                self.arrived.emit()

        priority = 2 if query is canvas_queries.causes else 0
        more = {"failed": failed, "cancelled": failed, "key": (self, query), "priority": priority, "activity": activity}
        self._session.ask(query, self._session.request(), done=done, **more)

    def classes(self, layer: int) -> Array | None:
        """At the current layer or the one before."""
        self._keep_current()
        if layer not in self.partitions.classes and self._quick_run is not None:
            try:
                self.partitions = partitions_of(self._quick_run, range(max(layer - 1, 0), self._session.layer + 1))
            except ExplorerError:
                self._quick_run = None
        if layer not in self.partitions.classes:
            self._ask(canvas_queries.partitions, self._session.layer, self._store_partitions, "Refining colours")
        return self.partitions.classes.get(layer)

    def _store_partitions(self, partitions: Partitions) -> None:
        self.partitions = partitions

    def causes(self) -> Array | None:
        self._keep_current()
        layer = self._session.layer
        if layer not in self._causes:
            self._ask(canvas_queries.causes, layer, lambda found: self._causes.update({layer: found}), "Finding causes")
        return self._causes.get(layer)

    def messages(self) -> Messages | None:
        self._keep_current()
        subject = self._session.layer, self._session.selection

        def store(messages: Messages) -> None:
            self._messages = {subject: messages}

        if subject not in self._messages:
            if self._quick_run is None:
                self._ask(canvas_queries.messages, subject, store, "Following the messages")
            else:
                store(messages_of(self._quick_run, *subject))
        return self._messages.get(subject)
