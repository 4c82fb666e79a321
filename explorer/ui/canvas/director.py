"""Decides what the canvases show: the colours of the moment, what is lit, and the messages on their way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from explorer.arrays import Array, class_count
from explorer.prose import counted
from explorer.scene import colouring
from explorer.scene.colouring import NodeColours
from explorer.scene.drawing import Look, overlay_for_part
from explorer.scene.emphasis import emphasised, is_hairball
from explorer.scene.items import Overlay
from explorer.scene.motion.animation import involved_nodes, motion_overlay
from explorer.scene.motion.messages import Messages, caption_at
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.canvas.results import Results
from explorer.ui.session import Session
from explorer.workspace.document import Drawing

_MAX_ALWAYS_NAMED = 8


class Director(QObject):
    #: One line on what the canvases show.
    captioned = Signal(str)

    def __init__(self, session: Session, canvases: Sequence[Canvas], parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._canvases = session, canvases
        self._results = Results(session, self)
        self.caption = ""
        #: While a layer is under way: its messages, and the numbers of classes before and after it.
        self._motion: tuple[Messages, int, int] | None = None
        self._was_moving = False
        self._why_one_class = ""
        #: Says what is lit, where that is no longer what the open view chose.
        self._emphasis_caption = ""
        self._attribute_colours: tuple[object, NodeColours] | None = None
        session.analysis_changed.connect(self._results.forget)
        session.phase_changed.connect(self._phase_changed)
        session.look_changed.connect(self._look_changed)
        session.selection_changed.connect(self.show)
        for signal in (session.document_changed, session.layer_changed, session.overlay_changed, self._results.arrived):
            signal.connect(self.show)
        for canvas in canvases:
            canvas.relation_chosen.connect(self.show)
        self.show()

    @property
    def _is_moving(self) -> bool:
        return self._session.phase < 1 and self._session.layer > 0

    def _look_changed(self) -> None:
        self.show()
        for canvas in self._canvases:
            canvas.refresh()

    def _phase_changed(self) -> None:
        if self._is_moving != self._was_moving:
            self.show()
        self._update_caption()
        for canvas in self._canvases:
            canvas.show_next_frame()

    def _update_caption(self) -> None:
        session = self._session
        caption = "" if session.overlay is None else session.overlay.caption
        caption = self._why_one_class or self._emphasis_caption or caption
        if self._motion is not None:
            messages, before, after = self._motion
            caption = caption_at(messages, session.phase, before, after)
        self.caption = caption
        self.captioned.emit(caption)

    def _by_class(self, classes: Array, chosen: Sequence[int]) -> NodeColours:
        partitions = self._results.partitions
        return colouring.by_class(classes, partitions.styles, self._session.theme, partitions.inputs, chosen)

    def _by_attribute(self) -> NodeColours | None:
        """None once the attribute is gone."""
        session = self._session
        graph = session.document.whole
        if session.colour_by not in colouring.colour_choices(graph):
            return None
        subject = graph, session.colour_by, session.theme
        if self._attribute_colours is None or self._attribute_colours[0] != subject:
            self._attribute_colours = subject, colouring.by_attribute(graph, session.colour_by, session.theme)
        return self._attribute_colours[1]

    def _chosen_colours(self, classes: Array) -> NodeColours:
        session = self._session
        if session.colour_by == colouring.SIZE:
            return colouring.by_class_size(classes, session.theme)
        if session.colour_by == colouring.CAUSE:
            causes = self._results.causes()
            if causes is None:
                return colouring.uncoloured(len(classes), session.theme, "finding the causes…")
            return colouring.by_cause(causes, session.theme)
        if session.colour_by != colouring.CLASS and (colours := self._by_attribute()) is not None:
            return colours
        return self._by_class(classes, session.selection)

    def _own_look(self, side: int, classes: Array, colours: NodeColours, overlay: Overlay) -> Look:
        """One graph's share of what is given for the whole document."""
        session, document = self._session, self._session.document
        graph = document.graphs[side]
        if len(document.drawings) > 1:
            overlay = overlay_for_part(overlay, document.whole, side)
        nodes = slice(document.offset(side), document.offset(side) + graph.node_count)
        look = Look(session.theme, classes[nodes], self._results.partitions.styles, overlay, session.class_labels)
        kinds = self._results.partitions.edge_kinds
        if kinds is not None:
            # Beside a directed graph, the union holds each edge once more, after the graph's own.
            edges = np.flatnonzero(document.whole.sources >= nodes.start)[: graph.edge_count]
            look = replace(look, edge_kinds=kinds.take(edges))
        canvas = self._canvases[side]
        selected = np.array(session.selection, dtype=np.int64) - nodes.start
        selected = selected[(selected >= 0) & (selected < graph.node_count)]
        look = replace(look, colours=colours.take(nodes), always_named=tuple(selected[:_MAX_ALWAYS_NAMED].tolist()))
        shown = emphasised(look, graph, selected, canvas.relation)
        if shown is not look and shown.overlay.lit_edges is not None:
            self._emphasis_caption = f"Lit: {counted(len(shown.overlay.lit_edges), 'edge')}"
            if canvas.relation is not None:
                self._emphasis_caption += " of the chosen relation"
            if len(selected) and is_hairball(graph):
                self._emphasis_caption += " at the selection"
            self._emphasis_caption += ". Point at an edge to name it."
        return shown

    def _show_waiting(self, side: int) -> None:
        """The last colours stay until the new ones come, if they still fit the graph."""
        session, canvas = self._session, self._canvases[side]
        drawing = session.document.drawings[side]
        count = drawing.graph.node_count
        colours = canvas.look.colours
        if colours is None or len(colours.fills) != count or self._results.has_failed:
            colours = colouring.uncoloured(count, session.theme)
        look = Look(session.theme, np.zeros(count, dtype=np.int64), show_classes=False, colours=colours)
        canvas.status = "no colours: see the verdict" if self._results.has_failed else "colours are out of date…"
        canvas.show_drawing(drawing, look)

    def _show_still(self, classes: Array) -> None:
        session = self._session
        colours = self._chosen_colours(classes)
        overlay = session.overlay or Overlay()
        if session.colour_by != colouring.CLASS and not session.layout.working_by_hand:
            overlay = replace(overlay, fills=None)
        elif overlay.fills is None and session.layer > 0 and len(classes) > 1 and not classes.any():
            self._why_one_class = self._results.partitions.why_one_class
        for side, drawing in enumerate(session.document.drawings):
            look = self._own_look(side, classes, colours, overlay)
            self._canvases[side].status = ""
            self._canvases[side].show_drawing(drawing, look)

    def _show_motion(self, before: Array, after: Array) -> None:
        """Messages carry the colours of classes, so nodes show those, and the view's marks wait until the end."""
        session, document = self._session, self._session.document
        messages = self._results.messages() or Messages("none", ("", ""))
        self._motion = messages, class_count(before), class_count(after)
        colours_before = self._by_class(before, involved_nodes(messages))
        overlay = motion_overlay(messages, document.node_count)
        colours_after = self._by_class(after, session.selection)
        first_labels = () if session.overlay is None else session.overlay.first_labels
        if session.layer < len(first_labels):
            styles = self._results.partitions.styles
            colours_before = replace(colours_before, fills=styles.fills(before + first_labels[session.layer - 1]))
            colours_after = replace(colours_after, fills=styles.fills(after + first_labels[session.layer]))
        for side, drawing in enumerate(document.drawings):
            own = messages.within(document.whole, document.offset(side), drawing.graph)
            look_before = self._own_look(side, before, colours_before, overlay)
            look_after = self._own_look(side, after, colours_after, overlay)
            self._canvases[side].status = ""
            self._canvases[side].show_drawing(drawing, look_after, (own, look_before))

    def show(self) -> None:
        session, document = self._session, self._session.document
        self._was_moving = self._is_moving
        self._motion = None
        self._why_one_class = ""
        self._emphasis_caption = ""
        classes = self._results.classes(session.layer)
        before = self._results.classes(session.layer - 1) if self._is_moving else None
        if classes is None:
            for side in range(len(document.drawings)):
                self._show_waiting(side)
        elif before is None or not document.node_count:
            self._show_still(classes)
        else:
            self._show_motion(before, classes)
        if len(document.drawings) == 1 and self._canvases[1].graph.node_count:
            self._canvases[1].show_drawing(Drawing(), Look(session.theme, np.zeros(0, dtype=np.int64)))
        self._update_caption()
