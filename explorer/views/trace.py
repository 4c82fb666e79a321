"""Along a model's steps: its distinct rows beside 1-WL's classes, the spread of the rows, and its dead units."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from explorer.analysis.smoothing import StepProfile, divides_by_degree, profile, step_classes
from explorer.models import Option, Reference, reference_model
from explorer.prose import counted, short_number, shortened
from explorer.scene import colouring
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Boxes, Overlay, Scene
from explorer.scene.page import Button, LegendEntry, Page, dot, stroke
from explorer.scene.palette import Theme, mixed
from explorer.scene.panes import grid
from explorer.views.base import TEST_MODEL, Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import asks_for, finished

STEP = Option("step", "Step", -1, "A step of your own model's trace, within the layer that is shown.", least=-1)
#: 1-WL's curve is a pale band, so that it stays in sight under a model that matches it.
_WL_WIDTH = 6.0
#: With more steps than this, their dots would hide the curve.
_MAX_DOTS = 45
#: A chart above another leaves out the title of the axis that they share, which is this high.
_AXIS_TITLE = 14.0
_LEAST_HEIGHT = 80.0
_LEAST_WIDTH = 230.0
#: The headline points out a spread that ends below this share of its peak.
_SMOOTHED = 0.05


def _wl_colour(theme: Theme) -> int:
    return int(mixed(theme.background, theme.bad, 0.45))


def going_to(step: StepProfile) -> Action:
    return Action(layer=step.layer, options={STEP.name: step.index})


def _shown_place(context: Context, steps: Sequence[StepProfile]) -> int:
    """The step that was clicked, while the timeline is at its layer. Otherwise the layer's own."""
    of_layer = [place for place, step in enumerate(steps) if step.layer == context.layer]
    clicked = [place for place in of_layer if steps[place].index == context.options[STEP.name]]
    ends_layer = [place for place in of_layer if steps[place].ends_layer]
    return (clicked or ends_layer or of_layer or [len(steps) - 1])[-1]


def _title(step: StepProfile) -> str:
    name = shortened(step.name, 48)
    return f"{name} ({step.source})" if step.source else name


def _greatest_fall(steps: Sequence[StepProfile]) -> tuple[StepProfile, StepProfile] | None:
    """The step that loses the most distinct rows for good, after the step before it.

    A model has side branches, such as degrees or gates, whose few values say nothing about its states.
    """
    main_line = [step for step in steps if step.on_main_line]
    falls = [(before, step) for before, step in pairwise(main_line) if step.distinct < before.distinct]
    lasting = [(before, step) for before, step in falls if main_line[-1].distinct < before.distinct]
    return max(lasting, key=lambda pair: pair[0].distinct - pair[1].distinct, default=None)


def _summary(steps: Sequence[StepProfile], fall: tuple[StepProfile, StepProfile] | None) -> str:
    main_line = [step for step in steps if step.on_main_line]
    last = main_line[-1]
    peak = max(step.spread for step in main_line)
    if fall is None:
        text = f"The model ends with {counted(last.distinct, 'distinct row')}; 1-WL has {last.wl_classes:,}."
    else:
        before, step = fall
        text = f"The distinct rows fall from {before.distinct:,} to {step.distinct:,} at {_title(step)}"
        text += "." if last.distinct == step.distinct else f", and end at {last.distinct:,}."
    if 0 < last.spread < _SMOOTHED * peak:
        text += f" The spread shrinks from {short_number(peak, 2)} to {short_number(last.spread, 2)}."
    return text


def _hint(step: StepProfile) -> str:
    return (
        f"{_title(step)}: {counted(step.distinct, 'distinct row')} (1-WL: {step.wl_classes:,}), "
        f"spread {short_number(step.spread, 3)}, {step.dead_share:.0%} of {counted(step.width, 'unit')} dead"
    )


class _Charts:
    """Three charts over the same steps, each of which marks the shown step and goes to the one that is clicked."""

    def __init__(self, context: Context, steps: Sequence[StepProfile], place: int, stacked: bool) -> None:
        self._context = context
        self._steps = steps
        self._place = place
        self._shown = steps[place]
        self._stacked = stacked
        self._xs = np.arange(len(steps))
        self._main_line = np.array([step.on_main_line for step in steps])

    def _axes(self, page: Page, title: str, top: float, is_last: bool = False, whole: bool = False) -> Chart:
        x, y, width, height = page.picture(_LEAST_HEIGHT)
        axis = "layer" if self._context.run.model.has_ideal else "step"
        if self._stacked and not is_last:
            axis = ""
        if self._stacked:
            height += _AXIS_TITLE
        if self._stacked and is_last:
            page.y += _AXIS_TITLE
        chart = Chart(page, (x, y, width, height), self._xs, [0, top], axis, title, whole_x=True, whole_y=whole)
        left, upper, wide, tall = chart.area
        middles = chart.points(self._xs, np.zeros(len(self._xs)))[:, 0]
        borders = [left, *((middles[1:] + middles[:-1]) / 2).tolist(), left + wide]
        for step, (start, end) in zip(self._steps, pairwise(borders), strict=True):
            page.spot((start, upper, end - start, tall), hint=_hint(step), action=going_to(step))
        page.items.insert(0, Boxes(np.array([[middles[self._place] - 5, upper, 10, tall]]), tint(page, page.theme.ink)))
        return chart

    def _plot(self, chart: Chart, values: Sequence[float]) -> None:
        theme = self._context.theme
        heights = np.array(values)
        main_line = self._main_line
        chart.curve(self._xs[main_line], heights[main_line], theme.accent)
        if len(heights) <= _MAX_DOTS:
            chart.dots(self._xs[main_line], heights[main_line], theme.accent, 2.4)
        if not main_line.all():
            chart.dots(self._xs[~main_line], heights[~main_line], theme.edge, 1.8)
        chart.dots([self._place], [heights[self._place]], theme.ink, 3.8)

    def distinct(self, page: Page) -> None:
        counts = [step.distinct for step in self._steps]
        wl_counts = [step.wl_classes for step in self._steps]
        title = f"Distinct rows: {self._shown.distinct:,} (1-WL: {self._shown.wl_classes:,})"
        chart = self._axes(page, title, max(*counts, *wl_counts), whole=True)
        chart.curve(self._xs, wl_counts, _wl_colour(page.theme), width=_WL_WIDTH)
        self._plot(chart, counts)

    def spread(self, page: Page) -> None:
        chart = self._axes(page, f"Spread of the rows: {short_number(self._shown.spread, 3)}", 1)
        self._plot(chart, [step.spread for step in self._steps])

    def dead(self, page: Page) -> None:
        title = f"Share of dead units: {self._shown.dead_share:.0%} of {self._shown.width:,}"
        self._plot(self._axes(page, title, 1, is_last=True), [step.dead_share for step in self._steps])

    @property
    def cells(self) -> list[Callable[[Page], None]]:
        return [self.distinct, self.spread, self.dead]


