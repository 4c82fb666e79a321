"""The embeddings of one layer: a projection, their first numbers or a heat map, and a node's nearest neighbours."""

from functools import partial

import numpy as np

from explorer.analysis.projection import distances_from
from explorer.arrays import Array
from explorer.models import Option
from explorer.prose import counted, listed, short_number
from explorer.scene.items import Action, Overlay, Rect, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, LINE, ROW, SMALL, Button, Page, dot, vector_text
from explorer.scene.palette import HUES, ClassStyles, diverging, ink_on
from explorer.scene.panes import Pane, beside, panes
from explorer.scene.table import BELOW_TABLE, Cell, Cells, Drawn, Row, table
from explorer.views.base import Context, View
from explorer.views.parts.cells import quiet_notes, tint
from explorer.views.parts.controls import PAGE, footnote, headline, legend, paged_rows, pager, paging, rows_that_fit
from explorer.views.parts.projection import MAX_POINTS, ZOOM, DistinctVectors, Projection

#: Up to this many vectors are written as numbers. More are drawn as a heat map.
_WRITTEN = 60
_MAX_COLUMNS = 128
_HEAT_ROW = 15.0
_LEAST_HEAT_ROWS = 5
#: A room that is both narrower and lower, as under the form for training, shows the projection or the lists.
_ROOM_FOR_BOTH = 640, 400
LISTS = Option("numbers", "Numbers", False, "In a small room, show the vectors in place of their projection.")


def _label(distinct: DistinctVectors, entry: int) -> Cell:
    symbol = distinct.marks(np.array([entry]), np.zeros((1, 2)), 5.5, distinct.context.theme.edge)
    return Cell(
        distinct.name(entry), [distinct.short_name(entry)], bold=entry < distinct.selected, symbol=symbol, is_name=True
    )


def _entry_text(value: float) -> str:
    """Three digits, but no more than three decimals."""
    return short_number(round(value, 3), 3)


