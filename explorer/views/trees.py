"""Computation trees, side by side."""

import math
from functools import cache, partial

import numpy as np

from explorer.analysis.trees import EXACT_SIZE, HUGE_SIZE, Branch, Difference, Trees, trees_of
from explorer.arrays import first_members
from explorer.models import Option
from explorer.prose import counted
from explorer.scene.items import Action, Highlight, Item, Overlay, Polygons, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page, dot
from explorer.scene.palette import class_name
from explorer.scene.tree import NAME_SIZE, RADIUS, TreeDrawing, TreeLook, fits_inside
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, footnote, headline, kind_legend, kind_style, local_name, paging

_GUTTER = 48.0
_GAP = 14.0
_NARROWEST = 150.0
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def size_text(size: float) -> str:
    if size < EXACT_SIZE:
        return counted(int(size), "node")
    digits, power = f"{size:.1e}".split("e+")
    return f"{'over ' if size >= HUGE_SIZE else f'about {digits} × '}10{power.translate(_SUPERSCRIPTS)} nodes"


def _where(context: Context, trees: Trees, found: Difference) -> str:
    if not found.depth:
        return "their own inputs differ"
    if len(found.paths[0]) < found.depth - 1:
        return "that is below what is drawn"
    names = [context.name(node) for node in found.nodes]
    own, other = trees.arcs.degrees[list(found.nodes)].tolist()
    if own != other:
        return f"node {names[0]} has {counted(own, 'neighbour')}, and node {names[1]} has {other:,}"
    edges = " or edges" * (trees.arcs.kinds is not None or trees.arcs.weights is not None)
    return f"the neighbours of {names[0]} and of {names[1]} differ in their inputs{edges}"


def _verdict(context: Context, trees: Trees, found: Difference | None) -> str:
    first, second = context.selection[:2]
    names, layer, label = context.names([first, second]), context.layer, context.classes_label
    apart = context.classes()[first] != context.classes()[second]
    if found is not None and found.depth <= layer:
        text = f"The trees of {names} first differ at depth {found.depth}: {_where(context, trees, found)}."
        return text + f" {label} still gives both one class at layer {layer}." * (not apart)
    text = f"{names} have the same tree at every depth."
    if found is not None:
        text = f"{names} have the same tree to depth {layer}. They first differ at depth {found.depth}."
    return text + f" {label} separates them because it sees more than this tree." * bool(apart)


