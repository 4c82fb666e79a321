"""Turns the mouse into edits. A gesture is a generator that is sent each new point, and None on release."""

from collections.abc import Generator
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from explorer.graph import edits
from explorer.prose import shortened
from explorer.scene.items import Boxes, Lines
from explorer.scene.palette import class_name, translucent
from explorer.ui.canvas.surface import Surface
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.session import Session
from explorer.ui.widgets import tooltip
from explorer.views import all_views
from explorer.workspace import editing

Gesture = Generator[None, QPointF | None, None]
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_SLACK = 4


class Canvas(Surface):
    rename_requested = Signal()
    menu_requested = Signal(object)

    def __init__(self, session: Session, side: int, toolbox: Toolbox) -> None:
        super().__init__(session, side)
        self.toolbox = toolbox
        self._gesture: Gesture | None = None
        #: The node that was clicked with the edge tool, and waits for a second.
        self._edge_start: int | None = None
        self._own_edit = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"Graph {'AB'[side]}")
        toolbox.changed.connect(self.interrupt)
        session.document_changed.connect(self._document_changed)

    def _number(self, node: int) -> int:
        return node + self.session.document.offset(self.side)

    def _document_changed(self) -> None:
        # Undo, or a job that finishes, may take away the very nodes that a gesture holds.
        if not self._own_edit:
            self.interrupt()

    def interrupt(self) -> None:
        if self._gesture is not None and not self._own_edit:
            self._gesture.close()
        self._gesture, self._edge_start, self.sketch = None, None, []
        drawing = self.toolbox.tool != "select"
        self.setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.update()

    def _feed(self, point: QPointF | None, starting: bool = False) -> None:
        gesture, self._own_edit = self._gesture, True
        try:
            with suppress(StopIteration):
                if gesture is not None:
                    gesture.send(point)
        finally:
            self._own_edit = False
        if point is None and not starting:
            self._gesture = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            return
        if self.session.side != self.side:
            self.session.side = self.side
            self.session.selection_changed.emit()
        point, modifiers = event.position(), event.modifiers()
        if event.button() != Qt.MouseButton.LeftButton or modifiers & Qt.KeyboardModifier.AltModifier:
            self._gesture = self._pan(point, event.button() == Qt.MouseButton.RightButton)
        elif self.toolbox.tool == "select":
            self._gesture = self._select(point, bool(modifiers & _ADDING))
        elif self.toolbox.tool in ("node", "edge"):
            self._gesture = self._place(point) if self.toolbox.tool == "node" else self._connect(point)
        else:
            self._gesture = self._sweep(point)
        self._feed(None, starting=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            self._feed(event.position())
            return
        node = self.node_at(event.position())
        self.session.set_hover(() if node is None else (self._number(node),))
        self.setToolTip("" if node is None else tooltip(self._describe(node)))
        if self._edge_start is not None:
            self._sketch_edge(self._edge_start, event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._feed(event.position())
            self._feed(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if self.toolbox.tool != "select" or not plain or self._view_takes_clicks():
            self.mousePressEvent(event)
        elif self.node_at(event.position()) is None:
            self._add_node(event.position())
        else:
            self.rename_requested.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.session.set_hover(())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def _describe(self, node: int) -> str:
        graph = self.graph
        columns = {**({"type": graph.node_types} if graph.node_types else {}), **graph.node_data}
        values = [(name, column.text(node)) for name, column in list(columns.items())[:8]]
        lines = [graph.names[node], *(f"{name}: {value}" for name, value in values if value is not None)]
        lines += [f"class {class_name(self.look.classes[node])}"] * self.look.show_classes
        return "\n".join(shortened(line, 60) for line in lines)

    def _add_node(self, point: QPointF) -> None:
        place = self.camera.to_world(point.x(), point.y())
        document = editing.add_node(self.session.document, self.side, place, self.toolbox.node_type)
        self.session.edit(document, "Add node", ())

    def _view_takes_clicks(self) -> bool:
        view = all_views().get(self.session.tab)
        return view is not None and view.on_canvas_click is not None

    def _click(self, node: int) -> None:
        """The open view may want the click, as when anchors are placed."""
        session, view = self.session, all_views().get(self.session.tab)
        if view is not None and view.on_canvas_click is not None:
            options = {option.name: option.default for option in view.options} | session.view_options.get(view.name, {})
            changes = view.on_canvas_click(session.document.whole, session.settings, options, node)
            if changes is not None:
                session.change_settings(f"Edit {view.title.lower()}", **changes)
                return
        session.select([node])

    def _pan(self, start: QPointF, with_menu: bool) -> Gesture:
        camera, moved = self.camera, False
        while (point := (yield)) is not None:
            moved = moved or (point - start).manhattanLength() > _SLACK
            if moved:
                self.move_camera(camera.moved(point.x() - start.x(), point.y() - start.y()))
        if with_menu and not moved:
            node = self.node_at(start)
            if node is None and (edge := self.edge_at(start)) is not None:
                self.session.select((), (self.side, edge))
            elif node is not None and self._number(node) not in self.session.selection:
                self.session.select([self._number(node)])
            self.menu_requested.emit(self.mapToGlobal(start.toPoint()))

    def _select(self, start: QPointF, adding: bool) -> Gesture:
        node, selection = self.node_at(start), self.session.selection
        if node is None:
            yield from self._band(start, selection if adding else ())
        elif not adding:
            yield from self._move(start, node)
        elif (number := self._number(node)) in selection:
            self.session.select(other for other in selection if other != number)
        else:
            self.session.select((*selection, number))

    def _move(self, start: QPointF, node: int) -> Gesture:
        selected = self.local(self.session.selection)
        nodes, offset = selected if node in selected else np.array([node]), None
        try:
            while (point := (yield)) is not None:
                if offset is not None or (point - start).manhattanLength() > _SLACK:
                    offset = np.array([point.x() - start.x(), point.y() - start.y()]) / self.camera.scale
                    self.drag(nodes, offset)
            if offset is None:
                self._click(self._number(node))
            elif self.focus is not None:
                self.focus[1][nodes] += offset
            else:
                self.session.edit(editing.move(self.session.document, nodes + self._number(0), offset), "Move nodes")
        finally:
            self.end_drag()

    def _band(self, start: QPointF, kept: tuple[int, ...]) -> Gesture:
        rect, accent = QRectF(start, start), self.session.theme.accent
        while (point := (yield)) is not None:
            rect = QRectF(start, point).normalized()
            self.sketch = [Boxes(np.array([rect.getRect()]), translucent(accent, 0.12), accent)]
            self.update()
        self.sketch = []
        if rect.width() + rect.height() > _SLACK:
            self.session.select((*kept, *(self.nodes_in(rect) + self._number(0)).tolist()))
        elif (edge := self.edge_at(start)) is not None:
            self.session.select((), (self.side, edge))
        else:
            self.session.select(kept)
        self.update()

    def _place(self, start: QPointF) -> Gesture:
        if (node := self.node_at(start)) is None:
            self._add_node(start)
        else:
            yield from self._move(start, node)

    def _sketch_edge(self, node: int, point: QPointF) -> None:
        ends = [*self.camera.to_screen(self.positions[node]), point.x(), point.y()]
        self.sketch = [Lines(np.array([ends]), self.session.theme.accent, 2, (3, 2))]
        self.update()

    def _connect(self, start: QPointF) -> Gesture:
        """Drag between nodes, or click one and then the other. Out and back again makes a loop."""
        waiting, self._edge_start = self._edge_start, None
        source, end, left = self.node_at(start) if waiting is None else waiting, start, False
        fresh = source is None
        if source is None:
            self._add_node(start)
            source = self.graph.node_count - 1
        while (point := (yield)) is not None:
            end, under = point, self.node_at(point)
            left = left or (point - self.point_of(source)).manhattanLength() > 2 * self.radius + 12
            self.session.set_hover(() if under is None else (self._number(under),))
            self._sketch_edge(source, point)
        self.sketch = []
        self.update()
        target, document = self.node_at(end), self.session.document
        if target == source and not left:
            self._edge_start = source if waiting is None and not fresh else None
        elif self.rect().contains(end.toPoint()):
            if target is None:
                place, target = self.camera.to_world(end.x(), end.y()), self.graph.node_count
                document = editing.add_node(document, self.side, place, self.toolbox.node_type)
            ends = [self._number(source), self._number(target)]
            self.session.edit(editing.join(document, ends, self.toolbox.relation), "Add edge")

    def _sweep(self, start: QPointF) -> Gesture:
        """Paint or erase all that the mouse passes over, as one undo step."""
        session, painting = self.session, self.toolbox.tool == "paint"
        first, last = session.document, None
        point: QPointF | None = start
        while point is not None:
            node, document = self.node_at(point), session.document
            if node is not None and painting and node != last:
                document, last = editing.paint(document, [self._number(node)], self.toolbox.colour), node
            elif node is not None and not painting:
                document = editing.remove_nodes(document, [self._number(node)])
            elif not painting and (edge := self.edge_at(point)) is not None:
                document = editing.with_graph(document, self.side, edits.remove_edges(self.graph, [edge]))
            session.edit(document, "Paint" if painting else "Erase", amend=session.document is not first)
            previous = point
            while (point := (yield)) is not None and (point - previous).manhattanLength() < _SLACK:
                pass
