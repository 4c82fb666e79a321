"""Which types each relation joins. A click lights a relation, hides it from the model, or adds the inverses."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.arrays import first_members, number_rows
from explorer.graph import Column, Graph
from explorer.graph.generators import ring
from explorer.models import Option
from explorer.prose import counted, listed, shortened
from explorer.scene.drawing import arrowheads, edge_curves
from explorer.scene.items import SHAPES, Action, Highlight, Lines, Marks, Overlay, Polygons, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import CELL, ROW, Button, Page, stroke
from explorer.scene.palette import relation_style
from explorer.scene.panes import Pane, grid, panes
from explorer.scene.table import Cell, Cells, Drawn, Row, row_height, table
from explorer.views.base import BROWSE, Context, View
from explorer.views.parts.cells import bar_cell, tint
from explorer.views.parts.controls import PAGE, headline, pager, paging, rows_that_fit
from explorer.views.parts.focus import only_edges

_ROW = ROW + 4
_LIST_WIDTH = 380.0
_DRAWN_TYPES = 12
_DRAWN_TRIPLES = 60


class Triple(NamedTuple):
    """Codes of the graph's text columns, with -1 where a type or relation is missing."""

    source: int
    relation: int
    target: int
    edges: int


def schema(graph: Graph) -> list[Triple]:
    """Each (type, relation, type) that occurs, the most frequent first."""
    types = (graph.node_types or Column.blank(graph.node_count)).values
    sources = types[graph.sources]
    targets = types[graph.targets]
    if not graph.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    columns = sources, (graph.relations or Column.blank(graph.edge_count)).values, targets
    triples = number_rows(*columns)
    rows = np.column_stack([*(column[first_members(triples)] for column in columns), np.bincount(triples)])
    return sorted((Triple(*row) for row in rows.tolist()), key=lambda triple: -triple.edges)


def _name(column: Column | None, code: int, missing: str) -> str:
    return missing if column is None or code < 0 else (column.levels or ())[code]


def _style(context: Context, triple: Triple) -> tuple[int, tuple[float, ...]]:
    """That of the canvas, but grey for a relation that is hidden, or while another is chosen."""
    relation = _name(context.graph.relations, triple.relation, "")
    chosen = context.options["relation"]
    colour, dash = relation_style(triple.relation) if relation else (context.theme.edge, ())
    quiet = relation in context.run.settings.hidden_relations or (chosen and chosen != relation)
    return context.theme.rule if quiet else colour, dash


def _hide_cell(context: Context, relation: str) -> Drawn:
    hidden = context.run.settings.hidden_relations
    button = Button(
        "Hide", Action(settings={"hidden_relations": (*hidden, relation)}), f"Keep {relation} from the model"
    )
    if relation in hidden:
        shown = Action(settings={"hidden_relations": tuple(name for name in hidden if name != relation)})
        button = Button("Show", shown, f"Give {relation} to the model again", chosen=True)
    return Drawn(lambda page, area: page.button(area[0], area[1] + area[3] / 2, button), 50, 50)


def _row(page: Page, context: Context, triple: Triple, most_edges: int) -> Row:
    graph = context.graph
    theme = page.theme
    relation = _name(graph.relations, triple.relation, "edge")
    wordings = [relation]
    if graph.node_types is not None:
        source, target = (_name(graph.node_types, code, "untyped") for code in (triple.source, triple.target))
        wordings[:0] = [f"({shortened(source, most)}, {relation}, {shortened(target, most)})" for most in (24, 10, 5)]
    hint = f"{wordings[0]}: {counted(triple.edges, 'edge')}"
    symbol = stroke(*_style(context, triple))
    hidden = triple.relation >= 0 and relation in context.run.settings.hidden_relations
    if hidden:
        wordings = [f"{wording} (hidden)" for wording in wordings]
    label = Cell(wordings[0], wordings[1:], theme.muted if hidden else None, symbol=symbol, is_name=True)
    cells: Cells = [
        label,
        bar_cell(triple.edges / most_edges, _style(context, triple)[0], f"{triple.edges:,}", f"{most_edges:,}"),
    ]
    if triple.relation < 0 or context.figure:
        return Row([*cells, ""], hint=hint)
    chosen = relation == context.options["relation"]
    choose = Action(options={"relation": "" if chosen else relation})
    return Row([*cells, _hide_cell(context, relation)], (), hint, choose, tint(page, theme.accent) if chosen else 0)


