"""Φ(Σ f(x)) as a pipeline: each neighbourhood is encoded, added up and read, and an MLP can learn the encoding."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from explorer.analysis.deep_sets import (
    HIDDEN_UNITS,
    Learning,
    Multisets,
    equal_sums,
    learn_f,
    multisets_heard,
    smallest_gap,
)
from explorer.arrays import Array
from explorer.models import Option
from explorer.prose import counted, short_number
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Highlight, Marks, Overlay, Scene
from explorer.scene.page import SMALL, Button, Page
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint, vector_cell
from explorer.views.parts.controls import BACK_TO_STEP, PAGE, footnote, headline, paged_rows
from explorer.views.parts.focus import badges_of

_ENCODERS = {"identity": "f(x) = x", "one-hot": "One-hot", "mlp": "MLP"}
ENCODER = Option("f", "f", "identity", "What each element passes through before the sum.", tuple(_ENCODERS))
STEP = Option(
    "step", "Step", -1, "Of the MLP's training; -1 is its start on screen, and its end in a figure.", least=-1
)
PLAYING = Option("playing", "Playing", False, "Whether the MLP's training goes on.")
#: Training plays in at most this many frames.
_FRAMES = 50
_MAX_TERMS = 8
#: In characters.
_SHORT_LIST = 12
_NUMBER_LINE = 58.0


@dataclass(frozen=True)
class _Pipeline:
    context: Context
    multisets: Multisets
    #: None unless f is the MLP.
    learning: Learning | None

    @property
    def last_step(self) -> int:
        return 0 if self.learning is None else len(self.learning.codes) - 1

    @property
    def step(self) -> int:
        asked = self.context.options[STEP.name]
        if asked < 0:
            return self.last_step if self.context.figure else 0
        return int(min(asked, self.last_step))

    @property
    def is_playing(self) -> bool:
        return self.context.options[PLAYING.name] and self.step < self.last_step

    @property
    def is_one_hot(self) -> bool:
        return bool(self.context.options[ENCODER.name] == "one-hot")

    @cached_property
    def codes(self) -> Array:
        """f of each element, where that is one number."""
        return self.multisets.elements if self.learning is None else self.learning.codes[self.step]

    def sums_with(self, codes: Array) -> Array:
        """A row for each multiset."""
        counts = self.multisets.counts
        return counts if self.is_one_hot else (counts @ codes)[:, None]

    @cached_property
    def sums(self) -> Array:
        return self.sums_with(self.codes)

    @cached_property
    def are_equal(self) -> Array:
        return equal_sums(self.sums)

    @cached_property
    def collides(self) -> Array:
        return self.are_equal.sum(axis=1) > 1

    @cached_property
    def maxima(self) -> Array:
        """g(X), which Φ should give. That of an empty multiset is 0."""
        elements = self.multisets.elements
        return np.array([max(elements[row > 0], default=0.0) for row in self.multisets.counts])

    @cached_property
    def outputs(self) -> Array:
        """The best that any Φ can do: for each sum, the mean of g over the multisets that have it."""
        return self.are_equal @ self.maxima / self.are_equal.sum(axis=1)

    @cached_property
    def order(self) -> list[int]:
        """Those that collide under f(x) = x come first, side by side, and the rows keep still as f changes."""
        plain = self.multisets.counts @ self.multisets.elements
        is_alone = equal_sums(plain[:, None]).sum(axis=1) == 1
        return np.lexsort((plain, is_alone)).tolist()

    def written(self, number: int) -> list[str]:
        """A multiset, in ever shorter wordings."""
        values = self.multisets.elements[self.multisets.members(number)]
        size = counted(len(values), "number")
        if len(values) > _MAX_TERMS:
            return [size]
        return ["{" + ", ".join(short_number(value, 3) for value in values) + "}", size]


def _finding(pipeline: _Pipeline) -> str:
    count = len(pipeline.sums)
    start = "" if pipeline.learning is None else f"Step {pipeline.step}. "
    if count == 1:
        return f"{start}All nodes hear the same multiset, so there is nothing to tell apart."
    if pipeline.collides.any():
        first = next(number for number in pipeline.order if pipeline.collides[number])
        pair = np.flatnonzero(pipeline.are_equal[first])[:2]
        both = " and ".join(pipeline.written(number)[0] for number in pair)
        if pipeline.multisets.counts[pair].sum(axis=1).max() > _MAX_TERMS:
            hearers = [pipeline.multisets.nodes[number][0] for number in pair]
            both = f"The multisets of {pipeline.context.names(hearers)}"
        return f"{start}{both} both add up to {short_number(pipeline.sums[first, 0])}, so no Φ can tell them apart."
    if pipeline.learning is None:
        return f"The {count} multisets have {count} different sums, so Φ can give each whatever we like."
    gap = short_number(smallest_gap(pipeline.sums[:, 0]), 2)
    if not pipeline.last_step:
        return f"f starts as f(x) = x, and that keeps these {count} multisets apart already. Try another layer."
    if pipeline.step < pipeline.last_step:
        return f"{start}As f bends, the sums move apart. The nearest two now differ by {gap}."
    if pipeline.learning.succeeded:
        return f"{start}The {count} multisets have come apart: the nearest two sums differ by {gap}."
    return f"{start}Training ends here. All sums differ, the nearest two by {gap}."


def _buttons(pipeline: _Pipeline) -> list[Button]:
    buttons = [BACK_TO_STEP]
    for name, title in _ENCODERS.items():
        choose = Action(options={ENCODER.name: name, STEP.name: 0, PLAYING.name: False})
        buttons.append(Button(title, choose, "Use this as f", name == pipeline.context.options[ENCODER.name]))
    if pipeline.is_playing:
        buttons.append(Button("Pause", Action(options={PLAYING.name: False}), "Stop at this step"))
    elif pipeline.last_step:
        step = pipeline.step if pipeline.step < pipeline.last_step else 0
        buttons.append(Button("▶ Train", Action(options={STEP.name: step, PLAYING.name: True}), "Let the MLP learn f"))
    return buttons


def _sum_cell(pipeline: _Pipeline, number: int) -> Cell:
    if pipeline.is_one_hot:
        return vector_cell(pipeline.sums[number]) if pipeline.sums.shape[1] else Cell("0")
    total = short_number(pipeline.sums[number, 0], 3)
    terms = [short_number(code, 3) for code in pipeline.codes[pipeline.multisets.members(number)]]
    if not 2 <= len(terms) <= _MAX_TERMS:
        return Cell(total)
    return Cell(f"{' + '.join(terms).replace('+ −', '− ')} = {total}", [total])


def _nodes_cell(context: Context, nodes: Array) -> Cell:
    """Narrow, so that the terms of the sum have room."""
    if len(nodes) > 1:
        names = context.names(nodes)
        return Cell(names if len(names) <= _SHORT_LIST else counted(len(nodes), "node"))
    return Cell(context.name(nodes[0]), is_name=True)


def _draw_table(pipeline: _Pipeline, page: Page) -> None:
    context = pipeline.context
    rows = []
    for number in pipeline.order[paged_rows(page, context, len(pipeline.order), "Multisets")]:
        nodes = pipeline.multisets.nodes[number]
        longest, *shorter = pipeline.written(number)
        output = short_number(pipeline.outputs[number], 3)
        wanted = short_number(pipeline.maxima[number], 3)
        reading = Cell(output)
        if output != wanted:
            reading = Cell(f"{output}, not {wanted}", [output], page.theme.bad)
        ground = 0
        if pipeline.collides[number]:
            ground = tint(page, page.theme.bad)
        elif np.isin(nodes, context.selection).any():
            ground = tint(page, page.theme.accent)
        cells = [_nodes_cell(context, nodes), Cell(longest, shorter), _sum_cell(pipeline, number), reading]
        rows.append(Row(cells, nodes, f"Heard by {context.names(nodes)}: {longest}", tint=ground))
    table(page, ["node", "hears X", "→ Σ f(x)", "→ Φ"], rows, "llll")


def _draw_number_line(pipeline: _Pipeline, page: Page, extent: Array) -> None:
    """A dot for each sum. Those that are equal stand above each other."""
    theme = page.theme
    x, y, width, height = page.picture(_NUMBER_LINE, _NUMBER_LINE)
    low, high = float(extent.min()), float(extent.max())
    level = y + height - 20
    page.text(x, y + 10, "Σ f(x), a dot for each multiset", SMALL, theme.muted)
    page.line(x, level, x + width, level, theme.muted)
    page.text(x, level + 13, short_number(low, 3), SMALL, theme.muted)
    page.text(x + width, level + 13, short_number(high, 3), SMALL, theme.muted, "end")
    across = x + 6 + (width - 12) * (pipeline.sums[:, 0] - low) / ((high - low) or 1)
    stacked = np.minimum(np.tril(pipeline.are_equal, -1).sum(axis=1), 2)
    centres = np.column_stack([across, level - 7 * stacked])
    page.add(Marks(centres, 4.5, np.where(pipeline.collides, theme.bad, theme.accent), 0, theme.background))
    for number, (left, top) in enumerate((centres - 5).tolist()):
        page.spot((left, top, 10, 10), pipeline.multisets.nodes[number][:1000], pipeline.written(number)[0])


def _draw_f(pipeline: _Pipeline, page: Page) -> None:
    """The axes cover the whole of training, so that they keep still."""
    theme = page.theme
    elements = pipeline.multisets.elements
    learning = pipeline.learning
    all_codes = elements[None] if learning is None else learning.codes
    heights = elements if learning is None else learning.curves
    area = page.picture(90, max(page.room - _NUMBER_LINE, 90))
    chart = Chart(page, area, elements, heights, "x", "f(x)", whole_x=not pipeline.multisets.are_inputs)
    chart.curve(elements[[0, -1]], elements[[0, -1]], theme.edge, (3, 3), 1.2)
    if learning is not None:
        chart.curve(learning.grid, learning.curves[pipeline.step], theme.accent)
    chart.dots(elements, pipeline.codes, theme.accent, 4 if len(elements) <= 30 else 2)
    _draw_number_line(pipeline, page, all_codes @ pipeline.multisets.counts.T)


def _write_notes(page: Page, pipeline: _Pipeline) -> None:
    context = pipeline.context
    multisets = pipeline.multisets
    notes = [f"x numbers 1-WL's colours at layer {max(context.layer - 1, 0)}."]
    if multisets.are_inputs:
        notes = ["x is a node's input."]
    notes.append("Φ sees only the sum, and tries to give the largest x in X.")
    if pipeline.learning is not None:
        notes.append(f"f(x) = x + MLP(x), with {HIDDEN_UNITS} tanh units, learns to push near sums apart.")
    omissions = []
    if multisets.total > len(multisets.nodes):
        omissions.append(f"Only the {len(multisets.nodes)} commonest of {multisets.total:,} multisets take part.")
    if context.run.structure.kinds is not None or context.run.structure.weights is not None:
        omissions.append("The edges' kinds and weights are left out.")
    footnote(page, context, notes, omissions)


def _overlay(pipeline: _Pipeline) -> Overlay:
    context = pipeline.context
    multisets = pipeline.multisets
    colliding = [multisets.nodes[number] for number in np.flatnonzero(pipeline.collides)]
    marks = (Highlight(context.theme.bad, "same sum", np.concatenate(colliding)),) if colliding else ()
    fills = context.styles.fills(context.run.wl.ideal(max(context.layer - 1, 0)))
    badges = badges_of(context, [f"x={short_number(value, 3)}" for value in multisets.node_values.tolist()])
    return Overlay(None, marks, fills, badges, "Each node sends its number x to its neighbours.")


def build(context: Context) -> Scene:
    run = context.run
    if not len(run.structure.senders):
        return context.message("No node has a neighbour, so there is nothing to add up.", BACK_TO_STEP)
    page = context.page()
    multisets = run.remembered(("multisets", context.layer), lambda: multisets_heard(run, context.layer))
    learning = None
    if context.options[ENCODER.name] == "mlp":
        learning = run.remembered(("learning f", context.layer), lambda: learn_f(multisets, run.settings.seed))
    pipeline = _Pipeline(context, multisets, learning)
    if not context.figure:
        page.buttons(_buttons(pipeline))  # above the finding, whose length changes as the MLP learns
        page.y += 2
    headline(page, context, _finding(pipeline))
    _write_notes(page, pipeline)
    parts = [Pane(partial(_draw_table, pipeline), 320, 0.8)]
    if not pipeline.is_one_hot:
        parts.append(Pane(partial(_draw_f, pipeline), 220))
    panes(page, *parts)
    scene = page.scene(_overlay(pipeline))
    if not pipeline.is_playing:
        return scene
    stride = -(-pipeline.last_step // _FRAMES)
    return replace(scene, next_action=Action(options={STEP.name: pipeline.step + stride}))


VIEWS = (
    View(
        "deepsets",
        "Φ(Σf)",
        "Each neighbourhood is encoded by f, added up, and read by Φ. A small MLP can learn f.",
        build,
        workspaces=("Explore",),
        rank=13,
        button_options=(ENCODER, STEP, PLAYING, PAGE),
        shares_tab_with="step",
    ),
)
