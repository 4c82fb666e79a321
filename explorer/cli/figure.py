"""The command figure."""

from argparse import ArgumentParser, Namespace
from typing import Any

from explorer.analysis.run import Run
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, open_arguments
from explorer.export.embeddings import checked_layer
from explorer.export.figure_files import DPI, FIGURE_SUFFIXES, figure_suffix, write_sheet
from explorer.export.figures import GRAPH, PAPER_FONT_SIZE, Figure, compose
from explorer.graph import Graph
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.size import WIDTHS, Size
from explorer.views import Context, View, all_views, find_view

_DEFAULT_SIZES = {".png": "1440", ".gif": "960", ".svg": "720", ".pdf": "720", ".tex": "text"}


def _option(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name, value


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add = parser.add_argument_group("figure").add_argument
    add(
        "--out",
        required=True,
        metavar="X",
        help=f"a file ending in {', '.join(FIGURE_SUFFIXES)}; a GIF runs through the layers",
    )
    add("--view", action="append", metavar="V", help=f"repeat it for several panels: {', '.join(all_views())}")
    add("--node", action="append", default=[], metavar="U", help="select a node (repeatable)")
    add("--layer", type=int, metavar="K", help="the layer to show (default: the last)")
    add("--rounds", action="store_true", help="repeat the first view for every layer up to that one")
    add("--size", metavar="W[xH]", help=f"pixels (1200x800), a length (12cm, 12x8cm, 5in), or {', '.join(WIDTHS)}")
    add("--font-size", type=float, metavar="PT", help=f"of sentences (default {PAPER_FONT_SIZE:g} with a length)")
    add("--dpi", type=float, default=DPI, help=f"of pixels in a figure of a given length (default {DPI})")
    add("--theme", choices=list(FIGURE_THEMES), default="light", type=lambda name: name.replace("gray", "grey"))
    add("--colouring", choices=("ideal", "actual"), default="ideal")
    add("--no-legend", action="store_true", help="leave out the legend and the sentences")
    add("--all-vectors", action="store_true", help="keep every edge a vector, however many there are")
    add("--set", action="append", default=[], type=_option, metavar="NAME=VALUE", help="a view's option")


def _node(graph: Graph, name: str) -> int:
    """With two graphs, a name without its letter is looked for in A, then in B."""
    return graph.index(next((full for full in (name, f"A:{name}", f"B:{name}") if graph.has_node(full)), name))


def _view_options(views: list[View], texts: dict[str, str]) -> dict[str, dict[str, Any]]:
    """Each option goes to the views that have it. One that none has is the first view's to refuse."""
    options: dict[str, dict[str, Any]] = {view.name: {} for view in views}
    for name, text in texts.items():
        for view in [view for view in views if name in view.all_options] or views[:1]:
            options[view.name] |= view.parsed_options({name: text})
    return options


def _figure(arguments: Namespace) -> Output:
    suffix = figure_suffix(arguments.out)
    views = [find_view(name.strip().lower()) for names in arguments.view or [GRAPH] for name in names.split(",")]
    figure = Figure(
        views=tuple(dict.fromkeys(view.name for view in views)),
        options=_view_options(views, dict(arguments.set)),
        size=Size.parse(arguments.size or _DEFAULT_SIZES[suffix]),
        font_size=arguments.font_size,
        theme=arguments.theme,
        legend=not arguments.no_legend,
        rounds=arguments.rounds,
    )
    opened = open_arguments(arguments, arguments.files)
    run = Run(opened.graph, opened.settings)
    context = Context(
        run,
        checked_layer(run, run.depth if arguments.layer is None else arguments.layer),
        layout=lambda: opened.document().positions,
        selection=tuple(dict.fromkeys(_node(run.graph, name) for name in arguments.node)),
        colouring=arguments.colouring,
    )
    sheet = compose(figure, context, animated=suffix == ".gif")
    notes = write_sheet(sheet, arguments.out, arguments.dpi, arguments.all_vectors)
    data = {"out": arguments.out, "view": ",".join(figure.views), "notes": notes}
    return Output(data, f"Wrote {arguments.out}", [*notes_of(run), *notes])


COMMANDS = (Command("figure", "Draw a view to a file.", _configure, _figure, 6),)
