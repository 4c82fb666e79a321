"""Two graphs' colour counts round by round, their subtree kernel, and the verdict under each readout."""

import math
from typing import NamedTuple

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array, first_members
from explorer.models.settings import READOUTS
from explorer.prose import counted
from explorer.scene.colouring import by_class
from explorer.scene.items import Action, Boxes, Marks, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import GAP, ROUNDING, ROW, SMALL, Button, Page
from explorer.scene.palette import class_name, ink_on
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint, verdict_word
from explorer.views.parts.controls import footnote, headline

_ROUNDS = 6
#: The most bars that a round may show, tried in turn until the rounds fit the room.
_BARS = (14, 9, 6)
_SLOT = 22.0
_TITLE = 21.0
#: A card is slender if it is this many times as high as it is wide.
_SLENDER = 1.5
#: Rounds share one scale unless their largest classes differ by more than this factor.
_COMPARABLE = 6
_KEEPS = {"sum": "counts", "mean": "proportions", "max": "colours present"}


def _compared(context: Context) -> list[int]:
    """The one graph or the two; of a collection, those of the selected nodes, or else the first."""
    graph = context.graph
    chosen = graph.parts[list(context.selection)].tolist() if graph.graph_count > 2 else []
    return list(dict.fromkeys([*chosen, *range(min(graph.graph_count, 2))]))[:2]


def _step_word(run: Run) -> str:
    """A test refines in rounds, and a network has layers."""
    return "layer" if run.model.has_weights else "round"


def _counts(run: Run, classes: Array, parts: list[int]) -> Array:
    return np.array([np.bincount(classes[run.graph.parts == part], minlength=classes.max() + 1) for part in parts])


def _kernel_text(run: Run, parts: list[int], names: list[str], rounds: int) -> str:
    kernel = np.zeros((2, 2), dtype=np.int64)
    terms = []
    for layer in range(rounds + 1):
        progress.report("Counting colours", layer / (rounds + 1))
        counts = _counts(run, run.wl.ideal(layer), parts)
        products = counts @ counts.T
        kernel += products
        terms.append(f"{products[0, 1]:,}")
    (own, shared), (_, other) = kernel.tolist()
    total = f"{' + '.join(terms)} = {shared:,}" if 1 < len(terms) <= _ROUNDS else f"{shared:,}"
    text = f"1-WL's subtree kernel to round {rounds}: K({names[0]}, {names[1]}) = {total}"
    if not own * other:
        return text + "."
    return f"{text}; normalised, {shared:,} / √({own:,} × {other:,}) = {shared / math.sqrt(own * other):.3f}."


def _readouts(page: Page, context: Context, parts: list[int]) -> None:
    theme = page.theme
    run = context.run
    width = (page.inner_width - 2 * GAP) / 3
    one_line = width >= 200
    places = page.flow([width] * len(READOUTS), ROW if one_line else 36, GAP)
    for readout, rect in zip(READOUTS, places, strict=True):
        pooled = run.varied(readout=readout)
        classes = pooled.graph_classes(context.layer)
        apart = classes[parts[0]] != classes[parts[1]]
        chosen = readout == run.settings.readout and not context.figure
        page.box(rect, theme.panel, theme.accent if chosen else 0, ROUNDING)
        x, y = rect[0] + 8, rect[1] + ROW / 2
        end = page.text(x, y, f"{readout.capitalize()} readout", SMALL, bold=True)
        x, y = (end + 6, y) if one_line else (x, y + 14)
        page.text(x, y, verdict_word(pooled, "graph", apart), SMALL, theme.good if apart else theme.bad, bold=True)
        hint = f"This readout sees the {_KEEPS[readout]}. Click to use it."
        page.spot(rect, hint=hint, action=Action(settings={"readout": readout}))


class _Round(NamedTuple):
    layer: int
    #: Graphs × classes.
    counts: Array
    #: The classes that get a bar.
    shown: Array

    @classmethod
    def of(cls, run: Run, parts: list[int], layer: int, most: int) -> "_Round":
        """With all classes or, of too many, those whose counts differ most and then the largest."""
        counts = _counts(run, run.classes(layer, "ideal"), parts)
        held = np.flatnonzero(counts.sum(axis=0))
        order = np.lexsort((-counts[:, held].sum(axis=0), -np.ptp(counts[:, held], axis=0)))
        return cls(layer, counts, held if len(held) <= most else held[order[:most]])

    @property
    def remark(self) -> str:
        held = np.count_nonzero(self.counts.sum(axis=0))
        return f"{len(self.shown)} of {held:,} classes" if held > len(self.shown) else ""

    @property
    def largest(self) -> int:
        return int(self.counts[:, self.shown].max())

    @property
    def least_width(self) -> float:
        slot = max(_SLOT, text_width(str(self.largest), SMALL) + 4)
        title = text_width(f"Round {self.layer}", SMALL, True) + text_width(self.remark, SMALL) + 20
        if len(self.counts) == 2:
            title += text_width(" differ", SMALL)
        return max(len(self.shown) * slot + 8, title)


