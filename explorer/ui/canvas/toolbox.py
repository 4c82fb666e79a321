"""The chosen tool, and what it draws with."""

from PySide6.QtCore import QObject, Signal

#: Each tool's key and the line that says how to use it.
TOOLS = {
    "select": ("V", "Double-click to add a node. Shift-click selects a second one. Right-drag pans."),
    "node": ("N", "Click to add a node. Esc goes back to selecting."),
    "edge": ("E", "Drag from one node to another, or to empty space. Esc goes back to selecting."),
    "paint": ("P", "Click nodes to paint them. Paint is an input feature."),
    "erase": ("X", "Click or sweep over nodes and edges to delete them."),
}


class Toolbox(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tool = "select"
        #: None paints the colour off, and leaves new nodes and edges untyped.
        self.colour: str | None = "orange"
        self.node_type: str | None = None
        self.relation: str | None = None

    def choose(self, tool: str) -> None:
        self.tool = tool
        self.changed.emit()

    def dip(self, colour: str | None) -> None:
        self.colour = colour
        self.changed.emit()
