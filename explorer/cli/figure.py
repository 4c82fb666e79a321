"""The command figure."""

from argparse import ArgumentParser, Namespace

from explorer.api.figure import COLOURINGS, figure
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords, one_or_two
from explorer.export.figure_files import DPI, FIGURE_SUFFIXES
from explorer.export.figures import PAPER_FONT_SIZE
from explorer.scene.colouring import CLASS
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.size import WIDTHS
from explorer.views import all_views


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add = parser.add_argument_group("figure").add_argument
    add(
        "--out",
        required=True,
        metavar="X",
        help=f"a file ending in {', '.join(FIGURE_SUFFIXES)}; the last two step through the layers",
    )
    add("--view", action="append", metavar="V", help=f"repeat it for several panels: {', '.join(all_views())}")
    add("--node", action="append", default=[], metavar="U", help="select a node (repeatable)")
    add("--layer", type=int, metavar="K", help="the layer to show (default: the last)")
    add("--rounds", action="store_true", help="repeat the first view for every layer up to that one")
    add("--motion", action="store_true", help="in a GIF, show the messages moving")
    add("--size", metavar="W[xH]", help=f"pixels (1200x800), a length (12cm, 12x8cm), {', '.join(WIDTHS)} or slide")
    add("--font-size", type=float, metavar="PT", help=f"of sentences (default {PAPER_FONT_SIZE:g} with a length)")
    add("--dpi", type=float, default=DPI, help=f"of pixels in a figure of a given length (default {DPI})")
    add("--theme", choices=list(FIGURE_THEMES), default="light", type=lambda name: name.replace("gray", "grey"))
    add("--colouring", choices=COLOURINGS, default="ideal")
    add("--colour-by", default=CLASS, metavar="WHAT", help="class (default), size, cause, or a node attribute")
    add("--class-labels", action="store_true", help="write each node's class beside it")
    add("--no-legend", action="store_true", help="leave out the legend and the sentences")
    add("--all-vectors", action="store_true", help="keep every edge a vector, however many there are")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a view's option")


def _figure(arguments: Namespace) -> Result:
    return figure(*one_or_two(arguments.files), **keywords(arguments))


COMMANDS = (Command("figure", "Draw a view to a file.", _configure, _figure, 6),)
