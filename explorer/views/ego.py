"""ID-GNN's ego networks, and computation trees in which every return to the root is marked."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

import numpy as np

from explorer.analysis.pairs import NodePair
from explorer.analysis.trees import Trees
from explorer.arrays import Array, number_rows
from explorer.errors import LimitError
from explorer.graph.parts import subgraph
from explorer.prose import counted
from explorer.refinement.arcs import Arcs
from explorer.refinement.walks import ClosedWalks, adjacency
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.page import LINE, Button, LegendEntry, Page, dot, stroke
from explorer.scene.palette import mixed
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, row_height, table
from explorer.scene.tree import Proportions, TreeLook, draw_tree, leaf_slot, levels_of, prune_to_fit
from explorer.views.base import Context, View
from explorer.views.graph import draw_graph
from explorer.views.parts.cells import local_name
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import focus, small_drawing
from explorer.views.parts.shells import draw_rings

#: The tree of a larger ego network is too wide to show a return to the root.
_MAX_IN_TREE = 60
#: A larger ego network is drawn in rings, since its places on the canvas would crowd around the root.
_AS_ON_CANVAS = 20
_RETURNS_LISTED = 8


def _plain_edge(context: Context) -> int:
    return int(mixed(context.theme.rule, context.theme.edge, 0.4))


def _ego(context: Context, root: int) -> Array:
    """The nodes within reach, nearest first."""
    hops = context.run.structure.hops_to(np.array([root]), context.layer)
    inside = np.flatnonzero(hops >= 0)
    return inside[np.argsort(hops[inside], kind="stable")]


def _draw_depths(context: Context, root: int, page: Page) -> None:
    """In place of a wide tree: how many nodes it has at each depth."""
    structure = context.run.structure
    depths = min(context.layer, _RETURNS_LISTED)
    walks = ClosedWalks(structure, root, depths)
    hops = structure.hops_to(np.array([root]), depths)
    matrix = adjacency(structure)
    level = (hops == 0).astype(np.float64)
    rows = []
    for depth in range(1, depths + 1):
        level = level @ matrix
        nodes = np.flatnonzero(hops == depth)
        cells: Cells = [
            str(depth),
            f"{len(nodes):,}",
            _amount(level.sum()),
            Cell(_amount(walks.count(depth)), bold=True),
        ]
        rows.append(Row(cells, nodes))
    table(page, ["depth", "new nodes" if page.width > 260 else "new", "in the tree", "returns"], rows)


def _amount(count: float) -> str:
    return f"{count:,.0f}" if count < 1e9 else f"{Decimal(count):.2e}"


def _draw_ego(context: Context, root: int, page: Page) -> None:
    nodes = _ego(context, root)
    theme = context.theme
    area = page.picture(100, 170 if context.may_grow else np.inf)
    if len(nodes) > _AS_ON_CANVAS:
        hops = context.run.structure.hops_to(nodes[:1], context.layer)
        fills = np.full(len(hops), _plain_edge(context), dtype=np.uint32)
        draw_rings(page, context, area, np.where(hops < 0, np.inf, hops), fills, theme.ink)
        return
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
    small_drawing(page, lambda drawing: draw_graph(drawing, area, graph, context.positions[nodes], look, nodes))


def _draw_tree(context: Context, root: int, page: Page) -> None:
    """Its nodes have no class colours: only the ring, as on the canvas, tells the root."""
    structure = context.run.structure
    theme = context.theme
    area = page.picture(110, 170 if context.may_grow else np.inf)
    _, top, width, height = area
    is_root = (np.arange(structure.node_count) == root).astype(np.int64)
    slot, names_below = leaf_slot([local_name(context, node) for node in _ego(context, root)])
    look = TreeLook(
        Arcs(structure.node_count, structure.senders, structure.receivers, is_root[structure.senders]),
        partial(local_name, context),
        mark=lambda node, layer: (theme.panel, 0),
        kind_style=lambda from_root: (theme.ink if from_root else _plain_edge(context), ()),
        hint=lambda branch: context.names(branch.nodes, 4),
        slot=slot,
        names_below=names_below,
        ringed=root,
        name_lines=2 if height > 220 else 1,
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
    page.y = top + max(height, sizes.height)


def _draw_root(context: Context, root: int, page: Page) -> None:
    lengths = range(1, min(context.layer, _RETURNS_LISTED) + 1)
    walks = ClosedWalks(context.run.structure, root, len(lengths))
    returns = ", ".join(f"{walks.count(length):,}" for length in lengths)
    depths = "each depth" if len(lengths) == context.layer else f"the first {len(lengths)} depths"
    page.caption(context.name(root), f"returns at {depths}: {returns}" if lengths else "has had no message yet")
    has_tree = not context.layer or len(_ego(context, root)) <= _MAX_IN_TREE
    if page.room > (0.8 if has_tree else 0.65) * page.width and not context.may_grow:
        ego = Pane(partial(_draw_ego, context, root), page.width, stretch=0.7)
        tree = Pane(partial(_draw_tree, context, root), page.width)
        numbers = Pane(partial(_draw_depths, context, root), page.width, stretch=0.25)
        panes(page, ego, tree if has_tree else numbers)
        return
    ego_width = min((0.36 if has_tree else 0.45) * page.width, 1.3 * max(page.room, 110), page.width - 210)
    ego_column = page.column(ego_width, page.room)
    column = page.column(page.width - ego_width - 8, page.room)
    _draw_ego(context, root, ego_column)
    if has_tree:
        _draw_tree(context, root, column)
    else:
        column.y = max(ego_column.y - LINE - len(lengths) * row_height(column, len(lengths)), 0) / 2
        _draw_depths(context, root, column)
    page.side_by_side([ego_column, column], 8)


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
    if len(roots) == 1 and not context.run.structure.degrees[roots[0]]:
        name = context.name(roots[0])
        return context.message(f"No edge reaches {name}, so its ego network is only itself. Click another node.")
    text, buttons = _verdict(context, roots)
    headline(page, context, text, buttons, "Select two nodes to compare them." if len(roots) < 2 else "")
    egos = [_ego(context, root) for root in roots]
    entries: list[LegendEntry] = [
        (dot(0, 0, theme.ink), "the root"),
        (stroke(theme.ink), "MSG₁, from the root"),
        (stroke(_plain_edge(context)), "MSG₀, from the others"),
    ]
    legend(page, context, entries)
    if any(len(ego) > _AS_ON_CANVAS for ego in egos):
        footnote(page, context, [], ["A ring holds as many of the nodes at its distance as fit."])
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
