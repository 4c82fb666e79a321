"""Two graphs' colour counts round by round, their subtree kernel, and the verdict under each readout."""

import math
from dataclasses import replace

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.models.settings import READOUTS
from explorer.prose import counted
from explorer.scene.items import Action, Boxes, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import NARROW, SMALL, Page
from explorer.scene.palette import HUES, class_name, mixed
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline, verdict_word

_ROUNDS = 6
_BARS = 14
_KEEPS = {"sum": "counts", "mean": "proportions", "max": "colours present"}


def _compared(context: Context) -> list[int]:
    """The one graph or the two; of a collection, those of the selected nodes, or else the first."""
    graph = context.graph
    chosen = graph.parts[list(context.selection)].tolist() if graph.graph_count > 2 else []
    return list(dict.fromkeys([*chosen, *range(min(graph.graph_count, 2))]))[:2]


def _counts(run: Run, classes: Array, parts: list[int]) -> Array:
    return np.array([np.bincount(classes[run.graph.parts == part], minlength=classes.max() + 1) for part in parts])


def _kernel_text(run: Run, parts: list[int], names: list[str], rounds: int) -> str:
    kernel, terms = np.zeros((2, 2), dtype=np.int64), []
    for layer in range(rounds + 1):
        progress.report("Counting colours", layer / (rounds + 1))
        counts = _counts(run, run.wl.ideal(layer), parts)
        kernel += (products := counts @ counts.T)
        terms.append(f"{products[0, 1]:,}")
    (own, shared), (_, other) = kernel.tolist()
    total = f"{' + '.join(terms)} = " * (1 < len(terms) <= _ROUNDS) + f"{shared:,}"
    text = f"1-WL's subtree kernel to round {rounds}: K({names[0]}, {names[1]}) = {total}"
    if not own * other:
        return text + "."
    return f"{text}; normalised, {shared:,} / √({own:,} × {other:,}) = {shared / math.sqrt(own * other):.3f}."


def _readouts(page: Page, context: Context, parts: list[int]) -> None:
    theme, run, gap = page.theme, context.run, 8
    across = 1 if page.width < NARROW else 3
    width = (page.inner_width - (across - 1) * gap) / across
    for place, readout in enumerate(READOUTS):
        pooled = run.varied(readout=readout)
        classes = pooled.graph_classes(context.layer)
        apart, left = classes[parts[0]] != classes[parts[1]], page.margin + place % across * (width + gap)
        page.y += 24 * (place >= across)
        rect, middle = (left, page.y, width, 21), page.y + 10.5
        chosen = readout == run.settings.readout and not context.figure
        page.box(rect, theme.panel, theme.accent * chosen, 4)
        x = page.text(left + 7, middle, f"{readout.capitalize()} readout", SMALL, bold=True) + 5
        page.text(x, middle, verdict_word(pooled, "graph", apart), SMALL, theme.good if apart else theme.bad, bold=True)
        if width > 250:
            page.text(left + width - 7, middle, _KEEPS[readout], 9, theme.muted, "end")
        hint = f"It sees the {_KEEPS[readout]}. Click to use it."
        page.spot(rect, hint=hint, action=Action(settings={"readout": readout}))
    page.y += 28


def _shown_classes(counts: Array) -> Array:
    """All classes or, of too many, those whose counts differ most and then the largest."""
    held = np.flatnonzero(counts.sum(axis=0))
    order = np.lexsort((-counts[:, held].sum(axis=0), -np.ptp(counts[:, held], axis=0)))
    return held if len(held) <= _BARS else held[order[:_BARS]]


def _round(context: Context, parts: list[int], layer: int, slot: float, height: float) -> Page:
    """The first graph's bars rise from a row of tokens, and the second's hang from it."""
    run, theme, classes = context.run, context.theme, context.run.ideal(layer)
    counts = _counts(run, classes, parts)
    shown, held = _shown_classes(counts), int(np.count_nonzero(counts.sum(axis=0)))
    page = context.page().column(max(len(shown) * slot + 8, 96))
    differ = np.ptp(counts, axis=0) > 0
    page.box(
        (0, 0, page.width, height), 0, theme.accent if layer == context.layer and not context.figure else theme.rule, 4
    )
    page.spot((0, 0, page.width, 18), hint=f"Go to round {layer}", action=Action(layer=layer))
    x = page.text(5, 10, f"Round {layer}", 9, bold=True) + 5
    if len(parts) == 2:
        x = page.text(x, 10, "differ" if differ.any() else "equal", 9, theme.good if differ.any() else theme.bad)
    if held > len(shown):
        page.text(page.width - 5, 10, f"{len(shown)} of {held:,} classes", 9, theme.muted, "end")
    radius = min(slot / 2 - 1, 9)
    axis = (height + 16) / 2 if len(parts) == 2 else height - radius - 5
    reach = (axis - 18 - radius - 13) / counts[:, shown].max()
    for place, number in enumerate(shown.tolist()):
        middle, fill = (page.width - len(shown) * slot) / 2 + (place + 0.5) * slot, int(page.styles.fills(number))
        if differ[number]:
            tint = int(mixed(theme.good, theme.background, 0.88))
            page.box((middle - slot / 2 + 0.5, 18, slot - 1, height - 21), tint, rounding=2)
        for count, way in zip(counts[:, number].tolist(), (-1, 1), strict=False):
            base, tall = axis + way * (radius + 2), count * reach
            if count:
                bar = np.array([[middle - radius * 0.8, min(base, base + way * tall), 1.6 * radius, tall]])
                page.add(Boxes(bar, fill, theme.edge, width=0.5))
            size = min(8, (slot - 1.5) / text_width(str(count), 1))
            page.text(middle, base + way * (tall + 6), str(count), size, theme.ink if count else theme.muted, "middle")
        name = class_name(number)
        page.token(middle - radius, axis, number, name if number < (10 if theme.grey else len(HUES)) else "", radius)
        members = np.flatnonzero((classes == number) & np.isin(run.graph.parts, parts))
        sizes = " against ".join(f"{count:,}" for count in counts[:, number].tolist())
        page.spot((middle - slot / 2, 18, slot, height - 18), members, f"{name} in round {layer}: {sizes}")
    page.y = height
    return page


