"""Presentation mode: the whole screen, large type, and only the model, the stage, the verdict and a view."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from explorer.ui.registry import MenuAction

if TYPE_CHECKING:
    from explorer.ui.window import Window

_HINT_MS = 6000


def _is_presenting(window: Window) -> bool:
    return window.session.layout.presenting


def _toggle(window: Window) -> None:
    presenting = not _is_presenting(window)
    if presenting and window.session.layout.shows_editor:
        window.trigger("lesson-present")
        return
    window.session.arrange(presenting=presenting, browsing=False)
    window.stage.fit()
    window.stage.active.setFocus()
    if presenting:
        name_the_keys(window)


def name_the_keys(window: Window) -> None:
    window.session.say("Page Down or → advances, B blanks the screen, and Esc ends the presentation.")
    hint = window.banner.notice

    def dismiss_hint() -> None:
        if window.banner.notice is hint:
            window.banner.dismiss()

    def dismiss_at_the_end() -> None:
        if not _is_presenting(window):
            dismiss_hint()

    timer = QTimer(window.banner, singleShot=True)
    following = window.session.layout_changed.connect(dismiss_at_the_end)
    timer.timeout.connect(dismiss_hint)
    timer.timeout.connect(lambda: QObject.disconnect(following))
    timer.timeout.connect(timer.deleteLater)
    timer.start(_HINT_MS)


def _advance(by: int, window: Window) -> None:
    """Through the running lesson if there is one, and else through the layers."""
    session = window.session
    lesson = window.actions_by_name.get("lesson-next" if by > 0 else "lesson-back")
    if lesson is not None and lesson.isEnabled():
        lesson.trigger()
    elif by > 0 and session.phase == 1 and session.layer < session.depth:
        session.play_requested.emit(session.layer + 1)
    else:
        window.trigger("forward" if by > 0 else "back")


ACTIONS = (
    MenuAction(
        "present",
        "View",
        "Presentation mode",
        _toggle,
        ("F11", "Ctrl+Shift+Return"),
        "The whole screen and large type, for a lecture.",
        60,
        checked=_is_presenting,
    ),
    MenuAction(
        "advance", "View", "Advance", lambda window: _advance(1, window), "PgDown", "The next step or layer.", 61
    ),
    MenuAction("go-back", "View", "Go back", lambda window: _advance(-1, window), "PgUp", "", 62),
)
