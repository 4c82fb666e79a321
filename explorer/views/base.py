"""What a view declares, and what it is given."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.discovery import declared_in
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Graph
from explorer.graph.parts import part
from explorer.models import Option, Reference, Settings, reference_model
from explorer.prose import listed, shortened
from explorer.scene.colouring import by_class
from explorer.scene.cut_names import with_whole_names
from explorer.scene.empty_state import empty_state
from explorer.scene.items import Action, Scene
from explorer.scene.keyframes import at_phase
from explorer.scene.lettering import cut_from
from explorer.scene.page import Button, Page
from explorer.scene.palette import LIGHT, ClassStyles, Theme
from explorer.scene.transforms import magnified

#: In a room that is larger than this both ways, type grows with the pictures, up to the factor below.
_AMPLE_ROOM = 640, 400
_MAX_MAGNIFICATION = 1.8
PAST_A_LIMIT = "Past a limit"
#: In characters. A shorter name is cut only where its place is too narrow.
_LONGEST_NAME = 48
BROWSE = Button("Browse examples", Action(command="browse"), "Open the start page", chosen=True)
TEST_MODEL = Button("Test my model", Action(command="own-model"), "Choose a Python file", chosen=True)


def _captions(graph: Graph) -> Sequence[str]:
    if graph.graph_count != 2 or not graph.node_data or graph.is_molecular:
        return graph.captions
    # Each graph has captions of its own, which the other may well repeat.
    own = (*part(graph, 0).captions, *part(graph, 1).captions)
    return [name if name.endswith(text) else name[:2] + text for name, text in zip(graph.names, own, strict=True)]


@dataclass(frozen=True)
class Context:
    run: Run
    layer: int
    #: Gives a place for every node when called. Each of two graphs has coordinates of its own.
    layout: Callable[[], Array]
    #: The selected nodes, in the order in which they were picked.
    selection: tuple[int, ...] = ()
    #: The room there is. A scene may be larger, and then scrolls.
    size: tuple[float, float] = (800, 500)
    theme: Theme = LIGHT
    #: "ideal" or "actual": the classes that colour the nodes.
    colouring: str = "ideal"
    #: The view's options: the declared ones, and whatever its hotspots have set.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: Whether this is for a file: then leave out buttons and hints on what to click, and add a legend if `legend`.
    figure: bool = False
    legend: bool = True
    #: Whether another panel of the figure draws the graph under this view's overlay.
    beside_graph: bool = False
    #: Shows an unfinished scene while a slow view works on.
    publish: Callable[[Scene], None] = lambda scene: None
    #: How far the layer has played, from 0 to 1. Views build the finished layer, with key frames for the way there.
    phase: float = 1.0
    #: Whether this is for a figure of a given height, such as a slide, whose type would shrink if the scene grew.
    has_fixed_height: bool = False
    #: Whether an audience looks on, which has no use for hints on what to click.
    presenting: bool = False

    def __post_init__(self) -> None:
        if not self.run.model.has_ideal:
            object.__setattr__(self, "colouring", "actual")  # the only classes that the user's own model has

    @property
    def graph(self) -> Graph:
        return self.run.graph

    @property
    def may_grow(self) -> bool:
        """Whether the scene may be as tall as its content, as a figure for a paper may."""
        return self.figure and not self.has_fixed_height

    @cached_property
    def positions(self) -> Array:
        return self.layout()

    @cached_property
    def styles(self) -> ClassStyles:
        return ClassStyles(grey=True) if self.theme.grey else ClassStyles.of(self.run.structure)

    def classes(self, layer: int | None = None) -> Array:
        return self.run.classes(self.layer if layer is None else layer, self.colouring)

    def node_fills(self, layer: int | None = None) -> Array:
        """Each node's colour as the canvas paints that layer's classes: of many, only those that collide have one."""
        return by_class(self.classes(layer), self.styles, self.theme, chosen=self.selection).fills

    @property
    def layer_name(self) -> str:
        """Where the nodes' states are taken. A model that pools has none in its output."""
        if self.layer >= self.run.depth and self.run.pools_by_itself:
            return "the last step before pooling"
        return self.run.layer_name(self.layer)

    def page(self) -> Page:
        return Page(self.size[0], self.theme, self.styles, height=self.size[1], compact=self.figure)

    def name(self, node: int) -> str:
        """As it is written on the canvas, with its graph's letter where there are two."""
        caption = self.run.remembered("captions", lambda: _captions(self.graph))[node]
        return cut_from(caption, shortened(caption, _LONGEST_NAME))

    def names(self, nodes: Sequence[int] | Array, most: int = 6) -> str:
        """Such as "a, b and 7 more"."""
        if len(nodes) <= most:
            return listed([self.name(node) for node in nodes], most)
        named = [self.name(node) for node in nodes[: most - 1]]
        return listed([*named, f"{len(nodes) - len(named):,} more"], most)

    def message(self, text: str, *buttons: Button, title: str = "") -> Scene:
        """For a view with nothing to show: it says why, and its buttons lead on."""
        page = self.page()
        if self.figure:
            page.paragraph(f"{title}. {text}" if title else text, colour=self.theme.muted)
        else:
            empty_state(page, title, text, buttons)
        return page.scene()


