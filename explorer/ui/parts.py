"""Finds the window's parts: every module of `ui.panels` and `ui.menus` that lists `PANELS` or `ACTIONS`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from explorer.discovery import declared_in

if TYPE_CHECKING:
    from PySide6.QtGui import QKeySequence
    from PySide6.QtWidgets import QWidget

#: The window is built from these parts, so they cannot import it. `ui.registry` fills it in.
Host = TypeVar("Host")

MENUS = ("File", "Edit", "Graph", "Model", "View", "Lessons", "Help")


@dataclass(frozen=True)
class PanelOf(Generic[Host]):
    name: str
    title: str
    #: Called once, when the panel is first needed.
    build: Callable[[Host], QWidget]
    #: A tab among the views, a form above them, the verdict, or a page that the window places by its name.
    place: Literal["tabs", "form", "verdict", "page"] = "tabs"
    #: Where it always shows. Without any, it shows only when it is asked for.
    workspaces: tuple[str, ...] = ()
    #: Orders it among its neighbours, views included.
    rank: int = 50
    summary: str = ""


@dataclass(frozen=True)
class ActionOf(Generic[Host]):
    name: str
    #: One of `MENUS`, or "Menu/Submenu".
    menu: str
    title: str
    run: Callable[[Host], object]
    keys: str | QKeySequence.StandardKey | tuple[str | QKeySequence.StandardKey, ...] = ()
    tip: str = ""
    #: Orders the menu. A line separates each ten from the next.
    rank: int = 50
    enabled: Callable[[Host], object] | None = None
    #: Makes it an entry with a tick.
    checked: Callable[[Host], object] | None = None
    #: Whether its keys work only on the canvas, because lists and buttons need them too.
    canvas_only: bool = False
    icon: str = ""


def _listed(name: str) -> list[Any]:
    found = declared_in("explorer.ui.menus", name) + declared_in("explorer.ui.panels", name)
    return sorted(found, key=lambda part: part.rank)


@cache
def all_panels() -> dict[str, PanelOf]:
    return {panel.name: panel for panel in _listed("PANELS")}


@cache
def all_actions() -> dict[str, ActionOf]:
    return {action.name: action for action in _listed("ACTIONS")}
