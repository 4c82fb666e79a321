"""Which commands wait while a lesson's question is open, because they would answer it."""

from explorer.ui.layout_state import LayoutState
from explorer.ui.parts import ActionOf

#: Of the menus below, the commands that tell nothing.
_HARMLESS = (
    "back-out",
    "cancel",
    "recompute",
    "select-all",
    "copy",
    "tool-select",
    "point-next",
    "point-back",
    "toggle",
)
_SETTINGS = ("settings", "reroll", "deeper", "shallower", "stable")
_REVEALING_MENUS = ("Model", "View/Show", "File/Export")
_REVEALING_NAMES = ("workspace-", "export-", "enlarge", "next-tab", "copy-figure", "actual", "bags")


def is_withheld(action: ActionOf, layout: LayoutState) -> bool:
    if not layout.question_open or action.name in _HARMLESS:
        return False
    if action.name in _SETTINGS or action.name.startswith("model "):
        return not layout.allows("settings")
    if action.name == "train":
        return not (layout.allows("settings") and layout.allows("view"))
    if action.name in ("undo", "redo"):
        return not layout.question_aids
    if action.menu.startswith(("Edit", "Graph")):
        return not layout.allows("drawing")
    return action.menu.startswith(_REVEALING_MENUS) or action.name.startswith(_REVEALING_NAMES)