def _draw_list(context: Context, triples: list[Triple], page: Page) -> None:
    """In as many columns as the width allows."""
    most_columns = max(1, int(page.width // _LIST_WIDTH))
    per_column = rows_that_fit(page, context, -(-len(triples) // most_columns), _ROW)
    pages = paging(context, len(triples), per_column * most_columns)
    pager(page, context, pages, "Rows")
    shown = triples[pages.shown]
    height = max(row_height(page, min(per_column, len(shown))), _ROW)

    def draw_column(part: list[Triple], column: Page) -> None:
        rows = [_row(column, context, triple, triples[0].edges) for triple in part]
        table(column, ["relation", "edges", ""], rows, "lll", height)

    parts = [shown[start : start + per_column] for start in range(0, len(shown), per_column)]
    if parts:
        grid(page, [partial(draw_column, part) for part in parts], len(parts), least_height=0, gap=22)


def _draw_diagram(context: Context, triples: list[Triple], page: Page) -> None:
    """A node for each type, in its shape on the canvas, and an edge for each triple."""
    graph = context.graph
    theme = page.theme
    assert graph.node_types is not None
    codes = np.unique(graph.node_types.values)
    ends = np.array(triples, dtype=np.int64).reshape(-1, 4)[:, [0, 2]]
    names = tuple(_name(graph.node_types, code, "untyped") for code in codes.tolist())
    x, y, width, height = page.picture(150, 180 if context.figure else 420)
    radius = float(np.clip(height / 10, 14, 26)) if len(codes) < 7 else 10.0
    places = ring(len(codes))[:, ::-1]
    places = (places - (places.min(axis=0) + places.max(axis=0)) / 2) / np.maximum(np.ptp(places, axis=0), 1)
    room = np.array([min(0.6 * width, 2.5 * height), height - 4.6 * radius - 22])
    points = np.array([x + width / 2, y + height / 2]) + places * room
    types = Graph(tuple(map(str, codes)), *np.searchsorted(codes, ends).T)
    curves = edge_curves(types, points, 1.25 * radius, np.arange(len(triples)))
    for triple, curve in zip(triples, curves, strict=True):
        colour, dash = _style(context, triple)
        page.add(Lines(curve.reshape(1, 8), colour, 2, dash))
        if graph.directed:
            page.add(Polygons(arrowheads(curve[None], 11), colour))
    page.add(Marks(points, radius, theme.panel, (codes + 1) % len(SHAPES), theme.edge))
    name_width = 0.38 * width if len(codes) <= 4 else 1.6 * room[0] / len(codes)
    for name, (across, down) in zip(names, points.tolist(), strict=True):
        page.text(across, down + 1.3 * radius + 9, fitted(name, CELL, name_width), CELL, anchor="middle")
        page.spot((across - radius, down - radius, 2 * radius, 2 * radius), hint=name)


def _buttons(context: Context) -> list[Button]:
    settings = context.run.settings
    buttons = []
    if settings.hidden_relations:
        buttons.append(Button("Show all", Action(settings={"hidden_relations": ()})))
    if context.graph.directed:
        label = "Remove inverses" if settings.inverses else "Add inverses"
        hint = "An inverse relation carries messages against the arrow, with weights of its own"
        buttons.append(Button(label, Action(settings={"inverses": not settings.inverses}), hint, settings.inverses))
    return buttons


def _overlay(context: Context) -> Overlay | None:
    graph = context.graph
    chosen = context.options["relation"]
    if chosen and graph.relations is not None:
        code = (graph.relations.levels or ()).index(chosen)
        edges = np.flatnonzero(graph.relations.values == code)
        caption = f"The {counted(len(edges), 'edge')} of {shortened(chosen, 40)}."
        return only_edges(context, edges, (), caption)
    hidden = np.setdiff1d(np.arange(graph.edge_count), context.run.structure.edges)
    if not len(hidden):
        return None
    names = listed([shortened(name, 24) for name in context.run.settings.hidden_relations])
    mark = Highlight(context.theme.rule, "hidden", edges=hidden)
    return Overlay(highlights=(mark,), caption=f"Hidden from the model: {names}.")


def schema_scene(context: Context) -> Scene:
    graph = context.graph
    page = context.page()
    if graph.relations is None and graph.node_types is None:
        return context.message(
            "Give nodes types or edges relations, or open a file of triples.",
            BROWSE,
            title="One kind of node, one kind of edge",
        )
    if graph.relations is None or context.options["relation"] not in (graph.relations.levels or ()):
        context = replace(context, options={**context.options, "relation": ""})  # chosen on another graph
    triples = schema(graph)
    types = 1 if graph.node_types is None else len(np.unique(graph.node_types.values))
    text = f"{counted(types, 'node type')} and {counted(max(graph.relation_count, 1), 'relation')}"
    if context.run.settings.inverses and graph.directed:
        text += ", each with its inverse"
    headline(page, context, f"{text}.", _buttons(context), "Click one to light it." if graph.relation_count else "")
    parts = [Pane(partial(_draw_list, context, triples), _LIST_WIDTH, stretch=0.8)]
    if graph.node_types is not None and types <= _DRAWN_TYPES and 0 < len(triples) <= _DRAWN_TRIPLES:
        parts.append(Pane(partial(_draw_diagram, context, triples), 300))
    panes(page, *parts)
    return page.scene(_overlay(context))


VIEWS = (
    View(
        "schema",
        "Schema",
        "Which types each relation joins. Hide a relation, or add the inverses.",
        schema_scene,
        rank=32,
        button_options=(PAGE, Option("relation", "Relation", "", "The relation to light; the others are quiet.")),
    ),
)
