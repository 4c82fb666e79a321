"""The View menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.scene.palette import DARK, LIGHT
from explorer.ui import preferences
from explorer.ui.menus.edit import has_selection
from explorer.ui.menus.file import has_nodes
from explorer.ui.registry import MenuAction
from explorer.ui.session import WORKSPACES
from explorer.ui.widgets import ask_text
from explorer.views import all_views
from explorer.workspace import editing

if TYPE_CHECKING:
    from explorer.ui.window import Window


def _show(tab: str | None, workspace: str | None, window: Window) -> None:
    window.session.show_tab(tab, workspace)


def _is_in(workspace: str, window: Window) -> bool:
    return window.session.workspace == workspace


def _next_tab(window: Window) -> None:
    names = window.tabs.names
    window.session.show_tab(names[(names.index(window.session.tab) + 1) % len(names)])


def _enlarge(part: str, window: Window) -> None:
    """The same part again shares the room."""
    again = window.session.layout.enlarged == part
    window.session.arrange(enlarged=None if again else part, browsing=False)


def _toggle_below(window: Window) -> None:
    window.session.arrange(view_below=not window.session.layout.view_below, enlarged=None, browsing=False)


def _find(window: Window) -> None:
    text = ask_text(window, "Find node", "Its name, or part of it")
    if text:
        found = editing.find_nodes(window.session.document, text)
        if not found:
            raise ExplorerError(f"no node's name holds “{text}”")
        window.session.select(found)
        window.stage.zoom_to((found[0],))


def _focus(window: Window) -> None:
    session, document = window.session, window.session.document
    wanted_hops = max(session.layer, 1)
    for side, nodes in editing.by_side(document, session.selection):
        graph = document.graphs[side]

        def done(found: tuple[Array, Array, int], side: int = side) -> None:
            near, places, hops = found
            if len(near) == document.graphs[side].node_count:
                session.say("Every node is within one hop of the selection, so there is nothing to leave out.")
            elif session.document.graphs == document.graphs:
                window.stage.canvases[side].show_focus(near, places, hops, wanted_hops)

        arguments = graph, nodes, wanted_hops
        session.start(editing.neighbourhood_layout, *arguments, done=done, activity="Laying out", key=("focus", side))


def _toggle_colouring(window: Window) -> None:
    window.session.set_look(colouring="ideal" if window.session.colouring == "actual" else "actual")


def _toggle_motion(window: Window) -> None:
    window.session.motion = not window.session.motion
    preferences.remember(motion=window.session.motion)


def _toggle_class_labels(window: Window) -> None:
    window.session.set_look(class_labels=not window.session.class_labels)


def _toggle_theme(window: Window) -> None:
    window.session.set_look(theme=LIGHT if window.session.theme == DARK else DARK)
    preferences.remember(theme=window.session.theme.name)


ACTIONS = (
    *(
        MenuAction(
            f"workspace-{name}",
            "View",
            name,
            partial(_show, None, name),
            f"Ctrl+{number}",
            f"The {name} workspace.",
            10,
            checked=partial(_is_in, name),
        )
        for number, name in enumerate(WORKSPACES, 1)
    ),
    *(
        MenuAction(
            f"view-{view.name}", "View/Show", view.title, partial(_show, view.name, None), tip=view.summary, rank=20
        )
        for view in all_views().values()
        if view.workspaces
    ),
    MenuAction("next-tab", "View", "Next tab", _next_tab, ("Ctrl+]", QKeySequence.StandardKey.NextChild), rank=21),
    MenuAction(
        "enlarge",
        "View",
        "Enlarge the view",
        partial(_enlarge, "view"),
        ("F9", "Ctrl+Shift+E"),
        "It takes the canvas's room too.",
        22,
        checked=lambda window: window.session.layout.enlarged == "view",
        icon="enlarge",
    ),
    MenuAction(
        "enlarge-canvas",
        "View",
        "Enlarge the canvas",
        partial(_enlarge, "graph"),
        ("Shift+F9", "Ctrl+Shift+G"),
        "It takes the view's room too.",
        23,
        checked=lambda window: window.session.layout.enlarged == "graph",
    ),
    MenuAction("fit", "View", "Fit to the window", lambda window: window.stage.fit(), "F", rank=30, icon="fit"),
    MenuAction(
        "zoom-in", "View", "Zoom in", lambda window: window.stage.active.zoom(1.3), ("+", "=", "Ctrl++"), rank=31
    ),
    MenuAction(
        "zoom-out", "View", "Zoom out", lambda window: window.stage.active.zoom(1 / 1.3), ("-", "Ctrl+-"), rank=32
    ),
    MenuAction("find-node", "View", "Find node…", _find, "Ctrl+F", "By its name.", 33, has_nodes),
    MenuAction(
        "focus",
        "View",
        "Focus on the neighbourhood",
        _focus,
        "H",
        "Show only the nodes within as many hops as the current layer, or fewer if those reach all.",
        34,
        has_selection,
    ),
    MenuAction(
        "actual",
        "View",
        "Colour by actual classes",
        _toggle_colouring,
        "C",
        "What these weights keep apart.",
        40,
        lambda window: not window.session.has_own_model,
        checked=lambda window: window.session.colouring == "actual",
    ),
    MenuAction(
        "dark", "View", "Dark theme", _toggle_theme, rank=41, checked=lambda window: window.session.theme == DARK
    ),
    MenuAction(
        "view-below",
        "View",
        "View below the graph",
        _toggle_below,
        "F8",
        "For a wide graph or a wide view.",
        24,
        checked=lambda window: window.session.layout.view_below,
        icon="below",
    ),
    MenuAction(
        "class-labels",
        "View",
        "Class labels",
        _toggle_class_labels,
        tip="Write c0, c1, … beside the nodes.",
        rank=40,
        checked=lambda window: window.session.class_labels,
    ),
    MenuAction(
        "motion", "View", "Animate the messages", _toggle_motion, rank=42, checked=lambda window: window.session.motion
    ),
    MenuAction("reset-layout", "View", "Reset the layout", lambda window: window.reset_layout(), rank=51),
)
