"""The curves of the run that made the trained weights, each under its ceiling."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from explorer.graph.graph import COLOUR
from explorer.prose import counted, short_number, shortened
from explorer.scene.chart import Chart
from explorer.scene.drawing import NAMED_NODES
from explorer.scene.items import Highlight, Lines, Overlay, Scene
from explorer.scene.page import SMALL, LegendEntry, Page, stroke
from explorer.scene.palette import PALETTE, Theme
from explorer.scene.panes import Pane, beside, panes
from explorer.training.custom_model import own_node_outputs
from explorer.training.predictions import mistakes, node_outputs
from explorer.training.record import TrainingRecord, TrainingTask, record_of
from explorer.training.report import (
    bound_text,
    bound_word,
    checksum,
    choice,
    filter_warnings,
    leaks,
    metric_title,
    outcome,
    score_text,
)
from explorer.training.splits import SPLIT_TITLES
from explorer.views.base import Context, View
from explorer.views.parts.controls import abridged_note, footnote, headline, legend

_DASH = (3.0, 2.0)
_SMALLEST_GAP = 1e-16
_LEAST_CHART = 96.0
#: In a lower room, as under the form, the charts stand side by side and the notes are brief.
_LOW_ROOM = 400.0


def _chart(page: Page, record: TrainingRecord, values: list[float], title: str, whole: bool = False) -> Chart:
    """Axes over the whole run, with a line at the epoch whose weights are in use."""
    area = page.picture(_LEAST_CHART, 150 if page.compact and page.width < 400 else 480)
    chart = Chart(page, area, [0, record.planned], values, "epoch", title, whole_x=True, whole_y=whole)
    x = chart.points([record.epoch], [0])[0, 0]
    _, top, _, height = chart.area
    page.line(x, top, x, top + height, page.theme.muted)
    return chart


def _split_colours(theme: Theme, record: TrainingRecord) -> dict[str, int]:
    splits = [split for split in SPLIT_TITLES if split in record.history[0].scores]
    return dict(zip(splits, (theme.accent, theme.bad), strict=False))


def _split_name(record: TrainingRecord, split: str) -> str:
    return "actual" if record.metric == "classes" else SPLIT_TITLES[split]


def _bounds(record: TrainingRecord, splits: Iterable[str]) -> dict[str, float]:
    return {split: record.ceilings[split][record.metric] for split in splits if record.metric in record.ceilings[split]}


def _legend_entries(theme: Theme, record: TrainingRecord) -> list[LegendEntry]:
    """The values at the epoch in use. Splits with the same bound share its entry."""
    metric = record.metric
    now = record.epochs.index(record.epoch)
    colours = _split_colours(theme, record)
    bounds = {split: bound_text(record, metric, bound) for split, bound in _bounds(record, colours).items()}
    last_with = {text: split for split, text in bounds.items()}
    entries: list[LegendEntry] = []
    for split, colour in colours.items():
        score = score_text(metric, record.curve(split, metric)[now])
        entries.append((stroke(colour), f"{_split_name(record, split)} {score}"))
        if split in last_with.values():
            entries.append((stroke(colour, _DASH), bounds[split]))
    if record.task == TrainingTask.INJECTIVE:
        entries.append((stroke(theme.good), f"gap {record.curve('train', 'gap')[now]:.2g}"))
        entries.append((stroke(theme.good, _DASH), f"tolerance {record.tolerance:g}"))
    upright = Lines(np.array([[0.0, -6, 0, 6]]), theme.muted)
    return [*entries, (upright, f"at epoch {record.epoch:,}")]


def _draw_scores(record: TrainingRecord, page: Page) -> None:
    metric = record.metric
    now = record.epochs.index(record.epoch)
    colours = _split_colours(page.theme, record)
    curves = {split: record.curve(split, metric) for split in colours}
    bounds = _bounds(record, colours)
    title = metric_title(record, metric)
    if record.folds > 1:
        title += f", mean of {record.folds} folds"
    values = [*bounds.values(), *(value for curve in curves.values() for value in curve)]
    chart = _chart(page, record, values, title, whole=metric == "classes")
    for shape, (split, colour) in enumerate(colours.items()):
        if split in bounds:
            chart.curve([0, record.planned], [bounds[split]] * 2, colour, _DASH, 1.2)
        chart.curve(record.epochs, curves[split], colour)
        chart.dots([record.epoch], [curves[split][now]], colour, 3.5, shape)
    hints = []
    for place, epoch in enumerate(record.epochs):
        scores = [f"{_split_name(record, split)} {score_text(metric, curve[place])}" for split, curve in curves.items()]
        hints.append(f"Epoch {epoch:,}: {', '.join(scores)}")
    chart.hints(record.epochs, hints)


def _draw_gaps(record: TrainingRecord, page: Page) -> None:
    assert record.tolerance is not None
    gaps = record.curve("train", "gap")
    tolerance = np.log10(record.tolerance)
    colour = page.theme.good
    powers = np.log10(np.maximum(gaps, _SMALLEST_GAP)).clip(min=tolerance - 1)
    chart = _chart(page, record, [*powers, tolerance], "smallest gap between classes, as a power of ten")
    chart.curve([0, record.planned], [tolerance] * 2, colour, _DASH, 1.2)
    chart.curve(record.epochs, powers, colour)
    chart.hints(record.epochs, [f"Epoch {epoch:,}: {gap:.2g}" for epoch, gap in zip(record.epochs, gaps, strict=True)])


def _draw_loss(record: TrainingRecord, page: Page) -> None:
    losses = {point.epoch: point.loss for point in record.history if point.loss is not None}
    chart = _chart(page, record, [0, *losses.values()], "training loss")
    chart.curve(list(losses), list(losses.values()), page.theme.accent)
    chart.hints(list(losses), [f"Epoch {epoch:,}: loss {short_number(loss)}" for epoch, loss in losses.items()])


def _bound_note(context: Context, record: TrainingRecord) -> str:
    if context.run.runs_user_code:
        return "Your own model has no ideal partition, so no ceiling is proved for it."
    bound = bound_word(record.metric)
    if record.task == TrainingTask.INJECTIVE:
        return "Two classes merge when their gap, relative to the largest entry, is below the tolerance."
    if record.bound:
        return f"The {bound} is only a bound: no weights pass it, and perhaps none reach it."
    if record.ceilings["train"] and record.task == TrainingTask.LINK:
        return "The ceiling lets each answer beat all other ideal classes, and tie with its own."
    if record.ceilings["train"]:
        return f"The {bound} is the best that the ideal partition allows on exactly the items scored."
    cause = "Learned inputs set every node apart" if record.learned_inputs else "Random features obey no partition"
    return f"{cause}, so there is no ceiling."


def _predictions(context: Context, record: TrainingRecord) -> Overlay | None:
    """What the weights say of each node, whether it has a label or not."""
    run = context.run
    outputs = own_node_outputs(run, len(record.labels)) if run.runs_user_code else node_outputs(run)
    if outputs is None or record.target is None:
        return None
    name = record.target
    labels = record.labels
    badged = range(context.graph.node_count if context.graph.node_count <= NAMED_NODES else 0)
    caption = f"Each node's predicted {shortened(name, 24)}."
    if not labels:
        return Overlay(badges={node: short_number(outputs[node, 0], 2) for node in badged}, caption=caption)
    predicted = outputs.argmax(axis=1)
    fills = context.styles.fills(np.arange(len(labels)))
    if name == COLOUR and not context.theme.grey:
        fills = np.array([PALETTE.get(label, fill) for label, fill in zip(labels, fills, strict=True)], np.uint32)
    badges = {node: shortened(labels[predicted[node]], 8) for node in badged}
    wrong = Highlight(context.theme.bad, "wrong", mistakes(context.graph, name, np.array(labels)[predicted]))
    if len(wrong.nodes):
        caption += f" Rings mark the {counted(len(wrong.nodes), 'mistake')}, in all splits."
    return Overlay(None, (wrong,), fills[predicted], badges, caption)


def training_scene(context: Context) -> Scene:
    trained = context.run.settings.trained
    record = record_of(context.run.settings)
    if trained is None or record is None or not record.history:
        return context.message(
            "Choose a task and press Train: the curves appear here, and every view follows the weights.",
            title="These weights are not trained yet",
        )
    page = context.page()
    headline(page, context, outcome(record) if record.finished else f"{record.model}, {trained.description}.")
    is_low = page.height < _LOW_ROOM and not context.figure
    leaked = leaks(record) if record.finished else []
    for leak in leaked:
        if is_low:
            abridged_note(page, leak)
        else:
            page.note(leak)
    for warning in filter_warnings(record):
        page.paragraph(warning, SMALL, page.theme.bad)
    if record.checksum != checksum(context.graph):
        page.paragraph(f"Measured on {record.data}, not on what is drawn now.", SMALL, page.theme.bad)
    notes = [f"{record.model} was trained to {record.goal}.", choice(record)] if record.finished else []
    legend(page, context, _legend_entries(page.theme, record))
    footnote(page, context, [*notes, _bound_note(context, record), *record.notes], most_lines=1 if is_low else 2)
    scores = Pane(partial(_draw_scores, record), 330)
    second = Pane(partial(_draw_gaps if record.task == TrainingTask.INJECTIVE else _draw_loss, record), 230, 0.6)
    if is_low:
        beside(page, scores, second)
    else:
        panes(page, scores, second)
    return page.scene(_predictions(context, record) if record.task == TrainingTask.NODE else None)


VIEWS = (
    View(
        "training",
        "Curves",
        "The training curves, each under the ceiling that the ideal partition sets.",
        training_scene,
        ("Train",),
        rank=1,
    ),
)
