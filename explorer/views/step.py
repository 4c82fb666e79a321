"""One layer at work: the messages that reach a node, their aggregate, and its new colour or vector."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.analysis.messages import Message, update_of
from explorer.analysis.pairs import NodePair
from explorer.arrays import Array, class_count, first_members
from explorer.models import Option
from explorer.prose import counted, short_number, shortened
from explorer.scene.chart import signed_bars
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import CELL, GAP, LINE, ROW, Button, Page, vector_text
from explorer.scene.palette import class_name
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Drawn, Row, row_height, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import names_cell, tint, token_cell, vector_cell
from explorer.views.parts.controls import PAGE, footnote, headline, paged_rows, pager, paging
from explorer.views.parts.focus import badges_of
from explorer.views.parts.multisets import first_fresh_label, multiset_cell
from explorer.views.parts.splits import draw_splits, splits_height

#: Besides its messages, a node's sum has rows for itself, the messages left out, the aggregate and the result.
_OTHER_ROWS = 4
_ROOMY_ROW = 32.0
#: The least height of a vector's bars, and all that a vector of few entries gets.
_LEAST_BARS, _FEW_BARS = 36.0, 64.0
_FEW_ENTRIES = 8
FRESH = Option("fresh", "Fresh labels in each round", False, "As in textbooks, no round uses an earlier one's colours.")


def _labels(context: Context, layer: int) -> Array:
    """The number by which each node's class is named and coloured."""
    if context.options[FRESH.name]:
        return context.classes(layer) + first_fresh_label(context.run, layer, context.colouring)
    return context.classes(layer)


def _fills(context: Context, layer: int) -> Array:
    """Each node's colour on the canvas."""
    if context.options[FRESH.name]:
        return context.styles.fills(_labels(context, layer))
    return context.node_fills(layer)


def _state(context: Context, layer: int, node: int) -> Array:
    rows, row_of = context.run.embeddings(layer)
    return rows[row_of[node]]


def _term(page: Page, context: Context, height: float, label: Cell, nodes: Array, layer: int, factor: str = "") -> Row:
    """One row of a node's sum: a class, who sends it, how it counts, and its vector."""
    number = int(_labels(context, layer)[nodes[0]])
    state = _state(context, layer, nodes[0])
    token = token_cell(page, number, height, _fills(context, layer)[nodes[0]])
    cells: Cells = [token, label, Cell(factor, colour=page.theme.muted), vector_cell(state, label.bold)]
    return Row(cells, nodes, f"{label.text}: class {class_name(number)} at layer {layer}, {vector_text(state, 12)}")


def _message_term(page: Page, context: Context, height: float, message: Message) -> Row:
    prefix = "" if message.kind is None else f"{shortened(context.run.prepared.kind_names[message.kind], 30)}: "
    factor = f"{len(message.senders):,} × " if len(message.senders) > 1 else ""
    if message.factor is not None:
        factor += f"{short_number(message.factor, 3)} × "
    label = names_cell(context, message.senders, prefix, most=3)
    return _term(page, context, height, label, message.senders, context.layer - 1, factor)


