"""Random features: one draw, and the running mean that converges on a count of closed walks."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.models import Option
from explorer.models.builtin.random_features import RandomFeatures, draw_noise
from explorer.prose import counted, short_number
from explorer.refinement.arcs import Arcs
from explorer.refinement.walks import ClosedWalks, adjacency
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Overlay, Scene
from explorer.scene.page import Button, Page, dot, stroke
from explorer.scene.palette import DASHES, translucent
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import asks_for, badges_of, finished, focus, sign_reading, signed

_MAX_DRAWS = 2000
_LONGEST = 12


def running_means(arcs: Arcs, node: int, steps: int, noise: Array) -> tuple[Array, Array]:
    """After each draw r, the mean of r_v·(Aᵏr)_v so far, and its standard error."""
    row = (np.arange(arcs.node_count) == node).astype(np.float64)
    matrix = adjacency(arcs)
    for _ in range(steps):
        row = row @ matrix
    samples = noise[:, node] * (noise @ row)
    draws = np.arange(1, len(noise) + 1)
    means = np.cumsum(samples) / draws
    variances = np.maximum(np.cumsum(samples**2) - draws * means**2, 0) / np.maximum(draws - 1, 1)
    return means, np.sqrt(variances / draws)


def _draw_chart(series: list[tuple[Array, Array]], counts: list[int], steps: int, page: Page) -> None:
    page.caption("A simpler model", f"{counted(steps, 'plain sum')} of the random numbers r")
    total = len(series[0][0])
    # The first few means swing so widely that they would flatten the rest.
    at = np.unique(np.linspace(total // 50, total - 1, 200).astype(np.int64))
    bands = [(means[at] - 2 * errors[at], means[at] + 2 * errors[at]) for means, errors in series]
    extent = np.concatenate([np.ravel(bands), np.array(counts, dtype=np.float64)])
    chart = Chart(page, page.picture(), [0, total], extent, "draws", "running mean", whole_x=True)
    for number, ((means, _), band, count) in enumerate(zip(series, bands, counts, strict=True)):
        colour = (page.theme.accent, page.theme.bad)[number]
        chart.band(at + 1, *band, translucent(colour, 0.16))
        chart.curve([0, total], [float(count)] * 2, page.theme.ink, DASHES[2], 1)
        chart.curve(at + 1, means[at], colour)
        chart.dots([total], means[-1:], colour, 3.5, number)


def _with_margin(value: float, margin: float) -> str:
    """Both to the margin's second digit."""
    places = 2 if abs(value) < 100 else 0
    if margin:
        places = int(np.clip(1 - np.floor(np.log10(margin)), 0, 6))
    text = f"{round(value, places) + 0:,.{places}f}".replace("-", "−")
    return f"{text} ± {margin:,.{places}f}" if margin else text


def _draw_means(context: Context, series: list[tuple[Array, Array]], counts: list[int], page: Page) -> None:
    steps = context.options["steps"]
    colours = (page.theme.accent, page.theme.bad)
    rows = []
    page.formula(rf"\mathrm{{E}}\,[\,r_v\,(A^{{{steps}}} r)_v\,] = (A^{{{steps}}})_{{vv}}")
    for number, (node, (means, errors), count) in enumerate(zip(focus(context), series, counts, strict=True)):
        name = Cell(context.name(node), symbol=dot(colours[number], number), is_name=True)
        cells: Cells = [name, _with_margin(means[0], 0), _with_margin(means[-1], 2 * errors[-1]), f"{count:,}"]
        rows.append(Row(cells, [node], context.name(node)))
    table(page, ["node", "one draw", "mean", "exact"], rows)


def _verdict(context: Context, nodes: list[int], draws: int) -> str:
    if len(nodes) < 2 or not context.layer:
        return "One draw makes every node different. The mean over many keeps only what the graph decides."
    names = context.names(nodes)
    classes = context.run.actual(context.layer)
    apart = classes[nodes[0]] != classes[nodes[1]]
    if draws == 1:
        return f"By the chance of this draw, {names} {'differ' if apart else 'collide'} at layer {context.layer}."
    found = "differ by more than their error bands" if apart else "lie within each other's error bands"
    return f"Statistical verdict at layer {context.layer}: over {draws:,} draws, the model's means for {names} {found}."


def build(context: Context) -> Scene:
    run = context.run
    model = context.run.model
    page = context.page()
    if not isinstance(model, RandomFeatures):
        return asks_for(context, "random", build, "random numbers as input, and their mean")
    structure = run.prepared  # which refuses a graph past the limit, before any numbers are drawn for it
    nodes = focus(context)
    steps = context.options["steps"]
    draws = model.option(run.settings, "draws")
    shape = (min(draws, _MAX_DRAWS), context.graph.node_count)
    noise = draw_noise(model.option(run.settings, "noise"), model.generator(run.settings), shape)
    buttons = [
        Button("Shorter", Action(options={"steps": max(1, steps - 1)}), "Shorter walks"),
        Button("Longer", Action(options={"steps": min(_LONGEST, steps + 1)}), "Longer walks"),
        Button("Redraw", Action(settings={"seed": (run.settings.seed + 1) % 2**31})),
    ]
    headline(page, context, _verdict(context, nodes, draws), buttons)
    series = [running_means(structure, node, steps, noise) for node in nodes]
    counts = [ClosedWalks(structure, node, steps).count(steps) for node in nodes]
    notes = [
        f"The mean converges on the closed walks of {counted(steps, 'step')}.",
        "The bands are ± 2 standard errors.",
    ]
    legend(page, context, [(stroke(context.theme.ink, DASHES[2]), "the exact count")])
    footnote(page, context, notes, [f"The first {_MAX_DRAWS:,} draws are shown."] if draws > _MAX_DRAWS else [])
    means = Pane(partial(_draw_means, context, series, counts), 340, stretch=0)
    panes(page, Pane(partial(_draw_chart, series, counts, steps), 480), means)
    overlay = Overlay(
        fills=signed(context, noise[0]),
        badges=badges_of(context, [short_number(value, 2) for value in noise[0]]),
        caption=f"Each node's number in the first draw. {sign_reading(context)}",
    )
    return finished(page, context, overlay)


VIEWS = (
    View(
        "random",
        "Draws",
        "One draw of random features, and the mean over many as it converges on a count of closed walks.",
        build,
        rank=63,
        button_options=(Option("steps", "Walk length (k)", 3, "The power of A that is estimated.", (), 1, _LONGEST),),
    ),
)
