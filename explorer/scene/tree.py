"""Draws one computation tree to fill an area, with the key frames in which its last level unfolds."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from explorer.analysis.trees import Branch
from explorer.arrays import Array
from explorer.prose import counted, short_number
from explorer.refinement.arcs import Arcs
from explorer.scene.items import Action, Boxes, Item, Lines, Marks, Polygons, Rect, Texts
from explorer.scene.keyframes import Animated, KeyFrame, invisible
from explorer.scene.lettering import name_in_lines, text_width, words_of_name
from explorer.scene.molecules import bond_lines
from explorer.scene.motion.timing import RECOLOURING, SEND
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import Theme, ink_on, mixed

_SMALLEST_RADIUS, _LARGEST_RADIUS = 10.0, 42.0
#: A node whose name stands below it holds nothing that could grow with it.
_LARGEST_BARE_RADIUS = 26.0
#: The height of a name below a node, or of a count above it.
_LABEL = 14.0
_NEXT_LINE = 12.0
#: A wider name is wrapped, and its leaf then widens for its longest word.
_WIDEST_NAME, _WIDEST_WORD = 68.0, 98.0
_MAX_NAME_LINES = 3
_CLOSED = 13.0
#: The part of a layer in which the new level unfolds. The root takes its new colour when the canvas's nodes do.
_UNFOLDING = SEND.end


@dataclass(frozen=True)
class TreeLook:
    arcs: Arcs
    name: Callable[[int], str]
    #: A node's fill and shape, given the node and a layer.
    mark: Callable[[int, int], tuple[int, int]]
    #: The colour and dash of an arc of that kind.
    kind_style: Callable[[int], tuple[int, tuple[float, ...]]]
    hint: Callable[[Branch], str]
    #: The least width of a leaf, and whether names are too long for the marks and so stand below them.
    slot: float
    names_below: bool
    #: A node to ring wherever it appears.
    ringed: int | None = None
    #: In a molecule whose bond types the model is given, the type of an arc's bond.
    bond_type: Callable[[int], str | None] | None = None
    #: The most lines of a name below its node.
    name_lines: int = 1

    @property
    def name_height(self) -> float:
        return _label_height(self.name_lines) if self.names_below else 0


def _label_height(lines: int) -> float:
    return _LABEL + _NEXT_LINE * (lines - 1)


def lines_needed(names: list[str], width: float) -> int:
    return max(len(name_in_lines(name, SMALL, width, _MAX_NAME_LINES)) for name in names)


def leaf_slot(names: list[str], weighted: bool = False) -> tuple[float, bool]:
    """`TreeLook.slot` and `TreeLook.names_below` for a tree with these names."""
    widest = max(text_width(name, SMALL) for name in names)
    least = 46.0 if weighted else 2 * _SMALLEST_RADIUS + 4
    if widest <= 22:
        return max(least, widest + 8), False
    longest_word = max(text_width(word, SMALL) for name in names for word in words_of_name(name))
    return max(least, min(widest + 6, _WIDEST_NAME), min(longest_word + 6, _WIDEST_WORD)), True


def difference_fill(theme: Theme) -> int:
    return int(mixed(theme.background, theme.bad, 0.12))


def levels_of(tree: Branch) -> int:
    """How many levels are drawn below the root."""
    return max(tree.height - branch.height for branch in tree.walk())


def _edge_label(branch: Branch, look: TreeLook) -> str:
    words = []
    if branch.arc >= 0 and look.arcs.weights is not None:
        words.append(short_number(float(look.arcs.weights[branch.arc]), 3))
    if len(branch.nodes) > 1:
        words.append(f"×{len(branch.nodes):,}")
    return " ".join(words)


@dataclass(frozen=True)
class Proportions:
    """The sizes that several trees share, so that they can be compared."""

    radius: float
    #: From one level to the next.
    down: float
    #: The whole height, from the top of the root.
    height: float

    @classmethod
    def filling(cls, trees: list[Branch], look: TreeLook, width: float, height: float, cut: int = 0) -> "Proportions":
        """The largest trees that fit that area, or the smallest that can be read. `cut` levels are left off."""
        branches = [branch for tree in trees for branch in tree.walk()]
        levels = max(map(levels_of, trees)) - cut
        names = look.name_height
        counts = _LABEL if any(_edge_label(branch, look) for branch in branches) else 0
        foot = names + 11 + (_CLOSED if any(branch.closed for branch in branches) else 0)
        if levels == 1 and look.names_below:  # only roots stand above the leaves, and their names have more width
            lines = max(lines_needed([look.name(tree.node)], min(tree.leaves, 2) * look.slot - 4) for tree in trees)
            names = _label_height(min(lines, look.name_lines))
        across = width / max(_leaves(tree, levels) for tree in trees)
        tallest = (height - foot - levels * (names + counts)) / (2 + 3.4 * levels)
        largest = _LARGEST_BARE_RADIUS if look.names_below else _LARGEST_RADIUS
        radius = float(np.clip(min(0.42 * across, tallest), _SMALLEST_RADIUS, largest))
        least_down = 2 * radius + 9 + names + counts
        down = float(np.clip((height - foot - 2 * radius) / max(levels, 1), least_down, least_down + 320))
        return cls(radius, down, 2 * radius + levels * down + foot)


def prune_to_fit(trees: list[Branch], look: TreeLook, width: float, height: float) -> None:
    """Trees that are cut short in any case lose their lowest levels, if those would need scrolling.

    Whole trees stay whole, and so does the way to the first difference.
    """
    if all(tree.is_whole for tree in trees):
        return
    fewest = 1 if look.names_below else 2
    for levels in range(max(map(levels_of, trees)) - 1, fewest - 1, -1):
        lowest = [branch for tree in trees for branch in tree.walk() if tree.height - branch.height == levels]
        fits = Proportions.filling(trees, look, width, height).height <= height + 8
        if fits or any(branch.marked for branch in lowest):
            return
        for branch in lowest:
            branch.closed = branch.closed or bool(branch.children)
            branch.children = []
            branch.omitted = branch.omitted[:0]


def _leaves(branch: Branch, levels: int) -> int:
    """The places that a tree takes across the page when only that many levels are drawn."""
    if not levels:
        return 1
    below = sum(_leaves(child, levels - 1) for child in branch.children)
    return max(1, below + (1 if len(branch.omitted) else 0))


@dataclass
class _Layout:
    """Where each branch stands, by its id, when `levels` levels are drawn. Deeper ones hide in their parents."""

    levels: int
    sizes: Proportions
    across: float
    centres: dict[int, tuple[float, float]] = field(default_factory=dict)
    #: Where a branch's "+n" stands.
    omissions: dict[int, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, tree: Branch, levels: int, sizes: Proportions, look: TreeLook, area: Rect) -> "_Layout":
        x, y, width, _ = area
        leaves = _leaves(tree, levels)
        widest = max(1.5 * look.slot if look.names_below else look.slot, 5 * sizes.radius)
        layout = cls(levels, sizes, float(np.clip(width / leaves, look.slot, widest)))
        layout._place(tree, levels, x + max(width - leaves * layout.across, 0) / 2, y + sizes.radius)
        return layout

    def _place(self, branch: Branch, levels: int, left: float, y: float) -> float:
        if not levels:
            for hidden in branch.walk():
                self.centres[id(hidden)] = self.omissions[id(hidden)] = left + self.across / 2, y
            return left + self.across / 2
        places = []
        below = y + self.sizes.down
        for child in branch.children:
            places.append(self._place(child, levels - 1, left, below))
            left += _leaves(child, levels - 1) * self.across
        if len(branch.omitted) or not places:
            places.append(left + self.across / 2)
            self.omissions[id(branch)] = places[-1], below
        x = (places[0] + places[-1]) / 2
        self.centres[id(branch)] = x, y
        return x


def _first_difference(tree: Branch) -> Branch | None:
    marked = [branch for branch in tree.walk() if branch.marked]
    return marked[-1] if marked else None


@dataclass(frozen=True)
class _Drawing:
    """One frame. All frames of a tree hold the same items, so that they can be blended."""

    tree: Branch
    look: TreeLook
    theme: Theme
    layout: _Layout
    #: The width of a leaf in the finished frame, by which names are cut in all frames.
    leaf_width: float
    root_width: float
    #: Branches of a greater height still have the colour of the layer before.
    updated: int

    def _shown(self, colour: int, height: int) -> int:
        """The colour of something at that height, which is invisible while its level has not unfolded."""
        return colour if self.tree.height - height <= self.layout.levels else invisible(colour)

    def _name_below(self, branch: Branch) -> list[str]:
        width = min(branch.leaves, 2) * self.leaf_width - 4
        if branch is self.tree:
            width = max(width, self.root_width)
        return name_in_lines(self.look.name(branch.node), SMALL, width, self.look.name_lines)

    def foot(self, branch: Branch) -> float:
        """From a node's centre down to the end of its name."""
        radius = self.layout.sizes.radius
        return radius + _label_height(len(self._name_below(branch))) if self.look.names_below else radius

    def _edge(self, parent: Branch, to: tuple[float, float], rise: float = 0.0) -> Array:
        x, y = self.layout.centres[id(parent)]
        start = y + self.foot(parent) if self.look.names_below else y
        return np.array([[x, start, to[0], max(to[1] - rise, start)]])

    def _difference_box(self) -> list[Item]:
        branch = _first_difference(self.tree)
        if branch is None:
            return []
        subtree = [each for each in branch.walk() if each.height >= branch.height - 1]
        places = [self.layout.centres[id(each)] for each in subtree]
        if len(branch.omitted):
            places.append(self.layout.omissions[id(branch)])
        radius = self.layout.sizes.radius
        side = max(min(self.layout.across / 2, radius + 12), self.look.slot / 2)
        if self.look.names_below:
            widest = max(text_width(line, SMALL) for each in subtree for line in self._name_below(each))
            side = max(side, widest / 2 + 2 if len(places) <= 2 else self.layout.across / 2)
        low = np.min(places, axis=0) - np.array([side, radius + 5])
        below = max(map(self.foot, subtree)) + (_CLOSED + 3 if any(each.closed for each in subtree) else 5)
        high = np.max(places, axis=0) + np.array([side, below])
        outline = int(mixed(self.theme.background, self.theme.bad, 0.45))
        # It appears with the level that makes the difference.
        lowest = min(each.height for each in subtree)
        fill = self._shown(difference_fill(self.theme), lowest)
        return [Boxes(np.array([[*low, *(high - low)]]), fill, self._shown(outline, lowest), 10)]

    def _edges(self, parent: Branch) -> list[Item]:
        look = self.look
        theme = self.theme
        radius = self.layout.sizes.radius
        items: list[Item] = []
        for child in parent.children:
            rise = radius + _LABEL if _edge_label(child, look) else 0
            points = self._edge(parent, self.layout.centres[id(child)], rise)
            width = radius / 14 + 0.5
            if look.arcs.kinds is not None:
                colour, dash = look.kind_style(int(look.arcs.kinds[child.arc]))
                width += 0.4
            else:
                colour = theme.bad if child.marked else theme.edge
                dash = ()
            if child.marked:
                width += 1.2
            colour = self._shown(colour, child.height)
            if look.bond_type is None:
                items.append(Lines(points, colour, width, dash))
            else:
                items += bond_lines(points, [look.bond_type(child.arc)], colour, width, 2.4 * width)
        if len(parent.omitted):
            place = self.layout.omissions[id(parent)]
            below = parent.height - 1
            items.append(Lines(self._edge(parent, place, 9), self._shown(theme.edge, below), 1, (1.5, 2)))
            label = f"+{len(parent.omitted):,}"
            items.append(Texts(np.array([place]), [label], SMALL, self._shown(theme.muted, below), "middle"))
        if parent.closed:
            x, y = self.layout.centres[id(parent)]
            top = y + self.foot(parent)
            corners = np.array([[[x, top], [x - 8, top + _CLOSED], [x + 8, top + _CLOSED]]])
            items.append(Polygons(corners, self._shown(theme.rule, parent.height)))
        return items

    def _node(self, branch: Branch) -> list[Item]:
        look = self.look
        theme = self.theme
        radius = self.layout.sizes.radius
        centre = np.array([self.layout.centres[id(branch)]])
        fill, shape = look.mark(branch.node, branch.height if branch.height <= self.updated else branch.height - 1)

        def shown(colour: int) -> int:
            return self._shown(colour, branch.height)

        items: list[Item] = [Marks(centre, radius * (0.85 if shape else 1), shown(fill), shape, shown(theme.edge), 0.8)]
        if branch.node == look.ringed:
            items.append(Marks(centre, radius, 0, shape, shown(theme.ink), 3))
        name = look.name(branch.node)
        if look.names_below:
            lines = self._name_below(branch)
            offsets = [[0, radius + 8 + _NEXT_LINE * number] for number in range(len(lines))]
            items.append(Texts(centre + offsets, lines, SMALL, shown(theme.ink), "middle"))
        else:
            size = max(SMALL, 0.8 * radius if len(name) < 3 else 0.65 * radius)
            is_bold = text_width(name, size, bold=True) < 1.2 * radius
            items.append(Texts(centre, [name], size, shown(int(ink_on(fill))), "middle", is_bold))
        label = _edge_label(branch, look)
        if label:
            x, y = centre[0] - [0, radius + 7]
            width = text_width(label, SMALL) + 6
            items.append(
                Boxes(np.array([[x - width / 2, y - 6.5, width, 13]]), shown(theme.panel), shown(theme.rule), 6)
            )
            items.append(Texts(np.array([[x, y]]), [label], SMALL, shown(theme.ink), "middle"))
        return items

    def items(self) -> list[Item]:
        branches = list(self.tree.walk())
        edges = [item for branch in branches for item in self._edges(branch)]
        # Leaves are drawn first, so that they come out from behind their parents.
        lowest_first = sorted(branches, key=lambda branch: branch.height)
        return [*self._difference_box(), *edges, *(item for branch in lowest_first for item in self._node(branch))]


