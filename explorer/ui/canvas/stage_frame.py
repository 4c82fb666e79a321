"""The stage with all that floats on it: the tools, the colour menu, a caption and the timeline."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from explorer.ui.canvas.colour_menu import ColourMenu
from explorer.ui.canvas.stage import Stage
from explorer.ui.canvas.strip import CollectionStrip, ToolStrip
from explorer.ui.canvas.toolbox import TOOLS
from explorer.ui.session import Session
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.timeline import Timeline
from explorer.ui.widgets import action_button, card, column, label, set_role

_MAX_TIMELINE_WIDTH = 760
#: For two lines of caption, or a tool's options.
_CAPTION_ROOM = 40


def _rule() -> QFrame:
    line = QFrame()
    line.setFixedHeight(1)
    set_role(line, "rule")
    return line


class StageFrame(QWidget):
    def __init__(self, session: Session, stage: Stage, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._stage = stage
        self._view_caption = ""
        self.timeline = Timeline(session)
        self.tool_strip = ToolStrip(session, stage.toolbox)
        self.collection_strip = CollectionStrip(session)
        self.colour_menu = ColourMenu(session)
        tools = [action_button(actions[f"tool-{tool}"]) for tool in TOOLS]
        commands = [action_button(actions[name]) for name in ("undo", "redo", "fit", "two-graphs")]
        self.tools = card(column(*tools, _rule(), *commands, margin=4, gap=2))
        self.caption = label(role="caption")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        floating = self.caption, self.tools, self.tool_strip, self.collection_strip, self.colour_menu
        for part in (stage, *floating, self.timeline):
            part.setParent(self)
        for canvas in stage.canvases:
            canvas.floating = self.caption, self.tools, self.tool_strip, self.colour_menu, self.timeline
        self.setMinimumWidth(320)
        stage.captioned.connect(self._show_caption)
        stage.toolbox.changed.connect(self.refresh)
        stage.toolbox.hint_changed.connect(self.refresh)
        session.phase_changed.connect(self._follow_motion)
        session.layout_changed.connect(self.refresh)
        session.document_changed.connect(self.refresh)

    @property
    def timeline_room(self) -> int:
        """The height that the timeline needs with its margins."""
        return self.timeline.sizeHint().height() + 2 * MARGIN

    def _show_caption(self, text: str) -> None:
        if text != self._view_caption:
            self._view_caption = text
            self.refresh()

    def _follow_motion(self) -> None:
        is_narrating = self.caption.property("role") == "narration"
        is_moving = self._session.phase < 1
        if is_narrating != is_moving:
            self.refresh()

    def refresh(self) -> None:
        layout, tool = self._session.layout, self._stage.toolbox.tool
        drawing = layout.shows_graph and not layout.presenting
        self._stage.setVisible(layout.shows_graph)
        self.tools.setVisible(drawing and layout.allows("drawing"))
        self.tool_strip.setVisible(drawing and self.tool_strip.has_options)
        self.colour_menu.setVisible(drawing and not layout.working_by_hand and not layout.question_open)
        self.collection_strip.setVisible(drawing and self._session.document.collection is not None)
        self.timeline.setVisible(not layout.question_open and not layout.working_by_hand)
        hint = "" if layout.presenting or not layout.allows("drawing") else self._stage.toolbox.hint
        is_moving = self._session.phase < 1
        self.caption.setText((self._view_caption or hint) if tool == "select" or is_moving else hint)
        set_role(self.caption, "narration" if is_moving else "caption")
        self.caption.setVisible(layout.shows_graph and bool(self.caption.text()))
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        top = 0
        if not self.collection_strip.isHidden():  # it does not float, since it would cover the graphs' titles
            top = self.collection_strip.sizeHint().height()
            self.collection_strip.setGeometry(0, 0, self.width(), top)
        left = 0
        if not self.tools.isHidden():
            size = self.tools.sizeHint()
            height = min(size.height(), self.height() - top - 2 * MARGIN)
            self.tools.setGeometry(MARGIN, top + MARGIN, size.width(), height)
            left = self.tools.geometry().right()
        self.colour_menu.adjustSize()
        self.colour_menu.move(self.width() - MARGIN - self.colour_menu.width(), top + MARGIN)
        bottom = self._place_bottom_rows(left)
        self._stage.setGeometry(self.rect().adjusted(0, top, 0, 0))
        self._stage.set_insets(left, 0, bottom)

    def _place_bottom_rows(self, left: int) -> int:
        """Returns the height that the graph must keep clear. It does not follow the caption, or the graph would."""
        height = self.timeline.sizeHint().height()
        top = self.height() - MARGIN - height
        caption_room = round(_CAPTION_ROOM * self._session.zoom)
        beside_tools = not self.tools.isHidden() and self.tools.geometry().bottom() > top - caption_room
        room = QRect(self.rect()).adjusted(MARGIN + (left if beside_tools else 0), 0, -MARGIN, 0)
        width = min(round(_MAX_TIMELINE_WIDTH * self._session.zoom), room.width())
        self.timeline.setGeometry(room.center().x() - width // 2, top, width, height)
        self._place_caption(room, top - GAP // 2)
        return self.height() - top + caption_room

    def _place_caption(self, room: QRect, bottom: int) -> None:
        """It is centred together with the tool's options, which stand before it."""
        self.tool_strip.adjustSize()
        options = 0 if self.tool_strip.isHidden() else self.tool_strip.width() + GAP
        wanted = self.caption.fontMetrics().horizontalAdvance(self.caption.text()) + 2 * MARGIN
        width = min(wanted, room.width() - options)
        height = self.caption.heightForWidth(width)
        if options:
            height = max(height, self.tool_strip.height())
        left = room.center().x() - (options + width) // 2
        self.tool_strip.move(left, bottom - self.tool_strip.height())
        self.caption.setGeometry(left + options, bottom - height, width, height)
