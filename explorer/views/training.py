"""The curves of the run that made the trained weights, each under its ceiling."""

import numpy as np

from explorer.errors import ExplorerError
from explorer.graph.graph import COLOUR
from explorer.prose import counted, short_number, shortened
from explorer.scene.chart import Chart
from explorer.scene.drawing import NAMED_NODES
from explorer.scene.items import Highlight, Item, Lines, Overlay, Rect, Scene
from explorer.scene.page import NARROW, SMALL, Page, stroke
from explorer.scene.palette import PALETTE
from explorer.training.predictions import mistakes, node_outputs
from explorer.training.report import (
    Record,
    bound_text,
    bound_word,
    checksum,
    choice,
    filter_warnings,
    metric_title,
    outcome,
    score_text,
)
from explorer.training.splits import SPLIT_TITLES
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline

_DASH = (3.0, 2.0)
_SMALLEST_GAP = 1e-16
Legend = list[tuple[Item, str]]


def _chart(page: Page, rect: Rect, record: Record, values: list[float], title: str, whole: bool = False) -> Chart:
    """Axes over the whole run, with a line at the epoch whose weights are in use."""
    chart = Chart(page, rect, [0, record["planned"]], values, "epoch", title, whole_x=True, whole_y=whole)
    x, (_, top, _, height) = chart.points([record["epoch"]], [0])[0, 0], chart.area
    page.add(Lines(np.array([[x, top, x, top + height]]), page.theme.muted, 1))
    return chart


def _score_chart(page: Page, rect: Rect, record: Record) -> Legend:
    metric, history = record["metric"], record["history"]
    curves = {split: [point[split][metric] for point in history] for split in SPLIT_TITLES if split in history[0]}
    bounds = {split: record["ceilings"][split][metric] for split in curves if metric in record["ceilings"][split]}
    values = [*bounds.values(), *(value for curve in curves.values() for value in curve)]
    title = metric_title(record, metric) + f", mean of {record['folds']} folds" * (record["folds"] > 1)
    chart = _chart(page, rect, record, values, title, whole=metric == "classes")
    epochs, legend = [point["epoch"] for point in history], Legend()
    now = epochs.index(record["epoch"])
    for (split, curve), colour, shape in zip(curves.items(), (page.theme.accent, page.theme.bad), (0, 1), strict=False):
        if split in bounds:
            chart.curve([0, record["planned"]], [bounds[split]] * 2, colour, _DASH, 1.2)
        chart.curve(epochs, curve, colour)
        chart.dots([epochs[now]], [curve[now]], colour, 3.5, shape)
        name = "actual" if metric == "classes" else SPLIT_TITLES[split]
        legend.append((stroke(colour), f"{name} {score_text(metric, curve[now])}"))
        if split in bounds:
            legend.append((stroke(colour, _DASH), bound_text(record, metric, bounds[split])))
    return legend


def _gap_chart(page: Page, rect: Rect, record: Record) -> Legend:
    history, tolerance = record["history"], np.log10(record["tolerance"])
    gaps = np.log10([max(point["train"]["gap"], _SMALLEST_GAP) for point in history]).clip(min=tolerance - 1)
    chart = _chart(page, rect, record, [*gaps, tolerance], "smallest gap between classes, as a power of ten")
    chart.curve([0, record["planned"]], [tolerance] * 2, page.theme.good, _DASH, 1.2)
    chart.curve([point["epoch"] for point in history], gaps, page.theme.good)
    gap = {point["epoch"]: point["train"]["gap"] for point in history}[record["epoch"]]
    return [
        (stroke(page.theme.good), f"gap {gap:.2g}"),
        (stroke(page.theme.good, _DASH), f"tolerance {record['tolerance']:g}"),
    ]


def _loss_chart(page: Page, rect: Rect, record: Record) -> Legend:
    epochs, losses = ([point[name] for point in record["history"][1:]] for name in ("epoch", "loss"))
    _chart(page, rect, record, [0, *losses], "training loss").curve(epochs, losses, page.theme.accent)
    return []


