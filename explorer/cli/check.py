"""The command check."""

from argparse import ArgumentParser, Namespace

from explorer.api.check import DEFAULT_NODES, check
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"default: all graphs of {DEFAULT_NODES} nodes")
    parser.add_argument(
        "--pairs", metavar="FILE", help="score on graphs 0 and 1, 2 and 3, ... in place of the hard pairs"
    )


def _check(arguments: Namespace) -> Result:
    return check(data=arguments.file, **keywords(arguments))


COMMANDS = (
    Command("check", "Trace your own model, find its faults, and hold it against 1-WL.", _configure, _check, 10),
)