def draw_distinct_rows(context: Context, page: Page) -> None:
    """The first chart alone, for another view. A click on it opens this one at that step."""
    steps = profile(context.run)
    place = _shown_place(replace(context, options={STEP.name: STEP.default}), steps)
    page.footer.legend(_legend_entries(page.theme, steps))
    _Charts(context, steps, place, stacked=False).distinct(page)
    page.hotspots = [replace(spot, action=replace(spot.action, tab="trace")) for spot in page.hotspots if spot.action]


def _legend_entries(theme: Theme, steps: Sequence[StepProfile]) -> list[LegendEntry]:
    band = replace(stroke(_wl_colour(theme)), width=_WL_WIDTH)
    entries: list[LegendEntry] = [(stroke(theme.accent), "the model"), (band, "1-WL after as many rounds")]
    if not all(step.on_main_line for step in steps):
        entries.append((dot(theme.edge), "side branch"))
    return entries


def _describe_step(page: Page, context: Context, steps: Sequence[StepProfile], place: int) -> None:
    """For the user's own model: which step is shown, with its line of code."""
    step = steps[place]
    buttons = [
        Button("‹", going_to(steps[max(place - 1, 0)]), "The step before"),
        Button("›", going_to(steps[min(place + 1, len(steps) - 1)]), "The next step"),
    ]
    headline(page, context, f"Step {place}: {_title(step)}", buttons)
    if step.code:
        page.y -= 4
        page.note(shortened(step.code, 120))


def _notes(context: Context, steps: Sequence[StepProfile]) -> list[str]:
    notes = ["The spread is ‖H − mean row‖ / ‖H‖; its steady fall towards 0 is over-smoothing."]
    if divides_by_degree(context.run):
        notes.append("Each row is first divided by √degree, with the loop counted.")
    notes.append("A dead unit is 0 for every node. All three are measured with these weights.")
    if any(step.distinct > step.wl_classes for step in steps):
        notes.append("A model passes 1-WL's count where it is given more, such as its neighbours' degrees.")
    return notes


def _overlay(context: Context, step: StepProfile) -> Overlay:
    classes = step_classes(context.run, step)
    inputs = colouring.input_classes(context.run.structure)
    colours = colouring.by_class(classes, context.styles, context.theme, inputs, context.selection)
    caption = f"One colour for each distinct row after {_title(step)}: {step.distinct:,} in all."
    return Overlay(fills=colours.fills, badges={}, caption=caption)


def build(context: Context) -> Scene:
    run = context.run
    if not run.model.has_weights:
        network = reference_model(Reference.SUM_NETWORK).name
        return asks_for(context, network, build, "how a network's embeddings change from layer to layer")
    if not (run.model.has_ideal or run.runs_user_code):
        return context.message(
            "A table of embeddings has no steps. Choose a network, or test your model's code.", TEST_MODEL
        )
    steps = profile(run)
    place = _shown_place(context, steps)
    fall = _greatest_fall(steps)
    page = context.page()
    buttons = [] if fall is None else [Button("Go there", going_to(fall[1]), "Show that step on the canvas")]
    buttons.append(Button("Influence", Action(tab="influence"), "How much each input moves the selected node"))
    headline(page, context, _summary(steps, fall), buttons, "" if fall else "Click a chart to go there.")
    if not run.model.has_ideal:
        _describe_step(page, context, steps, place)
    legend(page, context, _legend_entries(page.theme, steps))
    footnote(page, context, _notes(context, steps))
    stacked = page.inner_width < 3 * _LEAST_WIDTH or page.room > page.inner_width / 2
    cells = _Charts(context, steps, place, stacked).cells
    if stacked:
        page.height -= _AXIS_TITLE
    grid(page, cells, 1 if stacked else len(cells), _LEAST_HEIGHT, gap=6 if stacked else 12)
    return finished(page, context, _overlay(context, steps[place]))


VIEWS = (
    View(
        "trace",
        "Trace",
        "Distinct rows, their spread and dead units, step by step. Over-smoothing shows here.",
        build,
        workspaces=("Explore",),
        rank=47,
        gives_way=True,
        button_options=(STEP,),
    ),
)
