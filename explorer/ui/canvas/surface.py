"""One graph on screen: the camera, what is painted, and what lies under a point."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QMargins, QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.arrays import Array
from explorer.graph import Graph
from explorer.prose import counted
from explorer.render.painting import paint, paint_frame
from explorer.scene.drawing import (
    NAMED_NODES,
    Look,
    edge_curves,
    edge_items,
    fit,
    has_same_edges,
    node_items,
    node_radius,
    spacing,
)
from explorer.scene.emphasis import edges_at, is_hairball
from explorer.scene.items import Item, Lines, Marks, Rect
from explorer.scene.motion.animation import ALL_CAPSULES_NODES, LayerAnimation
from explorer.scene.motion.messages import Messages
from explorer.scene.motion.timing import RECOLOURING
from explorer.scene.palette import translucent
from explorer.ui.canvas.hits import edge_near, nearest_within
from explorer.ui.canvas.images import CanvasImages
from explorer.ui.canvas.key import TITLE_JOINT, Key
from explorer.ui.canvas.layers import Camera, Frame
from explorer.ui.session import Session
from explorer.workspace.document import Drawing

#: Up to so many nodes and edges, a change is painted before the next frame, and so is every move of the camera.
_REDRAWN_AT_ONCE, _REDRAWN_WHILE_MOVING = 6000, 500
_MAX_LIVE = 2000
_MAX_FITTED_SCALE = 2.6
#: Kept free above and below a small graph, for the multisets of a layer in motion.
_CAPSULE_ROOM = 30.0
_LEAST_HEIGHT_FOR_HEADROOM = 320
#: The room between nodes that a drawing is taken to have while it has too few to tell.
_FIRST_SPACING = 100.0
#: Nodes of this radius, with so much room between them, have names.
_NAMED_RADIUS, _NAMED_SPACING = 8, 40
_ZOOM_PADDING = 60.0
#: Two graphs side by side keep below this radius, so that their nodes are of about one size.
_PAIRED_RADIUS = 21.0
#: The room at the top right that the key leaves for the menu of colours.
_MENU_WIDTH = 200
_NO_NODES = np.zeros(0, dtype=np.int64)

#: A layer's messages, and how the nodes look before it.
Motion = tuple[Messages, Look]


class Surface(QWidget):
    def __init__(self, session: Session, side: int) -> None:
        super().__init__()
        self.session, self.side = session, side
        self.drawing = Drawing()
        self.look = Look(session.theme, _NO_NODES)
        self.camera = Camera()
        #: Why the colours are not those of the moment, if they are not.
        self.status = ""
        #: The relation that was chosen in the key.
        self.relation: str | None = None
        #: While a neighbourhood is in focus: its nodes, and every node's place in its own layout.
        self.focus: tuple[Array, Array] | None = None
        self._focus_reach = ""
        #: What a gesture in progress shows.
        self.sketch: list[Item] = []
        self.key = Key(session.theme)
        #: Whether the menu of colours floats on its top right corner.
        self.is_under_menu = True
        #: The widgets that float on it.
        self.floating: Sequence[QWidget] = ()
        self._insets = QMargins()
        self._motion: Motion | None = None
        self._animation: LayerAnimation | None = None
        self._dragged = _NO_NODES
        self._dragged_edges = _NO_NODES
        self._offset = np.zeros(2)
        self._spacing = _FIRST_SPACING
        self._measured: tuple[Array, float] | None = None
        self._fitted = True
        #: The height of the key when the drawing was fitted below it.
        self._fitted_below = 0.0
        self._frame: Frame | None = None
        self._images = CanvasImages(self)
        self._images.changed.connect(self.update)
        self._rest = QTimer(self, singleShot=True, interval=70)
        self._rest.timeout.connect(self._redraw)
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
        radius = node_radius(self._spacing * self.camera.scale / zoom)
        return zoom * (min(radius, _PAIRED_RADIUS) if self._is_paired else radius)

    @property
    def _is_paired(self) -> bool:
        return len(self.session.document.drawings) > 1

    @property
    def title(self) -> str:
        """The window names a single graph already."""
        parts = ["AB"[self.side], self.graph.title] if self._is_paired else []
        parts.append(self._numbering())
        if self.focus is not None:
            parts.append(
                f"{len(self.focus[0]):,} of {self.graph.node_count:,} nodes, {self._focus_reach}; Esc shows all"
            )
        return TITLE_JOINT.join(part for part in (*parts, self.status) if part)

    @property
    def empty_hint(self) -> str:
        return "Double-click to add a node, paste an edge list or a SMILES, or drop a file here."

    def _numbering(self) -> str:
        """Some formats number the nodes through the whole collection, so that a graph's first is not 0 or 1."""
        names = self.graph.names
        if self.session.document.collection is None or not names or not (names[0] + names[-1]).isdecimal():
            return ""
        if names[0] in ("0", "1") or int(names[-1]) - int(names[0]) != len(names) - 1:
            return ""
        return f"the file's nodes {names[0]} to {names[-1]}"

    @property
    def free_area(self) -> Rect:
        """What neither the key nor anything that floats on the canvas covers."""
        insets = self._insets
        top = max(self.key.height, self._fitted_below, insets.top())
        width = max(self.width() - insets.left() - insets.right(), 40)
        return insets.left(), top, width, max(self.height() - top - insets.bottom(), 40)

    @property
    def busy(self) -> bool:
        return self._images.busy or self._rest.isActive()

    def shown_nodes(self) -> Array:
        return np.arange(self.graph.node_count) if self.focus is None else self.focus[0]

    def point_of(self, node: int) -> QPointF:
        return QPointF(*self.camera.to_screen(self.positions[node]))

    def local(self, nodes: tuple[int, ...]) -> Array:
        """Those of the document's nodes that are in this graph, by their numbers here."""
        numbers = np.array(nodes, dtype=np.int64) - self.session.document.offset(self.side)
        return numbers[(numbers >= 0) & (numbers < self.graph.node_count)]

    # What is shown

    def set_insets(self, left: int, top: int, right: int, bottom: int) -> None:
        """How far in from each side other widgets float on the canvas."""
        insets = QMargins(left, top, right, bottom)
        if insets != self._insets:
            self._insets = insets
            self.refresh()

    def refresh(self) -> None:
        if self._fitted:
            self.fit()
        else:
            self._redraw()

    def show_drawing(self, drawing: Drawing, look: Look, motion: Motion | None = None) -> None:
        """With `motion`, the session's phase says how far the nodes are on their way to `look`."""
        moved = drawing is not self.drawing
        redraws_edges = moved or self._rest.isActive() or not has_same_edges(look, self.look)
        if motion is not None and self._motion is None:
            self._images.start_motion()
        self.look, self._motion = look, motion
        if moved:
            before = self.graph
            if drawing.graph.names is not before.names or drawing.graph.edge_count != before.edge_count:
                self.focus = None
            self.drawing = drawing
            self._fitted = False
            self._dragged = self._dragged_edges = _NO_NODES
            if before.node_count < self.graph.node_count <= NAMED_NODES:
                # Nodes shrink as a drawing fills up.
                self._spacing = min(self._spacing, max(spacing(drawing.positions), 40 / self.camera.scale))
        self._lay_out_key()
        if self._fitted and self.key.height > self._fitted_below:
            self.fit()
        else:
            self._redraw(redraws_edges)

    def _lay_out_key(self) -> None:
        width = self.width() - self._insets.left() - self._insets.right()
        menu_width = _MENU_WIDTH if self.is_under_menu else 0
        self.key = Key(self.session.theme, self._insets.left(), width, menu_width, self.session.zoom)
        self.key.add_title(self.title, self._is_paired and self.session.side == self.side)
        if self.side == 0:
            self.key.add_colours(self.look, only_rings=self._motion is not None, of_both=self._is_paired)
        if self._motion is None:
            self.key.add_selected_classes(self.graph, self.look)
        hidden = self.session.settings.hidden_relations
        self.key.add_graph(self.graph, self.look, hidden, self.relation, self._keyed_edges())

    def _keyed_edges(self) -> Array | None:
        """The edges whose relations the key lists, if not all: in a hairball, those that the selection lights."""
        selected = self.local(self.session.selection)
        if self.graph.relations is None or not len(selected) or not is_hairball(self.graph):
            return None
        if self.relation is None:
            return self.look.overlay.lit_edges
        return np.flatnonzero(edges_at(self.graph, selected))

    def show_focus(self, nodes: Array | None, places: Array | None = None, hops: int = 1, wanted_hops: int = 1) -> None:
        """`hops` is less than `wanted_hops` where those would have reached every node."""
        self.focus = None
        self._focus_reach = f"within {counted(hops, 'hop')}"
        if hops < wanted_hops:
            self._focus_reach += f" ({hops + 1} reach all)"
        if nodes is not None:
            positions = np.zeros((self.graph.node_count, 2))
            positions[nodes] = places
            self.focus = nodes, positions
        self.fit()

    def _shown_positions(self) -> Array:
        return self.positions if self.focus is None else self.positions[self.focus[0]]

    def _spacing_of_shown_nodes(self) -> float:
        """Kept, since opening a large graph fits it several times, as the window settles."""
        if self._measured is None or self._measured[0] is not self.positions:
            self._measured = self.positions, spacing(self._shown_positions())
        return self._measured[1]

    def fit(self) -> None:
        positions = self._shown_positions()
        self._lay_out_key()
        self._fitted_below = self.key.height
        x, y, width, height = self.free_area
        padding = None
        headroom = 0.0
        if len(positions) <= ALL_CAPSULES_NODES:
            padding = min(60 * self.session.zoom, min(width, height) / 8)
            headroom = _CAPSULE_ROOM * self.session.zoom if height > _LEAST_HEIGHT_FOR_HEADROOM else 0
        area = x, y + headroom, width, height - 2 * headroom
        most_scale = _MAX_FITTED_SCALE * self.session.zoom
        scale, shift = fit(positions, area, most_scale, padding)
        self._spacing = self._spacing_of_shown_nodes()
        if len(positions) <= 12:
            self._spacing = _FIRST_SPACING if np.isinf(self._spacing) else max(self._spacing, 40 / scale)
        self.camera = Camera(scale, (float(shift[0]), float(shift[1])))
        self._fitted = True
        self._images.clear()
        self._redraw()

    def move_camera(self, camera: Camera) -> None:
        if not 1e-7 < camera.scale < 1e7:
            return
        is_small = self._load <= _REDRAWN_WHILE_MOVING
        if not is_small and not len(self._dragged):
            self._take_still()
        self.camera = camera
        self._fitted = False
        self._animation = None
        if is_small:
            self._redraw()
        else:
            self._redraw_at_rest()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.rect().center()) if about is None else about
        self.move_camera(self.camera.zoomed(factor, about.x(), about.y()))

    def reveal(self, node: int) -> None:
        """Bring a node into view, at the present zoom."""
        if self.focus is not None and node not in self.focus[0]:
            self.show_focus(None)
        point = self.point_of(node)
        area = QRectF(*self.free_area)
        if not area.contains(point):
            self.move_camera(self.camera.moved(area.center().x() - point.x(), area.center().y() - point.y()))

    def zoom_to(self, nodes: Array) -> None:
        """Bring nodes into view together, as near as that allows, until they have names and stand apart."""
        if self.focus is not None and not np.isin(nodes, self.focus[0]).all():
            self.show_focus(None)
        area = QRectF(*self.free_area)
        if self.radius >= _NAMED_RADIUS and all(area.contains(self.point_of(node)) for node in nodes.tolist()):
            return
        places = self.positions[nodes]
        wanted = max(self.camera.scale, _NAMED_SPACING / min(self._spacing, spacing(places)))
        scale = fit(places, self.free_area, wanted, _ZOOM_PADDING)[0] if np.ptp(places, axis=0).any() else wanted
        x, y = np.array([area.center().x(), area.center().y()]) - scale * (places.min(axis=0) + places.max(axis=0)) / 2
        self.move_camera(Camera(scale, (float(x), float(y))))

    def drag(self, nodes: Array, offset: Array) -> None:
        """Show nodes displaced, without a change to the document."""
        self._offset = offset
        if nodes is not self._dragged:
            moving = np.zeros(self.graph.node_count, dtype=bool)
            moving[nodes] = True
            touching = np.flatnonzero(moving[self.graph.sources] | moving[self.graph.targets])
            shown = self.shown_nodes()
            if self.focus is not None:
                ends = self.graph.sources[touching], self.graph.targets[touching]
                touching = touching[np.isin(ends[0], shown) & np.isin(ends[1], shown)]
            self._dragged, self._dragged_edges = nodes, touching[:_MAX_LIVE]
            self._redraw()
        if self._load <= _REDRAWN_AT_ONCE:
            self.update()
            return
        if not self.busy:
            self._take_still()
        self.show_next_frame()

    def end_drag(self) -> None:
        if len(self._dragged):
            self._dragged = self._dragged_edges = _NO_NODES
            self._redraw()

    # Painting

    @property
    def _load(self) -> int:
        return self.graph.node_count + self.graph.edge_count

    def _redraw_at_rest(self) -> None:
        self._images.abandon()
        self._rest.start()
        self.show_next_frame()

    def show_next_frame(self) -> None:
        """Painting under a floating widget would paint that too. Its round corners can wait until all rests."""
        region = QRegion(self.rect())
        for widget in self.floating:
            if widget.isVisible():
                region -= QRegion(QRect(self.mapFromGlobal(widget.mapToGlobal(QPoint())), widget.size()))
        self.update(region)

    def _take_still(self) -> None:
        if self._frame is not None and self._motion is None:
            self._images.take_still(self._frame, self.camera, self.session.theme.background)

    def _new_frame(self) -> Frame:
        hidden = np.ones(self.graph.node_count, dtype=bool)
        hidden[self.shown_nodes()] = False
        hidden[self._dragged] = True
        points = self.camera.to_screen(self.positions)
        return Frame(self.graph, points, self.radius, self.size(), self.devicePixelRatioF(), hidden, self.free_area)

    def _redraw(self, edges: bool = True) -> None:
        self._rest.stop()
        self._animation = None
        is_small = self._load <= _REDRAWN_AT_ONCE
        if edges or self._frame is None:
            self._lay_out_key()
            self._frame = self._new_frame()
            self._images.redraw_edges(self._frame, self.camera, self.look, is_small)
        before = None if self._motion is None else self._motion[1]
        self._images.redraw_nodes(self._frame, self.camera, self.look, before, is_small or not edges)
        self.update()

    @property
    def animation(self) -> LayerAnimation | None:
        """The layer that is under way, laid out for the present camera."""
        if self._motion is None or len(self._dragged):
            return None
        if self._animation is None:
            messages, before = self._motion
            if self.focus is not None:
                messages = messages.among(self.focus[0])
            points = self.camera.to_screen(self.positions)
            self._animation = LayerAnimation(
                messages, self.graph, points, self.radius, (before, self.look), self.free_area, self.session.zoom
            )
        return self._animation

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted or not event.oldSize().isValid():
            self.fit()
        else:
            change = (event.size() - event.oldSize()).toSizeF() / 2
            self.move_camera(self.camera.moved(change.width(), change.height()))

    def _live_points(self, nodes: Array) -> Array:
        return self.camera.to_screen(self.positions[nodes] + np.isin(nodes, self._dragged)[:, None] * self._offset)

    def _dragged_items(self) -> tuple[list[Item], list[Item]]:
        if not len(self._dragged):
            return [], []
        graph = self.graph
        nodes, edges = self._dragged[:_MAX_LIVE], self._dragged_edges
        involved = np.concatenate([nodes, graph.sources[edges], graph.targets[edges]])
        points = np.zeros((graph.node_count, 2))
        points[involved] = self._live_points(involved)
        named = len(nodes) <= NAMED_NODES and self.radius >= 4
        return (
            edge_items(graph, points, self.radius, self.look, edges),
            node_items(graph, points, self.radius, self.look, nodes, named),
        )

    def _shown_points(self, nodes: tuple[int, ...]) -> Array:
        """Where those of the document's nodes are that this canvas shows."""
        here = self.local(nodes[:_MAX_LIVE])
        if self.focus is not None:
            here = here[np.isin(here, self.focus[0])]
        return self._live_points(here)

    def _selection_items(self) -> list[Item]:
        session, theme = self.session, self.session.theme
        radius = max(self.radius, 3)
        ring_radius = radius + max(4, radius / (5 if self.graph.node_types is None else 2.4))
        items: list[Item] = []
        if session.hover:
            items.append(Marks(self._shown_points(session.hover), ring_radius + 2, translucent(theme.accent, 0.22)))
        if session.selection:
            selected = self._shown_points(session.selection)
            if self.radius < 4:  # a crowd of coloured dots would swallow a bare ring
                items.append(Marks(selected, ring_radius, 0, 0, theme.background, 7))
            items.append(Marks(selected, ring_radius, 0, 0, theme.accent, 2.4))
        if session.edge is not None and session.edge[0] == self.side:
            edges, curves = self._curves_near(session.edge[1])
            items.append(Lines(curves[edges == session.edge[1]].reshape(-1, 8), translucent(theme.accent, 0.6), 5))
        return items

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, phase = self.session.theme, self.session.phase
        dragged_edges, dragged_nodes = self._dragged_items()
        animation = self.animation
        below_nodes = dragged_edges if animation is None else animation.items_below(phase)
        with QPainter(self) as painter:
            self._images.paint_ground(painter, self.camera, self.rect(), theme.background)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_frame(painter, below_nodes, self.size(), self.devicePixelRatioF())
            self._images.paint_nodes(painter, self.camera, 1 if self._motion is None else RECOLOURING.eased(phase))
            paint(painter, [*dragged_nodes, *self._selection_items(), *self.sketch])
            if animation is not None:
                paint(painter, animation.items_above(phase))
            painter.drawImage(0, 0, self.key.image(self.devicePixelRatioF()))
            if not self.graph.node_count:
                painter.setPen(QColor.fromRgba(theme.muted))
                area = QRectF(*self.free_area).adjusted(20, 0, -20, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty_hint)

    # What lies where

    def node_at(self, point: QPointF) -> int | None:
        place = self.camera.to_world(point.x(), point.y())
        nearest = nearest_within(self._shown_positions(), place, (self.radius + 3) / self.camera.scale)
        return None if nearest is None else int(self.shown_nodes()[nearest])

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
        if self._frame is None:
            return None
        points = self.camera.to_screen(self.positions)
        edges, lit_edges = self._frame.visible_edges, self.look.overlay.lit_edges
        return edge_near(self.graph, points, self.radius, edges, lit_edges, np.array([point.x(), point.y()]))
