"""Turns the mouse into edits. A gesture is a generator that is sent each new point, and None on release."""

import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from explorer.graph import edits
from explorer.prose import listed, shortened
from explorer.scene.items import Boxes, Lines
from explorer.scene.legend import used_levels
from explorer.scene.palette import class_name, translucent
from explorer.ui.canvas.key import ALL_RELATIONS
from explorer.ui.canvas.space_bar import SpaceBar
from explorer.ui.canvas.surface import Surface
from explorer.ui.canvas.toolbox import Toolbox
from explorer.ui.session import Session
from explorer.ui.widgets import tooltip
from explorer.views import all_views
from explorer.workspace import editing

Gesture = Generator[None, QPointF | None, None]
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_SLACK = 4
#: A wheel turns in multiples of this, even one of high resolution. Fingers on a touchpad move by any amount.
_WHEEL_STEP = 15
#: Scrolling that follows a swipe so soon is still that swipe.
_SWIPE_SECONDS = 0.3
_ZOOM_PER_TURN = 1.0015
_MAX_RELATIONS_LISTED = 300
_MAX_RELATIONS_IN_TIP = 6


def _is_space(event: QKeyEvent) -> bool:
    return event.key() == Qt.Key.Key_Space and not event.modifiers()


class Canvas(Surface):
    rename_requested = Signal()
    menu_requested = Signal(object)
    relation_chosen = Signal()

    def __init__(self, session: Session, side: int, toolbox: Toolbox) -> None:
        super().__init__(session, side)
        self.toolbox = toolbox
        self._gesture: Gesture | None = None
        #: The node that was clicked with the edge tool, and waits for a second.
        self._edge_start: int | None = None
        self._own_edit = False
        self._space = SpaceBar()
        self._last_swipe = -np.inf
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"Graph {'AB'[side]}")
        toolbox.changed.connect(self.interrupt)
        toolbox.selecting.connect(self._select_edge_start)
        session.document_changed.connect(self._document_changed)
        session.opened.connect(lambda: self.choose_relation(None))

    def _number(self, node: int) -> int:
        return node + self.session.document.offset(self.side)

    def _document_changed(self) -> None:
        # Undo, or a job that finishes, may take away the very nodes that a gesture holds.
        if not self._own_edit:
            self.interrupt()

    def interrupt(self) -> None:
        if self._gesture is not None and not self._own_edit:
            self._gesture.close()
        self._gesture = None
        self._wait_at(None)
        self.sketch = []
        self._show_cursor()
        self.update()

    def _wait_at(self, node: int | None) -> None:
        """Start an edge at this node, which the next click ends; or with None, give that up."""
        self._edge_start = node
        if node is None:
            self.toolbox.announce("")
        else:
            name = shortened(self.graph.captions[node], 16)
            self.toolbox.announce(f"The next click draws an edge from {name}. Shift-click compares; Esc cancels.")

    @property
    def empty_hint(self) -> str:
        if self.toolbox.tool in ("paint", "erase"):
            return "There are no nodes. Press Esc, and double-click to add one."
        return super().empty_hint

    def _show_cursor(self, over_key: bool = False) -> None:
        if self._space.is_down:
            self.setCursor(Qt.CursorShape.OpenHandCursor)
        elif over_key:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        elif self.toolbox.tool == "select":
            self.setCursor(Qt.CursorShape.ArrowCursor)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor)

    def _feed(self, point: QPointF | None, starting: bool = False) -> None:
        self._own_edit = True
        try:
            with suppress(StopIteration):
                if self._gesture is not None:
                    self._gesture.send(point)
        finally:
            self._own_edit = False
        if point is None and not starting:
            self._gesture = None

    def choose_relation(self, relation: str | None) -> None:
        """Its edges stay lit and the rest go quiet."""
        if relation != self.relation:
            self.relation = relation
            self.relation_chosen.emit()

    def _click_key(self, relation: str, point: QPointF) -> None:
        if relation != ALL_RELATIONS:
            self.choose_relation(None if relation == self.relation else relation)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("All relations", lambda: self.choose_relation(None))
        for name in sorted(name for _, name in used_levels(self.graph.relations)[:_MAX_RELATIONS_LISTED]):
            menu.addAction(shortened(name, 60).replace("&", "&&"), partial(self.choose_relation, name))
        menu.popup(self.mapToGlobal(point.toPoint()))

    def _gesture_for(self, event: QMouseEvent) -> Gesture:
        point, modifiers = event.position(), event.modifiers()
        if self._space.is_down:
            self._space.is_tap = False
            return self._pan(point, with_menu=False)
        if event.button() != Qt.MouseButton.LeftButton or modifiers & Qt.KeyboardModifier.AltModifier:
            return self._pan(point, with_menu=event.button() == Qt.MouseButton.RightButton)
        if modifiers & _ADDING:
            self.toolbox.selecting.emit()
            return self._select(point, adding=True)
        match self.toolbox.tool:
            case "select":
                return self._select(point, adding=False)
            case "node":
                return self._place(point)
            case "edge":
                return self._connect(point, may_wait=event.type() != QEvent.Type.MouseButtonDblClick)
        return self._sweep(point)

    def _select_edge_start(self) -> None:
        """A click that a Shift-click follows was meant to select, and not to start an edge."""
        if self._edge_start is not None:
            self.session.select([self._number(self._edge_start)])
            self.interrupt()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            return
        if self.session.side != self.side:
            self.session.side = self.side
            if not event.modifiers() & _ADDING:
                self.toolbox.changed.emit()  # ends an edge that was begun in the other graph
            self.session.selection_changed.emit()
        relation = self.key.relation_at(event.position())
        if relation is not None and event.button() == Qt.MouseButton.LeftButton:
            self._click_key(relation, event.position())
            return
        self._gesture = self._gesture_for(event)
        self._feed(None, starting=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            self._feed(event.position())
            return
        self._show_cursor(over_key=self.key.relation_at(event.position()) is not None)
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
        is_taken = (
            self._space.is_down or self._view_takes_clicks() or self.key.relation_at(event.position()) is not None
        )
        if self.toolbox.tool != "select" or not plain or is_taken:
            self.mousePressEvent(event)
        elif self.node_at(event.position()) is None:
            self._add_node(event.position())
        else:
            self.rename_requested.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.session.set_hover(())

    def _is_swipe(self, event: QWheelEvent) -> bool:
        """Whether two fingers scroll, and no wheel. Not every system says so."""
        turn = event.angleDelta()
        if event.phase() != Qt.ScrollPhase.NoScrollPhase or turn.x() or turn.y() % _WHEEL_STEP:
            return True
        return time.monotonic() - self._last_swipe < _SWIPE_SECONDS

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Windows reports a pinch as scrolling with Ctrl held.
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier or not self._is_swipe(event):
            self.zoom(_ZOOM_PER_TURN ** event.angleDelta().y(), event.position())
            return
        self._last_swipe = time.monotonic()
        shift = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
        self.move_camera(self.camera.moved(shift.x(), shift.y()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and _is_space(event):
            # Only its release tells a tap, which plays, from a pan.
            event.accept()
            return True
        if isinstance(event, QHelpEvent) and self.node_at(QPointF(event.pos())) is None:
            # Finding an edge is too slow for every move of the mouse.
            edge = self.edge_at(QPointF(event.pos()))
            self.setToolTip("" if edge is None else tooltip(self._describe_edge(edge)))
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_space(event):
            self._space.press(event)
            self._show_cursor()
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space:
            super().keyReleaseEvent(event)
            return
        if self._space.release(event):
            self.session.play_toggled.emit()
        self._show_cursor()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space.is_down = False
        self._show_cursor()

    def _describe(self, node: int) -> str:
        graph = self.graph
        columns = list(graph.node_data.items())
        if graph.node_types is not None:
            columns.insert(0, ("type", graph.node_types))
        lines = [graph.names[node]]
        lines += [f"{name}: {column.text(node)}" for name, column in columns[:8] if column.text(node) is not None]
        if not self.status and self.look.overlay.badges is None:  # a view's badges may name the classes otherwise
            lines.append(f"class {class_name(self.look.classes[node])}")
        return "\n".join([*(shortened(line, 60) for line in lines), *self._describe_relations(node)])

    def _describe_relations(self, node: int) -> list[str]:
        """A line for each of the node's commonest relations, with the nodes at the other end."""
        graph = self.graph
        if graph.relations is None:
            return []
        edges = np.flatnonzero((graph.sources == node) | (graph.targets == node))
        used = used_levels(graph.relations.take(edges))
        lines = []
        for code, name in used[:_MAX_RELATIONS_IN_TIP]:
            own = edges[graph.relations.values[edges] == code]
            targets = graph.targets[own][graph.sources[own] == node]
            sources = graph.sources[own][graph.sources[own] != node]
            ends = {"→": targets, "←": sources} if graph.directed else {"–": np.concatenate([targets, sources])}
            for arrow, others in ends.items():
                if len(others):
                    names = [shortened(graph.captions[other], 24) for other in others.tolist()]
                    lines.append(f"{shortened(name, 30)} {arrow} {listed(names, 2)}")
        if len(used) > _MAX_RELATIONS_IN_TIP:
            lines.append(f"and more: {len(used):,} relations in all")
        return lines

    def _describe_edge(self, edge: int) -> str:
        graph = self.graph
        source = shortened(graph.captions[graph.sources[edge]], 40)
        target = shortened(graph.captions[graph.targets[edge]], 40)
        ends = f"{source} {'→' if graph.directed else '–'} {target}"
        relation = None if graph.relations is None else graph.relations.text(edge)
        return ends if relation is None else f"{shortened(relation, 60)}\n{ends}"

    def _add_node(self, point: QPointF) -> None:
        place = self.camera.to_world(point.x(), point.y())
        document = editing.add_node(self.session.document, self.side, place, self.toolbox.node_type)
        self.session.edit(document, "Add node", ())

    def _view_takes_clicks(self) -> bool:
        view = all_views().get(self.session.tab)
        return view is not None and view.on_canvas_click is not None

    def _click(self, node: int) -> None:
        """The open view may want the click, as when anchors are placed."""
        session = self.session
        view = all_views().get(session.tab)
        if view is not None and view.on_canvas_click is not None:
            options = {option.name: option.default for option in view.options} | session.view_options.get(view.name, {})
            changes = view.on_canvas_click(session.document.whole, session.settings, options, node)
            if changes is not None:
                session.change_settings(f"Edit {view.title.lower()}", **changes)
                return
        session.select([node])

    def _pan(self, start: QPointF, with_menu: bool) -> Gesture:
        camera = self.camera
        moved = False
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
        node = self.node_at(start)
        selection = self.session.selection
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
        nodes = selected if node in selected else np.array([node])
        offset = None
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
        rect = QRectF(start, start)
        accent = self.session.theme.accent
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
            self.choose_relation(None)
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

    def _connect(self, start: QPointF, may_wait: bool) -> Gesture:
        """Drag between nodes, or click one and then the other. Out and back again makes a loop."""
        waiting = self._edge_start
        self._wait_at(None)
        source = self.node_at(start) if waiting is None else waiting
        end = start
        has_left = False
        fresh = source is None
        if source is None:
            self._add_node(start)
            source = self.graph.node_count - 1
        while (point := (yield)) is not None:
            end = point
            under = self.node_at(point)
            has_left = has_left or (point - self.point_of(source)).manhattanLength() > 2 * self.radius + 12
            self.session.set_hover(() if under is None else (self._number(under),))
            self._sketch_edge(source, point)
        self.sketch = []
        self.update()
        target = self.node_at(end)
        document = self.session.document
        if target == source and not has_left:
            self._wait_at(source if may_wait and waiting is None and not fresh else None)
        elif self.rect().contains(end.toPoint()):
            if target is None:
                place = self.camera.to_world(end.x(), end.y())
                target = self.graph.node_count
                document = editing.add_node(document, self.side, place, self.toolbox.node_type)
            ends = [self._number(source), self._number(target)]
            self.session.edit(editing.join(document, ends, self.toolbox.relation), "Add edge")

    def _sweep(self, start: QPointF) -> Gesture:
        """Paint or erase all that the mouse passes over, as one undo step."""
        session = self.session
        painting = self.toolbox.tool == "paint"
        first = session.document
        last = None
        point: QPointF | None = start
        while point is not None:
            node = self.node_at(point)
            document = session.document
            if node is not None and painting and node != last:
                document = editing.paint(document, [self._number(node)], self.toolbox.colour)
                last = node
            elif node is not None and not painting:
                document = editing.remove_nodes(document, [self._number(node)])
            elif not painting and (edge := self.edge_at(point)) is not None:
                document = editing.with_graph(document, self.side, edits.remove_edges(self.graph, [edge]))
            session.edit(document, "Paint" if painting else "Erase", amend=session.document is not first)
            previous = point
            while (point := (yield)) is not None and (point - previous).manhattanLength() < _SLACK:
                pass
