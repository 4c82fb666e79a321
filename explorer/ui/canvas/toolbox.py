"""The chosen tool, and what it draws with."""

from PySide6.QtCore import QObject, Signal

#: Each tool's key and the line that says how to use it.
TOOLS = {
    "select": ("V", "Double-click to add a node. Shift-click selects a second one. Right-drag pans."),
    "node": ("N", "Click to add a node. Shift-click selects; Esc puts the tool away."),
    "edge": ("E", "Drag from a node to another, or to empty space. Shift-click selects."),
    "paint": ("P", "Click nodes to paint their input. Shift-click selects."),
    "erase": ("X", "Click or sweep over nodes and edges to delete them. Shift-click selects."),
}


class Toolbox(QObject):
    changed = Signal()
    hint_changed = Signal()
    #: A Shift-click, in either graph.
    selecting = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tool = "select"
        #: None paints the colour off, and leaves new nodes and edges untyped.
        self.colour: str | None = "orange"
        self.node_type: str | None = None
        self.relation: str | None = None
        self._next_step = ""

    @property
    def hint(self) -> str:
        """What the next click does."""
        return self._next_step or TOOLS[self.tool][1]

    def announce(self, next_step: str) -> None:
        """Replaces the tool's hint while a gesture waits for another click."""
        if next_step != self._next_step:
            self._next_step = next_step
            self.hint_changed.emit()

    def choose(self, tool: str) -> None:
        self.tool = tool
        self.changed.emit()

    def dip(self, colour: str | None) -> None:
        self.colour = colour
        self.changed.emit()
