"""The command ladder."""

from argparse import ArgumentParser, Namespace

from explorer.api.ladder import DEFAULT_BUDGET, ladder
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords, one_or_two, seconds_argument


def _configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s A B | FILE [FILE] --node U --node V [--node X --node Y] [options]"
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="two graphs, or one and some of its nodes")
    add("--node", action="append", default=[], metavar="U", help="twice for nodes, four times for links")
    budget = f"processor seconds for each model (default {DEFAULT_BUDGET})"
    add("--budget", type=seconds_argument, default=DEFAULT_BUDGET, help=budget)


def _ladder(arguments: Namespace) -> Result:
    return ladder(*one_or_two(arguments.files), **keywords(arguments))


COMMANDS = (Command("ladder", "Try every model on two graphs, nodes or links.", _configure, _ladder, 4),)
