"""Plays the layers: moves the session's layer and phase with the clock."""

import math
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from explorer.scene.motion.messages import MAX_NODES
from explorer.ui.session import Session

_FRAME_MS = 16
#: Long enough to read a layer's two captions.
_NARRATED_SECONDS = 6.5
#: How long a layer lasts when no message moves, and the longest that playing all of them may take.
_STILL_SECONDS, _TOTAL_SECONDS = 0.9, 30.0
#: The share of a layer's time for which its result rests before the next one starts.
_REST = 0.12


def position_of(session: Session) -> float:
    """The place on the timeline, in layers: 1.5 is halfway through layer 2."""
    return max(session.layer - 1 + session.phase, 0)


def go_to(session: Session, position: float) -> None:
    layer = math.ceil(position)
    session.set_layer(layer, 1 - (layer - position))


class Player(QObject):
    """Anything else that the user does ends the motion at once, with the layer finished."""

    toggled = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        #: Counted in layers like a position, but it runs on while a finished layer rests.
        self._clock = 0.0
        self._last_layer = 0
        self._last_tick = 0.0
        self._is_advancing = False
        session.play_toggled.connect(self.toggle)
        session.play_requested.connect(self.play_layer)
        session.layer_changed.connect(self._moved_by_others)
        for signal in (session.selection_changed, session.document_changed):
            signal.connect(self._interrupt)

    def isActive(self) -> bool:
        return self._timer.isActive()

    def stop(self) -> None:
        """Pause where it is."""
        if self.isActive():
            self._timer.stop()
            self.toggled.emit()

    def toggle(self) -> None:
        session = self._session
        if self.isActive():
            self.stop()
        elif position_of(session) < session.depth:
            self._start(position_of(session), session.depth)
        else:
            self._start(0, session.depth)

    def play_layer(self, layer: int) -> None:
        if self._session.motion:
            self._start(max(layer - 1, 0), layer)
        else:
            self.stop()
            self._session.set_layer(layer)

    def _start(self, position: float, last_layer: int) -> None:
        whole, phase = divmod(position, 1)
        self._clock = whole + phase * (1 - _REST)
        self._last_layer = last_layer
        self._last_tick = monotonic()
        self._timer.start()
        self.toggled.emit()
        self.advance(_FRAME_MS / 1000)

    def _moved_by_others(self) -> None:
        if not self._is_advancing:
            self.stop()

    def _interrupt(self) -> None:
        if self.isActive() and not self._is_advancing:
            self.stop()
            self._session.set_layer(self._session.layer)

    def _layer_seconds(self) -> float:
        session = self._session
        has_messages = session.motion and (session.document.node_count <= MAX_NODES or bool(session.selection))
        return min(_NARRATED_SECONDS if has_messages else _STILL_SECONDS, _TOTAL_SECONDS / max(session.depth, 1))

    def _tick(self) -> None:
        now = monotonic()
        seconds = now - self._last_tick
        self._last_tick = now
        self.advance(seconds)

    def advance(self, seconds: float) -> None:
        session = self._session
        layer_seconds = self._layer_seconds()
        self._clock += seconds / layer_seconds
        last_layer = min(self._last_layer, session.depth)
        whole, share = divmod(self._clock, 1)
        position = whole
        if session.motion and layer_seconds > _STILL_SECONDS:
            position += min(share / (1 - _REST), 1)
        self._is_advancing = True
        try:
            go_to(session, min(position, last_layer))
        finally:
            self._is_advancing = False
        if position >= last_layer:
            self.stop()