def _numbers_cell(values: Array, extent: float, pitch: float) -> Drawn:
    """As many of the first entries as fit, each on the colour of its sign and size."""

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        count = min(len(values), max(1, int(width // pitch)))
        step = min(width / count, 1.5 * pitch)
        fills = diverging(0.55 * values[:count], page.theme, extent)
        for place, (value, fill) in enumerate(zip(values.tolist(), fills.tolist(), strict=False)):
            page.box((x + place * step, y + 2, step - 2, height - 4), fill, rounding=3)
            middle = x + (place + 0.5) * step - 1
            page.text(middle, y + height / 2, _entry_text(value), SMALL, int(ink_on(fill)), "middle")

    return Drawn(draw, pitch, 1.5 * pitch * min(len(values), 12))


def _numbers(distinct: DistinctVectors, page: Page) -> None:
    context = distinct.context
    width = distinct.rows.shape[1]
    page.caption("Vectors", f"{counted(width, 'entry', 'entries')}, from the first")
    vectors = distinct.rows[:, :12]
    compared = distinct.selected == 2
    difference = vectors[0] - vectors[1] if compared else vectors[:0]
    extent = float(np.abs(vectors).max())
    pitch = 6 + max(text_width(_entry_text(value), SMALL) for value in np.append(vectors, difference).tolist())
    page.y -= 2
    rows = []
    for entry, values in enumerate(vectors):
        members = distinct.members(entry)
        hint = f"{context.names(members)}: {vector_text(distinct.rows[entry], 8)}"
        rows.append(Row([_label(distinct, entry), _numbers_cell(values, extent, pitch)], members, hint))
    if compared:
        cells: Cells = [Cell("difference", colour=page.theme.bad), _numbers_cell(difference, extent, pitch)]
        rows.insert(2, Row(cells, hint="The first row less the second", tint=tint(page, page.theme.bad)))
    page.height += LINE  # there is no header
    table(page, (), rows[paged_rows(page, context, len(rows), least=3)], "ll")


def _colour_scale(page: Page, extent: float, y: float) -> None:
    end = page.width - text_width(short_number(extent, 3), SMALL) - 3
    page.text(end + 3, y, short_number(extent, 3), SMALL, page.theme.muted)
    page.heat_map((end - 45, y - 4, 45, 8), np.linspace(-1, 1, 15)[None])
    page.text(end - 48, y, short_number(-extent, 3), SMALL, page.theme.muted, "end")


def _scaled(rows: Array) -> Array:
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    return rows / np.where(peaks > 0, peaks, 1)


def _shades(distinct: DistinctVectors, entries: Array, title: str, page: Page) -> tuple[Array, float]:
    """What the heat map shows of these entries, and the value of its strongest colour. It writes the caption."""
    values = distinct.rows[entries, :_MAX_COLUMNS]
    sample = distinct.rows[:: 1 + len(distinct.rows) // MAX_POINTS, :_MAX_COLUMNS]
    peaks = np.abs(sample).max(axis=1)
    if peaks.max() <= 10 * peaks.min() or values.shape[1] <= 6:
        extent = float(np.abs(values).max())
        if text_width(title, CELL, True) < page.width - 150:
            _colour_scale(page, extent, page.y + 8)
        page.caption(title)
        return values, extent
    # One hub would leave all other rows blank, and once scaled they would all look alike.
    page.caption(title, "each row scaled, less the mean")
    shades = _scaled(values) - _scaled(sample).mean(axis=0)
    return shades, float(np.median(np.abs(shades).max(axis=1)) or 1)


def _heat_map(distinct: DistinctVectors, page: Page) -> None:
    """With a selection, its vectors come first, and then those nearest to the first, each with its distance."""
    context = distinct.context
    count = len(distinct.nodes)
    order = np.arange(count)
    title = "Vectors"
    if context.selection:
        distances = distances_from(distinct.rows, 0)
        order = np.lexsort((distances, order >= distinct.selected))
        title = f"Nearest to {context.name(context.selection[0])}"
    pages = paging(context, count, rows_that_fit(page, context, count, _HEAT_ROW, _LEAST_HEAT_ROWS))
    entries = order[pages.shown]
    shades, extent = _shades(distinct, entries, title, page)
    page.y -= 2
    pager(page, context, pages, "Rows")
    _, top, _, height = page.picture(_HEAT_ROW * len(entries), ROW * len(entries))
    names = [distinct.name(entry) for entry in entries.tolist()]
    distance_texts = [short_number(distances[entry], 3) if context.selection else "" for entry in entries]
    left = min(
        max(text_width(name, SMALL, entry < distinct.selected) for name, entry in zip(names, entries, strict=True))
        + 21,
        page.width * 0.62,
    )
    right = page.width - max(text_width(text, SMALL) + 6 if text else 0 for text in distance_texts)
    tall = height / len(entries)
    page.heat_map((left, top, right - left, height), shades, extent)
    for place, entry in enumerate(entries.tolist()):
        y = top + place * tall
        members = distinct.members(entry)
        chosen = entry < distinct.selected
        page.line(left, y, right, y, page.theme.background)
        page.add(distinct.marks(np.array([entry]), np.array([[6, y + tall / 2]]), 4.5, page.theme.edge))
        page.text(15, y + tall / 2, distinct.fitted_name(entry, left - 17, chosen), SMALL, bold=chosen)
        page.text(page.width, y + tall / 2, distance_texts[place], SMALL, page.theme.muted, "end")
        compare = Action(select=(context.selection[0], int(members[0]))) if context.selection and entry else None
        hint = f"{context.names(members)}: {vector_text(distinct.rows[entry], 8)}"
        page.spot((0, y, page.width, tall), members, hint, compare)


def _nearest(distinct: DistinctVectors, page: Page) -> None:
    context = distinct.context
    node = distinct.context.selection[0]
    title = f"Nearest to {context.name(node)}"
    page.caption(title if text_width(title, CELL, True) <= page.width else "Nearest")
    page.y -= 2
    distances = distances_from(distinct.rows, 0)
    entries = np.argsort(distances, kind="stable")
    if distinct.sizes[0] == 1:
        entries = entries[1:]  # the node itself
    rows = []
    for entry in entries[: max(_LEAST_HEAT_ROWS, int((page.room - BELOW_TABLE) // ROW))].tolist():
        members = distinct.members(entry)
        distance = Cell("coincide", colour=page.theme.bad)
        if entry:
            distance = Cell(short_number(float(distances[entry]), 3), colour=page.theme.muted)
        other = next((int(member) for member in members[:2] if member != node), node)
        hint = f"Compare {context.name(node)} with {context.name(other)}"
        rows.append(Row([_label(distinct, entry), distance], members, hint, Action(select=(node, other))))
    page.height += LINE  # there is no header
    if rows:
        table(page, (), rows)


def _crowds_two_lists(distinct: DistinctVectors, page: Page) -> bool:
    """Whether the names are so long that the numbers and the nearest nodes could not both have them whole."""
    if not distinct.context.selection:
        return False
    widest = max(text_width(distinct.short_name(entry), CELL) for entry in range(len(distinct.nodes)))
    return widest > max(0.36 * page.width - 90, 80)


def _lists(distinct: DistinctVectors, page: Page) -> None:
    if len(distinct.nodes) > _WRITTEN or _crowds_two_lists(distinct, page):
        _heat_map(distinct, page)
        return
    parts = [Pane(partial(_numbers, distinct), 256)]
    if distinct.context.selection:
        parts.append(Pane(partial(_nearest, distinct), 148))
    panes(page, *parts)


def _colour_buttons(context: Context, distinct: DistinctVectors) -> list[Button]:
    """A button that steps through the attributes that have few enough values for a colour each."""
    names = [
        name
        for name, column in context.graph.node_data.items()
        if column.values.ndim == 1 and 1 < len(np.unique(column.values)) <= len(HUES)
    ]
    if not names:
        return []
    choices = ["", *names]
    current = distinct.labels.name if distinct.labels else ""
    following = choices[(choices.index(current) + 1) % len(choices)] if current in choices else ""
    label = f"Colour: {fitted(current, SMALL, 90) or 'class'}"
    return [Button(label, Action(options={"colour": following}), f"Colour by {listed(['class', *names])} in turn")]


def _finding(context: Context, count: int) -> str:
    run = context.run
    layer = context.layer
    nodes = counted(context.graph.node_count, "node")
    ideal = run.refinement.count(layer)
    text = f"At {context.layer_name}, {run.label} gives {nodes} {counted(count, 'distinct vector')}"
    if count < ideal and run.model.has_ideal and run.verdict_on("node") == "exact":
        return f"{text}; other weights could reach {ideal:,}."
    if count < ideal and run.verdict_on("node") == "bound":
        return f"{text}; no weights could pass {ideal:,}."
    return f"{text}."


def _footer(page: Page, context: Context, distinct: DistinctVectors, projection: Projection) -> None:
    count, columns = distinct.rows.shape
    notes, omissions = ["The axes are principal components, each scaled to fit."], []
    if projection.compressed:
        notes.append("Lengths are on a log scale.")
    if distinct.sizes.max() > 1:
        notes.append("Nodes that coincide are one point.")
    if context.selection:
        notes.append("Distances are Euclidean.")
    if distinct.labels is not None:
        styles = ClassStyles(grey=context.theme.grey)
        names = distinct.labels.labels[: len(HUES)]
        marks = [dot(int(styles.fills(n)), int(styles.shapes(n)), page.theme.edge) for n in range(len(names))]
        legend(page, context, list(zip(marks, names, strict=True)))
        notes.append(f"A point has the {distinct.labels.name} of one of its nodes.")
    else:
        notes += quiet_notes(context)
    if count > MAX_POINTS:
        omissions.append(f"A sample of {MAX_POINTS:,} of the {count:,} points is drawn.")
    if columns > _MAX_COLUMNS and count > _WRITTEN:
        omissions.append(f"Of {columns:,} entries, the first {_MAX_COLUMNS} are drawn.")
    footnote(page, context, notes, omissions)


def build(context: Context) -> Scene:
    run = context.run
    if not run.model.has_weights:
        switch = Button(
            "Use GIN", Action(settings={"model": "gin"}), "A model with weights, as strong as 1-WL", chosen=True
        )
        text = f"{run.label} gives colours and no vectors: two nodes are equal or not, and never near each other."
        return context.message(text, switch, title="Embeddings need a model with weights")
    page = context.page()
    distinct = DistinctVectors.of(context, context.layer)
    projection = Projection.of(distinct)
    hint = "" if context.selection else "Click a point or a node to list its nearest neighbours."
    buttons = _colour_buttons(context, distinct)
    holds_one = page.width < _ROOM_FOR_BOTH[0] and page.height < _ROOM_FOR_BOTH[1] and not context.figure
    shows_lists = context.options[LISTS.name]
    if holds_one:
        buttons.append(Button("Numbers", Action(options={LISTS.name: not shows_lists}), LISTS.help, shows_lists))
        hint = ""
    headline(page, context, _finding(context, len(distinct.nodes)), buttons, hint)
    page.y += 4  # the projection's own buttons rise above its caption
    _footer(page, context, distinct, projection)
    lists = Pane(partial(_lists, distinct), 440 if context.selection else 300, stretch=0.85)
    if holds_one:
        beside(page, lists if shows_lists else Pane(projection.draw))
    else:
        panes(page, Pane(projection.draw, 260), lists)
    if distinct.labels is None:
        return page.scene()
    fills = ClassStyles(grey=context.theme.grey).fills(distinct.labels.classes)
    return page.scene(Overlay(fills=fills, caption=f"Coloured by {distinct.labels.name}."))


VIEWS = (
    View(
        "embeddings",
        "Embeddings",
        "The vectors of this layer: where they lie, what they hold, and which are near each other.",
        build,
        workspaces=("Explore", "Train"),
        rank=30,
        button_options=(
            PAGE,
            ZOOM,
            LISTS,
            Option("colour", "Colour by", "", "A node attribute that colours the points."),
        ),
    ),
)