def _aggregation(page: Page, context: Context, node: int, least_messages: int) -> tuple[list[Row], float]:
    """The rows, and the height that their tokens may take."""
    layer = context.layer
    own = np.array([node])
    name = context.name(node)
    update = update_of(context.run, layer, node)
    rows = []
    most = max(least_messages, int(page.room // ROW) - _OTHER_ROWS)
    if len(update.messages) == most + 1:
        most += 1  # the last one takes no more room than saying that it is left out
    height = row_height(page, min(len(update.messages), most) + _OTHER_ROWS)
    if update.own_factor is not None:
        label = Cell(f"{name} itself", ["itself"])
        rows.append(_term(page, context, height, label, own, layer - 1, f"{short_number(update.own_factor)} × "))
    rows += [_message_term(page, context, height, message) for message in update.messages[:most]]
    rest = sum(len(message.senders) for message in update.messages[most:])
    if rest:
        more = Cell(f"and {counted(rest, 'more neighbour')}", [f"and {rest:,} more"], page.theme.muted)
        rows.append(Row(["", more, "", ""], hint="They are all in the aggregate."))
    elif not update.messages:
        rows.append(Row(["", Cell("no message arrives", ["no message"], page.theme.muted), "", ""]))
    rows.append(Row(["", "aggregate", "", vector_cell(update.aggregate)], hint=vector_text(update.aggregate, 12)))
    if update.own_factor is None and not update.pools_itself:
        label = Cell(f"{name} itself, kept apart", ["itself, kept apart"])
        rows.append(_term(page, context, height, label, own, layer - 1))
    return rows, height


def _worked(context: Context, node: int, least_messages: int, page: Page) -> None:
    """One node's step as a column of terms."""
    layer = context.layer
    own = np.array([node])
    name = context.name(node)
    rows: list[Row] = []
    height = row_height(page, 2)
    if layer and context.run.model.passes_messages:
        rows, height = _aggregation(page, context, node, least_messages)
    elif layer:
        before = context.layer - 1
        rows = [_term(page, context, height, Cell(f"{name} at layer {before}", [f"at layer {before}"]), own, before)]
    label = Cell(f"{name} at layer {layer}", [name], bold=True, is_name=True)
    result = _term(page, context, height, label, own, layer)
    table(page, (), [*rows, result._replace(tint=page.theme.panel)], "llrl")


def _draw_splits(context: Context, page: Page) -> None:
    draw_splits(context, partial(_labels, context), partial(_fills, context), page)


def _outcome(context: Context, nodes: list[int], page: Page) -> None:
    """The difference between two nodes' new vectors or, where there is none, the vector itself."""
    values = _state(context, context.layer, nodes[0])
    names = context.names(nodes)
    title = f"The vector of {names}"
    if len(nodes) == 2 and not NodePair(*nodes).collides(context.run, context.layer):
        values = values - _state(context, context.layer, nodes[1])
        title = f"Difference, {context.name(nodes[0])} − {context.name(nodes[1])}"
    page.caption(title, vector_cell(values).wording(max(page.width - text_width(title, CELL, True), 160)))
    if context.figure:
        signed_bars(page, page.picture(_LEAST_BARS, 70), values)
    elif len(values) <= _FEW_ENTRIES and context.run.depth and page.room > _FEW_BARS + GAP + splits_height(context):
        signed_bars(page, page.picture(_FEW_BARS, _FEW_BARS), values)
        page.y += GAP
        _draw_splits(context, page)
    elif page.room >= _LEAST_BARS:
        signed_bars(page, page.picture(_LEAST_BARS), values)


def _outcome_stretch(context: Context, page: Page, sums: int) -> float:
    """Against 1 for the sums. They are drawn first, and leave it the rest, unless there is ample room for both."""
    is_ample = page.room > 1.5 * sums * ROW * (_OTHER_ROWS + 4)
    return 0.5 if is_ample and context.layer and context.run.model.passes_messages else 1


def _class_order(context: Context) -> Array:
    """A node of each class: the selected ones first, then the largest classes."""
    classes = context.classes()
    nodes = first_members(classes)
    priorities = np.bincount(classes)
    for rank, node in enumerate(reversed(context.selection)):
        nodes[classes[node]] = node
        priorities[classes[node]] = len(classes) + 1 + rank
    return nodes[np.argsort(-priorities, kind="stable")]


def _input_text(context: Context, node: int) -> str:
    texts = []
    for feature in context.run.prepared.features:
        if feature.labels:
            texts.append(f"{feature.name} = {feature.labels[feature.classes[node]]}")
        else:
            texts.append(f"{feature.name} = {vector_text(feature.rows(np.array([node]))[0])}")
    return ", ".join(texts) or "the constant 1"


def _hash_table(context: Context, page: Page) -> None:
    """The round's hash table or, for a model with weights, one node of each class."""
    model = context.run.model
    layer = context.layer
    classes = _labels(context, layer)
    before = _labels(context, max(layer - 1, 0))
    fills = _fills(context, layer)
    fills_before = _fills(context, max(layer - 1, 0))
    nodes = _class_order(context)
    nodes = nodes[paged_rows(page, context, len(nodes))]
    height = row_height(page, len(nodes))
    chosen = classes[list(context.selection)].tolist()
    if page.width < 600:
        height = min(height, 30 + (page.width - 300) / 20)  # larger tokens would crowd out the numbers
    rows: list[Row] = []
    cells: dict[str, str | Cell | Drawn] = {}
    for node in nodes.tolist():
        number = int(classes[node])
        members = np.flatnonzero(classes == number)
        if layer:
            cells = {"before": token_cell(page, int(before[node]), height, fills_before[node])}
        else:
            cells = {"input": Cell(_input_text(context, node), is_name=True)}
        if layer and model.passes_messages:
            cells["neighbours"] = multiset_cell(page, context.run.prepared, before, node, height, fills_before)
        cells[""] = Cell("→", colour=page.theme.muted)
        cells["after" if layer else "class"] = token_cell(page, number, height, fills[node])
        cells["nodes"] = names_cell(context, members)
        if model.has_weights:
            cells["vector"] = vector_cell(_state(context, layer, node))
        hint = f"{class_name(number)}: {context.names(members)}"
        ground = tint(page, page.theme.accent) if number in chosen else 0
        rows.append(Row(list(cells.values()), members, hint, Action(select=(node,)), ground))
    table(page, list(cells), rows, "l" * len(cells), max(height, row_height(page, len(nodes))))


def _overview(context: Context, page: Page) -> list[Pane]:
    """The hash table and, in the room that a short one leaves, the classes of each layer."""
    table_height = LINE + _ROOMY_ROW * class_count(context.classes())
    spare = page.room - table_height - 4 * GAP
    if context.figure or spare < splits_height(context) or not context.run.depth:
        return [Pane(partial(_hash_table, context), 420)]
    splits = partial(_draw_splits, context)
    table_share = min(1.5 * table_height, page.room - 4 * GAP - splits_height(context)) / page.room
    return [Pane(partial(_hash_table, context), 480, table_share), Pane(splits, 280, 1 - table_share)]


def _finding(context: Context) -> str:
    run = context.run
    layer = context.layer
    classes = context.classes()
    if len(context.selection) > 1:
        pair = NodePair(*context.selection[:2])
        names = context.names(context.selection[:2])
        what = "vector" if run.model.has_weights else "colour"
        if pair.collides(run, layer) and run.verdict == "statistical":
            return f"The vectors of {names} at layer {layer} differ by no more than chance."
        if pair.collides(run, layer):
            return f"{names} have the same {what} at {context.layer_name}."
        return f"{names} have different {what}s at {context.layer_name}."
    count = counted(int(classes.max()) + 1, "class", "classes")
    if not layer:
        return f"Layer 0 is the input: {count}."
    before = int(context.classes(context.layer - 1).max()) + 1
    if run.runs_user_code:
        return f"At {context.layer_name}, {run.label} has {count}, from {before:,} before it."
    return f"Layer {layer} of {run.label} gives {count}, from {before:,} before it."


def _messages_overlay(context: Context) -> Overlay | None:
    if not (context.selection and context.layer and context.run.model.passes_messages):
        return None
    structure = context.run.structure
    nodes = np.array(context.selection)
    arcs = structure.into(nodes)
    messages = Highlight(context.theme.accent, "messages", edges=structure.edges[arcs])
    caption = f"The messages that reach {context.names(nodes, 3)}."
    return Overlay(np.union1d(nodes, structure.senders[arcs]), (messages,), caption=caption)


def _overlay(context: Context) -> Overlay | None:
    messages = _messages_overlay(context)
    if not context.options[FRESH.name]:
        return messages
    labels = _labels(context, context.layer)
    layers = range(context.run.depth + 1)
    return replace(
        messages or Overlay(),
        fills=context.styles.fills(labels),
        badges=badges_of(context, [class_name(label) for label in labels.tolist()]),
        first_labels=tuple(first_fresh_label(context.run, layer, context.colouring) for layer in layers),
    )


def _buttons(context: Context) -> list[Button]:
    run = context.run
    buttons = []
    if not context.layer and run.depth:
        buttons.append(Button("First layer", Action(layer=1), "See the first step"))
    if run.runs_user_code:
        buttons.append(Button("Its steps", Action(tab="trace"), "Trace every module and function of this layer"))
    if run.model.has_weights and "textbook" in run.model.inits:
        plain = run.settings.init == "textbook"
        change = Action(settings={"init": "seeded" if plain else "textbook"})
        buttons.append(Button("Textbook weights", change, "Identity maps, for numbers to check by hand", plain))
    buttons.append(Button("By hand", Action(tab="hand"), "Work out a round of 1-WL yourself"))
    buttons.append(Button("Matrices", Action(tab="matrix"), "The layer as A·H, and the walks that Aᵏ counts"))
    buttons.append(Button("Φ(Σf)", Action(tab="deepsets"), "Encode, add and read: when is a sum injective?"))
    return buttons


def _notes(context: Context, worked: bool) -> list[str]:
    model = context.run.model
    notes = [] if model.passes_messages else [model.summary]
    if worked and model.passes_messages and context.run.prepared.kinds is not None:
        notes.append("Each kind of edge transforms its message on the way to the aggregate.")
    if model.has_weights and not worked:
        notes.append("Each row shows one node of its class.")
    if not model.has_weights and model.passes_messages and context.layer:
        notes.append("This is the round's hash table: each distinct pair of colour and multiset gets a colour.")
    return notes


def build(context: Context) -> Scene:
    page = context.page()
    model = context.run.model
    worked = bool(context.selection) and model.has_weights
    hint = "" if context.selection else "Click a node or a row to follow its step."
    headline(page, context, _finding(context), _buttons(context), hint)
    equation = model.equation(context.run.settings)
    if equation:
        page.formula(equation)
    if not worked:
        footnote(page, context, _notes(context, worked))
        panes(page, *_overview(context, page))
        return page.scene(_overlay(context))
    pages = paging(context, len(context.selection), 2)
    pager(page, context, pages, "Nodes")
    footnote(page, context, _notes(context, worked))
    nodes = list(context.selection[pages.shown])
    sums = [Pane(partial(_worked, context, node, 4 // len(nodes)), 340) for node in nodes]
    all_sums = Pane(lambda pane: panes(pane, *sums), 710 if len(nodes) > 1 else 440)
    panes(page, all_sums, Pane(partial(_outcome, context, nodes), 240, _outcome_stretch(context, page, len(nodes))))
    return page.scene(_overlay(context))


VIEWS = (
    View(
        "step",
        "Step",
        "One layer at work: the messages that reach a node, and the colour or vector that it gets.",
        build,
        workspaces=("Explore",),
        rank=10,
        options=(FRESH,),
        button_options=(PAGE,),
    ),
)
