"""1-WL, sum, mean and max on the same graph at once."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np

from explorer.analysis.pairs import GraphPair, NodePair, Subject
from explorer.analysis.run import Run
from explorer.prose import counted
from explorer.scene.drawing import Look
from explorer.scene.items import Action, Boxes, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted
from explorer.scene.page import NARROW, SMALL, Page
from explorer.scene.palette import HUES
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline, verdict_word
from explorer.views.graph import draw_graphs

#: Larger graphs show the sizes of their classes in place of a drawing.
MAX_DRAWN = 300
_BARS = 24
#: The square points that a node needs for its name to be read.
_NAME_AREA = 1200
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
    arcs, y = run.structure, page.y + 10
    counts = Counter(run.ideal(context.layer - 1)[arcs.senders[arcs.into(np.array([node]))]].tolist())
    x = page.text(6, y, fitted(context.name(node), 9, 48) + ":", 9, page.theme.muted) + 4
    if not counts:
        page.text(x, y, "no neighbours", 9, page.theme.muted)
    groups = sorted(counts.items()) if len(counts) < 5 else counts.most_common()
    if name == "wl" and counts.total() <= 5:
        groups = [(number, 1) for number, count in groups for _ in range(count)]
    for place, (number, count) in enumerate(groups):
        if x + 46 + 26 * (number >= len(HUES)) + 22 * (place < len(groups) - 1) > page.width and place:
            page.text(x, y, f"+{len(groups) - place:,}", 9, page.theme.muted)
            break
        if name != "max" and (name != "wl" or count > 1):
            x = page.text(x, y, f"{Fraction(count, counts.total()) if name == 'mean' else count}×", 9) + 1
        x = page.token(x, y, number, radius=8.5) + (2 if name in ("wl", "max") else 6)
    page.y += 20


def _class_sizes(page: Page, run: Run, layer: int, height: float) -> None:
    sizes = np.bincount(run.ideal(layer))
    largest = np.argsort(-sizes, kind="stable")[:_BARS]
    wide, tall = (page.width - 16) / _BARS, np.log1p(sizes[largest]) / np.log1p(run.graph.node_count) * (height - 16)
    lefts = 8 + wide * np.arange(len(largest))
    bars = np.column_stack([lefts, page.y + height - 4 - tall, np.full(len(largest), wide - 1), tall])
    page.add(Boxes(bars, page.styles.fills(largest)))
    page.text(page.width - 8, page.y + 6, f"largest: {counted(sizes.max(), 'node')}", 9, page.theme.muted, "end")
    for bar, number in zip(bars.tolist(), largest.tolist(), strict=True):
        page.spot(tuple(bar), np.flatnonzero(run.ideal(layer) == number), counted(sizes[number], "node"))


def _panel(page: Page, context: Context, name: str, run: Run, height: float, explained: tuple[int, ...]) -> None:
    theme, layer, subject = page.theme, context.layer, _subject(context)
    chosen = context.run.model.name == name and not context.figure
    page.box((0, 0, page.width, height), 0, theme.accent if chosen else theme.rule, 4)
    x = page.text(6, 11, _TITLES[name], SMALL + 1, bold=True) + 5
    page.text(x, 11.5, fitted(_KEEPS[name], 9, page.width - x - 4), 9, theme.muted)
    page.spot((0, 0, page.width, 20), hint=f"Use {_TITLES[name]}", action=Action(settings={"model": name}))
    page.text(6, 26, counted(run.refinement.count(layer), "class", "classes"), SMALL)
    if subject is not None:
        apart = subject.ideally_apart(run, layer)
        verdict = verdict_word(run, subject.level, apart)
        colour = theme.good if apart else theme.bad
        page.text(page.width - 6, 26, verdict, SMALL, colour, "end", True)
    page.y, tall = 34, height - 37 - 20 * len(explained)
    if context.graph.node_count <= MAX_DRAWN:
        ring = Highlight(theme.accent, nodes=np.array(context.selection, dtype=np.int64))
        look = Look(
            theme,
            run.ideal(layer),
            context.styles,
            Overlay(highlights=(ring,)),
            tall > 140,
            page.width * tall > _NAME_AREA * context.graph.node_count,
        )
        draw_graphs(page, (3, page.y, page.width - 6, tall), replace(context, run=run), look)
    else:
        _class_sizes(page, run, layer, tall)
    page.y += tall
    for node in explained:
        _kept(page, context, name, run, node)
    page.y = height


def build(context: Context) -> Scene:
    page, runs, subject = context.page(), _runs(context.run), _subject(context)
    pair = context.names(context.selection[:2]) if isinstance(subject, NodePair) else "graphs A and B"
    text = f"The ideal classes at layer {context.layer} under each aggregator"
    text += f", and whether they tell {pair} apart." if subject else "."
    hint = "" if context.selection else "Click one or two nodes to see what each keeps of their neighbours."
    headline(page, context, text, hint=hint)
    plain = context.run.structure.kinds is None and context.run.structure.weights is None
    explained = context.selection[:2] if context.layer and plain else ()
    free = context.size[1] - page.y - 36
    across = 2 if free > 0.5 * page.inner_width or page.width < NARROW else 4
    width = (page.inner_width - 8 * (across - 1)) / across
    height = float(np.clip(free * across / 4 - 4, 130 + 20 * len(explained), 1.6 * width + 60))
    panels = [page.column(width) for _ in runs]
    for panel, (name, run) in zip(panels, runs.items(), strict=True):
        _panel(panel, context, name, run, height, explained)
    for start in range(0, 4, across):
        page.side_by_side(panels[start : start + across], 8)
        page.y += 8
    page.y -= 4
    notes = [f"Below: what each keeps of the neighbours at layer {context.layer - 1}."] * bool(explained)
    if context.graph.node_count > MAX_DRAWN:
        notes.append(f"Too large to draw four times: the bars are the {_BARS} largest classes, on a log scale.")
    if runs["wl"].refinement.count(0) == 1 and plain:
        notes.append("Mean and max need unequal inputs" + ": paint some nodes" * (not context.figure) + ".")
    if isinstance(subject, GraphPair):
        notes.append(f"Graphs are compared by {context.run.settings.readout} readout.")
    footnote(page, context, notes)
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
