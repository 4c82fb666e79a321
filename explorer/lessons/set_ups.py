"""Reads the keys of a step that say what the workspace shows."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from explorer.graph import Column, Graph
from explorer.graph.parts import merge_parallel
from explorer.lessons.entries import Entries
from explorer.lessons.lesson import Changes, Project, SetUp
from explorer.library import all_examples
from explorer.library.worked import described_graph
from explorer.models import Settings, all_models
from explorer.scene.palette import PALETTE
from explorer.views import all_views
from explorer.workspace.multisets import MAX_TOKENS, TOKENS, bag_graph
from explorer.workspace.project import SUFFIX, is_project

_SOURCES = ("example", "graphs", "bags", "project")
SET_UP_KEYS = (*_SOURCES, "settings", "select", "layer", "view", "options", "colouring")
_GRAPH_KEYS = ("title", "edges", "nodes", "at", "ring", "paint", "types", "numbers", "directed")
#: The tabs that are not views.
_PANEL_TABS = ("bags",)
_NUMBER = "number"

#: Where the steps' projects are: in the lesson's folder, or at hand by name.
Projects = Path | Mapping[str, Project]


def read_changes(entries: Entries, key: str) -> Changes:
    """Only built-in models may be named, so that opening a lesson never runs code."""
    options = [option.name for model in all_models().values() for option in model.options]
    own = [item.name for item in fields(Settings) if item.name not in ("options", "trained")]
    table = entries.table(key, dict.fromkeys([*own, *options]))
    table.choice("model", all_models())
    for name in ("features", "hidden_relations"):
        table.texts(name)
    for name, kind in {"edge_feature": "", "edge_weight": "", "use_relations": False, "inverses": False}.items():
        table.get(name, kind)
    with table.placing_errors():
        Settings().changed(**table.values)
    return table.values


def check_changes(entries: Entries, source: object, *changes: Changes) -> None:
    """Whether the model that they end with has the options that they set. A project's own model is not known yet."""
    if not isinstance(source, Project):
        settings = Settings()
        with entries.placing_errors():
            for each in changes:
                settings = settings.changed(**each)
            all_models()[settings.model].check(settings)


def read_paint(entries: Entries) -> dict[str, tuple[str, ...]]:
    table = entries.table("paint", PALETTE)
    return {colour: table.names(colour) for colour in table.values}


def read_bags(entries: Entries) -> tuple[tuple[str, ...], ...]:
    bags = tuple(tuple(bag.split()) for bag in entries.texts("bags"))
    if "bags" in entries and (len(bags) != 2 or any(len(bag) > MAX_TOKENS or set(bag) - set(TOKENS) for bag in bags)):
        entries.fail(f"bags must be two texts, each of up to {MAX_TOKENS} words out of {', '.join(TOKENS)}")
    return bags


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _graph(entries: Entries) -> Graph:
    edges = entries.get("edges", "")
    places = entries.table("at").values
    numbers = entries.table("numbers").values
    for edge in edges.split():
        parts = edge.split("-")
        if len(parts) not in (2, 3) or not all(parts):
            entries.fail(f"an edge reads a-b or a-relation-b, not {edge!r}")
    for name, place in places.items():
        if not (isinstance(place, list) and len(place) == 2 and all(map(_is_number, place))):
            entries.fail(f"the place of {name!r} must be two numbers, as in [0, 1.5]")
    paint = read_paint(entries)
    defaults = {"title": "", "nodes": "", "ring": False, "directed": False}
    description: dict[str, Any] = {key: entries.get(key, default) for key, default in defaults.items()}
    description |= {"edges": edges, "at": places}
    if paint:
        description["paint"] = {colour: " ".join(names) for colour, names in paint.items()}
    graph = merge_parallel(described_graph(description))
    types = {name: kind for kind in entries.table("types").values for name in entries.table("types").names(kind)}
    mentioned = (*entries.names("nodes"), *numbers, *types, *(name for names in paint.values() for name in names))
    if unknown := [name for name in mentioned if not graph.has_node(name)]:
        entries.fail(f"it has no node {unknown[0]!r}")
    if places and (unplaced := [name for name in graph.names if name not in places]):
        entries.fail(f"at gives no place for {unplaced[0]!r}")
    if types:
        graph = replace(graph, node_types=Column.of_text(map(types.get, graph.names)))
    if not numbers:
        return graph
    if not all(_is_number(numbers.get(name)) for name in graph.names):
        entries.fail("numbers must give a number for every node")
    data = {**graph.node_data, _NUMBER: Column.of_numbers([float(numbers[name]) for name in graph.names])}
    return replace(graph, node_data=data, default_features=(*graph.default_features, _NUMBER))


def _source(entries: Entries, projects: Projects) -> tuple[Graph, ...] | str | Project:
    if "example" in entries:
        return entries.choice("example", all_examples())
    if "bags" in entries:
        return tuple(bag_graph(bag, side) for side, bag in enumerate(read_bags(entries)))
    if "project" in entries:
        if not isinstance(projects, Path):
            return projects[entries.choice("project", projects)]
        path = Path(entries.text("project"))
        if not is_project(path) or path.anchor or ".." in path.parts:
            entries.fail(f"project must be a {SUFFIX} file in the lesson's folder or below it, not {str(path)!r}")
        return projects / path
    graphs = tuple(map(_graph, entries.tables("graphs", "graph", _GRAPH_KEYS)))
    if len(graphs) not in (1, 2):
        entries.fail("graphs must hold one graph or two")
    return graphs


def _state(entries: Entries, before: dict[str, Any]) -> dict[str, Any]:
    state = dict(before)
    if "layer" in entries:
        state["layer"] = entries.count("layer")
    if "colouring" in entries:
        state["colouring"] = entries.choice("colouring", ("ideal", "actual"))
    if "view" in entries:
        state["tab"] = entries.choice("view", (*all_views(), *_PANEL_TABS))
    if "options" in entries:
        view = all_views().get(state.get("tab", ""))
        if view is None:
            entries.fail("options belong to a view, and this step names none")
        declared = view.all_options
        table = entries.table("options", declared)
        with table.placing_errors():
            state["view_options"] = {view.name: {name: declared[name].checked(v) for name, v in table.values.items()}}
    return state


def read_set_up(entries: Entries, before: SetUp | None, projects: Projects) -> SetUp:
    """A step with graphs of its own starts afresh. Any other changes the set-up of the step before it."""
    sources = [key for key in _SOURCES if key in entries]
    if len(sources) > 1:
        entries.fail(f"give either {sources[0]} or {sources[1]}, not both")
    if sources:
        source = _source(entries, projects)
        before = SetUp(source, state={} if isinstance(source, Project) else {"colouring": "ideal"})
    if before is None:
        entries.fail(f"the first step needs one of {', '.join(_SOURCES)}")
    changes = (*before.changes, read_changes(entries, "settings"))
    check_changes(entries, before.source, *changes)
    select = entries.names("select") if "select" in entries else before.select
    return SetUp(before.source, changes, select, _state(entries, dict(before.state)))
