"""The command compare."""

from argparse import ArgumentParser, Namespace

from explorer.api.compare import compare
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords, one_or_two
from explorer.models.settings import STABLE


def _configure(parser: ArgumentParser) -> None:
    parser.set_defaults(layers=STABLE)
    parser.add_argument("files", nargs="+", metavar="FILE", help="two graphs, or one collection")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--pairs", action="store_true", help="graphs 0 and 1, 2 and 3, and so on")
    which.add_argument("--all-pairs", action="store_true", help="every two graphs of the collection")


def _compare(arguments: Namespace) -> Result:
    return compare(*one_or_two(arguments.files), **keywords(arguments))


COMMANDS = (Command("compare", "Say which pairs of graphs a model can separate.", _configure, _compare, 3),)