def _rounds(page: Page, context: Context, parts: list[int], names: list[str], layers: range, free: float) -> None:
    run, gutter, gap = context.run, 6 + max(text_width(name, 11, True) for name in names), 8
    bars = [len(_shown_classes(_counts(run, run.ideal(layer), parts))) for layer in layers]
    room = page.inner_width - gutter
    fitting = (s for s in range(30, 17, -1) if sum(max(n * s + 8, 96) + gap for n in bars) - gap <= room)
    slot = next(fitting, min(24, (room - 8) / max(bars)))
    rows: list[list[int]] = [[]]
    used = 0.0
    for layer, count in zip(layers, bars, strict=True):
        if rows[-1] and used + max(count * slot + 8, 96) > room:
            rows, used = [*rows, []], 0.0
        rows[-1].append(layer)
        used += max(count * slot + 8, 96) + gap
    height = float(np.clip(free / len(rows) - gap, 116, 190))
    for row in rows:
        for name, share in zip(names, (0.36, 0.8), strict=False):
            page.text(page.margin, page.y + height * share, name, 11, page.theme.muted, bold=True)
        x = page.margin + gutter
        for layer in row:
            page.place(scene := _round(context, parts, layer, slot, height).scene(), x, page.y)
            x += scene.width + gap
        page.y += height + gap


def _finding(context: Context, parts: list[int], names: list[str]) -> str:
    run, pair = context.run, f"{names[0]} and {names[1]}"
    if run.verdict != "exact":
        return f"{run.label} depends on a random draw, so its counts on {pair} are not comparable."
    if run.model.costly:
        # Its verdict may rest on more than the nodes' colours, and it is too slow to follow further than asked.
        summed = run.varied(readout="sum")
        first = next((k for k in range(run.depth + 1) if np.ptp(summed.graph_classes(k)[parts])), None)
        reach = f"up to round {run.depth}."
    else:
        first = run.refinement.first_round(lambda classes: bool(np.ptp(_counts(run, classes, parts), axis=0).any()))
        reach = "in any round. That does not prove them isomorphic."
    if first is None:
        return f"{run.label} does not tell {pair} apart {reach}"
    if run.verdict_on("node") == "bound":
        return f"{run.label} may tell {pair} apart from round {first} on, and no sooner. They are not isomorphic."
    return f"{run.label} first tells {pair} apart in round {first}, so they are not isomorphic."


def build(context: Context) -> Scene:
    if not context.run.model.has_ideal:
        context = replace(context, run=context.run.varied(model="wl"))
    page, run, parts = context.page(), context.run, _compared(context)
    names = [str(part) for part in parts] if context.graph.graph_count > 2 else ["A", "B"] if len(parts) == 2 else [""]
    start = max(0, min(context.layer - _ROUNDS // 2, run.depth + 1 - _ROUNDS))
    layers = range(start, min(start + _ROUNDS, run.depth + 1))
    notes = ["A bar counts the nodes of one ideal class."]
    if len(parts) == 2:
        headline(page, context, _finding(context, parts, names))
        if run.verdict == "exact":
            _readouts(page, context, parts)
        page.y -= 2
        page.paragraph(_kernel_text(run, parts, names, context.layer), SMALL + 1)
        notes.append(f"The readouts are those of layer {context.layer}. Shaded classes differ in count.")
    else:
        text = f"How many nodes {run.label} puts in each class, round by round."
        headline(
            page, context, text, hint="Add a second graph, or pick a pair from the library, to compare their counts."
        )
    _rounds(page, context, parts, names, layers, context.size[1] - page.y - 25)
    omissions = [f"Rounds {layers[0]} to {layers[-1]} of {run.depth:,} are shown."] * (len(layers) <= run.depth)
    if context.graph.graph_count > 2:
        notes.append(f"Of {counted(context.graph.graph_count, 'graph')}, selecting a node picks its own.")
    footnote(page, context, notes, omissions)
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
