"""Views of a graph as a figure, for a notebook, a paper or a slide."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from numbers import Real
from pathlib import Path
from typing import Any

from explorer.analysis.pairs import named_nodes
from explorer.api.inputs import Data, notes_of, open_input, working
from explorer.api.keywords import naming_keywords
from explorer.api.ladder import selected_names
from explorer.api.options import as_list, checked_choice, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.embeddings import checked_layer
from explorer.export.figure_files import DPI, check_dpi, figure_suffix, sheet_for, svg_text, vector_scene, write_sheet
from explorer.export.figures import GRAPH, Figure, Sheet
from explorer.files import PathLike
from explorer.scene.colouring import CAUSE, CLASS, SIZE, attribute_column
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.size import Size
from explorer.views import Context, View, find_view

COLOURINGS = ("ideal", "actual")
_DEFAULT_SIZES = {".png": "1440", ".gif": "960", ".svg": "720", ".pdf": "720", ".tex": "text", ".html": "1280x720"}


@dataclass(frozen=True, eq=False)
class _Recipe:
    """A figure before its format is known, on which the default size depends."""

    figure: Figure
    size: Size | None
    context: Context
    dpi: float
    all_vectors: bool
    input_files: Sequence[Path]

    def sheet(self, suffix: str) -> Sheet:
        sized = replace(self.figure, size=self.size or Size.parse(_DEFAULT_SIZES[suffix]))
        return sheet_for(suffix, sized, self.context)

    @cached_property
    def svg(self) -> str:
        with naming_keywords(), working():
            still = replace(self, figure=replace(self.figure, motion=False))
            sheet = still.sheet(".svg")
            scene, _ = vector_scene(sheet, ".svg", self.dpi, self.all_vectors)
            return svg_text(sheet, scene)


@dataclass(frozen=True, repr=False, eq=False)
class FigureResult(Result):
    #: The names of the views, a panel for each.
    views: tuple[str, ...]
    notes: Sequence[str]
    _recipe: _Recipe
    #: The file that was written, if any, and what to know about it.
    out: str | None = None
    file_notes: Sequence[str] = ()

    @property
    def svg(self) -> str:
        """The figure as the text of an SVG file."""
        return self._recipe.svg

    @naming_keywords()
    def save(self, path: PathLike) -> "FigureResult":
        """Write a .svg, .pdf, .png, .tex (TikZ), .gif or .html file. None needs a display."""
        return self._written_to(path)

    def _written_to(self, path: PathLike) -> "FigureResult":
        recipe = self._recipe
        with working(path, inputs=recipe.input_files):
            file_notes = write_sheet(recipe.sheet(figure_suffix(path)), path, recipe.dpi, recipe.all_vectors)
        notes = [*notes_of(recipe.context.run), *file_notes]
        return replace(self, notes=notes, out=os.fspath(path), file_notes=file_notes)

    @property
    def text(self) -> str:
        if self.out is None:
            return f"A figure of the view {', '.join(self.views)}; .save(path) writes it."
        return f"Wrote {self.out}"

    def to_dict(self) -> dict[str, Any]:
        return {"out": self.out, "view": ",".join(self.views), "notes": list(self.file_notes)}

    def html_blocks(self) -> Iterator[str]:
        yield html.svg_image(self.svg, f"The view {', '.join(self.views)}")
        if self.out is not None:
            yield html.note(self.text)

    def _repr_svg_(self) -> str:
        return self.svg


def _view_options(views: list[View], given: Mapping[str, Any] | Sequence[str] | None) -> dict[str, dict[str, Any]]:
    """Each option goes to the views that have it. One that none has is the first view's to refuse."""
    texts = {}
    if isinstance(given, Mapping):
        for name, value in given.items():
            texts[name] = value if isinstance(value, str) else json.dumps(value, default=float)
    else:
        for assignment in as_list(given):
            name, _, value = str(assignment).partition("=")
            texts[name] = value
    options: dict[str, dict[str, Any]] = {view.name: {} for view in views}
    for name, text in texts.items():
        owners = [view for view in views if name in view.all_options]
        for view in owners or views[:1]:
            options[view.name] |= view.parsed_options({name: text})
    return options


