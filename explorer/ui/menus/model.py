"""The Model menu, and the timeline's keys."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from explorer.models.settings import STABLE
from explorer.ui.model_menu import choose_preset, presets
from explorer.ui.registry import MenuAction

if TYPE_CHECKING:
    from explorer.ui.window import Window


def _choose(title: str, window: Window) -> None:
    choose_preset(window.session, title)


def _step(by: int, window: Window) -> None:
    session = window.session
    if by == 1 and session.phase < 1:
        by = 0  # the layer that is under way is the next one
    window.timeline.player.stop()
    session.set_layer(min(max(session.layer + by, 0), session.depth))


def _can_set_depth(window: Window) -> bool:
    return not window.session.has_own_model


def _deepen(by: int, window: Window) -> None:
    window.session.change_settings("Change layers", layers=max(window.session.depth + by, 0))


def _toggle_stable(window: Window) -> None:
    session = window.session
    session.change_settings("Change layers", layers=session.depth if session.settings.layers == STABLE else STABLE)


def _toggle_settings(window: Window) -> None:
    layout = window.session.layout
    if layout.settings_open and layout.enlarged is None:
        window.session.arrange(settings_open=False)
    else:
        window.session.show_settings()


def _reroll(window: Window) -> None:
    window.session.change_settings("Reroll", seed=(window.session.settings.seed + 1) % 2**31)


ACTIONS = (
    *(
        MenuAction(
            f"model {title}", f"Model/{model.family.title}", title, partial(_choose, title), tip=model.summary, rank=10
        )
        for title, (model, _) in presets().items()
    ),
    MenuAction(
        "settings",
        "Model",
        "Model settings",
        _toggle_settings,
        ("Ctrl+,", "Ctrl+M"),
        "Its options, weights, seed and input.",
        11,
        checked=lambda window: window.session.layout.settings_open,
        icon="settings",
    ),
    MenuAction("reroll", "Model", "Reroll the weights", _reroll, "R", "Go on to the next seed.", 12, icon="reroll"),
    MenuAction("deeper", "Model", "One layer more", partial(_deepen, 1), "]", rank=20, enabled=_can_set_depth),
    MenuAction("shallower", "Model", "One layer fewer", partial(_deepen, -1), "[", rank=21, enabled=_can_set_depth),
    MenuAction(
        "stable",
        "Model",
        "Layers until stable",
        _toggle_stable,
        "S",
        "As many as still change the partition.",
        22,
        _can_set_depth,
        checked=lambda window: window.session.settings.layers == STABLE,
    ),
    MenuAction(
        "play",
        "Model",
        "Play through the layers",
        lambda window: window.timeline.toggle_play(),
        "Space",
        rank=30,
        checked=lambda window: window.timeline.player.isActive(),
        canvas_only=True,
        icon="play",
    ),
    MenuAction("forward", "Model", "Next layer", partial(_step, 1), "Right", rank=31, icon="next"),
    MenuAction("back", "Model", "Previous layer", partial(_step, -1), "Left", rank=32, icon="previous"),
    MenuAction("first-layer", "Model", "First layer", partial(_step, -(2**31)), "Home", rank=33, icon="first"),
    MenuAction("last-layer", "Model", "Last layer", partial(_step, 2**31), "End", rank=34),
    MenuAction("recompute", "Model", "Compute again", lambda window: window.session.recompute(), "F5", rank=80),
    MenuAction(
        "cancel", "Model", "Cancel the running job", lambda window: window.status.cancel_work(), "Ctrl+.", rank=81
    ),
)
