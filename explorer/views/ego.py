"""ID-GNN's ego networks, and computation trees in which every return to the root is marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.analysis.pairs import NodePair
from explorer.analysis.trees import Trees
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.graph.parts import subgraph
from explorer.prose import counted
from explorer.refinement.arcs import Arcs
from explorer.refinement.walks import ClosedWalks
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Highlight, Item, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import NARROW, SMALL, Page, dot, stroke
from explorer.scene.palette import ClassStyles
from explorer.scene.tree import NAME_SIZE, RADIUS, TreeDrawing, TreeLook, fits_inside
from explorer.views.base import Context, View
from explorer.views.controls import Button, footnote, headline, local_name
from explorer.views.focus import arrange, beside, focus, room_left
from explorer.views.graph import draw_graph

_MAX_DRAWN = 60
#: A larger ego network is drawn in rings, since its places on the canvas would crowd around the root.
_AS_ON_CANVAS = 20
_RETURNS_LISTED = 8


def _ego(context: Context, root: int) -> Array:
    """The nodes within reach, nearest first."""
    hops = context.run.structure.hops_to(np.array([root]), context.layer)
    inside = np.flatnonzero(hops >= 0)
    return inside[np.argsort(hops[inside], kind="stable")]


def _rings(context: Context, nodes: Array) -> Array:
    """A ring for each distance from the first node. Each keeps the order in which its nodes surround that one."""
    hops = context.run.structure.hops_to(nodes[:1], context.layer)[nodes]
    angles = np.arctan2(*(context.positions[nodes] - context.positions[nodes[0]]).T[::-1])
    for ring in members_by_class(hops):
        angles[ring[np.argsort(angles[ring])]] = np.linspace(-np.pi, np.pi, len(ring), endpoint=False)
    return 100.0 * hops[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _draw_ego(page: Page, context: Context, root: int, width: float, height: float) -> None:
    nodes = _ego(context, root)[:_MAX_DRAWN]
    graph = replace(subgraph(context.graph, nodes), names=tuple(local_name(context, node) for node in nodes))
    sends = graph.sources == 0
    if not context.run.structure.two_way and context.run.settings.direction == "outgoing":
        sends = graph.targets == 0
    elif not graph.directed or context.run.settings.direction != "incoming" or context.run.settings.inverses:
        sends |= graph.targets == 0
    overlay = Overlay(highlights=(Highlight(context.theme.bad, edges=np.flatnonzero(sends)),), badges={})
    look = Look(context.theme, (nodes == root).astype(np.int64), page.styles, overlay)
    if len(nodes) <= _AS_ON_CANVAS:
        draw_graph(page, (0, page.y, width, height), graph, context.positions[nodes], look, nodes)
    else:
        rect, unnamed = (0, page.y, width, height), replace(look, show_names=False)
        draw_graph(page, rect, graph, _rings(context, nodes), unnamed, nodes, radius=3.5)


def _draw_tree(page: Page, context: Context, root: int, left: float, height: float) -> float:
    structure, theme = context.run.structure, context.theme
    marks = (np.arange(structure.node_count) == root).astype(np.int64)
    trees = Trees(structure, number_rows(structure.colours, marks))
    below = not all(fits_inside(local_name(context, node)) for node in _ego(context, root)[:_MAX_DRAWN])
    slot, room = 4 * NAME_SIZE if below else 2 * RADIUS + 4, page.width - left
    tree = trees.grow(root, context.layer, max(3, int(room // slot)), None, lambda _: marks, False)
    levels = max(context.layer - branch.height for branch in tree.walk())
    look = TreeLook(
        Arcs(structure.node_count, structure.senders, structure.receivers, marks[structure.senders]),
        lambda _: marks,
        partial(local_name, context),
        lambda kind: (theme.bad if kind else theme.edge, ()),
        ("MSG₀", "MSG₁"),
        below,
        across=float(np.clip(room / tree.leaves, slot, 2 * slot)),
        down=float(np.clip((height - 30) / max(levels, 1), 36 + 11 * below, 70)),
    )
    drawn = page.column(room)
    drawn.y = TreeDrawing(drawn, look).draw(tree, max(0, (room - tree.leaves * look.across) / 2), RADIUS + 3)
    drawn.reach(tree.leaves * look.across)
    # The tree's own hints name classes, and here the colours only say who is the root.
    drawn.hotspots = [replace(spot, hint=context.names(spot.nodes, 4), action=None) for spot in drawn.hotspots]
    page.place(drawn.scene(), left, page.y)
    return drawn.y


def _draw_root(page: Page, context: Context, root: int, height: float) -> None:
    listed = min(context.layer, _RETURNS_LISTED)
    walks = ClosedWalks(context.run.structure, root, listed)
    returns = ", ".join(f"{walks.count(length):,}" for length in range(1, listed + 1)) + ", …" * (
        listed < context.layer
    )
    x = page.text(0, 7, fitted(context.name(root), SMALL + 1, 100, True), SMALL + 1, bold=True) + 8
    words = f"returns at each depth: {returns}" if listed else "has heard nothing yet"
    page.text(x, 7, fitted(words, SMALL, page.width - x), SMALL, page.theme.muted)
    page.y, width = 17, min(0.42 * page.width, 1.5 * height)
    _draw_ego(page, context, root, width, height)
    page.y += max(height, _draw_tree(page, context, root, width + 4, height))


def _verdict(context: Context, roots: list[int]) -> tuple[str, list[Button]]:
    if len(roots) < 2:
        size = counted(len(_ego(context, roots[0])), "node")
        return f"The {context.layer}-hop ego network of {context.name(roots[0])} has {size}.", []
    run = context.run
    marked = run if run.model.name == "idgnn" else run.varied(model="idgnn", init="seeded")
    pair, names = NodePair(*roots), context.names(roots)
    try:
        first = pair.first_apart(marked)
    except LimitError:
        return f"ID-GNN cannot be followed far enough here to say whether it separates {names}.", []
    if first is None:
        return f"Even with their roots marked, {names} have the same tree at every depth.", []
    plain = pair.first_apart(run.wl)
    without = "1-WL never does" if plain is None else f"1-WL does at round {plain}"
    deeper = Action(layer=first, settings={"layers": first} if first > run.depth else {})
    buttons = [Button(f"Go to {first}", deeper, "Show where they differ")] * (first > context.layer)
    return f"Marking the root separates {names} from layer {first} on. {without}.", buttons


def build(context: Context) -> Scene:
    page, roots, theme = context.page(), focus(context), context.theme
    page.styles = styles = ClassStyles((7, 1, 0, 2, 3, 4, 5, 6, 8, 9, 10, 11), grey=theme.grey)
    text, buttons = _verdict(context, roots)
    headline(page, context, text, buttons, "Select two nodes to compare them." * (len(roots) < 2))
    egos = [_ego(context, root) for root in roots]
    crowded = any(len(ego) > _MAX_DRAWN for ego in egos)
    height = room_left(page, context, 44 + 18 * crowded, 120)
    columns = beside(page, *[1 / len(roots)] * len(roots))
    for column, root in zip(columns, roots, strict=True):
        _draw_root(column, context, root, height if page.width >= NARROW else 140)
    arrange(page, columns)
    entries: list[tuple[Item, str]] = [
        (dot(int(styles.fills(1)), int(styles.shapes(1)), theme.edge), "the root, wherever it returns"),
        (stroke(theme.bad), "MSG₁, from the root"),
        (stroke(theme.edge), "MSG₀, from the others"),
    ]
    page.legend(entries if context.legend else [])
    footnote(page, context, [], [f"Only the nearest {_MAX_DRAWN} nodes are drawn."] * crowded)
    structure = context.run.structure
    sent = Highlight(theme.bad, "root, and MSG₁", np.array(roots), structure.edges[np.isin(structure.senders, roots)])
    caption = f"The {context.layer}-hop ego network{'s' * (len(roots) > 1)} of {context.names(roots)}."
    return page.scene(Overlay(np.unique(np.concatenate(egos)), (sent,), caption=caption))


VIEWS = (
    View(
        "ego",
        "Ego",
        "A node's ego network with its root marked, and the computation tree with every return to the root.",
        build,
        rank=60,
        uses_positions=True,
    ),
)
