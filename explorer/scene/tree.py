"""Draws one computation tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.analysis.trees import Branch
from explorer.arrays import Array
from explorer.prose import counted, listed, short_number
from explorer.refinement.arcs import Arcs
from explorer.scene.items import Action, Item, Lines, Marks, Polygons, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import Page
from explorer.scene.palette import class_name, ink_on, mixed

RADIUS = 9.0
NAME_SIZE = 8.0


@dataclass(frozen=True)
class TreeLook:
    arcs: Arcs
    #: The class of every node at a layer.
    classes: Callable[[int], Array]
    name: Callable[[int], str]
    kind_style: Callable[[int], tuple[int, tuple[float, ...]]]
    kind_names: tuple[str, ...]
    #: Whether names are too long for the marks, and so stand below them.
    names_below: bool
    #: From one leaf to the next, and from one level to the next.
    across: float
    down: float


def fits_inside(name: str) -> bool:
    return text_width(name, NAME_SIZE) <= 1.8 * RADIUS


class TreeDrawing:
    """Gathers the edges apart from the marks, so that no edge crosses a label."""

    def __init__(self, page: Page, look: TreeLook) -> None:
        self.page, self.look = page, look
        self._under: list[Item] = []
        self._over = page.column(0)
        self._foot = RADIUS + 11 * look.names_below

    def draw(self, tree: Branch, left: float, top: float) -> float:
        """The root's centre is at `top`. Returns the bottom of the drawing."""
        self._place(tree, left, top)
        self.page.add(*self._under)
        self.page.place(self._over.scene(), 0, 0)
        levels = (tree.height - b.height + 0.4 * b.closed for b in tree.walk())
        return top + max(levels) * self.look.down + self._foot + 4

    def _place(self, branch: Branch, left: float, y: float) -> float:
        look, below, start = self.look, y + self.look.down, left
        places = []
        for child in branch.children:
            places.append(self._place(child, left, below))
            left += child.leaves * look.across
        if len(branch.omitted):
            places.append(left + look.across / 2)
        x = (places[0] + places[-1]) / 2 if places else start + look.across / 2
        for child, place in zip(branch.children, places, strict=False):
            self._edge(child, x, y, place, below)
        if len(branch.omitted):
            self._omitted(branch, x, y, places[-1], below)
        if branch.closed:
            self._closed(branch, x, y)
        self._node(branch, x, y)
        return x

    def _segment(self, x: float, y: float, to_x: float, to_y: float) -> Array:
        return np.array([[x, y + self._foot, to_x, to_y - RADIUS]])

    def _edge(self, child: Branch, x: float, y: float, to_x: float, to_y: float) -> None:
        look, theme, points = self.look, self.page.theme, self._segment(x, y, to_x, to_y)
        kinds, weights = look.arcs.kinds, look.arcs.weights
        colour, dash = (theme.edge, ()) if kinds is None else look.kind_style(int(kinds[child.arc]))
        if child.marked:
            self._under.append(Lines(points, int(mixed(theme.bad, theme.background, 0.55)), 5))
        self._under.append(Lines(points, colour, 1.1 if kinds is None else 1.6, dash))
        words = [] if weights is None else [short_number(float(weights[child.arc]), 3)]
        words += [f"×{len(child.nodes):,}"] * (len(child.nodes) > 1)
        if label := " ".join(words):
            width, middle = text_width(label, NAME_SIZE, True) + 5, to_y - RADIUS - 7.5
            self._over.box((to_x - width / 2, middle - 5, width, 10), theme.panel, rounding=3)
            self._over.text(to_x, middle, label, NAME_SIZE, anchor="middle", bold=len(child.nodes) > 1)

    def _omitted(self, branch: Branch, x: float, y: float, to_x: float, to_y: float) -> None:
        theme, count = self.page.theme, len(branch.omitted)
        self._under.append(Lines(self._segment(x, y, to_x, to_y), theme.edge, 1, (1.5, 2)))
        self._over.text(to_x, to_y, f"+{count:,}", NAME_SIZE + 1, theme.muted, "middle")
        hint = f"{counted(count, 'more neighbour')} of {self.look.name(branch.node)}, not drawn"
        self._over.spot((to_x - 12, to_y - RADIUS, 24, 2 * RADIUS), branch.omitted, hint)

    def _closed(self, branch: Branch, x: float, y: float) -> None:
        top, tall = y + self._foot, 0.4 * self.look.down
        corners = np.array([[[x, top], [x - 8, top + tall], [x + 8, top + tall]]])
        self._under.append(Polygons(corners, self.page.theme.rule))
        hint = f"Open the tree of {self.look.name(branch.node)}, {counted(branch.height, 'level')} deep"
        self._over.spot((x - 9, top, 18, tall), [branch.node], hint, Action((branch.node,), branch.height))

    def _node(self, branch: Branch, x: float, y: float) -> None:
        look, page, centre = self.look, self._over, np.array([[x, y]])
        number = int(look.classes(branch.height)[branch.node])
        fill, shape, name = int(page.styles.fills(number)), int(page.styles.shapes(number)), look.name(branch.node)
        page.add(Marks(centre, RADIUS, fill, shape, page.theme.edge, 0.8))
        if branch.marked and not any(child.marked for child in branch.children):
            page.add(Marks(centre, RADIUS + 2.6, 0, shape, page.theme.bad, 2))
        if look.names_below:
            page.text(x, y + RADIUS + 6, fitted(name, NAME_SIZE, look.across - 2), NAME_SIZE, anchor="middle")
        else:
            page.add(Texts(centre, [name], NAME_SIZE + 1.5 * (len(name) < 3), int(ink_on(fill)), "middle"))
        names = listed([look.name(node) for node in branch.nodes[:4].tolist()] + [""] * (len(branch.nodes) - 4), 4)
        hint = f"{names}: class {class_name(number)} at layer {branch.height}"
        if branch.arc >= 0 and look.arcs.kinds is not None:
            hint += f", by {look.kind_names[look.arcs.kinds[branch.arc]]}"
        page.spot((x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS), branch.nodes, hint)
