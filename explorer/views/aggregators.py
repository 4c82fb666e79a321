"""1-WL, sum, mean and max on the same graph at once."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from explorer.analysis.pairs import GraphPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.arrays import first_members
from explorer.prose import counted
from explorer.scene.colouring import by_class
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, ROUNDING, ROW, SMALL, Page
from explorer.scene.panes import grid
from explorer.views.base import Context, View
from explorer.views.graph import draw_graphs
from explorer.views.parts.cells import verdict_word
from explorer.views.parts.controls import footnote, headline
from explorer.views.parts.focus import fits_small_drawing, small_drawing, small_look

_BARS = 24
_HEADER = 38.0
_KEEPS = {"wl": "multiset", "sum": "counts", "mean": "proportions", "max": "which occur"}
_TITLES = {"wl": "1-WL", "sum": "Sum", "mean": "Mean", "max": "Max"}


def _runs(run: Run) -> dict[str, Run]:
    """Each is given just what the current model is given, and keeps the node apart from its neighbours."""
    typed = run.model.reads_relations or run.settings.use_relations
    shared = {"use_relations": typed, "init": "seeded", "options": {}}
    return {"wl": run.wl} | {name: run.varied(model=name, **shared) for name in ("sum", "mean", "max")}


def _subject(context: Context) -> Subject | None:
    if len(context.selection) > 1:
        return NodePair(*context.selection[:2])
    return GraphPair(0, 1) if context.graph.graph_count == 2 else None


def _kept(page: Page, context: Context, name: str, run: Run, node: int) -> None:
    """What this aggregator keeps of the colours around `node`."""
    arcs = run.structure
    y = page.y + ROW / 2
    muted = page.theme.muted
    counts = Counter(run.ideal(context.layer - 1)[arcs.senders[arcs.into(np.array([node]))]].tolist())
    x = page.text(6, y, fitted(context.name(node), SMALL, page.width / 4) + ":", SMALL, muted) + 4
    classes = run.ideal(context.layer - 1)
    fills = by_class(classes, page.styles, page.theme, chosen=context.selection).fills[first_members(classes)]
    if not counts:
        page.text(x, y, "no neighbours", SMALL, muted)
    groups = sorted(counts.items()) if len(counts) < 5 else counts.most_common()
    if name == "wl" and counts.total() <= 5:
        groups = [(number, 1) for number, count in groups for _ in range(count)]
    for place, (number, count) in enumerate(groups):
        factor = f"{Fraction(count, counts.total()) if name == 'mean' else count}×"
        if name == "max" or (name == "wl" and count == 1):
            factor = ""
        width = text_width(factor, SMALL) + page.column(0).token(0, 0, number) + 1
        closing = 4 if place == len(groups) - 1 else 34
        if x + width + closing > page.width:
            page.text(x, y, f"+{len(groups) - place:,}", SMALL, muted)
            break
        x = page.token(page.text(x, y, factor, SMALL) + 1, y, number, fill=fills[number]) + (5 if factor else 1)
    page.y += ROW


def _class_sizes(page: Page, run: Run, layer: int, height: float) -> None:
    sizes = np.bincount(run.ideal(layer))
    largest = np.argsort(-sizes, kind="stable")[:_BARS]
    pitch = (page.width - 16) / _BARS
    heights = np.log1p(sizes[largest]) / np.log1p(run.graph.node_count) * (height - 20)
    lefts = 8 + pitch * np.arange(len(largest))
    bars = np.column_stack([lefts, page.y + height - 4 - heights, np.full(len(largest), pitch - 1), heights])
    fills = by_class(run.ideal(layer), page.styles, page.theme).fills[first_members(run.ideal(layer))]
    page.add(Boxes(bars, fills[largest]))
    page.text(6, page.y + 6, f"largest: {counted(sizes.max(), 'node')}", SMALL, page.theme.muted)
    for bar, number in zip(bars.tolist(), largest.tolist(), strict=True):
        page.spot(tuple(bar), np.flatnonzero(run.ideal(layer) == number), counted(sizes[number], "node"))


def _panel(context: Context, name: str, run: Run, explained: tuple[int, ...], page: Page) -> None:
    theme = page.theme
    layer = context.layer
    subject = _subject(context)
    chosen = context.run.model.name == name and not context.figure
    page.box((0, 0, page.width, page.height), 0, theme.accent if chosen else theme.rule, ROUNDING)
    end = page.text(6, 12, _TITLES[name], CELL, bold=True)
    page.text(end + 6, 12, _KEEPS[name], SMALL, theme.muted)
    page.spot((0, 0, page.width, ROW), hint=f"Use {_TITLES[name]}", action=Action(settings={"model": name}))
    page.text(6, 28, counted(run.refinement.count(layer), "class", "classes"), SMALL)
    if subject is not None:
        apart = subject.ideally_apart(run, layer)
        verdict = verdict_word(run, subject.level, apart)
        page.text(page.width - 6, 28, verdict, SMALL, theme.good if apart else theme.bad, "end", True)
    page.y = _HEADER
    height = page.room - 3 - ROW * len(explained)
    if fits_small_drawing(context):
        ring = Highlight(theme.accent, nodes=np.array(context.selection, dtype=np.int64))
        area = (3, page.y, page.width - 6, height)
        look = small_look(context, area, run.ideal(layer), Overlay(highlights=(ring,)))
        small_drawing(page, lambda drawing: draw_graphs(drawing, area, replace(context, run=run), look))
    else:
        _class_sizes(page, run, layer, height)
    page.y += height
    for node in explained:
        _kept(page, context, name, run, node)
    page.y = page.height


def build(context: Context) -> Scene:
    page = context.page()
    runs = _runs(context.run)
    subject = _subject(context)
    pair = context.names(context.selection[:2]) if isinstance(subject, NodePair) else "graphs A and B"
    text = f"The ideal classes at layer {context.layer} under each aggregator"
    text += f", and whether they tell {pair} apart." if subject else "."
    hint = "" if context.selection else "Click one or two nodes to see what each keeps of their neighbours."
    headline(page, context, text, hint=hint)
    plain = context.run.structure.kinds is None and context.run.structure.weights is None
    explained = context.selection[:2] if context.layer and plain else ()
    notes = []
    if runs["wl"].refinement.count(0) == 1 and plain:
        notes.append(f"Mean and max need unequal inputs{'' if context.figure else ': paint some nodes'}.")
    if explained:
        notes.append(f"Below each: what it keeps of the neighbours at layer {context.layer - 1}.")
    if not fits_small_drawing(context):
        notes.append(f"Too large to draw four times: the bars are the {_BARS} largest classes, on a log scale.")
    if isinstance(subject, GraphPair):
        notes.append(f"Graphs are compared by {context.run.settings.readout} readout.")
    footnote(page, context, notes)
    in_one_row = page.inner_width > max(680, 2.4 * page.room)
    panels = [partial(_panel, context, name, run, explained) for name, run in runs.items()]
    grid(page, panels, 4 if in_one_row else 2, _HEADER + 70 + ROW * len(explained))
    return page.scene()


VIEWS = (
    View(
        "aggregators",
        "Aggregators",
        "1-WL, sum, mean and max on the same graph: what each keeps of a multiset, and what it loses.",
        build,
        workspaces=("Compare",),
        rank=20,
        uses_positions=True,
    ),
)
