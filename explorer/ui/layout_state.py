"""Which parts of the window show, and how much room each gets. The window is arranged from this alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

_PRESENTATION_ZOOM = 1.3
_LESSON_SHARE = 0.225
_MIN_LESSON_WIDTH = 288
_MAX_LESSON_WIDTH = 420
#: Large type beside a lesson leaves the view too narrow at its usual share.
_PRESENTED_LESSON_SHARE = 0.48
_MIN_SHARE = 0.15
_MAX_SHARE = 0.8
_MIN_EDITOR_WIDTH = 340
_SHARES = ("beside_share", "lesson_beside_share", "below_share")

Aid = Literal["drawing", "settings", "view"]


@dataclass(frozen=True)
class LayoutState:
    #: Whether the verdict and the open view lie below the graph, and not beside it.
    view_below: bool = False
    #: The part that has the room of both.
    enlarged: Literal["graph", "view"] | None = None
    #: Whether the start page covers the graph and the view.
    browsing: bool = False
    #: Whether the model's settings show, in place of the workspace's own form.
    settings_open: bool = False
    presenting: bool = False
    in_lesson: bool = False
    #: Whether the lesson's step has so few words that a strip above the graph can hold them.
    step_is_brief: bool = False
    #: A lesson's open question hides all that would answer it.
    question_open: bool = False
    #: What stays all the same, because the question is to be worked with it.
    question_aids: frozenset[Aid] = frozenset()
    #: Whether the lesson editor is open. A lesson that plays, as a preview does, takes its place.
    authoring: bool = False
    #: Whether the open view is an exercise. The verdict and the timeline hide, and the canvas stays at the input.
    working_by_hand: bool = False
    #: The view's share of the room that it splits with the graph, for each place that it can have.
    beside_share: float = 0.375
    lesson_beside_share: float = 0.372
    below_share: float = 0.43

    @property
    def zoom(self) -> float:
        return _PRESENTATION_ZOOM if self.presenting else 1.0

    @property
    def shows_graph(self) -> bool:
        return self.question_open or self.enlarged != "view"

    @property
    def shows_view(self) -> bool:
        if self.question_open:
            return self.allows("view") or (self.allows("settings") and self.settings_open)
        return self.enlarged != "graph"

    def allows(self, aid: Aid) -> bool:
        return not self.question_open or aid in self.question_aids

    @property
    def shows_verdict(self) -> bool:
        return self.shows_graph and not self.question_open and not self.working_by_hand

    @property
    def shows_editor(self) -> bool:
        return self.authoring and not self.in_lesson and not self.presenting

    @property
    def lesson_is_strip(self) -> bool:
        return self.presenting and self.in_lesson and self.step_is_brief

    @property
    def is_stacked(self) -> bool:
        """An enlarged view lies below the timeline, which is all that remains of the stage."""
        return self.view_below or not self.shows_graph

    @property
    def share_name(self) -> str:
        """The field that holds the view's share now."""
        if self.view_below:
            return "below_share"
        return "lesson_beside_share" if self.in_lesson or self.shows_editor else "beside_share"

    @property
    def view_share(self) -> float:
        share = getattr(self, self.share_name)
        if self.presenting and self.in_lesson and not self.view_below and not self.lesson_is_strip:
            share = max(share, _PRESENTED_LESSON_SHARE)
        return min(max(share, _MIN_SHARE), _MAX_SHARE)

    def lesson_width(self, window_width: int) -> int:
        least = _MIN_LESSON_WIDTH * self.zoom
        most = _MAX_LESSON_WIDTH * self.zoom
        return round(min(max(_LESSON_SHARE * window_width, least), most))

    def editor_width(self, window_width: int) -> int:
        return max(self.lesson_width(window_width), _MIN_EDITOR_WIDTH)

    def preferences(self) -> dict[str, Any]:
        """What the user chose, and would want again at the next start."""
        return {name: getattr(self, name) for name in ("view_below", *_SHARES)}

    def with_preferences(self, saved: Mapping[str, Any]) -> "LayoutState":
        """A value of the wrong type, as a damaged file may hold, is passed over."""
        usable = {name: saved[name] for name, now in self.preferences().items() if type(saved.get(name)) is type(now)}
        return replace(self, **usable)
