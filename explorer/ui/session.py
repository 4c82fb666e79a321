"""The state that every panel shares: the document, one selection and one current layer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from explorer.errors import DeviceMemoryError, ExplorerError
from explorer.graph import Graph
from explorer.library import Example
from explorer.models import Settings, all_models, find_model
from explorer.scene.items import Action, Overlay
from explorer.scene.palette import LIGHT, Theme
from explorer.ui.jobs import Job, Jobs
from explorer.ui.layout_state import LayoutState
from explorer.ui.wording import sentence, without_flags
from explorer.worker.queries import LAST, Request
from explorer.workspace import editing
from explorer.workspace.document import Document, Drawing
from explorer.workspace.history import History, Origin

WORKSPACES = ("Explore", "Compare", "Train", "Audit")


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
    #: Each button's label and what it does.
    buttons: tuple[tuple[str, Callable[[], object]], ...] = ()
    #: Whether it outlasts a press of its buttons, as an offer does whose acceptance may yet be cancelled.
    stays: bool = False
    #: Whether it holds the result of a job. A later message then only covers it, until that one is closed.
    holds_result: bool = False

    @property
    def outlasts_document(self) -> bool:
        return self.holds_result or self.stays


class Session(QObject):
    #: Any edit, moves of nodes included.
    document_changed = Signal()
    #: The graphs or the settings changed, so every result is out of date.
    analysis_changed = Signal()
    #: Other graphs took the place of the old ones.
    opened = Signal()
    selection_changed = Signal()
    layer_changed = Signal()
    #: How far the current layer has got, while it plays or is scrubbed.
    phase_changed = Signal()
    #: Asks the timeline to play this one layer.
    play_requested = Signal(int)
    #: Asks the timeline to start or stop playing.
    play_toggled = Signal()
    hover_changed = Signal()
    #: The theme, the colouring or the size of type.
    look_changed = Signal()
    overlay_changed = Signal()
    #: The workspace, the open tab or a view's options.
    view_changed = Signal()
    layout_changed = Signal()
    noticed = Signal(object)
    #: A click on an arrow of the ladder, with the names of its weaker and its stronger model.
    pair_requested = Signal(str, str)
    #: A view's button for one of the window's menu commands, with its name.
    command_requested = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.jobs = jobs
        self.history = History(Document())
        #: The selected edge, as its side and its number there.
        self.edge: tuple[int, int] | None = None
        #: The graph that keys and pasting act on.
        self.side = 0
        self.hover: tuple[int, ...] = ()
        self.colouring = "ideal"
        #: "class", or one of `scene.colouring.colour_choices`.
        self.colour_by = "class"
        self.class_labels = False
        #: The node attribute that the audit predicts, which no remedy may give to the model.
        self.label: str | None = None
        #: Whether layers are animated.
        self.motion = True
        #: From 0, where the layer before ended, to 1, at rest.
        self.phase = 1.0
        self.theme = LIGHT
        self.layout = LayoutState()
        self.workspace = WORKSPACES[0]
        self.tab = "trees"
        #: While a document that names its own tab is being opened, no model's view takes that tab's place.
        self.tab_is_given = False
        self.view_options: dict[str, dict[str, Any]] = {}
        self.overlay: Overlay | None = None
        self._layer = LAST
        self._found_depth = 0
        self._picking: Job | None = None
        #: Asks about unsaved work, if there is any. The window supplies the question.
        self.may_discard: Callable[[], bool] = lambda: not self.history.unsaved

    # The document

    @property
    def document(self) -> Document:
        return self.history.current.document

    @property
    def settings(self) -> Settings:
        return self.document.settings

    def edit(self, document: Document, label: str, selection: Iterable[int] | None = None, amend: bool = False) -> None:
        """One undo step. The selection stays while the numbering of the nodes does."""
        before = self.document
        if document is before:
            return
        if selection is None:
            same = all(old.names is new.names for old, new in zip(before.graphs, document.graphs, strict=False))
            selection = [node for node in self.selection if same and node < document.node_count]
        selection = tuple(selection)
        was = self.selection
        if amend:
            self.history.amend(document)
            self.history.select(selection)
        else:
            self.history.push(document, label, selection)
        self._announce(before)
        if selection != was:
            self.selection_changed.emit()

    def open(
        self,
        document: Document,
        label: str,
        path: Path | None = None,
        state: Mapping[str, Any] | None = None,
        unsaved: bool = False,
        title: str = "",
    ) -> None:
        """Put another document in this one's place. Undo brings this one back. `state` is as `state()` gives it."""
        before = self.document
        self.history.push(document, label, (), Origin(None if unsaved else document, path, title=title))
        self._layer = LAST
        self.view_options = {}
        self.colour_by = "class"
        self._restore(state or {})
        self.tab_is_given = "tab" in (state or {})
        self._announce(before, opened=True)
        self.tab_is_given = False
        self.view_changed.emit()

    def open_example(self, example: Example, drawings: tuple[Drawing, ...]) -> None:
        document = Document(drawings, Settings().changed(**example.settings))
        names = [document.name(node) for node in range(document.node_count)] if example.select else []
        state: dict[str, Any] = {"selection": [names.index(name) for name in example.select], "layer": example.layer}
        if example.tab:
            state["tab"] = example.tab
        self.choose_first_tab(compares_graphs=len(drawings) > 1 and not example.select)
        title = example.title if len(drawings) > 1 else ""
        self.open(document, f"Open {example.title}", state=state, title=title)

    def choose_first_tab(self, compares_graphs: bool) -> None:
        """For what is about to be opened. Compare's other tabs may take minutes on it, or have nothing to show."""
        if self.workspace == "Compare":
            self.workspace = "Compare" if compares_graphs else "Explore"
            self.tab = "histogram" if compares_graphs else "trees"

    def show_graphs(self, numbers: Sequence[int], collection: Graph | None = None, select: Sequence[int] = ()) -> None:
        """Show one or two graphs of the collection, or without numbers all of them as one."""
        collection = collection or self.document.collection
        if collection is None:
            return

        def show(drawings: tuple[Drawing, ...]) -> None:
            before, origin = self.document, self.history.current.origin
            document = before.with_drawings(drawings)
            document = replace(document, collection=collection, extras={**before.extras, "picked": list(numbers)})
            untouched = origin.path is None and not self.history.unsaved
            self.history.push(document, "Pick graphs", tuple(select), Origin(document) if untouched else None)
            self._announce(before, opened=True)

        done = self.unless_edited("The layout of the picked graphs", show)
        arguments = editing.picked_drawings, collection, list(numbers)
        self.jobs.drop_keyed("open")
        # A graph or two take less time than a new process would need to start, beside whatever else is running.
        submit = partial(self.ask, priority=0) if numbers else self.start
        self._picking = submit(*arguments, done=done, activity="Laying out", key="open")
        self.jobs.changed.emit()

    @property
    def is_picking(self) -> bool:
        """Whether other graphs of the collection are about to take the place of those that show."""
        return self._picking is not None and not self._picking.finished

    def unless_edited(
        self, subject: str, show: Callable[[Any], object], side: int | None = None
    ) -> Callable[[Any], None]:
        """The `done` of a job whose result takes the place of the document, or of the graph on one `side`.

        Leave to discard covers only the work that there was when the job started. If there is more when it ends, the
        result is offered and not shown. A dialog would take the keys of someone who is still drawing.
        """
        started = self.document

        def has_new_work() -> bool:
            now = self.document
            if side is not None:
                return now.drawings[side : side + 1] not in ((), started.drawings[side : side + 1])
            return now is not started and self.history.unsaved

        def show_if_allowed(result: Any) -> None:
            if side is not None or self.may_discard():
                show(result)
            else:
                offer(result)

        def offer(result: Any) -> None:
            edited = "this document" if side is None else f"graph {'AB'[side]}"
            title = "Open it" if side is None else f"Replace {edited}"
            text = f"{subject} is ready. You have changed {edited} meanwhile, so it was kept."
            self.offer(text, (title, lambda: show_if_allowed(result)))

        def done(result: Any) -> None:
            if has_new_work():
                offer(result)
            else:
                show(result)

        return done

    def set_second(self, drawing: Drawing | None, label: str) -> None:
        """Put a graph beside graph A, or with None take graph B away."""
        before = self.document
        self.side = int(drawing is not None)
        document = before.with_drawings(before.drawings[:1] if drawing is None else (before.drawings[0], drawing))
        self.history.push(document, label, ())
        self._announce(before, opened=True)

    def change_settings(self, label: str = "Change settings", **changes: Any) -> None:
        try:
            if "model" in changes:
                inits = find_model(changes["model"]).inits
                if self.settings.init not in inits:
                    changes.setdefault("init", inits[0])
            document = self.document.with_settings(**changes)
        except ExplorerError as error:
            self.report(error)
            return
        if document.settings != self.settings:
            if document.settings.layers != self.settings.layers:
                self._layer = LAST
            self.edit(document, label)

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def _travel(self, move: Callable[[], None]) -> None:
        before = self.history.current
        move()
        now = self.history.current
        replaced = now.origin is not before.origin or len(now.document.drawings) != len(before.document.drawings)
        self._announce(before.document, opened=replaced)
        self.selection_changed.emit()

    def _announce(self, before: Document, opened: bool = False) -> None:
        now = self.document
        self.side = min(self.side, len(now.drawings) - 1)
        if now.graphs != before.graphs:
            self.edge = None
            self.hover = ()
            self.overlay = None
        if opened or now.graphs != before.graphs or now.settings != before.settings:
            was_moving = self.phase != 1
            self.phase = 1.0
            self.analysis_changed.emit()
            if was_moving:
                self.phase_changed.emit()
        self.document_changed.emit()
        if opened:
            self.arrange(browsing=False)
            self.opened.emit()

    def recompute(self) -> None:
        """Compute everything again in a new process, as after the user's model has changed on disk."""
        self.analysis_changed.emit()
        self.jobs.restart_idle()

    # What is looked at

    @property
    def selection(self) -> tuple[int, ...]:
        return self.history.current.selection

    def select(self, nodes: Iterable[int], edge: tuple[int, int] | None = None) -> None:
        count = self.document.node_count
        selection = tuple(dict.fromkeys(int(node) for node in nodes if 0 <= node < count))
        if (selection, edge) != (self.selection, self.edge):
            self.history.select(selection)
            self.edge = edge
            self.selection_changed.emit()

    def set_hover(self, nodes: tuple[int, ...]) -> None:
        if nodes != self.hover:
            self.hover = nodes
            self.hover_changed.emit()

    @property
    def depth(self) -> int:
        """The worker finds it for "stable", and for the user's own model, which has layers of its own."""
        if isinstance(self.settings.layers, str) or self.has_own_model:
            return self._found_depth
        return self.settings.layers

    @property
    def has_own_model(self) -> bool:
        return self.settings.model.lower() not in all_models()

    @property
    def layer(self) -> int:
        return 0 if self.layout.working_by_hand else min(self._layer, self.depth)

    def set_layer(self, layer: int, phase: float = 1.0) -> None:
        if self.layout.working_by_hand:
            return
        layer_before, phase_before = self.layer, self.phase
        self._layer = max(0, layer)
        self.phase = phase if self.layer > 0 else 1.0
        if self.layer != layer_before:
            self.layer_changed.emit()
        if self.phase != phase_before:
            self.phase_changed.emit()

    def set_found_depth(self, depth: int) -> None:
        before = self.layer
        self._found_depth = depth
        if self.layer != before:
            self.layer_changed.emit()

    def set_look(
        self,
        theme: Theme | None = None,
        colouring: str | None = None,
        colour_by: str | None = None,
        class_labels: bool | None = None,
    ) -> None:
        self.theme = theme or self.theme
        self.colouring = colouring or self.colouring
        self.colour_by = colour_by or self.colour_by
        if class_labels is not None:
            self.class_labels = class_labels
        self.look_changed.emit()

    @property
    def zoom(self) -> float:
        """The factor on all type and drawings."""
        return self.layout.zoom

    def arrange(self, **changes: Any) -> None:
        """Change fields of `layout`."""
        before = self.layout
        layer_before = self.layer
        self.layout = replace(before, **changes)
        if self.layout.zoom != before.zoom:
            self.look_changed.emit()
        if self.layout != before:
            self.layout_changed.emit()
        if self.layer != layer_before:
            self.phase = 1.0
            self.layer_changed.emit()
            self.phase_changed.emit()

    def set_overlay(self, overlay: Overlay | None) -> None:
        if overlay is not self.overlay:
            self.overlay = overlay
            self.overlay_changed.emit()

    def show_tab(self, tab: str | None = None, workspace: str | None = None) -> None:
        """A tab is named after its view or panel. One that the workspace lacks brings up its own workspace."""
        if workspace is not None:
            self.workspace = workspace
            self.tab = ""
            self.arrange(settings_open=False)
        self.tab = tab or self.tab
        self.view_changed.emit()
        self.reveal_view()

    def show_settings(self) -> None:
        self.arrange(settings_open=True, browsing=False, enlarged=None)

    def reveal_view(self) -> None:
        self.arrange(browsing=False, enlarged=None if self.layout.enlarged == "graph" else self.layout.enlarged)

    def set_view_options(self, view: str, options: Mapping[str, Any]) -> None:
        self.view_options[view] = {**self.view_options.get(view, {}), **options}
        self.view_changed.emit()

    def perform(self, action: Action, view: str = "", label: str = "Change settings") -> None:
        if action.settings:
            self.change_settings(label, **action.settings)
        if action.select is not None:
            self.select(action.select)
        if action.layer is not None:
            self.set_layer(action.layer)
        if action.options:
            self.set_view_options(action.tab or view, action.options)
        if action.tab is not None:
            self.show_tab(action.tab)
        if action.strict_arrow is not None:
            self.pair_requested.emit(*action.strict_arrow)
        if action.command is not None:
            self.command_requested.emit(action.command)

    def state(self) -> dict[str, Any]:
        """What is looked at, as plain JSON."""
        return {
            "layer": min(self._layer, self.depth),
            "selection": list(self.selection),
            "colouring": self.colouring,
            "colour_by": self.colour_by,
            "workspace": self.workspace,
            "tab": self.tab,
            "view_options": self.view_options,
        }

    def _restore(self, state: Mapping[str, Any]) -> None:
        """A file's state is a convenience, so whatever does not fit is passed over."""
        nodes = state.get("selection")
        options = state.get("view_options")
        if isinstance(nodes, list):
            count = self.document.node_count
            self.history.select(tuple(node for node in nodes if isinstance(node, int) and 0 <= node < count))
        if isinstance(state.get("layer"), int):
            self._layer = max(0, state["layer"])
        if state.get("colouring") in ("ideal", "actual"):
            self.colouring = state["colouring"]
        if isinstance(state.get("colour_by"), str):
            self.colour_by = state["colour_by"]
        if state.get("workspace") in WORKSPACES:
            self.workspace = state["workspace"]
        self.tab = str(state.get("tab", self.tab))
        if isinstance(options, dict):
            self.view_options = {view: dict(chosen) for view, chosen in options.items() if isinstance(chosen, dict)}

    # Work and messages

    def request(self, positions: bool = False) -> Request:
        """This moment, for a function of `worker.queries` or one like them."""
        document = self.document
        layer = 0 if self.layout.working_by_hand else self._layer
        request = Request(document.graphs, document.settings, layer, self.selection, self.colouring, self.theme)
        request = replace(request, presenting=self.layout.presenting)
        return replace(request, positions=document.positions) if positions else request

    def start(self, function: Callable[..., Any], *arguments: Any, done: Callable[[Any], object], **more: Any) -> Job:
        """Run a module-level function as a long job. `more` sets the other fields of `Job`."""
        return self.jobs.start_long(Job(function, arguments, done, **{"failed": self.report, **more}))

    def ask(self, function: Callable[..., Any], *arguments: Any, done: Callable[[Any], object], **more: Any) -> Job:
        """The same in the worker that serves the views, which holds the current run."""
        return self.jobs.views.submit(Job(function, arguments, done, **{"failed": self.report, "priority": 2, **more}))

    def say(self, text: str, *buttons: tuple[str, Callable[[], object]]) -> None:
        self.noticed.emit(Notice(without_flags(text), False, buttons))

    def offer(self, text: str, *buttons: tuple[str, Callable[[], object]]) -> None:
        """Like `say`, for a result that would be lost with the message."""
        self.noticed.emit(Notice(text, buttons=buttons, holds_result=True))

    def report(self, error: ExplorerError) -> None:
        on_cpu = ("Use the CPU", lambda: self.change_settings("Use the CPU", device="cpu"))
        self.noticed.emit(Notice(sentence(error), True, (on_cpu,) if isinstance(error, DeviceMemoryError) else ()))
