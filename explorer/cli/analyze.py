"""The command analyze."""

from argparse import ArgumentParser, Namespace

from explorer.api.analyze import analyze
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")


def _analyze(arguments: Namespace) -> Result:
    return analyze(arguments.file, **keywords(arguments))


COMMANDS = (Command("analyze", "Find the ideal and actual classes, and what collides.", _configure, _analyze, 1),)
