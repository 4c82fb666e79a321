"""Eigenvalues and eigenvectors: what a constant input reaches, GIN as a filter, and cycles from the spectrum."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.models import Option
from explorer.prose import counted, listed, short_number
from explorer.refinement.spectra import Spectrum, cycles_from_spectrum, dense_adjacencies, laplacian_spectra
from explorer.refinement.walks import simple_arcs
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Marks, Overlay, Scene
from explorer.scene.page import Button, LegendEntry, Page, dot
from explorer.scene.palette import DASHES
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Row, table
from explorer.views.base import Context, View
from explorer.views.parts.controls import footnote, headline, legend
from explorer.views.parts.focus import badges_of, finished, sign_reading, signed

Spectra = list[tuple[Array, Spectrum]]
_MAX_CLICKABLE = 300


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


def _draw_values(context: Context, spectra: Spectra, laplacian: bool, page: Page) -> None:
    theme = page.theme
    spaces = [spectrum.spaces for _, spectrum in spectra]
    tallest = max(len(space) for own in spaces for space in own)
    values = np.concatenate([spectrum.values for _, spectrum in spectra])
    chart = Chart(page, page.picture(112), values, [0, max(tallest, 4)], "eigenvalue λ", "multiplicity", whole_y=True)
    for side, ((_, spectrum), own) in enumerate(zip(spectra, spaces, strict=True)):
        colour = (theme.accent, theme.bad)[side]
        shift = (side - (len(spectra) - 1) / 2) * 7
        radius = 4.5 if len(own) < 60 else 1.5
        painted = _column(spectrum, context.options["vector"], laplacian)
        for space in own:
            value = spectrum.values[space[0]]
            reach = spectrum.reach(space)
            (x, y), (_, foot) = chart.points([value, value], [len(space), 0]) + np.array([shift, 0])
            page.line(x, foot, x, y, colour, 1 if len(own) < 60 else 0.3)
            page.add(Marks(np.array([[x, y]]), radius, colour if reach else theme.background, side, colour, 1.2))
            if painted in space:
                page.add(Marks(np.array([[x, y]]), radius + 3.5, 0, side, theme.ink, 1))
            if len(own) <= _MAX_CLICKABLE:
                rank = space[0] + 1 if laplacian else len(spectrum.values) - space[-1]
                hint = f"λ = {_value(value)}, {counted(len(space), 'time')}; {reach:.1%} of a constant input"
                page.spot((x - 4, y - 6, 8, foot - y + 6), hint=hint, action=Action(options={"vector": int(rank)}))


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
        chart.dots(main, main + 1 + epsilon, (theme.accent, theme.bad)[side], 4.2 - 1.6 * side, side)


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
    spectra = _spectra(context, matrix)
    laplacian = matrix == "laplacian"
    size = max(len(nodes) for nodes, _ in spectra)
    buttons = [
        Button("Adjacency", Action(options={"matrix": "adjacency"}), chosen=not laplacian),
        Button("Laplacian", Action(options={"matrix": "laplacian"}), "I − D^−½ A D^−½", laplacian),
        Button("‹", Action(options={"vector": (rank - 2) % size + 1}), "Paint the eigenvector before"),
        Button("›", Action(options={"vector": rank % size + 1}), "Paint the next eigenvector"),
    ]
    headline(page, context, _summary(spectra, laplacian), buttons)
    theme = context.theme
    structure = context.run.structure
    entries: list[LegendEntry] = [
        (dot(theme.muted), "reached by a constant input"),
        (Marks(np.zeros((1, 2)), 4, 0, 0, theme.muted, 1.2), "not reached"),
        (Marks(np.zeros((1, 2)), 7, 0, 0, theme.ink, 1), "painted"),
    ]
    if len(spectra) == 2:
        entries += [(dot(theme.accent), "A"), (dot(theme.bad, 1), "B")]
    overlay, warning = _painted(context, spectra, laplacian)
    notes = [warning]
    parts = [Pane(partial(_draw_values, context, spectra, laplacian), 300)]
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
