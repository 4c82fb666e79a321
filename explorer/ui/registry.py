"""What a module of `ui.panels` or `ui.menus` lists in `PANELS` or `ACTIONS`. The fields are in `ui.parts`."""

from typing import TYPE_CHECKING

from explorer.ui.parts import ActionOf, PanelOf

if TYPE_CHECKING:
    from explorer.ui.window import Window  # noqa: F401  (ruff misses its use in the bases below)


class Panel(PanelOf["Window"]):
    """A widget that the window builds and places."""


class MenuAction(ActionOf["Window"]):
    """A command, with its menu entry, its keys and its place in the command palette."""
