"""A round of 1-WL by hand: the student gives the nodes their new colours, and the view points at the first slip."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from explorer.analysis.hand_round import UNPAINTED, Slip, first_slip
from explorer.analysis.messages import heard
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count
from explorer.models import Option
from explorer.prose import counted, short_number
from explorer.scene.colouring import quiet_colour
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Highlight, Overlay, Rect, Scene
from explorer.scene.page import GAP, ROW, Button, Page
from explorer.scene.palette import class_name
from explorer.scene.panes import Pane, grid, panes
from explorer.scene.table import Cell, Cells, Row, row_height, table
from explorer.views.base import BROWSE, Context, View
from explorer.views.graph import cards_across, draw_graphs
from explorer.views.parts.cells import tint, token_cell
from explorer.views.parts.controls import BACK_TO_STEP, PAGE, headline, paged_rows
from explorer.views.parts.focus import small_drawing
from explorer.views.parts.multisets import first_fresh_label, multiset_cell

MAX_NODES = 40
ROUND = Option("round", "Round", 1, "The round to work out.", least=1, most=MAX_NODES)
COLOURS = Option("colours", "Colours", "", "Each node's new colour, as in '0 0 1 - 2', with - for none yet.")
CHECKED = Option("checked", "Checked", False, "Say whether these colours are right.")
TABLE = Option("table", "Hash table", False, "List each node's colour and multiset.")
_SWATCH = 13.0
#: The square points that a node needs for its name and its colour's.
_LABELLED_AREA, _LABELLED_AREA_IN_CROWD = 2000, 4000
_FEW_NODES = 20
_TABLE_ROW = 26.0
_FRAME_PADDING = 50.0


def _parsed(text: str, node_count: int) -> Array:
    """Colours for another number of nodes, as after an edit, are dropped."""
    words = text.split()
    known = {str(colour): colour for colour in range(node_count + 1)}
    if len(words) != node_count:
        return np.full(node_count, UNPAINTED)
    return np.array([known.get(word, UNPAINTED) for word in words])


def _written(colours: Array) -> str:
    return " ".join("-" if colour == UNPAINTED else str(colour) for colour in colours.tolist())


def solution(run: Run, round_number: int) -> dict[str, Any]:
    """The view's options once that round is done."""
    return {ROUND.name: round_number, COLOURS.name: _written(run.wl.ideal(round_number)), CHECKED.name: True}


def is_done(run: Run, options: Mapping[str, Any], round_number: int) -> bool:
    """Whether the view's options hold that round, complete, checked and right."""
    if options.get(ROUND.name, ROUND.default) != round_number or not options.get(CHECKED.name):
        return False
    colours = _parsed(str(options.get(COLOURS.name, "")), run.graph.node_count)
    return UNPAINTED not in colours and first_slip(run, round_number, colours) is None


@dataclass(frozen=True)
class _Work:
    """The round, as far as the student has got."""

    context: Context

    @property
    def round(self) -> int:
        return int(self.context.options[ROUND.name])

    @cached_property
    def colours(self) -> Array:
        return _parsed(self.context.options[COLOURS.name], self.context.graph.node_count)

    @cached_property
    def before(self) -> Array:
        wl = self.context.run.wl
        return wl.ideal(self.round - 1) + first_fresh_label(wl, self.round - 1)

    @cached_property
    def first_label(self) -> int:
        return first_fresh_label(self.context.run.wl, self.round)

    @cached_property
    def unpainted(self) -> list[int]:
        return np.flatnonzero(self.colours == UNPAINTED).tolist()

    @cached_property
    def chosen(self) -> list[int]:
        """The nodes that a click on a colour paints."""
        if self.context.figure:
            return []
        return list(self.context.selection) or self.unpainted[:1]

    @cached_property
    def slip(self) -> Slip | None:
        if not self.context.options[CHECKED.name]:
            return None
        return first_slip(self.context.run, self.round, self.colours)

    @cached_property
    def is_done(self) -> bool:
        return is_done(self.context.run, self.context.options, self.round)

    def painting(self, colour: int) -> Action:
        colours = self.colours.copy()
        colours[self.chosen] = colour
        return Action(select=(), options={COLOURS.name: _written(colours), CHECKED.name: False})

    def multiset_text(self, node: int) -> str:
        structure = self.context.run.structure
        words = []
        for message in heard(structure, node, self.before):
            word = class_name(self.before[message.senders[0]])
            if message.factor is not None:
                word = f"{short_number(message.factor, 3)}·{word}"
            if message.kind is not None:
                word = f"{word} by {structure.kind_names[message.kind]}"
            count = len(message.senders)
            words += [word] * count if count <= 3 else [f"{word} × {count:,}"]
        return "{" + ", ".join(sorted(words)) + "}"

    def overlay(self, labels: Array, painted: Array) -> Overlay:
        context = self.context
        theme = context.theme
        marks: tuple[Highlight, ...] = ()
        if self.slip is not None:
            marks = (Highlight(theme.bad, "first slip", np.array([self.slip.earlier, self.slip.node])),)
        elif self.chosen:
            marks = (Highlight(theme.accent, "to paint", np.array(self.chosen)),)
        fills = np.where(painted, context.styles.fills(labels), quiet_colour(theme)).astype(np.uint32)
        badges = {node: class_name(labels[node]) for node in np.flatnonzero(painted).tolist()}
        return Overlay(None, marks, fills, badges)