def _draw_round(page: Page, context: Context, parts: list[int], round_: _Round, tallest: int) -> None:
    """The first graph's bars rise from a row of tokens, and the second's hang from it. `tallest` fills the card."""
    theme = context.theme
    layer, counts, shown = round_
    height = page.height
    classes = context.run.classes(layer, "ideal")
    fills = by_class(classes, page.styles, theme, chosen=context.selection).fills[first_members(classes)]
    word = _step_word(context.run)
    differ = np.ptp(counts, axis=0) > 0
    current = layer == context.layer and not context.figure
    page.box((0, 0, page.width, height), 0, theme.accent if current else theme.rule, ROUNDING)
    page.spot((0, 0, page.width, _TITLE), hint=f"Go to {word} {layer}", action=Action(layer=layer))
    x = page.text(6, 11, f"{word.capitalize()} {layer}", SMALL, bold=True) + 5
    if len(parts) == 2:
        page.text(x, 11, "differ" if differ.any() else "equal", SMALL, theme.good if differ.any() else theme.bad)
    page.text(page.width - 6, 11, round_.remark, SMALL, theme.muted, "end")
    slot = min((page.width - 8) / len(shown), 60)
    radius = min(slot / 2 - 1.5, height / 12, 15)
    axis = (height + _TITLE - 2) / 2 if len(parts) == 2 else height - radius - 6
    unit = (axis - _TITLE - radius - 18) / tallest
    for place, number in enumerate(shown.tolist()):
        middle = (page.width - len(shown) * slot) / 2 + (place + 0.5) * slot
        fill = int(fills[number])
        shape = int(page.styles.shapes(number))
        name = class_name(number)
        column = (middle - slot / 2 + 0.5, _TITLE, slot - 1, height - _TITLE - 3)
        if differ[number]:
            page.box(column, tint(page, theme.good), rounding=3)
        for count, direction in zip(counts[:, number].tolist(), (-1, 1), strict=False):
            base = axis + direction * (radius + 2)
            tip = base + direction * count * unit
            if count:
                thickness = max(1.6 * radius, 0.6 * slot)
                bar = np.array([[middle - thickness / 2, min(base, tip), thickness, abs(tip - base)]])
                page.add(Boxes(bar, fill, theme.edge, width=0.5))
            page.text(middle, tip + direction * 8, str(count), SMALL, theme.ink if count else theme.muted, "middle")
        page.add(Marks(np.array([[middle, axis]]), radius * (0.75 if shape else 1), fill, shape, theme.edge, 0.8))
        fitting = [text for text in (name, str(number)) if text_width(text, SMALL) < 1.7 * radius]
        if not shape and fitting:
            page.text(middle, axis, fitting[0], SMALL, int(ink_on(fill)), "middle")
        members = np.flatnonzero((classes == number) & np.isin(context.graph.parts, parts))
        sizes = " against ".join(f"{count:,}" for count in counts[:, number].tolist())
        page.spot(column, members, f"{name} in {word} {layer}: {sizes}")
    page.y = height


def _wrapped(rounds: list[_Round], width: float) -> list[list[_Round]]:
    rows: list[list[_Round]] = [[]]
    for round_ in rounds:
        if rows[-1] and sum(each.least_width + GAP for each in rows[-1]) + round_.least_width > width:
            rows.append([])
        rows[-1].append(round_)
    return rows


