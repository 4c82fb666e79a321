"""What GSN is told: how many copies of each small pattern hold a node."""

from functools import cache, partial
from itertools import permutations

import numpy as np

from explorer.arrays import Array
from explorer.models import Option
from explorer.models.builtin.gsn import GSN
from explorer.prose import counted
from explorer.refinement.patterns import Pattern, copies, edges_within
from explorer.scene.items import Action, Highlight, Lines, Marks, Overlay, Rect, Scene
from explorer.scene.page import Page
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Drawn, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, tint
from explorer.views.parts.class_counts import telling_nodes
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import asks_for, badges_of, finished
from explorer.views.parts.illustrated import column_title

_ROW = 30.0
_PATTERN = Option("pattern", "Pattern", 0, "The pattern to light, by its row from 1; 0 chooses one.", (), 0, 1000)


@cache
def _corners(size: int, edges: tuple[tuple[int, int], ...]) -> Array:
    """Each node's place on a circle, in the order that has the fewest crossings and then the shortest edges."""

    def tangle(order: tuple[int, ...]) -> tuple[int, int]:
        chords = [sorted((order[u], order[v])) for u, v in edges]
        crossings = sum(a < c < b < d for a, b in chords for c, d in chords)
        return crossings, sum(min(b - a, size - b + a) for a, b in chords)

    best = min(((0, *others) for others in permutations(range(1, size))), key=tangle)
    angles = 2 * np.pi * (np.array(best) + 0.5) / size
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _sketch(pattern: Pattern, row_height: float) -> Drawn:
    radius = 0.36 * row_height

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        points = radius * _corners(pattern.size, tuple(pattern.edges)) + [x + width / 2, y + height / 2]
        page.add(Lines(points[np.array(pattern.edges)].reshape(-1, 4), page.theme.muted, 1.3))
        page.add(Marks(points, radius / 4.4, page.theme.ink))

    return Drawn(draw, 2.6 * radius, 2.6 * radius)


def _draw_table(
    context: Context, nodes: list[int], patterns: list[Pattern], counts: Array, chosen: int, page: Page
) -> None:
    """`counts` has a row for each of the `nodes`."""
    theme = page.theme
    shown = range(len(patterns))[paged_rows(page, context, len(patterns), "Patterns", _ROW * 1.15)]
    height = _ROW if page.compact else float(np.clip(page.room / (len(shown) + 1) - 1, _ROW, 60))
    largest = int(counts.max(initial=1))
    rows = [Row(["", "", *(column_title(context.name(node)) for node in nodes)])]
    for place in shown:
        name = patterns[place].name
        title = name.removeprefix("induced ").removeprefix("chordless ").removesuffix(" pattern")
        colour = theme.edge if counts[0, place] == counts[-1, place] else theme.bad
        bars = [bar_cell(count / largest, colour, f"{count:,}", f"{largest:,}") for count in counts[:, place].tolist()]
        choose = Action(options={_PATTERN.name: place + 1})
        shade = tint(page, theme.accent) if place == chosen else 0
        rows.append(Row([_sketch(patterns[place], height), title, *bars], hint=name, action=choose, tint=shade))
    table(page, [], rows, "l" * (2 + len(nodes)), height)


def _finding(context: Context, nodes: list[int], patterns: list[Pattern], differing: Array) -> str:
    names = context.names(nodes)
    if len(nodes) == 1:
        return f"{names} is told how many copies of each of {counted(len(patterns), 'pattern')} it lies in."
    if len(differing):
        return f"{names} lie in different numbers of {patterns[differing[0]].name}s, so their inputs differ."
    return f"{names} lie in as many copies of each pattern. Only messages could tell them apart."


def _overlay(context: Context, model: GSN, nodes: list[int], pattern: Pattern, counts: Array) -> Overlay:
    def edges_of_copies() -> Array:
        batches = copies(model.counted_graph(context.run.structure), pattern)
        edges = [edges_within(context.graph, rows[np.isin(rows, nodes).any(axis=1)]) for rows in batches]
        return np.unique(np.concatenate([np.zeros(0, dtype=np.int64), *edges]))

    lit = context.run.remembered(("copies of", tuple(pattern.edges), *nodes), edges_of_copies)
    highlight = Highlight(context.theme.accent, f"{pattern.name}s at {context.names(nodes)}", edges=lit)
    badges = badges_of(context, [f"{count:,}" for count in counts.tolist()])
    return Overlay(highlights=(highlight,), badges=badges, caption=f"The numbers count each node's {pattern.name}s.")


def build(context: Context) -> Scene:
    run = context.run
    model = run.model
    if not isinstance(model, GSN):
        return asks_for(context, GSN.name, build, "the counts of patterns that each node is given")
    patterns = model.patterns(run.settings)
    counts = run.remembered("pattern counts", lambda: model.counts(run.structure, run.settings))
    nodes = telling_nodes(context, 0)
    differing = np.flatnonzero(counts[nodes[0]] != counts[nodes[-1]])
    chosen = min(context.options[_PATTERN.name], len(patterns)) - 1
    if chosen < 0:
        chosen = int(differing[0] if len(differing) else np.argmax(counts[nodes[0]] > 0))

    page = context.page()
    headline(page, context, _finding(context, nodes, patterns, differing), hint="Click a row to light its copies.")
    footnote(page, context, ["A copy is induced: its nodes have just the pattern's edges. Labels are ignored."])
    panes(page, Pane(partial(_draw_table, context, nodes, patterns, counts[nodes], chosen), 440))
    return finished(page, context, _overlay(context, model, nodes, patterns[chosen], counts[:, chosen]))


VIEWS = (
    View(
        "patterns",
        "Patterns",
        "How many copies of each small pattern hold a node.",
        build,
        rank=20,
        button_options=(_PATTERN, PAGE),
    ),
)