def _slip_text(work: _Work, slip: Slip) -> str:
    first, second = work.context.name(slip.earlier), work.context.name(slip.node)
    had = class_name(work.before[slip.earlier])
    hears = work.multiset_text(slip.earlier)
    other_hears = work.multiset_text(slip.node)
    if slip.belong_together and hears != other_hears:
        return f"{first} and {second} need one colour: both had {had}, and hear each colour with the same total weight."
    if slip.belong_together:
        return f"{first} and {second} need one colour: both had {had}, and both hear {hears}."
    if work.before[slip.earlier] != work.before[slip.node]:
        other_had = class_name(work.before[slip.node])
        return f"{first} and {second} need two colours: they had {had} and {other_had}, and classes never merge."
    return f"{first} and {second} need two colours: {first} hears {hears}, but {second} hears {other_hears}."


def _write_outcome(page: Page, work: _Work) -> None:
    theme = page.theme
    if work.slip is not None:
        page.paragraph(f"First slip. {_slip_text(work, work.slip)}", colour=theme.bad)
    elif work.is_done:
        count = len(np.unique(work.colours))
        text = f"✓ Right: round {work.round} has {counted(count, 'colour')}."
        if count == class_count(work.context.run.wl.ideal(work.round - 1)):
            text += " No class has split, so the colouring is stable."
        page.paragraph(text, colour=theme.good)
    elif work.context.options[CHECKED.name]:
        page.paragraph(f"No slip so far, and {counted(len(work.unpainted), 'node')} to go.")


def _write_palette(page: Page, work: _Work) -> None:
    """The colours in use, and one more. To offer just as many as the round has would give it away."""
    if work.chosen:
        page.caption(f"Pick a colour for {work.context.names(work.chosen, 3)}", "or select other nodes")
    elif work.is_done:
        page.caption("Your colours")
    else:
        page.caption("All are painted", "Check, or select a node to change it")
    used = np.unique(work.colours[work.colours != UNPAINTED]).tolist()
    spare = min(set(range(len(used) + 1)) - set(used))
    new = Button("New colour", work.painting(spare), "A colour that no other node has")
    widths = [page.column(0).token(0, 0, work.first_label + colour, _SWATCH) for colour in used]
    if work.chosen:  # the button comes first, so that it keeps its place as colours are added
        first, *places = page.flow([new.width, *widths], 2 * _SWATCH, GAP)
        page.button(first[0], first[1] + _SWATCH, new)
    else:
        places = page.flow(widths, 2 * _SWATCH, GAP)
    for colour, place in zip(used, places, strict=True):
        label = work.first_label + colour
        page.token(place[0], place[1] + _SWATCH, label, _SWATCH)
        if work.chosen:
            page.spot(place, hint=f"Paint with {class_name(label)}", action=work.painting(colour))


def _buttons(work: _Work) -> list[Button]:
    has_table = work.context.options[TABLE.name]
    blank = {COLOURS.name: "", CHECKED.name: False}
    buttons = [BACK_TO_STEP, Button("Hash table", Action(options={TABLE.name: not has_table}), TABLE.help, has_table)]
    if work.colours.max() != UNPAINTED:
        buttons.append(Button("Clear", Action(select=(), options=blank), "Start this round again"))
    elif work.round > 1:
        buttons.append(Button("Round 1", Action(select=(), options={ROUND.name: 1, **blank}), "Start from the input"))
    if not work.is_done:
        check = Action(select=(), options={CHECKED.name: True})
        buttons.append(Button("Check", check, "Look for a slip", chosen=not work.unpainted))
    elif work.round < ROUND.most:
        onward = Action(select=(), options={ROUND.name: work.round + 1, **blank})
        buttons.append(Button("Next round", onward, "Go on from these classes", chosen=True))
    return buttons


