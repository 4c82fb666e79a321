"""The command find."""

from argparse import ArgumentParser, Namespace

from explorer.analysis.computed_labels import COMPUTED_NAMES
from explorer.analysis.counterexample import LEVELS
from explorer.api.find import find
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords
from explorer.workspace.project import SUFFIX


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="COLLECTION", help="more graphs to search, if none of up to seven nodes will do")
    add("--separates", metavar="M1", help="a model, with any settings of its own: gin,layers=2")
    add("--not", dest="fails", required=True, metavar="M2", help="the model that must leave the pair together")
    properties = f"in place of --separates: {', '.join(COMPUTED_NAMES)}; several, or all, give a table"
    add("--counts", action="append", metavar="PROPERTY", help=properties)
    add("--level", choices=LEVELS, help="look for two graphs (default) or two nodes")
    add("--colours", "--colors", type=int, default=1, metavar="N", help="paint the graphs with up to N colours")
    add("--connected", action="store_true", help="search only connected graphs")
    add("--out", metavar=f"X{SUFFIX}", help="save the pair as a project")


def _find(arguments: Namespace) -> Result:
    return find(arguments.file, **keywords(arguments))


COMMANDS = (Command("find", "Find the smallest pair that a model confuses or cannot count.", _configure, _find, 9),)
