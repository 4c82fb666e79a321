"""One layer at work: what a node hears, the aggregate, and its new colour or vector."""

from dataclasses import replace

import numpy as np

from explorer.analysis.messages import Message, heard, update_of
from explorer.analysis.pairs import NodePair
from explorer.arrays import Array, first_members
from explorer.prose import counted, short_number, shortened
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import NARROW, SMALL, Page, vector_text
from explorer.scene.palette import class_name, mixed
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, Paging, footnote, headline, kind_style, paging

_ROW = 21.0
_RADIUS = 9.0
_CELLS = 64
#: As a share of a column's width.
_VECTOR_START = 0.46


def _vector(page: Page, x: float, right: float, values: Array, bold: bool = False) -> None:
    """As many entries as fit in figures and, for a long vector, all of it as a strip of colours."""
    y = page.y + _ROW / 2
    if len(values) > 6 and right - x > 110:
        strip = min((right - x) * 0.36, 192)
        page.heat_map((right - strip, y - 6, strip, 12), values[None, :_CELLS])
        right -= strip + 4
    texts = (vector_text(values, most) for most in range(min(len(values), 12), 0, -1))
    text = next((text for text in texts if text_width(text, SMALL, bold) <= right - x), vector_text(values, 1))
    page.text(x, y, text, SMALL, bold=bold)


def _state(context: Context, layer: int, node: int) -> Array:
    rows, row_of = context.run.embeddings(layer)
    return rows[row_of[node]]


def _term(
    page: Page, context: Context, label: str, nodes: Array, layer: int, factor: str = "", bold: bool = False
) -> None:
    """One row of a node's sum: a class, who sends it, how it counts, and its vector."""
    y, number = page.y + _ROW / 2, int(context.classes(layer)[nodes[0]])
    x, column = page.token(0, y, number, radius=_RADIUS) + 5, page.width * _VECTOR_START
    left = column - 8 - text_width(factor, SMALL)
    page.text(x, y, fitted(label, SMALL, max(left - x - 4, 20), bold), SMALL, bold=bold)
    page.text(column - 8, y, factor, SMALL, page.theme.muted, "end")
    hint = f"{label}: class {class_name(number)} at layer {layer}"
    if context.run.model.has_weights:
        _vector(page, column, page.width, state := _state(context, layer, nodes[0]), bold)
        hint += f", {vector_text(state, 12)}"
    page.spot((0, page.y, page.width, _ROW), nodes, hint)
    page.y += _ROW


def _message_term(page: Page, context: Context, message: Message) -> None:
    label, count = context.names(message.senders, 3), len(message.senders)
    if count > 1 and text_width(label, SMALL) > page.width * _VECTOR_START - 75:
        label = counted(count, "node")
    if message.kind is not None:
        label = f"{shortened(context.run.prepared.kind_names[message.kind], 18)}: {label}"
    factors = [f"{count:,}"] * (count > 1) + ([] if message.factor is None else [short_number(message.factor, 3)])
    _term(page, context, label, message.senders, context.layer - 1, "".join(f"{factor} × " for factor in factors))


