"""True symmetry: an isomorphism between two graphs, an automorphism between two nodes, or the orbits."""

from functools import partial

import numpy as np

from explorer.analysis.pairs import GraphPair
from explorer.arrays import Array, members_by_class
from explorer.errors import UndecidedError
from explorer.models.builtin.exact import Exact
from explorer.prose import counted
from explorer.refinement.symmetry import Budget, Coloured, isomorphism
from explorer.scene.colouring import by_class
from explorer.scene.drawing import NAMED_NODES
from explorer.scene.items import Action, Highlight, Lines, Marks, Overlay, Polygons, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, NAME_LINE, SMALL, Page
from explorer.scene.palette import class_name, ink_on
from explorer.scene.panes import Pane, panes
from explorer.views.base import Context, View
from explorer.views.graph import draw_graphs
from explorer.views.parts.cells import local_name
from explorer.views.parts.chips import CHIP, Chip, chips
from explorer.views.parts.controls import PAGE, PAGER, footnote, headline, paged_rows, pager, paging
from explorer.views.parts.focus import BADGED_NODES, finished, small_drawing, small_look
from explorer.views.parts.two_sides import draw_two_sides

#: The least and the greatest height of a node above its image.
_LOWEST, _HIGHEST = 78.0, 320.0
_MAX_LINKS = 200
_MEMBERS_SHOWN = 40
_TOKEN_WIDTH = 60.0
_FEW_ORBITS = 3
_MEASURED_ORBITS = 200