def _add_hotspots(page: Page, drawing: _Drawing) -> None:
    look = drawing.look
    layout = drawing.layout
    radius = layout.sizes.radius
    for branch in drawing.tree.walk():
        x, y = layout.centres[id(branch)]
        name = look.name(branch.node)
        page.spot((x - radius, y - radius, 2 * radius, 2 * radius), branch.nodes, look.hint(branch))
        if branch.closed:
            top = y + drawing.foot(branch)
            hint = f"Open the tree of {name}, {counted(branch.height, 'level')} deep"
            page.spot((x - 9, top, 18, _CLOSED), [branch.node], hint, Action((branch.node,), branch.height))
        if len(branch.omitted):
            x, y = layout.omissions[id(branch)]
            hint = f"{counted(len(branch.omitted), 'more neighbour')} of {name}, not drawn"
            page.spot((x - 12, y - 9, 24, 18), branch.omitted, hint)


def draw_layer_names(page: Page, top: float, layer: int, levels: int, sizes: Proportions, earlier: Proportions) -> None:
    """At the page's left, the layer of each level. As a tree unfolds, the names move down and the root's appears."""
    rows = np.arange(levels + 1)
    names = [f"layer {layer - row}" if row < layer else "input" for row in rows.tolist()]
    colours = np.full(len(rows), page.theme.muted, dtype=np.uint32)

    def written(places: Array, at: Proportions, inks: Array) -> list[Item]:
        points = np.column_stack([np.full(len(rows), page.margin), top + at.radius + places * at.down])
        return [Texts(points, names, SMALL, inks)]

    finished = written(rows, sizes, colours)
    key_frames = []
    if layer and levels == layer:
        start = written(np.maximum(rows - 1, 0), earlier, np.where(rows > 0, colours, invisible(colours)))
        key_frames = [KeyFrame(0, start), KeyFrame(_UNFOLDING, finished)]
    page.add(Animated(0, 0, finished, layer=layer, key_frames=key_frames))


