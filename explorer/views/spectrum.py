"""Eigenvalues and eigenvectors: what a constant input reaches, GIN as a filter, and cycles from the spectrum."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.errors import LimitError
from explorer.models import Option
from explorer.prose import counted, listed, short_number
from explorer.refinement.spectra import Spectrum, cycles_from_spectrum, dense_adjacencies, laplacian_spectra
from explorer.refinement.walks import simple_arcs
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Boxes, Marks, Overlay, Scene
from explorer.scene.page import Button, LegendEntry, Page, dot
from explorer.scene.palette import DASHES
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Row, table
from explorer.views.base import BROWSE, Context, View
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import badges_of, finished, sign_reading, signed

Spectra = list[tuple[Array, Spectrum]]
_MAX_STEMS = 60


def _spectra(context: Context, matrix: str) -> Spectra:
    """Two graphs get a spectrum each; any other collection counts as one graph."""
    graph = context.graph
    structure = context.run.structure
    parts = graph.parts if graph.graph_count == 2 else np.zeros_like(graph.parts)

    def compute() -> Spectra:
        if matrix == "laplacian":
            return laplacian_spectra(structure, parts)
        return [(nodes, Spectrum.of(adjacency)) for nodes, adjacency in dense_adjacencies(structure, parts)]

    return context.run.remembered(("spectrum", matrix), compute)


def _value(number: float) -> str:
    return short_number(round(float(number), 9))


def _column(spectrum: Spectrum, rank: int, laplacian: bool) -> int:
    """Eigenvectors count from the smoothest: the Laplacian's least eigenvalue, or the adjacency's greatest."""
    rank = min(rank, len(spectrum.values))
    return rank - 1 if laplacian else len(spectrum.values) - rank


def _rank(spectrum: Spectrum, column: int, laplacian: bool) -> int:
    return column + 1 if laplacian else len(spectrum.values) - column


def _is_crowded(spectra: Spectra) -> bool:
    return max(len(spectrum.spaces) for _, spectrum in spectra) > _MAX_STEMS


def _draw_histogram(context: Context, spectra: Spectra, laplacian: bool, page: Page) -> None:
    """Of eigenvalues that are too many for a stem each. The longest bars would hide the rest, but for a log scale."""
    theme = page.theme
    values = np.concatenate([spectrum.values for _, spectrum in spectra])
    edges = np.histogram_bin_edges(values, int(page.width / 9 / len(spectra)))
    counts = [np.histogram(spectrum.values, edges)[0] for _, spectrum in spectra]
    heights = np.log2(1 + np.array(counts))
    chart = Chart(page, page.picture(112), values, [0, heights.max()], "eigenvalue λ", "log₂(1 + count)", whole_y=True)
    lefts, feet = chart.points(edges, np.zeros(len(edges))).T
    width = (lefts[1] - lefts[0]) / len(spectra)
    _, top, _, height = chart.area
    for side, (_, spectrum) in enumerate(spectra):
        tops = chart.points(edges[:-1], heights[side])[:, 1]
        bars = np.column_stack([lefts[:-1] + side * width, tops, np.full(len(tops), width - 1), feet[1:] - tops])
        page.add(Boxes(bars[counts[side] > 0], (theme.accent, theme.bad)[side]))
        painted = spectrum.values[_column(spectrum, context.options["vector"], laplacian)]
        page.add(Marks(chart.points([painted], [0]), 6, 0, side, theme.ink, 1.2))
        for number in np.flatnonzero(counts[side]).tolist():
            span = f"from {edges[number]:.3g} to {edges[number + 1]:.3g}".replace("-", "−")
            paint = Action(options={"vector": _rank(spectrum, int(counts[side][:number].sum()), laplacian)})
            hint = f"{counted(counts[side][number], 'eigenvalue')} {span}"
            page.spot((bars[number, 0], top, width, height), hint=hint, action=paint)


def _draw_values(context: Context, spectra: Spectra, laplacian: bool, page: Page) -> None:
    theme = page.theme
    spaces = [spectrum.spaces for _, spectrum in spectra]
    tallest = max(len(space) for own in spaces for space in own)
    values = np.concatenate([spectrum.values for _, spectrum in spectra])
    chart = Chart(page, page.picture(112), values, [0, tallest + 0.3], "eigenvalue λ", "multiplicity", whole_y=True)
    for side, ((_, spectrum), own) in enumerate(zip(spectra, spaces, strict=True)):
        colour = (theme.accent, theme.bad)[side]
        radius = float(np.clip(chart.area[2] / len(values) / 4, 2.5, 5.5))
        shift = (side - (len(spectra) - 1) / 2) * 1.6 * radius
        painted = _column(spectrum, context.options["vector"], laplacian)
        for space in own:
            value = spectrum.values[space[0]]
            reach = spectrum.reach(space)
            (x, y), (_, foot) = chart.points([value, value], [len(space), 0]) + np.array([shift, 0])
            page.line(x, foot, x, y, colour)
            page.add(Marks(np.array([[x, y]]), radius, colour if reach else theme.background, side, colour, 1.2))
            if painted in space:
                page.add(Marks(np.array([[x, y]]), radius + 3.5, 0, side, theme.ink, 1))
            rank = _rank(spectrum, int(space[0] if laplacian else space[-1]), laplacian)
            hint = f"λ = {_value(value)}, {counted(len(space), 'time')}; {reach:.1%} of a constant input"
            page.spot((x - 4, y - 6, 8, foot - y + 6), hint=hint, action=Action(options={"vector": rank}))


def _draw_filter(context: Context, spectra: Spectra, page: Page) -> None:
    run = context.run
    theme = page.theme
    epsilon = run.model.option(run.settings, "epsilon") if run.model.name == "gin" else 0.5
    values = np.concatenate([spectrum.values for _, spectrum in spectra])
    span = np.array([values.min(), values.max()])
    title = f"GIN scales by λ + {short_number(1 + epsilon)}".replace("+ −", "− ")
    chart = Chart(page, page.picture(112), values, [0, *(span + 1 + epsilon)], "eigenvalue λ", title)
    chart.curve(span, span + 1 + epsilon, theme.muted, DASHES[1], 1)
    for side, (_, spectrum) in enumerate(spectra):
        main = np.array([spectrum.values[space[0]] for space in spectrum.spaces if spectrum.reach(space)])
        radius = 2.6 - side if _is_crowded(spectra) else 4.2 - 1.6 * side
        chart.dots(main, main + 1 + epsilon, (theme.accent, theme.bad)[side], radius, side)


def _draw_counts(spectra: Spectra, page: Page) -> None:
    page.formula(r"H' = \mathrm{MLP}((A + (1+\epsilon) I)\, H)")
    counts = zip(*(cycles_from_spectrum(spectrum) for _, spectrum in spectra), strict=True)
    names = ("edges, Σλ²/2", "triangles, Σλ³/6", "4-cycles*", "5-cycles*")
    rows = [Row([name, *(f"{count:,}" for count in row)]) for name, row in zip(names, counts, strict=True)]
    table(page, ["from λ", "A", "B"] if len(spectra) == 2 else ["from λ", "count"], rows)


def _draw_consequences(context: Context, spectra: Spectra, page: Page) -> None:
    panes(page, Pane(partial(_draw_filter, context, spectra), 190), Pane(partial(_draw_counts, spectra), 210, 0))


def _summary(spectra: Spectra, laplacian: bool) -> str:
    if len(spectra) == 2:
        first, second = (spectrum.values for _, spectrum in spectra)
        same = len(first) == len(second) and np.allclose(first, second, atol=1e-8, rtol=0)
        matrix = "Laplacian" if laplacian else "adjacency"
        if same:
            return f"A and B are cospectral: equal {matrix} eigenvalues."
        return f"A and B differ in their {matrix} eigenvalues."
    spectrum = spectra[0][1]
    main = sum(bool(spectrum.reach(space)) for space in spectrum.spaces)
    return f"A constant input reaches {main:,} of {counted(len(spectrum.spaces), 'eigenspace')}."


def _painted(context: Context, spectra: Spectra, laplacian: bool) -> tuple[Overlay, str]:
    """The chosen eigenvector on the canvas, and what is arbitrary about it."""
    rank = context.options["vector"]
    entries = np.zeros(context.graph.node_count)
    values = []
    repeats = 1
    for nodes, spectrum in spectra:
        column = _column(spectrum, rank, laplacian)
        vector = np.round(spectrum.vectors[:, column], 9)
        entries[nodes] = vector * np.sign(vector[np.abs(vector).argmax()])
        repeats = max(repeats, next(len(space) for space in spectrum.spaces if column in space))
        values.append(_value(spectrum.values[column]))
    shown = min(rank, max(len(nodes) for nodes, _ in spectra))
    overlay = Overlay(
        fills=signed(context, entries),
        badges=badges_of(context, [short_number(round(entry, 2)) for entry in entries]),
        caption=f"Eigenvector {shown}, λ = {listed(list(dict.fromkeys(values)))}.",
    )
    arbitrary = "The painted eigenvector's sign is arbitrary"
    if repeats > 1:
        arbitrary += ", and so is the basis of its eigenspace"
    return overlay, f"{arbitrary}. {sign_reading(context)}"


def build(context: Context) -> Scene:
    page = context.page()
    matrix = context.options["matrix"]
    rank = context.options["vector"]
    try:
        spectra = _spectra(context, matrix)
    except LimitError as error:  # the limit is this view's, so another model would not help
        if context.figure:
            raise
        return context.message(f"{str(error)[:1].upper()}{str(error)[1:]}.", BROWSE, title="Past a limit")
    laplacian = matrix == "laplacian"
    size = max(len(nodes) for nodes, _ in spectra)
    buttons = [
        Button("Adjacency", Action(options={"matrix": "adjacency"}), chosen=not laplacian),
        Button("Laplacian", Action(options={"matrix": "laplacian"}), "I − D^−½ A D^−½", laplacian),
        Button("‹ Eigenvector", Action(options={"vector": (rank - 2) % size + 1}), "Paint the eigenvector before"),
        Button("Eigenvector ›", Action(options={"vector": rank % size + 1}), "Paint the next eigenvector"),
    ]
    headline(page, context, _summary(spectra, laplacian), buttons)
    theme = context.theme
    structure = context.run.structure
    entries: list[LegendEntry] = [
        (dot(theme.muted), "reached by a constant input"),
        (Marks(np.zeros((1, 2)), 4, 0, 0, theme.muted, 1.2), "not reached"),
        (Marks(np.zeros((1, 2)), 7, 0, 0, theme.ink, 1), "painted"),
    ]
    if _is_crowded(spectra):
        del entries[:2]
    if len(spectra) == 2:
        entries += [(dot(theme.accent), "A"), (dot(theme.bad, 1), "B")]
    overlay, warning = _painted(context, spectra, laplacian)
    notes = [warning]
    draw = _draw_histogram if _is_crowded(spectra) else _draw_values
    parts = [Pane(partial(draw, context, spectra, laplacian), 300)]
    if not laplacian:
        notes.append("* From Σλ⁴ and Σλ⁵, less the walks that repeat a node, which takes the eigenvectors too.")
        parts.append(Pane(partial(_draw_consequences, context, spectra), 430, stretch=0.9))
    simple = structure.two_way and len(simple_arcs(structure).senders) == len(structure.senders)
    plain = simple and structure.weights is None
    legend(page, context, entries)
    footnote(page, context, notes, [] if plain else ["Directions, loops, repeats and weights are left out."])
    panes(page, *parts)
    return finished(page, context, overlay)


VIEWS = (
    View(
        "spectrum",
        "Spectrum",
        "The eigenvalues, an eigenvector on the graph, what a constant input reaches, and GIN as a filter.",
        build,
        workspaces=("Compare",),
        rank=65,
        button_options=(
            Option("matrix", "Matrix", "adjacency", "Whose spectrum to show.", ("adjacency", "laplacian")),
            Option("vector", "Eigenvector", 2, "The one to paint, counted from the smoothest.", (), 1, 1e6),
        ),
    ),
)