def _draw_arrows(context: Context, nodes: Array, images: Array, fills: Array, page: Page) -> None:
    """Each node above its image, both in the colour that they have on the canvas."""
    names = [local_name(context, node) for node in np.append(nodes[:300], images[:300]).tolist()]
    widest = max(text_width(name, SMALL) for name in names)
    theme = page.theme
    names_inside = widest <= 18
    across = max(1, int(page.width // np.clip(widest + 8, 30, page.width / 2)))
    lowest = _LOWEST if widest <= page.width / across - 4 else _LOWEST + 2 * NAME_LINE
    pages = paging(context, len(nodes), across * max(1, int((page.room - PAGER) // lowest)))
    pager(page, context, pages, "Nodes")
    shown = list(zip(nodes[pages.shown].tolist(), images[pages.shown].tolist(), strict=True))
    rows = -(-len(shown) // across)
    across = -(-len(shown) // rows)
    _, top, width, height = page.picture(rows * lowest, rows * (lowest if page.compact else _HIGHEST))
    step = min(width / across, max(160, widest + 8))
    pitch = height / rows
    radius = min(0.42 * step, pitch / 7, 24) if names_inside else 7
    lines = 1 if widest <= step - 4 else 2
    beyond = radius + 2 + lines * NAME_LINE / 2
    inset = radius + (5 if names_inside else 7 + lines * NAME_LINE)
    for place, (node, image) in enumerate(shown):
        x, y = (width - across * step) / 2 + (place % across + 0.5) * step, top + place // across * pitch
        upper, lower = y + inset, y + pitch - inset
        tip = lower - radius - 1
        page.add(Lines(np.array([[x, upper, x, tip - 4]]), theme.edge, 1.5))
        page.add(Polygons(np.array([[[x, tip], [x - 4, tip - 7], [x + 4, tip - 7]]]), theme.edge))
        page.add(Marks(np.array([[x, upper], [x, lower]]), radius, fills[[node, image]], 0, theme.edge, 0.8))
        for end, middle, outside in ((node, upper, upper - beyond), (image, lower, lower + beyond)):
            name = local_name(context, end)
            if names_inside:
                page.text(x, middle, name, max(SMALL, 0.8 * radius), int(ink_on(fills[end])), "middle")
            else:
                page.name(x, outside, name, SMALL, step - 4, lines, anchor="middle")
        page.spot((x - step / 2, y, step, pitch), [node, image], f"{context.name(node)} ↦ {context.name(image)}")


def _draw_mapping(context: Context, text: str, nodes: Array, images: Array, overlay: Overlay) -> Scene:
    page = context.page()
    fills = context.node_fills() if overlay.fills is None else overlay.fills
    headline(page, context, text)
    footnote(page, context, ["The mapping has been checked edge by edge."])
    panes(page, Pane(partial(_draw_arrows, context, nodes, images, fills)))
    return finished(page, context, overlay)


def _badges(context: Context, nodes: Array, images: Array) -> dict[int, str]:
    pairs = zip(nodes[:BADGED_NODES].tolist(), images.tolist(), strict=False)
    return {node: f"↦{local_name(context, image)}" for node, image in pairs}


def _isomorphism(context: Context, images: Array) -> Scene:
    nodes = np.arange(len(images))
    partners = np.zeros(context.graph.node_count, dtype=np.int64)
    partners[nodes] = partners[images] = nodes
    overlay = Overlay(
        fills=context.styles.fills(partners),
        badges=_badges(context, nodes, images),
        caption="Each node of A has the colour of its image in B.",
    )
    return _draw_mapping(context, "A and B are isomorphic. This maps A, above, onto B.", nodes, images, overlay)


def _automorphism(context: Context, mapping: Array, u: int, v: int) -> Scene:
    moved = np.flatnonzero(mapping != np.arange(len(mapping)))
    moved = np.append(u, moved[moved != u])
    links = np.column_stack([moved, mapping[moved]])[:_MAX_LINKS]
    mark = Highlight(context.theme.accent, "maps to", links=np.unique(np.sort(links), axis=0), width=1.4, dash=(3, 2))
    overlay = Overlay(moved, (mark,), badges=_badges(context, moved, mapping[moved]), caption="The nodes that move.")
    text = f"{context.names([u, v])} are symmetric. This automorphism moves {counted(len(moved), 'node')}."
    return _draw_mapping(context, text, moved, mapping[moved], overlay)


def _orbit_chips(context: Context, nodes: Array, width: float) -> list[Chip]:
    """As many of an orbit's nodes as fit one line, and the number of the others."""
    entries = [
        Chip(context.name(node), [node], Action(select=tuple(dict.fromkeys([int(nodes[0]), node]))))
        for node in nodes[:_MEMBERS_SHOWN].tolist()
    ]
    ends = np.cumsum([chip.width + 4 for chip in entries])
    # Of two, both stay, if need be on two lines: a click on the second shows the mapping.
    if len(nodes) == 2 or (len(entries) == len(nodes) and ends[-1] <= width):
        return entries
    fitting = max(1, int((ends <= width - text_width(f"and {len(nodes):,} more", CELL) - 18).sum()))
    return [*entries[:fitting], Chip(f"and {len(nodes) - fitting:,} more", nodes[:1000])]


def _draw_orbit_list(context: Context, shared: list[Array], orbits: Array, page: Page) -> None:
    fills = by_class(orbits, context.styles, page.theme, chosen=context.selection).fills
    width = page.width - _TOKEN_WIDTH
    twins = [_orbit_chips(context, nodes, width) for nodes in shared[:_MEASURED_ORBITS] if len(nodes) == 2]
    lines = 2 if any(first.width + 4 + second.width > width for first, second in twins) else 1
    for nodes in shared[paged_rows(page, context, len(shared), "Orbits", lines * (CHIP + 4), least=4 // lines)]:
        page.token(0, page.y + CHIP / 2, int(orbits[nodes[0]]), fill=int(fills[nodes[0]]))
        chips(page, _orbit_chips(context, nodes, width), _TOKEN_WIDTH)


def _draw_neighbours(context: Context, nodes: Array, orbits: Array, page: Page) -> None:
    """Of one orbit in a large graph. Mostly its nodes have the very same neighbours, and that is their symmetry."""
    graph = context.graph
    ends = np.hstack([[graph.sources, graph.targets], [graph.targets, graph.sources]]).T
    is_inside = np.isin(ends, nodes)
    is_repeat = is_inside[:, 1] & (ends[:, 0] > ends[:, 1])
    links = np.unique(ends[is_inside[:, 0] & ~is_repeat], axis=0)
    title = f"The {counted(len(nodes), 'node')} of {class_name(orbits[nodes[0]])}"
    if not len(links):
        page.paragraph(f"{title} have no neighbours.")
        return
    page.caption(title, "and their neighbours")
    fills = by_class(orbits, context.styles, page.theme, chosen=context.selection).fills
    draw_two_sides(page, context, [Highlight(page.theme.edge, links=links, width=0.8)], fills)


def _draw_orbit_colours(context: Context, orbits: Array, page: Page) -> None:
    page.caption("Coloured by orbit")
    area = page.picture(100)
    look = small_look(context, area, orbits)
    small_drawing(page, lambda drawing: draw_graphs(drawing, area, context, look))


def _orbits(context: Context, verdict: str, orbits: Array) -> Scene:
    page = context.page()
    groups = sorted(members_by_class(orbits), key=len, reverse=True)
    shared = [nodes for nodes in groups if len(nodes) > 1]
    text = f"{verdict}There {'is' if len(groups) == 1 else 'are'} {counted(len(groups), 'orbit')}"
    text += f", {len(groups) - len(shared):,} of them a single node." if len(shared) < len(groups) else "."
    headline(page, context, text, hint="Click a node in a row to see how the first maps onto it." if shared else "")
    parts = []
    if shared:
        is_short = len(shared) <= _FEW_ORBITS and context.graph.node_count > NAMED_NODES
        width = page.inner_width if is_short else 260  # a short list goes on top, so that long names have the width
        parts.append(Pane(partial(_draw_orbit_list, context, shared, orbits), width))
    if context.graph.node_count <= NAMED_NODES:
        parts.append(Pane(partial(_draw_orbit_colours, context, orbits), 420))
    elif not shared:
        return context.message(text, title="No node has a twin")
    elif not context.figure:
        chosen = next((nodes for nodes in shared if np.isin(context.selection[:1], nodes).any()), shared[0])
        parts.append(Pane(partial(_draw_neighbours, context, chosen, orbits), 420))
    panes(page, *parts)
    return page.scene()


def _found(context: Context) -> Scene:
    run = context.run
    verdict = ""
    exact = run if isinstance(run.model, Exact) else run.varied(model="exact")
    budget = Budget(exact.model.option(exact.settings, "search_seconds"))
    if len(context.selection) > 1:
        u, v = context.selection[:2]
        if exact.ideal(1)[u] == exact.ideal(1)[v]:
            whole = Coloured.of(exact.structure)
            mapping = isomorphism(whole.marked(u), whole.marked(v), budget)
            if mapping is not None:
                return _automorphism(context, mapping, u, v)
        verdict = f"No symmetry maps {context.name(u)} onto {context.name(v)}. "
    elif context.graph.graph_count == 2:
        images = GraphPair(0, 1).mapping(exact, budget)
        if images is not None:
            return _isomorphism(context, images)
        verdict = "A and B are not isomorphic. "
    return _orbits(context, verdict, exact.ideal(1))


def build(context: Context) -> Scene:
    try:
        return _found(context)
    except UndecidedError as error:
        return context.message(f"Undecided: {error}. Raise the search time among the options of the model Exact.")


VIEWS = (
    View(
        "symmetry",
        "Symmetry",
        "The orbits, and the mapping that takes one node or graph onto another.",
        build,
        rank=63,
        uses_positions=True,
        button_options=(PAGE,),
    ),
)