def _spread(rows: list[list[_Round]], width: float, height: float) -> list[list[_Round]]:
    """In a tall room, the fullest row is halved until no card is slender."""
    while True:
        fullest = max(range(len(rows)), key=lambda number: len(rows[number]))
        row = rows[fullest]
        if len(row) == 1 or height / len(rows) <= _SLENDER * width / len(row):
            return rows
        half = -(-len(row) // 2)
        rows = [*rows[:fullest], row[:half], row[half:], *rows[fullest + 1 :]]


def _draw_rounds(page: Page, context: Context, parts: list[int], names: list[str], layers: range) -> None:
    gutter = 6 + max(text_width(name, SMALL, True) for name in names)
    width = page.inner_width - gutter
    lowest = 108 if len(parts) == 2 else 84
    # With fewer bars, more rounds stand side by side.
    choices = [[_Round.of(context.run, parts, layer, most) for layer in layers] for most in _BARS]
    choices = [rounds for rounds in choices if all(each.least_width <= width for each in rounds)] or choices[-1:]
    arrangements = [_wrapped(rounds, width) for rounds in choices]
    rows_that_fit = np.inf if context.figure else (page.room + GAP) // (lowest + GAP)
    rows = min(arrangements, key=lambda rows: max(len(rows) - rows_that_fit, 0))
    if not context.figure:
        rows = _spread(rows, width, page.room)
    largest = [round_.largest for row in rows for round_ in row]
    shares_scale = max(largest) <= _COMPARABLE * min(largest)
    height = max((page.room + GAP) / len(rows) - GAP, lowest)
    if context.figure:
        height = min(height, 160)
    for row in rows:
        for name, share in zip(names, (0.36, 0.8), strict=False):
            page.text(page.margin, page.y + height * share, name, SMALL, page.theme.muted, bold=True)
        stretch = max((width - GAP * (len(row) - 1)) / sum(each.least_width for each in row), 1)
        x = page.margin + gutter
        for round_ in row:
            card = page.column(round_.least_width * stretch, height)
            _draw_round(card, context, parts, round_, max(largest) if shares_scale else round_.largest)
            page.place(card.scene(), x, page.y)
            x += card.width + GAP
        page.y += height + GAP
    page.y -= GAP


def _measured_finding(run: Run, parts: list[int], pair: str) -> str:
    """For the user's own model, of which nothing is proved."""
    apart = [layer for layer in range(run.depth + 1) if np.ptp(run.graph_classes(layer)[parts])]
    if not apart:
        return f"With these weights, {run.label} does not tell {pair} apart at any layer."
    text = f"With these weights, {run.label} first tells {pair} apart at {run.layer_name(apart[0])}"
    return f"{text}." if apart[-1] == run.depth else f"{text}, but its output does not."


def _finding(context: Context, parts: list[int], names: list[str]) -> str:
    run = context.run
    pair = f"{names[0]} and {names[1]}"
    if not run.model.has_ideal:
        return _measured_finding(run, parts, pair)
    if run.verdict != "exact":
        return f"{run.label} depends on a random draw, so its counts on {pair} are not comparable."
    if run.model.costly:
        # Its verdict may rest on more than the nodes' colours, and it is too slow to follow further than asked.
        summed = run.varied(readout="sum")
        first = next((k for k in range(run.depth + 1) if np.ptp(summed.graph_classes(k)[parts])), None)
        reach = f"up to {_step_word(run)} {run.depth}."
    else:
        first = run.refinement.first_round(lambda classes: bool(np.ptp(_counts(run, classes, parts), axis=0).any()))
        reach = f"in any {_step_word(run)}. That does not prove them isomorphic."
    if first is None:
        return f"{run.label} does not tell {pair} apart {reach}"
    if run.verdict_on("node") == "bound":
        start = f"{_step_word(run)} {first}"
        return f"{run.label} may tell {pair} apart from {start} on, and no sooner. They are not isomorphic."
    return f"{run.label} first tells {pair} apart in {_step_word(run)} {first}, so they are not isomorphic."


def build(context: Context) -> Scene:
    page = context.page()
    run = context.run
    parts = _compared(context)
    names = ["A", "B"] if len(parts) == 2 else [""]
    if context.graph.graph_count > 2:
        names = [str(part) for part in parts]
    start = max(0, min(context.layer - _ROUNDS // 2, run.depth + 1 - _ROUNDS))
    layers = range(start, min(start + _ROUNDS, run.depth + 1))
    notes = [f"A bar counts the nodes of one {'ideal' if run.model.has_ideal else 'actual'} class."]
    omissions = []
    if len(parts) == 2:
        headline(page, context, _finding(context, parts, names))
        if run.verdict == "exact" and run.model.has_ideal:
            _readouts(page, context, parts)
            notes.append(f"The readouts are those of layer {context.layer}.")
        page.footer.paragraph(_kernel_text(run, parts, names, context.layer), SMALL)
        notes.append("Shaded classes differ in count.")
    else:
        text = f"How many nodes {run.label} puts in each class, {_step_word(run)} by {_step_word(run)}."
        second = Button("Open graph B", Action(command="open-second"), "Open a second graph, to compare their counts")
        headline(page, context, text, [second])
    if len(layers) <= run.depth:
        omissions.append(f"{_step_word(run).capitalize()}s {layers[0]} to {layers[-1]} of {run.depth:,} are shown.")
    if context.graph.graph_count > 2:
        notes.append(f"Of {counted(context.graph.graph_count, 'graph')}, selecting a node picks its own.")
    footnote(page, context, notes, omissions)
    _draw_rounds(page, context, parts, names, layers)
    return page.scene()


VIEWS = (
    View(
        "histogram",
        "Histogram",
        "Two graphs' colour counts in each round, and what a sum, mean or max readout keeps of them.",
        build,
        workspaces=("Compare",),
        rank=10,
    ),
)
