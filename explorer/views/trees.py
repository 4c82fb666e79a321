"""Computation trees, as large as the room allows."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from explorer.analysis.trees import EXACT_SIZE, HUGE_SIZE, Branch, Difference, Trees, trees_of
from explorer.arrays import first_members
from explorer.models import Option
from explorer.prose import counted
from explorer.scene.empty_state import empty_state
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Polygons, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.molecules import arc_bond_types
from explorer.scene.page import LINE, SMALL, Button, LegendEntry, Page
from explorer.scene.palette import class_name
from explorer.scene.tree import (
    Proportions,
    TreeLook,
    difference_fill,
    draw_layer_names,
    draw_tree,
    leaf_slot,
    levels_of,
    lines_needed,
    prune_to_fit,
)
from explorer.views.base import Context, View
from explorer.views.parts.cells import kind_legend, kind_style, local_name, quiet_notes
from explorer.views.parts.controls import PAGE, PAGER, footnote, headline, legend, pager, paging

#: The width of the layers' names, at the left.
_GUTTER = 50.0
_GAP = 12.0
#: The least room for one tree.
_NARROWEST, _LOWEST = 150.0, 50.0
_LEAST_LEAVES = 3.5
#: What each of the first levels adds to the least height, with names inside the nodes or below them.
_LEVEL, _NAMED_LEVEL = 40.0, 57.0
#: What the legend and the notes are expected to take, before it is known what they must explain.
_FOOTER = 40.0
_LEAST_EXPLANATION = 130.0
PLAIN = Option("plain", "Colour by input alone", False, "As lectures draw trees: every row has the input's colours.")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def size_text(size: float) -> str:
    if size < EXACT_SIZE:
        return counted(int(size), "node")
    digits, power = f"{size:.1e}".split("e+")
    power = power.translate(_SUPERSCRIPTS)
    return f"over 10{power} nodes" if size >= HUGE_SIZE else f"about {digits} × 10{power} nodes"


def _where(context: Context, trees: Trees, found: Difference) -> str:
    if not found.depth:
        return "their own inputs differ"
    if len(found.paths[0]) < found.depth - 1:
        return "that is below what is drawn"
    names = [context.name(node) for node in found.nodes]
    own, other = trees.arcs.degrees[list(found.nodes)].tolist()
    senders = [trees.arcs.senders[trees.arcs.into(np.array([node]))] for node in found.nodes]
    if own != other and any(len(np.unique(each)) < len(each) for each in senders):  # parallel edges
        return f"node {names[0]} gets {counted(own, 'message')}, and node {names[1]} gets {other:,}"
    if own != other:
        return f"node {names[0]} has {counted(own, 'neighbour')}, and node {names[1]} has {other:,}"
    plain_edges = trees.arcs.kinds is None and trees.arcs.weights is None
    what = "inputs" if plain_edges else "inputs or edges"
    return f"the neighbours of {names[0]} and of {names[1]} differ in their {what}"


def _verdict(context: Context, trees: Trees, found: Difference | None) -> str:
    first, second = context.selection[:2]
    names = context.names([first, second])
    layer = context.layer
    label = context.run.label
    apart = context.classes()[first] != context.classes()[second]
    if found is not None and found.depth <= layer:
        text = f"The trees of {names} first differ at depth {found.depth}: {_where(context, trees, found)}."
        return text if apart else f"{text} {label} still gives both one class at layer {layer}."
    text = f"{names} have the same tree at every depth."
    if found is not None:
        text = f"{names} have the same tree to depth {layer}. They first differ at depth {found.depth}."
    return f"{text} {label} separates them because it sees more than this tree." if apart else text


def _plain_button(context: Context) -> Button:
    is_plain = context.options[PLAIN.name]
    return Button("Plain", Action(options={PLAIN.name: not is_plain}), PLAIN.help, is_plain)


def _headline(page: Page, context: Context, trees: Trees) -> Difference | None:
    """Returns the first difference between two selected nodes' trees, if it lies within this layer's."""
    layer = context.layer
    buttons = [_plain_button(context)]
    if not context.selection:
        text = f"One tree for each class of {context.run.label} at layer {layer}."
        headline(page, context, text, buttons, "Click a node to see its tree, or two to compare theirs.")
        return None
    if len(context.selection) == 1:
        text = f"All that {context.name(context.selection[0])} can learn in {counted(layer, 'layer')}."
        headline(page, context, text, buttons, "Select a second node to see where the two trees differ.")
        return None
    found = trees.difference(*context.selection[:2])
    text = _verdict(context, trees, found)
    if found is None or found.depth <= layer:
        headline(page, context, text, buttons)
        return found
    more_layers = {"layers": found.depth} if found.depth > context.run.depth else {}
    deeper = Button(f"Go to layer {found.depth:,}", Action(None, found.depth, more_layers), "Show where they differ")
    headline(page, context, text, [deeper, *buttons])
    return None


def _look(context: Context, trees: Trees, roots: list[int]) -> TreeLook:
    structure = context.run.structure
    classes = cache(context.classes)
    fills = cache(context.node_fills)
    near = np.flatnonzero(trees.arcs.hops_to(np.array(roots), context.layer) >= 0)
    names = [local_name(context, node) for node in near[:: max(1, len(near) // 300)].tolist()]

    @cache
    def mark(node: int, layer: int) -> tuple[int, int]:
        shown = 0 if context.options[PLAIN.name] else layer
        return int(fills(shown)[node]), int(context.styles.shapes(classes(shown)[node]))

    def hint(branch: Branch) -> str:
        number = classes(branch.height)[branch.node]
        text = f"{context.names(branch.nodes, 4)}: class {class_name(number)} at layer {branch.height}"
        if branch.arc >= 0 and structure.kinds is not None:
            text += f", by {structure.kind_names[structure.kinds[branch.arc]]}"
        return text

    slot, names_below = leaf_slot(names, weighted=trees.arcs.weights is not None)
    name = partial(local_name, context)
    style = partial(kind_style, structure)
    lines = lines_needed(names, slot - 4) if names_below else 1
    return TreeLook(structure, name, mark, style, hint, slot, names_below, None, arc_bond_types(structure), lines)


def _cell_width(page: Page, across: int) -> float:
    return (page.inner_width - _GUTTER - _GAP * (across - 1)) / across


def _cell_height(page: Page, look: TreeLook, count: int, across: int) -> float:
    footer = _FOOTER + LINE if look.names_below else _FOOTER  # such trees are cut short, which the legend must say
    return (page.room - footer) / -(-count // across) - LINE


def _merit(page: Page, look: TreeLook, grown: list[Branch], across: int) -> tuple[int, int, float, int]:
    """Of drawing `across` trees to a row: first to need no scrolling, then to show the most, then to be the largest.

    Trees that have reached their full size fill the room better in more rows.
    """
    height = _cell_height(page, look, len(grown), across)
    sizes = Proportions.filling(grown, look, _cell_width(page, across), height)
    scrolls = 0 if page.compact else max(sizes.height - height - 8, 0)
    return -round(scrolls / 20), sum(1 for tree in grown for _ in tree.walk()), sizes.radius, -across


def _footer(page: Page, context: Context, grown: list[Branch], trees: Trees) -> None:
    branches = [branch for tree in grown for branch in tree.walk()]
    theme = context.theme
    entries: list[LegendEntry] = []
    if trees.arcs.kinds is not None:
        kinds = {int(trees.arcs.kinds[branch.arc]) for branch in branches if branch.arc >= 0}
        entries += kind_legend(context.run.structure, kinds)
    if any(branch.marked for branch in branches):
        box = Boxes(np.array([[-8, -6, 16, 12.0]]), difference_fill(theme), theme.bad, 3)
        entries.append((box, "the first subtree that differs"))
    if any(branch.closed for branch in branches):
        entries.append((Polygons(np.array([[[0, -6], [-6, 6], [6, 6.0]]]), theme.rule), "a subtree that is not drawn"))
    notes = []
    if any(len(branch.nodes) > 1 for branch in branches):
        notes.append("×n stands for n identical subtrees.")
    if any(len(branch.omitted) for branch in branches):
        notes.append("+n stands for n more neighbours.")
    if trees.arcs.weights is not None:
        notes.append("A number on an edge is its weight.")
    legend(page, context, entries)
    if context.options[PLAIN.name]:
        notes.append("A node has the colour of its input.")
    else:
        notes.append("A node has the colour of its class at the layer of its row.")
    footnote(page, context, [*notes, *quiet_notes(context)])


def _title(page: Page, context: Context, root: int, size: float, left: float, width: float) -> None:
    if context.selection:
        titles = [context.name(root)]
    else:
        number = int(context.classes()[root])
        members = np.flatnonzero(context.classes() == number)
        titles = [f"{class_name(number)}: {context.names(members, 3)}", class_name(number)]
    count = f"tree of {size_text(size)}"
    if text_width(count, SMALL) + max(text_width(titles[-1], SMALL, True) + 6, 30) > width:
        count = size_text(size)
    free = max(width - text_width(count, SMALL) - 6, 24)
    title = next((title for title in titles if text_width(title, SMALL, True) <= free), titles[-1])
    title = fitted(title, SMALL, free, True)
    start = left + max(0, (width - text_width(title, SMALL, True) - text_width(count, SMALL) - 6) / 2)
    end = page.text(start, page.y + 6, title, SMALL, bold=True)
    page.explain_terms(start, page.y + 6, title, SMALL, bold=True)
    page.text(end + 6, page.y + 6, count, SMALL, page.theme.muted)


def _draw_trees(page: Page, context: Context, look: TreeLook, grown: list[Branch], across: int) -> None:
    sized = list(zip(grown, trees_of(context.run).sizes([tree.node for tree in grown], context.layer), strict=True))
    rows = [sized[start : start + across] for start in range(0, len(sized), across)]
    width, height = _cell_width(page, across), page.room / len(rows) - LINE
    sizes = Proportions.filling(grown, look, width, height)
    deepest = max(map(levels_of, grown))
    earlier = Proportions.filling(grown, look, width, height, cut=min(deepest, 1))
    for row in rows:
        left, top = page.margin + _GUTTER, page.y + LINE + 1
        draw_layer_names(page, top, context.layer, max(levels_of(tree) for tree, _ in row), sizes, earlier)
        for tree, size in row:
            own_width = max(width, tree.leaves * look.slot)
            _title(page, context, tree.node, size, left, own_width)
            draw_tree(page, tree, look, (left, top, own_width, sizes.height), sizes, earlier)
            left += own_width + _GAP
        page.y += LINE + sizes.height


def _explain_bare_roots(page: Page, context: Context) -> None:
    if page.room < _LEAST_EXPLANATION:
        return
    if context.layer:
        empty_state(page, "", "No message arrives here, so more layers add nothing to the tree.")
        return
    first = Action(layer=1, settings={} if context.run.depth else {"layers": 1})
    text = "At the input, a tree is only its root. Each layer adds a level: the neighbours of the leaves."
    empty_state(page, "", text, [Button("Go to layer 1", first, "See the first level", chosen=True)])


def _overlay(context: Context, trees: Trees, found: Difference | None) -> Overlay | None:
    fills = context.node_fills(0) if context.options[PLAIN.name] else None
    if not context.selection:
        return None if fills is None else Overlay(fills=fills, caption="Coloured by input alone.")
    lit = np.flatnonzero(trees.arcs.hops_to(np.array(context.selection), context.layer) >= 0)
    marks: tuple[Highlight, ...] = ()
    if found is not None:
        edges = context.run.structure.edges[np.array(found.paths[0] + found.paths[1], dtype=np.int64)]
        marks = (Highlight(context.theme.bad, "first difference", np.unique(found.nodes), edges),)
    names = context.names(context.selection, 3)
    caption = f"The receptive field of {names} at layer {context.layer}: {counted(len(lit), 'node')}."
    return Overlay(lit, marks, fills, caption=caption)


def build(context: Context) -> Scene:
    if context.run.runs_user_code:  # its output follows the last layer, and adds no level to a tree
        context = replace(context, layer=min(context.layer, context.run.layer_count))
    page = context.page()
    trees = trees_of(context.run)
    classes = context.classes()
    found = _headline(page, context, trees)
    roots = np.array(context.selection or first_members(classes)[np.argsort(-np.bincount(classes), kind="stable")])
    first_look = _look(context, trees, roots[:2].tolist())
    most_across = max(2, int((page.inner_width - _GUTTER) // _NARROWEST))
    if not context.selection:
        most_across = int(np.clip((page.inner_width - _GUTTER) // (_LEAST_LEAVES * first_look.slot), 1, most_across))
    room = page.room - _FOOTER
    lowest = _LOWEST + (_NAMED_LEVEL if first_look.names_below else _LEVEL) * np.clip(context.layer, 1, 4)
    if len(roots) > most_across * (room // lowest):
        room -= PAGER
    most_rows = max(2 if context.may_grow else 1, int(room // lowest))
    pages = paging(context, len(roots), most_across * most_rows)
    shown: list[int] = roots[pages.shown].tolist()
    look = _look(context, trees, shown)
    colours = cache(context.classes)
    paths = dict(zip(context.selection, found.paths, strict=False)) if found else {}

    @cache
    def grown_for(across: int) -> tuple[TreeLook, list[Branch]]:
        """Names get as many lines as leave the trees within their room."""
        width, height = _cell_width(page, across), _cell_height(page, look, len(shown), across)
        fold = context.options["fold"]
        leaves = max(2, int(width // look.slot))
        for lines in range(look.name_lines, 0, -1):
            fitting = replace(look, name_lines=lines)
            grown = [trees.grow(root, context.layer, leaves, paths.get(root), colours, fold) for root in shown]
            if context.may_grow:
                break
            prune_to_fit(grown, fitting, width, height)
            if Proportions.filling(grown, fitting, width, height).height <= height + 8:
                break
        return fitting, grown

    pager(page, context, pages, "Trees")
    choices = range(min(len(shown), most_across), -(-len(shown) // max(most_rows, 2)) - 1, -1)
    across = max(choices, key=lambda across: _merit(page, *grown_for(across), across))
    look_of_names, grown = grown_for(across)
    _footer(page, context, grown, trees)
    _draw_trees(page, context, look_of_names, grown, across)
    if not any(tree.children for tree in grown) and not context.figure:
        _explain_bare_roots(page, context)
    return page.scene(_overlay(context, trees, found))


VIEWS = (
    View(
        "trees",
        "Trees",
        "Each node's computation tree: all that message passing can see of the graph from there.",
        build,
        workspaces=("Explore",),
        rank=20,
        options=(
            PLAIN,
            Option("fold", "Always fold", False, "Fold identical subtrees even where there is room for all."),
        ),
        button_options=(PAGE,),
    ),
)