def _height_on_paper(context: Context, width: float) -> float:
    """A frame hugs one graph. Two may stand above each other."""
    across, down = np.ptp(context.positions, axis=0)
    if context.graph.graph_count == 2 or not across:
        return 1.2 * width
    return float(min(width * down / across + _FRAME_PADDING, 1.2 * width))


def _draw_picture(context: Context, title: str, labels: Array, overlay: Overlay, page: Page) -> None:
    page.caption(title)
    area: Rect = page.picture(100, _height_on_paper(context, page.inner_width) if page.compact else np.inf)
    page.box(area, 0, page.theme.rule, 8)
    count = context.graph.node_count
    needed = _LABELLED_AREA if count <= _FEW_NODES or context.figure else _LABELLED_AREA_IN_CROWD
    has_room = area[2] * area[3] > needed * count
    look = Look(context.theme, labels, context.styles, overlay, show_names=has_room)
    small_drawing(page, lambda drawing: draw_graphs(drawing, area, context, look))


def _draw_pictures(work: _Work, page: Page) -> None:
    is_painted = work.colours != UNPAINTED
    after = np.where(is_painted, work.colours + work.first_label, 0)
    all_nodes = np.ones_like(is_painted)
    pictures = [
        partial(_draw_picture, work.context, "Before", work.before, work.overlay(work.before, all_nodes)),
        partial(_draw_picture, work.context, "After", after, work.overlay(after, is_painted)),
    ]
    across = 2 if page.compact else cards_across(work.context, page, 2, (2, 1), ROW)
    grid(page, pictures, across, 120)


def _draw_table(work: _Work, page: Page) -> None:
    context = work.context
    nodes = range(context.graph.node_count)
    slipped = () if work.slip is None else (work.slip.earlier, work.slip.node)
    shown = nodes[paged_rows(page, context, len(nodes), "Nodes", _TABLE_ROW)]
    height = max(row_height(page, len(shown)), _TABLE_ROW)
    rows = []
    for node in shown:
        colour = int(work.colours[node])
        cells: Cells = [
            Cell(context.name(node), is_name=True),
            token_cell(page, int(work.before[node]), height),
            multiset_cell(page, context.run.structure, work.before, node, height),
            Cell("→", colour=page.theme.muted),
            "?" if colour == UNPAINTED else token_cell(page, work.first_label + colour, height),
        ]
        ground = 0
        if node in slipped:
            ground = tint(page, page.theme.bad)
        elif node in work.chosen:
            ground = tint(page, page.theme.accent)
        rows.append(Row(cells, [node], context.name(node), tint=ground))
    table(page, ["node", "before", "neighbours", "", "after"], rows, "lllll", height)


def build(context: Context) -> Scene:
    count = context.graph.node_count
    if count > MAX_NODES:
        text = f"A round by hand is for graphs of up to {MAX_NODES} nodes, and this one has {count:,}."
        return context.message(text, BACK_TO_STEP, BROWSE, title="Too large to work out by hand")
    page = context.page()
    work = _Work(context)
    rule = "Two nodes get one colour if they had one, and hear the same multiset of colours."
    headline(page, context, f"Round {work.round} of 1-WL. {rule}", _buttons(work))
    if not context.figure:
        _write_palette(page, work)
    _write_outcome(page.footer, work)
    parts = [Pane(partial(_draw_pictures, work), 340)]
    if context.options[TABLE.name]:
        parts.append(Pane(partial(_draw_table, work), 300, 1.2))
    panes(page, *parts)
    overlay = work.overlay(work.before, np.ones(count, dtype=bool))
    return page.scene(replace(overlay, caption=f"The colours before round {work.round}. Select the nodes to paint."))


VIEWS = (
    View(
        "hand",
        "By hand",
        "Work out a round of 1-WL yourself, and have it checked.",
        build,
        workspaces=("Explore",),
        rank=11,
        button_options=(ROUND, COLOURS, CHECKED, TABLE, PAGE),
        uses_positions=True,
        shares_tab_with="step",
        is_exercise=True,
    ),
)
