"""Where weights that were trained on nodes go wrong, and whether collisions force it."""

from functools import partial

from explorer.analysis.audit.forced_errors import ForcedErrors
from explorer.arrays import Array
from explorer.models import Option
from explorer.scene.errors import error_colours, error_overlay
from explorer.scene.items import Action, Scene
from explorer.scene.page import LINE, ROW, Button, Page, dot
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Row, table
from explorer.training.predictions import node_errors
from explorer.training.record import TrainingTask, record_of
from explorer.training.report import checksum
from explorer.views.base import Context, View
from explorer.views.parts.controls import PAGE, PAGER, headline, paged_rows
from explorer.views.parts.predictions import draw_predictions, least_size

_NODES = Option("nodes", "Nodes", "test", "Which nodes are scored.", choices=("test", "all"))
_LIST_WIDTH = 420.0


def _rows(context: Context, errors: ForcedErrors, fills: Array, items: list[int]) -> list[Row]:
    rows = []
    for item in items:
        node = int(errors.target.items[item])
        name = Cell(context.name(node), symbol=dot(int(fills[node])), is_name=True)
        answers = [Cell(text, is_name=True) for text in (errors.target.answer_text(item), errors.predicted_text(item))]
        hint = f"{context.name(node)} is {answers[0].text}, and is predicted {answers[1].text}"
        rows.append(Row([name, *answers, errors.kinds[item]], [node], hint, Action(select=(node,))))
    return rows


def _draw_list(context: Context, errors: ForcedErrors, fills: Array, page: Page) -> None:
    wrong = errors.wrong.tolist()
    shown = wrong[paged_rows(page, context, len(wrong), "Errors", least=2)]
    table(page, ("Node", "Label", "Predicted", "Error"), _rows(context, errors, fills, shown), "llll")


def _parts(context: Context, errors: ForcedErrors, fills: Array, page: Page) -> list[Pane]:
    """The list of errors, and a picture of all predictions where there is room for it."""
    width, height = least_size(errors)
    picture = Pane(partial(draw_predictions, errors, fills), width)
    if not len(errors.wrong):
        return [picture] if width <= page.inner_width else []
    list_height = LINE + PAGER + ROW * min(len(errors.wrong), 4)
    listing = Pane(partial(_draw_list, context, errors, fills), _LIST_WIDTH, 0 if len(errors.wrong) <= 4 else 1.1)
    fits_above = width <= page.inner_width and 2 * max(height, list_height) + ROW <= page.room
    fits_beside = width + _LIST_WIDTH + ROW <= page.inner_width and height <= page.room < page.inner_width / 2
    if fits_above or fits_beside or (not listing.stretch and height + list_height - PAGER <= page.room):
        return [picture, listing]
    return [listing]


def errors_scene(context: Context) -> Scene:
    record = record_of(context.run.settings)
    if record is None or record.task != TrainingTask.NODE:
        text = "Train on the task Nodes, and the graph is coloured by the errors of its predictions."
        return context.message(text, title="No predictions for nodes yet")
    if record.checksum != checksum(context.graph):
        return context.message("The graph has changed since these weights were trained. Train again.")
    only_test = context.options.get(_NODES.name, _NODES.default) == "test"
    errors = context.run.remembered(("errors", only_test), lambda: node_errors(context.run, record, only_test))
    if errors is None:
        return context.message("These weights no longer fit the model. Train again.")
    page = context.page()
    others = Action(options={_NODES.name: "all" if only_test else "test", PAGE.name: 1})
    every = Button("All nodes", others, "Score the training and validation nodes too", chosen=not only_test)
    headline(page, context, errors.sentence("test node" if only_test else "labelled node"), [every])
    colours = error_colours(errors, context.graph.node_count, context.theme)
    page.legend([(dot(swatch.colour), swatch.label) for swatch in colours.legend])
    page.y += 4
    parts = _parts(context, errors, colours.fills, page)
    if parts:
        panes(page, *parts)
    return page.scene(error_overlay(errors, colours))


VIEWS = (
    View(
        "errors",
        "Errors",
        "The nodes that the trained weights get wrong, and whether collisions force it.",
        errors_scene,
        ("Train",),
        rank=2,
        button_options=(_NODES, PAGE),
    ),
)