def draw_tree(page: Page, tree: Branch, look: TreeLook, area: Rect, sizes: Proportions, earlier: Proportions) -> None:
    """`earlier` are the proportions with one level less, from which the tree unfolds."""
    levels = levels_of(tree)
    layer = tree.height
    layout = _Layout.of(tree, levels, sizes, look, area)

    from_left = layout.centres[id(tree)][0] - area[0]
    drawing = _Drawing(tree, look, page.theme, layout, layout.across, 2 * min(from_left, area[2] - from_left), layer)

    def frame(layout_now: _Layout, updated: int) -> list[Item]:
        return replace(drawing, layout=layout_now, updated=updated).items()

    finished = frame(layout, layer)
    key_frames = []
    if layer:
        # A tree that is cut short gains no level, and only changes colour.
        start = _Layout.of(tree, levels - 1, earlier, look, area) if levels == layer else layout
        unfolded = frame(layout, layer - 1)
        key_frames = [
            KeyFrame(0, frame(start, 0)),
            KeyFrame(_UNFOLDING, unfolded),
            KeyFrame(RECOLOURING.start, unfolded),
            KeyFrame(RECOLOURING.end, finished),
        ]
    page.add(Animated(0, 0, finished, layer=layer, key_frames=key_frames))
    page.reach(area[0] + tree.leaves * layout.across)
    _add_hotspots(page, drawing)
