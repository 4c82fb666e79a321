"""One graph on screen: the camera, what is painted, and what lies under a point."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.render.painting import paint
from explorer.scene.drawing import (
    DETAILED_EDGES,
    LARGEST_RADIUS,
    Look,
    edge_curves,
    edge_items,
    fit,
    node_items,
    node_radius,
    spacing,
)
from explorer.scene.items import Item, Lines, Marks
from explorer.scene.palette import translucent
from explorer.ui.canvas.key import key_items
from explorer.ui.canvas.layers import CachedImage, Camera, Frame, drawn_edges, drawn_nodes
from explorer.ui.session import Session
from explorer.workspace.document import Drawing

#: Up to so many nodes and edges, a change is painted before the next frame, and so is every move of the camera.
_REDRAWN_AT_ONCE, _REDRAWN_WHILE_MOVING = 6000, 500
_MAX_LIVE = 2000
_TITLE_HEIGHT = 20
_NO_NODES = np.zeros(0, dtype=np.int64)


class Surface(QWidget):
    def __init__(self, session: Session, side: int) -> None:
        super().__init__()
        self.session, self.side = session, side
        self.drawing = Drawing()
        self.look = Look(session.theme, _NO_NODES)
        self.camera = Camera()
        self.title = ""
        #: While a neighbourhood is in focus: its nodes, and every node's place in its own layout.
        self.focus: tuple[Array, Array] | None = None
        #: What a gesture in progress shows.
        self.sketch: list[Item] = []
        self.key: list[Item] = []
        self._moving, self._moving_edges, self._offset = _NO_NODES, _NO_NODES, np.zeros(2)
        self._spacing, self._fitted = np.inf, True
        self._frame: Frame | None = None
        self._edges, self._nodes = CachedImage(self), CachedImage(self)
        self._rest = QTimer(self, singleShot=True, interval=70)
        self._rest.timeout.connect(self._redraw)
        for layer in (self._edges, self._nodes):
            layer.changed.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(120, 110)

    @property
    def graph(self) -> Graph:
        return self.drawing.graph

    @property
    def positions(self) -> Array:
        return self.drawing.positions if self.focus is None else self.focus[1]

    @property
    def radius(self) -> float:
        zoom = self.session.zoom
        return node_radius(self._spacing * self.camera.scale / zoom) * zoom

    @property
    def busy(self) -> bool:
        return self._edges.busy or self._nodes.busy or self._rest.isActive()

    def shown_nodes(self) -> Array:
        return np.arange(self.graph.node_count) if self.focus is None else self.focus[0]

    def point_of(self, node: int) -> QPointF:
        return QPointF(*self.camera.to_screen(self.positions[node]))

    def local(self, nodes: tuple[int, ...]) -> Array:
        """Those of the document's nodes that are in this graph, by their numbers here."""
        numbers = np.array(nodes, dtype=np.int64) - self.session.document.offset(self.side)
        return numbers[(numbers >= 0) & (numbers < self.graph.node_count)]

    # What is shown

    def show_drawing(self, drawing: Drawing, look: Look) -> None:
        bare = all(each.overlay.lit is None and not each.overlay.highlights for each in (look, self.look))
        edges_alike = look.theme == self.look.theme and (bare or look.overlay is self.look.overlay)
        moved, self.look = drawing is not self.drawing, look
        if moved:
            if drawing.graph.names is not self.graph.names or drawing.graph.edge_count != self.graph.edge_count:
                self.focus = None
            self.drawing, self._fitted = drawing, False
            self._moving = self._moving_edges = _NO_NODES
        self._redraw(edges=moved or not edges_alike or self._rest.isActive())

    def show_focus(self, nodes: Array | None, places: Array | None = None) -> None:
        self.focus = None
        if nodes is not None:
            positions = np.zeros((self.graph.node_count, 2))
            positions[nodes] = places
            self.focus = nodes, positions
        self.fit()

    def fit(self) -> None:
        positions = self.positions[self.shown_nodes()]
        rect = (0, _TITLE_HEIGHT, self.width(), self.height() - _TITLE_HEIGHT)
        scale, shift = fit(positions, rect, most_scale=1.3 * self.session.zoom)
        self._spacing = spacing(positions) if len(positions) > 12 else max(spacing(positions), 2.8 * LARGEST_RADIUS)
        self.camera, self._fitted = Camera(scale, (float(shift[0]), float(shift[1]))), True
        self._edges.clear()
        self._nodes.clear()
        self._redraw()

    def move_camera(self, camera: Camera) -> None:
        if 1e-7 < camera.scale < 1e7:
            self.camera, self._fitted = camera, False
            if self._load <= _REDRAWN_WHILE_MOVING:
                self._redraw()
            else:
                self._redraw_at_rest()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.rect().center()) if about is None else about
        self.move_camera(self.camera.zoomed(factor, about.x(), about.y()))

    def reveal(self, node: int, closely: bool = False) -> None:
        """Bring a node into view; `closely` zooms in until names show."""
        if self.focus is not None and node not in self.focus[0]:
            self.show_focus(None)
        if closely and self.radius < 8:
            self.zoom(40 / (self._spacing * self.camera.scale))
        point = self.point_of(node)
        if closely or not QRectF(self.rect()).adjusted(10, 10, -10, -10).contains(point):
            self.move_camera(self.camera.moved(self.width() / 2 - point.x(), self.height() / 2 - point.y()))

    def drag(self, nodes: Array, offset: Array) -> None:
        """Show nodes displaced, without a change to the document."""
        self._offset = offset
        if nodes is not self._moving:
            moving = np.zeros(self.graph.node_count, dtype=bool)
            moving[nodes] = True
            touching = np.flatnonzero(moving[self.graph.sources] | moving[self.graph.targets])
            shown = self.shown_nodes()
            if self.focus is not None:
                ends = self.graph.sources[touching], self.graph.targets[touching]
                touching = touching[np.isin(ends[0], shown) & np.isin(ends[1], shown)]
            self._moving, self._moving_edges = nodes, touching[:_MAX_LIVE]
            self._redraw()
        self.update()

    def end_drag(self) -> None:
        if len(self._moving):
            self._moving = self._moving_edges = _NO_NODES
            self._redraw()

    # Painting

    @property
    def _load(self) -> int:
        return self.graph.node_count + self.graph.edge_count

    def _redraw_at_rest(self) -> None:
        self._edges.abandon()
        self._nodes.abandon()
        self._rest.start()
        self.update()

    def _redraw(self, edges: bool = True) -> None:
        self._rest.stop()
        self.key = key_items(self.graph, self.look, self.session.settings.hidden_relations, self.height())
        small = self._load <= _REDRAWN_AT_ONCE
        if edges or self._frame is None:
            hidden = np.ones(self.graph.node_count, dtype=bool)
            hidden[self.shown_nodes()] = False
            hidden[self._moving] = True
            points = self.camera.to_screen(self.positions)
            self._frame = Frame(self.graph, points, self.radius, self.size(), self.devicePixelRatioF(), hidden)
            image = self._frame.blank_image()
            smooth = small or len(self._frame.visible_edges()) <= DETAILED_EDGES
            self._edges.begin(image, self.camera, drawn_edges(self._frame, self.look, image), smooth, 0.025 * small)
        image = self._frame.blank_image()
        at_once = 0.025 if small or not edges else 0
        self._nodes.begin(image, self.camera, drawn_nodes(self._frame, self.look, image), True, at_once)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted or not event.oldSize().isValid():
            self.fit()
        else:
            change = (event.size() - event.oldSize()).toSizeF() / 2
            self.move_camera(self.camera.moved(change.width(), change.height()))

    def _live_points(self, nodes: Array) -> Array:
        return self.camera.to_screen(self.positions[nodes] + np.isin(nodes, self._moving)[:, None] * self._offset)

    def _moving_items(self) -> tuple[list[Item], list[Item]]:
        if not len(self._moving):
            return [], []
        graph, nodes, edges = self.graph, self._moving[:_MAX_LIVE], self._moving_edges
        involved = np.concatenate([nodes, graph.sources[edges], graph.targets[edges]])
        points = np.zeros((graph.node_count, 2))
        points[involved] = self._live_points(involved)
        named = len(nodes) <= 100 and self.radius >= 4
        return (
            edge_items(graph, points, self.radius, self.look, edges),
            node_items(graph, points, self.radius, self.look, nodes, named),
        )

    def _rings(self) -> list[Item]:
        session, items = self.session, list[Item]()
        accent, radius = session.theme.accent, max(self.radius, 3)
        rings = [(session.hover, translucent(accent, 0.22), 0, 0), (session.selection, 0, accent, 2.4)]
        if self.radius < 4:  # a crowd of coloured dots would swallow a bare ring
            rings.insert(1, (session.selection, 0, session.theme.background, 7))
        for nodes, fill, stroke, width in rings:
            if len(here := self.local(nodes[:_MAX_LIVE])):
                here = here if self.focus is None else here[np.isin(here, self.focus[0])]
                items.append(Marks(self._live_points(here), radius + (4 if stroke else 6), fill, 0, stroke, width))
        if session.edge is not None and session.edge[0] == self.side:
            edges, curves = self._curves_near(session.edge[1])
            items.append(Lines(curves[edges == session.edge[1]].reshape(-1, 8), translucent(accent, 0.6), 5))
        return items

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.session.theme
        moving_edges, moving_nodes = self._moving_items()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromRgba(theme.background))
            self._edges.draw(painter, self.camera)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, moving_edges)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self._nodes.draw(painter, self.camera)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, [*moving_nodes, *self._rings(), *self.sketch, *self.key])
            active = self.session.side == self.side and len(self.session.document.drawings) > 1
            title = self.title
            if self.focus is not None:
                title += f"  ·  only {len(self.focus[0]):,} of {self.graph.node_count:,} nodes; Esc shows all"
            title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, self.width() - 16)
            place = painter.boundingRect(QRectF(8, 3, self.width(), 40), Qt.AlignmentFlag.AlignTop, title)
            painter.fillRect(place.adjusted(-3, 0, 3, 0), QColor.fromRgba(translucent(theme.background, 0.8)))
            painter.setPen(QColor.fromRgba(theme.accent if active else theme.muted))
            painter.drawText(place, title)
            if not self.graph.node_count:
                painter.setPen(QColor.fromRgba(theme.muted))
                hint = "Double-click to add a node, paste an edge list, or drop a file here."
                painter.drawText(
                    self.rect().adjusted(20, 0, -20, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint
                )

    # What lies where

    def node_at(self, point: QPointF) -> int | None:
        nodes = self.shown_nodes()
        if not len(nodes):
            return None
        x, y = self.camera.to_world(point.x(), point.y())
        positions = self.positions if self.focus is None else self.positions[nodes]
        squares = (positions[:, 0] - x) ** 2 + (positions[:, 1] - y) ** 2
        nearest = int(np.argmin(squares))
        return int(nodes[nearest]) if squares[nearest] ** 0.5 * self.camera.scale <= self.radius + 3 else None

    def nodes_in(self, rect: QRectF) -> Array:
        nodes = self.shown_nodes()
        x, y = self.camera.to_screen(self.positions[nodes]).T
        return nodes[(rect.left() <= x) & (x <= rect.right()) & (rect.top() <= y) & (y <= rect.bottom())]

    def _curves_near(self, edge: int) -> tuple[Array, Array]:
        """The edges between this one's ends, and their curves."""
        graph = self.graph
        ends = [graph.sources[edge], graph.targets[edge]]
        edges = np.flatnonzero(np.isin(graph.sources, ends) & np.isin(graph.targets, ends))
        return edges, edge_curves(graph, self.camera.to_screen(self.positions), self.radius, edges)

    def edge_at(self, point: QPointF) -> int | None:
        """Only where edges are few enough to be told apart."""
        if self._frame is None or not 0 < len(edges := self._frame.visible_edges()) <= DETAILED_EDGES:
            return None
        curves = edge_curves(self.graph, self.camera.to_screen(self.positions), self.radius, edges)
        t = np.linspace(0, 1, 9)[:, None]
        corners = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ curves
        along, towards = np.diff(corners, axis=1), np.array([point.x(), point.y()]) - corners[:, :-1]
        share = ((along * towards).sum(axis=2) / np.maximum((along**2).sum(axis=2), 1e-9)).clip(0, 1)
        distances = np.linalg.norm(towards - share[..., None] * along, axis=2).min(axis=1)
        return int(edges[np.argmin(distances)]) if distances.min() <= 6 else None
