"""Tells a tap of the space bar, which plays, from holding it down, which pans."""

from PySide6.QtGui import QKeyEvent

_LONGEST_TAP_MS = 400
#: X11 repeats a held key as releases and presses, and Qt does not always mark them as repeats.
_LONGEST_REPEAT_GAP_MS = 60


class SpaceBar:
    def __init__(self) -> None:
        self.is_down = False
        #: Whether the last press may still be, or was, a tap.
        self.is_tap = True
        self._pressed_at = 0
        self._released_at = 0

    def press(self, event: QKeyEvent) -> None:
        is_still_held = not self.is_tap and event.timestamp() - self._released_at < _LONGEST_REPEAT_GAP_MS
        self.is_down = True
        self.is_tap = not (event.isAutoRepeat() or is_still_held)
        self._pressed_at = event.timestamp()

    def release(self, event: QKeyEvent) -> bool:
        """Whether this ends a tap."""
        is_brief = event.timestamp() - self._pressed_at <= _LONGEST_TAP_MS
        self.is_tap = self.is_tap and self.is_down and is_brief and not event.isAutoRepeat()
        self.is_down = self.is_down and event.isAutoRepeat()
        self._released_at = event.timestamp()
        return self.is_tap
