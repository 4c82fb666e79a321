"""ID-GNN's ego networks, and computation trees in which every return to the root is marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.analysis.pairs import NodePair
from explorer.analysis.trees import Trees
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import LimitError
from explorer.graph import Graph
from explorer.graph.parts import subgraph
from explorer.prose import counted
from explorer.refinement.arcs import Arcs
from explorer.refinement.walks import ClosedWalks
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Highlight, Overlay, Rect, Scene
from explorer.scene.page import Button, LegendEntry, Page, dot, stroke
from explorer.scene.panes import Pane, panes
from explorer.scene.tree import Proportions, TreeLook, draw_tree, leaf_slot, levels_of, prune_to_fit
from explorer.views.base import Context, View
from explorer.views.graph import draw_graph
from explorer.views.parts.cells import local_name
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import focus, small_drawing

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


def _draw_ego(page: Page, context: Context, root: int, area: Rect) -> None:
    nodes = _ego(context, root)[:_MAX_DRAWN]
    theme = context.theme
    settings = context.run.settings
    graph = replace(subgraph(context.graph, nodes), names=tuple(local_name(context, node) for node in nodes))
    from_root = graph.sources == 0
    if not context.run.structure.two_way and settings.direction == "outgoing":
        from_root = graph.targets == 0
    elif not graph.directed or settings.direction != "incoming" or settings.inverses:
        from_root |= graph.targets == 0
    mark = Highlight(theme.ink, nodes=np.array([0]), edges=np.flatnonzero(from_root))
    overlay = Overlay(highlights=(mark,), fills=np.full(len(nodes), theme.panel, dtype=np.uint32), badges={})
    look = Look(theme, np.zeros(len(nodes), dtype=np.int64), page.styles, overlay)
    if len(nodes) <= _AS_ON_CANVAS:
        draw_graph(page, area, graph, context.positions[nodes], look, nodes)
        return
    # One line for each pair of nodes, so that parallel edges and their relations do not blot out the rings.
    ends = np.sort(np.column_stack([graph.sources, graph.targets]))
    lines, line_of = np.unique(ends, axis=0, return_inverse=True)
    mark = replace(mark, edges=np.unique(line_of.ravel()[from_root]), width=2)
    look = replace(look, overlay=replace(overlay, highlights=(mark,)), show_names=False)
    draw_graph(page, area, Graph(graph.names, *lines.T), _rings(context, nodes), look, nodes, radius=4)


def _draw_tree(page: Page, context: Context, root: int, area: Rect) -> float:
    """Returns its height. Its nodes have no class colours: only the ring, as on the canvas, tells the root."""
    structure = context.run.structure
    theme = context.theme
    _, _, width, height = area
    is_root = (np.arange(structure.node_count) == root).astype(np.int64)
    slot, names_below = leaf_slot([local_name(context, node) for node in _ego(context, root)[:_MAX_DRAWN]])
    look = TreeLook(
        Arcs(structure.node_count, structure.senders, structure.receivers, is_root[structure.senders]),
        partial(local_name, context),
        mark=lambda node, layer: (theme.panel, 0),
        kind_style=lambda from_root: (theme.ink if from_root else theme.rule, ()),
        hint=lambda branch: context.names(branch.nodes, 4),
        slot=slot,
        names_below=names_below,
        ringed=root,
    )
    trees = Trees(structure, number_rows(structure.colours, is_root))
    tree = trees.grow(root, context.layer, max(2, int(width // slot)), None, lambda _: is_root, False)
    if not context.may_grow:
        prune_to_fit([tree], look, width, height)
    sizes = Proportions.filling([tree], look, width, height)
    earlier = Proportions.filling([tree], look, width, height, cut=min(levels_of(tree), 1))
    draw_tree(page, tree, look, area, sizes, earlier)
    # To open a subtree would make its node the root.
    page.hotspots = [spot for spot in page.hotspots if spot.action is None]
    return sizes.height


def _draw_root(context: Context, root: int, page: Page) -> None:
    lengths = range(1, min(context.layer, _RETURNS_LISTED) + 1)
    walks = ClosedWalks(context.run.structure, root, len(lengths))
    returns = ", ".join(f"{walks.count(length):,}" for length in lengths)
    depths = "each depth" if len(lengths) == context.layer else f"the first {len(lengths)} depths"
    page.caption(context.name(root), f"returns at {depths}: {returns}" if lengths else "has had no message yet")
    _, top, width, height = page.picture(110, 170 if context.may_grow else np.inf)
    ego_width = min(0.36 * width, 1.3 * height)
    small_drawing(page, lambda drawing: _draw_ego(drawing, context, root, (0, top, ego_width, height)))
    tree_height = _draw_tree(page, context, root, (ego_width + 4, top, width - ego_width - 4, height))
    page.y = top + max(height, tree_height)


def _verdict(context: Context, roots: list[int]) -> tuple[str, list[Button]]:
    if len(roots) < 2:
        size = counted(len(_ego(context, roots[0])), "node")
        return f"The {context.layer}-hop ego network of {context.name(roots[0])} has {size}.", []
    run = context.run
    marked = run if run.model.name == "idgnn" else run.varied(model="idgnn", init="seeded")
    pair = NodePair(*roots)
    names = context.names(roots)
    try:
        first = pair.first_apart(marked)
    except LimitError:
        return f"ID-GNN cannot be followed far enough here to say whether it separates {names}.", []
    if first is None:
        return f"Even with their roots marked, {names} have the same tree at every depth.", []
    plain = pair.first_apart(run.wl)
    without = "1-WL never does" if plain is None else f"1-WL does at round {plain}"
    deeper = Action(layer=first, settings={"layers": first} if first > run.depth else {})
    buttons = [Button(f"Go to layer {first}", deeper, "Show where they differ")] if first > context.layer else []
    return f"Marking the root separates {names} from layer {first} on. {without}.", buttons


def build(context: Context) -> Scene:
    page = context.page()
    roots = focus(context)
    theme = context.theme
    text, buttons = _verdict(context, roots)
    headline(page, context, text, buttons, "Select two nodes to compare them." if len(roots) < 2 else "")
    egos = [_ego(context, root) for root in roots]
    entries: list[LegendEntry] = [
        (dot(0, 0, theme.ink), "the root"),
        (stroke(theme.ink), "MSG₁, from the root"),
        (stroke(theme.rule), "MSG₀, from the others"),
    ]
    legend(page, context, entries)
    if any(len(ego) > _MAX_DRAWN for ego in egos):
        footnote(page, context, [], [f"Only the nearest {_MAX_DRAWN} nodes are drawn."])
    panes(page, *(Pane(partial(_draw_root, context, root), 330) for root in roots))
    structure = context.run.structure
    sent = Highlight(theme.ink, "root, and MSG₁", np.array(roots), structure.edges[np.isin(structure.senders, roots)])
    networks = "ego networks" if len(roots) > 1 else "ego network"
    caption = f"The {context.layer}-hop {networks} of {context.names(roots)}."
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