def _slot(context: Context, roots: list[int], trees: Trees) -> tuple[float, bool]:
    """The width that one leaf needs, and whether names must stand below their marks."""
    near = np.flatnonzero(trees.arcs.hops_to(np.array(roots), context.layer) >= 0)
    names = [local_name(context, node) for node in near[:: max(1, len(near) // 300)].tolist()]
    least = 38.0 if trees.arcs.weights is not None else 23.0
    if all(map(fits_inside, names)):
        return least, False
    return float(np.clip(max(text_width(name, NAME_SIZE) for name in names) + 5, max(least, 28), 56)), True


def _title(context: Context, root: int, width: float) -> str:
    if context.selection:
        return context.name(root)
    number = int(context.classes()[root])
    members = np.flatnonzero(context.classes() == number)
    title = f"{class_name(number)}: {context.names(members, 3)}"
    return title if text_width(title, SMALL, True) <= width else class_name(number)


def _legend(page: Page, context: Context, grown: list[Branch], trees: Trees, span: str) -> None:
    branches = [branch for tree in grown for branch in tree.walk()]
    entries: list[tuple[Item, str]] = []
    if trees.arcs.kinds is not None:
        entries += kind_legend(context.run.structure, {int(trees.arcs.kinds[b.arc]) for b in branches if b.arc >= 0})
    if any(branch.marked for branch in branches):
        entries.append((dot(0, 0, context.theme.bad), "the first subtree that differs"))
    if any(branch.closed for branch in branches):
        triangle = Polygons(np.array([[[0, -6], [-6, 6], [6, 6.0]]]), context.theme.rule)
        entries.append((triangle, "a subtree that is not drawn" + "; click to open it" * (not context.figure)))
    notes = ["A node has the colour of its class at the layer of its row."]
    notes += ["×n stands for n identical subtrees."] * any(len(branch.nodes) > 1 for branch in branches)
    notes += ["+n stands for n more neighbours."] * any(len(branch.omitted) for branch in branches)
    notes += ["A number on an edge is its weight."] * (trees.arcs.weights is not None)
    page.legend(entries if context.legend else [])
    footnote(page, context, notes, [f"Trees {span} are shown."] * bool(span))


def _draw_row(
    page: Page, context: Context, look: TreeLook, row: list[tuple[Branch, float]], widths: list[float]
) -> None:
    left, top, bottom = page.margin + _GUTTER, page.y + 22 + RADIUS, page.y
    for level in range(max(tree.height - branch.height for tree, _ in row for branch in tree.walk()) + 1):
        layer = context.layer - level
        page.text(page.margin, top + level * look.down, f"layer {layer}" if layer else "input", 9, page.theme.muted)
    for (tree, size), width in zip(row, widths, strict=True):
        count = f"tree of {size_text(size)}"
        free = max(width - text_width(count, 9) - 8, 50)
        title = fitted(_title(context, tree.node, free), SMALL, free, True)
        start = left + max(0, (width - text_width(title, SMALL, True) - text_width(count, 9) - 6) / 2)
        page.text(page.text(start, page.y + 8, title, SMALL, bold=True) + 6, page.y + 8, count, 9, page.theme.muted)
        indent = (width - tree.leaves * look.across) / 2
        bottom = max(bottom, TreeDrawing(page, look).draw(tree, left + indent, top))
        left = page.reach(left + width) + _GAP
    page.y = bottom + 4


def _overlay(context: Context, trees: Trees, roots: list[int], found: Difference | None) -> Overlay:
    lit = np.flatnonzero(trees.arcs.hops_to(np.array(roots), context.layer) >= 0)
    marks: tuple[Highlight, ...] = ()
    if found is not None:
        edges = context.run.structure.edges[np.array(found.paths[0] + found.paths[1], dtype=np.int64)]
        marks = (Highlight(context.theme.bad, "first difference", np.unique(found.nodes), edges),)
    caption = f"The receptive field of {context.names(roots, 3)} at layer {context.layer}: {counted(len(lit), 'node')}."
    return Overlay(lit, marks, caption=caption)


def build(context: Context) -> Scene:
    page, trees, layer = context.page(), trees_of(context.run), context.layer
    room = page.inner_width - _GUTTER
    per_row = max(2, int(room // _NARROWEST))
    classes = context.classes()
    roots = np.array(context.selection or first_members(classes)[np.argsort(-np.bincount(classes), kind="stable")])
    pages = paging(context, len(roots), per_row * max(1 + context.figure, int(context.size[1] // 240)))
    shown: list[int] = roots[pages.shown].tolist()
    fold = context.options["fold"]
    buttons = pages.buttons
    found, hint = None, "Click a node on the canvas to see its tree, or two nodes to compare theirs."
    if len(context.selection) > 1:
        found, hint = trees.difference(*context.selection[:2]), ""
        text = _verdict(context, trees, found)
        if found is not None and found.depth > layer:
            more = {"layers": found.depth} if found.depth > context.run.depth else {}
            deeper = Button(f"Go to layer {found.depth:,}", Action(None, found.depth, more), "Show where they differ")
            found, buttons = None, [deeper, *buttons]
    elif context.selection:
        text = f"All that {context.name(shown[0])} can learn in {counted(layer, 'layer')}."
        hint = "Select a second node to see where the two trees differ."
    else:
        text = f"One tree for each class of {context.classes_label} at layer {layer}."
    headline(page, context, text, buttons, hint)

    rows = math.ceil(len(shown) / per_row)
    per_row = math.ceil(len(shown) / rows)
    share = (room - _GAP * (per_row - 1)) / per_row
    slot, names_below = _slot(context, shown, trees)
    paths = dict(zip(context.selection, found.paths, strict=False)) if found else {}
    colours = cache(context.classes)
    grown = [trees.grow(root, layer, max(3, int(share // slot)), paths.get(root), colours, fold) for root in shown]
    levels = max(layer - branch.height for tree in grown for branch in tree.walk())
    free = (context.size[1] - page.y - 50) / rows - 36
    structure = context.run.structure
    look = TreeLook(
        structure,
        colours,
        partial(local_name, context),
        partial(kind_style, structure),
        structure.kind_names,
        names_below,
        across=float(np.clip(share / max(tree.leaves for tree in grown), slot, 2 * slot)),
        down=float(np.clip(free / max(levels, 1), 40 + 11 * names_below, 70)),
    )
    sized = list(zip(grown, trees.sizes(shown, layer), strict=True))
    for start in range(0, len(sized), per_row):
        row = sized[start : start + per_row]
        _draw_row(page, context, look, row, [max(share, tree.leaves * look.across) for tree, _ in row])
    _legend(page, context, grown, trees, pages.span)
    return page.scene(_overlay(context, trees, list(context.selection), found) if context.selection else None)


VIEWS = (
    View(
        "trees",
        "Trees",
        "Each node's computation tree: all that message passing can see of the graph from there.",
        build,
        workspaces=("Explore",),
        rank=20,
        options=(Option("fold", "Always fold", False, "Fold identical subtrees even where there is room for all."),),
        button_options=(PAGE,),
    ),
)
