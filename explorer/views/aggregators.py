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
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import name_in_lines, text_width
from explorer.scene.page import CELL, NAME_LINE, ROUNDING, ROW, SMALL, Page
from explorer.scene.panes import grid
from explorer.views.base import Context, View
from explorer.views.graph import cards_across, draw_graphs
from explorer.views.parts.cells import verdict_word
from explorer.views.parts.controls import footnote, headline
from explorer.views.parts.focus import fits_small_drawing, small_drawing, small_look

#: The least and the most nodes of a class, for each bar of a graph that is too large to draw.
_SIZES = {"alone": (1, 1), "2–9": (2, 9), "10–99": (10, 99), "100+": (100, np.inf)}
_HEADER = 38.0
#: Of a card's width.
_SHARE_FOR_NAME = 0.48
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


def _row_height(context: Context, node: int, card_width: float) -> float:
    lines = name_in_lines(f"{context.name(node)}:", SMALL, _SHARE_FOR_NAME * card_width, 2)
    return max(ROW, NAME_LINE * len(lines) + 2)


def _kept(page: Page, context: Context, name: str, run: Run, node: int) -> None:
    """What this aggregator keeps of the colours around `node`."""
    arcs = run.structure
    height = _row_height(context, node, page.width)
    y = page.y + height / 2
    muted = page.theme.muted
    counts = Counter(run.ideal(context.layer - 1)[arcs.senders[arcs.into(np.array([node]))]].tolist())
    x = page.name(6, y, f"{context.name(node)}:", SMALL, _SHARE_FOR_NAME * page.width, 2, muted) + 4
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
            page.text(x + 2, y, f"+{len(groups) - place:,}", SMALL, muted)
            break
        x = page.token(page.text(x, y, factor, SMALL) + 1, y, number, fill=fills[number]) + (5 if factor else 1)
    page.y += height


def _class_sizes(page: Page, run: Run, layer: int, height: float) -> None:
    """A bar for the nodes that are alone in their class, and for those in small, middling and large classes."""
    theme = page.theme
    sizes = np.bincount(run.ideal(layer))[run.ideal(layer)]
    pitch = min((height - 4) / len(_SIZES), 64)
    top = page.y + (height - pitch * len(_SIZES)) / 2
    left = 12 + max(text_width(label, SMALL) for label in _SIZES)
    track = page.width - left - text_width(f"{len(sizes):,}", SMALL) - 12
    thickness = min(pitch - 4, 0.7 * pitch)
    for row, (label, (least, most)) in enumerate(_SIZES.items()):
        nodes = np.flatnonzero((least <= sizes) & (sizes <= most))
        share = len(nodes) / len(sizes)
        y = top + (row + 0.5) * pitch
        page.text(6, y, label, SMALL, theme.muted)
        page.box((left, y - thickness / 2, track, thickness), theme.panel, rounding=2)
        page.box(
            (left, y - thickness / 2, track * share, thickness), theme.good if most == 1 else theme.bad, rounding=2
        )
        page.text(page.width - 6, y, f"{len(nodes):,}", SMALL, None if len(nodes) else theme.muted, "end")
        where = "alone in a class" if most == 1 else f"in classes of {label} nodes"
        hint = f"{counted(len(nodes), 'node')} ({share:.0%}) {where}. The largest class has {sizes.max():,}."
        page.spot((0, y - pitch / 2, page.width, pitch), nodes[:1000], hint, Action())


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
    height = page.room - 3 - sum(_row_height(context, node, page.width) for node in explained)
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
    if runs["wl"].refinement.count(0) == 1 and runs["mean"].refinement.count(context.layer) == 1 and plain:
        notes.append(f"Mean and max need unequal inputs{'' if context.figure else ': paint some nodes'}.")
    if explained:
        notes.append(f"Below each: what it keeps of the neighbours at layer {context.layer - 1}.")
    if not fits_small_drawing(context):
        notes.insert(0, "The bars count the nodes by the size of their class.")
    if isinstance(subject, GraphPair):
        notes.append(f"Graphs are compared by {context.run.settings.readout} readout.")
    footnote(page, context, notes)
    words_height = _HEADER + ROW * len(explained)
    across = 4 if page.inner_width > max(680, 2.4 * page.room) else 2
    if fits_small_drawing(context) and page.room > 4 * (words_height + 100) and not context.figure:
        across = cards_across(context, page, len(runs), (across, 1), words_height)
    panels = [partial(_panel, context, name, run, explained) for name, run in runs.items()]
    grid(page, panels, across, words_height + 66)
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
