"""Which types each relation joins. A click hides a relation from the model, or adds the inverses."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import first_members, number_rows
from explorer.graph import Column, Graph
from explorer.graph.generators import ring
from explorer.prose import counted, listed, shortened
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Highlight, Lines, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import NARROW, SMALL, Page
from explorer.scene.palette import relation_style
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, headline, paging
from explorer.views.graph import draw_graph

_ROW = 23.0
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
    sources, targets = types[graph.sources], types[graph.targets]
    if not graph.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    columns = sources, (graph.relations or Column.blank(graph.edge_count)).values, targets
    triples = number_rows(*columns)
    rows = np.column_stack([*(column[first_members(triples)] for column in columns), np.bincount(triples)])
    return sorted((Triple(*row) for row in rows.tolist()), key=lambda triple: -triple.edges)


def _name(column: Column | None, code: int, missing: str) -> str:
    return missing if column is None or code < 0 else (column.levels or ())[code]


def _row(page: Page, context: Context, triple: Triple) -> None:
    graph, hidden = context.graph, context.run.settings.hidden_relations
    relation = _name(graph.relations, triple.relation, "edge")
    is_hidden, y = triple.relation >= 0 and relation in hidden, page.y + _ROW / 2
    colour, dash = relation_style(triple.relation) if triple.relation >= 0 else (page.theme.edge, ())
    page.add(Lines(np.array([[0, y, 17, y]]), page.theme.rule if is_hidden else colour, 2, dash))
    text = relation
    if graph.node_types is not None:
        source, target = (
            shortened(_name(graph.node_types, code, "untyped"), 16) for code in (triple.source, triple.target)
        )
        text = f"({source}, {relation}, {target})"
    right = page.width - (0 if context.figure else 52)
    page.text(
        22,
        y,
        fitted(text + " (hidden)" * is_hidden, SMALL + 1, right - 76),
        SMALL + 1,
        page.theme.muted if is_hidden else None,
    )
    page.text(right, y, f"{triple.edges:,}", SMALL, page.theme.muted, "end")
    page.spot((0, page.y, right, _ROW), hint=f"{text}: {counted(triple.edges, 'edge')}")
    if triple.relation >= 0 and not context.figure:
        changed = tuple(name for name in hidden if name != relation) if is_hidden else (*hidden, relation)
        label, hint = (
            ("Show", f"Give {relation} to the model again")
            if is_hidden
            else ("Hide", f"Keep {relation} from the model")
        )
        page.button(right + 6, y, label, Action(settings={"hidden_relations": changed}), hint, is_hidden)
    page.y += _ROW


def _diagram(page: Page, context: Context, triples: list[Triple], height: float) -> None:
    """A node for each type, and an edge for each triple."""
    graph, table = context.graph, np.array(triples).reshape(-1, 4)
    assert graph.node_types is not None
    codes = np.unique(graph.node_types.values)
    drawn = Graph(
        tuple(_name(graph.node_types, code, "untyped") for code in codes.tolist()),
        np.searchsorted(codes, table[:, 0]),
        np.searchsorted(codes, table[:, 2]),
        graph.directed,
        node_types=Column(codes, graph.node_types.levels),
        relations=None if graph.relations is None else Column(table[:, 1], graph.relations.levels),
    )
    plain = Overlay(fills=np.full(len(codes), context.theme.panel, dtype=np.uint32))
    places = ring(len(codes))[:, ::-1] * [1.3, 1]
    look = Look(context.theme, np.zeros_like(codes), overlay=plain)
    draw_graph(page, (20, 20, page.width - 30, height - 20), drawn, places, look, radius=21 if len(codes) < 7 else None)
    page.y += height


def schema_scene(context: Context) -> Scene:
    graph, settings, page = context.graph, context.run.settings, context.page()
    if graph.relations is None and graph.node_types is None:
        return context.message(
            "This graph has one kind of node and one kind of edge. Give nodes types or edges relations, or open a "
            "file of triples."
        )
    triples = schema(graph)
    types = 1 if graph.node_types is None else len(np.unique(graph.node_types.values))
    wide = page.width >= NARROW
    drawn = wide and graph.node_types is not None and types <= _DRAWN_TYPES and len(triples) <= _DRAWN_TRIPLES
    rows, lists = max(4, int((context.size[1] - 60) // _ROW)), 1 + (wide and not drawn)
    pages = paging(context, len(triples), rows * lists)
    buttons = list(pages.buttons)
    if graph.directed:
        hint = "An inverse relation carries messages against the arrow, with weights of its own"
        buttons.insert(
            0,
            Button(
                "Remove inverses" if settings.inverses else "Add inverses",
                Action(settings={"inverses": not settings.inverses}),
                hint,
                settings.inverses,
            ),
        )
    if settings.hidden_relations:
        buttons.insert(0, Button("Show all", Action(settings={"hidden_relations": ()})))
    text = f"{counted(types, 'node type')} and {counted(max(graph.relation_count, 1), 'relation')}"
    text += ", each with its inverse" * (settings.inverses and graph.directed) + f"; showing {pages.span}" * bool(
        pages.span
    )
    headline(page, context, f"{text}.", buttons)

    shown = triples[pages.shown]
    columns = [page.column((page.inner_width - 24) / 2 if wide else page.inner_width) for _ in range(1 + wide)]
    for number, triple in enumerate(shown):
        _row(columns[number * lists // len(shown)], context, triple)
    if drawn:
        _diagram(columns[1], context, triples, float(np.clip(context.size[1] - 64, 120, 260)))
    page.side_by_side(columns)
    hidden = np.setdiff1d(np.arange(graph.edge_count), context.run.structure.edges)
    if not len(hidden):
        return page.scene()
    caption = f"Hidden from the model: {listed([shortened(name, 24) for name in settings.hidden_relations])}."
    return page.scene(Overlay(highlights=(Highlight(context.theme.rule, "hidden", edges=hidden),), caption=caption))


VIEWS = (
    View(
        "schema",
        "Schema",
        "Which types each relation joins. Hide a relation, or add the inverses.",
        schema_scene,
        rank=32,
        button_options=(PAGE,),
    ),
)
