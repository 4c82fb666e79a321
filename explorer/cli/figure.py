"""The command figure."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from explorer.analysis.run import Run
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, open_arguments
from explorer.graph import Graph
from explorer.render.export import FIGURE_SUFFIXES, write_figure
from explorer.scene.palette import THEMES
from explorer.views import Context, find_view
from explorer.workspace.exporting import checked_layer, figure_scene

#: Views are laid out this wide and then scaled, so that a figure has the same proportions at every size.
_LAYOUT_WIDTH = 720


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    height = height or (str(int(width) * 2 // 3) if width.isdecimal() else "")
    if not (width.isdecimal() and height.isdecimal() and min(int(width), int(height)) >= 16):
        raise ArgumentTypeError(f"expected WIDTH or WIDTHxHEIGHT, each at least 16, not {text!r}")
    return int(width), int(height)


def _option(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name, value


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument(
        "--view", default="graph", metavar="V", help="graph (default), trees, embeddings, histogram, ..."
    )
    parser.add_argument("--out", required=True, metavar="X", help=f"a file ending in {', '.join(FIGURE_SUFFIXES)}")
    parser.add_argument("--node", action="append", default=[], metavar="U", help="select a node (repeatable)")
    parser.add_argument("--layer", type=int, metavar="K", help="the layer to show (default: the last)")
    parser.add_argument("--size", type=_size, metavar="W[xH]", help="pixels, or points in a PDF")
    parser.add_argument("--theme", choices=list(THEMES), default="light")
    parser.add_argument("--colouring", choices=("ideal", "actual"), default="ideal")
    parser.add_argument("--no-legend", action="store_true")
    parser.add_argument(
        "--set", action="append", default=[], type=_option, metavar="NAME=VALUE", help="a view's option"
    )


def _node(graph: Graph, name: str) -> int:
    """With two graphs, a name without its letter is looked for in A, then in B."""
    return graph.index(next((full for full in (name, f"A:{name}", f"B:{name}") if graph.has_node(full)), name))


def _figure(arguments: Namespace) -> Output:
    view = find_view(arguments.view)
    opened = open_arguments(arguments, arguments.files)
    run = Run(opened.graph, opened.settings)
    width, height = arguments.size or ((1440, 960) if arguments.out.lower().endswith(".png") else (720, 480))
    context = Context(
        run,
        checked_layer(run, run.depth if arguments.layer is None else arguments.layer),
        layout=lambda: opened.document().positions,
        selection=tuple(_node(run.graph, name) for name in arguments.node),
        size=(_LAYOUT_WIDTH, _LAYOUT_WIDTH * height / width),
        theme=THEMES[arguments.theme],
        colouring=arguments.colouring,
        options=view.parsed_options(dict(arguments.set)),
        figure=True,
        legend=not arguments.no_legend,
    )
    scene = figure_scene(view, context, exact=arguments.size is not None)
    write_figure(scene, arguments.out, width / scene.width)
    return Output({"out": arguments.out, "view": view.name}, f"Wrote {arguments.out}", notes_of(run))


COMMANDS = (Command("figure", "Draw a view to a file.", _configure, _figure, 6),)
