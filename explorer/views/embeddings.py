"""The embeddings of one layer: a projection, a heat map, and the selected node's nearest neighbours."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.analysis.projection import compressed, distances_from, principal_plane
from explorer.arrays import Array, first_members
from explorer.errors import ExplorerError
from explorer.models import Option
from explorer.prose import counted, listed, short_number
from explorer.refinement.features import Feature, attribute_name, categorical
from explorer.scene.items import Action, Marks, Overlay, Scene, Texts
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import NARROW, SMALL, Page, dot, vector_text
from explorer.scene.palette import HUES, ClassStyles, diverging, ink_on, translucent
from explorer.views.base import Context, View
from explorer.views.controls import PAGE, Button, Paging, footnote, headline, paging

MAX_POINTS = 4000
#: Up to this many points carry names, and up to ten times as many answer the mouse.
_NAMED_POINTS = 30
#: Up to this many are large enough to hold their count.
_LARGE_POINTS = 12
_MAX_COLUMNS = 128
_ROW = 15.0
_TITLE = 18.0


@dataclass(frozen=True)
class _Distinct:
    """One entry for each actual class: those of the selected nodes first, then the largest."""

    context: Context
    nodes: Array
    sizes: Array
    rows: Array
    #: An attribute that colours the points in place of their classes.
    labels: Feature | None

    @classmethod
    def of(cls, context: Context) -> "_Distinct":
        rows, row_of = context.run.embeddings(context.layer)
        classes = context.run.actual(context.layer)
        nodes, sizes = first_members(classes), np.bincount(classes)
        priority = sizes.copy()
        for rank, node in enumerate(context.selection[::-1]):
            nodes[classes[node]], priority[classes[node]] = node, len(classes) + 1 + rank
        order = np.argsort(-priority, kind="stable")
        return cls(context, nodes[order], sizes[order], rows[row_of[nodes[order]]], _labels(context))

    @cached_property
    def _classes(self) -> Array:
        return self.context.run.actual(self.context.layer)

    @cached_property
    def selected(self) -> int:
        """How many of the first entries hold a selected node."""
        return len(np.unique(self._classes[list(self.context.selection)]))

    def members(self, entry: int) -> Array:
        node = self.nodes[entry]
        return np.flatnonzero(self._classes == self._classes[node]) if self.sizes[entry] > 1 else node[None]

    def name(self, entry: int) -> str:
        others = int(self.sizes[entry]) - 1
        if others < 3 and (len(names := ", ".join(map(self.context.name, self.members(entry)))) < 14 or not others):
            return names
        return f"{self.context.name(self.nodes[entry])} +{others:,}"

    def marks(self, entries: Array, centres: Array, radius: float, stroke: int = 0) -> Marks:
        styles, classes = self.context.styles, self.context.classes()
        if self.labels is not None:
            styles, classes = ClassStyles(grey=styles.grey), self.labels.classes
        classes = classes[self.nodes[entries]]
        return Marks(centres, radius, styles.fills(classes), styles.shapes(classes) * (radius > 3), stroke, 0.6)


def _labels(context: Context) -> Feature | None:
    if not (wanted := context.options["colour"]):
        return None
    graph = context.graph
    try:
        name = attribute_name(wanted, list(graph.node_data), "node", graph.title)
    except ExplorerError:
        if context.figure:
            raise
        return None  # the choice was made for a graph that has since been closed
    return categorical(name, graph.node_data[name])


def _name_points(page: Page, distinct: _Distinct, points: Array, radius: float, count: int, height: float) -> None:
    """Each name goes to the first side of its point where it hides nothing, or is left out."""
    taken = [(x - radius, y - radius, x + radius, y + radius) for x, y in points[:count].tolist()]
    for entry, (x, y) in enumerate(points[:count].tolist()):
        name = fitted(distinct.name(entry), 9, 80)
        width, gap = text_width(name, 9), radius + 4
        sides = (x + gap, y), (x - gap - width, y), (x - width / 2, y - gap - 5), (x - width / 2, y + gap + 5)
        for left, middle in sides:
            inside = 2 < left < page.width - width - 2 and _TITLE + 6 < middle < height - 6
            if inside and not any(
                a < left + width and left < c and b < middle + 5 and middle - 5 < d for a, b, c, d in taken
            ):
                page.box((left - 2, middle - 5.5, width + 4, 11), translucent(page.theme.background, 0.8), rounding=3)
                page.text(left, middle, name, 9)
                taken.append((left, middle - 5, left + width, middle + 5))
                break


def _scatter(page: Page, distinct: _Distinct, height: float) -> list[str]:
    """Returns what the reader must know about it."""
    context, theme, count = distinct.context, page.theme, len(distinct.nodes)
    entries = np.arange(count)
    if count > MAX_POINTS:
        kept = min(max(distinct.selected, MAX_POINTS // 8), MAX_POINTS)
        # Drawn by node, so that a new selection keeps the sample.
        lots = np.random.default_rng(0).random(context.graph.node_count)[distinct.nodes[kept:]]
        entries = np.append(entries[:kept], kept + np.sort(np.argsort(lots)[: MAX_POINTS - kept]))
    rows = distinct.rows[entries].astype(np.float64)
    lengths = np.linalg.norm(rows, axis=1)
    squeezed = count > _NAMED_POINTS and lengths.max() > 8 * np.median(lengths) > 0
    values, shares = principal_plane(compressed(rows) if squeezed else rows)
    page.text(0, 7, "Projection", SMALL, bold=True)
    page.text(
        page.width,
        7,
        f"{100 * shares[0]:.4g}% + {100 * shares[1]:.2g}% of variance" * (count > 1),
        9,
        theme.muted,
        "end",
    )
    page.box((0, _TITLE, page.width, height - _TITLE), 0, theme.rule, 4)
    radius = 9.0 if count <= _LARGE_POINTS else 4.0 if count <= 10 * _NAMED_POINTS else 1.8
    low, high = values.min(axis=0), values.max(axis=0)
    room = np.array([page.width, height - _TITLE]) - 2 * (radius + 10)
    middle = np.array([page.width, height + _TITLE]) / 2
    points = middle + (values - (low + high) / 2) / np.where(high > low, high - low, 1) * room * [1, -1]
    marks = distinct.marks(entries[::-1], points[::-1], radius, theme.edge * (radius > 3))
    page.add(marks if radius > 3 else replace(marks, fill=np.asarray(marks.fill) & translucent(0xFFFFFF, 0.75)))
    groups = np.flatnonzero(distinct.sizes[entries] > 1)
    if radius > 7:
        counts = [
            f"×{size}" if size < 100 else f"{size}" if size < 1000 else f"{size // 1000}k"
            for size in distinct.sizes[groups].tolist()
        ]
        size = 8 if max(map(len, counts), default=0) < 3 else 6.5
        page.add(Texts(points[groups], counts, size, ink_on(np.asarray(marks.fill)[::-1][groups]), "middle", True))
    page.add(Marks(points[: distinct.selected], radius + 2.6, 0, 0, theme.accent, 1.8))
    named = min(count if count <= _NAMED_POINTS else distinct.selected + min(len(groups), 3), _NAMED_POINTS)
    _name_points(page, distinct, points, radius, named, height)
    for entry, (x, y) in list(enumerate(points[: 10 * _NAMED_POINTS].tolist()))[::-1]:
        members, reach = distinct.members(entries[entry]), max(radius, 3)
        page.spot((x - reach, y - reach, 2 * reach, 2 * reach), members, context.names(members))
    page.y = height
    notes = ["The axes are principal components, each scaled to fit."]
    notes += ["Nodes that coincide are one point."] * (len(groups) > 0)
    notes += ["Lengths are on a log scale."] * bool(squeezed)
    return notes


def _row_label(page: Page, distinct: _Distinct, entry: int, y: float, width: float) -> None:
    page.add(distinct.marks(np.array([entry]), np.array([[5.0, y]]), 4.5, page.theme.edge))
    chosen = entry < distinct.selected
    page.text(14, y, fitted(distinct.name(entry), 9, width - 16, chosen), 9, bold=chosen)


def _heat_map(page: Page, distinct: _Distinct, pages: Paging, height: float) -> list[str]:
    context, entries = distinct.context, range(len(distinct.nodes))[pages.shown]
    values, theme = distinct.rows[pages.shown, :_MAX_COLUMNS], page.theme
    peaks = np.abs(values).max(axis=1, keepdims=True)
    # One hub would leave all other rows blank.
    by_row = peaks.max() > 10 * peaks.min() and values.shape[1] > 6
    shades = values / np.where(peaks > 0, peaks, 1) if by_row else values
    extent = float(np.abs(shades).max())
    page.text(0, 7, "Vectors", SMALL, bold=True)
    left = min(max(text_width(distinct.name(entry), 9, True) for entry in entries) + 21, page.width * 0.36)
    tall, wide = min((height - _TITLE) / len(entries), 22), min((page.width - left) / values.shape[1], 60)
    page.heat_map((left, _TITLE, wide * values.shape[1], tall * len(entries)), shades, extent)
    page.y = _TITLE + tall * len(entries)
    end = page.width - text_width(short_number(extent, 3), 9) - 3
    page.text(end + 3, 7, short_number(extent, 3), 9, theme.muted)
    page.heat_map((end - 45, 3, 45, 8), np.linspace(-1, 1, 15)[None])
    page.text(end - 48, 7, short_number(-extent, 3), 9, theme.muted, "end")
    for place, entry in enumerate(entries):
        top, members = _TITLE + place * tall, distinct.members(entry)
        page.line(left, top, page.width, top, theme.background)
        _row_label(page, distinct, entry, top + tall / 2, left)
        if wide >= 34:
            centres = np.column_stack(
                [left + (np.arange(values.shape[1]) + 0.5) * wide, [top + tall / 2] * values.shape[1]]
            )
            figures = [short_number(value, 3) for value in values[place].tolist()]
            page.add(Texts(centres, figures, 8, ink_on(diverging(shades[place], theme, extent)), "middle"))
        page.spot((0, top, page.width, tall), members, f"{context.names(members)}: {vector_text(values[place], 8)}")
    return ["Each row is divided by its largest entry."] * bool(by_row)


def _omissions(distinct: _Distinct, pages: Paging) -> list[str]:
    count, columns = distinct.rows.shape
    notes = [f"A sample of {MAX_POINTS:,} of the {count:,} points is drawn."] * (count > MAX_POINTS)
    notes += [f"The heat map shows rows {pages.span}."] * bool(pages.span)
    return notes + [f"Of {columns:,} entries, the first {_MAX_COLUMNS} are drawn."] * (columns > _MAX_COLUMNS)


def _nearest(page: Page, distinct: _Distinct, height: float) -> None:
    context, node = distinct.context, distinct.context.selection[0]
    page.text(0, 7, fitted(f"Nearest to {context.name(node)}", SMALL, page.width, True), SMALL, bold=True)
    distances = distances_from(distinct.rows, 0)
    entries = np.argsort(distances, kind="stable")[int(distinct.sizes[0] == 1) :]
    for place, entry in enumerate(entries[: int((height - _TITLE) // (_ROW + 2))].tolist()):
        top, members = _TITLE + place * (_ROW + 2), distinct.members(entry)
        figure = short_number(float(distances[entry]), 3) if entry else "coincide"
        _row_label(page, distinct, entry, top + _ROW / 2, page.width - text_width(figure, 9) - 4)
        page.text(page.width, top + _ROW / 2, figure, 9, page.theme.muted if entry else page.theme.bad, "end")
        other = next((int(member) for member in members[:2] if member != node), node)
        hint = f"Compare {context.name(node)} with {context.name(other)}"
        page.spot((0, top, page.width, _ROW), members, hint, Action(select=(node, other)))
        page.y = top + _ROW


def _colour_button(context: Context, distinct: _Distinct) -> list[Button]:
    """Steps through the attributes that have few enough values for a colour each."""
    data = context.graph.node_data
    names = [name for name, c in data.items() if c.values.ndim == 1 and 1 < len(np.unique(c.values)) <= len(HUES)]
    if not names:
        return []
    choices, current = ["", *names], distinct.labels.name if distinct.labels else ""
    following = choices[(choices.index(current) + 1) % len(choices)] if current in choices else ""
    label = f"Colour: {fitted(current, SMALL, 70) or 'class'}"
    return [Button(label, Action(options={"colour": following}), f"Colour by {listed(['class', *names])} in turn")]


def build(context: Context) -> Scene:
    page, run, layer = context.page(), context.run, context.layer
    if not run.model.has_weights:
        switch = Button("Use GIN", Action(settings={"model": "gin"}), "A model with weights, as strong as 1-WL")
        text = f"{run.label} gives colours and no vectors: two nodes are equal or not, and never near each other."
        headline(page, replace(context, legend=True), text, [switch], "Choose a model with weights to see embeddings.")
        return page.scene()
    distinct = _Distinct.of(context)
    count, ideal = len(distinct.nodes), run.refinement.count(layer)
    text = f"At layer {layer}, {run.label} gives {counted(context.graph.node_count, 'node')} "
    text += counted(count, "distinct vector")
    if count < ideal and run.model.has_ideal and run.verdict_on("node") == "exact":
        text += f"; other weights could reach {ideal:,}"
    elif count < ideal and run.verdict_on("node") == "bound":
        text += f"; no weights could pass {ideal:,}"
    text += "."
    hint = "" if context.selection else "Click a point or a node to list its nearest neighbours."
    height = float(np.clip(context.size[1] - (92 if hint and not context.figure else 78), 130, 0.5 * page.width))
    pages = paging(context, count, int((height - _TITLE) // _ROW))
    headline(
        page,
        context,
        text,
        [*_colour_button(context, distinct), *pages.buttons],
        hint,
    )
    shares = (0.36, 0.43, 0.21) if context.selection else (0.44, 0.56)
    room, narrow = page.inner_width - 18 * (len(shares) - 1), page.width < NARROW
    columns = [page.column(page.inner_width if narrow else share * room) for share in shares]
    notes = _scatter(columns[0], distinct, height) + _heat_map(columns[1], distinct, pages, height)
    if context.selection:
        _nearest(columns[2], distinct, height)
        notes.append("Distances are Euclidean.")
    (page.stack if narrow else page.side_by_side)(columns, 18)
    page.y += 5
    labels, styles = distinct.labels, ClassStyles(grey=context.theme.grey)
    if labels is not None and context.legend:
        named = enumerate(labels.labels[: len(HUES)])
        page.legend([(dot(int(styles.fills(n)), int(styles.shapes(n)), page.theme.edge), name) for n, name in named])
        notes.append(f"A point has the {labels.name} of one of its nodes.")
    footnote(page, context, notes, _omissions(distinct, pages))
    if labels is None:
        return page.scene()
    return page.scene(Overlay(fills=styles.fills(labels.classes), caption=f"Coloured by {labels.name}."))


VIEWS = (
    View(
        "embeddings",
        "Embeddings",
        "The vectors of this layer: where they lie, what they hold, and which are near each other.",
        build,
        workspaces=("Explore", "Train"),
        rank=30,
        button_options=(PAGE, Option("colour", "Colour by", "", "A node attribute that colours the points.")),
    ),
)
