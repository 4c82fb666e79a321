"""True symmetry: an isomorphism between two graphs, an automorphism between two nodes, or the orbits."""

import numpy as np

from explorer.analysis.pairs import GraphPair
from explorer.arrays import Array, members_by_class
from explorer.errors import UndecidedError
from explorer.models.builtin.exact import Exact
from explorer.prose import counted
from explorer.refinement.symmetry import Budget, Coloured, isomorphism
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import class_name, ink_on
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, footnote, headline, local_name, paging
from explorer.views.focus import BADGED_NODES, Chip, chips, finished

_ROW = 62.0
_MAX_LINKS = 200
_MEMBERS_SHOWN = 40


def _draw_mapping(context: Context, text: str, nodes: Array, images: Array, overlay: Overlay) -> Scene:
    """Each node above its image, both in the colour that they have on the canvas."""
    page = context.page()
    names = [local_name(context, node) for node in np.append(nodes[:300], images[:300]).tolist()]
    step = float(np.clip(max(text_width(name, SMALL) for name in names) + 8, 26, 80))
    across = max(1, int(page.inner_width // step))
    pages = paging(context, len(nodes), across * max(1, int((context.size[1] - 90) // _ROW)))
    headline(page, context, text, pages.buttons)
    shown = list(zip(nodes[pages.shown].tolist(), images[pages.shown].tolist(), strict=True))
    for place, (node, image) in enumerate(shown):
        x, y = page.margin + (place % across + 0.5) * step, page.y + place // across * _ROW
        fill = context.theme.panel if overlay.fills is None else int(overlay.fills[node])
        page.box((x - step / 2 + 2, y + 20, step - 4, 14), fill, 0, 4)
        page.text(x, y + 10, fitted(local_name(context, node), SMALL, step - 3), SMALL, anchor="middle")
        page.text(x, y + 27, "↓", SMALL, int(ink_on(fill)), "middle")
        page.text(x, y + 44, fitted(local_name(context, image), SMALL, step - 3), SMALL, anchor="middle")
        page.spot((x - step / 2, y, step, _ROW - 8), [node, image], f"{context.name(node)} ↦ {context.name(image)}")
    page.y += -(-len(shown) // across) * _ROW
    notes = ["The mapping has been checked edge by edge."]
    footnote(page, context, notes, [f"Nodes {pages.span} are listed."] * bool(pages.span))
    return finished(page, context, overlay)


def _badges(context: Context, nodes: Array, images: Array) -> dict[int, str]:
    pairs = zip(nodes[:BADGED_NODES].tolist(), images.tolist(), strict=False)
    return {node: f"↦{local_name(context, image)}" for node, image in pairs}


def _isomorphism(context: Context, images: Array) -> Scene:
    nodes, partners = np.arange(len(images)), np.zeros(context.graph.node_count, dtype=np.int64)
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


def _draw_orbits(page: Page, context: Context, verdict: str, orbits: Array) -> None:
    groups = sorted(members_by_class(orbits), key=len, reverse=True)
    shared = [nodes for nodes in groups if len(nodes) > 1]
    pages = paging(context, len(shared), max(3, int((context.size[1] - 100) // 25)))
    text = f"{verdict}There {'is' if len(groups) == 1 else 'are'} {counted(len(groups), 'orbit')}"
    text += f", {len(groups) - len(shared):,} of them a single node." if len(shared) < len(groups) else "."
    headline(page, context, text, pages.buttons, "Click a node below to see how the first maps onto it." * bool(shared))
    for nodes in shared[pages.shown]:
        page.token(page.margin, page.y + 10.5, int(orbits[nodes[0]]), class_name(orbits[nodes[0]]))
        ends = np.cumsum([text_width(context.name(node), SMALL + 1) + 16 for node in nodes[:_MEMBERS_SHOWN]])
        room = page.inner_width - 56
        fitting = len(nodes) if len(ends) == len(nodes) and ends[-1] <= room else max(2, (ends <= room - 100).sum())
        entries = [
            Chip(context.name(node), [node], Action(select=tuple(dict.fromkeys([int(nodes[0]), node]))))
            for node in nodes[:fitting].tolist()
        ]
        more = [Chip(f"and {len(nodes) - fitting:,} more", nodes[:1000])] * bool(len(nodes) > fitting)
        chips(page, "", entries + more, 56)
    footnote(page, context, [], [f"Orbits {pages.span} are listed."] * bool(pages.span))


def _found(context: Context) -> Scene:
    run, verdict = context.run, ""
    exact = run if isinstance(run.model, Exact) else run.varied(model="exact")
    budget = Budget(exact.model.option(exact.settings, "search_seconds"))
    if len(context.selection) > 1:
        (u, v), whole = context.selection[:2], Coloured.of(exact.structure)
        alike = exact.ideal(1)[u] == exact.ideal(1)[v]
        if alike and (mapping := isomorphism(whole.marked(u), whole.marked(v), budget)) is not None:
            return _automorphism(context, mapping, u, v)
        verdict = f"No symmetry maps {context.name(u)} onto {context.name(v)}. "
    elif context.graph.graph_count == 2:
        if (images := GraphPair(0, 1).mapping(exact, budget)) is not None:
            return _isomorphism(context, images)
        verdict = "A and B are not isomorphic. "
    page = context.page()
    _draw_orbits(page, context, verdict, exact.ideal(1))
    return page.scene()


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
        button_options=(PAGE,),
    ),
)