def _bound_note(record: Record) -> str:
    if record["task"] == "injective":
        return "Two classes merge when their gap, relative to the largest entry, is below the tolerance."
    if record.get("bound"):
        return f"The {bound_word(record['metric'])} is only a bound: no weights pass it, and perhaps none reach it."
    if record["ceilings"]["train"] and record["task"] == "link":
        return "The ceiling lets each answer beat all other ideal classes, and tie with its own."
    if record["ceilings"]["train"]:
        return (
            f"The {bound_word(record['metric'])} is the best that the ideal partition allows on exactly the items "
            "scored."
        )
    cause = (
        "Learned inputs set every node apart" if record.get("learned_inputs") else "Random features obey no partition"
    )
    return f"{cause}, so there is no ceiling."


def _predictions(context: Context, record: Record) -> Overlay | None:
    """What the weights say of each node, whether it has a label or not."""
    if (outputs := node_outputs(context.run)) is None:
        return None
    name, labels, badged = record["target"], record["labels"], context.graph.node_count <= NAMED_NODES
    caption = f"Each node's predicted {shortened(name, 24)}."
    if not labels:
        badges = {node: short_number(value, 2) for node, value in enumerate(outputs[:, 0].tolist() if badged else ())}
        return Overlay(badges=badges, caption=caption)
    predicted = outputs.argmax(axis=1)
    fills = context.styles.fills(np.arange(len(labels)))
    if name == COLOUR and not context.theme.grey:
        fills = np.array([PALETTE.get(label, fill) for label, fill in zip(labels, fills, strict=True)], np.uint32)
    badges = {node: shortened(labels[label], 8) for node, label in enumerate(predicted.tolist() if badged else ())}
    wrong = Highlight(context.theme.bad, "wrong", mistakes(context.graph, name, np.array(labels)[predicted]))
    caption += f" Rings mark the {counted(len(wrong.nodes), 'mistake')}, in all splits." * bool(len(wrong.nodes))
    return Overlay(None, (wrong,), fills[predicted], badges, caption)


def training_scene(context: Context) -> Scene:
    trained = context.run.settings.trained
    if trained is None or not trained.record.get("history"):
        return context.message(
            "These weights are not trained yet. Choose a task and press Train: "
            "the curves appear here, and every view follows the weights."
        )
    try:
        return _curves(context, trained.record, trained.description)
    except (LookupError, TypeError, ValueError) as error:  # the record may come from a file
        raise ExplorerError("the curves that were saved with these weights are damaged; train again") from error


def _curves(context: Context, record: Record, description: str) -> Scene:
    page = context.page()
    finished = "metrics" in record
    headline(page, context, outcome(record) if finished else f"{record['model']}, {description}.")
    for warning in filter_warnings(record):
        page.paragraph(warning, SMALL + 1, page.theme.bad)
    if record["checksum"] != checksum(context.graph):
        page.paragraph(f"Measured on {record['data']}, not on what is drawn now.", SMALL + 1, page.theme.bad)
    footer, said = page.column(page.inner_width), [f"{record['model']} was trained to {record['goal']}."]
    footnote(footer, context, [*([*said, choice(record)] if finished else []), _bound_note(record), *record["notes"]])
    height, width = float(np.clip(context.size[1] - page.y - footer.y - 28, 130, 320)), page.inner_width
    first, second = (
        (page.margin, page.y, width * 0.55, height),
        (page.margin + width * 0.57, page.y, width * 0.43, height),
    )
    if page.width < NARROW:
        first, second = (page.margin, page.y, width, height), (page.margin, page.y + height, width, height)
    legend = _score_chart(page, first, record)
    legend += (_gap_chart if record["task"] == "injective" else _loss_chart)(page, second, record)
    page.y = second[1] + height
    if context.legend:
        page.legend([(stroke(page.theme.muted), f"epoch {record['epoch']:,}:"), *legend])
    page.side_by_side([footer])
    return page.scene(_predictions(context, record) if record["task"] == "node" else None)


VIEWS = (
    View(
        "training",
        "Curves",
        "The training curves, each under the ceiling that the ideal partition sets.",
        training_scene,
        ("Train",),
        1,
    ),
)