def _size(size: str | float | Sequence[float] | None) -> Size | None:
    return None if size is None else Size.parse("x".join(map(str, as_list(size))))


def figure(
    data: Data,
    second: Data = None,
    *,
    view: str | Sequence[str] | None = None,
    node: Any = None,
    layer: int | None = None,
    rounds: bool = False,
    motion: bool = False,
    size: str | float | Sequence[float] | None = None,
    font_size: float | None = None,
    dpi: float = DPI,
    theme: str = "light",
    colouring: str = "ideal",
    colour_by: str = CLASS,
    class_labels: bool = False,
    no_legend: bool = False,
    all_vectors: bool = False,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> FigureResult:
    """Draw one or more of the window's views. The figure shows itself in a notebook, and `.save(path)` writes it.

    Parameters
    ----------
    data, second
        A graph or two, in any form that `analyze` takes.
    view
        A view's name, such as "graph" (the default) or "trees", or a list for several panels.
    node
        The names of the nodes to select. `nodes` takes such a list too.
    layer, rounds
        The layer to show, by default the last; and whether to repeat the first view for every layer up to it.
    motion
        Whether a .gif shows the messages moving, and not one still for each layer.
    size, font_size, dpi
        Pixels as in 1200 or (1200, 800), a length as in "12cm", or "column", "text", "page" or "slide"; the
        size of sentences; and the resolution of a figure of a given length.
    theme, colouring, no_legend
        "light", "dark" or "grey"; "ideal" or "actual" classes; and whether to leave out the legend.
    colour_by, class_labels
        "class", "size" (of the class), "cause" (of a collision) or a node attribute's name; and whether to write
        each node's class beside it.
    all_vectors
        Keep every edge a vector, however many there are.
    set
        Options of the views, by name.
    out
        A file to write at once.
    **options
        `model`, `layers` and the other options that all commands share.

    Examples
    --------
    >>> import networkx as nx
    >>> trees = figure(nx.path_graph(5), view="trees", nodes=[1, 2], layers=2)
    >>> trees.svg.startswith("<svg")
    True
    """
    for name, number in (("font_size", font_size), ("dpi", dpi)):
        if number is not None and not isinstance(number, Real):
            raise ExplorerError(f"{name} must be a number, not {number!r}")
    check_dpi(dpi)
    names = selected_names(node, options)
    views = [find_view(name.strip().lower()) for names in as_list(view) or [GRAPH] for name in str(names).split(",")]
    wanted = Figure(
        views=tuple(dict.fromkeys(each.name for each in views)),
        options=_view_options(views, set),
        font_size=font_size,
        theme=checked_choice("theme", str(theme).replace("gray", "grey"), FIGURE_THEMES),
        legend=not no_legend,
        rounds=rounds,
        motion=motion,
        colour_by=str(colour_by),
        class_labels=bool(class_labels),
    )
    fixed_size = _size(size)
    with working(out):
        if out is not None:
            figure_suffix(out)
        given = open_input(data, second, parse_options("figure", options))
        if colour_by not in (CLASS, SIZE, CAUSE):
            attribute_column(given.graph, str(colour_by))
        context = Context(
            given.run,
            checked_layer(given.run, layer),
            layout=cache(lambda: given.opened.document().positions),
            selection=tuple(dict.fromkeys(named_nodes(given.graph, names))),
            colouring=checked_choice("colouring", colouring, COLOURINGS),
        )
        recipe = _Recipe(wanted, fixed_size, context, dpi, all_vectors, given.files)
        result = FigureResult(wanted.views, notes_of(given.run), recipe)
        return result if out is None else result._written_to(out)