def _aggregation(page: Page, context: Context, node: int) -> None:
    layer, own, name = context.layer, np.array([node]), context.name(node)
    update, most = update_of(context.run, layer, node), max(3, int((context.size[1] - 165) // _ROW))
    most += len(update.messages) == most + 1
    if update.own_factor is not None:
        _term(page, context, f"{name} itself", own, layer - 1, f"{short_number(update.own_factor)} × ")
    for message in update.messages[:most]:
        _message_term(page, context, message)
    rest = sum(len(message.senders) for message in update.messages[most:])
    if rest or not update.messages:
        text = f"and {counted(rest, 'more neighbour')}, all in the aggregate" if rest else "no message arrives"
        page.text(2 * _RADIUS + 5, page.y + _ROW / 2, text, SMALL, page.theme.muted)
        page.y += _ROW
    page.line(0, page.y, page.width, page.y, page.theme.muted, 0.7)
    page.text(2 * _RADIUS + 5, page.y + _ROW / 2, "aggregate", SMALL)
    _vector(page, page.width * _VECTOR_START, page.width, update.aggregate)
    page.y += _ROW
    if update.own_factor is None and not update.pools_itself:
        _term(page, context, f"{name} itself, kept apart", own, layer - 1)


def _before(context: Context) -> int:
    """The layer that this step starts from. The user's own model is one step from input to output."""
    return context.layer - 1 if context.run.model.has_ideal else 0


def _worked(page: Page, context: Context, node: int) -> None:
    """One node's step as a column of terms."""
    layer, own, name = context.layer, np.array([node]), context.name(node)
    if layer and context.run.model.passes_messages:
        _aggregation(page, context, node)
    elif layer:
        before = _before(context)
        _term(page, context, f"{name} at layer {before}", own, before)
    page.box((-3, page.y, page.width + 6, _ROW), page.theme.panel, rounding=4)
    _term(page, context, f"{name} at layer {layer}", own, layer, bold=True)


def _multiset(page: Page, context: Context, x: float, right: float, node: int) -> float:
    """The classes that `node` hears, as tokens between braces. Returns the right end."""
    structure, before, y = context.run.prepared, context.classes(context.layer - 1), page.y + _ROW / 2
    messages, start = heard(structure, node, before), x
    x = page.text(x, y, "{", 13, page.theme.muted)
    for place, message in enumerate(messages):
        label = "" if message.kind is None else fitted(structure.kind_names[message.kind], 9, (right - start) / 3)
        if place and x + text_width(label, 9) + 62 + 45 * (place < len(messages) - 1) > right:
            rest = sum(len(other.senders) for other in messages[place:])
            x = page.text(x + 3, y, f"+{rest:,} more", 9, page.theme.muted)
            break
        if message.kind is not None:
            x = page.text(x + 4, y, label, 9, kind_style(structure, message.kind)[0])
        if message.factor is not None:
            x = page.text(x + 4, y, f"{short_number(message.factor, 3)}·", 9)
        number, count = int(before[message.senders[0]]), len(message.senders)
        for _ in range(count if (spelt := count <= 4 and len(messages) <= 3 and not label) else 1):
            x = page.token(x + 2, y, number, radius=_RADIUS)
        if count > 1 and not spelt:
            x = page.text(x + 1, y, f"×{count:,}", 9) + 2
    return page.text(x + 2, y, "}", 13, page.theme.muted)


def _class_order(context: Context) -> Array:
    """A node of each class: the selected ones first, then the largest classes."""
    classes = context.classes()
    nodes, sizes = first_members(classes), np.bincount(classes)
    for rank, node in enumerate(context.selection[::-1]):
        nodes[classes[node]], sizes[classes[node]] = node, len(classes) + 1 + rank
    return nodes[np.argsort(-sizes, kind="stable")]


def _input_text(context: Context, node: int) -> str:
    features = context.run.prepared.features
    texts = (
        f"{f.name} = {f.labels[f.classes[node]] if f.labels else vector_text(f.rows(np.array([node]))[0])}"
        for f in features
    )
    return ", ".join(texts) or "the constant 1"


def _table(page: Page, context: Context, nodes: Array) -> None:
    """The round's hash table or, for a model with weights, one node of each class."""
    model, layer, classes = context.run.model, context.layer, context.classes()
    hears = bool(layer) and model.passes_messages
    shares = (0, 0.45, 0.72) if model.has_weights else (0, 0.66, 1)
    own, arrow, vector = (page.margin + share * page.inner_width for share in shares)
    middle, new = own + 58, arrow + 24
    limit = arrow
    if not layer:
        middle = own
    else:
        ends = [_multiset(page.column(0), context, middle, arrow, node) + 14 for node in nodes.tolist() if hears]
        arrow = min(arrow, max(*ends, middle + 70)) if hears else middle
        new = arrow + 24
        vector = min(vector, new + 210) if model.has_weights else vector
    titles = {own: "before" if layer else "input", new: "after" if layer else "class"}
    titles |= ({middle: "neighbours"} if hears else {}) | ({vector: "vector"} if model.has_weights else {})
    for x, title in titles.items():
        page.text(x, page.y + 6, title, 9, page.theme.muted)
    page.line(page.margin, page.y + 14, page.width - page.margin, page.y + 14)
    page.y += 16
    chosen = {int(classes[node]) for node in context.selection}
    for node in nodes.tolist():
        y, number, row = page.y + _ROW / 2, int(classes[node]), (page.margin - 3, page.y, page.inner_width + 6, _ROW)
        members = np.flatnonzero(classes == number)
        if number in chosen:
            page.box(row, int(mixed(page.theme.accent, page.theme.background, 0.88)), rounding=4)
        if layer:
            page.token(own, y, int(context.classes(_before(context))[node]), radius=_RADIUS)
        else:
            page.text(own, y, fitted(_input_text(context, node), SMALL, arrow - own - 6), SMALL)
        if hears:
            _multiset(page, context, middle, limit, node)
        page.text(arrow, y, "→", 12, page.theme.muted)
        x = page.token(new, y, number, radius=_RADIUS) + 6
        names = context.names(members) if len(members) <= 6 else f"{len(members):,} nodes, such as {context.name(node)}"
        page.text(x, y, fitted(names, SMALL, vector - x - 6), SMALL)
        if model.has_weights:
            _vector(page, vector, page.width - page.margin, _state(context, layer, node))
        page.spot(row, members, f"{class_name(number)}: {context.names(members)}", Action(select=(node,)))
        page.y += _ROW
    page.y += 4


def _finding(context: Context) -> str:
    run, layer, classes = context.run, context.layer, context.classes()
    if len(context.selection) > 1:
        pair, names = NodePair(*context.selection[:2]), context.names(context.selection[:2])
        what = "vector" if run.model.has_weights else "colour"
        if pair.collides(run, layer) and run.verdict == "statistical":
            return f"The vectors of {names} at layer {layer} differ by no more than chance."
        if pair.collides(run, layer):
            return f"{names} have the same {what} at layer {layer}."
        return f"{names} have different {what}s at layer {layer}."
    count = counted(int(classes.max()) + 1, "class", "classes")
    if not layer:
        return f"Layer 0 is the input: {count}."
    before = int(context.classes(_before(context)).max()) + 1
    return f"Layer {layer} of {context.classes_label} gives {count}, from {before:,} before it."


def _overlay(context: Context) -> Overlay | None:
    if not (context.selection and context.layer and context.run.model.passes_messages):
        return None
    structure, nodes = context.run.structure, np.array(context.selection)
    arcs = structure.into(nodes)
    messages = Highlight(context.theme.accent, "messages", edges=structure.edges[arcs])
    caption = f"The messages that reach {context.names(nodes, 3)}."
    return Overlay(np.union1d(nodes, structure.senders[arcs]), (messages,), caption=caption)


def _buttons(context: Context, pages: Paging) -> list[Button]:
    run, buttons = context.run, list(pages.buttons)
    if not context.layer and run.depth:
        buttons.append(Button("First layer", Action(layer=1), "See the first step"))
    if run.model.has_weights and "textbook" in run.model.inits:
        plain = run.settings.init == "textbook"
        change = Action(settings={"init": "seeded" if plain else "textbook"})
        buttons.append(Button("Textbook weights", change, "Identity maps, for numbers to check by hand", plain))
    return buttons


def build(context: Context) -> Scene:
    page, model = context.page(), context.run.model
    context = context if model.has_ideal else replace(context, colouring="actual")
    worked = bool(context.selection) and model.has_weights
    nodes = np.array(context.selection) if worked else _class_order(context)
    pages = paging(context, len(nodes), 2 if worked else max(5, int((context.size[1] - 135) // _ROW)))
    hint = "" if context.selection else "Click a node on the canvas, or a row, to follow its step."
    headline(page, context, _finding(context), _buttons(context, pages), hint)
    if equation := model.equation(context.run.settings):
        page.formula(equation, 14)
        page.y -= 4
    if worked:
        shown = nodes[pages.shown].tolist()
        across = 1 if page.width < NARROW else len(shown)
        columns = [page.column(min((page.inner_width - 24 * (across - 1)) / across, 620)) for _ in shown]
        for column, node in zip(columns, shown, strict=True):
            _worked(column, context, node)
        (page.side_by_side if across > 1 else page.stack)(columns)
        page.y += 6
    else:
        _table(page, context, nodes[pages.shown])
    notes = [] if model.passes_messages else [model.summary]
    if model.has_weights:
        notes += [] if worked else ["Each row shows one node of its class."]
        if worked and model.passes_messages and context.run.prepared.kinds is not None:
            notes.append("Each kind of edge transforms its message on the way to the aggregate.")
        width = context.run.embeddings(context.layer).rows.shape[1]
        strips = f"A strip shows {f'the first {_CELLS} of' if width > _CELLS else 'all'} {width:,} entries"
        shades = "larger ones darker" if context.theme.grey else "blue below zero and red above"
        notes += [f"{strips}, {shades}, on a scale of its own."] * (width > 6)
    elif model.passes_messages and context.layer:
        notes.append("This is the round's hash table: each distinct pair of colour and multiset gets a colour.")
    footnote(page, context, notes, [f"{'Nodes' if worked else 'Rows'} {pages.span} are shown."] * bool(pages.span))
    return page.scene(_overlay(context))


VIEWS = (
    View(
        "step",
        "Step",
        "One layer at work: what a node hears, and the colour or vector that it gets.",
        build,
        workspaces=("Explore",),
        rank=10,
        button_options=(PAGE,),
    ),
)
