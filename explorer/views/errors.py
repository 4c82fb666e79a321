"""Where weights that were trained on nodes go wrong, and whether collisions force it."""

from explorer.analysis.audit.forced_errors import ForcedErrors
from explorer.arrays import Array
from explorer.models import Option
from explorer.scene.errors import error_colours, error_overlay
from explorer.scene.items import Action, Scene
from explorer.scene.page import dot
from explorer.scene.table import Cell, Row, table
from explorer.training.predictions import node_errors
from explorer.training.record import TrainingTask, record_of
from explorer.training.report import checksum
from explorer.views.base import Context, View
from explorer.views.parts.controls import headline, paged_rows

_NODES = Option("nodes", "Nodes", "test", "Which nodes are scored.", choices=("test", "all"))


def _rows(context: Context, errors: ForcedErrors, fills: Array, items: list[int]) -> list[Row]:
    rows = []
    for item in items:
        node = int(errors.target.items[item])
        name = Cell(context.name(node), symbol=dot(int(fills[node])), is_name=True)
        answers = [Cell(text, is_name=True) for text in (errors.target.answer_text(item), errors.predicted_text(item))]
        hint = f"{context.name(node)} is {answers[0].text}, and is predicted {answers[1].text}"
        rows.append(Row([name, *answers, errors.kinds[item]], [node], hint, Action(select=(node,))))
    return rows


def errors_scene(context: Context) -> Scene:
    record = record_of(context.run.settings)
    if record is None or record.task != TrainingTask.NODE:
        return context.message("Train on the task Nodes, and the graph is coloured by the errors of its predictions.")
    if record.checksum != checksum(context.graph):
        return context.message("The graph has changed since these weights were trained. Train again.")
    only_test = context.options.get(_NODES.name, _NODES.default) == "test"
    errors = context.run.remembered(("errors", only_test), lambda: node_errors(context.run, record, only_test))
    if errors is None:
        return context.message("These weights no longer fit the model. Train again.")
    page = context.page()
    headline(page, context, errors.sentence("test node" if only_test else "labelled node"))
    colours = error_colours(errors, context.graph.node_count, context.theme)
    page.legend([(dot(swatch.colour), swatch.label) for swatch in colours.legend])
    wrong = errors.wrong.tolist()
    if wrong:
        shown = wrong[paged_rows(page, context, len(wrong), "Errors")]
        table(page, ("Node", "Label", "Predicted", "Error"), _rows(context, errors, colours.fills, shown), "llll")
    return page.scene(error_overlay(errors, colours))


VIEWS = (
    View(
        "errors",
        "Errors",
        "The nodes that the trained weights get wrong, and whether collisions force it.",
        errors_scene,
        ("Train",),
        rank=2,
        options=(_NODES,),
    ),
)