def _past_a_limit(context: Context, error: LimitError) -> Scene:
    buttons = [BROWSE]
    if context.run.model.views and context.run.model.has_ideal:  # the limit is then likely the model's
        plain = reference_model(Reference.SUM_NETWORK)
        switch = Action(settings={"model": plain.name, "init": "seeded"})
        buttons.insert(0, Button(f"Switch to {plain.title}", switch, "Plain message passing takes large graphs"))
    text = str(error).rstrip(".")
    return context.message(f"{text[:1].upper()}{text[1:]}.", *buttons, title=PAST_A_LIMIT)


@dataclass(frozen=True)
class View:
    name: str
    title: str
    #: One line on what it shows.
    summary: str
    build: Callable[[Context], Scene]
    #: The workspaces that always have it as a tab. Without any, it appears with the models that name it.
    workspaces: tuple[str, ...] = ()
    #: Orders the tabs.
    rank: int = 50
    options: tuple[Option, ...] = ()
    #: Options that need no form in the window, because the view's own buttons set them.
    button_options: tuple[Option, ...] = ()
    #: Whether it reads `Context.positions`, and so must be rebuilt when nodes move.
    uses_positions: bool = False
    #: Given the graph, the settings, the view's options and a node clicked on the canvas: changes of settings, or
    #: None for an ordinary selection. It runs in the window, so it must be quick.
    on_canvas_click: Callable[[Graph, Settings, Mapping[str, Any], int], Mapping[str, Any] | None] | None = None
    #: The view whose tab it takes while it is open, so that the tabs stay few. That view has a button for it.
    shares_tab_with: str | None = None
    #: Whether, in a crowded row, it gets a tab only once it has been opened, as from the View menu.
    gives_way: bool = False
    #: Whether the user works something out in it. While it is open, the window hides all that would give that away.
    is_exercise: bool = False

    @property
    def all_options(self) -> dict[str, Option]:
        return {option.name: option for option in (*self.options, *self.button_options)}

    def parsed_options(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """Options as they are typed on a command line."""
        declared = self.all_options
        parsed = {}
        for name, text in texts.items():
            if name not in declared:
                raise ExplorerError(
                    f"the view {self.name} has no option {name!r}; it has {listed(list(declared)) or 'none'}"
                )
            try:
                value = text if isinstance(declared[name].default, str) else json.loads(text.lower())
            except ValueError:
                value = text
            parsed[name] = declared[name].checked(value)
        return parsed

    def scene(self, context: Context) -> Scene:
        if not context.graph.node_count:
            return context.message("Draw a graph, or pick one from the library.", BROWSE, title="Nothing to show yet")
        options = dict(context.options)
        for name, option in self.all_options.items():
            try:
                options[name] = option.checked(options.get(name, option.default))
            except ExplorerError:  # as a damaged project file may hold
                options[name] = option.default
        try:
            scene = self._filling_the_room(replace(context, options=options))
        except LimitError as error:
            if context.figure:
                raise
            return _past_a_limit(context, error)
        scene = with_whole_names(scene)
        return scene if context.phase >= 1 else at_phase(scene, context.layer, context.phase)

    def _filling_the_room(self, context: Context) -> Scene:
        width, height = context.size
        factor = min(width / _AMPLE_ROOM[0], height / _AMPLE_ROOM[1], _MAX_MAGNIFICATION)
        if context.figure or factor <= 1:
            return self.build(context)

        def publish(scene: Scene) -> None:
            context.publish(magnified(scene, factor))

        return magnified(self.build(replace(context, size=(width / factor, height / factor), publish=publish)), factor)


@cache
def all_views() -> dict[str, View]:
    """Every view that a module of this package lists in `VIEWS`."""
    found = declared_in("explorer.views", "VIEWS")
    return {view.name: view for view in sorted(found, key=lambda view: view.rank)}


def find_view(name: str) -> View:
    if name not in all_views():
        raise ExplorerError(f"there is no view {name!r}; choose from {', '.join(all_views())}")
    return all_views()[name]
